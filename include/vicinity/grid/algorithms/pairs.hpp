// The pair passes: a join in the order of its schedule, and the cache that replays one.
#pragma once

#include <vicinity/grid/algorithms/pair_measures.hpp>
#include <vicinity/grid/algorithms/passes.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
VICINITY_NOINLINE bool visit_with_offsets(const pair_join<S, N>& join, const wrapping<S, N>& world,
                                          const indexed_pairs& found, pair_detail detail,
                                          grid_pair_batch_sink<S> sink) {
    const body_view<S, N> firsts = join.firsts().bodies.view();
    const body_view<S, N> seconds = join.seconds().bodies.view();
    pair_measures<S, N> measures;
    for (std::size_t done = 0; done < found.count; done += measures.capacity) {
        const indexed_pairs some = found.part(done, measures.capacity);
        measures.measure_singly(some.count, [&](std::size_t i) VICINITY_INLINE_LAMBDA {
            return world.offset(firsts.center_at(some.firsts[i]), seconds.center_at(some.seconds[i]));
        });
        if (!sink(measures.as_batch(detail, some))) return false;
    }
    return true;
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE bool visit_pairs(const pair_join<S, N>& join, const wrapping<S, N>& world,
                                   pair_schedule<S, N>& schedule, pair_detail detail, grid_pair_batch_sink<S> sink,
                                   executor_ref execute) {
    schedule.plan(join);
    stop_signal stop;
    const auto visit = [&](const slot_pairs& found) {
        if (stop.is_raised()) return false;
        const indexed_pairs pairs{found.firsts, found.seconds, found.count, join.firsts().bodies.ids(),
                                  join.seconds().bodies.ids()};
        return detail == pair_detail::indices ? sink({pairs}) : visit_with_offsets(join, world, pairs, detail, sink);
    };
    for (std::uint32_t phase = 0; phase < schedule.phase_count; ++phase) {
        if (schedule.task_count(phase) == 0) continue;
        execute.run(schedule.task_count(phase), [&](std::size_t task) {
            for (const pair_job<S, N>& job : schedule.jobs_of(phase, task)) {
                if (stop.is_raised() || !join.run(job, visit)) return stop.raise();
            }
        });
    }
    return !stop.is_raised();
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE bool replay(const pair_cache<S>& cache, const wrapping<S, N>& world, pair_detail detail,
                              grid_pair_batch_sink<S> sink, executor_ref execute) {
    stop_signal stop;
    const auto replay_segment = [&](const pair_list& list, typename pair_cache<S>::segment part) {
        pair_measures<S, N> measures;
        const indexed_pairs all{list.firsts.data(), list.seconds.data(), part.end, cache.indices.data(),
                                cache.indices.data()};
        for (std::size_t done = part.begin; done < part.end && !stop.is_raised(); done += measures.capacity) {
            const indexed_pairs some = all.part(done, measures.capacity);
            // The next batch arrives while the visitor works.
            const indexed_pairs coming = all.part(done + some.count, measures.capacity);
            prefetch_bytes(coming.firsts, coming.count * sizeof *coming.firsts);
            prefetch_bytes(coming.seconds, coming.count * sizeof *coming.seconds);
            if (detail != pair_detail::indices && world.wraps()) {
                measures.measure_singly(some.count, [&](std::size_t i) {
                    return world.offset(read_point<N>(cache.centers[some.firsts[i]].at, 1),
                                        read_point<N>(cache.centers[some.seconds[i]].at, 1));
                });
            } else if (detail != pair_detail::indices) {
                measures.measure_between(cache.centers.data(), some.firsts, some.seconds, some.count);
            }
            if (!sink(measures.as_batch(detail, some))) stop.raise();
        }
    };
    const auto* segments = cache.segments.data();
    for (const std::size_t task_count : cache.task_counts) {
        execute.run(task_count, [&](std::size_t task) { replay_segment(cache.lists[task], segments[task]); });
        segments += task_count;
    }
    return !stop.is_raised();
}

/// Up to this many masks of layers, a pair pass joins the tables as they are.
inline constexpr std::size_t most_masks_to_pair = 3;

template <scalar S, std::size_t N>
result<bool> grid_engine<S, N>::pairs(const grid_engine& other, const grid_pair_request<S>& request,
                                      grid_pair_batch_sink<S> sink, executor_ref execute) const {
    const bool is_one_grid = &other == this;
    const search_radius<S>& radius = request.radius;
    const bool takes_all = request.layers.first == all_layers && request.layers.second == all_layers;
    if (is_one_grid && takes_all && request.rule == pairing::within_radius && !radius.is_per_point &&
        pairs_.has_pairs_of(radius.common))
        return replay(pairs_, store_.world, request.detail, sink, execute);
    if (const errc error = validate_distance(radius.common); error != errc::ok) return error;

    const grid_loan<S, N> room(workspace_, store_.resource(), store_.resource());
    pair_rule<S, N> rule{reach_rule::within_distance, lesser(radius.common, farthest<S>), request.layers, store_.world};
    if (request.rule == pairing::overlapping) rule.reach = reach_rule::overlapping;
    if (request.rule == pairing::within_sum) rule.distance *= 2;
    const layer_pair own_sides{request.layers.first, is_one_grid ? request.layers.second : request.layers.first};
    const row_set<S, N>* firsts = &room->own_copy;
    if (radius.is_per_point) {
        // The points become spheres, so a few large ones get a table of their own.
        const body_view<S, N> points = stage_all(store_, own_sides, room->staged).as_const();
        for (std::uint32_t i = 0; i < store_.size && points.form().has_sizes(); ++i) {
            if (!is_point(points.at(i).kind)) return errc::needs_points;
        }
        room->staged.resize(store_.size, {.has_radii = true, .has_layers = points.layers != nullptr});
        const body_arrays<S, N> spheres = room->staged.arrays();
        if (const errc error = read_radii(radius, {spheres.ids, store_.size}, spheres.radii); error != errc::ok)
            return error;
        const bool goes_by_larger = is_one_grid && request.rule == pairing::within_radius;
        if (goes_by_larger) rule.reach = reach_rule::larger_radius;
        row_sorter<S, N>::sort(room->own_copy, 0, spheres.as_const(), store_.size, store_.cell_size, room->keys);
    } else {
        firsts = &set_for_pass(store_, own_sides, most_masks_to_pair, *room, room->own_copy);
    }
    const layer_pair other_sides{request.layers.second, request.layers.second};
    const row_set<S, N>& seconds =
        is_one_grid ? *firsts : set_for_pass(other.store_, other_sides, most_masks_to_pair, *room, room->other_copy);
    return visit_pairs(pair_join<S, N>(*firsts, seconds, rule), store_.world, room->schedule, request.detail, sink,
                       execute);
}

template <scalar S, std::size_t N>
errc grid_engine<S, N>::cache_pairs(S radius, executor_ref execute) {
    if (const errc error = validate_distance(radius); error != errc::ok || pairs_.has_pairs_of(radius)) return error;
    pairs_.is_fresh = false;
    const grid_loan<S, N> room(workspace_, store_.resource(), store_.resource());
    const row_set<S, N>& set = set_for_pass(store_, {}, most_masks_to_pair, *room, room->own_copy);
    const pair_join<S, N> join(set, set, {reach_rule::within_distance, radius, {}, store_.world});
    pair_schedule<S, N>& schedule = room->schedule;
    schedule.plan(join);

    std::size_t list_count = 0;
    for (std::uint32_t phase = 0; phase < schedule.phase_count; ++phase)
        list_count = greater(list_count, schedule.task_count(phase));
    provide_workspaces(pairs_.lists, list_count);
    for (pair_list& each : pairs_.lists) each.resize(0);
    pairs_.task_counts.clear();
    pairs_.segments.clear();
    for (std::uint32_t phase = 0; phase < schedule.phase_count; ++phase) {
        const std::size_t task_count = schedule.task_count(phase);
        if (task_count == 0) continue;
        const std::size_t first_segment = pairs_.segments.size();
        pairs_.task_counts.push_back(task_count);
        pairs_.segments.resize(first_segment + task_count);
        execute.run(task_count, [&](std::size_t task) {
            pair_list& list = pairs_.lists[task];
            const std::size_t begin = list.size;
            const auto keep = [&](const slot_pairs& found) {
                const std::size_t before = list.size;
                list.resize(before + found.count);
                copy_elements(found.firsts, found.count, &list.firsts[before]);
                copy_elements(found.seconds, found.count, &list.seconds[before]);
                return true;
            };
            for (const pair_job<S, N>& job : schedule.jobs_of(phase, task)) join.run(job, keep);
            pairs_.segments[first_segment + task] = {begin, list.size};
        });
    }

    pairs_.centers.resize(set.size());
    pairs_.indices.resize(set.size());
    const body_view<S, N> bodies = set.bodies.view();
    for (std::uint32_t slot = 0; slot < set.size(); ++slot)
        pairs_.centers[slot] = padded_point<S>::of(bodies.center_at(slot));
    copy_elements(bodies.ids, set.size(), pairs_.indices.data());
    for (pair_list& each : pairs_.lists) each.pad();
    pairs_.radius = radius;
    pairs_.is_fresh = true;
    return errc::ok;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
