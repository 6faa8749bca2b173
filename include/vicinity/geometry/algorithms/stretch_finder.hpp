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
    template <std::size_t N, class ToleranceAt>
    bool add(const vec<double, N>& normal, double before, double after, const ToleranceAt& tolerance_at) {
        if ((before <= 0) == (after <= 0)) return before <= 0;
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

    [[nodiscard]] slice<face_crossing> all() noexcept { return {crossed_.begin(), crossed_.end()}; }

private:
    local_buffer<face_crossing, 6> crossed_;
    interval possible_;
};

/// Each `find` calls `visit(stretch, faces)` for the parts of a move that are inside a shape: what is left of the
/// stretch when the faces, if any, have cut it. They hold the move's ends just where `contains` does.
struct stretch_finder {
    using faces = slice<face_crossing>;

    using visitor = function_ref<void(const stretch&, faces)>;

    memory* resource;

    template <point Point, class Visit>
    void find(const box<Point>& shape, const Point& from, const Point& to, const Visit& visit) const {
        const auto [lower, upper] = widened(to_aabb(shape));
        const auto start = to_wide(from);
        const auto end = to_wide(to);
        stretch inside;
        for (std::size_t a = 0; a < dimensions_of<Point>; ++a) {
            if (!inside.cut_to_levels(a, lower[a], upper[a], start[a], end[a])) return;
        }
        visit(inside, faces{});
    }

    template <point Point, class Visit>
    void find(const universe& /*shape*/, const Point& /*from*/, const Point& /*to*/, const Visit& visit) const {
        visit(stretch{}, faces{});
    }

    template <scalar S, point_2d Point, class Visit>
    void find(const polygon_view<S>& shape, const Point& from, const Point& to, const Visit& visit) const {
        for_each_polygon_stretch(*shape.edges, to_wide(from), to_wide(to),
                                 [&](const stretch& inside) { visit(inside, faces{}); });
    }

    /// As exact as a polygon, so that a mesh of them is watertight.
    template <point_2d Point, class Visit>
    void find(const triangle<Point>& shape, const Point& from, const Point& to, const Visit& visit) const {
        const flat_vec corners[] = {to_wide(shape.a), to_wide(shape.b), to_wide(shape.c), to_wide(shape.a)};
        const int inward = orientation(corners[0], corners[1], corners[2]);
        if (inward == 0) return find_by_members(shape, from, to, visit);
        stretch inside;
        for (std::size_t i = 0; i < 3; ++i) {
            const line_crossing edge{corners[i], corners[i + 1], to_wide(from), to_wide(to)};
            const auto holds_end = [&](const flat_vec& p) { return orientation(edge.a, edge.b, p) != -inward; };
            if (!inside.cut(holds_end(edge.from), holds_end(edge.to), [&] { return edge_crossing(edge); })) return;
        }
        visit(inside, faces{});
    }

    template <point Point, class Visit>
    void find(const oriented_box<Point>& shape, const Point& from, const Point& to, const Visit& visit) const {
        const auto own = frame_of(shape.center, shape.turn);
        const auto half = to_wide(shape.half_size);
        const auto start = own.to_local(to_wide(from));
        const auto end = own.to_local(to_wide(to));
        face_crossings crossed(resource);
        for (std::size_t a = 0; a < dimensions_of<Point>; ++a) {
            const double size = dot(absolute(own.axes[a]), absolute(own.origin)) + length(half);
            const auto tolerance = [&](double /*fraction*/) { return tolerance_of(size, from, to); };
            if (!crossed.add(own.axes[a], start[a] - half[a], end[a] - half[a], tolerance) ||
                !crossed.add(own.axes[a], -start[a] - half[a], -end[a] - half[a], tolerance)) {
                return;
            }
        }
        visit(stretch{}, crossed.all());
    }

    template <scalar S, std::size_t N, point Point, class Visit>
    void find(const convex_view<S, N>& shape, const Point& from, const Point& to, const Visit& visit) const {
        const auto start = to_wide(from);
        const auto end = to_wide(to);
        stretch inside;
        face_crossings crossed(resource);
        for (const auto& side : shape.solid->sides()) {
            const half_space<N>& face = side.given;
            const auto tolerance = [&](double fraction) {
                const auto size = greater_each(shape.solid->finite_size(), absolute(start + (end - start) * fraction));
                return tolerance_of(dot(absolute(side.unit.normal), size), from, to);
            };
            const std::size_t axis = axis_along(face.normal);
            const bool is_left = axis < N ? inside.cut_to_levels(axis, -DBL_MAX, face.offset, dot(face.normal, start),
                                                                 dot(face.normal, end))
                                          : crossed.add(face.normal, face.excess(start), face.excess(end), tolerance);
            if (!is_left) return;
        }
        visit(inside, crossed.all());
    }

    template <scalar S, point_3d Point, class Visit>
    void find(const prism_view<S>& shape, const Point& from, const Point& to, const Visit& visit) const {
        const prism_axes axes(shape.up());
        const auto raise = [&](border_crossing& at) {
            at.normal = axes.raised<double>({{at.normal[0], at.normal[1]}}, 0);
        };
        const auto cut_to_height = [&](stretch inside, faces crossed) {
            raise(inside.enter);
            raise(inside.leave);
            for (face_crossing& each : crossed) raise(each.at);
            if (inside.cut_to_levels(axes.up, static_cast<double>(shape.bottom()), static_cast<double>(shape.top()),
                                     to_wide(from)[axes.up], to_wide(to)[axes.up])) {
                visit(inside, crossed);
            }
        };
        find_in(shape.footprint(), axes.ground(to_vec(from)), axes.ground(to_vec(to)), cut_to_height);
    }

    /// A curved shape, or the user's own. Its fractions are all that is known, so its borders are taken to be crossed
    /// squarely.
    template <class Shape, point Point, class Visit>
    void find(const Shape& shape, const Point& from, const Point& to, const Visit& visit) const {
        find_by_members(shape, from, to, visit);
    }

    template <scalar S, std::size_t N>
    void find_in(const shape_view<S, N>& shape, const vec<S, N>& from, const vec<S, N>& to, visitor visit) const {
        using point = std::array<S, N>;
        shape.visit([&](const auto& held) { find(held, to_point<point>(from), to_point<point>(to), visit); });
    }

    /// The stretches along which a ball touches the shape. The caller knows whether it does at the two ends.
    template <scalar S, std::size_t N>
    void find_near(const shape_view<S, N>& shape, const vec<S, N>& from, const vec<S, N>& to, S radius, bool has_start,
                   bool has_end, visitor visit) const {
        using point = std::array<S, N>;
        const auto clip = [&](function_ref<void(double, double)> report) {
            ball_clipper<S, N>(from, to, radius, resource).clip(shape, report);
        };
        find_by_clip(clip, has_start, has_end, to_point<point>(from), to_point<point>(to), visit);
    }

private:
    template <class Shape, point Point>
    static void find_by_members(const Shape& shape, const Point& from, const Point& to, visitor visit) {
        const auto clip = [&](function_ref<void(double, double)> report) { shape.clip(from, to, report); };
        find_by_clip(clip, shape.contains(from), shape.contains(to), from, to, visit);
    }

    /// A border that is written in numbers of this size is off by a few of their last digits. Working out where the
    /// move crosses it adds an error that goes by the size of the move's own numbers.
    template <point Point>
    static double tolerance_of(double size, const Point& from, const Point& to) {
        const double move = largest_magnitude(to_wide(from)) + largest_magnitude(to_wide(to));
        return product(size, 4 * static_cast<double>(epsilon<scalar_of<Point>>)) + product(move, 8 * epsilon<double>) +
               DBL_MIN;
    }

    /// The axis of a normal such as (0, -1), whose plane is as exact as a box's face. For any other, `N`.
    template <std::size_t N>
    static std::size_t axis_along(const vec<double, N>& normal) {
        std::size_t axis = 0;
        while (axis < N && absolute(normal) != unit_axis<N>(axis)) ++axis;
        return axis;
    }

    template <std::size_t N>
    static vec<double, N> greater_each(const vec<double, N>& u, const vec<double, N>& v) {
        return per_axis<N>([&](std::size_t a) { return greater(u[a], v[a]); });
    }

    template <point Point>
    static void find_by_clip(function_ref<void(function_ref<void(double, double)>)> clip, bool has_start, bool has_end,
                             const Point& from, const Point& to, visitor visit) {
        const auto path = line_through(from, to);
        const double rate = length(path.step);
        if (rate == 0) return has_start ? visit(stretch{}, faces{}) : void();
        const auto crossing_at = [&](double fraction) -> border_crossing {
            return {fraction, rate, tolerance_of(largest_magnitude(path.at(fraction)), from, to)};
        };
        // At the two ends `contains` has the last word, should rounding make `clip` disagree by this much of the way.
        const double blur = lesser(
            tolerance_of(2 * (largest_magnitude(path.origin) + largest_magnitude(path.at(1))), from, to) / rate, 0.25);
        bool lacks_start = has_start;
        bool lacks_end = has_end;
        clip([&](double enter, double leave) {
            if ((!has_start && enter == 0 && leave <= blur) || (!has_end && leave == 1 && enter >= 1 - blur)) return;
            const bool takes_start = has_start && enter <= blur;
            const bool takes_end = has_end && leave >= 1 - blur;
            lacks_start = lacks_start && !takes_start;
            lacks_end = lacks_end && !takes_end;
            visit(stretch{takes_start ? start_of_move() : crossing_at(enter),
                          takes_end ? end_of_move() : crossing_at(leave)},
                  faces{});
        });
        if (lacks_start) visit(stretch{start_of_move(), crossing_at(0)}, faces{});
        if (lacks_end) visit(stretch{crossing_at(1), end_of_move()}, faces{});
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
