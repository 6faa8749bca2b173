// The distance between any two shapes that are a few points and a radius, by the method of Gilbert, Johnson and
// Keerthi.
//
// Leave the radii for last, and call what remains the cores. The differences of a point of one core and a point of the
// other make a convex set, and the distance between the cores is that set's distance from the origin. The set is never
// built. A simplex of up to N + 1 of its corners is kept, with its nearest point to the origin. Then the corner that
// lies farthest toward the origin from there is added, and those that the new nearest point does not need are dropped.
//
// Each round bounds the answer from both sides: the simplex is in the set, and nothing lies beyond the new corner. It
// ends when the two meet, or when rounding stops the progress. Whether shapes touch is judged by the lower bound, so
// that a degenerate case can cost accuracy but never a hit.
#pragma once

#include <vicinity/geometry/algorithms/simplex.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// All that is within a radius of the convex hull of a few points.
template <std::size_t N>
struct shape_proxy {
    using wide = vec<double, N>;
    static constexpr std::size_t box_corners = std::size_t{1} << N;

    /// A point, a segment, a triangle or, in 3D, a tetrahedron.
    VICINITY_NOINLINE static shape_proxy around(std::initializer_list<wide> corners, double reach = 0) {
        VICINITY_ASSERT(corners.size() >= 1 && corners.size() <= N + 1);
        shape_proxy made;
        for (const wide& corner : corners) made.add(corner);
        made.radius = reach;
        made.core_magnitude_ = largest_magnitude(made.core_bounds);
        return made;
    }

    /// A box, which may be turned or sheared. Bit `a` of a corner's number says on which side of axis `a` it lies.
    template <class CornerAt>
    static shape_proxy of_box(const CornerAt& corner_at) {
        shape_proxy made;
        for (std::uint32_t corner = 0; corner < box_corners; ++corner) made.add(corner_at(corner));
        made.core_magnitude_ = largest_magnitude(made.core_bounds);
        return made;
    }

    [[nodiscard]] bool is_box() const noexcept { return count == box_corners; }

    /// The number of the point that lies farthest in a direction.
    [[nodiscard]] std::size_t support(const wide& direction) const {
        std::size_t best = 0;
        double most = dot(points[0], direction);
        for (std::size_t i = 1; i < count; ++i) {
            const double reach = dot(points[i], direction);
            best = reach > most ? i : best;
            most = greater(most, reach);
        }
        return best;
    }

    /// The size of its numbers, to which the rounding of any test is in proportion.
    [[nodiscard]] double magnitude() const { return core_magnitude_ + radius; }

    wide points[box_corners];
    std::size_t count = 0;
    double radius = 0;
    aabb<double, N> core_bounds = nowhere<double, N>;

private:
    void add(const wide& point) {
        points[count++] = point;
        core_bounds = hull(core_bounds, hull(point));
    }

    double core_magnitude_ = 0;
};

/// A point, a box or a sphere.
template <std::size_t N>
VICINITY_NOINLINE shape_proxy<N> proxy_of(const aabb<double, N>& core, double radius) {
    if (core.lower == core.upper) return shape_proxy<N>::around({core.lower}, radius);
    auto made = shape_proxy<N>::of_box([&](std::uint32_t corner) { return corner_of(core, corner); });
    made.radius = radius;
    return made;
}

template <std::size_t N>
shape_proxy<N> proxy_of(const aabb<float, N>& core, float radius) {
    return proxy_of(widened(core), static_cast<double>(radius));
}

/// A box around every difference of a point of the first core and one of the second.
template <std::size_t N>
aabb<double, N> bounds_of_differences(const shape_proxy<N>& first, const shape_proxy<N>& second) {
    return {first.core_bounds.lower - second.core_bounds.upper, first.core_bounds.upper - second.core_bounds.lower};
}

/// How two cores lie to each other.
template <std::size_t N>
struct core_separation {
    vec<double, N> on_second;  // The second's nearest point to the first.
    vec<double, N> normal;     // From there toward the first, of unit length. Zero if they touch.
    double distance;           // Between the nearest points that were found.
    double clearance;          // Between the cores' planes across `normal`. The true distance lies between the two.
    double tolerance;          // More than the rounding in either.

    [[nodiscard]] bool is_within(double reach) const noexcept { return clearance <= reach + tolerance; }

    /// Between the surfaces, given the sum of the radii.
    [[nodiscard]] double gap(double radii) const noexcept {
        return is_within(radii) ? 0 : greater(distance, clearance - tolerance) - radii;
    }

    /// The point of the second shape that is nearest to the first's core. If the shapes touch, it is in both.
    [[nodiscard]] vec<double, N> on_second_shape(double its_radius) const {
        return on_second + normal * lesser(its_radius, distance);
    }
};

/// The first is taken to be moved by `shift`. A `hint` is a guess at the normal, which saves a round or two.
template <std::size_t N>
VICINITY_NOINLINE core_separation<N> separation_of(const shape_proxy<N>& first, const shape_proxy<N>& second,
                                                   const vec<double, N>& shift = {}, vec<double, N> hint = {}) {
    using wide = vec<double, N>;
    constexpr int most_rounds = 32;  // Eight are nearly always enough.
    constexpr double noise = 16 * epsilon<double>;
    const double tolerance =
        product((first.magnitude() + second.magnitude()) + largest_magnitude(shift), rounding_allowance);
    const aabb<double, N> unshifted = bounds_of_differences(first, second);
    const aabb<double, N> differences{unshifted.lower + shift, unshifted.upper + shift};
    const double unit = power_of_two_below(largest_magnitude(differences) + tolerance);
    const double per_unit = 1 / unit;

    wide corners[N + 1];
    std::size_t sources[N + 1];  // The first's point in the high bits, and the second's in the low three.
    std::size_t count = 0;
    const auto propose_corner = [&](const wide& away) {
        const std::size_t i = first.support(wide{} - away);
        const std::size_t j = second.support(away);
        corners[count] = ((first.points[i] - second.points[j]) + shift) * per_unit;
        sources[count] = 8 * i + j;
    };
    propose_corner(hint == wide{} ? center_of(differences) * per_unit : hint);
    simplex_point<N> nearest = at_corner(corners, count++);

    wide normal{};
    double clearance = 0;
    for (int round = 0; count <= N && length_squared(nearest.at) > square(noise); ++round) {
        const double reach = length(nearest.at);
        normal = nearest.at / reach;
        propose_corner(normal);
        clearance = dot(corners[count], normal);
        if (clearance >= reach - noise || round == most_rounds) break;

        // A step that seems to gain nothing is taken all the same, since it may still correct the direction.
        const simplex_point<N> next = nearest_on_simplex(corners, count + 1);
        if (next.weights[count] == 0 || next.distance_squared > square(reach + noise)) break;
        nearest = {next.at, next.distance_squared};
        const std::size_t offered = std::exchange(count, 0) + 1;
        for (std::size_t n = 0; n < offered; ++n) {
            if (next.weights[n] == 0) continue;
            corners[count] = corners[n];
            sources[count] = sources[n];
            nearest.weights[count++] = next.weights[n];
        }
        normal = {};
        clearance = 0;
    }

    const wide& base = second.points[sources[0] % 8];
    wide on_second = base;
    for (std::size_t n = 1; n < count; ++n)
        on_second = on_second + (second.points[sources[n] % 8] - base) * nearest.weights[n];
    return {on_second, normal, product(square_root(nearest.distance_squared), unit), product(clearance, unit),
            tolerance};
}

/// Whether the two share a point. It leans toward yes by the rounding.
template <std::size_t N>
bool proxies_touch(const shape_proxy<N>& first, const shape_proxy<N>& second) {
    return separation_of(first, second).is_within(first.radius + second.radius);
}

/// `separation_of` rounds differently if the two change places. A pair must get one answer from both of its sides, so
/// they are put in an order.
template <std::size_t N>
VICINITY_NOINLINE core_separation<N> separation_in_either_order(const shape_proxy<N>& a, const shape_proxy<N>& b) {
    bool is_in_order = a.count < b.count;
    for (std::size_t i = 0; a.count == b.count && i < N * a.count; ++i) {
        is_in_order = a.points[i / N][i % N] < b.points[i / N][i % N];
        if (a.points[i / N][i % N] != b.points[i / N][i % N]) break;
    }
    return separation_of(is_in_order ? a : b, is_in_order ? b : a);
}

/// The distance between two surfaces as it is reported: zero only if they touch.
template <scalar S>
S reported_gap(double gap) {
    return gap == 0 ? 0 : greater(static_cast<S>(gap), padded(S{0}));
}

template <scalar S, std::size_t N>
S distance_squared(const shape_proxy<N>& a, const shape_proxy<N>& b) {
    return square(reported_gap<S>(separation_in_either_order(a, b).gap(a.radius + b.radius)));
}

/// True for an exact touch, and for the distance that is reported for the two.
template <scalar S, std::size_t N>
bool are_within(const shape_proxy<N>& a, const shape_proxy<N>& b, S distance) {
    const core_separation<N> found = separation_in_either_order(a, b);
    const double radii = a.radius + b.radius;
    return found.is_within(radii + static_cast<double>(lesser(distance, farthest<S>))) ||
           reported_gap<S>(found.gap(radii)) <= distance;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
