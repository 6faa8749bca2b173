// The back end that every 64-bit Arm processor has.
#pragma once

#include <vicinity/simd/doubled.hpp>

#if VICINITY_BACKEND == VICINITY_BACKEND_neon

#include <arm_neon.h>

namespace vicinity::detail::inline VICINITY_ISA {

/// NEON cannot gather sign bits, so each lane keeps its own bit and the lanes are summed.
VICINITY_INLINE uint32x4_t lane_bits(uint32x4_t comparison, std::uint32_t first_lane) {
    static constexpr std::uint32_t bits[lane_count] = {1, 2, 4, 8, 16, 32, 64, 128};
    return vandq_u32(comparison, vld1q_u32(bits + first_lane));
}

struct float4 {
    static constexpr std::uint32_t width = 4;
    float32x4_t value;

    VICINITY_INLINE static float4 load(const float* from) { return {vld1q_f32(from)}; }
    VICINITY_INLINE static float4 all(float value) { return {vdupq_n_f32(value)}; }
    VICINITY_INLINE void store(float* to) const { vst1q_f32(to, value); }
    VICINITY_INLINE void store_truncated(std::int32_t* to) const { vst1q_s32(to, vcvtq_s32_f32(value)); }

    VICINITY_INLINE friend float4 operator+(float4 a, float4 b) { return {vaddq_f32(a.value, b.value)}; }
    VICINITY_INLINE friend float4 operator-(float4 a, float4 b) { return {vsubq_f32(a.value, b.value)}; }
    VICINITY_INLINE friend float4 product(float4 a, float4 b) { return {opaque(vmulq_f32(a.value, b.value))}; }
    VICINITY_INLINE friend float4 lesser(float4 a, float4 b) { return {vminq_f32(a.value, b.value)}; }
    VICINITY_INLINE friend float4 greater(float4 a, float4 b) { return {vmaxq_f32(a.value, b.value)}; }
    VICINITY_INLINE friend float4 square_root(float4 a) { return {vsqrtq_f32(a.value)}; }
    VICINITY_INLINE friend float4 one_if_less(float4 a, float4 b) {
        return {vbslq_f32(vcltq_f32(a.value, b.value), vdupq_n_f32(1), vdupq_n_f32(0))};
    }
    VICINITY_INLINE friend float least_lane(float4 a) { return vminvq_f32(a.value); }
    VICINITY_INLINE friend float greatest_lane(float4 a) { return vmaxvq_f32(a.value); }
    VICINITY_INLINE friend lane_mask at_most(float4 a, float4 b) {
        return vaddvq_u32(lane_bits(vcleq_f32(a.value, b.value), 0));
    }

    VICINITY_INLINE static lane_mask both_at_most(float4 a_low, float4 a_high, float4 b_low, float4 b_high) {
        return vaddvq_u32(vorrq_u32(lane_bits(vcleq_f32(a_low.value, b_low.value), 0),
                                    lane_bits(vcleq_f32(a_high.value, b_high.value), width)));
    }
};

struct double2 {
    static constexpr std::uint32_t width = 2;
    float64x2_t value;

    VICINITY_INLINE static double2 load(const double* from) { return {vld1q_f64(from)}; }
    VICINITY_INLINE static double2 all(double value) { return {vdupq_n_f64(value)}; }
    VICINITY_INLINE void store(double* to) const { vst1q_f64(to, value); }
    VICINITY_INLINE void store_truncated(std::int32_t* to) const { vst1_s32(to, vmovn_s64(vcvtq_s64_f64(value))); }

    VICINITY_INLINE friend double2 operator+(double2 a, double2 b) { return {vaddq_f64(a.value, b.value)}; }
    VICINITY_INLINE friend double2 operator-(double2 a, double2 b) { return {vsubq_f64(a.value, b.value)}; }
    VICINITY_INLINE friend double2 product(double2 a, double2 b) { return {opaque(vmulq_f64(a.value, b.value))}; }
    VICINITY_INLINE friend double2 lesser(double2 a, double2 b) { return {vminq_f64(a.value, b.value)}; }
    VICINITY_INLINE friend double2 greater(double2 a, double2 b) { return {vmaxq_f64(a.value, b.value)}; }
    VICINITY_INLINE friend double2 square_root(double2 a) { return {vsqrtq_f64(a.value)}; }
    VICINITY_INLINE friend double2 one_if_less(double2 a, double2 b) {
        return {vbslq_f64(vcltq_f64(a.value, b.value), vdupq_n_f64(1), vdupq_n_f64(0))};
    }
    VICINITY_INLINE friend double least_lane(double2 a) { return vminvq_f64(a.value); }
    VICINITY_INLINE friend double greatest_lane(double2 a) { return vmaxvq_f64(a.value); }

    VICINITY_INLINE static lane_mask both_at_most(double2 a_low, double2 a_high, double2 b_low, double2 b_high) {
        const uint32x2_t low = vmovn_u64(vcleq_f64(a_low.value, b_low.value));
        const uint32x2_t high = vmovn_u64(vcleq_f64(a_high.value, b_high.value));
        return vaddvq_u32(lane_bits(vcombine_u32(low, high), 0));
    }
};

using double4 = doubled<double2>;
using float8 = doubled<float4>;

inline constexpr bool can_permute = false;

VICINITY_INLINE lane_mask four_sharing_a_bit(const std::uint32_t* words, std::uint32_t bits) {
    return vaddvq_u32(lane_bits(vtstq_u32(vld1q_u32(words), vdupq_n_u32(bits)), 0));
}

VICINITY_INLINE void write_sums(std::uint32_t* out, const std::uint32_t* row, std::uint32_t base) {
    vst1q_u32(out, vaddq_u32(vdupq_n_u32(base), vld1q_u32(row)));
    vst1q_u32(out + 4, vaddq_u32(vdupq_n_u32(base), vld1q_u32(row + 4)));
}

}  // namespace vicinity::detail::inline VICINITY_ISA

#endif
