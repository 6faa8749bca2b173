// Builds a cell table: finds each point's strip by hashing, sorts the strips, and counts the points into cells. Only
// the strips are ever sorted, and there are far fewer of them than points.
#pragma once

#include <vicinity/core/executor.hpp>
#include <vicinity/core/whole_value.hpp>
#include <vicinity/grid/cell_table.hpp>

namespace vicinity::detail {

template <std::size_t N>
class cell_sorter {
public:
    explicit cell_sorter(memory* resource) noexcept : found_(resource), places_(resource), order_(resource) {}

    [[nodiscard]] std::size_t bytes() const noexcept {
        return allocated_bytes(found_) + places_.bytes() + order_.bytes();
    }

    /// The part that may fail, and that shows nothing in `table`.
    template <class Locator, class Executor>
    void survey(std::uint32_t count, const Locator& points, cell_table<N>& table, Executor& execute) {
        found_.clear();
        places_.assign(count, none);
        if (const task_split split = split_for(execute, count, 4096); split.tasks == 1) {
            points.locate(0, count, recorder());
        } else {
            record_in_parallel(split, points, execute);
        }
        sort_strips();
        cell_count_ = 0;
        for (std::size_t i = 0; i < found_.entries.size(); ++i) {
            strip<N>& each = found_.entries[order_[i]];
            each.first_cell = cell_count_;
            cell_count_ += bits_in(each.occupied);
        }
        table.strips.reserve(found_.entries.size());
        table.starts.reserve(cell_count_ + std::size_t{2});
    }

    /// Fills `table`, and `points` with each slot's point. Calls `assign(i, slot)` for each point, with `none` for one
    /// that was skipped.
    template <class Assign>
    void commit(cell_table<N>& table, std::uint32_t* points, const Assign& assign) {
        const strip<N>* const found = found_.entries.data();
        table.strips.entries.resize(found_.entries.size());
        table.extent = table.no_cells;
        for (std::size_t i = 0; i < found_.entries.size(); ++i) {
            const strip<N>& each = table.strips.entries[i] = found[order_[i]];
            aabb<std::int64_t, N> own{each.key, each.key};
            own.lower[0] = each.key[0] * (strip_last_cell + 1) + lowest_bit(each.occupied);
            own.upper[0] = each.key[0] * (strip_last_cell + 1) + strip_last_cell - std::countl_zero(each.occupied);
            table.extent = hull(table.extent, own);
        }
        table.strips.reindex(found_.entries.size());

        // Counts go two places up. Summed, they are the starts one place up; handing out slots then brings them home.
        table.starts.assign(cell_count_ + std::size_t{2}, 0);
        std::uint32_t* const starts = table.starts.data();
        for (std::uint32_t& place : places_) {
            if (place == none) continue;
            place = found[place >> strip_shift].cell_from(place & strip_last_cell);
            ++starts[place + 2];
        }
        for (std::uint32_t cell = 0; cell < cell_count_; ++cell) starts[cell + 2] += starts[cell + 1];
        for (std::uint32_t& place : places_) place = place == none ? none : starts[place + 1]++;
        table.starts.pop_back();

        // Stores that miss the cache are served one by one, unless their lines were asked for in advance.
        constexpr std::uint32_t lead = 16;
        const std::uint32_t* const slots = places_.data();
        for (std::uint32_t i = 0, count = narrow(places_.size()); i < count; ++i) {
            if (i + lead < count && slots[i + lead] != none) VICINITY_PREFETCH(points + slots[i + lead]);
            if (slots[i] != none) points[slots[i]] = i;
            assign(i, slots[i]);
        }
    }

private:
    auto recorder() noexcept {
        return [this](std::uint32_t i, const cell_key<N>& cell) {
            std::uint32_t number = found_.find(strip_key(cell));
            if (number == none) number = found_.add({strip_key(cell), 0, 0});
            found_.entries[number].occupied |= 1U << place_in_strip(cell);
            places_[i] = number << strip_shift | place_in_strip(cell);
        };
    }

    /// A sample finds nearly all the strips. Tasks then only read the table, and the few points that miss come last.
    template <class Locator, class Executor>
    void record_in_parallel(const task_split& split, const Locator& points, Executor& execute) {
        const std::uint32_t count = narrow(split.items);
        for (std::uint32_t i = 0; i < count; i += 16) points.locate(i, recorder());
        run_tasks(execute, split.tasks, [&](std::size_t task) {
            points.locate(split.start(task), split.start(task + 1), [&](std::uint32_t i, const cell_key<N>& cell) {
                const std::uint32_t number = found_.find(strip_key(cell));
                if (number != none) places_[i] = number << strip_shift | place_in_strip(cell);
            });
        });
        for (std::uint32_t i = 0; i < count; ++i) {
            if (places_[i] == none) {
                points.locate(i, recorder());
            } else {
                found_.entries[places_[i] >> strip_shift].occupied |= 1U << (places_[i] & strip_last_cell);
            }
        }
    }

    /// A radix sort of the strips' numbers, over just the digits in which their keys differ.
    void sort_strips() {
        const std::size_t count = found_.entries.size();
        const strip<N>* const found = found_.entries.data();
        order_.resize(2 * count);
        std::uint32_t* from = order_.data();
        std::uint32_t* to = from + count;
        for (std::uint32_t i = 0; i < count; ++i) from[i] = i;
        if (count < 32) {
            return std::sort(
                from, to, [&](std::uint32_t a, std::uint32_t b) { return sorts_before(found[a].key, found[b].key); });
        }
        aabb<std::int64_t, N> keys = cell_table<N>::no_cells;
        for (std::size_t i = 0; i < count; ++i) keys = hull(keys, {found[i].key, found[i].key});
        for (std::size_t axis = 0; axis < N; ++axis) {
            for (std::uint32_t shift = 0; shift < 64 && (keys.upper[axis] - keys.lower[axis]) >> shift != 0;
                 shift += 8) {
                const auto digit = [&](std::uint32_t i) {
                    return static_cast<std::uint8_t>((found[i].key[axis] - keys.lower[axis]) >> shift);
                };
                std::uint32_t next[257] = {};
                for (std::uint32_t i = 0; i < count; ++i) ++next[digit(i) + 1];
                for (std::size_t d = 1; d < 256; ++d) next[d] += next[d - 1];
                for (std::size_t i = 0; i < count; ++i) to[next[digit(from[i])]++] = from[i];
                std::swap(from, to);
            }
        }
        if (from != order_.data()) std::copy_n(from, count, order_.data());
    }

    key_table<strip<N>, N> found_;  // In order of discovery.
    buffer<std::uint32_t> places_;  // For each point, its strip and place in it; later its cell, and then its slot.
    buffer<std::uint32_t> order_;
    std::uint32_t cell_count_ = 0;
};

}  // namespace vicinity::detail
