// The entities that may enter a view, mostly without a search of the tree.
//
// Little moves far between two ticks. So a search goes a *skin* beyond the radius, and what it finds is kept as the
// perceiver's list of *candidates*. Physics knows this as a Verlet list. Any other entity was then more than a skin out
// of range, and cannot be in range until it and the perceiver have together moved that far. The perceiver's part is
// measured. For the entities' part one sum serves all lists: the longest step of each update. An entity that jumps is
// left out of the sum, and added to the lists around it instead (tracing.hpp). A capsule, an oriented box or a
// triangle goes by its bounds in all this, so it may turn as it likes within them.
//
// In a crowd under a cap nearly all that is in range is out of view, and such lists would take memory in proportion to
// the crowd's square. But a full view admits only what outranks its last member, the *cutoff*: an entity of a higher
// priority, or a nearer one of the same. So there the list keeps only those of a higher priority, which are few, and
// each survey finds the nearer ones by a search that goes no farther than the cutoff.
//
// A list that would still be far longer than its view is used once and not kept. So memory follows the views.
#pragma once

#include <vicinity/interest/algorithms/visibility.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// How far any point of a box has moved, at most.
template <scalar S, std::size_t N>
S shift_between(const aabb<S, N>& a, const aabb<S, N>& b) noexcept {
    const vec<S, N> shift = per_axis<N>([&](std::size_t axis) {
        return greater(std::abs(b.lower[axis] - a.lower[axis]), std::abs(b.upper[axis] - a.upper[axis]));
    });
    return padded(square_root(length_squared(shift)));
}

/// A skin is from one to two times this share of its perceiver's range. A thicker one lasts longer, but has more
/// entities in it to test in every survey.
template <scalar S>
inline constexpr S thinnest_skin = S{0.125};

/// Whether the perceiver and the entities may together have crossed the skin. Its last hundredth is left for rounding.
template <scalar S, std::size_t N>
bool has_expired(const candidate_list<S, N>& list, const viewpoint<S, N>& from) noexcept {
    if (list.skin == 0) return true;
    const auto own_shift = static_cast<double>(shift_between(list.core, from.core));
    return from.store.cache.travel - list.travel + own_shift >= 0.99 * static_cast<double>(list.skin);
}

/// An entity as a perceiver's list holds it.
template <scalar S, std::size_t N>
std::uint32_t candidate_entry(const perceiver_record<S, N>& eye, const entity_store<S, N>& entities,
                              std::uint32_t entity) noexcept {
    const entity_traits<S>& traits = entities.traits[entity];
    const bool is_plain = is_point(traits.kind) && traits.reach <= eye.options.radius && !eye.sees_whole_chunks();
    return entity | (is_plain ? 0 : needs_judging) |
           (entities.with_priority == 0 ? 0 : flag_for_priority(entities.priorities[entity]));
}

/// Keeps one perceiver's list true through a survey. It writes only to that list, to the perceiver's area of interest
/// and to its task's workspace.
template <scalar S, std::size_t N>
class candidate_keeper {
public:
    candidate_keeper(const viewpoint<S, N>& from, interest_store<S, N>& store, survey_workspace<S, N>& out) noexcept
        : from_(from), store_(store), list_(store.cache.lists[from.index]), out_(out) {
        // After a copy or a rollback the list's space is not that of the last update, so it cannot tell of a transfer.
        const bool is_another = (from.changes() & (has_jumped | was_transferred)) != 0 || list_.space != from.space;
        if (is_another || from.eye.sees_whole_chunks()) list_.is_view_in_doubt = true;
        if (is_another || has_expired(list_, from)) list_.expire();
    }

    /// Whether an entity in view may have to leave though its center is in range. The caller must settle that.
    bool take_doubt() noexcept { return std::exchange(list_.is_view_in_doubt, false); }

    /// All that may enter, once each, and nothing that is in view. A full view has a cutoff.
    slice<const std::uint32_t> candidates(const std::optional<view_rank<S>>& cutoff) {
        if (!is_list_enough(cutoff) && !gather(cutoff)) return distinct_finds();
        if (list_.only_above) return search_up_to(*cutoff);
        if (std::exchange(list_.has_duplicates, false)) {
            found().resize(list_.entries.size());
            std::copy(list_.entries.begin(), list_.entries.end(), found().begin());
            keep_distinct(list_.entries);
        }
        return list_.entries;
    }

    /// For the entities that leave the view. When very many do, the perceiver has mostly left them far behind.
    void add(slice<const view_edit> departures) {
        if (list_.entries.size() + departures.size() > list_.most_entries && !list_.only_above) list_.expire();
        if (!follows_view()) return;
        store_.cache.spares.reserve_more(list_.entries, departures.size());
        for (const view_edit& each : departures)
            list_.entries.push_back(candidate_entry(from_.eye, store_.entities, each.entity));
    }

    /// For those that enter it. The ones that are in the list lie at the places that the survey has considered.
    void drop(slice<const view_edit> arrivals) noexcept {
        if (!follows_view()) return;
        scratch<std::uint32_t>& entries = list_.entries;
        for (const view_edit& each : arrivals) out_.marks.insert(each.entity);
        for (const std::uint32_t place : out_.considered) {
            while (place < entries.size() && out_.marks.contains(entity_in(entries[place]))) {
                entries[place] = entries.back();
                entries.pop_back();
            }
        }
        for (const view_edit& each : arrivals) out_.marks.erase(each.entity);
    }

private:
    /// A crowd's list does not: it has all of a higher priority, whether they are in view or not.
    [[nodiscard]] bool follows_view() const noexcept { return list_.skin != 0 && !list_.only_above; }

    [[nodiscard]] bool is_list_enough(const std::optional<view_rank<S>>& cutoff) const noexcept {
        if (list_.skin == 0 || !list_.only_above) return list_.skin != 0;
        return cutoff && cutoff->priority >= *list_.only_above && list_.promotions == store_.cache.promotions;
    }

    /// Where a search leaves its entries. An entity may be there twice, or in view.
    [[nodiscard]] scratch<std::uint32_t>& found() const noexcept { return out_.places; }

    /// Skins differ from one perceiver to the next, so that the lists do not all expire in one update. Where things
    /// move so fast that a list would not last, there is none.
    [[nodiscard]] S choose_skin() const noexcept {
        const S skin = from_.eye.scale() * thinnest_skin<S> * (1 + static_cast<S>(from_.index % 16) / 16);
        return from_.eye.sees_whole_chunks() || skin < 4 * store_.cache.last_step ? 0 : skin;
    }

    /// The distance to a sphere is rounded in proportion to its radius. This covers all but the huge ones, which are
    /// found by their bounds in the index of reaches.
    [[nodiscard]] S rounding_of_spheres() const noexcept {
        return from_.tree.has_only_points() ? 0 : product(store_.cache.huge_radius, 32 * epsilon<S>);
    }

    /// Makes the list anew, and the area of interest. False if the list is not kept, and all is in `found()`.
    VICINITY_NOINLINE bool gather(const std::optional<view_rank<S>>& cutoff) {
        const perceiver_record<S, N>& eye = from_.eye;
        const S skin = choose_skin();
        const S distance = padded(total_distance(eye.options.radius, skin == 0 ? 0 : skin + rounding_of_spheres()));
        const bool was_in_crowd = std::exchange(list_.only_above, std::nullopt).has_value();
        list_.entries.clear();
        list_.has_duplicates = false;
        list_.core = from_.core;
        list_.space = from_.space;
        list_.travel = store_.cache.travel;
        list_.promotions = store_.cache.promotions;
        list_.skin = skin;

        // With no priorities a crowd's list is empty, so there is nothing to search for.
        const bool needs_no_search = was_in_crowd && cutoff && store_.entities.with_priority == 0;
        needs_no_search ? found().clear() : search(distance, skin);
        if (cutoff && (needs_no_search || found().size() > 4 * from_.view().size() + fewest_in_crowd)) {
            list_.only_above = cutoff->priority;
        }
        skin == 0 ? store_.cache.spares.fit(list_.entries, 0) : keep_finds();

        const S for_chunks =
            eye.watches_chunks()
                ? total_distance(greater(eye.options.radius, eye.load_radius()), eye.options.margin) + skin
                : 0;
        out_.regathered.push_back(from_.index);
        store_.perceivers[from_.index].area = {inflated(from_.core, padded(greater(distance, for_chunks))),
                                               {eye.watches_chunks() ? all_layers : eye.options.layers, from_.space}};
        return list_.skin != 0 || needs_no_search;
    }

    void keep_finds() {
        const perceiver_record<S, N>& eye = from_.eye;
        const auto belongs = [&](std::uint32_t entry) {
            return store_.entities.priorities[entity_in(entry)] > *list_.only_above;
        };
        const std::size_t count = list_.only_above
                                      ? static_cast<std::size_t>(std::count_if(found().begin(), found().end(), belongs))
                                      : found().size();
        const bool will_all_enter = eye.backlog.exists && eye.options.budget != 0 && eye.options.cap == no_limit;
        if (count > 4 * from_.view().size() + most_kept_beyond_view && !will_all_enter) {
            list_.expire();
            return store_.cache.spares.fit(list_.entries, 0);
        }
        // There is room for those in view too, so that the list need not grow when they leave.
        store_.cache.spares.fit(list_.entries, count);
        list_.most_entries = 2 * count + 4 * lane_count;
        if (!list_.only_above) return keep_distinct(list_.entries);
        list_.entries.resize(count);
        std::copy_if(found().begin(), found().end(), list_.entries.begin(), belongs);
    }

    /// A survey's candidates in a crowd. An index in the list may have passed to another entity, so its flags are
    /// worked out anew.
    VICINITY_NOINLINE slice<const std::uint32_t> search_up_to(const view_rank<S>& cutoff) {
        const S distance = lesser(padded(cutoff.measure + rounding_of_spheres()), from_.eye.options.radius);
        cutoff.measure < 0 ? found().clear() : search(distance, 0);
        for (const std::uint32_t entry : list_.entries) {
            found().push_back(candidate_entry(from_.eye, store_.entities, entity_in(entry)));
        }
        return distinct_finds();
    }

    /// Finds what is within `distance`, in a chunk that it sees, or within `skin` of being seen by its reach.
    void search(S distance, S skin) {
        const perceiver_record<S, N>& eye = from_.eye;
        const entity_store<S, N>& entities = store_.entities;
        const search_scope scope{.space = from_.space, .layers = eye.options.layers, .by_bounds = true};
        const body<S, N> origin{from_.core, 0, eye.entity == none ? body_kind::box : body_kind::point};
        found().clear();
        run<&tree_engine<S, N>::query_near>(from_.tree, origin, distance, scope, [&](const hit_batch& hits) {
            const std::uint32_t flag = is_point(hits.kind) && !eye.sees_whole_chunks() ? 0 : needs_judging;
            found().append_each(hits.begin, hits.end, [&](std::uint32_t slot) { return hits.entities[slot] | flag; });
            return true;
        });
        if (eye.sees_whole_chunks()) {
            from_.for_each_leaf_within(eye.options.radius, [&](const leaf_summary<S, N>& leaf) {
                for (const std::uint32_t entity : leaf.entities) found().push_back(entity | needs_judging);
                return true;
            });
        }
        if (from_.may_see_by_reach()) {
            // The box of a reach is around all that see it. That of a huge sphere is only around the sphere.
            const aabb<S, N> around = inflated(from_.core, padded(from_.tree.has_only_points() ? skin : distance));
            entities.reaches.for_each_touching(around, scope, [&](std::uint32_t entity) {
                found().push_back(candidate_entry(eye, entities, entity));
            });
        }
        if (entities.with_priority == 0) return;
        for (std::uint32_t& entry : found()) entry |= flag_for_priority(entities.priorities[entity_in(entry)]);
    }

    slice<const std::uint32_t> distinct_finds() {
        keep_distinct(out_.candidates);
        return out_.candidates;
    }

    /// Fills `kept` with the finds that are not in view. Of two for one entity the later knows more, and is kept.
    VICINITY_NOINLINE void keep_distinct(scratch<std::uint32_t>& kept) {
        using marks_type = decltype(out_.marks);
        kept.resize(found().size());
        const slice<std::uint64_t> marks = out_.marks.words();
        for (const std::uint32_t entity : from_.view()) out_.marks.insert(entity);
        if (from_.eye.entity != none) out_.marks.insert(from_.eye.entity);
        std::uint32_t* end = kept.begin();
        for (const std::uint32_t *entry = found().end(), *first = found().begin(); entry != first;) {
            const std::uint32_t entity = entity_in(*end = *--entry);
            const std::uint64_t word = marks[entity / marks_type::word_bits];
            marks[entity / marks_type::word_bits] = word | marks_type::bit_of(entity);
            end += (word & marks_type::bit_of(entity)) == 0 ? 1 : 0;
        }
        kept.truncate(static_cast<std::size_t>(end - kept.begin()));

        for (const std::uint32_t entity : from_.view()) marks[entity / marks_type::word_bits] = 0;
        for (const std::uint32_t entry : kept) marks[entity_in(entry) / marks_type::word_bits] = 0;
        if (from_.eye.entity != none) out_.marks.erase(from_.eye.entity);
    }

    // Both are on top of four times the view. With fewer than the first, testing a list is quicker than a search.
    static constexpr std::size_t fewest_in_crowd = 512;
    static constexpr std::size_t most_kept_beyond_view = 1024;

    const viewpoint<S, N>& from_;
    interest_store<S, N>& store_;
    candidate_list<S, N>& list_;
    survey_workspace<S, N>& out_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
