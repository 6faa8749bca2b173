// A row table indexes some bodies that are alike: on the same layers, of about one size, and spread about evenly.
//
// It cuts their space into rows along x, and each row into narrow cells. The bodies lie in the order of the cells that
// hold their lower corners, so any part of a row is one *run* of slots, which two look-ups give.
//
//     cells     row 0  | a | b c |     | d | e |     row 1  |   | f |   | g h |   |
//     starts           0   1     3     3   4                5   5   6   6     8   8
//     slots            a b c d e f g h
//
// The cells follow the bodies and not a radius: there is about one for each body, so the table never outgrows them. A
// search of any size then costs a step for each row that it touches, and meets few bodies beyond its own window.
#pragma once

#include <vicinity/join/columns.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A box of cells, numbered with x running fastest. The outermost cells are endless.
template <scalar S, std::size_t N>
struct cell_grid {
    /// A float counts this far exactly.
    static constexpr std::uint32_t most_a_side = 1U << 22U;

    vec<S, N> origin{};
    vec<S, N> scale{};  // Cells for each unit.
    vec<std::uint32_t, N> sides = filled<N>(1U);

    [[nodiscard]] std::uint32_t size() const noexcept { return sides[0] * sides[1] * (N == 3 ? sides[N - 1] : 1); }

    /// It never decreases as the coordinate grows. That alone makes a search over a box's cells exact.
    [[nodiscard]] VICINITY_INLINE std::uint32_t cell_on(std::size_t axis, S coordinate) const noexcept {
        const S cells = product(coordinate - origin[axis], scale[axis]);
        return static_cast<std::uint32_t>(static_cast<std::int32_t>(clamped(cells, S{0}, last_on(axis))));
    }

    [[nodiscard]] VICINITY_INLINE vec<std::uint32_t, N> cell_of(const vec<S, N>& p) const noexcept {
        return per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA { return cell_on(a, p[a]); });
    }

    [[nodiscard]] VICINITY_INLINE std::uint32_t number_of(const vec<std::uint32_t, N>& cell) const noexcept {
        return ((N == 3 ? cell[N - 1] * sides[1] : 0) + cell[1]) * sides[0] + cell[0];
    }

    /// Of one cell, or zero if there is only one on that axis.
    [[nodiscard]] VICINITY_INLINE S side_on(std::size_t axis) const noexcept {
        return sides[axis] == 1 ? 0 : 1 / greater(scale[axis], 1 / farthest<S>);
    }

    [[nodiscard]] VICINITY_INLINE S last_on(std::size_t axis) const noexcept {
        return static_cast<S>(static_cast<std::int32_t>(sides[axis] - 1));
    }
};

/// `cell_grid::cell_on` for eight coordinates.
template <scalar S, std::size_t N>
class cell_finder {
public:
    VICINITY_INLINE explicit cell_finder(const cell_grid<S, N>& grid) noexcept
        : origin_(broadcast(grid.origin)),
          scale_(broadcast(grid.scale)),
          last_(broadcast(per_axis<N>([&](std::size_t a) { return grid.last_on(a); }))) {}

    VICINITY_INLINE void find(std::size_t axis, const lanes<S>& coordinates, std::uint32_t* cells) const noexcept {
        const lanes<S> unclamped = product(coordinates - origin_[axis], scale_[axis]);
        lesser(last_[axis], greater(lanes<S>::all(S{0}), unclamped))
            .store_truncated(reinterpret_cast<std::int32_t*>(cells));
    }

private:
    vec<lanes<S>, N> origin_;
    vec<lanes<S>, N> scale_;
    vec<lanes<S>, N> last_;
};

/// Which bodies a search or one side of a pass takes, by their layers.
struct layer_choice {
    layer_mask layers = all_layers;
    bool takes_all = true;  // Even those that are on no layer.

    [[nodiscard]] static layer_choice of_search(layer_mask layers) noexcept { return {layers, false}; }
    [[nodiscard]] static layer_choice of_side(layer_mask layers) noexcept { return {layers, layers == all_layers}; }

    [[nodiscard]] VICINITY_INLINE bool takes(layer_mask own) const noexcept { return takes_all || (own & layers) != 0; }
};

template <scalar S, std::size_t N>
struct row_table {
    slot_range slots;
    cell_grid<S, N> grid{};            // It has no more cells than there are slots.
    aabb<S, N> cores = nowhere<S, N>;  // Around the bodies, without their radii.
    vec<S, N> longest{};               // The longest side of any core, on each axis.
    S largest_radius = 0;
    S spacing = 0;          // About how far apart neighbors are.
    layer_mask layers = 0;  // All that any is on.
    bool is_mixed = false;  // Whether they differ in their layers.

    /// Around all that any rounded test can find the bodies to touch.
    [[nodiscard]] aabb<S, N> bounds() const noexcept {
        return body<S, N>::rounded_outward(inflated(cores, largest_radius));
    }

    /// How far a path can go before it has met more than a few bodies. Most paths run through empty space, so this goes
    /// by the height of the rows and not by the spacing.
    [[nodiscard]] S short_way() const noexcept {
        return grid.scale[1] == 0 ? 0 : (N == 2 ? S{1.5} : 2) / grid.scale[1];
    }

    /// Whether each body must be asked for its layers.
    [[nodiscard]] bool is_mixed_for(layer_choice choice) const noexcept { return is_mixed && !choice.takes_all; }

    /// The box that holds the lower corner of each body whose core is within `reach` of a box. It takes scalars or
    /// lanes. The corners are exact and rounding is monotonic, so only the sizes need padding.
    template <class T>
    [[nodiscard]] VICINITY_INLINE static aabb<T, N> window(const aabb<T, N>& box, const vec<T, N>& reach,
                                                           const vec<T, N>& padded_longest) noexcept {
        return {box.lower - (reach + padded_longest), box.upper + reach};
    }

    [[nodiscard]] VICINITY_INLINE vec<S, N> padded_longest() const noexcept { return longest * (1 + 8 * epsilon<S>); }

    /// The same for the bodies whose surfaces are within `distance`.
    [[nodiscard]] VICINITY_INLINE aabb<S, N> window(const aabb<S, N>& box, S distance) const noexcept {
        return window(box, filled<N>(padded(distance + largest_radius)), padded_longest());
    }

    /// Whether a body could take a slot with no change to the table but for its cell.
    [[nodiscard]] bool could_hold(const body<S, N>& shape, layer_mask own) const noexcept {
        return holds(cores, shape.core) && all_at_most(shape.core.upper - shape.core.lower, longest) != 0 &&
               shape.radius <= largest_radius && (is_mixed ? (own & ~layers) == 0 : own == layers);
    }

    /// Makes that so, for a table that has a body already.
    void widen_for(const body<S, N>& shape, layer_mask own) noexcept {
        cores = hull(cores, shape.core);
        for (std::size_t a = 0; a < N; ++a) longest[a] = greater(longest[a], shape.core.upper[a] - shape.core.lower[a]);
        largest_radius = greater(largest_radius, shape.radius);
        is_mixed = is_mixed || own != layers;
        layers |= own;
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
