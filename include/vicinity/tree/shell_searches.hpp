// The bodies of the calls that search a tree. Each hands the engine a sink that runs the user's over a batch.
#pragma once

#include <vicinity/tree/shape_adapter.hpp>
#include <vicinity/tree/spatial_tree.hpp>

namespace vicinity {

template <point Point, std::move_constructible Value>
template <shape<Point> Shape, sink<tree_entry<Point, Value>> Sink>
VICINITY_INLINE flow spatial_tree<Point, Value>::query(const Shape& shape, Sink&& sink,
                                                       const tree_query_options& options) const {
    const detail::outlet out(sink, state_.changes);
    const auto report = [&](const detail::hit_batch& hits) {
        const std::uint32_t unless_a_point = hits.kind == detail::body_kind::point ? 0 : detail::none;
        const std::uint32_t* const indices = hits.entities;
        for (const std::uint32_t *slot = hits.begin, *const end = hits.end; slot != end; ++slot) {
            if (!out(entry(state_, indices[*slot], *slot | unless_a_point))) return false;
        }
        return true;
    };
    return detail::flow_of(
        detail::query_tree<Point>(state_.engine, shape, {options.space, options.layers, options.workspace}, report));
}

template <point Point, std::move_constructible Value>
template <point_like<Point> Position, sink<tree_entry<Point, Value>, scalar_of<Point>> Sink,
          std::predicate<const tree_entry<Point, Value>&> Filter>
VICINITY_INLINE flow spatial_tree<Point, Value>::nearest(const Position& position, std::size_t k, Sink&& sink,
                                                         const tree_search_options<scalar_type>& search,
                                                         Filter filter) const {
    const detail::outlet out(sink, state_.changes);
    const auto from = detail::to_vec<Point>(position);
    const std::optional<scalar_type> limit = detail::distance_limit(search.max_distance);
    if (k == 0 || !limit || !detail::is_in_range(from)) return flow::proceed;
    detail::nearest_request<scalar_type, dimensions_of<Point>> request{
        detail::body_of(from), k, *limit, search.to_center, {}};
    const auto accepts = [&](std::uint32_t index) -> bool { return out.guarded(filter)(entry(state_, index)); };
    if constexpr (!std::same_as<Filter, detail::accept_all>) request.accepts = accepts;
    const auto report = [&](std::uint32_t index, scalar_type distance) { return out(entry(state_, index), distance); };
    return detail::flow_of(detail::run<&engine::nearest>(
        state_.engine, request, detail::search_scope{search.space, search.layers, search.workspace}, report));
}

template <point Point, std::move_constructible Value>
template <cast_path<Point> Path, cast_sink<tree_entry<Point, Value>, scalar_of<Point>> Sink>
VICINITY_INLINE cast_result<flow> spatial_tree<Point, Value>::cast(const Path& path, Sink&& sink,
                                                                   const tree_query_options& options) const {
    const detail::outlet out(sink, state_.changes);
    const auto plain = detail::plain_path_of(path);
    if (const errc error = plain.validate(); error != errc::ok) return {flow::proceed, error};
    scalar_type limit = unlimited<scalar_type>;
    const auto report = [&](std::uint32_t index, scalar_type distance) {
        if constexpr (vicinity::sink<Sink&, entry, scalar_type>) {
            return out(entry(state_, index), distance);
        } else {
            limit = detail::lesser(limit, static_cast<scalar_type>(out.guarded(sink)(entry(state_, index), distance)));
            return true;
        }
    };
    return detail::flow_of(detail::run<&engine::cast_in_order>(
        state_.engine, plain, detail::search_scope{options.space, options.layers, options.workspace}, limit, report));
}

template <point Point, std::move_constructible Value>
template <class Path, class Test>
VICINITY_INLINE cast_result<std::optional<cast_hit<scalar_of<Point>>>> spatial_tree<Point, Value>::cast_for(
    detail::cast_goal goal, const Path& path, const tree_query_options& options, Test& test) const {
    const auto plain = detail::plain_path_of(path);
    if (const errc error = plain.validate(); error != errc::ok) return {std::nullopt, error};
    const detail::change_watch watch(state_.changes);
    const auto confirm = [&](std::uint32_t index, scalar_type distance) {
        return detail::confirmed_distance(watch.guarded(test)(entry(state_, index), distance), distance,
                                          [&] { return state_.engine.body_of(index).outer_bounds(); });
    };
    detail::hit_test<scalar_type> confirm_if_any;
    if constexpr (!std::same_as<Test, detail::accept_all>) confirm_if_any = confirm;
    const detail::found_entity<scalar_type> hit = detail::run<&engine::cast_for>(
        state_.engine, goal, plain, detail::search_scope{options.space, options.layers, options.workspace},
        confirm_if_any);
    if (hit.entity == detail::none) return std::nullopt;
    return cast_hit<scalar_type>{entities().handle_of(hit.entity), hit.distance};
}

template <point Point, std::move_constructible Value>
template <cast_path<Point> Path, exact_test<tree_entry<Point, Value>, scalar_of<Point>> Test>
VICINITY_INLINE cast_result<std::optional<cast_hit<scalar_of<Point>>>> spatial_tree<Point, Value>::cast_first(
    const Path& path, const tree_query_options& options, Test test) const {
    return cast_for(detail::cast_goal::first_hit, path, options, test);
}

template <point Point, std::move_constructible Value>
template <cast_path<Point> Path, exact_test<tree_entry<Point, Value>, scalar_of<Point>> Test>
VICINITY_INLINE cast_result<bool> spatial_tree<Point, Value>::cast_any(const Path& path,
                                                                       const tree_query_options& options,
                                                                       Test test) const {
    const auto hit = cast_for(detail::cast_goal::any_hit, path, options, test);
    return {hit.has_value(), hit.error()};
}

template <point Point, std::move_constructible Value>
template <shape<Point> Shape, sink<tree_leaf<Point, Value>> Sink>
VICINITY_INLINE flow spatial_tree<Point, Value>::for_each_leaf(const Shape& shape, Sink&& sink, space_id space) const {
    const detail::outlet out(sink, state_.changes);
    const auto report = [&](const detail::leaf_summary<scalar_type, dimensions_of<Point>>& each) {
        return out(leaf(state_, each, space));
    };
    return detail::flow_of(detail::for_each_leaf_in<Point>(state_.engine, shape, space, report));
}

template <point Point, std::move_constructible Value>
VICINITY_INLINE tree_stats spatial_tree<Point, Value>::stats() const noexcept {
    tree_stats all = detail::run<&engine::stats>(state_.engine);
    all.memory_bytes = memory_bytes();
    return all;
}

// Whole-set passes

template <point Point, std::move_constructible Value>
template <class Range, class PathOf, class Test, class Report>
VICINITY_INLINE cast_report spatial_tree<Point, Value>::cast_batch(detail::cast_goal goal, Range& range,
                                                                   PathOf& path_of, const tree_query_options& options,
                                                                   Test& test, detail::executor_ref execute,
                                                                   const Report& report) const {
    const auto read_paths = [&](std::size_t first, detail::slice<detail::plain_path_for<Point>> paths) {
        for (auto& path : paths)
            path = detail::plain_path_of(detail::project(path_of, detail::element_at(range, first++)));
    };
    cast_report outcome;
    std::size_t served = detail::size_of(range);
    const auto report_all = [&](detail::slice<const detail::path_hit<scalar_type>> hits) {
        for (const detail::path_hit<scalar_type>& each : hits) {
            if (each.error != errc::ok) [[unlikely]] {
                detail::note_skipped(outcome, each.path, each.error);
            } else if (!report(each.path,
                               cast_hit<scalar_type>{entities().handle_of(each.found.entity), each.found.distance})) {
                served = each.path + 1;
                return false;
            }
        }
        return true;
    };
    const auto confirm = [&](std::size_t path, std::uint32_t index, scalar_type distance) {
        return detail::confirmed_distance(test(path, entry(state_, index), distance), distance,
                                          [&] { return state_.engine.body_of(index).outer_bounds(); });
    };
    detail::cast_batch_request<scalar_type, dimensions_of<Point>> request{detail::size_of(range), read_paths, {}, goal};
    if constexpr (!std::same_as<Test, detail::accept_all>) request.confirm = confirm;
    outcome.ending = detail::flow_of(detail::run<&engine::cast_batch>(
        state_.engine, request, detail::search_scope{options.space, options.layers, options.workspace}, execute,
        report_all));
    outcome.accepted = served - outcome.skipped;
    return outcome;
}

template <point Point, std::move_constructible Value>
template <indexable_range Range, path_projection<Range, Point> PathOf,
          sink<std::size_t, cast_hit<scalar_of<Point>>> Sink,
          batch_test<tree_entry<Point, Value>, scalar_of<Point>> Test, executor Executor>
VICINITY_INLINE cast_report spatial_tree<Point, Value>::for_each_first_hit(Range&& range, PathOf path_of, Sink&& sink,
                                                                           const tree_query_options& options, Test test,
                                                                           Executor&& execute) const {
    return cast_batch(detail::cast_goal::first_hit, range, path_of, options, test, execute,
                      detail::outlet(sink, state_.changes));
}

template <point Point, std::move_constructible Value>
template <indexable_range Range, path_projection<Range, Point> PathOf, sink<std::size_t> Sink,
          batch_test<tree_entry<Point, Value>, scalar_of<Point>> Test, executor Executor>
VICINITY_INLINE cast_report spatial_tree<Point, Value>::for_each_blocked(Range&& range, PathOf path_of, Sink&& sink,
                                                                         const tree_query_options& options, Test test,
                                                                         Executor&& execute) const {
    const detail::outlet out(sink, state_.changes);
    return cast_batch(detail::cast_goal::any_hit, range, path_of, options, test, execute,
                      [&](std::size_t path, const auto& /*hit*/) { return out(path); });
}

template <point Point, std::move_constructible Value>
template <class OtherValue, class Sink>
VICINITY_INLINE flow spatial_tree<Point, Value>::pair_with(const spatial_tree<Point, OtherValue>& other,
                                                           const detail::pair_request<scalar_type>& request, Sink& sink,
                                                           detail::executor_ref execute) const {
    const detail::outlet out(sink, state_.changes, other.state_.changes);
    const auto report = [&](detail::slice<const detail::entity_pair> pairs) {
        for (const detail::entity_pair *pair = pairs.data(), *const end = pair + pairs.size(); pair != end; ++pair) {
            if (!out(entry(state_, pair->first), tree_entry<Point, OtherValue>(other.state_, pair->second)))
                return false;
        }
        return true;
    };
    return detail::flow_of(detail::run<&engine::pairs>(state_.engine, other.state_.engine, request, execute, report));
}

template <point Point, std::move_constructible Value>
template <pair_sink<tree_entry<Point, Value>, tree_entry<Point, Value>> Sink, executor Executor>
VICINITY_INLINE flow spatial_tree<Point, Value>::for_each_overlapping_pair(Sink&& sink, const layer_pair& layers,
                                                                           Executor&& execute) const {
    return pair_with(*this, {layers, std::nullopt}, sink, execute);
}

template <point Point, std::move_constructible Value>
template <class OtherValue, pair_sink<tree_entry<Point, Value>, tree_entry<Point, OtherValue>> Sink, executor Executor>
VICINITY_INLINE flow spatial_tree<Point, Value>::for_each_overlapping_pair(const spatial_tree<Point, OtherValue>& other,
                                                                           Sink&& sink, const layer_pair& layers,
                                                                           Executor&& execute) const {
    return pair_with(other, {layers, std::nullopt}, sink, execute);
}

template <point Point, std::move_constructible Value>
template <pair_sink<tree_entry<Point, Value>, tree_entry<Point, Value>> Sink, executor Executor>
VICINITY_INLINE result<void> spatial_tree<Point, Value>::for_each_pair(scalar_type radius, Sink&& sink,
                                                                       const layer_pair& layers,
                                                                       Executor&& execute) const {
    return for_each_pair(*this, radius, sink, layers, execute);
}

template <point Point, std::move_constructible Value>
template <class OtherValue, pair_sink<tree_entry<Point, Value>, tree_entry<Point, OtherValue>> Sink, executor Executor>
VICINITY_INLINE result<void> spatial_tree<Point, Value>::for_each_pair(const spatial_tree<Point, OtherValue>& other,
                                                                       scalar_type radius, Sink&& sink,
                                                                       const layer_pair& layers,
                                                                       Executor&& execute) const {
    if (const errc error = detail::validate_distance(radius); error != errc::ok) return error;
    pair_with(other, {layers, radius}, sink, execute);
    return {};
}

template <point Point, std::move_constructible Value>
template <visitor<tree_entry<Point, Value>, std::span<const tree_neighbor<Point, Value>>> Visitor, executor Executor>
VICINITY_INLINE result<void> spatial_tree<Point, Value>::for_each_nearest(std::size_t k, scalar_type max_distance,
                                                                          Visitor&& visit,
                                                                          const nearest_pass_options& options,
                                                                          Executor&& execute) const {
    const std::optional<scalar_type> limit = detail::distance_limit(max_distance);
    if (!limit) return detail::validate_distance(max_distance);
    const detail::outlet out(visit, state_.changes);
    const auto report = [&](detail::slice<const detail::nearest_asker> askers,
                            const detail::found_entity<scalar_type>* found) {
        detail::local_buffer<tree_neighbor<Point, Value>, 64> neighbors(state_.engine.resource());
        for (const detail::nearest_asker& asker : askers) {
            neighbors.clear();
            for (const auto& each : detail::slice(found + asker.first, asker.count))
                neighbors.push_back({entry(state_, each.entity), each.distance});
            if (!out(entry(state_, asker.entity), neighbor_span(neighbors.begin(), neighbors.size()))) return false;
        }
        return true;
    };
    detail::run<&engine::nearest_pass>(state_.engine, k, *limit, options, detail::executor_ref(execute), report);
    return {};
}

}  // namespace vicinity
