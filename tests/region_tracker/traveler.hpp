// One agent on a map of named zones, whose events read as a line of text.
#pragma once

#include <vicinity/region_tracker.hpp>

#include <cmath>
#include <string>

#include "support/vectors.hpp"

namespace vc = vicinity;

using named_map = vc::region_tree<vec2, std::string>;
using tracker_type = vc::region_tracker<vec2, std::string>;

struct traveler {
    named_map map;
    tracker_type tracker;
    vc::agent_handle agent = *tracker.add({-900, -900});

    void use(const tracker_type::options_type& options) {
        tracker = tracker_type(options);
        agent = *tracker.add({-900, -900});
    }

    template <class Shape>
    vc::region_handle zone(const char* name, const Shape& shape, vc::region_handle parent = named_map::root()) {
        return *map.add(parent, shape, name);
    }

    /// One update's events, such as "-A+B", with the percentage of the way for those short of the end.
    std::string tick() {
        std::string log;
        for (const tracker_type::event& event : tracker.update(map)) {
            log += (event.kind == vc::transition::enter ? "+" : "-") + event.value;
            if (event.fraction < 1) log += std::to_string(std::lround(100 * event.fraction));
        }
        return log;
    }

    std::string jump(float x, float y) {
        tracker.move(agent, {x, y});
        return tick();
    }
    std::string sweep(float x, float y) {
        tracker.sweep(agent, {x, y});
        return tick();
    }
};
