// Two registers that act as one of twice the width.
#pragma once

#include <vicinity/simd/backend.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <class Half>
struct doubled {
    static constexpr std::uint32_t width = 2 * Half::width;
    Half low;
    Half high;

    template <class S>
    VICINITY_INLINE static doubled load(const S* from) {
        return {Half::load(from), Half::load(from + Half::width)};
    }
    template <class S>
    VICINITY_INLINE static doubled all(S value) {
        return {Half::all(value), Half::all(value)};
    }
    template <class S>
    VICINITY_INLINE void store(S* to) const {
        low.store(to);
        high.store(to + Half::width);
    }

    VICINITY_INLINE void store_truncated(std::int32_t* to) const {
        low.store_truncated(to);
        high.store_truncated(to + Half::width);
    }

    // By reference, since an unoptimized build would really make the copies.
    VICINITY_INLINE friend doubled operator+(const doubled& a, const doubled& b) {
        return {a.low + b.low, a.high + b.high};
    }
    VICINITY_INLINE friend doubled operator-(const doubled& a, const doubled& b) {
        return {a.low - b.low, a.high - b.high};
    }
    VICINITY_INLINE friend doubled product(const doubled& a, const doubled& b) {
        return {product(a.low, b.low), product(a.high, b.high)};
    }
    VICINITY_INLINE friend doubled lesser(const doubled& a, const doubled& b) {
        return {lesser(a.low, b.low), lesser(a.high, b.high)};
    }
    VICINITY_INLINE friend doubled greater(const doubled& a, const doubled& b) {
        return {greater(a.low, b.low), greater(a.high, b.high)};
    }
    VICINITY_INLINE friend doubled square_root(const doubled& a) { return {square_root(a.low), square_root(a.high)}; }
    VICINITY_INLINE friend doubled one_if_less(const doubled& a, const doubled& b) {
        return {one_if_less(a.low, b.low), one_if_less(a.high, b.high)};
    }
    VICINITY_INLINE friend auto least_lane(const doubled& a) { return least_lane(lesser(a.low, a.high)); }
    VICINITY_INLINE friend auto greatest_lane(const doubled& a) { return greatest_lane(greater(a.low, a.high)); }
    VICINITY_INLINE friend lane_mask at_most(const doubled& a, const doubled& b) {
        if constexpr (requires { Half::both_at_most(a.low, a.high, b.low, b.high); }) {
            return Half::both_at_most(a.low, a.high, b.low, b.high);
        } else {
            return at_most(a.low, b.low) | at_most(a.high, b.high) << Half::width;
        }
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
