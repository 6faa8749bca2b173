// Four lanes of 32 bits, which the SSE2 and AVX2 back ends share.
#pragma once

#include <vicinity/simd/doubled.hpp>

#if VICINITY_BACKEND == VICINITY_BACKEND_sse2 || VICINITY_BACKEND == VICINITY_BACKEND_avx2

#include <emmintrin.h>

namespace vicinity::detail::inline VICINITY_ISA {

struct float4 {
    static constexpr std::uint32_t width = 4;
    __m128 value;

    VICINITY_INLINE static float4 load(const float* from) { return {_mm_loadu_ps(from)}; }
    VICINITY_INLINE static float4 all(float value) { return {_mm_set1_ps(value)}; }
    VICINITY_INLINE void store(float* to) const { _mm_storeu_ps(to, value); }
    VICINITY_INLINE void store_truncated(std::int32_t* to) const {
        _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm_cvttps_epi32(value));
    }

    VICINITY_INLINE friend float4 operator+(float4 a, float4 b) { return {_mm_add_ps(a.value, b.value)}; }
    VICINITY_INLINE friend float4 operator-(float4 a, float4 b) { return {_mm_sub_ps(a.value, b.value)}; }
    VICINITY_INLINE friend float4 product(float4 a, float4 b) { return {opaque(_mm_mul_ps(a.value, b.value))}; }
    VICINITY_INLINE friend float4 lesser(float4 a, float4 b) { return {_mm_min_ps(b.value, a.value)}; }
    VICINITY_INLINE friend float4 greater(float4 a, float4 b) { return {_mm_max_ps(b.value, a.value)}; }
    VICINITY_INLINE friend float4 square_root(float4 a) { return {_mm_sqrt_ps(a.value)}; }
    VICINITY_INLINE friend float4 one_if_less(float4 a, float4 b) {
        return {_mm_and_ps(_mm_cmplt_ps(a.value, b.value), _mm_set1_ps(1))};
    }
    VICINITY_INLINE friend float least_lane(float4 a) {
        const __m128 two = _mm_min_ps(a.value, _mm_movehl_ps(a.value, a.value));
        return _mm_cvtss_f32(_mm_min_ss(two, _mm_shuffle_ps(two, two, 1)));
    }
    VICINITY_INLINE friend float greatest_lane(float4 a) {
        const __m128 two = _mm_max_ps(a.value, _mm_movehl_ps(a.value, a.value));
        return _mm_cvtss_f32(_mm_max_ss(two, _mm_shuffle_ps(two, two, 1)));
    }
    VICINITY_INLINE friend lane_mask at_most(float4 a, float4 b) {
        return static_cast<lane_mask>(_mm_movemask_ps(_mm_cmple_ps(a.value, b.value)));
    }

    // Packing two results first saves a trip to the integer registers.
    VICINITY_INLINE static lane_mask both_at_most(float4 a_low, float4 a_high, float4 b_low, float4 b_high) {
        const __m128i words = _mm_packs_epi32(_mm_castps_si128(_mm_cmple_ps(a_low.value, b_low.value)),
                                              _mm_castps_si128(_mm_cmple_ps(a_high.value, b_high.value)));
        return static_cast<lane_mask>(_mm_movemask_epi8(_mm_packs_epi16(words, _mm_setzero_si128())));
    }
};

VICINITY_INLINE lane_mask four_sharing_a_bit(const std::uint32_t* words, std::uint32_t bits) {
    const __m128i shared =
        _mm_and_si128(_mm_loadu_si128(reinterpret_cast<const __m128i*>(words)), _mm_set1_epi32(static_cast<int>(bits)));
    return static_cast<lane_mask>(_mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(shared, _mm_setzero_si128())))) ^
           15U;
}

}  // namespace vicinity::detail::inline VICINITY_ISA

#endif
