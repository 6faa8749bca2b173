#pragma once

#include <vicinity/geometry/footprint.hpp>

namespace vicinity {

/// Which way a prism stands, and how far it reaches.
template <scalar Scalar>
struct prism_options {
    axis up = axis::y;                            ///< The footprint has the other two axes, in order: x and z for y.
    Scalar bottom = -coordinate_limit<Scalar>;    ///< Left as they are, these two ignore height.
    Scalar top = coordinate_limit<Scalar>;        ///< The roof. It must not be below `bottom`.
    std::pmr::memory_resource* memory = nullptr;  ///< For the copy of a polygon's vertices.
};

/// A 2D shape in a 3D world. The footprint is any built-in shape, in any 2D point type with the same scalar. For a
/// footprint of your own, written for `ground_point`, name its type; the prism has the refinements that it has.
template <point_3d Point, shape<ground_point<scalar_of<Point>>> Footprint = any_footprint<scalar_of<Point>>>
class prism {
    using scalar_type = scalar_of<Point>;
    using ground = ground_point<scalar_type>;

public:
    using options_type = prism_options<scalar_type>;

    /// From a footprint that is written for `ground_point`.
    VICINITY_PER_ISA explicit prism(Footprint footprint, const options_type& options = {})
        : footprint_(std::move(footprint)), up_(options.up), bottom_(options.bottom), top_(options.top) {}

    /// From any built-in 2D shape, which is copied.
    template <class Flat>
        requires(!std::same_as<Flat, Footprint>) &&
                requires(const Flat& flat) { Footprint(detail::as_footprint(flat, nullptr)); }
    VICINITY_PER_ISA explicit prism(const Flat& footprint, const options_type& options = {})
        : prism(Footprint(detail::as_footprint(footprint, options.memory)), options) {}

    // NOLINTNEXTLINE(performance-noexcept-move-constructor): between two resources a move allocates.
    VICINITY_INLINE_SPECIAL_MEMBERS(prism);

    /// These give what it was made from.
    [[nodiscard]] VICINITY_PER_ISA const Footprint& footprint() const noexcept { return footprint_; }
    [[nodiscard]] VICINITY_PER_ISA axis up() const noexcept { return up_; }
    [[nodiscard]] VICINITY_PER_ISA scalar_type bottom() const noexcept { return bottom_; }
    [[nodiscard]] VICINITY_PER_ISA scalar_type top() const noexcept { return top_; }

    /// The point above a point of the footprint.
    [[nodiscard]] VICINITY_PER_ISA Point raised(const ground& below, scalar_type height) const {
        detail::vec_of<Point> point = detail::filled<3>(height);
        point[first_axis()] = below[0];
        point[second_axis()] = below[1];
        return detail::to_point<Point>(point);
    }

    [[nodiscard]] VICINITY_PER_ISA prism with_resource(std::pmr::memory_resource* memory) const {
        return prism(detail::clone(footprint_, memory), {up_, bottom_, top_});
    }

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA bool contains(const Position& point) const {
        return bottom_ <= height_of(point) && height_of(point) <= top_ && footprint_.contains(ground_of(point));
    }

    [[nodiscard]] VICINITY_PER_ISA box<Point> bounds() const {
        const box<ground> base = footprint_.bounds();
        return {raised(base.lower, bottom_), raised(base.upper, top_)};
    }

    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const {
        const errc error = detail::first_error({detail::validate_coordinate(bottom_), detail::validate_coordinate(top_),
                                                detail::validate_shape<ground>(footprint_)});
        return error == errc::ok && (bottom_ > top_ || up_ > axis::z) ? errc::invalid_shape : error;
    }

    [[nodiscard]] VICINITY_PER_ISA bool overlaps(const box<Point>& other) const
        requires overlapping_shape<Footprint, ground>
    {
        return bottom_ <= height_of(other.upper) && height_of(other.lower) <= top_ &&
               footprint_.overlaps(box<ground>{ground_of(other.lower), ground_of(other.upper)});
    }

    [[nodiscard]] VICINITY_PER_ISA bool encloses(const box<Point>& other) const
        requires enclosing_shape<Footprint, ground>
    {
        return bottom_ <= height_of(other.lower) && height_of(other.upper) <= top_ &&
               footprint_.encloses(box<ground>{ground_of(other.lower), ground_of(other.upper)});
    }

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA std::optional<Point> nearest_boundary_point(const Position& point) const
        requires measurable_shape<Footprint, ground>
    {
        const ground below = ground_of(point);
        const scalar_type height = height_of(point);
        if (!contains(point)) {
            std::optional<ground> edge;
            if (!footprint_.contains(below)) edge = footprint_.nearest_boundary_point(below);
            return raised(edge.value_or(below), detail::clamped(height, bottom_, top_));
        }

        const std::optional<ground> wall = footprint_.nearest_boundary_point(below);
        std::optional<Point> nearest;
        scalar_type least = unlimited<scalar_type>;
        if (wall) {
            nearest = raised(*wall, height);
            least = detail::length(detail::to_vec(*wall) - detail::to_vec(below));
        }
        for (const scalar_type cap : {bottom_, top_}) {
            if (is_open(cap) || std::abs(cap - height) >= least) continue;
            nearest = raised(below, cap);
            least = std::abs(cap - height);
        }
        return nearest;
    }

    template <point_like<Point> From = Point, point_like<Point> To = Point, std::invocable<double, double> Visit>
        requires clipping_shape<Footprint, ground>
    VICINITY_PER_ISA void clip(const From& from, const To& to, Visit&& visit) const {
        const auto start = static_cast<double>(height_of(from));
        const double climb = static_cast<double>(height_of(to)) - start;
        footprint_.clip(ground_of(from), ground_of(to), [&](double enter, double leave) {
            detail::report(detail::while_between({enter, leave}, start, climb, static_cast<double>(bottom_),
                                                 static_cast<double>(top_)),
                           visit);
        });
    }

    template <point_like<Point> Offset = Point>
    VICINITY_PER_ISA void translate(const Offset& offset)
        requires movable_shape<Footprint, ground>
    {
        footprint_.translate(ground_of(offset));
        if (!is_open(bottom_)) bottom_ += height_of(offset);
        if (!is_open(top_)) top_ += height_of(offset);
    }

private:
    [[nodiscard]] VICINITY_PER_ISA static bool is_open(scalar_type end) {
        return std::abs(end) >= coordinate_limit<scalar_type>;
    }
    [[nodiscard]] VICINITY_PER_ISA std::size_t first_axis() const noexcept { return up_ == axis::x ? 1 : 0; }
    [[nodiscard]] VICINITY_PER_ISA std::size_t second_axis() const noexcept { return up_ == axis::z ? 1 : 2; }

    template <class Position>
    [[nodiscard]] VICINITY_PER_ISA scalar_type height_of(const Position& point) const {
        return detail::to_vec<Point>(point)[3 - first_axis() - second_axis()];
    }
    template <class Position>
    [[nodiscard]] VICINITY_PER_ISA ground ground_of(const Position& point) const {
        const detail::vec_of<Point> p = detail::to_vec<Point>(point);
        return {p[first_axis()], p[second_axis()]};
    }

    Footprint footprint_;
    axis up_;
    scalar_type bottom_;
    scalar_type top_;
};

}  // namespace vicinity
