#pragma once

#include <vicinity/geometry/shapes/rotation.hpp>
#include <vicinity/geometry/shapes/shape.hpp>

namespace vicinity {

/// A box that is turned about its center.
template <point Point>
struct oriented_box {
    Point center = detail::uniform_point<Point>(0);
    Point half_size = detail::uniform_point<Point>(0);
    rotation<Point> turn{};

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA bool contains(const Position& point) const {
        return detail::holds(local_box(), own_frame().to_local(detail::to_wide<Point>(point)));
    }

    [[nodiscard]] VICINITY_PER_ISA box<Point> bounds() const {
        const auto back = own_frame().inverse_turn();
        const wide reach = detail::per_axis<dimensions>(
            [&](std::size_t a) { return detail::dot(detail::absolute(back.axes[a]), detail::to_wide(half_size)); });
        return detail::covering<Point>({detail::to_wide(center) - reach, detail::to_wide(center) + reach});
    }

    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const {
        return detail::validate_turned(center, half_size, turn);
    }

    [[nodiscard]] VICINITY_PER_ISA bool overlaps(const box<Point>& other) const {
        const auto frame = own_frame();
        const auto back = frame.inverse_turn();
        const auto nearest_to = [&](const wide& p) {
            return frame.origin + back.direction_to_local(detail::nearest_in(local_box(), frame.to_local(p)));
        };
        return detail::proxy_overlaps(detail::shape_traits<oriented_box>::proxy(*this, back),
                                      detail::widened(detail::to_aabb(other)), nearest_to);
    }

    [[nodiscard]] VICINITY_PER_ISA bool encloses(const box<Point>& other) const {
        const auto frame = own_frame();
        return detail::at_every_corner(detail::widened(detail::to_aabb(other)), [&](const wide& corner) {
            return detail::holds(local_box(), frame.to_local(corner));
        });
    }

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA Point nearest_boundary_point(const Position& point) const {
        const auto frame = own_frame();
        return detail::to_point<Point>(
            frame.to_world(detail::nearest_on_faces(local_box(), frame.to_local(detail::to_wide<Point>(point)))));
    }

    template <point_like<Point> From = Point, point_like<Point> To = Point, std::invocable<double, double> Visit>
    VICINITY_PER_ISA void clip(const From& from, const To& to, Visit&& visit) const {
        detail::report(
            detail::while_in_box({}, own_frame().to_local(detail::line_through<Point>(from, to)), local_box()), visit);
    }

    template <point_like<Point> Offset = Point>
    VICINITY_PER_ISA void translate(const Offset& offset) {
        detail::shift(center, offset);
    }

private:
    friend struct detail::shape_traits<oriented_box>;

    using wide = detail::wide_vec_of<Point>;
    static constexpr std::size_t dimensions = dimensions_of<Point>;

    [[nodiscard]] VICINITY_PER_ISA detail::frame<dimensions> own_frame() const {
        return detail::frame_of(center, turn);
    }
    [[nodiscard]] VICINITY_PER_ISA detail::aabb<double, dimensions> local_box() const {
        return {wide{} - detail::to_wide(half_size), detail::to_wide(half_size)};
    }
};

template <point Point, class... Turn>
oriented_box(Point, Point, Turn...) -> oriented_box<Point>;

namespace detail::inline VICINITY_ISA {

template <point Point>
struct shape_traits<oriented_box<Point>> {
    static constexpr std::size_t N = dimensions_of<Point>;
    using wide = vec<double, N>;

    static oriented_box<plain_point_of<Point>> plain(const oriented_box<Point>& shape) {
        return {as_plain(shape.center), as_plain(shape.half_size), as_plain(shape.turn)};
    }

    VICINITY_NOINLINE static shape_proxy<N> proxy(const oriented_box<Point>& shape) {
        return proxy(shape, shape.own_frame().inverse_turn());
    }
    static shape_proxy<N> proxy(const oriented_box<Point>& shape, const frame<N>& back) {
        const wide center = to_wide(shape.center);
        const aabb<double, N> local = shape.local_box();
        return shape_proxy<N>::of_box(
            [&](std::uint32_t corner) { return center + back.direction_to_local(corner_of(local, corner)); });
    }

    static cull_test_for<Point> lane_test(const oriented_box<Point>& shape) {
        const frame<N> own = shape.own_frame();
        const wide half = to_wide(shape.half_size);
        cull_test_for<Point> made(largest_magnitude(own.origin) + largest_magnitude(half));
        for (std::size_t a = 0; a < N; ++a) {
            made.add_plane({own.axes[a], half[a] + dot(own.axes[a], own.origin)});
            made.add_plane({wide{} - own.axes[a], half[a] - dot(own.axes[a], own.origin)});
        }
        return made;
    }

    static double boundary_distance_squared(const oriented_box<Point>& shape, const Point& point) {
        const wide local = shape.own_frame().to_local(to_wide(point));
        return distance_squared(local, nearest_on_faces(shape.local_box(), local));
    }

    static bool for_each_piece(const oriented_box<Point>& shape, const piece_visitor<N>& visitor) {
        const frame<N> own = shape.own_frame();
        const aabb<double, N> solid = shape.local_box();
        visitor.visit([&](const wide& p) { return own.to_world(nearest_in(solid, own.to_local(p))); });
        return true;
    }
};

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
