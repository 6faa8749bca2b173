// The back end that every x86-64 processor has.
#pragma once

#include <vicinity/simd/sse2_quads.hpp>

#if VICINITY_BACKEND == VICINITY_BACKEND_sse2

namespace vicinity::detail::inline VICINITY_ISA {

struct double2 {
    static constexpr std::uint32_t width = 2;
    __m128d value;

    VICINITY_INLINE static double2 load(const double* from) { return {_mm_loadu_pd(from)}; }
    VICINITY_INLINE static double2 all(double value) { return {_mm_set1_pd(value)}; }
    VICINITY_INLINE void store(double* to) const { _mm_storeu_pd(to, value); }
    VICINITY_INLINE void store_truncated(std::int32_t* to) const {
        _mm_storel_epi64(reinterpret_cast<__m128i*>(to), _mm_cvttpd_epi32(value));
    }

    VICINITY_INLINE friend double2 operator+(double2 a, double2 b) { return {_mm_add_pd(a.value, b.value)}; }
    VICINITY_INLINE friend double2 operator-(double2 a, double2 b) { return {_mm_sub_pd(a.value, b.value)}; }
    VICINITY_INLINE friend double2 product(double2 a, double2 b) { return {opaque(_mm_mul_pd(a.value, b.value))}; }
    VICINITY_INLINE friend double2 lesser(double2 a, double2 b) { return {_mm_min_pd(b.value, a.value)}; }
    VICINITY_INLINE friend double2 greater(double2 a, double2 b) { return {_mm_max_pd(b.value, a.value)}; }
    VICINITY_INLINE friend double2 square_root(double2 a) { return {_mm_sqrt_pd(a.value)}; }
    VICINITY_INLINE friend double2 one_if_less(double2 a, double2 b) {
        return {_mm_and_pd(_mm_cmplt_pd(a.value, b.value), _mm_set1_pd(1))};
    }
    VICINITY_INLINE friend double least_lane(double2 a) {
        return _mm_cvtsd_f64(_mm_min_sd(a.value, _mm_unpackhi_pd(a.value, a.value)));
    }
    VICINITY_INLINE friend double greatest_lane(double2 a) {
        return _mm_cvtsd_f64(_mm_max_sd(a.value, _mm_unpackhi_pd(a.value, a.value)));
    }

    VICINITY_INLINE static lane_mask both_at_most(double2 a_low, double2 a_high, double2 b_low, double2 b_high) {
        const __m128 low = _mm_castpd_ps(_mm_cmple_pd(a_low.value, b_low.value));
        const __m128 high = _mm_castpd_ps(_mm_cmple_pd(a_high.value, b_high.value));
        return static_cast<lane_mask>(_mm_movemask_ps(_mm_shuffle_ps(low, high, _MM_SHUFFLE(2, 0, 2, 0))));
    }
};

using double4 = doubled<double2>;
using float8 = doubled<float4>;

inline constexpr bool can_permute = false;

VICINITY_INLINE void write_sums(std::uint32_t* out, const std::uint32_t* row, std::uint32_t base) {
    const auto* const halves = reinterpret_cast<const __m128i*>(row);
    const __m128i bases = _mm_set1_epi32(static_cast<int>(base));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out), _mm_add_epi32(bases, _mm_load_si128(halves)));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out + 4), _mm_add_epi32(bases, _mm_load_si128(halves + 1)));
}

}  // namespace vicinity::detail::inline VICINITY_ISA

#endif
