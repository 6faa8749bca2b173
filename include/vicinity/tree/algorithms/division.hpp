// The shape of a tree: finding a leaf, dividing, merging, and growing toward a far position.
#pragma once

#include <vicinity/tree/algorithms/leaf_blocks.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The leaf toward `p`, from a node that is above it.
template <scalar S, std::size_t N>
VICINITY_INLINE node_index forest<S, N>::descend(node_index from, const vec<S, N>& p) const noexcept {
    const node* const all = nodes();
    while (!all[from].is_leaf()) from = all[from].child(all[from].child_toward(p));
    return from;
}

/// A node that holds `p`, as low as is known at once; or else the top.
template <scalar S, std::size_t N>
VICINITY_INLINE node_index forest<S, N>::shortcut_to(tree_index tree, const vec<S, N>& p) const noexcept {
    const shortcut_grid<S, N>& grid = roots_[tree].grid;
    if (grid.level() == 0) return roots_[tree].top();
    const tile<N> where = grid.tile_at(p);
    const std::uint32_t map = shortcuts_.find(tree, grid.key_of(where));
    if (map == none) return roots_[tree].top();
    const node_index index = shortcuts_[map].at(where);
    return holds_by_lanes(sites_[index].cell, p) ? index : roots_[tree].top();
}

template <scalar S, std::size_t N>
VICINITY_INLINE node_index forest<S, N>::locate(tree_index tree, const vec<S, N>& p) const noexcept {
    return descend(shortcut_to(tree, p), p);
}

template <scalar S, std::size_t N>
VICINITY_INLINE node_index forest<S, N>::leaf_holding(tree_index tree, const vec<S, N>& p) const noexcept {
    const node_index start = shortcut_to(tree, p);
    return start != roots_[tree].top() || reaches(tree, p) ? descend(start, p) : node_index{none};
}

template <scalar S, std::size_t N>
tree_index forest<S, N>::add_tree(space_id space, std::uint32_t size_class) {
    const tree_index tree = roots_.prepare();
    const node_index first = allocate_family();
    for (std::uint32_t i = 0; i < child_count; ++i) {
        make_empty_leaf(node_index{first + i}, {i == 1 ? rule_.first_cell : nowhere<S, N>, node_index{none}, tree});
    }
    return roots_.add({.overflow = first, .space = space, .size_class = size_class});
}

template <scalar S, std::size_t N>
void forest<S, N>::remove_tree(tree_index tree) noexcept {
    VICINITY_ASSERT(roots_[tree].size == 0);
    remove_shortcuts(tree);
    // Giving nodes back overwrites the first of them, so a branch's children go only when all have been visited.
    const auto give_back = [&](node_index index) {
        const node& own = nodes_[index];
        own.is_leaf() ? store_.give_back(own.first, own.capacity()) : nodes_.give_back(own.first, child_count);
    };
    const node_index overflow = roots_[tree].overflow;
    for_each_node(roots_[tree].top(), give_back);
    give_back(overflow);
    nodes_.give_back(overflow, child_count);
    roots_[tree].is_in_use = false;
    if (tree_with_oversized == tree) tree_with_oversized = tree_index{none};
    roots_.remove(tree);
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE node_index forest<S, N>::make_room(tree_index tree, const vec<S, N>& center, entity_table& entities) {
    const node_index top = top_for(tree, center, entities);
    const node_index leaf = top == roots_[tree].overflow ? top : locate(tree, center);
    return has_room(leaf) ? leaf : make_room_below(leaf, center, entities);
}

/// The leaf for a center, divided as far as one more entity calls for, and with a free slot.
template <scalar S, std::size_t N>
VICINITY_NOINLINE node_index forest<S, N>::make_room_below(node_index above, vec<S, N> center, entity_table& entities) {
    node_index leaf = descend(above, center);
    while (must_divide(leaf, nodes_[leaf].count() + 1)) {
        if (!may_add_nodes(child_count)) [[unlikely]] {
            leaf = roots_[sites_[leaf].root].overflow;
            break;
        }
        divide(leaf, entities);
        leaf = descend(leaf, center);
    }
    reserve_leaf(leaf, nodes_[leaf].count() + 1, entities);
    return leaf;
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::move(std::uint32_t entity, const body<S, N>& to, entity_table& entities) {
    const vec<S, N> center = to.center();
    const tree_index tree = sites_[entities[entity].leaf()].root;
    node_index above = entities[entity].leaf();
    while (above != none && !holds(sites_[above].cell, center)) above = sites_[above].parent;
    if (above == none) above = top_for(tree, center, entities);

    if (const placement place = entities[entity]; above == place.leaf()) {
        // It has pushed against its leaf's bounds, and is likely to go on. They get room for several such steps.
        const S step = largest_magnitude(center - store_.center_at(place.slot));
        store_.set_body(place.slot, to);
        if (!has_bounds() || are_bounds_stale_) return;
        const aabb<S, N>& cell = sites_[above].cell;
        if (nodes_[above].count() > most_to_refit_at_once) return grow_bounds(above, to.outer_bounds());
        return refit_bounds(above, lesser(8 * step, greater(cell.upper[0] - cell.lower[0], S{0}) / 8));
    }
    const node_index leaf = make_room_below(above, center, entities);
    const placement old = entities[entity];
    insert(tree, leaf, {to, store_.layers_at(old.slot), entity}, entities);
    remove(old, entities);
}

/// Whether a leaf is to divide, if it is to hold `count`. A cell that is too small to halve does not.
template <scalar S, std::size_t N>
VICINITY_INLINE bool forest<S, N>::must_divide(node_index leaf, std::uint32_t count) const noexcept {
    return count > rule_.max_objects && sites_[leaf].depth < rule_.max_depth &&
           surrounds(sites_[leaf].cell, hull(nodes_[leaf].middle));
}

/// After this, allocating `count` nodes cannot fail.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::reserve_nodes(std::size_t count) {
    nodes_.reserve_more(count);
    sites_.reserve_more(count);
    if (has_bounds()) bounds_.reserve_more(count / child_count);
    if (store_.has_layers()) layers_.reserve_more(count);
}

/// Returns the first of a branch's worth of nodes.
template <scalar S, std::size_t N>
VICINITY_NOINLINE node_index forest<S, N>::allocate_family() {
    if (!nodes_.has_free(child_count)) reserve_nodes(child_count);
    const node_index first{nodes_.take(child_count)};
    sites_.resize(nodes_.extent());
    if (has_bounds()) bounds_.resize(nodes_.extent() / child_count);
    if (store_.has_layers()) layers_.resize(nodes_.extent());
    return first;
}

template <scalar S, std::size_t N>
void forest<S, N>::make_empty_leaf(node_index index, const site& where) noexcept {
    nodes_[index] = {center_of(where.cell)};
    sites_[index] = where;
    if (has_bounds()) bounds_[index / child_count].set(index % child_count, nowhere<S, N>);
    if (store_.has_layers()) layers_[index] = 0;
}

/// Makes a node a branch over new, empty leaves.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::add_children(node_index index) {
    const node_index first = allocate_family();
    const site own = sites_[index];
    for (std::uint32_t i = 0; i < child_count; ++i) {
        make_empty_leaf(node_index{first + i}, {nodes_[index].child_cell(own.cell, i), index, own.root, own.depth + 1});
    }
    nodes_[index].become_branch(first);
    note_leaf_or_branch(index);
}

/// The child that gets the most entities takes over the leaf's block. So under each branch there is a leaf with room
/// for a merge, and a removal never has to allocate.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::divide(node_index leaf, entity_table& entities) {
    const tree_index tree = sites_[leaf].root;
    if (roots_[tree].divisions_until_tuning == 0) retune(tree);
    --roots_[tree].divisions_until_tuning;
    shortcuts_.reserve_more(1);
    reserve_leaf(leaf, rule_.max_objects / 2, entities);

    const node old = nodes_[leaf];
    std::uint32_t counts[child_count]{};
    for (std::uint32_t done = 0; done < old.count(); done += lane_count)
        old.count_toward_children(store_.centers_in(old.first + done / lane_count), old.count() - done, counts);
    for (std::uint32_t i = 0; i < old.count(); ++i) VICINITY_PREFETCH(&entities[store_.entity_at(old.slot(i))]);
    std::uint32_t fullest = 0;
    for (std::uint32_t i = 1; i < child_count; ++i) fullest = counts[i] > counts[fullest] ? i : fullest;
    store_.reserve_more(4 * packets_for(old.count()) + child_count);

    add_children(leaf);
    const node branch = nodes_[leaf];
    std::uint32_t next_slots[child_count];
    for (std::uint32_t i = 0; i < child_count; ++i) {
        // A leaf that divides is filling up, so its children get room to do the same.
        const std::uint32_t capacity = i == fullest ? old.capacity() : capacity_for(2 * counts[i]);
        const std::uint32_t first = i == fullest ? old.first : (capacity != 0 ? store_.take_block(capacity) : 0);
        nodes_[branch.child(i)].become_leaf(first, capacity, counts[i]);
        nodes_[leaf].describe_child(i, nodes_[branch.child(i)]);
        next_slots[i] = first * lane_count;
    }
    for (std::uint32_t i = 0; i < old.count(); ++i) {
        const std::uint32_t child = old.child_toward(store_.center_at(old.slot(i)));
        const slot_index slot{next_slots[child]++};
        entities[store_.entity_at(old.slot(i))] = {kind(), branch.child(child), slot};
        store_.copy_slot(slot, old.slot(i));
    }
    store_.vacate_from(old.slot(counts[fullest]), old.end_packet());
    for (std::uint32_t i = 0; i < child_count; ++i) {
        if (store_.has_layers()) layers_[branch.child(i)] = layers_in(nodes_[branch.child(i)]);
        if (has_bounds() && counts[i] != 0) refit_bounds(branch.child(i));
    }
}

/// The cells that a tree has grown by stay divided, so that its first cell keeps its place and its id.
template <scalar S, std::size_t N>
bool forest<S, N>::can_merge(node_index branch, std::uint32_t most) const noexcept {
    const node& own = nodes_[branch];
    if (own.leaf_children() != node::all_children) return false;
    std::uint32_t total = 0;
    for (std::uint32_t i = 0; i < child_count; ++i) total += nodes_[own.child(i)].count();
    return total <= most && !(sites_[branch].depth < 0 && holds(sites_[branch].cell, rule_.first_cell));
}

template <scalar S, std::size_t N>
void forest<S, N>::merge_above(node_index index, entity_table& entities) noexcept {
    for (index = sites_[index].parent; index != none && can_merge(index, rule_.max_objects / 2);
         index = sites_[index].parent) {
        merge(index, entities);
    }
}

/// Merges all siblings that have no more than `most` entities between them.
template <scalar S, std::size_t N>
void forest<S, N>::merge_all(tree_index tree, std::uint32_t most, entity_table& entities) noexcept {
    for_each_node(roots_[tree].top(), [&](node_index index) {
        if (!nodes_[index].is_leaf() && can_merge(index, most)) merge(index, entities);
    });
}

/// The entities end up in the largest of the children's blocks, but in the order of the children. Which block is the
/// largest depends on spare memory, and the order of results must not.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::merge(node_index branch, entity_table& entities) noexcept {
    const node old = nodes_[branch];
    std::uint32_t largest = 0;
    std::uint32_t starts[child_count + 1]{};
    for (std::uint32_t i = 0; i < child_count; ++i) {
        if (nodes_[old.child(i)].capacity() > nodes_[old.child(largest)].capacity()) largest = i;
        starts[i + 1] = starts[i] + nodes_[old.child(i)].count();
    }
    node& leaf = nodes_[branch];
    leaf.become_leaf(nodes_[old.child(largest)].first, nodes_[old.child(largest)].capacity(), starts[child_count]);
    VICINITY_ASSERT(leaf.count() <= leaf.capacity() * lane_count);
    // The block's own entities go first, and from the back, so that none is overwritten.
    for (std::uint32_t turn = 0; turn < child_count; ++turn) {
        const std::uint32_t which = turn ^ largest;
        const node& child = nodes_[old.child(which)];
        for (std::uint32_t i = child.count(); i-- != 0;) store_.copy_slot(leaf.slot(starts[which] + i), child.slot(i));
        if (which != largest) store_.give_back(child.first, child.capacity());
    }
    nodes_.give_back(old.first, child_count);
    update_back_links(branch, entities);
    note_leaf_or_branch(branch);
    // Shortcuts that start below the top go with their root, since its parent may merge next.
    if (shortcut_grid<S, N>& grid = roots_[sites_[branch].root].grid;
        !grid.has_whole_tree() && grid.root() == sites_[branch].cell)
        grid = {};
    trim_block(branch, entities);
    if (has_bounds()) refit_bounds(branch);
}

/// Tells a node's parent and the shortcuts which of the two it has become.
template <scalar S, std::size_t N>
void forest<S, N>::note_leaf_or_branch(node_index index) noexcept {
    describe_to_parent(index);
    redraw_map(index);
}

/// The top node, grown to hold `p`, or the overflow list if it cannot grow that far.
template <scalar S, std::size_t N>
VICINITY_INLINE node_index forest<S, N>::top_for(tree_index tree, const vec<S, N>& p, entity_table& entities) {
    const bool is_held = reaches(tree, p) || grow_to(tree, p, entities);
    return is_held ? roots_[tree].top() : roots_[tree].overflow;
}

template <scalar S, std::size_t N>
auto forest<S, N>::extent::doubled(std::uint32_t as_child) const noexcept -> extent {
    extent grown = *this;
    for (std::size_t a = 0; a < N; ++a) {
        const S size = cell.upper[a] - cell.lower[a];
        const bool downward = (as_child >> a & 1U) != 0;
        grown.middle[a] = downward ? cell.lower[a] : cell.upper[a];
        (downward ? grown.cell.lower : grown.cell.upper)[a] += downward ? -size : size;
    }
    grown.cell = intersection(grown.cell, everywhere<S, N>);
    return grown;
}

template <scalar S, std::size_t N>
VICINITY_COLD bool forest<S, N>::grow_to(tree_index tree, vec<S, N> p, entity_table& entities) {
    const auto child_away_from_p = [&](const vec<S, N>& middle) {
        return node{middle}.child_toward(p) ^ (child_count - 1);
    };
    const node_index top = roots_[tree].top();
    extent needed{sites_[top].cell, nodes_[top].middle};
    int depth = sites_[top].depth;
    for (; !holds(needed.cell, p) && depth > -growth_limit; --depth)
        needed = needed.doubled(child_away_from_p(needed.middle));
    const std::size_t new_nodes = static_cast<std::size_t>(sites_[top].depth - depth) * child_count;
    if (!holds(needed.cell, p) || !may_add_nodes(new_nodes)) return false;

    reserve_nodes(new_nodes);
    remove_shortcuts(tree);
    while (sites_[top].depth != depth) double_top(tree, child_away_from_p(nodes_[top].middle), entities);
    retune(tree);
    return true;
}

/// The top keeps its index, and what it was becomes its child `old_top`.
template <scalar S, std::size_t N>
void forest<S, N>::double_top(tree_index tree, std::uint32_t old_top, entity_table& entities) {
    VICINITY_ASSERT(roots_[tree].grid.level() == 0);
    const node_index top = roots_[tree].top();
    const node old = nodes_[top];
    site old_site = sites_[top];
    const extent grown = extent{old_site.cell, old.middle}.doubled(old_top);
    nodes_[top].middle = grown.middle;
    sites_[top] = {grown.cell, node_index{none}, tree, old_site.depth - 1};
    add_children(top);
    const node_index moved = nodes_[top].child(old_top);
    old_site.parent = top;
    nodes_[moved] = old;
    sites_[moved] = old_site;
    if (has_bounds()) bounds_[moved / child_count].set(moved % child_count, bounds_of(top));
    if (store_.has_layers()) layers_[moved] = layers_[top];
    note_leaf_or_branch(moved);
    update_back_links(moved, entities);
}

template <scalar S, std::size_t N>
std::uint32_t forest<S, N>::child_with_first_cell(node_index grown) const noexcept {
    VICINITY_ASSERT(sites_[grown].depth < 0 && holds(sites_[grown].cell, rule_.first_cell));
    std::uint32_t child = 0;
    while (!holds(sites_[nodes_[grown].child(child)].cell, rule_.first_cell)) ++child;
    return child;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
