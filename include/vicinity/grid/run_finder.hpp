// From a window of cells to the runs of slots that hold their points. Every search starts here.
#pragma once

#include <vicinity/core/function_ref.hpp>
#include <vicinity/grid/point_store.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Takes runs that are not empty, and returns whether to go on.
using slot_run_sink = function_ref<bool(slice<const slot_range>)>;

/// Runs are collected first and handed on together, so that the cache misses of their look-ups overlap.
template <scalar S, std::size_t N>
class run_finder {
public:
    /// Finds each point of the window's cells once, and perhaps some of the tail's that lie near them. The points of
    /// one strip are in one run, unless the gap divides them. Without tiles, the sorted slots come in rising order.
    VICINITY_NOINLINE static bool find(const point_store<S, N>& store, const cell_window<N>& window,
                                       slot_run_sink sink) {
        run_finder finder(store.table, window, sink);
        return finder.add_sorted() && (store.tail.size() == 0 || finder.add_tail(store, window)) && finder.hand_on();
    }

    /// How many strips, tiles and buckets' entries `find` examines in the sorted slots. Tests hold this to the job.
    static std::size_t steps_to_find(const point_store<S, N>& store, const cell_window<N>& window) {
        const auto ignore = [](slice<const slot_range> /*runs*/) { return true; };
        run_finder finder(store.table, window, ignore);
        finder.add_sorted();
        return finder.steps_;
    }

private:
    struct tile_bucket {
        cell_key<N> tile;
        slice<const std::uint32_t> numbers;
    };

    static constexpr std::size_t capacity = 64;

    /// Looking a strip or a tile up costs about as much as passing over this many strips in a scan.
    static constexpr double look_up_cost = 4;

    /// So few look-ups are not worth weighing against another way.
    static constexpr double few_look_ups = 24;

    run_finder(const cell_table<N>& table, const cell_window<N>& window, slot_run_sink sink) noexcept
        : table_(table), cells_{intersection(window.whole, table.extent), window.gap, window.meets_seam}, sink_(sink) {}

    /// Takes the cheapest of three ways: look up each strip, look up each tile, or scan the strips of the window's
    /// layers.
    VICINITY_NOINLINE bool add_sorted() {
        if (is_inverted(cells_.whole)) return true;
        const cell_window<N> strips = cells_.coarsened(strip_shifts<N>);
        const double look_ups = strips.cell_count();
        if (look_ups > few_look_ups) {
            const slice<const strip<N>> layers = strips_in_layers();
            const double by_strips = product(look_ups, look_up_cost);
            const auto by_scan = static_cast<double>(layers.size());
            if (!table_.tiles.empty()) {
                const cell_window<N> tiles = strips.coarsened(table_.tiles.shifts());
                const double each_tile = 2 * (look_up_cost + table_.tiles.strips_per_tile());
                if (product(tiles.cell_count(), each_tile) < lesser(by_strips, by_scan)) return add_tiles(tiles);
            }
            if (by_scan < by_strips) return add_scanned(layers);
        }
        return strips.for_each_key([this](const cell_key<N>& key) VICINITY_INLINE_LAMBDA {
            ++steps_;
            const strip<N>* const found = table_.find(key);
            return found == nullptr || add_strip(*found);
        });
    }

    static bool is_inverted(const aabb<std::int64_t, N>& box) noexcept {
        return box.lower[0] > box.upper[0] || box.lower[1] > box.upper[1] || box.lower[N - 1] > box.upper[N - 1];
    }

    /// From the window's first strip to its last, with all that sort between them.
    [[nodiscard]] slice<const strip<N>> strips_in_layers() const noexcept {
        cell_key<N> beyond = shifted(cells_.whole.upper, strip_shifts<N>);
        ++beyond[0];
        return {table_.strip_from(shifted(cells_.whole.lower, strip_shifts<N>)), table_.strip_from(beyond)};
    }

    VICINITY_NOINLINE bool add_scanned(slice<const strip<N>> layers) {
        steps_ += layers.size();
        for (const strip<N>& each : layers) {
            if (is_in_window(each) && !add_strip_out_of_line(each)) return false;
        }
        return true;
    }

    /// The strips of a bucket lie anywhere in memory. So many are listed and asked for, and only then looked at.
    VICINITY_NOINLINE bool add_tiles(const cell_window<N>& tiles) {
        tile_bucket buckets[32];
        std::size_t count = 0;
        const bool goes_on = tiles.for_each_key([&](const cell_key<N>& tile) {
            buckets[count++] = {tile, table_.tiles.bucket_of(tile)};
            return count != std::size(buckets) || add_buckets({buckets, std::exchange(count, 0)});
        });
        return goes_on && add_buckets({buckets, count});
    }

    VICINITY_NOINLINE bool add_buckets(slice<const tile_bucket> buckets) {
        const strip<N>* const strips = table_.strips.entries.data();
        for (const tile_bucket& bucket : buckets) VICINITY_PREFETCH(bucket.numbers.data());
        for (const tile_bucket& bucket : buckets) {
            steps_ += 1 + bucket.numbers.size();
            for (const std::uint32_t number : bucket.numbers) VICINITY_PREFETCH(strips + number);
        }
        for (const tile_bucket& bucket : buckets) {
            for (const std::uint32_t number : bucket.numbers) {
                const strip<N>& each = strips[number];
                const bool is_wanted =
                    is_in_window(each) && is_same_key(shifted(each.key, table_.tiles.shifts()), bucket.tile);
                if (is_wanted && !add_strip_out_of_line(each)) return false;
            }
        }
        return true;
    }

    VICINITY_NOINLINE bool add_tail(const point_store<S, N>& store, const cell_window<N>& window) {
        return store.tail.for_each_near(window, [this, first = store.sorted_count](tail_place place) {
            return add({first + place, first + place + 1});
        });
    }

    [[nodiscard]] VICINITY_INLINE bool is_in_window(const strip<N>& each) const noexcept {
        return each.lowest_x() <= cells_.whole.upper[0] && each.lowest_x() + strip_length > cells_.whole.lower[0] &&
               cells_.covers_row_of(each.key);
    }

    /// The first slot of a strip's cells from `x` on.
    [[nodiscard]] VICINITY_INLINE std::uint32_t slot_from(const strip<N>& each, std::int64_t x) const noexcept {
        const auto column = static_cast<std::uint32_t>(clamped<std::int64_t>(x - each.lowest_x(), 0, strip_length));
        return table_.starts[each.cell_from(column)];
    }

    VICINITY_INLINE bool add_strip(const strip<N>& each) {
        const slot_range run{slot_from(each, cells_.whole.lower[0]), slot_from(each, cells_.whole.upper[0] + 1)};
        return cells_.gap.lower[0] < cells_.gap.upper[0] ? add_around_gap(each, run) : add(run);
    }

    VICINITY_NOINLINE bool add_strip_out_of_line(const strip<N>& each) { return add_strip(each); }

    VICINITY_NOINLINE bool add_around_gap(const strip<N>& each, slot_range run) {
        const std::uint32_t gap_begin = clamped(slot_from(each, cells_.gap.lower[0] + 1), run.begin, run.end);
        const std::uint32_t gap_end = clamped(slot_from(each, cells_.gap.upper[0]), run.begin, run.end);
        return add({run.begin, gap_begin}) && add({gap_end, run.end});
    }

    VICINITY_INLINE bool add(slot_range run) {
        runs_[count_] = run;
        count_ += run.begin != run.end ? 1 : 0;
        return count_ < capacity || hand_on();
    }

    bool hand_on() { return count_ == 0 || sink_({runs_, std::exchange(count_, 0)}); }

    const cell_table<N>& table_;
    cell_window<N> cells_;  // Cut to the table's extent.
    slot_run_sink sink_;
    std::size_t count_ = 0;
    std::size_t steps_ = 0;
    slot_range runs_[capacity];
};

}  // namespace vicinity::detail::inline VICINITY_ISA
