// What the neighbor grid takes and gives.
#pragma once

#include <vicinity/core/function_ref.hpp>
#include <vicinity/core/layers.hpp>
#include <vicinity/core/ranges.hpp>
#include <vicinity/geometry/shapes/box.hpp>

namespace vicinity {

/// Fixed when the grid is made.
template <point Point>
struct grid_options {
    scalar_of<Point> cell_size = 1;                   ///< The usual radius. Any other is as exact, and about as fast.
    std::optional<box<Point>> wrap = std::nullopt;    ///< The world's extent, if its opposite sides are joined.
    std::array<bool, 3> wrap_axes{true, true, true};  ///< The axes on which they are.
    std::pmr::memory_resource* memory = nullptr;      ///< Null for the default resource.

    /// Bad options are misuse, so ask first if they come from a file.
    [[nodiscard]] VICINITY_INLINE result<void> validate() const {
        if (!detail::is_in_range(cell_size) || cell_size <= 0) return errc::invalid_cell_size;
        return wrap ? detail::validate_bounds(*wrap) : errc::ok;
    }
};

/// How a single body is inserted.
struct grid_body_options {
    layer_mask layers = all_layers;
};

/// Where a query or a cast looks.
struct grid_query_options {
    layer_mask layers = all_layers;
    std::pmr::memory_resource* workspace = nullptr;  ///< For scratch beyond the stack's. Null for the grid's resource.
    bool skips_resting = false;  ///< For casts: a body that the path starts on, and does not move into, is no hit.
};

/// For `nearest`.
template <scalar Scalar>
struct grid_search_options {
    Scalar max_distance = unlimited<Scalar>;
    std::pmr::memory_resource* workspace = nullptr;  ///< For scratch beyond the stack's. Null for the grid's resource.
    layer_mask layers = all_layers;
    bool to_center = false;  ///< Measures to the center of a box or a sphere, and not to its surface.
};

/// What a cast hit.
template <scalar Scalar>
struct grid_cast_hit {
    std::uint32_t index = 0;  ///< The body's.
    Scalar distance = 0;      ///< How far along the path.
};

namespace detail::inline VICINITY_ISA {

/// What `radii_of` returns. `Range` is a reference, unless the caller's range was a temporary.
template <class Range, class Projection>
struct projected_radii {
    Range range;
    mutable Projection radius_of;

    template <scalar S>
    void operator()(const std::uint32_t* indices, std::size_t count, S* radii) const {
        const auto first = first_of(range);
        for (std::size_t i = 0; i < count; ++i) {
            radii[i] = static_cast<S>(project(radius_of, first[static_cast<std::ptrdiff_t>(indices[i])]));
        }
    }
};

/// Projected radii, without the user's types.
template <scalar S>
struct radius_reader {
    std::size_t count = 0;
    function_ref<void(const std::uint32_t* indices, std::size_t count, S* radii)> read;
};

}  // namespace detail::inline VICINITY_ISA

/// A radius for each index, read through a projection as positions are: `radii_of(particles, &particle::radius)`. Pass
/// it to a pass in place of a radius. It refers to the range, which must outlive it.
template <indexable_range Range, projection<Range, double> Projection = detail::identity>
[[nodiscard]] VICINITY_INLINE auto radii_of(Range&& range, Projection radius_of = {}) {
    return detail::projected_radii<Range, Projection>{std::forward<Range>(range), std::move(radius_of)};
}

/// One radius for all points, a contiguous range with a radius for each index, or `radii_of` any range. Like a span, it
/// refers to what it was made from.
template <scalar Scalar>
struct search_radius {
    /// One for all points.
    VICINITY_INLINE search_radius(Scalar radius) noexcept : common(radius) {}

    /// One for each index.
    template <class Radii>
        requires std::convertible_to<const Radii&, std::span<const Scalar>>
    VICINITY_INLINE search_radius(const Radii& radii) noexcept : each(radii), is_per_point(true) {}

    /// The same, from a container with a pointer and a count.
    template <detail::foreign_array_of<Scalar> Radii>
    VICINITY_INLINE search_radius(const Radii& radii) : each(detail::span_of<Scalar>(radii)), is_per_point(true) {}

    /// One for each index, through `radii_of`.
    template <class Range, class Projection>
    VICINITY_INLINE search_radius(const detail::projected_radii<Range, Projection>& radii) noexcept
        : is_per_point(true), projected_{detail::size_of(radii.range), radii} {}

    Scalar common = 0;             ///< The radius, unless it is per point.
    std::span<const Scalar> each;  ///< The radii, if they came as a contiguous range.
    bool is_per_point = false;     ///< Whether each point has its own.

private:
    VICINITY_INLINE friend const detail::radius_reader<Scalar>& reader_in(const search_radius& radius) noexcept {
        return radius.projected_;
    }

    detail::radius_reader<Scalar> projected_;
};

/// What `for_each_neighborhood_with_offsets` gives for each neighbor.
template <point Point>
struct neighbor {
    std::uint32_t index;  ///< The neighbor's own.
    Point offset;         ///< From center to center. In a wrapping grid it leads to the neighbor's nearest image.
    scalar_of<Point> distance_squared;  ///< The squared length of the offset.
};

/// A cell's number on each axis: `floor(coordinate / cell_size)`.
template <point Point>
using cell_coordinates = std::array<std::int64_t, dimensions_of<Point>>;

/// What `for_each_cell` gives for each cell that holds a body's center.
template <point Point>
struct grid_cell {
    cell_coordinates<Point> coordinates;  ///< Which cell it is.
    box<Point> bounds;
    std::span<const std::uint32_t> points;  ///< Their indices.
};

}  // namespace vicinity
