// The bodies of the calls that change a tree.
#pragma once

#include <vicinity/tree/spatial_tree.hpp>

namespace vicinity {

namespace detail::inline VICINITY_ISA {

/// Which of a point, a box and a sphere a projection gives.
template <class Point, class Range, class PlaceOf>
using place_type =
    std::conditional_t<projection<PlaceOf, Range, Point>, Point,
                       std::conditional_t<projection<PlaceOf, Range, box<Point>>, box<Point>, sphere<Point>>>;

template <point Point, class Range, class PlaceOf>
VICINITY_INLINE body_for<Point> projected_body(PlaceOf& place_of, element_of<Range> element) {
    using place = place_type<Point, Range, PlaceOf>;
    if constexpr (std::same_as<place, Point>) {
        return body_of(to_vec<Point>(project(place_of, std::forward<decltype(element)>(element))));
    } else {
        return body_of(static_cast<const place&>(project(place_of, std::forward<decltype(element)>(element))));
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
    using place = place_type<Point, Range, PlaceOf>;
    constexpr body_kind kind = std::same_as<place, Point>
                                   ? body_kind::point
                                   : (std::same_as<place, box<Point>> ? body_kind::box : body_kind::sphere);
    const std::size_t count = size_of(range);
    tree.values.reserve(lesser(tree.engine.entities().size() + count, value_store<Value>::size_limit));
    run<&engine::start_batch>(tree.engine, count, kind);
    undo_guard guard([&] {
        for (const std::uint32_t entity : tree.engine.batch_entities()) tree.values.erase(entity);
        run<&engine::cancel_batch>(tree.engine);
    });
    batch_report report;
    for (std::size_t i = 0; i < count; ++i) {
        const body_for<Point> shape = projected_body<Point, Range>(place_of, element_at(range, i));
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

/// Points go to the engine some at a time. Other bodies go all at once, since the nodes' bounds are fitted at the end.
template <point Point, class Range, class PlaceOf>
batch_report move_range(tree_engine_for<Point>& engine, slice<const entity_handle> entities, Range& range,
                        PlaceOf& place_of) {
    const auto body_at = destinations_of<Point, Range>(engine, entities, range, place_of);
    if (!std::same_as<place_type<Point, Range, PlaceOf>, Point> || !engine.has_only_points()) {
        body_for<Point>* const bodies = engine.room_for_moves(entities.size());
        for (std::size_t i = 0, count = entities.size(); i < count; ++i) bodies[i] = body_at(i);
        return run<&tree_engine_for<Point>::move_bodies>(engine, entities);
    }
    constexpr std::size_t at_a_time = 256;
    batch_report report;
    for (std::size_t start = 0; start < entities.size(); start += at_a_time) {
        vec_of<Point> positions[at_a_time];
        const std::size_t count = lesser(at_a_time, entities.size() - start);
        for (std::size_t i = 0; i < count; ++i) positions[i] = body_at(start + i).core.lower;
        run<&tree_engine_for<Point>::move_points>(engine, entities, start, slice<const vec_of<Point>>(positions, count),
                                                  report);
    }
    report.accepted = entities.size() - report.skipped;
    return report;
}

}  // namespace detail::inline VICINITY_ISA

template <point Point, std::move_constructible Value>
VICINITY_INLINE result<entity_handle> spatial_tree<Point, Value>::insert_body(const any_body& shape, Value&& value,
                                                                              const entity_options& options) {
    if (const errc error = shape.validate(); error != errc::ok) return error;
    if (state_.is_full()) return errc::limit_reached;
    state_.changes.note();
    const std::uint32_t index = state_.engine.next_index();
    state_.engine.record_birth(index, detail::birthmark_of(shape, options, value));
    state_.values.emplace(index, std::move(value));
    detail::undo_guard guard([&] { state_.values.erase(index); });
    const entity_handle added =
        shape.kind == detail::body_kind::point && options.space == 0
            ? detail::run<&engine::insert_point>(state_.engine, shape.core.lower, options.layers)
            : detail::run<&engine::insert>(state_.engine, shape, options);
    guard.dismiss();
    return added;
}

template <point Point, std::move_constructible Value>
template <class Edit>
VICINITY_INLINE result<void> spatial_tree<Point, Value>::edit(entity_handle entity, const Edit& apply) {
    if (!contains(entity)) return errc::stale_handle;
    state_.changes.note();
    return detail::outcome_of(apply);
}

template <point Point, std::move_constructible Value>
template <point_like<Point> Position>
VICINITY_INLINE result<entity_handle> spatial_tree<Point, Value>::insert(const Position& position, Value value,
                                                                         const entity_options& options) {
    return insert_body(detail::body_of(detail::to_vec<Point>(position)), std::move(value), options);
}

template <point Point, std::move_constructible Value>
template <box_or_sphere<Point> Body>
VICINITY_INLINE result<entity_handle> spatial_tree<Point, Value>::insert(const Body& body, Value value,
                                                                         const entity_options& options) {
    return insert_body(detail::body_of(body), std::move(value), options);
}

template <point Point, std::move_constructible Value>
template <point_like<Point> Position>
VICINITY_INLINE result<void> spatial_tree<Point, Value>::move(entity_handle entity, const Position& position) {
    if (!contains(entity)) return errc::stale_handle;
    state_.changes.note();
    return state_.engine.move(entity.index(),
                              detail::center_for<Point>(state_.engine, entity, detail::to_vec<Point>(position)));
}

template <point Point, std::move_constructible Value>
template <box_or_sphere<Point> Body>
VICINITY_INLINE result<void> spatial_tree<Point, Value>::move(entity_handle entity, const Body& body) {
    if (!contains(entity)) return errc::stale_handle;
    state_.changes.note();
    return detail::run<&engine::reshape>(state_.engine, entity.index(), detail::body_of(body));
}

template <point Point, std::move_constructible Value>
template <point_like<Point> Position>
VICINITY_INLINE result<void> spatial_tree<Point, Value>::transfer(entity_handle entity, space_id space,
                                                                  const Position& position) {
    return edit(entity, [&] {
        const auto center = detail::center_for<Point>(state_.engine, entity, detail::to_vec<Point>(position));
        return detail::run<&engine::transfer>(state_.engine, entity.index(), space, detail::body_of(center));
    });
}

template <point Point, std::move_constructible Value>
template <box_or_sphere<Point> Body>
VICINITY_INLINE result<void> spatial_tree<Point, Value>::transfer(entity_handle entity, space_id space,
                                                                  const Body& body) {
    return edit(entity, [&] {
        return detail::run<&engine::transfer>(state_.engine, entity.index(), space, detail::body_of(body));
    });
}

template <point Point, std::move_constructible Value>
VICINITY_INLINE result<void> spatial_tree<Point, Value>::remove(entity_handle entity) noexcept {
    return edit(entity, [&] {
        detail::run<&engine::retire>(state_.engine, entity.index());
        state_.values.erase(entity.index());
        state_.engine.release(entity.index());
    });
}

template <point Point, std::move_constructible Value>
VICINITY_INLINE result<void> spatial_tree<Point, Value>::set_layers(entity_handle entity, layer_mask layers) {
    return edit(entity, [&] { detail::run<&engine::set_layers>(state_.engine, entity.index(), layers); });
}

template <point Point, std::move_constructible Value>
template <indexable_range Range, class PlaceOf, std::invocable<detail::element_of<Range>> ValueOf,
          sink<entity_handle> Handles>
    requires place_projection<PlaceOf, Range, Point>
VICINITY_INLINE batch_report spatial_tree<Point, Value>::insert_all(Range&& range, PlaceOf place_of, ValueOf value_of,
                                                                    Handles&& handles, const entity_options& options) {
    const std::size_t count = detail::size_of(range);
    if (count > detail::lesser(detail::value_store<Value>::size_limit, detail::count_limit_for(sizeof(any_body)))) {
        return {.skipped = count, .error = errc::limit_reached};
    }
    detail::reserve_in(handles, count);
    state_.changes.note();
    const batch_report report = detail::insert_range<Point, Value>(state_, range, place_of, value_of, options);
    const detail::outlet out(handles, state_.changes);
    for (const std::uint32_t index : state_.engine.batch_entities()) {
        if (!out(index == detail::none ? entity_handle{} : entities().handle_of(index))) break;
    }
    return report;
}

template <point Point, std::move_constructible Value>
template <indexable_range Range, class PlaceOf>
    requires place_projection<PlaceOf, Range, Point>
VICINITY_INLINE batch_report spatial_tree<Point, Value>::move_all(std::span<const entity_handle> entities,
                                                                  Range&& range, PlaceOf place_of) {
    if (entities.size() != detail::size_of(range)) return {.skipped = entities.size(), .error = errc::size_mismatch};
    state_.changes.note();
    return detail::move_range<Point>(state_.engine, entities, range, place_of);
}

template <point Point, std::move_constructible Value>
template <std::predicate<const tree_entry<Point, Value>&> Predicate>
VICINITY_INLINE std::size_t spatial_tree<Point, Value>::remove_if(Predicate doomed) {
    const std::size_t before = size();
    for (const entry each : *this) {
        const detail::change_watch watch(state_.changes);
        if (watch.guarded(doomed)(each)) remove(each.handle());
    }
    return before - size();
}

template <point Point, std::move_constructible Value>
VICINITY_INLINE void spatial_tree<Point, Value>::clear() noexcept {
    state_.changes.note();
    state_.values.clear();
    detail::run<&engine::clear>(state_.engine);
}

template <point Point, std::move_constructible Value>
VICINITY_INLINE result<void> spatial_tree<Point, Value>::reserve(std::size_t count) {
    if (count > detail::lesser(detail::value_store<Value>::size_limit, engine::most_to_reserve))
        return errc::limit_reached;
    state_.changes.note();
    state_.values.reserve(count);
    detail::run<&engine::reserve>(state_.engine, count);
    return {};
}

template <point Point, std::move_constructible Value>
VICINITY_INLINE void spatial_tree<Point, Value>::shrink_to_fit() {
    state_.changes.note();
    detail::run<&engine::compact>(state_.engine);
    detail::shrink_buffers(state_);
}

}  // namespace vicinity
