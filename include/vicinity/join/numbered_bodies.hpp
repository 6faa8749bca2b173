// The bodies of a table that has not been sorted yet. They still lie where the caller put them, and the table's slots
// hold their numbers, in rising order. This reads them eight at a time.
#pragma once

#include <vicinity/containers/compact_sort.hpp>
#include <vicinity/join/row_table.hpp>
#include <vicinity/simd/gather.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class numbered_bodies {
    using table_type = row_table<S, N>;

public:
    numbered_bodies(const body_view<S, N>& input, const std::uint32_t* numbers) noexcept
        : input_(input), numbers_(numbers) {}

    /// Finds a table's cores, and the largest of its bodies.
    void measure(table_type& table) const noexcept {
        const lanes<S> zero = lanes<S>::all(S{0});
        S room[2][chunk_size];
        for (std::size_t a = 0; a < N; ++a) {
            lanes<S> least = lanes<S>::all(farthest<S>);
            lanes<S> greatest = lanes<S>::all(-farthest<S>);
            lanes<S> longest = zero;
            for_each_chunk(table, [&](const std::uint32_t* numbers, std::uint32_t count) VICINITY_INLINE_LAMBDA {
                const S* const lower = values_of(input_.lower[a], numbers, count, room[0]);
                const S* const upper = input_.has_boxes() ? values_of(input_.upper[a], numbers, count, room[1]) : lower;
                for (std::uint32_t i = 0; i < count; i += lane_count) {
                    least = lesser(least, lanes<S>::load(lower + i));
                    greatest = greater(greatest, lanes<S>::load(upper + i));
                    longest = greater(longest, lanes<S>::load(upper + i) - lanes<S>::load(lower + i));
                }
            });
            // Back ends differ in which of two zeros they keep, and adding one more makes them alike.
            table.cores.lower[a] = least_lane(least) + opaque(S{0});
            table.cores.upper[a] = greatest_lane(greatest) + opaque(S{0});
            table.longest[a] = std::abs(greatest_lane(longest));
        }
        if (input_.radii == nullptr) return;
        lanes<S> largest = zero;
        for_each_chunk(table, [&](const std::uint32_t* numbers, std::uint32_t count) VICINITY_INLINE_LAMBDA {
            const S* const radii = values_of(input_.radii, numbers, count, room[0]);
            for (std::uint32_t i = 0; i < count; i += lane_count) largest = greater(largest, lanes<S>::load(radii + i));
        });
        table.largest_radius = std::abs(greatest_lane(largest));
    }

    /// The number of the `i`th body of a sample. Steps of the golden ratio fall into no rhythm that the input may have.
    [[nodiscard]] std::uint32_t sampled(const table_type& table, std::uint32_t i) const noexcept {
        const std::uint32_t share = (i + 1) * 0x9E37'79B9U;
        return numbers_[table.slots.begin + (std::uint64_t{share} * table.slots.size() >> 32U)];
    }

    /// Where most of a table's bodies are, by a sample. The rest will fall into the outermost cells, so neither a stray
    /// nor a thin fringe makes all cells coarse. Evenly spread bodies lie within two mean deviations of their mean.
    [[nodiscard]] aabb<S, N> busy_region(const table_type& table) const noexcept {
        if (table.slots.size() < smallest_sampled) return table.cores;
        const std::uint32_t count = lesser(24 + table.slots.size() / 128, most_in_sample);
        vec<S, N> sample[most_in_sample];
        vec<S, N> sum{};
        for (std::uint32_t i = 0; i < count; ++i) sum = sum + (sample[i] = input_.lower_at(sampled(table, i)));
        const vec<S, N> mean = sum * (1 / static_cast<S>(count));
        aabb<S, N> covered = nowhere<S, N>;
        vec<S, N> deviations{};
        for (const vec<S, N>& each : slice(sample, count)) {
            covered = hull(covered, hull(each));
            for (std::size_t a = 0; a < N; ++a) deviations[a] += std::abs(each[a] - mean[a]);
        }
        const vec<S, N> reach = deviations * (S{2.375} / static_cast<S>(count));
        const vec<S, N> margin = (covered.upper - covered.lower) * S{0.125};
        const aabb<S, N> region = intersection(intersection({mean - reach, mean + reach}, table.cores),
                                               {covered.lower - margin, covered.upper + margin});
        return all_at_most(region.lower, region.upper) != 0 ? region : covered;
    }

    /// The spacing around a typical body: the median of a sample of eight. It goes by the fourth nearest that lies
    /// elsewhere, which is about that far away, and varies half as much as the nearest does.
    [[nodiscard]] S sampled_spacing(const table_type& table) const noexcept {
        S sample[N][lane_count];
        for (std::uint32_t i = 0; i < lane_count; ++i) {
            for (std::size_t a = 0; a < N; ++a) sample[a][i] = input_.lower[a][sampled(table, i)];
        }
        const vec<lanes<S>, N> from = per_axis<N>([&](std::size_t a) { return lanes<S>::load(sample[a]); });
        const lanes<S> nothing = lanes<S>::all(unlimited<S>);
        lanes<S> least[]{nothing, nothing, nothing, nothing};  // In rising order.
        for (const std::uint32_t number : slice(numbers_ + table.slots.begin, table.slots.size())) {
            const lanes<S> squared = distance_squared(from, broadcast(input_.lower_at(number)));
            const lane_mask apart = at_most(squared, lanes<S>{}) ^ first_lanes(lane_count);
            lanes<S> rest = greater(squared, unlimited_outside<S>(apart));
            VICINITY_UNROLL
            for (lanes<S>& each : least) rest = greater(std::exchange(each, lesser(each, rest)), rest);
        }
        least[3].store(sample[0]);
        compact_sort(sample[0], sample[0] + lane_count, is_less{});
        return product(square_root(sample[0][lane_count / 2]), static_cast<S>(0.8));
    }

    /// Calls `visit(number, cell)` for each of a table's bodies.
    template <class Visit>
    VICINITY_INLINE void for_each_cell_number(const table_type& table, const cell_grid<S, N> grid,
                                              const Visit& visit) const {
        const cell_finder<S, N> finder(grid);
        for_each_chunk(table, [&](const std::uint32_t* numbers, std::uint32_t count) VICINITY_INLINE_LAMBDA {
            S room[chunk_size];
            std::uint32_t cells[N][chunk_size];
            VICINITY_UNROLL
            for (std::size_t a = 0; a < N; ++a) {
                const S* const values = values_of(input_.lower[a], numbers, count, room);
                for (std::uint32_t i = 0; i < count; i += lane_count)
                    finder.find(a, lanes<S>::load(values + i), cells[a] + i);
            }
            for (std::uint32_t i = 0; i < count; ++i)
                visit(numbers[i],
                      grid.number_of(per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA { return cells[a][i]; })));
        });
    }

private:
    static constexpr std::uint32_t chunk_size = 64;
    static constexpr std::uint32_t smallest_sampled = 128;
    static constexpr std::uint32_t most_in_sample = 128;

    /// Calls `visit(numbers, count)` for up to `chunk_size` of a table's bodies at a time.
    template <class Visit>
    VICINITY_INLINE void for_each_chunk(const table_type& table, const Visit& visit) const {
        for (std::uint32_t first = table.slots.begin; first < table.slots.end; first += chunk_size)
            visit(numbers_ + first, lesser(chunk_size, table.slots.end - first));
    }

    /// A column's values for a chunk, in whole packets. They are copied to `room` unless they follow each other.
    VICINITY_NOINLINE static const S* values_of(const S* values, const std::uint32_t* numbers, std::uint32_t count,
                                                S* room) noexcept {
        if (count % lane_count == 0 && numbers[count - 1] - numbers[0] == count - 1) return values + numbers[0];
        std::uint32_t i = 0;
        for (; i + 4 <= count; i += 4)
            four_lanes(values[numbers[i]], values[numbers[i + 1]], values[numbers[i + 2]], values[numbers[i + 3]])
                .store(room + i);
        for (; i < count || i % lane_count != 0; ++i) room[i] = values[numbers[lesser(i, count - 1)]];
        return room;
    }

    body_view<S, N> input_;
    const std::uint32_t* numbers_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
