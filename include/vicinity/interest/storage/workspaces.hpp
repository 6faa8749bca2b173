// The interest manager's working memory. None of it is part of a copy, and none of it decides an answer.
#pragma once

#include <vicinity/containers/bit_set.hpp>
#include <vicinity/containers/relation.hpp>
#include <vicinity/containers/scratch.hpp>
#include <vicinity/interest/storage/records.hpp>
#include <vicinity/tree/storage/workspaces.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

// An entry in a list of candidates is an entity's index, and these two flags.

/// Its distance from its center does not decide: it is a body, has a long reach, or is a chunk's member.
inline constexpr std::uint32_t needs_judging = 1U << 31U;

/// Its priority is above zero, so it may get into a full view from anywhere in range.
inline constexpr std::uint32_t is_favored = 1U << 30U;

VICINITY_INLINE std::uint32_t flag_for_priority(int priority) noexcept {
    return priority > 0 ? is_favored : 0;
}

VICINITY_INLINE std::uint32_t entity_in(std::uint32_t entry) noexcept {
    return entry & ~(needs_judging | is_favored);
}

/// The entities that a perceiver does not see but soon might: those that were within its radius and a *skin* around it
/// when the list was gathered. Nothing else can enter until the perceiver and the entities have together moved as far
/// as the skin is thick, so until then a survey needs no search of the tree. Physics knows this as a Verlet list.
template <scalar S, std::size_t N>
struct candidate_list {
    explicit candidate_list(memory* resource) noexcept : entries(resource) {}
    [[nodiscard]] std::size_t bytes() const noexcept { return entries.bytes(); }

    scratch<std::uint32_t> entries;  // Some may have gone since, so each is judged before it enters.
    aabb<S, N> core{};               // Where the perceiver was.
    space_id space = 0;
    double odometer = 0;
    std::size_t most_entries = 0;   // Jumps add entries and take none away, so beyond this it is gathered anew.
    S skin = 0;                     // Zero for a list that has expired.
    bool has_duplicates = false;    // Entries have been added that may be in the list or the view already.
    bool is_view_in_doubt = false;  // Something in view may have to leave though it is near.
};

/// True until it is copied, moved or assigned, since the scratch that it vouches for is then another's.
struct scratch_validity {
    scratch_validity() noexcept = default;
    scratch_validity(const scratch_validity& /*other*/) noexcept {}
    ~scratch_validity() = default;
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): losing a cache is always safe.
    scratch_validity& operator=(const scratch_validity& /*other*/) noexcept {
        holds = false;
        return *this;
    }

    bool holds = false;
};

/// The candidates of all perceivers, and the measure of how far the world has moved.
template <scalar S, std::size_t N>
struct candidate_cache {
    explicit candidate_cache(memory* resource) noexcept
        : lists(resource), last_centers(resource), last_bodies(resource), jumpers(resource) {}
    static void parts(auto list) {
        using self = candidate_cache;
        list(&self::lists, &self::last_centers, &self::last_bodies, &self::jumpers);
    }

    scratch<candidate_list<S, N>> lists;  // By perceiver.
    scratch<vec<S, N>> last_centers;      // By entity, as of the last update.
    scratch<body<S, N>> last_bodies;      // The same for those that are not points.
    scratch<std::uint32_t> jumpers;       // Entities that were displaced, or that moved too far for a step.
    double odometer = 0;                  // The sum of each update's longest step.
    S last_step = 0;                      // The longest of this update.
    scratch_validity validity;
};

struct view_change {
    perceiver_index perceiver;
    std::uint32_t entity;
    transition kind;
    cause why;
};

template <scalar S, std::size_t N>
struct chunk_change {
    perceiver_index perceiver;
    transition kind;
    cause why;
    loaded_chunk<S, N> chunk;
};

/// What a survey found for one perceiver. The counts are its share of its workspace's lists.
template <scalar S>
struct view_finding {
    perceiver_index perceiver;
    std::uint32_t departures = 0;
    std::uint32_t arrivals = 0;
    std::uint32_t chunks = none;  // If they have changed.
    view_backlog<S> backlog{};
};

/// One task's. Each list of results holds those of its perceivers one after the other.
template <scalar S, std::size_t N>
struct alignas(2 * cache_line) survey_workspace {
    explicit survey_workspace(memory* resource) noexcept
        : findings(resource),
          changes(resource),
          departures(resource),
          arrivals(resource),
          chunk_changes(resource),
          chunks(resource),
          regathered(resource),
          marks(resource),
          fates(resource),
          places(resource),
          distances(resource),
          considered(resource),
          newcomers(resource),
          ranks(resource) {}

    [[nodiscard]] std::size_t bytes() const noexcept {
        return findings.bytes() + changes.bytes() + departures.bytes() + arrivals.bytes() + chunk_changes.bytes() +
               chunks.bytes() + regathered.bytes() + marks.bytes() + fates.bytes() + places.bytes() +
               distances.bytes() + considered.bytes() + newcomers.bytes() + ranks.bytes();
    }

    scratch<view_finding<S>> findings;
    scratch<view_change> changes;
    scratch<relation_edit> departures;
    scratch<relation_edit> arrivals;
    scratch<chunk_change<S, N>> chunk_changes;
    scratch<loaded_chunk<S, N>> chunks;   // All that are loaded.
    scratch<perceiver_index> regathered;  // Those that have a new zone.

    // These serve one perceiver at a time.
    bit_set<scratch<std::uint64_t>> marks;  // By entity. All clear between two uses.
    scratch<maybe<cause>> fates;            // By place in the view: why it leaves. All empty between two surveys.
    scratch<std::uint32_t> places;
    scratch<S> distances;
    scratch<std::uint32_t> considered;  // The places of the candidates that were near enough to be judged.
    scratch<view_rank<S>> newcomers;
    scratch<view_rank<S>> ranks;
    S longest_step_squared = 0;    // Among the moves that this task has measured.
    bool was_interrupted = false;  // So the marks and the fates may not be clear.
    bool are_views_spliced = false;
};

/// Writes the positions that a bulk move was given, from the element `first` on.
template <scalar S, std::size_t N>
using destination_reader = function_ref<void(std::size_t first, slice<vec<S, N>> positions)>;

/// What one task of a bulk move leaves to be done.
template <scalar S, std::size_t N>
struct alignas(2 * cache_line) move_workspace {
    explicit move_workspace(memory* resource) noexcept
        : newly_changed(resource), changed_again(resource), to_relocate(resource), others(resource), given(resource) {}
    [[nodiscard]] std::size_t bytes() const noexcept {
        return newly_changed.bytes() + changed_again.bytes() + to_relocate.bytes() + others.bytes() + given.bytes();
    }
    void clear() noexcept {
        newly_changed.clear();
        changed_again.clear();
        to_relocate.clear();
        others.clear();
    }

    scratch<std::uint32_t> newly_changed;  // These two are the points that have a new center.
    scratch<std::uint32_t> changed_again;
    scratch<std::uint32_t> to_relocate;     // Those of them that the tree has yet to put in another leaf.
    scratch<batch_item<S, N>> others;       // Moves that have not been made, by their place in the input.
    bit_set<scratch<std::uint64_t>> given;  // The entities that its part of the input names.
};

/// By how much this update changes the number of waking perceivers that see an entity.
struct wake_tally {
    std::int32_t change = 0;
    bool is_listed = false;
    cause why_gained{};
    cause why_lost{};
};

struct wake_change {
    std::uint32_t entity;
    transition kind;
    cause why;
};

/// What an update has worked out, and not yet committed.
template <scalar S, std::size_t N>
struct interest_plan {
    explicit interest_plan(memory* resource) noexcept
        : order(resource),
          workspaces(resource),
          tallies(resource),
          tallied(resource),
          wake_changes(resource),
          moves(resource) {}
    static void parts(auto list) {
        using self = interest_plan;
        list(&self::order, &self::workspaces, &self::tallies, &self::tallied, &self::wake_changes, &self::moves);
    }

    /// In the order of the events.
    [[nodiscard]] slice<const survey_workspace<S, N>> results() const noexcept {
        return {workspaces.data(), task_count};
    }

    scratch<perceiver_index> order;  // Those to survey: the removed ones and then the rest, each by index.
    scratch<survey_workspace<S, N>> workspaces;
    std::size_t task_count = 0;
    scratch<wake_tally> tallies;  // By entity.
    scratch<std::uint32_t> tallied;
    scratch<wake_change> wake_changes;
    scratch<move_workspace<S, N>> moves;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
