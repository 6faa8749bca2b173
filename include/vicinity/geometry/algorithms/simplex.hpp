// The point of a segment, a triangle or a tetrahedron that is nearest to the origin: the inner step of GJK.
//
// A weighted sum of the corners would give that point, but with an error in proportion to the corners, which swamps its
// direction when it is near the origin. So the point is worked out from cross products, square to its edge or face, and
// the weights serve only to say where it is on the two shapes. The corners are about one in size, so nothing overflows.
#pragma once

#include <vicinity/geometry/algorithms/line.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

// In 2D a cross product points out of the plane, and is only its one coordinate. With these two, the same formulas
// serve for both dimensions.
inline double dot(double a, double b) {
    return product(a, b);
}
inline vec<double, 2> cross(const vec<double, 2>& v, double out_of_plane) {
    return {{product(v[1], out_of_plane), 0 - product(v[0], out_of_plane)}};
}

template <std::size_t N>
struct simplex_point {
    vec<double, N> at{};
    double distance_squared = 0;  // With whole numbers only its one division rounds.
    double weights[N + 1]{};      // One for each corner. Those that play no part have zero.
};

template <std::size_t N>
simplex_point<N> at_corner(const vec<double, N>* corners, std::size_t i) {
    simplex_point<N> found{corners[i], length_squared(corners[i])};
    found.weights[i] = 1;
    return found;
}

template <std::size_t N>
VICINITY_NOINLINE simplex_point<N> nearest_on_edge(const vec<double, N>* corners, std::size_t i, std::size_t j) {
    const vec<double, N> step = corners[j] - corners[i];
    const double span = length_squared(step);
    const double before = -dot(corners[i], step);
    const double after = dot(corners[j], step);
    if (before <= 0 || after <= 0 || span < DBL_MIN) return at_corner(corners, before <= 0 ? i : j);

    const auto moment = cross(corners[i], step);
    simplex_point<N> found{cross(step, moment) * (1 / span), dot(moment, moment) / span};
    found.weights[i] = after / (before + after);
    found.weights[j] = before / (before + after);
    return found;
}

/// The weight of a corner is the area that the origin's projection makes with the opposite edge. If one is not
/// positive, the nearest point is on such an edge. A triangle with next to no area is only its edges.
template <std::size_t N>
VICINITY_NOINLINE simplex_point<N> nearest_on_face(const vec<double, N>* corners, std::size_t i, std::size_t j,
                                                   std::size_t k) {
    const std::size_t ring[] = {i, j, k, i, j};
    const vec<double, N> first = corners[j] - corners[i];
    const vec<double, N> second = corners[k] - corners[i];
    const double size = square(length_squared(first) + length_squared(second));
    auto normal = cross(first, second);
    // The cross product of nearly parallel edges is mostly rounding. Made square first, they lose nothing.
    if (dot(normal, normal) < size / 4096 && length_squared(first) >= DBL_MIN)
        normal = cross(first, second - first * (dot(first, second) / length_squared(first)));
    const double area_squared = dot(normal, normal);

    double areas[3]{};
    for (std::size_t n = 0; n < 3 && area_squared > product(size, 1e-20) + DBL_MIN; ++n)
        areas[n] = dot(normal, cross(corners[ring[n + 1]], corners[ring[n + 2]] - corners[ring[n + 1]]));

    simplex_point<N> found{{}, DBL_MAX};
    for (std::size_t n = 0; n < 3; ++n) {
        if (areas[n] > 0) continue;
        const simplex_point<N> on_edge = nearest_on_edge(corners, ring[n + 1], ring[n + 2]);
        if (on_edge.distance_squared < found.distance_squared) found = on_edge;
    }
    if (found.distance_squared < DBL_MAX) return found;

    found = {};
    if constexpr (N == 3) {
        const double height = dot(normal, corners[i]);
        found = {normal * (height / area_squared), square(height) / area_squared};
    }
    for (std::size_t n = 0; n < 3; ++n) found.weights[ring[n]] = areas[n] / ((areas[0] + areas[1]) + areas[2]);
    return found;
}

/// The volumes that the origin makes with the faces are its weights, if it is inside. In a flat tetrahedron they are
/// only rounding, so they are believed only if the point that they give is much nearer than every face.
inline simplex_point<3> nearest_in_tetrahedron(const vec<double, 3>* corners) {
    simplex_point<3> on_face{{}, DBL_MAX};
    simplex_point<3> inside;
    double total = 0;
    for (std::size_t n = 0; n < 4; ++n) {
        const std::size_t i = (n + 1) % 4;
        const std::size_t j = (n + 2) % 4;
        const std::size_t k = (n + 3) % 4;
        const simplex_point<3> next = nearest_on_face(corners, i, j, k);
        if (next.distance_squared < on_face.distance_squared) on_face = next;
        inside.weights[n] = std::abs(dot(corners[i], cross(corners[j] - corners[i], corners[k] - corners[i])));
        total += inside.weights[n];
    }
    if (total < DBL_MIN) return on_face;
    vec<double, 3> weighted{};
    for (std::size_t n = 0; n < 4; ++n) {
        inside.weights[n] /= total;
        weighted = weighted + corners[n] * inside.weights[n];
    }
    return product(length_squared(weighted), 4.0) < on_face.distance_squared ? inside : on_face;
}

template <std::size_t N>
simplex_point<N> nearest_on_simplex(const vec<double, N>* corners, std::size_t count) {
    VICINITY_ASSERT(count >= 2 && count <= N + 1);
    if constexpr (N == 3) {
        if (count == 4) return nearest_in_tetrahedron(corners);
    }
    return count == 2 ? nearest_on_edge(corners, 0, 1) : nearest_on_face(corners, 0, 1, 2);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
