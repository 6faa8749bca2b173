// Sorts a few numbers by counting: a number's place is how many are less. That mispredicts no branch.
#pragma once

#include <vicinity/simd/lanes.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

inline constexpr std::size_t most_to_rank = 64;

/// Writes how many keys are less than each, which is its place in rising order. Returns false if two are equal. It
/// overwrites the eight elements after the keys, and the places up to a whole packet.
template <scalar S>
VICINITY_NOINLINE bool rank_by_counting(S* keys, std::size_t count, std::uint32_t* places) noexcept {
    VICINITY_ASSERT(count != 0 && count <= most_to_rank);
    lanes<S>::all(S{0}).store(keys + count);
    for (std::size_t first = 0; first < count; first += lane_count) {
        const lanes<S> own = lanes<S>::load(keys + first);
        lanes<S> less = lanes<S>::all(S{0});
        for (std::size_t i = 0; i < count; ++i) less = less + one_if_less(lanes<S>::all(keys[i]), own);
        less.store_truncated(reinterpret_cast<std::int32_t*>(places + first));
    }
    // Equal keys share the first of their places, which makes the sum smaller.
    std::size_t sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += places[i];
    return sum == count * (count - 1) / 2;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
