#pragma once

#include <vicinity/geometry/algorithms/convex_sweep.hpp>
#include <vicinity/geometry/algorithms/orientation.hpp>
#include <vicinity/geometry/shapes/shape.hpp>

namespace vicinity {

namespace detail::inline VICINITY_ISA {

/// Of a point from a triangle's boundary, which in 2D is its edges.
template <std::size_t N>
core_separation<N> separation_from_boundary(const shape_proxy<N>& corners, const vec<double, N>& point) {
    const shape_proxy<N> from = shape_proxy<N>::around({point});
    if constexpr (N == 3) {
        return separation_of(from, corners);
    } else {
        core_separation<2> best{{}, {}, DBL_MAX, 0, 0};
        for (std::size_t i = 0; i < 3; ++i) {
            const core_separation<2> next =
                separation_of(from, shape_proxy<2>::around({corners.points[i], corners.points[(i + 1) % 3]}));
            if (next.distance < best.distance) best = next;
        }
        return best;
    }
}

}  // namespace detail::inline VICINITY_ISA

/// A filled triangle, in either winding. In 3D it has two sides and no thickness. One with no area is the segment or
/// the point that its corners span.
template <point Point>
struct triangle {
    Point a = detail::uniform_point<Point>(0);  ///< A corner.
    Point b = detail::uniform_point<Point>(0);  ///< Another.
    Point c = detail::uniform_point<Point>(0);  ///< The third.

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA bool contains(const Position& point) const {
        const wide p = detail::to_wide<Point>(point);
        const proxy own = detail::proxy_of(*this);
        if (!detail::holds(own.core_bounds, p)) return false;
        if constexpr (dimensions == 2) {
            const int sides[] = {detail::orientation(own.points[0], own.points[1], p),
                                 detail::orientation(own.points[1], own.points[2], p),
                                 detail::orientation(own.points[2], own.points[0], p)};
            return sides[0] * sides[1] >= 0 && sides[1] * sides[2] >= 0 && sides[2] * sides[0] >= 0;
        } else {
            return detail::proxies_touch(proxy::around({p}), own);
        }
    }

    [[nodiscard]] VICINITY_PER_ISA box<Point> bounds() const {
        return detail::to_box<Point>(
            detail::hull(detail::hull(detail::hull(detail::to_vec(a)), detail::hull(detail::to_vec(b))),
                         detail::hull(detail::to_vec(c))));
    }

    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const {
        return detail::first_error({detail::validate_position(detail::to_vec(a)),
                                    detail::validate_position(detail::to_vec(b)),
                                    detail::validate_position(detail::to_vec(c))});
    }

    [[nodiscard]] VICINITY_PER_ISA bool overlaps(const box<Point>& other) const {
        return bounds().overlaps(other) &&
               detail::proxy_overlaps(detail::proxy_of(*this), detail::widened(detail::to_aabb(other)),
                                      [&](const wide&) { return detail::to_wide(a); });
    }

    /// In 3D it always says no.
    [[nodiscard]] VICINITY_PER_ISA bool encloses(const box<Point>& other) const {
        return dimensions == 2 &&
               detail::at_every_corner(detail::to_aabb(other), [&](const detail::vec_of<Point>& corner) {
                   return contains(detail::to_point<Point>(corner));
               });
    }

    /// In 3D all of it is boundary.
    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA Point nearest_boundary_point(const Position& point) const {
        return detail::to_point<Point>(
            detail::separation_from_boundary(detail::proxy_of(*this), detail::to_wide<Point>(point)).on_second);
    }

    template <point_like<Point> From = Point, point_like<Point> To = Point, std::invocable<double, double> Visit>
    VICINITY_PER_ISA void clip(const From& from, const To& to, Visit&& visit) const {
        const auto first_touch = [own = detail::proxy_of(*this)](const wide& start, const wide& stop) {
            return detail::convex_sweep<dimensions>{proxy::around({start}), {{}, stop - start}, 1}.first_touch(own);
        };
        const double enter = first_touch(detail::to_wide<Point>(from), detail::to_wide<Point>(to));
        if (enter < 0) return;
        const double from_end = first_touch(detail::to_wide<Point>(to), detail::to_wide<Point>(from));
        visit(enter, from_end < 0 ? enter : detail::greater(enter, 1 - from_end));
    }

    template <point_like<Point> Offset = Point>
    VICINITY_PER_ISA void translate(const Offset& offset) {
        const auto by = detail::point_from<Point>(offset);  // A copy, since it may be one of the corners.
        for (Point* const corner : {&a, &b, &c}) detail::shift(*corner, by);
    }

private:
    static constexpr std::size_t dimensions = dimensions_of<Point>;
    using wide = detail::wide_vec_of<Point>;
    using proxy = detail::shape_proxy<dimensions>;
};

template <point Point>
triangle(Point, Point, Point) -> triangle<Point>;

namespace detail::inline VICINITY_ISA {

template <point Point>
struct shape_traits<triangle<Point>> {
    static constexpr std::size_t N = dimensions_of<Point>;

    static triangle<plain_point_of<Point>> plain(const triangle<Point>& shape) {
        return {as_plain(shape.a), as_plain(shape.b), as_plain(shape.c)};
    }
    static shape_proxy<N> proxy(const triangle<Point>& shape) {
        return shape_proxy<N>::around({to_wide(shape.a), to_wide(shape.b), to_wide(shape.c)});
    }

    static double boundary_distance_squared(const triangle<Point>& shape, const Point& point) {
        return square(separation_from_boundary(proxy(shape), to_wide(point)).distance);
    }
};

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
