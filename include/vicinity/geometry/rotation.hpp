#pragma once

#include <vicinity/geometry/box.hpp>

namespace vicinity {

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

/// In the order w, x, y, z. Types disagree on the order of their members, so they are read by name.
template <class Q>
auto quaternion_parts(const Q& q) {
    const auto parts = [](auto... each) { return std::array{static_cast<double>(each)...}; };
    if constexpr (requires { requires scalar<decltype(Q::w)>; }) {
        return parts(q.w, q.x, q.y, q.z);
    } else if constexpr (requires { requires scalar<decltype(Q::W)>; }) {
        return parts(q.W, q.X, q.Y, q.Z);
    } else {
        return parts(q.w(), q.x(), q.y(), q.z());
    }
}

}  // namespace detail::inline VICINITY_ISA

/// A type with `float` or `double` members `w, x, y, z` or `W, X, Y, Z`, or methods `w(), x(), y(), z()`.
template <class Q>
concept quaternion = scalar<decltype(Q::w)> || scalar<decltype(Q::W)> ||
                     scalar<std::remove_cvref_t<decltype(std::declval<const Q&>().w())>>;

/// How a shape is turned: its own axes in world coordinates, which are the columns of a rotation matrix.
template <point Point>
struct rotation {
    /// `Point`, unless that is made of integers, which cannot hold a unit vector. Then it is a `std::array` of doubles.
    using axis_type = std::conditional_t<integer_point<Point>, detail::plain_point_of<Point>, Point>;

    /// The world's own, by default.
    std::array<axis_type, dimensions_of<Point>> axes = detail::world_axes<axis_type>();

    /// Counterclockwise. Sines differ between C libraries, so a lockstep game gives the axes itself.
    [[nodiscard]] VICINITY_PER_ISA static rotation from_angle(double radians)
        requires point_2d<Point>
    {
        const double cosine = std::cos(radians);
        const double sine = std::sin(radians);
        return {{detail::to_point<axis_type, double>({{cosine, sine}}),
                 detail::to_point<axis_type, double>({{-sine, cosine}})}};
    }

    /// From a quaternion such as `glm::quat`, `FQuat` or `Eigen::Quaternionf`. It need not be normalized.
    template <quaternion Quaternion>
        requires point_3d<Point>
    [[nodiscard]] VICINITY_PER_ISA static rotation from_quaternion(const Quaternion& q) {
        const std::array<double, 4> parts = detail::quaternion_parts(q);
        const double w = parts[0];
        const detail::vec<double, 3> v{{parts[1], parts[2], parts[3]}};
        const double scale = 2 / (detail::square(w) + detail::length_squared(v));
        const auto turned = [&](std::size_t a) {
            const detail::vec<double, 3> unit = detail::unit_axis<3>(a);
            return detail::to_point<axis_type>(unit + detail::cross(v, detail::cross(v, unit) + unit * w) * scale);
        };
        return {{turned(0), turned(1), turned(2)}};
    }

    /// The axes must be of unit length and at right angles, to within 1e-4.
    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const {
        for (std::size_t i = 0; i < axes.size(); ++i) {
            if (const errc error = detail::validate_position(detail::to_vec(axes[i])); error != errc::ok) return error;
            for (std::size_t j = 0; j <= i; ++j) {
                const double cosine = detail::dot(detail::to_wide(axes[i]), detail::to_wide(axes[j]));
                if (std::abs(cosine - (i == j ? 1 : 0)) > 1e-4) return errc::invalid_shape;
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
    vec<vec<double, N>, N> axes;

    [[nodiscard]] vec<double, N> direction_to_local(const vec<double, N>& v) const {
        return per_axis<N>([&](std::size_t a) { return dot(v, axes[a]); });
    }
    [[nodiscard]] vec<double, N> to_local(const vec<double, N>& p) const { return direction_to_local(p - origin); }
    [[nodiscard]] line<N> to_local(const line<N>& path) const {
        return {to_local(path.origin), direction_to_local(path.step)};
    }

    /// The way back. Axes are only nearly orthonormal, so this is a true inverse and not the transpose.
    [[nodiscard]] frame inverse_turn() const {
        vec<vec<double, N>, N> duals{};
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
    return {to_wide(center), per_axis<dimensions_of<Point>>([&](std::size_t a) { return to_wide(turn.axes[a]); })};
}

template <point Point>
errc validate_turned(const Point& center, const Point& sizes, const rotation<Point>& turn) {
    const vec_of<Point> size = to_vec(sizes);
    return first_error({validate_position(to_vec(center)), validate_size(size[0]), validate_size(size[1]),
                        validate_size(size[dimensions_of<Point> - 1]), turn.validate().error()});
}

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
