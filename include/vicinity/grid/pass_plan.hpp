// What a whole-set pass works on. The cell size is only the caller's guess at the radius. Where it is far off, the
// points that are searched among are first sorted into a spare store whose cells fit, which costs one more rebuild.
#pragma once

#include <vicinity/grid/cell_sorter.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
struct pass_plan {
    /// Up to this many candidates, testing them all is quicker than finding the right cells.
    static constexpr std::uint32_t few_points = 128;

    const point_store<S, N>* from;  ///< Whose neighbors are wanted. It is sorted.
    const point_store<S, N>* to;    ///< Among whom.
    bool is_one_crowd;              ///< Whether the two hold the same points, so that each must not find itself.
    S radius = 0;                   ///< Everyone's, or else a typical one.
    const S* radii = nullptr;       ///< If the points have their own, by their slots in `from`.
    S scale = 1;                    ///< A point searches this many times its radius.

    [[nodiscard]] VICINITY_INLINE S typical_reach() const noexcept { return product(radius, scale); }
    [[nodiscard]] VICINITY_INLINE S reach_of(std::uint32_t slot) const noexcept {
        return product(radii != nullptr ? radii[slot] : radius, scale);
    }
    [[nodiscard]] VICINITY_INLINE bool tests_all() const noexcept { return to->slot_count() <= few_points; }

    /// Where a point of `from` is in `to`, or `none`. A spare store names each point by its slot in the original.
    [[nodiscard]] VICINITY_INLINE std::uint32_t slot_in_to(std::uint32_t slot) const noexcept {
        if (!is_one_crowd) return none;
        return from == to ? slot : to->slots[point_index{slot}];
    }
};

/// Validates the radii of `plan.from`, and puts them into the plan. `by_slot` is their storage.
template <scalar S, std::size_t N>
VICINITY_NOINLINE errc read_radii(const search_radius<S>& given, pass_plan<S, N>& plan, buffer<S>& by_slot) {
    if (!given.is_per_point) {
        plan.radius = lesser(given.common, farthest<S>);
        return validate_distance(given.common);
    }
    const point_store<S, N>& store = *plan.from;
    const radius_reader<S>& projected = reader_in(given);
    const std::size_t radius_count = projected.read ? projected.count : given.each.size();
    const std::uint32_t* const indices = store.indices.data();
    by_slot.resize(store.slot_count());
    S* const radii = by_slot.data();

    // A number's bits grow with its logarithm, so their mean is about that of the geometric mean. A few giants hardly
    // move that. Zeros have no logarithm, and are left out.
    constexpr std::uint32_t dropped_bits = 8 * sizeof(S) - 32;
    std::uint64_t sum_of_bits = 0;
    std::uint32_t above_zero = 0;
    for (std::uint32_t first = 0, end = 0; first < store.slot_count(); first = end + 1) {
        // One stretch of slots, up to a vacant one or one that has no radius.
        for (end = first; end < store.slot_count() && indices[end] != none && indices[end] < radius_count;) ++end;
        if (projected.read) projected.read(indices + first, end - first, radii + first);
        for (std::uint32_t slot = first; slot < end; ++slot) {
            const S radius = projected.read ? radii[slot] : given.each[indices[slot]];
            if (const errc error = validate_distance(radius); error != errc::ok) return error;
            radii[slot] = lesser(radius, farthest<S>);
            sum_of_bits += magnitude_bits(radii[slot]) >> (dropped_bits + 1);
            above_zero += radius > 0 ? 1U : 0U;
        }
        if (end < store.slot_count() && indices[end] != none) return errc::size_mismatch;
    }
    plan.radii = radii;
    plan.radius = std::bit_cast<S>(static_cast<bits_of<S>>(sum_of_bits / greater(above_zero, 1U) << dropped_bits));
    return errc::ok;
}

/// How many points share a cell with a typical one.
template <scalar S, std::size_t N>
double crowding_of(const point_store<S, N>& store) noexcept {
    const buffer<std::uint32_t>& starts = store.table.starts;
    std::uint64_t sum_of_squares = 0;
    for (std::size_t cell = 1; cell < starts.size(); ++cell) {
        const std::uint64_t count = starts[cell] - starts[cell - 1];
        sum_of_squares += count * count;
    }
    return static_cast<double>(sum_of_squares) / greater(store.sorted_count, 1U);
}

/// The size of cell that `plan.to` should be sorted into for this pass, or zero if its own will do. Smaller cells pay
/// only if more than `most_crowding` points share one.
template <scalar S, std::size_t N>
VICINITY_NOINLINE double better_cell_size(const pass_plan<S, N>& plan, double most_crowding) noexcept {
    if (plan.tests_all()) return 0;
    const point_store<S, N>& to = *plan.to;
    const auto reach = static_cast<double>(plan.typical_reach());
    const double searchers_for_each = static_cast<double>(plan.from->size) / to.slot_count();
    const double cell_size = to.space.cell_size();

    if (reach > 3 * cell_size) {
        // Each search would look up many rows. That is no loss if it finds a packet's worth of points in each.
        const double width = 2 * reach / cell_size;
        const cell_window<N> occupied{to.table.extent};
        const double rows =
            product(lesser(width, occupied.width(1)), N == 3 ? lesser(width, occupied.width(N - 1)) : 1);
        const double strips = static_cast<double>(greater<std::size_t>(to.table.strips.entries.size(), 1));
        const double points_in_a_row = product(to.size / strips, lesser(width / strip_length, 1.0));
        constexpr double rows_that_cost_a_sort = 12;  // For each point sorted.
        return points_in_a_row < lane_count && product(searchers_for_each, rows) > rows_that_cost_a_sort ? reach : 0;
    }

    if (2 * reach > cell_size || 8 * searchers_for_each < 1) return 0;
    if (product(crowding_of(to), lesser(searchers_for_each, 1.0)) <= most_crowding) return 0;
    return reach != 0 ? reach : cell_size / 1024;
}

/// Fills `spare` with the points of `original` under the same indices, in cells of another size.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void sort_into_other_cells(const point_store<S, N>& original, double cell_size,
                                             point_store<S, N>& spare, cell_sorter<S, N>& sorter,
                                             executor_ref execute) {
    // A vacant slot's coordinates are out of range, so the sorter skips it.
    const auto read = [&](const std::uint32_t* slots, std::size_t count, S* out, std::size_t stride) {
        for (std::size_t i = 0; i < count; ++i) write_point(out + i, stride, original.at(grid_slot{slots[i]}));
    };
    spare.space = original.space.with_cell_size(cell_size);
    sorter.sort(spare, original.slot_count(), read, execute);
    std::uint32_t* const indices = spare.indices.data();
    for (std::uint32_t slot = 0; slot < spare.size; ++slot) indices[slot] = original.indices[grid_slot{indices[slot]}];
}

}  // namespace vicinity::detail::inline VICINITY_ISA
