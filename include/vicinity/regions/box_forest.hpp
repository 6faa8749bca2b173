// Many balanced trees of boxes in one pool. They know no scale, so they suit a dungeon and a continent alike, and they
// are kept up by each edit, so a const query has nothing to build.
#pragma once

#include <vicinity/core/slots.hpp>
#include <vicinity/geometry/predicates.hpp>

namespace vicinity::detail {

/// The order of siblings: the lower rank comes first.
struct region_rank {
    int priority = 0;
    std::uint64_t sequence = 0;

    friend bool operator<(const region_rank& a, const region_rank& b) noexcept {
        return a.priority != b.priority ? a.priority > b.priority : a.sequence < b.sequence;
    }
};

/// A tree is named by its root, which is `none` when it is empty.
template <scalar S, std::size_t N>
class box_forest {
public:
    struct node {
        aabb<S, N> box;
        std::array<std::uint32_t, 2> children;  // A leaf has its item, and `none`.
        std::uint32_t parent;
        std::uint32_t height;
        region_rank rank;  // The lowest below it, so that a search for the first can skip the rest.

        [[nodiscard]] std::uint32_t item() const noexcept { return children[0]; }
    };

    explicit box_forest(memory* resource) noexcept : nodes_(resource) {}
    static void parts(auto list) { list(&box_forest::nodes_); }

    /// After this, `count` insertions cannot fail. Nor can one that follows a removal.
    void reserve_more(std::size_t count) { nodes_.reserve_more(2 * count); }
    void clear() noexcept { nodes_.clear(); }

    /// Returns the item's leaf.
    std::uint32_t insert(std::uint32_t& root, const aabb<S, N>& box, std::uint32_t item, region_rank rank) {
        const std::uint32_t leaf = nodes_.add({box, {item, none}, none, 0, rank});
        if (root == none) return root = leaf;
        std::uint32_t sibling = root;
        while (nodes_[sibling].height != 0) sibling = closer_child(nodes_[sibling], box);
        const std::uint32_t joint = nodes_.add({box, {sibling, leaf}, none, 1, rank});
        replace(root, sibling, joint);
        nodes_[sibling].parent = nodes_[leaf].parent = joint;
        repair(joint);
        return leaf;
    }

    void remove(std::uint32_t& root, std::uint32_t leaf) noexcept {
        const std::uint32_t joint = nodes_[leaf].parent;
        if (joint == none) {
            root = none;
        } else {
            replace(root, joint, sibling_of(leaf));
            repair(nodes_[joint].parent);
            nodes_.remove(joint);
        }
        nodes_.remove(leaf);
    }

    /// Calls `visit(leaf)`, which returns whether to go on, under the nodes that `enters(node)` accepts. Of two nodes,
    /// `is_sooner(a, b)` says whether a comes first. The visitor may narrow what `enters` accepts.
    template <class Enters, class Visit, class IsSooner>
    VICINITY_INLINE bool search(std::uint32_t root, const Enters& enters, Visit&& visit,
                                const IsSooner& is_sooner) const {
        std::uint32_t stack[most_levels + 2];
        stack[0] = root;
        for (std::size_t waiting = root != none ? 1 : 0; waiting != 0;) {
            const node& each = nodes_[stack[--waiting]];
            if (each.height == 0) {
                if (enters(each) && !visit(each)) return false;
                continue;
            }
            const auto sooner = static_cast<std::size_t>(is_sooner(nodes_[each.children[1]], nodes_[each.children[0]]));
            for (const std::uint32_t child : {each.children[sooner ^ 1U], each.children[sooner]}) {
                stack[waiting] = child;
                waiting += static_cast<std::size_t>(enters(nodes_[child]));
            }
        }
        return true;
    }

    template <class Enters, class Visit>
    VICINITY_INLINE bool search(std::uint32_t root, const Enters& enters, Visit&& visit) const {
        return search(root, enters, visit, [](const node&, const node&) { return false; });
    }

private:
    /// Heights of siblings differ by one at most, so 2^32 nodes need fewer levels than this.
    static constexpr std::size_t most_levels = 48;

    static S girth(const aabb<S, N>& box) noexcept {
        const vec<S, N> size = box.upper - box.lower;
        return N == 2 ? size[0] + size[1] : size[0] + size[1] + size[N - 1];
    }

    [[nodiscard]] std::uint32_t closer_child(const node& parent, const aabb<S, N>& box) const noexcept {
        const auto cost = [&](std::size_t side) {
            const aabb<S, N>& own = nodes_[parent.children[side]].box;
            return std::pair(girth(hull(own, box)) - girth(own), girth(own));
        };
        return parent.children[cost(1) < cost(0) ? 1 : 0];
    }

    std::uint32_t& link_to(std::uint32_t child) noexcept {
        auto& children = nodes_[nodes_[child].parent].children;
        return children[children[1] == child ? 1 : 0];
    }

    [[nodiscard]] std::uint32_t sibling_of(std::uint32_t child) const noexcept {
        const auto& children = nodes_[nodes_[child].parent].children;
        return children[children[0] == child ? 1 : 0];
    }

    void replace(std::uint32_t& root, std::uint32_t old, std::uint32_t fresh) noexcept {
        (nodes_[old].parent == none ? root : link_to(old)) = fresh;
        nodes_[fresh].parent = nodes_[old].parent;
    }

    void refit(std::uint32_t number) noexcept {
        node& own = nodes_[number];
        const node& a = nodes_[own.children[0]];
        const node& b = nodes_[own.children[1]];
        own.box = hull(a.box, b.box);
        own.height = greater(a.height, b.height) + 1;
        own.rank = lesser(a.rank, b.rank);
    }

    void exchange(std::uint32_t a, std::uint32_t b) noexcept {
        std::swap(link_to(a), link_to(b));
        std::swap(nodes_[a].parent, nodes_[b].parent);
        refit(nodes_[a].parent);
        refit(nodes_[b].parent);
    }

    /// From a changed node up: restores the balance, and takes any exchange of cousins that makes the boxes smaller.
    void repair(std::uint32_t number) noexcept {
        for (; number != none; number = nodes_[number].parent) {
            auto [low, high] = nodes_[number].children;
            if (nodes_[low].height > nodes_[high].height) std::swap(low, high);
            if (nodes_[high].height > nodes_[low].height + 1) {
                const auto [first, second] = nodes_[high].children;
                exchange(nodes_[first].height >= nodes_[second].height ? first : second, low);
            }
            tighten(nodes_[number].children[0], nodes_[number].children[1]);
            refit(number);
        }
    }

    void tighten(std::uint32_t left, std::uint32_t right) noexcept {
        if (nodes_[left].height == 0 || nodes_[right].height == 0) return;
        const auto [stays, leaves] = nodes_[left].children;
        const auto is_level = [](std::uint32_t a, std::uint32_t b) { return a <= b + 1 && b <= a + 1; };
        S least = girth(nodes_[left].box) + girth(nodes_[right].box);
        std::uint32_t best = none;
        for (const std::uint32_t comes : nodes_[right].children) {
            const node &a = nodes_[stays], &b = nodes_[comes], &c = nodes_[leaves], &d = nodes_[sibling_of(comes)];
            const S cost = girth(hull(a.box, b.box)) + girth(hull(c.box, d.box));
            if (cost < least && is_level(a.height, b.height) && is_level(c.height, d.height) &&
                is_level(greater(a.height, b.height), greater(c.height, d.height))) {
                least = cost;
                best = comes;
            }
        }
        if (best != none) exchange(leaves, best);
    }

    record_pool<node> nodes_;
};

}  // namespace vicinity::detail
