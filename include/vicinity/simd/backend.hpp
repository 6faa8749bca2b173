// Chooses the back end at compile time. Define VICINITY_SIMD as scalar, sse2, avx2 or neon to pin one.
#pragma once

#include <vicinity/core/numbers.hpp>

#ifndef VICINITY_SIMD
#if defined(__AVX2__)
#define VICINITY_SIMD avx2
#elif defined(__SSE2__) || (defined(_M_X64) && !defined(_M_ARM64EC)) || (defined(_M_IX86_FP) && _M_IX86_FP >= 2)
#define VICINITY_SIMD sse2
#elif defined(__aarch64__) || defined(_M_ARM64) || defined(_M_ARM64EC)
#define VICINITY_SIMD neon
#else
#define VICINITY_SIMD scalar
#endif
#endif

#define VICINITY_PASTE_NOW(a, b) a##b
#define VICINITY_PASTE(a, b) VICINITY_PASTE_NOW(a, b)
#define VICINITY_QUOTE_NOW(word) #word
#define VICINITY_QUOTE(word) VICINITY_QUOTE_NOW(word)

#define VICINITY_BACKEND_scalar 1
#define VICINITY_BACKEND_sse2 2
#define VICINITY_BACKEND_avx2 3
#define VICINITY_BACKEND_neon 4
#define VICINITY_BACKEND VICINITY_PASTE(VICINITY_BACKEND_, VICINITY_SIMD)

#if VICINITY_BACKEND == 0
#error "VICINITY_SIMD must be scalar, sse2, avx2 or neon"
#elif VICINITY_BACKEND == VICINITY_BACKEND_avx2 && !defined(__AVX2__)
#error "VICINITY_SIMD=avx2 needs -mavx2 or /arch:AVX2"
#endif

// The inline namespace of everything that handles lanes, so that two back ends never share a symbol.
#define VICINITY_KERNELS VICINITY_PASTE(VICINITY_SIMD, _kernels)

namespace vicinity {
/// The back end that this file is compiled for: "scalar", "sse2", "avx2" or "neon". Not inline: files may differ.
[[maybe_unused]] constexpr const char* simd_backend = VICINITY_QUOTE(VICINITY_SIMD);

namespace detail {

/// Every back end works on eight lanes, in as many registers as that takes, so no layout and no order depends on it.
inline constexpr std::uint32_t lane_count = 8;

/// One bit a lane.
using lane_mask = std::uint32_t;

/// For each mask, the numbers of its set bits and how many there are.
struct mask_table {
    alignas(32) std::uint32_t positions[256][lane_count];
    std::uint8_t counts[256];
};

inline constexpr mask_table mask_bits = [] {
    mask_table table{};
    for (std::uint32_t mask = 0; mask < 256; ++mask) {
        for (std::uint32_t lane = 0; lane < lane_count; ++lane) {
            if ((mask >> lane & 1U) != 0) table.positions[mask][table.counts[mask]++] = lane;
        }
    }
    return table;
}();

}  // namespace detail
}  // namespace vicinity
