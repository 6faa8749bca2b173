// The engines' sort. `std::sort` would do the job, but it leaves equal elements in an order that differs between
// standard libraries, which determinism cannot have, and it makes a file that uses the region tree take a fifth longer
// to compile.
#pragma once

#include <vicinity/core/standard.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

struct is_less {
    template <class T>
    VICINITY_INLINE bool operator()(const T& a, const T& b) const noexcept {
        return a < b;
    }
};

/// Shellsort, for lists that are nearly always short. It is an insertion sort up to eight elements, and still takes
/// only about n^1.25 steps on a long list. It is not stable.
template <class T, class IsBefore>
VICINITY_NOINLINE void compact_sort(T* first, T* last, const IsBefore& is_before) {
    const auto count = static_cast<std::size_t>(last - first);
    std::size_t gap = 1;
    while (gap <= count / 9) gap = 3 * gap + 1;
    for (; gap != 0; gap /= 3) {
        for (std::size_t i = gap; i < count; ++i) {
            const T moving = first[i];
            std::size_t place = i;
            for (; place >= gap && is_before(moving, first[place - gap]); place -= gap)
                first[place] = first[place - gap];
            first[place] = moving;
        }
    }
}

}  // namespace vicinity::detail::inline VICINITY_ISA
