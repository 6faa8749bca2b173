// Decides which tables some bodies get, and which slot each has there.
//
// All of them begin as one table, which a counting sort puts in the order of its cells. A table that would serve its
// bodies badly is divided first, and each part is tried in turn:
//
// - by layers, so that a search can pass over all that it does not want;
// - by size, since every search of a table is widened by its largest body;
// - by place, if the count shows that most bodies share their cells with many others. They are then in clusters, and
//   each cluster gets a table whose cells suit it. What lies between the clusters stays together, and so do clumps
//   that are too small to repay a table.
#pragma once

#include <vicinity/containers/compact_sort.hpp>
#include <vicinity/join/cell_shape.hpp>
#include <vicinity/join/numbered_bodies.hpp>
#include <vicinity/join/row_set.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class table_builder {
public:
    /// It makes no more, so room for them can be reserved.
    static std::size_t most_tables(std::uint32_t count, body_form form) noexcept {
        return 1 + count / 128 + lesser(2 * (count / smallest_cluster), 128U) +
               (form == body_form{} ? 0 : lesser(count, 48U));
    }

    table_builder(row_set<S, N>& set, const body_view<S, N>& input, std::uint32_t* keys, S usual_reach) noexcept
        : set_(set),
          input_(input),
          numbers_(set.bodies.arrays().ids),
          bodies_(input, numbers_),
          keys_(keys),
          usual_reach_(usual_reach) {}

    /// Adds tables for some slots, whose ids are the rising numbers of their bodies. Leaves each body's slot in its
    /// key.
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

private:
    using table_type = row_table<S, N>;

    static constexpr std::uint32_t most_parts = 1024;
    static constexpr std::uint32_t most_layer_parts = 16;

    /// A clump of fewer bodies is quicker to search whole than to find among many tables.
    static constexpr std::uint32_t smallest_cluster = 64;

    /// How many others may share a typical body's cell. A packet's worth costs a search little.
    static constexpr double most_cell_mates = 8;

    /// Bounds the work on input that no division helps, such as points that lie ever twice as far apart.
    static constexpr std::uint64_t most_tries_a_body = 16;

    /// The logarithm of a row's height in spacings. These measured best from 1 to 30 neighbors.
    static constexpr double tallness = N == 2 ? 1.45 : 1;

    /// Gives each of a table's bodies its slot, or else divides the table and returns false.
    bool try_to_sort(std::size_t number) {
        table_type& table = set_.tables[number];
        const std::uint32_t size = table.slots.size();
        const bool may_divide = tries_left_ >= size && set_.tables.size() < table_limit_;
        tries_left_ -= may_divide ? size : 0;
        bodies_.measure(table);
        cell_shape<S, N> shape(bodies_.busy_region(table), size, tallness);
        table.spacing = shape.spacing();
        const S largest = largest_magnitude(table.longest) + 2 * table.largest_radius;
        if (may_divide && largest > table.spacing && divide_by_size(number, largest)) return false;

        const S reach = greater(usual_reach_, largest);
        table.grid = shape.grid(reach);
        const double cell_mates = count_by_cell(table);
        const bool is_large = size >= 2 * smallest_cluster;
        if (may_divide && is_large && cell_mates > most_cell_mates && divide_by_place(number, cell_mates)) return false;

        // Evenly spread bodies have one mate each. With more, they fill only a part of their box.
        if (cell_mates > 1.5) {
            shape.crowd_by(cell_mates);
            table.spacing = shape.spacing();
        }
        if (cell_mates > most_cell_mates) {
            // They are in clumps, which may be far smaller than a cell.
            table.spacing = lesser(table.spacing, bodies_.sampled_spacing(table));
        } else if (is_large && cell_mates > 2.5) {
            // Lower rows do for them what tables would do for clusters.
            table.grid = shape.grid(reach);
            count_by_cell(table);
        }
        hand_out_slots(table);
        return true;
    }

    /// A table's entries of `starts`, but for the first. Each is a cell's count, then the next slot to hand out there,
    /// and so in the end the start of the next cell.
    [[nodiscard]] std::uint32_t* counts_of(const table_type& table) const noexcept {
        return set_.starts.data() + table.slots.begin + 1;
    }

    /// Leaves each body's cell in its key, and each cell's first slot in its count. Returns how many others share a
    /// cell with a body, on average.
    double count_by_cell(const table_type& table) const noexcept {
        std::uint32_t* const counts = counts_of(table);
        std::memset(counts, 0, table.grid.size() * sizeof *counts);
        std::uint64_t pairs = 0;
        bodies_.for_each_cell_number(
            table, table.grid, [&, keys = keys_](std::uint32_t number, std::uint32_t cell) VICINITY_INLINE_LAMBDA {
                keys[number] = cell;
                pairs += counts[cell]++;
            });
        const std::uint32_t cell_count = table.grid.size();
        for (std::uint32_t cell = 0, slot = table.slots.begin; cell < cell_count; ++cell)
            slot += std::exchange(counts[cell], slot);
        std::fill(counts + cell_count, counts + table.slots.size(), table.slots.end);
        return static_cast<double>(2 * pairs) / table.slots.size();
    }

    void hand_out_slots(const table_type& table) const noexcept {
        std::uint32_t* const next = counts_of(table);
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
        for (std::uint32_t i = 0; i < sample_size; ++i) sample[i] = size_of_body(bodies_.sampled(table, i));
        compact_sort(sample, sample + sample_size, is_less{});
        const S limit = greater(2 * sample[sample_size * 3 / 4 - 1], table.spacing);
        return largest > limit && divide_in_two(number, [&](std::uint32_t each) { return size_of_body(each) > limit; });
    }

    /// In the stretch of a row that has a cell in its middle, and is about as long as it is high.
    [[nodiscard]] VICINITY_INLINE std::uint32_t bodies_around(const table_type& table,
                                                              std::uint32_t cell) const noexcept {
        const std::uint32_t* const firsts = counts_of(table);
        return (cell + 5 < table.slots.size() ? firsts[cell + 5] : table.slots.end) - firsts[greater(cell, 4U) - 4];
    }

    /// Counts the bodies into a coarse grid, and sets apart those of each coarse cell that holds a cluster. It follows
    /// `count_by_cell`, whose work it leaves as it was if it returns false.
    bool divide_by_place(std::size_t number, double cell_mates) const {
        const table_type& table = set_.tables[number];
        // The less crowded the cells are, the more of the space the clusters fill. They are not to be cut up finely.
        const auto cell_count = static_cast<std::uint32_t>(
            clamped<double>(lesser<double>(table.slots.size() / 32.0, 4 * cell_mates), 27, most_parts - 1));
        const cell_grid<S, N> coarse = cell_shape<S, N>(table.cores, cell_count, 0).grid(0);
        std::uint32_t sizes[most_parts] = {};
        std::uint32_t crowded[most_parts] = {};
        std::uint64_t crowding = 0;
        bodies_.for_each_cell_number(table, coarse, [&](std::uint32_t each, std::uint32_t cell) {
            const std::uint32_t around = bodies_around(table, keys_[each]);
            ++sizes[cell];
            crowded[cell] += around >= smallest_cluster ? 1U : 0U;
            crowding += around >= smallest_cluster ? around : 0;
        });
        // All must be counted again, which a few clusters would not repay. And that count would find a few more.
        if (2 * crowding < std::uint64_t{smallest_cluster} * table.slots.size()) return false;

        // Part 0 is for what lies in no cluster.
        std::uint32_t* const part_of_cell = crowded;
        std::uint32_t parts = 1;
        for (std::uint32_t cell = 0; cell < coarse.size(); ++cell) {
            if (sizes[cell] == table.slots.size()) return false;
            const bool is_cluster = 2 * crowded[cell] >= smallest_cluster && set_.tables.size() + parts <= table_limit_;
            part_of_cell[cell] = is_cluster ? parts++ : 0;
        }
        if (parts == 1) return false;
        std::fill_n(sizes, parts, 0U);
        bodies_.for_each_cell_number(
            table, coarse, [&](std::uint32_t each, std::uint32_t cell) { ++sizes[keys_[each] = part_of_cell[cell]]; });
        divide(number, {sizes, parts});
        return true;
    }

    row_set<S, N>& set_;
    body_view<S, N> input_;   // The bodies by their numbers.
    std::uint32_t* numbers_;  // For each table's slots, the numbers of its bodies, in rising order.
    numbered_bodies<S, N> bodies_;
    std::uint32_t* keys_;  // For each body its part, then its cell, and then its slot.
    S usual_reach_;        // The distance that most searches will ask for, or zero.
    std::size_t table_limit_ = 0;
    std::uint64_t tries_left_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
