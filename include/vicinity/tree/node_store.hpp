// A tree's nodes and packets, and the bookkeeping within one leaf. `cell_tree` decides the shape.
#pragma once

#include <vicinity/tree/node.hpp>

namespace vicinity::detail {

/// Where a call takes `places`, `places[index]` is the `placement` of the entity with that index, and is kept true.
template <class Key>
class node_store {
public:
    using key_type = Key;
    using node = tree_node<Key>;
    using S = typename node::S;
    static constexpr std::size_t N = node::N;
    static constexpr bool has_boxes = key_traits<Key>::is_box;

    explicit node_store(memory* resource) noexcept : nodes_(resource), ladder_(resource), packets_(resource) {}
    static void parts(auto list) { list(&node_store::nodes_, &node_store::ladder_, &node_store::packets_); }

    [[nodiscard]] VICINITY_INLINE bool empty() const noexcept { return size_ == 0; }

    /// False until the first insertion, so that an unused tree holds no memory.
    [[nodiscard]] VICINITY_INLINE bool has_root() const noexcept { return nodes_.extent() != 0; }
    [[nodiscard]] VICINITY_INLINE const node* nodes() const noexcept { return nodes_.data(); }
    [[nodiscard]] VICINITY_INLINE const packet<Key>* packets() const noexcept { return packets_.data(); }

    /// A slot numbers an entity across all packets.
    [[nodiscard]] VICINITY_INLINE std::uint32_t slot_of(const placement& place) const noexcept {
        return nodes_[place.leaf].first * lane_count + place.position;
    }
    [[nodiscard]] VICINITY_INLINE Key key_at(std::uint32_t slot) const noexcept {
        return packets_[slot / lane_count].key(slot % lane_count);
    }
    [[nodiscard]] VICINITY_INLINE std::uint32_t index_at(std::uint32_t slot) const noexcept {
        return packets_[slot / lane_count].indices[slot % lane_count];
    }

    VICINITY_INLINE void prefetch(std::uint32_t slot) const noexcept {
        const S* const first = packets_[slot / lane_count].coordinates + slot % lane_count;
        VICINITY_PREFETCH(first);
        VICINITY_PREFETCH(first + (N - 1) * lane_count);
    }

    /// The leaf toward `p`, from a node that is above it.
    [[nodiscard]] VICINITY_INLINE std::uint32_t descend(std::uint32_t number, const vec<S, N>& p) const noexcept {
        const node* const all = nodes();
        while (!all[number].is_leaf()) number = all[number].first + all[number].child_toward(p);
        return number;
    }

    /// Probably the lowest node around a box. Going down by the bits of integer coordinates waits for no comparison,
    /// and is twice as fast. Rounding may lead it astray near an edge, so callers check.
    [[nodiscard]] VICINITY_INLINE std::uint32_t guess(const aabb<S, N>& box) const noexcept {
        const aabb<S, N>& root = nodes_[root_node].cell;
        std::uint32_t bits[N];
        std::uint32_t differing = 1;
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) {
            const double width = static_cast<double>(root.upper[a]) - static_cast<double>(root.lower[a]);
            const auto fixed = [&](S coordinate) {
                const double share = (static_cast<double>(coordinate) - static_cast<double>(root.lower[a])) / width;
                return static_cast<std::uint32_t>(clamped(share, 0.0, 1 - 0x1p-32) * 0x1p32);
            };
            bits[a] = fixed(box.lower[a]);
            differing |= bits[a] ^ fixed(box.upper[a]);
        }
        std::uint32_t number = root_node;
        const std::uint32_t* const ladder = ladder_.data();
        for (std::uint32_t bit = 31; differing >> bit == 0 && ladder[number] != 0; --bit) {
            const std::uint32_t low_bits = (bits[0] >> bit & 1U) | (bits[1] >> bit & 1U) << 1U;
            number = ladder[number] + (N == 2 ? low_bits : low_bits | (bits[N - 1] >> bit & 1U) << 2U);
        }
        return number;
    }

    /// The leaf that holds `p`, or the one toward it if the root does not.
    [[nodiscard]] VICINITY_INLINE std::uint32_t locate(const vec<S, N>& p) const noexcept {
        const std::uint32_t guessed = guess(hull(p));
        return descend(holds(nodes_[guessed].cell, p) ? guessed : root_node, p);
    }

    /// A box around a leaf's entities.
    [[nodiscard]] aabb<S, N> content_of(const node& leaf) const noexcept {
        aabb<S, N> content = nowhere<S, N>;
        for (std::uint32_t i = 0; i < leaf.count; ++i) {
            content = hull(content, hull(key_at(leaf.first * lane_count + i)));
        }
        return content;
    }

    /// Calls `visit(number)` for the root and every node below it, in no useful order.
    template <class Visit>
    void for_each_node(const Visit& visit) const {
        for (std::uint32_t i = root_node; i < nodes_.extent(); ++i) {
            if (i == root_node || nodes_[i].parent != none) visit(i);
        }
    }

    void clear() noexcept {
        nodes_.clear();
        ladder_.clear();
        packets_.clear();
        size_ = 0;
    }

protected:
    static std::uint32_t capacity_for(std::uint32_t count) noexcept {
        return count == 0 ? 0 : std::bit_ceil(packets_for(count));
    }

    /// After this, taking `count` nodes cannot fail.
    void reserve_nodes(std::size_t count) {
        nodes_.reserve_more(count);
        ladder_.reserve(nodes_.extent() + count);
    }

    std::uint32_t take_nodes(std::uint32_t count) {
        ladder_.extend(nodes_.extent() + count, 0);
        return nodes_.take(count);
    }

    /// Tells the ladder and the parent whether a node is a leaf.
    void note_kind(std::uint32_t number) noexcept {
        const node& own = nodes_[number];
        ladder_[number] = own.is_leaf() ? 0 : own.first;
        if (own.parent == none) return;
        node& parent = nodes_[own.parent];
        const std::uint32_t bit = 1U << (number - parent.first);
        parent.leaf_children =
            static_cast<std::uint8_t>(own.is_leaf() ? parent.leaf_children | bit : parent.leaf_children & ~bit);
    }

    /// Gives a leaf new, vacant packets.
    void furnish(node& leaf, std::uint32_t capacity) {
        leaf.first = capacity == 0 ? 0 : packets_.take(capacity);
        leaf.size_class = static_cast<std::uint8_t>(std::bit_width(capacity));
        packet<Key> blank{};
        for (std::uint32_t lane = 0; lane < lane_count; ++lane) blank.vacate(lane);
        for (std::uint32_t i = 0; i < capacity; ++i) packets_[leaf.first + i] = blank;
    }

    VICINITY_INLINE void reserve_leaf(std::uint32_t leaf, std::uint32_t count) {
        if (count > nodes_[leaf].capacity() * lane_count) enlarge(nodes_[leaf], capacity_for(count));
    }

    /// The leaf has room.
    template <class Places>
    VICINITY_INLINE void append(std::uint32_t leaf, const Key& key, std::uint32_t index, Places& places) noexcept {
        put({leaf, nodes_[leaf].count++}, key, index, places);
        cover(leaf, key);
    }

    /// Fills the hole with the leaf's last entity.
    template <class Places>
    void take_out(placement place, Places& places) noexcept {
        const std::uint32_t last = slot_of({place.leaf, --nodes_[place.leaf].count});
        if (last != slot_of(place)) put(place, key_at(last), index_at(last), places);
        vacate(last);
        loosen(place.leaf, large_change);
    }

    VICINITY_INLINE void overwrite(const placement& place, const Key& key) noexcept {
        packet<Key>& own = packets_[nodes_[place.leaf].first + place.position / lane_count];
        if constexpr (has_boxes) {
            const Key old = own.key(place.position % lane_count);
            const bool has_shrunk = all_at_most(old.upper - old.lower, (key.upper - key.lower) * S{2}) == 0;
            own.set_key(place.position % lane_count, key);
            cover(place.leaf, key);
            loosen(place.leaf, has_shrunk ? large_change : 1);
        } else {
            own.set_key(place.position % lane_count, key);
        }
    }

    template <class Places>
    VICINITY_INLINE void put(placement place, const Key& key, std::uint32_t index, Places& places) noexcept {
        packet<Key>& own = packets_[nodes_[place.leaf].first + place.position / lane_count];
        own.set_key(place.position % lane_count, key);
        own.indices[place.position % lane_count] = index;
        static_cast<placement&>(places[index]) = place;
    }

    void vacate(std::uint32_t slot) noexcept { packets_[slot / lane_count].vacate(slot % lane_count); }

    /// Tells a node's entities or children its number, after it was copied there.
    template <class Places>
    void claim(std::uint32_t number, Places& places) noexcept {
        const node& moved = nodes_[number];
        if (moved.is_leaf()) {
            for (std::uint32_t i = 0; i < moved.count; ++i) {
                static_cast<placement&>(places[index_at(slot_of({number, i}))]) = {number, i};
            }
        } else {
            for (std::uint32_t child = 0; child < node::child_count; ++child) {
                nodes_[moved.first + child].parent = number;
            }
        }
    }

    list_pool<node> nodes_;
    buffer<std::uint32_t> ladder_;  // Each branch's first child again, and 0 for a leaf: small enough to stay in cache.
    list_pool<packet<Key>, none / lane_count> packets_;
    std::uint32_t size_ = 0;

private:
    /// Enough to refit an ordinary leaf at once. An overfull one waits, which keeps each edit's share constant.
    static constexpr std::uint32_t large_change = 32;

    VICINITY_NOINLINE void enlarge(node& leaf, std::uint32_t capacity) {
        const node old = leaf;
        furnish(leaf, capacity);
        for (std::uint32_t i = 0; i < packets_for(old.count); ++i) packets_[leaf.first + i] = packets_[old.first + i];
        packets_.give_back(old.first, old.capacity());
    }

    VICINITY_INLINE void cover([[maybe_unused]] std::uint32_t number, [[maybe_unused]] const Key& key) noexcept {
        if constexpr (has_boxes) {
            for (; number != none && !holds(nodes_[number].content, key); number = nodes_[number].parent) {
                nodes_[number].content = hull(nodes_[number].content, key);
            }
        }
    }

    VICINITY_INLINE void loosen([[maybe_unused]] std::uint32_t leaf, [[maybe_unused]] std::uint32_t amount) noexcept {
        if constexpr (has_boxes) {
            nodes_[leaf].slack += amount;
            if (nodes_[leaf].slack >= greater(nodes_[leaf].count, large_change)) refit(leaf);
        }
    }

    void refit(std::uint32_t number) noexcept {
        nodes_[number].slack = 0;
        aabb<S, N> content = content_of(nodes_[number]);
        while (std::exchange(nodes_[number].content, content) != content && nodes_[number].parent != none) {
            number = nodes_[number].parent;
            for (std::uint32_t child = 0; child < node::child_count; ++child) {
                content = hull(content, nodes_[nodes_[number].first + child].content);
            }
        }
    }
};

}  // namespace vicinity::detail
