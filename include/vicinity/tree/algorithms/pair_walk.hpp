// Finds, for each leaf of one tree, the leaves of another that may hold its partners. The two may be the same tree.
//
// The walk goes down the *home* tree once. Each node gets a list of the *other* tree's nodes that are near it, which is
// made from its parent's list. So no search ever starts from the top again.
#pragma once

#include <vicinity/tree/algorithms/walk.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Two trees whose entities are to be paired.
template <scalar S, std::size_t N>
struct tree_pairing {
    tree_view<S, N> home;
    tree_view<S, N> other;
    std::optional<S> distance;  // If empty, only bodies that overlap are paired.

    /// One tree, with the same entities on both sides. Each leaf is then given only the leaves that come after it.
    bool is_symmetric;
    bool is_home_first;  // Which tree's entity comes first in a pair.

    /// The larger tree is home. Its leaves are likely to be the smaller, and a small leaf has few visitors.
    [[nodiscard]] static tree_pairing of(const tree_view<S, N>& firsts, const tree_view<S, N>& seconds,
                                         std::optional<S> distance, bool is_symmetric = false) noexcept {
        return firsts.root().size > seconds.root().size ? tree_pairing{firsts, seconds, distance, is_symmetric, true}
                                                        : tree_pairing{seconds, firsts, distance, is_symmetric, false};
    }

    /// The box, grown by the distance.
    [[nodiscard]] VICINITY_INLINE aabb<S, N> around(const aabb<S, N>& box) const noexcept {
        return distance ? inflated(box, padded(*distance)) : box;
    }

    /// A home leaf's bounds, grown likewise.
    [[nodiscard]] VICINITY_INLINE aabb<S, N> area_of(node_index leaf) const noexcept {
        return around(home.trees->has_bounds() ? home.trees->bounds_of(leaf) : home.trees->hull_of(home[leaf]));
    }
};

/// The lanes of a packet whose bodies may touch a box.
template <scalar S, std::size_t N>
VICINITY_INLINE lane_mask lanes_near(const body_packets<S, N>& bodies, std::size_t packet,
                                     const aabb<lanes<S>, N>& box) noexcept {
    aabb<lanes<S>, N> cores = bodies.cores_in(packet);
    if (bodies.radii != nullptr) {
        const lanes<S> reach =
            product(bodies.radii_in(packet), lanes<S>::all(1 + 16 * epsilon<S>)) + lanes<S>::all(padded(S{0}));
        cores = {cores.lower - filled<N>(reach), cores.upper + filled<N>(reach)};
    }
    return touches(box, cores);
}

template <scalar S, std::size_t N>
class pair_walk {
    using node = tree_node<S, N>;
    static constexpr std::uint32_t child_count = node::child_count;

public:
    /// `area` is around the home leaf's entities, by the distance. `others` does not include the leaf itself if the
    /// pairing is symmetric.
    using leaf_callback =
        function_ref<bool(node_index leaf, const aabb<S, N>& area, slice<const std::uint32_t> others)>;

    pair_walk(const tree_pairing<S, N>& pairing, leaf_callback visit, memory* resource) noexcept
        : pairing_(pairing),
          home_(pairing.home),
          other_(pairing.other),
          visit_(visit),
          lists_(resource),
          leaves_(resource) {}

    bool run() {
        if (home_.has_overflow()) {
            start_list(!pairing_.is_symmetric, true);
            if (!walk(home_.root().overflow, 0)) return false;
        }
        start_list(!pairing_.is_symmetric, !pairing_.is_symmetric);
        return !home_.may_hold(home_.root().top()) || walk(home_.root().top(), 0);
    }

private:
    /// Some children of one of the other tree's branches, which are tested together. With no children, `of` is
    /// itself a leaf at the top of that tree.
    struct siblings {
        node_index of;
        lane_mask children;
    };

    void start_list(bool with_overflow, bool with_top) {
        lists_.clear();
        if (with_overflow && other_.has_overflow()) lists_.push_back({other_.root().overflow, 0});
        if (!with_top) return;
        const node_index top = other_.root().top();
        other_[top].is_leaf() ? lists_.push_back({top, 0}) : list_children_of(top);
    }

    VICINITY_INLINE void list_children_of(node_index branch) {
        if (const lane_mask children = other_.children_that_may_hold(other_[branch]))
            lists_.push_back({branch, children});
    }

    /// The node's list is from `begin` to the end. It recurses no deeper than a tree can be.
    bool walk(node_index index, std::size_t begin) {
        const node& own = home_[index];
        if (own.is_leaf()) return own.count() == 0 || finish_leaf(index, begin);
        const std::size_t end = lists_.size();
        const lane_mask children = home_.children_that_may_hold(own);
        for (lane_mask rest = children; rest != 0; rest &= rest - 1) {
            const node_index child = own.child(lowest_bit(rest));
            const lane_mask later_siblings = pairing_.is_symmetric ? rest & (rest - 1) : 0;
            if (home_[child].is_leaf()) {
                // A leaf filters its parent's list by itself.
                if (later_siblings != 0) lists_.push_back({index, later_siblings});
                if (!finish_leaf(child, begin)) return false;
            } else {
                const aabb<S, N> area = pairing_.around(home_.trees->bounds_of(child));
                for (std::size_t i = begin; i != end; ++i) narrow_down(lists_[i], area);
                if (later_siblings != 0) narrow_down({index, later_siblings}, area);
                // In a symmetric pairing, even a node with an empty list has pairs within itself.
                if ((pairing_.is_symmetric || lists_.size() != end) && !walk(child, end)) return false;
            }
            lists_.resize(end);
        }
        return true;
    }

    /// Lists what is near a branch: other branches by their children, and leaves as they are. A leaf beside a branch
    /// may be large and sparse, so it stays only if one of its entities is near.
    VICINITY_INLINE void narrow_down(siblings group, const aabb<S, N>& area) {
        if (group.children == 0) {
            if (has_entity_near(other_, group.of, area)) lists_.push_back(group);
            return;
        }
        const node& parent = other_[group.of];
        lane_mask kept_leaves = 0;
        for (lane_mask rest = children_near(group, area); rest != 0; rest &= rest - 1) {
            const node_index child = parent.child(lowest_bit(rest));
            if (!other_[child].is_leaf()) {
                list_children_of(child);
            } else if (has_entity_near(other_, child, area)) {
                kept_leaves |= 1U << lowest_bit(rest);
            }
        }
        if (kept_leaves != 0) lists_.push_back({group.of, kept_leaves});
    }

    /// Opens the list down to the leaves, so it grows during the loop. A branch is opened only if one of the home
    /// leaf's
    /// entities is near it.
    VICINITY_NOINLINE bool finish_leaf(node_index leaf, std::size_t begin) {
        const aabb<S, N> area = pairing_.area_of(leaf);
        std::size_t count = 0;
        for (std::size_t i = begin; i != lists_.size(); ++i) {
            const siblings group = lists_[i];
            leaves_.resize(count + lane_count);
            if (group.children == 0) {
                leaves_[count++] = group.of;
                continue;
            }
            const node& parent = other_[group.of];
            const lane_mask touched = children_near(group, area);
            count = static_cast<std::size_t>(
                append_positions(leaves_.begin() + count, touched & parent.leaf_children(), parent.first) -
                leaves_.begin());
            for (lane_mask rest = touched & ~parent.leaf_children(); rest != 0; rest &= rest - 1) {
                const node_index branch = parent.child(lowest_bit(rest));
                if (has_entity_near(home_, leaf, pairing_.around(other_.trees->bounds_of(branch))))
                    list_children_of(branch);
            }
        }
        return (count == 0 && !pairing_.is_symmetric) || visit_(leaf, area, {leaves_.begin(), count});
    }

    [[nodiscard]] VICINITY_INLINE lane_mask children_near(siblings group, const aabb<S, N>& area) const noexcept {
        return group.children & touches(broadcast<child_count>(area), other_.children_bounds(group.of));
    }

    [[nodiscard]] static bool has_entity_near(const tree_view<S, N>& tree, node_index leaf,
                                              const aabb<S, N>& area) noexcept {
        const body_packets<S, N> bodies = tree.trees->store().bodies();
        for (std::uint32_t packet = tree[leaf].first; packet != tree[leaf].end_packet(); ++packet) {
            if ((lanes_near(bodies, packet, broadcast(area)) & tree.lanes_on_layers(packet)) != 0) return true;
        }
        return false;
    }

    const tree_pairing<S, N>& pairing_;
    tree_view<S, N> home_;
    tree_view<S, N> other_;
    leaf_callback visit_;
    local_buffer<siblings, 512> lists_;  // Those of a node and of all its ancestors, one after the other.
    local_buffer<std::uint32_t, 512> leaves_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
