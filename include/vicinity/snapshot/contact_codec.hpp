// A contact tracker's content is its settings, the entities that it knows, its contacts, and the pairs that its rule
// refused. Its hints are the rule's last answers. Anchors and the pairs that are merely near are not saved: the first
// update after a load looks at all pairs.
#pragma once

#include <vicinity/contact_tracker.hpp>
#include <vicinity/snapshot/handle_table.hpp>
#include <vicinity/snapshot/values.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <class Point, class Value>
struct snapshot_codec<contact_tracker<Point, Value>> {
    using S = scalar_of<Point>;
    using engine = contacts_engine<S, dimensions_of<Point>>;
    using store = contact_store<S, dimensions_of<Point>>;
    using state = contact_state<Point, Value>;
    static constexpr snapshot_class kind = snapshot_class::contacts;

    static void write(byte_writer& out, const state& tracker) {
        const store& own = tracker.engine.store();
        write_settings(out, tracker.options);
        write_settings(out, own.settings);
        out.u8(own.common_changes);
        write_known(out, own.first.known);
        out.flag(own.has_two_trees);
        write_known(out, own.second.known);
        for_each_stored(tracker, [&](pair_index index, const watched_pair& pair) {
            const bool is_contact = pair.state == pair_state::in_contact;
            out.u8((is_contact ? contact : refused) | (pair.spans_two_trees ? in_two_trees : 0));
            for (const entity_handle each : pair.entities) out.u64(each.to_bits());
            for (std::size_t i = 0; is_contact && i < 2; ++i)
                write_value(out, tracker.values[state::slot_of(index) + i]);
        });
        out.u8(end_of_pairs);
    }

    static void write_hints(byte_writer& out, const state& tracker) {
        out.flag(static_cast<bool>(tracker.rule));
        if (!tracker.rule) return;
        for_each_stored(tracker, [&](pair_index /*index*/, const watched_pair& pair) {
            const bool stands =
                !is_up_for_review(tracker.engine.store(), pair);  // If not, it may be an earlier rule's.
            out.u64(stands ? pair.asked_about : 0);
            out.flag(stands && pair.is_allowed);
        });
    }

    static contact_options<S> read_options(byte_reader& in) {
        return {{in.u32(), in.u32()}, in.distance<S>(), in.distance<S>()};
    }

    static void read(byte_reader& in, byte_reader* hints, state& tracker) {
        store& own = snapshot_access::store_of(tracker.engine);
        own.settings = read_options(in);
        own.common_changes = in.bits(was_added | was_filtered | was_edited);
        read_known(in, own.first.known);
        if (in.version() >= 2) {
            own.has_two_trees = in.flag();
            read_known(in, own.second.known);
            in.require(own.has_two_trees || own.common_changes != 0 || own.second.known.extent() == 0);
        }

        pair_table& pairs = own.pairs;
        pairs.provide_for(own.first.known.extent(), false);
        pairs.provide_for(own.second.known.extent(), true);
        const bool has_answers = hints != nullptr && hints->flag();
        while (const std::uint8_t first_byte = in.u8()) {
            const int form = first_byte & ~in_two_trees;
            watched_pair pair{.entities = {entity_handle::from_bits(in.u64()), entity_handle::from_bits(in.u64())},
                              .spans_two_trees = form != first_byte};
            pair.state = pair.next = form == contact ? pair_state::in_contact : pair_state::refused;
            pair.asked_about = has_answers ? hints->u64() : 0;
            pair.is_allowed = has_answers && hints->flag();
            if (!in.require((form == contact || form == refused) && pairs.size() < engine::most_to_reserve &&
                            can_add(own, pair)))
                return;
            const pair_index index = pairs.add(pair);
            if (form != contact) continue;
            for (std::size_t i = 0; i < 2; ++i)
                tracker.values.emplace(state::slot_of(index) + i, read_value<Value>(in));
            ++own.contact_count;
        }
    }

private:
    // A pair's first byte.
    static constexpr std::uint8_t end_of_pairs = 0;
    static constexpr std::uint8_t contact = 1;
    static constexpr std::uint8_t refused = 2;
    static constexpr std::uint8_t in_two_trees = 4;  // Added to either.

    /// A move is noted only by an update that failed, and the next finds it again.
    static constexpr change_bits entity_changes = was_added | was_filtered | was_removed | was_transferred;

    static void write_settings(byte_writer& out, const contact_options<S>& settings) {
        out.u32(settings.layers.first);
        out.u32(settings.layers.second);
        out.real(settings.radius);
        out.real(settings.margin);
    }

    static void write_known(byte_writer& out, const known_entities& known) {
        const auto& records = snapshot_access::records_of(known);
        std::uint32_t count = known.extent();
        while (count != 0 && records[count - 1].generation == 0 && (known.changed[count - 1] & entity_changes) == 0)
            --count;
        out.u32(count);
        for (std::uint32_t entity = 0; entity < count; ++entity) {
            out.u8(known.changed[entity] & entity_changes);
            out.u32(records[entity].generation);
            if (records[entity].generation == 0) continue;
            out.u32(records[entity].layers);
            out.integer(records[entity].space);
            out.birthmark(records[entity].born.mark);
        }
    }

    /// Who is on which side is worked out by the next update, which reads every entity.
    static void read_known(byte_reader& in, known_entities& known) {
        known.provide_for(in.count(5, engine::most_to_reserve));
        for (std::uint32_t entity = 0; entity < known.extent(); ++entity) {
            if (const change_bits changes = in.bits(entity_changes)) known.changed.note(entity, changes);
            const std::uint32_t generation = in.u32();
            if (generation == 0) continue;
            snapshot_access::records_of(known)[entity] = {
                generation, in.u32(), in.integer<space_id>(), {in.version() >= 2 ? in.u32() : birth::no_mark}};
            in.require(generation % 2 != 0);
        }
    }

    /// Whether the next update will check the pair against the tree, and drop it unless it is a contact.
    static bool is_up_for_review(const store& own, const watched_pair& pair) noexcept {
        const change_bits changes = own.first.known.changed[pair.entities[0].index()] |
                                    own.tree_of_second(pair).known.changed[pair.entities[1].index()];
        return own.common_changes != 0 || (changes & entity_changes) != 0;
    }

    /// Calls `visit(index, pair)` in the order of events, which unlike the table's does not depend on its history.
    static void for_each_stored(const state& tracker, function_ref<void(pair_index, const watched_pair&)> visit) {
        const pair_table& pairs = tracker.engine.store().pairs;
        local_buffer<std::uint64_t, 256> own(tracker.options.memory);  // The second entity, and then the pair.
        for (std::uint32_t first = 0; first < tracker.engine.store().first.known.extent(); ++first) {
            own.clear();
            pairs.for_each_of(first, false, [&](pair_index index) {
                const watched_pair& pair = pairs[index];
                if (pair.entities[0].index() != first || pair.state == pair_state::apart) return;
                if (pair.state == pair_state::refused && is_up_for_review(tracker.engine.store(), pair)) return;
                own.push_back(std::uint64_t{pair.entities[1].index()} << 32U | index);
            });
            std::sort(own.begin(), own.end());
            for (const std::uint64_t each : own) {
                const pair_index index{static_cast<std::uint32_t>(each)};
                visit(index, pairs[index]);
            }
        }
    }

    /// An update trusts the pairs of the entities that have not changed, so those must agree with what it knows of
    /// them.
    static bool can_add(const store& own, const watched_pair& pair) noexcept {
        const known_entities& of_first = own.first.known;
        const known_entities& of_second = own.tree_of_second(pair).known;
        const std::uint32_t first = pair.entities[0].index();
        const std::uint32_t second = pair.entities[1].index();
        const auto is_the_same = [&](const watched_pair& other) {
            return !pair.spans_two_trees || !other.spans_two_trees || other.entities[0].index() == first;
        };
        if ((first == second && !pair.spans_two_trees) || first >= of_first.extent() || second >= of_second.extent() ||
            (pair.entities[0].generation() & pair.entities[1].generation() & 1U) == 0 ||
            own.pairs.find(first, second, is_the_same) != none ||
            (pair.spans_two_trees != own.has_two_trees && own.common_changes == 0)) {
            return false;
        }
        if (is_up_for_review(own, pair)) return true;
        const auto are_on_sides = [&](std::uint32_t a, std::uint32_t b) {
            return is_on_side(of_first.options_of(a).layers, own.settings.layers.first) &&
                   is_on_side(of_second.options_of(b).layers, own.settings.layers.second);
        };
        return of_first.handle_of(first) == pair.entities[0] && of_second.handle_of(second) == pair.entities[1] &&
               of_first.space_of(first) == of_second.space_of(second) && are_on_sides(first, second) &&
               (pair.spans_two_trees || first < second || !are_on_sides(second, first));
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
