#include "models/interest_model.hpp"

#include "support/catch.hpp"

TEST_CASE("Clients that only apply events hold the brute-force view", "[model]") {
    CHECK(models::run_seeds<models::interest_model<float, 2>>(40, 40) == models::no_failure);
    CHECK(models::run_seeds<models::interest_model<double, 3>>(40, 40) == models::no_failure);
}

TEST_CASE("So do clients with a cap in a crowd", "[model]") {
    CHECK(models::run_seeds<models::interest_model<float, 2, 600>>(8, 25) == models::no_failure);
    CHECK(models::run_seeds<models::interest_model<float, 2, 1'100>>(3, 15) == models::no_failure);
}
