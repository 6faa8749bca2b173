// The version, and the few things that differ between compilers.
#pragma once

#define VICINITY_VERSION_MAJOR 1
#define VICINITY_VERSION_MINOR 2
#define VICINITY_VERSION_PATCH 0
#define VICINITY_VERSION (VICINITY_VERSION_MAJOR * 10000 + VICINITY_VERSION_MINOR * 100 + VICINITY_VERSION_PATCH)

// Checks for misuse on hot paths. No type's layout depends on them.
#ifndef VICINITY_CHECKS
#ifdef NDEBUG
#define VICINITY_CHECKS 0
#else
#define VICINITY_CHECKS 1
#endif
#endif

// Checks of the library's own logic, such as its indices. They are for its tests and fuzzers, and are slow.
#ifndef VICINITY_ASSERTIONS
#define VICINITY_ASSERTIONS 0
#endif

// A variable of which shared libraries have one between them, even if they hide their symbols. DLLs cannot do that.
#if defined(__GNUC__) && !defined(_WIN32) && !defined(__CYGWIN__)
#define VICINITY_PROGRAM_WIDE __attribute__((visibility("default")))
#else
#define VICINITY_PROGRAM_WIDE
#endif

// With GCC and Clang, VICINITY_INLINE holds in unoptimized builds too, which is where game programmers spend their day.
// MSVC ignores it under /Ob0, the default of a Debug build.
#if defined(__GNUC__) || defined(__clang__)
#define VICINITY_GNU 1
#define VICINITY_INLINE __attribute__((always_inline)) inline
#define VICINITY_INLINE_LAMBDA __attribute__((always_inline))
#define VICINITY_NOINLINE __attribute__((noinline))
#define VICINITY_COLD __attribute__((noinline, cold))
#define VICINITY_UNROLL _Pragma("GCC unroll 8")
#ifdef __clang__
#define VICINITY_VECTORIZE
#else
#define VICINITY_VECTORIZE _Pragma("GCC unroll 1")  // GCC unrolls a short loop first, and then cannot.
#endif
// Without the `asm`, GCC takes a function or a loop that only prefetches for one that does nothing, and drops it.
#define VICINITY_PREFETCH(address)   \
    do {                             \
        __builtin_prefetch(address); \
        __asm__ volatile("");        \
    } while (false)
#elif defined(_MSC_VER)
#define VICINITY_GNU 0
#define VICINITY_INLINE __forceinline
#define VICINITY_INLINE_LAMBDA
#define VICINITY_NOINLINE __declspec(noinline)
#define VICINITY_COLD __declspec(noinline)
#define VICINITY_UNROLL
#define VICINITY_VECTORIZE
#if defined(_M_ARM64) || defined(_M_ARM64EC)
#include <intrin.h>
#define VICINITY_PREFETCH(address) __prefetch(address)
#else
#include <xmmintrin.h>
#define VICINITY_PREFETCH(address) _mm_prefetch(reinterpret_cast<const char*>(address), _MM_HINT_T0)
#endif
#else
#define VICINITY_GNU 0
#define VICINITY_INLINE inline
#define VICINITY_INLINE_LAMBDA
#define VICINITY_NOINLINE
#define VICINITY_COLD
#define VICINITY_UNROLL
#define VICINITY_VECTORIZE
#define VICINITY_PREFETCH(address) static_cast<void>(address)
#endif

// For a lambda with many temporaries. Without optimization, each inlined copy of one takes stack of its own.
#ifdef __OPTIMIZE__
#define VICINITY_INLINE_IF_OPTIMIZED VICINITY_INLINE_LAMBDA
#else
#define VICINITY_INLINE_IF_OPTIMIZED
#endif

// Functions between these are compiled as written, even under MSVC's /fp:fast, which Unreal Engine uses.
#if defined(_MSC_VER) && !VICINITY_GNU
#define VICINITY_BEGIN_PRECISE_MATH __pragma(float_control(precise, on, push))
#define VICINITY_END_PRECISE_MATH __pragma(float_control(pop))
#else
#define VICINITY_BEGIN_PRECISE_MATH
#define VICINITY_END_PRECISE_MATH
#endif
