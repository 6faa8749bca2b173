// The shapes that are a few points and a radius. Any of them can be an entity, be swept, and be measured to another.
#pragma once

#include <vicinity/geometry/shapes/capsule.hpp>
#include <vicinity/geometry/shapes/oriented_box.hpp>
#include <vicinity/geometry/shapes/triangle.hpp>

namespace vicinity {

/// A `box`, a `sphere`, a `capsule`, an `oriented_box` or a `triangle`.
template <class Shape, class Point>
concept primitive_shape =
    std::same_as<Shape, box<Point>> || std::same_as<Shape, sphere<Point>> || std::same_as<Shape, capsule<Point>> ||
    std::same_as<Shape, oriented_box<Point>> || std::same_as<Shape, triangle<Point>>;

namespace detail::inline VICINITY_ISA {

enum class primitive_kind : std::uint8_t { point, box, sphere, capsule, oriented_box, triangle };

template <scalar S, std::size_t N>
struct primitive;

/// The shape that a primitive was made of. Its kind must be that one.
template <class Shape, scalar S, std::size_t N>
Shape shape_from(const primitive<S, N>& stored);

/// Any of them, or a point, as plain data without the user's point type.
template <scalar S, std::size_t N>
struct primitive {
    /// The shape's members in order, with a rotation as its axes. The rest are zero.
    vec<S, N> parts[N + 2];
    S radius;
    primitive_kind kind;

    friend constexpr bool operator==(const primitive&, const primitive&) = default;

    [[nodiscard]] std::size_t part_count() const noexcept {
        return kind == primitive_kind::oriented_box ? N + 2 : position_count();
    }

    /// Calls `visitor` with the capsule, the oriented box or the triangle that it is.
    template <point Point, class Visitor>
    auto visit(const Visitor& visitor) const {
        if (kind == primitive_kind::capsule) return visitor(shape_from<capsule<Point>>(*this));
        if (kind == primitive_kind::triangle) return visitor(shape_from<triangle<Point>>(*this));
        return visitor(shape_from<oriented_box<Point>>(*this));
    }

    [[nodiscard]] VICINITY_NOINLINE errc validate() const {
        if (kind == primitive_kind::oriented_box) return as_oriented_box().validate().error();
        if (const errc error = validate_positions(); error != errc::ok) return error;
        const bool is_inverted = kind == primitive_kind::box && all_at_most(parts[0], parts[1]) == 0;
        return is_inverted ? errc::invalid_shape : validate_size(radius);
    }

    /// All that a move can spoil.
    [[nodiscard]] errc validate_positions() const {
        for (std::size_t i = 0; i < position_count(); ++i) {
            if (!is_in_range(parts[i])) return fault_of(parts[i]);
        }
        return errc::ok;
    }

    [[nodiscard]] VICINITY_NOINLINE shape_proxy<N> proxy() const {
        const auto at = [&](std::size_t i) { return converted<double>(parts[i]); };
        switch (kind) {
            case primitive_kind::triangle: return shape_proxy<N>::around({at(0), at(1), at(2)});
            case primitive_kind::capsule: return shape_proxy<N>::around({at(0), at(1)}, static_cast<double>(radius));
            case primitive_kind::oriented_box: return proxy_of(as_oriented_box());
            default: return proxy_of(position_bounds(), radius);
        }
    }

    /// A box around all that a test can find it to touch, within the range of coordinates.
    [[nodiscard]] VICINITY_NOINLINE aabb<S, N> bounds() const {
        const shape_proxy<N> own = proxy();
        const double reach = own.radius + product(own.magnitude(), 4 * static_cast<double>(epsilon<S>)) +
                             product(own.magnitude(), 4 * rounding_allowance);
        const aabb<double, N> all = intersection(inflated(own.core_bounds, reach), widened(everywhere<S, N>));
        return {converted<S>(all.lower), converted<S>(all.upper)};
    }

    /// Around those of its members that are positions.
    [[nodiscard]] VICINITY_NOINLINE aabb<S, N> position_bounds() const {
        aabb<S, N> all = hull(parts[0]);
        for (std::size_t i = 1; i < position_count(); ++i) all = hull(all, hull(parts[i]));
        return all;
    }

    /// An oriented box's center, or the middle of the box around the others' points.
    [[nodiscard]] vec<S, N> center() const { return center_of(position_bounds()); }

    /// Each point is rounded once, so shapes that share one still do.
    [[nodiscard]] VICINITY_NOINLINE primitive translated(const vec<double, N>& offset) const {
        primitive moved = *this;
        for (std::size_t i = 0; i < position_count(); ++i)
            moved.parts[i] = converted<S>(converted<double>(parts[i]) + offset);
        return moved;
    }

private:
    /// How many of the parts are positions. They come first.
    [[nodiscard]] std::size_t position_count() const noexcept {
        if (kind == primitive_kind::triangle) return 3;
        return kind == primitive_kind::box || kind == primitive_kind::capsule ? 2 : 1;
    }

    [[nodiscard]] auto as_oriented_box() const { return shape_from<oriented_box<std::array<S, N>>>(*this); }
};

template <point Point>
using primitive_for = primitive<scalar_of<Point>, dimensions_of<Point>>;

/// A point, a box or a sphere.
template <scalar S, std::size_t N>
primitive<S, N> primitive_of(const aabb<S, N>& core, S radius) {
    if (core.lower != core.upper) return {{core.lower, core.upper}, radius, primitive_kind::box};
    return {{core.lower}, radius, radius == 0 ? primitive_kind::point : primitive_kind::sphere};
}

template <point Point>
primitive_for<Point> primitive_of(const Point& position) {
    return {{to_vec(position)}, 0, primitive_kind::point};
}

template <point Point>
primitive_for<Point> primitive_of(const box<Point>& shape) {
    return {{to_vec(shape.lower), to_vec(shape.upper)}, 0, primitive_kind::box};
}

template <point Point>
primitive_for<Point> primitive_of(const sphere<Point>& shape) {
    return {{to_vec(shape.center)}, opaque(shape.radius), primitive_kind::sphere};
}

template <point Point>
primitive_for<Point> primitive_of(const capsule<Point>& shape) {
    return {{to_vec(shape.from), to_vec(shape.to)}, opaque(shape.radius), primitive_kind::capsule};
}

template <point Point>
primitive_for<Point> primitive_of(const triangle<Point>& shape) {
    return {{to_vec(shape.a), to_vec(shape.b), to_vec(shape.c)}, 0, primitive_kind::triangle};
}

template <point Point>
primitive_for<Point> primitive_of(const oriented_box<Point>& shape) {
    primitive_for<Point> made{{to_vec(shape.center), to_vec(shape.half_size)}, 0, primitive_kind::oriented_box};
    for (std::size_t a = 0; a < dimensions_of<Point>; ++a) made.parts[2 + a] = to_vec(shape.turn.axes[a]);
    return made;
}

/// The point type of a primitive shape, or a point itself.
template <class Shape>
struct point_type_of {};
template <point Point>
struct point_type_of<Point> : std::type_identity<Point> {};
template <template <class> class Kind, point Point>
    requires primitive_shape<Kind<Point>, Point>
struct point_type_of<Kind<Point>> : std::type_identity<Point> {};

template <class Shape>
using point_of = typename point_type_of<Shape>::type;

template <class Shape, scalar S, std::size_t N>
Shape shape_from(const primitive<S, N>& stored) {
    using P = point_of<Shape>;
    const auto part = [&](std::size_t i) { return to_point<P>(stored.parts[i]); };
    if constexpr (std::same_as<Shape, box<P>>) {
        VICINITY_ASSERT(stored.kind == primitive_kind::box);
        return {part(0), part(1)};
    } else if constexpr (std::same_as<Shape, sphere<P>>) {
        VICINITY_ASSERT(stored.kind == primitive_kind::sphere);
        return {part(0), stored.radius};
    } else if constexpr (std::same_as<Shape, capsule<P>>) {
        VICINITY_ASSERT(stored.kind == primitive_kind::capsule);
        return {part(0), part(1), stored.radius};
    } else if constexpr (std::same_as<Shape, triangle<P>>) {
        VICINITY_ASSERT(stored.kind == primitive_kind::triangle);
        return {part(0), part(1), part(2)};
    } else {
        VICINITY_ASSERT(stored.kind == primitive_kind::oriented_box);
        const auto own_axis = [&](std::size_t a) { return to_point<direction_of<P>>(stored.parts[2 + a]); };
        if constexpr (N == 2) {
            return {part(0), part(1), {{own_axis(0), own_axis(1)}}};
        } else {
            return {part(0), part(1), {{own_axis(0), own_axis(1), own_axis(2)}}};
        }
    }
}

}  // namespace detail::inline VICINITY_ISA

/// What `closest_points` finds.
template <point Point>
struct closest_pair {
    Point first;                ///< The first shape's nearest point to the second.
    Point second;               ///< The second's to the first. If they touch, the two are one point that is in both.
    scalar_of<Point> distance;  ///< Zero if they touch. It is `unlimited` if either is bad.
    errc error = errc::ok;      ///< Why a shape is bad. The points are then the origin.
};

/// The gap between any two of a point, a `box`, a `sphere`, a `capsule`, an `oriented_box` and a `triangle`. It is
/// worked out in `double`, and an exact touch is never missed. It does not say how deep an overlap is.
template <class First, class Second>
    requires std::same_as<detail::point_of<First>, detail::point_of<Second>>
[[nodiscard]] VICINITY_PER_ISA closest_pair<detail::point_of<First>> closest_points(const First& first,
                                                                                    const Second& second) {
    using point_type = detail::point_of<First>;
    using scalar_type = scalar_of<point_type>;
    const auto one = detail::primitive_of(first);
    const auto other = detail::primitive_of(second);
    if (const errc error = detail::first_error({one.validate(), other.validate()}); error != errc::ok) {
        const auto origin = detail::make_uniform_point<point_type>(0);
        return {origin, origin, unlimited<scalar_type>, error};
    }
    const auto found = detail::separation_of(one.proxy(), other.proxy());
    const double gap = found.gap(static_cast<double>(one.radius) + static_cast<double>(other.radius));
    const auto on_second = found.on_second_shape(static_cast<double>(other.radius));
    return {detail::to_point<point_type>(on_second + found.normal * gap), detail::to_point<point_type>(on_second),
            detail::reported_gap<scalar_type>(gap)};
}

}  // namespace vicinity
