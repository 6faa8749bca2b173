// An update, which is all or nothing.
//
//   plan     Find the perceivers that the changes concern (tracing.hpp), survey them in tasks (survey.hpp), work out
//            who wakes and sleeps, and make room. No view changes.
//   events   The public class copies the values into the events. That is the last thing that can fail.
//   commit   The tasks edit their own views in place. Then one thread edits the entities' lists of who sees them, and
//            frees what was removed.
#pragma once

#include <vicinity/containers/compact_sort.hpp>
#include <vicinity/interest/algorithms/chunks.hpp>
#include <vicinity/interest/algorithms/survey.hpp>
#include <vicinity/interest/algorithms/tracing.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Puts the listed perceivers in the order of their events: the removed ones and then the rest, each by index.
template <scalar S, std::size_t N>
void order_perceivers(interest_store<S, N>& store) {
    perceiver_store<S, N>& all = store.perceivers;
    const slice<std::uint32_t> listed = all.changes.items();
    std::uint32_t* const first_alive =
        std::partition(listed.begin(), listed.end(), [&](std::uint32_t index) { return !all.alive.contains(index); });
    quicksort(listed.begin(), first_alive, is_less{});
    quicksort(first_alive, listed.end(), is_less{});
}

/// All that a removed perceiver saw leaves.
template <scalar S, std::size_t N>
void survey_removed(const interest_store<S, N>& store, perceiver_index index, survey_workspace<S, N>& out) {
    const perceiver_record<S, N>& eye = store.perceivers[index];
    std::uint32_t place = 0;
    for (const std::uint32_t entity : store.views[eye.view]) {
        out.changes.append(index, entity, transition::leave, cause::removed);
        out.departures.append(index, entity, place++);
    }
    report_chunks<S, N>(store.chunks[eye.chunks], {}, {index, transition::leave, cause::removed, {}}, out);
    out.findings.push_back({index, place});
}

template <scalar S, std::size_t N>
void survey_live(interest_store<S, N>& store, const tree_engine<S, N>& tree, rule_ref rule, perceiver_index index,
                 survey_workspace<S, N>& out) {
    const viewpoint<S, N> from(store, tree, index);
    candidate_keeper<S, N> keeper(from, store, out);
    const std::size_t departures = out.departures.size();
    const std::size_t arrivals = out.arrivals.size();
    const std::size_t changes = out.changes.size();
    const view_backlog<S> backlog = view_survey<S, N>(from, rule, keeper, out).run();
    const perceiver_record<S, N>& eye = from.eye;
    const std::uint32_t chunks = eye.options.chunk_events || eye.chunks.size != 0 ? survey_chunks(from, out) : none;
    if (out.changes.size() != changes || chunks != none || backlog.exists || eye.backlog.exists ||
        eye.is_waking != eye.options.wakes) {
        out.findings.push_back({index, narrow(out.departures.size() - departures),
                                narrow(out.arrivals.size() - arrivals), chunks, backlog});
    }
}

/// The start of a list. A loop that ended with the list would mispredict, so a short one's last line is repeated.
template <std::size_t Lines>
VICINITY_INLINE void prefetch_lines(const std::uint32_t* list, std::size_t size) noexcept {
    VICINITY_UNROLL
    for (std::size_t i = 0; i < Lines; ++i) VICINITY_PREFETCH(list + lesser(i * cache_line / sizeof *list, size));
}

/// What a survey reads lies all over memory, and some of it is found only through the perceiver's record. So the record
/// is asked for first, and what it leads to a few surveys later.
template <scalar S, std::size_t N>
void prefetch_surveys(const interest_store<S, N>& store, slice<const perceiver_index> coming) noexcept {
    constexpr std::size_t record_lead = 6;
    constexpr std::size_t list_lead = 2;
    if (coming.size() > record_lead) {
        store.perceivers.records.prefetch(coming[record_lead]);
        prefetch_bytes(&store.cache.lists[coming[record_lead]], sizeof(candidate_list<S, N>));
    }
    if (coming.size() <= list_lead) return;
    const perceiver_record<S, N>& eye = store.perceivers[coming[list_lead]];
    const scratch<std::uint32_t>& candidates = store.cache.lists[coming[list_lead]].entries;
    prefetch_lines<3>(candidates.data(), candidates.size());
    prefetch_lines<5>(store.views[eye.view].data(), eye.view.size);
    store.prefetch_viewpoint(eye);
}

/// One task.
template <scalar S, std::size_t N>
void survey_perceivers(interest_store<S, N>& store, const tree_engine<S, N>& tree, rule_ref rule,
                       slice<const perceiver_index> perceivers, survey_workspace<S, N>& out) {
    out.clear_results();
    if (std::exchange(out.was_interrupted, true)) {
        out.marks.clear();
        out.leave_causes.clear();
    }
    out.marks.provide_for(store.entities.traits.size());
    for (std::size_t i = 0; i < perceivers.size(); ++i) {
        prefetch_surveys(store, perceivers.subspan(i));
        const bool is_alive = store.perceivers.records.is_alive(perceivers[i]);
        is_alive ? survey_live(store, tree, rule, perceivers[i], out) : survey_removed(store, perceivers[i], out);
    }
    out.was_interrupted = false;
}

template <scalar S, std::size_t N>
bool will_be_waking(const interest_store<S, N>& store, perceiver_index index) noexcept {
    return store.perceivers[index].options.wakes && store.perceivers.records.is_alive(index);
}

/// Sums up how a perceiver's changes alter the number of waking perceivers that see each entity. If it starts or stops
/// waking, all that it saw before counts too. The numbers themselves stay as they are until the commit.
template <scalar S, std::size_t N>
void tally_wakers(interest_store<S, N>& store, perceiver_index index, slice<const view_change> changes) {
    const perceiver_record<S, N>& eye = store.perceivers[index];
    const bool will_wake = will_be_waking(store, index);
    if (!will_wake && !eye.is_waking) return;
    store.wakers.extend(store.entities.traits.size(), 0);
    store.plan.tallies.extend(store.entities.traits.size(), {});
    const auto tally = [&](std::uint32_t entity, bool is_gain, cause why) {
        wake_tally& own = store.plan.tallies[entity];
        if (!own.is_listed) store.plan.tallied.push_back(entity);
        own.is_listed = true;
        own.change += is_gain ? 1 : -1;
        (is_gain ? own.why_gained : own.why_lost) = why;
    };
    if (will_wake != eye.is_waking) {
        const cause why = store.perceivers.records.is_alive(index) ? cause::edited : cause::removed;
        for (const std::uint32_t entity : store.views[eye.view]) tally(entity, will_wake, why);
    }
    if (!will_wake) return;
    for (const view_change& each : changes) tally(each.entity, each.kind == transition::enter, each.why);
}

/// Lists those that fall asleep and then those that wake, each by index.
template <scalar S, std::size_t N>
void list_wake_changes(interest_store<S, N>& store) {
    interest_plan<S, N>& plan = store.plan;
    std::uint32_t* const last = std::partition(plan.tallied.begin(), plan.tallied.end(), [&](std::uint32_t entity) {
        const std::int64_t before = store.wakers[entity];
        VICINITY_ASSERT(before + plan.tallies[entity].change >= 0);
        return (before == 0) != (before + plan.tallies[entity].change == 0);
    });
    quicksort(plan.tallied.begin(), last, is_less{});
    plan.wake_changes.clear();
    for (const std::uint32_t entity : slice(plan.tallied.begin(), last)) {
        if (store.wakers[entity] == 0) continue;
        const bool is_removed = (store.entities.changes[entity] & was_removed) != 0;
        plan.wake_changes.append(entity, transition::leave,
                                 is_removed ? cause::removed : plan.tallies[entity].why_lost);
    }
    for (const std::uint32_t entity : slice(plan.tallied.begin(), last)) {
        if (store.wakers[entity] == 0)
            plan.wake_changes.append(entity, transition::enter, plan.tallies[entity].why_gained);
    }
}

/// After this, the commit cannot fail.
template <scalar S, std::size_t N>
void prepare_commit(interest_store<S, N>& store) {
    for (const std::uint32_t entity : store.plan.tallied) store.plan.tallies[entity] = {};
    store.plan.tallied.clear();
    std::size_t arrivals = 0;
    for (const survey_workspace<S, N>& task : store.plan.results()) {
        const view_change* changes = task.changes.data();
        for (const view_finding<S>& found : task.findings) {
            perceiver_record<S, N>& eye = store.perceivers[found.perceiver];
            store.views.reserve(eye.view, eye.view.size - found.departures + found.arrivals);
            if (found.chunks != none) store.chunks.reserve(eye.chunks, found.chunks);
            tally_wakers(store, found.perceiver, {changes, found.departures + found.arrivals});
            changes += found.departures + found.arrivals;
        }
        arrivals += task.arrivals.size();
    }
    store.views.reserve_links(arrivals, store.entities.traits.size());
    list_wake_changes(store);
}

template <scalar S, std::size_t N>
bool interest_engine<S, N>::plan(const tree& in, rule_ref rule, executor_ref execute) {
    const entity_store<S, N>& entities = store_.entities;
    if (entities.changes.empty() && store_.perceivers.changes.empty() && entities.reshaped.empty() &&
        !entities.is_all_reshaped) {
        return false;
    }
    change_tracer<S, N>(store_, in, rule).run(execute);

    interest_plan<S, N>& own = store_.plan;
    const task_split split = split_for(execute, store_.perceivers.changes.size(), 128);
    provide_workspaces(own.workspaces, split.tasks);
    own.task_count = split.tasks;
    order_perceivers(store_);
    const slice<const std::uint32_t> listed = store_.perceivers.changes.items();
    own.order.clear();
    own.order.append_each(listed.begin(), listed.end(), [](std::uint32_t index) { return perceiver_index{index}; });
    execute.run(split.tasks, [&](std::size_t task) {
        survey_perceivers<S, N>(store_, in, rule,
                                {own.order.begin() + split.start(task), own.order.begin() + split.start(task + 1)},
                                own.workspaces[task]);
    });
    prepare_commit(store_);
    return true;
}

/// The part of the commit that concerns only one task's own perceivers.
template <scalar S, std::size_t N>
void commit_views(interest_store<S, N>& store, survey_workspace<S, N>& task) noexcept {
    if (std::exchange(task.are_views_spliced, true)) return;
    view_edit* departures = task.departures.data();
    view_edit* arrivals = task.arrivals.data();
    const loaded_chunk<S, N>* chunks = task.chunks.data();
    for (view_finding<S>& found : task.findings) {
        perceiver_record<S, N>& eye = store.perceivers[found.perceiver];
        store.views.splice(eye.view, {departures, found.departures}, {arrivals, found.arrivals});
        store.schedules[found.perceiver].drop_timers({departures, found.departures});
        departures += found.departures;
        arrivals += found.arrivals;
        if (found.chunks != none) {
            store.chunks.assign(eye.chunks, {std::exchange(chunks, chunks + found.chunks), found.chunks});
        }
        eye.is_waking = will_be_waking(store, found.perceiver);
        eye.backlog = found.backlog;
        found.has_shrunk =
            is_oversized(eye.view.capacity, eye.view.size) || is_oversized(eye.chunks.capacity, eye.chunks.size);
    }
}

template <scalar S, std::size_t N>
void commit_findings(interest_store<S, N>& store, survey_workspace<S, N>& task) noexcept {
    commit_views(store, task);  // Unless the executor has.
    store.views.relink(task.departures, task.arrivals);
    for (const view_finding<S>& found : task.findings) {
        if (found.has_shrunk) store.perceivers.shrunk.note(found.perceiver, is_listed);
        // A budget of zero lets nothing in, however often it is asked.
        if (found.backlog.exists && store.perceivers[found.perceiver].options.budget != 0)
            store.perceivers.changes.note(found.perceiver, is_listed);
    }
    for (const perceiver_index index : task.regathered) store.perceivers.unindexed.note(index, is_listed);
}

/// Drops the pins that were released, and frees the perceivers that were removed.
template <scalar S, std::size_t N>
void tidy_perceivers(interest_store<S, N>& store) noexcept {
    for (const perceiver_index index : store.plan.order) {
        const bool is_alive = store.perceivers.records.is_alive(index);
        if (is_alive && store.pins.size() == 0) return;  // The removed ones come first.
        store.pins.for_each_of_perceiver(index, [&](const pin_table::pin& pin) {
            if (pin.reasons == 0 || !is_alive) store.pins.erase(pin);
        });
        if (is_alive) continue;
        store.views.release(store.perceivers[index].view);
        store.chunks.release(store.perceivers[index].chunks);
        store.perceivers.areas.erase(index);
        store.perceivers.shrunk.note(index, is_listed);
        store.perceivers.records.recycle(index);
    }
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::commit(function_ref<void(std::uint32_t)> release, executor_ref execute) noexcept {
    VICINITY_ASSERT(store_.are_views_in_doubt);  // A plan has been made.
    store_.perceivers.changes.clear();
    const slice<survey_workspace<S, N>> tasks(store_.plan.workspaces.data(), store_.plan.task_count);
    execute.offer(tasks.size(), [&](std::size_t task) { commit_views(store_, tasks[task]); });
    for (survey_workspace<S, N>& task : tasks) commit_findings(store_, task);
    for (const std::uint32_t entity : store_.plan.tallied) {
        store_.wakers[entity] += static_cast<std::uint32_t>(store_.plan.tallies[entity].change);
    }
    tidy_perceivers(store_);

    entity_store<S, N>& entities = store_.entities;
    for (const std::uint32_t* entity = entities.changes.items().data(); entities.removed != 0; ++entity) {
        if ((entities.changes[*entity] & was_removed) == 0) continue;
        store_.pins.for_each_of_entity(*entity, [&](const pin_table::pin& pin) { store_.pins.erase(pin); });
        release(*entity);
        --entities.removed;
    }
    entities.changes.clear();
    entities.reshaped.clear();
    entities.is_all_reshaped = false;
    store_.are_views_in_doubt = false;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
