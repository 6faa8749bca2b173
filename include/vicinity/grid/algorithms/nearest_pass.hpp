// Every body with its k nearest.
#pragma once

#include <vicinity/grid/algorithms/passes.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Searches for some probes that lie together, and hands on their lists.
template <scalar S, std::size_t N>
bool list_nearest(nearest_join<S, N>& join, const body_arrays<S, N>& probes, std::uint32_t count, bool skips_own_id,
                  grid_task_space<S, N>& space, list_batch_sink sink) {
    for (std::uint32_t i = count; i % lane_count != 0; ++i) {
        for_each_column(probes, probes, [i](auto* column, auto* /*same*/) { column[i] = column[0]; });
    }
    space.nearest.resize(count * join.room_for_each());
    space.hits.resize(count * join.room_for_each());
    join.search(probes.as_const(), count, skips_own_id, space.nearest.data());
    const std::uint32_t* bounds[nearest_join<S, N>::most_probes + 1] = {space.hits.data()};
    std::uint32_t* end = space.hits.data();
    for (std::uint32_t i = 0; i < count; ++i) bounds[i + 1] = end = join.write_ids_found_for(i, end);
    return sink({probes.ids, bounds, bounds + 1, count});
}

template <scalar S, std::size_t N>
errc grid_engine<S, N>::nearest_lists(const grid_engine& other, const grid_nearest_request<S>& request,
                                      list_batch_sink sink, executor_ref execute) const {
    const std::optional<S> limit = distance_limit(request.max_distance);
    if (!limit) return validate_distance(request.max_distance);
    const layer_choice among = layer_choice::of_side(request.sides.second);
    const layer_choice askers = layer_choice::of_side(request.sides.first);
    const row_set<S, N>& set = store_.set;
    const grid_loan<S, N> room(workspace_, store_.resource(), store_.resource());
    const task_split split = split_for(execute, set.size(), 256);
    room->provide_for(split.tasks, execute);
    stop_signal stop;
    execute.run(split.tasks, [&](std::size_t task) {
        const nearest_rule<S, N> rule{.k = request.k,
                                      .max_distance = *limit,
                                      .among = among,
                                      .to_center = request.sides.to_center,
                                      .world = store_.world};
        nearest_join<S, N> join(other.store_.set, rule);
        local_bodies<S, N, nearest_join<S, N>::most_probes> local;
        for (std::uint32_t slot = split.start(task), end = split.start(task + 1); slot < end && !stop.is_raised();) {
            const row_table<S, N>& table = set.tables[set.table_of(slot)];
            if (!askers.takes(table.layers)) {
                slot = table.slots.end;
                continue;
            }
            const slot_range some{slot, lesser(lesser(end, table.slots.end), slot + join.probes_at_a_time())};
            slot = some.end;
            const bool skips_own_id = &other == this && among.takes(table.layers);
            const body_view<S, N> bodies = set.view_for(table);
            const body_arrays<S, N> probes = local.arrays({bodies.radii != nullptr, bodies.has_boxes(), false});
            const std::uint32_t count =
                copy_live_bodies(bodies, some, probes, table.is_mixed ? askers : layer_choice{});
            if (count != 0 && !list_nearest(join, probes, count, skips_own_id, room->tasks[task], sink)) stop.raise();
        }
    });
    return errc::ok;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
