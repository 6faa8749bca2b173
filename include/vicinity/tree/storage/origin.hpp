// Where a tree's cells are, once its origin has been shifted.
//
// The cells move with the entities, so that a shift leaves each entity in its leaf and each chunk with its id. All
// cells derive from the first, and that is rounded once from the bounds that were given, so they never drift.
//
// Cells that are far from the origin are coarsely rounded. So when the first cell has been carried far away, it is
// replaced by the one nearest to the origin in the lattice of cells of its size. The smaller cells stay where they
// were.
#pragma once

#include <vicinity/tree/storage/node.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A cell as it would be had there been no shift, which is what names a chunk.
template <scalar S, std::size_t N>
struct unshifted_cell {
    aabb<S, N> cell;
    std::uint64_t path = 0;  // A hash that tells apart the cells which are too small for the coordinates there.

    [[nodiscard]] unshifted_cell child(std::uint32_t which) const noexcept {
        const tree_node<S, N> own{center_of(cell)};
        return {own.child_cell(cell, which), surrounds(cell, hull(own.middle)) ? path : scrambled(path + which + 1)};
    }

    /// It depends on the corner, the depth and the space alone. Zero and negative zero are the same corner.
    [[nodiscard]] std::uint64_t id(int depth, space_id space) const noexcept {
        auto id = scrambled(static_cast<std::uint64_t>(depth + growth_limit) + 1) + scrambled(space) + path;
        for (const S corner : cell.lower.at)
            id = scrambled(id + std::bit_cast<std::uint64_t>(corner == 0 ? 0 : static_cast<double>(corner)));
        return id;
    }
};

template <scalar S, std::size_t N>
struct tree_origin {
    using wide = vec<double, N>;

    aabb<S, N> bounds;  // As they were given.
    wide total{};       // The sum of all shifts.
    wide of_cells{};    // What is taken off the bounds to give the first cell: the total, less whole cells.

    [[nodiscard]] bool is_shifted() const noexcept { return total != wide{}; }

    /// Whether the first cell is within the range of coordinates, and has a size.
    [[nodiscard]] bool is_sound() const noexcept {
        if (!is_finite(total) || !is_finite(of_cells) || !holds(widened(everywhere<S, N>), wide_first_cell()))
            return false;
        const aabb<S, N> first = first_cell();
        for (std::size_t a = 0; a < N; ++a) {
            if (first.lower[a] == first.upper[a] && of_cells[a] != 0) return false;
        }
        return true;
    }

    [[nodiscard]] aabb<S, N> first_cell() const noexcept {
        const aabb<double, N> cell = wide_first_cell();
        return {converted<S>(cell.lower), converted<S>(cell.upper)};
    }

    [[nodiscard]] tree_origin shifted(const vec<S, N>& origin) const noexcept {
        tree_origin next{bounds, total + converted<double>(origin), of_cells + converted<double>(origin)};
        for (std::size_t a = 0; a < N; ++a) {
            const double middle = midway(static_cast<double>(bounds.lower[a]), static_cast<double>(bounds.upper[a]));
            // The default bounds reach half of this far, so a tree that does is about as good as any.
            const double leeway = greater(clamped(1e6, side(a), product(side(a), 1024.0)), std::abs(middle));
            const double away = middle - next.of_cells[a];
            if (std::abs(away) > leeway) next.of_cells[a] += product(cells_in(away, a), side(a));
        }
        if (!next.is_sound()) next.of_cells = {};
        return next;
    }

    /// For a cell whose depth is zero or less. Its corners are in the lattice.
    [[nodiscard]] unshifted_cell<S, N> unshifted(const aabb<S, N>& cell) const noexcept {
        unshifted_cell<S, N> found{};
        for (std::size_t a = 0; a < N; ++a) {
            const auto start = static_cast<double>(bounds.lower[a]);
            const double skipped = cells_in(total[a] - of_cells[a], a);
            const auto from_first = [&](S corner) {
                return cells_in(static_cast<double>(corner) + of_cells[a] - start, a);
            };
            const auto corner_at = [&](double place) {
                constexpr auto limit = static_cast<double>(farthest<S>);
                return place == 1 ? bounds.upper[a]
                                  : static_cast<S>(clamped(start + product(place, side(a)), -limit, limit));
            };
            const double place = skipped + from_first(cell.lower[a]);
            found.cell.lower[a] = corner_at(place);
            found.cell.upper[a] = corner_at(skipped + from_first(cell.upper[a]));
            if (found.cell.lower[a] != found.cell.upper[a]) continue;
            // Beyond 2^53 cells even the place is rounded, and what it lost tells the cell from its neighbors.
            for (const double part : {place, from_first(cell.lower[a]) - (place - skipped)})
                found.path = scrambled(found.path + a + std::bit_cast<std::uint64_t>(part));
        }
        return found;
    }

private:
    [[nodiscard]] double side(std::size_t axis) const noexcept {
        return greater(static_cast<double>(bounds.upper[axis]) - static_cast<double>(bounds.lower[axis]), DBL_MIN);
    }
    [[nodiscard]] double cells_in(double distance, std::size_t axis) const noexcept {
        return std::floor(clamped(distance / side(axis), -0x1p62, 0x1p62) + 0.5);
    }
    [[nodiscard]] aabb<double, N> wide_first_cell() const noexcept {
        return {converted<double>(bounds.lower) - of_cells, converted<double>(bounds.upper) - of_cells};
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
