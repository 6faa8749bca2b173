// Whether a polygon contains a point, and a box around the point in which the answer is the same, in one walk.
//
// Each edge limits only the sides of the box that face it. So a point that has just crossed an edge has all the room
// that lies ahead of it, where a circle or a square about it would have next to none.
#pragma once

#include <vicinity/geometry/algorithms/polygon_queries.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Takes the point as its origin.
class safe_box_finder {
public:
    safe_box_finder(const flat_vec& p, const aabb<double, 2>& start) noexcept
        : p_(p),
          reach_{{p[0] - start.lower[0], start.upper[0] - p[0]}, {p[1] - start.lower[1], start.upper[1] - p[1]}} {}

    /// Returns true if a box of edges is so near, for its size, that it pays to look inside. If not, keeps clear of it.
    VICINITY_INLINE bool should_open(const aabb<double, 2>& edges) noexcept {
        const flat_vec lower = edges.lower - p_;
        const flat_vec upper = edges.upper - p_;
        if (touches(aabb<double, 2>{lower, upper}, safe_box()) == 0) return false;
        const flat_vec gap{{greater(lower[0], -upper[0]), greater(lower[1], -upper[1])}};
        const auto axis = static_cast<std::size_t>(gap[1] > gap[0]);
        if (product(gap[axis], sizes_away) <= (upper[0] - lower[0]) + (upper[1] - lower[1])) return true;
        limit(axis, lower[axis] > 0, gap[axis]);
        return false;
    }

    /// Keeps clear of an edge, and counts it toward the winding number. There are no branches, since nothing here can
    /// be predicted.
    VICINITY_INLINE void add_edge(const flat_vec& from, const flat_vec& to) noexcept {
        const flat_vec a = from - p_;
        const flat_vec b = to - p_;
        const flat_vec step = to - from;
        const double area = cross(a, step);
        const double left = lesser(a[0], b[0]);
        const double right = greater(a[0], b[0]);
        const int climb = int{b[1] > 0} - int{a[1] > 0};
        winding += climb * (int{left > 0} | (int{right >= 0} & int{(area > 0) == (climb > 0)}));

        // A square about the point can grow until it meets the edge's bounds or, with a corner, the edge's line:
        // whichever comes later. The bounds limit one side, and the line two.
        const double gap_x = greater(left, -right);
        const double gap_y = greater(lesser(a[1], b[1]), -greater(a[1], b[1]));
        const double to_line =
            std::abs(area) / (product(std::abs(step[0]) + std::abs(step[1]), favor_bounds) + DBL_MIN);
        const double gap = greater(greater(gap_x, gap_y), to_line);
        const auto by_line = static_cast<std::size_t>(to_line >= gap);
        const auto by_x = static_cast<std::size_t>(gap_x >= gap_y);
        const double limits[2] = {unlimited<double>, gap};
        const bool faces_x[2] = {a[0] > 0, (area > 0) == (step[1] > 0)};
        const bool faces_y[2] = {a[1] > 0, (area > 0) != (step[0] > 0)};
        limit(0, faces_x[by_line], limits[by_line | by_x]);
        limit(1, faces_y[by_line], limits[by_line | (by_x ^ 1U)]);
    }

    [[nodiscard]] aabb<double, 2> safe_box() const noexcept {
        return {{{-reach_[0][0], -reach_[1][0]}}, {{reach_[0][1], reach_[1][1]}}};
    }

    int winding = 0;

private:
    static constexpr double sizes_away = 16;
    static constexpr double favor_bounds = 1.001;  // For an edge along an axis the two are equal but for rounding.

    VICINITY_INLINE void limit(std::size_t axis, bool is_upper, double distance) noexcept {
        double& side = reach_[axis][static_cast<std::size_t>(is_upper)];
        side = lesser(side, distance);
    }

    flat_vec p_;
    double reach_[2][2];  // By axis: how far the box goes down and up.
};

/// Shrinks `safe_box`, which holds the point, until the answer is the same in all of it.
template <scalar S>
bool polygon_contains(const edge_index<S>& edges, const vec<S, 2>& point, aabb<S, 2>& safe_box) {
    using chain = typename edge_index<S>::chain;
    const flat_vec p = converted<double>(point);
    const auto rounding = static_cast<double>(
        product(largest_magnitude(point) + largest_magnitude(edges.bounds()), 16 * epsilon<S>) + padded(S{0}));
    safe_box_finder finder(p, inflated(widened(safe_box), rounding + rounding));
    if (edges.is_one_short_ring()) {
        for (std::uint32_t i = 1; i < edges.vertex_count(); ++i) {
            finder.add_edge(converted<double>(edges[i - 1]), converted<double>(edges[i]));
        }
    } else {
        const auto enter = [&](const aabb<S, 2>& box, const chain& first, const chain& last) {
            if (finder.should_open(widened(box))) return true;
            if (point[0] < box.lower[0]) finder.winding += winding_of_run(edges, first, last, p[1]);
            return false;
        };
        const auto edge = [&](const flat_vec& a, const flat_vec& b) {
            finder.add_edge(a, b);
            return true;
        };
        edges.walk(enter, edge, edge_index<S>::in_any_order);
    }

    const aabb<double, 2> sure = inflated(finder.safe_box(), -rounding);
    if (touches(sure, flat_vec{}) == 0) {  // So near an edge, only exact arithmetic can tell.
        safe_box = hull(point);
        return polygon_contains(edges, p);
    }
    safe_box = intersection(safe_box, {converted<S>(p + sure.lower), converted<S>(p + sure.upper)});
    return edges.is_filled(finder.winding);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
