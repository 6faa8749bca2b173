// What the quadtree and the octree take and give.
#pragma once

#include <vicinity/core/handle.hpp>
#include <vicinity/geometry/box.hpp>
#include <vicinity/search/layers.hpp>

namespace vicinity {

/// An instance, an interior or a floor. Entities in different spaces never meet. Any number will do, and a space exists
/// while something is in it.
using space_id = std::uint64_t;

/// The largest `max_depth`.
inline constexpr int depth_limit = 128;

/// Fixed when the tree is made.
template <point Point>
struct tree_options {
    /// The first cell. Positions outside it are accepted, and the root grows toward them.
    box<Point> bounds{detail::uniform_point<Point>(-500'000), detail::uniform_point<Point>(500'000)};
    std::size_t max_objects = 30;                 ///< A leaf that holds more divides. Siblings merge at half of it.
    int max_depth = 20;                           ///< A leaf this deep holds any number. `bounds` is depth 0.
    std::pmr::memory_resource* memory = nullptr;  ///< Null for the default resource.

    /// Bad options are misuse, so ask first if they come from a file.
    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const {
        if (max_objects == 0) return errc::invalid_max_objects;
        if (max_depth < 0 || max_depth > depth_limit) return errc::invalid_max_depth;
        return detail::validate_bounds(bounds);
    }
};

/// How an entity is inserted.
struct entity_options {
    layer_mask layers = all_layers;
    space_id space = 0;
};

/// Where a query or a cast looks.
struct tree_query_options {
    layer_mask layers = all_layers;
    std::pmr::memory_resource* workspace = nullptr;  ///< For scratch beyond the stack's. Null for the tree's resource.
    space_id space = 0;
};

/// For `nearest`.
template <scalar Scalar>
struct tree_search_options {
    Scalar max_distance = unlimited<Scalar>;
    layer_mask layers = all_layers;
    std::pmr::memory_resource* workspace = nullptr;  ///< For scratch beyond the stack's. Null for the tree's resource.
    space_id space = 0;
    bool to_center = false;  ///< Measures to the center of a box or a sphere, and not to its surface.
};

/// What a cast hit.
template <scalar Scalar>
struct cast_hit {
    entity_handle entity;
    Scalar distance = 0;  ///< How far along the path.
};

/// How a tree is divided, for choosing its options.
struct tree_stats {
    std::size_t entities = 0;      ///< Of all kinds.
    std::size_t leaves = 0;        ///< Cells that are not divided.
    std::size_t branches = 0;      ///< Cells that are.
    int depth = 0;                 ///< Of the deepest leaf.
    std::size_t fullest_leaf = 0;  ///< How many entities it holds.
    std::size_t overflow = 0;      ///< Entities beyond the root's reach, which every query scans.
    std::size_t memory_bytes = 0;  ///< As `memory_bytes()` gives.
    std::size_t spaces = 0;        ///< Those that hold an entity.
};

/// The cell of a leaf.
template <point Point>
struct chunk {
    std::uint64_t id = 0;  ///< A digest of its place and depth: the same for the same cell, whatever the history.
    box<Point> bounds{};
    int depth = 0;  ///< Negative for a cell that is larger than the tree's first.
    space_id space = 0;
};

}  // namespace vicinity
