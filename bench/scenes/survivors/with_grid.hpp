// Survivors on the neighbor grid: one of circles and walls on layers, and one of turrets. Both are rebuilt on each
// frame.
#pragma once

#include <vicinity/neighbor_grid.hpp>

#include <span>

#include "../memberships.hpp"
#include "on_vicinity.hpp"

namespace bench::survivors {

class with_grid {
public:
    explicit with_grid(const world& state) : world_(state), in_auras_(state.auras.size(), state.enemies.size()) {}

    void respawn(id /*which*/) {}

    void update() {
        const auto id_of = [&](const wall& each) {
            return world_.enemies.size() + static_cast<std::size_t>(&each - world_.walls.data());
        };
        bodies_.rebuild(world_.enemies, [](const enemy& each) { return sphere_of(each.body); }, &enemy::layer);
        bodies_.insert_all(world_.walls, box_of, id_of, [](const wall& /*each*/) { return walls; });
        turrets_.rebuild(world_.turrets, &turret::position, &turret::layers);
    }

    /// Each two enemies that touch, and each enemy with each wall that it touches.
    template <class OnEnemies, class OnWall>
    void for_each_overlap(OnEnemies on_enemies, OnWall on_wall) const {
        bodies_.for_each_overlapping_pair(on_enemies, {.first = enemies, .second = enemies});
        bodies_.for_each_overlapping_pair(on_wall, {.first = enemies, .second = walls});
    }

    /// For each turret, the enemy on its layers whose center is nearest, within range.
    void find_targets(std::span<id> targets) const {
        const auto aim = [&](id gun, std::span<const id> nearest) {
            targets[gun] = nearest.empty() ? nobody : nearest[0];
        };
        for (const vicinity::layer_mask prey : {walkers, flyers})
            turrets_.for_each_nearest(bodies_, 1, turret_range, aim,
                                      {.first = prey, .second = prey, .to_center = true});
    }

    /// For each bullet, the first enemy or wall on its next step.
    void find_hits(std::span<impact> hits) const {
        std::fill(hits.begin(), hits.end(), impact{bullet_step});
        const auto test = [&](std::size_t i, id which, float /*distance*/) {
            return confirm(world_, i, which, hits[i]);
        };
        bodies_.for_each_first_hit(world_.bullets, path_of, [](std::size_t /*i*/, auto /*hit*/) {}, {}, test);
    }

    /// Gives `(aura, enemy, begins)` for each contact that began or ended since the last frame. A grid has no events,
    /// so the game compares the members, as the hand-made one does.
    template <class Visit>
    void for_each_aura_event(Visit visit) {
        for (id i = 0; i < world_.auras.size(); ++i) {
            const auto add = [&](id member) { in_auras_.add(member); };
            in_auras_.update(i, [&] { bodies_.query(sphere_of(world_.auras[i]), add, {.layers = enemies}); }, visit);
        }
    }

    template <class Visit>
    void for_each_enemy_in(const rectangle<float>& area, Visit visit) const {
        bodies_.query(box_of(area), visit, {.layers = enemies});
    }

    [[nodiscard]] std::size_t memory_bytes() const {
        return bodies_.memory_bytes() + turrets_.memory_bytes() + in_auras_.memory_bytes();
    }

private:
    const world& world_;
    vicinity::neighbor_grid<vec2> bodies_;
    vicinity::neighbor_grid<vec2> turrets_;
    memberships in_auras_;
};

}  // namespace bench::survivors
