// The battle on one neighbor grid, with a layer for each army.
#pragma once

#include <vicinity/neighbor_grid.hpp>

#include "on_vicinity.hpp"

namespace bench::battle {

class with_grid {
public:
    explicit with_grid(const world& state) : world_(state) {}

    /// The units have moved.
    void update() {
        grid_.rebuild(world_.units, &unit::position,
                      [blues = world_.army(1).data()](const unit& each) { return &each < blues ? red : blue; });
    }

    /// For each unit, its nearest enemy within sight.
    void find_nearest_enemies(std::span<id> targets) const {
        const auto aim = [&](id own, std::span<const id> nearest) {
            targets[own] = nearest.empty() ? nobody : nearest[0];
        };
        grid_.for_each_nearest(1, in_units(sight), aim, {.first = red, .second = blue});
        grid_.for_each_nearest(1, in_units(sight), aim, {.first = blue, .second = red});
    }

    /// Each two units within each other's personal space.
    template <class Visit>
    void for_each_crowding_pair(Visit visit) const {
        grid_.for_each_pair(in_units(personal_space), visit);
    }

    template <class Visit>
    void for_each_unit_in(const rectangle<fixed>& area, Visit visit) const {
        grid_.query(box_of(area), visit);
    }

    /// The grid is rebuilt from the units, so like the hand-made one it has nothing to roll back.
    void take_snapshot() {}

    [[nodiscard]] std::size_t memory_bytes() const { return grid_.memory_bytes(); }

private:
    const world& world_;
    vicinity::neighbor_grid<fixed2> grid_{{.cell_size = in_units(personal_space)}};
};

}  // namespace bench::battle
