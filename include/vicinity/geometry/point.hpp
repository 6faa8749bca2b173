// Users keep their own vector types. The usual ones need no set-up: their coordinates are read by name, and never by
// reinterpreting memory.
#pragma once

#include <vicinity/core/hash.hpp>
#include <vicinity/core/indices.hpp>
#include <vicinity/core/validation.hpp>

namespace vicinity {

namespace detail::inline VICINITY_ISA {

/// An integer that `double` holds exactly, with room to spare for sums and halves.
template <class T>
concept small_integer = std::integral<T> && !std::is_const_v<T> && !std::same_as<T, bool> && sizeof(T) <= 4;

template <class T>
concept coordinate = scalar<T> || small_integer<T>;

template <class T, class Coordinate>
struct deduced_scalar {
    using deduced_from_members_of = T;  // Tells these traits from ones that a user wrote.
    using scalar_type = Coordinate;
};

template <class T, small_integer Coordinate>
struct deduced_scalar<T, Coordinate> {
    using deduced_from_members_of = T;
    using scalar_type = double;
    using integer_type = Coordinate;
};

template <class T>
struct deduced_traits {};

// Members: x, y and z, or X, Y and Z

template <class X, class Y>
concept same_coordinates = coordinate<X> && std::same_as<X, Y>;

template <class X, class Z>
concept is_third_axis = (scalar<X> && scalar<Z>) || same_coordinates<X, Z>;

// A bit field has no address, and a narrower range than its type says.
template <class T>
concept has_lower_case_axes = same_coordinates<decltype(T::x), decltype(T::y)> && requires(T& point) { &point.x; };

template <class T>
concept has_upper_case_axes = same_coordinates<decltype(T::X), decltype(T::Y)> && requires(T& point) { &point.X; };

template <class T>
concept has_axis_members = has_lower_case_axes<T> || has_upper_case_axes<T>;

template <std::size_t Axis, class T>
VICINITY_INLINE auto& axis_member(T& point) {
    constexpr bool is_lower_case = has_lower_case_axes<std::remove_const_t<T>>;
    if constexpr (is_lower_case && Axis == 0) {
        return point.x;
    } else if constexpr (is_lower_case && Axis == 1) {
        return point.y;
    } else if constexpr (is_lower_case) {
        return point.z;
    } else if constexpr (Axis == 0) {
        return point.X;
    } else if constexpr (Axis == 1) {
        return point.Y;
    } else {
        return point.Z;
    }
}

template <class T>
using axis_member_type = std::remove_cvref_t<decltype(axis_member<0>(std::declval<T&>()))>;

template <class T>
concept has_third_axis_member =
    is_third_axis<axis_member_type<T>, decltype(T::z)> || is_third_axis<axis_member_type<T>, decltype(T::Z)>;

/// Godot's `Vector2` has a `width` and a `height`, but they are only other names for its `x` and `y`.
template <class T>
concept has_room_for_a_size = !has_axis_members<T> || sizeof(T) > 2 * sizeof(axis_member_type<T>);

template <class T>
concept has_width_and_height = requires(T t) { t.w + t.h; } || requires(T t) { t.width + t.height; } ||
                               requires(T t) { t.W + t.H; } || requires(T t) { t.Width + t.Height; };

/// A type such as `SDL_FRect`, which looks like a point only because it has an x and a y.
template <class T>
concept rectangle_taken_for_point = has_width_and_height<T> && has_room_for_a_size<T> && !has_third_axis_member<T>;

template <has_axis_members T>
struct deduced_traits<T> : deduced_scalar<T, axis_member_type<T>> {
    static constexpr std::size_t dimensions = has_third_axis_member<T> ? 3 : 2;

    VICINITY_INLINE static axis_member_type<T> get(const T& point, std::size_t axis) {
        static_assert(!rectangle_taken_for_point<T>,
                      "This point type is a rectangle, and its size would be ignored. Use a vector type, and insert "
                      "vicinity::box<Point>::from_rectangle(it). If it is meant as a point, specialize "
                      "vicinity::point_traits for it.");
        if (axis == 0) return axis_member<0>(point);
        return axis == 1 ? axis_member<1>(point) : axis_member<dimensions - 1>(point);
    }

    template <std::same_as<axis_member_type<T>>... Rest>
    VICINITY_INLINE static T make(axis_member_type<T> x, axis_member_type<T> y, Rest... z) {
        if constexpr (std::default_initializable<T>) {
            T point{};
            axis_member<0>(point) = x;
            axis_member<1>(point) = y;
            ((axis_member<dimensions - 1>(point) = z), ...);
            return point;
        } else {
            return T{x, y, z...};
        }
    }
};

// Methods: x(), y() and z()

template <class T>
using axis_method_type = std::remove_cvref_t<decltype(std::declval<const T&>().x())>;

/// Eigen declares `z()` and every constructor whatever the size, so its own count decides.
template <class T>
consteval int count_axis_methods() {
    if constexpr (requires { T::SizeAtCompileTime; }) {
        return static_cast<int>(T::SizeAtCompileTime);
    } else {
        return requires(const T& point) { point.z(); } ? 3 : 2;
    }
}

template <class T, class C>
concept is_made_of_axes = (count_axis_methods<T>() == 2 && std::constructible_from<T, C, C>) ||
                          (count_axis_methods<T>() == 3 && std::constructible_from<T, C, C, C>);

template <class T>
concept has_axis_methods =
    same_coordinates<axis_method_type<T>, std::remove_cvref_t<decltype(std::declval<const T&>().y())>> &&
    is_made_of_axes<T, axis_method_type<T>>;

template <has_axis_methods T>
    requires(!has_axis_members<T>)
struct deduced_traits<T> : deduced_scalar<T, axis_method_type<T>> {
    static constexpr auto dimensions = static_cast<std::size_t>(count_axis_methods<T>());

    VICINITY_INLINE static axis_method_type<T> get(const T& point, std::size_t axis) {
        if constexpr (dimensions == 3) {
            if (axis == 2) return point.z();
        }
        return axis == 0 ? point.x() : point.y();
    }

    template <std::same_as<axis_method_type<T>>... Coordinates>
    VICINITY_INLINE static T make(Coordinates... coordinates) {
        return T(coordinates...);
    }
};

// Arrays

template <coordinate Coordinate, std::size_t Size>
struct deduced_traits<std::array<Coordinate, Size>> : deduced_scalar<std::array<Coordinate, Size>, Coordinate> {
    static constexpr std::size_t dimensions = Size;

    VICINITY_INLINE static Coordinate get(const std::array<Coordinate, Size>& point, std::size_t axis) {
        return point[axis];
    }

    template <std::same_as<Coordinate>... Coordinates>
    VICINITY_INLINE static std::array<Coordinate, Size> make(Coordinates... coordinates) {
        return {coordinates...};
    }
};

}  // namespace detail::inline VICINITY_ISA

/// How to read and make a point. Types with members `x, y[, z]` or `X, Y[, Z]`, or methods `x(), y()[, z()]`, and
/// `std::array`, have it already, for `float`, `double` and integers of up to 32 bits. For another type, specialize it:
///
///     using scalar_type = float;                           // or double
///     static constexpr std::size_t dimensions = 3;         // or 2
///     static scalar_type get(const T& point, std::size_t axis);
///     static T make(scalar_type x, scalar_type y, scalar_type z);
///
/// For integers and fixed point the scalar is `double`, `get` and `make` deal in the raw integers, and it also has:
///
///     using integer_type = std::int32_t;                   // or any other of up to 32 bits
///     static constexpr int fraction_bits = 16;             // may be left out if there are none
template <class T>
struct point_traits : detail::deduced_traits<T> {};

namespace detail::inline VICINITY_ISA {

template <class T>
concept has_integer_type = requires { typename point_traits<T>::integer_type; };

template <class T>
concept reads_raw_integers = requires(const T& point) {
    requires small_integer<typename point_traits<T>::integer_type>;
    requires std::same_as<typename point_traits<T>::scalar_type, double>;
    { point_traits<T>::get(point, std::size_t{0}) } -> std::same_as<typename point_traits<T>::integer_type>;
};

// A failed concept prints this name, which is the message that the user needs.
template <class T>
inline constexpr bool has_float_double_or_int32_x_y_members_or_specializes_point_traits = requires(const T& point) {
    requires scalar<typename point_traits<T>::scalar_type>;
    requires point_traits<T>::dimensions == 2 || point_traits<T>::dimensions == 3;
    { point_traits<T>::get(point, std::size_t{0}) } -> std::convertible_to<typename point_traits<T>::scalar_type>;
    requires !has_integer_type<T> || reads_raw_integers<T>;
};

}  // namespace detail::inline VICINITY_ISA

/// A vector type that has `point_traits`.
template <class T>
concept point = detail::has_float_double_or_int32_x_y_members_or_specializes_point_traits<T>;

/// The type of radii and distances: `float` for a point of floats, and `double` for one of doubles or integers.
template <point Point>
using scalar_of = typename point_traits<Point>::scalar_type;

/// Two or three.
template <point Point>
inline constexpr std::size_t dimensions_of = point_traits<Point>::dimensions;

/// A point with two coordinates.
template <class T>
concept point_2d = point<T> && dimensions_of<T> == 2;

/// A point with three coordinates.
template <class T>
concept point_3d = point<T> && dimensions_of<T> == 3;

/// A point of integers or of fixed-point numbers.
template <class T>
concept integer_point = point<T> && detail::has_integer_type<T>;

/// Names an axis, such as the one that is up.
enum class axis : std::uint8_t { x, y, z };

/// The type of a unit vector: `Point`, unless that is made of integers. Then it is a `std::array` of doubles.
template <point Point>
using direction_of = std::conditional_t<integer_point<Point>, std::array<double, dimensions_of<Point>>, Point>;

namespace detail::inline VICINITY_ISA {

/// A point that may be unable to hold a coordinate that the library has worked out. What a user's `make` does is not
/// known, so any traits that a user wrote count.
template <class T>
concept may_round = integer_point<T> || !requires { typename point_traits<T>::deduced_from_members_of; };

/// The point type of code that knows none of the user's.
template <point P>
using plain_point_of = std::array<scalar_of<P>, dimensions_of<P>>;

enum class rounding : std::uint8_t { nearest, down, up };

template <integer_point Point>
consteval int fraction_bits_of() {
    if constexpr (requires { point_traits<Point>::fraction_bits; }) {
        return point_traits<Point>::fraction_bits;
    } else {
        return 0;
    }
}

/// The coordinates that a point of integers can have, and rounding to them.
template <integer_point Point>
struct lattice {
    using integer = typename point_traits<Point>::integer_type;
    static_assert(fraction_bits_of<Point>() >= 0 && fraction_bits_of<Point>() <= 32, "fraction_bits is from 0 to 32.");

    /// From one coordinate to the next. It is a power of two, so scaling by it is exact.
    static constexpr double step = 1 / static_cast<double>(std::uint64_t{1} << fraction_bits_of<Point>());
    static constexpr double period = step * static_cast<double>(std::uint64_t{1} << (8 * sizeof(integer)));
    static constexpr double lowest = std::is_signed_v<integer> ? -period / 2 : 0;
    static constexpr double highest = lowest + period - step;

    VICINITY_INLINE static double coordinate_of(const Point& point, std::size_t axis) {
        return static_cast<double>(point_traits<Point>::get(point, axis)) * step;
    }

    /// A half goes down, as in `(lower + upper) >> 1`, so rounding is the same on both sides of zero. What is beyond
    /// the range stops at its end. NaN, which only the members of a bad shape can give, becomes zero.
    template <rounding Way>
    VICINITY_INLINE static integer rounded(double coordinate) {
        constexpr std::uint64_t infinity_bits = (std::bit_cast<std::uint64_t>(DBL_MAX) + 1) << 1U;
        if (magnitude_bits(coordinate) > infinity_bits) return 0;
        const double steps = clamped(coordinate, lowest, highest) * (1 / step);
        const auto whole = static_cast<std::int64_t>(steps);
        const double rest = steps - static_cast<double>(whole);
        const bool goes_up = Way == rounding::nearest ? rest > 0.5 : Way == rounding::up && rest > 0;
        const bool goes_down = Way == rounding::nearest ? rest <= -0.5 : Way == rounding::down && rest < 0;
        return static_cast<integer>(whole + int{goes_up} - int{goes_down});
    }
};

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
