// The battle on one quadtree, with a layer for each army.
#pragma once

#include <vicinity/quadtree.hpp>

#include "on_vicinity.hpp"

namespace bench::battle {

class with_tree {
public:
    explicit with_tree(const world& state) : world_(state), tree_({.bounds = box_of(state.bounds)}) {
        for (id i = 0; i < state.units.size(); ++i)
            handles_.push_back(
                *tree_.insert(state.units[i].position, i, {.layers = i < state.first_of(1) ? red : blue}));
    }

    /// The units have moved.
    void update() { tree_.move_all(handles_, world_.units, &unit::position); }

    /// For each unit, its nearest enemy within sight.
    void find_nearest_enemies(std::span<id> targets) const {
        const auto aim = [&](entry own, auto nearest) {
            targets[own.value()] = nearest.empty() ? nobody : nearest[0].value();
        };
        tree_.for_each_nearest(1, in_units(sight), aim, {.first = red, .second = blue});
        tree_.for_each_nearest(1, in_units(sight), aim, {.first = blue, .second = red});
    }

    /// Each two units within each other's personal space.
    template <class Visit>
    void for_each_crowding_pair(Visit visit) const {
        tree_.for_each_pair(in_units(personal_space), [&](entry a, entry b) { visit(a.value(), b.value()); });
    }

    template <class Visit>
    void for_each_unit_in(const rectangle<fixed>& area, Visit visit) const {
        tree_.query(box_of(area), [&](entry found) { visit(found.value()); });
    }

    void take_snapshot() { snapshot_ = tree_; }

    [[nodiscard]] std::size_t memory_bytes() const { return tree_.memory_bytes() + snapshot_.memory_bytes(); }

private:
    using tree = vicinity::quadtree<fixed2, id>;
    using entry = tree::entry;

    const world& world_;
    tree tree_;
    tree snapshot_;
    std::vector<vicinity::entity_handle> handles_;
};

}  // namespace bench::battle
