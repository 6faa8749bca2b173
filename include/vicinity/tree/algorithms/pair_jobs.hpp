// Plans a pair pass. Each tree of one side is paired with each tree of the other in the same space. The one with fewer
// entities is *home*, and each of its subtrees is a job.
#pragma once

#include <vicinity/tree/algorithms/subtrees.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Counts a view's entities, a few leaves at a time.
template <scalar S, std::size_t N>
struct entity_counter {
    explicit entity_counter(const tree_view<S, N>& view) noexcept
        : tree(view), walk(view), is_done(view.tested_layers == 0), count(is_done ? view.root().size : 0) {}

    void go_on() noexcept {
        const slice<const std::uint32_t> leaves(walk.leaves, walk.next());
        for (const std::uint32_t leaf : leaves) {
            count += count_in(tree, tree[node_index{leaf}]);
            seen += tree[node_index{leaf}].count();
        }
        is_done = leaves.empty();
    }

    /// What it will come to, if the other leaves are like those so far.
    [[nodiscard]] std::uint64_t estimate() const noexcept { return is_done ? count : count * tree.root().size / seen; }

    const tree_view<S, N>& tree;
    leaf_walk<S, N> walk;
    bool is_done;
    std::uint64_t count;
    std::uint64_t seen = 0;  // On any layers.
};

/// It takes time in proportion to the smaller, so that ten bullets never pay for a million walls. Where
/// neither side is rare, an estimate will do.
template <scalar S, std::size_t N>
VICINITY_NOINLINE bool has_fewer(const tree_view<S, N>& a, const tree_view<S, N>& b) noexcept {
    entity_counter<S, N> of_a(a);
    entity_counter<S, N> of_b(b);
    const std::uint32_t many = 1 + greater(a.root().size, b.root().size) / 16;
    while (lesser(of_a.count, of_b.count) < many) {
        const bool is_a_behind = of_a.count < of_b.count;
        entity_counter<S, N>& behind = is_a_behind ? of_a : of_b;
        if (behind.is_done) return is_a_behind;
        behind.go_on();
    }
    return of_a.estimate() < of_b.estimate();
}

/// `firsts` sees the first side's layers, and `seconds` the second's.
template <scalar S, std::size_t N>
void list_pair_jobs(const tree_view<S, N>& firsts, const tree_view<S, N>& seconds, const layer_pair& layers,
                    bool is_one_engine, std::type_identity_t<function_ref<void(const subtree_job<S, N>&)>> list) {
    // In one engine, a pair may qualify both ways round. If all do, one of the two ways is enough.
    const auto is_on_both_sides = [](const tree_view<S, N>& tree, layer_mask opposite) {
        const std::optional<tree_view<S, N>> swapped = side_view_of(*tree.trees, tree.index, opposite);
        return swapped && swapped->tested_layers == tree.tested_layers;
    };
    const auto division_of = [](const tree_view<S, N>& tree) {
        return space_trees::division_of(tree.trees->kind(), tree.root().size_class);
    };
    const bool is_symmetric =
        is_one_engine && is_on_both_sides(firsts, layers.second) && is_on_both_sides(seconds, layers.first);
    if (is_symmetric && division_of(firsts) > division_of(seconds)) return;

    const bool may_repeat = is_one_engine && !is_symmetric &&
                            side_view_of(*firsts.trees, firsts.index, layers.second) &&
                            side_view_of(*seconds.trees, seconds.index, layers.first);
    subtree_job<S, N> job{firsts, seconds, {}, 0, pair_order::home_first, may_repeat};
    if (is_symmetric && division_of(firsts) == division_of(seconds)) {
        job.order = pair_order::either;
    } else if (has_fewer(seconds, firsts)) {
        std::swap(job.home, job.other);
        job.order = pair_order::home_second;
    }
    for_each_subtree(job.home, [&](node_index top, std::uint32_t size) {
        job.top = top;
        job.size = size;
        list(job);
    });
}

/// Whether a subtree's entities lie in small clumps that are out of each other's reach. It asks a few of the leaves.
template <scalar S, std::size_t N>
bool is_in_clumps(const tree_view<S, N>& tree, node_index top, S distance) noexcept {
    const auto leads_to_clump = [&](node_index index, std::uint32_t turn) {
        for (; !tree[index].is_leaf(); turn = turn * 5 + 3) {
            lane_mask children = tree.children_that_may_hold(tree[index]);
            if (children == 0) return false;
            for (std::uint32_t skipped = turn % lanes_in(children); skipped != 0; --skipped) children &= children - 1;
            const node_index child = tree[index].child(lowest_bit(children));
            index = tree.below_chain(child);
            if (is_far_below(tree, index, child)) return true;
        }
        const aabb<S, N> area = area_around(tree.trees->hull_of(tree[index]), distance);
        return surrounds(tree.trees->site_of(index).cell, tree.centers_touching(area));
    };
    top = tree.below_chain(top);
    if (tree[top].is_leaf()) return false;
    std::uint32_t clumps = 0;
    for (std::uint32_t sample = 0; sample < 4 && clumps + 1 >= sample; ++sample)
        clumps += leads_to_clump(top, sample) ? 1U : 0U;
    return clumps >= 3;
}

/// Whether the join is likely to be quicker for a job than pairing its leaves in place. A sort pays in a crowd. It does
/// not where the leaves have kept clumps apart already, or where each side has leaves of its own.
template <scalar S, std::size_t N>
bool is_worth_sorting(const subtree_job<S, N>& job, S distance) noexcept {
    // Leaves that two sides share hold more than the job's own entities.
    const std::uint32_t fewest = job.order == pair_order::either ? 3 * fewest_to_sort : fewest_to_sort;
    return job.home.trees == job.other.trees && job.home.index == job.other.index && job.size >= fewest &&
           !is_in_clumps(job.home, job.top, distance);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
