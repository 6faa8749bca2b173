#pragma once

#include <vicinity/geometry/shapes/shape.hpp>

namespace vicinity {

namespace detail::inline VICINITY_ISA {

struct bounds_of_everything {
    template <point Point>
    operator box<Point>() const {
        return to_box<Point>(everywhere<scalar_of<Point>, dimensions_of<Point>>);
    }
};

}  // namespace detail::inline VICINITY_ISA

/// All of space, for points of any type.
struct universe {
    template <point Point>
    [[nodiscard]] VICINITY_PER_ISA bool contains(const Point& /*point*/) const {
        return true;
    }

    /// Converts to a `box` of any point type.
    [[nodiscard]] VICINITY_PER_ISA static detail::bounds_of_everything bounds() { return {}; }

    template <point Point>
    [[nodiscard]] VICINITY_PER_ISA bool overlaps(const box<Point>& /*other*/) const {
        return true;
    }

    template <point Point>
    [[nodiscard]] VICINITY_PER_ISA bool encloses(const box<Point>& /*other*/) const {
        return true;
    }

    template <point Point>
    [[nodiscard]] VICINITY_PER_ISA std::optional<Point> nearest_boundary_point(const Point& /*point*/) const {
        return std::nullopt;
    }

    template <point Point, std::invocable<double, double> Visit>
    VICINITY_PER_ISA void clip(const Point& /*from*/, const Point& /*to*/, Visit&& visit) const {
        visit(0.0, 1.0);
    }

    template <point Point>
    VICINITY_PER_ISA void translate(const Point& /*offset*/) {}
};

namespace detail::inline VICINITY_ISA {

template <>
struct shape_traits<universe> {
    static universe plain(universe shape) noexcept { return shape; }

    template <std::size_t N>
    static bool for_each_piece(universe /*shape*/, const piece_visitor<N>& visitor) {
        visitor.visit([](const vec<double, N>& p) { return p; });
        return true;
    }
};

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
