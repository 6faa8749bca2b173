#pragma once

#include <vicinity/interest/algorithms/candidates.hpp>
#include <vicinity/interest/algorithms/edits.hpp>
#include <vicinity/interest_manager.hpp>
#include <vicinity/snapshot/access.hpp>

#include <set>

#include "models/tree_invariants.hpp"

namespace models {

/// A list that has not expired has all that is in range and not in view, and nothing that is in view. That of a crowd
/// has all in range whose priority is high enough.
template <class S, std::size_t N>
void inspect_candidates(const vc::detail::viewpoint<S, N>& from) {
    const auto& cache = from.store.cache;
    if (!cache.valid.is_set) return;
    const auto& list = cache.lists[from.index];
    if (vc::detail::has_expired(list, from)) return;
    std::set<std::uint32_t> listed;
    if (list.only_above) {
        if (list.promotions != cache.promotions) return;
        for (const std::uint32_t entry : list.entries) listed.insert(vc::detail::entity_in(entry));
        for (std::uint32_t entity = 0; entity < from.store.entities.traits.size(); ++entity) {
            expect(from.store.entities.priorities[entity] <= *list.only_above || listed.contains(entity) ||
                       from.judge(entity, false) != vc::visibility::in_range,
                   "what outranks a crowd is a candidate");
        }
        return;
    }
    for (const std::uint32_t entry : list.entries) {
        const std::uint32_t entity = vc::detail::entity_in(entry);
        const bool must_be_marked =
            from.store.entities.priorities[entity] > 0 && from.judge(entity, false) == vc::visibility::in_range;
        expect(!must_be_marked || (entry & vc::detail::has_priority) != 0, "a candidate with priority is marked");
        expect(listed.insert(entity).second && !from.store.views.has(from.eye.view, entity),
               "a candidate is listed once, and is not in view");
    }
    for (std::uint32_t entity = 0; entity < from.store.entities.traits.size(); ++entity) {
        expect(from.judge(entity, false) != vc::visibility::in_range || listed.contains(entity) ||
                   from.store.views.has(from.eye.view, entity),
               "what is in range is in view or a candidate");
    }
}

/// Holds a manager that has just been updated to the rules of its layout.
template <class Point, class Value>
void inspect_manager(const vc::interest_manager<Point, Value>& world) {
    inspect_invariants(world.tree());
    const auto& store = vc::detail::snapshot_access::state_of(world).engine.store();
    const auto& tree = vc::detail::tree_link::engine_of(world.tree());
    std::size_t with_reach = 0, with_priority = 0, pairs = 0;
    vc::layer_mask layers_with_reach = 0;
    for (const auto entry : world.tree()) {
        const std::uint32_t index = entry.handle().index();
        const auto& traits = store.entities.traits[index];
        expect(store.entities.centers[index] == vc::detail::center_within(tree, index) &&
                   traits.layers == entry.layers() && traits.space == entry.space() &&
                   traits.kind == tree.kind_of(index),
               "an entity's traits are the tree's");
        with_reach += store.entities.reaches.contains(index) ? 1U : 0U;
        layers_with_reach |= store.entities.reaches.contains(index) ? traits.layers : 0;
        const bool is_far_seen = traits.reach > 0 || tree.body_of(index).radius > store.cache.huge_radius;
        expect(store.entities.reaches.contains(index) == is_far_seen || !store.cache.valid.is_set,
               "reaches are indexed");
        with_priority += store.entities.priorities[index] != 0 ? 1 : 0;
    }
    expect(with_reach == store.entities.reaches.size() && with_priority == store.entities.with_priority &&
               store.entities.changes.empty(),
           "the counts of entities are true");

    expect(layers_with_reach == store.entities.reaches.layers(), "the layers of the reaches are known");

    std::int64_t chunk_watchers = 0;
    world.for_each_perceiver([&](vc::perceiver_handle handle) {
        const vc::detail::viewpoint from(store, tree, vc::detail::perceiver_index{handle.index()});
        expect(std::adjacent_find(from.view().begin(), from.view().end(), std::greater_equal<>()) == from.view().end(),
               "a view is sorted");
        expect(holds(from.eye.area.bounds, inflated(from.core, std::min(from.eye.options.radius, from.eye.scale()))) &&
                   from.eye.area.filter.space == from.space,
               "an area covers its perceiver's range");
        expect(store.perceivers.areas.contains(from.index) || store.perceivers.unindexed[from.index] != 0,
               "an area is in the index, or is noted for it");
        store.pins.for_each_of_perceiver(from.index, [&](const auto& pin) {
            expect(pin.reasons != 0 && tree.entities().is_alive(pin.entity), "no pin outlives its use");
        });
        for (const auto& timer : store.schedules[from.index].timers) {
            expect(store.views.has(from.eye.view, timer.entity), "only what is in view has a timer");
        }
        inspect_candidates(from);
        pairs += from.view().size();
        chunk_watchers += from.eye.watches_chunks() ? 1 : 0;
    });
    expect(pairs == store.views.size() && chunk_watchers == store.perceivers.chunk_watchers,
           "the counts of perceivers are true");
}

}  // namespace models
