// A character walks through a level of triangles and shoots at a runner. The server judges the shot by what the
// player saw, a few frames ago, which it keeps in a ring of copies.
#include <vicinity/octree.hpp>

#include <glm/glm.hpp>

#include <array>
#include <cstdio>
#include <string>

namespace vc = vicinity;
using glm::vec3;

namespace {

using scene = vc::octree<vec3, std::string>;

vc::capsule<vec3> body_at(vec3 feet) {
    return {feet + vec3{0, 0.4F, 0}, feet + vec3{0, 1.4F, 0}, 0.4F};
}

/// Goes as far as it can, and spends the rest of the move along what it met.
vec3 move_and_slide(const scene& level, vec3 feet, vec3 move) {
    for (int slides = 0; slides < 4 && move != vec3{0}; ++slides) {
        const vc::swept path{body_at(feet), move};
        const auto hit = level.cast_first(path, {.skips_resting = true});
        if (!hit) return feet + move;
        const vec3 done = move * (hit->distance / glm::length(move));
        const vec3 normal = level.impact(path, *hit).normal;
        feet += done;
        move -= done;
        move -= normal * glm::dot(move, normal);
    }
    return feet;
}

/// The name of what a shot hits first.
std::string shoot(const scene& level, const scene& actors, vc::ray<vec3> shot) {
    const auto wall = level.cast_first(shot);
    if (wall) shot.max_distance = wall->distance;
    if (const auto hit = actors.cast_first(shot)) return actors.value(hit->entity);
    return wall ? level.value(wall->entity) : "sky";
}

}  // namespace

int main() {
    // The level has a tree of its own, so that a copy of the actors is small.
    scene level;
    const auto add_quad = [&](vec3 corner, vec3 along, vec3 across, const char* name) {
        level.insert(vc::triangle{corner, corner + along, corner + along + across}, name);
        level.insert(vc::triangle{corner, corner + across, corner + along + across}, name);
    };
    add_quad({-5, 0, -5}, {10, 0, 0}, {0, 0, 30}, "floor");
    add_quad({5, 0, -5}, {4, 1, 0}, {0, 0, 30}, "ramp");
    add_quad({9, 1, -5}, {9, 0, 0}, {0, 0, 30}, "terrace");
    level.insert(vc::box{vec3{12, 0, -5}, vec3{13, 5, 25}}, "wall");
    level.insert(vc::box{vec3{-5, 0, 24}, vec3{12, 5, 25}}, "fence");

    scene actors;
    const vc::entity_handle runner = *actors.insert(body_at({-4, 0, 20}), "runner");
    std::array<scene, 16> history;

    constexpr std::size_t frames = 200;
    vec3 feet{0, 0.5F, 0};
    for (std::size_t frame = 0; frame < frames; ++frame) {
        feet = move_and_slide(level, feet, {0.1F, 0, 0.03F});
        feet = move_and_slide(level, feet, {0, -0.05F, 0});
        actors.move(runner, vec3{-4 + 0.1F * static_cast<float>(frame % 80), 0.9F, 20});
        history[frame % history.size()] = actors;  // Once the ring is full, this allocates nothing.
    }
    std::printf("The hero went up the ramp and along the wall, to (%.2f, %.2f, %.2f).\n", double{feet.x},
                double{feet.y}, double{feet.z});

    constexpr std::size_t lag = 12;
    const scene& seen = history[(frames - 1 - lag) % history.size()];
    const vec3 eye = feet + vec3{0, 1.6F, 0};
    const vc::ray shot{eye, seen.position(runner) - eye};
    const std::string now = shoot(level, actors, shot);
    const std::string rewound = shoot(level, seen, shot);
    std::printf("The shot hits the %s now, and the %s as the player saw it.\n", now.c_str(), rewound.c_str());

    const bool stands_at_wall = glm::distance(glm::vec2{feet.x, feet.y}, glm::vec2{11.6F, 1}) < 1e-3F;
    return stands_at_wall && rewound == "runner" && now != "runner" ? 0 : 1;
}
