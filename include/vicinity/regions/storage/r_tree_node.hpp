// One node of an R-tree: up to eight boxes, one array per coordinate.
#pragma once

#include <vicinity/containers/compact_sort.hpp>
#include <vicinity/core/slice.hpp>
#include <vicinity/geometry/packets.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The order of siblings: the lower rank comes first.
struct region_rank {
    int priority = 0;
    std::uint64_t sequence = 0;

    friend bool operator==(const region_rank&, const region_rank&) = default;
    friend bool operator<(const region_rank& a, const region_rank& b) noexcept {
        return a.priority != b.priority ? a.priority > b.priority : a.sequence < b.sequence;
    }
};

/// The order of a search that has no preference.
struct any_order {
    template <class Box>
    constexpr int operator()(const Box& /*box*/, const region_rank& /*rank*/) const noexcept {
        return 0;
    }
};

/// Eight boxes, and what each is the box of: a region, or a node of an R-tree.
template <scalar S, std::size_t N>
struct child_packet {
    box_packet<S, N> boxes{};
    std::uint32_t children[lane_count]{};
};

template <scalar S, std::size_t N>
struct alignas(64) r_tree_node : child_packet<S, N> {
    using child_packet<S, N>::boxes;
    using child_packet<S, N>::children;
    struct entry {
        aabb<S, N> box;
        std::uint32_t child;  // A node, or in a leaf an item.
        region_rank rank;     // The lowest below it, so that a search for the first can skip the rest.
    };

    /// Orders entries by their centers. No two are equal, so every sort gives the same result.
    struct along_axis {
        [[nodiscard]] S place_of(const entry& each) const noexcept {
            return midway(each.box.lower[axis], each.box.upper[axis]);
        }
        bool operator()(const entry& a, const entry& b) const noexcept {
            return place_of(a) != place_of(b) ? place_of(a) < place_of(b) : a.child < b.child;
        }

        std::size_t axis;
    };

    static r_tree_node empty(std::uint32_t level) noexcept {
        r_tree_node made{};
        made.level = level;
        for (std::uint32_t lane = 0; lane < lane_count; ++lane) made.boxes.vacate(lane);
        return made;
    }

    [[nodiscard]] bool is_full() const noexcept { return count == lane_count; }
    [[nodiscard]] entry at(std::uint32_t lane) const noexcept { return {boxes.at(lane), children[lane], ranks[lane]}; }

    void set(std::uint32_t lane, const entry& to) noexcept {
        boxes.set(lane, to.box);
        children[lane] = to.child;
        ranks[lane] = to.rank;
    }

    void erase(std::uint32_t lane) noexcept {
        set(lane, at(--count));
        boxes.vacate(count);
    }

    [[nodiscard]] std::uint32_t lane_of(std::uint32_t child) const noexcept {
        std::uint32_t lane = 0;
        while (lane < count && children[lane] != child) ++lane;
        VICINITY_ASSERT(lane < count);
        return lane;
    }

    /// Its entry in its parent.
    [[nodiscard]] VICINITY_NOINLINE entry summary(std::uint32_t number) const noexcept {
        entry all{boxes.at(0), number, ranks[0]};
        for (std::uint32_t lane = 1; lane < count; ++lane) {
            all = {hull(all.box, boxes.at(lane)), number, lesser(all.rank, ranks[lane])};
        }
        return all;
    }

    struct cost {
        S growth;
        S size;

        friend bool operator<(const cost& a, const cost& b) noexcept {
            return a.growth != b.growth ? a.growth < b.growth : a.size < b.size;
        }
    };

    /// Of putting a box under a lane.
    [[nodiscard]] cost cost_of(std::uint32_t lane, const aabb<S, N>& added) const noexcept {
        const S size = half_perimeter(boxes.at(lane));
        return {half_perimeter(hull(boxes.at(lane), added)) - size, size};
    }

    [[nodiscard]] std::uint32_t best_lane_for(const aabb<S, N>& added, std::uint32_t excluded = none) const noexcept {
        std::uint32_t best = none;
        cost least{};
        for (std::uint32_t lane = 0; lane < count; ++lane) {
            const cost own = cost_of(lane, added);
            if (lane == excluded || (best != none && !(own < least))) continue;
            best = lane;
            least = own;
        }
        return best;
    }

    /// A full node's entries, sorted along the axis that makes the two halves smallest.
    [[nodiscard]] std::array<entry, lane_count> in_halves() const noexcept {
        std::array<entry, lane_count> sorted{};
        std::array<entry, lane_count> best{};
        for (std::uint32_t lane = 0; lane < lane_count; ++lane) sorted[lane] = at(lane);
        S least = unlimited<S>;
        for (std::size_t a = 0; a < N; ++a) {
            compact_sort(sorted.data(), sorted.data() + lane_count, along_axis{a});
            std::array<aabb<S, N>, 2> halves{nowhere<S, N>, nowhere<S, N>};
            for (std::uint32_t i = 0; i < lane_count; ++i) {
                halves[2 * i / lane_count] = hull(halves[2 * i / lane_count], sorted[i].box);
            }
            if (const S total = half_perimeter(halves[0]) + half_perimeter(halves[1]); total < least) {
                least = total;
                best = sorted;
            }
        }
        return best;
    }

    /// Splits entries across their longest side into two groups, which will get `low` and `high` lanes. Each lane
    /// takes from `least` to `most` entries. Returns the size of the first group. Where that limit allows, the cut
    /// does not go through entries that are level with each other, such as a row of tiles.
    static std::size_t divide(slice<entry> entries, std::size_t low, std::size_t high, std::size_t least,
                              std::size_t most) noexcept {
        aabb<S, N> centers = nowhere<S, N>;
        for (const entry& each : entries) centers = hull(centers, hull(center_of(each.box)));
        const vec<S, N> size = centers.upper - centers.lower;
        along_axis order{0};
        for (std::size_t a = 1; a < N; ++a) order.axis = size[a] > size[order.axis] ? a : order.axis;

        const std::size_t count = entries.size();
        const slice<entry> before = entries.first(count * low / (low + high));
        const slice<entry> after = entries.subspan(before.size());
        quickselect(entries.data(), after.data(), entries.data() + count, order);
        const auto is_level = [&, line = order.place_of(after[0])](const entry& each) {
            return order.place_of(each) == line;
        };
        const auto level_before = static_cast<std::size_t>(std::count_if(before.begin(), before.end(), is_level));
        const auto level_after = static_cast<std::size_t>(std::count_if(after.begin(), after.end(), is_level));
        const std::size_t cut =
            level_before <= level_after ? before.size() - level_before : before.size() + level_after;
        const auto fits = [&](std::size_t share, std::size_t ways) {
            return ways * least <= share && share <= ways * most;
        };
        if (!fits(cut, low) || !fits(count - cut, high)) return before.size();
        if (cut != before.size()) quickselect(entries.data(), entries.data() + cut, entries.data() + count, order);
        return cut;
    }

    /// The measure of a box that the tree keeps small. Unlike an area, it is not zero for a flat box.
    static S half_perimeter(const aabb<S, N>& of) noexcept {
        const vec<S, N> size = of.upper - of.lower;
        return N == 2 ? size[0] + size[1] : size[0] + size[1] + size[N - 1];
    }

    std::uint32_t count = 0;
    std::uint32_t level = 0;  // Leaves are 0.
    std::uint32_t parent = none;
    region_rank ranks[lane_count]{};
};

}  // namespace vicinity::detail::inline VICINITY_ISA
