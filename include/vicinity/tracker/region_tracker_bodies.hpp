// The bodies of `region_tracker`'s calls. They check their arguments, convert them, and call the engine.
#pragma once

#include <vicinity/tracker/region_tracker.hpp>

namespace vicinity {

template <point Point, std::copy_constructible Value>
template <point_like<Point> Position>
VICINITY_INLINE result<agent_handle> region_tracker<Point, Value>::add(const Position& position,
                                                                       const agent_options& options) {
    state_.changes.note();
    return detail::run<&engine::add>(state_.engine, detail::to_vec<Point>(position), options);
}

template <point Point, std::copy_constructible Value>
template <indexable_range Range, projection<Range, Point> PositionOf, projection<Range, agent_options> OptionsOf,
          sink<agent_handle> Handles>
batch_report region_tracker<Point, Value>::add_all(Range&& range, PositionOf position_of, OptionsOf options_of,
                                                   Handles&& handles) {
    const std::size_t count = detail::size_of(range);
    if (count > engine::size_limit - size()) return {.skipped = count, .error = errc::limit_reached};
    if (count > size() / 4) reserve(size() + count);  // For fewer, the usual growth allocates less often.
    const auto add_one = [&](std::size_t i) {
        const auto position = detail::point_from<Point>(detail::project(position_of, detail::element_at(range, i)));
        return add(position, detail::project(options_of, detail::element_at(range, i)));
    };
    return detail::add_each<agent_handle>(*this, state_.changes, count, add_one, handles);
}

template <point Point, std::copy_constructible Value>
template <point_like<Point> Position>
VICINITY_INLINE result<void> region_tracker<Point, Value>::move(agent_handle agent, const Position& position) {
    state_.changes.note();
    return state_.engine.move(agent, detail::to_vec<Point>(position));
}

template <point Point, std::copy_constructible Value>
template <indexable_range Range, projection<Range, Point> Projection>
batch_report region_tracker<Point, Value>::move_all(std::span<const agent_handle> agents, Range&& range,
                                                    Projection position_of) {
    if (agents.size() != detail::size_of(range)) return {.skipped = agents.size(), .error = errc::size_mismatch};
    state_.changes.note();
    return state_.move_all(agents, [&, first = detail::first_of(range)](std::size_t i) VICINITY_INLINE_LAMBDA {
        return detail::coordinates_of<Point>(detail::project(position_of, first[static_cast<std::ptrdiff_t>(i)]));
    });
}

template <point Point, std::copy_constructible Value>
template <point_like<Point> Position>
VICINITY_INLINE result<void> region_tracker<Point, Value>::sweep(agent_handle agent, const Position& position) {
    return edit<&engine::sweep>(agent, detail::to_vec<Point>(position));
}

template <point Point, std::copy_constructible Value>
template <point_like<Point> Position>
VICINITY_INLINE result<void> region_tracker<Point, Value>::transfer(agent_handle agent, region_handle system,
                                                                    const Position& position) {
    return edit<&engine::transfer>(agent, system, detail::to_vec<Point>(position), detail::change_bits{0});
}

template <point Point, std::copy_constructible Value>
template <point_like<Point> Position>
VICINITY_INLINE result<void> region_tracker<Point, Value>::start_from(agent_handle agent, region_handle start,
                                                                      const Position& position) {
    return edit<&engine::transfer>(agent, start, detail::to_vec<Point>(position), detail::has_start_region);
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> region_tracker<Point, Value>::set_radius(agent_handle agent, scalar_type radius) {
    return edit<&engine::set_radius>(agent, detail::opaque(radius));
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> region_tracker<Point, Value>::remove(agent_handle agent) {
    if (!contains(agent)) return errc::stale_handle;
    state_.changes.note();
    detail::run<&engine::remove>(state_.engine, detail::index_of(agent));
    return {};
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE void region_tracker<Point, Value>::clear() noexcept {
    state_.changes.note();
    detail::run<&engine::clear>(state_.engine);
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE result<void> region_tracker<Point, Value>::reserve(std::size_t count) {
    state_.changes.note();
    return detail::run<&engine::reserve>(state_.engine, count);
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE void region_tracker<Point, Value>::shrink_to_fit() {
    state_.changes.note();
    state_.shrink_to_fit();
}

template <point Point, std::copy_constructible Value>
template <shape<Point> Shape, executor Executor>
VICINITY_INLINE auto region_tracker<Point, Value>::update(const region_tree<Point, Value, Shape>& tree,
                                                          Executor&& execute) -> std::span<const event> {
    state_.changes.note();
    state_.update(detail::region_access::source_of(tree), detail::region_access::values_of(tree), execute);
    return events();
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE auto region_tracker<Point, Value>::events() const noexcept -> std::span<const event> {
    return state_.events.all();
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE auto region_tracker<Point, Value>::events(agent_handle agent) const noexcept -> std::span<const event> {
    return state_.events.of(&event::agent, agent);
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE region_handle region_tracker<Point, Value>::region(agent_handle agent) const noexcept {
    return contains(agent) ? state_.engine.agents[agent.index()].region : region_handle{};
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE bool region_tracker<Point, Value>::is_in(agent_handle agent, region_handle region) const noexcept {
    if (region == root_region) return bool(this->region(agent));
    const detail::path_table& paths = state_.engine.paths;
    detail::path_index node = path_of(agent);
    while (node != detail::empty_path && paths[node].region != region) node = paths[node].outer;
    return node != detail::empty_path;
}

template <point Point, std::copy_constructible Value>
template <sink<region_handle> Sink>
flow region_tracker<Point, Value>::for_each_region(agent_handle agent, Sink&& sink,
                                                   const region_query_options& query) const {
    const detail::outlet out(sink, state_.changes);
    const detail::path_table& paths = state_.engine.paths;
    detail::local_buffer<region_handle, 64> inside_out(query.workspace != nullptr ? query.workspace : options().memory);
    for (detail::path_index node = path_of(agent); node != detail::empty_path; node = paths[node].outer) {
        inside_out.push_back(paths[node].region);
    }
    for (; !inside_out.empty(); inside_out.pop_back()) {
        if (!out(inside_out.back())) return flow::stop;
    }
    return flow::proceed;
}

template <point Point, std::copy_constructible Value>
template <sink<agent_handle> Sink>
flow region_tracker<Point, Value>::for_each_occupant(region_handle region, Sink&& sink) const {
    const detail::outlet out(sink, state_.changes);
    const auto& agents = state_.engine.agents;
    const auto report = [&](std::uint32_t agent) {
        return !agents.is_alive(agent) || !agents[agent].region || out(agents.handle_of(agent));
    };
    if (region == root_region) {
        for (std::uint32_t agent = 0; agent < agents.slot_count(); ++agent) {
            if (!report(agent)) return flow::stop;
        }
        return flow::proceed;
    }
    // A node may be of an earlier or a later region in the same slot.
    const auto is_right = [&](detail::path_index node) {
        const region_handle own = state_.engine.paths[node].region;
        return own.index() != region.index() || own == region;
    };
    return detail::flow_of(state_.engine.paths.for_each_agent_through(detail::index_of(region), is_right, report));
}

template <point Point, std::copy_constructible Value>
template <sink<agent_handle> Sink>
VICINITY_INLINE flow region_tracker<Point, Value>::for_each_agent(Sink&& sink) const {
    const detail::outlet out(sink, state_.changes);
    const auto& agents = state_.engine.agents;
    for (std::uint32_t agent = 0; agent < agents.slot_count(); ++agent) {
        if (agents.is_alive(agent) && !out(agents.handle_of(agent))) return flow::stop;
    }
    return flow::proceed;
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE bool region_tracker<Point, Value>::contains(agent_handle agent) const noexcept {
    return state_.engine.places.contains(agent);
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE Point region_tracker<Point, Value>::position(agent_handle agent) const {
    return detail::to_point<Point>(state_.engine.places.position_of(slot_of(agent)));
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE auto region_tracker<Point, Value>::radius(agent_handle agent) const -> scalar_type {
    return state_.engine.radii[slot_of(agent)];
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE std::uint64_t region_tracker<Point, Value>::tag(agent_handle agent) const {
    return state_.engine.agents[slot_of(agent)].tag;
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE region_handle region_tracker<Point, Value>::coordinate_system(agent_handle agent) const {
    return state_.engine.systems[slot_of(agent)];
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE std::size_t region_tracker<Point, Value>::size() const noexcept {
    return state_.engine.agents.size();
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE bool region_tracker<Point, Value>::empty() const noexcept {
    return size() == 0;
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE auto region_tracker<Point, Value>::options() const noexcept -> const options_type& {
    return state_.options;
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE std::size_t region_tracker<Point, Value>::memory_bytes() const noexcept {
    return detail::allocated_bytes(state_);
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE detail::agent_index region_tracker<Point, Value>::slot_of(agent_handle agent) const {
    return detail::agent_index{state_.engine.agents.index_of(agent)};
}

template <point Point, std::copy_constructible Value>
VICINITY_INLINE detail::path_index region_tracker<Point, Value>::path_of(agent_handle agent) const noexcept {
    return region(agent) ? state_.engine.agents[agent.index()].path : detail::empty_path;
}

template <point Point, std::copy_constructible Value>
template <auto Call, class... Arguments>
VICINITY_INLINE result<void> region_tracker<Point, Value>::edit(agent_handle agent, const Arguments&... arguments) {
    if (!contains(agent)) return errc::stale_handle;
    state_.changes.note();
    return detail::run<Call>(state_.engine, detail::index_of(agent), arguments...);
}

}  // namespace vicinity
