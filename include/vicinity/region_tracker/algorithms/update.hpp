// A tracker's update. An agent's answer can change only if it has left its safe box, if a call has changed it, or if an
// edit of the tree has come near it. So the update is all or nothing in four steps:
//
// 1. List the agents whom the tree's edits concern, beside those that are due already.
// 2. Test them, on the executor. Each task writes what it finds to its own workspace.
// 3. Make the events and the new paths, which copies the user's values, and may throw.
// 4. Now that nothing can fail, move the agents onto those paths.
#pragma once

#include <vicinity/core/undo_guard.hpp>
#include <vicinity/region_tracker/algorithms/agent_update.hpp>
#include <vicinity/region_tracker/algorithms/shift_origin.hpp>
#include <vicinity/regions/algorithms/batch_walk.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class tracker_update {
    using change = tracker_workspace::change;
    using outcome = tracker_workspace::outcome;
    static constexpr std::size_t batch_size = batch_walk<S, N>::batch_size;
    static constexpr std::size_t prefetch_distance = 12;

public:
    tracker_update(tracker_engine<S, N>& state, const region_source<S, N>& tree, const value_keeper& values) noexcept
        : state_(state),
          map_(tree),
          values_(values),
          is_edited_(!map_.is_unchanged_since(state.seen.version) || state.is_interrupted) {}

    void run(executor_ref execute) {
        if (!is_edited_ && !state_.places.has_any_due()) return forget_legs();
        state_.matches.clear();
        if (state_.seen.lineage != map_.lineage()) match_regions();
        ++state_.update_count;
        const bool was_interrupted = std::exchange(state_.is_interrupted, true);
        if (is_edited_ && (was_interrupted || !list_concerned())) list_everyone();

        state_.due.clear();
        state_.places.collect_due(state_.due);
        if (std::exchange(state_.has_late_shifts, false)) settle_shifts();
        if (state_.has_removals) put_removed_first();
        const task_split split = split_for(execute, (state_.due.size() + batch_size - 1) / batch_size, 4);
        provide_workspaces(state_.workspaces, split.tasks);
        workspaces_ = {state_.workspaces.data(), split.tasks};
        execute.run(split.tasks, [&](std::size_t task) {
            workspaces_[task].clear();
            for (std::size_t batch = split.start(task); batch < split.start(task + 1); ++batch)
                test(batch, workspaces_[task]);
        });

        undo_guard guard([&] { abandon(); });
        state_.paths.provide_for_regions(map_.slot_count());
        state_.named_systems.reserve(map_.name_paths().system_count());
        for (tracker_workspace& each : workspaces_) prepare(each);
        flush_events();
        guard.dismiss();
        for (const tracker_workspace& each : workspaces_) commit(each);
        state_.places.clear_due();
        forget_legs();
        if (state_.seen.names_stamp != map_.name_paths().stamp()) learn_names();
        state_.seen = {map_.now(), map_.lineage(), map_.name_paths().stamp(), map_.sequence(), map_.additions()};
        state_.has_removals = state_.is_interrupted = state_.is_loaded = false;
    }

private:
    /// To a tracker that has been following another tree, all of this one's regions are new, and the matches only lead
    /// its agents to their coordinate systems. One that was loaded has no births, and adopts those of the certain
    /// matches.
    VICINITY_COLD void match_regions() {
        if (state_.paths.size() <= 1) return;
        region_matcher<S, N>(state_, map_, values_).run();
        if (!state_.is_loaded_without(map_.lineage())) return;
        state_.seen.lineage = state_.companion = 0;  // Should this update throw, the next one matches anew.
        state_.paths.edit_identities([&](path_index node, region_identity& known) {
            const region_match& match = state_.matches[index_of(state_.paths[node].region)];
            const bool is_same = match.trust == match_trust::certain && match.remembered == state_.paths[node].region;
            known.birth = is_same ? map_.identity_of(match.region).birth : 0;
            known.value_stamp = is_same && match.keeps_node ? map_.value_stamp_of(match.region) : 0;
        });
    }

    /// A rename concerns no agent, but the tracker may be saved at any time, and must know the names by then.
    VICINITY_NOINLINE void learn_names() noexcept {
        state_.paths.edit_identities([&](path_index node, region_identity& known) {
            known = map_.identity_of(index_of(state_.paths[node].region));
        });
        buffer<named_system>& systems = state_.named_systems;
        systems.clear();
        map_.name_paths().for_each_unique_system(
            [&](region_index system, name_path names) { systems.push_back({map_.handle_of(system), names}); });
        compact_sort(systems.begin(), systems.end(),
                     [](const named_system& a, const named_system& b) { return a.handle.index() < b.handle.index(); });
    }

    VICINITY_COLD void settle_shifts() noexcept {
        const auto is_in_root = [&](region_handle named, change_bits changes) {
            const region_handle given = given_region(state_, map_, named, changes);
            return map_.contains(given) && map_.system_of(index_of(given)) == root_index;
        };
        for (const agent_index agent : state_.due) settle_late_shifts(state_, agent, is_in_root);
    }

    void forget_legs() noexcept {
        for (const sweep_leg<S, N>& leg : state_.legs) state_.leg_lists.set(leg.agent, {});
        state_.legs.clear();
    }

    void list_everyone() noexcept {
        state_.places.for_each_agent([&](agent_index agent) {
            state_.places.list(agent);
            return true;
        });
    }

    /// Events come in the order of `due`. This is a stable partition, in linear time and in our own memory.
    void put_removed_first() {
        scratch<agent_index>& due = state_.due;
        const std::size_t count = due.size();
        std::size_t first_alive = count;
        for (std::size_t i = count; i-- > 0;) {
            const agent_index agent = due[i];
            if (state_.agents.is_alive(agent)) {
                due[--first_alive] = agent;
            } else {
                due.push_back(agent);
            }
        }
        std::reverse_copy(due.begin() + count, due.end(), due.begin());
        due.truncate(count);
    }

    /// Lists the agents whom the tree's edits may concern. Returns false if the tree cannot say what has changed.
    VICINITY_NOINLINE bool list_concerned() {
        provide_workspaces(state_.edited, 1);
        edited_areas<S, N>& areas = state_.edited[0];
        const auto is_new = [&](path_index node) { return state_.paths.mark(node, state_.update_count); };
        const auto list = [&](agent_index agent) {
            state_.places.list(agent);
            return true;
        };
        const auto list_occupants = [&](region_index region) {
            state_.paths.for_each_agent_through(region, is_new, list);
        };
        const bool is_known = map_.find_edits_since(state_.seen.version, state_.margin, areas, list_occupants);
        if (!is_known || areas.empty()) return is_known;
        state_.places.for_each_agent([&](agent_index agent)
                                         VICINITY_INLINE_LAMBDA { return stays_clear(agent, areas) || list(agent); });
        for (const sweep_leg<S, N>& leg : state_.legs) {
            const aabb<S, N> way = with_body(hull(hull(leg.from), hull(leg.to)), leg.radius);
            if (!areas.search(leg.system, way, [](const aabb<S, N>& /*area*/) { return false; })) list(leg.agent);
        }
        return true;
    }

    [[nodiscard]] static aabb<S, N> with_body(const aabb<S, N>& box, S radius) noexcept {
        return radius > 0 ? inflated(box, padded(radius)) : box;
    }

    /// An agent in an edited area is tested again. One that is merely close only has its safe box cut back.
    VICINITY_INLINE bool stays_clear(agent_index agent, const edited_areas<S, N>& areas) {
        const vec<S, N> p = state_.places.position_of(agent);
        aabb<S, N> safe = state_.places.safe_box(agent);
        if (!holds(safe, p)) return false;
        const S radius = state_.body_radius_of(agent);
        aabb<S, N> window = with_body(safe, radius);
        return !areas.may_touch(window) || areas.search(state_.systems[agent], window, [&](const aabb<S, N>& area) {
            const aabb<S, N> obstacle = with_body(area, radius);
            if (holds(obstacle, p)) return false;
            keep_clear(safe, obstacle, p);
            state_.places.set_safe_box(agent, safe);
            window = with_body(safe, radius);
            return true;
        });
    }

    [[nodiscard]] slice<const agent_index> agents_of(std::size_t batch) const noexcept {
        const auto start = [&](std::size_t of) { return lesser(of * batch_size, state_.due.size()); };
        return {state_.due.begin() + start(batch), state_.due.begin() + start(batch + 1)};
    }

    /// Under the policy `stay`, nearly every agent that is due has only stepped out of its safe box. Its path needs no
    /// check, and only the end of it changes, so those walk together. The rest get an `agent_update` each.
    void test(std::size_t batch, tracker_workspace& out) const {
        const slice<const agent_index> agents = agents_of(batch);
        const slice<const agent_index> later = agents_of(batch + 1);
        batch_walk<S, N> together(map_, state_.margin);
        for (std::uint32_t i = 0; state_.policy == overlap_policy::stay && i < agents.size(); ++i) {
            const agent_record& record = state_.agents[agents[i]];
            if (state_.places.is_listed(agents[i]) || !record.region) continue;
            VICINITY_PREFETCH(&state_.paths[record.path]);
            together.add(i, state_.places.position_of(agents[i]), index_of(record.region), record.path);
        }
        together.run([&](std::uint32_t path)
                         VICINITY_INLINE_LAMBDA -> std::uint32_t { return state_.paths[path_index{path}].outer; });
        for (std::uint32_t i = 0; i < agents.size(); ++i) {
            if (i < later.size()) {
                VICINITY_PREFETCH(&state_.agents[later[i]]);
                state_.places.prefetch(later[i]);
            }
            if (const auto* const walker = together.result(i)) {
                state_.places.set_safe_box(agents[i], together.safe_box_of(*walker));
                write_outcome(agents[i], *walker, out);
            } else {
                agent_update<S, N>(state_, map_, is_edited_, agents[i], out).run();
            }
        }
    }

    VICINITY_INLINE void write_outcome(agent_index agent, const typename batch_walk<S, N>::walker& walker,
                                       tracker_workspace& out) const {
        const agent_record& record = state_.agents[agent];
        VICINITY_ASSERT(walker.region == plain_walk(index_of(record.region), walker.p));
        if (walker.region == index_of(record.region)) return;
        out.entries.resize(out.entries.size() + walker.entered);
        path_entry* place = out.entries.end();
        region_index region = walker.region;
        for (std::uint32_t left = walker.entered; left != 0; --left, region = map_.parent_of(region))
            *--place = {region, no_path};
        out.outcomes.append(state_.agents.handle_of(agent), record.tag, map_.handle_of(walker.region), record.path,
                            path_index{walker.trail}, out.entries.size(), tracker_workspace::implied_changes);
    }

    [[nodiscard]] region_index plain_walk(region_index from, const vec<S, N>& p) const {
        const at_position<S, N> where{map_, p, 0, state_.margin};
        return map_.walk_from(
            from, [&](region_index region) { return where.keeps(region); },
            [&](region_index parent) { return where.first_child(parent); });
    }

    /// Makes the events, and leaves each outcome holding the node of its new path.
    void prepare(tracker_workspace& found) {
        path_table& paths = state_.paths;
        const change* next_change = found.changes.begin();
        const path_entry* next = found.entries.begin();
        for (outcome& each : found.outcomes) {
            const auto report_move = [&](transition kind, path_index node) VICINITY_INLINE_LAMBDA {
                report(each, {paths[node].region, no_path, kind, cause::moved, 1.0});
            };
            const bool is_implied = each.changes_end == tracker_workspace::implied_changes;
            if (is_among_removed_ && state_.agents.is_alive(each.agent.index())) {
                flush_events();
                is_among_removed_ = false;
            }
            if (is_implied) {
                for (path_index node = each.old_path; node != each.path; node = paths[node].outer)
                    report_move(transition::leave, node);
            } else {
                for (; next_change != found.changes.begin() + each.changes_end; ++next_change)
                    report(each, *next_change);
            }
            paths.hold(each.path);
            ++holding_;
            for (const path_entry* const end = found.entries.begin() + each.entries_end; next != end; ++next) {
                if (found.entries.end() - next > std::ptrdiff_t{prefetch_distance})
                    paths.prefetch_node_for(next[prefetch_distance].region);
                const path_index inner = node_for(each.path, next->region);
                paths.hold(inner);
                paths.release(std::exchange(each.path, inner), values_.forget);
                if (is_implied) report_move(transition::enter, inner);
            }
        }
    }

    VICINITY_INLINE void report(const outcome& of, const change& what) {
        // Made in its place, for the reason that `buffer::append` gives.
        ::new (static_cast<void*>(events_ + event_count_))
            bare_event{what.kind, what.why, what.value_holder, of.agent, of.tag, what.region, what.fraction};
        if (++event_count_ == std::size(events_)) flush_events();
    }

    VICINITY_NOINLINE void flush_events() {
        values_.report({events_, std::exchange(event_count_, 0)}, is_among_removed_);
    }

    VICINITY_INLINE path_index node_for(path_index outer, region_index region) {
        const path_index known = state_.paths.find(outer, region, [&](path_index node) {
            return !is_edited_ || state_.paths.identity_of(node).value_stamp == map_.value_stamp_of(region);
        });
        return known != no_path ? known : new_node(outer, region);
    }

    VICINITY_NOINLINE path_index new_node(path_index outer, region_index region) {
        const path_index node = state_.paths.prepare();
        values_.copy(node, region);
        state_.paths.add(outer, map_.handle_of(region), map_.identity_of(region));
        return node;
    }

    VICINITY_COLD void abandon() noexcept {
        for (const tracker_workspace& found : workspaces_) {
            for (const outcome& each : found.outcomes) {
                if (holding_-- == 0) return;
                state_.paths.release(each.path, values_.forget);
            }
        }
    }

    void commit(const tracker_workspace& found) noexcept {
        const scratch<outcome>& outcomes = found.outcomes;
        for (std::size_t i = 0; i < outcomes.size(); ++i) {
            if (i + prefetch_distance < outcomes.size()) {
                const outcome& later = outcomes[i + prefetch_distance];
                const outcome& sooner = outcomes[i + prefetch_distance / 2];
                VICINITY_PREFETCH(&state_.agents[later.agent.index()]);
                state_.paths.prefetch_move(index_of(later.agent), later.old_path, later.path);
                state_.paths.prefetch_neighbors(index_of(sooner.agent), sooner.path);
            }
            const outcome& each = outcomes[i];
            state_.paths.move_agent(index_of(each.agent), each.old_path, each.path, values_.forget);
            agent_record& record = state_.agents[each.agent.index()];
            record.region = each.region;
            record.path = each.path;
        }
        for (const auto& [agent, system] : found.final_systems) {
            if (state_.agents.is_alive(agent)) {
                state_.agents[agent].changes = 0;
                state_.systems.set(agent, system);
            } else {
                state_.paths.release(empty_path, values_.forget);
                state_.agents.recycle(agent);
            }
        }
    }

    tracker_engine<S, N>& state_;
    const region_reader<S, N> map_;
    const value_keeper& values_;
    bool is_edited_;
    bool is_among_removed_ = state_.has_removals;  // The outcomes of removed agents come first.
    slice<tracker_workspace> workspaces_;
    std::size_t holding_ = 0;  // How many outcomes hold a node.
    std::size_t event_count_ = 0;
    bare_event events_[64];  // Not yet handed to the shell.
};

template <scalar S, std::size_t N>
void tracker_engine<S, N>::update(region_source<S, N> tree, executor_ref execute, const value_keeper& values) {
    tracker_update<S, N>(*this, tree, values).run(execute);
    if (agents.slot_count() < next_crowd_size) return;
    next_crowd_size = agents.slot_count() + agents.slot_count() / 4;
    has_oversized_events = true;
    due.shrink_to_fit();
    workspaces.shrink_to_fit();
}

}  // namespace vicinity::detail::inline VICINITY_ISA
