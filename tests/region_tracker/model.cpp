#include "models/tracker_model.hpp"
#include "support/catch.hpp"

TEST_CASE("The tracker agrees with the plain walk under live edits, shifts, rewinds, loads and new levels", "[model]") {
    CHECK(models::run_seeds<models::tracker_model<float, 2>>(40, 40) == models::no_failure);
    CHECK(models::run_seeds<models::tracker_model<double, 3>>(40, 40) == models::no_failure);
}
