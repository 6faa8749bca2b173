// What an engine asks of a shape at one point. Only the engines' calls include this.
#pragma once

#include <vicinity/geometry/algorithms/polygon_safe_box.hpp>
#include <vicinity/geometry/algorithms/shape_view.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
VICINITY_NOINLINE bool shape_view<S, N>::contains(const point& p) const {
    return visit([&](const auto& held) { return held.contains(p); });
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE bool shape_view<S, N>::overlaps(const box<point>& other) const {
    return visit([&](const auto& held) { return held.overlaps(other); });
}

template <scalar S, std::size_t N>
auto shape_view<S, N>::nearest_boundary_point(const point& p) const -> std::optional<point> {
    return visit([&](const auto& held) -> std::optional<point> { return held.nearest_boundary_point(p); });
}

template <scalar S, std::size_t N>
bool can_measure(const shape_view<S, N>& shape) noexcept {
    if constexpr (N == 3) {
        if (shape.polygon_or_prism() != nullptr) return can_measure(shape.polygon_or_prism()->footprint());
    }
    return shape.custom() == nullptr || shape.custom()->members->nearest_boundary_point != nullptr;
}

/// What a safe box must allow for if it goes by the shape's distances. Only a user's own shape of integers has any.
template <scalar S, std::size_t N>
S rounding_of(const shape_view<S, N>& shape) noexcept {
    return shape.custom() != nullptr ? shape.custom()->members->rounding : 0;
}

/// The distance to the boundary from outside. From inside it may be less: under the nonzero rule, the edges within a
/// polygon count too. That spares the exact arithmetic which tells them apart.
template <scalar S, std::size_t N>
VICINITY_NOINLINE S distance_to_surface(const shape_view<S, N>& shape, const vec<S, N>& p) {
    return distance_from_squared<S>(shape.visit([&]<class Held>(const Held& held) {
        if constexpr (std::same_as<Held, polygon_view<S>>) {
            return nearest_of_edges(*held.edges, converted<double>(p)).distance_squared;
        } else {
            return boundary_distance_squared(held, to_point<std::array<S, N>>(p));
        }
    }));
}

/// Half the side of a cube that fits in a ball, less what rounding may cost among numbers of some magnitude.
template <std::size_t N, scalar S>
S half_cube_in_ball(S radius, S magnitude) noexcept {
    constexpr auto under_inverse_root_of_n = static_cast<S>(N == 2 ? 0.7 : 0.57);
    return greater(S{0},
                   product(lesser(radius, farthest<S>), under_inverse_root_of_n) - product(magnitude, 16 * epsilon<S>));
}

/// Whether the shape contains a point within its bounds. It shrinks `safe_box`, which holds the point, until the answer
/// is the same in all of it.
template <scalar S, std::size_t N>
bool contains_with_safe_box(const shape_view<S, N>& shape, const aabb<S, N>& bounds, const vec<S, N>& p,
                            aabb<S, N>& safe_box) {
    if (const auto* const drawn = shape.polygon_or_prism()) {
        if constexpr (N == 2) {
            return polygon_contains(*drawn->edges, p, safe_box);
        } else {
            const prism_axes axes(drawn->up());
            const aabb<S, 2> base{axes.ground(bounds.lower), axes.ground(bounds.upper)};
            aabb<S, 2> floor = everywhere<S, 2>;
            const bool is_inside = contains_with_safe_box(drawn->footprint(), base, axes.ground(p), floor);
            safe_box = intersection(
                safe_box, {axes.raised(floor.lower, drawn->bottom()), axes.raised(floor.upper, drawn->top())});
            return is_inside;
        }
    }
    const S distance = can_measure(shape) ? distance_to_surface(shape, p) - rounding_of(shape) : 0;
    const S magnitude = largest_magnitude(p) + finite_magnitude(bounds);
    safe_box = intersection(safe_box, inflated(hull(p), half_cube_in_ball<N>(distance, magnitude)));
    return shape.contains(to_point<std::array<S, N>>(p));
}

/// Calls `visit(point)` for the vertices of a shape that has edges: at least those in `window`.
template <scalar S, std::size_t N>
void for_each_vertex(const shape_view<S, N>& shape, const aabb<S, N>& window,
                     std::type_identity_t<function_ref<void(const vec<S, N>&)>> visit) {
    using point = std::array<S, N>;
    const auto visit_ends = [&](const vec<double, N>& from, const vec<double, N>& to) {
        visit(converted<S>(from));
        visit(converted<S>(to));
        return true;
    };
    if (const auto* const drawn = shape.polygon_or_prism()) {
        if constexpr (N == 2) {
            drawn->edges->for_each_edge([&](const aabb<S, 2>& node) { return touches(node, window) != 0; }, visit_ends);
        } else {
            const prism_axes axes(drawn->up());
            for_each_vertex(drawn->footprint(), everywhere<S, 2>,
                            [&](const vec<S, 2>& below) { visit(axes.raised(below, center_of(window)[axes.up])); });
        }
    } else if (const convex_view<S, N>* const planes = shape.planes()) {
        planes->solid->for_each_edge([&](const line<N>& edge, interval extent) {
            extent = while_in_box(extent, edge, widened(window));
            if (!extent.empty()) visit_ends(edge.at(extent.enter), edge.at(extent.leave));
        });
    } else if (const custom_view<S, N>* const own = shape.custom(); own && own->members->for_each_vertex != nullptr) {
        own->members->for_each_vertex(own->shape, to_box<point>(window), [&](const point& p) { visit(to_vec(p)); });
    }
}

}  // namespace vicinity::detail::inline VICINITY_ISA
