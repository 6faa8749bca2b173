// A tracker's update, all or nothing: list the agents that edits concern, survey the listed ones in parallel, make the
// events and the room, and only then, when nothing can fail, change the paths.
#pragma once

#include <vicinity/regions/agent_survey.hpp>

namespace vicinity::detail {

template <class State, class Store>
class tracker_update {
    using S = typename Store::S;
    static constexpr std::size_t N = Store::N;
    using change = tracker_workspace::change;
    using verdict = tracker_workspace::verdict;

public:
    tracker_update(State& state, const Store& map) noexcept
        : state_(state), map_(map), is_edited_(state.seen != map.log.version() || state.is_interrupted) {}

    template <class Executor>
    void run(Executor& execute) {
        state_.events.clear();
        if (!is_edited_ && !state_.has_listed) return state_.forget_legs();
        ++state_.update_count;
        const bool was_interrupted = std::exchange(state_.is_interrupted, true);
        if (is_edited_ && (was_interrupted || !list_concerned())) list_everyone();

        collect_due();
        const task_split split = split_for(execute, state_.due.size(), 256);
        task_count_ = split.tasks;
        provide_workspaces(state_.workspaces, task_count_);
        run_tasks(execute, task_count_, [&](std::size_t task) {
            tracker_workspace& out = state_.workspaces[task];
            out.verdicts.clear();
            out.changes.clear();
            out.ties.clear();
            for (std::uint32_t i = split.start(task), end = split.start(task + 1); i < end; ++i) {
                if (i + 8 < end) prefetch(state_.due[i + 8], state_.due[i + 4]);
                agent_survey<State, Store>(state_, map_, is_edited_, state_.due[i], out).run();
            }
        });

        undo_guard guard([&] { state_.events.clear(); });
        prepare();
        guard.dismiss();
        commit();
    }

private:
    /// The listed agents lie far apart, and each would otherwise wait for memory twice.
    VICINITY_INLINE void prefetch(std::uint32_t later, std::uint32_t sooner) const noexcept {
        VICINITY_PREFETCH(&state_.agents[later]);
        VICINITY_PREFETCH(&state_.agents[later].changes);
        VICINITY_PREFETCH(&state_.places[later]);
        state_.occupancy.prefetch(state_.agents[sooner].path);
    }

    void list_everyone() noexcept {
        for (std::uint32_t agent = 0; agent < state_.places.slot_count(); ++agent) {
            if (state_.places.is_alive(agent)) state_.note(agent, 0);
        }
    }

    /// Returns false if the tree cannot say what has changed.
    bool list_concerned() {
        provide_workspaces(state_.edited, 1);
        auto& areas = state_.edited[0];
        areas.clear();
        const bool is_known = map_.log.for_each_since(state_.seen, [&](const auto& edit) {
            if (edit.area != nowhere<S, N>) areas.add(inflated(edit.area, padded(state_.options.margin)), edit.system);
            if (edit.region >= state_.memos.size() ||
                std::exchange(state_.memos[edit.region].listed_in, state_.update_count) == state_.update_count) {
                return;
            }
            state_.occupancy.for_each_owner(edit.region, [&](std::uint32_t agent) {
                state_.note(agent, 0);
                return true;
            });
        });
        if (!is_known || areas.systems.empty()) return is_known;
        for (std::uint32_t agent = 0; agent < state_.places.slot_count(); ++agent) {
            if (state_.places.is_alive(agent) && !stays_clear(agent, areas)) state_.note(agent, 0);
        }
        for (const sweep_leg<S, N>& leg : state_.legs) {
            if (!areas.search(hull(hull(leg.from), hull(leg.to)), [](const auto&... /*any*/) { return false; })) {
                state_.note(leg.agent, 0);
            }
        }
        return true;
    }

    /// An agent in an edited area is tested again. One that is merely close only has its safe box cut back.
    VICINITY_INLINE bool stays_clear(std::uint32_t agent, const typename State::edited_areas& areas) {
        agent_place<S, N>& place = state_.places[agent];
        return holds(place.safe, place.position) &&
               areas.search(place.safe, [&](std::uint32_t item, const aabb<S, N>& area) {
                   const region_handle system = state_.agents[agent].system.handle;
                   if (!system || system.index() != areas.systems[item]) return true;
                   if (holds(area, place.position)) return false;
                   keep_clear(place.safe, area, place.position);
                   return true;
               });
    }

    void collect_due() {
        state_.due.clear();
        for (std::uint32_t word = 0; word < state_.listed.size(); ++word) {
            for (std::uint64_t rest = state_.listed[word].strayed | state_.listed[word].any; rest != 0;
                 rest &= rest - 1) {
                state_.due.push_back(64 * word + static_cast<std::uint32_t>(std::countr_zero(rest)));
            }
        }
    }

    /// Calls `visit(verdict, changes, path)` for each agent that was surveyed.
    template <class Visit>
    void for_each_verdict(const Visit& visit) const {
        for (const tracker_workspace& each : std::span(state_.workspaces.data(), task_count_)) {
            const change* changes = each.changes.begin();
            const tie* ties = each.ties.begin();
            for (const verdict& next : each.verdicts) {
                const change* const changes_end = each.changes.begin() + next.changes_end;
                const tie* const ties_end = each.ties.begin() + next.ties_end;
                visit(next, std::span(std::exchange(changes, changes_end), changes_end),
                      std::span(std::exchange(ties, ties_end), ties_end));
            }
        }
    }

    void prepare() {
        state_.memos.extend(map_.nodes.slot_count(), {});
        state_.staged.clear();
        std::size_t links = 0;
        for_each_verdict([&](const verdict& found, std::span<const change> changes, std::span<const tie> path) {
            agent_record& record = state_.agents[found.agent];
            for (const change& each : changes) {
                const std::uint32_t region = each.region.target;
                state_.occupancy.prefetch(each.region);
                state_.events.push_back(
                    {each.kind, each.why, state_.places.handle_of(found.agent), record.tag,
                     each.is_gone ? state_.memos[region].handle : map_.nodes.handle_of(region), each.fraction,
                     each.is_gone ? state_.values[state_.value_slot(region)] : map_.values[region]});
            }
            for (const tie& each : path) {
                links += static_cast<std::size_t>(each.link == none);
                if (is_edited_ || (each.link == none && !state_.memos[each.target].handle)) stage_value(each.target);
            }
            state_.occupancy.reserve(record.path, path.size());
        });
        state_.occupancy.reserve_links(links, map_.nodes.slot_count());
    }

    void stage_value(std::uint32_t region) {
        region_memo& memo = state_.memos[region];
        if ((memo.handle && memo.value_stamp == map_.links[region].value_stamp) ||
            memo.staged_in == state_.update_count) {
            return;
        }
        state_.values.emplace(state_.value_slot(region) ^ 1U, map_.values[region]);
        state_.staged.push_back(region);
        memo.staged_in = state_.update_count;
    }

    void commit() {
        for_each_verdict([&](const verdict& found, std::span<const change> changes, std::span<const tie> path) {
            agent_record& record = state_.agents[found.agent];
            for (const change& each : changes) {
                if (each.region.link == none) continue;
                state_.occupancy.cut(each.region);
                if (state_.occupancy.first_owner(each.region.target) == none) vacated(each.region.target);
            }
            state_.occupancy.replace(found.agent, record.path, path);
            record = {record.tag, found.system,
                      found.region == none ? region_handle{} : map_.nodes.handle_of(found.region), record.path};
            state_.listed[found.agent / 64] = {};
            if (state_.places.is_alive(found.agent)) return;
            state_.occupancy.release(record.path);
            state_.places.recycle(found.agent);
        });
        for (const std::uint32_t region : state_.staged) {
            state_.values.erase(state_.value_slot(region));
            const region_links& links = map_.links[region];
            state_.memos[region] = {.handle = map_.nodes.handle_of(region),
                                    .birth = links.birth,
                                    .value_stamp = links.value_stamp,
                                    .side = state_.memos[region].side ^ 1U};
        }
        forget_vacated();
        state_.forget_legs();
        state_.seen = map_.log.version();
        state_.seen_sequence = map_.sequence;
        state_.has_listed = state_.is_interrupted = false;
    }

    /// Another agent may yet enter it in this update, so it is only chained to the others for now.
    void vacated(std::uint32_t region) noexcept {
        region_memo& memo = state_.memos[region];
        if (memo.staged_in != state_.update_count &&
            std::exchange(memo.vacated_in, state_.update_count) != state_.update_count) {
            memo.next_vacated = std::exchange(first_vacated_, region);
        }
    }

    /// The copy of a value goes with the region's last occupant.
    void forget_vacated() noexcept {
        for (std::uint32_t region = first_vacated_; region != none; region = state_.memos[region].next_vacated) {
            if (state_.occupancy.first_owner(region) != none) continue;
            state_.values.erase(state_.value_slot(region));
            state_.memos[region].handle = {};
        }
    }

    State& state_;
    const Store& map_;
    bool is_edited_;
    std::size_t task_count_ = 0;
    std::uint32_t first_vacated_ = none;
};

}  // namespace vicinity::detail
