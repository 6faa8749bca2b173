// Puts a query by any shape to the tree's engine.
#pragma once

#include <vicinity/search/shape_test.hpp>
#include <vicinity/tree/state.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Empty for a bad box, which finds nothing. A query's box may be as large as it likes.
template <point Point>
VICINITY_INLINE std::optional<aabb_of<Point>> searched_part_of(const box<Point>& shape) {
    const aabb_of<Point> corners = to_aabb(shape);
    if (!is_finite(corners.lower) || !is_finite(corners.upper)) return std::nullopt;
    const aabb_of<Point> valid = intersection(corners, everywhere<scalar_of<Point>, dimensions_of<Point>>);
    return all_at_most(valid.lower, valid.upper) != 0 ? std::optional(valid) : std::nullopt;
}

/// So may its radius.
template <point Point>
VICINITY_INLINE bool can_search_by(const sphere<Point>& shape) {
    return is_in_range(to_vec(shape.center)) && validate_distance(shape.radius) == errc::ok;
}

/// For a box that touches the shape's bounds.
template <point Point, class Shape>
bool may_touch([[maybe_unused]] const Shape& shape, [[maybe_unused]] const aabb_of<Point>& bounds,
               [[maybe_unused]] const aabb_of<Point>& box) {
    if constexpr (needs_plain_form<Shape, Point>) {
        return with_plain_form<Point>(
            shape, [&]<class P>(std::type_identity<P>, const auto& form) { return may_touch<P>(form, bounds, box); });
    } else if constexpr (overlapping_shape<Shape, Point>) {
        return !supports<refinement::overlap, Point>(shape) || shape.overlaps(to_box<Point>(intersection(box, bounds)));
    } else {
        return true;
    }
}

template <point Point, class Shape>
bool query_by_members(const tree_engine_for<Point>& engine, const Shape& shape,
                      const outline<dimensions_of<Point>>* vector_test, const search_scope& scope, hit_sink sink) {
    using engine_type = tree_engine_for<Point>;
    require_tests_for<Point, Shape>([&](body_kind kind) { return run<&engine_type::holds_any>(engine, kind, scope); });

    const aabb_of<Point> bounds = bounds_of<Point>(shape);
    const auto touches_body = [&](const body_for<Point>& each) { return shape_touches<Point>(shape, each); };
    const auto covering = [&](const aabb_of<Point>& box) {
        if constexpr (enclosing_shape<Shape, Point>) {
            if (holds(bounds, box) && shape.encloses(to_box<Point>(box))) return coverage::encloses;
        }
        return may_touch<Point>(shape, bounds, box) ? coverage::touches : coverage::misses;
    };
    return run<&engine_type::query_shape>(
        engine, shape_request<scalar_of<Point>, dimensions_of<Point>>{bounds, touches_body, covering, vector_test},
        scope, sink);
}

template <point Point, class Shape>
bool query_by_other_shape(const tree_engine_for<Point>& engine, const Shape& shape, const search_scope& scope,
                          hit_sink sink) {
    if (validate_shape<Point>(shape) != errc::ok) return true;
    const auto made = outline_maker<Shape>::template make<dimensions_of<Point>>(shape);
    const outline<dimensions_of<Point>>* const vector_test = made ? &*made : nullptr;
    if constexpr (needs_plain_form<Shape, Point>) {
        return query_by_members<plain_point_of<Point>>(engine, plain_form<Shape>::of(shape), vector_test, scope, sink);
    } else {
        return query_by_members<Point>(engine, shape, vector_test, scope, sink);
    }
}

template <point Point, class Shape>
VICINITY_INLINE bool query_tree(const tree_engine_for<Point>& engine, const Shape& shape, const search_scope& scope,
                                hit_sink sink) {
    using engine_type = tree_engine_for<Point>;
    if constexpr (std::same_as<Shape, sphere<Point>>) {
        return !can_search_by(shape) ||
               run<&engine_type::query_near>(engine, body_of(to_vec(shape.center)), opaque(shape.radius), scope, sink);
    } else if constexpr (std::same_as<Shape, box<Point>>) {
        const std::optional<aabb_of<Point>> area = searched_part_of(shape);
        return !area || run<&engine_type::query_box>(engine, *area, scope, sink);
    } else if constexpr (holds_alternatives<Shape>) {
        return !shape.validate() ||
               shape.visit([&](const auto& held) { return query_tree<Point>(engine, held, scope, sink); });
    } else {
        return query_by_other_shape<Point>(engine, shape, scope, sink);
    }
}

template <point Point, class Shape>
bool for_each_leaf_in(const tree_engine_for<Point>& engine, const Shape& shape, space_id space,
                      function_ref<bool(const leaf_summary<scalar_of<Point>, dimensions_of<Point>>&)> sink) {
    std::optional<aabb_of<Point>> bounds;
    if constexpr (std::same_as<Shape, box<Point>>) {
        bounds = searched_part_of(shape);
    } else if constexpr (std::same_as<Shape, sphere<Point>>) {
        if (can_search_by(shape)) bounds = bounds_of<Point>(shape);
    } else {
        if (validate_shape<Point>(shape) == errc::ok) bounds = bounds_of<Point>(shape);
    }
    const auto is_touched = [&](const aabb_of<Point>& cell) { return may_touch<Point>(shape, *bounds, cell); };
    return !bounds || run<&tree_engine_for<Point>::for_each_leaf>(engine, *bounds, is_touched, space, sink);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
