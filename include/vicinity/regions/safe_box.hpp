// The box around an agent within which its answer cannot change. While it moves in there,
// one comparison is all it costs.
#pragma once

#include <vicinity/regions/searches.hpp>

namespace vicinity::detail {

/// Shrinks `safe`, which holds `p`, until it no longer touches `obstacle`, which does not.
/// It cuts across the widest gap.
template <scalar S, std::size_t N>
VICINITY_INLINE void keep_clear(aabb<S, N>& safe, const aabb<S, N>& obstacle, const vec<S, N>& p) noexcept {
    const vec<S, N> before = obstacle.lower - p;
    const vec<S, N> behind = p - obstacle.upper;
    S widest = 0;
    VICINITY_UNROLL
    for (std::size_t a = 0; a < N; ++a) widest = greater(widest, greater(before[a], behind[a]));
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

template <class Store>
class safe_box_builder {
    using S = typename Store::S;
    static constexpr std::size_t N = Store::N;

public:
    safe_box_builder(const Store& map, const vec<S, N>& p) noexcept : map_(map), p_(p) {}

    /// For a region that the agent is in. If only a margin holds it there, any step may matter.
    VICINITY_INLINE void stay_inside(std::uint32_t region, bool may_be_in_margin) {
        if (may_be_in_margin && !map_.covers(region, p_)) {
            box = hull(p_);
        } else {
            stay_on_this_side(region);
        }
    }

    VICINITY_INLINE void mind_children_of(std::uint32_t parent) {
        const auto& node = map_.nodes[parent];
        if (node.is_wide) return mind(map_.child_forest, node.child_index);
        for (const auto& child : map_.children[node.children]) {
            if (touches(child.bounds, box) != 0 && child.can_be_entered()) stay_on_this_side(child.region);
        }
    }

    void mind_members_of(std::uint32_t system) { mind(map_.member_forest, map_.links[system].member_index); }

    aabb<S, N> box = everywhere<S, N>;

private:
    /// In a pile of regions, testing the agent at every move is cheaper than minding them all.
    void mind(const box_forest<S, N>& forest, std::uint32_t root) {
        const auto holding = [&](std::uint32_t region) {
            if (map_.nodes[region].is_active) stay_on_this_side(region);
        };
        if (!forest.for_each_around(root, p_, box, holding,
                                    [&](const aabb<S, N>& obstacle) { keep_clear(box, obstacle, p_); })) {
            box = hull(p_);
        }
    }

    VICINITY_INLINE void stay_on_this_side(std::uint32_t region) {
        const auto& node = map_.nodes[region];
        if (touches(node.bounds, p_) == 0) return keep_clear(box, node.bounds, p_);
        box = intersection(box, node.fills_bounds ? node.bounds : inflated(hull(p_), clearance(region)));
    }

    /// Half the side of a cube that fits between the agent and the boundary, with room for rounding.
    [[nodiscard]] VICINITY_NOINLINE S clearance(std::uint32_t region) const {
        if (!map_.can_measure(region)) return 0;
        const S distance = lesser(map_.distance_to_boundary(region, p_), farthest<S>);
        const S rounding =
            product(largest_magnitude(p_) + finite_magnitude(map_.nodes[region].bounds), 16 * epsilon<S>);
        return greater(S{0}, product(distance, static_cast<S>(N == 2 ? 0.7 : 0.57)) - rounding);
    }

    const Store& map_;
    vec<S, N> p_;
};

}  // namespace vicinity::detail
