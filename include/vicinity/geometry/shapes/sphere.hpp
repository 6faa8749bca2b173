#pragma once

#include <vicinity/geometry/shapes/box.hpp>

namespace vicinity {

namespace detail::inline VICINITY_ISA {

/// The point at `radius` from `center`, toward `point`; from the center itself, along `fallback`.
template <std::size_t N>
vec<double, N> pushed_to(const vec<double, N>& center, double radius, const vec<double, N>& point,
                         const vec<double, N>& fallback) {
    return center + normalized(point == center ? fallback : point - center) * radius;
}

}  // namespace detail::inline VICINITY_ISA

/// A solid ball; a disc in 2D. It contains a point whose squared distance, rounded as plain arithmetic in axis order,
/// is at most `radius * radius`.
template <point Point>
struct sphere {
    Point center = detail::uniform_point<Point>(0);
    scalar_of<Point> radius = 0;

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA bool contains(const Position& point) const {
        return detail::distance_squared(detail::to_vec(center), detail::to_vec<Point>(point)) <=
               detail::radius_squared(radius);
    }

    [[nodiscard]] VICINITY_PER_ISA box<Point> bounds() const {
        const scalar_of<Point> reach = integer_point<Point> ? radius : detail::padded(radius);
        return detail::to_box<Point>(detail::inflated(detail::hull(detail::to_vec(center)), reach));
    }

    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const {
        return detail::first_error({detail::validate_position(detail::to_vec(center)), detail::validate_size(radius)});
    }

    [[nodiscard]] VICINITY_PER_ISA bool overlaps(const box<Point>& other) const {
        return detail::distance_squared(detail::to_vec(center), detail::to_aabb(other)) <=
               detail::radius_squared(radius);
    }

    [[nodiscard]] VICINITY_PER_ISA bool encloses(const box<Point>& other) const {
        return detail::at_every_corner(detail::to_aabb(other), [&](const detail::vec_of<Point>& corner) {
            return detail::distance_squared(detail::to_vec(center), corner) <= detail::radius_squared(radius);
        });
    }

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA Point nearest_boundary_point(const Position& point) const {
        return detail::to_point<Point>(detail::pushed_to(detail::to_wide(center), static_cast<double>(radius),
                                                         detail::to_wide<Point>(point),
                                                         detail::unit_axis<dimensions_of<Point>>(0)));
    }

    template <point_like<Point> From = Point, point_like<Point> To = Point, std::invocable<double, double> Visit>
    VICINITY_PER_ISA void clip(const From& from, const To& to, Visit&& visit) const {
        const auto first = detail::point_from<Point>(from);
        const auto last = detail::point_from<Point>(to);
        auto path = detail::line_through(first, last);
        path.origin = path.origin - detail::to_wide(center);
        const auto inside = detail::while_in_ball({}, path, static_cast<double>(radius), detail::rounding_along(path));
        detail::report_with_ends(inside, *this, first, last, visit);
    }

    template <point_like<Point> Offset = Point>
    VICINITY_PER_ISA void translate(const Offset& offset) {
        detail::shift(center, offset);
    }
};

template <point Point, class Radius>
sphere(Point, Radius) -> sphere<Point>;

}  // namespace vicinity
