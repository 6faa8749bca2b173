// A *safe box* around an agent, within which its answer cannot change. While it moves in there, one comparison is all
// that it costs.
//
// The answer changes only where the agent crosses the border of a region that its policy asks about. So the box starts
// as all of space, and is cut back for each of those. A region whose bounds do not hold the agent takes one cut, across
// the widest gap between the two. One whose bounds do is asked for the agent's clearance from its border.
#pragma once

#include <vicinity/regions/algorithms/reader.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Shrinks `safe`, which holds `p`, until it no longer touches `obstacle`, which does not.
/// It cuts across the widest gap.
template <scalar S, std::size_t N>
VICINITY_INLINE void keep_clear(aabb<S, N>& safe, const aabb<S, N>& obstacle, const vec<S, N>& p) noexcept {
    const vec<S, N> before = obstacle.lower - p;
    const vec<S, N> behind = p - obstacle.upper;
    S widest = 0;
    VICINITY_UNROLL
    for (std::size_t a = 0; a < N; ++a) widest = greater(widest, greater(before[a], behind[a]));
    // Boxes are closed, so the cut must be at least one last digit short of the face.
    const auto step_from = [](S face) { return product(std::abs(face), epsilon<S>) + padded(S{0}); };
    // Which side it is cannot be predicted, so every side is worked out and chosen between.
    VICINITY_UNROLL
    for (std::size_t a = 0; a < N; ++a) {
        const S uppers[2] = {safe.upper[a],
                             clamped(obstacle.lower[a] - step_from(obstacle.lower[a]), p[a], safe.upper[a])};
        const S lowers[2] = {safe.lower[a],
                             clamped(obstacle.upper[a] + step_from(obstacle.upper[a]), safe.lower[a], p[a])};
        safe.upper[a] = uppers[at_most(widest, before[a])];
        safe.lower[a] = lowers[at_most(widest, behind[a])];
    }
}

/// The same for those of eight boxes that do not hold `p`.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void keep_clear(aabb<S, N>& result, const box_packet<S, N>& obstacles, const vec<S, N> p) noexcept {
    aabb<S, N> safe = result;  // A copy stays in registers.
    for (lane_mask rest = ~touches(obstacles.all(), broadcast(p));
         (rest &= touches(broadcast(safe), obstacles.all())) != 0; rest &= rest - 1) {
        keep_clear(safe, obstacles.at(lowest_bit(rest)), p);
    }
    result = safe;
}

/// Starts with all of space, and cuts it back for each region that could change the agent's answer.
template <scalar S, std::size_t N>
class safe_box_builder {
public:
    safe_box_builder(const region_reader<S, N>& map, const vec<S, N>& p, S radius) noexcept
        : map_(map), tree_(map.tree_), p_(p), radius_(radius) {}

    /// For a region that the agent is in. If only a margin keeps it there, any step may matter.
    void allow_for_margin(region_index region) {
        if (!map_.is_touched(region, p_, radius_)) box = hull(p_);
    }

    /// Cuts it back until the agent touches the region everywhere in it, or nowhere.
    VICINITY_NOINLINE void stay_on_this_side(region_index region) {
        const aabb<S, N>& bounds = map_.bounds_of(region);
        if (radius_ == 0) {
            if (holds(bounds, p_)) static_cast<void>(map_.covers_with_clearance(region, p_, box));
            return;
        }
        const S magnitude = largest_magnitude(p_) + finite_magnitude(bounds) + radius_;
        aabb<S, N> inside = everywhere<S, N>;
        const bool has_center = holds(bounds, p_) && map_.covers_with_clearance(region, p_, inside);
        const S slack =
            (has_center ? radius_ : std::abs(map_.distance_to(region, p_) - radius_)) - map_.rounding_in(region);
        box = intersection(box, inflated(has_center ? inside : hull(p_), half_cube_in_ball<N>(slack, magnitude)));
    }

    VICINITY_NOINLINE void allow_for_children_of(region_index parent) {
        if (tree_.nodes[parent].is_wide) return allow_for_tree(tree_.child_index, tree_.nodes[parent].child_tree);
        for (const child_packet<S, N>& each : tree_.packets_of(parent)) {
            allow_for_reached(each);
            keep_clear_of_rest(each);
        }
    }

    void allow_for_members_of(region_index system) {
        allow_for_tree(tree_.member_index, tree_.links[system].member_tree);
    }

    aabb<S, N> box = everywhere<S, N>;

private:
    /// Where the agent's center must be for its body to reach each of eight boxes.
    [[nodiscard]] VICINITY_INLINE const box_packet<S, N>& reach_of(const child_packet<S, N>& packet) noexcept {
        return radius_ == 0 ? packet.boxes : grown(packet.boxes);
    }

    VICINITY_NOINLINE const box_packet<S, N>& grown(const box_packet<S, N>& boxes) noexcept {
        const S amount = padded(radius_);
        for (std::size_t i = 0; i < N * lane_count; ++i) {
            grown_.lower.coordinates[i] = boxes.lower.coordinates[i] - amount;
            grown_.upper.coordinates[i] = boxes.upper.coordinates[i] + amount;
        }
        return grown_;
    }

    VICINITY_NOINLINE void allow_for_reached(const child_packet<S, N>& regions) {
        for (lane_mask rest = touches(reach_of(regions).all(), broadcast(p_)); rest != 0; rest &= rest - 1) {
            const region_index region{regions.children[lowest_bit(rest)]};
            if (map_.is_active(region)) stay_on_this_side(region);
        }
    }

    void keep_clear_of_rest(const child_packet<S, N>& packet) { keep_clear(box, reach_of(packet), p_); }

    /// Opens only the nodes that the agent reaches, and keeps clear of the others as wholes.
    VICINITY_NOINLINE void allow_for_tree(const r_tree_pool<S, N>& trees, std::uint32_t root) {
        constexpr std::size_t most_nodes = 48;
        std::uint32_t opened[most_nodes + lane_count];
        opened[0] = root;
        std::uint32_t* end = opened + (root != none ? 1 : 0);
        for (const std::uint32_t* next = opened; next != end; ++next) {
            // In a pile of regions, testing the agent at every move is cheaper than allowing for them all.
            if (end > opened + most_nodes) {
                box = hull(p_);
                return;
            }
            const r_tree_node<S, N>& node = trees[*next];
            if (node.level == 0) {
                allow_for_reached(node);
            } else {
                end = append_chosen(end, touches(reach_of(node).all(), broadcast(p_)), node.children);
            }
        }
        while (end != opened) keep_clear_of_rest(trees[*--end]);
    }

    const region_reader<S, N>& map_;
    const hierarchy<S, N>& tree_;
    vec<S, N> p_;
    S radius_;
    box_packet<S, N> grown_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
