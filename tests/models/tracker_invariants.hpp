// Holds a tracker's engine to the rules of its layout, right after an update.
#pragma once

#include <vicinity/snapshot.hpp>

#include <map>

#include "models/choices.hpp"

namespace models {

template <class Point, class Value>
void expect_sound_tracker(const vc::region_tracker<Point, Value>& tracker) {
    using vc::detail::path_index;
    const auto& store = vc::detail::snapshot_access::state_of(tracker);
    const auto& engine = store.engine;
    expect(engine.legs.empty() && !engine.places.has_any_due(), "an update leaves nothing pending");
    if (engine.agents.slot_count() == 0) return;

    std::map<path_index, std::uint32_t> users{{vc::detail::empty_path, 1}};
    for (std::uint32_t slot = 0; slot < engine.agents.slot_count(); ++slot) {
        const vc::detail::agent_index agent{slot};
        expect(engine.places.contains(engine.agents.handle_of(agent)) == engine.agents.is_alive(agent),
               "the two copies of a generation agree");
        expect(engine.leg_lists[agent].first == vc::detail::none, "no agent keeps a leg");
        if (!engine.agents.is_alive(agent)) continue;
        const bool is_outside_its_system = engine.systems[agent] && !engine.agents[agent].region;
        expect(engine.changes_of(agent) == 0 &&
                   holds(engine.places.safe_box(agent), engine.places.position_of(agent)) != is_outside_its_system,
               "an agent is in its safe box");
        bool knows_its_system = !engine.systems[agent] || engine.systems[agent] == vc::root_region;
        for (path_index node = engine.agents[agent].path; node != vc::detail::empty_path;
             node = engine.paths[node].outer)
            knows_its_system = knows_its_system || engine.paths[node].region == engine.systems[agent];
        expect(knows_its_system, "an agent's path has its coordinate system");
        // The first user of a node makes that node a user of its outer one.
        for (path_index node = engine.agents[agent].path; users[node]++ == 0;) node = engine.paths[node].outer;
    }
    expect(users.size() == engine.paths.size(), "every node is on some agent's path");
    for (const auto& [node, count] : users) {
        expect(engine.paths[node].users == count, "a node knows how many use it");
        expect(node == vc::detail::empty_path || store.values.has(node), "a node has its value");
    }
}

/// A corner of the box within which the tracker will not test the agent again.
template <class Point, class Value>
Point safe_corner_of(const vc::region_tracker<Point, Value>& tracker, vc::agent_handle agent, std::uint32_t which) {
    const auto safe =
        vc::detail::snapshot_access::state_of(tracker).engine.places.safe_box(vc::detail::index_of(agent));
    return vc::detail::to_point<Point>(corner_of(safe, which));
}

}  // namespace models
