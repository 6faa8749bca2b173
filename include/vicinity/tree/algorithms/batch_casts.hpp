// Many casts at once.
//
// The join sorts the spheres around the short paths into tables, one for each swarm. The entities that come near a
// swarm are copied out of the tree, and are the probes. Where that would be many entities for few paths, each path
// searches by itself. So does a long one.
#pragma once

#include <vicinity/tree/algorithms/casts.hpp>
#include <vicinity/tree/algorithms/subtrees.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Casts the paths of one table at one tree.
template <scalar S, std::size_t N>
void cast_swarm(const tree_engine<S, N>& engine, const tree_view<S, N>& tree, const row_table<S, N>& swarm,
                pass_workspace<S, N>& room) {
    cast_batch<S, N>& batch = room.casts;
    const auto decide = [&](std::uint32_t path, std::uint32_t entity) {
        batch.decide(path, entity, [&](const sweep<S, N>& exact) {
            return first_touch(exact, tree, engine.entities()[entity].slot);
        });
    };
    const aabb<S, N> area = area_around(swarm.bounds(), S{0});
    const std::size_t most_packets = std::size_t{swarm.slots.size()} * 3 / 2;  // So many cost as much as the queries.
    room.packets.clear();
    if (!list_packets_near(tree, area, most_packets, room.packets)) {
        for (const std::uint32_t path :
             slice(batch.short_paths().bodies.ids() + swarm.slots.begin, swarm.slots.size())) {
            search_along<S, N>(tree, batch.path(path), bounds_of_path(batch.path(path)), [&](const hit_batch& found) {
                for (const std::uint32_t slot : slice(found.begin, found.end)) decide(path, found.entities[slot]);
                return true;
            });
        }
        return;
    }
    room.others.restart(form_of(tree));
    copy_bodies(tree, room.packets, area, room.others);
    if (room.others.size() == 0) return;
    room.others.pad();
    const body_view<S, N> bodies = room.others.view();
    const S rounding = product(largest_magnitude(room.others.bounds()), 64 * epsilon<S>);
    probe_table<S, N>(batch.short_paths(), swarm, bodies, {0, room.others.size()},
                      {reach_rule::within_distance, rounding}, [&](const slot_pairs& found) {
                          const std::size_t kept = batch.sift(bodies, {found.seconds, found.firsts, found.count});
                          for (std::size_t i = 0; i < kept; ++i) decide(found.seconds[i], bodies.ids[found.firsts[i]]);
                          return true;
                      });
}

template <scalar S, std::size_t N>
bool tree_engine<S, N>::cast_all(const cast_batch_request<S, N>& request, const search_scope& scope,
                                 executor_ref execute, function_ref<bool(slice<const path_hit<S>>)> sink) const {
    constexpr std::size_t most_paths = cast_batch<S, N>::most_paths;
    const tree_list<S, N> trees(*this, scope);
    const S widest_radius = trees.empty() ? -1 : longest_short_path(trees.fullest()) / 2;
    typename shared_scratch<pass_workspace<S, N>>::loan loan(workspaces_,
                                                             scope.workspace != nullptr ? scope.workspace : resource());
    const std::size_t paths_a_round = execute.is_serial() ? most_paths : most_paths * most_tasks;
    for (std::size_t first = 0; first < request.count; first += paths_a_round) {
        const task_split split = split_for(execute, lesser(request.count - first, paths_a_round), 256);
        pass_workspace<S, N>* const workspaces = loan.take(split.tasks);
        execute.run(split.tasks, [&](std::size_t task) {
            cast_batch<S, N>& batch = workspaces[task].casts;
            batch.read(request, first + split.start(task), split.start(task + 1) - split.start(task), widest_radius);
            for (const row_table<S, N>& swarm : batch.short_paths().tables) {
                for (const tree_view<S, N>& tree : trees) cast_swarm(*this, tree, swarm, workspaces[task]);
            }
            batch.cast_long_paths([&](const plain_path<S, N>& path, hit_test<S> test) {
                return cast_once(request.goal, path, trees, test);
            });
            batch.finish();
        });
        for (const pass_workspace<S, N>& each : slice(workspaces, split.tasks)) {
            if (!sink(each.casts.hits())) return false;
        }
    }
    return true;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
