// What `clip` gives, for any shape, together with what is known of the border at each end of a stretch.
#pragma once

#include <vicinity/geometry/algorithms/ball_clip.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The crossing of a flat face that has a tolerance.
struct face_crossing {
    border_crossing at;
    bool is_leave;
};

/// The faces with a tolerance that a move crosses, of one convex shape. Near a corner, which of them comes first, and
/// so whether the shape is hit at all, is known only once they have been matched with the borders of its neighbors.
class face_crossings {
public:
    explicit face_crossings(memory* resource) noexcept : crossed_(resource) {}

    /// `before` and `after` are how far outside the face the ends of the move are, in lengths of the normal. Returns
    /// false if the move misses the shape beyond doubt.
    template <std::size_t N>
    bool add(const vec<double, N>& normal, double before, double after, function_ref<double(double)> tolerance_at) {
        return (before <= 0) == (after <= 0) ? before <= 0 : add_crossed(normal, before, after, tolerance_at);
    }

    [[nodiscard]] slice<face_crossing> all() noexcept { return {crossed_.begin(), crossed_.end()}; }

private:
    template <std::size_t N>
    VICINITY_NOINLINE bool add_crossed(const vec<double, N>& normal, double before, double after,
                                       function_ref<double(double)> tolerance_at) {
        const double total = std::abs(before) + std::abs(after);
        const double fraction = std::abs(before) / total;
        const vec<double, N> unit = normalized(normal);
        border_crossing at{fraction, greater(total / dot(normal, unit), DBL_MIN), tolerance_at(fraction)};
        std::copy_n(std::begin(unit.at), N, std::begin(at.normal.at));
        crossed_.push_back({at, before <= 0});
        if (before <= 0) {
            possible_.leave = lesser(possible_.leave, fraction + at.doubt());
        } else {
            possible_.enter = greater(possible_.enter, fraction - at.doubt());
        }
        return !possible_.empty();
    }

    local_buffer<face_crossing, 6> crossed_;
    interval possible_;
};

/// Takes a part of a move that is inside a shape: what is left of the stretch when the faces, if any, have cut it.
using stretch_visitor = function_ref<void(const stretch&, slice<face_crossing> faces)>;

/// For one move and one shape. The stretches that it finds hold the move's ends just where `contains` does.
template <scalar S, std::size_t N>
class stretch_finder {
    using point = std::array<S, N>;
    using wide = vec<double, N>;
    using clipper = function_ref<void(function_ref<void(double enter, double leave)>)>;

public:
    stretch_finder(const shape_view<S, N>& shape, const vec<S, N>& from, const vec<S, N>& to, memory* resource,
                   stretch_visitor visit) noexcept
        : shape_(shape),
          from_(from),
          to_(to),
          start_(converted<double>(from)),
          end_(converted<double>(to)),
          resource_(resource),
          visit_(visit) {}

    /// The stretches along which a point is inside.
    void find() const {
        shape_.visit([&](const auto& held) { find_in(held); });
    }

    /// The stretches along which a ball touches the shape. The caller knows whether it does at the two ends.
    void find_near(S radius, bool has_start, bool has_end) const {
        const auto clip = [&](function_ref<void(double, double)> report) {
            ball_clipper<S, N>(from_, to_, radius, resource_).clip(shape_, report);
        };
        find_by_clip(clip, has_start, has_end);
    }

private:
    void find_in(const universe& /*shape*/) const { visit_({}, {}); }

    void find_in(const box<point>& shape) const {
        const auto [lower, upper] = widened(to_aabb(shape));
        stretch inside;
        for (std::size_t a = 0; a < N; ++a) {
            if (!inside.cut_to_levels(a, lower[a], upper[a], start_[a], end_[a])) return;
        }
        visit_(inside, {});
    }

    void find_in(const polygon_view<S>& shape) const
        requires(N == 2)
    {
        for_each_polygon_stretch(*shape.edges, start_, end_, [&](const stretch& inside) { visit_(inside, {}); });
    }

    /// As exact as a polygon, so that a mesh of them is watertight.
    void find_in(const triangle<point>& shape) const
        requires(N == 2)
    {
        const flat_vec corners[] = {to_wide(shape.a), to_wide(shape.b), to_wide(shape.c), to_wide(shape.a)};
        const int inward = orientation(corners[0], corners[1], corners[2]);
        if (inward == 0) return find_by_members(shape);
        stretch inside;
        for (std::size_t i = 0; i < 3; ++i) {
            const line_crossing edge{corners[i], corners[i + 1], start_, end_};
            const auto holds_end = [&](const flat_vec& p) { return orientation(edge.a, edge.b, p) != -inward; };
            if (!inside.cut(holds_end(start_), holds_end(end_), [&] { return edge_crossing(edge); })) return;
        }
        visit_(inside, {});
    }

    void find_in(const oriented_box<point>& shape) const {
        const frame<N> own = frame_of(shape.center, shape.turn);
        const wide half = to_wide(shape.half_size);
        const wide start = own.to_local(start_);
        const wide end = own.to_local(end_);
        face_crossings crossed(resource_);
        for (std::size_t a = 0; a < N; ++a) {
            const auto tolerance = [&](double /*fraction*/) {
                return tolerance_of(dot(absolute(own.axes[a]), absolute(own.origin)) + length(half));
            };
            if (!crossed.add(own.axes[a], start[a] - half[a], end[a] - half[a], tolerance) ||
                !crossed.add(own.axes[a], -start[a] - half[a], -end[a] - half[a], tolerance)) {
                return;
            }
        }
        visit_({}, crossed.all());
    }

    void find_in(const convex_view<S, N>& shape) const {
        stretch inside;
        face_crossings crossed(resource_);
        for (const auto& side : shape.solid->sides()) {
            const half_space<N>& face = side.given;
            const auto tolerance = [&](double fraction) {
                const wide size =
                    greater_each(shape.solid->finite_size(), absolute(start_ + (end_ - start_) * fraction));
                return tolerance_of(dot(absolute(side.unit.normal), size));
            };
            const std::size_t axis = axis_along(face.normal);
            const bool is_left = axis < N ? inside.cut_to_levels(axis, -DBL_MAX, face.offset, dot(face.normal, start_),
                                                                 dot(face.normal, end_))
                                          : crossed.add(face.normal, face.excess(start_), face.excess(end_), tolerance);
            if (!is_left) return;
        }
        visit_(inside, crossed.all());
    }

    void find_in(const prism_view<S>& shape) const
        requires(N == 3)
    {
        const prism_axes axes(shape.up());
        const auto raise = [&](border_crossing& at) {
            at.normal = axes.raised<double>({{at.normal[0], at.normal[1]}}, 0);
        };
        const auto cut_to_height = [&](stretch inside, slice<face_crossing> crossed) {
            raise(inside.enter);
            raise(inside.leave);
            for (face_crossing& each : crossed) raise(each.at);
            if (inside.cut_to_levels(axes.up, static_cast<double>(shape.bottom()), static_cast<double>(shape.top()),
                                     start_[axes.up], end_[axes.up])) {
                visit_(inside, crossed);
            }
        };
        stretch_finder<S, 2>(shape.footprint(), axes.ground(from_), axes.ground(to_), resource_, cut_to_height).find();
    }

    /// A curved shape, or the user's own. Its fractions are all that is known, so its borders are taken to be crossed
    /// squarely.
    template <class Shape>
    void find_in(const Shape& shape) const {
        find_by_members(shape);
    }

    template <class Shape>
    void find_by_members(const Shape& shape) const {
        find_by_clip([&](function_ref<void(double, double)> report) {
            shape.clip(to_point<point>(from_), to_point<point>(to_), report);
        });
    }

    VICINITY_NOINLINE void find_by_clip(clipper clip) const {
        const bool has_start = shape_.contains(to_point<point>(from_));
        find_by_clip(clip, has_start, shape_.contains(to_point<point>(to_)));
    }

    VICINITY_NOINLINE void find_by_clip(clipper clip, bool has_start, bool has_end) const {
        const line<N> path{start_, end_ - start_};
        const double rate = length(path.step);
        if (rate == 0) return has_start ? visit_({}, {}) : void();
        // At the two ends `contains` has the last word, should rounding make `clip` disagree by this much of the way.
        const double blur =
            lesser(tolerance_of(2 * (largest_magnitude(start_) + largest_magnitude(path.at(1)))) / rate, 0.25);
        bool lacks_start = has_start;
        bool lacks_end = has_end;
        clip([&](double enter, double leave) {
            if ((!has_start && enter == 0 && leave <= blur) || (!has_end && leave == 1 && enter >= 1 - blur)) return;
            const bool takes_start = has_start && enter <= blur;
            const bool takes_end = has_end && leave >= 1 - blur;
            lacks_start = lacks_start && !takes_start;
            lacks_end = lacks_end && !takes_end;
            visit_rounded({enter, leave}, takes_start, takes_end);
        });
        if (lacks_start) visit_rounded({0, 0}, true, false);
        if (lacks_end) visit_rounded({1, 1}, false, true);
    }

    /// Each end of the stretch is either an end of the move, or a crossing at its fraction.
    VICINITY_NOINLINE void visit_rounded(interval inside, bool takes_start, bool takes_end) const {
        const line<N> path{start_, end_ - start_};
        const auto crossing_at = [&](double fraction) -> border_crossing {
            return {fraction, length(path.step), tolerance_of(largest_magnitude(path.at(fraction)))};
        };
        visit_({takes_start ? start_of_move() : crossing_at(inside.enter),
                takes_end ? end_of_move() : crossing_at(inside.leave)},
               {});
    }

    /// A border that is written in numbers of this size is off by a few of their last digits. Working out where the
    /// move crosses it adds an error that goes by the size of the move's own numbers.
    [[nodiscard]] double tolerance_of(double size) const {
        const double move = largest_magnitude(start_) + largest_magnitude(end_);
        return product(size, 4 * static_cast<double>(epsilon<S>)) + product(move, 8 * epsilon<double>) + DBL_MIN;
    }

    /// The axis of a normal such as (0, -1), whose plane is as exact as a box's face. For any other, `N`.
    static std::size_t axis_along(const wide& normal) {
        std::size_t axis = 0;
        while (axis < N && absolute(normal) != unit_axis<N>(axis)) ++axis;
        return axis;
    }

    static wide greater_each(const wide& u, const wide& v) {
        return per_axis<N>([&](std::size_t a) { return greater(u[a], v[a]); });
    }

    const shape_view<S, N>& shape_;
    vec<S, N> from_;
    vec<S, N> to_;
    wide start_;
    wide end_;
    memory* resource_;
    stretch_visitor visit_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
