// A crowd with the zones that it walks through.
#pragma once

#include "recording.hpp"

#include <vicinity/region_tree.hpp>

#include <algorithm>

namespace demo {

namespace vc = vicinity;

/// A zone's value is its name, so that events carry it.
using zone_map = vc::region_tree<vec2, std::string>;

struct scene {
    std::string title;
    recording frames;
    double radius = 0;
    vc::box<vec2> extent;
    zone_map zones;

    template <class Shape>
    vc::region_handle add_zone(vc::region_handle parent, const Shape& shape, const std::string& name) {
        return zones.add(parent, shape, name, {.name = name}).value();
    }
};

/// It has an area even if everyone stands on one line.
inline vc::box<vec2> extent_of(const recording& frames, double radius) {
    vec2 lower = frames.front().people.front().position;
    vec2 upper = lower;
    for (const frame& each : frames) {
        for (const auto& [id, at] : each.people) {
            lower = {std::min(lower.x, at.x), std::min(lower.y, at.y)};
            upper = {std::max(upper.x, at.x), std::max(upper.y, at.y)};
        }
    }
    const double magnitude = std::max({-lower.x, -lower.y, upper.x, upper.y});
    const double span = std::max(upper.x - lower.x, upper.y - lower.y);
    const double padding = std::max(span > 0 ? span / 50 : radius, magnitude * 1e-12);
    return {{lower.x - padding, lower.y - padding}, {upper.x + padding, upper.y + padding}};
}

/// Lays zones over a recording: two halves, with a round zone in the middle of each.
inline scene replay_of(const std::string& path, double radius) {
    scene replay{path, read_recording(path), radius, {}, {}};
    replay.extent = extent_of(replay.frames, radius);
    const auto [lower, upper] = replay.extent;
    const auto add_half = [&](const std::string& name, vec2 from, vec2 to) {
        const vc::region_handle half = replay.add_zone(zone_map::root(), vc::box{from, to}, name);
        const vec2 middle{(from.x + to.x) / 2, (from.y + to.y) / 2};
        replay.add_zone(half, vc::sphere{middle, std::min(to.x - from.x, to.y - from.y) / 4}, name + " center");
    };
    if (upper.x - lower.x >= upper.y - lower.y) {
        add_half("west", lower, {(lower.x + upper.x) / 2, upper.y});
        add_half("east", {(lower.x + upper.x) / 2, lower.y}, upper);
    } else {
        add_half("south", lower, {upper.x, (lower.y + upper.y) / 2});
        add_half("north", {lower.x, (lower.y + upper.y) / 2}, upper);
    }
    return replay;
}

}  // namespace demo
