// The nearest point of an intersection of half-spaces. Convex shapes and ellipsoids answer overlap and distance by it.
#pragma once

#include <vicinity/geometry/algorithms/line.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The points with `dot(normal, p) <= offset`.
template <std::size_t N>
struct half_space {
    vec<double, N> normal;
    double offset;

    [[nodiscard]] double excess(const vec<double, N>& point) const { return dot(normal, point) - offset; }
};

/// Face `i` of a box's `2 * N`.
template <std::size_t N>
half_space<N> face_of(const aabb<double, N>& box, std::size_t i) {
    const std::size_t a = i / 2;
    if (i % 2 == 0) return {unit_axis<N>(a), box.upper[a]};
    return {vec<double, N>{} - unit_axis<N>(a), -box.lower[a]};
}

/// The sides on whose planes a nearest point lies.
template <std::size_t N>
struct active_set {
    std::size_t sides[N]{};
    std::size_t count = 0;
};

/// Moves `point` to the nearest one that is in `side(0)` to `side(count - 1)`, or returns false if there is none.
/// Normals have unit length, and an excess up to `slack` is let pass.
///
/// If the answer so far violates the next side, the new answer lies on that side's plane. So it is found again there,
/// with one dimension less: `fixed` holds the directions that are already used up.
template <std::size_t N, std::size_t Used = 0, class Side>
bool move_inside(vec<double, N>& point, const Side& side, std::size_t count, double slack,
                 active_set<N>* active = nullptr, std::array<vec<double, N>, N> fixed = {}) {
    const vec<double, N> start = point;
    for (std::size_t i = 0; i < count; ++i) {
        const half_space<N> next = side(i);
        if (next.excess(point) <= slack + product(largest_magnitude(point), rounding_allowance)) continue;
        if constexpr (Used == N) {
            return false;
        } else {
            vec<double, N> free = next.normal;
            for (std::size_t k = 0; k != Used; ++k) free = free - fixed[k] * dot(free, fixed[k]);
            if (length(free) < rounding_allowance) return false;
            free = normalized(free);
            // A second pass restores the right angles that nearly parallel planes lose.
            for (std::size_t k = 0; k != Used; ++k) free = free - fixed[k] * dot(free, fixed[k]);
            fixed[Used] = free;
            point = start - free * (next.excess(start) / dot(next.normal, free));
            if (active != nullptr) {
                active->sides[Used] = i;
                active->count = Used + 1;
            }
            if (!move_inside<N, Used + 1>(point, side, i, slack, active, fixed)) return false;
        }
    }
    return true;
}

/// The squared distance to where one, two or three planes meet, by Cramer's rule. With whole numbers, only the one
/// division rounds, so a distance that is whole comes out whole.
template <std::size_t N>
double distance_squared_to_meeting(const half_space<N> (&planes)[N], std::size_t count, const vec<double, N>& point) {
    vec<double, N> normal[N]{};
    double excess[N]{};
    for (std::size_t i = 0; i < count; ++i) {
        const double scale = power_of_two_below(largest_magnitude(planes[i].normal));
        normal[i] = planes[i].normal / scale;
        excess[i] = planes[i].excess(point) / scale;
    }
    if constexpr (N == 3) {
        if (count == 3) {
            const vec<double, 3> duals[] = {cross(normal[1], normal[2]), cross(normal[2], normal[0]),
                                            cross(normal[0], normal[1])};
            return length_squared(duals[0] * excess[0] + duals[1] * excess[1] + duals[2] * excess[2]) /
                   square(dot(normal[0], duals[0]));
        }
    }
    if (count == 1) return square(excess[0]) / length_squared(normal[0]);
    return length_squared(normal[1] * excess[0] - normal[0] * excess[1]) / squared_cross(normal[0], normal[1]);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
