// The bodies of `region_tree`'s calls. They check their arguments, convert them, and call the engine.
#pragma once

#include <vicinity/containers/add_each.hpp>
#include <vicinity/regions/region_tree.hpp>

#define VICINITY_TREE_TEMPLATE                                                \
    template <point Point, std::move_constructible Value, shape<Point> Shape> \
        requires std::copy_constructible<Shape> && std::is_nothrow_move_constructible_v<Shape>
#define VICINITY_TREE region_tree<Point, Value, Shape>

namespace vicinity {

// clang-format off
VICINITY_TREE_TEMPLATE template <std::convertible_to<Shape> Kind>
VICINITY_INLINE result<region_handle> VICINITY_TREE::add(region_handle parent, const Kind& shape, Value value,
                                                         const region_options& options) {
    if (!contains(parent)) return errc::stale_handle;
    state_.changes.note();
    return state_.add(detail::index_of(parent), shape, std::move(value), options);
}

VICINITY_TREE_TEMPLATE
template <indexable_range Range, projection<Range, Shape> ShapeOf, std::invocable<detail::element_of<Range>> ValueOf,
          sink<region_handle> Handles>
batch_report VICINITY_TREE::add_all(region_handle parent, Range&& range, ShapeOf shape_of, ValueOf value_of,
                                    Handles&& handles, const region_options& options) {
    const std::size_t count = detail::size_of(range);
    if (count >= store::size_limit || !reserve(size() + count)) return {.skipped = count, .error = errc::limit_reached};
    const auto add_one = [&](std::size_t i) {
        return add(parent, detail::project(shape_of, detail::element_at(range, i)),
                   Value(detail::project(value_of, detail::element_at(range, i))), options);
    };
    return detail::add_each<region_handle>(*this, state_.changes, count, add_one, handles);
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE result<void> VICINITY_TREE::remove(region_handle region) {
    const errc error = begin_edit(region);
    if (error == errc::ok) state_.remove(detail::index_of(region));
    return error;
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE result<void> VICINITY_TREE::reparent(region_handle region, region_handle parent) {
    if (!contains(parent)) return errc::stale_handle;
    if (const errc error = begin_edit(region); error != errc::ok) return error;
    return detail::run<&engine::reparent>(state_.engine, detail::index_of(region), detail::index_of(parent));
}

VICINITY_TREE_TEMPLATE template <std::convertible_to<Shape> Kind>
VICINITY_INLINE result<void> VICINITY_TREE::reshape(region_handle region, const Kind& shape) {
    const errc error = begin_edit(region);
    return error != errc::ok ? error : state_.reshape(detail::index_of(region), shape);
}

VICINITY_TREE_TEMPLATE
template <point_like<Point> Position>
VICINITY_INLINE result<void> VICINITY_TREE::translate(region_handle region, const Position& offset) {
    const errc error = begin_edit(region);
    return error != errc::ok ? error : state_.translate(detail::index_of(region), detail::to_vec<Point>(offset));
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE result<void> VICINITY_TREE::set_priority(region_handle region, int priority) {
    const errc error = begin_edit(region);
    if (error == errc::ok) detail::run<&engine::set_priority>(state_.engine, detail::index_of(region), priority);
    return error;
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE result<void> VICINITY_TREE::set_enabled(region_handle region, bool enabled) {
    const errc error = begin_edit(region);
    if (error == errc::ok) detail::run<&engine::set_enabled>(state_.engine, detail::index_of(region), enabled);
    return error;
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE result<void> VICINITY_TREE::set_name(region_handle region, std::string_view name) {
    const errc error = detail::name_table::is_valid(name) ? begin_edit(region) : errc::invalid_name;
    if (error == errc::ok) detail::run<&engine::set_name>(state_.engine, detail::index_of(region), name);
    return error;
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE void VICINITY_TREE::clear() noexcept {
    state_.changes.note();
    state_.clear();
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE result<void> VICINITY_TREE::reserve(std::size_t count) {
    state_.changes.note();
    return state_.reserve(count);
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE void VICINITY_TREE::shrink_to_fit() {
    state_.changes.note();
    detail::shrink_buffers(state_);
}

VICINITY_TREE_TEMPLATE
template <point_like<Point> Position>
VICINITY_INLINE region_handle VICINITY_TREE::best_container(const Position& point, region_handle from) const {
    const auto p = detail::to_vec<Point>(point);
    if (!contains(from) || !detail::is_in_range(p)) return {};
    return detail::run<&engine::best_container>(state_.engine, state_.source(), p, detail::index_of(from));
}

VICINITY_TREE_TEMPLATE template <point_like<Point> Position, sink<region_handle> Sink>
VICINITY_INLINE flow VICINITY_TREE::for_each_container(const Position& point, Sink&& sink, region_handle from,
                                                       const region_query_options& query) const {
    const auto p = detail::to_vec<Point>(point);
    return search<&engine::find_in_ball>(contains(from) && detail::is_in_range(p), sink, query, p, scalar_type{0},
                                         detail::index_of(from));
}

VICINITY_TREE_TEMPLATE template <sink<region_handle> Sink>
VICINITY_INLINE flow VICINITY_TREE::for_each_overlapping(const box<Point>& area, Sink&& sink, region_handle from,
                                                         const region_query_options& query) const {
    return search<&engine::find_in_box>(contains(from) && area.validate(), sink, query, detail::to_aabb(area),
                                        detail::index_of(from));
}

VICINITY_TREE_TEMPLATE template <sink<region_handle> Sink>
VICINITY_INLINE flow VICINITY_TREE::for_each_overlapping(const sphere<Point>& area, Sink&& sink, region_handle from,
                                                         const region_query_options& query) const {
    return search<&engine::find_in_ball>(contains(from) && area.validate(), sink, query, detail::to_vec(area.center),
                                         area.radius, detail::index_of(from));
}

VICINITY_TREE_TEMPLATE template <point_like<Point> Position, sink<region_handle, scalar_of<Point>> Sink>
VICINITY_INLINE flow VICINITY_TREE::for_each_child_within(region_handle parent, const Position& point,
                                                          scalar_type distance, Sink&& sink,
                                                          const region_query_options& query) const {
    return search_within(parent, detail::generations::children, detail::point_from<Point>(point), distance, sink, query);
}

VICINITY_TREE_TEMPLATE template <point_like<Point> Position, sink<region_handle, scalar_of<Point>> Sink>
VICINITY_INLINE flow VICINITY_TREE::for_each_descendant_within(region_handle ancestor, const Position& point,
                                                               scalar_type distance, Sink&& sink,
                                                               const region_query_options& query) const {
    return search_within(ancestor, detail::generations::descendants, detail::point_from<Point>(point), distance, sink, query);
}

VICINITY_TREE_TEMPLATE
template <point_like<Point> Position>
VICINITY_INLINE region_handle VICINITY_TREE::nearest_child(region_handle parent, const Position& point) const {
    const auto p = detail::to_vec<Point>(point);
    if (!contains(parent) || !detail::is_in_range(p)) return {};
    return detail::run<&engine::nearest_child>(state_.engine, state_.source(), detail::index_of(parent), p);
}

VICINITY_TREE_TEMPLATE template <sink<audit_finding<Point>> Sink>
flow VICINITY_TREE::audit(Sink&& sink) const {
    const detail::outlet out(sink, state_.changes);
    const auto report = [&](const audit_finding<detail::plain_point_of<Point>>& found) {
        const auto witness = detail::to_point<Point>(detail::to_vec(found.witness));
        return out(audit_finding<Point>{found.kind, found.region, found.other, witness});
    };
    return detail::flow_of(detail::run<&engine::audit>(state_.engine, state_.source(), report, options().memory));
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE region_handle VICINITY_TREE::find(std::string_view path, region_handle from) const {
    if (!contains(from)) return {};
    return detail::run<&engine::find_by_path>(state_.engine, detail::index_of(from), path);
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE region_handle VICINITY_TREE::find_named(std::string_view name) const {
    return detail::run<&engine::first_named>(state_.engine, name);
}

VICINITY_TREE_TEMPLATE template <sink<region_handle> Sink>
VICINITY_INLINE flow VICINITY_TREE::for_each_named(std::string_view name, Sink&& sink,
                                                   const region_query_options& query) const {
    return search<&engine::list_named>(true, sink, query, name);
}

VICINITY_TREE_TEMPLATE
template <point_like<Point> Position>
VICINITY_INLINE result<Point> VICINITY_TREE::nearest_point(region_handle region, const Position& point) const {
    const auto from = detail::point_from<Point>(point);
    const auto nearest = measure<&engine::nearest_point, detail::vec_of<Point>>(region, from);
    if (!nearest) return nearest.error();
    if (*nearest == detail::to_vec(from)) return from;
    if constexpr (integer_point<Point>) {
        return detail::contained_integer_point_near(shape(region), detail::to_point<Point>(*nearest), from);
    } else {
        return detail::to_point<Point>(*nearest);
    }
}

VICINITY_TREE_TEMPLATE
template <point_like<Point> Position>
VICINITY_INLINE auto VICINITY_TREE::distance_to(region_handle region, const Position& point) const -> result<scalar_type> {
    return measure<&engine::distance_to, scalar_type>(region, detail::point_from<Point>(point));
}

VICINITY_TREE_TEMPLATE
template <point_like<Point> Position>
VICINITY_INLINE auto VICINITY_TREE::distance_to_boundary(region_handle region, const Position& point) const
    -> result<scalar_type> {
    return measure<&engine::distance_to_boundary, scalar_type>(region, detail::point_from<Point>(point));
}

VICINITY_TREE_TEMPLATE template <sink<region_handle> Sink>
VICINITY_INLINE flow VICINITY_TREE::for_each_child(region_handle parent, Sink&& sink,
                                                   const region_query_options& query) const {
    return search<&engine::list_children>(contains(parent), sink, query, detail::index_of(parent));
}

VICINITY_TREE_TEMPLATE template <sink<region_handle> Sink>
VICINITY_INLINE flow VICINITY_TREE::for_each_ancestor(region_handle region, Sink&& sink) const {
    const detail::outlet out(sink, state_.changes);
    for (region = contains(region) ? parent(region) : region_handle{}; region; region = parent(region)) {
        if (!out(region)) return flow::stop;
    }
    return flow::proceed;
}

VICINITY_TREE_TEMPLATE template <sink<region_handle> Sink>
VICINITY_INLINE flow VICINITY_TREE::for_each_descendant(region_handle ancestor, Sink&& sink) const {
    const detail::outlet out(sink, state_.changes);
    if (!contains(ancestor)) return flow::proceed;
    const auto& tree = state_.engine.tree;
    const detail::region_index top = detail::index_of(ancestor);
    for (detail::region_index region = top; (region = tree.next_in_subtree(top, region)) != detail::no_region;) {
        if (!out(tree.handle_of(region))) return flow::stop;
    }
    return flow::proceed;
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE bool VICINITY_TREE::contains(region_handle region) const noexcept {
    return state_.engine.tree.nodes.contains(region);
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE const Value& VICINITY_TREE::value(region_handle region) const {
    detail::insist(state_.values.has(slot_of(region)), "The root of a tree that was moved from has no value.");
    return state_.values[region.index()];
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE std::string_view VICINITY_TREE::name(region_handle region) const {
    return state_.engine.names.name_of(slot_of(region));
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE box<Point> VICINITY_TREE::bounds(region_handle region) const {
    if constexpr (integer_point<Point>) {
        if (region != root()) return shape(region).bounds();  // The engine's are padded, which would cost a whole step.
    }
    return detail::to_box<Point>(state_.engine.tree.nodes[slot_of(region)].bounds);
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE int VICINITY_TREE::priority(region_handle region) const {
    return state_.engine.tree.links[slot_of(region)].rank.priority;
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE bool VICINITY_TREE::is_enabled(region_handle region) const {
    return state_.engine.tree.nodes[slot_of(region)].is_enabled;
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE bool VICINITY_TREE::is_active(region_handle region) const {
    return state_.engine.tree.nodes[slot_of(region)].is_active;
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE const Shape& VICINITY_TREE::shape(region_handle region) const {
    detail::insist(region != root(), "The root is all of space, and has no stored shape.");
    return state_.shapes[slot_of(region)];
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE region_handle VICINITY_TREE::parent(region_handle region) const {
    return state_.engine.tree.handle_of(state_.engine.tree.nodes[slot_of(region)].parent);
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE std::size_t VICINITY_TREE::child_count(region_handle region) const {
    return state_.engine.tree.nodes[slot_of(region)].children.size;
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE std::size_t VICINITY_TREE::depth(region_handle region) const {
    return state_.engine.tree.nodes[slot_of(region)].depth;
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE region_handle VICINITY_TREE::coordinate_system(region_handle region) const {
    return state_.engine.tree.handle_of(state_.engine.tree.nodes[slot_of(region)].system);
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE std::size_t VICINITY_TREE::size() const noexcept { return state_.engine.tree.nodes.size() - 1; }

VICINITY_TREE_TEMPLATE
VICINITY_INLINE bool VICINITY_TREE::empty() const noexcept { return size() == 0; }

VICINITY_TREE_TEMPLATE
VICINITY_INLINE auto VICINITY_TREE::options() const noexcept -> const options_type& { return state_.options; }

VICINITY_TREE_TEMPLATE
VICINITY_INLINE std::size_t VICINITY_TREE::memory_bytes() const noexcept { return detail::allocated_bytes(state_); }

VICINITY_TREE_TEMPLATE
VICINITY_INLINE detail::region_index VICINITY_TREE::slot_of(region_handle region) const {
    return detail::region_index{state_.engine.tree.nodes.index_of(region)};
}

VICINITY_TREE_TEMPLATE
VICINITY_INLINE errc VICINITY_TREE::begin_edit(region_handle region) noexcept {
    if (!contains(region)) return errc::stale_handle;
    if (region == root()) return errc::is_root;
    state_.changes.note();
    return errc::ok;
}

VICINITY_TREE_TEMPLATE template <auto Search, class Hit, class Sink, class... Arguments>
flow VICINITY_TREE::search(bool is_valid, Sink& sink, const region_query_options& query,
                           const Arguments&... arguments) const {
    const detail::outlet out(sink, state_.changes);
    const auto report = [&](detail::slice<const Hit> hits) {
        for (const Hit *hit = hits.data(), *const end = hit + hits.size(); hit != end; ++hit) {
            if constexpr (std::same_as<Hit, region_handle>) {
                if (!out(*hit)) return false;
            } else {
                if (!out(hit->region, hit->distance)) return false;
            }
        }
        return true;
    };
    const detail::search_output<Hit> output{report, query.workspace != nullptr ? query.workspace : options().memory};
    return detail::flow_of(!is_valid || detail::run<Search>(state_.engine, state_.source(), arguments..., output));
}

VICINITY_TREE_TEMPLATE template <class Sink>
VICINITY_INLINE flow VICINITY_TREE::search_within(region_handle top, detail::generations which, const Point& point,
                                                  scalar_type distance, Sink& sink,
                                                  const region_query_options& query) const {
    const auto p = detail::to_vec(point);
    const std::optional<scalar_type> limit = detail::distance_limit(distance);
    return search<&engine::find_within, detail::region_at_distance<scalar_type>>(
        contains(top) && limit && detail::is_in_range(p), sink, query, detail::index_of(top), which, p,
        limit.value_or(0));
}

VICINITY_TREE_TEMPLATE template <auto Measure, class Answer>
VICINITY_INLINE result<Answer> VICINITY_TREE::measure(region_handle region, const Point& point) const {
    if (!contains(region)) return errc::stale_handle;
    const auto p = detail::to_vec(point);
    if (!detail::is_in_range(p)) return detail::validate_position(p);
    return detail::run<Measure>(state_.engine, state_.source(), detail::index_of(region), p);
}
// clang-format on

}  // namespace vicinity

#undef VICINITY_TREE
#undef VICINITY_TREE_TEMPLATE
