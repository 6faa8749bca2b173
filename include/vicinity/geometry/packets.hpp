// Eight points or boxes with one array for each coordinate, so that a search tests them all at once.
#pragma once

#include <vicinity/containers/buffer.hpp>
#include <vicinity/geometry/algorithms/predicates.hpp>
#include <vicinity/simd/gather.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// In 2D and `float`, this is one cache line.
template <scalar S, std::size_t N, std::uint32_t Width = lane_count>
struct point_packet {
    S coordinates[N * Width];

    [[nodiscard]] VICINITY_INLINE vec<lanes<S, Width>, N> all() const {
        return load_points<N, Width>(coordinates, Width);
    }

    [[nodiscard]] VICINITY_INLINE vec<S, N> at(std::uint32_t lane) const noexcept {
        VICINITY_ASSERT(lane < Width);
        return read_point<N>(coordinates + lane, Width);
    }

    VICINITY_INLINE void set(std::uint32_t lane, const vec<S, N>& point) noexcept {
        VICINITY_ASSERT(lane < Width);
        write_point(coordinates + lane, Width, point);
    }

    VICINITY_INLINE void prefetch(std::uint32_t lane) const noexcept {
        constexpr bool is_one_line = sizeof coordinates == cache_line;
        VICINITY_PREFETCH(coordinates + (is_one_line ? 0 : lane));
        if constexpr (!is_one_line) VICINITY_PREFETCH(coordinates + (N - 1) * Width + lane);
    }

    /// After this, no test finds the lane.
    VICINITY_INLINE void vacate(std::uint32_t lane) noexcept { set(lane, vacant_point<S, N>); }
};

template <scalar S, std::size_t N, std::uint32_t Width = lane_count>
struct box_packet {
    point_packet<S, N, Width> lower;
    point_packet<S, N, Width> upper;

    [[nodiscard]] VICINITY_INLINE aabb<lanes<S, Width>, N> all() const { return {lower.all(), upper.all()}; }
    [[nodiscard]] VICINITY_INLINE aabb<S, N> at(std::uint32_t lane) const noexcept {
        return {lower.at(lane), upper.at(lane)};
    }

    VICINITY_INLINE void set(std::uint32_t lane, const aabb<S, N>& box) noexcept {
        lower.set(lane, box.lower);
        upper.set(lane, box.upper);
    }

    VICINITY_INLINE void set_all(const aabb<lanes<S, Width>, N>& boxes) noexcept {
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) {
            boxes.lower[a].store(lower.coordinates + a * Width);
            boxes.upper[a].store(upper.coordinates + a * Width);
        }
    }

    /// After this, no test finds the lane.
    VICINITY_INLINE void vacate(std::uint32_t lane) noexcept {
        lower.vacate(lane);
        upper.vacate(lane);
    }
};

/// `holds` with one branch. A rectangle of floats fills one register, and with its upper sides mirrored it takes one
/// comparison.
template <scalar S, std::size_t N>
VICINITY_INLINE bool holds_by_lanes(const aabb<S, N>& box, const vec<S, N>& p) noexcept {
    if constexpr (std::same_as<aabb<S, N>, aabb<float, 2>>) {
        const float4 mirror = four_lanes<float>(1, 1, -1, -1);
        const float4 sides = four_lanes(box.lower[0], box.lower[1], box.upper[0], box.upper[1]);
        return at_most(product(sides, mirror), product(four_lanes(p[0], p[1], p[0], p[1]), mirror)) == first_lanes(4);
    } else {
        return holds(box, p);
    }
}

/// `center_of` for the box in each lane, rounded in the same way.
template <scalar S, std::size_t N>
VICINITY_INLINE vec<lanes<S>, N> centers_of_lanes(const aabb<lanes<S>, N>& boxes) {
    return per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA {
        return product(boxes.lower[a] + boxes.upper[a], lanes<S>::all(S{0.5}));
    });
}

/// The box around the boxes in all lanes.
template <class Lanes, std::size_t N>
VICINITY_INLINE auto hull_of_lanes(const aabb<Lanes, N>& boxes) {
    const auto lower = per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA { return least_lane(boxes.lower[a]); });
    const auto upper = per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA { return greatest_lane(boxes.upper[a]); });
    return aabb<std::remove_cvref_t<decltype(lower[0])>, N>{lower, upper};
}

template <scalar S, std::size_t N>
bool are_in_range(slice<const vec<S, N>> positions) noexcept {
    constexpr std::size_t at_a_time = 16;
    std::size_t done = 0;
    for (; done + at_a_time <= positions.size(); done += at_a_time) {
        S coordinates[at_a_time * N];
        std::memcpy(coordinates, &positions[done], sizeof coordinates);
        if (!are_in_range(coordinates)) return false;
    }
    while (done != positions.size() && is_in_range(positions[done])) ++done;
    return done == positions.size();
}

}  // namespace vicinity::detail::inline VICINITY_ISA
