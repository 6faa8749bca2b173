// Eight numbers at once. Lanes have `load`, `all`, `store`, `+`, `-`, `product`, `lesser`, `greater`,
// `square_root` and `at_most`, and so do plain scalars, so each predicate is written once for both. `store_truncated`
// writes them as integers, which they must fit, and `one_if_less` gives ones and zeros. Each back end also has
// `write_sums`, which adds a number to a row of eight words that is aligned to 32 bytes.
#pragma once

#include <vicinity/simd/avx2.hpp>
#include <vicinity/simd/neon.hpp>
#include <vicinity/simd/scalar.hpp>
#include <vicinity/simd/simd128.hpp>
#include <vicinity/simd/sse2.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S>
VICINITY_INLINE lane_mask at_most(S a, S b) {
    return static_cast<lane_mask>(a <= b);
}

/// The first `count` lanes; all of them from eight on.
VICINITY_INLINE lane_mask first_lanes(std::uint32_t count) {
    // On x86, a shift by a variable takes longer than a load.
    static constexpr std::uint8_t masks[lane_count + 1]{0, 1, 3, 7, 15, 31, 63, 127, 255};
    return masks[lesser(count, lane_count)];
}

VICINITY_INLINE std::uint32_t lowest_bit(std::uint32_t bits) {
    return static_cast<std::uint32_t>(std::countr_zero(bits));
}

/// Eight lanes, or four for the children of a quadtree's node.
template <scalar S, std::uint32_t Width = lane_count>
using lanes =
    std::conditional_t<Width == lane_count, std::conditional_t<std::same_as<S, float>, float8, doubled<double4>>,
                       std::conditional_t<std::same_as<S, float>, float4, double4>>;

/// The lanes whose word has any of the bits.
template <std::uint32_t Width = lane_count>
VICINITY_INLINE lane_mask sharing_a_bit(const std::uint32_t* words, std::uint32_t bits) {
    if constexpr (Width == 4) {
        return four_sharing_a_bit(words, bits);
    } else {
#if VICINITY_BACKEND == VICINITY_BACKEND_avx2
        return eight_sharing_a_bit(words, bits);
#else
        return four_sharing_a_bit(words, bits) | four_sharing_a_bit(words + 4, bits) << 4U;
#endif
    }
}

/// Zero in the lanes of a mask, and `unlimited` in the others.
template <scalar S>
VICINITY_INLINE lanes<S> unlimited_outside(lane_mask mask) {
    static constexpr auto table = [] {
        std::array<std::array<S, lane_count>, 256> rows{};
        for (std::uint32_t i = 0; i < 256 * lane_count; ++i) {
            if ((i / lane_count >> i % lane_count & 1U) == 0) rows[i / lane_count][i % lane_count] = unlimited<S>;
        }
        return rows;
    }();
    return lanes<S>::load(table[mask].data());
}

/// `at_most` for numbers whose sign bits are clear, and that are not NaN. A back end may have a quicker overload.
template <class Lanes>
VICINITY_INLINE lane_mask squares_at_most(const Lanes& a, const Lanes& b) {
    return at_most(a, b);
}

VICINITY_INLINE std::uint32_t lanes_in(lane_mask mask) {
#if VICINITY_BACKEND == VICINITY_BACKEND_avx2
    return count_bits(mask);
#else
    return mask_bits.counts[mask];
#endif
}

/// Writes `base + lane` for each lane of the mask, and then `base` until there are eight.
VICINITY_INLINE void write_positions(std::uint32_t* out, lane_mask mask, std::uint32_t base) {
    write_sums(out, mask_bits.positions[mask], base);
}

/// Appends `base + lane` for each lane of the mask, with no branch, and returns the new end. It writes eight
/// elements whatever the mask, so the array needs that much slack.
VICINITY_INLINE std::uint32_t* append_positions(std::uint32_t* out, lane_mask mask, std::uint32_t base) {
    write_positions(out, mask, base);
    return out + lanes_in(mask);
}

/// The same for `values[lane]`. Where `can_permute` is false, appending positions and looking them up is quicker.
template <class T>
VICINITY_INLINE T* append_chosen(T* out, lane_mask mask, const T* values) {
    if constexpr (can_permute && sizeof(T) == sizeof(std::uint32_t)) {
#if VICINITY_BACKEND == VICINITY_BACKEND_avx2
        write_chosen(out, mask, values);
#endif
    } else {
        VICINITY_UNROLL
        for (std::uint32_t i = 0; i < lane_count; ++i) out[i] = values[mask_bits.positions[mask][i]];
    }
    return out + lanes_in(mask);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
