// How searches see a tree.
#pragma once

#include <vicinity/tree/storage/forest.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The bounds of all of a branch's children, in lanes.
template <scalar S, std::size_t N>
using family_lanes = aabb<lanes<S, 1U << N>, N>;

/// One tree, as seen by a search for some layers.
template <scalar S, std::size_t N>
struct tree_view {
    using node = tree_node<S, N>;
    static constexpr std::uint32_t child_count = node::child_count;

    const forest<S, N>* trees;
    tree_index index;
    layer_mask tested_layers;  // Zero if all of the tree's entities pass.

    [[nodiscard]] VICINITY_INLINE const tree_root<S, N>& root() const noexcept { return (*trees)[index]; }
    [[nodiscard]] VICINITY_INLINE const node& operator[](node_index at) const noexcept { return (*trees)[at]; }

    /// Whether anything at or below a node may be on the layers.
    [[nodiscard]] VICINITY_INLINE bool may_hold(node_index at) const noexcept {
        return tested_layers == 0 || (trees->node_layers()[at] & tested_layers) != 0;
    }
    [[nodiscard]] VICINITY_INLINE lane_mask children_that_may_hold(const node& branch) const noexcept {
        if (tested_layers == 0) return branch.occupied_children();
        return sharing_a_bit<child_count>(trees->node_layers() + branch.first, tested_layers);
    }
    [[nodiscard]] VICINITY_INLINE lane_mask lanes_on_layers(std::size_t packet) const noexcept {
        if (tested_layers == 0) return first_lanes(lane_count);
        return sharing_a_bit(trees->store().layers() + packet * lane_count, tested_layers);
    }
    [[nodiscard]] VICINITY_INLINE bool has_overflow() const noexcept {
        return (*this)[root().overflow].count() != 0 && may_hold(root().overflow);
    }

    [[nodiscard]] VICINITY_INLINE bool may_have_shapes() const noexcept { return trees->shapes().size() != 0; }

    /// Null if the entity in a slot is just its body.
    [[nodiscard]] VICINITY_INLINE const placed_shape<S, N>* shape_at(std::uint32_t slot) const noexcept {
        const std::uint32_t entity = trees->store().entity_at(slot_index{slot});
        return trees->shapes().has(entity) ? &trees->shapes()[entity] : nullptr;
    }

    /// Where the entities below each child can be.
    [[nodiscard]] VICINITY_INLINE family_lanes<S, N> children_bounds(node_index branch) const noexcept {
        return trees->has_bounds() ? trees->families()[(*this)[branch].first / child_count].all()
                                   : children_cells(branch);
    }

    /// A child's cell is its parent's, cut at the middle. Where it is not cut, the middle is pushed out of the way.
    [[nodiscard]] VICINITY_INLINE family_lanes<S, N> children_cells(node_index branch) const noexcept {
        using quad = lanes<S, child_count>;
        constexpr S push = vacant<S>;
        static constexpr S for_upper_half[3][lane_count] = {{0, push, 0, push, 0, push, 0, push},
                                                            {0, 0, push, push, 0, 0, push, push},
                                                            {0, 0, 0, 0, push, push, push, push}};
        const aabb<S, N>& cell = trees->site_of(branch).cell;
        family_lanes<S, N> cells;
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) {
            const quad middle = quad::all((*this)[branch].middle[a]);
            const quad pushed = quad::load(for_upper_half[a]);
            cells.lower[a] = greater(quad::all(cell.lower[a]), middle + (pushed - quad::all(push)));
            cells.upper[a] = lesser(quad::all(cell.upper[a]), middle + pushed);
        }
        return cells;
    }

    /// A crowd in a large world hangs from a chain of branches that each have one child with anything in it, and so
    /// does an entity on a rare layer. This is the end of such a chain.
    [[nodiscard]] VICINITY_INLINE node_index below_chain(node_index at) const noexcept {
        for (const node* own = &(*this)[at]; !own->is_leaf(); own = &(*this)[at]) {
            const lane_mask children = children_that_may_hold(*own);
            if (children == 0 || (children & (children - 1)) != 0) break;
            at = own->child(lowest_bit(children));
        }
        return at;
    }

    /// Where the centers are of all the entities that touch a box.
    [[nodiscard]] VICINITY_INLINE aabb<S, N> centers_touching(const aabb<S, N>& box) const noexcept {
        return trees->has_bounds() ? inflated(box, padded(root().overhang)) : box;
    }

    /// Writes up to `child_count` nodes, outside of which no cell touches a box, and returns how many. They are all
    /// branches, or there is just one.
    VICINITY_NOINLINE std::uint32_t nodes_around(const aabb<S, N>& box, std::uint32_t* out) const noexcept {
        std::uint32_t count = 0;
        const auto list_top = [&](const shortcut_map<N>& map, tile_mask /*tiles*/) { out[count++] = map.top; };
        if (for_each_map_around(box, list_top)) return count;
        *out = lowest_around(box);
        return 1;
    }

    /// The lowest node outside of which no cell touches a box.
    [[nodiscard]] VICINITY_INLINE node_index lowest_around(const aabb<S, N>& box) const noexcept {
        const node* const all = trees->nodes();
        node_index at = root().top();
        while (!all[at].is_leaf()) {
            const std::uint32_t child = all[at].child_toward(box.upper);
            if (child != all[at].first_child_toward(box.lower)) break;
            at = all[at].child(child);
        }
        return at;
    }

    /// Calls `visit(map, tiles)` for the maps under a box, with a tile for each node whose cell may touch it. Gives up,
    /// and returns false, if a part of the box has no map, or if it spans more than two on some axis.
    template <class Visit>
    VICINITY_INLINE bool for_each_map_around(const aabb<S, N>& box, const Visit& visit) const noexcept {
        const shortcut_grid<S, N>& grid = root().grid;
        if (!grid.covers(box)) return false;
        constexpr std::uint32_t side = shortcut_map<N>::side;
        const aabb<std::uint32_t, N> tiles = grid.tiles_around(box);
        const std::uint64_t first_key = grid.key_of(tiles.lower);
        const std::uint64_t span = grid.key_of(tiles.upper) - first_key;
        if ((span & ~grid.key_of(filled<N>(side))) != 0) return false;

        // The span has a bit for each axis on which there is a second map. Each subset of those bits is one map.
        for (std::uint64_t steps = 0;; steps = (steps - span) & span) {
            const std::uint32_t found = trees->shortcuts().find(index, first_key + steps);
            if (found == none) return false;
            aabb<std::uint32_t, N> part = tiles;
            VICINITY_UNROLL
            for (std::size_t a = 0; a < N; ++a) {
                const auto is_set = [&](std::uint64_t bits) VICINITY_INLINE_LAMBDA {
                    return static_cast<std::uint32_t>(bits >> grid.key_bits * a) & 1U;
                };
                part.lower[a] &= is_set(steps) - 1;
                part.upper[a] |= 0U - is_set(steps ^ span);
            }
            const shortcut_map<N>& map = trees->shortcuts()[found];
            visit(map, map.one_tile_per_node(part.lower, part.upper));
            if (steps == span) return true;
        }
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
