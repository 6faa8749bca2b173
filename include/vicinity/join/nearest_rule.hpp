// What the searches of a row set for the nearest share: what they are asked, and how far they should look at first.
#pragma once

#include <vicinity/join/cell_shape.hpp>
#include <vicinity/join/nearest_set.hpp>
#include <vicinity/join/wrapping.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
struct nearest_rule {
    std::size_t k;
    S max_distance;  // No more than `farthest`.
    layer_choice among{};
    bool to_center = false;
    wrapping<S, N> world{};
};

/// No two of a table's cores are farther apart.
template <scalar S, std::size_t N>
S diagonal_of(const row_table<S, N>& table) noexcept {
    return 2 * largest_magnitude(table.cores.upper - table.cores.lower);
}

/// The radius of a ball that holds about so many of a table's bodies.
template <scalar S, std::size_t N>
S radius_that_holds(double count, const row_table<S, N>& table) noexcept {
    if (table.spacing <= padded(S{0})) return diagonal_of(table);
    std::size_t axes = 0;  // A crowd on the ground has two, and one on a road has one.
    for (std::size_t a = 0; a < N; ++a) axes += table.cores.upper[a] - table.cores.lower[a] > table.spacing ? 1U : 0U;
    constexpr double log_of_unit_ball[]{1, 1, 1.55, 2.05};
    constexpr double roots[]{1, 1, 1 / 2.0, 1 / 3.0};
    const double spacings = rough_exp2(product(rough_log2(count) - log_of_unit_ball[axes], roots[axes]));
    return lesser(product(table.spacing, static_cast<S>(spacings)), farthest<S>);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
