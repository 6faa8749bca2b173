// Finds, for each leaf below a node, the leaves of a second tree that may hold partners of its entities. The two trees
// may be one.
//
// It goes down the first tree once. Each node gets a list of the second tree's nodes that are near it, which is made
// from its parent's list. So no search starts from the top again, and empty space costs nothing.
#pragma once

#include <vicinity/tree/algorithms/subtrees.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class leaf_matcher {
public:
    /// `area` is around the leaf's entities, by the distance. It returns whether to go on.
    using sink = function_ref<bool(node_index leaf, const aabb<S, N>& area, slice<const std::uint32_t> others)>;

    leaf_matcher(const tree_view<S, N>& first, const tree_view<S, N>& second, S distance, sink visit,
                 pass_workspace<S, N>& room) noexcept
        : first_(first),
          second_(second),
          reach_(padded(distance)),
          visit_(visit),
          path_(room.path),
          lists_(room.near_nodes),
          leaves_(room.near_leaves) {}

    /// For what is at or below a node of each tree. A leaf with nothing near is left out.
    bool between(node_index top, node_index other_top) {
        takes_later_ = false;
        lists_.clear();
        list_whole(other_top);
        return walk(top);
    }

    /// In one tree, gives each leaf at or below a node the leaves that come after it. The overflow list comes first.
    bool after(node_index top) {
        takes_later_ = true;
        lists_.clear();
        const forest<S, N>& trees = *first_.trees;
        if (top == first_.root().overflow) {
            list_whole(first_.root().top());
        } else {
            for_each_later_family(first_, top, around(trees.bounds_of(top)),
                                  [&](node_index parent, lane_mask later) { lists_.push_back({parent, later}); });
        }
        return walk(top);
    }

private:
    using node = tree_node<S, N>;

    void list_whole(node_index top) { second_[top].is_leaf() ? lists_.push_back({top, 0}) : list_children_of(top); }

    VICINITY_INLINE void list_children_of(node_index branch) {
        if (const lane_mask children = second_.children_that_may_hold(second_[branch]))
            lists_.push_back({branch, children});
    }

    [[nodiscard]] VICINITY_INLINE aabb<S, N> around(const aabb<S, N>& box) const noexcept {
        return inflated(box, reach_);
    }

    /// It keeps its own path, since a fiber's stack has no room for a frame on each level of a deep tree.
    bool walk(node_index top) {
        path_.clear();
        if (!enter(top, 0)) return false;
        while (!path_.empty()) {
            const open_branch at = path_.back();
            const lane_mask later = path_.back().children &= at.children - 1;
            if (later == 0) path_.pop_back();
            lists_.truncate(at.list_end);
            const node_index child = first_[at.index].child(lowest_bit(at.children));
            const siblings later_siblings{at.index, takes_later_ ? later : 0};
            if (first_[child].is_leaf()) {
                // A leaf filters its parent's list by itself.
                if (later_siblings.children != 0) lists_.push_back(later_siblings);
                if (!finish_leaf(child, at.list_begin)) return false;
                continue;
            }
            const node_index below = first_.below_chain(child);
            const aabb<S, N> area = around(first_.trees->bounds_of(below));
            for (std::size_t i = at.list_begin; i != at.list_end; ++i) narrow_down(lists_[i], area);
            if (later_siblings.children != 0) narrow_down(later_siblings, area);
            if ((takes_later_ || lists_.size() != at.list_end) && !enter(below, at.list_end)) return false;
        }
        return true;
    }

    /// The node's list is from `begin` to the end.
    bool enter(node_index index, std::size_t begin) {
        const node& own = first_[index];
        if (own.is_leaf()) return own.count() == 0 || finish_leaf(index, begin);
        if (const lane_mask children = first_.children_that_may_hold(own))
            path_.push_back({index, children, begin, lists_.size()});
        return true;
    }

    /// Lists what is near a branch: other branches by their children, and leaves as they are. A leaf beside a branch
    /// may be large and sparse, so it stays only if one of its entities is near.
    VICINITY_INLINE void narrow_down(siblings group, const aabb<S, N>& area) {
        if (group.children == 0) {
            if (has_entity_near(second_, group.of, area)) lists_.push_back(group);
            return;
        }
        lane_mask kept_leaves = 0;
        for (lane_mask rest = children_near(group, area); rest != 0; rest &= rest - 1) {
            const node_index child = second_[group.of].child(lowest_bit(rest));
            if (!second_[child].is_leaf()) {
                list_whole(second_.below_chain(child));
            } else if (has_entity_near(second_, child, area)) {
                kept_leaves |= 1U << lowest_bit(rest);
            }
        }
        if (kept_leaves != 0) lists_.push_back({group.of, kept_leaves});
    }

    /// Opens the list down to the leaves, so it grows during the loop. A branch is opened only if one of the leaf's
    /// entities is near it.
    VICINITY_NOINLINE bool finish_leaf(node_index leaf, std::size_t begin) {
        const forest<S, N>& trees = *first_.trees;
        const aabb<S, N> area = around(trees.has_bounds() ? trees.bounds_of(leaf) : trees.hull_of(first_[leaf]));
        std::size_t count = 0;
        for (std::size_t i = begin; i != lists_.size(); ++i) {
            const siblings group = lists_[i];
            leaves_.resize(count + lane_count);
            if (group.children == 0) {
                leaves_[count++] = group.of;
                continue;
            }
            const node& parent = second_[group.of];
            const lane_mask touched = children_near(group, area);
            write_positions(leaves_.begin() + count, touched & parent.leaf_children(), parent.first);
            count += lanes_in(touched & parent.leaf_children());
            for (lane_mask rest = touched & ~parent.leaf_children(); rest != 0; rest &= rest - 1) {
                const node_index branch = parent.child(lowest_bit(rest));
                if (has_entity_near(first_, leaf, around(second_.trees->bounds_of(branch)))) list_children_of(branch);
            }
        }
        return (count == 0 && !takes_later_) || visit_(leaf, area, {leaves_.begin(), count});
    }

    [[nodiscard]] VICINITY_INLINE lane_mask children_near(siblings group, const aabb<S, N>& area) const noexcept {
        return group.children & touches(broadcast<node::child_count>(area), second_.children_bounds(group.of));
    }

    [[nodiscard]] static bool has_entity_near(const tree_view<S, N>& tree, node_index leaf,
                                              const aabb<S, N>& area) noexcept {
        const body_packets<S, N> bodies = tree.trees->store().bodies();
        for (std::uint32_t packet = tree[leaf].first; packet != tree[leaf].end_packet(); ++packet) {
            if ((lanes_near(bodies, packet, broadcast(area)) & tree.lanes_on_layers(packet)) != 0) return true;
        }
        return false;
    }

    tree_view<S, N> first_;
    tree_view<S, N> second_;
    S reach_;
    sink visit_;
    bool takes_later_ = false;
    scratch<open_branch>& path_;
    scratch<siblings>& lists_;  // Those of a node and of all its ancestors, one after the other.
    scratch<std::uint32_t>& leaves_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
