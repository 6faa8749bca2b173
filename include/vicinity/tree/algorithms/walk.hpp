// Which trees a search looks in, and the two walks: one lists the leaves near a box, and the other opens the nearest
// first.
#pragma once

#include <vicinity/tree/algorithms/division.hpp>
#include <vicinity/tree/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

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

    [[nodiscard]] const tree_view<S, N>& operator[](std::size_t i) const noexcept { return views_[i]; }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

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

    /// Only those at or below a node.
    leaf_walk(const tree_view<S, N>& tree, const aabb<S, N>& box, node_index top) noexcept : tree_(tree), box_(box) {
        (tree[top].is_leaf() ? leaves[found_++] : *newest_++) = top;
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

/// Branch and bound, for casts and for the nearest. It goes depth first, with each branch's children sorted so that the
/// nearest is opened first. What that one holds lowers the search's limit, and most of the others are then beyond it.
template <scalar S, std::size_t N>
class ordered_walk {
public:
    using distances = lanes<S, tree_node<S, N>::child_count>;

    /// Some of a branch's children, and how near each may be.
    struct children {
        lane_mask chosen;
        distances nearest;
    };

    ordered_walk() noexcept {}  // NOLINT(*-use-equals-default): the stack is written before it is read.

    VICINITY_INLINE void push(node_index index) noexcept { stack_[size_++] = {0, index}; }

    VICINITY_INLINE void push(const tree_node<S, N>& branch, const children& opened) noexcept {
        S nearest[tree_node<S, N>::child_count];
        opened.nearest.store(nearest);
        waiting_node* const siblings = stack_ + size_;
        waiting_node* top = siblings;
        for (lane_mask rest = opened.chosen; rest != 0; rest &= rest - 1) {
            const waiting_node child{nearest[lowest_bit(rest)], branch.child(lowest_bit(rest))};
            waiting_node* place = top++;
            for (; place != siblings && place[-1].distance < child.distance; --place) *place = place[-1];
            *place = child;
        }
        size_ = static_cast<std::size_t>(top - stack_);
    }

    /// Goes through all that has been pushed, and is within `limit()`. `open(branch)` gives its `children`, and
    /// `scan(leaf)` returns whether to go on.
    template <class Limit, class Open, class Scan>
    VICINITY_INLINE bool run(const tree_view<S, N>& tree, const Limit& limit, const Open& open, const Scan& scan) {
        while (size_ != 0) {
            const waiting_node next = stack_[--size_];
            if (next.distance > limit()) continue;
            const node_index index = tree.below_chain(next.index);
            const tree_node<S, N>& own = tree[index];
            if (own.is_leaf()) {
                if (!scan(index)) return false;
            } else {
                prefetch_bytes(&tree[own.child(0)], own.child_count * sizeof own);
                push(own, open(index));
            }
        }
        return true;
    }

private:
    struct waiting_node {
        S distance;
        node_index index;
    };

    std::size_t size_ = 0;
    waiting_node stack_[walk_capacity<N>];
};

}  // namespace vicinity::detail::inline VICINITY_ISA
