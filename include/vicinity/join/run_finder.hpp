// From one box to the runs of slots around it. Every single search of a row set starts here.
#pragma once

#include <vicinity/join/row_set.hpp>
#include <vicinity/join/wrapping.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Takes runs that are not empty, and returns whether to go on.
using slot_run_sink = function_ref<bool(slice<const slot_range>)>;

/// Runs are collected first and handed on together, so that the cache misses of their look-ups overlap.
template <scalar S, std::size_t N>
class run_finder {
public:
    run_finder(const row_set<S, N>& set, slot_run_sink sink) noexcept : set_(set), sink_(sink) {}

    /// Whether a search around this box may find an image of a body, and not only bodies where they are stored.
    [[nodiscard]] static bool meets_seam(const row_set<S, N>& set, const wrapping<S, N>& world, const aabb<S, N>& box,
                                         S distance) noexcept {
        return world.wraps() && (set.has_sizes() || !world.surrounds(inflated(box, padded(distance))));
    }

    /// Finds each chosen body that has an image within `distance` of the box, and some others, but none twice.
    VICINITY_NOINLINE bool find(const wrapping<S, N>& world, const aabb<S, N>& box, S distance, layer_choice choice) {
        if (meets_seam(set_, world, box, distance)) return add_around_seam(world, box, distance, choice) && hand_on();
        const auto add_table = [&](const row_table<S, N>& table)
                                   VICINITY_INLINE_LAMBDA { return add(table, table.window(box, distance)); };
        return set_.for_each_table(box, distance, choice, add_table) && hand_on();
    }

    /// The same in one table, with no wrapping.
    VICINITY_NOINLINE bool find(const row_table<S, N>& table, const aabb<S, N>& box, S distance) {
        return add(table, table.window(box, distance)) && hand_on();
    }

private:
    using cell_box = aabb<std::uint32_t, N>;

    /// The first and the last of some cells on one axis.
    struct span {
        std::uint32_t first;
        std::uint32_t last;
    };

    static constexpr std::size_t capacity = 64;

    VICINITY_INLINE bool add(const row_table<S, N>& table, const aabb<S, N>& window) {
        return add_cells(table, {table.grid.cell_of(window.lower), table.grid.cell_of(window.upper)});
    }

    VICINITY_NOINLINE bool add_cells(const row_table<S, N>& table, const cell_box cells) {
        const std::size_t row_length = table.grid.sides[0];
        const std::size_t plane_size = row_length * table.grid.sides[1];
        const std::uint32_t width = cells.upper[0] + 1 - cells.lower[0];
        const std::uint32_t* const starts = set_.starts_of(table);
        std::size_t plane = table.grid.number_of(cells.lower);
        std::size_t count = count_;
        for (std::uint32_t z = N == 3 ? cells.upper[N - 1] - cells.lower[N - 1] + 1 : 1; z != 0;
             --z, plane += plane_size) {
            for (std::size_t y = cells.lower[1], row = plane; y <= cells.upper[1]; ++y, row += row_length) {
                const slot_range run{starts[row], starts[row + width]};
                runs_[count] = run;
                count += static_cast<std::size_t>(run.begin != run.end);
                if (count == capacity && !sink_({runs_, std::exchange(count, 0)})) return false;
            }
        }
        count_ = count;
        return true;
    }

    /// On each axis, the window and its two images give up to three spans of cells that share none.
    VICINITY_NOINLINE bool add_around_seam(const wrapping<S, N>& world, const aabb<S, N>& box, S distance,
                                           layer_choice choice) {
        const vec<S, N> center = center_of(box);
        const aabb<S, N> folded = shifted(box, world.folded(center) - center);
        const S reach = distance + world.rounding() + product(largest_magnitude(box), 8 * epsilon<S>);
        aabb<S, N> anywhere = box;
        for (std::size_t a = 0; a < N; ++a) {
            if (!world.wraps_on(a)) continue;
            anywhere.lower[a] = -farthest<S>;
            anywhere.upper[a] = farthest<S>;
        }
        return set_.for_each_table(anywhere, distance, choice, [&](const row_table<S, N>& table) {
            const aabb<S, N> window = table.window(folded, reach);
            span spans[N][3];
            vec<std::uint32_t, N> counts{};
            for (std::size_t a = 0; a < N; ++a) {
                const S period = world.period()[a];
                for (const S shift : {-period, S{0}, period}) {
                    const S low = window.lower[a] + shift;
                    const S high = window.upper[a] + shift;
                    if (high < table.cores.lower[a] || low > table.cores.upper[a]) continue;
                    const span cells{table.grid.cell_on(a, low), table.grid.cell_on(a, high)};
                    if (counts[a] != 0 && cells.first <= spans[a][counts[a] - 1].last) {
                        spans[a][counts[a] - 1].last = cells.last;
                    } else {
                        spans[a][counts[a]++] = cells;
                    }
                }
            }
            for (std::uint32_t i = 0; i < counts[0] * counts[1] * (N == 3 ? counts[N - 1] : 1); ++i) {
                cell_box cells;
                for (std::uint32_t a = 0, rest = i; a < N; rest /= counts[a++]) {
                    cells.lower[a] = spans[a][rest % counts[a]].first;
                    cells.upper[a] = spans[a][rest % counts[a]].last;
                }
                if (!add_cells(table, cells)) return false;
            }
            return true;
        });
    }

    bool hand_on() { return count_ == 0 || sink_({runs_, std::exchange(count_, 0)}); }

    const row_set<S, N>& set_;
    slot_run_sink sink_;
    std::size_t count_ = 0;
    slot_range runs_[capacity];
};

/// The lanes, from a slot on, whose bodies are on a search's layers.
template <scalar S, std::size_t N>
VICINITY_INLINE lane_mask lanes_taken(const body_view<S, N>& bodies, std::size_t slot, layer_choice choice) noexcept {
    return bodies.layers == nullptr || choice.takes_all ? first_lanes(lane_count)
                                                        : sharing_a_bit(bodies.layers + slot, choice.layers);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
