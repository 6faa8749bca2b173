#pragma once

#include <vicinity/geometry/algorithms/line.hpp>

namespace vicinity {

template <point Point>
struct box;

namespace detail::inline VICINITY_ISA {

/// How other libraries give a rectangle.
template <std::size_t N>
struct corner_and_size {
    vec<double, N> corner;
    vec<double, N> size;
};

template <coordinate C>
corner_and_size<2> flat_rectangle(C x, C y, C width, C height) {
    return {converted<double>(vec<C, 2>{{x, y}}), converted<double>(vec<C, 2>{{width, height}})};
}

/// Returns nothing for a type that is none of them.
template <class R>
auto read_rectangle([[maybe_unused]] const R& r) {
    if constexpr (requires { flat_rectangle(r.x, r.y, r.w, r.h); }) {
        return flat_rectangle(r.x, r.y, r.w, r.h);
    } else if constexpr (requires { flat_rectangle(r.x, r.y, r.width, r.height); }) {
        return flat_rectangle(r.x, r.y, r.width, r.height);
    } else if constexpr (requires { flat_rectangle(r.left, r.top, r.width, r.height); }) {
        return flat_rectangle(r.left, r.top, r.width, r.height);
    } else if constexpr (requires { to_wide(r.position) + to_wide(r.size); }) {
        return corner_and_size<dimensions_of<decltype(R::position)>>{to_wide(r.position), to_wide(r.size)};
    }
}

/// Integers are rounded outward.
template <point Point>
VICINITY_INLINE box<Point> to_box(const aabb_of<Point>& corners) {
    if constexpr (integer_point<Point>) {
        return {to_integer_point<Point, rounding::down>(corners.lower),
                to_integer_point<Point, rounding::up>(corners.upper)};
    } else {
        return {to_point<Point>(corners.lower), to_point<Point>(corners.upper)};
    }
}

}  // namespace detail::inline VICINITY_ISA

/// A type with members `x, y, w, h` (SDL), `x, y, width, height` (raylib), `left, top, width, height` (SFML 2), or
/// points `position` and `size` (SFML 3, Godot) of as many dimensions as `Point`.
template <class Rectangle, class Point>
concept rectangle_for = detail::has_room_for_a_size<Rectangle> && requires(const Rectangle& rectangle) {
    { detail::read_rectangle(rectangle) } -> std::same_as<detail::corner_and_size<dimensions_of<Point>>>;
};

/// An axis-aligned box; a rectangle in 2D. `box{p, p}` is the single point `p`.
template <point Point>
struct box {
    Point lower = detail::uniform_point<Point>(0);
    Point upper = detail::uniform_point<Point>(0);

    /// From any two opposite corners, such as the ends of a drag.
    template <point_like<Point> One = Point, point_like<Point> Other = Point>
    [[nodiscard]] VICINITY_INLINE static box from_corners(const One& one, const Other& other) {
        return between(detail::to_vec<Point>(one), detail::to_vec<Point>(other));
    }

    /// From its center, and the distance to its sides on each axis. A negative one makes a bad box.
    template <point_like<Point> Position = Point, point_like<Point> Size = Point>
    [[nodiscard]] VICINITY_INLINE static box from_center(const Position& center, const Size& half_size) {
        const detail::vec_of<Point> middle = detail::to_vec<Point>(center);
        const detail::vec_of<Point> half = detail::to_vec<Point>(half_size);
        return detail::to_box<Point>({middle - half, middle + half});
    }

    /// From a corner and a size, as in `SDL_FRect`. It reaches to `x + w`, and like every box it includes that side.
    /// The size may be negative.
    template <rectangle_for<Point> Rectangle>
    [[nodiscard]] VICINITY_INLINE static box from_rectangle(const Rectangle& rectangle) {
        const auto [corner, size] = detail::read_rectangle(rectangle);
        return between(detail::converted<scalar_of<Point>>(corner), detail::converted<scalar_of<Point>>(corner + size));
    }

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA bool contains(const Position& point) const {
        return detail::touches(corners(), detail::to_vec<Point>(point)) != 0;
    }
    [[nodiscard]] VICINITY_PER_ISA box bounds() const { return *this; }

    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const {
        const detail::aabb_of<Point> self = corners();
        if (!detail::is_finite(self.lower) || !detail::is_finite(self.upper)) return errc::not_finite;
        if (detail::all_at_most(self.lower, self.upper) == 0) return errc::invalid_shape;
        return detail::is_in_range(self.lower) && detail::is_in_range(self.upper) ? errc::ok : errc::out_of_range;
    }

    [[nodiscard]] VICINITY_PER_ISA bool overlaps(const box& other) const {
        return detail::touches(corners(), other.corners()) != 0;
    }

    [[nodiscard]] VICINITY_PER_ISA bool encloses(const box& other) const {
        return detail::holds(corners(), other.corners());
    }

    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA Point nearest_boundary_point(const Position& point) const {
        return detail::to_point<Point>(detail::nearest_on_faces(corners(), detail::to_vec<Point>(point)));
    }

    template <point_like<Point> From = Point, point_like<Point> To = Point, std::invocable<double, double> Visit>
    VICINITY_PER_ISA void clip(const From& from, const To& to, Visit&& visit) const {
        detail::report(detail::while_in_box({}, detail::line_through<Point>(from, to), detail::widened(corners())),
                       visit);
    }

    template <point_like<Point> Offset = Point>
    VICINITY_PER_ISA void translate(const Offset& offset) {
        const auto by = detail::point_from<Point>(offset);  // A copy, since it may be one of the members.
        detail::shift(lower, by);
        detail::shift(upper, by);
    }

private:
    /// A hull keeps a NaN of its first argument only. Taking it both ways leaves a bad corner for `validate` to find.
    [[nodiscard]] VICINITY_INLINE static box between(const detail::vec_of<Point>& one,
                                                     const detail::vec_of<Point>& other) {
        const detail::aabb_of<Point> a = detail::hull(one);
        const detail::aabb_of<Point> b = detail::hull(other);
        return detail::to_box<Point>({detail::hull(a, b).lower, detail::hull(b, a).upper});
    }

    [[nodiscard]] VICINITY_PER_ISA detail::aabb_of<Point> corners() const {
        return {detail::to_vec(lower), detail::to_vec(upper)};
    }
};

template <point Point>
box(Point, Point) -> box<Point>;

namespace detail::inline VICINITY_ISA {

template <point Point>
VICINITY_INLINE aabb_of<Point> to_aabb(const box<Point>& box) {
    return {to_vec(box.lower), to_vec(box.upper)};
}

/// Bounds worked out in double, as a box that is sure to cover them.
template <point Point>
box<Point> covering(const aabb<double, dimensions_of<Point>>& wide) {
    if constexpr (integer_point<Point>) {
        return to_box<Point>(wide);  // The error is far less than a step.
    } else {
        using S = scalar_of<Point>;
        constexpr std::size_t N = dimensions_of<Point>;
        constexpr auto limit = static_cast<double>(coordinate_limit<S>);
        const auto pad = [&](std::size_t a) {
            const double size =
                std::abs(clamped(wide.lower[a], -limit, limit)) + std::abs(clamped(wide.upper[a], -limit, limit));
            return product(size, 16 * static_cast<double>(epsilon<S>)) + static_cast<double>(padded(S{0}));
        };
        const aabb<double, N> valid = widened(everywhere<S, N>);
        return {to_point<Point>(nearest_in(valid, wide.lower - per_axis<N>(pad))),
                to_point<Point>(nearest_in(valid, wide.upper + per_axis<N>(pad)))};
    }
}

/// A radius or half extent of a shape.
template <scalar S>
errc validate_size(const S& size) {
    if (!is_finite(size)) return errc::not_finite;
    return size < 0 ? errc::invalid_shape : validate_coordinate(size);
}

/// The extent of a tree or of a wrapping world.
template <point Point>
errc validate_bounds(const box<Point>& bounds) {
    if (!bounds.validate()) return errc::invalid_bounds;
    const aabb_of<Point> corners = to_aabb(bounds);
    for (std::size_t a = 0; a < dimensions_of<Point>; ++a) {
        if (corners.lower[a] == corners.upper[a]) return errc::invalid_bounds;
    }
    return errc::ok;
}

/// All the positions that a point type can hold and the library accepts.
template <point Point>
aabb_of<Point> coordinate_range() noexcept {
    constexpr std::size_t N = dimensions_of<Point>;
    if constexpr (integer_point<Point>) {
        return {filled<N>(lattice<Point>::lowest), filled<N>(lattice<Point>::highest)};
    } else {
        return everywhere<scalar_of<Point>, N>;
    }
}

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
