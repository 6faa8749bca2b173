// The k nearest of the bodies that one search has met. Grids and trees both keep theirs so.
#pragma once

#include <vicinity/containers/compact_sort.hpp>
#include <vicinity/containers/scratch.hpp>
#include <vicinity/core/function_ref.hpp>
#include <vicinity/simd/ranking.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A body's *rank* is its squared distance. Equal ranks are ordered by id, so no result depends on the order in which a
/// search meets the bodies.
template <scalar S>
struct ranked_body {
    /// More than the relative error of a distance, as it is ranked.
    static constexpr S doubt = 32 * epsilon<S>;

    S distance_squared;
    std::uint32_t id;

    VICINITY_INLINE friend bool operator<(const ranked_body& a, const ranked_body& b) noexcept {
        return a.distance_squared != b.distance_squared ? a.distance_squared < b.distance_squared : a.id < b.id;
    }
};

/// Sorts at least the first `kept` of a list that is not empty.
template <scalar S>
VICINITY_NOINLINE void put_nearest_first(ranked_body<S>* list, std::size_t size, std::size_t kept) noexcept {
    if (size > most_to_rank) return partial_quicksort(list, list, list + kept, list + size, is_less{});
    S ranks[most_to_rank + lane_count];
    std::uint32_t ids[most_to_rank];
    std::uint32_t places[most_to_rank];
    for (std::size_t i = 0; i < size; ++i) {
        ranks[i] = list[i].distance_squared;
        ids[i] = list[i].id;
    }
    if (rank_by_counting(ranks, size, places)) {
        for (std::size_t i = 0; i < size; ++i) list[places[i]] = {ranks[i], ids[i]};
        return;
    }
    // Ties are common: on a lattice, and among bodies that overlap. Only they are left to be sorted.
    std::uint8_t tied[most_to_rank] = {};
    for (std::size_t i = 0; i < size; ++i) list[places[i] + tied[places[i]]++] = {ranks[i], ids[i]};
    for (std::size_t first = 0; first < kept; first += tied[first]) {
        const std::size_t end = first + tied[first];
        if (tied[first] > 1)
            partial_quicksort(list + first, list + first, list + lesser(end, kept), list + end, is_less{});
    }
}

/// The ranks of some packets of bodies. What is not wanted has an `unlimited` one.
template <scalar S>
struct ranked_packets {
    static constexpr std::uint32_t capacity = 24;

    /// The ranks are left to be set.
    VICINITY_INLINE ranked_packets(const std::uint32_t* ids_by_slot, slice<const std::uint32_t> slots) noexcept
        : ids(ids_by_slot), first_slots(slots) {}

    [[nodiscard]] VICINITY_INLINE std::size_t size() const noexcept { return first_slots.size(); }

    /// A *place* counts the lanes of all the packets.
    [[nodiscard]] VICINITY_INLINE std::uint32_t slot_at(std::uint32_t place) const noexcept {
        return first_slots[place / lane_count] + place % lane_count;
    }

    [[nodiscard]] VICINITY_INLINE ranked_body<S> body_at(std::uint32_t place) const noexcept {
        return {ranks[place], ids[slot_at(place)]};
    }

    [[nodiscard]] VICINITY_INLINE lanes<S> at(std::size_t packet) const noexcept {
        return lanes<S>::load(ranks + packet * lane_count);
    }
    VICINITY_INLINE void set(std::size_t packet, const lanes<S>& own) noexcept {
        own.store(ranks + packet * lane_count);
    }

    const std::uint32_t* ids;
    slice<const std::uint32_t> first_slots;
    S ranks[capacity * lane_count];
};

/// Candidates are appended, and now and then cut back to the best k, which shrinks the cutoff.
template <scalar S>
class nearest_set {
public:
    /// `accepts` takes an id, and may be empty.
    nearest_set(std::size_t k, function_ref<bool(std::uint32_t)> accepts, memory* resource) noexcept
        : list_(resource), accepts_(accepts), k_(k) {}

    void restart(S cutoff) noexcept {
        list_.clear();
        settled_ = 0;
        cutoff_ = cutoff;
    }

    /// No body of a greater rank can be among the k.
    [[nodiscard]] S cutoff() const noexcept { return cutoff_; }
    [[nodiscard]] lane_mask within_cutoff(const lanes<S>& ranks) const noexcept {
        return at_most(ranks, lanes<S>::all(cutoff_));
    }

    VICINITY_NOINLINE void offer(const ranked_packets<S>& packets) {
        lanes<S> least = packets.at(0);
        for (std::size_t i = 1; i < packets.size(); ++i) least = lesser(least, packets.at(i));
        if (within_cutoff(least) == 0) return;

        // The least of each lane are eight different bodies, so they bound the kth with no ranking.
        const S bound = k_ > lane_count ? cutoff_ : lesser(cutoff_, k_ == 1 ? least_lane(least) : greatest_lane(least));
        if (!accepts_) cutoff_ = bound;
        take(packets, -1, bound);
        if (!accepts_) return;
        tighten();  // If the filter took the nearest, it is spared the others.
        if (bound < cutoff_) take(packets, bound, cutoff_);
    }

    /// Tightens the cutoff if enough has come in since the last time to pay for it.
    VICINITY_INLINE void tighten() {
        if (list_.size() >= k_ && list_.size() - settled_ >= k_) keep_best();
    }

    /// The best k or fewer, nearest first.
    VICINITY_INLINE slice<const ranked_body<S>> finish() {
        if (list_.size() != settled_) keep_best();
        return {list_.begin(), list_.size()};
    }

private:
    /// Lists the bodies whose ranks are above `floor` and up to `limit`.
    VICINITY_INLINE void take(const ranked_packets<S>& packets, S floor, S limit) {
        std::uint32_t places[(ranked_packets<S>::capacity + 1) * lane_count];
        std::uint32_t* end = places;
        for (std::uint32_t i = 0; i < packets.size(); ++i)
            end = append_positions(end, at_most(packets.at(i), lanes<S>::all(limit)), i * lane_count);
        for (const std::uint32_t place : slice(places, end)) {
            const ranked_body<S> each = packets.body_at(place);
            if (accepts_ && (each.distance_squared <= floor || each.distance_squared > cutoff_ || !accepts_(each.id)))
                continue;
            list_.push_back(each);
            if (list_.size() >= most_to_rank || (accepts_ && k_ == 1)) tighten();
        }
    }

    VICINITY_INLINE void keep_best() {
        settled_ = lesser(k_, list_.size());
        if (k_ == 1) {
            list_[0] = *std::min_element(list_.begin(), list_.end());
        } else {
            put_nearest_first(list_.begin(), list_.size(), settled_);
        }
        list_.resize(settled_);
        if (settled_ == k_) cutoff_ = lesser(cutoff_, list_.back().distance_squared);
    }

    local_buffer<ranked_body<S>, 256> list_;
    function_ref<bool(std::uint32_t)> accepts_;
    std::size_t k_;
    std::size_t settled_ = 0;  // So many are in order.
    S cutoff_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
