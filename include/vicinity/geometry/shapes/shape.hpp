// What makes a type a shape, and the refinements that some features need.
#pragma once

#include <vicinity/geometry/algorithms/contained_point.hpp>
#include <vicinity/geometry/algorithms/cull_test.hpp>
#include <vicinity/geometry/algorithms/proxy_overlap.hpp>
#include <vicinity/geometry/shapes/sphere.hpp>

namespace vicinity {

/// `contains` defines the shape. `bounds` must cover all that it contains, and may be larger. If it also has
/// `validate()`, which returns a `result<void>`, a bad one is refused or finds nothing.
template <class Shape, class Point>
concept shape = point<Point> && requires(const Shape& shape, const Point& point) {
    { shape.contains(point) } -> std::convertible_to<bool>;
    { shape.bounds() } -> std::convertible_to<box<Point>>;
};

/// Whether it shares a point with a box. Queries prune by it, and entities with extent need it.
template <class Shape, class Point>
concept overlapping_shape = shape<Shape, Point> && requires(const Shape& shape, const box<Point>& other) {
    { shape.overlaps(other) } -> std::convertible_to<bool>;
};

namespace detail::inline VICINITY_ISA {

template <class Owner, class Member>
Owner* owner_of(Member Owner::* /*member*/);

template <class Member, class Shape>
concept is_member_of_base = !std::same_as<decltype(owner_of(std::declval<Member>())), Shape*>;

template <class Shape, class Point>
concept inherits_encloses =
    (requires { requires is_member_of_base<decltype(&Shape::encloses), Shape>; }) ||
    (requires { requires is_member_of_base<decltype(&Shape::template encloses<Point>), Shape>; });

}  // namespace detail::inline VICINITY_ISA

/// Whether it contains all of a box. It may say no when in doubt. A tree's query then takes whole subtrees untested.
/// An inherited one does not count, since a type that derives from a shape may contain less than its base.
template <class Shape, class Point>
concept enclosing_shape = shape<Shape, Point> && requires(const Shape& shape, const box<Point>& other) {
    { shape.encloses(other) } -> std::convertible_to<bool>;
} && !detail::inherits_encloses<Shape, Point>;

/// The nearest point of its boundary, from inside or outside; empty if it has no boundary.
/// Distances and margins need it.
template <class Shape, class Point>
concept measurable_shape = shape<Shape, Point> && requires(const Shape& shape, const Point& point) {
    { shape.nearest_boundary_point(point) } -> std::convertible_to<std::optional<Point>>;
};

/// Calls `visit(enter, leave)` for each stretch of a segment that lies inside, in order, as fractions of the way.
/// Swept moves need it.
template <class Shape, class Point>
concept clipping_shape =
    shape<Shape, Point> && requires(const Shape& shape, const Point& point, void (&visit)(double, double)) {
        shape.clip(point, point, visit);
    };

/// Moves in place. Moving a region needs it.
template <class Shape, class Point>
concept movable_shape = shape<Shape, Point> && requires(Shape& shape, const Point& offset) { shape.translate(offset); };

namespace detail::inline VICINITY_ISA {

/// All that structures know of a built-in shape beyond its members. Each specializes this once, with those of these
/// static functions that apply, and a user's own shape has none:
///
/// - `plain(shape)`: its *plain form*, which is the same shape for points that are arrays of the scalar, and may refer
///   to it. Its own members take and give the user's points, so with integers they round.
/// - `proxy(shape)`: a `shape_proxy`, if it is a few points and a radius.
/// - `lane_test(shape)`: a `cull_test`, by which a tree's query decides most bodies without the shape.
/// - `boundary_distance_squared`, `for_each_piece`, `surrounds` and `touches`: for the functions below that ask for
/// them.
///   Those go by the proxy or the plain form where they can.
template <class Shape>
struct shape_traits {};

template <point Point>
struct shape_traits<box<Point>> {
    static constexpr std::size_t N = dimensions_of<Point>;

    static box<plain_point_of<Point>> plain(const box<Point>& shape) {
        return {as_plain(shape.lower), as_plain(shape.upper)};
    }
    static shape_proxy<N> proxy(const box<Point>& shape) { return proxy_of(to_aabb(shape), scalar_of<Point>{0}); }

    static bool for_each_piece(const box<Point>& shape, const piece_visitor<N>& visitor) {
        visitor.visit([&](const vec<double, N>& p) { return nearest_in(widened(to_aabb(shape)), p); });
        return true;
    }
    static bool touches(const box<Point>& shape, const shape_proxy<N>& other) {
        return proxy_overlaps(other, widened(to_aabb(shape)), [&](const vec<double, N>&) { return other.points[0]; });
    }
};

/// The squared distance to the boundary of all that is within `radius` of a core, given the squared distance to that.
inline double beyond_radius(double core_distance_squared, double radius) {
    return radius == 0 ? core_distance_squared : square(square_root(core_distance_squared) - radius);
}

template <point Point>
struct shape_traits<sphere<Point>> {
    static sphere<plain_point_of<Point>> plain(const sphere<Point>& shape) {
        return {as_plain(shape.center), shape.radius};
    }
    static shape_proxy<dimensions_of<Point>> proxy(const sphere<Point>& shape) {
        return shape_proxy<dimensions_of<Point>>::around({to_wide(shape.center)}, static_cast<double>(shape.radius));
    }

    static double boundary_distance_squared(const sphere<Point>& shape, const Point& point) {
        return beyond_radius(distance_squared(to_wide(shape.center), to_wide(point)),
                             static_cast<double>(shape.radius));
    }
};

template <class Shape>
auto plain_form_of(const Shape& shape) -> decltype(shape_traits<Shape>::plain(shape)) {
    return shape_traits<Shape>::plain(shape);
}

template <class Shape>
auto proxy_of(const Shape& shape) -> decltype(shape_traits<Shape>::proxy(shape)) {
    return shape_traits<Shape>::proxy(shape);
}

template <class Shape>
concept holds_alternatives = requires { typename Shape::alternatives; };

template <class Shape>
concept has_plain_form = requires(const Shape& shape) { shape_traits<Shape>::plain(shape); };

template <class Shape>
concept has_other_plain_form =
    has_plain_form<Shape> && !std::same_as<decltype(shape_traits<Shape>::plain(std::declval<const Shape&>())), Shape>;

template <class Shape>
concept has_proxy = requires(const Shape& shape) { shape_traits<Shape>::proxy(shape); };

/// For a shape whose plain form does once what its members do at each call.
template <class Shape>
inline constexpr bool is_quicker_in_plain_form = false;

/// Whether to go by `with_plain_form`.
template <class Shape, class Point>
concept needs_plain_form =
    is_quicker_in_plain_form<Shape> || (may_round<Point> && (holds_alternatives<Shape> || has_plain_form<Shape>));

/// Calls `use(std::type_identity<P>{}, form)`, where `form` is a shape for `P` that needs no other form: the plain one,
/// or the user's own shape that a variant holds.
template <point Point, class Shape, class Use>
auto with_plain_form(const Shape& shape, const Use& use) {
    if constexpr (holds_alternatives<Shape>) {
        return shape.visit([&](const auto& held) { return with_plain_form<Point>(held, use); });
    } else if constexpr (needs_plain_form<Shape, Point>) {
        return use(std::type_identity<plain_point_of<Point>>{}, plain_form_of(shape));
    } else {
        return use(std::type_identity<Point>{}, shape);
    }
}

template <point Point, class Shape>
VICINITY_INLINE aabb_of<Point> unrounded_bounds(const Shape& shape) {
    if constexpr (needs_plain_form<Shape, Point>) {
        return with_plain_form<Point>(
            shape, []<class P>(std::type_identity<P>, const auto& form) { return to_aabb<P>(form.bounds()); });
    } else {
        return to_aabb<Point>(shape.bounds());
    }
}

enum class refinement : std::uint8_t { overlap, measure, clip, move };

/// A variant knows only at run time what the shape in it can do.
template <refinement Wanted, class Point, class Shape>
constexpr bool supports([[maybe_unused]] const Shape& shape) {
    if constexpr (holds_alternatives<Shape>) {
        return shape.visit([](const auto& held) { return supports<Wanted, Point>(held); });
    } else if constexpr (Wanted == refinement::overlap) {
        return overlapping_shape<Shape, Point>;
    } else if constexpr (Wanted == refinement::measure) {
        return measurable_shape<Shape, Point>;
    } else if constexpr (Wanted == refinement::clip) {
        return clipping_shape<Shape, Point>;
    } else {
        return movable_shape<Shape, Point>;
    }
}

template <refinement Missing>
[[noreturn]] void fail_for_lack_of() {
    switch (Missing) {
        case refinement::overlap: fail("Entities with extent need a shape that has overlaps(box).");
        case refinement::measure:
            fail("Distances, margins and spheres need a shape that has nearest_boundary_point(point).");
        case refinement::clip: fail("Swept moves need shapes that have clip(from, to, visit).");
        default: fail("Moving a shape needs translate(offset).");
    }
}

/// The shape's own verdict, and then that of its bounds, which may be infinite.
template <class Point, class Shape>
errc validate_shape(const Shape& shape) {
    if constexpr (requires { shape.validate().error(); }) {
        if (const errc error = shape.validate().error(); error != errc::ok) return error;
    }
    using S = scalar_of<Point>;
    const aabb_of<Point> bounds = unrounded_bounds<Point>(shape);
    const auto is_nan = [](const S& value) { return magnitude_bits(value) > magnitude_bits(unlimited<S>) + 2; };
    for (std::size_t a = 0; a < dimensions_of<Point>; ++a) {
        if (is_nan(bounds.lower[a]) || is_nan(bounds.upper[a])) return errc::not_finite;
    }
    return all_at_most(bounds.lower, bounds.upper) != 0 ? errc::ok : errc::invalid_shape;
}

/// A valid shape's bounds, cut to the range of valid points.
template <class Point, class Shape>
aabb_of<Point> bounds_of(const Shape& shape) {
    constexpr aabb_of<Point> valid = everywhere<scalar_of<Point>, dimensions_of<Point>>;
    const aabb_of<Point> bounds = unrounded_bounds<Point>(shape);
    return {nearest_in(valid, bounds.lower), nearest_in(valid, bounds.upper)};
}

/// The squared distance from a point to a shape's boundary, or `unlimited<double>` if it has none. The last resort goes
/// by way of the nearest point, which is rounded. So the built-in shapes have formulas, by which a ball that touches
/// exactly is exactly its radius away, if the numbers are whole.
template <class Shape, point Point>
double boundary_distance_squared(const Shape& shape, const Point& point) {
    if constexpr (requires { shape_traits<Shape>::boundary_distance_squared(shape, point); }) {
        return shape_traits<Shape>::boundary_distance_squared(shape, point);
    } else if constexpr (holds_alternatives<Shape>) {
        return shape.visit([&](const auto& held) { return detail::boundary_distance_squared(held, point); });
    } else if constexpr (has_other_plain_form<Shape>) {
        return detail::boundary_distance_squared(detail::plain_form_of(shape), as_plain(point));
    } else if constexpr (measurable_shape<Shape, Point>) {
        const std::optional<Point> nearest = shape.nearest_boundary_point(point);
        return nearest ? static_cast<double>(distance_squared(to_vec(point), to_vec(*nearest))) : unlimited<double>;
    } else {
        fail_for_lack_of<refinement::measure>();
    }
}

/// Gives the visitor a shape's convex pieces, or returns false if they are not known.
template <class Shape, std::size_t N>
bool for_each_piece([[maybe_unused]] const Shape& shape, [[maybe_unused]] const piece_visitor<N>& visitor) {
    if constexpr (requires { shape_traits<Shape>::for_each_piece(shape, visitor); }) {
        return shape_traits<Shape>::for_each_piece(shape, visitor);
    } else if constexpr (holds_alternatives<Shape>) {
        return shape.visit([&](const auto& held) { return detail::for_each_piece(held, visitor); });
    } else if constexpr (has_proxy<Shape>) {
        visitor.visit_proxy(shape_traits<Shape>::proxy(shape));
        return true;
    } else if constexpr (has_other_plain_form<Shape>) {
        return detail::for_each_piece(detail::plain_form_of(shape), visitor);
    } else {
        return false;
    }
}

/// Whether what touches none of the pieces is inside all the same. It can be, since a polygon's are only its edges.
template <class Shape, std::size_t N>
bool surrounds([[maybe_unused]] const Shape& shape, [[maybe_unused]] const shape_proxy<N>& other) {
    if constexpr (requires { shape_traits<Shape>::surrounds(shape, other); }) {
        return shape_traits<Shape>::surrounds(shape, other);
    } else if constexpr (holds_alternatives<Shape>) {
        return shape.visit([&](const auto& held) { return detail::surrounds(held, other); });
    } else if constexpr (has_other_plain_form<Shape>) {
        return detail::surrounds(detail::plain_form_of(shape), other);
    } else {
        return false;
    }
}

/// For a shape of which only `contains` and `overlaps` are known. It is right to a 256th of the box that both are in.
template <point Point, class Shape>
bool touches_by_members(const Shape& shape, const shape_proxy<dimensions_of<Point>>& other) {
    if constexpr (overlapping_shape<Shape, Point>) {
        constexpr std::size_t N = dimensions_of<Point>;
        const double reach = other.radius + product(other.magnitude(), rounding_allowance);
        const aabb<double, N> both = intersection(widened(bounds_of<Point>(shape)), inflated(other.core_bounds, reach));
        return all_at_most(both.lower, both.upper) != 0 &&
               touches_in_cell<N>([&](const aabb<double, N>& cell) { return shape.overlaps(covering<Point>(cell)); },
                                  [&](const vec<double, N>& p) { return shape.contains(to_point<Point>(p)); }, other,
                                  both, 8 * N);
    } else {
        fail_for_lack_of<refinement::overlap>();
    }
}

/// Whether any valid shape shares a point with a proxy.
template <point Point, class Shape>
bool touches_proxy(const Shape& shape, const shape_proxy<dimensions_of<Point>>& other) {
    constexpr std::size_t N = dimensions_of<Point>;
    if constexpr (holds_alternatives<Shape>) {
        return shape.visit([&](const auto& held) { return touches_proxy<Point>(held, other); });
    } else if constexpr (requires { shape_traits<Shape>::touches(shape, other); }) {
        return shape_traits<Shape>::touches(shape, other);
    } else if constexpr (has_proxy<Shape>) {
        return proxies_touch(shape_traits<Shape>::proxy(shape), other);
    } else if constexpr (is_quicker_in_plain_form<Shape>) {
        return touches_proxy<plain_point_of<Point>>(plain_form_of(shape), other);
    } else {
        const aabb<double, N> near_it =
            inflated(other.core_bounds, other.radius + product(other.magnitude(), rounding_allowance));
        // The test of a piece leans toward yes. It must not accept what a search has passed over by the bounds.
        if (touches(near_it, widened(bounds_of<Point>(shape))) == 0) return false;
        bool is_touched = false;
        const bool knows_pieces = detail::for_each_piece(
            shape, piece_visitor<N>{
                       [&](const aabb<double, N>& bounds) { return !is_touched && touches(near_it, bounds) != 0; },
                       [&](convex_piece<N> piece) { is_touched = is_touched || piece_touches(piece, other); }});
        if (!knows_pieces) return touches_by_members<Point>(shape, other);
        return is_touched || detail::surrounds(shape, other);
    }
}

template <scalar S>
S distance_from_squared(double squared) {
    return squared < unlimited<double> ? reported_distance(static_cast<S>(squared)) : unlimited<S>;
}

/// The distance to a shape from a point that it does not contain. Searches skip a shape by the distance to its bounds,
/// so rounding must not make this the lesser.
template <scalar S, std::size_t N>
S distance_from_outside(S to_boundary, const aabb<S, N>& bounds, const vec<S, N>& point) {
    return greater(greater(to_boundary, reported_distance(distance_squared(point, bounds))), least_distance<S>);
}

}  // namespace detail::inline VICINITY_ISA

/// The point itself if the shape contains it. The shape contains the answer, unless it is thinner there than rounding.
template <point Point, measurable_shape<Point> Shape>
[[nodiscard]] VICINITY_PER_ISA Point nearest_point(const Shape& shape, const Point& point) {
    if (shape.contains(point)) return point;
    const std::optional<Point> nearest = shape.nearest_boundary_point(point);
    if constexpr (integer_point<Point>) {
        return nearest ? detail::contained_integer_point_near(shape, *nearest, point) : point;
    } else {
        return nearest ? detail::contained_point_near(shape, *nearest, point) : point;
    }
}

/// From inside or outside. `unlimited` for a shape with no boundary.
template <point Point, measurable_shape<Point> Shape>
[[nodiscard]] VICINITY_PER_ISA scalar_of<Point> distance_to_boundary(const Shape& shape, const Point& point) {
    return detail::distance_from_squared<scalar_of<Point>>(detail::boundary_distance_squared(shape, point));
}

/// Zero if, and only if, the shape contains the point.
template <point Point, measurable_shape<Point> Shape>
[[nodiscard]] VICINITY_PER_ISA scalar_of<Point> distance_to(const Shape& shape, const Point& point) {
    if (shape.contains(point)) return 0;
    return detail::distance_from_outside(vicinity::distance_to_boundary(shape, point), detail::bounds_of<Point>(shape),
                                         detail::to_vec(point));
}

}  // namespace vicinity
