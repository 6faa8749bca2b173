#include "models/interest_model.hpp"

#include "support/catch.hpp"

TEST_CASE("Clients that only apply events hold the brute-force view", "[model]") {
    CHECK(models::run_seeds<models::interest_model<float, 2>>(40, 40) == models::no_failure);
    CHECK(models::run_seeds<models::interest_model<double, 3>>(40, 40) == models::no_failure);
}
