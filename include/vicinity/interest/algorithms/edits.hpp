// The interest engine's edits. Whatever can fail comes first, and taking note of a change cannot.
#pragma once

#include <vicinity/containers/whole_value.hpp>
#include <vicinity/interest/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

// Entities

template <scalar S, std::size_t N>
void interest_engine<S, N>::provide_for(std::size_t slot_count) {
    store_.entities.changes.provide_for(slot_count);
    store_.entities.centers.extend(slot_count, {});
    store_.entities.priorities.extend(slot_count, 0);
    store_.entities.traits.extend(slot_count, {});
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::adopt(tree& in, slice<const std::uint32_t> entities,
                                  const interest_entity_options<S>& options) noexcept {
    entity_store<S, N>& own = store_.entities;
    for (const std::uint32_t entity : entities) {
        if (entity == none) continue;
        own.traits[entity] = {options.space, options.reach, options.layers};
        own.priorities[entity] = options.priority;
        own.with_priority += options.priority != 0 ? 1 : 0;
        own.changes.note(entity, was_added | was_displaced);
        note_body(in, entity);
    }
    note_reshaped(in);
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::note_body(const tree& in, std::uint32_t entity) noexcept {
    const body<S, N> shape = body_in(in, entity);
    entity_store<S, N>& own = store_.entities;
    own.centers[entity] = shape.center();
    own.traits[entity].kind = shape.kind;
    own.largest_radius = greater(own.largest_radius, shape.radius);
    own.has_had_bodies = own.has_had_bodies || shape.kind != body_kind::point;
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE void interest_engine<S, N>::note_reshaped(tree& in) noexcept {
    entity_store<S, N>& own = store_.entities;
    in.take_reshaped_areas([&](const reshaped_area<S, N>& area) {
        if (store_.perceivers.chunk_watchers == 0) return;
        if (own.reshaped.size() == own.reshaped.capacity()) {
            own.is_all_reshaped = true;
        } else {
            own.reshaped.push_back(area);
        }
    });
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE errc interest_engine<S, N>::place(tree& in, std::uint32_t entity, space_id space,
                                                    const body<S, N>& to) {
    if (const errc error = validate_body(to); error != errc::ok) return error;
    entity_traits<S>& traits = store_.entities.traits[entity];
    const body<S, N> before = body_in(in, entity);
    undo_guard on_failure([&] { note_all_reshaped(); });
    const errc error = space != traits.space         ? run<&tree::transfer>(in, entity, space, to)
                       : to.kind == body_kind::point ? in.move(entity, to.core.lower)
                                                     : run<&tree::reshape>(in, entity, to);
    on_failure.dismiss();
    if (error != errc::ok) return error;

    note_body(in, entity);
    note_reshaped(in);
    const body<S, N> after = body_in(in, entity);
    dirty_set& changes = store_.entities.changes;
    if (after.core != before.core || after.radius != before.radius) changes.note(entity, was_moved);
    if (after.kind != before.kind) changes.note(entity, was_moved | was_displaced);
    if (std::exchange(traits.space, space) != space) changes.note(entity, was_transferred | was_displaced);
    return errc::ok;
}

template <scalar S, std::size_t N>
batch_report interest_engine<S, N>::place_all(tree& in, slice<const entity_handle> handles,
                                              function_ref<body<S, N>(std::size_t)> body_at) {
    batch_report report;
    for (std::size_t i = 0; i < handles.size(); ++i) {
        const std::uint32_t entity = handles[i].index();
        const errc error = in.entities().contains(handles[i])
                               ? place(in, entity, store_.entities.traits[entity].space, body_at(i))
                               : errc::stale_handle;
        if (error != errc::ok) note_skipped(report, i, error);
    }
    report.accepted = handles.size() - report.skipped;
    return report;
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::set_layers(tree& in, std::uint32_t entity, layer_mask layers) {
    run<&tree::set_layers>(in, entity, layers);
    const bool is_same = std::exchange(store_.entities.traits[entity].layers, layers) == layers;
    store_.entities.changes.note(entity, is_same ? was_filtered : was_filtered | was_displaced);
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::set_reach(std::uint32_t entity, S reach) noexcept {
    entity_store<S, N>& own = store_.entities;
    own.traits[entity].reach = reach;
    own.changes.note(entity, was_edited | was_displaced);
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::set_priority(std::uint32_t entity, int priority) noexcept {
    entity_store<S, N>& own = store_.entities;
    own.with_priority += priority != 0 ? 1 : 0;
    const int before = std::exchange(own.priorities[entity], priority);
    own.with_priority -= before != 0 ? 1U : 0U;
    const bool becomes_favored = flag_for_priority(priority) > flag_for_priority(before);
    own.changes.note(entity, becomes_favored ? was_edited | was_displaced : was_edited);
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::remove(tree& in, std::uint32_t entity) noexcept {
    entity_traits<S>& traits = store_.entities.traits[entity];
    while (traits.first_follower != none) remove_perceiver(traits.first_follower);
    set_reach(entity, 0);
    set_priority(entity, 0);
    traits = {};
    run<&tree::retire>(in, entity);
    store_.entities.changes.note(entity, was_removed);
    ++store_.entities.removed;
    note_reshaped(in);
}

// Perceivers

template <scalar S, std::size_t N>
void interest_engine<S, N>::set_followed(perceiver_index index, std::uint32_t entity) noexcept {
    const auto link_of = [&](perceiver_index each) -> auto& { return store_.perceivers[each].among_followers; };
    const std::uint32_t old = std::exchange(store_.perceivers[index].entity, entity);
    if (old != none) unlink_from(store_.entities.traits[old].first_follower, index, link_of);
    if (entity != none) link_first(store_.entities.traits[entity].first_follower, index, link_of);
}

template <scalar S, std::size_t N>
result<perceiver_handle> interest_engine<S, N>::add_perceiver(std::uint32_t entity, const aabb<S, N>& core,
                                                              const perceiver_options<S>& options) {
    perceiver_store<S, N>& all = store_.perceivers;
    if (const errc error = first_error({options.validate().error(), validate_body(body_of(core))}); error != errc::ok) {
        return error;
    }
    if (all.records.is_full()) return errc::limit_reached;
    const perceiver_index index{all.records.prepare()};
    all.changes.provide_for(index + std::size_t{1});
    all.unindexed.provide_for(index + std::size_t{1});
    store_.schedules.provide_for(index + std::size_t{1});

    const perceiver_handle added = all.records.add({options, none, core});
    set_followed(index, entity);
    all.count(all[index], 1);
    all.changes.note(index, was_added | was_displaced);
    store_.schedules.restart(index);
    return added;
}

template <scalar S, std::size_t N>
errc interest_engine<S, N>::place_perceiver(perceiver_index index, space_id space, const aabb<S, N>& core,
                                            S radius) noexcept {
    perceiver_store<S, N>& all = store_.perceivers;
    perceiver_record<S, N>& eye = all[index];
    if (eye.entity != none) return errc::not_fixed;
    if (const errc error = first_error({validate_body(body_of(core)), validate_distance(radius)}); error != errc::ok) {
        return error;
    }
    all.count(eye, -1);
    if (std::exchange(eye.fixed_core, core) != core) all.changes.note(index, was_moved);
    if (std::exchange(eye.options.radius, radius) != radius) all.changes.note(index, was_moved | was_displaced);
    if (std::exchange(eye.options.space, space) != space) all.changes.note(index, was_transferred);
    all.count(eye, 1);
    return errc::ok;
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::follow(perceiver_index index, std::uint32_t entity) noexcept {
    perceiver_store<S, N>& all = store_.perceivers;
    if (all[index].entity == entity) return;
    all.count(all[index], -1);
    set_followed(index, entity);
    all.count(all[index], 1);
    all.changes.note(index, was_edited | was_displaced);
}

template <scalar S, std::size_t N>
errc interest_engine<S, N>::set_options(perceiver_index index, const perceiver_patch<S>& patch) noexcept {
    perceiver_options<S> options = store_.perceivers[index].options;
    patch.radius.apply_to(options.radius);
    patch.margin.apply_to(options.margin);
    patch.layers.apply_to(options.layers);
    patch.mode.apply_to(options.mode);
    patch.cap.apply_to(options.cap);
    patch.budget.apply_to(options.budget);
    patch.chunk_events.apply_to(options.chunk_events);
    patch.load_radius.apply_to(options.load_radius);
    patch.wakes.apply_to(options.wakes);
    patch.budget_by_priority.apply_to(options.budget_by_priority);
    if (const errc error = options.validate().error(); error != errc::ok) return error;
    perceiver_store<S, N>& all = store_.perceivers;
    all.changes.note(index, (options.layers != all[index].options.layers ? was_filtered : was_edited) | was_displaced);
    all.count(all[index], -1);
    all[index].options = options;
    all.count(all[index], 1);
    return errc::ok;
}

template <scalar S, std::size_t N>
errc interest_engine<S, N>::pin(perceiver_index index, std::uint32_t entity, pin_reasons reasons) {
    if (entity == store_.perceivers[index].entity) return errc::own_entity;
    if (reasons == 0) return errc::ok;
    const pin_reasons held = store_.pins.reasons(index, entity);
    store_.pins.set_reasons(index, entity, held | reasons);
    if (held == 0) store_.perceivers.changes.note(index, is_listed);
    return errc::ok;
}

/// A perceiver may have come to follow an entity that it had pinned, and can still release that.
template <scalar S, std::size_t N>
errc interest_engine<S, N>::unpin(perceiver_index index, std::uint32_t entity, pin_reasons reasons) {
    const pin_reasons held = store_.pins.reasons(index, entity);
    if ((held & reasons) == 0) return entity == store_.perceivers[index].entity ? errc::own_entity : errc::ok;
    store_.pins.set_reasons(index, entity, held & ~reasons);
    if ((held & ~reasons) == 0) store_.perceivers.changes.note(index, is_listed);
    return errc::ok;
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::refresh_all() noexcept {
    for (std::uint32_t index = 0; index < store_.perceivers.records.slot_count(); ++index) {
        if (store_.perceivers.records.is_alive(index)) refresh_perceiver(perceiver_index{index});
    }
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::remove_perceiver(perceiver_index index) noexcept {
    perceiver_store<S, N>& all = store_.perceivers;
    all.count(all[index], -1);
    set_followed(index, none);
    all.records.retire(index);
    all.changes.note(index, was_removed);
}

// The whole

/// One by one, since the leaves still need the values.
template <scalar S, std::size_t N>
void interest_engine<S, N>::clear(tree& in) noexcept {
    for (std::uint32_t index = store_.perceivers.records.slot_count(); index-- != 0;) {
        if (store_.perceivers.records.is_alive(index)) remove_perceiver(perceiver_index{index});
    }
    for (std::uint32_t entity = in.entities().slot_count(); entity-- != 0;) {
        if (in.entities().is_alive(entity)) remove(in, entity);
    }
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::reserve(std::size_t entities, std::size_t perceivers) {
    // An insertion provides for one more index than the tree has, not knowing whether it will reuse one.
    store_.entities.changes.provide_for(entities + 1);
    store_.entities.centers.reserve(entities + 1);
    store_.entities.priorities.reserve(entities + 1);
    store_.entities.traits.reserve(entities + 1);
    store_.perceivers.records.reserve(perceivers);
    store_.perceivers.changes.provide_for(perceivers);
    store_.perceivers.unindexed.provide_for(perceivers);
    store_.schedules.provide_for(perceivers);
}

/// The views are copied to new pools, with no gaps.
template <scalar S, std::size_t N>
void interest_engine<S, N>::shrink_to_fit() {
    memory* const resource = store_.wakers.resource();
    perceiver_store<S, N>& all = store_.perceivers;
    relation views(resource);
    scratch<list_ref> lists(resource);
    lists.assign(all.records.slot_count(), {});
    views.reserve_links(store_.views.size(), store_.entities.traits.size());
    // A free record has an empty view, and a removed perceiver keeps its view until the next update.
    for (std::uint32_t index = 0; index < lists.size(); ++index) {
        views.reserve(lists[index], all.records[index].view.size);
        for (const std::uint32_t entity : store_.views.targets(all.records[index].view))
            views.append(index, lists[index], entity);
    }
    store_.views = std::move(views);
    for (std::uint32_t index = 0; index < lists.size(); ++index) all.records[index].view = lists[index];

    store_.cache.validity.holds = false;
    store_.plan.tallied.clear();
    shrink_buffers(store_);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
