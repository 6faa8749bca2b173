// What the interest manager keeps for each entity and each perceiver.
#pragma once

#include <vicinity/containers/linked_list.hpp>
#include <vicinity/containers/list_pool.hpp>
#include <vicinity/geometry/body.hpp>
#include <vicinity/interest/types.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// An entity's index stays a plain number, as in the tree.
enum perceiver_index : std::uint32_t {};

/// The manager's own change bit, for a change that no distance measures: an entity is new, or has another space, kind,
/// reach or layers, or its priority has risen above zero; or a perceiver is new, or has other options. It counts as a
/// jump, however short the move.
inline constexpr change_bits has_jumped = 128;

/// All that decides who sees an entity, but for its center and priority. Some of it repeats the tree, where it takes
/// several loads.
template <scalar S>
struct entity_traits {
    space_id space = 0;
    S reach = 0;
    layer_mask layers = 0;  // None once it is removed.
    perceiver_index first_follower{none};
    body_kind kind = body_kind::point;
};

/// Where chunks may have divided or merged.
template <scalar S, std::size_t N>
struct reshaped_area {
    aabb<S, N> cells;
    space_id space;
};

/// An entity's place in the order of a cap or a budget. The lesser comes first.
template <scalar S>
struct view_rank {
    static constexpr std::uint32_t newcomer_bit = 1U << 31U;

    int priority = 0;
    std::uint32_t tie = 0;  // The entity, with `newcomer_bit` if it is not yet in view.
    S measure = 0;          // Under a cap its distance, less the margin if it is in view. Else the squared distance.
    S distance_squared = 0;

    [[nodiscard]] std::uint32_t entity() const noexcept { return tie & ~newcomer_bit; }
    [[nodiscard]] bool is_newcomer() const noexcept { return tie >= newcomer_bit; }

    friend bool operator<(const view_rank& a, const view_rank& b) noexcept {
        if (a.priority != b.priority) return a.priority > b.priority;
        return a.measure != b.measure ? a.measure < b.measure : a.tie < b.tie;
    }
};

/// What a budget left undone in a perceiver's last survey.
template <scalar S>
struct view_backlog {
    bool exists = false;
    std::optional<view_rank<S>> last_within_cap;  // If it is known that the cap was reached.
};

/// A perceiver's area of interest: only a change within it can concern the perceiver.
template <scalar S, std::size_t N>
struct interest_area {
    aabb<S, N> bounds{};
    entity_options filter;
};

template <scalar S, std::size_t N>
struct perceiver_record {
    perceiver_options<S> options;
    std::uint32_t entity = none;  // The one that it follows.
    aabb<S, N> fixed_core{};      // If it follows none, what its radius is measured from.
    vec<S, N> fixed_half_size{};  // As it was given, so that it does not drift when the origin shifts.
    list_ref view{};
    list_ref chunks{};
    list_link<perceiver_index> among_followers{};
    bool is_waking = false;  // Whether its view is counted as awake: `options.wakes`, as of the last update.
    view_backlog<S> backlog{};
    interest_area<S, N> area{};

    [[nodiscard]] S load_radius() const noexcept { return options.load_radius.value_or(options.radius); }
    [[nodiscard]] bool sees_whole_chunks() const noexcept { return options.mode == interest_mode::chunks; }
    [[nodiscard]] bool watches_chunks() const noexcept { return sees_whole_chunks() || options.chunk_events; }

    /// The size of its range, which is zero only for a point.
    [[nodiscard]] S scale() const noexcept {
        S side = entity == none ? farthest<S> : 0;
        for (std::size_t a = 0; a < N; ++a) side = lesser(side, fixed_core.upper[a] - fixed_core.lower[a]);
        return lesser(options.radius, farthest<S>) + side / 2;
    }
};

template <scalar S, std::size_t N>
struct loaded_chunk {
    std::uint64_t id;
    space_id space;
    aabb<S, N> cell;
    int depth;

    friend bool operator<(const loaded_chunk& a, const loaded_chunk& b) noexcept { return a.id < b.id; }
    friend bool operator==(const loaded_chunk& a, const loaded_chunk& b) noexcept { return a.id == b.id; }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
