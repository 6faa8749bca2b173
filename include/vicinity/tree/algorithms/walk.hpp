// How searches see a tree, and the walk that lists the leaves near a box.
#pragma once

#include <vicinity/tree/algorithms/division.hpp>
#include <vicinity/tree/engine.hpp>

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
        if (grid.level() == 0) return false;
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

/// Empty if the tree has nothing on the layers.
template <scalar S, std::size_t N>
VICINITY_INLINE std::optional<tree_view<S, N>> view_of(const forest<S, N>& trees, tree_index tree,
                                                       layer_mask layers) noexcept {
    const tree_root<S, N>& root = trees[tree];
    if (root.size == 0 || layers == 0) return std::nullopt;
    const tree_view<S, N> view{&trees, tree, trees.is_all_on(root, layers) ? 0 : layers};
    return view.may_hold(root.top()) || view.may_hold(root.overflow) ? std::optional(view) : std::nullopt;
}

/// The same for a side of a `layer_pair`, for which all layers means every entity.
template <scalar S, std::size_t N>
std::optional<tree_view<S, N>> side_view_of(const forest<S, N>& trees, tree_index tree, layer_mask layers) noexcept {
    if (layers == all_layers && trees[tree].size != 0) return tree_view<S, N>{&trees, tree, 0};
    return view_of(trees, tree, layers);
}

/// The trees that a search has to look in.
template <scalar S, std::size_t N>
class tree_list {
public:
    VICINITY_INLINE tree_list(const tree_engine<S, N>& engine, const search_scope& scope) noexcept {
        const space_trees& space = engine.spaces()[scope.space];
        for (std::uint32_t rest = space.present; rest != 0; rest &= rest - 1) {
            const forest<S, N>& trees = engine.forest_of(space.kind_of(lowest_bit(rest)));
            const tree_index tree = space.trees[lowest_bit(rest)];
            const auto view =
                scope.is_side_of_a_pair ? side_view_of(trees, tree, scope.layers) : view_of(trees, tree, scope.layers);
            if (view) views_[size_++] = *view;
        }
    }

    [[nodiscard]] const tree_view<S, N>* begin() const noexcept { return views_; }
    [[nodiscard]] const tree_view<S, N>* end() const noexcept { return views_ + size_; }

    /// The list is not empty.
    [[nodiscard]] const tree_view<S, N>& fullest() const noexcept {
        const tree_view<S, N>* most = begin();
        for (const tree_view<S, N>& tree : *this) most = tree.root().size > most->root().size ? &tree : most;
        return *most;
    }

private:
    tree_view<S, N> views_[space_trees::division_count];
    std::size_t size_ = 0;
};

/// Tells which of a branch's children have cells that touch a box. On each axis, a lower half does unless the box
/// starts above the middle, and an upper half unless the box ends below it. With the upper halves mirrored, that is one
/// test.
template <scalar S, std::size_t N>
class cell_test {
    using family = lanes<S, 1U << N>;

public:
    VICINITY_INLINE explicit cell_test(const aabb<S, N>& box) noexcept {
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) {
            // Each side is pushed out of the way in the lanes of the other.
            const family push = product(mirror(a), family::all(vacant<S>));
            sides_[a] = lesser(greater(family::all(box.lower[a]), family::all(S{0}) - push),
                               greater(family::all(-box.upper[a]), push));
        }
    }

    [[nodiscard]] VICINITY_INLINE lane_mask operator()(const tree_node<S, N>& branch) const noexcept {
        return all_at_most(sides_, per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA {
                               return product(family::all(branch.middle[a]), mirror(a));
                           }));
    }

private:
    [[nodiscard]] VICINITY_INLINE static family mirror(std::size_t axis) noexcept {
        static constexpr S signs[3][lane_count] = {
            {1, -1, 1, -1, 1, -1, 1, -1}, {1, 1, -1, -1, 1, 1, -1, -1}, {1, 1, 1, 1, -1, -1, -1, -1}};
        return family::load(signs[axis]);
    }

    vec<family, N> sides_;
};

/// Lists, batch by batch, the leaves that may hold something that touches a box. Nodes pass through arrays that are
/// filled with no branch, so a walk mispredicts a handful of times however many it opens.
template <scalar S, std::size_t N>
class leaf_walk {
    using node = tree_node<S, N>;

public:
    static constexpr std::uint32_t enough_leaves = 24;
    static constexpr std::uint32_t most_on_maps = node::child_count * shortcut_map<N>::tile_count;

    VICINITY_INLINE leaf_walk(const tree_view<S, N>& tree, const aabb<S, N>& box) noexcept : tree_(tree), box_(box) {
        const aabb<S, N> centers = tree.centers_touching(box);
        std::uint32_t* end = leaves;
        const auto list_nodes = [&](const shortcut_map<N>& map, tile_mask tiles) VICINITY_INLINE_LAMBDA {
            newest_ = map.append_nodes(newest_, tiles & map.branches);
            end = map.append_nodes(end, tiles & ~map.branches);
        };
        if (!tree.for_each_map_around(centers, list_nodes)) {
            end = leaves;
            newest_ = branches_;
            const node_index top = tree.lowest_around(centers);
            *(tree[top].is_leaf() ? end : newest_)++ = top;
        }
        if (tree.tested_layers != 0 || tree.trees->has_bounds()) end = sift_leaves(end);
        if (tree.has_overflow()) *end++ = tree.root().overflow;
        found_ = static_cast<std::uint32_t>(end - leaves);
    }

    /// All the leaves, with siblings one after the other.
    explicit leaf_walk(const tree_view<S, N>& tree) noexcept
        : tree_(tree), box_(inflated(everywhere<S, N>, farthest<S>)) {
        if (tree.has_overflow()) leaves[found_++] = tree.root().overflow;
        const node_index top = tree.root().top();
        if (!tree[top].is_leaf()) {
            *newest_++ = top;
        } else if (tree.may_hold(top)) {
            leaves[found_++] = top;
        }
    }

    leaf_walk(const leaf_walk&) = delete;
    leaf_walk& operator=(const leaf_walk&) = delete;
    ~leaf_walk() = default;

    /// Refills `leaves`, and returns how many there are: zero at the end.
    VICINITY_INLINE std::uint32_t next() noexcept {
        if (newest_ == oldest_) return std::exchange(found_, 0);
        const tree_view<S, N> tree = tree_;
        const node* const nodes = tree.trees->nodes();
        const auto* const families = tree.trees->has_bounds() ? tree.trees->families() : nullptr;
        const aabb<S, N> box = box_;
        const cell_test<S, N> cells_touched(box);
        const std::uint32_t* oldest = oldest_;
        std::uint32_t* newest = newest_;
        std::uint32_t* end = leaves + found_;
        while (newest != oldest && end <= leaves + enough_leaves) {
            const node& branch = nodes[newest < branches_ + breadth ? *oldest++ : *--newest];
            const std::uint32_t first = branch.first;
            const lane_mask touched = families != nullptr ? touches(broadcast<node::child_count>(box),
                                                                    families[first / node::child_count].all())
                                                          : cells_touched(branch);
            const lane_mask chosen = touched & tree.children_that_may_hold(branch);
            const lane_mask chosen_leaves = chosen & branch.leaf_children();
            newest = append_positions(newest, chosen ^ chosen_leaves, first);
            end = append_positions(end, chosen_leaves, first);
        }
        oldest_ = oldest;
        newest_ = newest;
        found_ = 0;
        return static_cast<std::uint32_t>(end - leaves);
    }

    std::uint32_t leaves[most_on_maps + lane_count];

private:
    /// Up to here the oldest branch is opened first, so that the processor can work on a whole level at once. Beyond it
    /// the newest is, which keeps their number within bounds.
    static constexpr std::uint32_t breadth = 64;

    /// A map knows only cells. This keeps those of its leaves whose layers and bounds pass too, and returns their end.
    VICINITY_INLINE std::uint32_t* sift_leaves(const std::uint32_t* end) noexcept {
        const tree_view<S, N> tree = tree_;
        const auto* const families = tree.trees->has_bounds() ? tree.trees->families() : nullptr;
        const family_lanes<S, N> box = broadcast<node::child_count>(box_);
        std::uint32_t* kept = leaves;
        for (const std::uint32_t leaf : slice<const std::uint32_t>(leaves, end)) {
            *kept = leaf;
            const lane_mask touched =
                families != nullptr ? touches(box, families[leaf / node::child_count].all()) >> leaf % node::child_count
                                    : 1U;
            kept += touched & static_cast<lane_mask>(tree.may_hold(node_index{leaf}));
        }
        return kept;
    }

    const tree_view<S, N>& tree_;
    aabb<S, N> box_;
    std::uint32_t branches_[most_on_maps + walk_capacity<N>];
    const std::uint32_t* oldest_ = branches_;
    std::uint32_t* newest_ = branches_;
    std::uint32_t found_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
