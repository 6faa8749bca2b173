// What every search of a row set for the nearest shares: how far to look, and how to put what it finds in order.
#pragma once

#include <vicinity/join/cell_shape.hpp>
#include <vicinity/simd/ranking.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A body's *rank* is its squared distance.
template <scalar S>
struct ranked_body {
    /// More than the relative error of a distance, as it is ranked.
    static constexpr S doubt = 32 * epsilon<S>;

    S distance_squared;
    std::uint32_t id;

    VICINITY_INLINE friend bool operator<(const ranked_body& a, const ranked_body& b) noexcept {
        return a.distance_squared != b.distance_squared ? a.distance_squared < b.distance_squared : a.id < b.id;
    }
};

/// The rank of two bodies, from that of their cores and the sum of their radii.
template <scalar S>
VICINITY_INLINE S between_surfaces(S cores_squared, S radii) noexcept {
    return radii > 0 ? gap_squared(cores_squared, radii, S{0}) : cores_squared;
}

/// Sorts at least the first `kept` of a list that is not empty.
template <scalar S>
VICINITY_NOINLINE void put_nearest_first(ranked_body<S>* list, std::uint32_t size, std::uint32_t kept) noexcept {
    S ranks[most_to_rank + lane_count];
    std::uint32_t ids[most_to_rank];
    std::uint8_t places[most_to_rank];
    for (std::uint32_t i = 0; i < size && size <= most_to_rank; ++i) {
        ranks[i] = list[i].distance_squared;
        ids[i] = list[i].id;
    }
    if (size <= most_to_rank && rank_by_counting(ranks, size, places)) {
        for (std::uint32_t i = 0; i < size; ++i) list[places[i]] = {ranks[i], ids[i]};
    } else {
        std::partial_sort(list, list + kept, list + size);
    }
}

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
    constexpr double unit_balls[]{2, 2, 3.1, 4.2};
    const double spacings =
        rough_exp2(rough_log2(count / unit_balls[axes]) / static_cast<double>(greater<std::size_t>(axes, 1)));
    return lesser(product(table.spacing, static_cast<S>(spacings)), farthest<S>);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
