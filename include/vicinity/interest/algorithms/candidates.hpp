// Keeps a perceiver's list of candidates true.
#pragma once

#include <vicinity/interest/algorithms/visibility.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// How far any point of a box has moved, at most.
template <scalar S, std::size_t N>
VICINITY_INLINE S shift_between(const aabb<S, N>& a, const aabb<S, N>& b) noexcept {
    const vec<S, N> shift = per_axis<N>([&](std::size_t axis) VICINITY_INLINE_LAMBDA {
        const S lower = b.lower[axis] - a.lower[axis];
        const S upper = b.upper[axis] - a.upper[axis];
        return greater(greater(lower, -lower), greater(upper, -upper));
    });
    return padded(square_root(length_squared(shift)));
}

/// A skin is from one to two times this share of its perceiver's range. A thicker one lasts longer, but has more
/// entities in it to test in every survey.
template <scalar S>
inline constexpr S thinnest_skin = S{0.125};

/// Whether the perceiver and the entities may together have crossed the skin. Its last hundredth is left for rounding.
template <scalar S, std::size_t N>
VICINITY_INLINE bool has_expired(const candidate_list<S, N>& list, const viewpoint<S, N>& from) noexcept {
    if (list.skin == 0) return true;
    const auto own_shift = static_cast<double>(shift_between(list.core, from.core));
    return from.store.cache.odometer - list.odometer + own_shift >= 0.99 * static_cast<double>(list.skin);
}

/// An entity as a perceiver's list holds it.
template <scalar S, std::size_t N>
VICINITY_NOINLINE std::uint32_t candidate_entry(const perceiver_record<S, N>& eye, const entity_store<S, N>& entities,
                                                std::uint32_t entity) noexcept {
    const entity_traits<S>& traits = entities.traits[entity];
    const bool is_plain =
        traits.kind == body_kind::point && traits.reach <= eye.options.radius && !eye.sees_whole_chunks();
    return entity | (is_plain ? 0 : needs_judging) | flag_for_priority(entities.priorities[entity]);
}

/// It writes only to the perceiver's own list and zone, and to its task's workspace.
template <scalar S, std::size_t N>
class candidate_keeper {
public:
    candidate_keeper(const viewpoint<S, N>& from, candidate_list<S, N>& list, survey_workspace<S, N>& out) noexcept
        : from_(from), list_(list), out_(out) {}

    /// Afterward the list has all that may enter, once each, and nothing that is in view.
    VICINITY_INLINE void bring_up_to_date(perceiver_zone<S, N>& zone) {
        // After a copy or a rollback the list's space is not that of the last update, so it cannot tell of a transfer.
        const bool is_another =
            (from_.changes() & (was_displaced | was_transferred)) != 0 || list_.space != from_.space;
        if (is_another || from_.eye.sees_whole_chunks()) list_.is_view_in_doubt = true;
        if (is_another || has_expired(list_, from_) || list_.entries.size() > list_.most_entries) gather(zone);
        if (list_.has_duplicates) drop_duplicates();
    }

    /// For an entity that leaves the view.
    void add(std::uint32_t entity) {
        const bool has_no_flags = from_.are_all_plain() && from_.store.entities.with_priority == 0;
        list_.entries.push_back(has_no_flags ? entity : candidate_entry(from_.eye, from_.store.entities, entity));
    }

    /// For entities that enter it. Those that are in the list lie at places that the survey has considered.
    void drop(slice<const relation_edit> arrivals) noexcept {
        scratch<std::uint32_t>& entries = list_.entries;
        const auto is_dropped = [&](std::uint32_t entry) { return out_.marks.contains(entity_in(entry)); };
        for (const relation_edit& each : arrivals) out_.marks.insert(each.target);
        for (const std::uint32_t place : out_.considered) {
            while (place < entries.size() && is_dropped(entries[place])) {
                entries[place] = entries.back();
                entries.pop_back();
            }
        }
        for (const relation_edit& each : arrivals) out_.marks.erase(each.target);
    }

private:
    /// Skins differ from one perceiver to the next, so that the lists do not all expire in one update. Where things
    /// move so fast that a list would not last, there is none.
    [[nodiscard]] S choose_skin() const noexcept {
        const S skin = from_.eye.scale() * thinnest_skin<S> * (1 + static_cast<S>(from_.index % 16) / 16);
        return from_.eye.sees_whole_chunks() || skin < 4 * from_.store.cache.last_step ? 0 : skin;
    }

    VICINITY_NOINLINE void gather(perceiver_zone<S, N>& zone) {
        const perceiver_record<S, N>& eye = from_.eye;
        const entity_store<S, N>& entities = from_.store.entities;
        const S skin = choose_skin();
        // The distance to a sphere is rounded in proportion to its radius, which may dwarf the skin.
        const S rounding = product(entities.largest_radius, 32 * epsilon<S>);
        const S distance = padded(total_distance(eye.options.radius, skin + rounding));
        const search_scope scope{from_.space, eye.options.layers};

        scratch<std::uint32_t>& found = out_.places;
        found.clear();
        run<&tree_engine<S, N>::query_near>(
            from_.tree, body<S, N>{from_.core, 0, eye.entity == none ? body_kind::box : body_kind::point}, distance,
            scope, [&](const hit_batch& hits) {
                const std::uint32_t flag =
                    hits.kind == body_kind::point && !eye.sees_whole_chunks() ? 0 : needs_judging;
                const std::size_t first = found.size();
                found.resize(first + static_cast<std::size_t>(hits.end - hits.begin));
                std::uint32_t* next = found.data() + first;
                for (const std::uint32_t* slot = hits.begin; slot != hits.end; ++slot)
                    *next++ = hits.entities[*slot] | flag;
                return true;
            });
        if (eye.sees_whole_chunks()) add_members_of_chunks(found);
        if (from_.may_see_by_reach()) {
            entities.reaches.for_each_touching(inflated(from_.core, padded(skin)), scope, [&](std::uint32_t entity) {
                found.push_back(candidate_entry(eye, entities, entity));
            });
        }
        // There is room for those in view too, so that the list need not grow when they leave.
        list_.entries.clear();
        list_.entries.reserve(found.size());
        keep_distinct(found);
        if (entities.with_priority != 0) {
            for (std::uint32_t& entry : list_.entries)
                entry |= flag_for_priority(entities.priorities[entity_in(entry)]);
        }

        list_.core = from_.core;
        list_.space = from_.space;
        list_.odometer = from_.store.cache.odometer;
        list_.most_entries = 2 * found.size() + 4 * lane_count;
        list_.skin = skin;
        const S for_chunks =
            eye.watches_chunks()
                ? total_distance(greater(eye.options.radius, eye.load_radius()), eye.options.margin) + skin
                : 0;
        out_.regathered.push_back(from_.index);
        zone = {inflated(from_.core, padded(greater(distance, for_chunks))),
                {eye.watches_chunks() ? all_layers : eye.options.layers, from_.space}};
    }

    void add_members_of_chunks(scratch<std::uint32_t>& found) const {
        from_.for_each_leaf_within(from_.eye.options.radius, [&](const leaf_summary<S, N>& leaf) {
            for (const std::uint32_t entity : leaf.entities) found.push_back(entity | needs_judging);
            return true;
        });
    }

    VICINITY_NOINLINE void drop_duplicates() {
        out_.places.resize(list_.entries.size());
        copy_elements(list_.entries.data(), list_.entries.size(), out_.places.data());
        keep_distinct(out_.places);
    }

    /// Fills the list with the entries that are not in view. Of two for one entity, the later knows more, and is kept.
    VICINITY_NOINLINE void keep_distinct(const scratch<std::uint32_t>& entries) {
        using marks_type = decltype(out_.marks);
        list_.entries.resize(entries.size());
        const slice<std::uint64_t> marks = out_.marks.words();
        for (const std::uint32_t entity : from_.view()) out_.marks.insert(entity);
        if (from_.eye.entity != none) out_.marks.insert(from_.eye.entity);
        std::uint32_t* end = list_.entries.begin();
        for (const std::uint32_t* entry = entries.end(); entry != entries.begin();) {
            const std::uint32_t entity = entity_in(*end = *--entry);
            const std::uint64_t word = marks[entity / marks_type::word_bits];
            marks[entity / marks_type::word_bits] = word | marks_type::bit_of(entity);
            end += (word & marks_type::bit_of(entity)) == 0 ? 1 : 0;
        }
        list_.entries.truncate(static_cast<std::size_t>(end - list_.entries.begin()));
        list_.has_duplicates = false;

        for (const std::uint32_t entity : from_.view()) marks[entity / marks_type::word_bits] = 0;
        for (const std::uint32_t entry : list_.entries) marks[entity_in(entry) / marks_type::word_bits] = 0;
        if (from_.eye.entity != none) out_.marks.erase(from_.eye.entity);
    }

    const viewpoint<S, N>& from_;
    candidate_list<S, N>& list_;
    survey_workspace<S, N>& out_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
