// Moves any proxy along a line until it touches another, by conservative advancement.
//
// GJK gives a plane with one shape on each side. Nothing can touch until the mover has reached that plane, so it goes
// that far and asks again. This is Newton's method on the distance, which is convex along a line. It ends at once on a
// flat face, soon on a round one, and with a miss as soon as the mover no longer closes on a plane. Since every step
// stops short of a plane that really separates the two, no path can slip through a shape or between two that meet.
#pragma once

#include <vicinity/core/function_ref.hpp>
#include <vicinity/geometry/algorithms/gjk.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Where a mover meets a target: a point of the target, and the direction out of it.
template <std::size_t N>
struct contact_point {
    vec<double, N> point;
    vec<double, N> normal;
};

/// At time `t`, from zero to `end`, the mover is shifted by `path.at(t)`.
template <std::size_t N>
struct convex_sweep {
    using wide = vec<double, N>;

    const shape_proxy<N>& mover;
    line<N> path;
    double end;

    /// The time of the first touch, which is zero only if they touch from the start. Negative for a miss.
    [[nodiscard]] VICINITY_NOINLINE double first_touch(const shape_proxy<N>& target) const {
        const double radii = mover.radius + target.radius;
        const double size = (mover.magnitude() + target.magnitude()) + largest_magnitude(path.origin);
        const double reach = radii + product(size, 4 * rounding_allowance);
        if (while_in_box({0, end}, path, inflated(bounds_of_differences(target, mover), reach)).empty()) return -1;
        return advance(target, radii).time;
    }

    /// Whether a target that is touched is only rested on or slid along, as far as numbers of some `precision` can
    /// tell. So it is if the mover gets no deeper into it than it starts, or than rounding could have put it.
    ///
    /// That goes for a target that a solid mover meets later too, such as the next triangle of a floor. A thin mover
    /// could pass between two targets by grazing both, so it must start on the target.
    [[nodiscard]] VICINITY_NOINLINE bool only_rests_on(const shape_proxy<N>& target, double precision) const {
        const double radii = mover.radius + target.radius;
        const core_separation<N> start = separation_of(mover, target, path.origin);
        const double slop =
            product(mover.magnitude() + largest_magnitude(path.origin), 4 * precision) + product(start.tolerance, 4.0);

        // A direction that was meant to be level is off by an angle, which counts until the target is left behind.
        const double speed = length(path.step);
        const double span = largest_magnitude(bounds_of_differences(mover, target)) + largest_magnitude(path.origin);
        const double travel = lesser(product(end, speed), product(span + radii, 2.0));
        const double drift = product(travel, 8 * precision) + product(start.tolerance, 4.0);
        if (thickness() <= 2 * (slop + drift) && start.clearance > radii + slop) return false;

        // Round shapes are made thinner by all that is allowed, and then must miss.
        const double inner_radii = lesser(radii - slop, start.clearance) - drift;
        if (inner_radii > 0) return advance(target, inner_radii).time < 0;

        const wide move = speed == 0 ? wide{} : path.step * (travel / speed);
        double best_at_start = -DBL_MAX;
        double best_throughout = -DBL_MAX;
        for_each_axis(target, path.origin, [&](const wide& axis, double clearance) {
            best_at_start = greater(best_at_start, clearance);
            best_throughout = greater(best_throughout, clearance + lesser(dot(axis, move) + drift, 0.0));
        });
        return best_throughout >= lesser(-slop, best_at_start - start.tolerance);
    }

    /// For a target that is hit. A test in another precision may have found a hit that this one just misses, so it
    /// is told about when.
    [[nodiscard]] VICINITY_NOINLINE contact_point<N> contact_with(const shape_proxy<N>& target, double about) const {
        const arrival met = advance(target, mover.radius + target.radius);
        const wide shift = path.at(met.time < 0 ? about : met.time);
        const core_separation<N> found = separation_of(mover, target, shift, met.normal);
        const wide point = found.on_second_shape(target.radius);
        if (!found.is_within(0)) return {point, found.normal};

        // The cores touch, and there is no gap to give a direction. Of the axes along which they overlap least, the
        // one that faces the mover most is taken. So a ray that meets a triangle's edge gets the normal of its face.
        const wide ahead = path.step == wide{} ? wide{} : normalized(path.step);
        const double tie = product(found.tolerance, 4.0);
        wide normal = unit_axis<N>(0);
        double best = -DBL_MAX;
        for_each_axis(target, shift, [&](const wide& axis, double clearance) {
            if (clearance < best - tie || (clearance <= best + tie && dot(axis, ahead) >= dot(normal, ahead))) return;
            best = greater(best, clearance);
            normal = axis;
        });
        if (dot(normal, ahead) < -least_sine) return {point, normal};
        // A point or a segment has no face, nor has a triangle that is met edge on.
        if (met.normal != wide{}) return {point, met.normal};
        return {point, best >= -tie && mover.count + target.count == 2 && ahead != wide{} ? wide{} - ahead : normal};
    }

private:
    /// Directions that are closer than this are parallel.
    static constexpr double least_sine = 1e-9;

    struct arrival {
        double time;
        wide normal;  // Of the last plane between the two. Zero if there never was one.
    };

    /// Until the cores are within `reach`. A tangent is the slowest case, in which each round halves what is left.
    [[nodiscard]] VICINITY_NOINLINE arrival advance(const shape_proxy<N>& target, double reach) const {
        arrival met{0, {}};
        double time = 0;
        for (int round = 0; round < 64; ++round) {
            const core_separation<N> found = separation_of(mover, target, path.at(time), met.normal);
            if (found.is_within(reach)) break;
            const double gap = found.clearance - reach;
            const double closing = -dot(found.normal, path.step);
            if (closing <= 0 || gap - found.tolerance > product(closing, end - time)) return {-1, found.normal};
            // The plane gives the answer, but the next round starts short of it, so that rounding cannot cross it.
            met = {lesser(end, time + gap / closing), found.normal};
            time = lesser(end, time + (gap - product(found.tolerance, 0.5)) / closing);
        }
        return met;
    }

    /// The radius of a ball that fits in the mover.
    [[nodiscard]] double thickness() const {
        double side = mover.is_box() ? DBL_MAX : 0;
        for (std::size_t a = 0; a < N && mover.is_box(); ++a)
            side = lesser(side, length(mover.points[std::size_t{1} << a] - mover.points[0]));
        return mover.radius + product(side, 0.5);
    }

    /// The separating axis theorem: if any plane parts two polytopes, one does that runs along their edges. The path
    /// counts as an edge too. Calls `visit(axis, clearance)` for each such plane's two normals, with how far the
    /// mover's core is beyond the target's along it.
    VICINITY_NOINLINE void for_each_axis(const shape_proxy<N>& target, const wide& shift,
                                         function_ref<void(const wide&, double)> visit) const {
        wide edges[7];
        std::size_t count = 0;
        const auto add_edge = [&](const wide& edge) {
            if (edge != wide{}) edges[count++] = normalized(edge);
        };
        for (const shape_proxy<N>* const shape : {&target, &mover}) {
            const std::size_t own = shape->is_box() ? N : (shape->count == 3 ? 3 : shape->count - 1);
            for (std::size_t i = 0; i < own; ++i) {
                add_edge(shape->is_box() ? shape->points[std::size_t{1} << i] - shape->points[0]
                                         : shape->points[(i + 1) % shape->count] - shape->points[i]);
            }
        }
        add_edge(path.step);

        const auto visit_both_ways = [&](const wide& normal) {
            for (const wide& axis : {normal, wide{} - normal}) {
                const wide& last = mover.points[mover.support(wide{} - axis)];
                visit(axis, dot(axis, (last - target.points[target.support(axis)]) + shift));
            }
        };
        for (std::size_t i = 0; i < count; ++i) {
            if constexpr (N == 2) {
                visit_both_ways(perpendicular_to(edges[i]));
            } else {
                for (std::size_t j = 0; j < i; ++j) {
                    const wide normal = cross(edges[j], edges[i] - edges[j] * dot(edges[i], edges[j]));
                    if (largest_magnitude(normal) > least_sine) visit_both_ways(normalized(normal));
                }
            }
        }
        // Where all edges are parallel, any direction across them will do.
        if (N == 3 && count != 0) visit_both_ways(perpendicular_to(edges[0]));
        if (count == 0) visit_both_ways(unit_axis<N>(0));
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
