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

/// How many of a leaf's entities are on the view's layers.
template <scalar S, std::size_t N>
VICINITY_INLINE std::uint32_t count_in(const tree_view<S, N>& tree, const tree_node<S, N>& leaf) noexcept {
    if (tree.tested_layers == 0) return leaf.count();
    std::uint32_t count = 0;
    for (std::uint32_t packet = leaf.first; packet != leaf.end_packet(); ++packet)
        count += lanes_in(tree.lanes_on_layers(packet));
    return count;
}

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

/// Returns a node's count if it can be part of a larger subtree. Otherwise it lists the node's subtrees, and returns
/// `none`. It recurses as deep as the tree is, so its frame must stay small.
template <scalar S, std::size_t N>
std::uint32_t cut_below(const tree_view<S, N>& tree, node_index start, function_ref<void(node_index)> list) {
    const auto [index, children, count_of_leaf] = open_node(tree, start);
    if (children == 0) return count_of_leaf;
    const tree_node<S, N>& own = tree[index];
    std::uint64_t total = 0;
    lane_mask whole_children = 0;
    for (lane_mask rest = children; rest != 0; rest &= rest - 1) {
        const std::uint32_t count = cut_below(tree, own.child(lowest_bit(rest)), list);
        total += count;
        if (count != 0 && count != none) whole_children |= 1U << lowest_bit(rest);
    }
    if (total <= most_in_subtree) {
        // A cluster with empty cells all around is best sorted by itself. The join would only have to find it again.
        const bool is_cluster = total >= 64 && tree.trees->site_of(index).depth >= tree.trees->site_of(start).depth + 2;
        if (is_cluster) list(index);
        return is_cluster ? none : static_cast<std::uint32_t>(total);
    }
    for (; whole_children != 0; whole_children &= whole_children - 1) list(own.child(lowest_bit(whole_children)));
    return none;
}

/// Whether a subtree's entities lie in small camps, each far smaller than its leaf's cell. It asks a few of the leaves.
/// One that reaches its cell's border is more likely a part of a larger crowd.
template <scalar S, std::size_t N>
bool is_in_camps(const tree_view<S, N>& tree, node_index top) noexcept {
    std::uint32_t camps = 0;
    for (std::uint32_t sample = 0; sample < 4 && camps + 1 >= sample; ++sample) {
        node_index index = top;
        for (std::uint32_t turn = sample; !tree[index].is_leaf(); turn = turn * 5 + 3) {
            lane_mask children = tree.children_that_may_hold(tree[index]);
            if (children == 0) return false;
            for (std::uint32_t skipped = turn % lanes_in(children); skipped != 0; --skipped) children &= children - 1;
            index = tree[index].child(lowest_bit(children));
        }
        const aabb<S, N> own = tree.trees->hull_of(tree[index]);
        const aabb<S, N>& cell = tree.trees->site_of(index).cell;
        const S width = largest_magnitude(own.upper - own.lower);
        const bool is_camp =
            8 * width < largest_magnitude(cell.upper - cell.lower) && holds(cell, inflated(own, width / 4));
        camps += is_camp && count_in(tree, tree[index]) >= 4 ? 1U : 0U;
    }
    return camps >= 3;
}

/// Calls `list(top)` for each of some subtrees that share out all of a tree's entities. The overflow list is one.
template <scalar S, std::size_t N>
void for_each_subtree(const tree_view<S, N>& tree, function_ref<void(node_index)> list) {
    const auto list_whole_or_by_leaf = [&](node_index top) {
        if (tree[top].is_leaf() || !is_in_camps(tree, top)) return list(top);
        tree.trees->for_each_node(top, [&](node_index each) {
            if (tree[each].is_leaf() && tree[each].count() != 0 && tree.may_hold(each)) list(each);
        });
    };
    if (tree.has_overflow()) list(tree.root().overflow);
    const node_index top = tree.root().top();
    if (tree.root().size <= most_in_subtree || cut_below(tree, top, list_whole_or_by_leaf) != none)
        list_whole_or_by_leaf(top);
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

/// Appends the packets of the leaves of a walk, and takes their number off a budget. Returns false if it runs out.
template <scalar S, std::size_t N>
bool list_packets(const tree_view<S, N>& tree, leaf_walk<S, N>& walk, std::size_t& leaves_left,
                  scratch<std::uint32_t>& packets) {
    while (const std::uint32_t count = walk.next()) {
        if (count > leaves_left) return false;
        leaves_left -= count;
        for (const std::uint32_t index : slice(walk.leaves, count)) {
            const tree_node<S, N>& leaf = tree[node_index{index}];
            const std::size_t start = packets.size();
            const std::uint32_t own = packets_for(leaf.count());
            packets.reserve_more(own + std::size_t{lane_count});
            packets.resize(start + own);
            for (std::uint32_t i = 0; i < own; i += lane_count)
                write_positions(packets.data() + start + i, first_lanes(lane_count), leaf.first + i);
        }
    }
    return true;
}

/// For the leaves at or below a node that may hold something that touches a box.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void list_packets_below(const tree_view<S, N>& tree, node_index top, const aabb<S, N>& area,
                                          scratch<std::uint32_t>& packets) {
    leaf_walk<S, N> walk(tree, area, tree.below_chain(top));
    std::size_t leaves_left = SIZE_MAX;
    list_packets(tree, walk, leaves_left, packets);
}

/// The same in the whole tree, within a budget.
template <scalar S, std::size_t N>
VICINITY_NOINLINE bool list_packets_near(const tree_view<S, N>& tree, const aabb<S, N>& area, std::size_t& leaves_left,
                                         scratch<std::uint32_t>& packets) {
    leaf_walk<S, N> walk(tree, area);
    return list_packets(tree, walk, leaves_left, packets);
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
