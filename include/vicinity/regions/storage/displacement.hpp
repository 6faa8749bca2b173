// How far something has been moved in all, and how far it may go.
#pragma once

#include <vicinity/geometry/algorithms/orientation.hpp>
#include <vicinity/geometry/algorithms/predicates.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A sum of offsets that keeps what rounding takes off, so that many small ones add up to their true total.
template <scalar S, std::size_t N>
struct displacement {
    vec<S, N> rounded{};
    vec<S, N> remainder{};

    friend bool operator==(const displacement&, const displacement&) = default;

    [[nodiscard]] displacement plus(const vec<S, N>& offset) const noexcept {
        displacement sum;
        for (std::size_t a = 0; a < N; ++a) {
            const with_error first = exact_sum(static_cast<double>(rounded[a]), static_cast<double>(offset[a]));
            const with_error total = exact_sum(first.value, first.error + static_cast<double>(remainder[a]));
            sum.rounded[a] = opaque(static_cast<S>(total.value));
            sum.remainder[a] = static_cast<S>(opaque(total.value - static_cast<double>(sum.rounded[a])) + total.error);
        }
        return sum;
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
