// A capsule around all that a cast's path can touch. It is quick to make, and for a short path it is all the filter
// that the exact test needs.
#pragma once

#include <vicinity/geometry/body.hpp>
#include <vicinity/geometry/shapes/paths.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
struct path_capsule {
    vec<S, N> from;
    vec<S, N> to;
    S radius;  // The path's own, and more than any rounding.

    [[nodiscard]] VICINITY_INLINE aabb<S, N> bounds() const noexcept {
        return inflated(hull(hull(from), hull(to)), radius);
    }

    /// False if the body is beside it. Seen along an axis, the path is a line, and the body must reach that line.
    [[nodiscard]] VICINITY_INLINE bool may_touch(const body<S, N>& target) const noexcept {
        const vec<S, N> step = to - from;
        const vec<S, N> twice_offset = (target.core.lower - from) + (target.core.upper - from);
        const vec<S, N> sides = target.core.upper - target.core.lower;
        const S reach = product(radius + target.radius, 1 + 64 * epsilon<S>);
        lane_mask is_near = at_most(distance_squared(hull(hull(from), hull(to)), target.core), square(reach));
        VICINITY_UNROLL
        for (std::size_t a = 0; a < (N == 2 ? 1 : N); ++a) {
            const std::size_t b = (a + 1) % N;
            const S aside = std::abs(product(step[a], twice_offset[b]) - product(step[b], twice_offset[a]));
            const S by_sides = product(std::abs(step[a]), sides[b]) + product(std::abs(step[b]), sides[a]);
            const S by_radius = product(2 * reach, padded(square_root(square(step[a]) + square(step[b]))));
            is_near &= at_most(aside, product(by_sides, 1 + 64 * epsilon<S>) + by_radius);
        }
        return is_near != 0;
    }
};

/// The path is valid. Most rays come with a direction of length one, and then it takes no square root.
template <scalar S, std::size_t N>
VICINITY_INLINE path_capsule<S, N> capsule_around(const plain_path<S, N>& path) noexcept {
    const auto slack_for = [&](S extent) VICINITY_INLINE_LAMBDA {
        return product(largest_magnitude(path.from) + extent, 128 * epsilon<S>) + padded(S{0});
    };
    if (!path.is_ray)
        return {path.from, path.toward, path.size + slack_for(largest_magnitude(path.toward) + path.size)};

    constexpr auto tolerance = static_cast<S>(0.001);
    const S length = product(lesser(path.size, farthest<S>), 1 + tolerance);
    vec<S, N> direction = path.toward;
    if (largest_magnitude(direction) >= 2 || std::abs(length_squared(direction) - 1) >= tolerance) [[unlikely]]
        direction = converted<S>(normalized(converted<double>(direction)));
    return {path.from, path.from + direction * length, slack_for(length)};
}

/// Tests a capsule against eight spheres. Its length must be within `coordinate_limit`.
template <scalar S, std::size_t N>
class capsule_test {
    using wide = lanes<S>;

public:
    VICINITY_INLINE explicit capsule_test(const path_capsule<S, N>& around) noexcept
        : from_(broadcast(around.from)),
          step_(broadcast(around.to - around.from)),
          share_per_unit_(wide::all(1 / greater(length_squared(around.to - around.from), square(padded(S{0}))))),
          radius_(wide::all(around.radius)) {}

    [[nodiscard]] VICINITY_INLINE lane_mask operator()(const vec<wide, N>& centers, const wide& radii) const noexcept {
        const vec<wide, N> offset = centers - from_;
        const wide share =
            lesser(greater(product(dot(offset, step_), share_per_unit_), wide::all(S{0})), wide::all(S{1}));
        const vec<wide, N> across =
            per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA { return offset[a] - product(share, step_[a]); });
        return at_most(length_squared(across), square(product(radii, wide::all(1 + 64 * epsilon<S>)) + radius_));
    }

private:
    vec<wide, N> from_;
    vec<wide, N> step_;
    wide share_per_unit_;
    wide radius_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
