// Lines and nearest points on the simple solids. Shapes clip segments with these, and the tree casts rays.
#pragma once

#include <vicinity/geometry/algorithms/predicates.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// More than the relative error of a few dozen operations in double. Overlap tests lean this far toward yes, so that
/// pruning by them never loses a point that `contains` accepts.
inline constexpr double rounding_allowance = 64 * epsilon<double>;

/// A closed range of a line's parameter.
struct interval {
    double enter = 0;
    double leave = 1;

    [[nodiscard]] bool empty() const noexcept { return enter > leave; }
};

inline constexpr interval never{1, -1};

template <std::size_t N>
struct line {
    vec<double, N> origin;
    vec<double, N> step;

    [[nodiscard]] vec<double, N> at(double t) const { return origin + step * t; }
};

template <point Point>
line<dimensions_of<Point>> line_through(const Point& from, const Point& to) {
    return {to_wide(from), to_wide(to) - to_wide(from)};
}

template <point Point, class From, class To>
    requires(!std::same_as<From, Point> || !std::same_as<To, Point>)
line<dimensions_of<Point>> line_through(const From& from, const To& to) {
    return line_through(point_from<Point>(from), point_from<Point>(to));
}

/// The part of `range` where `rate * t <= room`.
inline interval while_at_most(interval range, double rate, double room) {
    if (rate > 0) return {range.enter, lesser(range.leave, room / rate)};
    if (rate < 0) return {greater(range.enter, room / rate), range.leave};
    return room < 0 ? never : range;
}

inline interval while_between(interval range, double start, double rate, double low, double high) {
    return while_at_most(while_at_most(range, rate, high - start), -rate, start - low);
}

template <std::size_t N>
interval while_in_box(interval range, const line<N>& path, const aabb<double, N>& box) {
    for (std::size_t a = 0; a < N; ++a) {
        range = while_between(range, path.origin[a], path.step[a], box.lower[a], box.upper[a]);
    }
    return range;
}

/// More than the error of a distance that is worked out along a line.
template <std::size_t N>
double rounding_along(const line<N>& path) {
    return product(largest_magnitude(path.origin) + largest_magnitude(path.step), 16 * epsilon<double>);
}

/// The part of `range` within `radius` of the origin. It works from the closest approach, since the discriminant of
/// the textbook formula cancels badly for a small ball far away. A line that seems to miss by no more than `rounding`
/// may be a tangent, and so it touches there.
template <std::size_t N>
VICINITY_NOINLINE interval while_in_ball(interval range, const line<N>& path, double radius, double rounding) {
    const double speed_squared = length_squared(path.step);
    const double closest = speed_squared == 0 ? 0 : -dot(path.origin, path.step) / speed_squared;
    const double miss_squared = length_squared(path.at(closest));
    if (!(miss_squared <= square(radius + rounding))) return never;
    if (speed_squared == 0) return range;
    const double half = square_root(greater(square(radius) - miss_squared, 0.0)) / square_root(speed_squared);
    return {greater(range.enter, closest - half), lesser(range.leave, closest + half)};
}

template <scalar S, std::size_t N>
vec<S, N> nearest_on_faces(const aabb<S, N>& box, const vec<S, N>& point) {
    if (!holds(box, point)) return nearest_in(box, point);
    vec<S, N> best = point;
    S least = unlimited<S>;
    for (std::size_t a = 0; a < N; ++a) {
        for (const S face : {box.lower[a], box.upper[a]}) {
            if (std::abs(face - point[a]) >= least) continue;
            least = std::abs(face - point[a]);
            best = point;
            best[a] = face;
        }
    }
    return best;
}

/// For the pieces of one convex solid.
VICINITY_NOINLINE inline interval joined(interval a, interval b) {
    if (a.empty() || b.empty()) return a.empty() ? b : a;
    return {lesser(a.enter, b.enter), greater(a.leave, b.leave)};
}

template <std::size_t N>
vec<double, N> nearest_on_segment(const vec<double, N>& from, const vec<double, N>& to, const vec<double, N>& point) {
    const vec<double, N> step = to - from;
    const double along = dot(point - from, step);
    const double span = length_squared(step);
    if (along <= 0) return from;
    return along >= span ? to : from + step * (along / span);
}

/// The nearest point of a segment seldom has coordinates that a number can hold, so this does not go by way of it.
/// Beside the segment the distance is a parallelogram's area over its base. With whole numbers, only the division
/// rounds, so a distance that is whole comes out whole.
template <std::size_t N>
double distance_squared_to_segment(const vec<double, N>& from, const vec<double, N>& to, const vec<double, N>& point) {
    const vec<double, N> offset = point - from;
    const vec<double, N> step = to - from;
    if (dot(offset, step) <= 0) return length_squared(offset);
    if (dot(point - to, step) >= 0) return distance_squared(to, point);

    // An axis that the segment is square to adds its share directly. So a straight wall is as exact as a box's face.
    const vec<double, N> aside = per_axis<N>([&](std::size_t a) { return step[a] == 0 ? offset[a] : 0; });
    const vec<double, N> base = step * (1 / power_of_two_below(largest_magnitude(step)));
    return length_squared(aside) + squared_cross(offset - aside, base) / length_squared(base);
}

template <class Visit>
void report(interval inside, Visit& visit) {
    if (!inside.empty()) visit(inside.enter, inside.leave);
}

/// For a convex shape whose crossings are rounded. An end of the move that it contains is inside, whatever they say.
template <class Shape, point Point, class Visit>
void report_with_ends(interval inside, const Shape& shape, const Point& from, const Point& to, Visit& visit) {
    for (const double end : {0.0, 1.0}) {
        if (shape.contains(end == 0 ? from : to)) inside = joined(inside, {end, end});
    }
    report(inside, visit);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
