// Makes the view of a shape. This is all of a shape's geometry that depends on the user's types.
#pragma once

#include <vicinity/geometry/shape_view.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <point Point, class Shape>
struct custom_members {
    using view = custom_view<scalar_of<Point>, dimensions_of<Point>>;
    using plain = typename view::point;

    static const Shape& held(const void* shape) noexcept { return *static_cast<const Shape*>(shape); }
    static Point own(const plain& p) { return to_point<Point>(to_vec(p)); }
    static box<Point> own(const box<plain>& area) { return to_box<Point>(to_aabb(area)); }

    static constexpr typename view::member_table make() {
        typename view::member_table made;
        if constexpr (integer_point<Point>) made.rounding = 4 * lattice<Point>::step;  // Twice a step's diagonal.
        made.contains = [](const void* shape, const plain& p) -> bool { return held(shape).contains(own(p)); };
        if constexpr (overlapping_shape<Shape, Point>) {
            made.overlaps = [](const void* shape, const box<plain>& area) -> bool {
                return held(shape).overlaps(own(area));
            };
        }
        if constexpr (measurable_shape<Shape, Point>) {
            made.nearest_boundary_point = [](const void* shape, const plain& p) -> std::optional<plain> {
                const std::optional<Point> nearest = held(shape).nearest_boundary_point(own(p));
                return nearest ? std::optional(as_plain(*nearest)) : std::nullopt;
            };
        }
        if constexpr (clipping_shape<Shape, Point>) {
            made.clip = [](const void* shape, const plain& from, const plain& to,
                           function_ref<void(double, double)> visit) {
                held(shape).clip(own(from), own(to), [visit](double enter, double leave) { visit(enter, leave); });
            };
        }
        if constexpr (requires(const Shape& shape, void (&edge)(Point, Point)) {
                          shape.for_each_edge(box<Point>{}, edge);
                      }) {
            made.for_each_vertex = [](const void* shape, const box<plain>& window,
                                      function_ref<void(const plain&)> visit) {
                held(shape).for_each_edge(own(window), [visit](const Point& from, const Point& to) {
                    visit(as_plain(from));
                    visit(as_plain(to));
                });
            };
        }
        return made;
    }
};

template <point Point, class Shape>
inline constexpr auto custom_member_table = custom_members<Point, Shape>::make();

/// A type that derives from a built-in shape may hide its members, so it counts as the user's own.
struct shape_viewer {
    template <point Point>
    using view = shape_view<scalar_of<Point>, dimensions_of<Point>>;

    template <point Point, class Shape>
    VICINITY_INLINE static view<Point> of(const Shape& shape) {
        if constexpr (has_plain_form<Shape>) {
            return plain_form<Shape>::of(shape);
        } else {
            return custom_view<scalar_of<Point>, dimensions_of<Point>>{std::addressof(shape),
                                                                       &custom_member_table<Point, Shape>};
        }
    }

    template <point_3d Point, class Footprint>
    static view<Point> of(const prism<Point, Footprint>& shape) {
        return prism_view<scalar_of<Point>>(of<ground_point<scalar_of<Point>>>(shape.footprint()),
                                            {shape.up(), shape.bottom(), shape.top()});
    }

    template <point Point, class... Shapes>
    VICINITY_INLINE static view<Point> of(const shape_variant<Point, Shapes...>& shape) {
        return shape.visit([](const auto& held) { return of<Point>(held); });
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
