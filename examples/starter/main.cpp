// A game loop with all three structures: a hero walks through a meadow, past a flock of sheep.
#include <vicinity/vicinity.hpp>

#include <glm/vec2.hpp>

#include <cstdio>
#include <string>
#include <vector>

namespace vc = vicinity;

int main() {
    std::vector<glm::vec2> sheep{{50, 2}, {50.5F, 2}, {51, 3}};
    vc::neighbor_grid<glm::vec2> grid{{.cell_size = 2}};

    vc::interest_manager<glm::vec2, std::string> world;
    std::vector<vc::entity_handle> sheep_entities(sheep.size());
    for (std::size_t i = 0; i < sheep.size(); ++i) sheep_entities[i] = *world.insert(sheep[i], "a sheep");
    const vc::entity_handle hero = *world.insert({0, 0}, "the hero");
    world.add_perceiver(hero, {.radius = 10});

    vc::region_tree<glm::vec2, std::string> map;
    map.add(map.root(), vc::sphere{glm::vec2{50, 0}, 25}, "the meadow");
    vc::region_tracker<glm::vec2, std::string> tracker;
    const vc::agent_handle walker = *tracker.add({0, 0});

    int events = 0;
    for (int frame = 0; frame < 100; ++frame) {
        // Sheep that stand too close step apart.
        grid.rebuild(sheep);
        grid.for_each_pair(2.0F, [&](std::uint32_t i, std::uint32_t j, glm::vec2 offset, float /*distance_squared*/) {
            sheep[i] -= 0.05F * offset;
            sheep[j] += 0.05F * offset;
        });
        world.move_all(sheep_entities, sheep);

        const glm::vec2 position{frame, 0};
        world.move(hero, position);
        tracker.move(walker, position);

        const auto tell = [&](const auto& event, const char* on_enter, const char* on_leave) {
            std::printf("frame %d: the hero %s %s\n", frame, event.kind == vc::transition::enter ? on_enter : on_leave,
                        event.value.c_str());
            ++events;
        };
        for (const auto& event : world.update()) tell(event, "sees", "loses sight of");
        for (const auto& event : tracker.update(map)) tell(event, "enters", "leaves");
    }
    return events == 8 ? 0 : 1;  // An enter and a leave for the meadow, and for each sheep.
}
