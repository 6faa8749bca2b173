// The point types that need no set-up. Coordinates are read by name, never by reinterpreting memory.
#pragma once

#include <vicinity/core/scalar.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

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
    if constexpr (has_lower_case_axes<std::remove_const_t<T>>) {
        if constexpr (Axis == 0) return point.x;
        if constexpr (Axis == 1) return point.y;
        if constexpr (Axis == 2) return point.z;
    } else {
        if constexpr (Axis == 0) return point.X;
        if constexpr (Axis == 1) return point.Y;
        if constexpr (Axis == 2) return point.Z;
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

}  // namespace vicinity::detail::inline VICINITY_ISA
