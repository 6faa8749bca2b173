// The interest engine's edits. Whatever can fail comes first, and taking note of a change cannot.
#pragma once

#include <vicinity/interest/algorithms/leaf_changes.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

// Entities

/// A point of the entity. The tree's center of a triangle is that of its bounds, which may lie far from it.
template <scalar S, std::size_t N>
vec<S, N> center_within(const tree_engine<S, N>& tree, std::uint32_t entity) noexcept {
    if (!tree.has_shape(entity)) return tree.center_of(entity);
    const primitive<S, N> shape = tree.primitive_of(entity);
    if (shape.kind != primitive_kind::triangle) return tree.center_of(entity);
    const aabb<S, N> bounds = shape.position_bounds();
    return per_axis<N>([&](std::size_t a) {
        return clamped((shape.parts[0][a] + shape.parts[1][a] + shape.parts[2][a]) / 3, bounds.lower[a],
                       bounds.upper[a]);
    });
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::prepare_insertion(const tree& in, std::size_t count, bool are_points, space_id space,
                                              const position* where) {
    const std::size_t slot_count = in.entities().slot_count() + count;
    store_.entities.changes.provide_for(slot_count);
    store_.entities.centers.extend(slot_count, {});
    store_.entities.priorities.extend(slot_count, 0);
    store_.entities.traits.extend(slot_count, {});
    leaf_observer<S, N> leaves(store_, in);
    leaves.before_edit(are_points);
    where != nullptr ? leaves.before_arrival(space, *where) : leaves.before_many_arrivals(space);
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::adopt(const tree& in, slice<const std::uint32_t> entities,
                                  const interest_entity_options<S>& options) noexcept {
    entity_store<S, N>& own = store_.entities;
    for (const std::uint32_t entity : entities) {
        if (entity == none) continue;
        VICINITY_ASSERT(own.traits[entity].first_follower == none && own.priorities[entity] == 0);
        own.traits[entity] = {options.space, options.reach, options.layers};
        own.priorities[entity] = options.priority;
        own.with_priority += options.priority != 0 ? 1 : 0;
        own.changes.note(entity, was_added | has_jumped);
        note_body(in, entity);
    }
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::note_body(const tree& in, std::uint32_t entity) noexcept {
    store_.entities.centers[entity] = center_within(in, entity);
    store_.entities.traits[entity].kind = in.kind_of(entity);
}

template <scalar S, std::size_t N>
errc interest_engine<S, N>::note_placement(const tree& in, std::uint32_t entity, space_id space,
                                           function_ref<errc()> edit) {
    const auto shape_now = [&] { return in.has_shape(entity) ? std::optional(in.primitive_of(entity)) : std::nullopt; };
    const body<S, N> before = in.body_of(entity);
    const std::optional<primitive<S, N>> shape_before = shape_now();
    if (const errc error = edit(); error != errc::ok) return error;
    note_body(in, entity);
    const body<S, N> after = in.body_of(entity);
    dirty_set& changes = store_.entities.changes;
    if (after.core != before.core || after.radius != before.radius || shape_now() != shape_before) {
        changes.note(entity, was_moved);
    }
    if (after.kind != before.kind) changes.note(entity, was_moved | has_jumped);
    if (std::exchange(store_.entities.traits[entity].space, space) != space) {
        changes.note(entity, was_transferred | has_jumped);
    }
    return errc::ok;
}

template <scalar S, std::size_t N>
errc interest_engine<S, N>::place(tree& in, std::uint32_t entity, space_id space, const body<S, N>& to) {
    if (const errc error = validate_body(to); error != errc::ok) return error;
    const entity_traits<S>& traits = store_.entities.traits[entity];
    const auto edit = [&] {
        if (space != traits.space) return run<&tree::transfer>(in, entity, space, to);
        return is_point(to.kind) ? in.move(entity, to.core.lower) : run<&tree::reshape>(in, entity, to);
    };
    return note_placement(in, entity, space, [&] {
        leaf_observer<S, N> leaves(store_, in);
        if (is_point(traits.kind) && is_point(to.kind) && space == traits.space) {
            return leaves.around_move(entity, to.core.lower, edit);
        }
        leaves.before_edit(is_point(to.kind));
        leaves.before_arrival(space, to.core.lower);
        return leaves.around_departure(entity, traits.space, edit);
    });
}

template <scalar S, std::size_t N>
errc interest_engine<S, N>::place_shape(tree& in, std::uint32_t entity, space_id space, const primitive<S, N>& to) {
    return note_placement(in, entity, space, [&] {
        leaf_observer<S, N>(store_, in).before_edit(false);
        return space == store_.entities.traits[entity].space ? run<&tree::reshape_as>(in, entity, to)
                                                             : run<&tree::transfer_shape>(in, entity, space, to);
    });
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::set_layers(tree& in, std::uint32_t entity, layer_mask layers) {
    run<&tree::set_layers>(in, entity, layers);
    const bool is_same = std::exchange(store_.entities.traits[entity].layers, layers) == layers;
    store_.entities.changes.note(entity, is_same ? was_filtered : was_filtered | has_jumped);
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::set_reach(std::uint32_t entity, S reach) noexcept {
    entity_store<S, N>& own = store_.entities;
    own.traits[entity].reach = reach;
    own.changes.note(entity, was_edited | has_jumped);
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::set_priority(std::uint32_t entity, int priority) noexcept {
    entity_store<S, N>& own = store_.entities;
    own.with_priority += priority != 0 ? 1 : 0;
    const int before = std::exchange(own.priorities[entity], priority);
    own.with_priority -= before != 0 ? 1U : 0U;
    const bool gains_flag = flag_for_priority(priority) > flag_for_priority(before);
    own.changes.note(entity, gains_flag ? was_edited | has_jumped : was_edited);
    if (priority > before) ++store_.cache.promotions;
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::remove(tree& in, std::uint32_t entity) noexcept {
    VICINITY_ASSERT(in.entities().is_alive(entity));
    entity_traits<S>& traits = store_.entities.traits[entity];
    while (traits.first_follower != none) remove_perceiver(traits.first_follower);
    store_.entities.with_priority -= std::exchange(store_.entities.priorities[entity], 0) != 0 ? 1U : 0U;
    leaf_observer<S, N> leaves(store_, in);
    leaves.before_edit(is_point(traits.kind));
    leaves.around_departure(entity, traits.space, [&] { run<&tree::retire>(in, entity); });
    traits = {};
    store_.entities.changes.note(entity, was_removed | was_edited | has_jumped);
    ++store_.entities.removed;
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
    all.provide_for(index + std::size_t{1});
    store_.schedules.provide_for(index + std::size_t{1});

    const perceiver_handle added = all.records.add({options, none, core, (core.upper - core.lower) * S{0.5}});
    all.alive.insert(index);
    set_followed(index, entity);
    all.count(all[index], 1);
    all.changes.note(index, was_added | has_jumped);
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
    eye.fixed_half_size = (core.upper - core.lower) * S{0.5};
    if (std::exchange(eye.fixed_core, core) != core) all.changes.note(index, was_moved);
    if (std::exchange(eye.options.radius, radius) != radius) all.changes.note(index, was_moved | has_jumped);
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
    all.changes.note(index, was_edited | has_jumped);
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
    all.changes.note(index, (options.layers != all[index].options.layers ? was_filtered : was_edited) | has_jumped);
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
    store_.perceivers.for_each([&](perceiver_index index) { refresh_perceiver(index); });
}

template <scalar S, std::size_t N>
void interest_engine<S, N>::remove_perceiver(perceiver_index index) noexcept {
    perceiver_store<S, N>& all = store_.perceivers;
    all.count(all[index], -1);
    set_followed(index, none);
    all.records.retire(index);
    all.alive.erase(index);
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

}  // namespace vicinity::detail::inline VICINITY_ISA
