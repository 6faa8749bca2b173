// Zones in a 3D world, and a tavern whose inside has coordinates of its own.
#include <vicinity/region_tracker.hpp>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <cstdio>
#include <string>

namespace vc = vicinity;

int main() {
    using vec = glm::vec3;
    vc::region_tree<vec, std::string> map;

    // A prism stands a 2D footprint up in the world. Without a bottom and a top it ignores height.
    const vc::polygon<glm::vec2> walls{{0, 0}, {100, 0}, {120, 60}, {50, 100}, {0, 70}};
    const vc::region_handle village = *map.add(map.root(), vc::prism<vec>{walls}, "village");
    const vc::region_handle well = *map.add(village, vc::sphere{vec{5, 0, 5}, 3}, "well");
    const vc::region_handle door = *map.add(village, vc::box{vec{49, 0, 49}, vec{51, 3, 51}}, "door");

    // The hearth has the well's coordinates, but no one in the village is ever in it.
    const vc::region_handle tavern =
        *map.add(village, vc::box{vec{0, 0, 0}, vec{20, 5, 12}}, "tavern", {.coordinate_system = true});
    const vc::region_handle hearth = *map.add(tavern, vc::sphere{vec{5, 0, 5}, 2}, "hearth");

    vc::region_tracker<vec, std::string> tracker;
    const vc::agent_handle hero = *tracker.add({-10, 0, 5});
    const auto walk_to = [&](vec position) {
        tracker.move(hero, position);
        // Events stay valid while their handlers change things. The transfer shows in the next update.
        for (const auto& event : tracker.update(map)) {
            const bool enters = event.kind == vc::transition::enter;
            std::printf("%s the %s (%s)\n", enters ? "enters" : "leaves", event.value.c_str(), describe(event.cause));
            if (enters && event.region == door) tracker.transfer(hero, tavern, {18, 0, 6});
        }
        return tracker.region(hero);
    };

    const vc::region_handle outdoors = walk_to({5, 0, 5});
    walk_to({50, 0, 50});
    const vc::region_handle indoors = walk_to({5, 0, 5});
    std::printf("(5, 0, 5) is the %s outdoors, and the %s indoors.\n", map.value(outdoors).c_str(),
                map.value(indoors).c_str());
    return outdoors == well && indoors == hearth ? 0 : 1;
}
