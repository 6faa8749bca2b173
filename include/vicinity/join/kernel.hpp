// The kernel of every whole-set pass: many *probes* against one row table.
//
// In most games a probe has one to ten partners. A search for so few is over before the processor has learned its
// loops, so its cost is that of the mispredicted branches at their ends. Here no loop belongs to one probe. A few
// hundred go through two steps together, and each step is one long loop that writes its output whether it is wanted or
// not:
//
// 1. `run_lister` takes one row of each probe's window, and lists the run of slots there.
// 2. `near_test` takes eight slots of each run, and lists those that are in reach.
//
// What is left of a window or a run goes round again, with the rest of the others. So a probe of any size needs no more
// room than a small one.
#pragma once

#include <vicinity/join/row_set.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Some slots that a probe is to be tested against.
struct probe_run {
    std::uint32_t probe;
    std::uint32_t begin;
    std::uint32_t length;
};

/// Two arrays that go in step. A sink may overwrite them.
struct slot_pairs {
    std::uint32_t* firsts;
    std::uint32_t* seconds;
    std::size_t count;
};

// A sink returns whether to go on. A search returns false if its sink stopped it.
using probe_run_sink = function_ref<bool(slice<probe_run>)>;
using slot_pair_sink = function_ref<bool(const slot_pairs&)>;

/// What puts two bodies in reach of each other.
enum class reach_rule : std::uint8_t {
    within_distance,  // Their surfaces are within a distance.
    overlapping,      // They share a point. Squares underflow, so a distance of zero would take in a little more.
    larger_radius,    // Their centers are within the larger of their radii.
};

/// The lanes whose bodies share a point with a box that has no radius.
template <class Lanes, std::size_t N>
VICINITY_INLINE lane_mask overlapping(const aabb<Lanes, N>& box, const aabb<Lanes, N>& cores, const Lanes& radii) {
    return touches(box, cores) | (at_most(distance_squared(box, cores), square(radii)) & ~at_most(radii, Lanes{}));
}

template <scalar S, std::size_t N>
class run_lister {
public:
    static constexpr std::uint32_t most_probes = 256;

    run_lister(const row_set<S, N>& set, const row_table<S, N>& table) noexcept
        : finder_(table.grid),
          cores_(broadcast(table.cores)),
          starts_(set.starts_of(table)),
          sides_(table.grid.sides) {}

    /// Takes the windows of the eight probes from `place` on, or of some of them.
    VICINITY_INLINE void aim(std::uint32_t place, const aabb<lanes<S>, N>& windows, lane_mask wanted) noexcept {
        VICINITY_ASSERT(place + lane_count <= most_probes && aimed_count_ <= place);
        wanted &= touches(windows, cores_);
        if (wanted == 0) return;
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) {
            finder_.find(a, windows.lower[a], lower_[a] + place);
            finder_.find(a, windows.upper[a], upper_[a] + place);
        }
        write_positions(aimed_ + aimed_count_, wanted, place);
        aimed_count_ += lanes_in(wanted);
    }

    /// For probes that are slots of the table, and are to be given only the slots after their own. Their windows must
    /// begin in their own planes, or in 2D their own rows.
    VICINITY_INLINE void skip_earlier_slots(std::uint32_t place, [[maybe_unused]] const lanes<S>& own_y) noexcept {
        if constexpr (N == 3) finder_.find(1, own_y, own_rows_ + place);
        lists_later_slots_ = true;
    }

    /// Hands on the runs of the windows that it has taken, none of them empty. A probe's number is `first_probe` and
    /// its place.
    VICINITY_NOINLINE bool list(std::uint32_t first_probe, probe_run_sink sink) {
        struct rows_of_window {
            std::uint32_t probe;
            std::uint32_t cell;
            std::uint32_t width;
            std::uint32_t more;
        };
        rows_of_window waiting[most_probes];
        probe_run runs[2 * most_probes];
        rows_of_window* again = waiting;
        probe_run* end = runs;
        const std::uint32_t* const starts = starts_;
        const std::uint32_t row_length = sides_[0];
        const std::uint32_t rows_a_plane = sides_[1];
        const auto take_row = [&](const rows_of_window each, std::uint32_t begin) VICINITY_INLINE_LAMBDA {
            const std::uint32_t length = starts[each.cell + each.width] - begin;
            *end = {each.probe, begin, length};
            end += static_cast<std::ptrdiff_t>(length != 0);
            *again = {each.probe, each.cell + row_length, each.width, each.more - 1};
            again += static_cast<std::ptrdiff_t>(each.more != 0);
        };

        for (std::uint32_t plane = 0, count = std::exchange(aimed_count_, 0); count != 0; ++plane) {
            const bool is_own_plane = lists_later_slots_ && plane == 0;
            const std::uint32_t* const first_rows = N == 3 && is_own_plane ? own_rows_ : lower_[1];
            for (const std::uint32_t place : slice(aimed_, std::exchange(count, 0))) {
                const std::uint32_t z = N == 3 ? lower_[N - 1][place] + plane : 0;
                const std::uint32_t y = first_rows[place];
                const std::uint32_t cell = (z * rows_a_plane + y) * row_length + lower_[0][place];
                take_row({first_probe + place, cell, upper_[0][place] + 1 - lower_[0][place], upper_[1][place] - y},
                         is_own_plane ? first_probe + place + 1 : starts[cell]);
                if constexpr (N == 3) {
                    aimed_[count] = place;
                    count += static_cast<std::uint32_t>(z != upper_[2][place]);
                }
            }
            for (;;) {
                if (end > runs + most_probes && !sink({runs, std::exchange(end, runs)})) return false;
                if (again == waiting) break;
                for (const rows_of_window& each : slice(waiting, std::exchange(again, waiting)))
                    take_row(each, starts[each.cell]);
            }
        }
        return end == runs || sink({runs, end});
    }

private:
    cell_finder<S, N> finder_;
    aabb<lanes<S>, N> cores_;
    const std::uint32_t* starts_;
    vec<std::uint32_t, N> sides_;
    bool lists_later_slots_ = false;
    std::uint32_t aimed_count_ = 0;
    std::uint32_t aimed_[most_probes];  // The places of the probes that have rows left.
    std::uint32_t lower_[N][most_probes];
    std::uint32_t upper_[N][most_probes];
    std::uint32_t own_rows_[most_probes];
};

/// Pairs each probe with the slots of its runs that are in reach of it. Its lanes decide just as `are_within` does,
/// unless the probes are shifted.
template <scalar S, std::size_t N>
class near_test {
public:
    /// Each probe is moved by `shift` first. The sink gets the probes' numbers first, and the slots second.
    near_test(const body_view<S, N>& probes, const body_view<S, N>& bodies, reach_rule rule, S distance,
              const vec<S, N>& shift, slot_pair_sink sink) noexcept
        : sides_{probes, bodies, rule, distance, shift}, sink_(sink) {}

    bool test(slice<probe_run> runs) {
        VICINITY_ASSERT(runs.size() <= most_runs);
        std::uint8_t masks[most_runs];
        while (!runs.empty()) {
            find_masks(runs, masks);
            if (!list_pairs(runs, masks)) return false;
        }
        return true;
    }

    /// Hands on the pairs that are still waiting for their batch to fill.
    bool finish() { return count_ == 0 || sink_({firsts_, seconds_, std::exchange(count_, 0)}); }

    static constexpr std::size_t most_pairs = 512;

private:
    using wide = lanes<S>;

    /// What is tested against what, and how.
    struct sides {
        body_view<S, N> probes;
        body_view<S, N> bodies;
        reach_rule rule;
        S distance;
        vec<S, N> shift;
    };

    static constexpr std::size_t most_runs = 2 * run_lister<S, N>::most_probes;

    /// Tests the first eight slots of each run. `test_any` could serve all. The others leave out what their bodies do
    /// not need.
    void find_masks(slice<const probe_run> runs, std::uint8_t* masks) const noexcept {
        const auto& [probes, bodies, rule, distance, shift] = sides_;
        const bool is_unshifted = shift == vec<S, N>{};
        const bool are_round = is_unshifted && !probes.has_boxes() && !bodies.has_boxes();
        const bool has_radii = probes.radii != nullptr || bodies.radii != nullptr;
        if (is_unshifted && !has_radii && rule == reach_rule::overlapping) return test_each<&test_boxes>(runs, masks);
        if (are_round && !has_radii) return test_each<&test_points>(runs, masks);
        if (are_round && bodies.radii == nullptr && rule == reach_rule::within_distance)
            return test_each<&test_spheres_with_points>(runs, masks);
        if (are_round && bodies.radii != nullptr && rule != reach_rule::larger_radius)
            return test_each<&test_spheres>(runs, masks);
        test_each<&test_any>(runs, masks);
    }

    template <auto Test>
    VICINITY_NOINLINE void test_each(slice<const probe_run> runs, std::uint8_t* masks) const noexcept {
        const sides all = sides_;
        for (const probe_run& each : runs) *masks++ = static_cast<std::uint8_t>(Test(all, each.probe, each.begin));
    }

    VICINITY_INLINE static wide between_centers(const sides& all, std::size_t probe, std::size_t slot) noexcept {
        return distance_squared(broadcast(all.probes.lower_at(probe)), all.bodies.lower_in(slot));
    }

    VICINITY_INLINE static lane_mask test_boxes(const sides& all, std::size_t probe, std::size_t slot) noexcept {
        return touches(broadcast(all.probes.core_at(probe)), all.bodies.cores_in(slot));
    }

    VICINITY_INLINE static lane_mask test_points(const sides& all, std::size_t probe, std::size_t slot) noexcept {
        return at_most(between_centers(all, probe, slot), wide::all(radius_squared(all.distance)));
    }

    VICINITY_INLINE static lane_mask test_spheres_with_points(const sides& all, std::size_t probe,
                                                              std::size_t slot) noexcept {
        return at_most(between_centers(all, probe, slot),
                       wide::all(radius_squared(all.probes.radii[probe] + all.distance)));
    }

    VICINITY_INLINE static lane_mask test_spheres(const sides& all, std::size_t probe, std::size_t slot) noexcept {
        const S radius = all.probes.radius_at(probe);
        const wide radii = wide::load(all.bodies.radii + slot);
        const lane_mask hits =
            at_most(between_centers(all, probe, slot), square((wide::all(radius) + radii) + wide::all(all.distance)));
        if (radius > 0 || all.rule != reach_rule::overlapping) [[likely]]
            return hits;
        return (hits & ~at_most(radii, wide{})) | test_boxes(all, probe, slot);
    }

    VICINITY_INLINE static lane_mask test_any(const sides& all, std::size_t probe, std::size_t slot) noexcept {
        const aabb<S, N> core = all.probes.core_at(probe);
        const aabb<wide, N> own = broadcast(aabb<S, N>{core.lower + all.shift, core.upper + all.shift});
        const S radius = all.probes.radius_at(probe);
        const aabb<wide, N> cores = all.bodies.cores_in(slot);
        const wide radii = all.bodies.radii_in(slot);
        if (all.rule == reach_rule::overlapping && radius == 0) return overlapping(own, cores, radii);
        const wide reach =
            all.rule == reach_rule::larger_radius
                ? square(greater(wide::all(radius), radii))
                : reach_squared(wide::all(radius), radii, wide::all(all.distance), wide::all(farthest<S>));
        return at_most(distance_squared(own, cores), reach);
    }

    /// Turns the masks into pairs, and leaves what is left of the runs.
    VICINITY_NOINLINE bool list_pairs(slice<probe_run>& runs, const std::uint8_t* masks) {
        std::size_t count = count_;
        probe_run* again = runs.begin();
        for (const probe_run each : slice(runs)) {
            const lane_mask hits = *masks++ & first_lanes(each.length);
            *again = {each.probe, each.begin + lane_count, each.length - lane_count};
            again += static_cast<std::ptrdiff_t>(each.length > lane_count);
            write_positions(firsts_ + count, 0, each.probe);  // With no lane chosen, this is eight times the probe.
            write_positions(seconds_ + count, hits, each.begin);
            count += lanes_in(hits);
            if (count > most_pairs - lane_count) [[unlikely]] {
                if (!sink_({firsts_, seconds_, std::exchange(count, 0)})) return false;
            }
        }
        count_ = count;
        runs = {runs.begin(), again};
        return true;
    }

    sides sides_;
    slot_pair_sink sink_;
    std::size_t count_ = 0;
    std::uint32_t firsts_[most_pairs];
    std::uint32_t seconds_[most_pairs];
};

}  // namespace vicinity::detail::inline VICINITY_ISA
