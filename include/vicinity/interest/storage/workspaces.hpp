// The interest manager's working memory. None of it is part of a copy, and none of it decides an answer.
#pragma once

#include <vicinity/containers/bit_set.hpp>
#include <vicinity/containers/scratch.hpp>
#include <vicinity/interest/storage/view_table.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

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
    bool has_shrunk = false;  // The commit has left one of its lists with far more room than it needs.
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
          leave_causes(resource),
          places(resource),
          candidates(resource),
          view_distances(resource),
          distances(resource),
          considered(resource),
          newcomers(resource),
          ranks(resource) {}

    [[nodiscard]] std::size_t bytes_of_results() const noexcept {
        return findings.bytes() + changes.bytes() + departures.bytes() + arrivals.bytes() + chunk_changes.bytes() +
               chunks.bytes() + regathered.bytes();
    }
    [[nodiscard]] std::size_t bytes() const noexcept {
        return bytes_of_results() + marks.bytes() + leave_causes.bytes() + places.bytes() + candidates.bytes() +
               view_distances.bytes() + distances.bytes() + considered.bytes() + newcomers.bytes() + ranks.bytes();
    }

    void clear_results() noexcept {
        findings.clear();
        changes.clear();
        departures.clear();
        arrivals.clear();
        chunk_changes.clear();
        chunks.clear();
        regathered.clear();
        are_views_spliced = false;
    }

    scratch<view_finding<S>> findings;
    scratch<view_change> changes;
    scratch<view_edit> departures;
    scratch<view_edit> arrivals;
    scratch<chunk_change<S, N>> chunk_changes;
    scratch<loaded_chunk<S, N>> chunks;   // All that are loaded.
    scratch<perceiver_index> regathered;  // Those that have a new area.

    // These serve one perceiver at a time.
    bit_set<scratch<std::uint64_t>> marks;       // By entity. All clear between two uses.
    scratch<std::optional<cause>> leave_causes;  // By place in the view. All empty between two surveys.
    scratch<std::uint32_t> places;
    scratch<std::uint32_t> candidates;  // Unless the perceiver's own list has just the right ones.
    scratch<S> view_distances;
    scratch<S> distances;               // Of the candidates.
    scratch<std::uint32_t> considered;  // The places of the candidates that were near enough to be judged.
    scratch<view_rank<S>> newcomers;
    scratch<view_rank<S>> ranks;
    S longest_step_squared = 0;    // Among the moves that this task has measured.
    bool was_interrupted = false;  // So the marks and the leave_causes may not be clear.
    bool are_views_spliced = false;
};

/// Writes the positions that a bulk move was given, from the element `first` on.
template <scalar S, std::size_t N>
using destination_reader = function_ref<void(std::size_t first, slice<vec<S, N>> positions)>;

template <scalar S, std::size_t N>
struct postponed_move {
    vec<S, N> to;
    std::uint32_t place;  // In the input.
};

/// What one task of a bulk move leaves to be done.
template <scalar S, std::size_t N>
struct alignas(2 * cache_line) move_workspace {
    explicit move_workspace(memory* resource) noexcept
        : newly_changed(resource), changed_again(resource), to_relocate(resource), others(resource), given(resource) {}
    [[nodiscard]] std::size_t bytes() const noexcept {
        return newly_changed.bytes() + changed_again.bytes() + to_relocate.bytes() + others.bytes() + given.bytes();
    }
    void reserve_more(std::size_t count) {
        newly_changed.reserve_more(count);
        changed_again.reserve_more(count);
        to_relocate.reserve_more(count);
        others.reserve_more(count);
    }
    void clear() noexcept {
        newly_changed.clear();
        changed_again.clear();
        to_relocate.clear();
        others.clear();
    }

    scratch<std::uint32_t> newly_changed;  // These two are the points that have a new center.
    scratch<std::uint32_t> changed_again;
    scratch<std::uint32_t> to_relocate;  // Those of them that the tree has yet to put in another leaf.
    scratch<postponed_move<S, N>> others;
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
