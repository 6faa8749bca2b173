// Any shape, as an engine sees it: with no trace of the user's types.
//
// A view is a union of the plain forms. That of a built-in shape holds its numbers, or points to its edges or planes,
// so the geometry itself depends only on the scalar and the dimensions, and is compiled with the engine
// (view_queries.hpp). That of the user's own shape points to its member functions. Making a view costs a few copies,
// and a view lives for one question.
#pragma once

#include <vicinity/core/function_ref.hpp>
#include <vicinity/geometry/shapes/any_shape.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class shape_view;

template <scalar S>
using prism_view = prism<std::array<S, 3>, shape_view<S, 2>>;

/// The user's own shape. Asking it for a refinement that it lacks is misuse.
template <scalar S, std::size_t N>
struct custom_view {
    using point = std::array<S, N>;

    /// Null where the shape lacks the member.
    struct member_table {
        bool (*contains)(const void*, const point&) = nullptr;
        bool (*overlaps)(const void*, const box<point>&) = nullptr;
        std::optional<point> (*nearest_boundary_point)(const void*, const point&) = nullptr;
        void (*clip)(const void*, const point&, const point&, function_ref<void(double, double)>) = nullptr;
        void (*for_each_vertex)(const void*, const box<point>&, function_ref<void(const point&)>) = nullptr;
        S rounding = 0;  // How far two of its distances may be off together, if its boundary points are integers.
    };

    [[nodiscard]] bool contains(const point& p) const { return members->contains(shape, p); }
    [[nodiscard]] bool overlaps(const box<point>& other) const {
        insist(members->overlaps != nullptr, "A query by a box needs shapes that have overlaps(box).");
        return members->overlaps(shape, other);
    }
    [[nodiscard]] std::optional<point> nearest_boundary_point(const point& p) const {
        if (members->nearest_boundary_point == nullptr) fail_for_lack_of<refinement::measure>();
        return members->nearest_boundary_point(shape, p);
    }
    void clip(const point& from, const point& to, function_ref<void(double, double)> visit) const {
        if (members->clip == nullptr) fail_for_lack_of<refinement::clip>();
        members->clip(shape, from, to, visit);
    }

    [[nodiscard]] box<point> bounds() const { return universe::bounds(); }

    const void* shape;
    const member_table* members;
};

template <scalar S, std::size_t N>
struct polygon_or_prism_of : std::type_identity<polygon_view<S>> {};

template <scalar S>
struct polygon_or_prism_of<S, 3> : std::type_identity<prism_view<S>> {};

/// It is itself a shape, so that a prism can stand on one. Its points must be in range.
template <scalar S, std::size_t N>
class shape_view {
public:
    using point = std::array<S, N>;
    using polygon_or_prism_view = typename polygon_or_prism_of<S, N>::type;

    template <class Form>
        requires(!std::same_as<Form, shape_view>)
    VICINITY_INLINE shape_view(Form form) noexcept : held_(std::in_place_type<Form>, std::move(form)) {}

    template <class Visitor>
    VICINITY_INLINE auto visit(const Visitor& visitor) const {
        return forms::visit(held_, visitor);
    }

    /// Null if it is of another kind.
    template <class Form>
    [[nodiscard]] VICINITY_INLINE const Form* get_if() const noexcept {
        return held_.template holds<Form>() ? &held_.template as<Form>() : nullptr;
    }
    [[nodiscard]] const polygon_or_prism_view* polygon_or_prism() const noexcept {
        return get_if<polygon_or_prism_view>();
    }
    [[nodiscard]] const convex_view<S, N>* planes() const noexcept { return get_if<convex_view<S, N>>(); }
    [[nodiscard]] const custom_view<S, N>* custom() const noexcept { return get_if<custom_view<S, N>>(); }

    /// All of space: whoever holds the shape has its bounds already.
    [[nodiscard]] box<point> bounds() const { return universe::bounds(); }

    [[nodiscard]] bool contains(const point& p) const;
    [[nodiscard]] bool overlaps(const box<point>& other) const;
    [[nodiscard]] std::optional<point> nearest_boundary_point(const point& p) const;

private:
    using forms =
        plain_union<polygon_or_prism_view, sphere<point>, box<point>, oriented_box<point>, ellipsoid<point>,
                    capsule<point>, convex_view<S, N>, triangle<point>, cone_view<S, N>, universe, custom_view<S, N>>;

    forms held_;
};

template <scalar S, std::size_t N>
struct shape_traits<shape_view<S, N>> {
    VICINITY_NOINLINE static double boundary_distance_squared(const shape_view<S, N>& shape,
                                                              const std::array<S, N>& p) {
        return shape.visit([&](const auto& held) { return detail::boundary_distance_squared(held, p); });
    }
    static bool for_each_piece(const shape_view<S, N>& shape, const piece_visitor<N>& visitor) {
        return shape.visit([&](const auto& held) { return detail::for_each_piece(held, visitor); });
    }
};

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

template <class Shape>
inline constexpr bool is_shape_variant = false;

template <class Point, class... Shapes>
inline constexpr bool is_shape_variant<shape_variant<Point, Shapes...>> = true;

struct shape_viewer {
    template <point Point, class Shape>
    VICINITY_INLINE static shape_view<scalar_of<Point>, dimensions_of<Point>> of(const Shape& shape) {
        if constexpr (is_shape_variant<Shape>) {
            return shape.visit([](const auto& held) { return of<Point>(held); });
        } else {
            return form_of<Point>(shape);
        }
    }

    /// What the view holds. A type that derives from a built-in shape may hide its members, so it counts as the user's
    /// own.
    template <point Point, class Shape>
    VICINITY_INLINE static auto form_of(const Shape& shape) {
        if constexpr (has_plain_form<Shape>) {
            return plain_form_of(shape);
        } else {
            return custom_view<scalar_of<Point>, dimensions_of<Point>>{std::addressof(shape),
                                                                       &custom_member_table<Point, Shape>};
        }
    }

    template <point_3d Point, class Footprint>
    static prism_view<scalar_of<Point>> form_of(const prism<Point, Footprint>& shape) {
        return prism_view<scalar_of<Point>>(of<ground_point<scalar_of<Point>>>(shape.footprint()),
                                            {shape.up(), shape.bottom(), shape.top()});
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
