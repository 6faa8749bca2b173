// The second step of a search for the nearest. Where `near_test` says which of a packet's bodies are in reach, this
// says how far each is.
#pragma once

#include <vicinity/join/nearest_rule.hpp>
#include <vicinity/join/probe_packets.hpp>
#include <vicinity/join/run_finder.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class packet_ranker {
public:
    /// In a wrapping world it takes the bodies whose nearest image is `image`. Without one, it ignores the seams.
    VICINITY_INLINE packet_ranker(const body_view<S, N>& probes, const row_set<S, N>& set, const row_table<S, N>& table,
                                  const nearest_rule<S, N>& rule, const turns<N>* image) noexcept
        : probes_(probes),
          bodies_(set.view_for(table)),
          rule_(rule),
          image_(image),
          is_mixed_(table.is_mixed_for(rule.among)) {}

    /// Calls `take(ranked packets, their probes)` for a few at a time.
    template <class Take>
    VICINITY_INLINE void rank(const probe_packets& all, std::size_t count, const Take& take) const {
        constexpr std::size_t capacity = ranked_packets<S>::capacity;
        const bool are_points =
            image_ == nullptr && !is_mixed_ && !probes_.has_boxes() && !bodies_.has_boxes() && !has_radii();
        for (std::size_t first = 0; first < count; first += capacity) {
            ranked_packets<S> some(bodies_.ids, {all.first_slots + first, lesser(count - first, capacity)});
            are_points ? rank_points(all, first, some) : rank_any(all, first, some);
            take(some, all.probes + first);
        }
    }

private:
    using wide = lanes<S>;

    [[nodiscard]] VICINITY_INLINE bool has_radii() const noexcept {
        return !rule_.to_center && (probes_.radii != nullptr || bodies_.radii != nullptr);
    }

    VICINITY_INLINE void rank_points(const probe_packets& all, std::size_t first,
                                     ranked_packets<S>& out) const noexcept {
        const body_view<S, N> probes = probes_;
        const body_view<S, N> bodies = bodies_;
        for (std::size_t i = 0, count = out.size(); i < count; ++i) {
            const wide ranks = distance_squared(broadcast(probes.lower_at(all.probes[first + i])),
                                                bodies.lower_in(all.first_slots[first + i]));
            out.set(i, greater(ranks, unlimited_outside<S>(all.masks[first + i])));
        }
    }

    VICINITY_NOINLINE void rank_any(const probe_packets& all, std::size_t first,
                                    ranked_packets<S>& out) const noexcept {
        const packet_ranker own = *this;
        const bool to_center = rule_.to_center;
        const bool are_round = has_radii();
        for (std::size_t i = 0, count = out.size(); i < count; ++i) {
            const std::uint32_t probe = all.probes[first + i];
            const std::uint32_t slot = all.first_slots[first + i];
            const aabb<wide, N> from =
                broadcast(to_center ? hull(own.probes_.center_at(probe)) : own.probes_.core_at(probe));
            aabb<wide, N> to = own.bodies_.cores_in(slot);
            if (to_center) to.lower = to.upper = centers_of_lanes<S, N>(to);
            wide ranks = own.image_ != nullptr ? rule_.world.distances_squared(from, to, *own.image_)
                                               : distance_squared(from, to);
            if (are_round)
                ranks = between_surfaces(ranks, wide::all(own.probes_.radius_at(probe)) + own.bodies_.radii_in(slot));
            const lane_mask wanted =
                all.masks[first + i] & (own.is_mixed_ ? lanes_taken(own.bodies_, slot, rule_.among) : ~0U);
            out.set(i, greater(ranks, unlimited_outside<S>(wanted)));
        }
    }

    /// Two points keep the rank of their cores, which a root and a square would round.
    VICINITY_INLINE static wide between_surfaces(const wide& cores_squared, const wide& radii) noexcept {
        const wide zero = wide::all(S{0});
        const lane_mask are_bare = at_most(radii, zero);
        const wide gaps = gap_squared(cores_squared, radii, zero);
        if (are_bare == 0) return gaps;
        return lesser(greater(cores_squared, unlimited_outside<S>(are_bare)),
                      greater(gaps, unlimited_outside<S>(are_bare ^ first_lanes(lane_count))));
    }

    body_view<S, N> probes_;
    body_view<S, N> bodies_;
    const nearest_rule<S, N>& rule_;
    const turns<N>* image_;
    bool is_mixed_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
