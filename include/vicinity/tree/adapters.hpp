// Puts the user's ranges and shapes to the tree's engine.
#pragma once

#include <vicinity/core/undo_guard.hpp>
#include <vicinity/geometry/algorithms/shape_test.hpp>
#include <vicinity/join/concepts.hpp>
#include <vicinity/tree/storage/state.hpp>

namespace vicinity {

/// Gives a point or a `primitive_shape` for each element of a range.
template <class PlaceOf, class Range, class Point>
concept entity_projection =
    place_projection<PlaceOf, Range, Point> || projection<PlaceOf, Range, capsule<Point>> ||
    projection<PlaceOf, Range, oriented_box<Point>> || projection<PlaceOf, Range, triangle<Point>>;

}  // namespace vicinity

namespace vicinity::detail::inline VICINITY_ISA {

// Edits

/// What the engine takes for an element: a `body`, or a `primitive` for the shapes that are not bodies.
template <point Point, class Range, class PlaceOf>
VICINITY_INLINE auto projected_entity(PlaceOf& place_of, element_of<Range> element) {
    if constexpr (place_projection<PlaceOf, Range, Point>) {
        return projected_body<Point, Range>(place_of, std::forward<decltype(element)>(element));
    } else {
        using shape = std::conditional_t<
            projection<PlaceOf, Range, capsule<Point>>, capsule<Point>,
            std::conditional_t<projection<PlaceOf, Range, triangle<Point>>, triangle<Point>, oriented_box<Point>>>;
        return primitive_of(static_cast<const shape&>(project(place_of, std::forward<decltype(element)>(element))));
    }
}

/// A box of integers with an odd side has its center between two of them, and `position` reports one of the two. A move
/// keeps the center that far from the point that it is given, so the corners stay integers, and the size is kept.
template <point Point>
vec_of<Point> box_center_for(const vec_of<Point>& old_center, const vec_of<Point>& position) {
    const auto reported = [](const vec_of<Point>& center) { return to_vec(to_point<Point>(center)); };
    const vec_of<Point> excess = old_center - reported(old_center);
    if (excess == vec_of<Point>{} || !is_in_range(position)) return position;
    // A user's `make` may round the other way on the other side of zero.
    const vec_of<Point> seen = reported(position + excess);
    return per_axis<dimensions_of<Point>>(
        [&](std::size_t a) { return seen[a] == position[a] ? position[a] + excess[a] : position[a] - excess[a]; });
}

/// Where the center of an entity goes if it is moved to `position`. The handle may be stale.
template <point Point>
VICINITY_INLINE vec_of<Point> center_for([[maybe_unused]] const tree_engine_for<Point>& engine,
                                         [[maybe_unused]] entity_handle entity, const vec_of<Point>& position) {
    if constexpr (may_round<Point>) {
        if (engine.forest_of(body_kind::box).size() != 0 && engine.entities().contains(entity) &&
            engine.kind_of(entity.index()) == body_kind::box) {
            return box_center_for<Point>(engine.center_of(entity.index()), position);
        }
    }
    return position;
}

/// What a bulk move makes of element `i`.
template <point Point, class Range, class PlaceOf>
VICINITY_INLINE auto destinations_of(const tree_engine_for<Point>& engine, slice<const entity_handle> entities,
                                     Range& range, PlaceOf& place_of) {
    return [&, entities, first = first_of(range)](std::size_t i) VICINITY_INLINE_LAMBDA {
        const auto place = projected_body<Point, Range>(place_of, first[static_cast<std::ptrdiff_t>(i)]);
        constexpr bool may_shift = may_round<Point> && projection<PlaceOf, Range, Point>;
        return may_shift ? body_of(center_for<Point>(engine, entities[i], place.core.lower)) : place;
    };
}

/// All or nothing. Afterward the engine has the index that each element got.
template <point Point, class Value, class Range, class PlaceOf, class ValueOf>
batch_report insert_range(tree_state<Point, Value>& tree, Range& range, PlaceOf& place_of, ValueOf& value_of,
                          const entity_options& options) {
    using engine = tree_engine_for<Point>;
    constexpr body_kind kind =
        projection<PlaceOf, Range, Point>
            ? body_kind::point
            : (projection<PlaceOf, Range, sphere<Point>> && !projection<PlaceOf, Range, box<Point>> ? body_kind::sphere
                                                                                                    : body_kind::box);
    const std::size_t count = size_of(range);
    tree.values.reserve(lesser(tree.engine.entities().size() + count, value_store<Value>::size_limit));
    run<&engine::start_batch>(tree.engine, count, kind);
    undo_guard guard([&] {
        for (const std::uint32_t entity : tree.engine.batch_entities()) tree.values.erase(entity);
        run<&engine::cancel_batch>(tree.engine);
    });
    batch_report report;
    for (std::size_t i = 0; i < count; ++i) {
        const auto shape = projected_entity<Point, Range>(place_of, element_at(range, i));
        if (const errc error = tree.is_full() ? errc::limit_reached : shape.validate(); error != errc::ok) {
            note_skipped(report, i, error);
            tree.engine.skip();
            continue;
        }
        const std::uint32_t index = tree.engine.next_index();
        tree.values.emplace(index, Value(project(value_of, element_at(range, i))));
        tree.engine.record_birth(index, birthmark_of(shape, options, tree.values[index]));
        tree.engine.stage(shape);
    }
    run<&engine::insert_batch>(tree.engine, kind, options);
    guard.dismiss();
    report.accepted = count - report.skipped;
    return report;
}

/// In a tree that has only points. They go to the engine some at a time, so they need no scratch.
template <scalar S, std::size_t N, class BodyAt>
batch_report move_points(tree_engine<S, N>& engine, slice<const entity_handle> entities, const BodyAt& body_at) {
    constexpr std::size_t at_a_time = 256;
    batch_report report;
    for (std::size_t start = 0; start < entities.size(); start += at_a_time) {
        vec<S, N> positions[at_a_time];
        const std::size_t count = lesser(at_a_time, entities.size() - start);
        for (std::size_t i = 0; i < count; ++i) positions[i] = body_at(start + i).core.lower;
        run<&tree_engine<S, N>::move_points>(engine, entities, start, slice<const vec<S, N>>(positions, count), report);
    }
    report.accepted = entities.size() - report.skipped;
    return report;
}

/// Boxes and spheres go all at once, since the nodes' bounds are fitted at the end. Tasks only gather the places: any
/// move may divide a leaf, so the order of the moves decides the tree's shape.
template <point Point, class Range, class PlaceOf, class Executor>
    requires place_projection<PlaceOf, Range, Point>
batch_report move_range(tree_engine_for<Point>& engine, slice<const entity_handle> entities, Range& range,
                        PlaceOf& place_of, [[maybe_unused]] Executor& execute) {
    const auto body_at = destinations_of<Point, Range>(engine, entities, range, place_of);
    const bool has_only_points = projection<PlaceOf, Range, Point> && engine.has_only_points();
    if (has_only_points && is_serial<Executor>) return move_points(engine, entities, body_at);

    body_for<Point>* const bodies = engine.room_for_moves(entities.size());
    const auto gather = [&](std::size_t first, std::size_t end) {
        for (std::size_t i = first; i < end; ++i) bodies[i] = body_at(i);
    };
    if constexpr (is_serial<Executor>) {
        gather(0, entities.size());
    } else {
        const task_split split(entities.size(), 4096);
        executor_ref(execute).run(split.tasks,
                                  [&](std::size_t task) { gather(split.start(task), split.start(task + 1)); });
        if (has_only_points) return move_points(engine, entities, [bodies](std::size_t i) { return bodies[i]; });
    }
    return run<&tree_engine_for<Point>::move_bodies>(engine, entities);
}

template <point Point, class Range, class PlaceOf, class Executor>
    requires(!place_projection<PlaceOf, Range, Point>)
batch_report move_range(tree_engine_for<Point>& engine, slice<const entity_handle> entities, Range& range,
                        PlaceOf& place_of, Executor& /*execute*/) {
    batch_report report;
    for (std::size_t i = 0; i < entities.size(); ++i) {
        const auto shape = projected_entity<Point, Range>(place_of, element_at(range, i));
        const errc error = engine.entities().contains(entities[i])
                               ? run<&tree_engine_for<Point>::reshape_as>(engine, entities[i].index(), shape)
                               : errc::stale_handle;
        if (error != errc::ok) note_skipped(report, i, error);
    }
    report.accepted = entities.size() - report.skipped;
    return report;
}

// Queries

/// Empty for a bad box, which finds nothing. A query's box may be as large as it likes.
template <point Point>
VICINITY_INLINE std::optional<aabb_of<Point>> searched_part_of(const box<Point>& shape) {
    const aabb_of<Point> corners = to_aabb(shape);
    if (!is_finite(corners.lower) || !is_finite(corners.upper)) return std::nullopt;
    const aabb_of<Point> valid = intersection(corners, everywhere<scalar_of<Point>, dimensions_of<Point>>);
    return all_at_most(valid.lower, valid.upper) != 0 ? std::optional(valid) : std::nullopt;
}

/// A query's radius may be as large as it likes too.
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
bool query_by_members(const tree_engine_for<Point>& engine, const Shape& shape, const cull_test_for<Point>* lane_test,
                      const search_scope& scope, hit_sink sink) {
    using engine_type = tree_engine_for<Point>;
    require_tests_for<Point, Shape>([&](body_kind kind) { return run<&engine_type::holds_any>(engine, kind, scope); });

    const aabb_of<Point> bounds = bounds_of<Point>(shape);
    const auto touches_body = [&](const body_for<Point>& each) { return shape_touches<Point>(shape, each); };
    const auto touches_shape = [&](const shape_proxy<dimensions_of<Point>>& each) {
        return touches_proxy<Point>(shape, each);
    };
    const auto covering = [&](const aabb_of<Point>& box) {
        if constexpr (enclosing_shape<Shape, Point>) {
            if (holds(bounds, box) && shape.encloses(to_box<Point>(box))) return coverage::encloses;
        }
        return may_touch<Point>(shape, bounds, box) ? coverage::touches : coverage::misses;
    };
    return run<&engine_type::query_shape>(
        engine,
        shape_request<scalar_of<Point>, dimensions_of<Point>>{bounds, touches_body, touches_shape, covering, lane_test},
        scope, sink);
}

template <point Point, class Shape>
bool query_by_other_shape(const tree_engine_for<Point>& engine, const Shape& shape, const search_scope& scope,
                          hit_sink sink) {
    if (validate_shape<Point>(shape) != errc::ok) return true;
    std::optional<cull_test_for<Point>> made;
    if constexpr (requires { shape_traits<Shape>::lane_test(shape); }) made = shape_traits<Shape>::lane_test(shape);
    const cull_test_for<Point>* const lane_test = made ? &*made : nullptr;
    if constexpr (needs_plain_form<Shape, Point>) {
        return query_by_members<plain_point_of<Point>>(engine, plain_form_of(shape), lane_test, scope, sink);
    } else {
        return query_by_members<Point>(engine, shape, lane_test, scope, sink);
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
