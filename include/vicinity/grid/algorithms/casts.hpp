// The grid's casts. The join has the work, for one path and for many.
#pragma once

#include <vicinity/grid/storage/workspace.hpp>
#include <vicinity/join/casts.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// How far a path can go through a set before it has met more than a few bodies.
template <scalar S, std::size_t N>
S short_way_through(const row_set<S, N>& set) noexcept {
    const auto is_smaller = [](const row_table<S, N>& a, const row_table<S, N>& b) {
        return a.slots.size() < b.slots.size();
    };
    const row_table<S, N>& fullest = *std::max_element(set.tables.begin(), set.tables.end(), is_smaller);
    return lesser(fullest.short_way() + 4 * (fullest.largest_radius + largest_magnitude(fullest.longest)),
                  coordinate_limit<S>);
}

template <scalar S, std::size_t N>
found_entity<S> grid_engine<S, N>::cast_for(cast_goal goal, const plain_path<S, N>& path, layer_mask layers,
                                            hit_test<S> test) const {
    return row_caster<S, N>(store_.set, store_.world, path, layer_choice::of_search(layers)).cast(goal, test);
}

/// It goes in stages, each four times as far as the last, and sorts each one's hits. So a cast that is cut short has
/// not looked far beyond its end.
template <scalar S, std::size_t N>
bool grid_engine<S, N>::cast_in_order(const plain_path<S, N>& path, const grid_query_options& options, const S& limit,
                                      grid_distance_sink<S> sink) const {
    if (store_.size == 0) return true;
    const row_caster<S, N> caster(store_.set, store_.world, path, layer_choice::of_search(options.layers));
    local_buffer<ranked_body<S>, 256> hits(or_own(options.workspace));  // They are ranked by the distance itself.
    const S first_stage = greater(2 * short_way_through(store_.set), lesser(caster.length(), caster.horizon()) / 4096);
    for (S after = -1, until = padded(first_stage); after < lesser(limit, caster.length()); until *= 4) {
        if (until >= caster.horizon()) until = caster.length();
        hits.clear();
        caster.find_hits(after, lesser(until, limit), [&](std::uint32_t index, S distance) {
            hits.push_back({distance, index});
            return true;
        });
        std::sort(hits.begin(), hits.end());
        for (const ranked_body<S>& each : hits) {
            if (each.distance_squared <= limit && !sink(each.id, each.distance_squared)) return false;
        }
        after = until;
    }
    return true;
}

template <scalar S, std::size_t N>
bool grid_engine<S, N>::cast_all(const cast_batch_request<S, N>& request, const grid_query_options& options,
                                 executor_ref execute, path_hit_sink<S> sink) const {
    constexpr std::size_t most_paths = cast_batch<S, N>::most_paths;
    const grid_loan<S, N> room(workspace_, store_.resource(), or_own(options.workspace));
    // A path may cross a seam many times, which only a single cast follows.
    const S widest_radius = store_.size == 0 || store_.world.wraps() ? -1 : short_way_through(store_.set);
    const std::size_t paths_a_round = execute.is_serial() ? most_paths : most_paths * most_tasks;
    for (std::size_t first = 0; first < request.count; first += paths_a_round) {
        const task_split split = split_for(execute, lesser(request.count - first, paths_a_round), 1024);
        room->provide_for(split.tasks, execute);
        execute.run(split.tasks, [&](std::size_t task) {
            cast_batch<S, N>& batch = room->tasks[task].casts;
            batch.read(request, first + split.start(task), split.start(task + 1) - split.start(task), widest_radius);
            batch.cast_at(store_.set, options.layers);
            batch.cast_long_paths([&](const plain_path<S, N>& path, hit_test<S> test) {
                return cast_for(request.goal, path, options.layers, test);
            });
            batch.finish();
        });
        for (std::size_t task = 0; task < split.tasks; ++task) {
            if (!sink(room->tasks[task].casts.hits())) return false;
        }
    }
    return true;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
