// The library's own coordinates. Users' points are turned into these at the door.
#pragma once

#include <vicinity/core/ranges.hpp>
#include <vicinity/geometry/point.hpp>
#include <vicinity/simd/square_root.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// `T` is a scalar, or eight lanes of one.
template <class T, std::size_t N>
struct vec {
    T at[N];

    VICINITY_INLINE constexpr T& operator[](std::size_t axis) noexcept { return at[axis]; }
    VICINITY_INLINE constexpr const T& operator[](std::size_t axis) const noexcept { return at[axis]; }

    friend constexpr bool operator==(const vec&, const vec&) = default;
};

template <point Point>
using vec_of = vec<scalar_of<Point>, dimensions_of<Point>>;

/// Shapes other than boxes and spheres work in double, whatever the points are.
template <point Point>
using wide_vec_of = vec<double, dimensions_of<Point>>;

/// The vector of `of(axis)`.
template <std::size_t N, class Of>
VICINITY_INLINE auto per_axis(const Of& of) {
    using element = std::remove_cvref_t<decltype(of(std::size_t{0}))>;
    if constexpr (N == 2) {
        return vec<element, 2>{{of(std::size_t{0}), of(std::size_t{1})}};
    } else {
        return vec<element, 3>{{of(std::size_t{0}), of(std::size_t{1}), of(std::size_t{2})}};
    }
}

template <std::size_t N, class T>
VICINITY_INLINE constexpr vec<T, N> filled(T value) {
    if constexpr (N == 2) {
        return {{value, value}};
    } else {
        return {{value, value, value}};
    }
}

template <point Point>
VICINITY_INLINE vec_of<Point> coordinates_of(const Point& point) {
    using traits = point_traits<Point>;
    if constexpr (integer_point<Point>) {
        return per_axis<dimensions_of<Point>>(
            [&](std::size_t a) VICINITY_INLINE_LAMBDA { return lattice<Point>::coordinate_of(point, a); });
    } else if constexpr (dimensions_of<Point> == 2) {
        return {{traits::get(point, 0), traits::get(point, 1)}};
    } else {
        return {{traits::get(point, 0), traits::get(point, 1), traits::get(point, 2)}};
    }
}

/// The coordinates are opaque, so that a product in the caller's code cannot fuse with a sum in ours.
template <point Point>
VICINITY_INLINE vec_of<Point> to_vec(const Point& point) {
    using traits = point_traits<Point>;
    using S = scalar_of<Point>;
    if constexpr (integer_point<Point>) {
        return coordinates_of(point);
    } else if constexpr (dimensions_of<Point> == 2) {
        return {{opaque<S>(traits::get(point, 0)), opaque<S>(traits::get(point, 1))}};
    } else {
        return {{opaque<S>(traits::get(point, 0)), opaque<S>(traits::get(point, 1)), opaque<S>(traits::get(point, 2))}};
    }
}

template <integer_point Point, rounding Way, class T>
VICINITY_INLINE Point to_integer_point(const vec<T, dimensions_of<Point>>& v) {
    const auto on = [&](std::size_t a) VICINITY_INLINE_LAMBDA {
        return lattice<Point>::template rounded<Way>(static_cast<double>(v[a]));
    };
    if constexpr (dimensions_of<Point> == 2) {
        return point_traits<Point>::make(on(0), on(1));
    } else {
        return point_traits<Point>::make(on(0), on(1), on(2));
    }
}

template <point Point, class T>
VICINITY_INLINE Point to_point(const vec<T, dimensions_of<Point>>& v) {
    using S = scalar_of<Point>;
    if constexpr (integer_point<Point>) {
        return to_integer_point<Point, rounding::nearest>(v);
    } else if constexpr (dimensions_of<Point> == 2) {
        return point_traits<Point>::make(static_cast<S>(v[0]), static_cast<S>(v[1]));
    } else {
        return point_traits<Point>::make(static_cast<S>(v[0]), static_cast<S>(v[1]), static_cast<S>(v[2]));
    }
}

/// An array has a coordinate for each axis. In 3D it may have a fourth, as padding.
template <coordinate T, std::size_t Size, point Point>
inline constexpr bool stands_for<T[Size], Point> = Size == dimensions_of<Point> || (Size == 4 && point_3d<Point>);

/// A 3D vector in the place of a 2D one. A type that derives from `Point`, or that has its own conversion operator, has
/// said what it means.
template <class Given, class Point>
concept loses_an_axis = point_2d<Point> && (point_3d<Given> || std::is_arithmetic_v<decltype(Given::z)>) &&
                        !std::derived_from<Given, Point> && !requires(Given& given) { given.operator Point(); } &&
                        !requires(Given& given) { given.operator const Point&(); };

/// It is let through, so that the error is the one below and not a list of overloads.
template <class Given, class Point>
    requires loses_an_axis<Given, Point>
inline constexpr bool stands_for<Given, Point> = true;

template <point Point, class Given>
Point refuse_lost_axis() {
    static_assert(!loses_an_axis<Given, Point>,
                  "A 3D position given to something 2D would lose an axis. Pass vicinity::on_ground<Point>(position, "
                  "up), or work in 3D.");
    return to_point<Point>(vec_of<Point>{});
}

/// What a caller or a projection gave, as a point. Every such value comes through here, if only by way of
/// `to_vec<Point>`, `coordinates_of<Point>` or `to_wide<Point>`.
template <point Point, class Given>
VICINITY_INLINE Point point_from(Given&& given) {
    if constexpr (loses_an_axis<std::remove_cvref_t<Given>, Point>) {
        return refuse_lost_axis<Point, std::remove_cvref_t<Given>>();
    } else if constexpr (std::convertible_to<Given, Point>) {
        return static_cast<Given&&>(given);
    } else {
        return to_point<Point>(
            per_axis<dimensions_of<Point>>([&](std::size_t a) VICINITY_INLINE_LAMBDA { return given[a]; }));
    }
}

template <point Point, class Given>
    requires(!std::same_as<std::remove_cvref_t<Given>, Point>)
VICINITY_INLINE vec_of<Point> coordinates_of(Given&& given) {
    return coordinates_of(point_from<Point>(static_cast<Given&&>(given)));
}

template <point Point, class Given>
    requires(!std::same_as<std::remove_cvref_t<Given>, Point>)
VICINITY_INLINE vec_of<Point> to_vec(Given&& given) {
    return to_vec(point_from<Point>(static_cast<Given&&>(given)));
}

/// The difference of two points. In unsigned integers a negative one wraps around, as their own subtraction does.
template <point Point>
VICINITY_INLINE Point to_offset(const vec_of<Point>& v) {
    if constexpr (integer_point<Point>) {
        constexpr double wrap = lattice<Point>::lowest == 0 ? lattice<Point>::period : 0;
        return to_point<Point>(
            per_axis<dimensions_of<Point>>([&](std::size_t a) { return v[a] < 0 ? v[a] + wrap : v[a]; }));
    } else {
        return to_point<Point>(v);
    }
}

template <point P>
VICINITY_INLINE plain_point_of<P> as_plain(const P& point) {
    return to_point<plain_point_of<P>>(coordinates_of(point));
}

template <point Point>
Point make_uniform_point(scalar_of<Point> coordinate) {
    return to_point<Point>(filled<dimensions_of<Point>>(coordinate));
}

/// The defaults of aggregates call it through this pointer. GCC 12 crashes on a default that names a function, if the
/// first to use that default is the initializer of a member of the user's class.
template <point Point>
inline constexpr Point (*uniform_point)(scalar_of<Point>) = &make_uniform_point<Point>;

template <class To, class T, std::size_t N>
VICINITY_INLINE vec<To, N> converted(const vec<T, N>& v) {
    return per_axis<N>([&](std::size_t a) { return static_cast<To>(v[a]); });
}

template <point Point>
wide_vec_of<Point> to_wide(const Point& point) {
    return converted<double>(to_vec(point));
}

template <point Point, class Given>
    requires(!std::same_as<Given, Point>)
wide_vec_of<Point> to_wide(const Given& given) {
    return converted<double>(to_vec<Point>(given));
}

template <scalar S, std::size_t N>
VICINITY_INLINE bool is_in_range(const vec<S, N>& v) {
    return is_in_range(v[0]) && is_in_range(v[1]) && (N == 2 || is_in_range(v[N - 1]));
}

template <scalar S, std::size_t N>
bool is_finite(const vec<S, N>& v) {
    return is_finite(v[0]) && is_finite(v[1]) && is_finite(v[N - 1]);
}

/// For a position that is not in range.
template <scalar S, std::size_t N>
VICINITY_COLD errc fault_of(vec<S, N> v) noexcept {
    return is_finite(v) ? errc::out_of_range : errc::not_finite;
}

template <scalar S, std::size_t N>
VICINITY_INLINE errc validate_position(const vec<S, N>& v) {
    return is_in_range(v) ? errc::ok : fault_of(v);
}

// These are spelled out by axis: with a loop or a lambda, an unoptimized build would be several times slower.
template <class T, std::size_t N>
VICINITY_INLINE vec<T, N> operator-(const vec<T, N>& a, const vec<T, N>& b) {
    if constexpr (N == 2) {
        return {{a.at[0] - b.at[0], a.at[1] - b.at[1]}};
    } else {
        return {{a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]}};
    }
}

/// Unfused, in axis order.
template <class T, std::size_t N>
VICINITY_INLINE T dot(const vec<T, N>& a, const vec<T, N>& b) {
    if constexpr (N == 2) {
        return product(a.at[0], b.at[0]) + product(a.at[1], b.at[1]);
    } else {
        return (product(a.at[0], b.at[0]) + product(a.at[1], b.at[1])) + product(a.at[2], b.at[2]);
    }
}

template <class T, std::size_t N>
VICINITY_INLINE T length_squared(const vec<T, N>& v) {
    return dot(v, v);
}

template <scalar S, std::size_t N>
S length(const vec<S, N>& v) {
    return square_root(dot(v, v));
}

template <class T, std::size_t N>
VICINITY_INLINE vec<T, N> operator+(const vec<T, N>& a, const vec<T, N>& b) {
    return per_axis<N>([&](std::size_t axis) { return a[axis] + b[axis]; });
}

template <scalar S, std::size_t N>
VICINITY_INLINE vec<S, N> operator*(const vec<S, N>& v, S factor) {
    return per_axis<N>([&](std::size_t axis) { return product(v[axis], factor); });
}

template <scalar S, std::size_t N>
vec<S, N> operator/(const vec<S, N>& v, S divisor) {
    return per_axis<N>([&](std::size_t axis) { return opaque(v[axis] / divisor); });
}

template <scalar S, std::size_t N>
vec<S, N> absolute(const vec<S, N>& v) {
    return per_axis<N>([&](std::size_t axis) { return std::abs(v[axis]); });
}

template <scalar S, std::size_t N>
VICINITY_INLINE S largest_magnitude(const vec<S, N>& v) {
    const S flat = greater(std::abs(v[0]), std::abs(v[1]));
    return N == 2 ? flat : greater(flat, std::abs(v[N - 1]));
}

/// Keeps only a number's exponent. Those that are too small to have one count as the least that does. Dividing by it
/// brings a number to about one, so that its products stay in range, and changes none of its digits.
inline double power_of_two_below(double size) noexcept {
    constexpr std::uint64_t exponent_bits = std::uint64_t{0x7FF} << 52U;
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(greater(size, DBL_MIN)) & exponent_bits);
}

/// Length one, whatever the scale of `v`, which must not be zero.
template <std::size_t N>
vec<double, N> normalized(const vec<double, N>& v) {
    const vec<double, N> scaled = v / largest_magnitude(v);
    return scaled / length(scaled);
}

template <std::size_t N>
vec<double, N> unit_axis(std::size_t axis) {
    return per_axis<N>([&](std::size_t a) { return a == axis ? 1.0 : 0.0; });
}

inline double cross(const vec<double, 2>& a, const vec<double, 2>& b) {
    return product(a[0], b[1]) - product(a[1], b[0]);
}

inline vec<double, 3> cross(const vec<double, 3>& a, const vec<double, 3>& b) {
    return {{product(a[1], b[2]) - product(a[2], b[1]), product(a[2], b[0]) - product(a[0], b[2]),
             product(a[0], b[1]) - product(a[1], b[0])}};
}

template <std::size_t N>
double squared_cross(const vec<double, N>& a, const vec<double, N>& b) {
    if constexpr (N == 2) {
        return square(cross(a, b));
    } else {
        return length_squared(cross(a, b));
    }
}

/// Some direction that is square to one of unit length. In 2D it is a quarter turn counterclockwise.
template <std::size_t N>
vec<double, N> perpendicular_to(const vec<double, N>& unit) {
    if constexpr (N == 2) {
        return {{0 - unit[1], unit[0]}};
    } else {
        return normalized(cross(unit, unit_axis<3>(std::abs(unit[0]) <= std::abs(unit[1]) ? 0 : 1)));
    }
}

template <point Point, class Offset>
void shift(Point& point, const Offset& offset) {
    point = to_point<Point>(to_vec(point) + to_vec<Point>(offset));
}

}  // namespace vicinity::detail::inline VICINITY_ISA

namespace vicinity {

/// What a call takes as a position: a `Point`, braces, anything that converts to one, such as an expression of Eigen's,
/// or an array of coordinates. A 3D vector for a 2D `Point` is a compile error: see `on_ground`.
template <class Given, class Point>
concept point_like = detail::readable_as<const Given&, Point>;

/// A position without its height. The other two axes stay in order, as in a prism's footprint: x and z if y is up.
template <point_2d Flat, point_3d Point>
[[nodiscard]] VICINITY_INLINE Flat on_ground(const Point& position, axis up) {
    const detail::vec_of<Point> p = detail::to_vec(position);
    return detail::to_point<Flat, scalar_of<Point>>({{p[up == axis::x ? 1 : 0], p[up == axis::z ? 1 : 2]}});
}

}  // namespace vicinity
