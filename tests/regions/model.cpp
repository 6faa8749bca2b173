#include "models/region_model.hpp"
#include "support/catch.hpp"

TEST_CASE("The region tree agrees with the plain walk under live edits, shifts and poses", "[model]") {
    CHECK(models::run_seeds<models::region_model<float, 2>>(10, 60) == models::no_failure);
    CHECK(models::run_seeds<models::region_model<double, 3>>(10, 60) == models::no_failure);
}
