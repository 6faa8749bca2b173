// Pair passes. There are two ways to do a job.
//
// In a crowd, the subtree's entities are sorted into rows, and the other side's entities that come near it are the
// join's probes. They need no sorting, so they pass through a few hundred at a time. Elsewhere, each leaf is paired in
// place with the leaves near it.
//
// Where a tree is paired with itself, a subtree meets itself and what comes after it in the tree. So each pair is found
// once.
#pragma once

#include <vicinity/join/pairs.hpp>
#include <vicinity/join/row_sorter.hpp>
#include <vicinity/tree/algorithms/leaf_matcher.hpp>
#include <vicinity/tree/algorithms/leaf_pairs.hpp>
#include <vicinity/tree/algorithms/pair_jobs.hpp>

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

    bool run(const subtree_job<S, N>& job) {
        job_ = &job;
        return is_worth_sorting(job, distance_) ? pair_by_join(job) : pair_in_place(job);
    }

    /// Hands on the pairs that are still waiting.
    bool flush() { return count_ == 0 || sink_({pairs_, std::exchange(count_, 0)}); }

private:
    static constexpr std::size_t packets_at_a_time = 64;
    static constexpr std::size_t most_pairs = pair_lister::most_pairs;

    VICINITY_NOINLINE bool pair_by_join(const subtree_job<S, N>& job) {
        body_list<S, N>& own = room_.own;
        room_.packets.clear();
        list_packets_below(job.home, job.top, everywhere<S, N>, room_.packets);
        own.restart(form_of(job.home));
        copy_bodies(job.home, room_.packets, everywhere<S, N>, own);
        if (own.size() == 0) return true;
        may_repeat_ =
            job.may_repeat && std::any_of(room_.packets.begin(), room_.packets.end(),
                                          [&](std::uint32_t packet) { return lanes_on_both_sides(packet) != 0; });
        own.pad();
        const aabb<S, N> area = area_around(own.bounds(), distance_);
        room_.packets.clear();
        if (job.order == pair_order::either) {
            list_later_packets(area);
        } else if (!list_packets_near(job.other, area, 2 * std::size_t{own.size()}, room_.packets)) {
            return pair_in_place(job);  // They are few and far between, among many others.
        }
        if (job.order != pair_order::either && room_.packets.empty()) return true;
        row_sorter<S, N>::sort(room_.sorted, 0, own.view(), own.size(), distance_, room_.slots);
        return (job.order != pair_order::either || join_with_itself()) && probe_with_listed(area);
    }

    /// The other tree's leaves are the residents. It has more, so they are likely to be smaller, with fewer visitors.
    VICINITY_NOINLINE bool pair_in_place(const subtree_job<S, N>& job) {
        const tree_view<S, N>& home = job.home;
        const tree_view<S, N>& other = job.other;
        const bool is_symmetric = job.order == pair_order::either;
        const auto keep_found = [&](const slot_pairs& found) {
            may_repeat_ =
                job.may_repeat && std::any_of(found.firsts, found.firsts + found.count, [&](std::uint32_t slot) {
                    return is_on_side(home.trees->store().layers_at(slot_index{slot}), far_side());
                });
            return keep(other.trees->store().entities(), home.trees->store().entities(),
                        {found.seconds, found.firsts, found.count});
        };
        leaf_pairs<S, N> pairs(other, home, rule_, distance_, keep_found);
        const auto pair_leaf = [&](node_index leaf, const aabb<S, N>& area, slice<const std::uint32_t> others) {
            return pairs.with_others(leaf, area, others) && (!is_symmetric || pairs.within(leaf));
        };
        leaf_matcher<S, N> leaves(other, home, distance_, pair_leaf, room_);
        const node_index top = home.below_chain(job.top);
        if (is_symmetric) return leaves.after(top) && pairs.finish();
        const aabb<S, N> area = area_around(home.trees->bounds_of(top), distance_);
        return (!other.has_overflow() || leaves.between(other.root().overflow, top)) &&
               leaves.between(other.lowest_around(other.centers_touching(area)), top) && pairs.finish();
    }

    void list_later_packets(const aabb<S, N>& area) {
        const tree_view<S, N>& tree = job_->home;
        if (job_->top == tree.root().overflow) return list_packets_below(tree, tree.root().top(), area, room_.packets);
        for_each_later_family(tree, job_->top, area, [&](node_index parent, lane_mask later) {
            for (; later != 0; later &= later - 1)
                list_packets_below(tree, tree[parent].child(lowest_bit(later)), area, room_.packets);
        });
    }

    bool join_with_itself() {
        const row_set<S, N>& set = room_.sorted;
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
            if (!probe_with(nearby)) return false;
        }
        return true;
    }

    bool probe_with(const body_list<S, N>& nearby) {
        const row_set<S, N>& set = room_.sorted;
        const body_view<S, N> probes = nearby.view();
        const auto keep_found = [&](const slot_pairs& found) { return keep(probes.ids, set.bodies.ids(), found); };
        return set.for_each_table(nearby.bounds(), distance_, {}, [&](const row_table<S, N>& table) {
            return probe_table<S, N>(set, table, probes, {0, nearby.size()}, {rule_, distance_}, keep_found);
        });
    }

    /// The layers of the side that is not home.
    [[nodiscard]] layer_mask far_side() const noexcept {
        return job_->order == pair_order::home_first ? layers_.second : layers_.first;
    }

    /// For a job that may repeat.
    [[nodiscard]] lane_mask lanes_on_both_sides(std::uint32_t packet) const noexcept {
        const tree_view<S, N>& home = job_->home;
        return home.lanes_on_layers(packet) &
               side_view_of(*home.trees, home.index, far_side())->lanes_on_layers(packet);
    }

    /// Two entities that are each on both sides are met twice, once each way round, and each of them meets itself.
    [[nodiscard]] VICINITY_INLINE bool is_repeat(entity_pair both) const noexcept {
        return may_repeat_ && is_on_side(engine_.layers_of(both.first), layers_.second) &&
               is_on_side(engine_.layers_of(both.second), layers_.first) && both.first >= both.second;
    }

    /// For two whose bodies are in reach.
    [[nodiscard]] VICINITY_INLINE bool is_wanted(entity_pair both) const {
        if (is_repeat(both)) return false;
        return (!engine_.has_shape(both.first) && !others_.has_shape(both.second)) ||
               engine_.are_within(both.first, others_, both.second, distance_);
    }

    /// Takes pairs of the other side's entity and the subtree's own, as places in their arrays of ids.
    VICINITY_NOINLINE bool keep(const std::uint32_t* other_ids, const std::uint32_t* own_ids, slot_pairs found) {
        if (count_ + found.count > most_pairs && !flush()) return false;
        if (job_->order == pair_order::home_first) {
            std::swap(other_ids, own_ids);
            std::swap(found.firsts, found.seconds);
        }
        entity_pair* const added = pairs_ + count_;
        for (std::size_t i = 0; i < found.count; ++i)
            added[i] = {other_ids[found.firsts[i]], own_ids[found.seconds[i]]};
        entity_pair* end = added + found.count;
        if (may_repeat_ || job_->home.may_have_shapes() || job_->other.may_have_shapes())
            end = std::remove_if(added, end, [&](entity_pair both) { return !is_wanted(both); });
        count_ = static_cast<std::size_t>(end - pairs_);
        return true;
    }

    const tree_engine<S, N>& engine_;
    const tree_engine<S, N>& others_;  // That of the second side.
    layer_pair layers_;
    reach_rule rule_;
    S distance_;
    pass_workspace<S, N>& room_;
    pair_batch_sink sink_;
    const subtree_job<S, N>* job_ = nullptr;
    bool may_repeat_ = false;  // Whether any of the home entities in hand is on both sides.
    std::size_t count_ = 0;
    entity_pair pairs_[most_pairs];
};

template <scalar S, std::size_t N>
bool tree_engine<S, N>::pairs(const tree_engine& others, const pair_request<S>& request, executor_ref execute,
                              pair_batch_sink sink) const {
    typename shared_scratch<pass_workspace<S, N>>::loan loan(workspaces_, resource());
    pass_workspace<S, N>* const workspaces = loan.take(execute.is_serial() ? 1 : most_tasks);
    const auto for_each_job = [&](function_ref<void(const subtree_job<S, N>&)> visit) {
        for (const forest<S, N>* const trees : forests()) {
            trees->for_each_root([&](tree_index tree) {
                const std::optional<tree_view<S, N>> firsts = side_view_of(*trees, tree, request.layers.first);
                if (!firsts) return;
                const search_scope scope{
                    .space = firsts->root().space, .layers = request.layers.second, .is_side_of_a_pair = true};
                for (const tree_view<S, N>& seconds : tree_list<S, N>(others, scope))
                    list_pair_jobs(*firsts, seconds, request.layers, &others == this, visit);
            });
        }
    };
    if (execute.is_serial()) {
        // A subtree is still in the cache when it has just been cut.
        subtree_pairs<S, N> task(*this, others, request, *workspaces, sink);
        bool goes_on = true;
        for_each_job([&](const subtree_job<S, N>& job) { goes_on = goes_on && task.run(job); });
        return goes_on && task.flush();
    }

    workspaces->jobs.clear();
    for_each_job([&](const subtree_job<S, N>& job) { workspaces->jobs.push_back(job); });
    const auto work = [&](slice<const subtree_job<S, N>> share, pass_workspace<S, N>& room) {
        room.pairs.clear();
        const auto hold = [&](slice<const entity_pair> found) {
            room.pairs.append_each(found.begin(), found.end(), [](entity_pair both) { return both; });
            return true;
        };
        subtree_pairs<S, N> task(*this, others, request, room, hold);
        for (const subtree_job<S, N>& job : share) task.run(job);
        task.flush();
    };
    return run_jobs<S, N>(execute, workspaces, work,
                          [&](const pass_workspace<S, N>& room) { return sink(room.pairs); });
}

}  // namespace vicinity::detail::inline VICINITY_ISA
