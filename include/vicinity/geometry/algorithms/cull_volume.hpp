// A convex shape in a form that can be tested eight bodies at a time, to within rounding. The shape's own members then
// decide only the few bodies that are too close to call.
#pragma once

#include <vicinity/geometry/algorithms/half_spaces.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <std::size_t N>
struct cull_volume {
    static constexpr std::size_t most_planes = 12;

    /// If there are any, the shape is what lies behind all of them. Their normals are about one long.
    half_space<N> planes[most_planes];
    std::size_t plane_count = 0;

    /// Otherwise a point is inside if its offset from `origin`, once it is multiplied by `squash`, is within `radius`
    /// of the segment from zero to `spine`. That makes a capsule or an ellipsoid. `squash` lengthens no vector.
    vec<double, N> origin{};
    vec<vec<double, N>, N> squash{};
    vec<double, N> spine{};
    double radius = 0;

    /// The size of the numbers that the shape's own test works with, to which its rounding is in proportion.
    double magnitude = 0;
};

/// Each shape that has a cull volume specializes this.
template <class Shape>
struct cull_volume_maker {
    template <std::size_t N>
    static std::optional<cull_volume<N>> make(const Shape& /*shape*/) noexcept {
        return std::nullopt;
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
