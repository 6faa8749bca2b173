// The tree's shape as its user sees it: the leaves, and the statistics.
#pragma once

#include <vicinity/tree/algorithms/walk.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The points' leaves are shown unless a space holds only other bodies. So an empty space shows its first cell.
template <scalar S, std::size_t N>
bool tree_engine<S, N>::shows_point_leaves(const space_trees& space) const noexcept {
    return space.present <= 1 || (space.has(0) && points_[space.trees[0]].size != 0);
}

/// It recurses no deeper than a tree can be.
template <scalar S, std::size_t N>
unshifted_cell<S, N> unshifted_cell_of(const forest<S, N>& trees, node_index index,
                                       const tree_origin<S, N>& origin) noexcept {
    const node_site<S, N>& own = trees.site_of(index);
    if (own.depth <= 0) return origin.unshifted(own.cell);
    return unshifted_cell_of(trees, own.parent, origin).child(index % trees.child_count);
}

/// Cells that are very far away are too coarsely rounded to be placed in the lattice, and go by their own corners.
template <scalar S, std::size_t N>
std::uint64_t chunk_id(const tree_view<S, N>& tree, node_index leaf, const tree_origin<S, N>& origin) noexcept {
    const aabb<S, N> cell = tree.trees->cell_of(leaf);
    const S side = largest_magnitude(origin.bounds.upper - origin.bounds.lower);
    const aabb<S, N> nearby = inflated(tree.trees->rule().first_cell, product(side, S{65'536}));
    unshifted_cell<S, N> named{cell};
    if ((origin.is_shifted() || !holds(origin.bounds, cell)) && holds(nearby, cell) &&
        surrounds(everywhere<S, N>, nearby))
        named = unshifted_cell_of(*tree.trees, leaf, origin);
    return named.id(tree.trees->site_of(leaf).depth, tree.root().space);
}

template <scalar S, std::size_t N>
bool for_each_leaf_of(const tree_view<S, N>& tree, const tree_origin<S, N>& origin, const aabb<S, N>& bounds,
                      function_ref<bool(const aabb<S, N>&)> is_touched,
                      function_ref<bool(const leaf_summary<S, N>&)> sink) {
    const forest<S, N>& trees = *tree.trees;
    std::uint32_t waiting[walk_capacity<N>];
    std::uint32_t count = tree.nodes_around(bounds, waiting);
    if (tree.has_overflow()) waiting[count++] = tree.root().overflow;
    while (count != 0) {
        const node_index index{waiting[--count]};
        const aabb<S, N> cell = trees.cell_of(index);
        if (touches(cell, bounds) == 0 || (is_touched && !is_touched(cell))) continue;
        const tree_node<S, N>& own = trees[index];
        if (!own.is_leaf()) {
            for (std::uint32_t child = own.child_count; child-- != 0;) waiting[count++] = own.child(child);
        } else if (!sink({chunk_id(tree, index, origin),
                          cell,
                          trees.site_of(index).depth,
                          trees.kind(),
                          trees.is_overflow(index),
                          {trees.store().entities() + own.slot(0), own.count()}})) {
            return false;
        }
    }
    return true;
}

template <scalar S, std::size_t N>
bool tree_engine<S, N>::for_each_leaf(const aabb<S, N>& bounds, function_ref<bool(const aabb<S, N>&)> is_touched,
                                      space_id space, function_ref<bool(const leaf_summary<S, N>&)> sink) const {
    const space_trees& own = spaces_[space];
    if (own.is_vacant()) {
        const aabb<S, N>& cell = points_.rule().first_cell;
        const bool is_shown = touches(cell, bounds) != 0 && (!is_touched || is_touched(cell));
        return !is_shown || sink({origin_.unshifted(cell).id(0, space), cell, 0, body_kind::point, false, {}});
    }
    for (std::uint32_t rest = shows_point_leaves(own) ? own.present : own.present & ~1U; rest != 0; rest &= rest - 1) {
        const tree_view<S, N> tree{&forest_of(own.kind_of(lowest_bit(rest))), own.trees[lowest_bit(rest)], 0};
        if (!for_each_leaf_of(tree, origin_, bounds, is_touched, sink)) return false;
    }
    return true;
}

template <scalar S, std::size_t N>
tree_stats tree_engine<S, N>::stats() const noexcept {
    const space_trees& zero = spaces_[0];
    const bool is_zero_empty = zero.present <= 1 && (zero.is_vacant() || points_[zero.trees[0]].size == 0);
    tree_stats total{.entities = entities_.size(), .spaces = spaces_.other_count() + (is_zero_empty ? 0 : 1)};
    for (const forest<S, N>* const trees : forests()) {
        trees->for_each_root([&](tree_index tree) {
            const tree_root<S, N>& root = (*trees)[tree];
            if (root.size == 0 && entities_.size() != 0) return;
            total.overflow += (*trees)[root.overflow].count();
            trees->for_each_node(root.top(), [&](node_index index) {
                const tree_node<S, N>& own = (*trees)[index];
                ++(own.is_leaf() ? total.leaves : total.branches);
                total.depth = greater(total.depth, trees->site_of(index).depth);
                if (own.is_leaf()) total.fullest_leaf = greater<std::size_t>(total.fullest_leaf, own.count());
            });
        });
    }
    total.leaves = greater<std::size_t>(total.leaves, 1);
    return total;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
