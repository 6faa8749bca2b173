// What a grid works out on request, and keeps until its bodies change. None of it is part of a copy.
#pragma once

#include <vicinity/containers/scratch.hpp>
#include <vicinity/geometry/vec.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Whether a cache is up to date. A copy's never is, and assignment outdates it.
struct freshness {
    freshness() noexcept = default;
    freshness(const freshness& /*other*/) noexcept {}
    ~freshness() = default;

    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): losing a cache is always safe.
    freshness& operator=(const freshness& /*other*/) noexcept {
        is_fresh = false;
        return *this;
    }

    bool is_fresh = false;
};

/// How many numbers a point or an offset takes up where it is to fill four lanes.
inline constexpr std::size_t padded_width = 4;

/// The axes that it lacks are zero.
template <scalar S>
struct padded_point {
    template <std::size_t N>
    VICINITY_INLINE static padded_point of(const vec<S, N>& v) noexcept {
        return {{v[0], v[1], N == 3 ? v[N - 1] : 0, 0}};
    }

    S at[padded_width];
};

/// The two halves of some pairs. It is apart from other tasks' lists, so that no two threads write to one cache line.
struct alignas(2 * cache_line) pair_list {
    explicit pair_list(memory* resource) noexcept : firsts(resource), seconds(resource) {}

    [[nodiscard]] std::size_t bytes() const noexcept { return firsts.bytes() + seconds.bytes(); }

    void resize(std::size_t count) {
        firsts.resize(count + padded_width);
        seconds.resize(count + padded_width);
        size = count;
    }

    /// Repeats a pair after the last, so that four can be read from any place.
    void pad() noexcept {
        for (std::size_t i = size; i < firsts.size() && size != 0; ++i) firsts[i] = seconds[i] = firsts[0];
    }

    scratch<std::uint32_t> firsts;
    scratch<std::uint32_t> seconds;
    std::size_t size = 0;
};

/// The pairs of one radius, by the phases and tasks that found them. So a replay has the order of a search, and is as
/// safe on several threads.
template <scalar S>
struct pair_cache : freshness {
    /// What one task found in one phase. Task `t` of each phase writes to list `t`.
    struct segment {
        std::size_t begin;
        std::size_t end;
    };

    explicit pair_cache(memory* resource) noexcept
        : lists(resource), segments(resource), task_counts(resource), centers(resource), indices(resource) {}

    static void parts(auto list) {
        list(&pair_cache::lists, &pair_cache::segments, &pair_cache::task_counts, &pair_cache::centers,
             &pair_cache::indices);
    }

    /// It goes by the bits, so that no build takes NaN for the radius.
    [[nodiscard]] bool has_pairs_of(S other) const noexcept {
        return is_fresh && std::bit_cast<bits_of<S>>(radius) == std::bit_cast<bits_of<S>>(other);
    }

    scratch<pair_list> lists;
    scratch<segment> segments;
    scratch<std::size_t> task_counts;  // For each phase.
    scratch<padded_point<S>> centers;  // These two by slot.
    scratch<std::uint32_t> indices;
    S radius = 0;
};

/// The indices, sorted by cell.
struct cell_order_cache : freshness {
    explicit cell_order_cache(memory* resource) noexcept : indices(resource), spare(resource), digits(resource) {}

    static void parts(auto list) {
        list(&cell_order_cache::indices, &cell_order_cache::spare, &cell_order_cache::digits);
    }

    scratch<std::uint32_t> indices;
    scratch<std::uint32_t> spare;
    scratch<std::uint16_t> digits;  // By index, for one pass of the sort.
};

}  // namespace vicinity::detail::inline VICINITY_ISA
