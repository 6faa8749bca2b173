// The lists of candidates, which algorithms/candidates.hpp explains. No copy has them, and no answer depends on them.
#pragma once

#include <vicinity/interest/storage/records.hpp>
#include <vicinity/interest/storage/spare_lists.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

// An entry in a list of candidates is an entity's index, and these two flags.

/// The distance to its center does not decide: it is a body, has a long reach, or is seen with its chunk.
inline constexpr std::uint32_t needs_judging = 1U << 31U;

/// Its priority is above zero, so it may get into a full view from anywhere in range.
inline constexpr std::uint32_t has_priority = 1U << 30U;

VICINITY_INLINE std::uint32_t flag_for_priority(int priority) noexcept {
    return priority > 0 ? has_priority : 0;
}

VICINITY_INLINE std::uint32_t entity_in(std::uint32_t entry) noexcept {
    return entry & ~(needs_judging | has_priority);
}

template <scalar S, std::size_t N>
struct candidate_list {
    explicit candidate_list(memory* resource) noexcept : entries(resource) {}
    [[nodiscard]] std::size_t bytes() const noexcept { return entries.bytes(); }

    void expire() noexcept { skin = 0; }

    scratch<std::uint32_t> entries;  // Some may have gone since, so each is judged before it enters.
    std::size_t most_entries = 0;    // Jumps add entries and take none away, so beyond this it is gathered anew.

    // The perceiver and the cache as they were when it was gathered.
    aabb<S, N> core{};
    space_id space = 0;
    double travel = 0;
    std::uint64_t promotions = 0;

    std::optional<int> only_above;  // In a crowd, it lists only the entities whose priority is above this.
    S skin = 0;                     // Zero for a list that has expired.
    bool has_duplicates = false;    // Entries have been added that may be in the list or the view already.
    bool is_view_in_doubt = false;  // Something in view may have to leave though it is near.
};

/// Says something of the scratch beside it. A copy or an assignment brings no scratch along, and so clears it.
struct scratch_flag {
    scratch_flag() noexcept = default;
    scratch_flag(const scratch_flag& /*other*/) noexcept {}
    ~scratch_flag() = default;
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): clearing it is always safe.
    scratch_flag& operator=(const scratch_flag& /*other*/) noexcept {
        is_set = false;
        return *this;
    }

    bool is_set = false;
};

template <scalar S, std::size_t N>
struct candidate_cache {
    explicit candidate_cache(memory* resource) noexcept
        : lists(resource), spares(resource), last_centers(resource), last_bodies(resource), jumpers(resource) {}
    static void parts(auto list) {
        using self = candidate_cache;
        list(&self::lists, &self::spares, &self::last_centers, &self::last_bodies, &self::jumpers);
    }

    scratch<candidate_list<S, N>> lists;  // By perceiver.
    spare_lists<std::uint32_t> spares;
    scratch<vec<S, N>> last_centers;  // By entity, as of the last update.
    scratch<body<S, N>> last_bodies;  // The same for those that are not points.
    scratch<std::uint32_t> jumpers;   // The entities that have jumped in this update.
    double travel = 0;                // The sum of each update's longest step, so no entity has walked farther.
    std::uint64_t promotions = 0;     // How often a priority has been raised.
    S last_step = 0;                  // The longest of this update.
    S huge_radius = 0;                // A larger sphere is in the index of reaches.
    scratch_flag valid;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
