// Many R-trees in one pool, eight boxes to a node so that one test covers them all. They know no scale, so they suit a
// dungeon and a continent alike, and they are kept up by each edit, so a const query has nothing to build.
#pragma once

#include <vicinity/containers/slots.hpp>
#include <vicinity/core/function_ref.hpp>
#include <vicinity/regions/storage/r_tree_node.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A tree is named by its root, which is `none` when it is empty. An item is a small number,
/// and is in one tree at most.
template <scalar S, std::size_t N>
class r_tree_pool {
    using node = r_tree_node<S, N>;

public:
    using entry = typename node::entry;
    explicit r_tree_pool(memory* resource) noexcept : nodes_(resource), leaves_(resource) {}
    static void parts(auto list) { list(&r_tree_pool::nodes_, &r_tree_pool::leaves_); }

    [[nodiscard]] VICINITY_INLINE const node& operator[](std::uint32_t number) const noexcept { return nodes_[number]; }

    /// Starts loading all of a node but its ranks.
    VICINITY_INLINE void prefetch(std::uint32_t number) const noexcept {
        prefetch_bytes(&nodes_[number], sizeof(child_packet<S, N>));
    }

    /// After this, `count` insertions of items below `item_limit` cannot fail.
    VICINITY_NOINLINE void reserve_more(std::size_t count, std::size_t item_limit) {
        nodes_.reserve_more(count * nodes_per_insertion());
        leaves_.extend(item_limit, none);
    }

    /// Room for some items in all, in nodes that are filled as usual.
    void reserve(std::size_t count) {
        leaves_.reserve(count);
        if (count / 4 > nodes_.size()) nodes_.reserve_more(count / 4 - nodes_.size());
    }

    /// An insertion may split a node on every level, and add a root.
    [[nodiscard]] std::size_t nodes_per_insertion() const noexcept { return tallest_ + 2; }
    [[nodiscard]] std::size_t node_count() const noexcept { return nodes_.size(); }
    void reserve_nodes(std::size_t count) { nodes_.reserve_a_little_more(count); }

    /// The leaf that has an item, or `none`.
    [[nodiscard]] std::uint32_t leaf_of(std::uint32_t item) const noexcept {
        return item < leaves_.size() ? leaves_[item] : none;
    }

    void clear() noexcept {
        nodes_.clear();
        leaves_.clear();
    }

    /// Full nodes are split on the way down, so there is always room above.
    VICINITY_NOINLINE void insert(std::uint32_t& root, const aabb<S, N>& box, std::uint32_t item, region_rank rank) {
        if (root == none || nodes_[root].is_full()) root = new_root_over(root);
        std::uint32_t number = root;
        while (nodes_[number].level != 0) {
            std::uint32_t lane = nodes_[number].best_lane_for(box);
            if (nodes_[nodes_[number].children[lane]].is_full()) {
                split(number, lane);
                const std::uint32_t other = nodes_[number].count - 1;
                if (nodes_[number].cost_of(other, box) < nodes_[number].cost_of(lane, box)) lane = other;
            }
            const entry old = nodes_[number].at(lane);
            nodes_[number].set(lane, {hull(old.box, box), old.child, lesser(old.rank, rank)});
            number = old.child;
        }
        adopt(number, {box, item, rank});
    }

    /// Replaces a tree by one of the same items, whose nodes are fuller and overlap less than insertions leave them.
    void repack(std::uint32_t& root, slice<entry> items) {
        if (items.empty()) return;
        std::uint32_t level = 0;
        while (power(usual_fill, level + 1) < items.size()) ++level;
        static_assert(least_fill >= 3, "The nodes below the root must be no more than half as many as the items");
        nodes_.reserve_more(items.size() / 2 + 1);
        discard(root);
        root = pack(items, level);
        tallest_ = greater<std::size_t>(tallest_, level);
    }

    /// Gives an item a new box and leaves it in its leaf, which takes no memory. The tree stays as good as it was only
    /// if all its items move alike. Does nothing if the item is in no tree.
    void refit(std::uint32_t item, const aabb<S, N>& box) noexcept {
        std::uint32_t number = leaf_of(item);
        if (number == none) return;
        nodes_[number].boxes.set(nodes_[number].lane_of(item), box);
        for (std::uint32_t parent = nodes_[number].parent; parent != none; parent = nodes_[number = parent].parent) {
            if (!renew(parent, nodes_[parent].lane_of(number))) return;
        }
    }

    /// The same for all of a tree's items, in linear time.
    void refit_all(std::uint32_t root, function_ref<aabb<S, N>(std::uint32_t)> box_of) noexcept {
        for (std::uint32_t lane = 0; root != none && lane < nodes_[root].count; ++lane) {
            const std::uint32_t child = nodes_[root].children[lane];
            if (nodes_[root].level != 0) refit_all(child, box_of);
            nodes_[root].boxes.set(lane, nodes_[root].level == 0 ? box_of(child) : nodes_[child].summary(child).box);
        }
    }

    /// Does nothing if the item is in no tree.
    VICINITY_NOINLINE void remove(std::uint32_t& root, std::uint32_t item) noexcept {
        if (leaf_of(item) == none) return;
        std::uint32_t number = std::exchange(leaves_[item], none);
        nodes_[number].erase(nodes_[number].lane_of(item));
        for (std::uint32_t parent = nodes_[number].parent; parent != none; parent = nodes_[number = parent].parent) {
            const std::uint32_t lane = nodes_[parent].lane_of(number);
            if (nodes_[number].count == 1) hand_to_sibling(parent, number);
            if (nodes_[number].count == 0) {
                nodes_[parent].erase(lane);
                nodes_.remove(number);
            } else if (!renew(parent, lane)) {
                break;
            }
        }
        while (root != none && nodes_[root].count <= (nodes_[root].level == 0 ? 0 : 1)) {
            nodes_.remove(std::exchange(root, nodes_[root].count == 0 ? none : nodes_[root].children[0]));
            if (root != none) nodes_[root].parent = none;
        }
    }

    /// Calls `visit(item, box)`, which returns whether to go on, for what touches `window` and passes `enters(box,
    /// rank)`. The visitor may narrow both. In each node, the box with the lowest `order(box, rank)` comes first.
    template <class Enters, class Visit, class Order>
    VICINITY_INLINE bool search(std::uint32_t root, const aabb<S, N>& window, const Enters& enters, Visit&& visit,
                                const Order& order) const {
        struct place {
            const node* owner;
            std::uint32_t lane;
        };
        place stack[most_levels * lane_count];
        std::size_t waiting = 0;
        for (std::uint32_t number = root; number != none;) {
            const node& own = nodes_[std::exchange(number, none)];
            place next{&own, none};
            for (lane_mask rest = touches(broadcast(window), own.boxes.all()); rest != 0; rest &= rest - 1) {
                std::uint32_t lane = lowest_bit(rest);
                if (next.lane == none ||
                    order(own.boxes.at(lane), own.ranks[lane]) < order(own.boxes.at(next.lane), own.ranks[next.lane])) {
                    std::swap(lane, next.lane);
                }
                if (lane != none) stack[waiting++] = {&own, lane};
            }
            for (;; next = stack[--waiting]) {
                if (next.lane != none && enters(next.owner->boxes.at(next.lane), next.owner->ranks[next.lane])) {
                    const std::uint32_t child = next.owner->children[next.lane];
                    if (next.owner->level != 0) number = child;
                    if (next.owner->level == 0 && !visit(child, next.owner->boxes.at(next.lane))) return false;
                }
                if (number != none || waiting == 0) break;
            }
        }
        return true;
    }

private:
    /// Each level takes four times as many insertions to reach as the last.
    static constexpr std::size_t most_levels = 34;

    /// A lane of a packed node has about `usual_fill` items under it for each level, which leaves room for more.
    static constexpr std::size_t usual_fill = lane_count - 1;
    static constexpr std::size_t least_fill = 3;

    static std::size_t power(std::size_t base, std::uint32_t exponent) noexcept {
        std::size_t result = 1;
        while (exponent-- != 0) result *= base;
        return result;
    }

    VICINITY_NOINLINE void discard(std::uint32_t number) noexcept {
        for (std::uint32_t lane = 0; nodes_[number].level != 0 && lane < nodes_[number].count; ++lane) {
            discard(nodes_[number].children[lane]);
        }
        nodes_.remove(number);
    }

    std::uint32_t pack(slice<entry> items, std::uint32_t level) {
        const std::uint32_t number = nodes_.add(node::empty(level));
        const std::size_t ways = lesser<std::size_t>((items.size() - 1) / power(usual_fill, level) + 1, lane_count);
        share_out(number, items, ways);
        return number;
    }

    /// Fills some of a node's lanes, by halving the items again and again.
    VICINITY_NOINLINE void share_out(std::uint32_t number, slice<entry> items, std::size_t ways) {
        const std::uint32_t level = nodes_[number].level;
        if (ways == 1 && level == 0) return adopt(number, items[0]);
        if (ways == 1) {
            const std::uint32_t child = pack(items, level - 1);
            return adopt(number, nodes_[child].summary(child));
        }
        const std::size_t cut =
            node::divide(items, ways / 2, ways - ways / 2, power(least_fill, level), power(lane_count, level));
        share_out(number, items.first(cut), ways / 2);
        share_out(number, items.subspan(cut), ways - ways / 2);
    }

    std::uint32_t new_root_over(std::uint32_t old) {
        const std::uint32_t root = nodes_.add(node::empty(old == none ? 0 : nodes_[old].level + 1));
        tallest_ = greater<std::size_t>(tallest_, nodes_[root].level);
        if (old != none) adopt(root, nodes_[old].summary(old));
        return root;
    }

    VICINITY_NOINLINE void adopt(std::uint32_t number, const entry& added) noexcept {
        node& own = nodes_[number];
        own.set(own.count++, added);
        (own.level == 0 ? leaves_[added.child] : nodes_[added.child].parent) = number;
    }

    VICINITY_NOINLINE void split(std::uint32_t parent, std::uint32_t lane) {
        const std::uint32_t low = nodes_[parent].children[lane];
        const std::uint32_t high = nodes_.add(node::empty(nodes_[low].level));
        const std::array<entry, lane_count> entries = nodes_[low].in_halves();
        while (nodes_[low].count != 0) nodes_[low].erase(nodes_[low].count - 1);
        for (std::uint32_t i = 0; i < lane_count; ++i) adopt(i < lane_count / 2 ? low : high, entries[i]);
        nodes_[parent].set(lane, nodes_[low].summary(low));
        adopt(parent, nodes_[high].summary(high));
    }

    /// Makes a lane agree with the node below it. Returns false if it did already, and then so do all above it.
    bool renew(std::uint32_t number, std::uint32_t lane) noexcept {
        const entry old = nodes_[number].at(lane);
        const entry now = nodes_[old.child].summary(old.child);
        nodes_[number].set(lane, now);
        return now.box != old.box || now.rank != old.rank;
    }

    /// Empties a node of its last entry, if the sibling that suits it has room.
    void hand_to_sibling(std::uint32_t parent, std::uint32_t number) noexcept {
        const entry last = nodes_[number].at(0);
        const std::uint32_t lane = nodes_[parent].best_lane_for(last.box, nodes_[parent].lane_of(number));
        if (lane == none || nodes_[nodes_[parent].children[lane]].is_full()) return;
        const std::uint32_t sibling = nodes_[parent].children[lane];
        nodes_[number].erase(0);
        adopt(sibling, last);
        nodes_[parent].set(lane, nodes_[sibling].summary(sibling));
    }

    record_pool<node> nodes_;
    buffer<std::uint32_t> leaves_;  // Each item's leaf.
    std::size_t tallest_ = 0;       // The highest level that any node has had.
};

}  // namespace vicinity::detail::inline VICINITY_ISA
