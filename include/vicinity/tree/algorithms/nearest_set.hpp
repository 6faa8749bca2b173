// The k nearest of the items offered.
#pragma once

#include <vicinity/containers/compact_sort.hpp>
#include <vicinity/containers/scratch.hpp>
#include <vicinity/core/flow.hpp>
#include <vicinity/core/function_ref.hpp>
#include <vicinity/simd/ranking.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Candidates are appended with no branch, and now and then cut back to the best k, which shrinks the cutoff. Equal
/// distances are ordered by index, so the result does not depend on the order of the offers.
template <scalar S>
class nearest_set {
public:
    struct item {
        S distance_squared;
        std::uint32_t index;
    };

    /// How many packets `offer_all` takes at a time.
    static constexpr std::size_t most_packets = 24;

    nearest_set(std::size_t k, memory* resource) noexcept
        : distances_(resource), indices_(resource), sorted_(resource), k_(k) {}

    void restart(S cutoff) noexcept {
        size_ = 0;
        settled_ = 0;
        cutoff_ = cutoff;
    }

    /// No item at a greater squared distance can be among the k.
    [[nodiscard]] S cutoff() const noexcept { return cutoff_; }
    [[nodiscard]] lane_mask within_cutoff(lanes<S> distances) const {
        return at_most(distances, lanes<S>::all(cutoff_));
    }

    /// Offers each item of the packets that is within the cutoff, and passes the filter if there is one. `distances[i]`
    /// belongs to `packets[i]`.
    VICINITY_INLINE void offer_all(const lanes<S>* distances, const std::uint32_t* indices,
                                   slice<const std::uint32_t> packets, function_ref<bool(std::uint32_t)> accepts) {
        distances_.resize(size_ + (packets.size() + 1) * lane_count);
        indices_.resize(size_ + packets.size() * lane_count);
        for (std::size_t i = 0; i < packets.size(); ++i) {
            const std::uint32_t* const own = indices + std::size_t{packets[i]} * lane_count;
            if (accepts) make_room();  // A tighter cutoff spares calls of the filter.
            lane_mask mask = within_cutoff(distances[i]);
            for (lane_mask rest = accepts ? mask : 0; rest != 0; rest &= rest - 1) {
                if (!accepts(own[lowest_bit(rest)])) mask &= ~(1U << lowest_bit(rest));
            }
            S all[lane_count];
            distances[i].store(all);
            size_ = append(size_, mask, all, own);
        }
        make_room();
    }

    /// With k at one, this can take the place of `offer_all` for a whole search. The distance is within the cutoff.
    VICINITY_INLINE void offer_as_only(S distance_squared, std::uint32_t index) noexcept {
        const bool is_tie = size_ != 0 && distance_squared == cutoff_;
        sorted_.resize(1);
        sorted_[0] = {distance_squared, is_tie ? lesser(index, sorted_[0].index) : index};
        cutoff_ = distance_squared;
        settled_ = size_ = 1;
    }

    /// Tightens the cutoff if enough has come in since the last time to pay for it.
    VICINITY_INLINE void tighten() {
        if (size_ >= k_ && size_ - settled_ >= k_) keep_best();
    }

    /// Tightens it only if the candidates are about to become too many to rank quickly.
    VICINITY_INLINE void make_room() {
        if (size_ + lane_count > most_to_rank) tighten();
    }

    /// The best k or fewer, nearest first.
    VICINITY_INLINE slice<const item> finish() {
        if (size_ != settled_) keep_best();
        return {sorted_.begin(), size_};
    }

private:
    struct is_nearer {
        VICINITY_INLINE bool operator()(const item& a, const item& b) const noexcept {
            return a.distance_squared != b.distance_squared ? a.distance_squared < b.distance_squared
                                                            : a.index < b.index;
        }
    };

    /// Writes the chosen ones from a place on, and returns the new end.
    VICINITY_INLINE std::size_t append(std::size_t end, lane_mask mask, const S* distances,
                                       const std::uint32_t* indices) noexcept {
        append_chosen(&distances_[end], mask, distances);
        append_chosen(&indices_[end], mask, indices);
        return end + lanes_in(mask);
    }

    VICINITY_NOINLINE void keep_best() {
        sorted_.resize(size_);
        const std::size_t kept = lesser(k_, size_);
        std::uint8_t places[most_to_rank];
        if (size_ <= most_to_rank && rank_by_counting(distances_.begin(), size_, places)) {
            for (std::size_t i = 0; i < size_; ++i) sorted_[places[i]] = {distances_[i], indices_[i]};
        } else {
            for (std::size_t i = 0; i < size_; ++i) sorted_[i] = {distances_[i], indices_[i]};
            partial_quicksort(sorted_.begin(), sorted_.begin(), sorted_.begin() + kept, sorted_.end(), is_nearer{});
        }
        for (std::size_t i = 0; i < kept; ++i) {
            distances_[i] = sorted_[i].distance_squared;
            indices_[i] = sorted_[i].index;
        }
        settled_ = size_ = kept;
        if (kept == k_) cutoff_ = lesser(cutoff_, distances_[kept - 1]);
    }

    /// With a small k, no search needs more.
    static constexpr std::size_t on_stack = most_to_rank + (most_packets + 1) * lane_count;

    local_buffer<S, on_stack> distances_;
    local_buffer<std::uint32_t, on_stack> indices_;
    local_buffer<item, on_stack> sorted_;
    std::size_t k_;
    std::size_t size_ = 0;
    std::size_t settled_ = 0;
    S cutoff_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
