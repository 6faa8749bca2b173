// How a whole-set pass brings a tree to the join.
//
// A join wants its bodies in rows, and a tree keeps them in leaves. Copying a whole tree would take as much memory
// again, and miss the cache. So a pass cuts one side into subtrees of a few thousand entities, and joins each with what
// lies within reach of it. Subtrees are also what tasks share out. They depend on the tree alone, so the results come
// in the same order with any executor.
#pragma once

#include <vicinity/tree/algorithms/queries.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Only a leaf that cannot divide makes a larger subtree.
inline constexpr std::uint32_t most_in_subtree = 4096;

/// Fewer entities do not repay a sort of their own.
inline constexpr std::uint32_t fewest_to_sort = 64;

/// How many of a leaf's entities are on the view's layers.
template <scalar S, std::size_t N>
VICINITY_INLINE std::uint32_t count_in(const tree_view<S, N>& tree, const tree_node<S, N>& leaf) noexcept {
    if (tree.tested_layers == 0) return leaf.count();
    std::uint32_t count = 0;
    for (std::uint32_t packet = leaf.first; packet != leaf.end_packet(); ++packet)
        count += lanes_in(tree.lanes_on_layers(packet));
    return count;
}

/// Takes a subtree's top, and a number that its entities do not exceed.
using subtree_sink = function_ref<void(node_index, std::uint32_t)>;

/// A branch with its children that may hold something, or a leaf with its count.
struct opened_node {
    node_index index;
    lane_mask children;
    std::uint32_t count;
};

template <scalar S, std::size_t N>
VICINITY_NOINLINE opened_node open_node(const tree_view<S, N>& tree, node_index start) noexcept {
    const node_index index = tree.below_chain(start);
    const tree_node<S, N>& own = tree[index];
    return own.is_leaf() ? opened_node{index, 0, count_in(tree, own)}
                         : opened_node{index, tree.children_that_may_hold(own), 0};
}

/// Whether a chain is so long that what hangs from it has empty cells all around.
template <scalar S, std::size_t N>
bool is_far_below(const tree_view<S, N>& tree, node_index end, node_index start) noexcept {
    return tree.trees->site_of(end).depth >= tree.trees->site_of(start).depth + 2;
}

/// Returns a node's count if it can be part of a larger subtree. Otherwise it lists the node's subtrees, and returns
/// `none`. It recurses as deep as the tree is, so its frame must stay small.
template <scalar S, std::size_t N>
std::uint32_t cut_below(const tree_view<S, N>& tree, node_index start, subtree_sink list) {
    const auto [index, children, count_of_leaf] = open_node(tree, start);
    if (children == 0) return count_of_leaf;
    const tree_node<S, N>& own = tree[index];
    std::uint64_t total = 0;
    std::uint32_t counts[tree_node<S, N>::child_count] = {};
    for (lane_mask rest = children; rest != 0; rest &= rest - 1)
        total += counts[lowest_bit(rest)] = cut_below(tree, own.child(lowest_bit(rest)), list);
    if (total <= most_in_subtree) {
        // A cluster with empty cells all around is best sorted by itself. The join would only have to find it again.
        const bool is_cluster = total >= fewest_to_sort && is_far_below(tree, index, start);
        if (is_cluster) list(index, static_cast<std::uint32_t>(total));
        return is_cluster ? none : static_cast<std::uint32_t>(total);
    }
    for (std::uint32_t i = 0; i < own.child_count; ++i) {
        if (counts[i] != 0 && counts[i] != none) list(own.child(i), counts[i]);
    }
    return none;
}

/// Calls `list` for each of some subtrees that share out all of a tree's entities. The overflow list is one.
template <scalar S, std::size_t N>
void for_each_subtree(const tree_view<S, N>& tree, subtree_sink list) {
    if (tree.has_overflow()) list(tree.root().overflow, tree[tree.root().overflow].count());
    const node_index top = tree.root().top();
    const std::uint32_t size = tree.root().size <= most_in_subtree ? tree.root().size : cut_below(tree, top, list);
    if (size != none) list(top, size);
}

/// Calls `visit(branch, some of its children)` for all that comes after a node and may touch an area around it. That
/// lies under its later siblings, and under those of its ancestors.
template <scalar S, std::size_t N, class Visit>
VICINITY_INLINE void for_each_later_family(const tree_view<S, N>& tree, node_index index, const aabb<S, N>& area,
                                           const Visit& visit) {
    const aabb<S, N> centers = tree.centers_touching(area);
    while (index != tree.root().top() && !surrounds(tree.trees->site_of(index).cell, centers)) {
        const node_index parent = tree.trees->site_of(index).parent;
        lane_mask later = tree.children_that_may_hold(tree[parent]) & ~1U << (index - tree[parent].first);
        if (later != 0) later &= touches(broadcast<tree_node<S, N>::child_count>(area), tree.children_bounds(parent));
        if (later != 0) visit(parent, later);
        index = parent;
    }
}

/// The lanes of a packet whose bodies may touch a box. For points and boxes that is exact.
template <scalar S, std::size_t N>
VICINITY_INLINE lane_mask lanes_near(const body_packets<S, N>& bodies, std::size_t packet,
                                     const aabb<lanes<S>, N>& box) noexcept {
    aabb<lanes<S>, N> cores = bodies.cores_in(packet);
    if (bodies.radii != nullptr) {
        const lanes<S> reach =
            product(bodies.radii_in(packet), lanes<S>::all(1 + 16 * epsilon<S>)) + lanes<S>::all(padded(S{0}));
        cores = {cores.lower - filled<N>(reach), cores.upper + filled<N>(reach)};
    }
    return touches(box, cores);
}

template <scalar S, std::size_t N>
VICINITY_INLINE void list_packets_of(const tree_node<S, N>& leaf, scratch<std::uint32_t>& packets) {
    const std::size_t start = packets.size();
    const std::uint32_t own = packets_for(leaf.count());
    packets.reserve_more(own + std::size_t{lane_count});
    packets.resize(start + own);
    for (std::uint32_t i = 0; i < own; i += lane_count)
        write_positions(packets.data() + start + i, first_lanes(lane_count), leaf.first + i);
}

/// Appends the packets of the leaves of a walk. Returns false if it gives up, with more than `most` in the list.
template <scalar S, std::size_t N>
bool list_packets(const tree_view<S, N>& tree, leaf_walk<S, N>& walk, std::size_t most,
                  scratch<std::uint32_t>& packets) {
    while (const std::uint32_t count = walk.next()) {
        for (const std::uint32_t index : slice(walk.leaves, count)) list_packets_of(tree[node_index{index}], packets);
        if (packets.size() > most) return false;
    }
    return true;
}

/// For the leaves at or below a node that may hold something that touches a box.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void list_packets_below(const tree_view<S, N>& tree, node_index top, const aabb<S, N>& area,
                                          scratch<std::uint32_t>& packets) {
    leaf_walk<S, N> walk(tree, area, tree.below_chain(top));
    list_packets(tree, walk, SIZE_MAX, packets);
}

/// The same in the whole tree, within a budget.
template <scalar S, std::size_t N>
VICINITY_NOINLINE bool list_packets_near(const tree_view<S, N>& tree, const aabb<S, N>& area, std::size_t most,
                                         scratch<std::uint32_t>& packets) {
    leaf_walk<S, N> walk(tree, area);
    return list_packets(tree, walk, most, packets);
}

template <scalar S, std::size_t N>
body_form form_of(const tree_view<S, N>& tree) noexcept {
    return {.has_radii = has_radius(tree.trees->kind()), .has_boxes = has_corners(tree.trees->kind())};
}

/// Appends the entities of some packets that are on the view's layers and may touch a box, which is within the range of
/// coordinates. The list has the columns that they need, and perhaps more.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void copy_bodies(const tree_view<S, N>& view, slice<const std::uint32_t> packets,
                                   const aabb<S, N>& area, body_list<S, N>& out) {
    const tree_view<S, N> tree = view;
    const body_packets<S, N> from = tree.trees->store().bodies();
    const std::uint32_t* const entities = tree.trees->store().entities();
    const aabb<lanes<S>, N> wide = broadcast(area);
    // The join takes a sphere of no size for a point, whose tests round otherwise than a query's.
    const lanes<S> least_radius = lanes<S>::all(has_radius(from.kind) ? (std::numeric_limits<S>::min)() : 0);
    const body_arrays<S, N> to = out.room_for(packets.size() * lane_count);
    std::size_t count = 0;
    for (std::size_t i = 0; i < packets.size(); ++i) {
        const std::size_t ahead = packets[lesser(i + 8, packets.size() - 1)];
        from.prefetch(ahead);
        VICINITY_PREFETCH(entities + ahead * lane_count);
        const std::size_t packet = packets[i];
        S radii[lane_count];
        if (to.radii != nullptr) greater(from.radii_in(packet), least_radius).store(radii);
        const lane_mask chosen = lanes_near(from, packet, wide) & tree.lanes_on_layers(packet);
        const auto copy_columns = [&](const auto& copy) VICINITY_INLINE_LAMBDA {
            VICINITY_UNROLL
            for (std::size_t a = 0; a < N; ++a) {
                copy(to.lower[a] + count, from.lower[packet].coordinates + a * lane_count);
                if (to.has_boxes()) copy(to.upper[a] + count, from.upper[packet].coordinates + a * lane_count);
            }
            if (to.radii != nullptr) copy(to.radii + count, +radii);
            copy(to.ids + count, entities + packet * lane_count);
        };
        // A leaf's entities fill its packets from the front, so most packets can be copied as they are.
        if ((chosen & (chosen + 1)) == 0) {
            copy_columns([](auto* column, const auto* values)
                             VICINITY_INLINE_LAMBDA { std::memcpy(column, values, lane_count * sizeof *values); });
        } else {
            copy_columns([chosen](auto* column, const auto* values)
                             VICINITY_INLINE_LAMBDA { append_chosen(column, chosen, values); });
        }
        count += lanes_in(chosen);
    }
    out.lengthen(count);
}

/// Where to look for what is within a distance of a box. No vacant slot touches it.
template <scalar S, std::size_t N>
aabb<S, N> area_around(const aabb<S, N>& box, S distance) noexcept {
    return intersection(inflated(box, padded(distance)), everywhere<S, N>);
}

/// Runs `work(jobs, workspace)` for shares of a pass's jobs, and then `hand_on(workspace)` for each share in order.
template <scalar S, std::size_t N>
bool run_jobs(executor_ref execute, pass_workspace<S, N>* workspaces,
              function_ref<void(slice<const subtree_job<S, N>>, pass_workspace<S, N>&)> work,
              function_ref<bool(const pass_workspace<S, N>&)> hand_on) {
    const scratch<subtree_job<S, N>>& jobs = workspaces->jobs;
    const task_split split(jobs.size(), 1);
    execute.run(split.tasks, [&](std::size_t task) {
        work({jobs.data() + split.start(task), jobs.data() + split.start(task + 1)}, workspaces[task]);
    });
    for (const pass_workspace<S, N>& each : slice(workspaces, split.tasks)) {
        if (!hand_on(each)) return false;
    }
    return true;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
