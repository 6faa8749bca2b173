// The one traversal under every range query. Nodes, leaves, packets and hits each pass through an array that is filled
// with no branch, so a query mispredicts a handful of times however many cells it touches.
#pragma once

#include <vicinity/core/flow.hpp>
#include <vicinity/geometry/probes.hpp>
#include <vicinity/tree/cell_tree.hpp>

namespace vicinity::detail {
inline namespace VICINITY_KERNELS {

/// The children from `first` to `last` on every axis, at `[first][last]`.
inline constexpr auto children_between = [] {
    struct {
        std::uint8_t masks[8][8];
    } table{};
    for (unsigned first = 0; first < 8; ++first) {
        for (unsigned last = 0; last < 8; ++last) {
            for (unsigned child = 0; child < 8; ++child) {
                if ((child & first) == first && (child | last) == last) {
                    table.masks[first][last] |= static_cast<std::uint8_t>(1U << child);
                }
            }
        }
    }
    return table;
}();

/// Whether a walk goes by where entities can be, or by the cells. For points the two are the same.
enum class walk_by : std::uint8_t { content, cell };

/// Hands out, batch by batch, the leaves that touch a box and pass `may_touch`. The tree must have a root.
template <class Key, class MayTouch = accept_all, walk_by By = walk_by::content>
class leaf_walk {
    using node = tree_node<Key>;
    using box_type = aabb<typename node::S, node::N>;
    static constexpr bool uses_cells = By == walk_by::cell || !key_traits<Key>::is_box;

public:
    static constexpr std::uint32_t batch_size = 32;

    /// `hint` is any node. One close to the box saves the way down from the root.
    VICINITY_INLINE leaf_walk(const cell_tree<Key>& tree, const box_type& box, MayTouch may_touch = {},
                              std::uint32_t hint = root_node)
        : nodes_(tree.nodes()), box_(box), may_touch_(may_touch) {
        if (nodes_[overflow_node].count != 0) leaves[found_++] = overflow_node;
        const std::uint32_t start = uses_cells ? lowest_around(hint > root_node ? hint : tree.guess(box)) : root_node;
        if (touches(box_, bounds_of(nodes_[start])) == 0 || !may_touch_(bounds_of(nodes_[start]))) return;
        if (nodes_[start].is_leaf()) {
            leaves[found_++] = start;
        } else {
            stack_[waiting_++] = start;
        }
    }

    /// Refills `leaves`, and returns how many there are: zero at the end.
    VICINITY_INLINE std::uint32_t next() {
        std::uint32_t* top = stack_ + waiting_;
        std::uint32_t* end = leaves + found_;
        while (top != stack_ && end <= leaves + (batch_size - lane_count)) {
            const node& branch = nodes_[*--top];
            const lane_mask chosen = choose(branch);
            top = append_positions(top, chosen & ~lane_mask{branch.leaf_children}, branch.first);
            end = append_positions(end, chosen & branch.leaf_children, branch.first);
        }
        waiting_ = static_cast<std::uint32_t>(top - stack_);
        found_ = 0;
        return static_cast<std::uint32_t>(end - leaves);
    }

    /// Calls `visit(number)` for each leaf.
    template <class Visit>
    bool for_each(Visit&& visit) {
        while (const std::uint32_t count = next()) {
            for (std::uint32_t i = 0; i < count; ++i) {
                if (!visit(leaves[i])) return false;
            }
        }
        return true;
    }

    std::uint32_t leaves[batch_size];

private:
    VICINITY_INLINE static const box_type& bounds_of(const node& any) noexcept {
        return uses_cells ? any.cell : any.bounds();
    }

    /// The first node from here up whose cell alone touches the box, or the root.
    [[nodiscard]] VICINITY_INLINE std::uint32_t lowest_around(std::uint32_t number) const noexcept {
        while (number != root_node && !surrounds(nodes_[number].cell, box_)) number = nodes_[number].parent;
        return number;
    }

    [[nodiscard]] VICINITY_INLINE lane_mask choose(const node& branch) const {
        lane_mask chosen = 0;
        if constexpr (uses_cells) {
            chosen = children_between.masks[branch.first_child_toward(box_.lower)][branch.child_toward(box_.upper)];
        } else {
            VICINITY_UNROLL
            for (std::uint32_t child = 0; child < node::child_count; ++child) {
                chosen |= touches(box_, nodes_[branch.first + child].content) << child;
            }
        }
        if constexpr (!std::same_as<MayTouch, accept_all>) {
            for (lane_mask rest = chosen; rest != 0; rest &= rest - 1) {
                if (!may_touch_(bounds_of(nodes_[branch.first + lowest_bit(rest)]))) {
                    chosen &= ~(1U << lowest_bit(rest));
                }
            }
        }
        return chosen;
    }

    const node* nodes_;
    box_type box_;
    MayTouch may_touch_;
    std::uint32_t waiting_ = 0;
    std::uint32_t found_ = 0;
    std::uint32_t stack_[walk_capacity<node::N>];
};

template <class Probe>
VICINITY_INLINE auto cell_test_of([[maybe_unused]] const Probe& probe) {
    if constexpr (Probe::is_exact) {
        return accept_all{};
    } else {
        return [&probe](const auto& cell) { return touches(cell, probe.bounds) != 0 && probe.may_touch(cell); };
    }
}

/// Calls `visit(index, slot)` for each entity that a probe finds.
template <class Key, class Probe, class Visit>
bool for_each_hit(const cell_tree<Key>& tree, const Probe& probe, Visit&& visit, std::uint32_t hint = root_node) {
    if (tree.empty()) return true;
    constexpr std::uint32_t per_round = 4;  // Packets from each leaf: all of them, unless it is overfull.
    const tree_node<Key>* const nodes = tree.nodes();
    const packet<Key>* const packets = tree.packets();
    leaf_walk<Key, decltype(cell_test_of(probe))> walk(tree, probe.bounds, cell_test_of(probe), hint);
    std::uint32_t chosen[walk.batch_size * per_round + lane_count];
    std::uint32_t hits[(walk.batch_size * per_round + 1) * lane_count];

    while (const std::uint32_t leaf_count = walk.next()) {
        for (std::uint32_t done = 0, most = 1; done < most; done += per_round) {
            std::uint32_t* chosen_end = chosen;
            for (std::uint32_t i = 0; i < leaf_count; ++i) {
                const tree_node<Key>& leaf = nodes[walk.leaves[i]];
                const std::uint32_t count = packets_for(leaf.count);
                most = greater(most, count);
                write_positions(chosen_end, first_lanes(per_round), leaf.first + done);
                chosen_end += clamped(count, done, done + per_round) - done;
            }
            std::uint32_t* hits_end = hits;
            for (const std::uint32_t* each = chosen; each != chosen_end; ++each) {
                hits_end = append_positions(hits_end, probe(packets[*each].keys()), *each * lane_count);
            }
            for (const std::uint32_t* slot = hits; slot != hits_end; ++slot) {
                if constexpr (!Probe::is_exact) {
                    if (!probe.accepts(tree.key_at(*slot))) continue;
                }
                if (!visit(packets[*slot / lane_count].indices[*slot % lane_count], *slot)) return false;
            }
        }
    }
    return true;
}

/// Calls `visit(slot)` for the entities of one leaf, from its `first` on, that pass a test of eight at a time.
template <class Key, class Test, class Visit>
VICINITY_INLINE bool for_each_in_leaf(const cell_tree<Key>& tree, const tree_node<Key>& leaf, const Test& test,
                                      Visit&& visit, std::uint32_t first = 0) {
    lane_mask skipped = first_lanes(first % lane_count);
    for (std::uint32_t i = leaf.first + first / lane_count, end = leaf.first + packets_for(leaf.count); i < end;
         ++i, skipped = 0) {
        for (lane_mask rest = test(tree.packets()[i].keys()) & ~skipped; rest != 0; rest &= rest - 1) {
            if (!visit(i * lane_count + lowest_bit(rest))) return false;
        }
    }
    return true;
}

}  // namespace VICINITY_KERNELS
}  // namespace vicinity::detail
