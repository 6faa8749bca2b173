// A tree's working memory.
#pragma once

#include <vicinity/containers/scratch.hpp>
#include <vicinity/join/cast_batch.hpp>
#include <vicinity/join/nearest.hpp>
#include <vicinity/tree/storage/body_list.hpp>
#include <vicinity/tree/storage/tree_view.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// What a bulk build sorts. For a point, `source` is its entity. For another body it is its place in the batch.
template <scalar S, std::size_t N>
struct batch_item {
    vec<S, N> center;
    std::uint32_t source;
};

/// The input of a bulk call, and the room to sort it.
template <scalar S, std::size_t N>
struct batch_workspace {
    explicit batch_workspace(memory* resource) noexcept
        : entities(resource), bodies(resource), items(resource), spare(resource), bins(resource), starts(resource) {}
    static void parts(auto list) {
        using self = batch_workspace;
        list(&self::entities, &self::bodies, &self::items, &self::spare, &self::bins, &self::starts);
    }

    scratch<std::uint32_t> entities;  // For each element of the input; `none` if it was skipped.
    scratch<body<S, N>> bodies;       // The same, unless they are points.
    scratch<batch_item<S, N>> items;
    scratch<batch_item<S, N>> spare;
    scratch<std::uint16_t> bins;    // By item.
    scratch<std::uint32_t> starts;  // By bin.
};

struct entity_pair {
    std::uint32_t first;
    std::uint32_t second;
};

/// An entity that asked for its nearest, and which of the batch's findings are its own.
struct nearest_asker {
    std::uint32_t entity;
    std::uint32_t count;
    std::size_t first;
};

/// One that the join cannot serve.
template <scalar S>
struct lone_asker {
    S max_distance;
    std::uint32_t entity;
};

/// Which entity of a pair comes first.
enum class pair_order : std::uint8_t { home_first, home_second, either };

/// One subtree's share of a pass. All but `home`, `top` and `size` is for pairs.
template <scalar S, std::size_t N>
struct subtree_job {
    tree_view<S, N> home;
    tree_view<S, N> other{};
    node_index top;
    std::uint32_t size = 0;                 // It has no more entities than this.
    pair_order order = pair_order::either;  // That is for a tree with itself.
    bool may_repeat = false;                // Whether the pass may also meet a pair the other way round.
};

/// Some children of a branch, which are tested together. With no children, `of` is itself a leaf.
struct siblings {
    node_index of;
    lane_mask children;
};

/// A branch with the children that a walk has yet to visit, and the place of its list of near nodes.
struct open_branch {
    node_index index;
    lane_mask children;
    std::size_t list_begin;
    std::size_t list_end;
};

/// For one task of a whole-set pass.
template <scalar S, std::size_t N>
struct pass_workspace {
    explicit pass_workspace(memory* resource) noexcept
        : jobs(resource),
          packets(resource),
          path(resource),
          near_nodes(resource),
          near_leaves(resource),
          own(resource),
          others(resource),
          sorted(resource),
          slots(resource),
          lists(resource),
          alone(resource),
          casts(resource),
          pairs(resource),
          askers(resource),
          found(resource) {}
    [[nodiscard]] std::size_t bytes() const noexcept {
        return jobs.bytes() + packets.bytes() + path.bytes() + near_nodes.bytes() + near_leaves.bytes() +
               allocated_bytes(own) + allocated_bytes(others) + allocated_bytes(sorted) + slots.bytes() +
               lists.bytes() + alone.bytes() + allocated_bytes(casts) + pairs.bytes() + askers.bytes() + found.bytes();
    }

    // Apart from other tasks' workspaces, so that no two threads write to one cache line.
    alignas(128) scratch<subtree_job<S, N>> jobs;  // The first workspace has those of all tasks.

    scratch<std::uint32_t> packets;
    scratch<open_branch> path;
    scratch<siblings> near_nodes;
    scratch<std::uint32_t> near_leaves;
    body_list<S, N> own;     // A subtree's entities,
    body_list<S, N> others;  // and those around it.
    row_set<S, N> sorted;
    column<std::uint32_t> slots;
    scratch<ranked_body<S>> lists;
    scratch<lone_asker<S>> alone;
    cast_batch<S, N> casts;

    // What the task has found, until the caller's thread hands it to the sink.
    scratch<entity_pair> pairs;
    scratch<nearest_asker> askers;
    scratch<found_entity<S>> found;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
