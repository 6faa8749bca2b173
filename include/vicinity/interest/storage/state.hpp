// All that the public class holds, and the steps of an update that need the user's types.
#pragma once

#include <vicinity/containers/event_list.hpp>
#include <vicinity/containers/stored_rule.hpp>
#include <vicinity/containers/whole_value.hpp>
#include <vicinity/core/undo_guard.hpp>
#include <vicinity/interest/engine.hpp>
#include <vicinity/tree/spatial_tree.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <point Point>
using interest_engine_for = interest_engine<scalar_of<Point>, dimensions_of<Point>>;

template <point Point>
chunk<Point> to_chunk(const loaded_chunk<scalar_of<Point>, dimensions_of<Point>>& loaded) {
    return {loaded.id, to_box<Point>(loaded.cell), loaded.depth, loaded.space};
}

template <point Point, class Value>
struct interest_state {
    using engine_type = interest_engine_for<Point>;

    /// The stored rule is asked about many entities in one indirect call, so that the user's is inlined into the loop.
    struct rule_question {
        const spatial_tree<Point, Value>& tree;
        const change_watch& watch;  // For a rule that changes the manager.
        perceiver_info<Value> perceiver;
        slice<const std::uint32_t> entities;
        std::uint32_t*& hidden;  // The answer is the places of those that it hides. This ends up after the last.

        bool put_to(const auto& allows) const {
            const perceiver_info<Value> eye = perceiver;
            std::uint32_t* end = hidden;
            for (std::uint32_t place = 0; place < entities.size(); ++place) {
                const tree_entry<Point, Value> entry = tree_link::entry_of(tree, entities[place]);
                *end = place;
                end += allows(eye, entry) ? 0 : 1;
                watch.require_unchanged();
            }
            hidden = end;
            return true;
        }
    };

    explicit interest_state(const tree_options<Point>& chosen) noexcept
        : tree(chosen),
          options(chosen),
          engine(dividing_rule_of(chosen), chosen.memory),
          events(chosen.memory),
          chunk_events(chosen.memory),
          wake_events(chosen.memory) {}
    static void parts(auto list) {
        using self = interest_state;
        list(&self::engine, &self::events, &self::chunk_events, &self::wake_events);
    }

    [[nodiscard]] perceiver_info<Value> info_of(std::uint32_t index) const noexcept {
        const auto& records = engine.store().perceivers.records;
        const auto& eye = records[index];
        if (eye.entity == none) return {records.handle_of(index), eye.options.tag, {}, nullptr};
        const tree_entry<Point, Value> own = tree_link::entry_of(tree, eye.entity);
        return {records.handle_of(index), eye.options.tag, own.handle(), std::addressof(own.value())};
    }

    /// Calls `use(rule_ref)`.
    template <class Use>
    auto with_rule(const change_watch& watch, const Use& use) const {
        const auto ask = [&](perceiver_index index, const std::uint32_t* entities, std::uint32_t count,
                             std::uint32_t* hidden) {
            std::uint32_t* end = hidden;
            rule({tree, watch, info_of(index), {entities, count}, end});
            return static_cast<std::uint32_t>(end - hidden);
        };
        return use(rule ? rule_ref(ask) : rule_ref());
    }

    void update(const change_watch& watch, executor_ref execute) {
        forget_events();
        if (run<&engine_type::trim_memory>(engine)) release_empty_events();
        const tree_engine_for<Point>& entities = tree_link::engine_of(tree);
        const auto plan = [&](rule_ref asked) { return run<&engine_type::plan>(engine, entities, asked, execute); };
        if (!with_rule(watch, plan)) return;

        undo_guard guard([&] { forget_events(); });
        make_events();
        guard.dismiss();
        run<&engine_type::commit>(engine, [&](std::uint32_t entity) { tree_link::release(tree, entity); }, execute);
    }

    void shrink_to_fit() {
        tree.shrink_to_fit();
        run<&engine_type::shrink_to_fit>(engine);
        release_empty_events();
    }

    spatial_tree<Point, Value> tree;  // First, since its assignment is the only one here that can fail.
    tree_options<Point> options;
    stored_rule<rule_question, perceiver_info<Value>, tree_entry<Point, Value>> rule;
    engine_type engine;
    event_list<interest_event<Value>> events;
    event_list<chunk_event<Point>> chunk_events;
    scratch<wake_event<Value>> wake_events;

private:
    void forget_events() noexcept {
        events.clear();
        chunk_events.clear();
        wake_events.clear();
    }

    void release_empty_events() noexcept {
        if (events.empty()) events.shrink_to_fit();
        if (chunk_events.empty()) chunk_events.shrink_to_fit();
        if (wake_events.empty()) wake_events.shrink_to_fit();
    }

    void make_events() {
        const auto& plan = engine.store().plan;
        const auto& perceivers = engine.store().perceivers.records;
        std::size_t count = 0;
        for (const auto& task : plan.results()) count += task.changes.size();
        events.reserve(count);
        for (const auto& task : plan.results()) {
            for (const view_change& each : task.changes) {
                const tree_entry<Point, Value> entry = tree_link::entry_of(tree, each.entity);
                events.append(each.kind, each.why, perceivers.handle_of(each.perceiver),
                              perceivers[each.perceiver].options.tag, entry.handle(), entry.value());
                if (!perceivers.is_alive(each.perceiver)) events.extend_removed_run();
            }
            for (const auto& each : task.chunk_changes) {
                chunk_events.append(each.kind, each.why, perceivers.handle_of(each.perceiver),
                                    perceivers[each.perceiver].options.tag, to_chunk<Point>(each.chunk));
                if (!perceivers.is_alive(each.perceiver)) chunk_events.extend_removed_run();
            }
        }
        for (const wake_change& each : plan.wake_changes) {
            const tree_entry<Point, Value> entry = tree_link::entry_of(tree, each.entity);
            wake_events.append(each.kind, each.why, entry.handle(), entry.value());
        }
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
