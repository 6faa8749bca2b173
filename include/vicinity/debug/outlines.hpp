// The boxes and curves that the shapes' drawings are made of.
#pragma once

#include <vicinity/debug/canvas.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

inline constexpr std::size_t circle_steps = 48;

template <point Point>
void draw_loop(debug_canvas<Point>& canvas, std::span<const Point> corners, debug_color color) {
    // In 3D a fill would hide what is inside.
    if constexpr (point_2d<Point>) {
        canvas.fill(corners, {color.red, color.green, color.blue, static_cast<std::uint8_t>(color.alpha / 8)});
    }
    for (std::size_t i = 0; i < corners.size(); ++i) canvas.line(corners[i], corners[(i + 1) % corners.size()], color);
}

/// Bit `a` of a corner's number says on which side of axis `a` it lies.
template <point Point, class CornerAt>
void draw_corners(debug_canvas<Point>& canvas, const CornerAt& corner_at, debug_color color) {
    const auto face = [&](unsigned first) {
        const std::array<Point, 4> corners{corner_at(first), corner_at(first + 1), corner_at(first + 3),
                                           corner_at(first + 2)};
        draw_loop<Point>(canvas, corners, color);
    };
    face(0);
    if constexpr (point_3d<Point>) {
        face(4);
        for (unsigned corner = 0; corner < 4; ++corner) canvas.line(corner_at(corner), corner_at(corner + 4), color);
    }
}

/// An ellipse with the half axes `u` and `v`, whose half on the side of `u` lies about `front` and the other about
/// `back`. With two centers it is a capsule's outline.
template <point Point>
void draw_oval(debug_canvas<Point>& canvas, const wide_vec_of<Point>& front, const wide_vec_of<Point>& back,
               const wide_vec_of<Point>& u, const wide_vec_of<Point>& v, debug_color color) {
    constexpr std::size_t half = circle_steps / 2;
    constexpr double step = 3.141592653589793 / half;
    const std::size_t each_half = front == back ? half : half + 1;
    const auto corners = [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        const auto corner_at = [&](std::size_t i) {
            const double angle = step * static_cast<double>(i % each_half);
            const wide_vec_of<Point> spoke = u * std::sin(angle) - v * std::cos(angle);
            return to_point<Point>(i < each_half ? front + spoke : back - spoke);
        };
        // Made in place, because a point need not have a default constructor.
        return std::array<Point, sizeof...(Index)>{corner_at(Index)...};
    }(std::make_index_sequence<circle_steps + 2>{});
    draw_loop<Point>(canvas, {corners.data(), 2 * each_half}, color);
}

/// `ahead` and `aside` are radii at a right angle.
template <point Point>
void draw_sector(debug_canvas<Point>& canvas, const wide_vec_of<Point>& apex, const wide_vec_of<Point>& ahead,
                 const wide_vec_of<Point>& aside, double half_angle, debug_color color) {
    constexpr std::size_t steps = circle_steps / 2;
    const auto corner_at = [&](std::size_t i) {
        const double angle = half_angle * (2 * static_cast<double>(i) / steps - 1);
        return to_point<Point>(apex + ahead * std::cos(angle) + aside * std::sin(angle));
    };
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        draw_loop<Point>(canvas, std::array{to_point<Point>(apex), corner_at(Index)...}, color);
    }(std::make_index_sequence<steps + 1>{});
}

/// An ellipse for each two of the half axes.
template <point Point>
void draw_rings(debug_canvas<Point>& canvas, const wide_vec_of<Point>& center,
                const vec<wide_vec_of<Point>, dimensions_of<Point>>& half_axes, debug_color color) {
    for (std::size_t second = 1; second < dimensions_of<Point>; ++second) {
        for (std::size_t first = 0; first < second; ++first) {
            draw_oval(canvas, center, center, half_axes[first], half_axes[second], color);
        }
    }
}

template <point Point, class Shape>
bool is_drawable(const debug_canvas<Point>& canvas, const Shape& shape, debug_color color) {
    return color.alpha != 0 && shape.validate() && canvas.window().overlaps(shape.bounds());
}

}  // namespace vicinity::detail::inline VICINITY_ISA
