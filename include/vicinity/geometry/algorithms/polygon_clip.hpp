// The stretches of a move that are inside a polygon, decided by exact signs alone.
#pragma once

#include <vicinity/containers/compact_sort.hpp>
#include <vicinity/core/function_ref.hpp>
#include <vicinity/geometry/algorithms/border_crossing.hpp>
#include <vicinity/geometry/algorithms/polygon_queries.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Where a move meets an edge: one point, or a stretch if it runs along the edge.
struct edge_contact {
    stretch along;
    int winding_change;      // Along a line just to the left of the move.
    std::size_t number = 0;  // In the order of finding.
};

/// How the winding number changes where a move crosses an edge, given the sides that the edge's vertices are on. A
/// vertex on the line counts as being to its right, so a ring that passes through one crosses once, and the crossings
/// of a ring that only touches it cancel.
inline int winding_change_at(int side_a, int side_b) noexcept {
    return int{side_a > 0} - int{side_b > 0};
}

inline std::optional<edge_contact> contact_of(const line_crossing& line) {
    const auto& [a, b, from, to] = line;
    const int side_a = orientation(from, to, a);
    const int side_b = orientation(from, to, b);
    if (side_a == 0 && side_b == 0) {
        const std::size_t axis = std::abs(to[0] - from[0]) >= std::abs(to[1] - from[1]) ? 0 : 1;
        stretch along;
        if (!along.cut_to_levels(axis, lesser(a[axis], b[axis]), greater(a[axis], b[axis]), from[axis], to[axis]))
            return {};
        return edge_contact{along, 0};
    }
    if (side_a == side_b || orientation(a, b, from) == orientation(a, b, to)) return {};
    const border_crossing at = edge_crossing(line);
    return edge_contact{{at, at}, winding_change_at(side_a, side_b)};
}

/// Calls `visit(a, b)` for the edges that may meet a part of the line through a move.
template <scalar S>
VICINITY_NOINLINE void for_each_edge_along(const edge_index<S>& edges, const flat_vec& from, const flat_vec& to,
                                           interval part, function_ref<void(const flat_vec&, const flat_vec&)> visit) {
    const line<2> path{from, to - from};
    const double slack =
        product(largest_magnitude(from) + largest_magnitude(to) + largest_magnitude(widened(edges.bounds())),
                rounding_allowance);
    edges.for_each_edge(
        [&](const aabb<S, 2>& box) { return !while_in_box(part, path, inflated(widened(box), slack)).empty(); },
        [&](const flat_vec& a, const flat_vec& b) {
            visit(a, b);
            return true;
        });
}

/// The winding number with which the line of a move arrives at its start.
template <scalar S>
int winding_before(const edge_index<S>& edges, const flat_vec& from, const flat_vec& to) {
    int winding = 0;
    for_each_edge_along(edges, from, to, {-DBL_MAX, 0}, [&](const flat_vec& a, const flat_vec& b) {
        const int change = winding_change_at(orientation(from, to, a), orientation(from, to, b));
        if (change != 0 && orientation(a, b, from) == change) winding += change;
    });
    return winding;
}

using edge_contacts = local_buffer<edge_contact, 16>;

/// In the order in which the move meets them.
template <scalar S>
VICINITY_NOINLINE void find_contacts(const edge_index<S>& edges, const flat_vec& from, const flat_vec& to,
                                     edge_contacts& contacts) {
    if (from == to) return;
    for_each_edge_along(edges, from, to, {}, [&](const flat_vec& a, const flat_vec& b) {
        if (const auto met = contact_of({a, b, from, to})) {
            contacts.push_back({met->along, met->winding_change, contacts.size()});
        }
    });
    // Contacts at one point may differ in their rounding, so every sort must put them in the same order.
    compact_sort(contacts.begin(), contacts.end(), [](const edge_contact& x, const edge_contact& y) {
        const int order = crossing_order(x.along.enter, y.along.enter);
        return order != 0 ? order < 0 : x.number < y.number;
    });
}

/// Calls `visit(stretch)` for each, in order.
template <scalar S>
VICINITY_NOINLINE void for_each_polygon_stretch(const edge_index<S>& edges, const flat_vec& from, const flat_vec& to,
                                                function_ref<void(const stretch&)> visit) {
    edge_contacts contacts(edges.resource());
    find_contacts(edges, from, to, contacts);
    if (contacts.empty()) {
        if (polygon_contains(edges, from)) visit(stretch{});
        return;
    }

    const bool starts_on_boundary = crossing_order(contacts[0].along.enter, start_of_move()) == 0;
    const bool parity_suffices = edges.rule() == fill_rule::even_odd && !starts_on_boundary;
    int winding = parity_suffices ? int{polygon_contains(edges, from)} : winding_before(edges, from, to);
    bool inside = edges.is_filled(winding);
    stretch open{inside ? start_of_move() : contacts[0].along.enter, contacts[0].along.enter};
    for (const auto& [along, winding_change, number] : contacts) {
        if (!inside && crossing_order(along.enter, open.leave) > 0) visit(std::exchange(open, along));
        if (crossing_order(along.leave, open.leave) > 0) open.leave = along.leave;
        winding += winding_change;
        inside = edges.is_filled(winding);
    }
    if (inside) open.leave = end_of_move();
    visit(open);
}

template <scalar S, class Visit>
void clip_by_polygon(const edge_index<S>& edges, const flat_vec& from, const flat_vec& to, Visit& visit) {
    // Fractions that differ by less than their rounding must still come in order.
    double reached = 0;
    for_each_polygon_stretch(edges, from, to, [&](const stretch& inside) {
        const double enter = greater(reached, inside.enter.fraction);
        reached = greater(enter, inside.leave.fraction);
        report({enter, reached}, visit);
    });
}

/// Calls `visit(from, to)` for each part of an edge that has the outside to its left.
template <scalar S, class Visit>
void for_each_exposed_part(const edge_index<S>& edges, const flat_vec& a, const flat_vec& b, const Visit& visit) {
    if (a == b) return;
    edge_contacts contacts(edges.resource());
    find_contacts(edges, a, b, contacts);
    contacts.push_back({{end_of_move(), end_of_move()}, 0});
    const auto point_at = [&](const border_crossing& at) { return at.fraction < 1 ? a + (b - a) * at.fraction : b; };
    int winding = winding_before(edges, a, b);
    border_crossing start = start_of_move();
    for (const edge_contact& each : contacts) {
        if (winding == 0 && crossing_order(start, each.along.enter) < 0)
            visit(point_at(start), point_at(each.along.enter));
        start = each.along.enter;
        winding += each.winding_change;
    }
}

/// Under the nonzero rule, the parts of edges that have the inside on both hands are no boundary.
template <scalar S>
nearest_edge nearest_of_boundary(const edge_index<S>& edges, const flat_vec& p) {
    if (edges.rule() == fill_rule::even_odd || !polygon_contains(edges, p)) return nearest_of_edges(edges, p);
    return nearest_of_parts(edges, p, [&](const flat_vec& a, const flat_vec& b, const auto& offer) {
        for_each_exposed_part(edges, a, b, offer);
        for_each_exposed_part(edges, b, a, offer);
    });
}

/// The answer is in the polygon's bounds, whatever the rounding.
template <scalar S>
vec<S, 2> nearest_on_polygon(const edge_index<S>& edges, const flat_vec& p) {
    const nearest_edge edge = nearest_of_boundary(edges, p);
    return converted<S>(nearest_in(widened(edges.bounds()), nearest_on_segment(edge.from, edge.to, p)));
}

}  // namespace vicinity::detail::inline VICINITY_ISA
