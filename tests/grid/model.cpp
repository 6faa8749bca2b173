#include "models/grid_model.hpp"

#include "support/catch.hpp"

TEST_CASE("The grid agrees with brute force through random operations", "[model]") {
    CHECK(models::run_seeds<models::grid_model<float, 2>>(25, 40) == models::no_failure);
    CHECK(models::run_seeds<models::grid_model<float, 3>>(25, 40) == models::no_failure);
    CHECK(models::run_seeds<models::grid_model<double, 2>>(25, 40) == models::no_failure);
    CHECK(models::run_seeds<models::grid_model<double, 3>>(25, 40) == models::no_failure);
}
