// Containment, overlap and distance, each as one walk over a polygon's edge index.
#pragma once

#include <vicinity/containers/scratch.hpp>
#include <vicinity/geometry/algorithms/edge_index.hpp>
#include <vicinity/geometry/algorithms/line.hpp>
#include <vicinity/geometry/algorithms/orientation.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

using flat_vec = vec<double, 2>;

/// What a run of edges that lies wholly to the right of a point adds to its winding number. Each edge adds the
/// difference between its ends in being above the point, so all but the two ends of the run cancel, as do whole rings.
template <scalar S, class Chain>
VICINITY_INLINE int winding_of_run(const edge_index<S>& edges, const Chain& first, const Chain& last, double height) {
    const auto is_above = [&](std::uint32_t vertex) { return int{static_cast<double>(edges[vertex][1]) > height}; };
    return is_above(first.ring_start) - is_above(first.first) + is_above(last.last) - is_above(last.ring_start);
}

/// Counts the edges that a ray to the right crosses: upward ones as 1, and downward ones as -1. Only the boxes that
/// hold the point are opened.
template <scalar S>
bool polygon_contains(const edge_index<S>& edges, const flat_vec& p) {
    using chain = typename edge_index<S>::chain;
    int winding = 0;
    const auto enter = [&](const aabb<S, 2>& box, const chain& first, const chain& last) {
        if (p[0] >= static_cast<double>(box.lower[0])) return touches(widened(box), p) != 0;
        winding += winding_of_run(edges, first, last, p[1]);
        return false;
    };
    const auto edge = [&](const flat_vec& a, const flat_vec& b) {
        if (p[1] < lesser(a[1], b[1]) || p[1] > greater(a[1], b[1]) || p[0] > greater(a[0], b[0])) return true;
        const int climb = int{b[1] > p[1]} - int{a[1] > p[1]};
        if (p[0] < lesser(a[0], b[0])) {
            winding += climb;
            return true;
        }
        const int side = orientation(a, b, p);
        winding += side == climb ? climb : 0;
        return side != 0;
    };
    const bool on_boundary = !edges.walk(enter, edge, edge_index<S>::in_any_order);
    return on_boundary || edges.is_filled(winding);
}

/// If none does, the box is all inside or all outside. It must lie within the polygon's bounds.
template <scalar S>
bool any_edge_touches(const edge_index<S>& edges, const aabb<S, 2>& other) {
    const aabb<double, 2> box = widened(other);
    const auto misses = [&](const flat_vec& a, const flat_vec& b) {
        if (touches(hull(hull(a), hull(b)), box) == 0) return true;
        int sides = 0;
        for (std::uint32_t corner = 0; corner < 4; ++corner) sides += orientation(a, b, corner_of(box, corner));
        return std::abs(sides) == 4;
    };
    return !edges.for_each_edge([&](const aabb<S, 2>& node) { return touches(node, other) != 0; }, misses);
}

template <scalar S>
bool polygon_overlaps(const edge_index<S>& edges, const aabb<S, 2>& other) {
    if (touches(edges.bounds(), other) == 0) return false;
    const aabb<S, 2> cut = intersection(edges.bounds(), other);
    return any_edge_touches(edges, cut) || polygon_contains(edges, converted<double>(cut.lower));
}

template <scalar S>
bool polygon_encloses(const edge_index<S>& edges, const aabb<S, 2>& other) {
    return holds(edges.bounds(), other) && !any_edge_touches(edges, other) &&
           polygon_contains(edges, converted<double>(other.lower));
}

/// The edge, or the part of one, that is nearest to a point.
struct nearest_edge {
    flat_vec from;
    flat_vec to;
    double distance_squared = unlimited<double>;
};

/// `for_each_part(a, b, offer)` calls `offer(from, to)` for the parts of an edge that count.
template <scalar S, class Parts>
nearest_edge nearest_of_parts(const edge_index<S>& edges, const flat_vec& p, const Parts& for_each_part) {
    nearest_edge best{p, p};
    const auto rank = [&](const aabb<S, 2>& box) { return distance_squared(p, widened(box)); };
    const auto offer = [&](const flat_vec& from, const flat_vec& to) {
        const double own = distance_squared_to_segment(from, to, p);
        if (own < best.distance_squared) best = {from, to, own};
    };
    const auto edge = [&](const flat_vec& a, const flat_vec& b) {
        for_each_part(a, b, offer);
        return true;
    };
    const auto enter = [&](const aabb<S, 2>& box, const auto&, const auto&) {
        return rank(box) < best.distance_squared;
    };
    edges.walk(enter, edge, rank);
    return best;
}

/// From outside, this is the polygon's boundary under either rule.
template <scalar S>
VICINITY_NOINLINE nearest_edge nearest_of_edges(const edge_index<S>& edges, const flat_vec& p) {
    return nearest_of_parts(edges, p, [](const flat_vec& a, const flat_vec& b, const auto& offer) { offer(a, b); });
}

}  // namespace vicinity::detail::inline VICINITY_ISA
