// The game's things in Vicinity's terms, for the grid and the tree alike.
#pragma once

#include <vicinity/geometry.hpp>

#include "world.hpp"

namespace bench::survivors {

inline constexpr std::uint32_t enemies = walkers | flyers, walls = 4;

inline constexpr auto box_of = [](const rectangle<float>& area) {
    return vicinity::box<vec2>{{area.left, area.bottom}, {area.right, area.top}};
};

inline constexpr auto path_of = [](const bullet& shot) {
    return vicinity::swept_sphere{shot.position, shot.after(bullet_step + skin), skin};
};

inline vicinity::sphere<vec2> sphere_of(const circle& body) {
    return {body.position, body.radius};
}

/// Vicinity's own distances would do for a game, but they are rounded differently from the hand-made back end's. So the
/// game's test has the last word.
inline std::optional<float> confirm(const world& state, std::size_t shot, id which, impact& hit) {
    if (which < state.enemies.size()) {
        cast(state.bullets[shot], state.enemies[which].body, which, hit);
    } else {
        cast(state.bullets[shot], state.walls[which - state.enemies.size()], which, hit);
    }
    return hit.which == which ? std::optional(hit.measure) : std::nullopt;
}

}  // namespace bench::survivors
