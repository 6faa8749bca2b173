// The exact decision of a cast: whether one path touches one body, and how far along.
//
// A ray, a segment or a swept sphere meets a point, a box or a sphere by a closed form, which agrees with the lane
// tests of queries to the last bit. Every other pair goes to `convex_sweep`.
#pragma once

#include <vicinity/geometry/algorithms/line.hpp>
#include <vicinity/geometry/algorithms/orientation.hpp>
#include <vicinity/geometry/algorithms/ray_facet.hpp>
#include <vicinity/geometry/shapes/paths.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// At its two ends it touches just what a query finds there. In between it works in
/// double and gives rounding the benefit of the doubt, so an exact touch is never lost.
template <scalar S, std::size_t N>
class sweep {
    using wide = vec<double, N>;
    static constexpr bool is_float = std::same_as<S, float>;

public:
    /// The path is valid. A ray hits whatever it would report within its limit.
    explicit sweep(const plain_path<S, N>& path)
        : from_(path.from),
          radius_(path.radius()),
          reach_(radius_ == 0 ? 0 : static_cast<double>(padded(radius_))),
          shape_(path.shape),
          skips_resting_(path.skips_resting) {
        const wide from = converted<double>(path.from);
        wide step = path.is_ray ? converted<double>(path.toward) : converted<double>(path.toward) - from;
        if (shape_ != nullptr) step = converted<double>(shape_->offset);
        // A step that came in doubles is scaled to about one, so that no product overflows.
        const double scale = is_float ? 1 : power_of_two_below(largest_magnitude(step));
        path_ = {from, is_float ? step : step / scale};
        speed_ = detail::length(path_.step);
        if (path.is_ray) {
            length_ = *distance_limit(path.size);
            end_ = static_cast<double>(padded(length_)) / speed_;
        } else {
            to_ = path.toward;
            end_ = scale;
            length_ = static_cast<S>(product(end_, speed_));
        }
    }

    /// No hit is farther than this.
    [[nodiscard]] S length() const noexcept { return length_; }

    /// How far it gets before it touches a box, a sphere or any primitive. Zero only if it touches it from the start.
    [[nodiscard]] VICINITY_INLINE std::optional<S> first_touch(const aabb<S, N>& box) const {
        return unless_missed(shape_ != nullptr || skips_resting_ ? distance_with_options(box, 0) : distance_to(box));
    }
    [[nodiscard]] VICINITY_INLINE std::optional<S> first_touch(const vec<S, N>& center, S radius) const {
        return unless_missed(shape_ != nullptr || skips_resting_ ? distance_with_options(hull(center), radius)
                                                                 : distance_to(center, radius));
    }
    [[nodiscard]] VICINITY_INLINE std::optional<S> first_touch(const primitive<S, N>& target) const {
        return unless_missed(distance_to(target));
    }

    /// The same for one that is searched for by its bounds. From very far away the test of a shape leans toward a hit
    /// by more than those allow, so they have a say too. The sphere around a `swept` has the allowance in it.
    [[nodiscard]] VICINITY_INLINE std::optional<S> first_touch(const primitive<S, N>& target,
                                                               const aabb<S, N>& bounds) const {
        const S distance = distance_to(target);
        if (distance < 0 || shape_ != nullptr) return unless_missed(distance);
        const S to_bounds = distance_to(bounds);
        return unless_missed(to_bounds < 0 ? missed : greater(distance, to_bounds));
    }

    /// For a target that it hits at this distance.
    [[nodiscard]] VICINITY_NOINLINE contact_point<N> contact_with(const primitive<S, N>& target, S distance) const {
        const double time = speed_ == 0 ? 0 : static_cast<double>(distance) / speed_;
        return with_mover([&](const convex_sweep<N>& mover) { return mover.contact_with(target.proxy(), time); });
    }

private:
    /// GCC returns an optional through memory, and the processor then stalls on reading it.
    static constexpr S missed = -1;
    [[nodiscard]] VICINITY_INLINE static std::optional<S> unless_missed(S distance) noexcept {
        return distance < 0 ? std::nullopt : std::optional(distance);
    }

    template <class Use>
    [[nodiscard]] auto with_mover(const Use& use) const {
        if (shape_ != nullptr)
            return use({shape_->proxy, {path_.origin - converted<double>(shape_->start), path_.step}, end_});
        return use({shape_proxy<N>::around({path_.origin}, static_cast<double>(radius_)), {{}, path_.step}, end_});
    }

    [[nodiscard]] VICINITY_NOINLINE bool only_rests_on(const shape_proxy<N>& target) const {
        return with_mover(
            [&](const convex_sweep<N>& mover) { return mover.only_rests_on(target, static_cast<double>(epsilon<S>)); });
    }

    [[nodiscard]] VICINITY_NOINLINE S distance_to(const shape_proxy<N>& target) const {
        const double time = with_mover([&](const convex_sweep<N>& mover) { return mover.first_touch(target); });
        if (time < 0 || (skips_resting_ && only_rests_on(target))) return missed;
        return time == 0 ? 0 : reported({time});
    }

    [[nodiscard]] VICINITY_NOINLINE S distance_with_options(const aabb<S, N>& core, S radius) const {
        if (shape_ != nullptr) return distance_to(proxy_of(core, radius));
        const S distance = radius == 0 ? distance_to(core) : distance_to(core.lower, radius);
        return distance < 0 || only_rests_on(proxy_of(core, radius)) ? missed : distance;
    }

    [[nodiscard]] VICINITY_NOINLINE S distance_to(const primitive<S, N>& target) const {
        constexpr primitive_kind facet = N == 2 ? primitive_kind::capsule : primitive_kind::triangle;
        if (target.kind == facet && target.radius == 0 && radius_ == 0 && shape_ == nullptr) {
            if (const std::optional<double> time = facet_crossing(path_, end_, target.parts))
                return *time < 0 || (skips_resting_ && only_rests_on(target.proxy())) ? missed : reported({*time});
        }
        return distance_to(target.proxy());
    }

    [[nodiscard]] VICINITY_NOINLINE S distance_to(const aabb<S, N>& box) const {
        const interval nearby = while_near(box, reach_);
        if (nearby.empty()) return missed;
        if (touches_at(from_, box)) return S{0};
        const std::optional<ratio> time = radius_ == 0 ? point_arrival(box, nearby) : sphere_arrival(box, nearby);
        return time ? reported(*time) : missed;
    }

    /// A sphere is met as its center is by a path that is that much thicker.
    [[nodiscard]] VICINITY_NOINLINE S distance_to(const vec<S, N>& center, S radius) const {
        const S both = radius_ + radius;
        if (both == 0) return distance_to(hull(center));
        if (distance_squared(from_, center) <= radius_squared(both)) return S{0};
        const bool ends_touching = to_ && distance_squared(*to_, center) <= radius_squared(both);
        const lane_mask is_nearest_at_an_end =
            at_most(approach_at(from_, center), 0.0) | (to_ ? at_most(0.0, approach_at(*to_, center)) : 0U);
        if ((is_nearest_at_an_end & ~static_cast<lane_mask>(ends_touching)) != 0) return missed;
        const line<N> gap{path_.origin - converted<double>(center), path_.step};
        const std::optional<ratio> time = first_within(static_cast<double>(both), gap, {0, end_});
        // From very far away the doubt is wider than the sphere. The slab test is sharper, since it goes axis by axis.
        const bool is_near =
            is_float && product(largest_magnitude(gap.origin), doubt) <= static_cast<double>(product(both, epsilon<S>));
        if (time && (is_near || !while_near(hull(center), static_cast<double>(padded(both))).empty()))
            return reported(*time);
        return ends_touching ? reported({end_}) : missed;
    }
    /// More than the relative error of any time or distance that is worked out here.
    static constexpr double doubt = 8 * epsilon<double>;

    /// A time along the path, not yet rounded by its division.
    struct ratio {
        double numerator;
        double denominator = 1;

        [[nodiscard]] double value() const { return numerator / denominator; }
    };

    [[nodiscard]] VICINITY_INLINE S reported(const ratio& time) const {
        const auto distance = static_cast<S>(distance_at(time));
        if (!to_ && (distance > length_ || length_ == 0)) return missed;
        return greater(lesser(distance, length_), least_distance<S>);
    }

    /// The test of a query, in the query's own precision.
    [[nodiscard]] bool touches_at(const vec<S, N>& center, const aabb<S, N>& box) const {
        return radius_ == 0 ? holds(box, center) : distance_squared(center, box) <= radius_squared(radius_);
    }

    /// The slab test, on the box grown by a radius. A larger box never gives a shorter interval.
    [[nodiscard]] interval while_near(const aabb<S, N>& box, double reach) const {
        const aabb<double, N> grown = inflated(widened(box), reach);
        interval inside{0, 2 * end_};
        for (std::size_t a = 0; a < N; ++a) {
            const double to_lower = grown.lower[a] - path_.origin[a];
            const double to_upper = grown.upper[a] - path_.origin[a];
            if (path_.step[a] == 0) {
                if (to_lower > 0 || to_upper < 0) return never;
                continue;
            }
            // The direction is as good as random, so nothing branches on it.
            const double one = to_lower / path_.step[a];
            const double other = to_upper / path_.step[a];
            inside = {greater(inside.enter, lesser(one, other)), lesser(inside.leave, greater(one, other))};
        }
        return {inside.enter, lesser(end_, product(inside.leave, 1 + doubt))};
    }

    /// The last of the box's near planes to be crossed, given that the slab test has passed.
    [[nodiscard]] std::optional<ratio> point_arrival(const aabb<S, N>& box, interval nearby) const {
        if (to_ && touches(hull(hull(from_), hull(*to_)), box) == 0) return std::nullopt;
        if (is_float) return ratio{nearby.enter};
        const wide gap = converted<double>(nearest_in(box, from_)) - path_.origin;
        ratio last{0};
        for (std::size_t a = 0; a < N; ++a) {
            if (gap[a] != 0 && gap[a] / path_.step[a] > last.value()) last = {gap[a], path_.step[a]};
        }
        return last;
    }

    /// Positive if the path is getting nearer to a target at this point of it.
    [[nodiscard]] VICINITY_INLINE double approach_at(const vec<S, N>& place, const vec<S, N>& target) const {
        return dot(converted<double>(target) - converted<double>(place), path_.step);
    }
    [[nodiscard]] double approach_at(const vec<S, N>& place, const aabb<S, N>& box) const {
        return approach_at(place, nearest_in(box, place));
    }

    /// The distance to a box falls and then rises along a line. If it is least at an end, the query's test decides.
    [[nodiscard]] std::optional<ratio> sphere_arrival(const aabb<S, N>& box, interval nearby) const {
        const bool ends_touching = touches_at(*to_, box);
        if (!ends_touching && (approach_at(from_, box) <= 0 || approach_at(*to_, box) >= 0)) return std::nullopt;
        for (double start = nearby.enter;;) {
            interval stretch{start, nearby.leave};
            const line<N> gap = gap_to_feature(widened(box), stretch);
            if (const std::optional<ratio> time = first_within(static_cast<double>(radius_), gap, stretch)) return time;
            if (stretch.leave >= nearby.leave) break;
            start = stretch.leave;
        }
        return ends_touching ? std::optional(ratio{end_}) : std::nullopt;
    }

    /// The center's offset from the face, edge or corner that is nearest at the start of `stretch`. The stretch is cut
    /// short where the path crosses one of the box's planes, since another feature is the nearest from there on.
    [[nodiscard]] line<N> gap_to_feature(const aabb<double, N>& box, interval& stretch) const {
        line<N> gap{path_.origin - nearest_in(box, path_.origin), {}};
        for (std::size_t a = 0; a < N; ++a) {
            const double step = path_.step[a];
            if (step == 0) continue;
            const double to_near_plane = (step > 0 ? box.lower[a] : box.upper[a]) - path_.origin[a];
            const double to_far_plane = (step > 0 ? box.upper[a] : box.lower[a]) - path_.origin[a];
            const bool is_before = stretch.enter < to_near_plane / step;
            const bool is_past = stretch.enter >= to_far_plane / step;
            if (!is_past) stretch.leave = lesser(stretch.leave, (is_before ? to_near_plane : to_far_plane) / step);
            gap.origin[a] = is_before ? -to_near_plane : (is_past ? -to_far_plane : 0);
            gap.step[a] = is_before || is_past ? step : 0;
        }
        return gap;
    }

    /// The first time in `stretch` at which `gap` is no longer than the radius. The quadratic's discriminant is written
    /// with a cross product, since the textbook form cancels badly for a small sphere far away.
    [[nodiscard]] VICINITY_INLINE static std::optional<ratio> first_within(double radius, const line<N>& gap,
                                                                           interval stretch) {
        const double error = product(detail::length(gap.origin), doubt);
        const double rate_squared = length_squared(gap.step);
        if (rate_squared == 0) {
            return detail::length(gap.origin) <= radius + error ? std::optional(ratio{stretch.enter}) : std::nullopt;
        }
        const double miss_squared = squared_cross(gap.origin, gap.step);
        if (miss_squared > product(square(radius + error), rate_squared)) return std::nullopt;

        const double closest = -dot(gap.origin, gap.step);
        const double half_chord = square_root(greater(product(square(radius), rate_squared) - miss_squared, 0.0));
        const ratio enter{closest - half_chord, rate_squared};
        const ratio leave{closest + half_chord, rate_squared};
        const double slack = error / square_root(rate_squared);
        if (enter.value() > stretch.leave + slack || leave.value() < stretch.enter - slack) return std::nullopt;
        if (enter.value() < stretch.enter) return ratio{stretch.enter};
        return enter.value() > stretch.leave ? ratio{stretch.leave} : enter;
    }

    /// Time times speed, with the remainder of the division carried along, so that a whole distance comes out whole.
    [[nodiscard]] double distance_at(const ratio& time) const {
        const double quotient = time.value();
        if constexpr (is_float) {
            return product(quotient, speed_);  // Rounding it to a float does the same.
        } else {
            const with_error back = exact_product(quotient, time.denominator);
            const double rest = (opaque(time.numerator - back.value) - back.error) / time.denominator;
            const with_error distance = exact_product(quotient, speed_);
            return distance.value + opaque(distance.error + product(rest, speed_));
        }
    }

    vec<S, N> from_;
    std::optional<vec<S, N>> to_;  // A ray has none.
    S radius_;
    S length_ = 0;
    double reach_;                        // The radius, and what a query's rounding may add to it.
    const swept_primitive<S, N>* shape_;  // If there is one, the members above are only those of a sphere around it.
    bool skips_resting_;
    line<N> path_{};
    double speed_ = 0;
    double end_ = 0;  // The time at which the path ends.
};

/// The path is valid, and hits the target at this distance.
template <point Point>
cast_impact<Point> impact_of(const plain_path_for<Point>& path, const primitive_for<Point>& target,
                             scalar_of<Point> distance) {
    const auto met = sweep<scalar_of<Point>, dimensions_of<Point>>(path).contact_with(target, distance);
    return {to_point<Point>(met.point), to_point<direction_of<Point>>(met.normal)};
}

}  // namespace vicinity::detail::inline VICINITY_ISA
