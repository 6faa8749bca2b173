// The region engine's calls that only read, bound to the tree's shapes. Its own searches and the audit are written on
// these. So is the tracker, which knows the tree through this, `safe_box_builder` and `batch_walk`, and sees no
// storage.
#pragma once

#include <vicinity/geometry/algorithms/view_queries.hpp>
#include <vicinity/regions/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class region_reader {
    using position = vec<S, N>;
    using point = std::array<S, N>;

public:
    region_reader(const region_source<S, N>& source) noexcept
        : tree_(source.engine.tree),
          log_(source.engine.log),
          name_paths_(source.engine.name_paths),
          shapes_(source.shapes) {}

    // Regions and their order

    [[nodiscard]] VICINITY_INLINE region_index parent_of(region_index region) const noexcept {
        return tree_.nodes[region].parent;
    }
    [[nodiscard]] VICINITY_INLINE region_index system_of(region_index region) const noexcept {
        return tree_.nodes[region].system;
    }
    [[nodiscard]] VICINITY_INLINE std::uint32_t depth_of(region_index region) const noexcept {
        return tree_.nodes[region].depth;
    }
    [[nodiscard]] VICINITY_INLINE bool is_enabled(region_index region) const noexcept {
        return tree_.nodes[region].is_enabled;
    }
    [[nodiscard]] VICINITY_INLINE bool is_active(region_index region) const noexcept {
        return tree_.nodes[region].is_active;
    }
    [[nodiscard]] std::uint32_t slot_count() const noexcept { return tree_.nodes.slot_count(); }
    [[nodiscard]] bool contains(region_handle region) const noexcept { return tree_.nodes.contains(region); }
    [[nodiscard]] VICINITY_INLINE region_handle handle_of(region_index region) const noexcept {
        return tree_.handle_of(region);
    }
    [[nodiscard]] VICINITY_INLINE bool is_system(region_index region) const noexcept { return tree_.is_system(region); }
    [[nodiscard]] const region_rank& rank_of(region_index region) const noexcept { return tree_.links[region].rank; }
    [[nodiscard]] bool is_outer(region_index a, region_index b) const noexcept { return tree_.is_outer(a, b); }

    void sort_outside_in(region_index* first, region_index* last) const {
        compact_sort(first, last, [&](region_index a, region_index b) { return is_outer(a, b); });
    }

    // History

    [[nodiscard]] history_mark now() const noexcept { return log_.now(); }
    [[nodiscard]] bool is_unchanged_since(const history_mark& then) const noexcept {
        return log_.is_unchanged_since(then);
    }

    /// Puts in `areas` all that is within `margin` of an edit since then, and calls `visit(region)` for the regions
    /// whose occupants are concerned wherever they are. Returns false if it cannot tell: then anything may have
    /// changed.
    template <class Visit>
    bool find_edits_since(const history_mark& then, S margin, edited_areas<S, N>& areas, const Visit& visit) const {
        areas.clear();
        return log_.for_each_since(then, [&](const region_edit<S, N>& edit) {
            if (edit.area != nowhere<S, N>) areas.add(inflated(edit.area, padded(margin)), edit.system);
            if (edit.region != no_region) visit(edit.region);
        });
    }

    [[nodiscard]] std::uint64_t lineage() const noexcept { return tree_.lineage; }
    [[nodiscard]] std::uint64_t additions() const noexcept { return tree_.additions; }
    [[nodiscard]] const name_path_index& name_paths() const noexcept { return name_paths_; }

    [[nodiscard]] std::uint64_t value_stamp_of(region_index region) const noexcept {
        return tree_.links[region].value_stamp;
    }

    [[nodiscard]] region_identity identity_of(region_index region) const noexcept {
        const region_links& own = tree_.links[region];
        const name_path names = name_paths_.unique(own.names) == region ? own.names : no_name_path;
        return {own.birth, own.value_stamp, names, own.fingerprint, own.value_set_at};
    }

    /// Whether a slot, which need not exist, still has the region of this birth.
    [[nodiscard]] bool still_has(region_index region, std::uint64_t birth) const noexcept {
        return region < slot_count() && tree_.nodes.is_alive(region) && tree_.links[region].birth == birth;
    }

    /// A moment by which to tell the regions that are added or edited later.
    [[nodiscard]] std::uint64_t sequence() const noexcept { return tree_.sequence; }
    [[nodiscard]] bool was_added_after(region_index region, std::uint64_t moment) const noexcept {
        return tree_.links[region].added_at > moment;
    }
    [[nodiscard]] bool was_edited_after(region_index region, std::uint64_t moment) const noexcept {
        return tree_.links[region].edited_at > moment;
    }

    // Shapes. These do not ask whether the region is active.

    [[nodiscard]] VICINITY_INLINE const aabb<S, N>& bounds_of(region_index region) const noexcept {
        return tree_.nodes[region].bounds;
    }

    /// Whether it is a box or a universe.
    [[nodiscard]] VICINITY_INLINE bool fills_bounds(region_index region) const noexcept {
        return tree_.nodes[region].fills_bounds;
    }

    [[nodiscard]] VICINITY_INLINE shape_view<S, N> shape_of(region_index region) const {
        return tree_.nodes[region].fills_bounds ? plain_shape_of(region) : shapes_.view_of(shapes_.shapes, region);
    }

    [[nodiscard]] VICINITY_INLINE bool covers(region_index region, const position& p) const {
        return touches(tree_.nodes[region].bounds, p) != 0 && covers_within_bounds(region, p);
    }
    [[nodiscard]] VICINITY_INLINE bool covers_within_bounds(region_index region, const position& p) const {
        return tree_.nodes[region].fills_bounds || shape_contains(region, p);
    }

    /// The same, and it shrinks `clearance`, which holds the point, until the answer is the same in all of it.
    [[nodiscard]] VICINITY_NOINLINE bool covers_with_clearance(region_index region, const position& p,
                                                               aabb<S, N>& clearance) const {
        const region_node<S, N>& node = tree_.nodes[region];
        VICINITY_ASSERT(holds(node.bounds, p) && holds(clearance, p));
        if (!node.fills_bounds) return contains_with_safe_box(shape_of(region), node.bounds, p, clearance);
        clearance = intersection(clearance, node.bounds);
        return true;
    }

    /// Zero if, and only if, it covers the point.
    [[nodiscard]] VICINITY_NOINLINE S distance_to(region_index region, const position& p) const {
        if (covers(region, p)) return 0;
        const region_node<S, N>& node = tree_.nodes[region];
        return distance_from_outside(node.fills_bounds ? 0 : distance_to_surface(shape_of(region), p), node.bounds, p);
    }

    [[nodiscard]] S distance_to_boundary(region_index region, const position& p) const {
        return vicinity::distance_to_boundary(shape_of(region), to_point<point>(p));
    }

    [[nodiscard]] S rounding_in(region_index region) const {
        return std::same_as<S, float> || tree_.nodes[region].fills_bounds ? 0 : rounding_of(shape_of(region));
    }

    /// Whether a ball touches the region. One with no radius is a point, and needs no distance.
    [[nodiscard]] VICINITY_NOINLINE bool is_touched(region_index region, const position& center, S radius) const {
        return radius > 0 ? distance_to(region, center) <= radius : covers(region, center);
    }

    // Searches

    /// Whether a child comes before the first of its siblings so far, which is usually `no_region`.
    [[nodiscard]] VICINITY_INLINE bool precedes(region_index child, region_index first) const noexcept {
        return first == no_region || rank_of(child) < rank_of(first);
    }

    /// The first child, in order, that a walk may enter and that contains the point; or `no_region`.
    [[nodiscard]] VICINITY_INLINE region_index first_child_at(region_index parent, const position& p) const {
        if (tree_.nodes[parent].is_wide) return first_of_many_at(parent, p);
        const auto packets = tree_.packets_of(parent);
        std::uint32_t holding = 0;  // A bit for each child.
        for (std::uint32_t i = 0; i < packets.size(); ++i)
            holding |= touches(packets[i].boxes.all(), broadcast(p)) << i * lane_count;
        region_index first = no_region;
        for (; holding != 0; holding &= holding - 1) {
            const region_index child{
                packets[lowest_bit(holding) / lane_count].children[lowest_bit(holding) % lane_count]};
            if (precedes(child, first) && covers_within_bounds(child, p)) first = child;
        }
        return first;
    }

    /// The walk to a best container: up while `stays_in(region)` is false, but never out of a coordinate system, and
    /// then down through `first_child(region)`.
    template <class StaysIn, class FirstChild>
    [[nodiscard]] VICINITY_INLINE region_index walk_from(region_index region, const StaysIn& stays_in,
                                                         const FirstChild& first_child) const {
        for (; !stays_in(region); region = tree_.nodes[region].parent) {
            if (is_system(region)) return no_region;
        }
        for (region_index child = region; child != no_region; child = first_child(region)) region = child;
        return region;
    }

    /// See `hierarchy`.
    template <class... Arguments>
    VICINITY_INLINE bool search_children(region_index parent, const aabb<S, N>& window,
                                         const Arguments&... rest) const {
        return tree_.search_children(parent, window, rest...);
    }
    template <class... Arguments>
    VICINITY_INLINE bool search_members(region_index system, const aabb<S, N>& window, const Arguments&... rest) const {
        return tree_.search_members(system, window, rest...);
    }

    /// Calls `visit(region)` for each active region below a coordinate system that a ball touches, in no order.
    template <class Visit>
    void for_each_member_touching(region_index system, const position& center, S radius, const Visit& visit) const {
        search_members(
            system, radius > 0 ? inflated(hull(center), padded(radius)) : hull(center), [&](region_index region) {
                if (radius > 0 ? distance_to(region, center) <= radius : covers_within_bounds(region, center))
                    visit(region);
                return true;
            });
    }

private:
    template <scalar, std::size_t>
    friend class batch_walk;
    template <scalar, std::size_t>
    friend class safe_box_builder;

    [[nodiscard]] shape_view<S, N> plain_shape_of(region_index region) const noexcept {
        if (tree_.links[region].is_universe) return universe{};
        return to_box<point>(tree_.nodes[region].bounds);
    }

    [[nodiscard]] VICINITY_NOINLINE bool shape_contains(region_index region, position p) const {
        return shapes_.view_of(shapes_.shapes, region).contains(to_point<point>(p));
    }

    [[nodiscard]] VICINITY_NOINLINE region_index first_of_many_at(region_index parent, const position& p) const {
        region_index first = no_region;
        const auto could_be_first = [&](const aabb<S, N>& /*bounds*/, const region_rank& rank) {
            return first == no_region || rank < rank_of(first);
        };
        const auto try_child = [&](std::uint32_t child, const aabb<S, N>& /*bounds*/) {
            if (covers_within_bounds(region_index{child}, p)) first = region_index{child};
            return true;
        };
        tree_.child_index.search(tree_.nodes[parent].child_tree, hull(p), could_be_first, try_child,
                                 [](const aabb<S, N>& /*bounds*/, const region_rank& rank) { return rank; });
        return first;
    }

    const hierarchy<S, N>& tree_;
    const history_log<region_edit<S, N>>& log_;
    const name_path_index& name_paths_;
    shape_source<S, N> shapes_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
