#include "models/shape_model.hpp"
#include "support/catch.hpp"

TEST_CASE("Each pair of shapes agrees with plain formulas in distance, sweep, impact and overlap", "[model]") {
    CHECK(models::run_seeds<models::shape_model<float, 2>>(40, 60) == models::no_failure);
    CHECK(models::run_seeds<models::shape_model<double, 3>>(40, 60) == models::no_failure);
    CHECK(models::run_seeds<models::shape_model<float, 3>>(30, 60) == models::no_failure);
    CHECK(models::run_seeds<models::shape_model<double, 2>>(30, 60) == models::no_failure);
}
