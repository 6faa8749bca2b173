#pragma once

#include <vicinity/geometry/shapes/shape.hpp>

namespace vicinity {

/// Everything within `radius` of a segment.
template <point Point>
struct capsule {
    Point from = detail::uniform_point<Point>(0);
    Point to = detail::uniform_point<Point>(0);
    scalar_of<Point> radius = 0;

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA bool contains(const Position& point) const {
        return spine_distance_squared(detail::to_wide<Point>(point)) <= detail::square(wide_radius());
    }

    [[nodiscard]] VICINITY_PER_ISA box<Point> bounds() const {
        const auto spine = detail::hull(detail::hull(detail::to_wide(from)), detail::hull(detail::to_wide(to)));
        return detail::covering<Point>(detail::inflated(spine, wide_radius()));
    }

    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const {
        return detail::first_error({detail::validate_position(detail::to_vec(from)),
                                    detail::validate_position(detail::to_vec(to)), detail::validate_size(radius)});
    }

    [[nodiscard]] VICINITY_PER_ISA bool overlaps(const box<Point>& other) const {
        return detail::proxy_overlaps(
            detail::proxy_of(*this), detail::widened(detail::to_aabb(other)),
            [&](const wide& p) { return detail::nearest_on_segment(detail::to_wide(from), detail::to_wide(to), p); });
    }

    /// It says no to a box that is within rounding of the boundary.
    [[nodiscard]] VICINITY_PER_ISA bool encloses(const box<Point>& other) const {
        const double reach = wide_radius() - rounding();
        return reach > 0 && detail::at_every_corner(detail::widened(detail::to_aabb(other)), [&](const wide& corner) {
                   return spine_distance_squared(corner) < detail::square(reach);
               });
    }

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA Point nearest_boundary_point(const Position& point) const {
        const wide p = detail::to_wide<Point>(point);
        const wide spine = detail::line_through(from, to).step;
        const bool is_before = detail::dot(p - detail::to_wide(from), spine) <= 0;
        const bool is_beside = !is_before && detail::dot(p - detail::to_wide(to), spine) < 0;
        const wide center = is_beside ? detail::nearest_on_segment(detail::to_wide(from), detail::to_wide(to), p)
                                      : detail::to_wide(is_before ? from : to);
        wide outward = p - center;
        if (is_beside) {
            // The way out is square to the spine. What is mostly along it is only rounding.
            const wide square_part = across(outward, spine);
            outward =
                4 * detail::largest_magnitude(square_part) > detail::largest_magnitude(outward) ? square_part : wide{};
        }
        return detail::to_point<Point>(center + detail::pushed_to(wide{}, wide_radius(), outward, sideways(spine)));
    }

    template <point_like<Point> From = Point, point_like<Point> To = Point, std::invocable<double, double> Visit>
    VICINITY_PER_ISA void clip(const From& start, const To& end, Visit&& visit) const {
        const auto first = detail::point_from<Point>(start);
        const auto last = detail::point_from<Point>(end);
        const auto path = detail::line_through(first, last);
        const wide spine = detail::line_through(from, to).step;
        const wide offset = path.origin - detail::to_wide(from);
        const auto while_near = [&](detail::interval range, const detail::line<dimensions>& gap) {
            return detail::while_in_ball(range, gap, wide_radius(), rounding() / 4 + detail::rounding_along(path));
        };
        detail::interval inside = detail::joined(while_near({}, {offset, path.step}),
                                                 while_near({}, {path.origin - detail::to_wide(to), path.step}));
        if (spine != wide{}) {
            const wide along = detail::normalized(spine);
            const detail::interval beside = detail::while_between(
                {}, detail::dot(offset, along), detail::dot(path.step, along), 0, detail::dot(spine, along));
            inside = detail::joined(inside, while_near(beside, {across(offset, spine), across(path.step, spine)}));
        }
        detail::report_with_ends(inside, *this, first, last, visit);
    }

    template <point_like<Point> Offset = Point>
    VICINITY_PER_ISA void translate(const Offset& offset) {
        const auto by = detail::point_from<Point>(offset);  // A copy, since it may be one of the members.
        detail::shift(from, by);
        detail::shift(to, by);
    }

private:
    using wide = detail::wide_vec_of<Point>;
    static constexpr std::size_t dimensions = dimensions_of<Point>;

    [[nodiscard]] VICINITY_PER_ISA double wide_radius() const { return static_cast<double>(radius); }

    /// More than the error of a distance from the spine.
    [[nodiscard]] VICINITY_PER_ISA double rounding() const {
        const double size =
            detail::largest_magnitude(detail::to_wide(from)) + detail::largest_magnitude(detail::to_wide(to));
        return detail::product(size + wide_radius(), detail::rounding_allowance);
    }

    [[nodiscard]] VICINITY_PER_ISA double spine_distance_squared(const wide& point) const {
        return detail::distance_squared_to_segment(detail::to_wide(from), detail::to_wide(to), point);
    }

    /// What is left of `v` without its part along the spine.
    [[nodiscard]] VICINITY_PER_ISA static wide across(const wide& v, const wide& spine) {
        const double span = detail::length_squared(spine);
        return span == 0 ? v : v - spine * (detail::dot(v, spine) / span);
    }

    [[nodiscard]] VICINITY_PER_ISA static wide sideways(const wide& spine) {
        return across(detail::unit_axis<dimensions>(std::abs(spine[0]) <= std::abs(spine[1]) ? 0 : 1), spine);
    }
};

template <point Point, class Radius>
capsule(Point, Point, Radius) -> capsule<Point>;

namespace detail::inline VICINITY_ISA {

template <point Point>
struct shape_traits<capsule<Point>> {
    static constexpr std::size_t N = dimensions_of<Point>;

    static capsule<plain_point_of<Point>> plain(const capsule<Point>& shape) {
        return {as_plain(shape.from), as_plain(shape.to), shape.radius};
    }
    static shape_proxy<N> proxy(const capsule<Point>& shape) {
        return shape_proxy<N>::around({to_wide(shape.from), to_wide(shape.to)}, static_cast<double>(shape.radius));
    }

    static cull_test_for<Point> lane_test(const capsule<Point>& shape) {
        const vec<double, N> origin = to_wide(shape.from);
        const vec<double, N> spine = to_wide(shape.to) - origin;
        const auto radius = static_cast<double>(shape.radius);
        cull_test_for<Point> made(largest_magnitude(origin) + largest_magnitude(spine) + radius);
        made.make_round(origin, per_axis<N>([](std::size_t a) { return unit_axis<N>(a); }), spine, radius);
        return made;
    }

    static double boundary_distance_squared(const capsule<Point>& shape, const Point& point) {
        return beyond_radius(distance_squared_to_segment(to_wide(shape.from), to_wide(shape.to), to_wide(point)),
                             static_cast<double>(shape.radius));
    }
};

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
