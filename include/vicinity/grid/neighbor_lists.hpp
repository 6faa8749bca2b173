// Tests a group's points against their block, and lists each one's neighbors. This is the grid's hottest loop.
#pragma once

#include <vicinity/grid/block.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Which of the block's candidates a point may find, if it is in the block itself.
enum class own_place_rule : std::uint8_t { all_others, only_later };

/// Applies an `own_place_rule` by masks, so that points which are searched together can still find each other.
class place_masks {
public:
    explicit place_masks(memory* resource) noexcept : masks_(resource) {}
    [[nodiscard]] std::size_t bytes() const noexcept { return masks_.bytes(); }

    /// Element `i` of the result says which of the eight candidates from place `i` on may be found by the point at
    /// place `own`, which is negative for a point that is not in the block. That depends only on `i - own`, so all
    /// points share one table: the next point's masks begin one element earlier.
    VICINITY_INLINE const lane_mask* for_point_at(std::ptrdiff_t own, own_place_rule rule, std::size_t block_size) {
        if (block_size + 2 * lane_count > masks_.size() / 2 || rule != rule_) make_table(rule, block_size);
        return masks_.data() + masks_.size() / 2 - own;
    }

private:
    VICINITY_NOINLINE void make_table(own_place_rule rule, std::size_t block_size) {
        const std::size_t half = block_size + block_size / 4 + 2 * lane_count;
        masks_.assign(2 * half, packet_list::all_lanes);
        rule_ = rule;
        const bool hides_earlier = rule_ == own_place_rule::only_later;
        if (hides_earlier) std::memset(masks_.data(), 0, half * sizeof(lane_mask));
        for (std::uint32_t own_lane = 0; own_lane < lane_count; ++own_lane) {
            masks_[half - own_lane] =
                packet_list::all_lanes ^ (hides_earlier ? first_lanes(own_lane + 1) : 1U << own_lane);
        }
    }

    scratch<lane_mask> masks_;
    own_place_rule rule_ = own_place_rule::all_others;
};

/// One point on its way through a block.
template <scalar S, std::size_t N>
struct block_seeker {
    vec<lanes<S>, N> center;
    lanes<S> limit;
    const lane_mask* allowed;
    std::uint32_t* end;  ///< Of its list.
    lanes<S> distances{};
    lane_mask hits = 0;

    VICINITY_INLINE void test(std::size_t place) { hits = squares_at_most(distances, limit) & allowed[place]; }

    /// Where lanes cannot be permuted, it lists places, which are turned into labels afterward.
    VICINITY_INLINE void list_hits([[maybe_unused]] const std::uint32_t* labels, std::size_t place) {
        if constexpr (can_permute) {
            end = append_chosen(end, hits, labels + place);
        } else {
            end = append_positions(end, hits, narrow(place));
        }
    }
};

/// Each candidate is loaded once for all seekers. Hits are listed a step late, so that nothing waits for them.
template <class Metric, class Arrays, class... Seekers>
VICINITY_INLINE void scan_block(const Metric& metric, const Arrays& candidates, std::size_t place, std::size_t size,
                                Seekers&... each) {
    const auto first = load_points(candidates, place);
    ((each.distances = metric(each.center, first)), ...);
    (each.test(place), ...);
    for (place += lane_count; place < size; place += lane_count) {
        const auto points = load_points(candidates, place);
        ((each.distances = metric(each.center, points)), ...);
        (each.list_hits(candidates.indices, place - lane_count), ...);
        (each.test(place), ...);
    }
    (each.list_hits(candidates.indices, place - lane_count), ...);
}

/// Points are searched two at a time, and neither list's length is known beforehand. So the even lists follow each
/// other in one half of the storage, and the odd ones in the other.
template <scalar S, std::size_t N>
class neighbor_lists {
public:
    static constexpr std::uint32_t most_lists = 32;

    /// This many elements past the end of any list may be read.
    static constexpr std::size_t overrun = 32;

    explicit neighbor_lists(memory* resource) noexcept : hits_(resource), masks_(resource) {}
    [[nodiscard]] std::size_t bytes() const noexcept { return hits_.bytes() + masks_.bytes(); }

    /// Lists the labels of the neighbors of a group's points, from the slot `first` on, until the storage is full.
    /// Returns how many lists it has made, which last until the next search.
    VICINITY_INLINE std::uint32_t search(const pass_plan<S, N>& plan, const candidate_block<S, N>& block,
                                         slot_range group, std::uint32_t first, own_place_rule rule) {
        const std::uint32_t own_place = block.own_place() == none ? none : block.own_place() + (first - group.begin);
        const slot_range slots{first, lesser(group.end, first + most_lists)};
        if (!block.meets_seam()) return search_by(direct_metric{}, plan, block, slots, own_place, rule);
        return search_by(wrapped_metric<S, N>{broadcast(plan.to->space.period())}, plan, block, slots, own_place, rule);
    }

    [[nodiscard]] VICINITY_INLINE std::uint32_t* const* begins() const noexcept { return bounds_; }
    [[nodiscard]] VICINITY_INLINE std::uint32_t* const* ends() const noexcept { return bounds_ + 2; }

private:
    /// Each half has room for this many hits, and then for a list that takes the whole block.
    static constexpr std::size_t room = 512;

    template <class Metric>
    VICINITY_NOINLINE std::uint32_t search_by(const Metric metric, const pass_plan<S, N>& plan,
                                              const candidate_block<S, N>& block, slot_range slots,
                                              std::uint32_t own_place, own_place_rule rule) {
        const std::size_t size = block.size();
        const std::size_t half = room + size + overrun;
        hits_.resize(2 * half);
        // Points that are not in the block all stand just before it.
        const bool is_in_block = own_place != none;
        const lane_mask* const allowed =
            masks_.for_point_at(is_in_block ? static_cast<std::ptrdiff_t>(own_place) : -2, rule, size);
        const bool skips_earlier = is_in_block && rule == own_place_rule::only_later;
        const std::size_t first_place = skips_earlier ? own_place - own_place % lane_count : 0;

        const auto candidates = block.candidates();
        const std::uint32_t most = slots.size();
        const S* const centers = plan.from->coordinates.data() + slots.begin;
        const std::size_t stride = plan.from->stride();
        set_limits(plan, slots);
        const auto seeker_for = [&](std::size_t list, const lane_mask* masks) VICINITY_INLINE_LAMBDA {
            return block_seeker<S, N>{broadcast(read_point<N>(centers + list, stride)), lanes<S>::all(limits_[list]),
                                      masks, bounds_[list]};
        };

        bounds_[0] = hits_.data();
        bounds_[1] = hits_.data() + half;
        std::size_t count = 0;
        while (count < most && (count % 2 != 0 || has_room_for(count))) {
            const lane_mask* const masks = is_in_block ? allowed - count : allowed;
            block_seeker<S, N> one = seeker_for(count, masks);
            // Across a seam the arithmetic outweighs the loads that two could share.
            if constexpr (std::same_as<Metric, direct_metric>) {
                if (count + 1 != most) {
                    block_seeker<S, N> next = seeker_for(count + 1, masks - 1);
                    scan_block(metric, candidates, first_place, size, one, next);
                    bounds_[count + 2] = one.end;
                    bounds_[count + 3] = next.end;
                    count += 2;
                    continue;
                }
            }
            scan_block(metric, candidates, first_place, size, one);
            bounds_[count++ + 2] = one.end;
        }
        if constexpr (!can_permute) {
            look_up_labels(bounds_[0], bounds_[count + count % 2], candidates.indices);
            look_up_labels(bounds_[1], bounds_[count + 1 - count % 2], candidates.indices);
        }
        return narrow(count);
    }

    VICINITY_INLINE void set_limits(const pass_plan<S, N>& plan, slot_range slots) noexcept {
        if (plan.radii != nullptr) {
            for (std::uint32_t i = 0; i < slots.size(); ++i)
                limits_[i] = radius_squared(plan.reach_of(slots.begin + i));
        } else {
            const lanes<S> common = lanes<S>::all(radius_squared(plan.typical_reach()));
            VICINITY_UNROLL
            for (std::uint32_t i = 0; i < most_lists; i += lane_count) common.store(limits_ + i);
        }
    }

    /// Whether this even list and the next could each take the whole block.
    [[nodiscard]] VICINITY_INLINE bool has_room_for(std::size_t list) const noexcept {
        return bounds_[list] <= bounds_[0] + room && bounds_[list + 1] <= bounds_[1] + room;
    }

    VICINITY_INLINE static void look_up_labels(std::uint32_t* hit, const std::uint32_t* end,
                                               const std::uint32_t* labels) noexcept {
        for (; hit != end; ++hit) *hit = labels[*hit];
    }

    scratch<std::uint32_t> hits_;
    place_masks masks_;
    std::uint32_t* bounds_[most_lists + 2] = {};  // List i ends where list i + 2 begins.
    S limits_[most_lists] = {};                   // Each list's squared radius.
};

}  // namespace vicinity::detail::inline VICINITY_ISA
