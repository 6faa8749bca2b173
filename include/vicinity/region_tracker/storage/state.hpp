// The part of a tracker that knows the user's value type: the events, and a value for each node of the paths.
#pragma once

#include <vicinity/containers/event_list.hpp>
#include <vicinity/containers/value_store.hpp>
#include <vicinity/core/ranges.hpp>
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

    /// `position_at(i)` is where the `i`th goes.
    template <class PositionAt>
    VICINITY_INLINE batch_report move_all(slice<const agent_handle> handles, const PositionAt& position_at) {
        using move_batch = typename engine_type::move_batch;
        batch_report report;
        move_batch batch{};
        for (std::size_t first = 0; first < handles.size(); first += move_batch::capacity) {
            const std::size_t count = lesser(move_batch::capacity, handles.size() - first);
            for (std::size_t i = 0; i < count; ++i) write_point(batch.to + i * N, 1, position_at(first + i));
            run<&engine_type::move_all>(engine, handles.subspan(first, count), batch, first, report);
        }
        report.accepted = handles.size() - report.skipped;
        return report;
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
