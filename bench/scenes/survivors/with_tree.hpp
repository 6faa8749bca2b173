// Survivors on one quadtree of circles and walls on layers, and a contact tracker for the auras.
#pragma once

#include <vicinity/contact_tracker.hpp>
#include <vicinity/quadtree.hpp>

#include <span>

#include "on_vicinity.hpp"

namespace bench::survivors {

class with_tree {
public:
    explicit with_tree(const world& state) : world_(state), tree_({.bounds = box_of(state.bounds)}) {
        for (id i = 0; i < state.enemies.size(); ++i) enemy_handles_.push_back(insert(i));
        for (const wall& each : state.walls)
            tree_.insert(box_of(each), static_cast<id>(tree_.size()), {.layers = walls});
        for (id i = 0; i < state.auras.size(); ++i)
            aura_handles_.push_back(*tree_.insert(sphere_of(state.auras[i]), i, {.layers = auras}));
        for (const turret& gun : state.turrets) {
            const auto which = static_cast<id>(turret_handles_.size());
            turret_handles_.push_back(*tree_.insert(gun.position, which, {.layers = turrets_against(gun.layers)}));
        }
    }

    void respawn(id which) {
        tree_.remove(enemy_handles_[which]);
        enemy_handles_[which] = insert(which);
    }

    /// The enemies have moved, and so have the auras and the turrets.
    void update() {
        tree_.move_all(enemy_handles_, world_.enemies, [](const enemy& each) { return each.body.position; });
        tree_.move_all(aura_handles_, world_.auras, &circle::position);
        tree_.move_all(turret_handles_, world_.turrets, &turret::position);
    }

    /// Each two enemies that touch, and each enemy with each wall that it touches.
    template <class OnEnemies, class OnWall>
    void for_each_overlap(OnEnemies on_enemies, OnWall on_wall) const {
        tree_.for_each_overlapping_pair([&](entry a, entry b) { on_enemies(a.value(), b.value()); },
                                        {.first = enemies, .second = enemies});
        tree_.for_each_overlapping_pair([&](entry a, entry b) { on_wall(a.value(), b.value()); },
                                        {.first = enemies, .second = walls});
    }

    /// For each turret, the enemy on its layers whose center is nearest, within range.
    void find_targets(std::span<id> targets) const {
        const auto aim = [&](entry gun, auto nearest) {
            targets[gun.value()] = nearest.empty() ? nobody : nearest[0].value();
        };
        for (const vicinity::layer_mask prey : {walkers, flyers})
            tree_.for_each_nearest(1, turret_range, aim,
                                   {.first = turrets_against(prey), .second = prey, .to_center = true});
    }

    /// For each bullet, the first enemy or wall on its next step.
    void find_hits(std::span<impact> hits) const {
        std::fill(hits.begin(), hits.end(), impact{bullet_step});
        const auto test = [&](std::size_t i, entry found, float /*distance*/) {
            return confirm(world_, i, found.value(), hits[i]);
        };
        tree_.for_each_first_hit(
            world_.bullets, path_of, [](std::size_t /*i*/, auto /*hit*/) {}, {.layers = enemies | walls}, test);
    }

    /// Gives `(aura, enemy, begins)` for each contact that began or ended since the last frame.
    template <class Visit>
    void for_each_aura_event(Visit visit) {
        for (const auto& event : in_auras_.update(tree_))
            visit(event.first_value, event.second_value, event.kind == vicinity::transition::enter);
    }

    template <class Visit>
    void for_each_enemy_in(const rectangle<float>& area, Visit visit) const {
        tree_.query(box_of(area), [&](entry found) { visit(found.value()); }, {.layers = enemies});
    }

    [[nodiscard]] std::size_t memory_bytes() const { return tree_.memory_bytes() + in_auras_.memory_bytes(); }

private:
    using tree = vicinity::quadtree<vec2, id>;
    using entry = tree::entry;
    static constexpr vicinity::layer_mask auras = 8;
    static vicinity::layer_mask turrets_against(vicinity::layer_mask prey) { return prey << 4U; }

    vicinity::entity_handle insert(id which) {
        const enemy& own = world_.enemies[which];
        return *tree_.insert(sphere_of(own.body), which, {.layers = own.layer});
    }

    const world& world_;
    tree tree_;
    std::vector<vicinity::entity_handle> enemy_handles_;
    std::vector<vicinity::entity_handle> aura_handles_;
    std::vector<vicinity::entity_handle> turret_handles_;
    vicinity::contact_tracker<vec2, id> in_auras_{{.layers = {.first = auras, .second = enemies}}};
};

}  // namespace bench::survivors
