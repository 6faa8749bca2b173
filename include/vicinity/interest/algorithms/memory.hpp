// Taking memory and giving it back. None of this changes an answer, or the order of one.
//
// Memory follows the views that exist, in two steps. A perceiver whose view has shrunk leaves its blocks for others,
// at the next update, so perceivers that take turns in a crowd share the room for it and a frame allocates nothing.
// That keeps the whole at its peak. So when the whole has for a while needed only a small part of what it holds, the
// pools are copied to smaller ones.
#pragma once

#include <vicinity/interest/algorithms/move_all.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The perceiver may have been removed.
template <scalar S, std::size_t N>
void trim_lists(interest_store<S, N>& store, perceiver_index index) {
    perceiver_record<S, N>& eye = store.perceivers[index];
    if (is_oversized(eye.view.capacity, eye.view.size)) store.views.move_to_block(eye.view, eye.view.size);
    if (is_oversized(eye.chunks.capacity, eye.chunks.size)) {
        list_ref moved;
        store.chunks.reserve(moved, eye.chunks.size);
        store.chunks.assign(moved, store.chunks[eye.chunks]);
        store.chunks.release(eye.chunks);
        eye.chunks = moved;
    }
    store.schedules.fit(index, store.schedules[index].timers.size());
    if (index >= store.cache.lists.size()) return;
    candidate_list<S, N>& candidates = store.cache.lists[index];
    candidates.expire();
    candidates.entries.clear();
    store.cache.spares.fit(candidates.entries, 0);
}

/// Copies the views, chunks and pins to new pools with no gaps, and frees what is spare. All or nothing.
template <scalar S, std::size_t N>
VICINITY_COLD void compact_pools(interest_store<S, N>& store) {
    struct own_lists {
        list_ref view;
        list_ref chunks;
    };
    memory* const resource = store.wakers.resource();
    auto& records = store.perceivers.records;
    view_table views(resource);
    list_pool<loaded_chunk<S, N>> chunks(resource);
    pin_table pins(resource);
    scratch<own_lists> lists(resource);
    lists.assign(records.slot_count(), {});
    // A free record's lists are empty, and a removed perceiver keeps its own until the next update.
    for (std::uint32_t index = 0; index < lists.size(); ++index) {
        views.reserve(lists[index].view, records[index].view.size);
        chunks.assign(lists[index].chunks, store.chunks[records[index].chunks]);
        store.pins.for_each_of_perceiver(perceiver_index{index}, [&](const pin_table::pin& pin) {
            pins.set_reasons(pin.perceiver, pin.entity, pin.reasons);
        });
    }
    // Users see the order of an entity's perceivers. A new link goes first, so they are added from the last.
    views.reserve_links(store.views.size(), store.entities.traits.size());
    scratch<perceiver_index> seers(resource);
    for (std::uint32_t entity = 0; entity < store.entities.traits.size(); ++entity) {
        store.views.for_each_perceiver_of(entity, [&](perceiver_index index) {
            seers.push_back(index);
            return true;
        });
        for (; !seers.empty(); seers.pop_back()) views.append(seers.back(), lists[seers.back()].view, entity);
    }

    store.views = std::move(views);
    store.chunks = std::move(chunks);
    store.pins = std::move(pins);
    for (std::uint32_t index = 0; index < lists.size(); ++index) {
        records[index].view = lists[index].view;
        records[index].chunks = lists[index].chunks;
    }
    shrink_buffers(store.cache.spares);
    store.schedules.release_spares();
    store.plan.workspaces.shrink_to_fit();
    store.compacted.is_set = true;
}

/// Whether `compact_pools` would free most of what it looks at. `items` counts entities, perceivers, pairs and pins.
template <scalar S, std::size_t N>
VICINITY_COLD bool holds_far_too_much(const interest_store<S, N>& store, std::size_t items) noexcept {
    // A pair takes about 100 bytes, with its share of the update that reported it, and a chunk four times that.
    constexpr std::size_t most_bytes_each = 256;
    constexpr std::size_t not_worth_freeing = std::size_t{1} << 20U;
    std::size_t bytes = allocated_bytes(store.views) + allocated_bytes(store.chunks) + allocated_bytes(store.pins) +
                        allocated_bytes(store.cache.spares) + store.schedules.spare_bytes();
    for (const survey_workspace<S, N>& task : store.plan.workspaces) bytes += task.bytes_of_results();
    if (bytes < not_worth_freeing || bytes / most_bytes_each <= items) return false;
    store.perceivers.for_each(
        [&](perceiver_index index) { items += 4 * std::size_t{store.perceivers[index].chunks.size}; });
    return bytes / most_bytes_each > items;
}

template <scalar S, std::size_t N>
bool interest_engine<S, N>::trim_memory() {
    constexpr std::uint32_t updates_between_checks = 64;
    for (const std::uint32_t index : store_.perceivers.shrunk.items()) trim_lists(store_, perceiver_index{index});
    store_.perceivers.shrunk.clear();

    const std::size_t items = store_.entities.traits.size() + store_.perceivers.records.slot_count() +
                              store_.views.size() + store_.pins.size();
    store_.most_items_lately = greater(store_.most_items_lately, items);
    if (++store_.update_count % updates_between_checks == 0 &&
        holds_far_too_much(store_, std::exchange(store_.most_items_lately, 0))) {
        compact_pools(store_);
    }
    return std::exchange(store_.compacted.is_set, false);
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::shrink_to_fit() {
    compact_pools(store_);
    store_.entities.reaches.compact();
    store_.perceivers.areas.compact();
    store_.cache.valid.is_set = false;
    store_.plan.tallied.clear();
    shrink_buffers(store_);
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::reserve(std::size_t entities, std::size_t perceivers) {
    // An insertion provides for one more index than the tree has, not knowing whether it will reuse one.
    store_.entities.changes.provide_for(entities + 1);
    store_.entities.centers.reserve(entities + 1);
    store_.entities.priorities.reserve(entities + 1);
    store_.entities.traits.reserve(entities + 1);
    store_.cache.last_centers.reserve(entities + 1);
    store_.perceivers.records.reserve(perceivers);
    store_.perceivers.provide_for(perceivers);
    store_.schedules.provide_for(perceivers);
    store_.cache.lists.reserve(perceivers);
    store_.plan.order.reserve(perceivers);
    reserve_bulk_move(store_.plan.moves, entities);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
