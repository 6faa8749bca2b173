// Sorts a few numbers by counting: a number's place is how many are less. That mispredicts no branch.
#pragma once

#include <vicinity/simd/lanes.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

inline constexpr std::size_t most_to_rank = 64;

/// Writes each key's place in rising order, or returns false if two are equal. It overwrites the eight elements after
/// the keys.
template <scalar S>
VICINITY_NOINLINE bool rank_by_counting(S* keys, std::size_t count, std::uint8_t* places) noexcept {
    VICINITY_ASSERT(count != 0 && count <= most_to_rank);
    lanes<S>::all(unlimited<S>).store(keys + count);
    std::uint64_t taken = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const lanes<S> own = lanes<S>::all(keys[i]);
        std::uint32_t no_less = 0;
        for (std::size_t j = 0; j < count; j += lane_count) no_less += lanes_in(at_most(own, lanes<S>::load(keys + j)));
        const std::size_t place = (count + lane_count - 1) / lane_count * lane_count - no_less;
        places[i] = static_cast<std::uint8_t>(place);
        taken |= std::uint64_t{1} << place;
    }
    return taken == ~std::uint64_t{0} >> (most_to_rank - count);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
