// A game server turns interest events into spawn and despawn messages, so each client knows only what is near it.
#include <vicinity/interest_manager.hpp>

#include <glm/vec2.hpp>

#include <array>
#include <cstdio>
#include <set>
#include <string>

namespace vc = vicinity;

namespace {

/// The far end of a connection. It knows entities by the bits of their handles.
struct client {
    const char* player;
    std::set<std::uint64_t> known{};
    bool is_consistent = true;

    void spawn(std::uint64_t id) { is_consistent &= known.insert(id).second; }
    void despawn(std::uint64_t id) { is_consistent &= known.erase(id) == 1; }
};

}  // namespace

int main() {
    std::array<client, 2> clients{{{"knight"}, {"archer"}}};
    vc::interest_manager<glm::vec2, std::string> world;
    const auto connect = [&](std::uint64_t connection, glm::vec2 position) {
        const vc::entity_handle avatar = *world.insert(position, clients[connection].player);
        // The margin keeps what lingers at the edge from flickering. The tag says where to send.
        world.add_perceiver(avatar, {.radius = 100, .margin = 10, .tag = connection});
        return avatar;
    };
    const vc::entity_handle knight = connect(0, {0, 0});
    const vc::entity_handle archer = connect(1, {400, 0});
    const vc::entity_handle wolf = *world.insert({220, 30}, "wolf");
    world.insert({40, -20}, "chest");

    for (int tick = 0; tick <= 12; ++tick) {
        world.move(knight, {30 * tick, 0});
        if (tick == 8) world.remove(wolf);
        if (tick == 12) world.remove(archer);

        for (const auto& event : world.update()) {
            client& receiver = clients[event.tag];
            const bool is_spawn = event.kind == vc::transition::enter;
            if (is_spawn) {
                receiver.spawn(event.entity.to_bits());
            } else {
                receiver.despawn(event.entity.to_bits());
            }
            // The event has a copy of the value, even if the entity is gone.
            std::printf("tick %2d, to the %s: %s %s (%s)\n", tick, receiver.player, is_spawn ? "spawn" : "despawn",
                        event.value.c_str(), describe(event.cause));
        }
    }

    // The knight ends alone, so every spawn has had its despawn.
    for (const client& each : clients) {
        if (!each.is_consistent || !each.known.empty()) return 1;
    }
    return 0;
}
