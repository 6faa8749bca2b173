// The edits and the distances of entities that have a shape. To the forest, each edit is that of a box.
#pragma once

#include <vicinity/tree/algorithms/edits.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
entity_handle tree_engine<S, N>::insert_shape(const primitive<S, N>& shape, const entity_options& options) {
    boxes_.shapes().provide_for(entities_.prepare());
    const entity_handle added = insert(detail::body_of(shape.bounds()), options);
    boxes_.shapes().set(added.index(), {shape});
    return added;
}

template <scalar S, std::size_t N>
errc tree_engine<S, N>::reshape_as(std::uint32_t entity, const primitive<S, N>& to) {
    const errc error = to.validate();
    return error != errc::ok ? error : place_shape(entity, {to}, std::nullopt);
}

template <scalar S, std::size_t N>
errc tree_engine<S, N>::transfer_shape(std::uint32_t entity, space_id space, const primitive<S, N>& to) {
    const errc error = to.validate();
    return error != errc::ok ? error : place_shape(entity, {to}, space);
}

/// With a space it is a transfer, and otherwise a move. The shape was valid where it was given.
template <scalar S, std::size_t N>
VICINITY_NOINLINE errc tree_engine<S, N>::place_shape(std::uint32_t entity, const placed_shape<S, N>& to,
                                                      std::optional<space_id> space) {
    const primitive<S, N> shape = to.now();
    if (const errc error = shape.validate_positions(); error != errc::ok) return error;
    const body<S, N> bounds = detail::body_of(shape.bounds());
    boxes_.shapes().provide_for(entity);
    if (space || !try_to_move(entities_[entity], bounds)) relocate(entity, bounds, space.value_or(space_of(entity)));
    sizes_.forget(entity);
    boxes_.shapes().set(entity, to);
    space ? log_.note_edit(entity) : log_.note(entity);
    return errc::ok;
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE bool tree_engine<S, N>::are_within(std::uint32_t entity, const tree_engine& others,
                                                     std::uint32_t other, S distance) const {
    if (!detail::are_within(body_of(entity), others.body_of(other), distance)) return false;
    if (!has_shape(entity) && !others.has_shape(other)) return true;
    return detail::are_within(primitive_of(entity).proxy(), others.primitive_of(other).proxy(), distance);
}

template <scalar S, std::size_t N>
S tree_engine<S, N>::distance_squared(std::uint32_t entity, const body<S, N>& from) const {
    const S to_body = detail::distance_squared(from, body_of(entity));
    if (!has_shape(entity)) return to_body;
    return greater(to_body,
                   detail::distance_squared<S>(proxy_of(from.core, from.radius), primitive_of(entity).proxy()));
}

}  // namespace vicinity::detail::inline VICINITY_ISA
