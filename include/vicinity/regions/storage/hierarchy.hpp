// The links between regions and the indexes over their bounds: all of a region tree but its shapes and values.
#pragma once

#include <vicinity/containers/list_pool.hpp>
#include <vicinity/containers/scratch.hpp>
#include <vicinity/core/flow.hpp>
#include <vicinity/regions/storage/name_paths.hpp>
#include <vicinity/regions/storage/r_tree_pool.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// What a walk reads.
template <scalar S, std::size_t N>
struct region_node {
    aabb<S, N> bounds = everywhere<S, N>;
    region_index parent = no_region;
    region_index system = root_index;  // Itself, if it is one.
    std::uint32_t depth = 0;
    list_ref children{};              // In no order. `size` counts children; `first` and `capacity` count packets.
    std::uint32_t child_tree = none;  // The root of the R-tree over its children.
    bool is_wide = false;             // It has had too many children to scan, and so has that tree.
    bool fills_bounds = true;         // A box or a universe, so the shape need not be asked.
    bool is_enabled = true;
    bool is_active = true;  // It and all its ancestors are enabled.
};

/// What only edits and ties read.
struct region_links {
    region_rank rank{};
    // When things last happened to it, by the tree's `sequence`. The rank has when it got its parent.
    std::uint64_t added_at = 0;
    std::uint64_t edited_at = 0;
    std::uint64_t value_set_at = 0;
    std::uint64_t birth = 0;         // Tells it from a region with the same handle in another history.
    std::uint64_t value_stamp = 0;   // Changes with its value.
    std::uint64_t fingerprint = 0;   // Of the shape and the name that it was added with. It never changes.
    name_path names = no_name_path;  // Without a name of its own, it has its parent's.
    std::uint32_t place_in_parent = 0;
    std::uint32_t packed_width = 0;    // The fewest children that it has had since their index was last packed.
    std::uint32_t member_tree = none;  // For a system, the root of an R-tree over all its regions.
    region_index jump = root_index;    // An ancestor, chosen so that any other is a logarithmic number of steps away.
    bool is_universe = true;
};

/// What a tracker remembers of a region, to tell it from another with the same handle.
struct region_identity {
    // Within a process
    std::uint64_t birth = 0;
    std::uint64_t value_stamp = 0;

    // Across a save
    name_path names = no_name_path;  // Only if it has a name, and no other region has the same path.
    std::uint64_t fingerprint = 0;   // Zero if it came from a snapshot of format 1.
    std::uint64_t value_set_at = 0;
};

template <scalar S, std::size_t N>
class hierarchy {
public:
    using node = region_node<S, N>;
    explicit hierarchy(memory* resource) noexcept
        : nodes(resource),
          links(resource),
          children(resource),
          child_index(resource),
          member_index(resource),
          entries_(resource) {}
    static void parts(auto list) {
        list(&hierarchy::nodes, &hierarchy::links, &hierarchy::children, &hierarchy::child_index,
             &hierarchy::member_index, &hierarchy::entries_);
    }

    [[nodiscard]] VICINITY_INLINE bool is_system(region_index region) const noexcept {
        return nodes[region].system == region;
    }

    /// Null for `no_region`.
    [[nodiscard]] VICINITY_INLINE region_handle handle_of(region_index region) const noexcept {
        return region == no_region ? region_handle{} : nodes.handle_of(region);
    }

    [[nodiscard]] region_index child_of(region_index parent, std::uint32_t place) const noexcept {
        VICINITY_ASSERT(place < nodes[parent].children.size);
        return region_index{children[nodes[parent].children.first + place / lane_count].children[place % lane_count]};
    }

    /// A child that no walk enters is vacant here: a coordinate system, or a disabled one.
    [[nodiscard]] VICINITY_INLINE slice<const child_packet<S, N>> packets_of(region_index parent) const noexcept {
        const list_ref& list = nodes[parent].children;
        return {children.data() + list.first, (list.size + lane_count - 1) / lane_count};
    }

    /// The outer one first; then as siblings are ordered.
    [[nodiscard]] bool is_outer(region_index a, region_index b) const noexcept {
        return nodes[a].depth != nodes[b].depth ? nodes[a].depth < nodes[b].depth : links[a].rank < links[b].rank;
    }

    [[nodiscard]] bool is_within(region_index region, region_index ancestor) const noexcept {
        const std::uint32_t depth = nodes[ancestor].depth;
        while (nodes[region].depth > depth) {
            region = nodes[links[region].jump].depth >= depth ? links[region].jump : nodes[region].parent;
        }
        return region == ancestor;
    }

    /// One step of a walk over a subtree, in which parents come before children. It needs no stack. `no_region` follows
    /// the last.
    [[nodiscard]] VICINITY_NOINLINE region_index next_in_subtree(region_index top, region_index region,
                                                                 bool goes_below = true) const noexcept {
        if (goes_below && nodes[region].children.size != 0) return child_of(region, 0);
        for (; region != top; region = nodes[region].parent) {
            const std::uint32_t place = links[region].place_in_parent + 1;
            if (place != nodes[nodes[region].parent].children.size) return child_of(nodes[region].parent, place);
        }
        return no_region;
    }

    /// The same for the part of a subtree that shares its top's coordinates.
    [[nodiscard]] region_index next_in_coordinates(region_index top, region_index region) const noexcept {
        region = next_in_subtree(top, region);
        while (region != no_region && is_system(region)) region = next_in_subtree(top, region, false);
        return region;
    }

    /// Visits the children that a walk may enter, as `r_tree_pool::search` does.
    template <class Visit, class Enters = accept_all, class Order = any_order>
    VICINITY_INLINE bool search_children(region_index parent, const aabb<S, N>& window, Visit&& visit,
                                         const Enters& enters = {}, const Order& order = {}) const {
        const auto visit_item = [&](std::uint32_t item, const aabb<S, N>& /*bounds*/) {
            return visit(region_index{item});
        };
        if (nodes[parent].is_wide) {
            return child_index.search(nodes[parent].child_tree, window, enters, visit_item, order);
        }
        for (const child_packet<S, N>& each : packets_of(parent)) {
            for (lane_mask rest = touches(broadcast(window), each.boxes.all()); rest != 0; rest &= rest - 1) {
                const region_index child{each.children[lowest_bit(rest)]};
                if (enters(each.boxes.at(lowest_bit(rest)), links[child].rank) && !visit(child)) return false;
            }
        }
        return true;
    }

    /// The same for all the active regions below a coordinate system and in it.
    template <class Visit, class Enters = accept_all>
    bool search_members(region_index system, const aabb<S, N>& window, Visit&& visit, const Enters& enters = {}) const {
        const auto visit_item = [&](std::uint32_t item, const aabb<S, N>& /*bounds*/) {
            return !nodes[item].is_active || visit(region_index{item});
        };
        return member_index.search(links[system].member_tree, window, enters, visit_item, any_order{});
    }

    /// After this, `reindex` cannot fail.
    void make_room_to_reindex() {
        child_index.reserve_more(1, links.size());
        member_index.reserve_more(1, links.size());
    }

    /// After this, `attach` cannot fail.
    void make_room_under(region_index parent) {
        list_ref& list = nodes[parent].children;
        const std::uint32_t width = list.size + 1;
        if (width > list.capacity * lane_count) relocate(list, greater(2 * list.capacity, 1U));
        if (nodes[parent].is_wide && width > links[parent].packed_width + links[parent].packed_width / 4) {
            repack(parent);
        }
        // The child that makes a parent wide brings all its siblings into the new R-tree.
        if (width == most_unindexed + 1) child_index.reserve_more(width, links.size());
        make_room_to_reindex();
    }

    void attach(region_index region, region_index parent) {
        nodes[region].parent = parent;
        links[region].rank.sequence = ++sequence;
        const std::uint32_t place = links[region].place_in_parent = nodes[parent].children.size++;
        child_packet<S, N>& packet = packet_at(parent, place);
        packet.children[place % lane_count] = region;
        for (std::uint32_t lane = place % lane_count; lane < lane_count; ++lane) packet.boxes.vacate(lane);
        if (!nodes[parent].is_wide && nodes[parent].children.size > most_unindexed) {
            nodes[parent].is_wide = true;
            for (std::uint32_t i = 0; i <= place; ++i) show_to_parent(child_of(parent, i));
        } else {
            show_to_parent(region);
        }
        for (region_index below = region; below != no_region; below = next_in_subtree(region, below)) inherit(below);
        show_to_system(region);
    }

    void detach(region_index region) noexcept {
        unindex(region);
        const region_index parent = nodes[region].parent;
        const std::uint32_t hole = links[region].place_in_parent;
        const std::uint32_t last = nodes[parent].children.size - 1;
        const region_index filler = child_of(parent, last);
        nodes[parent].children.size = last;
        packet_at(parent, hole).children[hole % lane_count] = filler;
        packet_at(parent, hole).boxes.set(hole % lane_count, packet_at(parent, last).boxes.at(last % lane_count));
        packet_at(parent, last).boxes.vacate(last % lane_count);
        links[filler].place_in_parent = hole;
        links[parent].packed_width = lesser(links[parent].packed_width, last);
        trim(nodes[parent].children);
    }

    /// After its bounds, rank or being enabled has changed.
    void reindex(region_index region) {
        unindex(region);
        show_to_parent(region);
        show_to_system(region);
    }

    void set_enabled(region_index region, bool is_enabled) {
        nodes[region].is_enabled = is_enabled;
        reindex(region);
        for (region_index below = region; below != no_region;) {
            const bool is_active = nodes[below].is_enabled && nodes[nodes[below].parent].is_active;
            below = next_in_subtree(region, below, std::exchange(nodes[below].is_active, is_active) != is_active);
        }
    }

    /// Tells its parent of its new bounds, in place. This suits a region whose siblings all move with it.
    void refit_in_parent(region_index region) noexcept {
        show_in_packet(region);
        child_index.refit(region, nodes[region].bounds);
    }

    /// After all the regions of a coordinate system have moved alike. Its R-trees are as good as they were.
    void refit_system(region_index system, function_ref<aabb<S, N>(region_index)> bounds_of) {
        if (system != root_index) nodes[system].bounds = bounds_of(system);
        for (region_index region = system; (region = next_in_coordinates(system, region)) != no_region;) {
            nodes[region].bounds = bounds_of(region);
            show_in_packet(region);
        }
        const auto box_of = [&](std::uint32_t region) { return nodes[region].bounds; };
        for (region_index region = system; region != no_region; region = next_in_coordinates(system, region))
            child_index.refit_all(nodes[region].child_tree, box_of);
        member_index.refit_all(links[system].member_tree, box_of);
    }

    /// Finds it a new place in its system's R-tree, for which there must be room.
    void reindex_in_system(region_index region) {
        member_index.remove(links[nodes[region].system].member_tree, region);
        show_to_system(region);
    }

    slot_table<region_handle, node> nodes;
    buffer<region_links> links;
    list_pool<child_packet<S, N>> children;
    r_tree_pool<S, N> child_index;
    r_tree_pool<S, N> member_index;
    std::uint64_t sequence = 0;              // The tree's clock: each edit advances it.
    std::uint64_t additions = 1;             // How many regions it has ever had.
    std::uint64_t lineage = unique_stamp();  // Its copies share this, and births can be compared only among them.

    /// Up to here a scan of the children's bounds beats an index.
    static constexpr std::uint32_t most_unindexed = 16;

private:
    child_packet<S, N>& packet_at(region_index parent, std::uint32_t place) noexcept {
        return children[nodes[parent].children.first + place / lane_count];
    }

    void relocate(list_ref& list, std::uint32_t capacity) {
        const std::uint32_t first = children.take(capacity);
        copy_elements(children.data() + list.first, lesser(list.capacity, capacity), &children[first]);
        children.give_back(list.first, list.capacity);
        list = {first, capacity, list.size};
    }

    /// A list that is three quarters empty moves to a smaller block, so that the next parent of a crowd can have this
    /// one. It takes only a block that is free, since a removal must not allocate.
    void trim(list_ref& list) noexcept {
        if (list.capacity < 4 || 4 * list.size > list.capacity * lane_count) return;
        for (std::uint32_t capacity = list.capacity / 2; capacity != 0 && capacity * lane_count >= list.size;
             capacity /= 2) {
            if (children.has_free(capacity)) return relocate(list, capacity);
        }
    }

    void repack(region_index parent) {
        entries_.clear();
        entries_.reserve(nodes[parent].children.size);
        for (std::uint32_t place = 0; place < nodes[parent].children.size; ++place) {
            const region_index child = child_of(parent, place);
            if (can_be_entered(child)) entries_.append(nodes[child].bounds, child, links[child].rank);
        }
        child_index.repack(nodes[parent].child_tree, entries_);
        links[parent].packed_width = nodes[parent].children.size;
    }

    [[nodiscard]] bool can_be_entered(region_index region) const noexcept {
        return nodes[region].is_enabled && !is_system(region);
    }

    /// Takes over from its parent its depth, whether it is active, and its jump. These are Myers's skew-binary jumps:
    /// where the parent's jump and the one after it are equally long, the child's spans both.
    void inherit(region_index region) noexcept {
        const region_index parent = nodes[region].parent;
        const region_index once = links[parent].jump;
        const region_index twice = links[once].jump;
        links[region].jump =
            nodes[parent].depth - nodes[once].depth == nodes[once].depth - nodes[twice].depth ? twice : parent;
        nodes[region].depth = nodes[parent].depth + 1;
        nodes[region].is_active = nodes[region].is_enabled && nodes[parent].is_active;
    }

    void show_in_packet(region_index region) noexcept {
        const std::uint32_t place = links[region].place_in_parent;
        packet_at(nodes[region].parent, place)
            .boxes.set(place % lane_count, can_be_entered(region) ? nodes[region].bounds : hull(vacant_point<S, N>));
    }

    VICINITY_NOINLINE void show_to_parent(region_index region) {
        show_in_packet(region);
        if (node& parent = nodes[nodes[region].parent]; parent.is_wide && can_be_entered(region)) {
            child_index.insert(parent.child_tree, nodes[region].bounds, region, links[region].rank);
        }
    }

    void show_to_system(region_index region) {
        if (is_system(region)) return;
        member_index.insert(links[nodes[region].system].member_tree, nodes[region].bounds, region, links[region].rank);
    }

    void unindex(region_index region) noexcept {
        child_index.remove(nodes[nodes[region].parent].child_tree, region);
        member_index.remove(links[nodes[region].system].member_tree, region);
    }

    scratch<typename r_tree_pool<S, N>::entry> entries_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
