// Pair passes.
//
// Each tree of one side is paired with each tree of the other in the same space. The one with fewer entities is *home*,
// and is cut into subtrees. A subtree's entities are sorted into rows, and the other tree's entities that come near it
// are the join's probes. They need no sorting, so they pass through a few hundred at a time.
//
// Where a tree is paired with itself, a subtree is joined with itself first, and is probed only by what comes after it
// in the tree. So each pair is found once.
#pragma once

#include <vicinity/join/pairs.hpp>
#include <vicinity/join/row_sorter.hpp>
#include <vicinity/tree/algorithms/subtrees.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// What one task does.
template <scalar S, std::size_t N>
class subtree_pairs {
public:
    subtree_pairs(const tree_engine<S, N>& engine, const tree_engine<S, N>& others, const pair_request<S>& request,
                  pass_workspace<S, N>& room, pair_batch_sink sink) noexcept
        : engine_(engine),
          others_(others),
          layers_(request.layers),
          rule_(request.distance ? reach_rule::within_distance : reach_rule::overlapping),
          distance_(lesser(request.distance.value_or(0), farthest<S>)),
          room_(room),
          sink_(sink) {}

    bool run(slice<const subtree_job<S, N>> jobs) {
        for (const subtree_job<S, N>& job : jobs) {
            if (!run(job)) return false;
        }
        return flush();
    }

private:
    /// So few are quicker to test one and all than to sort.
    static constexpr std::uint32_t most_unsorted = 48;

    static constexpr std::size_t packets_at_a_time = 64;
    static constexpr std::size_t most_pairs = near_test<S, N>::most_pairs;

    VICINITY_NOINLINE bool run(const subtree_job<S, N>& job) {
        job_ = &job;
        is_sorted_ = false;
        body_list<S, N>& own = room_.own;
        room_.packets.clear();
        list_packets_below(job.home, job.top, everywhere<S, N>, room_.packets);
        own.restart(form_of(job.home));
        copy_bodies(job.home, room_.packets, everywhere<S, N>, own);
        if (own.size() == 0) return true;
        own.pad();

        room_.packets.clear();
        if (job.order == pair_order::either) {
            if (!pair_within()) return false;
            if (job.top == job.home.root().top()) return true;
            const aabb<S, N> area = area_around(own.bounds(), distance_);
            list_later_packets(area);
            return probe_with_listed(area);
        }
        // A leaf of probes costs about as much as four queries do.
        const aabb<S, N> area = area_around(own.bounds(), distance_);
        std::size_t most_leaves = 8 + own.size() / 4;
        return list_packets_near(job.other, area, most_leaves, room_.packets) ? probe_with_listed(area) : query_each();
    }

    /// What comes after a subtree lies under its later siblings, and under those of its ancestors.
    void list_later_packets(const aabb<S, N>& area) {
        const tree_view<S, N>& tree = job_->home;
        if (job_->top == tree.root().overflow) return list_packets_below(tree, tree.root().top(), area, room_.packets);
        const aabb<S, N> centers = tree.centers_touching(area);
        for (node_index index = job_->top;
             index != tree.root().top() && !surrounds(tree.trees->site_of(index).cell, centers);) {
            const node_index parent = tree.trees->site_of(index).parent;
            lane_mask later = tree.children_that_may_hold(tree[parent]) & ~1U << (index - tree[parent].first);
            if (later != 0)
                later &= touches(broadcast<tree_node<S, N>::child_count>(area), tree.children_bounds(parent));
            for (; later != 0; later &= later - 1)
                list_packets_below(tree, tree[parent].child(lowest_bit(later)), area, room_.packets);
            index = parent;
        }
    }

    const row_set<S, N>& sorted() {
        if (!std::exchange(is_sorted_, true))
            row_sorter<S, N>::sort(room_.sorted, 0, room_.own.view(), room_.own.size(), distance_, room_.slots);
        return room_.sorted;
    }

    bool pair_within() {
        if (room_.own.size() <= most_unsorted) return test_all(room_.own, true);
        const row_set<S, N>& set = sorted();
        return pair_join<S, N>(set, set, {rule_, distance_}).run([&](const slot_pairs& found) {
            return keep(set.bodies.ids(), set.bodies.ids(), found);
        });
    }

    bool probe_with_listed(const aabb<S, N>& area) {
        body_list<S, N>& nearby = room_.others;
        for (slice<const std::uint32_t> rest = room_.packets; !rest.empty();) {
            nearby.restart(form_of(job_->other));
            while (!rest.empty() && nearby.size() < run_lister<S, N>::most_probes) {
                const std::size_t some = lesser(rest.size(), packets_at_a_time);
                copy_bodies(job_->other, rest.first(some), area, nearby);
                rest = rest.subspan(some);
            }
            if (nearby.size() == 0) break;
            nearby.pad();
            if (!(room_.own.size() <= most_unsorted ? test_all(nearby, false) : probe_with(nearby))) return false;
        }
        return true;
    }

    bool probe_with(const body_list<S, N>& nearby) {
        const row_set<S, N>& set = sorted();
        const body_view<S, N> probes = nearby.view();
        const auto keep_found = [&](const slot_pairs& found) { return keep(probes.ids, set.bodies.ids(), found); };
        return set.for_each_table(nearby.bounds(), distance_, {}, [&](const row_table<S, N>& table) {
            return probe_table<S, N>(set, table, probes, {0, nearby.size()}, {rule_, distance_}, keep_found);
        });
    }

    /// Each probe's run is all of the subtree's own, or those of them that come after it.
    VICINITY_NOINLINE bool test_all(const body_list<S, N>& probes, bool only_later) {
        const body_view<S, N> own = room_.own.view();
        const auto keep_found = [&, ids = probes.view().ids](const slot_pairs& found) {
            return keep(ids, own.ids, found);
        };
        near_test<S, N> test(probes.view(), own, rule_, distance_, {}, keep_found);
        const auto test_packets = [&](probe_packets& packets, std::size_t size) { return test.test(packets, size); };
        probe_packets room;
        packet_cutter packets(room, test_packets);
        for (std::uint32_t probe = 0; probe < probes.size(); ++probe) {
            if (!packets.add(probe, {only_later ? probe + 1 : 0, room_.own.size()})) return false;
        }
        return packets.finish() && test.finish();
    }

    /// For a subtree whose entities are few and far between, among many others.
    VICINITY_NOINLINE bool query_each() {
        const body_view<S, N> own = room_.own.view();
        const tree_view<S, N>& tree = job_->other;
        const bool has_spheres = own.radii != nullptr || has_radius(tree.trees->kind());
        for (std::uint32_t i = 0; i < room_.own.size(); ++i) {
            const auto keep_hits = [&](const hit_batch& hits) {
                for (const std::uint32_t* slot = hits.begin; slot != hits.end; ++slot) {
                    if (count_ == most_pairs && !flush()) return false;
                    pairs_[count_] = in_order(hits.entities[*slot], own.ids[i]);
                    count_ += is_wanted(pairs_[count_]) ? 1U : 0U;
                }
                return true;
            };
            const bool goes_on = has_spheres || rule_ == reach_rule::within_distance
                                     ? search_near<S, N>(tree, own.at(i), distance_, true, keep_hits)
                                     : search_box<S, N>(tree, own.core_at(i), keep_hits);
            if (!goes_on) return false;
        }
        return true;
    }

    [[nodiscard]] VICINITY_INLINE entity_pair in_order(std::uint32_t other, std::uint32_t own) const noexcept {
        return job_->order == pair_order::home_first ? entity_pair{own, other} : entity_pair{other, own};
    }

    /// Two entities that are each on both sides are met twice, once each way round, and each of them meets itself.
    [[nodiscard]] VICINITY_INLINE bool is_repeat(entity_pair both) const noexcept {
        return job_->may_repeat && both.first >= both.second &&
               is_on_side(engine_.layers_of(both.first), layers_.second) &&
               is_on_side(engine_.layers_of(both.second), layers_.first);
    }

    /// For two whose bodies are in reach.
    [[nodiscard]] VICINITY_INLINE bool is_wanted(entity_pair both) const {
        if (is_repeat(both)) return false;
        return (!engine_.has_shape(both.first) && !others_.has_shape(both.second)) ||
               engine_.are_within(both.first, others_, both.second, distance_);
    }

    /// Takes pairs of a probe and a slot.
    VICINITY_NOINLINE bool keep(const std::uint32_t* probe_ids, const std::uint32_t* own_ids, slot_pairs found) {
        if (count_ + found.count > most_pairs && !flush()) return false;
        if (job_->order == pair_order::home_first) {
            std::swap(probe_ids, own_ids);
            std::swap(found.firsts, found.seconds);
        }
        entity_pair* const added = pairs_ + count_;
        for (std::size_t i = 0; i < found.count; ++i)
            added[i] = {probe_ids[found.firsts[i]], own_ids[found.seconds[i]]};
        entity_pair* end = added + found.count;
        if (job_->may_repeat || job_->home.may_have_shapes() || job_->other.may_have_shapes())
            end = std::remove_if(added, end, [&](entity_pair both) { return !is_wanted(both); });
        count_ = static_cast<std::size_t>(end - pairs_);
        return true;
    }

    bool flush() { return count_ == 0 || sink_({pairs_, std::exchange(count_, 0)}); }

    const tree_engine<S, N>& engine_;
    const tree_engine<S, N>& others_;  // That of the second side.
    layer_pair layers_;
    reach_rule rule_;
    S distance_;
    pass_workspace<S, N>& room_;
    pair_batch_sink sink_;
    const subtree_job<S, N>* job_ = nullptr;
    bool is_sorted_ = false;
    std::size_t count_ = 0;
    entity_pair pairs_[most_pairs];
};

/// How many entities a view has, or any number from `limit` on if it has so many.
template <scalar S, std::size_t N>
VICINITY_NOINLINE std::size_t count_up_to(const tree_view<S, N>& tree, std::size_t limit) noexcept {
    if (tree.tested_layers == 0) return tree.root().size;
    std::size_t count = 0;
    leaf_walk<S, N> walk(tree);
    for (std::uint32_t leaves = 0; count < limit && (leaves = walk.next()) != 0;) {
        for (const std::uint32_t leaf : slice(walk.leaves, leaves)) count += count_in(tree, tree[node_index{leaf}]);
    }
    return count;
}

/// It takes time in proportion to the smaller, so that ten bullets never pay for a million walls.
template <scalar S, std::size_t N>
bool has_fewer(const tree_view<S, N>& a, const tree_view<S, N>& b) noexcept {
    for (std::size_t limit = 64;; limit *= 4) {
        const std::size_t of_a = count_up_to(a, limit);
        const std::size_t of_b = count_up_to(b, lesser(of_a + 1, limit));
        if (lesser(of_a, of_b) < limit) return of_a < of_b;
    }
}

/// `firsts` sees the first side's layers, and `seconds` the second's.
template <scalar S, std::size_t N>
void list_pair_jobs(const tree_view<S, N>& firsts, const tree_view<S, N>& seconds, const layer_pair& layers,
                    bool is_one_engine, scratch<subtree_job<S, N>>& jobs) {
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

    subtree_job<S, N> job{firsts, seconds, {}, pair_order::home_first, is_one_engine && !is_symmetric};
    if (is_symmetric && division_of(firsts) == division_of(seconds)) {
        job.order = pair_order::either;
    } else if (has_fewer(seconds, firsts)) {
        std::swap(job.home, job.other);
        job.order = pair_order::home_second;
    }
    for_each_subtree(job.home, [&](node_index top) {
        job.top = top;
        jobs.push_back(job);
    });
}

template <scalar S, std::size_t N>
bool tree_engine<S, N>::pairs(const tree_engine& others, const pair_request<S>& request, executor_ref execute,
                              pair_batch_sink sink) const {
    typename shared_scratch<pass_workspace<S, N>>::loan loan(workspaces_, resource());
    pass_workspace<S, N>* const workspaces = loan.take(execute.is_serial() ? 1 : most_tasks);
    scratch<subtree_job<S, N>>& jobs = workspaces->jobs;
    jobs.clear();
    for (const forest<S, N>* const trees : forests()) {
        trees->for_each_root([&](tree_index tree) {
            const std::optional<tree_view<S, N>> firsts = side_view_of(*trees, tree, request.layers.first);
            if (!firsts) return;
            const search_scope scope{
                .space = firsts->root().space, .layers = request.layers.second, .is_side_of_a_pair = true};
            for (const tree_view<S, N>& seconds : tree_list<S, N>(others, scope))
                list_pair_jobs(*firsts, seconds, request.layers, &others == this, jobs);
        });
    }
    if (execute.is_serial() || jobs.size() < 2)
        return subtree_pairs<S, N>(*this, others, request, *workspaces, sink).run(jobs);

    const auto work = [&](slice<const subtree_job<S, N>> share, pass_workspace<S, N>& room) {
        room.pairs.clear();
        const auto hold = [&](slice<const entity_pair> found) {
            room.pairs.append_each(found.begin(), found.end(), [](entity_pair both) { return both; });
            return true;
        };
        subtree_pairs<S, N>(*this, others, request, room, hold).run(share);
    };
    return run_jobs<S, N>(execute, workspaces, work,
                          [&](const pass_workspace<S, N>& room) { return sink(room.pairs); });
}

}  // namespace vicinity::detail::inline VICINITY_ISA
