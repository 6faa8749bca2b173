// The part of a tracker that knows the user's value type: the events, and a value for each node of the paths.
#pragma once

#include <vicinity/containers/event_list.hpp>
#include <vicinity/containers/value_store.hpp>
#include <vicinity/core/ranges.hpp>
#include <vicinity/core/undo_guard.hpp>
#include <vicinity/region_tracker/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The projection of a caller who gives every agent the default options.
struct default_agent_options {
    template <class Element>
    agent_options operator()(const Element& /*element*/) const noexcept {
        return {};
    }
};

template <scalar S, std::size_t N, class Value>
struct tracker_state {
    using engine_type = tracker_engine<S, N>;

    explicit tracker_state(const tracker_options<S>& chosen) noexcept
        : options(chosen), engine(chosen), values(chosen.memory), events(chosen.memory) {}
    static void parts(auto list) { list(&tracker_state::engine, &tracker_state::values, &tracker_state::events); }

    /// Moves the agents from the `first` to the `last` of the handles. `position_at(i)` is where the `i`th goes.
    template <class PositionAt>
    VICINITY_INLINE batch_report move_part(slice<const agent_handle> handles, std::size_t first, std::size_t last,
                                           const PositionAt& position_at) {
        using move_batch = typename engine_type::move_batch;
        batch_report report;
        move_batch batch{};
        for (std::size_t start = first; start < last; start += move_batch::capacity) {
            const std::size_t count = lesser(move_batch::capacity, last - start);
            for (std::size_t i = 0; i < count; ++i) write_point(batch.to + i * N, 1, position_at(start + i));
            run<&engine_type::move_all>(engine, handles.subspan(start, count), batch, start, report);
        }
        report.accepted = last - first - report.skipped;
        return report;
    }

    /// Neighboring agents share a word of flags, so no two tasks may move them. If the handles are in order, it is
    /// enough to cut the input between two such groups. Otherwise one task does all.
    template <class PositionAt>
    batch_report move_in_tasks(slice<const agent_handle> handles, const PositionAt& position_at, executor_ref execute) {
        const auto is_before = [](agent_handle a, agent_handle b) {
            return agent_places<S, N>::group_of(a) < agent_places<S, N>::group_of(b);
        };
        task_split split(handles.size(), 4096);
        if (handles.size() > count_limit || !std::is_sorted(handles.begin(), handles.end(), is_before)) split.tasks = 1;
        const auto start_of = [&](std::size_t task) -> std::size_t {
            if (task == 0 || task == split.tasks) return task == 0 ? 0 : handles.size();
            return static_cast<std::size_t>(
                std::lower_bound(handles.begin(), handles.end(), handles[split.start(task)], is_before) -
                handles.begin());
        };
        std::array<batch_report, most_tasks> reports{};
        engine.places.expect_moves();
        execute.run(split.tasks, [&](std::size_t task) {
            reports[task] = move_part(handles, start_of(task), start_of(task + 1), position_at);
        });
        batch_report all;
        for (const batch_report& each : reports) {
            if (all) all = {all.accepted, 0, each.first_skipped, each.error};
            all.accepted += each.accepted;
            all.skipped += each.skipped;
        }
        return all;
    }

    void update(const region_source<S, N>& tree, const value_store<Value>& tree_values, executor_ref execute) {
        events.clear();
        if (std::exchange(engine.has_oversized_events, false)) events.shrink_to_fit();
        const auto report = [&](slice<const bare_event> batch, bool are_of_removed_agents) {
            const auto event_of = [&](const bare_event& bare) VICINITY_INLINE_LAMBDA -> region_event<Value> {
                return {bare.kind,
                        bare.why,
                        bare.agent,
                        bare.tag,
                        bare.region,
                        bare.fraction,
                        bare.value_holder == no_path ? tree_values[bare.region.index()] : values[bare.value_holder]};
            };
            events.append_each(batch.data(), batch.data() + batch.size(), event_of);
            if (are_of_removed_agents) events.extend_removed_run();
        };
        const auto copy = [&](path_index node, region_index region) { values.emplace(node, tree_values[region]); };
        const auto forget = [&](path_index node) { values.erase(node); };
        const auto compare = [&](path_index node, region_index region) {
            return match_of(values[node], tree_values[region]);
        };
        undo_guard guard([&] { events.clear(); });
        run<&engine_type::update>(engine, tree, execute, value_keeper{report, copy, forget, compare});
        guard.dismiss();
    }

    /// The events stay, since the user may be reading them.
    void shrink_to_fit() {
        shrink_buffers(engine);
        values.shrink_to_fit();
        if (events.empty()) events.shrink_to_fit();
        engine.has_oversized_events = true;
    }

    tracker_options<S> options;
    engine_type engine;
    value_store<Value> values;
    event_list<region_event<Value>> events;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
