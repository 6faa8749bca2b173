// What a tree's shell asks of its engine, and what it gets back.
#pragma once

#include <vicinity/core/function_ref.hpp>
#include <vicinity/geometry/outline.hpp>
#include <vicinity/search/cast_results.hpp>
#include <vicinity/tree/node.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Where a search looks.
struct search_scope {
    space_id space = 0;
    layer_mask layers = all_layers;
    memory* workspace = nullptr;     // Null for the tree's own resource.
    bool is_side_of_a_pair = false;  // Then all layers means every entity, even one that is on none.
};

/// Some hits of one kind. `entities[slot]` is the index of each.
struct hit_batch {
    const std::uint32_t* begin;
    const std::uint32_t* end;
    const std::uint32_t* entities;
    body_kind kind;
};

// Every sink returns whether to go on, and every search whether it was let.
using hit_sink = function_ref<bool(const hit_batch&)>;

template <scalar S>
using distance_sink = function_ref<bool(std::uint32_t entity, S distance)>;

enum class coverage : std::uint8_t { misses, touches, encloses };

/// A shape that only the shell knows.
template <scalar S, std::size_t N>
struct shape_request {
    aabb<S, N> bounds;
    function_ref<bool(const body<S, N>&)> touches;       // The exact test.
    function_ref<coverage(const aabb<S, N>&)> covering;  // It may say `touches` when in doubt.
    const outline<N>* vector_test;  // If there is one, those two are asked only when it is in doubt.
};

template <scalar S, std::size_t N>
struct nearest_request {
    body<S, N> from;
    std::size_t k;
    S max_distance;
    bool to_center;
    function_ref<bool(std::uint32_t entity)> accepts;  // Empty for all.
};

struct entity_pair {
    std::uint32_t first;
    std::uint32_t second;
};

using pair_batch_sink = function_ref<bool(slice<const entity_pair>)>;

template <scalar S>
struct pair_request {
    layer_pair layers;
    std::optional<S> distance;  // If empty, only bodies that overlap are paired.
};

/// An entity that asked for its nearest, and which of the batch's findings are its own.
struct nearest_asker {
    std::uint32_t entity;
    std::uint32_t count;
    std::size_t first;
};

template <scalar S>
using nearest_batch_sink = function_ref<bool(slice<const nearest_asker>, const found_entity<S>*)>;

template <scalar S, std::size_t N>
struct leaf_summary {
    aabb<S, N> cell;
    int depth;
    body_kind kind;
    bool is_overflow;
    slot_index first_slot;
    std::uint32_t count;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
