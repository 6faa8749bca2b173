// What can be cast through a tree or a grid.
#pragma once

#include <vicinity/geometry/shapes/primitive.hpp>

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

/// A `box`, a `sphere`, a `capsule`, an `oriented_box` or a `triangle` that travels by `offset`, without turning. A
/// hit's distance is how far it got.
template <class Shape>
    requires primitive_shape<Shape, detail::point_of<Shape>>
struct swept {
    Shape shape{};                                                                       ///< Where it starts.
    detail::point_of<Shape> offset = detail::uniform_point<detail::point_of<Shape>>(0);  ///< The whole move.

    /// Why a cast would refuse it, if it would.
    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const;
};

/// Where a cast met an entity.
template <point Point>
struct cast_impact {
    Point point;                 ///< On the entity. If the path starts inside it, this is a point of both.
    direction_of<Point> normal;  ///< Out of the entity, of unit length: the way in which the path is pushed back.
};

template <class Shape, class Offset>
swept(Shape, Offset) -> swept<Shape>;
template <point Point, class... Distance>
ray(Point, Point, Distance...) -> ray<Point>;
template <point Point>
segment(Point, Point) -> segment<Point>;
template <point Point, class Radius>
swept_sphere(Point, Point, Radius) -> swept_sphere<Point>;

namespace detail::inline VICINITY_ISA {

template <class Path>
inline constexpr bool is_swept = false;
template <class Shape>
inline constexpr bool is_swept<swept<Shape>> = true;

}  // namespace detail::inline VICINITY_ISA

/// A `ray`, a `segment`, a `swept_sphere` or a `swept` shape.
template <class Path, class Point>
concept cast_path =
    std::same_as<Path, ray<Point>> || std::same_as<Path, segment<Point>> || std::same_as<Path, swept_sphere<Point>> ||
    (detail::is_swept<Path> && primitive_shape<decltype(Path::shape), Point>);

namespace detail::inline VICINITY_ISA {

/// What the exact test needs of a `swept`.
template <scalar S, std::size_t N>
struct swept_primitive {
    shape_proxy<N> proxy;
    vec<S, N> offset;
    vec<S, N> start;  // The `from` of its path. A wrapping world moves the path, and the shape goes along.
    errc error;
};

/// Any path, without the user's point type. For a `swept` it is that of a sphere around the shape, which is all that
/// the searches go by. Only the exact test looks at the shape.
template <scalar S, std::size_t N>
struct plain_path {
    vec<S, N> from;
    vec<S, N> toward;  // A ray's direction, or else the end.
    S size;            // A ray's `max_distance`, or else the radius.
    bool is_ray;
    bool skips_resting = false;
    const swept_primitive<S, N>* shape = nullptr;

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
        if (shape != nullptr && shape->error != errc::ok) return shape->error;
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

/// It refers to `storage`, which it fills.
template <scalar S, std::size_t N>
VICINITY_NOINLINE plain_path<S, N> plain_path_of(const primitive<S, N>& shape, const vec<S, N>& offset,
                                                 swept_primitive<S, N>& storage) {
    storage.error = first_error({shape.validate(), validate_position(offset)});
    if (storage.error != errc::ok) return {{}, {}, -1, false, false, &storage};
    storage = {shape.proxy(), offset, shape.center(), errc::ok};
    const shape_proxy<N>& proxy = storage.proxy;
    double farthest_squared = 0;
    for (std::size_t i = 0; i < proxy.count; ++i)
        farthest_squared =
            greater(farthest_squared, distance_squared(converted<double>(storage.start), proxy.points[i]));
    // The sphere's far end is rounded, and the exact test leans toward a hit.
    const double slack = product(proxy.magnitude() + static_cast<double>(largest_magnitude(offset)),
                                 8 * static_cast<double>(epsilon<S>) + 8 * rounding_allowance);
    const auto radius = static_cast<S>((square_root(farthest_squared) + proxy.radius) + slack);
    return {storage.start, storage.start + offset, radius, false, false, &storage};
}

/// The offset of a `swept`. In unsigned integers the upper half of the range stands for negative numbers.
template <point Point>
vec_of<Point> signed_offset(const Point& offset) {
    vec_of<Point> signed_form = to_vec(offset);
    if constexpr (integer_point<Point>) {
        for (double& each : signed_form.at) each -= each >= lattice<Point>::period / 2 ? lattice<Point>::period : 0;
    }
    return signed_form;
}

/// A path together with the shape that it refers to. A copy of the path is good only while this lives.
template <scalar S, std::size_t N>
class swept_path : public plain_path<S, N> {
public:
    swept_path(const primitive<S, N>& moving, const vec<S, N>& offset) : plain_path<S, N>{} {
        static_cast<plain_path<S, N>&>(*this) = plain_path_of(moving, offset, storage_);
    }
    swept_path(const swept_path&) = delete;
    swept_path& operator=(const swept_path&) = delete;
    ~swept_path() = default;

private:
    swept_primitive<S, N> storage_{};
};

template <class Shape, class Point = point_of<Shape>>
swept_path<scalar_of<Point>, dimensions_of<Point>> plain_path_of(const swept<Shape>& path) {
    return {primitive_of(path.shape), signed_offset(path.offset)};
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

template <class Shape>
    requires primitive_shape<Shape, detail::point_of<Shape>>
result<void> swept<Shape>::validate() const {
    return detail::plain_path_of(*this).validate();
}

template <point Point>
result<void> swept_sphere<Point>::validate() const {
    return detail::plain_path_of(*this).validate();
}

}  // namespace vicinity
