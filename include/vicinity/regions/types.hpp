// What the region tree takes and gives.
#pragma once

#include <vicinity/core/handle.hpp>
#include <vicinity/geometry/shapes/rotation.hpp>

namespace vicinity {

/// The root of every region tree.
inline constexpr region_handle root_region{0, 1};

/// Fixed when the tree is made.
struct region_tree_options {
    std::pmr::memory_resource* memory = nullptr;  ///< Null for the default resource.
};

/// How a region is added.
struct region_options {
    bool coordinate_system = false;  ///< Its shape and its descendants' are in coordinates of their own.
    int priority = 0;                ///< Among siblings the higher comes first, and among equals the older.
    std::string_view name{};         ///< For look-up by path. It is copied.
    bool enabled = true;             ///< A disabled region, and all below it, contains nothing.
};

/// Where a coordinate system lies in the one above it.
template <point Point>
struct pose {
    Point position = detail::uniform_point<Point>(0);  ///< Of its origin.
    rotation<Point> turn{};                            ///< Its axes.
};

/// For the region tree's and the tracker's searches.
struct region_query_options {
    std::pmr::memory_resource* workspace = nullptr;  ///< For scratch beyond the stack's. Null for the tree's resource.
};

/// What an audit can find.
enum class finding_kind : std::uint8_t {
    overlap,     ///< `region` shares more than a border with `other`, an earlier sibling.
    overhang,    ///< Some of `region` is outside `other`, its parent.
    never_wins,  ///< All of `region` is outside `other`, its parent, or under earlier siblings.
};

/// One thing that `region_tree::audit` found.
template <point Point>
struct audit_finding {
    finding_kind kind;  ///< What it is.
    region_handle region;
    region_handle other;  ///< A sibling or the parent, as `kind` says.
    Point witness;        ///< A place to look at.
};

namespace detail::inline VICINITY_ISA {

/// A region's slot, which is its handle's index.
enum region_index : std::uint32_t {};

inline constexpr region_index root_index{0};
inline constexpr region_index no_region{none};

VICINITY_INLINE constexpr region_index index_of(region_handle region) noexcept {
    return region_index{region.index()};
}

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
