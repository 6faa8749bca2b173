// The bodies of the calls that change an interest manager.
#pragma once

#include <vicinity/interest/interest_manager.hpp>

namespace vicinity {

template <point Point, std::copy_constructible Value>
template <point_like<Point> Position>
VICINITY_INLINE result<entity_handle> interest_manager<Point, Value>::insert(const Position& position, Value value,
                                                                             const entity_options_type& options) {
    return insert_place(detail::point_from<Point>(position), std::move(value), options);
}

template <point Point, std::copy_constructible Value>
template <box_or_sphere<Point> Body>
VICINITY_INLINE result<entity_handle> interest_manager<Point, Value>::insert(const Body& body, Value value,
                                                                             const entity_options_type& options) {
    return insert_place(body, std::move(value), options);
}

template <point Point, std::copy_constructible Value>
template <indexable_range Range, class PlaceOf, std::invocable<detail::element_of<Range>> ValueOf,
          sink<entity_handle> Handles>
    requires place_projection<PlaceOf, Range, Point>
VICINITY_INLINE batch_report interest_manager<Point, Value>::insert_all(Range&& range, PlaceOf place_of,
                                                                        ValueOf value_of, Handles&& handles,
                                                                        const entity_options_type& options) {
    const std::size_t count = detail::size_of(range);
    const errc error = count > most_entities ? errc::limit_reached : detail::validate_distance(options.reach);
    if (count != 0 && error != errc::ok) return {.skipped = count, .error = error};
    detail::reserve_in(handles, count);
    state_.changes.note();
    detail::run<&engine::provide_for>(state_.engine, tree_engine().entities().slot_count() + count);
    detail::undo_guard on_failure([&] { state_.engine.note_all_reshaped(); });
    const batch_report report = state_.tree.insert_all(range, std::move(place_of), std::move(value_of),
                                                       detail::ignore_handles{}, {options.layers, options.space});
    on_failure.dismiss();
    detail::run<&engine::adopt>(state_.engine, tree_to_edit(), tree_engine().batch_entities(), options);
    const detail::outlet out(handles, state_.changes);
    for (const std::uint32_t index : tree_engine().batch_entities()) {
        if (!out(index == detail::none ? entity_handle{} : tree_engine().entities().handle_of(index))) break;
    }
    return report;
}

template <point Point, std::copy_constructible Value>
template <point_like<Point> Position>
VICINITY_INLINE result<void> interest_manager<Point, Value>::move(entity_handle entity, const Position& position) {
    if (!contains(entity)) return errc::stale_handle;
    state_.changes.note();
    return state_.engine.move(tree_to_edit(), entity.index(),
                              detail::center_for<Point>(tree_engine(), entity, detail::to_vec<Point>(position)));
}

template <point Point, std::copy_constructible Value>
template <box_or_sphere<Point> Body>
VICINITY_INLINE result<void> interest_manager<Point, Value>::move(entity_handle entity, const Body& body) {
    return transfer(entity, contains(entity) ? space(entity) : 0, body);
}

template <point Point, std::copy_constructible Value>
template <indexable_range Range, class Projection, executor Executor>
    requires place_projection<Projection, Range, Point>
VICINITY_INLINE batch_report interest_manager<Point, Value>::move_all(std::span<const entity_handle> entities,
                                                                      Range&& range, Projection position_of,
                                                                      [[maybe_unused]] Executor&& execute) {
    if (entities.size() != detail::size_of(range)) return {.skipped = entities.size(), .error = errc::size_mismatch};
    if (entities.size() > count_limit) return {.skipped = entities.size(), .error = errc::limit_reached};
    state_.changes.note();
    const auto body_at = detail::destinations_of<Point, Range>(tree_engine(), entities, range, position_of);
    if constexpr (projection<Projection, Range, Point>) {
        const auto read = [&](std::size_t first, detail::slice<detail::vec_of<Point>> positions) {
            for (auto& position : positions) position = body_at(first++).core.lower;
        };
        return detail::run<&engine::move_all>(state_.engine, tree_to_edit(), entities, read,
                                              detail::executor_ref(execute));
    } else {
        batch_report report;
        for (std::size_t i = 0; i < entities.size(); ++i) {
            const errc error = contains(entities[i])
                                   ? detail::run<&engine::place>(state_.engine, tree_to_edit(), entities[i].index(),
                                                                 space(entities[i]), body_at(i))
                                   : errc::stale_handle;
            if (error != errc::ok) detail::note_skipped(report, i, error);
        }
        report.accepted = entities.size() - report.skipped;
        return report;
    }
}

template <point Point, std::copy_constructible Value>
template <point_like<Point> Position>
VICINITY_INLINE result<void> interest_manager<Point, Value>::transfer(entity_handle entity, space_id space,
                                                                      const Position& position) {
    return edit(entity, [&] {
        const auto center = detail::center_for<Point>(tree_engine(), entity, detail::to_vec<Point>(position));
        return detail::run<&engine::place>(state_.engine, tree_to_edit(), entity.index(), space,
                                           detail::body_of(center));
    });
}

template <point Point, std::copy_constructible Value>
template <box_or_sphere<Point> Body>
VICINITY_INLINE result<void> interest_manager<Point, Value>::transfer(entity_handle entity, space_id space,
                                                                      const Body& body) {
    return edit(entity, [&] {
        return detail::run<&engine::place>(state_.engine, tree_to_edit(), entity.index(), space, detail::body_of(body));
    });
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::remove(entity_handle entity) {
    return edit(entity, [&] { return detail::run<&engine::remove>(state_.engine, tree_to_edit(), entity.index()); });
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::set_layers(entity_handle entity, layer_mask layers) {
    return edit(entity, [&] {
        return detail::run<&engine::set_layers>(state_.engine, tree_to_edit(), entity.index(), layers);
    });
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::set_reach(entity_handle entity, scalar_type reach) {
    if (const errc error = detail::validate_distance(reach); error != errc::ok) return error;
    return edit(entity, [&] { return detail::run<&engine::set_reach>(state_.engine, entity.index(), reach); });
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::set_priority(entity_handle entity, int priority) {
    return edit(entity, [&] { return detail::run<&engine::set_priority>(state_.engine, entity.index(), priority); });
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<perceiver_handle> interest_manager<Point, Value>::add_perceiver(
    entity_handle entity, const perceiver_options_type& options) {
    if (!contains(entity)) return errc::stale_handle;
    state_.changes.note();
    return detail::run<&engine::add_perceiver>(state_.engine, entity.index(), detail::aabb_of<Point>{}, options);
}

template <point Point, std::copy_constructible Value>
template <perceiver_range<Point> Range>
VICINITY_INLINE result<perceiver_handle> interest_manager<Point, Value>::add_perceiver(const Range& range,
                                                                                       perceiver_options_type options) {
    const detail::fixed_range<Point> fixed(range);
    options.radius = fixed.radius;
    state_.changes.note();
    return detail::run<&engine::add_perceiver>(state_.engine, detail::none, fixed.core, options);
}

template <point Point, std::copy_constructible Value>
template <perceiver_range<Point> Range>
VICINITY_INLINE result<void> interest_manager<Point, Value>::move(perceiver_handle perceiver, const Range& range) {
    return transfer(perceiver, contains(perceiver) ? space(perceiver) : 0, range);
}

template <point Point, std::copy_constructible Value>
template <perceiver_range<Point> Range>
VICINITY_INLINE result<void> interest_manager<Point, Value>::transfer(perceiver_handle perceiver, space_id space,
                                                                      const Range& range) {
    const detail::fixed_range<Point> fixed(range);
    return edit(perceiver, [&] {
        return detail::run<&engine::place_perceiver>(state_.engine, index_of(perceiver), space, fixed.core,
                                                     fixed.radius);
    });
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::follow(perceiver_handle perceiver, entity_handle entity) {
    if (!contains(entity)) return errc::stale_handle;
    return edit(perceiver,
                [&] { return detail::run<&engine::follow>(state_.engine, index_of(perceiver), entity.index()); });
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::remove(perceiver_handle perceiver) {
    return edit(perceiver, [&] { return detail::run<&engine::remove_perceiver>(state_.engine, index_of(perceiver)); });
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::set_options(perceiver_handle perceiver,
                                                                         perceiver_options_type options) {
    return edit(perceiver, [&] {
        const auto& eye = record(perceiver);
        options.tag = eye.options.tag;
        options.space = eye.options.space;
        if (eye.entity == detail::none) options.radius = eye.options.radius;
        return detail::run<&engine::set_options>(state_.engine, index_of(perceiver), options);
    });
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::set_radius(perceiver_handle perceiver,
                                                                        scalar_type radius) {
    return set_option(perceiver, &perceiver_options_type::radius, radius);
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::set_margin(perceiver_handle perceiver,
                                                                        scalar_type margin) {
    return set_option(perceiver, &perceiver_options_type::margin, margin);
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::set_layers(perceiver_handle perceiver, layer_mask layers) {
    return set_option(perceiver, &perceiver_options_type::layers, layers);
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::pin(perceiver_handle perceiver, entity_handle entity) {
    return change_pin(perceiver, entity, detail::plain_pin, 0);
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::unpin(perceiver_handle perceiver, entity_handle entity) {
    return change_pin(perceiver, entity, 0, detail::plain_pin);
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::pin(perceiver_handle perceiver, entity_handle entity,
                                                                 pin_mask reasons) {
    return change_pin(perceiver, entity, reasons, 0);
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::unpin(perceiver_handle perceiver, entity_handle entity,
                                                                   pin_mask reasons) {
    return change_pin(perceiver, entity, 0, reasons);
}

template <point Point, std::copy_constructible Value>
template <class Rule>
    requires std::predicate<const Rule&, const perceiver_info<Value>&, const tree_entry<Point, Value>&>
VICINITY_INLINE void interest_manager<Point, Value>::set_rule(Rule rule) {
    refresh_all();
    state_.rule = detail::visibility_rule<Point, Value>(rule);
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE void interest_manager<Point, Value>::clear_rule() {
    refresh_all();
    state_.rule = {};
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::refresh(entity_handle entity) {
    return edit(entity, [&] { return state_.engine.refresh_entity(entity.index()); });
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::refresh(perceiver_handle perceiver) {
    return edit(perceiver, [&] { return state_.engine.refresh_perceiver(index_of(perceiver)); });
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE void interest_manager<Point, Value>::refresh_all() {
    state_.changes.note();
    detail::run<&engine::refresh_all>(state_.engine);
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE void interest_manager<Point, Value>::clear() noexcept {
    state_.changes.note();
    detail::run<&engine::clear>(state_.engine, tree_to_edit());
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::reserve(std::size_t entities, std::size_t perceivers) {
    if (entities > most_entities || perceivers > most_perceivers) return errc::limit_reached;
    if (const result<void> outcome = state_.tree.reserve(entities); !outcome) return outcome;
    state_.changes.note();
    detail::run<&engine::reserve>(state_.engine, entities, perceivers);
    return {};
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE void interest_manager<Point, Value>::shrink_to_fit() {
    state_.changes.note();
    state_.tree.shrink_to_fit();
    detail::run<&engine::shrink_to_fit>(state_.engine);
}

template <point Point, std::copy_constructible Value>
template <class Handle, class Edit>
VICINITY_INLINE result<void> interest_manager<Point, Value>::edit(Handle handle, const Edit& apply) {
    if (!contains(handle)) return errc::stale_handle;
    state_.changes.note();
    return detail::outcome_of(apply);
}

template <point Point, std::copy_constructible Value>
template <class Place>
result<entity_handle> interest_manager<Point, Value>::insert_place(const Place& place, Value&& value,
                                                                   const entity_options_type& options) {
    if (const errc error = detail::validate_distance(options.reach); error != errc::ok) return error;
    state_.changes.note();
    detail::run<&engine::provide_for>(state_.engine, tree_engine().entities().slot_count() + std::size_t{1});
    detail::undo_guard on_failure([&] { state_.engine.note_all_reshaped(); });
    const result<entity_handle> entity = state_.tree.insert(place, std::move(value), {options.layers, options.space});
    on_failure.dismiss();
    const std::uint32_t index = entity ? entity->index() : detail::none;
    detail::run<&engine::adopt>(state_.engine, tree_to_edit(), detail::slice<const std::uint32_t>(&index, 1), options);
    return entity;
}

template <point Point, std::copy_constructible Value>
template <class T>
VICINITY_INLINE result<void> interest_manager<Point, Value>::set_option(perceiver_handle perceiver,
                                                                        T perceiver_options_type::* member, T value) {
    return edit(perceiver, [&] {
        perceiver_options_type changed = record(perceiver).options;
        changed.*member = value;
        return detail::run<&engine::set_options>(state_.engine, index_of(perceiver), changed);
    });
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> interest_manager<Point, Value>::change_pin(perceiver_handle perceiver,
                                                                        entity_handle entity, std::uint64_t added,
                                                                        std::uint64_t released) {
    if (!contains(entity)) return errc::stale_handle;
    return edit(perceiver, [&] {
        return detail::run<&engine::change_pin>(state_.engine, index_of(perceiver), entity.index(), added, released);
    });
}

}  // namespace vicinity
