// The kernel of every whole-set pass: many *probes* against one row table.
//
// In most games a probe has one to ten partners. A search for so few is over before the processor has learned its
// loops, so its cost is that of the mispredicted branches at their ends. Here no loop belongs to one probe. A few
// hundred go through two steps together, and each step is one long loop that writes its output whether it is wanted or
// not:
//
// 1. `run_lister` takes one row of each probe's window, and cuts the run of slots there into packets of eight.
// 2. `near_test` takes each packet, and lists the slots that are in reach.
//
// The lister goes round once for each row, with the probes that have so many. So a probe of any size needs no more room
// than a small one.
#pragma once

#include <vicinity/join/probe_packets.hpp>
#include <vicinity/join/row_set.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Two arrays that go in step. A sink may overwrite them.
struct slot_pairs {
    std::uint32_t* firsts;
    std::uint32_t* seconds;
    std::size_t count;
};

/// It returns whether to go on. A search returns false if its sink stopped it.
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
          row_length_(table.grid.sides[0]),
          plane_size_(table.grid.sides[0] * table.grid.sides[1]) {}

    /// Takes the windows of the eight probes from `place` on, or of some of them. If their `corners` are given, they
    /// are slots of the table, and get only the slots after their own: none before their own plane, or their own row
    /// there.
    VICINITY_INLINE void aim(std::size_t place, aabb<lanes<S>, N> windows, lane_mask wanted,
                             const vec<lanes<S>, N>* corners = nullptr) noexcept {
        VICINITY_ASSERT(place + lane_count <= most_probes && aimed_count_ <= place);
        lists_later_slots_ = corners != nullptr;
        if (corners != nullptr) windows.lower[N - 1] = (*corners)[N - 1];
        wanted &= touches(windows, cores_);
        if (wanted == 0) return;
        std::uint32_t lower[N][lane_count];
        std::uint32_t upper[N][lane_count];
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) {
            finder_.find(a, windows.lower[a], lower[a]);
            finder_.find(a, windows.upper[a], upper[a]);
        }
        const auto note_rows = [&, row_length = row_length_, plane_size = plane_size_](window_rows& rows)
                                   VICINITY_INLINE_LAMBDA {
                                       for (std::size_t i = 0; i < lane_count; ++i) {
                                           rows.first_cells[place + i] = (N == 3 ? lower[N - 1][i] * plane_size : 0) +
                                                                         lower[1][i] * row_length + lower[0][i];
                                           rows.last_rows[place + i] = upper[1][i] - lower[1][i];
                                       }
                                   };
        note_rows(rows_);
        if (N == 3 && corners != nullptr) {
            finder_.find(1, (*corners)[1], lower[1]);
            note_rows(own_plane_rows_);
        }
        for (std::size_t i = 0; i < lane_count; ++i) {
            widths_[place + i] = upper[0][i] + 1 - lower[0][i];
            if constexpr (N == 3) last_planes_[place + i] = upper[2][i] - lower[2][i];
        }
        write_positions(aimed_ + aimed_count_, wanted, narrow(place));
        aimed_count_ += lanes_in(wanted);
    }

    /// Hands on the packets of the windows that it has taken. A probe's number is `first_probe` and its place.
    VICINITY_NOINLINE bool list(std::uint32_t first_probe, probe_packet_sink sink) {
        probe_packets room;
        packet_cutter packets(room, sink);
        std::uint32_t waiting[most_probes];
        for (std::uint32_t plane = 0, count = std::exchange(aimed_count_, 0); count != 0; ++plane) {
            const bool is_own_plane = lists_later_slots_ && plane == 0;
            const window_rows& rows = N == 3 && is_own_plane ? own_plane_rows_ : rows_;
            // Moving this moves every window to its next row at once.
            const std::uint32_t* starts = starts_ + std::size_t{plane} * plane_size_;
            slice<const std::uint32_t> places(aimed_, count);
            for (std::uint32_t row = 0; !places.empty(); ++row, starts += row_length_) {
                const bool is_own_row = is_own_plane && row == 0;
                std::uint32_t* again = waiting;
                for (const std::uint32_t place : places) {
                    *again = place;
                    again += static_cast<std::ptrdiff_t>(row < rows.last_rows[place]);
                    const std::uint32_t probe = first_probe + place;
                    const std::uint32_t cell = rows.first_cells[place];
                    const slot_range run{is_own_row ? probe + 1 : starts[cell], starts[cell + widths_[place]]};
                    if (!packets.add(probe, run)) return false;
                }
                places = {waiting, again};
            }
            const std::uint32_t listed = std::exchange(count, 0);
            for (const std::uint32_t place : slice(aimed_, N == 3 ? listed : 0)) {
                aimed_[count] = place;
                count += static_cast<std::uint32_t>(plane < last_planes_[place]);
            }
        }
        return packets.finish();
    }

private:
    /// For each probe, where its window begins in its first plane, and its last row there, counted from its first.
    struct window_rows {
        std::uint32_t first_cells[most_probes];
        std::uint32_t last_rows[most_probes];
    };

    cell_finder<S, N> finder_;
    aabb<lanes<S>, N> cores_;
    const std::uint32_t* starts_;
    std::uint32_t row_length_;  // These two are in cells.
    std::uint32_t plane_size_;
    bool lists_later_slots_ = false;
    std::uint32_t aimed_count_ = 0;
    std::uint32_t aimed_[most_probes];  // The places of the probes that have planes left.
    window_rows rows_;
    window_rows own_plane_rows_;  // Only in 3D, for probes that get the later slots.
    std::uint32_t widths_[most_probes];
    std::uint32_t last_planes_[most_probes];
};

/// Turns packets whose masks are their hits into pairs, and hands those on in batches.
class pair_lister {
public:
    static constexpr std::size_t most_pairs = 512;

    explicit pair_lister(slot_pair_sink sink) noexcept : sink_(sink) {}

    VICINITY_NOINLINE bool list(const probe_packets& packets, std::size_t packet_count) {
        std::size_t count = count_;
        for (std::size_t i = 0; i < packet_count; ++i) {
            const lane_mask hits = packets.masks[i];
            write_positions(firsts_ + count, 0, packets.probes[i]);  // Eight times the probe.
            write_positions(seconds_ + count, hits, packets.first_slots[i]);
            count += lanes_in(hits);
            if (count > most_pairs - lane_count) [[unlikely]] {
                if (!sink_({firsts_, seconds_, std::exchange(count, 0)})) return false;
            }
        }
        count_ = count;
        return true;
    }

    /// Hands on the pairs that are still waiting for their batch to fill.
    bool finish() { return count_ == 0 || sink_({firsts_, seconds_, std::exchange(count_, 0)}); }

private:
    slot_pair_sink sink_;
    std::size_t count_ = 0;
    std::uint32_t firsts_[most_pairs];
    std::uint32_t seconds_[most_pairs];
};

/// Pairs each probe with the slots of its packets that are in reach of it. Its lanes decide just as `are_within` does,
/// unless the probes are shifted.
template <scalar S, std::size_t N>
class near_test {
public:
    /// Each probe is moved by `shift` first. The sink gets the probes' numbers first, and the slots second.
    near_test(const body_view<S, N>& probes, const body_view<S, N>& bodies, reach_rule rule, S distance,
              const vec<S, N>& shift, slot_pair_sink sink) noexcept
        : sides_{probes, bodies, rule, distance, shift}, pairs_(sink) {}

    bool test(probe_packets& packets, std::size_t count) {
        narrow_masks(packets, count);
        return pairs_.list(packets, count);
    }

    bool finish() { return pairs_.finish(); }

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

    /// Leaves the lanes that are in reach. `test_any` could serve all. The others leave out what their bodies do not
    /// need.
    void narrow_masks(probe_packets& packets, std::size_t count) const noexcept {
        const auto& [probes, bodies, rule, distance, shift] = sides_;
        const bool is_unshifted = shift == vec<S, N>{};
        const bool are_round = is_unshifted && !probes.has_boxes() && !bodies.has_boxes();
        const bool has_radii = probes.radii != nullptr || bodies.radii != nullptr;
        if (is_unshifted && !has_radii && rule == reach_rule::overlapping)
            return test_each<&test_boxes>(packets, count);
        if (are_round && !has_radii) return test_each<&test_points>(packets, count);
        if (are_round && bodies.radii == nullptr && rule == reach_rule::within_distance)
            return test_each<&test_spheres_with_points>(packets, count);
        if (are_round && bodies.radii != nullptr && rule != reach_rule::larger_radius)
            return test_each<&test_spheres>(packets, count);
        test_each<&test_any>(packets, count);
    }

    template <auto Test>
    VICINITY_NOINLINE void test_each(probe_packets& packets, std::size_t count) const noexcept {
        const sides all = sides_;
        for (std::size_t i = 0; i < count; ++i)
            packets.masks[i] &= static_cast<std::uint8_t>(Test(all, packets.probes[i], packets.first_slots[i]));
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

    sides sides_;
    pair_lister pairs_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
