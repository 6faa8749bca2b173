// Sorting and selecting ranks. A survey has a few dozen at most, in no pattern, so the general algorithms would spend
// their time on mispredicted branches. Each has a quicker way for the usual case, and they take the rest.
#pragma once

#include <vicinity/containers/compact_sort.hpp>
#include <vicinity/interest/storage/records.hpp>
#include <vicinity/simd/ranking.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Sorts a few whose measures alone decide, by counting. Returns false, with no change, for any others.
template <scalar S>
VICINITY_NOINLINE bool try_to_sort_by_measure(slice<view_rank<S>> ranks) noexcept {
    if (ranks.size() > most_to_rank) return false;
    alignas(view_rank<S>) std::byte given[most_to_rank][sizeof(view_rank<S>)];
    S measures[most_to_rank + lane_count];
    int other_priorities = 0;
    for (std::size_t i = 0; i < ranks.size(); ++i) {
        std::memcpy(given[i], &ranks[i], sizeof *given);
        measures[i] = ranks[i].measure;
        other_priorities |= ranks[i].priority ^ ranks[0].priority;
    }
    std::uint8_t places[most_to_rank];
    if (other_priorities != 0 || !rank_by_counting(measures, ranks.size(), places)) return false;
    for (std::size_t i = 0; i < ranks.size(); ++i) std::memcpy(&ranks[places[i]], given[i], sizeof *given);
    return true;
}

template <scalar S>
VICINITY_NOINLINE void sort_ranks(slice<view_rank<S>> ranks) noexcept {
    constexpr std::size_t fewest_to_count = 5;
    if (ranks.size() < fewest_to_count || !try_to_sort_by_measure(ranks))
        quicksort(ranks.begin(), ranks.end(), is_less{});
}

/// Puts the best `count` first, and the worst of those last among them.
template <scalar S>
VICINITY_NOINLINE void select_best(view_rank<S>* begin, view_rank<S>* end, std::size_t count) noexcept {
    VICINITY_ASSERT(count <= static_cast<std::size_t>(end - begin));
    if (count == 0) return;
    view_rank<S>* const last_kept = begin + (count - 1);
    if (end - last_kept > 3) {
        if (!try_to_sort_by_measure<S>({begin, end})) quickselect(begin, last_kept, end, is_less{});
        return;
    }
    // Mostly just one or two are too many. A scan for each of those mispredicts few branches.
    for (; end != last_kept; --end) {
        view_rank<S>* worst = begin;
        for (view_rank<S>* each = begin + 1; each != end; ++each) {
            const bool is_plainly_better = (each->priority >= worst->priority) & (each->measure < worst->measure);
            if (!is_plainly_better && *worst < *each) [[unlikely]]
                worst = each;
        }
        std::swap(*worst, end[-1]);
    }
}

}  // namespace vicinity::detail::inline VICINITY_ISA
