// The back end for any processor, and the plain statement of what the others do.
#pragma once

#include <vicinity/simd/doubled.hpp>
#include <vicinity/simd/square_root.hpp>

#if VICINITY_BACKEND == VICINITY_BACKEND_scalar

namespace vicinity::detail::inline VICINITY_ISA {

template <class S>
struct one_lane {
    static constexpr std::uint32_t width = 1;
    S value;

    VICINITY_INLINE static one_lane load(const S* from) { return {*from}; }
    VICINITY_INLINE static one_lane all(S value) { return {value}; }
    VICINITY_INLINE void store(S* to) const { *to = value; }
    VICINITY_INLINE void store_truncated(std::int32_t* to) const { *to = static_cast<std::int32_t>(value); }

    VICINITY_INLINE friend one_lane operator+(one_lane a, one_lane b) { return {a.value + b.value}; }
    VICINITY_INLINE friend one_lane operator-(one_lane a, one_lane b) { return {a.value - b.value}; }
    VICINITY_INLINE friend one_lane product(one_lane a, one_lane b) { return {opaque(a.value * b.value)}; }
    VICINITY_INLINE friend one_lane lesser(one_lane a, one_lane b) { return b.value < a.value ? b : a; }
    VICINITY_INLINE friend one_lane greater(one_lane a, one_lane b) { return a.value < b.value ? b : a; }
    VICINITY_INLINE friend one_lane square_root(one_lane a) { return {square_root(a.value)}; }
    VICINITY_INLINE friend one_lane one_if_less(one_lane a, one_lane b) { return {a.value < b.value ? S{1} : S{0}}; }
    VICINITY_INLINE friend S least_lane(one_lane a) { return a.value; }
    VICINITY_INLINE friend S greatest_lane(one_lane a) { return a.value; }
    VICINITY_INLINE friend lane_mask at_most(one_lane a, one_lane b) { return a.value <= b.value ? 1 : 0; }
};

using float4 = doubled<doubled<one_lane<float>>>;
using double4 = doubled<doubled<one_lane<double>>>;
using float8 = doubled<float4>;

inline constexpr bool can_permute = false;

/// The lanes whose word has any of the bits.
VICINITY_INLINE lane_mask four_sharing_a_bit(const std::uint32_t* words, std::uint32_t bits) {
    lane_mask sharing = 0;
    for (std::uint32_t i = 0; i < 4; ++i) sharing |= static_cast<lane_mask>((words[i] & bits) != 0) << i;
    return sharing;
}

VICINITY_INLINE void write_sums(std::uint32_t* out, const std::uint32_t* row, std::uint32_t base) {
    for (std::uint32_t i = 0; i < lane_count; ++i) out[i] = base + row[i];
}

}  // namespace vicinity::detail::inline VICINITY_ISA

#endif
