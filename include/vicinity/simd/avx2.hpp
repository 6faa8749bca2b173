// The back end for builds with -mavx2, -march=native or /arch:AVX2.
#pragma once

#include <vicinity/simd/sse2_quads.hpp>

#if VICINITY_BACKEND == VICINITY_BACKEND_avx2

#include <immintrin.h>

namespace vicinity::detail::inline VICINITY_ISA {

struct float8 {
    static constexpr std::uint32_t width = 8;
    __m256 value;

    VICINITY_INLINE static float8 load(const float* from) { return {_mm256_loadu_ps(from)}; }
    VICINITY_INLINE static float8 all(float value) { return {_mm256_set1_ps(value)}; }
    VICINITY_INLINE void store(float* to) const { _mm256_storeu_ps(to, value); }
    VICINITY_INLINE void store_truncated(std::int32_t* to) const {
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm256_cvttps_epi32(value));
    }

    VICINITY_INLINE friend float8 operator+(float8 a, float8 b) { return {_mm256_add_ps(a.value, b.value)}; }
    VICINITY_INLINE friend float8 operator-(float8 a, float8 b) { return {_mm256_sub_ps(a.value, b.value)}; }
    VICINITY_INLINE friend float8 product(float8 a, float8 b) { return {opaque(_mm256_mul_ps(a.value, b.value))}; }
    VICINITY_INLINE friend float8 lesser(float8 a, float8 b) { return {_mm256_min_ps(b.value, a.value)}; }
    VICINITY_INLINE friend float8 greater(float8 a, float8 b) { return {_mm256_max_ps(b.value, a.value)}; }
    VICINITY_INLINE friend float8 square_root(float8 a) { return {_mm256_sqrt_ps(a.value)}; }
    VICINITY_INLINE friend float8 one_if_less(float8 a, float8 b) {
        return {_mm256_and_ps(_mm256_cmp_ps(a.value, b.value, _CMP_LT_OQ), _mm256_set1_ps(1))};
    }
    VICINITY_INLINE friend float least_lane(float8 a) {
        return least_lane(float4{_mm_min_ps(_mm256_castps256_ps128(a.value), _mm256_extractf128_ps(a.value, 1))});
    }
    VICINITY_INLINE friend float greatest_lane(float8 a) {
        return greatest_lane(float4{_mm_max_ps(_mm256_castps256_ps128(a.value), _mm256_extractf128_ps(a.value, 1))});
    }
    VICINITY_INLINE friend lane_mask at_most(float8 a, float8 b) {
        return static_cast<lane_mask>(_mm256_movemask_ps(_mm256_cmp_ps(a.value, b.value, _CMP_LE_OQ)));
    }
};

struct double4 {
    static constexpr std::uint32_t width = 4;
    __m256d value;

    VICINITY_INLINE static double4 load(const double* from) { return {_mm256_loadu_pd(from)}; }
    VICINITY_INLINE static double4 all(double value) { return {_mm256_set1_pd(value)}; }
    VICINITY_INLINE void store(double* to) const { _mm256_storeu_pd(to, value); }
    VICINITY_INLINE void store_truncated(std::int32_t* to) const {
        _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm256_cvttpd_epi32(value));
    }

    VICINITY_INLINE friend double4 operator+(double4 a, double4 b) { return {_mm256_add_pd(a.value, b.value)}; }
    VICINITY_INLINE friend double4 operator-(double4 a, double4 b) { return {_mm256_sub_pd(a.value, b.value)}; }
    VICINITY_INLINE friend double4 product(double4 a, double4 b) { return {opaque(_mm256_mul_pd(a.value, b.value))}; }
    VICINITY_INLINE friend double4 lesser(double4 a, double4 b) { return {_mm256_min_pd(b.value, a.value)}; }
    VICINITY_INLINE friend double4 greater(double4 a, double4 b) { return {_mm256_max_pd(b.value, a.value)}; }
    VICINITY_INLINE friend double4 square_root(double4 a) { return {_mm256_sqrt_pd(a.value)}; }
    VICINITY_INLINE friend double4 one_if_less(double4 a, double4 b) {
        return {_mm256_and_pd(_mm256_cmp_pd(a.value, b.value, _CMP_LT_OQ), _mm256_set1_pd(1))};
    }
    VICINITY_INLINE friend double least_lane(double4 a) {
        const __m128d two = _mm_min_pd(_mm256_castpd256_pd128(a.value), _mm256_extractf128_pd(a.value, 1));
        return _mm_cvtsd_f64(_mm_min_sd(two, _mm_unpackhi_pd(two, two)));
    }
    VICINITY_INLINE friend double greatest_lane(double4 a) {
        const __m128d two = _mm_max_pd(_mm256_castpd256_pd128(a.value), _mm256_extractf128_pd(a.value, 1));
        return _mm_cvtsd_f64(_mm_max_sd(two, _mm_unpackhi_pd(two, two)));
    }
    VICINITY_INLINE friend lane_mask at_most(double4 a, double4 b) {
        return static_cast<lane_mask>(_mm256_movemask_pd(_mm256_cmp_pd(a.value, b.value, _CMP_LE_OQ)));
    }
};

inline constexpr bool can_permute = true;

VICINITY_INLINE std::uint32_t count_bits(std::uint32_t bits) {
    return static_cast<std::uint32_t>(_mm_popcnt_u32(bits));
}

VICINITY_INLINE __m256i load_row(const std::uint32_t* row) {
    return _mm256_load_si256(reinterpret_cast<const __m256i*>(row));
}

VICINITY_INLINE void write_sums(std::uint32_t* out, const std::uint32_t* row, std::uint32_t base) {
    const __m256i bases = _mm256_set1_epi32(static_cast<int>(base));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), _mm256_add_epi32(bases, load_row(row)));
}

template <class Word>
VICINITY_INLINE void write_chosen(Word* out, lane_mask mask, const Word* values) {
    const __m256i all = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(values));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out),
                        _mm256_permutevar8x32_epi32(all, load_row(mask_bits.positions[mask])));
}

VICINITY_INLINE lane_mask eight_sharing_a_bit(const std::uint32_t* words, std::uint32_t bits) {
    const __m256i shared = _mm256_and_si256(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(words)),
                                            _mm256_set1_epi32(static_cast<int>(bits)));
    return static_cast<lane_mask>(
               _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(shared, _mm256_setzero_si256())))) ^
           255U;
}

/// Squares order as their bits do, and an integer subtraction leaves the floating-point units free.
VICINITY_INLINE lane_mask squares_at_most(float8 a, float8 b) {
    const __m256i above = _mm256_add_epi32(_mm256_castps_si256(b.value), _mm256_set1_epi32(1));
    const __m256i excess = _mm256_sub_epi32(_mm256_castps_si256(a.value), above);
    return static_cast<lane_mask>(_mm256_movemask_ps(_mm256_castsi256_ps(excess)));
}

}  // namespace vicinity::detail::inline VICINITY_ISA

#endif
