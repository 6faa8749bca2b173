// Floating-point arithmetic that gives the same bits under every compiler, and validation that survives -ffast-math.
#pragma once

#include <vicinity/core/result.hpp>

namespace vicinity {

template <class T>
concept scalar = std::same_as<T, float> || std::same_as<T, double>;

/// The largest magnitude of a coordinate. Within it, no squared distance overflows.
template <scalar Scalar>
inline constexpr Scalar coordinate_limit = static_cast<Scalar>(std::same_as<Scalar, float> ? 1e18 : 1e150);

/// A distance that limits nothing. It is finite, so it means the same under -ffast-math.
template <scalar Scalar>
inline constexpr Scalar unlimited = static_cast<Scalar>(std::same_as<Scalar, float> ? double{FLT_MAX} : DBL_MAX);

/// The most points, entities, perceivers, regions or agents that one structure holds.
inline constexpr std::size_t count_limit = 100'000'000;

namespace detail {

inline constexpr std::uint32_t none = 0xFFFF'FFFFU;

template <scalar S>
inline constexpr S epsilon = static_cast<S>(std::same_as<S, float> ? double{FLT_EPSILON} : DBL_EPSILON);

/// Farther than any two valid points are apart.
template <scalar S>
inline constexpr S farthest = 4 * coordinate_limit<S>;

/// The first coordinate of an unused slot. No test finds it, so kernels need no mask for the end of a run.
template <scalar S>
inline constexpr S vacant = 10 * coordinate_limit<S>;

// <windows.h> owns the names `min` and `max`.
template <class T>
VICINITY_INLINE constexpr T lesser(T a, T b) {
    return b < a ? b : a;
}

template <class T>
VICINITY_INLINE constexpr T greater(T a, T b) {
    return a < b ? b : a;
}

template <class T>
VICINITY_INLINE constexpr T clamped(T value, T low, T high) {
    return lesser(greater(value, low), high);
}

/// Hides a value's history from the optimizer, at no cost in instructions.
template <class T>
VICINITY_INLINE T opaque(T value) {
#if VICINITY_GNU
    if constexpr (std::is_integral_v<T>) {
        __asm__("" : "+r"(value));
    } else {
#if defined(__SSE2__)
        __asm__("" : "+x"(value));
#elif defined(__aarch64__)
        __asm__("" : "+w"(value));
#else
        __asm__("" : "+m"(value));
#endif
    }
#endif
    return value;
}

/// `condition ? a : b`, where the condition cannot be predicted. It takes no branch.
VICINITY_INLINE std::uint32_t either(bool condition, std::uint32_t a, std::uint32_t b) {
    return b ^ ((a ^ b) & opaque(0U - static_cast<std::uint32_t>(condition)));
}

/// A product that is rounded on its own. Every multiplication whose result is added to something goes through here:
/// GCC would otherwise fuse the two wherever the processor can, and answers would depend on -march.
template <scalar S>
VICINITY_INLINE S product(S a, S b) {
    return opaque(a * b);
}

template <class T>
VICINITY_INLINE T square(T value) {
    return product(value, value);
}

template <scalar S>
VICINITY_INLINE S midway(S a, S b) {
    return product(a + b, S{0.5});
}

template <scalar S>
using bits_of = std::conditional_t<std::same_as<S, float>, std::uint32_t, std::uint64_t>;

/// The bits of a number, without the sign. They order as its magnitude does, with infinity and then NaN on top.
template <scalar S>
VICINITY_INLINE bits_of<S> magnitude_bits(const S& value) {
    bits_of<S> bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return opaque(bits) << 1U;
}

template <scalar S>
VICINITY_INLINE bool is_in_range(const S& value) {
    constexpr bits_of<S> limit = std::bit_cast<bits_of<S>>(coordinate_limit<S>) << 1U;
    return magnitude_bits(value) <= limit;
}

/// The same for many, in a form that compilers vectorize: the difference of the bits borrows if one is too large.
template <scalar S, std::size_t Count>
VICINITY_INLINE bool are_in_range(S (&values)[Count]) {
#if VICINITY_GNU
    __asm__("" : "+m"(values));
#endif
    constexpr bits_of<S> magnitude = ~bits_of<S>{0} >> 1U;
    bits_of<S> differences = 0;
    for (std::size_t i = 0; i < Count; ++i) {
        bits_of<S> bits = 0;
        std::memcpy(&bits, values + i, sizeof bits);
        differences |= std::bit_cast<bits_of<S>>(coordinate_limit<S>) - (bits & magnitude);
    }
    return differences <= magnitude;
}

template <scalar S>
VICINITY_INLINE bool is_finite(const S& value) {
    constexpr bits_of<S> limit = std::bit_cast<bits_of<S>>(unlimited<S>) << 1U;
    return magnitude_bits(value) <= limit;
}

template <scalar S>
errc validate_coordinate(const S& value) {
    if (is_in_range(value)) return errc::ok;
    return is_finite(value) ? errc::out_of_range : errc::not_finite;
}

/// A radius, margin or reach. Any finite size is fine.
template <scalar S>
VICINITY_INLINE errc validate_distance(const S& value) {
    if (!is_finite(value)) return errc::not_finite;
    return value < 0 ? errc::negative_distance : errc::ok;
}

/// A search's limit on distance, where infinity means none. Empty if it is negative or NaN.
template <scalar S>
std::optional<S> distance_limit(const S& value) {
    constexpr bits_of<S> infinity = std::bit_cast<bits_of<S>>(unlimited<S>) + 1;
    if (opaque(std::bit_cast<bits_of<S>>(value)) == infinity) return farthest<S>;
    if (validate_distance(value) != errc::ok) return std::nullopt;
    return lesser(value, farthest<S>);
}

/// Spreads the bits of a key over the whole word.
constexpr std::uint64_t scrambled(std::uint64_t key) noexcept {
    key = (key ^ (key >> 32U)) * 0xD6E8'FEB8'6659'FD93U;
    key = (key ^ (key >> 32U)) * 0xD6E8'FEB8'6659'FD93U;
    return key ^ (key >> 32U);
}

/// Counts are kept below `count_limit`, so they fit.
VICINITY_INLINE constexpr std::uint32_t narrow(std::size_t count) noexcept {
    return static_cast<std::uint32_t>(count);
}

}  // namespace detail
}  // namespace vicinity
