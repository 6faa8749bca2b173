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

struct probe_run {
    std::uint32_t probe;
    std::uint32_t begin;
    std::uint32_t end;
};

/// Two arrays that go in step. A sink may overwrite them.
struct slot_pairs {
    std::uint32_t* firsts;
    std::uint32_t* seconds;
    std::size_t count;
};

// Every sink returns whether to go on, and every search whether it was let.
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

    /// Hands on the runs of the windows that it has taken, none of them empty. A probe's number is `first_probe` and
    /// its place. With `only_later` the probes are slots of the table, and each is given only the slots after its own.
    VICINITY_NOINLINE bool list(std::uint32_t first_probe, bool only_later, probe_run_sink sink) {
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
        const std::uint32_t later_mask = only_later ? none : 0;
        const auto take_row = [&](const rows_of_window each) VICINITY_INLINE_LAMBDA {
            const std::uint32_t run_begin = greater(starts[each.cell], (each.probe + 1) & later_mask);
            const std::uint32_t run_end = starts[each.cell + each.width];
            *end = {each.probe, run_begin, run_end};
            end += static_cast<std::ptrdiff_t>(run_begin < run_end);
            *again = {each.probe, each.cell + row_length, each.width, each.more - 1};
            again += static_cast<std::ptrdiff_t>(each.more != 0);
        };

        for (std::uint32_t plane = 0, count = std::exchange(aimed_count_, 0); count != 0; ++plane) {
            for (const std::uint32_t place : slice(aimed_, std::exchange(count, 0))) {
                const std::uint32_t z = N == 3 ? lower_[N - 1][place] + plane : 0;
                take_row({first_probe + place, (z * rows_a_plane + lower_[1][place]) * row_length + lower_[0][place],
                          upper_[0][place] + 1 - lower_[0][place], upper_[1][place] - lower_[1][place]});
                if constexpr (N == 3) {
                    aimed_[count] = place;
                    count += static_cast<std::uint32_t>(z != upper_[2][place]);
                }
            }
            for (;;) {
                if (end > runs + most_probes && !sink({runs, std::exchange(end, runs)})) return false;
                if (again == waiting) break;
                for (const rows_of_window& each : slice(waiting, std::exchange(again, waiting))) take_row(each);
            }
        }
        return end == runs || sink({runs, end});
    }

private:
    cell_finder<S, N> finder_;
    aabb<lanes<S>, N> cores_;
    const std::uint32_t* starts_;
    vec<std::uint32_t, N> sides_;
    std::uint32_t aimed_count_ = 0;
    std::uint32_t aimed_[most_probes];  // The places of the probes that have rows left.
    std::uint32_t lower_[N][most_probes];
    std::uint32_t upper_[N][most_probes];
};

/// Pairs each probe with the slots of its runs that are in reach of it. Its lanes decide just as `are_within` does,
/// unless the probes are shifted.
template <scalar S, std::size_t N>
class near_test {
public:
    /// Each probe is moved by `shift` first. The sink gets the probes' numbers first, and the slots second.
    near_test(const body_view<S, N>& probes, const body_view<S, N>& bodies, reach_rule rule, S distance,
              const vec<S, N>& shift, slot_pair_sink sink) noexcept
        : probes_(probes), bodies_(bodies), rule_(rule), distance_(distance), shift_(shift), sink_(sink) {}

    /// `test_any` could serve all. The others leave out what their bodies do not need.
    bool test(slice<probe_run> runs) {
        const bool may_underflow = rule_ == reach_rule::overlapping;
        if (shift_ != vec<S, N>{}) return test_any(runs);
        if (may_underflow && probes_.radii == nullptr && bodies_.radii == nullptr) return test_overlaps(runs);
        if (probes_.has_boxes() || bodies_.has_boxes()) return test_any(runs);
        if (bodies_.radii != nullptr || may_underflow) return test_spheres(runs);
        return probes_.radii != nullptr ? test_points<true>(runs) : test_points<false>(runs);
    }

    /// Hands on the pairs that are still waiting for their batch to fill.
    bool finish() { return count_ == 0 || sink_({firsts_, seconds_, std::exchange(count_, 0)}); }

    static constexpr std::size_t most_pairs = 512;

private:
    using wide = lanes<S>;

    template <bool HasRadii>
    VICINITY_NOINLINE bool test_points(slice<probe_run> runs) {
        const wide common = wide::all(radius_squared(distance_));
        return test_by(runs, [&, probes = probes_, bodies = bodies_, distance = distance_](
                                 std::size_t probe, std::size_t slot) VICINITY_INLINE_LAMBDA {
            const wide limit = HasRadii ? wide::all(radius_squared(probes.radii[probe] + distance)) : common;
            return at_most(distance_squared(broadcast(probes.lower_at(probe)), bodies.lower_in(slot)), limit);
        });
    }

    VICINITY_NOINLINE bool test_overlaps(slice<probe_run> runs) {
        return test_by(
            runs, [probes = probes_, bodies = bodies_](std::size_t probe, std::size_t slot) VICINITY_INLINE_LAMBDA {
                return touches(broadcast(probes.core_at(probe)), bodies.cores_in(slot));
            });
    }

    VICINITY_NOINLINE bool test_spheres(slice<probe_run> runs) {
        const wide distance = wide::all(distance_);
        return test_by(runs, [&, probes = probes_, bodies = bodies_, rule = rule_](
                                 std::size_t probe, std::size_t slot) VICINITY_INLINE_LAMBDA {
            const vec<wide, N> centers = bodies.lower_in(slot);
            const vec<wide, N> own = broadcast(probes.lower_at(probe));
            const S radius = probes.radius_at(probe);
            if (rule == reach_rule::overlapping && radius == 0)
                return overlapping<wide, N>({own, own}, {centers, centers}, bodies.radii_in(slot));
            return at_most(distance_squared(own, centers),
                           limit_for(rule, wide::all(radius), bodies.radii_in(slot), distance));
        });
    }

    VICINITY_NOINLINE bool test_any(slice<probe_run> runs) {
        const wide distance = wide::all(distance_);
        return test_by(runs, [&, probes = probes_, bodies = bodies_, rule = rule_, shift = shift_](
                                 std::size_t probe, std::size_t slot) VICINITY_INLINE_LAMBDA {
            const aabb<S, N> core = probes.core_at(probe);
            const aabb<wide, N> own = broadcast(aabb<S, N>{core.lower + shift, core.upper + shift});
            const S radius = probes.radius_at(probe);
            if (rule == reach_rule::overlapping && radius == 0)
                return overlapping(own, bodies.cores_in(slot), bodies.radii_in(slot));
            return at_most(distance_squared(own, bodies.cores_in(slot)),
                           limit_for(rule, wide::all(radius), bodies.radii_in(slot), distance));
        });
    }

    VICINITY_INLINE static wide limit_for(reach_rule rule, const wide& own, const wide& others,
                                          const wide& distance) noexcept {
        if (rule == reach_rule::larger_radius) return square(greater(own, others));
        return reach_squared(own, others, distance, wide::all(farthest<S>));
    }

    template <class Test>
    VICINITY_INLINE bool test_by(slice<probe_run> runs, const Test test) {
        std::size_t count = count_;
        for (probe_run* again = runs.end(); again != runs.begin();) {
            for (const probe_run each : slice(runs.begin(), std::exchange(again, runs.begin()))) {
                const std::uint32_t length = each.end - each.begin;
                const lane_mask hits = test(each.probe, each.begin) & first_lanes(length);
                *again = {each.probe, each.begin + lane_count, each.end};
                again += static_cast<std::ptrdiff_t>(length > lane_count);
                write_positions(firsts_ + count, 0, each.probe);  // With no lane chosen, this is eight times the probe.
                write_positions(seconds_ + count, hits, each.begin);
                count += lanes_in(hits);
                if (count > most_pairs - lane_count) [[unlikely]] {
                    if (!sink_({firsts_, seconds_, std::exchange(count, 0)})) return false;
                }
            }
        }
        count_ = count;
        return true;
    }

    body_view<S, N> probes_;
    body_view<S, N> bodies_;
    reach_rule rule_;
    S distance_;
    vec<S, N> shift_;
    slot_pair_sink sink_;
    std::size_t count_ = 0;
    std::uint32_t firsts_[most_pairs];
    std::uint32_t seconds_[most_pairs];
};

}  // namespace vicinity::detail::inline VICINITY_ISA
