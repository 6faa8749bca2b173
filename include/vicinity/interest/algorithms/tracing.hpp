// The first step of an update: from what has changed to the perceivers whose views may change.
//
// A short move is a *step*, which the skins of the lists of candidates allow for. Anything else that can bring an
// entity into view is a *jump*, and the entity is added to the list of each perceiver in whose area of interest it
// lands. Then each changed entity is traced to the perceivers that see it or have it in their area, and those whose
// view it alters are marked for a survey.
//
// That is cheap while few things change, and dearer than the surveys that it saves when many do. So both parts count
// their cost as they go. With too many jumps all lists expire, and with too many changes all perceivers are surveyed.
#pragma once

#include <vicinity/containers/compact_sort.hpp>
#include <vicinity/interest/algorithms/candidates.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A box around all that can see an entity by its reach, and so around the entity.
template <scalar S, std::size_t N>
aabb<S, N> bounds_of_reach(const body<S, N>& shape, S reach) noexcept {
    return body<S, N>::rounded_outward(inflated(shape.core, padded(total_distance(shape.radius, reach))));
}

template <scalar S, std::size_t N>
class change_tracer {
public:
    change_tracer(interest_store<S, N>& store, const tree_engine<S, N>& tree, rule_ref rule) noexcept
        : store_(store),
          entities_(store.entities),
          perceivers_(store.perceivers),
          cache_(store.cache),
          tree_(tree),
          rule_(rule) {}

    /// Marks the perceivers to survey, in their set of changes.
    void run(executor_ref execute) {
        // With more reshaped areas than this, it is as cheap to survey all who watch chunks.
        if (perceivers_.chunk_watchers != 0) entities_.reshaped.reserve(perceivers_.records.size() + 16);
        while (cache_.lists.size() < perceivers_.records.slot_count()) cache_.lists.emplace_back(tree_.resource());
        if (!cache_.valid.is_set || store_.are_views_in_doubt || is_huge_radius_outdated()) restart_cache();
        // Only an update that runs to its end clears this again.
        if (std::exchange(store_.are_views_in_doubt, true)) distrust_all();
        follow_reaches();

        if (!measure_moves(execute) || !trace_jumps()) {
            expire_lists();
            cache_.last_step = farthest<S>;
            return mark_all();
        }
        trace_changes() ? trace_chunks() : mark_all();
    }

private:
    // One unit of cost is one test of whether a perceiver sees an entity. These are as measured, roughly.
    static constexpr std::size_t cost_of_search = 10;
    static constexpr std::size_t cost_of_empty_survey = 2;
    static constexpr std::size_t pairs_surveyed_per_unit = 10;

    [[nodiscard]] std::size_t cost_of_surveying(std::size_t count) const noexcept {
        const std::size_t usual_view = store_.views.size() / greater<std::size_t>(perceivers_.records.size(), 1);
        return count * (cost_of_empty_survey + usual_view / pairs_surveyed_per_unit);
    }

    /// A new list costs several surveys.
    [[nodiscard]] std::size_t allowance_for_jumps() const noexcept {
        return 3 * cost_of_surveying(perceivers_.records.size()) + 8 * cost_of_search;
    }

    void mark_for_survey(std::uint32_t perceiver) noexcept { perceivers_.changes.note(perceiver, is_listed); }

    void mark_all() noexcept {
        perceivers_.for_each([&](perceiver_index index) { mark_for_survey(index); });
    }

    void expire_lists() noexcept {
        perceivers_.for_each([&](perceiver_index index) { cache_.lists[index].expire(); });
        cache_.travel = 0;
    }

    /// A sphere is huge if the rounding of a distance to it, 32 epsilons of its radius, is no longer small beside a
    /// typical skin. With no range to go by there are no skins, and none is huge.
    [[nodiscard]] S huge_radius() const noexcept {
        const S scale = perceivers_.typical_scale();
        return scale == 0 ? farthest<S> : 256 * scale;
    }
    [[nodiscard]] bool is_huge_radius_outdated() const noexcept {
        if (tree_.has_only_points() || perceivers_.typical_scale() == 0) return false;
        return huge_radius() > 4 * cache_.huge_radius || 4 * huge_radius() < cache_.huge_radius;
    }

    /// With no list to keep true, it does not matter how far anything has moved since the last update.
    VICINITY_NOINLINE void restart_cache() {
        cache_.valid.is_set = false;
        expire_lists();
        cache_.huge_radius = huge_radius();
        cache_.last_centers.resize(entities_.centers.size());
        std::copy(entities_.centers.begin(), entities_.centers.end(), cache_.last_centers.begin());
        cache_.last_bodies.clear();
        if (!tree_.has_only_points()) cache_.last_bodies.extend(entities_.centers.size(), {});
        for (std::uint32_t entity = 0; entity < entities_.traits.size(); ++entity) {
            if (!is_point(entities_.traits[entity].kind)) cache_.last_bodies[entity] = tree_.body_of(entity);
            if (belongs_in_reaches(entity) != entities_.reaches.contains(entity)) index_reach(entity);
        }
        cache_.valid.is_set = true;
    }

    /// There is no telling which views need to be checked again.
    void distrust_all() noexcept {
        perceivers_.for_each([&](perceiver_index index) { cache_.lists[index].is_view_in_doubt = true; });
        mark_all();
    }

    [[nodiscard]] bool belongs_in_reaches(std::uint32_t entity) const noexcept {
        const entity_traits<S>& traits = entities_.traits[entity];
        return traits.reach != 0 || (has_radius(traits.kind) && tree_.body_of(entity).radius > cache_.huge_radius);
    }

    /// Updates the boxes that are in the index. An entity that is new to it has jumped, so `measure_moves` adds that
    /// one.
    void follow_reaches() {
        const slice<const std::uint32_t> indexed = entities_.reaches.items();
        const slice<const std::uint32_t> changed = entities_.changes.items();
        for (const std::uint32_t entity : indexed.size() < changed.size() ? indexed : changed) {
            if (entities_.reaches.contains(entity) && entities_.changes[entity] != 0) index_reach(entity);
        }
    }

    void index_reach(std::uint32_t entity) {
        const entity_traits<S>& traits = entities_.traits[entity];
        if (!belongs_in_reaches(entity)) return entities_.reaches.erase(entity);
        entities_.reaches.place(entity, bounds_of_reach(tree_.body_of(entity), traits.reach),
                                {traits.layers, traits.space});
    }

    /// Tells steps from jumps, and adds the longest step to the travel. False if there are too many jumps to trace.
    bool measure_moves(executor_ref execute) {
        cache_.last_centers.extend(entities_.centers.size(), {});
        if (!tree_.has_only_points()) cache_.last_bodies.extend(entities_.centers.size(), {});
        const slice<const std::uint32_t> changed = entities_.changes.items();
        const task_split split = split_for(execute, changed.size(), 8192);
        scratch<survey_workspace<S, N>>& tasks = store_.plan.workspaces;
        provide_workspaces(tasks, split.tasks);
        execute.run(split.tasks, [&](std::size_t task) {
            measure_some({changed.data() + split.start(task), changed.data() + split.start(task + 1)}, tasks[task]);
        });

        const std::size_t most_jumps = allowance_for_jumps() / cost_of_search;
        cache_.jumpers.clear();
        S longest = 0;
        for (const survey_workspace<S, N>& task : slice(tasks.data(), split.tasks)) {
            longest = greater(longest, task.longest_step_squared);
            for (const std::uint32_t entity : task.places) {
                const bool is_another = (entities_.changes[entity] & has_jumped) != 0;
                if (is_another) doubt_views_of(entity);
                if ((is_another || !tree_.has_only_points()) && !entities_.reaches.contains(entity))
                    index_reach(entity);
                if (cache_.jumpers.size() <= most_jumps) cache_.jumpers.push_back(entity);
            }
        }
        cache_.last_step = padded(square_root(longest));
        // Rounded up, so that no step is lost in a large sum.
        cache_.travel = (cache_.travel + static_cast<double>(cache_.last_step)) * (1 + 2 * epsilon<double>);
        return cache_.jumpers.size() <= most_jumps;
    }

    /// One task. It leaves the entities that have jumped in `out.places`.
    void measure_some(slice<const std::uint32_t> changed, survey_workspace<S, N>& out) {
        // A typical list outlasts at least a few steps of this length.
        const S limit = square(perceivers_.typical_scale() * thinnest_skin<S> / 4);
        const bool has_bodies = !tree_.has_only_points();
        const vec<S, N>* const centers = entities_.centers.data();
        vec<S, N>* const last_centers = cache_.last_centers.data();
        bits_of<S> longest = 0;  // Squares order as their bits do, and an integer stays in a register across the calls.
        out.places.clear();
        for (const std::uint32_t entity : changed) {
            S squared = distance_squared(last_centers[entity], centers[entity]);
            last_centers[entity] = centers[entity];
            if (has_bodies && !is_point(entities_.traits[entity].kind)) squared = square(measure_body(entity));
            if ((entities_.changes[entity] & has_jumped) == 0 && squared <= limit) [[likely]] {
                longest = greater(longest, std::bit_cast<bits_of<S>>(squared));
            } else {
                out.places.push_back(entity);
            }
        }
        out.longest_step_squared = std::bit_cast<S>(longest);
    }

    /// Any change to a huge sphere is a jump.
    VICINITY_NOINLINE S measure_body(std::uint32_t entity) noexcept {
        const body<S, N> now = tree_.body_of(entity);
        const body<S, N> before = std::exchange(cache_.last_bodies[entity], now);
        if (now.radius > cache_.huge_radius) return farthest<S>;
        return shift_between(before.core, now.core) + greater(now.radius - before.radius, S{0});
    }

    void doubt_views_of(std::uint32_t entity) noexcept {
        store_.views.for_each_perceiver_of(entity, [&](std::uint32_t perceiver) {
            cache_.lists[perceiver].is_view_in_doubt = true;
            mark_for_survey(perceiver);
            return true;
        });
    }

    /// Calls `visit(perceiver)` for each one whose area a live entity is in.
    void for_each_perceiver_around(std::uint32_t entity, function_ref<void(std::uint32_t)> visit) {
        index_areas();
        const entity_traits<S>& traits = entities_.traits[entity];
        aabb<S, N> bounds = bounds_of_reach(tree_.body_of(entity), traits.reach);
        if (perceivers_.chunk_watchers != 0) bounds = hull(bounds, tree_.cell_of(entity).value_or(bounds));
        perceivers_.areas.for_each_touching(bounds, {traits.space, traits.layers}, visit);
    }

    void index_areas() {
        if (perceivers_.unindexed.empty()) return;
        for (const std::uint32_t index : perceivers_.unindexed.items()) {
            const interest_area<S, N>& area = perceivers_.records[index].area;
            if (perceivers_.records.is_alive(index)) perceivers_.areas.place(index, area.bounds, area.filter);
        }
        perceivers_.unindexed.clear();
    }

    /// Where the list does not take it, `trace_changes` decides whether to survey the perceiver.
    void add_candidate(perceiver_index index, std::uint32_t entity) {
        candidate_list<S, N>& list = cache_.lists[index];
        if (list.skin == 0 || (list.only_above && entities_.priorities[entity] <= *list.only_above)) return;
        if (list.entries.size() >= list.most_entries) return list.expire();
        cache_.spares.reserve_more(list.entries, 1);
        list.entries.push_back(candidate_entry(perceivers_[index], entities_, entity));
        list.has_duplicates = true;
        mark_for_survey(index);
    }

    bool trace_jumps() {
        std::size_t cost = 0;
        for (const std::uint32_t entity : cache_.jumpers) {
            if (!tree_.entities().is_alive(entity)) continue;
            for_each_perceiver_around(entity, [&](std::uint32_t index) {
                ++cost;
                add_candidate(perceiver_index{index}, entity);
            });
            cost += cost_of_search;
            if (cost > allowance_for_jumps()) return false;
        }
        return true;
    }

    /// Marks the perceivers that any changed entity concerns. False if it would be cheaper to survey them all.
    bool trace_changes() {
        const slice<const std::uint32_t> changed = entities_.changes.items();
        const auto allowance = [&] {
            const std::size_t all = perceivers_.records.size();
            return cost_of_surveying(all - lesser(all, perceivers_.changes.size()));
        };
        if (changed.size() * cost_of_search > allowance()) return false;
        for (const std::uint32_t entity : changed) {
            for (perceiver_index each = entities_.traits[entity].first_follower; each != none;
                 each = perceivers_[each].among_followers.next) {
                mark_for_survey(each);
            }
        }
        std::size_t cost = 0;
        for (std::size_t i = 0; i < changed.size(); ++i) {
            if (cost + (changed.size() - i) * cost_of_search > allowance()) return false;
            if (tree_.entities().is_alive(changed[i])) cost += trace_entity(changed[i]);
        }
        return true;
    }

    /// Returns its cost. Perceivers lie all over memory, so they are listed, and asked for, before any is considered.
    std::size_t trace_entity(std::uint32_t entity) {
        scratch<std::uint32_t>& around = store_.plan.workspaces[0].places;
        around.clear();
        const auto list = [&](std::uint32_t index) {
            around.push_back(index);
            perceivers_.records.prefetch(index);
            return true;
        };
        store_.views.for_each_perceiver_of(entity, list);
        const std::size_t seer_count = around.size();
        store_.pins.for_each_of_entity(entity, [&](const pin_table::pin& pin) { list(pin.perceiver); });
        for_each_perceiver_around(entity, [&](std::uint32_t index) { list(index); });
        for (const std::uint32_t index : around) store_.prefetch_viewpoint(perceivers_.records[index]);

        const slice<std::uint32_t> seers(around.data(), seer_count);
        quicksort(seers.begin(), seers.end(), is_less{});
        for (const std::uint32_t index : around) {
            if (perceivers_.changes[index] != 0) continue;
            const bool is_in_view = std::binary_search(seers.begin(), seers.end(), index);
            if (concerns(perceiver_index{index}, entity, is_in_view)) mark_for_survey(index);
        }
        return cost_of_search + around.size();
    }

    /// Whether this entity alone is reason for a survey. In a view with room, it is if its visibility has changed. In
    /// a full one, it is if it is in view or could be.
    [[nodiscard]] bool concerns(perceiver_index index, std::uint32_t entity, bool is_in_view) const {
        const viewpoint<S, N> from(store_, tree_, index);
        const bool may_see = is_seen(from.judge(entity, is_in_view, rule_));
        const bool has_room = from.eye.view.size < from.eye.options.cap && !from.eye.backlog.exists;
        return has_room || from.eye.options.cap == no_limit ? may_see != is_in_view : may_see || is_in_view;
    }

    /// Marks those who watch chunks where leaf_changes.hpp has noted a change.
    void trace_chunks() {
        if (perceivers_.chunk_watchers == 0) return;
        if (entities_.is_all_reshaped) {
            return perceivers_.for_each([&](perceiver_index index) {
                if (perceivers_[index].watches_chunks()) mark_for_survey(index);
            });
        }
        for (const reshaped_area<S, N>& area : entities_.reshaped) {
            index_areas();
            perceivers_.areas.for_each_touching(area.cells, {area.space}, [&](std::uint32_t index) {
                if (perceivers_.records[index].watches_chunks()) mark_for_survey(index);
            });
        }
    }

    interest_store<S, N>& store_;
    entity_store<S, N>& entities_;
    perceiver_store<S, N>& perceivers_;
    candidate_cache<S, N>& cache_;
    const tree_engine<S, N>& tree_;
    rule_ref rule_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
