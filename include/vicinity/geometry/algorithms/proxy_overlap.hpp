// Whether a proxy touches a box, or a shape that is no proxy: a frustum, an ellipsoid, a polygon, or the user's own.
#pragma once

#include <vicinity/core/function_ref.hpp>
#include <vicinity/geometry/algorithms/gjk.hpp>
#include <vicinity/geometry/algorithms/half_spaces.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A convex solid, as the function that gives its nearest point: the point itself if that is inside.
template <std::size_t N>
using convex_piece = function_ref<vec<double, N>(const vec<double, N>&)>;

/// Who is given the convex pieces of a shape.
template <std::size_t N>
struct piece_visitor {
    function_ref<bool(const aabb<double, N>&)> may_matter;  // Pieces in bounds that fail this can be left out.
    function_ref<void(convex_piece<N>)> visit;

    /// All that is within a radius of a segment.
    VICINITY_NOINLINE void visit_capsule(const vec<double, N>& from, const vec<double, N>& to, double radius) const {
        visit([&](const vec<double, N>& p) {
            const vec<double, N> center = nearest_on_segment(from, to, p);
            const double distance = length(p - center);
            return distance <= radius ? p : center + (p - center) * (radius / distance);
        });
    }

    /// Only a point or a segment may have a radius.
    VICINITY_NOINLINE void visit_proxy(const shape_proxy<N>& shape) const {
        if (shape.count <= 2) return visit_capsule(shape.points[0], shape.points[shape.count - 1], shape.radius);
        VICINITY_ASSERT(shape.radius == 0);
        visit([&](const vec<double, N>& p) {
            const core_separation<N> found = separation_of(shape_proxy<N>::around({p}), shape);
            return p - found.normal * found.distance;
        });
    }
};

/// `overlaps` for a shape that has a proxy. `nearest_to(point)` is a point of its core, which should be the nearest.
/// With that one for the box's center, most boxes either reach it or lie beyond the plane there, and need no GJK.
template <std::size_t N, class NearestTo>
bool proxy_overlaps(const shape_proxy<N>& shape, const aabb<double, N>& other, const NearestTo& nearest_to) {
    // `contains` may lean toward yes. Cutting the box changes no answer, and keeps a vast one from swamping the
    // precision.
    const double reach = shape.radius + product(shape.magnitude(), 2 * rounding_allowance);
    const aabb<double, N> cut = intersection(inflated(shape.core_bounds, reach), other);
    if (all_at_most(cut.lower, cut.upper) == 0) return false;

    const vec<double, N> nearest = nearest_to(center_of(cut));
    const vec<double, N> away = center_of(cut) - nearest;
    if (distance_squared(nearest, cut) <= square(shape.radius)) return true;
    const vec<double, N> corner = per_axis<N>([&](std::size_t a) { return away[a] < 0 ? cut.upper[a] : cut.lower[a]; });
    if (dot(away, corner - shape.points[shape.support(away)]) > product(length(away), padded(reach))) return false;
    return separation_of(proxy_of(cut, 0.0), shape, {}, away).is_within(reach);
}

/// By cutting planes. Take a point of the proxy's core, and the piece's nearest point to it. If that is not within the
/// radius, the plane through it rules out part of the core. Take a point of what is left, until one is near enough or
/// nothing is left. The core is `origin + u[0] * edges[0] + ...`, and the cuts are made in `u`, where it is a unit cube
/// or a part of one however flat it is in space.
template <std::size_t N>
VICINITY_NOINLINE bool piece_touches(convex_piece<N> nearest_to, const shape_proxy<N>& other) {
    using wide = vec<double, N>;
    constexpr std::size_t most_sides = 64;
    const wide& origin = other.points[0];
    const vec<wide, N> edges = per_axis<N>([&](std::size_t a) {
        const std::size_t corner = other.is_box() ? std::size_t{1} << a : a + 1;
        return corner < other.count ? other.points[corner] - origin : wide{};
    });
    const double size = length(other.core_bounds.upper - other.core_bounds.lower);

    half_space<N> sides[most_sides];
    std::size_t count = 0;
    for (; count < 2 * N; ++count) sides[count] = face_of(aabb<double, N>{{}, filled<N>(1.0)}, count);
    if (other.count == 3) sides[count++] = {wide{{1, 1}} * square_root(0.5), square_root(0.5)};

    for (wide u = filled<N>(other.count == 3 ? 1.0 / 3 : 0.5); count < most_sides;) {
        wide point = origin;
        for (std::size_t a = 0; a < N; ++a) point = point + edges[a] * u[a];
        const wide nearest = nearest_to(point);
        const double distance = length(point - nearest);
        const double rounding = product(other.magnitude() + largest_magnitude(nearest), 16 * epsilon<double>);
        if (distance <= other.radius + rounding) return true;

        // The nearer the two points are, the less their direction says about the far end of the core.
        const double slack = rounding + product(rounding / distance, size);
        if (distance <= other.radius + (slack + slack)) return true;
        const wide normal = (point - nearest) / distance;
        const wide rates = per_axis<N>([&](std::size_t a) { return dot(normal, edges[a]); });
        const double rate = length(rates);
        if (rate + rate <= slack) return false;
        sides[count++] = {rates / rate, (dot(normal, nearest - origin) + (other.radius + slack)) / rate};
        if (!move_inside(u, [&](std::size_t i) { return sides[i]; }, count, 0)) return false;
    }
    return true;
}

/// For a shape that can only be asked about boxes and points. A cell that both reach is halved until a point is found
/// in both, or until `halvings` are used up, and then they count as touching.
template <std::size_t N>
VICINITY_NOINLINE bool touches_in_cell(function_ref<bool(const aabb<double, N>&)> overlaps,
                                       function_ref<bool(const vec<double, N>&)> contains, const shape_proxy<N>& other,
                                       aabb<double, N> cell, std::size_t halvings) {
    if (!overlaps(cell)) return false;
    const core_separation<N> found = separation_of(proxy_of(cell, 0.0), other);
    if (!found.is_within(other.radius)) return false;
    if (halvings == 0 || contains(found.on_second_shape(other.radius))) return true;

    const vec<double, N> sides = cell.upper - cell.lower;
    std::size_t longest = 0;
    for (std::size_t a = 1; a < N; ++a) longest = sides[a] > sides[longest] ? a : longest;
    aabb<double, N> low = cell;
    low.upper[longest] = cell.lower[longest] = midway(cell.lower[longest], cell.upper[longest]);
    return touches_in_cell(overlaps, contains, other, low, halvings - 1) ||
           touches_in_cell(overlaps, contains, other, cell, halvings - 1);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
