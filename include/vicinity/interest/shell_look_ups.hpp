// The bodies of the calls that update an interest manager, and read it.
#pragma once

#include <vicinity/interest/interest_manager.hpp>

namespace vicinity {

namespace detail::inline VICINITY_ISA {

/// The way to a manager's storage, for reading it.
struct interest_link {
    template <point Point, class Value>
    static const auto& store_of(const interest_manager<Point, Value>& world) noexcept {
        return world.store();
    }
};

}  // namespace detail::inline VICINITY_ISA

template <point Point, std::copy_constructible Value>
template <executor Executor>
VICINITY_INLINE std::span<const interest_event<Value>> interest_manager<Point, Value>::update(Executor&& execute) {
    state_.changes.note();
    state_.update(detail::change_watch(state_.changes), execute);
    return events();
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE std::span<const interest_event<Value>> interest_manager<Point, Value>::events(
    perceiver_handle perceiver) const noexcept {
    return state_.events.of(&event::perceiver, perceiver);
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE std::span<const chunk_event<Point>> interest_manager<Point, Value>::chunk_events(
    perceiver_handle perceiver) const noexcept {
    return state_.chunk_events.of(&chunk_event<Point>::perceiver, perceiver);
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE std::span<const wake_event<Value>> interest_manager<Point, Value>::wake_events() const noexcept {
    return {state_.wake_events.data(), state_.wake_events.size()};
}

template <point Point, std::copy_constructible Value>
template <sink<tree_entry<Point, Value>> Sink>
VICINITY_INLINE flow interest_manager<Point, Value>::for_each_due(perceiver_handle perceiver, Sink&& sink,
                                                                  const due_options& options) {
    const detail::outlet out(sink, state_.changes);
    const auto send = [&](std::uint32_t index) { return out(detail::tree_link::entry_of(state_.tree, index)); };
    return detail::flow_of(
        !contains(perceiver) ||
        detail::run<&engine::for_each_due>(state_.engine, tree_engine(), index_of(perceiver), options, send));
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE bool interest_manager<Point, Value>::sees(perceiver_handle perceiver,
                                                          entity_handle entity) const noexcept {
    return contains(perceiver) && contains(entity) && store().views.has(record(perceiver).view, entity.index());
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE bool interest_manager<Point, Value>::is_awake(entity_handle entity) const noexcept {
    return contains(entity) && entity.index() < store().wakers.size() && store().wakers[entity.index()] != 0;
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE bool interest_manager<Point, Value>::is_pinned(perceiver_handle perceiver,
                                                               entity_handle entity) const noexcept {
    return contains(perceiver) && contains(entity) && store().pins.reasons(index_of(perceiver), entity.index()) != 0;
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE pin_mask interest_manager<Point, Value>::pin_reasons(perceiver_handle perceiver,
                                                                     entity_handle entity) const noexcept {
    if (!contains(perceiver) || !contains(entity)) return 0;
    return static_cast<pin_mask>(store().pins.reasons(index_of(perceiver), entity.index()));
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE std::size_t interest_manager<Point, Value>::visible_count(perceiver_handle perceiver) const noexcept {
    return contains(perceiver) ? record(perceiver).view.size : 0;
}

template <point Point, std::copy_constructible Value>
template <sink<tree_entry<Point, Value>> Sink>
VICINITY_INLINE flow interest_manager<Point, Value>::for_each_visible(perceiver_handle perceiver, Sink&& sink) const {
    const detail::outlet out(sink, state_.changes);
    if (!contains(perceiver)) return flow::proceed;
    for (const std::uint32_t index : store().views.targets(record(perceiver).view)) {
        if (tree_engine().entities().is_alive(index) && !out(detail::tree_link::entry_of(state_.tree, index)))
            return flow::stop;
    }
    return flow::proceed;
}

template <point Point, std::copy_constructible Value>
template <sink<perceiver_info<Value>> Sink>
VICINITY_INLINE flow interest_manager<Point, Value>::for_each_perceiver_of(entity_handle entity, Sink&& sink) const {
    const detail::outlet out(sink, state_.changes);
    const auto tell = [&](std::uint32_t index) {
        return !store().perceivers.records.is_alive(index) || out(state_.info_of(index));
    };
    return detail::flow_of(!contains(entity) || store().views.for_each_owner(entity.index(), tell));
}

template <point Point, std::copy_constructible Value>
template <sink<chunk<Point>> Sink>
VICINITY_INLINE flow interest_manager<Point, Value>::for_each_chunk(perceiver_handle perceiver, Sink&& sink) const {
    const detail::outlet out(sink, state_.changes);
    const auto give = [&](const auto& loaded) { return out(detail::to_chunk<Point>(loaded)); };
    return detail::flow_of(!contains(perceiver) || detail::run<&engine::for_each_chunk>(state_.engine, tree_engine(),
                                                                                        index_of(perceiver), give));
}

template <point Point, std::copy_constructible Value>
template <sink<perceiver_info<Value>> Sink>
VICINITY_INLINE flow interest_manager<Point, Value>::for_each_perceiver(Sink&& sink) const {
    const detail::outlet out(sink, state_.changes);
    for (std::uint32_t index = 0; index < store().perceivers.records.slot_count(); ++index) {
        if (store().perceivers.records.is_alive(index) && !out(state_.info_of(index))) return flow::stop;
    }
    return flow::proceed;
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<visibility> interest_manager<Point, Value>::explain(perceiver_handle perceiver,
                                                                           entity_handle entity) const {
    if (!contains(perceiver) || !contains(entity)) return errc::stale_handle;
    return state_.with_rule(detail::change_watch(state_.changes), [&](detail::rule_ref rule) {
        return detail::run<&engine::explain>(state_.engine, tree_engine(), rule, index_of(perceiver), entity.index());
    });
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE space_id interest_manager<Point, Value>::space(entity_handle entity) const {
    return options(entity).space;
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE space_id interest_manager<Point, Value>::space(perceiver_handle perceiver) const {
    return store().space_of(record(perceiver));
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE interest_entity_options<scalar_of<Point>> interest_manager<Point, Value>::options(
    entity_handle entity) const {
    const auto& traits = store().entities.traits[tree_engine().entities().index_of(entity)];
    return {traits.layers, traits.reach, store().entities.priorities[entity.index()], traits.space};
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE perceiver_options<scalar_of<Point>> interest_manager<Point, Value>::options(
    perceiver_handle perceiver) const {
    perceiver_options_type current = record(perceiver).options;
    current.space = space(perceiver);
    return current;
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE entity_handle interest_manager<Point, Value>::followed(perceiver_handle perceiver) const {
    return state_.info_of(store().perceivers.records.index_of(perceiver)).entity;
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE box<Point> interest_manager<Point, Value>::anchor(perceiver_handle perceiver) const {
    return detail::to_box<Point>(store().core_of(record(perceiver)));
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE std::size_t interest_manager<Point, Value>::memory_bytes() const noexcept {
    return tree().memory_bytes() + detail::allocated_bytes(state_);
}

}  // namespace vicinity
