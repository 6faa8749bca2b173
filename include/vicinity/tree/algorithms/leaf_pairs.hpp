// The pairs of one leaf, found where the entities lie. The *visitors* are the entities of other leaves that come near
// it. Each is tested against all of the leaf's *residents*, eight at a time.
#pragma once

#include <vicinity/join/kernel.hpp>
#include <vicinity/tree/algorithms/subtrees.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class leaf_pairs {
public:
    /// The sink gets the visitors' slots first, and the residents' second.
    leaf_pairs(const tree_view<S, N>& residents, const tree_view<S, N>& visitors, reach_rule rule, S distance,
               slot_pair_sink sink) noexcept
        : residents_(residents), visitors_(visitors), rule_(rule), distance_(distance), pairs_(sink) {}

    /// With the entities of some leaves that touch an area.
    bool with_others(node_index leaf, const aabb<S, N>& area, slice<const std::uint32_t> others) {
        const auto select_near = [&](slice<const std::uint32_t> packets, std::uint32_t* out) {
            const body_packets<S, N> bodies = visitors_.trees->store().bodies();
            const aabb<wide, N> around = broadcast(area);
            return select_slots(visitors_, packets, out, [&](std::size_t packet) VICINITY_INLINE_LAMBDA {
                return lanes_near(bodies, packet, around);
            });
        };
        const auto meet_all = [&](const hit_batch& nearby) {
            return meet(residents_[leaf], {nearby.begin, nearby.end}, false);
        };
        return others.empty() || hit_collector<S, N>(visitors_, select_near, meet_all).test_now(others);
    }

    /// Each resident visits the slots after its own.
    bool within(node_index index) {
        const tree_node<S, N>& leaf = residents_[index];
        constexpr std::uint32_t at_a_time = 4 * lane_count;
        for (std::uint32_t first = 0; first < leaf.count(); first += at_a_time) {
            std::uint32_t slots[at_a_time + lane_count];
            std::uint32_t* end = slots;
            for (std::uint32_t i = first; i < lesser(first + at_a_time, leaf.count()); i += lane_count)
                end = append_positions(
                    end, first_lanes(leaf.count() - i) & residents_.lanes_on_layers(leaf.slot(i) / lane_count),
                    leaf.slot(i));
            if (!meet(leaf, {slots, end}, true)) return false;
        }
        return true;
    }

    /// Hands on the pairs that are still waiting.
    bool finish() { return list_waiting() && pairs_.finish(); }

private:
    using wide = lanes<S>;

    bool list_waiting() { return pairs_.list(waiting_, std::exchange(waiting_count_, 0)); }

    /// These agree with `are_within`. With the distance limited, no sum of radii reaches a vacant slot.
    VICINITY_NOINLINE bool meet(const tree_node<S, N>& leaf, slice<const std::uint32_t> visitors, bool live_there) {
        const body_packets<S, N> from = visitors_.trees->store().bodies();
        const body_packets<S, N> own = residents_.trees->store().bodies();
        const wide distance = wide::all(distance_);
        if (!has_radius(own.kind) && !has_radius(from.kind) && rule_ == reach_rule::overlapping) {
            return meet_by(leaf, visitors, live_there, [&](std::size_t packet) VICINITY_INLINE_LAMBDA {
                return [&, cores = own.cores_in(packet)](std::uint32_t slot)
                           VICINITY_INLINE_LAMBDA { return touches(broadcast(from.core_at(slot)), cores); };
            });
        }
        if (!has_corners(own.kind) && !has_corners(from.kind)) {
            return meet_by(leaf, visitors, live_there, [&](std::size_t packet) VICINITY_INLINE_LAMBDA {
                return [&, centers = own.lower[packet].all(), radii = own.radii_in(packet)](std::uint32_t slot)
                           VICINITY_INLINE_LAMBDA {
                               return at_most(distance_squared(broadcast(from.core_at(slot).lower), centers),
                                              square((wide::all(from.radius_at(slot)) + radii) + distance));
                           };
            });
        }
        return meet_by(leaf, visitors, live_there, [&](std::size_t packet) VICINITY_INLINE_LAMBDA {
            return [&, cores = own.cores_in(packet), radii = own.radii_in(packet)](std::uint32_t slot)
                       VICINITY_INLINE_LAMBDA {
                           return at_most(distance_squared(broadcast(from.core_at(slot)), cores),
                                          square((wide::all(from.radius_at(slot)) + radii) + distance));
                       };
        });
    }

    /// `test_for(packet)` gives the test of a visitor against that packet.
    template <class TestFor>
    VICINITY_INLINE bool meet_by(const tree_node<S, N> leaf, slice<const std::uint32_t> visitors, bool live_there,
                                 const TestFor& test_for) {
        std::size_t count = waiting_count_;
        for (std::uint32_t packet = leaf.first; packet != leaf.end_packet(); ++packet) {
            const auto test = test_for(packet);
            const lane_mask on_layers = residents_.lanes_on_layers(packet);
            const std::uint32_t first = packet * lane_count;
            for (const std::uint32_t slot : visitors) {
                if (live_there && slot >= first + lane_count - 1) break;
                const lane_mask not_later = live_there ? first_lanes(greater(slot + 1, first) - first) : 0;
                const lane_mask hits = test(slot) & on_layers & ~not_later;
                waiting_.probes[count] = slot;
                waiting_.first_slots[count] = first;
                waiting_.masks[count] = static_cast<std::uint8_t>(hits);
                count += hits != 0 ? 1 : 0;
                if (count == probe_packets::capacity) [[unlikely]] {
                    if (!pairs_.list(waiting_, std::exchange(count, 0))) return false;
                }
            }
        }
        waiting_count_ = count;
        return true;
    }

    tree_view<S, N> residents_;
    tree_view<S, N> visitors_;
    reach_rule rule_;
    S distance_;
    std::size_t waiting_count_ = 0;
    probe_packets waiting_;  // Only those with hits.
    pair_lister pairs_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
