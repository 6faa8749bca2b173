// The grid's points: one array per axis, sorted by cell. A point that changes cell between rebuilds leaves a vacant
// slot, and goes to a short tail after the sorted ones. When the tail is full, it is merged back in.
#pragma once

#include <vicinity/grid/cell_table.hpp>
#include <vicinity/grid/space.hpp>
#include <vicinity/grid/tail_index.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The caller's name for a point.
enum point_index : std::uint32_t {};

/// Where a point lies in the store's arrays.
enum grid_slot : std::uint32_t {};

template <scalar S, std::size_t N>
struct point_store {
    using position = vec<S, N>;

    point_store(const grid_space<S, N>& world, memory* resource) noexcept
        : space(world), table(resource), coordinates(resource), indices(resource), slots(resource), tail(resource) {}

    static void parts(auto list) {
        list(&point_store::table, &point_store::coordinates, &point_store::indices, &point_store::slots,
             &point_store::tail);
    }

    /// How many slots each array has. A longer tail is merged less often, but slows wide searches: a point there costs
    /// them about as much as a whole strip of sorted ones. So sparse points, which have many strips, get more room.
    static std::size_t stride_for(std::size_t point_count, std::size_t strip_count) noexcept {
        return point_count + point_count / 32 + strip_count / 8 + 16 + lane_count;
    }

    [[nodiscard]] VICINITY_INLINE memory* resource() const noexcept { return indices.resource(); }
    [[nodiscard]] VICINITY_INLINE std::size_t stride() const noexcept { return indices.size(); }

    /// The sorted slots and the tail's. Eight vacant ones follow, so eight lanes may be read from any of these.
    [[nodiscard]] VICINITY_INLINE std::uint32_t slot_count() const noexcept { return sorted_count + tail.size(); }

    /// Whether there is no vacant slot and no tail.
    [[nodiscard]] VICINITY_INLINE bool is_sorted() const noexcept { return size == sorted_count && tail.size() == 0; }

    [[nodiscard]] VICINITY_INLINE bool contains(std::size_t index) const noexcept {
        return index < slots.size() && slots.data()[index] != none;
    }

    [[nodiscard]] VICINITY_INLINE position at(grid_slot slot) const noexcept {
        VICINITY_ASSERT(slot < stride());
        return read_point<N>(coordinates.data() + slot, stride());
    }

    VICINITY_INLINE void write(grid_slot slot, const position& where) noexcept {
        VICINITY_ASSERT(slot < stride());
        write_point(coordinates.data() + slot, stride(), where);
    }

    /// After this, no test finds the slot.
    VICINITY_INLINE void vacate(grid_slot slot) noexcept {
        write(slot, vacant_point<S, N>);
        indices[slot] = none;
    }

    /// The last step of a sort, once the table's strips and the first `count` slots have been written.
    VICINITY_NOINLINE void finish_sort(std::uint32_t count) {
        sorted_count = size = count;
        for (std::uint32_t i = 0; i < lane_count; ++i) vacate(grid_slot{count + i});
        table.index_strips(count);

        // The tail's patches are a quarter of a strip, or among sparse points a whole tile.
        vec<std::uint32_t, N> shifts{{strip_shift - 2}};
        if (!table.tiles.empty()) shifts = table.tiles.shifts() + strip_shifts<N>;
        tail.restart(shifts);
    }

    void clear() noexcept {
        table.clear();
        coordinates.clear();
        indices.clear();
        slots.clear();
        tail.restart({});
        sorted_count = size = 0;
    }

    grid_space<S, N> space;
    cell_table<N> table;
    buffer<S> coordinates;                     ///< All x, then all y, then all z, each `stride()` long.
    buffer<std::uint32_t, grid_slot> indices;  ///< `none` in a vacant slot. Visitors see these as plain numbers.
    buffer<grid_slot, point_index> slots;      ///< `none` for an index that is not in use.
    tail_index<N> tail;
    std::uint32_t sorted_count = 0;  ///< The slots before the tail, vacant ones included.
    std::uint32_t size = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
