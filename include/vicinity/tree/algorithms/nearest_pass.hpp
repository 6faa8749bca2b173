// Each entity's k nearest.
//
// The first side is cut into subtrees, whose entities are the *askers*. The second side's entities around a subtree,
// its *targets*, are sorted into rows, and the join finds the nearest among them. How far around is a guess. An asker
// whose kth is so far away that something beyond might be nearer searches the tree by itself.
#pragma once

#include <vicinity/join/nearest.hpp>
#include <vicinity/join/row_sorter.hpp>
#include <vicinity/tree/algorithms/nearest.hpp>
#include <vicinity/tree/algorithms/subtrees.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// What one task does.
template <scalar S, std::size_t N>
class subtree_nearest {
public:
    /// With no sink, the answers are left in the workspace.
    subtree_nearest(const tree_engine<S, N>& engine, std::size_t k, S max_distance, const nearest_pass_options& options,
                    pass_workspace<S, N>& room, nearest_batch_sink<S> sink) noexcept
        : engine_(engine),
          rule_{.k = lesser(k, count_limit), .max_distance = lesser(max_distance, farthest<S>)},
          options_(options),
          room_(room),
          sink_(sink) {}

    bool run(slice<const subtree_job<S, N>> jobs) {
        room_.askers.clear();
        room_.found.clear();
        for (const subtree_job<S, N>& job : jobs) {
            if (!run(job)) return false;
        }
        return hand_on(1);
    }

private:
    static constexpr std::uint32_t fewest_to_join = 16;
    static constexpr std::size_t answers_at_a_time = 256;

    VICINITY_NOINLINE bool run(const subtree_job<S, N>& job) {
        body_list<S, N>& askers = room_.own;
        room_.packets.clear();
        list_packets_below(job.home, job.top, everywhere<S, N>, room_.packets);
        askers.restart(form_of(job.home));
        copy(job.home, everywhere<S, N>, askers);
        if (askers.size() == 0) return true;
        askers.pad();

        scope_ = {.space = job.home.root().space, .layers = options_.second, .is_side_of_a_pair = true};
        bounds_ = askers.bounds();
        room_.alone.clear();
        if (askers.size() >= fewest_to_join && !measures_shapes(askers) && gather_targets() &&
            !measures_shapes(room_.others))
            return join() && search_alone();
        for (std::uint32_t i = 0; i < askers.size(); ++i) room_.alone.append(rule_.max_distance, askers.view().ids[i]);
        return search_alone();
    }

    /// The join knows only bodies.
    [[nodiscard]] bool measures_shapes(const body_list<S, N>& list) const noexcept {
        const std::uint32_t* const ids = list.view().ids;
        return engine_.has_shapes() && !options_.to_center &&
               std::any_of(ids, ids + list.size(), [&](std::uint32_t entity) { return engine_.has_shape(entity); });
    }

    /// Copies the listed packets' bodies as the join is to measure them.
    void copy(const tree_view<S, N>& tree, const aabb<S, N>& area, body_list<S, N>& out) const {
        const std::uint32_t first = out.size();
        copy_bodies(tree, room_.packets, area, out);
        const body_arrays<S, N> all = out.arrays();
        const body_kind kind = tree.trees->kind();
        for (std::uint32_t i = first; options_.to_center && !is_point(kind) && i < out.size(); ++i)
            all.set(i, body_of(has_corners(kind) ? center_of(all.core_at(i)) : all.lower_at(i)), all_layers);
    }

    /// Returns false if there are so many around the askers that it is quicker for each to search alone.
    bool gather_targets() {
        const std::size_t askers = room_.own.size();
        if (gather_within(rule_.max_distance, 24 + askers / 3)) return true;
        S reach = likely_reach(askers);
        for (int tries = 3; tries != 0; --tries) {
            if (!gather_within(reach, 24 + 6 * askers)) return false;
            const S needed = likely_reach(room_.others.size());
            if (needed <= 2 * reach) break;
            reach = needed;
        }
        return true;
    }

    /// If so many targets were spread evenly over the askers' bounds, nearly all would find k within this.
    [[nodiscard]] S likely_reach(std::size_t target_count) const noexcept {
        const double share = static_cast<double>(rule_.k + 3) / static_cast<double>(target_count + 1);
        const auto sides = static_cast<S>(lesser(rough_exp2(rough_log2(share) / N - 0.75), 2.0));
        return lesser(product(largest_magnitude(bounds_.upper - bounds_.lower), sides), rule_.max_distance);
    }

    bool gather_within(S reach, std::size_t packets_left) {
        reach_ = reach;
        const aabb<S, N> area =
            area_around(bounds_, reach + product(reach + largest_magnitude(bounds_), 32 * epsilon<S>));
        const tree_list<S, N> trees(engine_, scope_);
        body_form form;
        for (const tree_view<S, N>& tree : trees) form = form | form_of(tree);
        room_.others.restart(form);
        for (const tree_view<S, N>& tree : trees) {
            room_.packets.clear();
            if (!list_packets_near(tree, area, packets_left, room_.packets)) return false;
            packets_left -= room_.packets.size();
            copy(tree, area, room_.others);
        }
        return true;
    }

    VICINITY_NOINLINE bool join() {
        row_sorter<S, N>::sort(room_.sorted, 0, room_.others.view(), room_.others.size(), 0, room_.slots);
        nearest_join<S, N> search(room_.sorted, rule_);
        const std::uint32_t at_a_time = search.probes_at_a_time();
        room_.lists.resize(at_a_time * search.room_for_each());
        for (std::uint32_t first = 0; first < room_.own.size(); first += at_a_time) {
            const std::uint32_t count = lesser(at_a_time, room_.own.size() - first);
            const body_view<S, N> askers = room_.own.view().from(first);
            search.search(askers, count, true, room_.lists.data());
            for (std::uint32_t i = 0; i < count; ++i) {
                const slice<const ranked_body<S>> found = search.found_for(i);
                const S kth = found.size() == rule_.k && rule_.k != 0 ? found[found.size() - 1].distance_squared
                                                                      : square(rule_.max_distance);
                if (kth > square(reach_) && kth > square(reach_ + room_within_bounds(askers.at(i)))) [[unlikely]] {
                    room_.alone.append(lesser(padded(square_root(kth)), rule_.max_distance), askers.ids[i]);
                    continue;
                }
                room_.askers.append(askers.ids[i], narrow(found.size()), room_.found.size());
                for (const ranked_body<S>& each : found)
                    room_.found.append(each.id, reported_distance(each.distance_squared));
            }
            if (!hand_on(answers_at_a_time)) return false;
        }
        return true;
    }

    /// An asker that is well inside the bounds has been given all the targets that are this much farther away.
    [[nodiscard]] S room_within_bounds(const body<S, N>& shape) const noexcept {
        S room = farthest<S>;
        for (std::size_t a = 0; a < N; ++a)
            room = lesser(room, lesser(shape.core.lower[a] - bounds_.lower[a], bounds_.upper[a] - shape.core.upper[a]));
        return greater(room - shape.radius, S{0});
    }

    /// An asker may find itself, so one more is searched for if it is on the second side too.
    VICINITY_NOINLINE bool search_alone() {
        const tree_list<S, N> trees(engine_, scope_);
        const bool may_find_itself = std::any_of(
            room_.alone.begin(), room_.alone.end(),
            [&](const lone_asker<S>& each) { return is_on_side(engine_.layers_of(each.entity), options_.second); });
        nearest_search<S, N> search(rule_.k + (may_find_itself ? 1 : 0), options_.to_center, {}, engine_.resource());
        for (const lone_asker<S>& asker : room_.alone) {
            const std::size_t first = room_.found.size();
            const placed_shape<S, N>* const shape =
                engine_.has_shape(asker.entity) ? &engine_.shape_of(asker.entity) : nullptr;
            search.start(engine_.body_of(asker.entity), shape, asker.max_distance);
            for (std::size_t i = 0; i < trees.size() && rule_.k != 0; ++i) search.search(trees[i]);
            for (const auto& each : search.finish()) {
                if (each.id != asker.entity && room_.found.size() - first < rule_.k)
                    room_.found.append(each.id, reported_distance(each.distance_squared));
            }
            room_.askers.append(asker.entity, narrow(room_.found.size() - first), first);
            if (!hand_on(answers_at_a_time)) return false;
        }
        return true;
    }

    /// Gives the sink the answers so far, if there are enough.
    bool hand_on(std::size_t enough) {
        if (!sink_ || room_.askers.size() + room_.found.size() < enough) return true;
        const bool goes_on = sink_(room_.askers, room_.found.data());
        room_.askers.clear();
        room_.found.clear();
        return goes_on;
    }

    const tree_engine<S, N>& engine_;
    nearest_rule<S, N> rule_;
    const nearest_pass_options& options_;
    pass_workspace<S, N>& room_;
    nearest_batch_sink<S> sink_;

    // Of the subtree in hand.
    search_scope scope_;
    aabb<S, N> bounds_{};
    S reach_ = 0;  // The targets are all that are within this of the bounds.
};

template <scalar S, std::size_t N>
bool tree_engine<S, N>::nearest_pass(std::size_t k, S max_distance, const nearest_pass_options& options,
                                     executor_ref execute, nearest_batch_sink<S> sink) const {
    typename shared_scratch<pass_workspace<S, N>>::loan loan(workspaces_, resource());
    pass_workspace<S, N>* const workspaces = loan.take(execute.is_serial() ? 1 : most_tasks);
    scratch<subtree_job<S, N>>& jobs = workspaces->jobs;
    jobs.clear();
    for (const forest<S, N>* const trees : forests()) {
        trees->for_each_root([&](tree_index tree) {
            const std::optional<tree_view<S, N>> home = side_view_of(*trees, tree, options.first);
            if (home)
                for_each_subtree(*home, [&](node_index top, std::uint32_t size) {
                    jobs.push_back({.home = *home, .top = top, .size = size});
                });
        });
    }
    if (execute.is_serial() || jobs.size() < 2)
        return subtree_nearest<S, N>(*this, k, max_distance, options, *workspaces, sink).run(jobs);

    const auto work = [&](slice<const subtree_job<S, N>> share, pass_workspace<S, N>& room) {
        subtree_nearest<S, N>(*this, k, max_distance, options, room, {}).run(share);
    };
    return run_jobs<S, N>(execute, workspaces, work,
                          [&](const pass_workspace<S, N>& room) { return sink(room.askers, room.found.data()); });
}

}  // namespace vicinity::detail::inline VICINITY_ISA
