// The distances to the boundaries of the built-in shapes. None goes by way of a rounded nearest point, so where the
// numbers are whole and a ball touches exactly, the distance is exactly its radius.
#pragma once

#include <vicinity/geometry/shape_plain_forms.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <point Point>
struct boundary_distance<capsule<Point>> {
    static double squared(const capsule<Point>& shape, const Point& point) {
        return beyond_radius(distance_squared_to_segment(to_wide(shape.from), to_wide(shape.to), to_wide(point)),
                             static_cast<double>(shape.radius));
    }
};

template <point Point>
struct boundary_distance<oriented_box<Point>> {
    static double squared(const oriented_box<Point>& shape, const Point& point) {
        const wide_vec_of<Point> local = frame_of(shape.center, shape.turn).to_local(to_wide(point));
        const wide_vec_of<Point> half = to_wide(shape.half_size);
        return distance_squared(local, nearest_on_faces({wide_vec_of<Point>{} - half, half}, local));
    }
};

/// There is no closed form for this one. Its nearest point is found in `double`, and about its own center.
template <point Point>
struct boundary_distance<ellipsoid<Point>> {
    static double squared(const ellipsoid<Point>& shape, const Point& point) {
        const wide_vec_of<Point> local = frame_of(shape.center, shape.turn).to_local(to_wide(point));
        const wide_vec_of<Point> radii = to_wide(shape.radii);
        if (radii == filled<dimensions_of<Point>>(radii[0])) return beyond_radius(length_squared(local), radii[0]);
        return distance_squared(local, nearest_on_ellipsoid(radii, local));
    }
};

template <scalar S, std::size_t N>
struct boundary_distance<convex_view<S, N>> {
    template <point Point>
    static double squared(const convex_view<S, N>& shape, const Point& point) {
        return shape.solid->boundary_distance_squared(to_wide(point));
    }
};

template <point Point>
struct boundary_distance<convex<Point>> {
    static double squared(const convex<Point>& shape, const Point& point) {
        return plain_form<convex<Point>>::of(shape).solid->boundary_distance_squared(to_wide(point));
    }
};

template <scalar S>
struct boundary_distance<polygon_view<S>> {
    template <point Point>
    static double squared(const polygon_view<S>& shape, const Point& point) {
        return nearest_of_boundary(*shape.edges, to_wide(point)).distance_squared;
    }
};

template <point_2d Point>
struct boundary_distance<polygon<Point>> {
    static double squared(const polygon<Point>& shape, const Point& point) {
        return nearest_of_boundary(*plain_form<polygon<Point>>::of(shape).edges, to_wide(point)).distance_squared;
    }
};

template <scalar S, class Footprint>
struct boundary_distance<borrowed_footprint<S, Footprint>> {
    static double squared(const borrowed_footprint<S, Footprint>& shape, const ground_point<S>& point) {
        return boundary_distance<Footprint>::squared(*shape.lent, point);
    }
};

template <point_3d Point, class Footprint>
struct boundary_distance<prism<Point, Footprint>> {
    static double squared(const prism<Point, Footprint>& shape, const Point& point) {
        using S = scalar_of<Point>;
        const auto below = on_ground<ground_point<S>>(point, shape.up());
        const double height = to_wide(point)[static_cast<std::size_t>(shape.up())];
        const auto bottom = static_cast<double>(shape.bottom());
        const auto top = static_cast<double>(shape.top());
        const auto to_wall = [&] { return boundary_distance<Footprint>::squared(shape.footprint(), below); };

        const double to_level = square(height - clamped(height, bottom, top));
        if (!shape.footprint().contains(below)) return to_wall() + to_level;
        if (height < bottom || height > top) return to_level;
        double least = to_wall();
        for (const double cap : {bottom, top}) {
            if (std::abs(cap) < static_cast<double>(coordinate_limit<S>)) least = lesser(least, square(height - cap));
        }
        return least;
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
