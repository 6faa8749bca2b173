#pragma once

#include <vicinity/geometry/shapes/capsule.hpp>
#include <vicinity/geometry/shapes/cone.hpp>
#include <vicinity/geometry/shapes/convex.hpp>
#include <vicinity/geometry/shapes/ellipsoid.hpp>
#include <vicinity/geometry/shapes/oriented_box.hpp>
#include <vicinity/geometry/shapes/polygon.hpp>
#include <vicinity/geometry/shapes/shape_variant.hpp>
#include <vicinity/geometry/shapes/triangle.hpp>

namespace vicinity {

/// The points of a prism's footprint.
template <scalar Scalar>
using ground_point = std::array<Scalar, 2>;

namespace detail::inline VICINITY_ISA {

template <point_2d P, class... Extra>
using flat_shapes = shape_variant<P, box<P>, sphere<P>, oriented_box<P>, ellipsoid<P>, capsule<P>, convex<P>,
                                  polygon<P>, triangle<P>, cone<P>, Extra...>;

template <point_2d P>
using ground_of = ground_point<scalar_of<P>>;

/// A copy of a built-in shape, for `ground_point`.
template <template <class> class Kind, point_2d P>
auto as_footprint(const Kind<P>& shape, memory* /*resource*/) -> decltype(plain_form_of(shape)) {
    return plain_form_of(shape);
}

template <point_2d P>
cone<ground_of<P>> as_footprint(const cone<P>& shape, memory* /*resource*/) {
    return plain_form_of(shape).given;
}

template <point_2d P>
convex<ground_of<P>> as_footprint(const convex<P>& shape, memory* resource) {
    return {shape, resource};
}

template <point_2d P>
polygon<ground_of<P>> as_footprint(const polygon<P>& shape, memory* resource) {
    return {shape, resource};
}

}  // namespace detail::inline VICINITY_ISA

/// Any built-in 2D shape, as a prism holds it.
template <scalar Scalar>
using any_footprint = detail::flat_shapes<ground_point<Scalar>>;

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

    /// On a default footprint.
    VICINITY_PER_ISA prism()
        requires std::default_initializable<Footprint>
        : prism(Footprint{}) {}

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

namespace detail::inline VICINITY_ISA {

/// Which axes of space are a prism's ground, and which is its height.
struct prism_axes {
    explicit prism_axes(axis vertical) noexcept
        : up(static_cast<std::size_t>(vertical)), first(up == 0 ? 1 : 0), second(up == 2 ? 1 : 2) {}

    template <scalar S>
    [[nodiscard]] vec<S, 2> ground(const vec<S, 3>& p) const noexcept {
        return {{p[first], p[second]}};
    }

    template <scalar S>
    [[nodiscard]] vec<S, 3> raised(const vec<S, 2>& below, S height) const noexcept {
        vec<S, 3> p = filled<3>(height);
        p[first] = below[0];
        p[second] = below[1];
        return p;
    }

    std::size_t up;
    std::size_t first;
    std::size_t second;
};

/// Lets a second prism stand on the footprint of the first, with no copy.
template <scalar S, class Footprint>
struct borrowed_footprint {
    using point = ground_point<S>;

    [[nodiscard]] bool contains(const point& p) const { return lent->contains(p); }
    [[nodiscard]] box<point> bounds() const { return lent->bounds(); }
    [[nodiscard]] bool overlaps(const box<point>& other) const
        requires overlapping_shape<Footprint, point>
    {
        return lent->overlaps(other);
    }
    [[nodiscard]] bool encloses(const box<point>& other) const
        requires enclosing_shape<Footprint, point>
    {
        return lent->encloses(other);
    }
    [[nodiscard]] std::optional<point> nearest_boundary_point(const point& p) const
        requires measurable_shape<Footprint, point>
    {
        return lent->nearest_boundary_point(p);
    }

    const Footprint* lent;
};

template <scalar S, class Footprint>
struct shape_traits<borrowed_footprint<S, Footprint>> {
    static double boundary_distance_squared(const borrowed_footprint<S, Footprint>& shape,
                                            const ground_point<S>& point) {
        return detail::boundary_distance_squared(*shape.lent, point);
    }
    static bool for_each_piece(const borrowed_footprint<S, Footprint>& shape, const piece_visitor<2>& visitor) {
        return detail::for_each_piece(*shape.lent, visitor);
    }
    static bool surrounds(const borrowed_footprint<S, Footprint>& shape, const shape_proxy<2>& other) {
        return detail::surrounds(*shape.lent, other);
    }
};

template <point_3d Point, class Footprint>
struct shape_traits<prism<Point, Footprint>> {
    using borrowed = borrowed_footprint<scalar_of<Point>, Footprint>;

    static prism<plain_point_of<Point>, borrowed> plain(const prism<Point, Footprint>& shape) {
        return prism<plain_point_of<Point>, borrowed>(borrowed{std::addressof(shape.footprint())},
                                                      {shape.up(), shape.bottom(), shape.top()});
    }

    static double boundary_distance_squared(const prism<Point, Footprint>& shape, const Point& point) {
        using S = scalar_of<Point>;
        const auto below = on_ground<ground_point<S>>(point, shape.up());
        const double height = to_wide(point)[static_cast<std::size_t>(shape.up())];
        const auto bottom = static_cast<double>(shape.bottom());
        const auto top = static_cast<double>(shape.top());
        const auto to_wall = [&] { return detail::boundary_distance_squared(shape.footprint(), below); };

        const double to_level = square(height - clamped(height, bottom, top));
        if (!shape.footprint().contains(below)) return to_wall() + to_level;
        if (height < bottom || height > top) return to_level;
        double least = to_wall();
        for (const double cap : {bottom, top}) {
            if (std::abs(cap) < static_cast<double>(coordinate_limit<S>)) least = lesser(least, square(height - cap));
        }
        return least;
    }

    /// Each piece of the footprint is raised to a wall or a solid.
    static bool for_each_piece(const prism<Point, Footprint>& shape, const piece_visitor<3>& visitor) {
        const prism_axes axes(shape.up());
        const auto bottom = static_cast<double>(shape.bottom());
        const auto top = static_cast<double>(shape.top());
        const auto may_matter = [&](const aabb<double, 2>& below) {
            return visitor.may_matter({axes.raised(below.lower, bottom), axes.raised(below.upper, top)});
        };
        const auto raise = [&](convex_piece<2> flat) {
            visitor.visit([&](const vec<double, 3>& p) {
                return axes.raised(flat(axes.ground(p)), clamped(p[axes.up], bottom, top));
            });
        };
        return detail::for_each_piece(shape.footprint(), piece_visitor<2>{may_matter, raise});
    }

    /// Between the floor and the roof it is all on one side of the walls, so any one point there decides.
    static bool surrounds(const prism<Point, Footprint>& shape, const shape_proxy<3>& other) {
        const prism_axes axes(shape.up());
        const vec<double, 3>& low = other.points[other.support(vec<double, 3>{} - unit_axis<3>(axes.up))];
        const vec<double, 3>& high = other.points[other.support(unit_axis<3>(axes.up))];
        const double level =
            clamped(low[axes.up], static_cast<double>(shape.bottom()), static_cast<double>(shape.top()));
        const double height = clamped(level, low[axes.up], high[axes.up]);
        if (std::abs(height - level) > other.radius + product(other.magnitude(), rounding_allowance)) return false;
        const double share = height == low[axes.up] ? 0 : (height - low[axes.up]) / (high[axes.up] - low[axes.up]);
        return detail::surrounds(shape.footprint(), shape_proxy<2>::around({axes.ground(low + (high - low) * share)}));
    }
};

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
