// The back end for WebAssembly that is built with -msimd128.
#pragma once

#include <vicinity/simd/doubled.hpp>

#if VICINITY_BACKEND == VICINITY_BACKEND_simd128

#include <wasm_simd128.h>

namespace vicinity::detail::inline VICINITY_ISA {

// `pmin` and `pmax` are defined as `lesser` and `greater` are, and take one instruction on x86, where `min` and `max`
// take many.
struct float4 {
    static constexpr std::uint32_t width = 4;
    v128_t value;

    VICINITY_INLINE static float4 load(const float* from) { return {wasm_v128_load(from)}; }
    VICINITY_INLINE static float4 all(float value) { return {wasm_f32x4_splat(value)}; }
    VICINITY_INLINE void store(float* to) const { wasm_v128_store(to, value); }
    VICINITY_INLINE void store_truncated(std::int32_t* to) const {
        wasm_v128_store(to, wasm_i32x4_trunc_sat_f32x4(value));
    }

    VICINITY_INLINE friend float4 operator+(float4 a, float4 b) { return {wasm_f32x4_add(a.value, b.value)}; }
    VICINITY_INLINE friend float4 operator-(float4 a, float4 b) { return {wasm_f32x4_sub(a.value, b.value)}; }
    VICINITY_INLINE friend float4 product(float4 a, float4 b) { return {opaque(wasm_f32x4_mul(a.value, b.value))}; }
    VICINITY_INLINE friend float4 lesser(float4 a, float4 b) { return {wasm_f32x4_pmin(a.value, b.value)}; }
    VICINITY_INLINE friend float4 greater(float4 a, float4 b) { return {wasm_f32x4_pmax(a.value, b.value)}; }
    VICINITY_INLINE friend float4 square_root(float4 a) { return {wasm_f32x4_sqrt(a.value)}; }
    VICINITY_INLINE friend float4 one_if_less(float4 a, float4 b) {
        return {wasm_v128_and(wasm_f32x4_lt(a.value, b.value), wasm_f32x4_splat(1))};
    }
    VICINITY_INLINE friend float least_lane(float4 a) {
        const v128_t two = wasm_f32x4_pmin(a.value, wasm_i32x4_shuffle(a.value, a.value, 2, 3, 2, 3));
        return lesser(wasm_f32x4_extract_lane(two, 0), wasm_f32x4_extract_lane(two, 1));
    }
    VICINITY_INLINE friend float greatest_lane(float4 a) {
        const v128_t two = wasm_f32x4_pmax(a.value, wasm_i32x4_shuffle(a.value, a.value, 2, 3, 2, 3));
        return greater(wasm_f32x4_extract_lane(two, 0), wasm_f32x4_extract_lane(two, 1));
    }
    VICINITY_INLINE friend lane_mask at_most(float4 a, float4 b) {
        return wasm_i32x4_bitmask(wasm_f32x4_le(a.value, b.value));
    }

    VICINITY_INLINE static lane_mask both_at_most(float4 a_low, float4 a_high, float4 b_low, float4 b_high) {
        const v128_t low = wasm_f32x4_le(a_low.value, b_low.value);
        const v128_t high = wasm_f32x4_le(a_high.value, b_high.value);
        return wasm_i16x8_bitmask(wasm_i16x8_narrow_i32x4(low, high));
    }
};

struct double2 {
    static constexpr std::uint32_t width = 2;
    v128_t value;

    VICINITY_INLINE static double2 load(const double* from) { return {wasm_v128_load(from)}; }
    VICINITY_INLINE static double2 all(double value) { return {wasm_f64x2_splat(value)}; }
    VICINITY_INLINE void store(double* to) const { wasm_v128_store(to, value); }
    VICINITY_INLINE void store_truncated(std::int32_t* to) const {
        wasm_v128_store64_lane(to, wasm_i32x4_trunc_sat_f64x2_zero(value), 0);
    }

    VICINITY_INLINE friend double2 operator+(double2 a, double2 b) { return {wasm_f64x2_add(a.value, b.value)}; }
    VICINITY_INLINE friend double2 operator-(double2 a, double2 b) { return {wasm_f64x2_sub(a.value, b.value)}; }
    VICINITY_INLINE friend double2 product(double2 a, double2 b) { return {opaque(wasm_f64x2_mul(a.value, b.value))}; }
    VICINITY_INLINE friend double2 lesser(double2 a, double2 b) { return {wasm_f64x2_pmin(a.value, b.value)}; }
    VICINITY_INLINE friend double2 greater(double2 a, double2 b) { return {wasm_f64x2_pmax(a.value, b.value)}; }
    VICINITY_INLINE friend double2 square_root(double2 a) { return {wasm_f64x2_sqrt(a.value)}; }
    VICINITY_INLINE friend double2 one_if_less(double2 a, double2 b) {
        return {wasm_v128_and(wasm_f64x2_lt(a.value, b.value), wasm_f64x2_splat(1))};
    }
    VICINITY_INLINE friend double least_lane(double2 a) {
        return lesser(wasm_f64x2_extract_lane(a.value, 0), wasm_f64x2_extract_lane(a.value, 1));
    }
    VICINITY_INLINE friend double greatest_lane(double2 a) {
        return greater(wasm_f64x2_extract_lane(a.value, 0), wasm_f64x2_extract_lane(a.value, 1));
    }

    VICINITY_INLINE static lane_mask both_at_most(double2 a_low, double2 a_high, double2 b_low, double2 b_high) {
        const v128_t low = wasm_f64x2_le(a_low.value, b_low.value);
        const v128_t high = wasm_f64x2_le(a_high.value, b_high.value);
        return wasm_i32x4_bitmask(wasm_i32x4_shuffle(low, high, 0, 2, 4, 6));
    }
};

using double4 = doubled<double2>;
using float8 = doubled<float4>;

inline constexpr bool can_permute = false;

VICINITY_INLINE lane_mask four_sharing_a_bit(const std::uint32_t* words, std::uint32_t bits) {
    const v128_t shared = wasm_v128_and(wasm_v128_load(words), wasm_u32x4_splat(bits));
    return wasm_i32x4_bitmask(wasm_i32x4_ne(shared, wasm_u32x4_splat(0)));
}

VICINITY_INLINE void write_sums(std::uint32_t* out, const std::uint32_t* row, std::uint32_t base) {
    wasm_v128_store(out, wasm_i32x4_add(wasm_u32x4_splat(base), wasm_v128_load(row)));
    wasm_v128_store(out + 4, wasm_i32x4_add(wasm_u32x4_splat(base), wasm_v128_load(row + 4)));
}

}  // namespace vicinity::detail::inline VICINITY_ISA

#endif
