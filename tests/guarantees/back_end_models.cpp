// The models of the structures that have SIMD kernels, with no test framework,
// for toolchains that Catch2 is not built for.
#include "models/grid_model.hpp"
#include "models/tree_model.hpp"

int main() {
    int failures = 0;
    for (const std::string& outcome : {models::run_seeds<models::grid_model<float, 3>>(6, 30),
                                       models::run_seeds<models::tree_model<double, 2>>(6, 30)}) {
        std::printf("%s: %s\n", vicinity::simd_backend, outcome.c_str());
        failures += outcome == models::no_failure ? 0 : 1;
    }
    return failures;
}
