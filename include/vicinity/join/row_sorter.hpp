// Sorts bodies into a row set.
//
// All of them begin as one table, which a counting sort puts in the order of its cells. A table that would serve its
// bodies badly is divided first, and each part is tried in turn:
//
// - by layers, so that a search can pass over all that it does not want;
// - by size, since every search of a table is widened by its largest body;
// - by place, if the count shows that most bodies share their cells with many others. They are then in clusters, and
//   each cluster gets a table whose cells suit it. What lies between the clusters stays together.
#pragma once

#include <vicinity/containers/compact_sort.hpp>
#include <vicinity/join/cell_shape.hpp>
#include <vicinity/join/row_set.hpp>
#include <vicinity/simd/gather.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class row_sorter {
public:
    /// After this, a sort of so many bodies behind the first `kept` slots cannot run out of memory.
    static void reserve(row_set<S, N>& set, std::uint32_t kept, std::uint32_t count, body_form form) {
        set.reserve(std::size_t{kept} + count, set.table_of(kept) + most_tables(count, form), form);
    }

    /// The same for `sort_in_place`.
    static void reserve_in_place(row_set<S, N>& set, std::uint32_t count, body_form form) {
        reserve(set, 0, count, form);
        if (has_wide_spare(form)) set.bodies.reserve_ids((count + std::size_t{1}) * sizeof(S) / sizeof(std::uint32_t));
    }

    /// Replaces all but the first `kept` slots, which end a table, with some valid bodies. `slots` gets each one's.
    VICINITY_NOINLINE static void sort(row_set<S, N>& set, std::uint32_t kept, const body_view<S, N>& bodies,
                                       std::uint32_t count, S usual_reach, column<std::uint32_t>& slots) {
        reserve_tightly(slots, count);
        reserve(set, kept, count, bodies.form());
        slots.resize(count);
        if (kept == 0) set.clear();
        set.tables.truncate(set.table_of(kept));
        set.bodies.resize(std::size_t{kept} + count, bodies.form());
        const body_arrays<S, N> sorted = set.bodies.arrays();
        write_numbers(sorted.ids + kept, 0, count);
        row_sorter(set, bodies, slots.data(), usual_reach).make_tables({kept, kept + count});
        const auto scatter = [count, places = slots.data()](auto* to, const auto* from) {
            for (std::uint32_t i = 0; i < count; ++i) to[places[i]] = from[i];
        };
        for_each_column(sorted, bodies, scatter);
        scatter(sorted.ids, bodies.ids);
        std::fill_n(sorted.ids + kept + count, lane_count, none);
    }

    /// The same with no second copy, for a set that has reserved its room, and has bodies but no tables. Its first
    /// `count` ids are the rising numbers of the bodies to keep. Those become their ids. The others' `slots` are
    /// `none`.
    VICINITY_NOINLINE static void sort_in_place(row_set<S, N>& set, std::uint32_t count, S usual_reach,
                                                std::uint32_t* slots) {
        const body_arrays<S, N> all = set.bodies.arrays();
        const std::uint32_t total = set.size();
        row_sorter(set, all.as_const(), slots, usual_reach).make_tables({0, count});

        // The ids are not needed until the end, so each column is sorted by way of theirs. Where that is too small for
        // doubles, they go in two halves. What is left out goes to the slot after the last.
        const auto sort_words = [=]<class Word, class T>(Word /*size*/, T* values) {
            auto* const spare = reinterpret_cast<std::byte*>(all.ids);
            for (std::size_t offset = 0; offset < sizeof(T); offset += sizeof(Word)) {
                std::byte* const words = reinterpret_cast<std::byte*>(values) + offset;
                for (std::size_t i = 0; i < total; ++i)
                    std::memcpy(spare + lesser(slots[i], count) * sizeof(Word), words + i * sizeof(T), sizeof(Word));
                if constexpr (sizeof(T) == sizeof(Word)) {
                    std::memcpy(words, spare, count * sizeof(Word));
                } else {
                    for (std::size_t i = 0; i < count; ++i)
                        std::memcpy(words + i * sizeof(T), spare + i * sizeof(Word), sizeof(Word));
                }
            }
        };
        for_each_column(all, all, [&]<class T>(T* values, const T* /*same*/) {
            if constexpr (sizeof(T) > sizeof *all.ids) {
                if (!has_wide_spare(all.form())) return sort_words(std::uint32_t{}, values);
            }
            sort_words(T{}, values);
        });
        for (std::uint32_t i = 0; i < total; ++i) all.ids[lesser(slots[i], count)] = i;
        set.bodies.resize(count, set.bodies.form());
    }

private:
    using table_type = row_table<S, N>;

    static constexpr std::uint32_t chunk_size = 64;
    static constexpr std::uint32_t most_parts = 1024;
    static constexpr std::uint32_t most_layer_parts = 16;

    /// A table for fewer bodies would cost a search more to find than it saves.
    static constexpr std::uint32_t smallest_cluster = 32;

    static constexpr std::uint32_t smallest_sampled = 128;
    static constexpr std::uint32_t most_in_sample = 128;

    /// How many others may share a typical body's cell. A packet's worth costs a search little.
    static constexpr std::uint32_t most_cell_mates = 8;

    /// Bounds the work on input that no division helps, such as points that lie ever twice as far apart.
    static constexpr std::uint64_t most_tries_a_body = 16;

    /// The logarithm of a row's height in spacings. These measured best from 1 to 30 neighbors.
    static constexpr double tallness = N == 2 ? 1.45 : 1;

    /// Plain points are the ones that come by the million, so they go without.
    static bool has_wide_spare(body_form form) noexcept { return form != body_form{}; }

    static std::size_t most_tables(std::uint32_t count, body_form form) noexcept {
        return 1 + count / 128 + lesser(count / smallest_cluster, 128U) +
               (form == body_form{} ? 0 : lesser(count, 48U));
    }

    row_sorter(row_set<S, N>& set, const body_view<S, N>& input, std::uint32_t* keys, S usual_reach) noexcept
        : set_(set), input_(input), numbers_(set.bodies.arrays().ids), keys_(keys), usual_reach_(usual_reach) {}

    /// Leaves each body's slot in its key.
    void make_tables(slot_range slots) {
        const std::size_t first = set_.tables.size();
        table_limit_ = first + most_tables(slots.size(), input_.form());
        tries_left_ = most_tries_a_body * slots.size();
        set_.starts.resize(slots.end + std::size_t{1});
        set_.starts[slots.begin] = slots.begin;
        if (slots.size() != 0) set_.tables.push_back({.slots = slots, .layers = all_layers});
        for (std::size_t next = first; next < set_.tables.size() && input_.layers != nullptr;)
            next += divide_by_layers(next, set_.tables.size() - first < most_layer_parts) ? 0U : 1U;
        for (std::size_t next = first; next < set_.tables.size();) next += try_to_sort(next) ? 1U : 0U;
        compact_sort(set_.tables.begin() + first, set_.tables.end(),
                     [](const table_type& a, const table_type& b) { return a.slots.begin < b.slots.begin; });
        set_.index_tables(first);
    }

    /// Gives each of a table's bodies its slot, or else divides the table and returns false.
    bool try_to_sort(std::size_t number) {
        table_type& table = set_.tables[number];
        const std::uint32_t size = table.slots.size();
        const bool may_divide = tries_left_ >= size && set_.tables.size() < table_limit_;
        tries_left_ -= may_divide ? size : 0;
        measure(table);
        cell_shape<S, N> shape(busy_region(table), size, tallness);
        table.spacing = shape.spacing();
        const S largest = largest_magnitude(table.longest) + 2 * table.largest_radius;
        if (may_divide && largest > table.spacing && divide_by_size(number, largest)) return false;

        shape.suit(greater(usual_reach_, largest));
        table.grid = shape.grid();
        const std::uint64_t cell_mates = count_by_cell(table);
        const bool is_clustered = size >= 4 * smallest_cluster && cell_mates > std::uint64_t{most_cell_mates} * size;
        if (may_divide && is_clustered && divide_by_place(number)) return false;
        hand_out_slots(table);
        return true;
    }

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

    /// A table's entries of `starts`, but for the first. Each is a cell's count, then the next slot to hand out there,
    /// and so in the end the start of the next cell.
    [[nodiscard]] std::uint32_t* counts_of(const table_type& table) const noexcept {
        return set_.starts.data() + table.slots.begin + 1;
    }

    /// Leaves each body's cell in its key. Returns how many others share a cell with each, summed over all.
    std::uint64_t count_by_cell(const table_type& table) const noexcept {
        std::uint32_t* const counts = counts_of(table);
        std::memset(counts, 0, table.grid.size() * sizeof *counts);
        std::uint64_t pairs = 0;
        for_each_cell_number(table, table.grid,
                             [&, keys = keys_](std::uint32_t number, std::uint32_t cell) VICINITY_INLINE_LAMBDA {
                                 keys[number] = cell;
                                 pairs += counts[cell]++;
                             });
        return 2 * pairs;
    }

    void hand_out_slots(const table_type& table) const noexcept {
        std::uint32_t* const next = counts_of(table);
        const std::uint32_t cell_count = table.grid.size();
        for (std::uint32_t cell = 0, slot = table.slots.begin; cell < cell_count; ++cell)
            slot += std::exchange(next[cell], slot);
        std::fill(next + cell_count, next + table.slots.size(), table.slots.end);
        std::uint32_t* const keys = keys_;
        for (const std::uint32_t number : numbers_of(table)) keys[number] = next[keys[number]]++;
    }

    [[nodiscard]] slice<std::uint32_t> numbers_of(const table_type& table) const noexcept {
        return {numbers_ + table.slots.begin, table.slots.size()};
    }

    /// Each body's key is its part. The first part that has any takes the table's place, and the others go last.
    void divide(std::size_t number, slice<std::uint32_t> part_sizes) const {
        const table_type whole = set_.tables[number];
        std::uint32_t slot = whole.slots.begin;
        for (std::uint32_t& size : part_sizes) {
            const table_type part{.slots = {slot, slot + size}, .layers = whole.layers, .is_mixed = whole.is_mixed};
            if (size != 0 && slot == whole.slots.begin) set_.tables[number] = part;
            if (size != 0 && slot != whole.slots.begin) set_.tables.push_back(part);
            slot += std::exchange(size, slot);
        }
        const slice<std::uint32_t> numbers(counts_of(whole), whole.slots.size());
        copy_elements(numbers_ + whole.slots.begin, numbers.size(), numbers.data());
        std::uint32_t* const sorted = numbers_;
        const std::uint32_t* const keys = keys_;
        for (const std::uint32_t each : numbers) sorted[part_sizes[keys[each]]++] = each;
    }

    /// The same into two parts, with no counts. False, with nothing changed, if either would be empty.
    template <class Test>
    VICINITY_INLINE bool divide_in_two(std::size_t number, const Test& is_of_second) const {
        table_type second = set_.tables[number];
        std::uint32_t* const set_aside = counts_of(second);
        std::uint32_t* kept_end = numbers_ + second.slots.begin;
        std::uint32_t count = 0;
        for (const std::uint32_t each : numbers_of(second)) {
            const std::uint32_t goes = is_of_second(each) ? 1 : 0;
            *kept_end = set_aside[count] = each;
            kept_end += 1 - goes;
            count += goes;
        }
        copy_elements(set_aside, count, kept_end);
        if (count == 0 || count == second.slots.size()) return false;
        second.slots.begin = set_.tables[number].slots.end -= count;
        set_.tables.push_back(second);
        return true;
    }

    /// Finds a table's layers. If its bodies differ in some, it divides them by half of those, or else by one.
    bool divide_by_layers(std::size_t number, bool may_divide) const {
        table_type& table = set_.tables[number];
        const layer_mask* const layers = input_.layers;
        layer_mask of_any = 0;
        layer_mask of_all = all_layers;
        for (const std::uint32_t each : numbers_of(table)) {
            of_any |= layers[each];
            of_all &= layers[each];
        }
        table.layers = of_any;
        table.is_mixed = of_any != of_all;
        if (!table.is_mixed || !may_divide) return false;
        layer_mask upper_half = of_any ^ of_all;
        for (int left = std::popcount(upper_half) / 2; left != 0; --left) upper_half &= upper_half - 1;
        for (const layer_mask bits : {upper_half, std::bit_floor(upper_half)}) {
            if (divide_in_two(number, [=](std::uint32_t each) { return (layers[each] & bits) != 0; })) return true;
        }
        return false;
    }

    /// Sets apart the bodies that are twice as large as most, and larger than the spacing. False if there are none.
    bool divide_by_size(std::size_t number, S largest) const {
        const table_type& table = set_.tables[number];
        constexpr std::uint32_t sample_size = 16;
        if (table.slots.size() < 2 * sample_size) return false;
        const body_view<S, N> input = input_;
        const auto size_of_body = [&](std::uint32_t each) VICINITY_INLINE_LAMBDA {
            const aabb<S, N> core = input.core_at(each);
            return (input.has_boxes() ? largest_magnitude(core.upper - core.lower) : 0) + 2 * input.radius_at(each);
        };
        S sample[sample_size];
        for (std::uint32_t i = 0; i < sample_size; ++i) sample[i] = size_of_body(sampled(table, i));
        compact_sort(sample, sample + sample_size, is_less{});
        const S limit = greater(2 * sample[sample_size * 3 / 4 - 1], table.spacing);
        return largest > limit && divide_in_two(number, [&](std::uint32_t each) { return size_of_body(each) > limit; });
    }

    /// Counts the bodies into a coarse grid, and sets apart those of each coarse cell that holds a cluster. It follows
    /// `count_by_cell`, whose work it leaves as it was if it returns false.
    bool divide_by_place(std::size_t number) const {
        const table_type& table = set_.tables[number];
        const std::uint32_t cell_count = clamped(table.slots.size() / 32, 27U, most_parts - 1);
        const cell_grid<S, N> coarse = cell_shape<S, N>(table.cores, cell_count, 0).grid();
        std::uint32_t sizes[most_parts] = {};
        std::uint32_t crowded[most_parts] = {};
        const std::uint32_t* const counts = counts_of(table);
        for_each_cell_number(table, coarse, [&](std::uint32_t each, std::uint32_t cell) {
            ++sizes[cell];
            crowded[cell] += counts[keys_[each]] > most_cell_mates ? 1U : 0U;
        });

        // Part 0 is for what lies in no cluster.
        std::uint32_t* const part_of_cell = crowded;
        std::uint32_t parts = 1;
        for (std::uint32_t cell = 0; cell < coarse.size(); ++cell) {
            if (sizes[cell] == table.slots.size()) return false;
            const bool is_cluster = crowded[cell] >= smallest_cluster && set_.tables.size() + parts <= table_limit_;
            part_of_cell[cell] = is_cluster ? parts++ : 0;
        }
        if (parts == 1) return false;
        std::fill_n(sizes, parts, 0U);
        for_each_cell_number(
            table, coarse, [&](std::uint32_t each, std::uint32_t cell) { ++sizes[keys_[each] = part_of_cell[cell]]; });
        divide(number, {sizes, parts});
        return true;
    }

    row_set<S, N>& set_;
    body_view<S, N> input_;   // The bodies by their numbers.
    std::uint32_t* numbers_;  // For each table's slots, the numbers of its bodies, in rising order.
    std::uint32_t* keys_;     // For each body its part, then its cell, and then its slot.
    S usual_reach_;           // The distance that most searches will ask for, or zero.
    std::size_t table_limit_ = 0;
    std::uint64_t tries_left_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
