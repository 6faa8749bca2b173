// The geometry of a cone: all within a range of its apex, and within an angle of its axis.
//
// It is round about its axis, so a point has only two coordinates that matter: how far along the axis it is, and how
// far aside. In those the cone is half of a sector, with one straight side and one arc. A cone that is wider than a
// right angle is not convex, so nothing here relies on that.
#pragma once

#include <vicinity/containers/compact_sort.hpp>
#include <vicinity/geometry/algorithms/proxy_overlap.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <std::size_t N>
struct sector {
    using wide = vec<double, N>;
    using profile = vec<double, 2>;  // Along and aside.

    wide apex;
    wide axis;     // Of unit length.
    profile side;  // The cosine and the sine of the half angle.
    double range;

    [[nodiscard]] bool is_convex() const noexcept { return side[0] >= 0; }

    [[nodiscard]] VICINITY_NOINLINE bool contains(const wide& point) const {
        const wide offset = point - apex;
        return length_squared(offset) <= square(range) &&
               is_in_angle(offset, product(largest_magnitude(offset), 8 * epsilon<double>));
    }

    /// It reaches its full range in a direction that is within its angle. In any other its rim or its apex is farthest.
    [[nodiscard]] aabb<double, N> bounds() const {
        const auto reach = [&](std::size_t a, double sign) {
            const wide direction = unit_axis<N>(a) * sign;
            return product(range, is_in_angle(direction, 0) ? 1 : greater(dot(profile_of(direction), side), 0.0));
        };
        return inflated(aabb<double, N>{apex - per_axis<N>([&](std::size_t a) { return reach(a, -1); }),
                                        apex + per_axis<N>([&](std::size_t a) { return reach(a, 1); })},
                        product(range, rounding_allowance));
    }

    [[nodiscard]] double boundary_distance_squared(const wide& point) const {
        const wide offset = point - apex;
        const double to_arc = square(length(offset) - range);
        const double to_side = side_distance_squared(offset);
        return is_in_angle(offset, 0) ? lesser(to_arc, to_side) : to_side;
    }

    [[nodiscard]] VICINITY_NOINLINE wide nearest_boundary_point(const wide& point) const {
        const wide offset = point - apex;
        if (is_in_angle(offset, 0) && square(length(offset) - range) <= side_distance_squared(offset))
            return apex + (offset == wide{} ? axis : normalized(offset)) * range;
        // The second pass takes out what rounding has left along the axis.
        wide aside = offset;
        for (int pass = 0; pass < 2; ++pass) aside = aside - axis * dot(aside, axis);
        const bool is_on_axis = largest_magnitude(aside) <= product(largest_magnitude(offset), rounding_allowance);
        return on_side(is_on_axis ? perpendicular_to(axis) : normalized(aside),
                       clamped(dot(profile_of(offset), side), 0.0, range));
    }

    /// It says no when in doubt.
    [[nodiscard]] bool encloses(const aabb<double, N>& box) const {
        const double margin = product(range, rounding_allowance);
        const bool holds_corners = at_every_corner(box, [&](const wide& corner) {
            return length_squared(corner - apex) <= square(range) && is_in_angle(corner - apex, -margin);
        });
        if (!holds_corners || is_convex()) return holds_corners;
        const double radius = product(length(box.upper - box.lower), 0.5) + tolerance_for(largest_magnitude(box));
        return side_distance_squared(center_of(box) - apex) > square(radius);
    }

    /// What a convex shape has within the range is all of one piece. So if any of it is within the angle, then either
    /// its nearest point to the apex is, or it reaches the cone's side.
    [[nodiscard]] VICINITY_NOINLINE bool touches(const shape_proxy<N>& other) const {
        const double tolerance = tolerance_for(other.magnitude());
        const wide center = center_of(other.core_bounds);
        const double reach = product(length(other.core_bounds.upper - center), 1 + rounding_allowance) + other.radius;
        if (!contains(center) && boundary_distance_squared(center) > square(reach + tolerance)) return false;

        const core_separation<N> nearest = separation_of(shape_proxy<N>::around({apex}), other);
        if (!nearest.is_within(range + other.radius)) return false;
        if (nearest.is_within(other.radius) || is_in_angle(wide{} - nearest.normal, 0)) return true;
        const wide across = perpendicular_to(axis);
        if constexpr (N == 2) {
            return proxies_touch(shape_proxy<2>::around({apex, on_side(across, range)}), other) ||
                   proxies_touch(shape_proxy<2>::around({apex, on_side(wide{} - across, range)}), other);
        } else {
            const wide up = cross(axis, across);
            const wide quarters[] = {across, up, wide{} - across, wide{} - up, across};
            for (std::size_t i = 0; i < 4; ++i) {
                if (side_touches(other, quarters[i], quarters[i + 1], 14)) return true;
            }
            return false;
        }
    }

    /// Calls `visit(enter, leave)` for each stretch of the path that is inside: at most two.
    VICINITY_NOINLINE void clip(const wide& from, const wide& to, function_ref<void(double, double)> visit) const {
        const line<N> path{from - apex, to - from};
        const double rounding = rounding_along(path);
        interval in_range = while_in_ball({}, path, range, rounding);
        if (contains(from)) in_range = joined(in_range, {0, 0});
        if (contains(to)) in_range = joined(in_range, {1, 1});
        if (in_range.empty()) return;

        // Between two of these times the answer stays the same.
        const std::array<double, 3> crossings = side_crossings(path);
        double times[] = {in_range.enter, in_range.leave, crossings[0], crossings[1], crossings[2]};
        for (double& time : times) time = clamped(time, in_range.enter, in_range.leave);
        compact_sort(std::begin(times), std::end(times), is_less{});
        interval inside = never;
        for (std::size_t i = 0; i < std::size(times); ++i) {
            if (is_in_angle(path.at(times[i]), rounding)) inside = joined(inside, {times[i], times[i]});
            if (i + 1 < std::size(times) && times[i] == times[i + 1]) continue;
            if (i + 1 < std::size(times) && is_in_angle(path.at(midway(times[i], times[i + 1])), rounding)) {
                inside = joined(inside, {times[i], times[i + 1]});
            } else {
                report(std::exchange(inside, never), visit);
            }
        }
    }

    /// Returns false for a wide cone in 3D, which no few convex pieces make up. In 2D each half is convex.
    VICINITY_NOINLINE bool for_each_piece(const piece_visitor<N>& visitor) const {
        const auto visit = [&](const sector& piece) {
            visitor.visit([&](const wide& p) { return piece.contains(p) ? p : piece.nearest_boundary_point(p); });
        };
        if (is_convex() || is_ball()) {
            visit(*this);
        } else if constexpr (N == 2) {
            const profile half = normalized(profile{{side[1], 1 - side[0]}});
            for (const double sign : {-1.0, 1.0})
                visit({apex, axis * half[0] + perpendicular_to(axis) * product(half[1], sign), half, range});
        }
        return is_convex() || is_ball() || N == 2;
    }

    /// The point of the side that is at a distance from the apex, and lies toward `aside` from the axis.
    [[nodiscard]] wide on_side(const wide& aside, double distance) const {
        return apex + (axis * side[0] + aside * side[1]) * distance;
    }

private:
    [[nodiscard]] bool is_ball() const noexcept { return side[0] < 0 && side[1] == 0; }

    [[nodiscard]] double tolerance_for(double magnitude) const {
        return product((largest_magnitude(apex) + range) + magnitude, rounding_allowance);
    }

    [[nodiscard]] profile profile_of(const wide& offset) const {
        return {{dot(offset, axis), square_root(squared_cross(offset, axis))}};
    }

    /// Whether it is no more than `margin` beyond the side, at any range.
    [[nodiscard]] VICINITY_NOINLINE bool is_in_angle(const wide& offset, double margin) const {
        const profile p = profile_of(offset);
        const bool is_within_side = cross(side, p) <= margin;
        return is_convex() ? is_within_side && p[0] >= -margin : is_within_side || p[0] >= 0 || is_ball();
    }

    [[nodiscard]] VICINITY_NOINLINE double side_distance_squared(const wide& offset) const {
        return is_ball() ? unlimited<double> : distance_squared_to_segment({}, side * range, profile_of(offset));
    }

    /// The part of the side between two directions lies in the tetrahedron of the apex, their two points on the rim,
    /// and the point where the tangents there meet. Each halving makes that four times as thin.
    [[nodiscard]] bool side_touches(const shape_proxy<N>& other, const wide& one, const wide& next,
                                    int halvings) const {
        const wide tangents = (one + next) / (1 + dot(one, next));
        const core_separation<N> found = separation_of(
            shape_proxy<N>::around({apex, on_side(one, range), on_side(next, range), on_side(tangents, range)}), other);
        if (!found.is_within(other.radius)) return false;
        if (halvings == 0 || contains(found.on_second_shape(other.radius))) return true;
        const wide middle = normalized(tangents);
        return side_touches(other, one, middle, halvings - 1) || side_touches(other, middle, next, halvings - 1);
    }

    /// For a cross product, which in 2D is one number.
    static double scaled(double v, double factor) { return product(v, factor); }
    static wide scaled(const wide& v, double factor) { return v * factor; }

    /// The times at which a path from the apex's point of view may cross the side. There `aside * cosine` and
    /// `along * sine` have one square, which is a quadratic. Its discriminant is written with cross products, since the
    /// textbook form cancels for a cone that is nearly flat. The third time is that of the plane through the apex.
    [[nodiscard]] std::array<double, 3> side_crossings(const line<N>& path) const {
        const double unit = power_of_two_below(largest_magnitude(path.origin) + largest_magnitude(path.step));
        const wide origin = path.origin / unit;
        const wide step = path.step / unit;
        const auto aside = scaled(cross(origin, axis), side[0]);
        const auto aside_rate = scaled(cross(step, axis), side[0]);
        const double along = product(dot(origin, axis), side[1]);
        const double along_rate = product(dot(step, axis), side[1]);

        const double half_linear = dot(aside, aside_rate) - product(along, along_rate);
        const auto mixed = scaled(aside_rate, along) - scaled(aside, along_rate);
        double discriminant = dot(mixed, mixed);
        if constexpr (N == 3) discriminant -= squared_cross(aside, aside_rate);
        const double root = square_root(greater(discriminant, 0.0));
        const double larger = half_linear > 0 ? -half_linear - root : root - half_linear;
        const auto fraction = [](double above, double below) {
            return std::abs(above) < std::abs(below) ? above / below : 0;
        };
        return {fraction(larger, dot(aside_rate, aside_rate) - square(along_rate)),
                fraction(dot(aside, aside) - square(along), larger), fraction(-dot(origin, axis), dot(step, axis))};
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
