// The grid's bodies. A rebuild sorts them all into a row set, and single edits go on top of that.
//
// A body that is inserted, or that leaves its cell, takes a slot in a short unsorted *tail*. When that is full it is
// sorted as a new *level*, together with the levels below that are not much larger. So each level is several times the
// next, a search has few to look at, and a body is sorted again only each time that its level has grown by a good part.
// This is the logarithmic method of Bentley and Saxe.
//
//     slots   | the last rebuild, with vacant slots       | level    | level | tail |
#pragma once

#include <vicinity/geometry/box_sizes.hpp>
#include <vicinity/join/row_set.hpp>
#include <vicinity/join/wrapping.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
struct grid_store {
    static constexpr std::uint32_t longest_tail = 64;
    static constexpr std::uint32_t most_levels = 15;

    grid_store(S cell, const wrapping<S, N>& sides, memory* resource) noexcept
        : set(resource), slots(resource), sizes(resource), world(sides), cell_size(cell) {}

    static void parts(auto list) { list(&grid_store::set, &grid_store::slots, &grid_store::sizes); }

    [[nodiscard]] memory* resource() const noexcept { return slots.resource(); }

    [[nodiscard]] VICINITY_INLINE bool contains(std::size_t index) const noexcept {
        return index < slots.size() && slots.data()[index] != none;
    }

    [[nodiscard]] VICINITY_INLINE body<S, N> body_of(std::size_t index) const noexcept {
        return set.bodies.view().at(slots[index]);
    }

    /// An index's body with its center at a valid point, folded. A box's corners may then be out of range.
    [[nodiscard]] VICINITY_INLINE body<S, N> centered_at(std::uint32_t index, const vec<S, N>& center) {
        const vec<S, N> inside = world.folded(center);
        const body<S, N> old = body_of(index);
        if (sizes.half_of(index, old.core) == vec<S, N>{})
            return {hull(inside), old.radius, old.radius > 0 ? body_kind::sphere : body_kind::point};
        const vec<S, N> half = sizes.keep(index, old.core);
        return {{inside - half, inside + half}, 0, body_kind::box};
    }

    [[nodiscard]] std::uint32_t tail_start() const noexcept { return level_starts[level_count]; }
    [[nodiscard]] std::uint32_t tail_size() const noexcept { return set.size() - tail_start(); }

    /// Keeps the memory.
    void clear() noexcept {
        set.clear();
        slots.clear();
        sizes.clear();
        size = level_count = 0;
    }

    row_set<S, N> set;            ///< A body's id is its index. The tail is the last table, and has one cell.
    column<std::uint32_t> slots;  ///< By index. `none` for one that is not in use.
    box_sizes<S, N> sizes;
    wrapping<S, N> world;
    S cell_size;
    std::uint32_t size = 0;
    std::uint32_t level_count = 0;
    std::uint32_t level_starts[most_levels + 1] = {};  ///< And then the tail's.
};

/// A cell's number on each axis.
template <std::size_t N>
using cell_key = vec<std::int64_t, N>;

/// Cells beyond this number are merged into the last one, which leaves room for differences.
inline constexpr std::int64_t last_cell = std::int64_t{1} << 60U;

/// These are the cubes of `cell_size` that a user sees. They have no part in how the bodies are stored.
template <scalar S>
VICINITY_INLINE std::int64_t cell_number(S coordinate, S cell_size) noexcept {
    constexpr auto limit = static_cast<double>(last_cell);
    const double cells = clamped(static_cast<double>(coordinate) / static_cast<double>(cell_size), -limit, limit);
    const auto truncated = static_cast<std::int64_t>(cells);
    return truncated - static_cast<std::int64_t>(static_cast<double>(truncated) > cells);
}

template <scalar S, std::size_t N>
VICINITY_INLINE cell_key<N> cell_key_of(const vec<S, N>& p, S cell_size) noexcept {
    return per_axis<N>([&](std::size_t a) { return cell_number(p[a], cell_size); });
}

template <scalar S, std::size_t N>
aabb<S, N> bounds_of_cell(const cell_key<N>& cell, S cell_size) noexcept {
    const auto face = [&](std::int64_t number) {
        return static_cast<S>(product<double>(static_cast<double>(number), cell_size));
    };
    return {per_axis<N>([&](std::size_t a) { return face(cell[a]); }),
            per_axis<N>([&](std::size_t a) { return face(cell[a] + 1); })};
}

}  // namespace vicinity::detail::inline VICINITY_ISA
