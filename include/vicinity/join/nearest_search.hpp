// The k nearest bodies of a row set, for one position. The join's rounds cost too much for a single probe.
//
// In a table, it searches a box of cells that is likely to hold k bodies, and keeps the best of all that are there,
// however far. It is done if the kth is so near that nothing outside the box can be nearer. If not, it searches the
// shell between that box and a wider one. So a poor guess costs little: a clump in one cell is ranked in one go.
#pragma once

#include <vicinity/join/packet_ranker.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class row_search {
public:
    /// The position is valid and folded. `accepts` takes an id, and may be empty.
    row_search(const row_set<S, N>& set, const nearest_rule<S, N>& rule, const vec<S, N>& position,
               function_ref<bool(std::uint32_t)> accepts, memory* resource) noexcept
        : set_(set),
          rule_(rule),
          best_(rule.k, accepts, resource),
          tables_(resource),
          position_(position),
          from_(position) {
        best_.restart(radius_squared(rule.max_distance));
    }

    /// Nearest first, and equally near ones by id.
    slice<const ranked_body<S>> run() {
        if (rule_.k == 0 || set_.tables.empty()) return {};
        search_tables();
        if (rule_.world.wraps()) search_other_images();
        return best_.finish();
    }

private:
    using table_type = row_table<S, N>;
    using cell_box = aabb<std::uint32_t, N>;

    static constexpr S doubt = ranked_body<S>::doubt;

    /// How far away the core of a body with this radius can be, if it is among the k.
    [[nodiscard]] VICINITY_INLINE S reach(S radius = 0) const noexcept {
        return padded(product(square_root(best_.cutoff()) + (radius + slack_), 1 + doubt));
    }

    VICINITY_NOINLINE void search_other_images() {
        slack_ = rule_.world.rounding();
        if (!run_finder<S, N>::meets_seam(set_, rule_.world, hull(position_), reach())) return;
        const aabb<S, N> bounds = set_.bounds();
        rule_.world.for_each_image([&](const turns<N>& image) {
            image_ = image;
            from_ = position_ - rule_.world.shift_to(image);
            if (image != turns<N>{} && touches(inflated(hull(from_), reach()), bounds) != 0) search_tables();
            return true;
        });
    }

    /// It looks for tables ever farther away, and takes first those that should have the nearest bodies. What it finds
    /// there spares it most of the others.
    VICINITY_NOINLINE void search_tables() {
        if (set_.tables.size() == 1 && rule_.among.takes(set_.tables[0].layers)) return search_table(set_.tables[0]);
        const S usual_spacing = set_.tables[set_.tables.size() / 2].spacing;
        S distance = usual_spacing > 0 ? usual_spacing : farthest<S>;
        for (S searched = -1; searched < square(reach()); searched = square(distance)) {
            distance = lesser(4 * distance, reach());
            tables_.clear();
            set_.for_each_table(hull(from_), distance, rule_.among, [&](const table_type& table) {
                const S gap = distance_squared(hull(from_), table.bounds());
                const auto number = static_cast<std::uint32_t>(&table - set_.tables.data());
                if (searched < gap && gap <= square(distance)) tables_.push_back({gap + square(table.spacing), number});
                return true;
            });
            if (tables_.size() > 1) quicksort(tables_.begin(), tables_.end(), is_less{});
            for (const ranked_body<S>& each : tables_) search_table(set_.tables[each.id]);
        }
    }

    VICINITY_NOINLINE void search_table(const table_type& table) {
        const vec<S, N> gaps = per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA {
            return greater(greater(table.cores.lower[a] - from_[a], from_[a] - table.cores.upper[a]), S{0});
        });
        std::optional<vec<S, N>> needed = sides_needed(table, gaps);
        cell_box searched = no_cells;
        S step = greater(radius_that_holds(static_cast<double>(rule_.k) + 1, table), padded(S{0}));
        while (needed) {
            const cell_box cells = cells_within(table, per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA {
                                                    return lesser((*needed)[a], gaps[a] + step);
                                                }));
            search_shell(table, cells, std::exchange(searched, cells));
            best_.tighten();
            needed = sides_needed(table, gaps);
            if (needed && covers(searched, cells_within(table, *needed))) return;
            step = greater(2 * step, table.short_way());
        }
    }

    /// How far along each axis one of the k can be in a table. Nothing if none can be there.
    [[nodiscard]] VICINITY_INLINE std::optional<vec<S, N>> sides_needed(const table_type& table,
                                                                        const vec<S, N>& gaps) const noexcept {
        vec<S, N> sides = filled<N>(reach(rule_.to_center ? 0 : table.largest_radius));
        if (const S gap = length_squared(gaps); gap > 0) {
            // From outside the table, only a cap of the ball can hold anything.
            const S room = product(square(sides[0]), 1 + doubt) - gap;
            if (room < 0) return std::nullopt;
            sides =
                per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA { return square_root(room + square(gaps[a])); });
        }
        // What lies beyond half a period has a nearer image.
        for (std::size_t a = 0; a < N && rule_.world.wraps(); ++a)
            sides[a] = lesser(sides[a], rule_.world.period()[a] / 2 + rule_.world.rounding());
        return sides;
    }

    [[nodiscard]] VICINITY_INLINE cell_box cells_within(const table_type& table,
                                                        const vec<S, N>& sides) const noexcept {
        const aabb<S, N> window = table_type::window(hull(from_), sides, table.padded_longest());
        return {table.grid.cell_of(window.lower), table.grid.cell_of(window.upper)};
    }

    [[nodiscard]] VICINITY_INLINE static bool covers(const cell_box& outer, const cell_box& inner) noexcept {
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) {
            if (inner.lower[a] < outer.lower[a] || inner.upper[a] > outer.upper[a]) return false;
        }
        return true;
    }

    /// Offers the bodies of the cells that are in one box and not in the other.
    VICINITY_INLINE void search_shell(const table_type& table, const cell_box& cells, const cell_box& inner) {
        const auto offer = [&](probe_packets& packets, std::size_t count) {
            const vec<const S*, N> probe = per_axis<N>([&](std::size_t a) -> const S* { return &position_.at[a]; });
            const packet_ranker<S, N> ranker({probe, probe, nullptr, nullptr, nullptr}, set_, table, rule_,
                                             rule_.world.wraps() ? &image_ : nullptr);
            ranker.rank(packets, count,
                        [&](const ranked_packets<S>& some, const std::uint32_t* /*probes*/) { best_.offer(some); });
            return true;
        };
        probe_packets room;
        packet_cutter packets(room, offer);
        const std::uint32_t begin = cells.lower[0];
        const std::uint32_t end = cells.upper[0] + 1;
        const std::uint32_t hole_begin = clamped(inner.lower[0], begin, end);
        const std::uint32_t hole_end = clamped(inner.upper[0] + 1, hole_begin, end);
        const auto is_inner = [&](std::size_t a, std::uint32_t cell) {
            return inner.lower[a] <= cell && cell <= inner.upper[a];
        };
        for (std::uint32_t z = N == 3 ? cells.lower[N - 1] : 0; z <= (N == 3 ? cells.upper[N - 1] : 0); ++z) {
            for (std::uint32_t y = cells.lower[1]; y <= cells.upper[1]; ++y) {
                const std::uint32_t* const starts =
                    set_.starts_of(table) + std::size_t{z * table.grid.sides[1] + y} * table.grid.sides[0];
                const bool has_hole = is_inner(1, y) && (N == 2 || is_inner(N - 1, z));
                if (has_hole) packets.add(0, {starts[begin], starts[hole_begin]});
                packets.add(0, {starts[has_hole ? hole_end : begin], starts[end]});
            }
        }
        packets.finish();
    }

    static constexpr cell_box no_cells{filled<N>(1U), filled<N>(0U)};

    const row_set<S, N>& set_;
    const nearest_rule<S, N>& rule_;
    nearest_set<S> best_;
    local_buffer<ranked_body<S>, 64> tables_;  // Their numbers, each with about the rank of its nearest body.
    vec<S, N> position_;

    turns<N> image_{};  // Of the set, which is being searched.
    vec<S, N> from_;    // The position, moved the other way,
    S slack_ = 0;       // and how far that may have put it off.
};

}  // namespace vicinity::detail::inline VICINITY_ISA
