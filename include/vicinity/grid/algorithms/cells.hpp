// The calls that go by the cubes of `cell_size`. A body is in the cell of its center.
#pragma once

#include <vicinity/grid/algorithms/queries.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A radix sort of the indices, on each axis in turn, over just the digits in which their cells differ.
template <scalar S, std::size_t N>
slice<const std::uint32_t> grid_engine<S, N>::cell_order() {
    if (order_.is_fresh) return order_.indices;
    order_.indices.resize(store_.size);
    order_.spare.resize(store_.size);
    order_.digits.resize(store_.slots.size());
    std::uint16_t* const digits = order_.digits.data();
    std::uint32_t count = 0;
    for (std::uint32_t index = 0; count < store_.size; ++index) {
        if (store_.contains(index)) order_.indices[count++] = index;
    }
    const body_view<S, N> bodies = store_.set.bodies.view();
    constexpr std::uint32_t digit_bits = 10;
    for (std::size_t a = 0; a < N && count > 1; ++a) {
        const aabb<S, N> bounds = store_.set.bounds();
        const std::int64_t lowest = cell_number(bounds.lower[a], store_.cell_size);
        const std::int64_t range = cell_number(bounds.upper[a], store_.cell_size) - lowest;
        for (std::uint32_t shift = 0; shift < 64 && range >> shift != 0; shift += digit_bits) {
            std::uint32_t next[1U << digit_bits] = {};
            for (std::uint32_t slot = 0; slot < store_.set.size(); ++slot) {
                if (bodies.ids[slot] == none) continue;
                const std::int64_t cell =
                    cell_number(midway(bodies.lower[a][slot], bodies.upper[a][slot]), store_.cell_size);
                ++next[digits[bodies.ids[slot]] =
                           static_cast<std::uint16_t>((cell - lowest) >> shift & ((1 << digit_bits) - 1))];
            }
            std::uint32_t start = 0;
            for (std::uint32_t& each : next) start += std::exchange(each, start);
            for (const std::uint32_t index : order_.indices) order_.spare[next[digits[index]]++] = index;
            order_.indices.swap(order_.spare);
        }
    }
    order_.is_fresh = true;
    return order_.indices;
}

template <scalar S, std::size_t N>
bool grid_engine<S, N>::in_cells_around(const vec<S, N>& position, grid_slot_sink sink) const {
    if (!is_in_range(position)) return true;
    const vec<S, N> own = store_.world.folded(position);
    const cell_key<N> middle = cell_key_of(own, store_.cell_size);
    const aabb<S, N> cells{bounds_of_cell(middle - filled<N>(std::int64_t{1}), store_.cell_size).lower,
                           bounds_of_cell(middle + filled<N>(std::int64_t{1}), store_.cell_size).upper};
    aabb<S, N> area = body<S, N>::rounded_outward(cells);
    for (std::size_t a = 0; a < N; ++a) {
        if (middle[a] <= 1 - last_cell) area.lower[a] = -coordinate_limit<S>;
        if (middle[a] >= last_cell - 1) area.upper[a] = coordinate_limit<S>;
    }
    const auto is_adjacent = [&](const body<S, N>& each) {
        const vec<S, N> image = each.center() + store_.world.shift_toward(hull(own), each.center());
        const cell_key<N> steps = cell_key_of(image, store_.cell_size) - middle;
        return std::all_of(steps.at, steps.at + N, [](std::int64_t step) { return -1 <= step && step <= 1; });
    };
    return scan_singly(store_.set, store_.world, area, S{0}, {}, is_adjacent, sink);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
