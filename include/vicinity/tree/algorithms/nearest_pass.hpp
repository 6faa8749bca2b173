// Each entity's k nearest. The entities of a few sibling leaves, the *askers*, have much the same neighbors. So all
// that lies around them is gathered once, and each of them scans that. Those whose nearest may lie farther out try
// again together.
#pragma once

#include <vicinity/tree/algorithms/candidate_bodies.hpp>
#include <vicinity/tree/algorithms/nearest.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// What one task does.
template <scalar S, std::size_t N>
class leaf_nearest_search {
    using item = typename nearest_set<S>::item;

public:
    /// If an entity may find itself, one more is searched for.
    leaf_nearest_search(const tree_engine<S, N>& engine, std::size_t k, S max_distance,
                        const nearest_pass_options& options, bool may_find_itself, pass_workspace<S, N>& out) noexcept
        : engine_(engine),
          k_(k),
          wanted_(k + (may_find_itself ? 1 : 0)),
          max_distance_(lesser(max_distance, farthest<S>)),
          options_(options),
          out_(out),
          search_(wanted_, options.to_center, {}, engine.resource()) {}

    /// Siblings that follow each other are served together.
    void serve(const forest<S, N>& trees, slice<const std::uint32_t> leaves) {
        constexpr std::uint32_t child_count = tree_node<S, N>::child_count;
        for (const std::uint32_t *leaf = leaves.data(), *const end = leaf + leaves.size(); leaf != end;) {
            const tree_view<S, N> home = *side_view_of(trees, trees.site_of(node_index{*leaf}).root, options_.first);
            const tree_list<S, N> targets(
                engine_, {.space = home.root().space, .layers = options_.second, .is_side_of_a_pair = true});
            for (const std::uint32_t family = *leaf / child_count; leaf != end && *leaf / child_count == family;
                 ++leaf) {
                const tree_node<S, N>& own = trees[node_index{*leaf}];
                if (waiting_ + own.count() > most_askers) serve_askers(targets);
                for (std::uint32_t done = 0; done < own.count(); done += most_askers) {
                    if (done != 0) serve_askers(targets);
                    enlist(home, own.slot(done), lesser(own.count() - done, most_askers));
                }
            }
            serve_askers(targets);
        }
    }

private:
    static constexpr std::uint32_t most_askers = 64;
    static constexpr std::size_t fewest_to_share = 3;

    struct asker {
        body<S, N> shape;
        S reach;               // Its k nearest are within this.
        std::uint32_t answer;  // Its place among the workspace's askers.
    };

    /// Adds those of some slots that are on the first side.
    void enlist(const tree_view<S, N>& home, slot_index first, std::uint32_t count) {
        std::uint32_t slots[most_askers + lane_count];
        std::uint32_t* end = slots;
        for (std::uint32_t i = 0; i < count; i += lane_count)
            end = append_positions(end, first_lanes(count - i) & home.lanes_on_layers((first + i) / lane_count),
                                   first + i);

        const body_packets<S, N> bodies = home.trees->store().bodies();
        const std::uint32_t* const entities = home.trees->store().entities();
        const bool takes_centers = options_.to_center && bodies.kind != body_kind::point;
        std::uint32_t answer = narrow(out_.askers.size());
        out_.askers.resize(answer + static_cast<std::size_t>(end - slots));
        for (const std::uint32_t slot : slice(slots, end)) {
            out_.askers[answer] = {entities[slot], 0, 0};
            asker& added = askers_[waiting_++];
            added = {bodies.at(slot), max_distance_, answer++};
            if (takes_centers) added.shape = body_of(added.shape.center());
        }
    }

    void serve_askers(const tree_list<S, N>& targets) {
        if (k_ == 0 || targets.begin() == targets.end()) waiting_ = 0;
        if (waiting_ >= fewest_to_share) {
            const aabb<S, N> area = area_of_askers();
            const vec<S, N> sides = area.upper - area.lower;
            const bool are_targets_denser =
                largest_magnitude(sides) > 3 * lesser(targets.fullest().root().typical_cell, farthest<S>);
            const std::size_t all = waiting_;
            if (!are_targets_denser && share(targets, area, likely_reach(sides)) && waiting_ >= fewest_to_share) {
                const aabb<S, N> smaller = waiting_ == all ? area : area_of_askers();
                share(targets, smaller, reach_of_askers(targets, smaller));
            }
        }
        for (const asker& each : slice(askers_, std::exchange(waiting_, 0))) {
            search_.start(each.shape, each.reach);
            for (const tree_view<S, N>& tree : targets) search_.search(tree);
            record(each, search_.finish());
        }
    }

    /// Within this, each asker has a few more targets than it wants, if those are about as dense as the askers.
    [[nodiscard]] S likely_reach(const vec<S, N>& sides) const noexcept {
        const S share_of_askers = static_cast<S>(wanted_ + 1) / static_cast<S>(waiting_ + 4);
        return lesser(product(length(sides) / 2, square_root(share_of_askers)), max_distance_);
    }

    [[nodiscard]] aabb<S, N> area_of_askers() const noexcept {
        aabb<S, N> area = nowhere<S, N>;
        for (const asker& each : slice(askers_, waiting_)) area = hull(area, each.shape.outer_bounds());
        return area;
    }

    /// The middle's k nearest are within some distance of it. So they are within that, and half the area's diagonal, of
    /// every asker, whose own k nearest can be no farther.
    S reach_of_askers(const tree_list<S, N>& targets, const aabb<S, N>& area) {
        S reach = 0;
        for (const asker& each : slice(askers_, waiting_)) reach = greater(reach, each.reach);
        const S half_diagonal = length(area.upper - area.lower) / 2;
        if (reach <= 4 * half_diagonal) return reach;
        search_.start(body_of(center_of(area)), reach);
        for (const tree_view<S, N>& tree : targets) search_.search(tree);
        search_.finish();
        return lesser(reach, product(square_root(search_.cutoff()) + half_diagonal, S{1.01F}));
    }

    /// Serves the askers whose nearest are within `reach`. Returns false if too much is.
    VICINITY_NOINLINE bool share(const tree_list<S, N>& targets, const aabb<S, N>& area, S reach) {
        const S rounding = product(reach + largest_magnitude(area), 32 * epsilon<S>);
        if (!candidates_.gather(targets, body_of(area), padded(reach + rounding))) return false;
        if (candidates_.runs().empty()) {
            if (reach >= max_distance_) waiting_ = 0;
            return true;
        }
        bool wants_one_center = wanted_ == 1;
        for (const auto& run : candidates_.runs()) {
            wants_one_center &=
                run.bodies.kind == body_kind::point || (run.bodies.kind == body_kind::sphere && options_.to_center);
        }
        for (const asker& each : slice(askers_, std::exchange(waiting_, 0))) {
            const auto settle = [&](slice<const item> found, S cutoff) VICINITY_INLINE_LAMBDA {
                if (cutoff <= square(reach + room_within(area, each.shape))) [[likely]] {
                    record(each, found);
                } else {
                    askers_[waiting_++] = {each.shape, lesser(each.reach, padded(square_root(cutoff))), each.answer};
                }
            };
            if (wants_one_center && each.shape.kind == body_kind::point) {
                const found_entity<S> nearest = candidates_.nearest_to(each.shape.core.lower);
                const item only{nearest.distance, nearest.entity};
                const S limit = radius_squared(each.reach);
                settle({&only, at_most(only.distance_squared, limit)}, lesser(only.distance_squared, limit));
                continue;
            }
            search_.start(each.shape, each.reach);
            for (const auto& run : candidates_.runs())
                search_.scan(run.bodies, candidates_.entities(), run.first, run.end, {});
            const slice<const item> found = search_.finish();
            settle(found, search_.cutoff());
        }
        return true;
    }

    /// An asker that is well inside the area has been given all that is this much farther away.
    [[nodiscard]] VICINITY_INLINE static S room_within(const aabb<S, N>& area, const body<S, N>& shape) noexcept {
        S room = farthest<S>;
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a)
            room = lesser(room, lesser(shape.core.lower[a] - area.lower[a], area.upper[a] - shape.core.upper[a]));
        return greater(room - shape.radius, S{0});
    }

    VICINITY_INLINE void record(const asker& whose, slice<const item> found) {
        nearest_asker& answer = out_.askers[whose.answer];
        answer.first = out_.found.size();
        for (const auto& each : found) {
            if (each.index == answer.entity || answer.count == k_) continue;
            out_.found.append(each.index, reported_distance(each.distance_squared));
            ++answer.count;
        }
    }

    const tree_engine<S, N>& engine_;
    std::size_t k_;
    std::size_t wanted_;
    S max_distance_;
    const nearest_pass_options& options_;
    pass_workspace<S, N>& out_;
    nearest_search<S, N> search_;
    candidate_bodies<S, N> candidates_;
    asker askers_[most_askers];  // Those that have no answer yet.
    std::size_t waiting_ = 0;
};

/// Whether an entity of the leaf is on both sides.
template <scalar S, std::size_t N>
bool has_entity_on_both(const slot_store<S, N>& store, const tree_node<S, N>& leaf,
                        const nearest_pass_options& sides) noexcept {
    if (!store.has_layers() || sides.first == all_layers || sides.second == all_layers) return true;
    lane_mask both = 0;
    for (std::uint32_t packet = leaf.first; packet != leaf.end_packet(); ++packet) {
        const layer_mask* const layers = store.layers() + std::size_t{packet} * lane_count;
        both |= sharing_a_bit(layers, sides.first) & sharing_a_bit(layers, sides.second);
    }
    return both != 0;
}

template <scalar S, std::size_t N>
bool tree_engine<S, N>::nearest_pass(std::size_t k, S max_distance, const nearest_pass_options& options,
                                     executor_ref execute, nearest_batch_sink<S> sink) const {
    typename shared_scratch<pass_workspace<S, N>>::loan loan(workspaces_, resource());
    pass_workspace<S, N>* const workspaces = loan.take(execute.is_serial() ? 1 : most_tasks);
    scratch<std::uint32_t>& leaves = workspaces->jobs;
    for (const forest<S, N>* const trees : {&points_, &boxes_, &spheres_}) {
        leaves.clear();
        bool may_find_itself = false;
        trees->for_each_root([&](tree_index tree) {
            const std::optional<tree_view<S, N>> home = side_view_of(*trees, tree, options.first);
            if (!home) return;
            leaf_walk<S, N> walk(*home);
            while (const std::uint32_t count = walk.next()) {
                for (const std::uint32_t leaf : slice(walk.leaves, count)) {
                    const tree_node<S, N>& own = (*trees)[node_index{leaf}];
                    if (own.count() != 0) leaves.push_back(leaf);
                    may_find_itself = may_find_itself || has_entity_on_both(trees->store(), own, options);
                }
            }
        });

        // Without an executor the tasks are only a way to bound the memory: each is handed on before the next is run.
        const task_split split(leaves.size(), 32);

        const auto search = [&](std::size_t task, pass_workspace<S, N>& out) {
            out.askers.clear();
            out.found.clear();
            leaf_nearest_search<S, N> each(*this, lesser(k, count_limit), max_distance, options, may_find_itself, out);
            each.serve(*trees, {leaves.data() + split.start(task), split.start(task + 1) - split.start(task)});
        };
        if (!execute.is_serial()) execute.run(split.tasks, [&](std::size_t task) { search(task, workspaces[task]); });
        for (std::size_t task = 0; task < split.tasks; ++task) {
            pass_workspace<S, N>& out = workspaces[execute.is_serial() ? 0 : task];
            if (execute.is_serial()) search(task, out);
            if (!sink({out.askers.data(), out.askers.size()}, out.found.data())) return false;
        }
    }
    return true;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
