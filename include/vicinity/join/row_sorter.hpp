// Sorts bodies into a row set.
//
// All of them begin as one table, which a counting sort puts in the order of its cells. A table that would serve its
// bodies badly is divided first, and each part is tried in turn:
//
// - by layers, so that a search can pass over all that it does not want;
// - by size, since every search of a table is widened by its largest body;
// - by place, if the count shows that most bodies share their cells with many others. They are then in clusters, and
//   each cluster gets a table whose cells suit it. What lies between the clusters stays together.
//
// The bodies are read twice: once to give each a slot, and once to put it there. That spares a second copy of them.
#pragma once

#include <vicinity/containers/compact_sort.hpp>
#include <vicinity/core/executor.hpp>
#include <vicinity/join/cell_shape.hpp>
#include <vicinity/join/row_set.hpp>
#include <vicinity/simd/gather.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
struct body_source {
    std::uint32_t count;
    body_form form;
    body_reader<S, N> read;              // Without an executor it is asked in order, from the start, twice.
    const std::uint32_t* ids = nullptr;  // If null, a body's id is its number.
    S usual_reach = 0;                   // The distance that most searches will ask for, if it is known.
    bool may_be_bad = false;             // If so, bad bodies are left out and reported.
};

template <scalar S, std::size_t N>
class row_sorter {
public:
    /// After this, a sort of so many bodies behind the first `kept` slots cannot run out of memory.
    static void reserve(row_set<S, N>& set, std::uint32_t kept, std::uint32_t count, body_form form) {
        set.reserve(std::size_t{kept} + count, set.table_of(kept) + most_tables(count, form), form);
    }

    /// Replaces all but the first `kept` slots, which end a table. `slots` gets each body's, or `none` for a bad one.
    /// If the reader or the executor throws, the set must be cleared.
    VICINITY_NOINLINE static batch_report sort(row_set<S, N>& set, std::uint32_t kept, const body_source<S, N>& source,
                                               std::uint32_t* slots, executor_ref execute = {}) {
        reserve(set, kept, source.count, source.form);
        if (kept == 0) set.clear();
        set.tables.truncate(set.table_of(kept));
        set.bodies.resize(std::size_t{kept} + source.count, source.form);
        row_sorter sorter(set, kept, source, slots);
        const batch_report report = sorter.read_all(execute);
        sorter.make_tables(kept + narrow(report.accepted));
        sorter.fill_slots(report.skipped != 0);
        set.bodies.resize(kept + report.accepted, source.form);
        return report;
    }

    /// The same for valid bodies that are at hand in columns, with their ids.
    VICINITY_NOINLINE static void sort(row_set<S, N>& set, std::uint32_t kept, const body_view<S, N>& bodies,
                                       std::uint32_t count, S usual_reach, column<std::uint32_t>& slots) {
        const auto read = [&](slot_range numbers, const body_arrays<S, N>& out) {
            for_each_column(out, bodies,
                            [&](auto* to, auto* from) { copy_elements(from + numbers.begin, numbers.size(), to); });
        };
        reserve_tightly(slots, count);
        slots.resize(count);
        sort(set, kept, {count, bodies.form(), read, bodies.ids, usual_reach}, slots.data());
    }

private:
    using table_type = row_table<S, N>;

    static constexpr std::uint32_t chunk_size = 64;
    static constexpr std::uint32_t most_parts = 1024;
    static constexpr std::uint32_t most_layer_parts = 16;

    /// A table for fewer bodies would cost a search more to find than it saves.
    static constexpr std::uint32_t smallest_cluster = 128;

    /// How many others may share a typical body's cell. A packet's worth costs a search little.
    static constexpr std::uint32_t most_cell_mates = 8;

    /// Bounds the work on input that no division helps, such as points that lie ever twice as far apart.
    static constexpr std::uint64_t most_tries_a_body = 16;

    /// The logarithm of a row's height in spacings. These measured best from 1 to 30 neighbors.
    static constexpr double tallness = N == 2 ? 1.15 : 0.7;

    static std::size_t most_tables(std::uint32_t count, body_form form) noexcept {
        return 1 + count / smallest_cluster + (form == body_form{} ? lesser(count / 64, 16U) : lesser(count, 48U));
    }

    row_sorter(row_set<S, N>& set, std::uint32_t kept, const body_source<S, N>& source, std::uint32_t* keys) noexcept
        : set_(set),
          source_(source),
          all_(set.bodies.arrays()),
          input_(all_.from(kept).as_const()),
          keys_(keys),
          kept_(kept),
          table_limit_(set.tables.size() + most_tables(source.count, source.form)) {}

    /// Reads the bodies in their own order, and lists the numbers of the good ones.
    batch_report read_all(executor_ref execute) {
        const task_split split = split_for(execute, source_.count, 4096);
        execute.run(split.tasks, [&](std::size_t task) {
            source_.read({split.start(task), split.start(task + 1)}, all_.from(kept_ + split.start(task)));
        });
        batch_report report;
        std::uint32_t* next = all_.ids + kept_;
        for (std::uint32_t first = 0; first < source_.count; first += chunk_size) {
            const std::uint32_t end = lesser(first + chunk_size, source_.count);
            if (!source_.may_be_bad || (end - first == chunk_size && is_chunk_valid(first))) {
                for (std::uint32_t i = first; i < end; i += lane_count)
                    next = append_positions(next, first_lanes(end - i), i);
                continue;
            }
            for (std::uint32_t i = first; i < end; ++i) {
                const errc error = validate_body(input_.unchecked_at(i));
                if (error == errc::ok) {
                    *next++ = i;
                } else {
                    keys_[i] = none;
                    note_skipped(report, i, error);
                }
            }
        }
        report.accepted = source_.count - report.skipped;
        return report;
    }

    [[nodiscard]] bool is_chunk_valid(std::uint32_t first) const noexcept {
        const body_arrays<S, N> chunk = all_.from(kept_ + first);
        const auto are_valid = [](S* values) { return are_in_range(*reinterpret_cast<S(*)[chunk_size]>(values)); };
        for (std::size_t a = 0; a < N; ++a) {
            if (!are_valid(chunk.lower[a]) || (chunk.has_boxes() && !are_valid(chunk.upper[a]))) return false;
        }
        if (!source_.form.has_sizes()) return true;
        if (chunk.radii != nullptr && !are_valid(chunk.radii)) return false;
        lane_mask are_sound = first_lanes(lane_count);
        for (std::uint32_t i = 0; i < chunk_size; i += lane_count) {
            const aabb<lanes<S>, N> cores = chunk.cores_in(i);
            are_sound &= all_at_most(cores.lower, cores.upper) & at_most(lanes<S>::all(S{0}), chunk.radii_in(i));
        }
        return are_sound == first_lanes(lane_count);
    }

    /// Until the last step, a table's slots of `all_.ids` hold the numbers of its bodies, in rising order.
    void make_tables(std::uint32_t end) {
        const std::size_t first = set_.tables.size();
        set_.starts.resize(end + std::size_t{1});
        set_.starts[kept_] = kept_;
        if (end != kept_) set_.tables.push_back({.slots = {kept_, end}, .layers = all_layers});
        if (end != kept_ && input_.layers != nullptr) divide_by_layers(first);
        tries_left_ = most_tries_a_body * (end - kept_);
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

        shape.suit(source_.usual_reach > largest ? source_.usual_reach : largest);
        table.grid = shape.grid();
        const std::uint64_t cell_mates = count_by_cell(table);
        const bool is_clustered = size >= 2 * smallest_cluster && cell_mates > std::uint64_t{most_cell_mates} * size;
        if (may_divide && is_clustered && divide_by_place(number)) return false;
        hand_out_slots(table);
        return true;
    }

    /// Calls `visit(numbers, count)` for up to `chunk_size` of a table's bodies at a time.
    template <class Visit>
    VICINITY_INLINE void for_each_chunk(const table_type& table, const Visit& visit) const {
        for (std::uint32_t first = table.slots.begin; first < table.slots.end; first += chunk_size)
            visit(all_.ids + first, lesser(chunk_size, table.slots.end - first));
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
        return all_.ids[table.slots.begin + (std::uint64_t{share} * table.slots.size() >> 32U)];
    }

    /// Where nearly all of a table's bodies are: a little more than a sample covers. The rest will fall into the
    /// outermost cells, so neither a stray nor a thin fringe makes all cells coarse.
    [[nodiscard]] aabb<S, N> busy_region(const table_type& table) const noexcept {
        if (table.slots.size() < smallest_cluster) return table.cores;
        aabb<S, N> region = nowhere<S, N>;
        for (std::uint32_t i = lesser(24 + table.slots.size() / 128, 256U); i-- != 0;)
            region = hull(region, hull(input_.lower_at(sampled(table, i))));
        const vec<S, N> margin = (region.upper - region.lower) * S{0.125};
        return intersection({region.lower - margin, region.upper + margin}, table.cores);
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
        return {all_.ids + table.slots.begin, table.slots.size()};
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
        copy_elements(all_.ids + whole.slots.begin, numbers.size(), numbers.data());
        std::uint32_t* const sorted = all_.ids;
        const std::uint32_t* const keys = keys_;
        for (const std::uint32_t each : numbers) sorted[part_sizes[keys[each]]++] = each;
    }

    /// The first masks to turn up get a part each, and all the others share the last.
    void divide_by_layers(std::size_t number) const {
        layer_mask masks[most_layer_parts];
        std::uint32_t sizes[most_layer_parts] = {};
        std::uint8_t guesses[256] = {};  // By a hash of the mask.
        std::uint32_t count = 1;
        const layer_mask* const layers = input_.layers;
        masks[0] = layers[numbers_of(set_.tables[number])[0]];
        layer_mask of_the_others = 0;
        for (const std::uint32_t each : numbers_of(set_.tables[number])) {
            std::uint8_t& guess = guesses[layers[each] * 0x9E37'79B9U >> 24U];
            std::uint32_t part = guess;
            if (masks[part] != layers[each]) [[unlikely]] {
                part = static_cast<std::uint32_t>(std::find(masks, masks + count, layers[each]) - masks);
                if (part == count && count + 1 < most_layer_parts) masks[count++] = layers[each];
                if (part != count) guess = static_cast<std::uint8_t>(part);
                if (part == count) of_the_others |= layers[each];
            }
            ++sizes[keys_[each] = part];
        }
        if (count > 1) divide(number, {sizes, most_layer_parts});
        for (std::uint32_t part = 0; number + part < set_.tables.size(); ++part) {
            set_.tables[number + part].layers = part < count ? masks[part] : of_the_others;
            set_.tables[number + part].is_mixed = part == count;
        }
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
        if (largest <= limit) return false;

        std::uint32_t large = 0;
        for (const std::uint32_t each : numbers_of(table)) large += keys_[each] = size_of_body(each) > limit ? 1 : 0;
        if (large == 0) return false;
        std::uint32_t sizes[]{table.slots.size() - large, large};
        divide(number, {sizes, std::size(sizes)});
        return true;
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

    /// Reads the bodies again, each into its slot.
    void fill_slots(bool has_bad_bodies) const {
        constexpr std::uint32_t at_a_time = 4 * chunk_size;
        local_bodies<S, N, at_a_time> room;
        const body_arrays<S, N> read = room.arrays(source_.form);
        for (std::uint32_t first = 0; first < source_.count; first += at_a_time) {
            const std::uint32_t count = lesser(at_a_time, source_.count - first);
            source_.read({first, first + count}, read);
            const std::uint32_t* slots = keys_ + first;
            std::uint32_t or_spare[at_a_time];
            if (has_bad_bodies) {
                // They all go to the last slot, which is then cut off.
                for (std::uint32_t i = 0; i < count; ++i) or_spare[i] = lesser(slots[i], kept_ + source_.count - 1);
                slots = or_spare;
            }
            const auto scatter = [slots, count](auto* to, const auto* from) {
                for (std::uint32_t i = 0; i < count; ++i) to[slots[i]] = from[i];
            };
            for_each_column(all_, read, scatter);
            for (std::uint32_t i = 0; i < count && source_.ids == nullptr; i += lane_count)
                write_positions(read.ids + i, first_lanes(lane_count), first + i);
            scatter(all_.ids, source_.ids != nullptr ? source_.ids + first : read.ids);
        }
    }

    row_set<S, N>& set_;
    const body_source<S, N>& source_;
    body_arrays<S, N> all_;
    body_view<S, N> input_;  // The bodies by their numbers, until they are read again.
    std::uint32_t* keys_;    // For each body its part, then its cell, and then its slot.
    std::uint32_t kept_;
    std::size_t table_limit_;
    std::uint64_t tries_left_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
