// One cast through a row set.
//
// In each table that it meets, the path is cut into pieces of a few cells, and each piece searches its own bounds. So a
// long path reads only the cells along it, and stops reading once it has a hit. A body may lie around several pieces,
// and counts in the one where the path first touches it.
#pragma once

#include <vicinity/geometry/algorithms/path_test.hpp>
#include <vicinity/join/best_hit.hpp>
#include <vicinity/join/run_finder.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A path could go round a wrapping world for ever. It ends when it has done so this often on one axis.
inline constexpr std::uint32_t most_laps = 16;

template <scalar S, std::size_t N>
class row_caster {
public:
    /// Takes an id, and the distance to its body.
    using hit_sink = function_ref<bool(std::uint32_t, S)>;

    /// The path is valid.
    row_caster(const row_set<S, N>& set, const wrapping<S, N>& world, const plain_path<S, N>& path,
               layer_choice choice) noexcept
        : set_(set), world_(world), path_(path), choice_(choice), length_(sweep<S, N>(path).length()) {
        const wide step = converted<double>(path.toward) - (path.is_ray ? wide{} : converted<double>(path.from));
        if (step != wide{}) direction_ = normalized(step);
        for (std::size_t a = 0; a < N; ++a) {
            if (!world.wraps_on(a) || direction_[a] == 0) continue;
            half_lap_ = lesser(half_lap_, static_cast<double>(world.period()[a]) / 2 / std::abs(direction_[a]));
        }
    }

    [[nodiscard]] S length() const noexcept { return length_; }

    /// No hit is farther than this, however long the path is. The set has a table.
    [[nodiscard]] S horizon() const noexcept {
        if (world_.wraps())
            return static_cast<S>(lesser(product(half_lap_, 2.0 * most_laps), static_cast<double>(farthest<S>)));
        return 2 * (largest_magnitude(shifted(set_.bounds(), vec<S, N>{} - path_.from)) + path_.radius());
    }

    /// Gives the sink, in no order, each hit that is beyond `after` and within `limit`, which the sink may lower.
    VICINITY_NOINLINE bool find_hits(S after, const S& limit, hit_sink sink) const {
        if (set_.tables.empty()) return true;
        if (!world_.wraps()) return walk(path_, {static_cast<double>(after), DBL_MAX}, limit, sink);
        // Half a lap can touch only the images next to the one that it is in.
        for (std::uint32_t half = 0; half < 2 * most_laps; ++half) {
            const stretch part{half == 0 ? -1 : product(half_lap_, 1.0 * half), product(half_lap_, half + 1.0)};
            if (part.after >= static_cast<double>(lesser(limit, length_))) break;
            if (part.until <= static_cast<double>(after)) continue;
            const double middle = midway(greater(part.after, 0.0), lesser(part.until, static_cast<double>(length_)));
            const vec<S, N> place = converted<S>(converted<double>(path_.from) + direction_ * middle);
            const vec<S, N> around = world_.image_toward(hull(place), world_.center());
            const bool goes_on = world_.for_each_image([&](const turns<N>& image) {
                plain_path<S, N> moved = path_;
                const vec<S, N> back = world_.shift_to(around + converted<S>(image));
                moved.from = moved.from - back;
                if (!moved.is_ray) moved.toward = moved.toward - back;
                return walk(moved, {greater(part.after, static_cast<double>(after)), part.until}, limit, sink);
            });
            if (!goes_on) return false;
        }
        return true;
    }

    /// The first hit, or any.
    [[nodiscard]] found_entity<S> cast(cast_goal goal, hit_test<S> confirm) const {
        best_hit<S> best(goal, confirm);
        find_hits(-1, best.limit(), [&](std::uint32_t id, S distance) { return best.offer(id, distance, length_); });
        return best.found();
    }

private:
    using wide = vec<double, N>;

    /// The distances along a path that are beyond `after`, up to `until`.
    struct stretch {
        double after;
        double until;
    };

    /// More than the error of a point on the path, which is no farther along than `distance`.
    static double slack_at(const plain_path<S, N>& path, double distance) noexcept {
        const double size = static_cast<double>(largest_magnitude(path.from) + path.radius()) + distance;
        return product(size, 64.0 * static_cast<double>(epsilon<S>)) + static_cast<double>(padded(S{0}));
    }

    /// Around all that a path can touch between two distances.
    [[nodiscard]] aabb<S, N> bounds_of(const plain_path<S, N>& path, double start, double stop) const noexcept {
        const wide from = converted<double>(path.from);
        const aabb<double, N> all = inflated(hull(hull(from + direction_ * start), hull(from + direction_ * stop)),
                                             static_cast<double>(path.radius()) + slack_at(path, stop));
        return {converted<S>(all.lower), converted<S>(all.upper)};
    }

    /// The slab test. The stretch is inverted if the path misses.
    [[nodiscard]] stretch clipped(const plain_path<S, N>& path, const aabb<S, N>& bounds, stretch part) const noexcept {
        const wide from = converted<double>(path.from);
        const double slack = slack_at(path, 4 * static_cast<double>(largest_magnitude(bounds)));
        const aabb<double, N> box = inflated(widened(bounds), static_cast<double>(path.radius()) + slack);
        for (std::size_t a = 0; a < N; ++a) {
            const double to_lower = box.lower[a] - from[a];
            const double to_upper = box.upper[a] - from[a];
            if (std::abs(direction_[a]) < 1e-150) {
                if (to_lower > 0 || to_upper < 0) return {1, 0};
                continue;
            }
            const double one = to_lower / direction_[a];
            const double other = to_upper / direction_[a];
            part = {greater(part.after, lesser(one, other)), lesser(part.until, greater(one, other))};
        }
        return part;
    }

    VICINITY_NOINLINE bool walk(const plain_path<S, N>& path, stretch wanted, const S& limit, hit_sink sink) const {
        const double end = lesser(wanted.until, static_cast<double>(lesser(limit, length_)));
        const stretch in_set = clipped(path, set_.bounds(), {greater(wanted.after, 0.0), end});
        if (in_set.after > in_set.until) return true;
        const sweep<S, N> exact(path);
        const path_test<S, N> test(path, [&] { return static_cast<S>(2 * in_set.until + 2 * slack_at(path, 0)); });
        return set_.for_each_table(
            bounds_of(path, in_set.after, in_set.until), 0, choice_, [&](const row_table<S, N>& table) {
                const stretch inside = clipped(path, table.bounds(), in_set);
                const S thickness = path.radius() + table.largest_radius + largest_magnitude(table.longest);
                const double step = greater(greater(static_cast<double>(greater(table.short_way(), 4 * thickness)),
                                                    4 * slack_at(path, inside.until)),
                                            (inside.until - inside.after) / table.grid.size());
                const body_view<S, N> bodies = set_.view_for(table);
                stretch piece{wanted.after, 0};
                const auto scan = [&](slice<const slot_range> runs) {
                    return scan_runs(exact, test, bodies, runs, piece, limit, sink);
                };
                for (double start = inside.after; start <= lesser(inside.until, static_cast<double>(limit));
                     start += step) {
                    const bool is_last = start + step > inside.until;
                    piece.until = is_last ? wanted.until : start + step;
                    if (!run_finder<S, N>(set_, scan)
                             .find(table, bounds_of(path, start, lesser(start + step, inside.until)), 0))
                        return false;
                    piece.after = piece.until;
                }
                return true;
            });
    }

    bool scan_runs(const sweep<S, N>& exact, const path_test<S, N>& test, const body_view<S, N>& bodies,
                   slice<const slot_range> runs, stretch piece, const S& limit, hit_sink sink) const {
        for (const slot_range run : runs) {
            for (std::uint32_t first = run.begin; first < run.end; first += lane_count) {
                lane_mask rest = 0;
                if (bodies.radii != nullptr || !bodies.has_boxes())
                    rest |= test.spheres(bodies.lower_in(first), bodies.radii_in(first), limit).mask;
                if (bodies.has_boxes()) {
                    box_packet<S, N> boxes;
                    boxes.set_all(bodies.cores_in(first));
                    rest |= test.boxes(boxes.lower, boxes.upper, limit).mask;
                }
                for (rest &= first_lanes(run.end - first) & lanes_taken(bodies, first, choice_); rest != 0;
                     rest &= rest - 1) {
                    const std::uint32_t slot = first + lowest_bit(rest);
                    if (bodies.ids[slot] == none) continue;
                    const std::optional<S> distance = first_touch(exact, bodies.at(slot));
                    if (!distance || *distance > limit) continue;
                    const auto along = static_cast<double>(*distance);
                    if (along > piece.after && along <= piece.until && !sink(bodies.ids[slot], *distance)) return false;
                }
            }
        }
        return true;
    }

    const row_set<S, N>& set_;
    const wrapping<S, N>& world_;
    const plain_path<S, N>& path_;
    layer_choice choice_;
    S length_;
    wide direction_{};
    double half_lap_ = 4 * static_cast<double>(farthest<S>);  // How far the path goes in half of a period.
};

}  // namespace vicinity::detail::inline VICINITY_ISA
