// All that the public class holds, and the steps that involve the user's values.
#pragma once

#include <vicinity/contacts/engine.hpp>
#include <vicinity/containers/stored_rule.hpp>
#include <vicinity/core/undo_guard.hpp>
#include <vicinity/tree/spatial_tree.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The events of the last update, which stay valid through anything but the next.
template <class Event>
struct contact_event_list : scratch<Event> {
    using scratch<Event>::scratch;

    void shrink_to_fit() noexcept {
        if (this->empty()) scratch<Event>::shrink_to_fit();
    }
};

template <point Point, class Value>
struct contact_state {
    using engine_type = contacts_engine<scalar_of<Point>, dimensions_of<Point>>;
    using entry = tree_entry<Point, Value>;

    struct rule_question {
        const entry& first;
        const entry& second;

        bool put_to(const auto& allows) const { return allows(first, second); }
    };

    explicit contact_state(const contact_options<scalar_of<Point>>& chosen) noexcept
        : options(chosen), engine(chosen.memory), values(chosen.memory), events(chosen.memory) {}
    static void parts(auto list) { list(&contact_state::engine, &contact_state::values, &contact_state::events); }

    /// A contact's first value is here, and its second after it.
    static std::size_t slot_of(pair_index pair) noexcept { return 2 * std::size_t{pair}; }

    void update(const spatial_tree<Point, Value>& of_firsts, const spatial_tree<Point, Value>& of_seconds,
                const change_counter& own_changes, executor_ref execute) {
        const change_watch watch(own_changes, tree_link::changes_of(of_firsts));
        const change_watch watch_of_seconds(tree_link::changes_of(of_seconds));
        const auto ask = [&](std::uint32_t first, std::uint32_t second) {
            const bool is_allowed = watch.guarded(rule)(
                rule_question{tree_link::entry_of(of_firsts, first), tree_link::entry_of(of_seconds, second)});
            watch_of_seconds.require_unchanged();
            return is_allowed;
        };
        events.clear();
        if (run<&engine_type::holds_far_too_much>(engine)) shrink_to_reserve();
        const slice<const contact_change> changes =
            run<&engine_type::plan>(engine, tree_link::engine_of(of_firsts), tree_link::engine_of(of_seconds), options,
                                    rule ? contact_rule(ask) : contact_rule(), execute);

        undo_guard guard([&] {
            events.clear();
            erase_values(changes, transition::enter);
        });
        events.reserve(changes.size());
        for (const contact_change *change = changes.data(), *end = change + changes.size(); change != end; ++change) {
            const entity_handle* const entities = engine.store().pairs[change->pair].entities;
            const std::size_t slot = slot_of(change->pair);
            for (std::size_t i = 0; change->kind == transition::enter && i < 2; ++i) {
                const entry each = tree_link::entry_of(i == 0 ? of_firsts : of_seconds, entities[i].index());
                values.emplace(slot + i, clone(each.value(), options.memory));
            }
            events.append(change->kind, change->why, entities[0], entities[1], values[slot], values[slot + 1]);
        }
        guard.dismiss();

        erase_values(changes, transition::leave);
        run<&engine_type::commit>(engine);
    }

    void erase_values([[maybe_unused]] slice<const contact_change> changes, [[maybe_unused]] transition kind) noexcept {
        if constexpr (!std::is_trivially_destructible_v<Value>) {
            for (const contact_change& change : changes) {
                if (change.kind != kind) continue;
                values.erase(slot_of(change.pair));
                values.erase(slot_of(change.pair) + 1);
            }
        }
    }

    errc reserve(std::size_t entities, std::size_t contacts) {
        constexpr std::size_t values_per_contact = 2 * engine_type::watched_per_contact;
        constexpr std::size_t most_contacts = count_limit_for(values_per_contact * sizeof(contact_event<Value>));
        if (greater(entities, contacts) > engine_type::most_to_reserve || contacts > most_contacts) {
            return errc::limit_reached;
        }
        run<&engine_type::reserve>(engine, entities, contacts);
        values.reserve(values_per_contact * contacts);
        if (events.empty()) events.reserve(2 * contacts);
        return errc::ok;
    }

    void shrink_to_fit() {
        value_store<Value> kept(options.memory);
        run<&engine_type::compact>(engine, [&](pair_index from, pair_index to) {
            for (std::size_t i = 0; i < 2; ++i) {
                kept.emplace(slot_of(to) + i, clone(values[slot_of(from) + i], options.memory));
            }
        });
        values = std::move(kept);
        shrink_buffers(*this);
    }

    VICINITY_NOINLINE void shrink_to_reserve() {
        const std::size_t entities = engine.store().reserved_entities;
        const std::size_t contacts = engine.store().reserved_contacts;
        shrink_to_fit();
        reserve(entities, contacts);
    }

    contact_options<scalar_of<Point>> options;
    engine_type engine;
    value_store<Value> values;
    stored_rule<rule_question, entry, entry> rule;
    contact_event_list<contact_event<Value>> events;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
