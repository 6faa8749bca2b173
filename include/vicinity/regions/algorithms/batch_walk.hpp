// The walk to the best container and a safe box there, for 64 points at a time.
//
// This is `region_reader::walk_from` with its loops turned inside out. One point's walk is a chain of cache misses and
// unpredictable branches, so here each step is a loop over all the walkers, who then wait for memory at the same time.
#pragma once

#include <vicinity/regions/algorithms/safe_box.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class batch_walk {
public:
    static constexpr std::uint32_t batch_size = 64;

    struct walker {
        vec<S, N> p;
        aabb<S, N> safe;       // Clear of the children that it has passed by.
        aabb<S, N> clearance;  // Within its region. Not set for a box that contains it, whose bounds will do.
        region_index region;
        std::uint32_t trail;    // The caller's, for the lowest region that it has stayed in.
        std::uint32_t entered;  // How many regions it has gone down into from there.
        region_index first_child;
    };

    /// A region keeps a walker who is in it until that is more than `margin` outside.
    batch_walk(const region_reader<S, N>& map, S margin) noexcept : map_(map), tree_(map.tree_), margin_(margin) {}

    /// `i` is below `batch_size`, and need not be the next.
    VICINITY_INLINE void add(std::uint32_t i, const vec<S, N>& p, region_index from, std::uint32_t trail) noexcept {
        walker& own = walkers_[i];
        own.p = p;
        own.safe = everywhere<S, N>;
        own.region = from;
        own.trail = trail;
        own.entered = 0;
        arrived_ |= std::uint64_t{1} << i;
        prefetch(from);
        climbing_.add_if(true, i);
    }

    /// Each time that a walker leaves a region, its trail becomes `step_out(trail)`.
    template <class StepOut>
    void run(const StepOut& step_out) {
        walker_list descending;
        while (climbing_.size != 0) climb(descending, step_out);
        while (descending.size != 0 && descend(descending)) {
        }
        for (const std::uint32_t i : descending) give_up_on(i);
    }

    /// Null if it was not added, has left its coordinate system, or is in such a pile of regions that the batch gave
    /// up.
    [[nodiscard]] VICINITY_INLINE const walker* result(std::uint32_t i) const noexcept {
        return (arrived_ >> i & 1U) != 0 ? &walkers_[i] : nullptr;
    }

    [[nodiscard]] VICINITY_INLINE aabb<S, N> safe_box_of(const walker& own) const noexcept {
        const bool is_in_box = map_.fills_bounds(own.region) && (margin_ == 0 || own.entered != 0);
        return intersection(own.safe, is_in_box ? map_.bounds_of(own.region) : own.clearance);
    }

private:
    /// Some walkers, by number.
    struct walker_list {
        VICINITY_INLINE void add_if(bool condition, std::uint32_t walker) noexcept {
            members[size] = walker;
            size += static_cast<std::size_t>(condition);
        }
        [[nodiscard]] const std::uint32_t* begin() const noexcept { return members; }
        [[nodiscard]] const std::uint32_t* end() const noexcept { return members + size; }

        /// Empties it. What was in it may be read while no more than that is put back.
        slice<const std::uint32_t> take() noexcept { return {members, std::exchange(size, 0)}; }

        std::uint32_t members[batch_size + 1];
        std::size_t size = 0;
    };

    /// Regions or nodes of an R-tree, each with a walker whom its box holds.
    struct hit_list {
        static constexpr std::size_t capacity = 16 * batch_size;

        /// Returns false if there may be no room for more.
        VICINITY_INLINE bool add(std::uint32_t walker, lane_mask holding, const std::uint32_t* numbers) noexcept {
            std::fill_n(walkers + size, lane_count, walker);
            append_chosen(found + size, holding, numbers);
            size += lanes_in(holding);
            return size <= capacity;
        }

        std::uint32_t walkers[capacity + lane_count];
        std::uint32_t found[capacity + lane_count];
        std::size_t size = 0;
    };

    template <class Index>
    VICINITY_INLINE static Index choose(bool condition, Index a, Index b) noexcept {
        return Index{choose_without_branch(condition, a, b)};
    }

    void give_up_on(std::uint32_t i) noexcept { arrived_ &= ~(std::uint64_t{1} << i); }

    VICINITY_INLINE void prefetch(region_index region) const noexcept {
        VICINITY_PREFETCH(&tree_.nodes[region]);
        VICINITY_PREFETCH(&tree_.nodes[region].is_active);
    }
    VICINITY_INLINE void prefetch_children(region_index parent) const noexcept {
        const slice<const child_packet<S, N>> packets = tree_.packets_of(parent);
        if (!tree_.nodes[parent].is_wide) prefetch_bytes(packets.data(), packets.size_bytes());
    }

    /// Whether its region keeps a walker, and with what clearance. If only the margin does, any step may matter.
    VICINITY_NOINLINE bool keeps(walker& own) const {
        own.clearance = everywhere<S, N>;
        if (touches(map_.bounds_of(own.region), own.p) != 0 &&
            map_.covers_with_clearance(own.region, own.p, own.clearance))
            return true;
        own.clearance = hull(own.p);
        return margin_ > 0 && map_.is_touched(own.region, own.p, margin_);
    }

    /// Each walker whose region no longer keeps it goes up one. The others are ready to go down.
    template <class StepOut>
    void climb(walker_list& descending, const StepOut& step_out) {
        const bool has_margin = margin_ > 0;
        for (const std::uint32_t i : climbing_.take()) {
            walker& own = walkers_[i];
            const region_node<S, N>& node = tree_.nodes[own.region];
            const bool stays = node.fills_bounds && !has_margin ? touches(node.bounds, own.p) != 0 : keeps(own);
            // This is `!stays && is_system`, as one branch that is nearly never taken. A branch on `stays` is a coin
            // toss.
            const bool leaves_its_system = choose(stays, no_region, node.system) == own.region;
            if (leaves_its_system) {
                give_up_on(i);
                continue;
            }
            descending.add_if(stays, i);
            climbing_.add_if(!stays, i);
            own.region = choose(stays, own.region, node.parent);
            own.trail = choose(stays, own.trail, step_out(own.trail));
        }
    }

    /// Each walker goes into the first child that contains it, or else is done. Returns false if that takes too long.
    bool descend(walker_list& descending) {
        hit_list nodes;
        hit_list children;
        if (!find_children(descending, nodes, children)) return false;
        for (std::size_t i = 0; i < children.size; ++i) prefetch(region_index{children.found[i]});
        for (std::size_t i = 0; i < children.size; ++i) {
            walker& own = walkers_[children.walkers[i]];
            const region_index child{children.found[i]};
            if (map_.precedes(child, own.first_child) && (map_.fills_bounds(child) || contains(child, own)))
                own.first_child = child;
        }

        walker_list staying;
        for (const std::uint32_t i : descending.take()) {
            walker& own = walkers_[i];
            const bool enters = own.first_child != no_region;
            own.region = choose(enters, own.first_child, own.region);
            own.entered += static_cast<std::uint32_t>(enters);
            const bool may_go_deeper = choose_without_branch(enters, tree_.nodes[own.region].children.size, 0) != 0;
            descending.add_if(may_go_deeper, i);
            staying.add_if(!enters, i);
        }
        if (staying.size != 0) keep_clear_of_children(staying, nodes);
        return true;
    }

    /// For a child whose bounds hold the walker. Either the walker gets its clearance in the child, or it keeps clear
    /// of it.
    VICINITY_NOINLINE bool contains(region_index child, walker& own) const {
        aabb<S, N> clearance = everywhere<S, N>;
        const bool is_inside = map_.covers_with_clearance(child, own.p, clearance);
        if (is_inside) {
            own.clearance = clearance;
        } else {
            own.safe = intersection(own.safe, clearance);
        }
        return is_inside;
    }

    /// Finds the children whose bounds hold each walker, and in a wide parent the nodes on the way to them.
    bool find_children(const walker_list& descending, hit_list& nodes, hit_list& children) {
        for (const std::uint32_t i : descending) prefetch_children(walkers_[i].region);
        for (const std::uint32_t i : descending) {
            walker& own = walkers_[i];
            own.first_child = no_region;
            if (const region_node<S, N>& parent = tree_.nodes[own.region]; parent.is_wide) {
                nodes.walkers[nodes.size] = i;
                nodes.found[nodes.size] = parent.child_tree;
                nodes.size += static_cast<std::size_t>(parent.child_tree != none);
                continue;
            }
            const vec<lanes<S>, N> p = broadcast(own.p);
            for (const child_packet<S, N>& each : tree_.packets_of(own.region)) {
                if (!children.add(i, touches(each.boxes.all(), p), each.children)) return false;
            }
        }
        const r_tree_pool<S, N>& trees = tree_.child_index;
        for (std::size_t i = 0; i < nodes.size; ++i) {
            trees.prefetch(nodes.found[lesser(i + 12, nodes.size - 1)]);
            const r_tree_node<S, N>& node = trees[nodes.found[i]];
            const lane_mask holding = touches(node.boxes.all(), broadcast(walkers_[nodes.walkers[i]].p));
            if (!(node.level == 0 ? children.add(nodes.walkers[i], holding, node.children)
                                  : nodes.add(nodes.walkers[i], holding, node.children))) {
                return false;
            }
        }
        return true;
    }

    /// Cuts back the safe boxes of those who have found no child, so that they touch no other child's bounds.
    void keep_clear_of_children(const walker_list& staying, hit_list& nodes) {
        for (const std::uint32_t i : staying) {
            walker& own = walkers_[i];
            if (tree_.nodes[own.region].is_wide) continue;
            for (const child_packet<S, N>& each : tree_.packets_of(own.region)) keep_clear(own.safe, each.boxes, own.p);
        }
        std::size_t count = 0;
        for (std::size_t i = 0; i < nodes.size; ++i) {
            nodes.found[count] = nodes.found[i];
            nodes.walkers[count] = nodes.walkers[i];
            count += static_cast<std::size_t>(walkers_[nodes.walkers[i]].first_child == no_region);
        }
        // The lowest nodes have the nearest boxes, after which few others matter.
        while (count-- != 0) {
            walker& own = walkers_[nodes.walkers[count]];
            keep_clear(own.safe, tree_.child_index[nodes.found[count]].boxes, own.p);
        }
    }

    const region_reader<S, N>& map_;
    const hierarchy<S, N>& tree_;
    S margin_;
    std::uint64_t arrived_ = 0;  // A bit for each walker.
    walker_list climbing_;
    walker walkers_[batch_size];
};

}  // namespace vicinity::detail::inline VICINITY_ISA
