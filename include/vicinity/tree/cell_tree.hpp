// The shape of a tree: dividing, merging, and growing the root.
//
// All that can fail happens before an entity is touched, and a removal cannot fail at all. For that, a leaf that
// divides hands its packets to one child, so that under each branch there is a leaf with room for a merge.
#pragma once

#include <vicinity/core/scratch.hpp>
#include <vicinity/tree/node_store.hpp>

namespace vicinity::detail {

template <class Key>
class cell_tree : public node_store<Key> {
    using base = node_store<Key>;
    using base::nodes_;
    using base::packets_;
    using base::size_;

public:
    using base::N;
    using typename base::node;
    using typename base::S;

    struct item {
        Key key;
        std::uint32_t index;
    };

    /// Where the leaves have changed since the owner last reset this.
    struct reshaped_cells {
        aabb<S, N> divided = nowhere<S, N>;
        aabb<S, N> merged = nowhere<S, N>;
        bool any = false;
    };

    template <point Point>
    explicit cell_tree(const tree_options<Point>& options) noexcept
        : base(options.memory),
          first_cell_(to_aabb(options.bounds)),
          max_objects_(narrow(lesser(options.max_objects, count_limit))),
          max_depth_(options.max_depth) {}

    [[nodiscard]] const aabb<S, N>& root_cell() const noexcept {
        return this->has_root() ? nodes_[root_node].cell : first_cell_;
    }

    void plant() {
        if (this->has_root()) return;
        this->take_nodes(2);
        nodes_[overflow_node] = leaf_over(everywhere<S, N>, none, 0);
        nodes_[root_node] = leaf_over(first_cell_, none, 0);
    }

    /// The half of an insertion that can fail. Returns the leaf.
    template <class Places>
    VICINITY_INLINE std::uint32_t make_room_for(const Key& key, Places& places) {
        plant();
        return make_room(top_for(center_of(key), places), center_of(key), places);
    }

    template <class Places>
    VICINITY_INLINE void insert_into(std::uint32_t leaf, const Key& key, std::uint32_t index, Places& places) noexcept {
        this->append(leaf, key, index, places);
        ++size_;
    }

    template <class Places>
    void insert(const Key& key, std::uint32_t index, Places& places) {
        insert_into(make_room_for(key, places), key, index, places);
    }

    template <class Places>
    VICINITY_INLINE void move(const Key& key, std::uint32_t index, Places& places) {
        const placement& place = places[index];
        if (holds(nodes_[place.leaf].cell, center_of(key)) && place.leaf != overflow_node) {
            return this->overwrite(place, key);
        }
        relocate(key, index, places);
    }

    template <class Places>
    void remove(placement place, Places& places) noexcept {
        this->take_out(place, places);
        merge_above(place.leaf, places);
        --size_;
    }

    /// Sorts a batch down the tree in one go. If it throws, some of the items are in.
    template <class Places>
    void insert_all(std::span<item> items, Places& places) {
        if (items.empty()) return;
        plant();
        item* end = items.data() + items.size();
        for (item* each = items.data(); each != end;) {
            if (top_for(center_of(each->key), places) == root_node) {
                ++each;
            } else {
                insert(each->key, each->index, places);
                *each = *--end;
            }
        }
        struct task {
            std::uint32_t node;
            item* begin;
            item* end;
        };
        local_buffer<task, 128> tasks(nodes_.resource());
        tasks.push_back({root_node, items.data(), end});
        while (!tasks.empty()) {
            const task next = tasks.back();
            tasks.pop_back();
            if (nodes_[next.node].is_leaf() && fill_or_divide(next.node, {next.begin, next.end}, places)) continue;
            const auto cuts = partition(nodes_[next.node], next.begin, next.end);
            for (std::uint32_t child = node::child_count; child-- > 0;) {
                if (cuts[child] != cuts[child + 1]) {
                    tasks.push_back({nodes_[next.node].first + child, cuts[child], cuts[child + 1]});
                }
            }
        }
    }

    /// Merges what a failed `insert_all` divided in vain.
    template <class Places>
    void merge_all(Places& places) noexcept {
        this->for_each_node([&](std::uint32_t number) { merge_above(number, places); });
    }

    /// Room for `count` more entities in leaves that are as empty as they usually get.
    void reserve_more(std::size_t count) {
        const std::size_t leaves = count * node::child_count / max_objects_ + 1;
        this->reserve_nodes(lesser(2 * leaves, 4 * count) + 32 * node::child_count);
        packets_.reserve_more(count / 4 + lesser(leaves, count) + 32);
    }

    /// Copies the nodes and packets that are in use to new pools, with no gaps.
    template <class Places>
    void compact(Places& places) {
        if (!this->has_root()) return;
        cell_tree tight(*this, nodes_.resource());
        tight.take_nodes(2);
        tight.nodes_[overflow_node] = nodes_[overflow_node];
        tight.nodes_[root_node] = nodes_[root_node];
        for (std::uint32_t number = 0; number < tight.nodes_.extent(); ++number) {
            const node old = tight.nodes_[number];
            if (old.is_leaf()) {
                tight.furnish(tight.nodes_[number],
                              greater(base::capacity_for(old.count),
                                      lesser(old.capacity(), base::capacity_for(max_objects_ / 2))));
                for (std::uint32_t i = 0; i < packets_for(old.count); ++i) {
                    tight.packets_[tight.nodes_[number].first + i] = packets_[old.first + i];
                }
            } else {
                const std::uint32_t first = tight.take_nodes(node::child_count);
                for (std::uint32_t child = 0; child < node::child_count; ++child) {
                    tight.nodes_[first + child] = nodes_[old.first + child];
                }
                tight.nodes_[number].first = first;
            }
        }
        nodes_ = std::move(tight.nodes_);
        packets_ = std::move(tight.packets_);
        this->ladder_ = std::move(tight.ladder_);
        for (std::uint32_t number = 0; number < nodes_.extent(); ++number) {
            this->claim(number, places);
            this->note_kind(number);
        }
    }

    reshaped_cells reshaped;

private:
    /// An empty tree with the same rules.
    cell_tree(const cell_tree& other, memory* resource) noexcept
        : base(resource),
          first_cell_(other.first_cell_),
          max_objects_(other.max_objects_),
          max_depth_(other.max_depth_) {}

    static node leaf_over(const aabb<S, N>& cell, std::uint32_t parent, int depth) noexcept {
        node leaf;
        leaf.cell = cell;
        leaf.middle = center_of(cell);
        leaf.parent = parent;
        leaf.depth = static_cast<std::int16_t>(depth);
        return leaf;
    }

    [[nodiscard]] bool can_divide(std::uint32_t number) const noexcept {
        const node& leaf = nodes_[number];
        bool can = number != overflow_node && leaf.depth < max_depth_;
        for (std::size_t a = 0; a < N; ++a) {
            can = can && leaf.cell.lower[a] < leaf.middle[a] && leaf.middle[a] < leaf.cell.upper[a];
        }
        return can;
    }

    /// The leaf for `p`, divided as far as one more entity calls for, and with a free slot.
    template <class Places>
    VICINITY_INLINE std::uint32_t make_room(std::uint32_t above, const vec<S, N>& p, Places& places) {
        std::uint32_t leaf = above == root_node ? this->locate(p) : this->descend(above, p);
        while (nodes_[leaf].count >= max_objects_ && can_divide(leaf)) {
            divide(leaf, places);
            leaf = this->descend(leaf, p);
        }
        this->reserve_leaf(leaf, nodes_[leaf].count + 1);
        return leaf;
    }

    template <class Places>
    VICINITY_NOINLINE void relocate(Key key, std::uint32_t index, Places& places) {
        const vec<S, N> p = center_of(key);
        std::uint32_t above = nodes_[places[index].leaf].parent;
        while (above != none && !holds(nodes_[above].cell, p)) above = nodes_[above].parent;
        if (above == none) above = top_for(p, places);
        if (above == places[index].leaf) return this->overwrite(places[index], key);
        const std::uint32_t leaf = make_room(above, p, places);
        const placement old = places[index];
        this->append(leaf, key, index, places);
        this->take_out(old, places);
        merge_above(old.leaf, places);
    }

    /// Makes a node a branch over new, empty leaves.
    void sprout(std::uint32_t number) {
        const std::uint32_t first = this->take_nodes(node::child_count);
        node& branch = nodes_[number];
        for (std::uint32_t child = 0; child < node::child_count; ++child) {
            nodes_[first + child] = leaf_over(branch.child_cell(child), number, branch.depth + 1);
        }
        branch.first = first;
        branch.count = 0;
        branch.size_class = node::branch_class;
        branch.leaf_children = node::all_children;
        this->note_kind(number);
        reshaped.divided = hull(reshaped.divided, branch.cell);
        reshaped.any = true;
    }

    template <class Places>
    VICINITY_NOINLINE void divide(std::uint32_t number, Places& places) {
        this->reserve_leaf(number, max_objects_ / 2);
        const node old = nodes_[number];
        const std::uint32_t begin = old.first * lane_count;
        std::array<std::uint32_t, node::child_count> counts{};
        for (std::uint32_t i = 0; i < old.count; ++i) ++counts[old.child_toward(center_of(this->key_at(begin + i)))];
        const auto heir = static_cast<std::uint32_t>(std::max_element(counts.begin(), counts.end()) - counts.begin());
        packets_.reserve_more(2 * packets_for(old.count) + node::child_count);

        sprout(number);
        const std::uint32_t first = nodes_[number].first;
        for (std::uint32_t child = 0; child < node::child_count; ++child) {
            if (child != heir) this->furnish(nodes_[first + child], base::capacity_for(counts[child]));
        }
        nodes_[first + heir].first = old.first;
        nodes_[first + heir].size_class = old.size_class;
        for (std::uint32_t slot = begin; slot < begin + old.count; ++slot) {
            const Key key = this->key_at(slot);
            this->vacate(slot);
            this->append(first + old.child_toward(center_of(key)), key, this->index_at(slot), places);
        }
    }

    /// What the root has grown by stays divided, so that the first cell keeps its place and its id.
    [[nodiscard]] bool can_merge(const node& branch) const noexcept {
        if (branch.leaf_children != node::all_children || (branch.depth < 0 && holds(branch.cell, first_cell_))) {
            return false;
        }
        std::uint32_t total = 0;
        for (std::uint32_t child = 0; child < node::child_count; ++child) total += nodes_[branch.first + child].count;
        return total <= max_objects_ / 2;
    }

    template <class Places>
    VICINITY_INLINE void merge_above(std::uint32_t number, Places& places) noexcept {
        for (number = nodes_[number].parent; number != none && can_merge(nodes_[number]);
             number = nodes_[number].parent) {
            merge(number, places);
        }
    }

    template <class Places>
    VICINITY_NOINLINE void merge(std::uint32_t number, Places& places) noexcept {
        node& merged = nodes_[number];
        const std::uint32_t first = merged.first;
        const std::span<node> children(&nodes_[first], node::child_count);
        const node& roomiest = *std::max_element(
            children.begin(), children.end(), [](const node& a, const node& b) { return a.size_class < b.size_class; });
        merged.first = roomiest.first;
        merged.count = roomiest.count;
        merged.size_class = roomiest.size_class;
        this->claim(number, places);
        for (node& child : children) {
            child.parent = none;
            if (&child == &roomiest) continue;
            for (std::uint32_t slot = child.first * lane_count, end = slot + child.count; slot < end; ++slot) {
                this->append(number, this->key_at(slot), this->index_at(slot), places);
            }
            packets_.give_back(child.first, child.capacity());
        }
        nodes_.give_back(first, node::child_count);
        this->note_kind(number);
        reshaped.merged = hull(reshaped.merged, merged.cell);
        reshaped.any = true;
    }

    /// The root, grown to hold `p`, or the overflow list if it cannot grow that far.
    template <class Places>
    VICINITY_INLINE std::uint32_t top_for(const vec<S, N>& p, Places& places) {
        return holds(nodes_[root_node].cell, p) || grow_to(p, places) ? root_node : overflow_node;
    }

    /// The cell twice the size toward `p`, with the old one as a child.
    static node doubled_toward(const node& root, const vec<S, N>& p) noexcept {
        node grown = leaf_over(root.cell, none, root.depth - 1);
        for (std::size_t a = 0; a < N; ++a) {
            const S size = root.cell.upper[a] - root.cell.lower[a];
            const bool downward = p[a] < root.middle[a];
            grown.middle[a] = downward ? root.cell.lower[a] : root.cell.upper[a];
            (downward ? grown.cell.lower : grown.cell.upper)[a] += downward ? -size : size;
            grown.cell.lower[a] = greater(grown.cell.lower[a], -coordinate_limit<S>);
            grown.cell.upper[a] = lesser(grown.cell.upper[a], coordinate_limit<S>);
        }
        return grown;
    }

    template <class Places>
    VICINITY_NOINLINE bool grow_to(vec<S, N> p, Places& places) {
        node trial = nodes_[root_node];
        while (!holds(trial.cell, p) && trial.depth > -growth_limit) trial = doubled_toward(trial, p);
        if (!holds(trial.cell, p)) return false;

        this->reserve_nodes(static_cast<std::size_t>(nodes_[root_node].depth - trial.depth) * node::child_count);
        while (!holds(nodes_[root_node].cell, p)) {
            const node old = nodes_[root_node];
            nodes_[root_node] = doubled_toward(old, p);
            static_cast<node_extent<Key>&>(nodes_[root_node]) = old;
            sprout(root_node);
            std::uint32_t child = 0;
            for (std::uint32_t a = 0; a < N; ++a) child |= static_cast<std::uint32_t>(p[a] < old.middle[a]) << a;
            const std::uint32_t number = nodes_[root_node].first + child;
            nodes_[number] = old;
            nodes_[number].parent = root_node;
            this->note_kind(number);
            this->claim(number, places);
        }
        return true;
    }

    /// Returns whether the leaf took the items.
    template <class Places>
    bool fill_or_divide(std::uint32_t leaf, std::span<const item> items, Places& places) {
        const std::uint32_t total = nodes_[leaf].count + narrow(items.size());
        if (total > max_objects_ && can_divide(leaf)) {
            divide(leaf, places);
            return false;
        }
        this->reserve_leaf(leaf, total);
        for (const item& each : items) this->append(leaf, each.key, each.index, places);
        size_ += narrow(items.size());
        return true;
    }

    /// Sorts items by child, one axis at a time and with no branch. Child c gets those from cut c to cut c + 1.
    static std::array<item*, node::child_count + 1> partition(const node& branch, item* begin, item* end) noexcept {
        std::array<item*, node::child_count + 1> cuts{begin};
        cuts.back() = end;
        for (std::size_t a = N; a-- > 0;) {
            const std::size_t half = std::size_t{1} << a;
            const S middle = branch.middle[a];
            for (std::size_t group = 0; group < node::child_count; group += 2 * half) {
                item* low_end = cuts[group];
                for (item *each = low_end, *const last = cuts[group + 2 * half]; each != last; ++each) {
                    const bool is_low = center_of(each->key)[a] < middle;
                    std::swap(*each, *low_end);
                    low_end += static_cast<std::ptrdiff_t>(is_low);
                }
                cuts[group + half] = low_end;
            }
        }
        return cuts;
    }

    aabb<S, N> first_cell_;
    std::uint32_t max_objects_;
    int max_depth_;
};

}  // namespace vicinity::detail
