// The tree's public class. It converts the user's types, and runs the user's sink over each batch that the engine
// finds.
#pragma once

#include <vicinity/core/undo_guard.hpp>
#include <vicinity/join/cast_shell.hpp>
#include <vicinity/tree/adapters.hpp>

#if !VICINITY_COMPILED
#include <vicinity/tree/algorithms/all.hpp>
#endif

namespace vicinity {

namespace detail::inline VICINITY_ISA {
struct tree_link;
}  // namespace detail::inline VICINITY_ISA

/// An adaptive index of points and convex shapes that may move, each with a value: a `quadtree` in 2D, an `octree` in
/// 3D.
template <point Point, std::move_constructible Value>
class spatial_tree {
public:
    using point_type = Point;
    using scalar_type = scalar_of<Point>;
    using value_type = Value;
    using options_type = tree_options<Point>;
    using entry = tree_entry<Point, Value>;
    using neighbor_span = std::span<const tree_neighbor<Point, Value>>;
    using leaf = tree_leaf<Point, Value>;
    using iterator = tree_iterator<Point, Value>;

    /// Allocates nothing. Bad options are misuse.
    VICINITY_INLINE spatial_tree() : spatial_tree(options_type{}) {}
    VICINITY_INLINE explicit spatial_tree(const options_type& options) : state_(detail::accepted(options)) {}

    /// A copy keeps the handles, and goes on to give the same answers. What is moved from is left empty.
    // NOLINTNEXTLINE(performance-noexcept-move-constructor): between two resources a move allocates.
    VICINITY_INLINE_SPECIAL_MEMBERS(spatial_tree);

    // Changing. A bad position or size, or a stale handle, is refused. A change ends all entries and leaves.

    /// Takes time in proportion to the depth.
    template <point_like<Point> Position = Point>
    VICINITY_INLINE result<entity_handle> insert(const Position& position, Value value,
                                                 const entity_options& options = {}) {
        return insert_body(detail::body_of(detail::to_vec<Point>(position)), std::move(value), options);
    }
    template <primitive_shape<Point> Body>
    VICINITY_INLINE result<entity_handle> insert(const Body& body, Value value, const entity_options& options = {}) {
        return insert_body(form_of(body), std::move(value), options);
    }

    /// Constant time within a leaf. The entity keeps the size and the shape that it was given: its corners
    /// are rounded once from those, however often it moves.
    template <point_like<Point> Position = Point>
    VICINITY_INLINE result<void> move(entity_handle entity, const Position& position) {
        if (!contains(entity)) return errc::stale_handle;
        state_.changes.note();
        return state_.engine.move(entity.index(),
                                  detail::center_for<Point>(state_.engine, entity, detail::to_vec<Point>(position)));
    }

    /// Gives the entity exactly this body, whatever it was before.
    template <primitive_shape<Point> Body>
    VICINITY_INLINE result<void> move(entity_handle entity, const Body& body) {
        if (!contains(entity)) return errc::stale_handle;
        state_.changes.note();
        return detail::run<call_for<Body>(&engine::reshape, &engine::reshape_as)>(state_.engine, entity.index(),
                                                                                  form_of(body));
    }

    /// A move into another space. The handle stays valid.
    template <point_like<Point> Position = Point>
    VICINITY_PER_ISA result<void> transfer(entity_handle entity, space_id space, const Position& position) {
        return edit(entity, [&]() VICINITY_INLINE_LAMBDA {
            const auto center = detail::center_for<Point>(state_.engine, entity, detail::to_vec<Point>(position));
            return detail::run<&engine::transfer>(state_.engine, entity.index(), space, detail::body_of(center));
        });
    }
    template <primitive_shape<Point> Body>
    VICINITY_PER_ISA result<void> transfer(entity_handle entity, space_id space, const Body& body) {
        return edit(entity, [&]() VICINITY_INLINE_LAMBDA {
            return detail::run<call_for<Body>(&engine::transfer, &engine::transfer_shape)>(
                state_.engine, entity.index(), space, form_of(body));
        });
    }

    /// Never allocates.
    VICINITY_INLINE result<void> remove(entity_handle entity) noexcept {
        return edit(entity, [&]() VICINITY_INLINE_LAMBDA {
            detail::run<&engine::retire>(state_.engine, entity.index());
            state_.values.erase(entity.index());
            state_.engine.release(entity.index());
        });
    }

    /// A search finds the entities that share a bit with its own mask.
    VICINITY_INLINE result<void> set_layers(entity_handle entity, layer_mask layers) {
        return edit(entity, [&]() VICINITY_INLINE_LAMBDA {
            detail::run<&engine::set_layers>(state_.engine, entity.index(), layers);
        });
    }

    /// Adds an entity for each element, faster than one by one. `handles` gets one for each element: null for a bad
    /// one, which is skipped and reported.
    template <indexable_range Range, class PlaceOf, std::invocable<detail::element_of<Range>> ValueOf,
              sink<entity_handle> Handles = detail::ignore_handles>
        requires entity_projection<PlaceOf, Range, Point>
    VICINITY_INLINE batch_report insert_all(Range&& range, PlaceOf place_of, ValueOf value_of, Handles&& handles = {},
                                            const entity_options& options = {}) {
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

    /// Moves `entities[i]` to the place of `range[i]`, faster than one by one. Bad ones are skipped and reported.
    /// `place_of` may be called for later elements before earlier ones are moved. An executor's tasks call it, if it
    /// gives points, boxes or spheres. The moves are made on this thread. More than `count_limit` are refused as a
    /// whole.
    template <indexable_range Range, class PlaceOf = detail::identity, executor Executor = serial_executor>
        requires entity_projection<PlaceOf, Range, Point>
    VICINITY_INLINE batch_report move_all(std::span<const entity_handle> entities, Range&& range, PlaceOf place_of = {},
                                          Executor&& execute = {}) {
        if (entities.size() != detail::size_of(range))
            return {.skipped = entities.size(), .error = errc::size_mismatch};
        if (entities.size() > count_limit) return {.skipped = entities.size(), .error = errc::limit_reached};
        state_.changes.note();
        return detail::move_range<Point>(state_.engine, entities, range, place_of, execute);
    }

    /// The same for a range of places.
    template <indexable_range Range, class Executor>
        requires(!entity_projection<Executor, Range, Point> && executor<Executor>)
    VICINITY_INLINE batch_report move_all(std::span<const entity_handle> entities, Range&& range, Executor&& execute) {
        return move_all(entities, range, detail::identity{}, execute);
    }

    /// The same for handles in a container with a pointer and a count, such as Unreal's `TArray`.
    template <detail::foreign_array_of<entity_handle> Handles, indexable_range Range,
              class Projection = detail::identity, class... Executor>
    VICINITY_INLINE batch_report move_all(const Handles& entities, Range&& range, Projection&& position_of = {},
                                          Executor&&... execute) {
        return move_all(detail::span_of<entity_handle>(entities), range, std::forward<Projection>(position_of),
                        execute...);
    }

    /// Removes the entities for which `doomed(entry)` is true, and returns how many.
    template <std::predicate<const tree_entry<Point, Value>&> Predicate>
    VICINITY_INLINE std::size_t remove_if(Predicate doomed) {
        const std::size_t before = size();
        for (const entry each : *this) {
            const detail::change_watch watch(state_.changes);
            if (watch.guarded(doomed)(each)) remove(each.handle());
        }
        return before - size();
    }

    /// Subtracts `origin` from all entities, in every space, and from the cells. Handles, sizes and the ids of leaves
    /// stay. It takes linear time. If an entity would leave the range of coordinates, it is refused as `out_of_range`.
    template <point_like<Point> Position = Point>
    VICINITY_PER_ISA result<void> shift_origin(const Position& origin) {
        const auto by = detail::to_vec<Point>(origin);
        const errc error = detail::run<&engine::can_shift>(state_.engine, by, detail::coordinate_range<Point>());
        if (error != errc::ok) return error;
        state_.changes.note();
        detail::run<&engine::shift_origin>(state_.engine, by);
        return {};
    }

    /// Keeps the memory. Old handles stay stale.
    VICINITY_INLINE void clear() noexcept {
        state_.changes.note();
        state_.values.clear();
        detail::run<&engine::clear>(state_.engine);
    }

    /// Room for `count` entities in all, of the kind that it has most of, unless they lie so that most leaves are
    /// empty.
    VICINITY_INLINE result<void> reserve(std::size_t count) {
        if (count > detail::lesser(detail::value_store<Value>::size_limit, engine::most_to_reserve))
            return errc::limit_reached;
        state_.changes.note();
        state_.values.reserve(count);
        detail::run<&engine::reserve>(state_.engine, count);
        return {};
    }

    /// Changes no later answer or order. Handles stay valid, so the record behind each index that was ever used stays.
    VICINITY_INLINE void shrink_to_fit() {
        state_.changes.note();
        detail::run<&engine::compact>(state_.engine);
        detail::shrink_buffers(state_);
    }

    // Searches. Each looks in one space. One with a bad shape, position or path finds nothing, and a cast
    // says so in its result.

    /// Each entity that shares a point with the shape. If there are boxes or other shapes in the space and on the
    /// layers that are searched, the shape must have `overlaps`, and if there are spheres, `nearest_boundary_point`.
    template <shape<Point> Shape, sink<tree_entry<Point, Value>> Sink>
    VICINITY_INLINE flow query(const Shape& shape, Sink&& sink, const tree_query_options& options = {}) const {
        const detail::outlet out(sink, state_.changes);
        return detail::flow_of(
            detail::query_tree<Point>(state_.engine, shape, scope_of(options), slot_visitor_for(out)));
    }

    /// Gives `(entry, distance)` for the `k` nearest that `filter(entry)` accepts: nearest first, and equally near ones
    /// by their handles' index.
    template <point_like<Point> Position = Point, sink<tree_entry<Point, Value>, scalar_of<Point>> Sink,
              std::predicate<const tree_entry<Point, Value>&> Filter = detail::accept_all>
    VICINITY_INLINE flow nearest(const Position& position, std::size_t k, Sink&& sink,
                                 const tree_search_options<scalar_type>& search = {}, Filter filter = {}) const {
        const detail::outlet out(sink, state_.changes);
        const auto from = detail::to_vec<Point>(position);
        const std::optional<scalar_type> limit = detail::distance_limit(search.max_distance);
        if (k == 0 || !limit || !detail::is_in_range(from)) return flow::proceed;
        detail::nearest_request<scalar_type, dimensions_of<Point>> request{
            detail::body_of(from), k, *limit, search.to_center, {}};
        const auto accepts = [&](std::uint32_t index)
                                 VICINITY_INLINE_LAMBDA -> bool { return out.guarded(filter)(entry(state_, index)); };
        if constexpr (!std::same_as<Filter, detail::accept_all>) request.accepts = accepts;
        const auto report = [&](std::uint32_t index, scalar_type distance)
                                VICINITY_INLINE_LAMBDA { return out(entry(state_, index), distance); };
        return detail::flow_of(detail::run<&engine::nearest>(state_.engine, request, scope_of(search), report));
    }

    /// Gives `(entry, distance)` for all that a ray, a segment or a swept shape touches, in order. A path that starts
    /// in an entity hits it at zero. A visitor that returns a distance shortens the path to it.
    template <cast_path<Point> Path, cast_sink<tree_entry<Point, Value>, scalar_of<Point>> Sink>
    VICINITY_PER_ISA cast_result<flow> cast(const Path& path, Sink&& sink,
                                            const tree_query_options& options = {}) const {
        const detail::outlet out(sink, state_.changes);
        auto plain = detail::plain_path_of(path);
        plain.skips_resting = options.skips_resting;
        if (const errc error = plain.validate(); error != errc::ok) return {flow::proceed, error};
        scalar_type limit = unlimited<scalar_type>;
        const auto report = [&](std::uint32_t index, scalar_type distance) VICINITY_INLINE_LAMBDA {
            return detail::report_hit(out, sink, entry(state_, index), distance, limit);
        };
        return detail::flow_of(
            detail::run<&engine::cast_in_order>(state_.engine, plain, scope_of(options), limit, report));
    }

    /// The nearest hit. With an exact test, the nearest by that test's distances. One that is less than the distance
    /// to the body is misuse. Never allocates.
    template <cast_path<Point> Path, exact_test<tree_entry<Point, Value>, scalar_of<Point>> Test = detail::accept_all>
    [[nodiscard]] VICINITY_INLINE cast_result<std::optional<cast_hit<scalar_of<Point>>>> cast_first(
        const Path& path, const tree_query_options& options = {}, Test test = {}) const {
        return cast_for(detail::cast_goal::first_hit, path, options, test);
    }

    /// Whether there is any hit: a line of sight. It ends at the first that the test confirms. Never allocates.
    template <cast_path<Point> Path, exact_test<tree_entry<Point, Value>, scalar_of<Point>> Test = detail::accept_all>
    [[nodiscard]] VICINITY_INLINE cast_result<bool> cast_any(const Path& path, const tree_query_options& options = {},
                                                             Test test = {}) const {
        const auto hit = cast_for(detail::cast_goal::any_hit, path, options, test);
        return {hit.has_value(), hit.error()};
    }

    /// Where a path met the entity that it hit, and the normal there. A stale handle or a bad path is misuse.
    template <cast_path<Point> Path>
    [[nodiscard]] VICINITY_PER_ISA cast_impact<Point> impact(const Path& path, const cast_hit<scalar_type>& hit) const {
        const auto plain = detail::plain_path_of(path);
        result<void>(plain.validate()).value();
        return detail::impact_of<Point>(plain, state_.engine.primitive_of(entities().index_of(hit.entity)),
                                        hit.distance);
    }

    /// Each leaf whose cell the shape touches, empty ones too. A shape without `overlaps` goes by its bounds.
    template <shape<Point> Shape, sink<tree_leaf<Point, Value>> Sink>
    VICINITY_INLINE flow for_each_leaf(const Shape& shape, Sink&& sink, space_id space = 0) const {
        const detail::outlet out(sink, state_.changes);
        const auto report = [&](const detail::leaf_summary<scalar_type, dimensions_of<Point>>& each)
                                VICINITY_INLINE_LAMBDA { return out(leaf(state_, each, space)); };
        return detail::flow_of(detail::for_each_leaf_in<Point>(state_.engine, shape, space, report));
    }

    // Whole-set passes. An executor searches in parallel. The sink is called on this thread all the same, and in the
    // same order.

    /// `cast_first` for each element, and much quicker for many short paths: gives `(i, cast_hit)` for those that hit,
    /// in order. An exact test takes `(i, entry, distance)`. Tasks call it and `path_of`. Bad paths are
    /// skipped and reported.
    template <indexable_range Range, path_projection<Range, Point> PathOf,
              sink<std::size_t, cast_hit<scalar_of<Point>>> Sink,
              batch_test<tree_entry<Point, Value>, scalar_of<Point>> Test = detail::accept_all,
              executor Executor = serial_executor>
    VICINITY_INLINE cast_report for_each_first_hit(Range&& range, PathOf path_of, Sink&& sink,
                                                   const tree_query_options& options = {}, Test test = {},
                                                   Executor&& execute = {}) const {
        return cast_batch(detail::cast_goal::first_hit, range, path_of, options, test, execute,
                          detail::outlet(sink, state_.changes));
    }

    /// The same for `cast_any`: gives `i` for those that hit, in order.
    template <indexable_range Range, path_projection<Range, Point> PathOf, sink<std::size_t> Sink,
              batch_test<tree_entry<Point, Value>, scalar_of<Point>> Test = detail::accept_all,
              executor Executor = serial_executor>
    VICINITY_INLINE cast_report for_each_blocked(Range&& range, PathOf path_of, Sink&& sink,
                                                 const tree_query_options& options = {}, Test test = {},
                                                 Executor&& execute = {}) const {
        const detail::outlet out(sink, state_.changes);
        return cast_batch(detail::cast_goal::any_hit, range, path_of, options, test, execute,
                          [&](std::size_t path, const auto& /*hit*/) VICINITY_INLINE_LAMBDA { return out(path); });
    }

    /// Gives `(entry, entry)` for each two entities of one space that share a point, once.
    template <pair_sink<tree_entry<Point, Value>, tree_entry<Point, Value>> Sink, executor Executor = serial_executor>
    VICINITY_INLINE flow for_each_overlapping_pair(Sink&& sink, const layer_pair& layers = {},
                                                   Executor&& execute = {}) const {
        return pair_with(*this, {layers, std::nullopt}, sink, execute);
    }

    /// The same for an entity of this tree, which comes first, and one of another.
    template <class OtherValue, pair_sink<tree_entry<Point, Value>, tree_entry<Point, OtherValue>> Sink,
              executor Executor = serial_executor>
    VICINITY_INLINE flow for_each_overlapping_pair(const spatial_tree<Point, OtherValue>& other, Sink&& sink,
                                                   const layer_pair& layers = {}, Executor&& execute = {}) const {
        return pair_with(other, {layers, std::nullopt}, sink, execute);
    }

    /// Each two entities of one space whose surfaces are within `radius`, once. A bad radius is refused.
    template <pair_sink<tree_entry<Point, Value>, tree_entry<Point, Value>> Sink, executor Executor = serial_executor>
    VICINITY_INLINE result<void> for_each_pair(scalar_type radius, Sink&& sink, const layer_pair& layers = {},
                                               Executor&& execute = {}) const {
        return for_each_pair(*this, radius, sink, layers, execute);
    }
    template <class OtherValue, pair_sink<tree_entry<Point, Value>, tree_entry<Point, OtherValue>> Sink,
              executor Executor = serial_executor>
    VICINITY_INLINE result<void> for_each_pair(const spatial_tree<Point, OtherValue>& other, scalar_type radius,
                                               Sink&& sink, const layer_pair& layers = {},
                                               Executor&& execute = {}) const {
        if (const errc error = detail::validate_distance(radius); error != errc::ok) return error;
        pair_with(other, {layers, radius}, sink, execute);
        return {};
    }

    /// Calls `visit(entry, neighbors)` for each entity of the first side, with its `k` nearest of the second within
    /// `max_distance`, in the order of `nearest`. It is not its own neighbor. The span may be empty, and lasts for the
    /// call.
    template <visitor<tree_entry<Point, Value>, std::span<const tree_neighbor<Point, Value>>> Visitor,
              executor Executor = serial_executor>
    VICINITY_INLINE result<void> for_each_nearest(std::size_t k, scalar_type max_distance, Visitor&& visit,
                                                  const nearest_pass_options& options = {},
                                                  Executor&& execute = {}) const {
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

    /// The same for two sides that are at hand as a `layer_pair`.
    template <visitor<entry, neighbor_span> Visitor, std::same_as<layer_pair> Sides,
              executor Executor = serial_executor>
    VICINITY_INLINE result<void> for_each_nearest(std::size_t k, scalar_type max_distance, Visitor&& visit,
                                                  const Sides& layers, Executor&& execute = {}) const {
        return for_each_nearest(k, max_distance, visit, {.first = layers.first, .second = layers.second}, execute);
    }

    /// These are the batches of casts, with no exact test and on an executor.
    template <indexable_range Range, path_projection<Range, Point> PathOf,
              sink<std::size_t, cast_hit<scalar_type>> Sink, executor Executor>
    VICINITY_INLINE cast_report for_each_first_hit(Range&& range, PathOf path_of, Sink&& sink,
                                                   const tree_query_options& options, Executor&& execute) const {
        return for_each_first_hit(range, std::move(path_of), sink, options, detail::accept_all{}, execute);
    }
    template <indexable_range Range, path_projection<Range, Point> PathOf, sink<std::size_t> Sink, executor Executor>
    VICINITY_INLINE cast_report for_each_blocked(Range&& range, PathOf path_of, Sink&& sink,
                                                 const tree_query_options& options, Executor&& execute) const {
        return for_each_blocked(range, std::move(path_of), sink, options, detail::accept_all{}, execute);
    }

    /// These are the pair passes, for all layers and on an executor.
    template <pair_sink<entry, entry> Sink, executor Executor>
    VICINITY_INLINE flow for_each_overlapping_pair(Sink&& sink, Executor&& execute) const {
        return for_each_overlapping_pair(sink, layer_pair{}, execute);
    }
    template <class OtherValue, pair_sink<entry, tree_entry<Point, OtherValue>> Sink, executor Executor>
    VICINITY_INLINE flow for_each_overlapping_pair(const spatial_tree<Point, OtherValue>& other, Sink&& sink,
                                                   Executor&& execute) const {
        return for_each_overlapping_pair(other, sink, layer_pair{}, execute);
    }
    template <pair_sink<entry, entry> Sink, executor Executor>
    VICINITY_INLINE result<void> for_each_pair(scalar_type radius, Sink&& sink, Executor&& execute) const {
        return for_each_pair(radius, sink, layer_pair{}, execute);
    }
    template <class OtherValue, pair_sink<entry, tree_entry<Point, OtherValue>> Sink, executor Executor>
    VICINITY_INLINE result<void> for_each_pair(const spatial_tree<Point, OtherValue>& other, scalar_type radius,
                                               Sink&& sink, Executor&& execute) const {
        return for_each_pair(other, radius, sink, layer_pair{}, execute);
    }

    // Access, in constant time. A stale handle is misuse in all but `contains`.

    /// Whether the handle is neither null nor stale.
    [[nodiscard]] VICINITY_INLINE bool contains(entity_handle entity) const noexcept {
        return entities().contains(entity);
    }

    /// Its entry, which also gives its shape.
    [[nodiscard]] VICINITY_INLINE entry at(entity_handle entity) const { return {state_, entities().index_of(entity)}; }

    /// These are as in `tree_entry`. The value may be changed in place.
    [[nodiscard]] VICINITY_INLINE const Value& value(entity_handle entity) const { return at(entity).value(); }
    [[nodiscard]] VICINITY_INLINE Value& value(entity_handle entity) {
        return state_.values[entities().index_of(entity)];
    }
    [[nodiscard]] VICINITY_INLINE Point position(entity_handle entity) const { return at(entity).position(); }
    [[nodiscard]] VICINITY_INLINE box<Point> bounds(entity_handle entity) const { return at(entity).bounds(); }
    [[nodiscard]] VICINITY_INLINE scalar_type radius(entity_handle entity) const { return at(entity).radius(); }
    [[nodiscard]] VICINITY_INLINE layer_mask layers(entity_handle entity) const { return at(entity).layers(); }
    [[nodiscard]] VICINITY_INLINE space_id space(entity_handle entity) const { return at(entity).space(); }

    /// The entities of all spaces, by their handles' index. Moving or removing the current one is safe.
    [[nodiscard]] VICINITY_INLINE iterator begin() const noexcept { return ++end(); }
    [[nodiscard]] VICINITY_INLINE iterator end() const noexcept { return {state_, detail::none}; }

    [[nodiscard]] VICINITY_INLINE std::size_t size() const noexcept { return entities().size(); }
    [[nodiscard]] VICINITY_INLINE bool empty() const noexcept { return size() == 0; }
    [[nodiscard]] const options_type& options() const noexcept { return state_.options; }

    /// Of all spaces together. Takes time in proportion to the number of leaves.
    [[nodiscard]] VICINITY_INLINE tree_stats stats() const noexcept {
        tree_stats all = detail::run<&engine::stats>(state_.engine);
        all.memory_bytes = memory_bytes();
        return all;
    }

    /// The bytes that it holds from its resource, scratch included.
    [[nodiscard]] VICINITY_INLINE std::size_t memory_bytes() const noexcept { return detail::allocated_bytes(state_); }

private:
    friend struct detail::snapshot_access;
    friend struct detail::tree_link;
    template <point, std::move_constructible>
    friend class spatial_tree;
    using engine = detail::tree_engine_for<Point>;
    using any_body = detail::body_for<Point>;

    [[nodiscard]] VICINITY_INLINE const detail::entity_table& entities() const noexcept {
        return state_.engine.entities();
    }
    [[nodiscard]] VICINITY_INLINE static detail::search_scope scope_of(const auto& options) noexcept {
        return {options.space, options.layers, options.workspace};
    }

    /// A box or a sphere goes to the engine as a `body`, and any other shape as a `primitive`, by a call of its own.
    template <class Body>
    VICINITY_INLINE static auto form_of(const Body& body) {
        if constexpr (box_or_sphere<Body, Point>) {
            return detail::body_of(body);
        } else {
            return detail::primitive_of(body);
        }
    }
    template <class Body>
    static consteval auto call_for([[maybe_unused]] auto for_body, [[maybe_unused]] auto for_shape) {
        if constexpr (box_or_sphere<Body, Point>) {
            return for_body;
        } else {
            return for_shape;
        }
    }

    VICINITY_INLINE entity_handle add(const any_body& shape, const entity_options& options) {
        return shape.kind == detail::body_kind::point && options.space == 0
                   ? detail::run<&engine::insert_point>(state_.engine, shape.core.lower, options.layers)
                   : detail::run<&engine::insert>(state_.engine, shape, options);
    }
    VICINITY_INLINE entity_handle add(const detail::primitive_for<Point>& shape, const entity_options& options) {
        return detail::run<&engine::insert_shape>(state_.engine, shape, options);
    }

    template <class Form>
    VICINITY_INLINE result<entity_handle> insert_body(const Form& shape, Value&& value, const entity_options& options) {
        if (const errc error = shape.validate(); error != errc::ok) return error;
        if (state_.is_full()) return errc::limit_reached;
        state_.changes.note();
        const std::uint32_t index = state_.engine.next_index();
        state_.engine.record_birth(index, detail::birthmark_of(shape, options, value));
        state_.values.emplace(index, std::move(value));
        detail::undo_guard guard([&]() VICINITY_INLINE_LAMBDA { state_.values.erase(index); });
        const entity_handle added = add(shape, options);
        guard.dismiss();
        return added;
    }

    template <class Edit>
    VICINITY_INLINE result<void> edit(entity_handle entity, const Edit& apply) {
        if (!contains(entity)) return errc::stale_handle;
        state_.changes.note();
        return detail::outcome_of(apply);
    }

    template <class Path, class Test>
    VICINITY_INLINE cast_result<std::optional<cast_hit<scalar_of<Point>>>> cast_for(detail::cast_goal goal,
                                                                                    const Path& path,
                                                                                    const tree_query_options& options,
                                                                                    Test& test) const {
        auto plain = detail::plain_path_of(path);
        plain.skips_resting = options.skips_resting;
        if (const errc error = plain.validate(); error != errc::ok) return {std::nullopt, error};
        const detail::change_watch watch(state_.changes);
        const auto confirm = [&](std::uint32_t index, scalar_type distance) VICINITY_INLINE_LAMBDA {
            return detail::confirmed_distance(
                watch.guarded(test)(entry(state_, index), distance), distance,
                [&]() VICINITY_INLINE_LAMBDA { return state_.engine.body_of(index).outer_bounds(); });
        };
        const detail::found_entity<scalar_type> hit =
            detail::run<&engine::cast_for>(state_.engine, goal, plain, scope_of(options),
                                           detail::unless_absent<detail::hit_test<scalar_type>, Test>(confirm));
        if (hit.entity == detail::none) return std::nullopt;
        return cast_hit<scalar_type>{entities().handle_of(hit.entity), hit.distance};
    }

    template <class Range, class PathOf, class Test, class Report>
    VICINITY_INLINE cast_report cast_batch(detail::cast_goal goal, Range& range, PathOf& path_of,
                                           const tree_query_options& options, Test& test, detail::executor_ref execute,
                                           const Report& report) const {
        const auto confirm = [&](std::size_t path, std::uint32_t index, scalar_type distance) VICINITY_INLINE_LAMBDA {
            return detail::confirmed_distance(
                test(path, entry(state_, index), distance), distance,
                [&]() VICINITY_INLINE_LAMBDA { return state_.engine.body_of(index).outer_bounds(); });
        };
        const auto cast = [&](const auto& request, detail::path_hit_sink<scalar_type> hits) VICINITY_INLINE_LAMBDA {
            return detail::run<&engine::cast_all>(state_.engine, request, scope_of(options), execute, hits);
        };
        return detail::cast_each<Point>(
            goal, range, path_of, detail::unless_absent<detail::batch_hit_test<scalar_type>, Test>(confirm), cast,
            [&](std::size_t path, const detail::found_entity<scalar_type>& hit) VICINITY_INLINE_LAMBDA {
                return report(path, cast_hit<scalar_type>{entities().handle_of(hit.entity), hit.distance});
            },
            options.skips_resting);
    }

    template <class OtherValue, class Sink>
    VICINITY_INLINE flow pair_with(const spatial_tree<Point, OtherValue>& other,
                                   const detail::pair_request<scalar_type>& request, Sink& sink,
                                   detail::executor_ref execute) const {
        const detail::outlet out(sink, state_.changes, other.state_.changes);
        const auto report = [&](detail::slice<const detail::entity_pair> pairs) VICINITY_INLINE_LAMBDA {
            for (const detail::entity_pair *pair = pairs.data(), *const end = pair + pairs.size(); pair != end;
                 ++pair) {
                if (!out(entry(state_, pair->first), tree_entry<Point, OtherValue>(other.state_, pair->second)))
                    return false;
            }
            return true;
        };
        return detail::flow_of(
            detail::run<&engine::pairs>(state_.engine, other.state_.engine, request, execute, report));
    }

    /// Turns a query's batches of slots into entries for an `outlet`.
    template <class Out>
    VICINITY_INLINE auto slot_visitor_for(const Out& out) const noexcept {
        return [this, &out](const detail::hit_batch& hits) {
            // A point's entry keeps its slot, and reads its position from there. The others get `none`.
            const std::uint32_t slot_mask = hits.kind == detail::body_kind::point ? 0 : detail::none;
            const std::uint32_t* const indices = hits.entities;
            for (const std::uint32_t *slot = hits.begin, *const end = hits.end; slot != end; ++slot) {
                if (!out(entry(state_, indices[*slot], *slot | slot_mask))) return false;
            }
            return true;
        };
    }

    detail::whole_value<detail::tree_state<Point, Value>> state_;
};

namespace detail::inline VICINITY_ISA {

/// All that the interest manager and the contact tracker may do to a tree beyond its public calls. They name entities
/// by index, as the engine does.
struct tree_link {
    template <point Point, class Value>
    VICINITY_INLINE static const tree_engine_for<Point>& engine_of(const spatial_tree<Point, Value>& tree) noexcept {
        return tree.state_.engine;
    }

    /// For a tree's owner. This counts as a change, so it is misuse inside the tree's visitors.
    template <point Point, class Value>
    VICINITY_INLINE static tree_engine_for<Point>& engine_to_edit(spatial_tree<Point, Value>& tree) noexcept {
        tree.state_.changes.note();
        return tree.state_.engine;
    }

    /// Of an entity that has been retired, only the handle and the value are left.
    template <point Point, class Value>
    VICINITY_INLINE static tree_entry<Point, Value> entry_of(const spatial_tree<Point, Value>& tree,
                                                             std::uint32_t entity) noexcept {
        return {tree.state_, entity};
    }

    /// Destroys the value of an entity that the owner has retired, and frees its index.
    template <point Point, class Value>
    static void release(spatial_tree<Point, Value>& tree, std::uint32_t entity) noexcept {
        tree.state_.values.erase(entity);
        tree.state_.engine.release(entity);
    }

    /// For a `change_watch`.
    template <point Point, class Value>
    VICINITY_INLINE static const change_counter& changes_of(const spatial_tree<Point, Value>& tree) noexcept {
        return tree.state_.changes;
    }
};

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
