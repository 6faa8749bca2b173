// What the neighbor grid takes and gives.
#pragma once

#include <vicinity/geometry/box.hpp>

namespace vicinity {

template <point Point>
struct grid_options {
    scalar_of<Point> cell_size = 1;                   ///< Normally the largest radius. Any radius is still right.
    std::optional<box<Point>> wrap = std::nullopt;    ///< The world's extent, if its opposite sides are joined.
    std::array<bool, 3> wrap_axes{true, true, true};  ///< The axes on which they are.
    std::pmr::memory_resource* memory = nullptr;      ///< Null for the default resource.

    /// Bad options are misuse, so ask first if they come from a file.
    [[nodiscard]] result<void> validate() const {
        if (!detail::is_in_range(cell_size) || cell_size <= 0) return errc::invalid_cell_size;
        return wrap ? detail::validate_bounds(*wrap) : errc::ok;
    }
};

template <scalar Scalar>
struct grid_search_options {
    Scalar max_distance = unlimited<Scalar>;
    std::pmr::memory_resource* workspace = nullptr;  ///< For scratch beyond the stack's. Null for the grid's resource.
};

/// One radius for all points, or a contiguous range with a radius for each index.
template <scalar Scalar>
struct search_radius {
    search_radius(Scalar radius) noexcept : common(radius) {}

    template <class Radii>
        requires std::convertible_to<const Radii&, std::span<const Scalar>>
    search_radius(const Radii& radii) noexcept : each(radii), is_per_point(true) {}

    Scalar common = 0;
    std::span<const Scalar> each;
    bool is_per_point = false;
};

template <point Point>
struct neighbor {
    std::uint32_t index;
    Point offset;  ///< From the point to this neighbor, or to its nearest image in a wrapping grid.
    scalar_of<Point> distance_squared;
};

/// A cell's number on each axis: `floor(coordinate / cell_size)`.
template <point Point>
using cell_coordinates = std::array<std::int64_t, dimensions_of<Point>>;

template <point Point>
struct grid_cell {
    cell_coordinates<Point> coordinates;
    box<Point> bounds;
    std::span<const std::uint32_t> points;
};

}  // namespace vicinity
