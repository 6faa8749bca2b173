// Keeps a tree's maps true, and now and then fits its shortcuts and size classes to what it holds.
#pragma once

#include <vicinity/tree/algorithms/refit.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// How deep a tree's entities lie, and how large their cells and bodies are.
template <scalar S, std::size_t N>
class leaf_statistics {
    using grid = shortcut_grid<S, N>;

public:
    /// `body_side` is the size of one of the leaf's bodies, which stands for all of them.
    void add(const node_site<S, N>& leaf, const node_site<S, N>& top, std::uint32_t count, S body_side) noexcept {
        const S cell_side = largest_magnitude(leaf.cell.upper - leaf.cell.lower);
        if (holds(top.cell, leaf.cell))
            entities_on_[lesser(static_cast<std::uint32_t>(leaf.depth - top.depth), grid::deepest_level)] += count;
        entity_count_ += count;
        cells_ += count * logarithm(cell_side);
        bodies_or_cells_ += count * logarithm(greater(cell_side, body_side));
    }

    [[nodiscard]] std::uint64_t entity_count() const noexcept { return entity_count_; }

    /// These are geometric means, so a few very large cells or bodies hardly move them. There must be an entity.
    [[nodiscard]] S typical_cell() const noexcept { return mean_of(cells_); }
    [[nodiscard]] S typical_body_or_cell() const noexcept { return mean_of(bodies_or_cells_); }

    /// A shortcut saves each entity on a map the steps down to its leaf, or to its tile if that comes first.
    [[nodiscard]] std::uint32_t best_level_of_tiles(const aabb<S, N>& root) const noexcept {
        std::uint32_t best = 0;
        std::uint64_t best_saving = 1;
        std::uint64_t reaching_tiles = 0;  // The entities that lie on the level or below it.
        for (std::uint32_t level = grid::deepest_level; level >= shortcut_map<N>::levels; --level) {
            reaching_tiles += entities_on_[level];
            std::uint64_t saving = reaching_tiles * level;
            for (std::uint32_t above = level + 1 - shortcut_map<N>::levels; above < level; ++above)
                saving += entities_on_[above] * above;
            if (saving < best_saving || !grid::can_serve(root, level)) continue;
            best = level;
            best_saving = saving;
        }
        return best;
    }

private:
    /// The bits of a float grow with its logarithm, so its top 16 bits serve as a logarithm.
    static constexpr unsigned dropped_bits = 8 * sizeof(S) - 16;

    static std::uint64_t logarithm(S size) noexcept { return std::bit_cast<bits_of<S>>(size) >> dropped_bits; }

    [[nodiscard]] S mean_of(std::uint64_t logarithms) const noexcept {
        VICINITY_ASSERT(entity_count_ != 0);
        return std::bit_cast<S>(static_cast<bits_of<S>>(logarithms / entity_count_ << dropped_bits));
    }

    std::uint64_t entities_on_[grid::deepest_level + 1]{};  // By level.
    std::uint64_t entity_count_ = 0;
    std::uint64_t cells_ = 0;  // These two are sums of logarithms.
    std::uint64_t bodies_or_cells_ = 0;
};

template <scalar S, std::size_t N>
node_index forest<S, N>::shortcut_root(tree_index tree, const shortcut_grid<S, N>& grid) const noexcept {
    node_index index = roots_[tree].top();
    while (!grid.has_whole_tree() && sites_[index].depth != grid.root_depth())
        index = nodes_[index].child(nodes_[index].child_toward(center_of(grid.root())));
    return index;
}

/// One entity at 1e15 makes a tree grow by 30 levels, and tiles cannot be told apart from so far above. So the
/// shortcuts start from the lowest of the cells it has grown by that holds nearly all entities. That cell holds the
/// median one.
template <scalar S, std::size_t N>
node_index forest<S, N>::best_shortcut_root(tree_index tree) const noexcept {
    const node_index top = roots_[tree].top();
    if (sites_[top].depth == 0) return top;
    const std::uint32_t total = roots_[tree].size - nodes_[roots_[tree].overflow].count();
    std::uint32_t count = 0;
    node_index index = top;
    const auto add_count = [&](node_index each) { count += nodes_[each].is_leaf() ? nodes_[each].count() : 0; };
    for_each_node(top, [&](node_index each) {
        if (count <= total / 2) index = each;
        add_count(each);
    });
    if (index == top) return top;
    count = nodes_[index].count();
    do {
        const node_index parent = sites_[index].parent;
        for (std::uint32_t i = 0; i < child_count; ++i) {
            if (nodes_[parent].child(i) != index) for_each_node(nodes_[parent].child(i), add_count);
        }
        index = parent;
    } while (index != top && (sites_[index].depth > 0 || count < total - total / 8));
    return index;
}

/// For a node that has become a leaf or a branch. Does nothing if no map has it.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::redraw_map(node_index index) noexcept {
    const tree_index tree = sites_[index].root;
    const shortcut_grid<S, N>& grid = roots_[tree].grid;
    if (grid.level() == 0 || !holds(grid.root(), sites_[index].cell)) return;
    const std::uint32_t height = grid.level() - static_cast<std::uint32_t>(sites_[index].depth - grid.root_depth());
    if (height > shortcut_map<N>::levels) return;
    tile<N> first = grid.tile_at(nodes_[index].middle);
    for (std::uint32_t& coordinate : first.at) coordinate = coordinate >> height << height;
    const std::uint64_t key = grid.key_of(first);
    const bool is_top = height == shortcut_map<N>::levels;
    if (is_top && nodes_[index].is_leaf()) return shortcuts_.remove(tree, key);
    draw(shortcuts_[is_top ? shortcuts_.add(tree, key, index) : shortcuts_.find(tree, key)], index, first,
         1U << height);
}

/// The node's cell is the cube of tiles that starts at `first`.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::draw(shortcut_map<N>& map, node_index index, tile<N> first,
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
    own.divisions_until_tuning = 0;
    if (own.grid.level() == 0) return;
    for_each_branch_below(
        shortcut_root(tree, own.grid), own.grid.level() - shortcut_map<N>::levels,
        [&](node_index index) { shortcuts_.remove(tree, own.grid.key_of(own.grid.tile_at(nodes_[index].middle))); });
    own.grid = {};
}

/// Draws all maps anew, with their tiles so many levels below a node. If that is too few for a map, it removes them.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::set_shortcuts(node_index below, std::uint32_t level) {
    const tree_index tree = sites_[below].root;
    if (level < shortcut_map<N>::levels) return remove_shortcuts(tree);
    std::size_t count = 0;
    for_each_branch_below(below, level - shortcut_map<N>::levels, [&](node_index /*index*/) { ++count; });
    shortcuts_.reserve_more(count);
    remove_shortcuts(tree);
    roots_[tree].grid = {sites_[below], level};
    for_each_branch_below(below, level - shortcut_map<N>::levels, [&](node_index index) { redraw_map(index); });
}

/// Tuning takes time in proportion to the number of nodes. The next comes after as many divisions as the tree now has
/// branches, so each division pays a constant share. In a small tree most branches are the chain that leads down to
/// the crowd, so there it comes sooner.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void forest<S, N>::retune(tree_index tree) {
    constexpr std::uint32_t few_branches = 128;
    constexpr std::uint32_t fewest_for_size_classes = 128;
    constexpr S oversized_factor = 4;

    root& own = roots_[tree];
    const node_index start = best_shortcut_root(tree);
    const site top = sites_[start];
    leaf_statistics<S, N> leaves;
    std::uint32_t branch_count = 0;
    S overhang = 0;
    for_each_node(own.top(), [&](node_index index) {
        const node& each = nodes_[index];
        branch_count += each.is_leaf() ? 0 : 1;
        if (!each.is_leaf()) return;
        if (has_bounds()) overhang = greater(overhang, overhang_of(index));
        const bool has_sample = has_bounds() && each.count() != 0;
        leaves.add(sites_[index], top, each.count(),
                   has_sample ? store_.bodies().at(each.slot(each.count() / 2)).longest_side() : 0);
    });

    const std::uint32_t level = leaves.best_level_of_tiles(top.cell);
    if (level != own.grid.level() || start != shortcut_root(tree, own.grid)) set_shortcuts(start, level);
    own.divisions_until_tuning = (branch_count < few_branches ? branch_count / 8 : branch_count) + 1;
    own.overhang = overhang;
    if (leaves.entity_count() == 0) return;
    own.typical_cell = leaves.typical_cell();
    const bool has_next_size_class =
        has_bounds() && own.size_class + 1 < size_class_count && leaves.entity_count() >= fewest_for_size_classes;
    own.largest_side = has_next_size_class ? oversized_factor * leaves.typical_body_or_cell() : unlimited<S>;
    if (overhang > own.largest_side / 2) tree_with_oversized = tree;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
