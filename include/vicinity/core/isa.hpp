// What the file being compiled may ask of the processor. Define VICINITY_SIMD as scalar, sse2, avx2, neon or simd128
// to pin the back end.
#pragma once

#ifndef VICINITY_SIMD
#if defined(__wasm_simd128__)  // First: Emscripten can also imitate the others, slowly.
#define VICINITY_SIMD simd128
#elif defined(__AVX2__)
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
#define VICINITY_BACKEND_simd128 5
#define VICINITY_BACKEND VICINITY_PASTE(VICINITY_BACKEND_, VICINITY_SIMD)

#if VICINITY_BACKEND == 0
#error "VICINITY_SIMD must be scalar, sse2, avx2, neon or simd128"
#elif VICINITY_BACKEND == VICINITY_BACKEND_avx2 && !defined(__AVX2__)
#error "VICINITY_SIMD=avx2 needs -mavx2 or /arch:AVX2"
#elif VICINITY_BACKEND == VICINITY_BACKEND_simd128 && !defined(__wasm_simd128__)
#error "VICINITY_SIMD=simd128 needs WebAssembly and -msimd128"
#endif

// The compiler may use these instructions in any function, whatever the back end.
#if defined(__AVX512F__)
#define VICINITY_INSTRUCTIONS _with_avx512
#elif defined(__AVX2__)
#define VICINITY_INSTRUCTIONS _with_avx2
#elif defined(__AVX__)
#define VICINITY_INSTRUCTIONS _with_avx
#elif defined(__SSE4_1__)
#define VICINITY_INSTRUCTIONS _with_sse4
#elif defined(__ARM_FEATURE_SVE)
#define VICINITY_INSTRUCTIONS _with_sve
#else
#define VICINITY_INSTRUCTIONS _plain
#endif

// The linker keeps one copy of each inline function, from any file. If that file was built with -mavx2, the others
// would run AVX2 code too. So all of `detail` is in an inline namespace of this name, and files with different flags
// get different symbols.
#ifndef VICINITY_ISA
#define VICINITY_ISA VICINITY_PASTE(VICINITY_SIMD, VICINITY_INSTRUCTIONS)
#endif

// The copies, moves and destructor that a public type would have anyway, always inlined, so that files share none.
// NOLINTBEGIN(bugprone-macro-parentheses): it is a type.
#define VICINITY_INLINE_SPECIAL_MEMBERS(Type)               \
    VICINITY_INLINE Type(const Type&) = default;            \
    VICINITY_INLINE Type(Type&&) = default;                 \
    VICINITY_INLINE Type& operator=(const Type&) = default; \
    VICINITY_INLINE Type& operator=(Type&&) = default;      \
    VICINITY_INLINE ~Type() = default
// NOLINTEND(bugprone-macro-parentheses)

// Public types must have one name in all files, so that they can pass between them. A public function that is not
// always inlined gets the same name as a tag instead. The MSVC ABI has no tags. There the AVX2 copy of the compiled
// engines, which is always optimized, inlines those functions, so that it has none to share.
#if defined(__GNUC__) || (defined(__clang__) && !defined(_MSC_VER))
#define VICINITY_PER_ISA __attribute__((abi_tag(VICINITY_QUOTE(VICINITY_ISA))))
#elif defined(VICINITY_IS_AVX2_COPY)
#define VICINITY_PER_ISA VICINITY_INLINE
#else
#define VICINITY_PER_ISA
#endif
