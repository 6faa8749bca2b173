#pragma once

#include <vicinity/contact_tracker.hpp>
#include <vicinity/snapshot/access.hpp>

#include "models/choices.hpp"

namespace models {

/// Each pair is in the hash table and in both lists, and the contacts are counted right. This holds at any time.
template <class Engine>
void inspect_pair_table(const Engine& engine) {
    const vc::detail::pair_table& pairs = engine.pairs();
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
    for (std::uint32_t entity = 0; entity < engine.known().extent(); ++entity) {
        pairs.for_each_of(entity, [&](vc::detail::pair_index index, std::uint32_t other) {
            const auto [first, second] = pairs[index].entities;
            expect(entity != other && std::minmax(entity, other) == std::minmax(first.index(), second.index()),
                   "a list holds its entity's pairs");
            ++ends;
        });
    }
    expect(count == pairs.size() && ends == 2 * count, "each pair is in two lists");
    expect(engine.contact_count() == contacts || engine.contact_count() == 0, "the count of contacts");
}

/// Right after an update: it knows the tree's entities, and no two entities can meet within their slack unless watched.
template <class Point, class Value>
void inspect_invariants(const vc::contact_tracker<Point, Value>& tracker, const vc::spatial_tree<Point, Value>& tree) {
    const auto& engine = vc::detail::snapshot_access::state_of(tracker).engine;
    const vc::detail::known_entities& known = engine.known();
    inspect_pair_table(engine);
    expect(known.changed.empty(), "no change is left over");

    std::vector<std::pair<std::uint32_t, vc::detail::anchor<vc::scalar_of<Point>, vc::dimensions_of<Point>>>> members;
    std::size_t firsts = 0;
    std::size_t seconds = 0;
    for (const auto entry : tree) {
        const std::uint32_t entity = entry.handle().index();
        expect(known.handle_of(entity) == entry.handle() && known.space_of(entity) == entry.space() &&
                   known.is_first(entity) == vc::detail::is_on_side(entry.layers(), tracker.layers().first) &&
                   known.is_second(entity) == vc::detail::is_on_side(entry.layers(), tracker.layers().second),
               "an entity's record");
        firsts += known.is_first(entity) ? 1U : 0U;
        seconds += known.is_second(entity) ? 1U : 0U;
        if (!known.is_member(entity)) continue;
        const auto shape = vc::detail::tree_link::engine_of(tree).body_of(entity);
        members.push_back({entity, {shape, shape.core, 0, 0}});
        if (entity >= engine.anchors().extent() || !engine.anchors().has(entity)) continue;
        const auto& anchor = members.back().second = engine.anchors()[entity];
        expect(anchor.now.core.lower == shape.core.lower && anchor.now.core.upper == shape.core.upper &&
                   anchor.drift_to(shape) <= anchor.slack && anchor.slack <= engine.anchors().widest_slack(),
               "a body is where its anchor says, and within its slack");
    }
    expect(firsts == known.firsts().size() && seconds == known.seconds().size(), "the sizes of the sides");

    for (const auto& [a, of_a] : members) {
        for (const auto& [b, of_b] : members) {
            if (a == b || !known.is_first(a) || !known.is_second(b) || known.space_of(a) != known.space_of(b)) continue;
            // The tracker rounds outward, so it watches at least the pairs that meet with a little less slack.
            auto reach = of_a.now;
            auto target = of_b.now;
            reach.core = vc::detail::inflated(of_a.core, (of_a.slack + of_b.slack) / 8 * 7);
            target.core = of_b.core;
            expect(!vc::detail::are_within(reach, target, tracker.radius()) ||
                       engine.pairs().find(a, b, vc::detail::accept_all{}) != vc::detail::none,
                   "a pair that may meet is watched");
        }
    }
}

}  // namespace models
