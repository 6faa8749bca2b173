// What nodes know of the entities below them, so that searches can pass them by: their layers and their bounds.
#pragma once

#include <vicinity/tree/storage/forest.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A leaf that cannot divide may hold any number. Beyond this, going through it at each edit would be too slow.
inline constexpr std::uint32_t most_to_refit_at_once = 64;

template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::for_each_node(node_index top, function_ref<void(node_index)> visit) const {
    for (node_index index = top;;) {
        while (!nodes_[index].is_leaf()) index = nodes_[index].child(0);
        for (; index != top && index % child_count == child_count - 1; index = sites_[index].parent) visit(index);
        visit(index);
        if (index == top) return;
        index = node_index{index + 1};
    }
}

template <scalar S, std::size_t N>
void forest<S, N>::for_each_root(function_ref<void(tree_index)> visit) const {
    for (std::uint32_t i = 0; i < roots_.extent(); ++i) {
        if (roots_[tree_index{i}].is_in_use) visit(tree_index{i});
    }
}

// Layers

template <scalar S, std::size_t N>
VICINITY_INLINE void forest<S, N>::provide_for(layer_mask layers) {
    if (!is_ready_for(layers)) provide_layers();
}

template <scalar S, std::size_t N>
VICINITY_COLD void forest<S, N>::provide_layers() {
    layers_.reserve(sites_.capacity());
    store_.provide_layers();
    layers_.assign(sites_.size(), 0);
    const auto put_on_all_layers = [&](node_index index) {
        const node& own = nodes_[index];
        if (!own.is_leaf() || own.count() == 0) return;
        for (std::uint32_t i = 0; i < own.count(); ++i) store_.set_layers(own.slot(i), all_layers);
        add_layers(index, all_layers);
    };
    for_each_root([&](tree_index tree) {
        put_on_all_layers(roots_[tree].overflow);
        for_each_node(roots_[tree].top(), put_on_all_layers);
    });
}

template <scalar S, std::size_t N>
VICINITY_INLINE void forest<S, N>::add_layers(node_index leaf, layer_mask layers) noexcept {
    common_layers_ &= layers;
    if (layers == 0) has_entity_on_no_layer_ = true;
    for (node_index index = leaf; index != none && (layers & ~layers_[index]) != 0; index = sites_[index].parent) {
        layers_[index] |= layers;
    }
}

VICINITY_INLINE layer_mask union_of(const layer_mask* masks, std::uint32_t count) noexcept {
    layer_mask all = 0;
    for (std::uint32_t i = 0; i < count; ++i) all |= masks[i];
    return all;
}

template <scalar S, std::size_t N>
layer_mask forest<S, N>::layers_in(const node& leaf) const noexcept {
    return union_of(store_.layers() + leaf.slot(0), packets_for(leaf.count()) * lane_count);
}

template <scalar S, std::size_t N>
void forest<S, N>::refit_layers(node_index leaf) noexcept {
    layer_mask below = layers_in(nodes_[leaf]);
    for (node_index index = leaf; std::exchange(layers_[index], below) != below && sites_[index].parent != none;) {
        index = sites_[index].parent;
        below = union_of(&layers_[nodes_[index].child(0)], child_count);
    }
}

template <scalar S, std::size_t N>
void forest<S, N>::set_layers(placement place, layer_mask layers) {
    provide_for(layers);
    if (!store_.has_layers()) return;
    store_.set_layers(place.slot, layers);
    add_layers(place.leaf(), layers);
    if (nodes_[place.leaf()].count() <= most_to_refit_at_once) refit_layers(place.leaf());
}

// Bounds

template <scalar S, std::size_t N>
aabb<S, N> forest<S, N>::hull_of(const node& leaf) const noexcept {
    if (leaf.count() == 0) return nowhere<S, N>;
    // A vacant slot is given a radius so far below zero that its box is inside out, and leaves the hull as it is.
    constexpr S shrunk = -4 * vacant<S>;
    static constexpr S radii_from_end[2 * lane_count] = {
        0, 0, 0, 0, 0, 0, 0, 0, shrunk, shrunk, shrunk, shrunk, shrunk, shrunk, shrunk, shrunk};
    const body_packets<S, N> bodies = store_.bodies();
    aabb<lanes<S>, N> all = broadcast(nowhere<S, N>);
    for (std::uint32_t packet = leaf.first, left = leaf.count(); packet != leaf.end_packet();
         ++packet, left -= lane_count) {
        const lanes<S> radii =
            bodies.radii_in(packet) + lanes<S>::load(radii_from_end + lane_count - lesser(left, lane_count));
        const aabb<lanes<S>, N> cores = bodies.cores_in(packet);
        all = hull(all, aabb<lanes<S>, N>{cores.lower - filled<N>(radii), cores.upper + filled<N>(radii)});
    }
    const aabb<S, N> whole = hull_of_lanes(all);
    return has_radius(kind()) ? body<S, N>::rounded_outward(whole) : whole;
}

template <scalar S, std::size_t N>
aabb<S, N> forest<S, N>::hull_of_children(const node& branch) const noexcept {
    return hull_of_lanes(bounds_[branch.first / child_count].all());
}

template <scalar S, std::size_t N>
S forest<S, N>::overhang_of(node_index leaf) const noexcept {
    const aabb<S, N> bounds = bounds_[leaf / child_count].at(leaf % child_count);
    const aabb<S, N>& cell = sites_[leaf].cell;
    S overhang = 0;
    VICINITY_UNROLL
    for (std::size_t a = 0; a < N; ++a) {
        overhang = greater(overhang, greater(cell.lower[a] - bounds.lower[a], bounds.upper[a] - cell.upper[a]));
    }
    return overhang;
}

template <scalar S, std::size_t N>
void forest<S, N>::set_bounds(node_index leaf, const aabb<S, N>& bounds) noexcept {
    bounds_[leaf / child_count].set(leaf % child_count, bounds);
    S& overhang = roots_[sites_[leaf].root].overhang;
    if (!is_overflow(leaf)) overhang = greater(overhang, overhang_of(leaf));
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::grow_bounds(node_index leaf, const aabb<S, N>& added) noexcept {
    if (holds(bounds_of(leaf), added)) return;
    set_bounds(leaf, hull(bounds_of(leaf), added));
    for (node_index index = sites_[leaf].parent; index != none && !holds(bounds_of(index), added);
         index = sites_[index].parent) {
        bounds_[index / child_count].set(index % child_count, hull(bounds_of(index), added));
    }
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::refit_bounds(node_index leaf, S margin) noexcept {
    if (are_bounds_stale_) return;
    set_bounds(leaf, inflated(hull_of(nodes_[leaf]), margin));
    for (node_index index = sites_[leaf].parent; index != none; index = sites_[index].parent) {
        const aabb<S, N> bounds = hull_of_children(nodes_[index]);
        if (bounds == bounds_of(index)) return;
        bounds_[index / child_count].set(index % child_count, bounds);
    }
}

/// It recurses no deeper than a tree can be.
template <scalar S, std::size_t N>
void forest<S, N>::refit_subtree(node_index index) noexcept {
    const node own = nodes_[index];
    if (own.is_leaf()) return set_bounds(index, hull_of(own));
    for (std::uint32_t i = 0; i < child_count; ++i) refit_subtree(own.child(i));
    bounds_[index / child_count].set(index % child_count, hull_of_children(own));
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::refit_tree(tree_index tree) noexcept {
    roots_[tree].overhang = 0;
    refit_subtree(roots_[tree].overflow);
    refit_subtree(roots_[tree].top());
}

template <scalar S, std::size_t N>
void forest<S, N>::refit_stale_bounds() noexcept {
    if (!std::exchange(are_bounds_stale_, false)) return;
    for_each_root([&](tree_index tree) {
        refit_tree(tree);
        if (roots_[tree].overhang > roots_[tree].largest_side) tree_with_oversized = tree;
    });
}

}  // namespace vicinity::detail::inline VICINITY_ISA
