// The engines' sorts. Those of the standard library leave equal elements in an order that differs between libraries,
// which determinism cannot have. And each use of them is about five times the code of these, in every file of a game.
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

/// For lists of any length. It gives the places from `from` to `to` the elements that a sort would, and leaves all
/// others on the right side of those, so it does the jobs of `std::nth_element` and `std::partial_sort`. This is
/// Martinez's partial quicksort. A part that is short, or whose pivots keep failing, goes to `compact_sort`.
template <class T, class IsBefore>
VICINITY_NOINLINE void partial_quicksort(T* first, T* from, T* to, T* last, const IsBefore& is_before,
                                         int rounds = 64) {
    while (last - first > 12 && rounds-- != 0) {
        const T pivot = first[(last - first - 1) / 2];
        T* high = last - 1;
        for (T* low = first;; ++low, --high) {
            while (is_before(*low, pivot)) ++low;
            while (is_before(pivot, *high)) --high;
            if (low >= high) break;
            std::swap(*low, *high);
        }
        T* const cut = high + 1;
        if (from < cut && cut < to) partial_quicksort(first, from, to, cut, is_before, rounds);
        (cut < to ? first : last) = cut;
    }
    compact_sort(first, last, is_before);
}

template <class T, class IsBefore>
void quicksort(T* first, T* last, const IsBefore& is_before) {
    partial_quicksort(first, first, last, last, is_before);
}

/// As `std::nth_element`.
template <class T, class IsBefore>
void quickselect(T* first, T* nth, T* last, const IsBefore& is_before) {
    if (nth != last) partial_quicksort(first, nth, nth + 1, last, is_before);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
