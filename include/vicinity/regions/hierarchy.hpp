// The links between regions and the indexes over their bounds: all of a region tree but its shapes and values.
#pragma once

#include <vicinity/core/flow.hpp>
#include <vicinity/core/list_pool.hpp>
#include <vicinity/regions/box_forest.hpp>

namespace vicinity::detail {

inline constexpr std::uint32_t root_index = 0;

/// What a walk reads.
template <scalar S, std::size_t N>
struct region_node {
    aabb<S, N> bounds = everywhere<S, N>;
    std::uint32_t parent = none;
    std::uint32_t system = root_index;  // Itself, if it is one.
    std::uint32_t depth = 0;
    list_ref children{};               // In no order.
    std::uint32_t child_index = none;  // If it is wide.
    bool is_wide = false;
    bool fills_bounds = true;  // A box or a universe, so the shape need not be asked.
    bool is_enabled = true;
    bool is_active = true;  // It and all its ancestors are enabled.
};

/// What only edits and ties read.
struct region_links {
    region_rank rank{};
    std::uint64_t first_sequence = 0;  // Reparenting gives the rank a new one.
    std::uint64_t birth = 0;           // Tells it from a region with the same handle in another history.
    std::uint64_t value_stamp = 0;     // Changes with its value.
    std::uint32_t place_in_parent = 0;
    std::uint32_t member_index = none;  // For a system: over all its regions, which finds those that overhang too.
    std::uint32_t jump = root_index;    // An ancestor, chosen so that any other is a logarithmic number of steps away.
};

template <scalar S, std::size_t N>
class hierarchy {
public:
    using node = region_node<S, N>;
    /// The bounds are `nowhere` for a child that no walk enters: a coordinate system, or a disabled one.
    struct child {
        aabb<S, N> bounds;
        std::uint32_t region;

        [[nodiscard]] bool can_be_entered() const noexcept { return bounds.lower[0] <= bounds.upper[0]; }
    };

    explicit hierarchy(memory* resource) noexcept
        : nodes(resource), links(resource), children(resource), child_forest(resource), member_forest(resource) {}
    static void parts(auto list) {
        list(&hierarchy::nodes, &hierarchy::links, &hierarchy::children, &hierarchy::child_forest,
             &hierarchy::member_forest);
    }

    [[nodiscard]] VICINITY_INLINE bool is_system(std::uint32_t region) const noexcept {
        return nodes[region].system == region;
    }

    /// The outer one first; then as siblings are ordered.
    [[nodiscard]] bool is_outer(std::uint32_t a, std::uint32_t b) const noexcept {
        return nodes[a].depth != nodes[b].depth ? nodes[a].depth < nodes[b].depth : links[a].rank < links[b].rank;
    }

    [[nodiscard]] bool is_within(std::uint32_t region, std::uint32_t ancestor) const noexcept {
        const std::uint32_t depth = nodes[ancestor].depth;
        while (nodes[region].depth > depth) {
            region = nodes[links[region].jump].depth >= depth ? links[region].jump : nodes[region].parent;
        }
        return region == ancestor;
    }

    /// Parents before children, with no stack. `enter(region)` returns whether to go below it.
    template <class Enter>
    void for_each_in_subtree(std::uint32_t top, const Enter& enter) const {
        for (std::uint32_t region = top;;) {
            if (enter(region) && nodes[region].children.size != 0) {
                region = children[nodes[region].children][0].region;
                continue;
            }
            while (region != top && links[region].place_in_parent + 1 == nodes[nodes[region].parent].children.size) {
                region = nodes[region].parent;
            }
            if (region == top) return;
            region = children[nodes[nodes[region].parent].children][links[region].place_in_parent + 1].region;
        }
    }

    /// The same for the part of a subtree that shares its top's coordinates.
    template <class Visit>
    void for_each_in_coordinates_of(std::uint32_t top, const Visit& visit) const {
        for_each_in_subtree(top, [&](std::uint32_t region) {
            if (region != top && is_system(region)) return false;
            visit(region);
            return true;
        });
    }

    /// Visits the children that a walk may enter, as `box_forest::search` does.
    template <class Visit, class Enters = accept_all, class Order = any_order>
    VICINITY_INLINE bool search_children(std::uint32_t parent, const aabb<S, N>& window, Visit&& visit,
                                         const Enters& enters = {}, const Order& order = {}) const {
        const auto visit_item = [&](std::uint32_t region, const aabb<S, N>& /*bounds*/) { return visit(region); };
        if (nodes[parent].is_wide) {
            return child_forest.search(nodes[parent].child_index, window, enters, visit_item, order);
        }
        const std::span<const child> all = children[nodes[parent].children];
        return std::all_of(all.begin(), all.end(), [&](const child& each) {
            return touches(each.bounds, window) == 0 || !each.can_be_entered() ||
                   !enters(each.bounds, links[each.region].rank) || visit(each.region);
        });
    }

    /// The same for all the active regions below a coordinate system and in it.
    template <class Visit, class Enters = accept_all>
    bool search_members(std::uint32_t system, const aabb<S, N>& window, Visit&& visit,
                        const Enters& enters = {}) const {
        const auto visit_item = [&](std::uint32_t region, const aabb<S, N>& /*bounds*/) {
            return !nodes[region].is_active || visit(region);
        };
        return member_forest.search(links[system].member_index, window, enters, visit_item, any_order{});
    }

    /// After this, `reindex` cannot fail for `count` regions.
    void make_room_to_reindex(std::size_t count) {
        child_forest.reserve_more(count, links.size());
        member_forest.reserve_more(count, links.size());
    }

    /// After this, `attach` cannot fail.
    void make_room_under(std::uint32_t parent) {
        const std::uint32_t width = nodes[parent].children.size + 1;
        children.reserve(nodes[parent].children, width);
        make_room_to_reindex(width == most_unindexed + 1 ? width : 1);
    }

    void attach(std::uint32_t region, std::uint32_t parent) {
        nodes[region].parent = parent;
        links[region].rank.sequence = ++sequence;
        links[region].place_in_parent = nodes[parent].children.size;
        children.push_back(nodes[parent].children, {nowhere<S, N>, region});
        if (!nodes[parent].is_wide && nodes[parent].children.size > most_unindexed) {
            nodes[parent].is_wide = true;
            for (const child& each : children[nodes[parent].children]) show_to_parent(each.region);
        } else {
            show_to_parent(region);
        }
        for_each_in_subtree(region, [&](std::uint32_t below) {
            inherit(below);
            return true;
        });
        show_to_system(region);
    }

    void detach(std::uint32_t region) noexcept {
        unindex(region);
        list_ref& siblings = nodes[nodes[region].parent].children;
        const child last = children[siblings].back();
        children[siblings][links[region].place_in_parent] = last;
        links[last.region].place_in_parent = links[region].place_in_parent;
        --siblings.size;
    }

    /// After its bounds, rank or being enabled has changed.
    void reindex(std::uint32_t region) {
        unindex(region);
        show_to_parent(region);
        show_to_system(region);
    }

    void set_enabled(std::uint32_t region, bool is_enabled) {
        nodes[region].is_enabled = is_enabled;
        reindex(region);
        for_each_in_subtree(region, [&](std::uint32_t below) {
            const bool is_active = nodes[below].is_enabled && nodes[nodes[below].parent].is_active;
            return std::exchange(nodes[below].is_active, is_active) != is_active;
        });
    }

    slot_table<region_handle, node> nodes;
    buffer<region_links> links;
    list_pool<child> children;
    box_forest<S, N> child_forest;
    box_forest<S, N> member_forest;
    std::uint64_t sequence = 0;

    /// Up to here a scan of the children's bounds beats an index.
    static constexpr std::uint32_t most_unindexed = 16;

private:
    void inherit(std::uint32_t region) noexcept {
        const std::uint32_t parent = nodes[region].parent;
        const std::uint32_t once = links[parent].jump;
        const std::uint32_t twice = links[once].jump;
        links[region].jump =
            nodes[parent].depth - nodes[once].depth == nodes[once].depth - nodes[twice].depth ? twice : parent;
        nodes[region].depth = nodes[parent].depth + 1;
        nodes[region].is_active = nodes[region].is_enabled && nodes[parent].is_active;
    }

    void show_to_parent(std::uint32_t region) {
        node& parent = nodes[nodes[region].parent];
        const bool can_enter = nodes[region].is_enabled && !is_system(region);
        children[parent.children][links[region].place_in_parent].bounds =
            can_enter ? nodes[region].bounds : nowhere<S, N>;
        if (can_enter && parent.is_wide) {
            child_forest.insert(parent.child_index, nodes[region].bounds, region, links[region].rank);
        }
    }

    void show_to_system(std::uint32_t region) {
        if (is_system(region)) return;
        member_forest.insert(links[nodes[region].system].member_index, nodes[region].bounds, region,
                             links[region].rank);
    }

    void unindex(std::uint32_t region) noexcept {
        child_forest.remove(nodes[nodes[region].parent].child_index, region);
        member_forest.remove(links[nodes[region].system].member_index, region);
    }
};

}  // namespace vicinity::detail
