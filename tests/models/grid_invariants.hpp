#pragma once

#include <vicinity/neighbor_grid.hpp>
#include <vicinity/snapshot/access.hpp>

#include "models/choices.hpp"

namespace models {

template <class Point>
const auto& store_of(const vc::neighbor_grid<Point>& grid) {
    return vc::detail::snapshot_access::state_of(grid).engine.store();
}

template <class S, std::size_t N>
void inspect_table(const vc::detail::row_set<S, N>& set, const vc::detail::row_table<S, N>& table) {
    const std::uint32_t* const starts = set.starts_of(table);
    const std::uint32_t cell_count = table.grid.size();
    expect(cell_count <= table.slots.size(), "a table has no more cells than slots");
    expect(starts[0] == table.slots.begin && starts[cell_count] == table.slots.end &&
               std::is_sorted(starts, starts + cell_count + 1),
           "the cells divide a table's slots");
    const auto bodies = set.bodies.view();
    for (std::uint32_t slot = table.slots.begin; slot < table.slots.end; ++slot) {
        if (bodies.ids[slot] == vc::detail::none) continue;
        const std::uint32_t cell = table.grid.number_of(table.grid.cell_of(bodies.lower_at(slot)));
        expect(starts[cell] <= slot && slot < starts[cell + 1], "a body is in its cell");
        expect(table.could_hold(bodies.at(slot), bodies.layers_at(slot)),
               "a table's bounds and layers cover its bodies");
    }
}

template <class Point>
void inspect_grid_invariants(const vc::neighbor_grid<Point>& grid) {
    using vc::detail::none;
    const auto& store = store_of(grid);
    std::uint32_t next = 0;
    for (const auto& table : store.set.tables) {
        expect(table.slots.begin == std::exchange(next, table.slots.end), "the tables follow each other");
        inspect_table(store.set, table);
    }
    expect(next == store.set.size(), "every slot is in a table");
    expect(store.level_starts[0] == 0 &&
               std::is_sorted(store.level_starts, store.level_starts + store.level_count + 1) &&
               store.tail_size() <= store.longest_tail,
           "the levels and the tail follow each other");

    const auto bodies = store.set.bodies.view();
    std::size_t live = 0;
    for (std::uint32_t slot = 0; next != 0 && slot < next + vc::detail::lane_count; ++slot) {
        const std::uint32_t index = bodies.ids[slot];
        expect(is_in_range(bodies.lower_at(slot)) == (index != none), "a slot is vacant in all columns or none");
        expect(index == none || (slot < next && store.slots[index] == slot), "an index leads to its slot");
        live += index != none ? 1 : 0;
    }
    const auto unused = static_cast<std::size_t>(std::count(store.slots.begin(), store.slots.end(), none));
    expect(live == store.size && store.slots.size() - unused == live, "every body has one slot and one index");
}

}  // namespace models
