// The whole-frame scenes. Each also has a size of 1,000, which is small enough to check in an unoptimized build.
#include "scene.hpp"

void bench::enter_workloads() {
    for (const structure kind : {structure::grid, structure::tree}) {
        const std::string suffix = kind == structure::tree ? "-tree" : "";
        for (const std::size_t size : {300U, 1'000U, 5'000U})
            enter("survivors" + suffix, "float", size,
                  [kind](std::size_t horde) { return survivors_scene(horde, kind); });
        for (const std::size_t size : {1'000U, 4'000U})
            enter("battle" + suffix, "fixed", size, [kind](std::size_t units) { return battle_scene(units, kind); });
    }
    for (const std::size_t size : {1'000U, 50'000U}) enter("fluid", "float", size, fluid_scene);
    for (const std::size_t size : {1'000U, 21'000U}) enter("zone-server", "float", size, zone_server_scene);
}
