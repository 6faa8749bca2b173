// The box around an agent within which its answer cannot change. While it moves in there, one comparison is all it
// costs.
#pragma once

#include <vicinity/regions/searches.hpp>

namespace vicinity::detail {

/// Shrinks `safe`, which holds `p`, until it no longer touches `obstacle`, which does not. It cuts across the widest
/// gap.
template <scalar S, std::size_t N>
VICINITY_INLINE void keep_clear(aabb<S, N>& safe, const aabb<S, N>& obstacle, const vec<S, N>& p) noexcept {
    const vec<S, N> gap = nearest_in(obstacle, p) - p;
    std::size_t axis = std::abs(gap[1]) > std::abs(gap[0]) ? 1 : 0;
    if (N == 3 && std::abs(gap[N - 1]) > std::abs(gap[axis])) axis = N - 1;
    const auto step_from = [](S face) { return product(std::abs(face), epsilon<S>) + padded(S{0}); };
    if (gap[axis] > 0) {
        safe.upper[axis] = clamped(obstacle.lower[axis] - step_from(obstacle.lower[axis]), p[axis], safe.upper[axis]);
    } else {
        safe.lower[axis] = clamped(obstacle.upper[axis] + step_from(obstacle.upper[axis]), safe.lower[axis], p[axis]);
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
        if (map_.nodes[parent].children.size != 0)
            mind([&](const auto&... how) { return map_.search_children(parent, how...); });
    }

    void mind_members_of(std::uint32_t system) {
        mind([&](const auto&... how) { return map_.search_members(system, how...); });
    }

    aabb<S, N> box = everywhere<S, N>;

private:
    /// In a pile of regions, testing the agent at every move is cheaper than minding them all.
    static constexpr int most_regions = 64;

    template <class Search>
    void mind(const Search& search) {
        int left = most_regions;
        const bool is_complete =
            search([&](const aabb<S, N>& bounds, const region_rank&) { return touches(bounds, box) != 0; },
                   [&](std::uint32_t region) {
                       stay_on_this_side(region);
                       return --left > 0;
                   },
                   [&](const aabb<S, N>& bounds, const region_rank&) { return distance_squared(p_, bounds); });
        if (!is_complete) box = hull(p_);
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
