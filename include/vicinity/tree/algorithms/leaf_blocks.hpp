// The entities within a leaf, and the blocks of packets that hold them.
#pragma once

#include <vicinity/tree/algorithms/tuning.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
std::uint32_t forest<S, N>::capacity_for(std::uint32_t count) noexcept {
    return count == 0 ? 0 : std::bit_ceil(packets_for(count));
}

template <scalar S, std::size_t N>
VICINITY_INLINE void forest<S, N>::reserve_leaf(node_index leaf, std::uint32_t count, entity_table& entities) {
    if (count > nodes_[leaf].capacity() * lane_count) change_block(leaf, capacity_for(count), entities);
}

template <scalar S, std::size_t N>
VICINITY_INLINE void forest<S, N>::describe_to_parent(node_index index) noexcept {
    if (const node_index parent = sites_[index].parent; parent != none)
        nodes_[parent].describe_child(index % child_count, nodes_[index]);
}

/// Leaves the nodes' bounds and layers to the caller.
template <scalar S, std::size_t N>
VICINITY_INLINE void forest<S, N>::append(node_index leaf, const stored_entity<S, N>& entity,
                                          entity_table& entities) noexcept {
    node& own = nodes_[leaf];
    VICINITY_ASSERT(own.count() < own.capacity() * lane_count);
    const slot_index slot = own.slot(own.count());
    ++own.state;
    store_.set(slot, entity);
    entities[entity.index] = {entity.shape.kind, leaf, slot};
}

template <scalar S, std::size_t N>
VICINITY_INLINE void forest<S, N>::note_arrivals(tree_index tree, node_index leaf, std::uint32_t count,
                                                 layer_mask layers) noexcept {
    if (nodes_[leaf].count() == count) describe_to_parent(leaf);
    size_ += count;
    roots_[tree].size += count;
    if (store_.has_layers()) add_layers(leaf, layers);
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::insert(tree_index tree, node_index leaf, const stored_entity<S, N>& entity,
                                            entity_table& entities) noexcept {
    insert_inline(tree, leaf, entity, entities);
}

template <scalar S, std::size_t N>
VICINITY_INLINE void forest<S, N>::insert_inline(tree_index tree, node_index leaf, const stored_entity<S, N>& entity,
                                                 entity_table& entities) noexcept {
    append(leaf, entity, entities);
    note_arrivals(tree, leaf, 1, entity.layers);
    if (!is_point(entity.shape.kind) && !are_bounds_stale_) grow_bounds(leaf, entity.shape.outer_bounds());
}

/// Each point's cell and slot lie anywhere in memory. They are asked for well ahead, so that the waits overlap. The
/// loop calls nothing, so all that it needs stays in registers.
template <scalar S, std::size_t N>
VICINITY_NOINLINE std::size_t forest<S, N>::move_within_leaves(slice<const entity_handle> handles,
                                                               slice<const vec<S, N>> to,
                                                               const entity_table& entities) noexcept {
    constexpr std::size_t ahead = 16;
    const entity_table::reader placements(entities);
    const site* const sites = sites_.data();
    point_packet<S, N>* const packets = store_.positions();
    for (std::size_t i = 0; i != to.size(); ++i) {
        if (i + ahead < handles.size() && placements.is_alive(handles[i + ahead].index())) [[likely]] {
            const placement later = placements[handles[i + ahead].index()];
            VICINITY_PREFETCH(sites + later.leaf_of_point());
            packets[later.slot / lane_count].prefetch(later.slot % lane_count);
        }
        if (!placements.contains(handles[i])) [[unlikely]]
            return i;
        const placement place = placements[handles[i].index()];
        const vec<S, N> position = to[i];
        if (!holds_by_lanes(sites[place.leaf_of_point()].cell, to[i])) [[unlikely]]
            return i;
        packets[place.slot / lane_count].set(place.slot % lane_count, position);
    }
    return to.size();
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::remove(placement place, entity_table& entities) noexcept {
    take_out(place, entities);
    merge_above(place.leaf(), entities);
}

/// The leaf's last entity fills the hole.
template <scalar S, std::size_t N>
VICINITY_INLINE void forest<S, N>::take_out(placement place, entity_table& entities) noexcept {
    const node_index leaf = place.leaf();
    --nodes_[leaf].state;
    const std::uint32_t count = nodes_[leaf].count();
    const slot_index last = nodes_[leaf].slot(count);
    if (last != place.slot) {
        store_.copy_slot(place.slot, last);
        entities[store_.entity_at(last)] = place;
    }
    store_.vacate(last);
    if (count == 0) describe_to_parent(leaf);
    --size_;
    --roots_[sites_[leaf].root].size;

    // Bounds that are a little too large cost little, so they are fitted once a quarter of the leaf has gone. A layer
    // that is no longer there would lead searches all the way down, so it goes at once.
    const bool is_due = 4 * ++sites_[leaf].departures >= count;
    if (store_.has_layers() && (is_due || count <= most_to_refit_at_once)) refit_layers(leaf);
    if (is_due) {
        sites_[leaf].departures = 0;
        if (has_bounds()) refit_bounds(leaf);
        trim_block(leaf, entities);
    }
}

/// Moves a leaf's entities to a block of another size.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::change_block(node_index leaf, std::uint32_t capacity, entity_table& entities) {
    const node old = nodes_[leaf];
    const std::uint32_t first = store_.take_block(capacity);
    for (std::uint32_t i = 0; i < packets_for(old.count()); ++i) store_.copy_packet(first + i, store_, old.first + i);
    store_.give_back(old.first, old.capacity());
    nodes_[leaf].become_leaf(first, capacity, old.count());
    update_back_links(leaf, entities);
}

/// Gives back a block that is three quarters empty, so that the next crowd can use it wherever it gathers. This must
/// not allocate, and must leave room for a merge.
template <scalar S, std::size_t N>
void forest<S, N>::trim_block(node_index leaf, entity_table& entities) noexcept {
    const std::uint32_t enough = greater(greater(capacity_for(2 * nodes_[leaf].count()), capacity_for_merge()), 1U);
    for (std::uint32_t capacity = enough; capacity < nodes_[leaf].capacity(); capacity *= 2) {
        if (store_.can_take(capacity)) return change_block(leaf, capacity, entities);
    }
}

/// Tells a leaf's entities, or a branch's children, where they now are.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::update_back_links(node_index index, entity_table& entities) noexcept {
    const node own = nodes_[index];
    if (own.is_leaf()) {
        for (std::uint32_t i = 0; i < own.count(); ++i) {
            entities[store_.entity_at(own.slot(i))] = {kind(), index, own.slot(i)};
        }
    } else {
        for (std::uint32_t i = 0; i < child_count; ++i) sites_[own.child(i)].parent = index;
    }
}

template <scalar S, std::size_t N>
void forest<S, N>::reserve_more(std::size_t count, std::size_t spare) {
    const std::size_t leaves = count * child_count / rule_.max_objects + 1;
    const std::size_t node_count = lesser(2 * leaves, 4 * count) + spare * child_count;
    reserve_nodes(node_count);
    roots_.reserve_more(1);
    shortcuts_.reserve_more(node_count / child_count / 8);
    store_.reserve_more(count / 4 + lesser(leaves, count) + spare);
}

template <scalar S, std::size_t N>
void forest<S, N>::compact(entity_table& entities) {
    forest tight(kind(), rule_, nodes_.resource());
    if (store_.has_layers()) tight.store_.provide_layers();
    const auto copy_family = [&](std::uint32_t old_first) {
        const node_index first = tight.allocate_family();
        for (std::uint32_t i = 0; i < child_count; ++i) {
            const node_index from{old_first + i};
            const node_index to{first + i};
            tight.nodes_[to] = nodes_[from];
            tight.sites_[to] = sites_[from];
            if (store_.has_layers()) tight.layers_[to] = layers_[from];
        }
        if (has_bounds()) tight.bounds_[first / child_count] = bounds_[old_first / child_count];
        return first;
    };
    for_each_root([&](tree_index tree) { copy_family(roots_[tree].overflow); });
    const std::size_t end_of_roots = tight.nodes_.extent();
    for (std::uint32_t index = 0; index < tight.nodes_.extent(); ++index) {
        const node old = tight.nodes_[index];
        if (!old.is_leaf()) {
            const node_index first = copy_family(old.first);
            tight.nodes_[index].first = first;
            continue;
        }
        const std::uint32_t capacity = greater(capacity_for(old.count()), lesser(old.capacity(), capacity_for_merge()));
        const std::uint32_t first = capacity != 0 ? tight.store_.take_block(capacity) : 0;
        for (std::uint32_t i = 0; i < packets_for(old.count()); ++i)
            tight.store_.copy_packet(first + i, store_, old.first + i);
        tight.nodes_[index].become_leaf(first, capacity, old.count());
    }
    tight.roots_ = roots_;
    for (std::uint32_t index = 0; index < end_of_roots; index += child_count) {
        const tree_index tree = tight.sites_[node_index{index}].root;
        tight.roots_[tree].overflow = node_index{index};
        tight.roots_[tree].grid = {};
        tight.set_shortcuts(tight.shortcut_root(tree, roots_[tree].grid), roots_[tree].grid.level());
        tight.roots_[tree].divisions_until_tuning = roots_[tree].divisions_until_tuning;
    }

    roots_ = std::move(tight.roots_);
    store_ = std::move(tight.store_);
    nodes_ = std::move(tight.nodes_);
    sites_ = std::move(tight.sites_);
    bounds_ = std::move(tight.bounds_);
    layers_ = std::move(tight.layers_);
    shortcuts_ = std::move(tight.shortcuts_);
    for (std::uint32_t index = 0; index < nodes_.extent(); ++index) update_back_links(node_index{index}, entities);
}

template <scalar S, std::size_t N>
void forest<S, N>::clear() noexcept {
    store_.clear();
    nodes_.clear();
    sites_.clear();
    bounds_.clear();
    layers_.clear();
    roots_.clear();
    shortcuts_.clear();
    shapes_.clear();
    size_ = 0;
    common_layers_ = all_layers;
    has_entity_on_no_layer_ = false;
    tree_with_oversized = tree_index{none};
}

}  // namespace vicinity::detail::inline VICINITY_ISA
