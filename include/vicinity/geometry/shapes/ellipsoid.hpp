#pragma once

#include <vicinity/geometry/shapes/rotation.hpp>
#include <vicinity/geometry/shapes/shape.hpp>

namespace vicinity {

namespace detail::inline VICINITY_ISA {

/// Whether `(x / a)^2 + (y / b)^2 <= 1`, and likewise in 3D. The quotients round, which would put some whole points of
/// the boundary outside. So close to the boundary the inequality is multiplied out.
template <std::size_t N>
bool is_in_ellipsoid(vec<double, N> radii, vec<double, N> point) {
    const double rounded = length_squared(per_axis<N>([&](std::size_t a) { return point[a] / radii[a]; }));
    if (!(std::abs(rounded - 1) <= rounding_allowance)) return rounded < 1;
    for (std::size_t a = 0; a < N; ++a) {
        const double scale = power_of_two_below(radii[a]);
        radii[a] = opaque(radii[a] / scale);
        point[a] = opaque(point[a] / scale);
    }
    const auto volume = [](const vec<double, N>& v) { return product(product(v[0], v[1]), N == 2 ? 1 : v[N - 1]); };
    const vec<double, N> terms = per_axis<N>([&](std::size_t a) {
        return volume(per_axis<N>([&](std::size_t b) { return b == a ? point[b] : radii[b]; }));
    });
    return length_squared(terms) <= square(volume(radii));
}

/// The nearest point on an axis-aligned ellipsoid about the origin. It is `radii * q`, where
/// `q[a] = radii[a] * p[a] / (u + radii[a]^2 - smallest^2)` for the one `u > 0` that gives `q` unit length. Newton's
/// method on `1 / |q|` climbs to that `u` from below without overshooting.
template <std::size_t N>
vec<double, N> nearest_on_ellipsoid(const vec<double, N>& radii, const vec<double, N>& point) {
    const double scale = greater(largest_magnitude(radii), largest_magnitude(point));
    const vec<double, N> r = radii / scale;
    const double smallest = lesser(lesser(r[0], r[1]), r[N - 1]);
    const vec<double, N> gap = per_axis<N>([&](std::size_t a) { return product(r[a] - smallest, r[a] + smallest); });
    // A point on a plane of symmetry is nudged off it, which picks one of its two nearest points.
    const vec<double, N> pull = per_axis<N>([&](std::size_t a) {
        return greater(product(r[a], greater(std::abs(point[a]) / scale, product(r[a], 1e-18))), DBL_MIN);
    });

    double u = 0;
    for (std::size_t a = 0; a < N; ++a) u = greater(u, pull[a] - gap[a]);
    vec<double, N> q{};
    for (int step = 0; step < 100; ++step) {
        q = per_axis<N>([&](std::size_t a) { return pull[a] / (u + gap[a]); });
        const double slope = dot(q, per_axis<N>([&](std::size_t a) { return q[a] / (u + gap[a]); }));
        const double next = u + product(length(q) - 1, length_squared(q)) / slope;
        if (!(next > u)) break;
        u = next;
    }
    q = normalized(q);
    return per_axis<N>([&](std::size_t a) { return product(radii[a], point[a] < 0 ? -q[a] : q[a]); });
}

}  // namespace detail::inline VICINITY_ISA

/// A solid ellipsoid; an ellipse in 2D. Its radii must be positive.
template <point Point>
struct ellipsoid {
    Point center = detail::uniform_point<Point>(0);
    Point radii = detail::uniform_point<Point>(1);
    rotation<Point> turn{};

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA bool contains(const Position& point) const {
        return detail::is_in_ellipsoid(detail::to_wide(radii), own_frame().to_local(detail::to_wide<Point>(point)));
    }

    [[nodiscard]] VICINITY_PER_ISA box<Point> bounds() const {
        const auto back = own_frame().inverse_turn();
        const wide reach =
            detail::per_axis<dimensions>([&](std::size_t a) { return detail::length(times_radii(back.axes[a])); });
        return detail::covering<Point>({detail::to_wide(center) - reach, detail::to_wide(center) + reach});
    }

    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const {
        if (const errc error = detail::validate_turned(center, radii, turn); error != errc::ok) return error;
        const wide r = detail::to_wide(radii);
        return r[0] > 0 && r[1] > 0 && r[dimensions - 1] > 0 ? errc::ok : errc::invalid_shape;
    }

    /// Where the ellipsoid is the unit ball, the box is a sheared one.
    [[nodiscard]] VICINITY_PER_ISA bool overlaps(const box<Point>& other) const {
        using proxy = detail::shape_proxy<dimensions>;
        const auto cut = detail::widened(detail::intersection(detail::to_aabb(bounds()), detail::to_aabb(other)));
        if (detail::all_at_most(cut.lower, cut.upper) == 0) return false;
        const auto frame = own_frame();
        // A needle's bounds are more radii wide than a number can hold.
        const wide reach = detail::filled<dimensions>(coordinate_limit<double>);
        const auto corner_at = [&](std::uint32_t corner) {
            return detail::nearest_in({wide{} - reach, reach},
                                      in_radii(frame.to_local(detail::corner_of(cut, corner))));
        };
        return detail::proxies_touch(proxy::of_box(corner_at), proxy::around({wide{}}, 1));
    }

    /// It says no to a box that is within rounding of the boundary.
    [[nodiscard]] VICINITY_PER_ISA bool encloses(const box<Point>& other) const {
        const wide r = detail::to_wide(radii);
        const double slenderness =
            detail::largest_magnitude(r) / detail::lesser(detail::lesser(r[0], r[1]), r[dimensions - 1]);
        const double limit = 1 - detail::product(slenderness, 4 * detail::rounding_allowance);
        const auto frame = own_frame();
        return detail::at_every_corner(detail::widened(detail::to_aabb(other)), [&](const wide& corner) {
            return detail::length_squared(in_radii(frame.to_local(corner))) <= limit;
        });
    }

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA Point nearest_boundary_point(const Position& point) const {
        const auto frame = own_frame();
        return detail::to_point<Point>(frame.to_world(
            detail::nearest_on_ellipsoid(detail::to_wide(radii), frame.to_local(detail::to_wide<Point>(point)))));
    }

    template <point_like<Point> From = Point, point_like<Point> To = Point, std::invocable<double, double> Visit>
    VICINITY_PER_ISA void clip(const From& from, const To& to, Visit&& visit) const {
        const auto first = detail::point_from<Point>(from);
        const auto last = detail::point_from<Point>(to);
        const auto local = own_frame().to_local(detail::line_through(first, last));
        const detail::line<dimensions> path{in_radii(local.origin), in_radii(local.step)};
        detail::report_with_ends(detail::while_in_ball({}, path, 1, detail::rounding_along(path)), *this, first, last,
                                 visit);
    }

    template <point_like<Point> Offset = Point>
    VICINITY_PER_ISA void translate(const Offset& offset) {
        detail::shift(center, offset);
    }

private:
    using wide = detail::wide_vec_of<Point>;
    static constexpr std::size_t dimensions = dimensions_of<Point>;

    [[nodiscard]] VICINITY_PER_ISA detail::frame<dimensions> own_frame() const {
        return detail::frame_of(center, turn);
    }

    [[nodiscard]] VICINITY_PER_ISA wide in_radii(const wide& v) const {
        const wide r = detail::to_wide(radii);
        return detail::per_axis<dimensions>([&](std::size_t a) { return v[a] / r[a]; });
    }
    [[nodiscard]] VICINITY_PER_ISA wide times_radii(const wide& v) const {
        const wide r = detail::to_wide(radii);
        return detail::per_axis<dimensions>([&](std::size_t a) { return detail::product(v[a], r[a]); });
    }
};

template <point Point, class... Turn>
ellipsoid(Point, Point, Turn...) -> ellipsoid<Point>;

namespace detail::inline VICINITY_ISA {

template <point Point>
struct shape_traits<ellipsoid<Point>> {
    static constexpr std::size_t N = dimensions_of<Point>;
    using wide = vec<double, N>;

    static ellipsoid<plain_point_of<Point>> plain(const ellipsoid<Point>& shape) {
        return {as_plain(shape.center), as_plain(shape.radii), as_plain(shape.turn)};
    }

    /// It is squashed to a sphere of its least radius.
    static cull_test_for<Point> lane_test(const ellipsoid<Point>& shape) {
        const frame<N> own = frame_of(shape.center, shape.turn);
        const wide radii = to_wide(shape.radii);
        const double least = lesser(lesser(radii[0], radii[1]), radii[N - 1]);
        cull_test_for<Point> made(largest_magnitude(own.origin) + largest_magnitude(radii));
        made.make_round(own.origin, per_axis<N>([&](std::size_t a) { return own.axes[a] * (least / radii[a]); }), {},
                        least);
        return made;
    }

    /// There is no closed form for this one. Its nearest point is found in `double`, and about its own center.
    static double boundary_distance_squared(const ellipsoid<Point>& shape, const Point& point) {
        const wide local = frame_of(shape.center, shape.turn).to_local(to_wide(point));
        const wide radii = to_wide(shape.radii);
        if (radii == filled<N>(radii[0])) return beyond_radius(length_squared(local), radii[0]);
        return distance_squared(local, nearest_on_ellipsoid(radii, local));
    }

    static bool for_each_piece(const ellipsoid<Point>& shape, const piece_visitor<N>& visitor) {
        const frame<N> own = frame_of(shape.center, shape.turn);
        const wide radii = to_wide(shape.radii);
        visitor.visit([&](const wide& p) {
            const wide local = own.to_local(p);
            return is_in_ellipsoid(radii, local) ? p : own.to_world(nearest_on_ellipsoid(radii, local));
        });
        return true;
    }
};

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
