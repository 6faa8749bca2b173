// The pairs of one leaf. The *visitors* are the entities of other leaves that come near it. Each is tested against all
// of the leaf's *residents*, eight at a time.
#pragma once

#include <vicinity/tree/algorithms/pair_walk.hpp>
#include <vicinity/tree/algorithms/queries.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class pair_kernel {
public:
    /// If `both_ways` is set, the pass will meet some pairs a second time with their sides swapped: those whose
    /// entities are each on both of its sides. Of the two, only the one with the lower index first is kept.
    pair_kernel(const tree_pairing<S, N>& pairing, const layer_pair* both_ways, pair_batch_sink sink) noexcept
        : pairing_(pairing),
          both_ways_(both_ways),
          sink_(sink),
          residents_(pairing.home.trees->store().bodies()),
          visitors_(pairing.other.trees->store().bodies()) {}

    bool pair_up(node_index leaf, const aabb<S, N>& area, slice<const std::uint32_t> others) {
        const tree_node<S, N> own = pairing_.home[leaf];
        const auto select_near = [&](slice<const std::uint32_t> packets, std::uint32_t* out) {
            const body_packets<S, N> bodies = visitors_;
            const aabb<lanes<S>, N> wide = broadcast(area);
            return select_slots(pairing_.other, packets, out, [&](std::size_t packet) VICINITY_INLINE_LAMBDA {
                return lanes_near(bodies, packet, wide);
            });
        };
        const auto meet_all = [&](const hit_batch& nearby) {
            return meet(own.first, own.end_packet(), {nearby.begin, nearby.end}, false);
        };
        hit_collector<S, N> visitors(pairing_.other, select_near, meet_all);
        return visitors.add(others) && visitors.finish() && (!pairing_.is_symmetric || pair_within(own));
    }

    /// Hands on the pairs that are still held.
    VICINITY_NOINLINE bool flush() {
        const std::uint32_t* const home = pairing_.home.trees->store().entities();
        const std::uint32_t* const other = pairing_.other.trees->store().entities();
        const meeting* const end = meetings_ + std::exchange(meeting_count_, 0);
        meetings_[end - meetings_].residents = 0;
        const std::uint32_t visitor_side = pairing_.is_home_first ? 1 : 0;

        // A meeting has any number of pairs, so a loop for each would often mispredict its end. This one has no branch.
        std::uint32_t rest = meetings_[0].residents;
        for (const meeting* each = meetings_; each != end;) {
            std::uint32_t sides[2][most_pairs];
            std::size_t count = 0;
            for (; each != end && count != most_pairs; ++count) {
                sides[visitor_side][count] = each->visitor;
                sides[1 - visitor_side][count] = each->first_slot + lowest_bit(rest);
                rest &= rest - 1;
                const bool is_done = rest == 0;
                rest = choose_without_branch(is_done, each[1].residents, rest);
                each += static_cast<std::ptrdiff_t>(is_done);
            }
            const std::uint32_t* const firsts = pairing_.is_home_first ? home : other;
            const std::uint32_t* const seconds = pairing_.is_home_first ? other : home;
            entity_pair pairs[most_pairs];
            for (std::size_t i = 0; i < count; ++i) pairs[i] = {firsts[sides[0][i]], seconds[sides[1][i]]};
            if (both_ways_ != nullptr) count = drop_repeats({pairs, count}, sides[0], sides[1]);
            if (!sink_({pairs, count})) return false;
        }
        return true;
    }

private:
    static constexpr std::size_t most_meetings = 512;
    static constexpr std::size_t most_pairs = 256;
    static constexpr std::uint32_t packets_a_meeting = 4;

    /// A visitor's slot, and a bit for each resident from `first_slot` on that it pairs with.
    struct meeting {
        std::uint32_t visitor;
        std::uint32_t first_slot;
        std::uint32_t residents;
    };

    /// Each of a leaf's own entities visits the slots after its own.
    VICINITY_INLINE bool pair_within(const tree_node<S, N>& leaf) {
        for (std::uint32_t first = leaf.first; first < leaf.end_packet(); first += packets_a_meeting) {
            const std::uint32_t end = lesser(first + packets_a_meeting, leaf.end_packet());
            std::uint32_t slots[(packets_a_meeting + 1) * lane_count];
            std::uint32_t* last = slots;
            for (std::uint32_t packet = first; packet != end; ++packet) {
                const lane_mask present = first_lanes(leaf.count() - (packet - leaf.first) * lane_count);
                last = append_positions(last, present & pairing_.home.lanes_on_layers(packet), packet * lane_count);
            }
            if (!meet(first, end, {slots, last}, true)) return false;
            if (end != leaf.end_packet() && !meet(end, leaf.end_packet(), {slots, last}, false)) return false;
        }
        return true;
    }

    /// Tests visitors against some packets. If they `live_there`, the packets are no more than a meeting's.
    VICINITY_NOINLINE bool meet(std::uint32_t first, std::uint32_t end, slice<const std::uint32_t> visitors,
                                bool live_there) {
        for (; first < end; first += packets_a_meeting) {
            for (std::size_t done = 0; done < visitors.size(); done += most_meetings / 2) {
                const auto some = visitors.subspan(done, lesser(visitors.size() - done, most_meetings / 2));
                if (meeting_count_ + some.size() > most_meetings && !flush()) return false;
                list_meetings(first, lesser(end - first, packets_a_meeting), some, live_there);
            }
        }
        return true;
    }

    VICINITY_INLINE void list_meetings(std::uint32_t first, std::uint32_t packet_count,
                                       slice<const std::uint32_t> visitors, bool live_there) noexcept {
        const body_packets<S, N> from = visitors_;
        const body_packets<S, N> own = residents_.from_packet(first);
        std::uint32_t on_layers = 0;
        for (std::uint32_t i = 0; i < packet_count; ++i)
            on_layers |= pairing_.home.lanes_on_layers(first + i) << i * lane_count;

        // `test_for(slot)` gives the test of that visitor against a packet.
        const auto list_by = [&](const auto& test_for) VICINITY_INLINE_LAMBDA {
            meeting* out = meetings_ + meeting_count_;
            for (const std::uint32_t slot : visitors) {
                const auto test = test_for(slot);
                const std::uint32_t place = live_there ? slot - first * lane_count : 0;
                std::uint32_t met = 0;
                for (std::uint32_t i = place / lane_count; i != packet_count; ++i) met |= test(i) << i * lane_count;
                met &= live_there ? on_layers & ~1U << place : on_layers;
                *out = {slot, first * lane_count, met};
                out += static_cast<std::ptrdiff_t>(met != 0);
            }
            meeting_count_ = static_cast<std::size_t>(out - meetings_);
        };

        // These agree with `are_within`. With the distance limited, no sum of radii reaches a vacant slot.
        const bool has_spheres = own.kind == body_kind::sphere || from.kind == body_kind::sphere;
        const bool has_boxes = own.kind == body_kind::box || from.kind == body_kind::box;
        const lanes<S> distance = lanes<S>::all(lesser(pairing_.distance.value_or(0), farthest<S>));
        if (!has_spheres && !pairing_.distance) {
            list_by([&](std::uint32_t slot) VICINITY_INLINE_LAMBDA {
                return [&, box = broadcast(from.core_at(slot))](std::uint32_t packet)
                           VICINITY_INLINE_LAMBDA { return touches(box, own.cores_in(packet)); };
            });
        } else if (!has_spheres && !has_boxes) {
            const lanes<S> limit = square(distance);
            list_by([&](std::uint32_t slot) VICINITY_INLINE_LAMBDA {
                return [&, point = broadcast(from.core_at(slot).lower)](std::uint32_t packet) VICINITY_INLINE_LAMBDA {
                    return at_most(distance_squared(point, own.lower[packet].all()), limit);
                };
            });
        } else if (!has_boxes) {
            static constexpr S no_radii[packets_a_meeting * lane_count]{};
            const S* const radii = own.radii != nullptr ? own.radii : no_radii;
            list_by([&](std::uint32_t slot) VICINITY_INLINE_LAMBDA {
                return [&, center = broadcast(from.core_at(slot).lower),
                        radius = lanes<S>::all(from.radius_at(slot))](std::uint32_t packet) VICINITY_INLINE_LAMBDA {
                    return at_most(distance_squared(center, own.lower[packet].all()),
                                   square((radius + lanes<S>::load(radii + packet * lane_count)) + distance));
                };
            });
        } else {
            list_by([&](std::uint32_t slot) VICINITY_INLINE_LAMBDA {
                return [&, core = broadcast(from.core_at(slot)),
                        radius = lanes<S>::all(from.radius_at(slot))](std::uint32_t packet) VICINITY_INLINE_LAMBDA {
                    return at_most(distance_squared(core, own.cores_in(packet)),
                                   square((radius + own.radii_in(packet)) + distance));
                };
            });
        }
    }

    /// Returns how many are left.
    std::size_t drop_repeats(slice<entity_pair> pairs, const std::uint32_t* first_slots,
                             const std::uint32_t* second_slots) const noexcept {
        const slot_store<S, N>& firsts = (pairing_.is_home_first ? pairing_.home : pairing_.other).trees->store();
        const slot_store<S, N>& seconds = (pairing_.is_home_first ? pairing_.other : pairing_.home).trees->store();
        std::size_t kept = 0;
        for (std::size_t i = 0; i < pairs.size(); ++i) {
            const bool is_repeat = is_on_side(firsts.layers_at(slot_index{first_slots[i]}), both_ways_->second) &&
                                   is_on_side(seconds.layers_at(slot_index{second_slots[i]}), both_ways_->first) &&
                                   pairs[i].first >= pairs[i].second;
            pairs[kept] = pairs[i];
            kept += static_cast<std::size_t>(!is_repeat);
        }
        return kept;
    }

    const tree_pairing<S, N>& pairing_;
    const layer_pair* both_ways_;
    pair_batch_sink sink_;
    body_packets<S, N> residents_;
    body_packets<S, N> visitors_;
    meeting meetings_[most_meetings + 1];
    std::size_t meeting_count_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
