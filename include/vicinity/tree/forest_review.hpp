// Keeps a tree's maps true, and now and then fits its shortcuts and tiers to what it holds.
#pragma once

#include <vicinity/tree/census.hpp>
#include <vicinity/tree/forest_upkeep.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
std::uint32_t forest<S, N>::level_of(node_index index) const noexcept {
    return static_cast<std::uint32_t>(sites_[index].depth - sites_[roots_[sites_[index].root].top()].depth);
}

/// For a node that has become a leaf or a branch. Does nothing if no map has it.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::redraw_map(node_index index) noexcept {
    const tree_index tree = sites_[index].root;
    const shortcut_grid<S, N>& grid = roots_[tree].grid;
    const std::uint32_t height = grid.level() - level_of(index);
    if (grid.level() == 0 || height > shortcut_map<N>::levels) return;
    plot<N> first = grid.plot_at(nodes_[index].middle);
    for (std::uint32_t& coordinate : first.at) coordinate = coordinate >> height << height;
    const std::uint64_t key = grid.key_of(first);
    const bool is_top = height == shortcut_map<N>::levels;
    if (is_top && nodes_[index].is_leaf()) return shortcuts_.remove(tree, key);
    draw(shortcuts_[is_top ? shortcuts_.add(tree, key, index) : shortcuts_.find(tree, key)], index, first,
         1U << height);
}

/// The node's cell is the cube of plots that starts at `first`.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::draw(shortcut_map<N>& map, node_index index, plot<N> first,
                                          std::uint32_t width) noexcept {
    const node& own = nodes_[index];
    if (own.is_leaf() || width == 1) return map.assign(first, width, index, !own.is_leaf());
    for (std::uint32_t i = 0; i < child_count; ++i) {
        draw(map, own.child(i), per_axis<N>([&](std::size_t a) { return first[a] + (i >> a & 1U) * (width / 2); }),
             width / 2);
    }
}

/// Calls `visit(index)` for the branches that are so many levels below a node.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::for_each_branch_below(node_index index, std::uint32_t levels,
                                                           function_ref<void(node_index)> visit) const {
    if (nodes_[index].is_leaf()) return;
    if (levels == 0) return visit(index);
    for (std::uint32_t i = 0; i < child_count; ++i) for_each_branch_below(nodes_[index].child(i), levels - 1, visit);
}

template <scalar S, std::size_t N>
void forest<S, N>::remove_shortcuts(tree_index tree) noexcept {
    root& own = roots_[tree];
    own.divisions_to_review = 0;
    if (own.grid.level() == 0) return;
    for_each_branch_below(own.top(), own.grid.level() - shortcut_map<N>::levels, [&](node_index index) {
        shortcuts_.remove(tree, own.grid.key_of(own.grid.plot_at(nodes_[index].middle)));
    });
    own.grid = {};
}

/// Draws all maps anew, with their plots on `level`. If that is too near the root for a map, it removes them.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::set_shortcuts(tree_index tree, std::uint32_t level) {
    if (level < shortcut_map<N>::levels) return remove_shortcuts(tree);
    const node_index top = roots_[tree].top();
    std::size_t count = 0;
    for_each_branch_below(top, level - shortcut_map<N>::levels, [&](node_index /*index*/) { ++count; });
    shortcuts_.reserve_more(count);
    remove_shortcuts(tree);
    roots_[tree].grid = {sites_[top].cell, level};
    for_each_branch_below(top, level - shortcut_map<N>::levels, [&](node_index index) { redraw_map(index); });
}

/// A review takes time in proportion to the number of nodes. The next comes after as many divisions as the tree now has
/// branches, so each division pays a constant share. In a small tree most branches are the chain that leads down to
/// the crowd, so there it comes sooner.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::review(tree_index tree) {
    constexpr std::uint32_t few_branches = 128;
    constexpr std::uint32_t fewest_for_tiers = 128;
    constexpr S outsize_factor = 4;

    root& own = roots_[tree];
    const site top = sites_[own.top()];
    leaf_census<S, N> census;
    std::uint32_t branch_count = 0;
    S overhang = 0;
    for_each_node(own.top(), [&](node_index index) {
        const node& each = nodes_[index];
        branch_count += each.is_leaf() ? 0 : 1;
        if (!each.is_leaf()) return;
        if (has_bounds()) overhang = greater(overhang, overhang_of(index));
        const bool has_sample = has_bounds() && each.count() != 0;
        census.add(sites_[index], top, each.count(),
                   has_sample ? store_.bodies().at(each.slot(each.count() / 2)).longest_side() : 0);
    });

    if (const std::uint32_t level = census.best_level_of_plots(top.cell); level != own.grid.level())
        set_shortcuts(tree, level);
    own.divisions_to_review = (branch_count < few_branches ? branch_count / 8 : branch_count) + 1;
    own.overhang = overhang;
    if (census.entity_count() == 0) return;
    own.typical_cell = census.typical_cell();
    const bool has_next_tier = has_bounds() && own.tier + 1 < tier_count && census.entity_count() >= fewest_for_tiers;
    own.largest_side = has_next_tier ? outsize_factor * census.typical_body_or_cell() : unlimited<S>;
    if (overhang > own.largest_side / 2) swollen_tree = tree;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
