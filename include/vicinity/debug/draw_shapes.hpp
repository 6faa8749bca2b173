// `draw(canvas, shape, color)` for each shape. One that is invalid or outside the window draws nothing.
#pragma once

#include <vicinity/debug/outlines.hpp>
#include <vicinity/geometry/shapes/any_shape.hpp>

namespace vicinity {

/// Its edges.
template <point Point>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const box<Point>& shape, debug_color color) {
    if (!detail::is_drawable(canvas, shape, color)) return;
    const detail::aabb_of<Point> ends = detail::to_aabb(shape);
    const auto corner_at = [&](unsigned corner) {
        return detail::to_point<Point>(detail::per_axis<dimensions_of<Point>>(
            [&](std::size_t a) { return (corner >> a & 1U) != 0 ? ends.upper[a] : ends.lower[a]; }));
    };
    detail::draw_corners(canvas, corner_at, color);
}

/// Its edges.
template <point Point>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const oriented_box<Point>& shape, debug_color color) {
    if (!detail::is_drawable(canvas, shape, color)) return;
    const auto frame = detail::frame_of(shape.center, shape.turn);
    const auto half = detail::to_wide(shape.half_size);
    const auto corner_at = [&](unsigned corner) {
        return detail::to_point<Point>(frame.to_world(detail::per_axis<dimensions_of<Point>>(
            [&](std::size_t a) { return (corner >> a & 1U) != 0 ? half[a] : -half[a]; })));
    };
    detail::draw_corners(canvas, corner_at, color);
}

/// In 3D, a ring about each of its axes.
template <point Point>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const ellipsoid<Point>& shape, debug_color color) {
    if (!detail::is_drawable(canvas, shape, color)) return;
    const auto frame = detail::frame_of(shape.center, shape.turn);
    const auto radii = detail::to_wide(shape.radii);
    const auto spoke = [&](std::size_t a) { return frame.axes[a] * radii[a]; };
    detail::draw_rings(canvas, frame.origin, detail::per_axis<dimensions_of<Point>>(spoke), color);
}

/// In 3D, a ring about each axis. With no radius, a dot.
template <point Point>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const sphere<Point>& shape, debug_color color) {
    if (!detail::is_drawable(canvas, shape, color)) return;
    if (shape.radius == 0) return canvas.dot(shape.center, color);
    constexpr std::size_t N = dimensions_of<Point>;
    const auto spoke = [&](std::size_t a) { return detail::unit_axis<N>(a) * static_cast<double>(shape.radius); };
    detail::draw_rings(canvas, detail::to_wide(shape.center), detail::per_axis<N>(spoke), color);
}

/// In 3D, two outlines along it and a ring at each end. With no radius, a line.
template <point Point>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const capsule<Point>& shape, debug_color color) {
    if (!detail::is_drawable(canvas, shape, color)) return;
    const auto from = detail::to_wide(shape.from);
    const auto to = detail::to_wide(shape.to);
    if (from == to) return vicinity::draw(canvas, sphere<Point>{shape.from, shape.radius}, color);
    if (shape.radius == 0) return canvas.line(shape.from, shape.to, color);
    const auto radius = static_cast<double>(shape.radius);
    const auto along = detail::normalized(to - from);
    if constexpr (point_2d<Point>) {
        detail::draw_oval(canvas, to, from, along * radius, detail::perpendicular_to(along) * radius, color);
    } else {
        const auto side = detail::perpendicular_to(along) * radius;
        const auto up = detail::cross(along, side);
        for (const auto& across : {side, up}) detail::draw_oval(canvas, to, from, along * radius, across, color);
        for (const auto& end : {from, to}) detail::draw_oval(canvas, end, end, side, up, color);
    }
}

/// Its edges.
template <point Point>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const triangle<Point>& shape, debug_color color) {
    if (detail::is_drawable(canvas, shape, color))
        detail::draw_loop<Point>(canvas, std::array{shape.a, shape.b, shape.c}, color);
}

/// In 3D, two sectors along it and a ring at its rim.
template <point Point>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const cone<Point>& shape, debug_color color) {
    if (!detail::is_drawable(canvas, shape, color)) return;
    const auto solid = detail::plain_form_of(shape).solid;
    const auto half_angle = static_cast<double>(shape.half_angle);
    const auto ahead = solid.axis * solid.range;
    const auto aside = detail::perpendicular_to(solid.axis) * solid.range;
    detail::draw_sector(canvas, solid.apex, ahead, aside, half_angle, color);
    if constexpr (point_3d<Point>) {
        const auto up = detail::cross(solid.axis, aside);
        const auto middle = solid.apex + ahead * solid.side[0];
        detail::draw_sector(canvas, solid.apex, ahead, up, half_angle, color);
        detail::draw_oval(canvas, middle, middle, aside * solid.side[1], up * solid.side[1], color);
    }
}

/// Its edges within the window.
template <point Point>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const convex<Point>& shape, debug_color color) {
    if (!detail::is_drawable(canvas, shape, color)) return;
    shape.for_each_edge(canvas.window(), [&](const Point& from, const Point& to) { canvas.line(from, to, color); });
}

/// Those of its edges that may be in the window.
template <point_2d Point>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const polygon<Point>& shape, debug_color color) {
    if (!detail::is_drawable(canvas, shape, color)) return;
    shape.for_each_edge(canvas.window(), [&](const Point& from, const Point& to) { canvas.line(from, to, color); });
}

/// The window's outline, which stands for all of space.
template <point Point>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const universe& /*shape*/, debug_color color) {
    vicinity::draw(canvas, canvas.window(), color);
}

/// A shape of your own is drawn as its bounds, unless you overload `draw` in its namespace.
template <point Point, shape<Point> Shape>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const Shape& shape, debug_color color) {
    if (detail::validate_shape<Point>(shape) != errc::ok) return;
    vicinity::draw(canvas, detail::to_box<Point>(detail::bounds_of<Point>(shape)), color);
}

/// The shape in it.
template <point Point, shape<Point>... Shapes>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const shape_variant<Point, Shapes...>& shape,
                           debug_color color) {
    shape.visit([&](const auto& held) { draw(canvas, held, color); });
}

namespace detail::inline VICINITY_ISA {

/// Turns the drawing of a footprint into that of its prism, with the floor and the roof kept within the window.
template <point_3d Point, class Prism>
class extruding_canvas final : public debug_canvas<ground_point<scalar_of<Point>>> {
    using ground = ground_point<scalar_of<Point>>;

public:
    extruding_canvas(debug_canvas<Point>& target, const Prism& solid)
        : target_(target),
          solid_(solid),
          up_(static_cast<std::size_t>(solid.up())),
          seen_(to_aabb(target.window())),
          bottom_(greater(solid.bottom(), seen_.lower[up_])),
          top_(lesser(solid.top(), seen_.upper[up_])) {}

    [[nodiscard]] box<ground> window() const override {
        const std::size_t first = up_ == 0 ? 1 : 0;
        const std::size_t second = up_ == 2 ? 1 : 2;
        return {{seen_.lower[first], seen_.lower[second]}, {seen_.upper[first], seen_.upper[second]}};
    }

    void line(const ground& from, const ground& to, debug_color color) override {
        for (const auto height : {bottom_, top_}) {
            target_.line(solid_.raised(from, height), solid_.raised(to, height), color);
        }
        if (from != last_post_) dot(from, color);
        dot(to, color);
    }

    void dot(const ground& position, debug_color color) override {
        target_.line(solid_.raised(position, bottom_), solid_.raised(position, top_), color);
        last_post_ = position;
    }

private:
    debug_canvas<Point>& target_;
    const Prism& solid_;
    std::size_t up_;
    aabb_of<Point> seen_;
    scalar_of<Point> bottom_;
    scalar_of<Point> top_;
    std::optional<ground> last_post_;
};

}  // namespace detail::inline VICINITY_ISA

/// Its footprint at the floor and at the roof, and the posts between.
template <point_3d Point, shape<ground_point<scalar_of<Point>>> Footprint>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const prism<Point, Footprint>& shape, debug_color color) {
    if (!detail::is_drawable(canvas, shape, color)) return;
    detail::extruding_canvas<Point, prism<Point, Footprint>> extruder(canvas, shape);
    draw(extruder, shape.footprint(), color);
}

}  // namespace vicinity
