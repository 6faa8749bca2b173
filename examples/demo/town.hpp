// The scene that the demo plays when it is given no recording.
#pragma once

#include "scene.hpp"

#include <array>
#include <cmath>
#include <random>

namespace demo {

inline void add_town_zones(scene& town) {
    const auto old_town = town.add_zone(zone_map::root(), vc::box<vec2>{{5, 5}, {170, 195}}, "old town");
    const auto market = town.add_zone(old_town, vc::sphere<vec2>{{85, 120}, 45}, "market");
    town.add_zone(market, vc::sphere<vec2>{{85, 120}, 12}, "fountain");
    town.add_zone(old_town, vc::polygon<vec2>{{15, 15}, {110, 15}, {95, 55}, {55, 65}, {20, 55}}, "park");
    const auto harbor = town.add_zone(zone_map::root(), vc::box<vec2>{{170, 5}, {295, 195}}, "harbor");
    town.add_zone(harbor, vc::capsule<vec2>{{205, 35}, {265, 70}, 15}, "quay");
    town.add_zone(harbor, vc::box<vec2>{{205, 115}, {265, 160}}, "tavern");
}

/// People walk from one errand to the next, at ten frames a second.
inline recording walk_through_town(std::size_t population, std::int64_t frame_count) {
    std::mt19937 random(1);
    // The standard's distributions differ between libraries.
    const auto between = [&](double low, double high) {
        return low + (high - low) * static_cast<double>(random()) / 4294967296.0;
    };
    const auto anywhere = [&] { return vec2{between(1, 299), between(1, 199)}; };
    const auto next_errand = [&] {
        constexpr std::array<vec2, 4> sights{{{85, 120}, {60, 35}, {235, 52}, {235, 138}}};
        const vec2 sight = sights[random() % sights.size()];
        return random() % 3 == 0 ? anywhere() : vec2{sight.x + between(-25, 25), sight.y + between(-25, 25)};
    };

    struct walker {
        vec2 position;
        vec2 goal;
        double stride = 0;
    };
    std::vector<walker> walkers(population);
    for (walker& each : walkers) each = {next_errand(), next_errand(), between(0.1, 0.2)};

    recording frames;
    for (std::int64_t number = 0; number < frame_count; ++number) {
        frames.push_back({number, {}});
        std::int64_t id = 0;
        for (auto& [position, goal, stride] : walkers) {
            const vec2 way{goal.x - position.x, goal.y - position.y};
            const double distance = std::sqrt(way.x * way.x + way.y * way.y);
            if (distance <= stride) {
                goal = next_errand();
            } else {
                position = {position.x + way.x * stride / distance, position.y + way.y * stride / distance};
            }
            frames.back().people.push_back({id++, position});
        }
    }
    return frames;
}

inline scene simulated_town(double radius) {
    scene town{"a simulated town", walk_through_town(2000, 200), radius, {{0, 0}, {300, 200}}, {}};
    add_town_zones(town);
    return town;
}

}  // namespace demo
