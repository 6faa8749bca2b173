// What can be cast through a tree.
#pragma once

#include <vicinity/geometry/shapes/box.hpp>

namespace vicinity {

/// The direction may have any length but zero. Distances along the ray are true distances.
template <point Point>
struct ray {
    Point origin = detail::uniform_point<Point>(0);     ///< Where it starts.
    Point direction = detail::uniform_point<Point>(0);  ///< Which way it goes.
    scalar_of<Point> max_distance = unlimited<scalar_of<Point>>;

    /// Why a cast would refuse it, if it would. A direction of zero is `errc::invalid_shape`.
    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const;
};

/// A straight path, with both its ends.
template <point Point>
struct segment {
    Point from = detail::uniform_point<Point>(0);
    Point to = detail::uniform_point<Point>(0);

    /// Why a cast would refuse it, if it would.
    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const;
};

/// A sphere whose center travels along a segment. A hit's distance is how far the center got.
template <point Point>
struct swept_sphere {
    Point from = detail::uniform_point<Point>(0);
    Point to = detail::uniform_point<Point>(0);
    scalar_of<Point> radius = 0;

    /// Why a cast would refuse it, if it would.
    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const;
};

template <point Point, class... Distance>
ray(Point, Point, Distance...) -> ray<Point>;
template <point Point>
segment(Point, Point) -> segment<Point>;
template <point Point, class Radius>
swept_sphere(Point, Point, Radius) -> swept_sphere<Point>;

/// A ray, a segment or a swept sphere.
template <class Path, class Point>
concept cast_path =
    std::same_as<Path, ray<Point>> || std::same_as<Path, segment<Point>> || std::same_as<Path, swept_sphere<Point>>;

namespace detail::inline VICINITY_ISA {

/// Any of the three, without the user's point type.
template <scalar S, std::size_t N>
struct plain_path {
    vec<S, N> from;
    vec<S, N> toward;  // A ray's direction, or else the end.
    S size;            // A ray's `max_distance`, or else the radius.
    bool is_ray;

    /// A bad path hits nothing.
    [[nodiscard]] VICINITY_INLINE bool is_valid() const noexcept {
        if (!is_in_range(from)) return false;
        if (!is_ray) return is_in_range(toward) && is_in_range(size) && size >= 0;
        return is_finite(toward) && toward != vec<S, N>{} && distance_limit(size);
    }

    [[nodiscard]] VICINITY_INLINE errc validate() const noexcept { return is_valid() ? errc::ok : fault(); }

    [[nodiscard]] VICINITY_INLINE S radius() const noexcept { return is_ray ? 0 : size; }

private:
    [[nodiscard]] VICINITY_COLD errc fault() const noexcept {
        if (!is_in_range(from)) return validate_position(from);
        if (!is_ray) return first_error({validate_position(toward), validate_size(size)});
        if (!is_finite(toward)) return errc::not_finite;
        return toward == vec<S, N>{} ? errc::invalid_shape : validate_distance(size);
    }
};

template <point Point>
using plain_path_for = plain_path<scalar_of<Point>, dimensions_of<Point>>;

template <point Point>
VICINITY_INLINE plain_path_for<Point> plain_path_of(const ray<Point>& path) {
    return {to_vec(path.origin), to_vec(path.direction), opaque(path.max_distance), true};
}

template <point Point>
VICINITY_INLINE plain_path_for<Point> plain_path_of(const segment<Point>& path) {
    return {to_vec(path.from), to_vec(path.to), 0, false};
}

template <point Point>
VICINITY_INLINE plain_path_for<Point> plain_path_of(const swept_sphere<Point>& path) {
    return {to_vec(path.from), to_vec(path.to), opaque(path.radius), false};
}

}  // namespace detail::inline VICINITY_ISA

template <point Point>
result<void> ray<Point>::validate() const {
    return detail::plain_path_of(*this).validate();
}

template <point Point>
result<void> segment<Point>::validate() const {
    return detail::plain_path_of(*this).validate();
}

template <point Point>
result<void> swept_sphere<Point>::validate() const {
    return detail::plain_path_of(*this).validate();
}

}  // namespace vicinity
