// One frame as an SVG file.
#pragma once

#include "crowd.hpp"

#include <vicinity/debug_draw.hpp>

#include <fstream>
#include <stdexcept>

namespace demo {

/// Every range at once would hide the rest, so only the person who sees the most has one.
inline vc::perceiver_handle busiest_eye(const crowd& people) {
    vc::perceiver_handle busiest;
    std::size_t most = 0;
    std::vector<vc::entity_handle> seen;
    for (const crowd::member& each : people.members()) {
        people.world().for_each_visible(each.eye, seen);
        if (busiest && seen.size() <= most) continue;
        busiest = each.eye;
        most = seen.size();
    }
    return busiest;
}

inline void save_picture(const std::string& path, const scene& stage, const crowd& people) {
    vc::svg_writer<vec2> svg{{.window = stage.extent, .size = 1200, .font_size = 18}};
    draw(svg, people.world().tree());
    draw(svg, stage.zones);
    draw(svg, people.world(), busiest_eye(people));
    std::ofstream file(path, std::ios::binary);
    file << svg.document();
    file.close();
    if (!file) throw std::runtime_error("cannot write " + path);
}

}  // namespace demo
