// A shape's nearest boundary point is rounded, and about half of the time that puts it just outside. This finds a point
// beside it that the shape contains, by the shape's public members alone, so it serves a user's shapes too.
#pragma once

#include <vicinity/geometry/shapes/box.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Tries the 8 or 26 points that lie `step` around `center`, and takes the nearest that is inside. A sharp corner may
/// slip between them all. Their own nearest points then lie on its different sides, so the mean of those is inside.
template <point Point, class Shape>
std::optional<Point> contained_point_around(const Shape& shape, const wide_vec_of<Point>& center, double step) {
    constexpr std::size_t N = dimensions_of<Point>;
    constexpr int count = N == 2 ? 9 : 27;
    const auto offset = [step](int number) {
        const int digits[] = {number % 3, number / 3 % 3, number / 9};
        return per_axis<N>([&](std::size_t a) { return product(static_cast<double>(digits[a] - 1), step); });
    };
    std::optional<int> best;
    for (int i = 0; i < count; ++i) {
        if (best && length_squared(offset(i)) >= length_squared(offset(*best))) continue;
        if (shape.contains(to_point<Point>(center + offset(i)))) best = i;
    }
    if (best) return to_point<Point>(center + offset(*best));

    wide_vec_of<Point> sum{};
    for (int i = 0; i < count; ++i) {
        const std::optional<Point> nearest = shape.nearest_boundary_point(to_point<Point>(center + offset(i)));
        if (nearest) sum = sum + (to_wide(*nearest) - center);
    }
    const auto mean = to_point<Point>(center + sum / double{count});
    return shape.contains(mean) ? std::optional<Point>(mean) : std::nullopt;
}

/// Of the points up to two steps from `boundary` on each axis, the one inside that is nearest to `outside`; or
/// `boundary` if the shape holds none of them.
template <integer_point Point, class Shape>
Point contained_integer_point_near(const Shape& shape, const Point& boundary, const Point& outside) {
    constexpr std::size_t N = dimensions_of<Point>;
    Point best = boundary;
    double least = unlimited<double>;
    for (int i = 0; i < (N == 2 ? 25 : 125); ++i) {
        const int digits[] = {i % 5, i / 5 % 5, i / 25};
        const auto offset = per_axis<N>([&](std::size_t a) { return (digits[a] - 2) * lattice<Point>::step; });
        const auto candidate = to_point<Point>(to_vec(boundary) + offset);
        const double distance = distance_squared(to_vec(candidate), to_vec(outside));
        if (distance >= least || !shape.contains(candidate)) continue;
        least = distance;
        best = candidate;
    }
    return best;
}

/// `boundary` is the shape's nearest point to `outside`. It is returned as it is if the shape contains it, or is so
/// thin there that nothing close by is inside.
template <point Point, class Shape>
Point contained_point_near(const Shape& shape, const Point& boundary, const Point& outside) {
    constexpr std::size_t N = dimensions_of<Point>;
    constexpr auto precision = static_cast<double>(epsilon<scalar_of<Point>>);
    constexpr double most_units_in_last_place = 1024;
    if (shape.contains(boundary) || !is_in_range(to_vec(boundary)) || !is_in_range(to_vec(outside))) return boundary;

    // Nearly always, one unit in the last place farther from `outside` is enough.
    const wide_vec_of<Point> center = to_wide(boundary);
    const wide_vec_of<Point> inward = center - to_wide(outside);
    const double unit = product(largest_magnitude(center), precision);
    const auto deeper = to_point<Point>(per_axis<N>(
        [&](std::size_t a) { return inward[a] == 0 ? center[a] : center[a] + (inward[a] > 0 ? unit : -unit); }));
    if (shape.contains(deeper)) return deeper;

    // The rounding follows the largest number that went into the point, which need not be one of its own coordinates.
    const auto extent = static_cast<double>(finite_magnitude(to_aabb<Point>(shape.bounds())));
    const double size = greater(largest_magnitude(center), extent);
    const double rounding = product(size, precision) + product(largest_magnitude(inward), rounding_allowance);
    const double first = greater(unit / 2, product(largest_magnitude(inward), precision * precision) + DBL_MIN);
    for (double step = first; step <= rounding * most_units_in_last_place; step *= 2) {
        if (const std::optional<Point> found = contained_point_around<Point>(shape, center, step)) return *found;
    }
    return boundary;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
