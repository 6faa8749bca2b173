#pragma once

#include <vicinity/geometry/algorithms/sector.hpp>
#include <vicinity/geometry/shapes/rotation.hpp>
#include <vicinity/geometry/shapes/shape.hpp>

namespace vicinity {

/// A field of view: all that is within `range` of the apex, and within `half_angle` of a direction. So its far end is
/// round, and in 2D it is a sector.
template <point Point>
struct cone {
    Point apex = detail::uniform_point<Point>(0);       ///< The eye.
    Point direction = detail::uniform_point<Point>(0);  ///< Of any length but zero.
    scalar_of<Point> half_angle = 0;                    ///< In radians, up to pi, which makes it a sphere.
    scalar_of<Point> range = 0;                         ///< From the apex.

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA bool contains(const Position& point) const {
        return prepared().contains(detail::to_point<plain>(detail::to_vec<Point>(point)));
    }

    [[nodiscard]] VICINITY_PER_ISA box<Point> bounds() const {
        return detail::covering<Point>(prepared().solid.bounds());
    }

    /// `invalid_shape` for a direction of zero, or for an angle above pi, such as one in degrees.
    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const {
        const errc error = detail::first_error({detail::validate_position(detail::to_vec(apex)),
                                                detail::validate_position(detail::to_vec(direction)),
                                                detail::validate_size(half_angle), detail::validate_size(range)});
        if (error != errc::ok) return error;
        constexpr auto pi_rounded_up = static_cast<scalar_of<Point>>(3.14159274F);
        return half_angle > pi_rounded_up || detail::largest_magnitude(detail::to_vec(direction)) == 0
                   ? errc::invalid_shape
                   : errc::ok;
    }

    [[nodiscard]] VICINITY_PER_ISA bool overlaps(const box<Point>& other) const {
        return prepared().overlaps(detail::plain_form_of(other));
    }

    /// It says no to a box that is within rounding of the boundary. A cone that is wider than a right angle also says
    /// no to one that is nearer to its side than the box's own size.
    [[nodiscard]] VICINITY_PER_ISA bool encloses(const box<Point>& other) const {
        return prepared().encloses(detail::plain_form_of(other));
    }

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA Point nearest_boundary_point(const Position& point) const {
        return detail::to_point<Point>(prepared().solid.nearest_boundary_point(detail::to_wide<Point>(point)));
    }

    template <point_like<Point> From = Point, point_like<Point> To = Point, std::invocable<double, double> Visit>
    VICINITY_PER_ISA void clip(const From& from, const To& to, Visit&& visit) const {
        prepared().solid.clip(detail::to_wide<Point>(from), detail::to_wide<Point>(to),
                              [&](double enter, double leave) { visit(enter, leave); });
    }

    template <point_like<Point> Offset = Point>
    VICINITY_PER_ISA void translate(const Offset& offset) {
        detail::shift(apex, offset);
    }

private:
    using plain = detail::plain_point_of<Point>;

    [[nodiscard]] VICINITY_PER_ISA auto prepared() const { return detail::plain_form_of(*this); }
};

template <point Point, class Angle, class Range>
cone(Point, Point, Angle, Range) -> cone<Point>;

namespace detail::inline VICINITY_ISA {

/// The plain form, which has the sine and the cosine ready.
template <scalar S, std::size_t N>
struct cone_view {
    using point = std::array<S, N>;

    VICINITY_NOINLINE explicit cone_view(const cone<point>& shape) : given(shape) {
        const vec<double, N> toward = to_wide(shape.direction);
        const vec<double, 2> side = direction_at(static_cast<double>(shape.half_angle));
        solid = {to_wide(shape.apex),
                 toward == vec<double, N>{} ? unit_axis<N>(0) : normalized(toward),
                 {{side[0], greater(side[1], 0.0)}},
                 static_cast<double>(shape.range)};
    }

    [[nodiscard]] bool contains(const point& p) const { return solid.contains(to_wide(p)); }
    [[nodiscard]] box<point> bounds() const { return covering<point>(solid.bounds()); }
    [[nodiscard]] bool encloses(const box<point>& other) const { return solid.encloses(widened(to_aabb(other))); }

    [[nodiscard]] bool overlaps(const box<point>& other) const {
        // Cutting the box changes no answer, and keeps a vast one from swamping the precision.
        const aabb<double, N> cut =
            intersection(widened(to_aabb(other)), inflated(hull(solid.apex), padded(solid.range + solid.range)));
        return all_at_most(cut.lower, cut.upper) != 0 &&
               (solid.contains(center_of(cut)) || solid.touches(proxy_of(cut, 0.0)));
    }

    [[nodiscard]] point nearest_boundary_point(const point& p) const {
        return to_point<point>(solid.nearest_boundary_point(to_wide(p)));
    }
    void clip(const point& from, const point& to, function_ref<void(double, double)> visit) const {
        solid.clip(to_wide(from), to_wide(to), visit);
    }

    cone<point> given;
    sector<N> solid{};
};

template <point Point>
inline constexpr bool is_quicker_in_plain_form<cone<Point>> = true;

template <point Point>
struct shape_traits<cone<Point>> {
    static cone_view<scalar_of<Point>, dimensions_of<Point>> plain(const cone<Point>& shape) {
        return cone_view<scalar_of<Point>, dimensions_of<Point>>(
            {as_plain(shape.apex), as_plain(shape.direction), shape.half_angle, shape.range});
    }
};

template <scalar S, std::size_t N>
struct shape_traits<cone_view<S, N>> {
    static double boundary_distance_squared(const cone_view<S, N>& shape, const std::array<S, N>& point) {
        return shape.solid.boundary_distance_squared(to_wide(point));
    }
    static bool for_each_piece(const cone_view<S, N>& shape, const piece_visitor<N>& visitor) {
        return shape.solid.for_each_piece(visitor);
    }
    static bool touches(const cone_view<S, N>& shape, const shape_proxy<N>& other) {
        return shape.solid.touches(other);
    }
};

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
