// The stretches of a move along which a ball touches a shape.
//
// Along a line, the distance to a convex shape falls and then rises, so a ball touches one for a single stretch. Most
// built-in shapes are convex, and a polygon is its edges, which are convex, and what they enclose. Of the user's own
// shape, or a wide cone in 3D, only distances are known, so the move is followed in steps.
#pragma once

#include <vicinity/geometry/algorithms/view_queries.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Where a slack, which changes no faster than the distance traveled, becomes negative.
struct sign_change {
    double before;  // The last fraction at which it is known not to be.
    double after;   // The first at which it is. The two are equal if there was no change.
    double slack_before;
    double slack_after;

    /// How fast the slack falls between them, for each whole way.
    [[nodiscard]] double rate() const noexcept { return (slack_before - slack_after) / (after - before); }
};

/// Goes from `start`, where the slack is not negative, toward `end`. Each step goes as far as the slack shows to be
/// safe, or at least a thousandth of the way.
inline sign_change advance_while_slack(function_ref<double(double)> slack_at, double start, double slack, double end,
                                       double speed) {
    sign_change step{start, start, slack, slack};
    while (step.slack_after >= 0) {
        step.before = step.after;
        step.slack_before = step.slack_after;
        if (step.before >= end) break;
        step.after = lesser(end, step.before + greater(step.slack_before / speed, 1.0 / 1024));
        step.slack_after = slack_at(step.after);
    }
    return step;
}

/// Narrows the step until it is no longer than `precision`. At a flat border the slack falls evenly, so a probe on each
/// side of where that would put the change is enough. Otherwise the step is halved, up to 32 times.
inline sign_change narrowed(function_ref<double(double)> slack_at, sign_change step, double precision) {
    const auto probe = [&](double fraction) {
        if (!(step.before < fraction && fraction < step.after)) return;
        const double slack = slack_at(fraction);
        (slack >= 0 ? step.before : step.after) = fraction;
        (slack >= 0 ? step.slack_before : step.slack_after) = slack;
    };
    for (const double side : {-0.45, 0.45}) {
        if (step.after - step.before <= precision) break;
        probe(step.before + step.slack_before / step.rate() + product(side, precision));
    }
    for (int i = 0; i < 32 && step.after - step.before > precision; ++i) probe(midway(step.before, step.after));
    return step;
}

/// The first fraction at which a ball touches a convex piece, or a negative number. The plane through the nearest
/// point has the whole piece behind it, so the ball can go until it meets that plane. This is Newton's method.
template <std::size_t N>
double first_touch_of(convex_piece<N> nearest_to, const line<N>& path, double radius) {
    const double rounding =
        product(largest_magnitude(path.origin) + largest_magnitude(path.step) + radius, 4 * epsilon<double>);
    double fraction = 0;
    for (int i = 0; i < 64; ++i) {
        const vec<double, N> toward = nearest_to(path.at(fraction)) - path.at(fraction);
        const double distance = length(toward);
        if (distance <= radius + rounding) break;
        const double closing = dot(toward, path.step) / distance;
        const double gap = distance - radius;
        if (closing <= 0 || gap - rounding > product(closing, 1 - fraction)) return -1;
        fraction = lesser(1.0, fraction + gap / closing);
    }
    return fraction;
}

/// Collects stretches in no order, and then joins those that overlap.
template <scalar S, std::size_t N>
class ball_clipper {
    using point = std::array<S, N>;

public:
    ball_clipper(const vec<S, N>& from, const vec<S, N>& to, S radius, memory* resource) noexcept
        : from_(from),
          to_(to),
          path_(line_through(to_point<point>(from), to_point<point>(to))),
          radius_(static_cast<double>(lesser(radius, farthest<S>))),
          found_(resource) {}

    /// Calls `visit(enter, leave)` for each stretch, in order.
    void clip(const shape_view<S, N>& shape, function_ref<void(double, double)> visit) {
        if (!add_pieces(shape)) add_by_steps(shape);
        compact_sort(found_.begin(), found_.end(),
                     [](const interval& a, const interval& b) { return a.enter < b.enter; });
        for (const interval* next = found_.begin(); next != found_.end();) {
            interval run = *next;
            for (; next != found_.end() && next->enter <= run.leave; ++next) run = joined(run, *next);
            visit(run.enter, run.leave);
        }
    }

private:
    void add(interval found) {
        if (!found.empty()) found_.push_back(found);
    }

    void add_piece(convex_piece<N> piece) {
        const double enter = first_touch_of(piece, path_, radius_);
        if (enter < 0) return;
        const double from_end = first_touch_of(piece, {converted<double>(to_), vec<double, N>{} - path_.step}, radius_);
        add({enter, from_end < 0 ? enter : greater(enter, 1 - from_end)});
    }

    /// Returns false if the shape's pieces are not known.
    bool add_pieces(const shape_view<S, N>& shape) {
        if (const auto* const drawn = shape.polygon_or_prism()) add_inside(*drawn);
        const double reach =
            radius_ +
            product(largest_magnitude(path_.origin) + largest_magnitude(path_.step) + radius_, rounding_allowance);
        return for_each_piece(shape,
                              piece_visitor<N>{[&](const aabb<double, N>& bounds) {
                                                   return !while_in_box({}, path_, inflated(bounds, reach)).empty();
                                               },
                                               [&](convex_piece<N> piece) { add_piece(piece); }});
    }

    void add_inside(const polygon_view<S>& shape)
        requires(N == 2)
    {
        const auto add_stretch = [&](double enter, double leave) { add({enter, leave}); };
        clip_by_polygon(*shape.edges, converted<double>(from_), converted<double>(to_), add_stretch);
    }

    /// Over a polygon's inside, only the height counts.
    void add_inside(const prism_view<S>& shape)
        requires(N == 3)
    {
        const polygon_view<S>* const flat = shape.footprint().polygon_or_prism();
        if (flat == nullptr) return;
        const prism_axes axes(shape.up());
        const auto add_stretch = [&](double enter, double leave) {
            add(while_between({enter, leave}, path_.origin[axes.up], path_.step[axes.up],
                              static_cast<double>(shape.bottom()) - radius_,
                              static_cast<double>(shape.top()) + radius_));
        };
        clip_by_polygon(*flat->edges, axes.ground(path_.origin), converted<double>(axes.ground(to_)), add_stretch);
    }

    /// What the center itself passes through is always found, however thin.
    void add_by_steps(const shape_view<S, N>& shape) {
        const auto add_center_in = [&](const auto& solid) {
            solid.clip(to_point<point>(from_), to_point<point>(to_),
                       [&](double enter, double leave) { add({enter, leave}); });
        };
        if constexpr (N == 3) {
            if (const prism_view<S>* const raised = shape.polygon_or_prism()) {
                add_center_in(prism<point, custom_view<S, 2>>(*raised->footprint().custom(),
                                                              {raised->up(), raised->bottom(), raised->top()}));
            }
            if (const auto* const wide_cone = shape.template get_if<cone_view<S, N>>()) add_center_in(*wide_cone);
        }
        if (shape.custom() != nullptr) add_center_in(*shape.custom());

        const auto depth_at = [&](double fraction) {
            const vec<S, N> p = converted<S>(path_.at(fraction));
            const auto distance = static_cast<double>(lesser(distance_to_surface(shape, p), farthest<S>));
            return shape.contains(to_point<point>(p)) ? radius_ + distance : radius_ - distance;
        };
        bool is_touching = depth_at(0) >= 0;
        const auto slack_at = [&](double fraction) {
            const double depth = depth_at(fraction);
            return is_touching ? depth : -depth - DBL_MIN;
        };
        for (double start = 0;; is_touching = !is_touching) {
            const sign_change change =
                narrowed(slack_at, advance_while_slack(slack_at, start, 0, 1, length(path_.step)), 0);
            if (is_touching) add({start, change.before});
            if (change.before >= 1) return;
            start = change.after;
        }
    }

    vec<S, N> from_;
    vec<S, N> to_;
    line<N> path_;
    double radius_;
    local_buffer<interval, 32> found_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
