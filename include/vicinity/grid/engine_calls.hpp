// The bodies of the grid engine's passes and queries. Those of its edits are in engine_edits.hpp.
#pragma once

#include <vicinity/grid/engine_edits.hpp>
#include <vicinity/grid/nearest_pass.hpp>
#include <vicinity/grid/pair_pass.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The radii are validated before anything changes. They are kept by slot, so they are read again if the slots change.
template <scalar S, std::size_t N>
VICINITY_NOINLINE errc grid_engine<S, N>::plan_pass(const search_radius<S>& radius, bool keeps_cell_order,
                                                    executor_ref execute, pass_plan<S, N>& plan) {
    grid_workspace<S, N>& own = workspace();
    errc error = read_radii(radius, plan, own.radii);
    if (error == errc::ok && !points_.is_sorted()) {
        sort();
        error = read_radii(radius, plan, own.radii);
    }
    if (error != errc::ok || (keeps_cell_order && small_crowd<S, N>::suits(plan))) return error;

    // Points that must be taken in the order of their own cells can share no blocks in other cells, so they gain less.
    const bool can_reorder = plan.is_one_crowd && !keeps_cell_order;
    const double cell_size = better_cell_size(plan, can_reorder ? 128 : 512);
    if (cell_size == 0) return errc::ok;
    sort_into_other_cells(*plan.to, cell_size, own.spare, own.sorter, execute);
    plan.to = &own.spare;
    if (!can_reorder) return errc::ok;
    plan.from = &own.spare;
    return read_radii(radius, plan, own.radii);
}

template <scalar S, std::size_t N>
errc grid_engine<S, N>::neighborhoods(const grid_engine& other, const search_radius<S>& radius, list_batch_sink sink,
                                      executor_ref execute) {
    pass_plan<S, N> plan{&points_, &other.points_, &other == this};
    if (const errc error = plan_pass(radius, true, execute, plan); error != errc::ok) return error;
    if (small_crowd<S, N>::suits(plan)) {
        workspace().few.list_all(plan, sink);
    } else {
        serve_groups(plan, workspace(), execute,
                     [sink](group_task<S, N>& task, slot_range group) { return list_neighbors(task, group, sink); });
    }
    return errc::ok;
}

template <scalar S, std::size_t N>
errc grid_engine<S, N>::neighborhoods_with_offsets(const grid_engine& other, const search_radius<S>& radius,
                                                   neighbor_batch_sink<S, N> sink, executor_ref execute) {
    pass_plan<S, N> plan{&points_, &other.points_, &other == this};
    if (const errc error = plan_pass(radius, true, execute, plan); error != errc::ok) return error;
    if (small_crowd<S, N>::suits(plan)) {
        list_few_with_offsets(plan, workspace(), sink);
    } else {
        serve_groups(plan, workspace(), execute, [sink](group_task<S, N>& task, slot_range group) {
            return list_neighbors_with_offsets(task, group, sink);
        });
    }
    return errc::ok;
}

template <scalar S, std::size_t N>
errc grid_engine<S, N>::nearest_lists(const grid_engine& other, std::size_t k, S max_distance, list_batch_sink sink,
                                      executor_ref execute) {
    const std::optional<S> limit = distance_limit(max_distance);
    if (!limit) return validate_distance(max_distance);
    if (!points_.is_sorted()) sort();
    const pass_plan<S, N> plan{&points_, &other.points_, &other == this, *limit};
    serve_groups(plan, workspace(), execute, [k, sink](group_task<S, N>& task, slot_range group) {
        return nearest_lister<S, N>(task, k).list(group, sink);
    });
    return errc::ok;
}

template <scalar S, std::size_t N>
errc grid_engine<S, N>::pairs(const grid_engine& other, const search_radius<S>& radius, radius_rule rule,
                              pair_detail detail, grid_pair_batch_sink<S> sink, executor_ref execute) {
    if (&other == this && rule == radius_rule::larger && !radius.is_per_point &&
        workspace_.has_pairs_of(radius.common)) {
        workspace().cache.replay(points_.space, detail, sink, execute);
        return errc::ok;
    }
    pass_plan<S, N> plan{&points_, &other.points_, &other == this};
    plan.scale = rule == radius_rule::sum ? 2 : 1;
    if (const errc error = plan_pass(radius, false, execute, plan); error != errc::ok) return error;
    grid_pair_pass<S, N>(plan, detail, sink).run(workspace(), execute);
    return errc::ok;
}

template <scalar S, std::size_t N>
errc grid_engine<S, N>::cache_pairs(S radius, executor_ref execute) {
    if (const errc error = validate_distance(radius); error != errc::ok || workspace_.has_pairs_of(radius))
        return error;
    workspace_.forget_pairs();
    pairs(*this, radius, radius_rule::larger, pair_detail::indices, {}, execute);
    workspace().cache.finish(points_);
    workspace_.cached_radius = std::bit_cast<bits_of<S>>(radius);
    return errc::ok;
}

template <scalar S, std::size_t N>
bool grid_engine<S, N>::cells(grid_cell_sink<N> sink) const {
    VICINITY_ASSERT(points_.is_sorted());
    return points_.table.for_each_cell({0, points_.size}, sink);
}

template <scalar S, std::size_t N>
bool grid_engine<S, N>::within_sphere(position center, S radius, grid_slot_sink sink) const {
    if (!is_in_range(center) || validate_distance(radius) != errc::ok) return true;
    center = points_.space.folded(center);
    const cell_window<N> window = points_.space.window_over(inflated(hull(center), padded(radius)));
    const auto scan = [&](const auto& metric) {
        const auto test = [metric, from = broadcast(center), limit = lanes<S>::all(radius_squared(radius))](
                              const vec<lanes<S>, N>& points) { return at_most(metric(from, points), limit); };
        return scan_window(points_, window, test, sink);
    };
    return window.meets_seam ? scan(wrapped_metric<S, N>{broadcast(points_.space.period())}) : scan(direct_metric{});
}

template <scalar S, std::size_t N>
bool grid_engine<S, N>::within_box(const aabb<S, N>& box, grid_slot_sink sink) const {
    if (!is_finite(box.lower) || !is_finite(box.upper)) return true;
    const aabb<S, N> valid = intersection(box, everywhere<S, N>);
    if (all_at_most(valid.lower, valid.upper) == 0) return true;
    const cell_window<N> window = points_.space.window_over(valid);
    if (points_.space.wraps()) {
        const auto holds_image = [&](const position& p) { return holds(box, points_.space.image_near(p, valid)); };
        return scan_window_singly<S, N>(points_, window, holds_image, sink);
    }
    const auto test = [wide = broadcast(valid)](const vec<lanes<S>, N>& points) { return touches(wide, points); };
    return scan_window(points_, window, test, sink);
}

template <scalar S, std::size_t N>
bool grid_engine<S, N>::in_cells_around(position where, grid_slot_sink sink) const {
    if (!is_in_range(where)) return true;
    const cell_window<N> window = points_.space.window_around(points_.space.folded(where));
    // Only the tail can bring points from other cells.
    const bool has_tail = points_.tail.size() != 0;
    const auto is_in_window = [&](const position& p) { return !has_tail || window.covers(points_.space.cell_of(p)); };
    return scan_window_singly<S, N>(points_, window, is_in_window, sink);
}

template <scalar S, std::size_t N>
bool grid_engine<S, N>::nearest(const grid_nearest_query<S, N>& query, grid_nearest_sink<S> sink) const {
    const std::optional<S> limit = distance_limit(query.options.max_distance);
    if (query.k == 0 || !limit || !is_in_range(query.position)) return true;
    nearest_set<S> best(query.k, query.options.workspace != nullptr ? query.options.workspace : points_.resource());
    search_nearest(points_, points_.space.folded(query.position), query.k, *limit, query.accepts, best);
    for (const auto& found : best.finish()) {
        if (!sink(found.index, reported_distance(found.distance_squared))) return false;
    }
    return true;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
