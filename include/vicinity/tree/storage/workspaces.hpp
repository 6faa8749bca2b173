// A tree's working memory.
#pragma once

#include <vicinity/containers/hash_table.hpp>
#include <vicinity/containers/shared_scratch.hpp>
#include <vicinity/search/cast_results.hpp>
#include <vicinity/search/path_sleeve.hpp>
#include <vicinity/tree/storage/node.hpp>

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

/// Short paths that start in one cell.
template <scalar S, std::size_t N>
struct path_group {
    std::uint64_t key;
    aabb<S, N> bounds = nowhere<S, N>;
    std::uint32_t last_path = none;
    std::uint32_t size = 0;
};

struct group_entry {
    std::uint32_t group = none;

    [[nodiscard]] VICINITY_INLINE bool is_vacant() const noexcept { return group == none; }
};

template <scalar S, std::size_t N>
struct path_progress {
    path_sleeve<S, N> sleeve;
    std::uint32_t next;  // In its group.
    found_entity<S> found;
    errc error;
};

/// For one task of a batch of casts.
template <scalar S, std::size_t N>
struct cast_workspace {
    explicit cast_workspace(memory* resource) noexcept
        : paths(resource), progress(resource), groups(resource), group_of_cell(resource), hits(resource) {}
    [[nodiscard]] std::size_t bytes() const noexcept {
        return paths.bytes() + progress.bytes() + groups.bytes() + group_of_cell.bytes() + hits.bytes();
    }

    scratch<plain_path<S, N>> paths;
    scratch<path_progress<S, N>> progress;  // By path.
    scratch<path_group<S, N>> groups;
    hash_table<group_entry, scratch<group_entry>> group_of_cell;
    scratch<path_hit<S>> hits;
};

/// What one task of a whole-set pass has found, until the caller's thread hands it to the sink.
template <scalar S, std::size_t N>
struct pass_workspace {
    explicit pass_workspace(memory* resource) noexcept
        : pairs(resource), askers(resource), found(resource), casts(resource), jobs(resource) {}
    [[nodiscard]] std::size_t bytes() const noexcept {
        return pairs.bytes() + askers.bytes() + found.bytes() + casts.bytes() + jobs.bytes();
    }

    // Apart from other tasks' workspaces, so that no two threads write to one cache line.
    alignas(128) scratch<entity_pair> pairs;
    scratch<nearest_asker> askers;
    scratch<found_entity<S>> found;
    cast_workspace<S, N> casts;
    scratch<std::uint32_t> jobs;  // The first workspace has the list of work for all of them.
};

}  // namespace vicinity::detail::inline VICINITY_ISA
