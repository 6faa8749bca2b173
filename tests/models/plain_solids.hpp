// Distances between shapes with no help from the library: every corner against every face, and every edge against
// every edge, in `long double`. A 2D shape lies in the plane z = 0.
#pragma once

#include <vicinity/geometry.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace models::plain {

using real = long double;

struct place {
    real x = 0;
    real y = 0;
    real z = 0;

    friend place operator+(const place& a, const place& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend place operator-(const place& a, const place& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend place operator*(const place& a, real k) { return {a.x * k, a.y * k, a.z * k}; }
};

inline real dot(const place& a, const place& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
inline place cross(const place& a, const place& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline real length(const place& a) {
    return std::sqrt(dot(a, a));
}

template <vicinity::point Point>
place place_of(const Point& p) {
    const auto on = [&](std::size_t a) { return static_cast<real>(vicinity::point_traits<Point>::get(p, a)); };
    return {on(0), on(1), vicinity::point_3d<Point> ? on(vicinity::dimensions_of<Point> - 1) : 0};
}

using edge = std::array<place, 2>;
using face = std::array<place, 3>;

inline real distance(const place& p, const edge& e) {
    const place step = e[1] - e[0];
    const real share = dot(step, step) == 0 ? 0 : std::clamp<real>(dot(p - e[0], step) / dot(step, step), 0, 1);
    return length((p - e[0]) - step * share);
}

inline real distance(const edge& e, const edge& f) {
    const real at_ends = std::min({distance(e[0], f), distance(e[1], f), distance(f[0], e), distance(f[1], e)});
    const place normal = cross(e[1] - e[0], f[1] - f[0]);
    if (dot(normal, normal) == 0) return at_ends;
    const real share = dot(cross(f[0] - e[0], f[1] - f[0]), normal) / dot(normal, normal);
    return std::min(at_ends, distance(e[0] + (e[1] - e[0]) * std::clamp<real>(share, 0, 1), f));
}

/// From an edge to the inside of a face: from one of its ends, or zero if it goes through.
inline real distance_to_inside(const edge& e, const face& f) {
    const place normal = cross(f[1] - f[0], f[2] - f[0]);
    real least = 1e300L;
    if (length(normal) <= 1e-14L * dot(f[1] - f[0], f[1] - f[0]) + 1e-14L * dot(f[2] - f[0], f[2] - f[0])) return least;
    const auto is_over = [&](const place& p) {
        return dot(cross(f[1] - f[0], p - f[0]), normal) >= 0 && dot(cross(f[2] - f[1], p - f[1]), normal) >= 0 &&
               dot(cross(f[0] - f[2], p - f[2]), normal) >= 0;
    };
    const real heights[] = {dot(e[0] - f[0], normal), dot(e[1] - f[0], normal)};
    if (heights[0] * heights[1] < 0 && is_over(e[0] + (e[1] - e[0]) * (heights[0] / (heights[0] - heights[1]))))
        return 0;
    for (std::size_t i = 0; i < 2; ++i) {
        if (is_over(e[i])) least = std::min(least, std::abs(heights[i]) / length(normal));
    }
    return least;
}

/// All that is within a radius of some edges and faces, and of what those enclose.
struct solid {
    std::vector<place> corners;
    std::vector<edge> edges;  // A point is one of no length.
    std::vector<face> faces;
    real radius = 0;

    [[nodiscard]] solid moved(const place& offset) const {
        solid made = *this;
        for (place& each : made.corners) each = each + offset;
        for (edge& each : made.edges) each = {each[0] + offset, each[1] + offset};
        for (face& each : made.faces) each = {each[0] + offset, each[1] + offset, each[2] + offset};
        return made;
    }

    /// What its corners and edges trace out on the way.
    [[nodiscard]] solid trace(const place& offset) const {
        solid made;
        for (const place& each : corners) made.edges.push_back({each, each + offset});
        for (const edge& each : edges) made.add_parallelogram(each[0], each[1] - each[0], offset);
        return made;
    }

    void add_parallelogram(const place& corner, const place& u, const place& v) {
        faces.push_back({corner, corner + u, corner + u + v});
        faces.push_back({corner, corner + v, corner + u + v});
    }

    /// Only a box in 3D has an inside that its faces do not cover.
    [[nodiscard]] bool surrounds(const place& p) const {
        if (corners.size() != 8) return false;
        const place sides[] = {corners[1] - corners[0], corners[2] - corners[0], corners[4] - corners[0]};
        for (std::size_t a = 0; a < 3; ++a) {
            const place normal = cross(sides[(a + 1) % 3], sides[(a + 2) % 3]);
            const real share = dot(sides[a], normal) == 0 ? -1 : dot(p - corners[0], normal) / dot(sides[a], normal);
            if (share < 0 || share > 1) return false;
        }
        return true;
    }

    /// How far it reaches along a unit vector.
    [[nodiscard]] real reach(const place& direction) const {
        real most = -1e300L;
        for (const place& each : corners) most = std::max(most, dot(each, direction));
        return most + radius;
    }
};

inline solid solid_around(const place& p, real radius = 0) {
    return {{p}, {{p, p}}, {}, radius};
}

inline solid box_from(const place& corner, const std::vector<place>& sides) {
    solid made{{corner}, {}, {}};
    for (const place& side : sides) {
        for (std::size_t i = 0, count = made.corners.size(); i < count; ++i)
            made.corners.push_back(made.corners[i] + side);
    }
    for (std::size_t i = 0; i < made.corners.size(); ++i) {
        for (std::size_t a = 0; a < sides.size(); ++a) {
            if ((i >> a & 1U) != 0) continue;
            made.edges.push_back({made.corners[i], made.corners[i] + sides[a]});
            for (std::size_t b = 0; b < a; ++b) {
                if ((i >> b & 1U) == 0) made.add_parallelogram(made.corners[i], sides[a], sides[b]);
            }
        }
    }
    return made;
}

template <vicinity::point Point>
solid solid_of(const Point& p) {
    return solid_around(place_of(p));
}
template <class Point>
solid solid_of(const vicinity::sphere<Point>& s) {
    return solid_around(place_of(s.center), static_cast<real>(s.radius));
}
template <class Point>
solid solid_of(const vicinity::capsule<Point>& s) {
    return {{place_of(s.from), place_of(s.to)}, {{place_of(s.from), place_of(s.to)}}, {}, static_cast<real>(s.radius)};
}
template <class Point>
solid solid_of(const vicinity::triangle<Point>& s) {
    const face f{place_of(s.a), place_of(s.b), place_of(s.c)};
    return {{f[0], f[1], f[2]}, {{f[0], f[1]}, {f[1], f[2]}, {f[2], f[0]}}, {f}};
}
template <class Point>
solid solid_of(const vicinity::box<Point>& s) {
    const place size = place_of(s.upper) - place_of(s.lower);
    std::vector<place> sides{{size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}};
    sides.resize(vicinity::dimensions_of<Point>);
    return box_from(place_of(s.lower), sides);
}
template <class Point>
solid solid_of(const vicinity::oriented_box<Point>& s) {
    place corner = place_of(s.center);
    std::vector<place> sides;
    for (std::size_t a = 0; a < vicinity::dimensions_of<Point>; ++a) {
        const place half =
            place_of(s.turn.axes[a]) * static_cast<real>(vicinity::point_traits<Point>::get(s.half_size, a));
        corner = corner - half;
        sides.push_back(half * 2);
    }
    return box_from(corner, sides);
}

inline real core_distance(const solid& a, const solid& b) {
    real least = 1e300L;
    for (const edge& e : a.edges) {
        if (b.surrounds(e[0])) return 0;
        for (const edge& f : b.edges) least = std::min(least, distance(e, f));
        for (const face& f : b.faces) least = std::min(least, distance_to_inside(e, f));
    }
    for (const edge& e : b.edges) {
        if (a.surrounds(e[0])) return 0;
        for (const face& f : a.faces) least = std::min(least, distance_to_inside(e, f));
    }
    return least;
}

/// It is negative where radii overlap.
inline real gap(const solid& a, const solid& b) {
    return core_distance(a, b) - a.radius - b.radius;
}

/// The least gap while `a` moves by an offset.
inline real least_gap(const solid& a, const place& offset, const solid& b) {
    return std::min({core_distance(a, b), core_distance(a.moved(offset), b), core_distance(a.trace(offset), b),
                     core_distance(b.trace(offset * -1), a)}) -
           a.radius - b.radius;
}

}  // namespace models::plain
