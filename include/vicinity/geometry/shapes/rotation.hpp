#pragma once

#include <vicinity/geometry/shapes/box.hpp>

namespace vicinity {

/// The numbers of a quaternion, by name.
template <scalar Scalar>
struct quaternion_parts {
    Scalar w = 1;  ///< The real part.
    Scalar x = 0;  ///< With the next two, it lies along the axis of the turn.
    Scalar y = 0;  ///< The second of the three.
    Scalar z = 0;  ///< The third.
};

namespace detail::inline VICINITY_ISA {

template <point Point>
std::array<Point, dimensions_of<Point>> make_world_axes() {
    const auto unit = [](std::size_t a) { return to_point<Point>(unit_axis<dimensions_of<Point>>(a)); };
    if constexpr (dimensions_of<Point> == 2) {
        return {unit(0), unit(1)};
    } else {
        return {unit(0), unit(1), unit(2)};
    }
}

/// A pointer, for the same reason as `uniform_point`.
template <point Point>
inline constexpr std::array<Point, dimensions_of<Point>> (*world_axes)() = &make_world_axes<Point>;

/// The cosine and the sine. Those of C libraries differ in their last digits, and give a quarter turn a cosine of
/// 6e-17.
inline vec<double, 2> direction_at(double radians) {
    if (!is_finite(radians)) return {{radians, radians}};
    constexpr double quarter_turn = 1.5707963267948966;
    const double angle = std::fmod(radians, 4 * quarter_turn);
    const double quarters = std::floor(angle / quarter_turn + 0.5);
    double rest = angle - product(quarters, quarter_turn);

    // What is within the angle's own rounding of a quarter turn is one. It may have come as a `float`.
    const bool is_float = std::abs(radians) < 64 && static_cast<double>(static_cast<float>(radians)) == radians;
    const double precision = is_float ? static_cast<double>(epsilon<float>) : epsilon<double>;
    if (std::abs(rest) <= product(lesser(std::abs(radians), 64.0), 2 * precision)) rest = 0;

    // The Taylor series, by Horner's rule. Up to an eighth of a turn, their next terms are below 1e-20.
    vec<double, 2> direction{{1, 1}};
    for (int n = 18; n > 0; n -= 2) {
        direction[0] = 1 - product(direction[0], square(rest)) / (n * (n - 1));
        direction[1] = 1 - product(direction[1], square(rest)) / (n * (n + 1));
    }
    direction[1] = product(direction[1], rest);
    for (int turns = (static_cast<int>(quarters) + 4) % 4; turns != 0; --turns) {
        direction = {{0 - direction[1], direction[0]}};
    }
    return direction;
}

template <std::size_t N>
using basis = vec<vec<double, N>, N>;

/// The rotation that some axes stand for: without their scale and drift, by Gram and Schmidt. A coordinate that is no
/// more than the rounding of numbers of this `precision` becomes zero, so that a quarter turn is exact.
template <std::size_t N>
VICINITY_NOINLINE basis<N> orthonormalized(basis<N> axes, double precision) {
    for (std::size_t i = 0; i < N; ++i) {
        for (std::size_t j = 0; j < i; ++j) axes[i] = axes[i] - axes[j] * dot(axes[i], axes[j]);
        const double noise = product(largest_magnitude(axes[i]), 8 * precision);
        for (double& each : axes[i].at) each = std::abs(each) <= noise ? 0 : each;
        axes[i] = normalized(axes[i]);
    }
    return axes;
}

/// Whether `orthonormalized` would change no more than rounding, and make no quarter turn exact.
template <std::size_t N>
VICINITY_INLINE bool is_orthonormal(const basis<N>& axes, double precision) {
    const double noise = 8 * precision;
    double error = 0;
    VICINITY_UNROLL
    for (std::size_t i = 0; i < N; ++i) {
        error =
            greater(error, greater(std::abs(length_squared(axes[i]) - 1), std::abs(dot(axes[i], axes[(i + 1) % N]))));
        // An axis that is nearly one of the world's must be it exactly.
        const double along = largest_magnitude(axes[i]);
        if (along >= 1 - noise && (along != 1 || dot(absolute(axes[i]), filled<N>(1.0)) != 1)) return false;
    }
    return error <= noise;
}

/// Types disagree on the order of their members, so they are read by name.
template <class Q>
struct deduced_quaternion_traits {
    static auto parts(const Q& q)
        requires scalar<decltype(Q::w)> || scalar<decltype(Q::W)> || scalar<std::remove_cvref_t<decltype(q.w())>>
    {
        if constexpr (requires { requires scalar<decltype(Q::w)>; }) {
            return quaternion_parts<decltype(Q::w)>{q.w, q.x, q.y, q.z};
        } else if constexpr (requires { requires scalar<decltype(Q::W)>; }) {
            return quaternion_parts<decltype(Q::W)>{q.W, q.X, q.Y, q.Z};
        } else {
            return quaternion_parts<std::remove_cvref_t<decltype(q.w())>>{q.w(), q.x(), q.y(), q.z()};
        }
    }
};

}  // namespace detail::inline VICINITY_ISA

/// How to read a quaternion. Types with `float` or `double` members `w, x, y, z` or `W, X, Y, Z`, or methods
/// `w(), x(), y(), z()`, have it already. For another type, specialize it:
///
///     static quaternion_parts<float> parts(const Q& q);    // or double
template <class Q>
struct quaternion_traits : detail::deduced_quaternion_traits<Q> {};

/// A type that has `quaternion_traits`.
template <class Q>
concept quaternion = requires(const Q& q) { quaternion_traits<Q>::parts(q).w; };

/// How a shape is turned: its own axes in world coordinates, which are the columns of a rotation matrix.
template <point Point>
struct rotation {
    /// `Point`, unless that is made of integers, which cannot hold a unit vector. Then it is a `std::array` of doubles.
    using axis_type = direction_of<Point>;

    /// The world's own, by default. Only their directions count, so a matrix may be scaled, or may have drifted.
    std::array<axis_type, dimensions_of<Point>> axes = detail::world_axes<axis_type>();

    /// Counterclockwise. Quarter turns are exact, and every platform gives the same axes.
    [[nodiscard]] VICINITY_PER_ISA static rotation from_angle(double radians)
        requires point_2d<Point>
    {
        const detail::vec<double, 2> first = detail::direction_at(radians);
        return {{detail::to_point<axis_type>(first), detail::to_point<axis_type, double>({{0 - first[1], first[0]}})}};
    }

    /// From a quaternion such as `glm::quat`, `FQuat` or `Eigen::Quaternionf`. It need not be normalized.
    template <quaternion Quaternion>
        requires point_3d<Point>
    [[nodiscard]] VICINITY_PER_ISA static rotation from_quaternion(const Quaternion& q) {
        const auto parts = quaternion_traits<Quaternion>::parts(q);
        using part = decltype(parts.w);
        const auto w = static_cast<double>(parts.w);
        const auto v = detail::converted<double>(detail::vec<part, 3>{{parts.x, parts.y, parts.z}});
        const double scale = 2 / (detail::square(w) + detail::length_squared(v));
        const auto turned = [&](std::size_t a) {
            const detail::vec<double, 3> unit = detail::unit_axis<3>(a);
            return unit + detail::cross(v, detail::cross(v, unit) + unit * w) * scale;
        };
        const auto own =
            detail::orthonormalized(detail::per_axis<3>(turned), static_cast<double>(detail::epsilon<part>));
        return {{detail::to_point<axis_type>(own[0]), detail::to_point<axis_type>(own[1]),
                 detail::to_point<axis_type>(own[2])}};
    }

    /// `invalid_shape` if an axis is zero, or if two are more than about three degrees from a right angle.
    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const {
        detail::basis<dimensions_of<Point>> directions{};
        for (std::size_t i = 0; i < axes.size(); ++i) {
            if (const errc error = detail::validate_position(detail::to_vec(axes[i])); error != errc::ok) return error;
            if (detail::largest_magnitude(detail::to_vec(axes[i])) == 0) return errc::invalid_shape;
            directions[i] = detail::normalized(detail::to_wide(axes[i]));
            for (std::size_t j = 0; j < i; ++j) {
                if (std::abs(detail::dot(directions[i], directions[j])) > 0.05) return errc::invalid_shape;
            }
        }
        return {};
    }
};

namespace detail::inline VICINITY_ISA {

/// A turned shape's own coordinates.
template <std::size_t N>
struct frame {
    vec<double, N> origin;
    basis<N> axes;

    [[nodiscard]] vec<double, N> direction_to_local(const vec<double, N>& v) const {
        return per_axis<N>([&](std::size_t a) { return dot(v, axes[a]); });
    }
    [[nodiscard]] vec<double, N> to_local(const vec<double, N>& p) const { return direction_to_local(p - origin); }
    [[nodiscard]] line<N> to_local(const line<N>& path) const {
        return {to_local(path.origin), direction_to_local(path.step)};
    }

    /// The way back. Axes are orthonormal only to within the rounding of the points, so this is a true inverse and not
    /// the transpose.
    [[nodiscard]] frame inverse_turn() const {
        basis<N> duals{};
        if constexpr (N == 2) {
            duals = {{{{axes[1][1], -axes[1][0]}}, {{-axes[0][1], axes[0][0]}}}};
        } else {
            duals = {{cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])}};
        }
        const double determinant = dot(axes[0], duals[0]);
        const auto row = [&](std::size_t a) {
            return per_axis<N>([&](std::size_t i) { return duals[i][a]; }) / determinant;
        };
        return {{}, per_axis<N>(row)};
    }

    [[nodiscard]] vec<double, N> to_world(const vec<double, N>& local) const {
        return origin + inverse_turn().direction_to_local(local);
    }
};

template <point Point>
frame<dimensions_of<Point>> frame_of(const Point& center, const rotation<Point>& turn) {
    constexpr auto precision = static_cast<double>(epsilon<scalar_of<Point>>);
    frame<dimensions_of<Point>> own{
        to_wide(center), per_axis<dimensions_of<Point>>([&](std::size_t a) { return to_wide(turn.axes[a]); })};
    if (!is_orthonormal(own.axes, precision)) own.axes = orthonormalized(own.axes, precision);
    return own;
}

template <point Point>
rotation<plain_point_of<Point>> as_plain(const rotation<Point>& turn) {
    if constexpr (point_2d<Point>) {
        return {{as_plain(turn.axes[0]), as_plain(turn.axes[1])}};
    } else {
        return {{as_plain(turn.axes[0]), as_plain(turn.axes[1]), as_plain(turn.axes[2])}};
    }
}

template <point Point>
errc validate_turned(const Point& center, const Point& sizes, const rotation<Point>& turn) {
    const vec_of<Point> size = to_vec(sizes);
    return first_error({validate_position(to_vec(center)), validate_size(size[0]), validate_size(size[1]),
                        validate_size(size[dimensions_of<Point> - 1]), turn.validate().error()});
}

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
