#pragma once

#include <vicinity/contact_tracker.hpp>
#include <vicinity/snapshot/access.hpp>

#include "models/choices.hpp"

namespace models {

/// Each pair is in the hash table and in both lists, and the contacts are counted right. This holds at any time.
template <class Engine>
void inspect_pair_table(const Engine& engine) {
    const vc::detail::pair_table& pairs = engine.store().pairs;
    std::size_t count = 0;
    std::size_t contacts = 0;
    std::size_t ends = 0;
    pairs.for_each([&](vc::detail::pair_index index) {
        const vc::detail::watched_pair& pair = pairs[index];
        const auto is_it = [&](const vc::detail::watched_pair& each) { return &each == &pair; };
        expect(pairs.find(pair.entities[1].index(), pair.entities[0].index(), is_it) == index, "a pair can be found");
        expect(pair.state != vc::detail::pair_state::obsolete, "no obsolete pair is left");
        ++count;
        contacts += pair.state == vc::detail::pair_state::in_contact ? 1 : 0;
    });
    for (const bool in_second_tree : {false, true}) {
        const auto& own = in_second_tree ? engine.store().second : engine.store().first;
        for (std::uint32_t entity = 0; entity < own.known.extent(); ++entity) {
            pairs.for_each_of(entity, in_second_tree, [&](vc::detail::pair_index index) {
                const auto [first, second] = pairs[index].entities;
                expect((first.index() == entity && !in_second_tree) ||
                           (second.index() == entity && pairs[index].spans_two_trees == in_second_tree),
                       "a list holds its entity's pairs");
                ++ends;
            });
        }
    }
    expect(count == pairs.size() && ends == 2 * count, "each pair is in two lists");
    expect(engine.store().contact_count == contacts, "the count of contacts");
}

/// Holds the records of one tree to that tree, and returns each member of a side with its anchor.
template <class S, std::size_t N, class Tree>
auto inspect_followed(const vc::detail::followed_tree<S, N>& own, const Tree& tree, vc::layer_pair layers,
                      bool has_firsts, bool has_seconds) {
    const vc::detail::known_entities& known = own.known;
    expect(known.changed.empty(), "no change is left over");
    std::vector<std::pair<std::uint32_t, vc::detail::anchor<S, N>>> members;
    std::size_t firsts = 0;
    std::size_t seconds = 0;
    std::size_t wide = 0;
    for (const auto entry : tree) {
        const std::uint32_t entity = entry.handle().index();
        expect(known.handle_of(entity) == entry.handle() && known.space_of(entity) == entry.space() &&
                   known.is_first(entity) == (has_firsts && vc::detail::is_on_side(entry.layers(), layers.first)) &&
                   known.is_second(entity) == (has_seconds && vc::detail::is_on_side(entry.layers(), layers.second)),
               "an entity's record");
        firsts += known.is_first(entity) ? 1U : 0U;
        seconds += known.is_second(entity) ? 1U : 0U;
        if (!known.is_member(entity)) continue;

        const auto shape = vc::detail::tree_link::engine_of(tree).body_of(entity);
        members.push_back(
            {entity, {shape, shape.core, 0, 0, vc::detail::tree_link::engine_of(tree).has_shape(entity)}});
        if (entity >= own.anchors.extent() || !own.anchors.has(entity)) continue;
        const auto& anchor = members.back().second = own.anchors[entity];
        expect(anchor.now.core == shape.core && anchor.allows(shape),
               "a body is where its anchor says, and within its slack");
        expect(anchor.slack <= own.anchors.usual_slack() || own.anchors.wide().contains(entity),
               "an anchor with more than the usual slack is wide");
        wide += own.anchors.wide().contains(entity) ? 1U : 0U;
    }
    expect(firsts == known.firsts().size() && seconds == known.seconds().size(), "the sizes of the sides");
    expect(wide == own.anchors.wide().size(), "only anchors are in the index");
    return members;
}

/// The tracker rounds outward, so it watches at least the pairs that meet with a little less slack.
template <class S, std::size_t N>
bool surely_may_meet(const vc::detail::anchor<S, N>& a, const vc::detail::anchor<S, N>& b, S distance) {
    std::array<S, N> gaps{};
    for (std::size_t i = 0; i < N; ++i) {
        const S gap = std::max(a.core.lower[i] - b.core.upper[i], b.core.lower[i] - a.core.upper[i]);
        gaps[i] = std::max(gap - (a.slack + b.slack) / 8 * 7, S{0});
    }
    const S reach = (a.now.radius + b.now.radius) + distance;
    return plain_length_squared(gaps) <= reach * reach;
}

/// Right after an update: it knows the trees' entities, and no two entities can meet within their slack unless watched.
template <class Point, class Value>
void inspect_invariants(const vc::contact_tracker<Point, Value>& tracker, const vc::spatial_tree<Point, Value>& first,
                        const vc::spatial_tree<Point, Value>& second) {
    const auto& engine = vc::detail::snapshot_access::state_of(tracker).engine;
    const auto& store = engine.store();
    const bool has_two = &first != &second;
    inspect_pair_table(engine);
    const auto firsts = inspect_followed(store.first, first, tracker.layers(), true, !has_two);
    const auto seconds = has_two ? inspect_followed(store.second, second, tracker.layers(), false, true) : firsts;
    const vc::detail::known_entities& of_firsts = store.first.known;
    const vc::detail::known_entities& of_seconds = has_two ? store.second.known : of_firsts;

    for (const auto& [a, of_a] : firsts) {
        const auto is_theirs = [index = a](const vc::detail::watched_pair& pair) {
            return !pair.spans_two_trees || pair.entities[0].index() == index;
        };
        for (const auto& [b, of_b] : seconds) {
            if ((a == b && !has_two) || !of_firsts.is_first(a) || !of_seconds.is_second(b) ||
                of_firsts.space_of(a) != of_seconds.space_of(b)) {
                continue;
            }
            // Shapes that will search as soon as they change need not be watched by their bounds.
            const bool is_a_ready = of_a.must_search || !vc::detail::tree_link::engine_of(first).has_shape(a);
            const bool is_b_ready = of_b.must_search || !vc::detail::tree_link::engine_of(second).has_shape(b);
            if ((of_a.must_search || of_b.must_search) && is_a_ready && is_b_ready) continue;
            expect(
                !surely_may_meet(of_a, of_b, tracker.radius()) || store.pairs.find(a, b, is_theirs) != vc::detail::none,
                "a pair that may meet is watched");
        }
    }
}

}  // namespace models
