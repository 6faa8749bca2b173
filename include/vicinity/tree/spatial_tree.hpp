// The tree's public class. The bodies of its calls are in shell_edits.hpp and shell_searches.hpp.
#pragma once

#include <vicinity/search/concepts.hpp>
#include <vicinity/tree/views.hpp>

namespace vicinity {

namespace detail::inline VICINITY_ISA {
struct tree_link;
}  // namespace detail::inline VICINITY_ISA

/// An adaptive index of points, boxes and spheres that move, each with a value: a `quadtree` in 2D, an `octree` in 3D.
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
    result<entity_handle> insert(const Position& position, Value value, const entity_options& options = {});
    template <box_or_sphere<Point> Body>
    result<entity_handle> insert(const Body& body, Value value, const entity_options& options = {});

    /// Constant time within a leaf. A sphere keeps its radius, and a box the size that it was given: its corners
    /// are rounded once from that, however often it moves.
    template <point_like<Point> Position = Point>
    result<void> move(entity_handle entity, const Position& position);

    /// Gives the entity exactly this body, whatever it was before.
    template <box_or_sphere<Point> Body>
    result<void> move(entity_handle entity, const Body& body);

    /// A move into another space. The handle stays valid.
    template <point_like<Point> Position = Point>
    VICINITY_PER_ISA result<void> transfer(entity_handle entity, space_id space, const Position& position);
    template <box_or_sphere<Point> Body>
    VICINITY_PER_ISA result<void> transfer(entity_handle entity, space_id space, const Body& body);

    /// Never allocates.
    VICINITY_PER_ISA result<void> remove(entity_handle entity) noexcept;

    /// A search finds the entities that share a bit with its own mask.
    VICINITY_PER_ISA result<void> set_layers(entity_handle entity, layer_mask layers);

    /// Adds an entity for each element, faster than one by one. `handles` gets one for each element: null for a bad
    /// one, which is skipped and reported.
    template <indexable_range Range, class PlaceOf, std::invocable<detail::element_of<Range>> ValueOf,
              sink<entity_handle> Handles = detail::ignore_handles>
        requires place_projection<PlaceOf, Range, Point>
    batch_report insert_all(Range&& range, PlaceOf place_of, ValueOf value_of, Handles&& handles = {},
                            const entity_options& options = {});

    /// Moves `entities[i]` to the place of `range[i]`, faster than one by one. Bad ones are skipped and reported.
    /// `place_of` may be called for later elements before earlier ones are moved.
    template <indexable_range Range, class PlaceOf = detail::identity>
        requires place_projection<PlaceOf, Range, Point>
    batch_report move_all(std::span<const entity_handle> entities, Range&& range, PlaceOf place_of = {});

    /// The same for handles in a container with a pointer and a count, such as Unreal's `TArray`.
    template <detail::foreign_array_of<entity_handle> Handles, indexable_range Range,
              class Projection = detail::identity>
    VICINITY_INLINE batch_report move_all(const Handles& entities, Range&& range, Projection position_of = {}) {
        return move_all(detail::span_of<entity_handle>(entities), range, std::move(position_of));
    }

    /// Removes the entities for which `doomed(entry)` is true, and returns how many.
    template <std::predicate<const tree_entry<Point, Value>&> Predicate>
    std::size_t remove_if(Predicate doomed);

    /// Keeps the memory. Old handles stay stale.
    void clear() noexcept;

    /// Room for `count` entities in all, of the kind that it has most of, unless they lie so that most leaves are
    /// empty.
    result<void> reserve(std::size_t count);

    /// Changes no later answer or order. Handles stay valid, so the record behind each index that was ever used stays.
    void shrink_to_fit();

    // Searches. Each looks in one space. One with a bad shape, position or path finds nothing, and a cast
    // says so in its result.

    /// Each entity that shares a point with the shape. If there are boxes in the space and on the layers
    /// that are searched, the shape must have `overlaps`, and if there are spheres, `nearest_boundary_point`.
    template <shape<Point> Shape, sink<tree_entry<Point, Value>> Sink>
    VICINITY_PER_ISA flow query(const Shape& shape, Sink&& sink, const tree_query_options& options = {}) const;

    /// Gives `(entry, distance)` for the `k` nearest that `filter(entry)` accepts: nearest first, and equally near ones
    /// by their handles' index.
    template <point_like<Point> Position = Point, sink<tree_entry<Point, Value>, scalar_of<Point>> Sink,
              std::predicate<const tree_entry<Point, Value>&> Filter = detail::accept_all>
    VICINITY_PER_ISA flow nearest(const Position& position, std::size_t k, Sink&& sink,
                                  const tree_search_options<scalar_type>& search = {}, Filter filter = {}) const;

    /// Gives `(entry, distance)` for all that a ray, segment or swept sphere touches, in order. A path that starts in
    /// an entity hits it at zero. A visitor that returns a distance shortens the path to it.
    template <cast_path<Point> Path, cast_sink<tree_entry<Point, Value>, scalar_of<Point>> Sink>
    VICINITY_PER_ISA cast_result<flow> cast(const Path& path, Sink&& sink,
                                            const tree_query_options& options = {}) const;

    /// The nearest hit. With an exact test, the nearest by that test's distances. One that is less than the distance
    /// to the body is misuse. Never allocates.
    template <cast_path<Point> Path, exact_test<tree_entry<Point, Value>, scalar_of<Point>> Test = detail::accept_all>
    [[nodiscard]] cast_result<std::optional<cast_hit<scalar_of<Point>>>> cast_first(
        const Path& path, const tree_query_options& options = {}, Test test = {}) const;

    /// Whether there is any hit: a line of sight. It ends at the first that the test confirms. Never allocates.
    template <cast_path<Point> Path, exact_test<tree_entry<Point, Value>, scalar_of<Point>> Test = detail::accept_all>
    [[nodiscard]] cast_result<bool> cast_any(const Path& path, const tree_query_options& options = {},
                                             Test test = {}) const;

    /// Each leaf whose cell the shape touches, empty ones too. A shape without `overlaps` goes by its bounds.
    template <shape<Point> Shape, sink<tree_leaf<Point, Value>> Sink>
    VICINITY_PER_ISA flow for_each_leaf(const Shape& shape, Sink&& sink, space_id space = 0) const;

    // Whole-set passes. An executor searches in parallel. The sink is called on this thread all the same, and in the
    // same order.

    /// `cast_first` for each element, and much quicker for many short paths: gives `(i, cast_hit)` for those that hit,
    /// in order. An exact test takes `(i, entry, distance)`. Tasks call it and `path_of`. Bad paths are
    /// skipped and reported.
    template <indexable_range Range, path_projection<Range, Point> PathOf,
              sink<std::size_t, cast_hit<scalar_of<Point>>> Sink,
              batch_test<tree_entry<Point, Value>, scalar_of<Point>> Test = detail::accept_all,
              executor Executor = serial_executor>
    cast_report for_each_first_hit(Range&& range, PathOf path_of, Sink&& sink, const tree_query_options& options = {},
                                   Test test = {}, Executor&& execute = {}) const;

    /// The same for `cast_any`: gives `i` for those that hit, in order.
    template <indexable_range Range, path_projection<Range, Point> PathOf, sink<std::size_t> Sink,
              batch_test<tree_entry<Point, Value>, scalar_of<Point>> Test = detail::accept_all,
              executor Executor = serial_executor>
    VICINITY_PER_ISA cast_report for_each_blocked(Range&& range, PathOf path_of, Sink&& sink,
                                                  const tree_query_options& options = {}, Test test = {},
                                                  Executor&& execute = {}) const;

    /// Gives `(entry, entry)` for each two entities of one space that share a point, once.
    template <pair_sink<tree_entry<Point, Value>, tree_entry<Point, Value>> Sink, executor Executor = serial_executor>
    flow for_each_overlapping_pair(Sink&& sink, const layer_pair& layers = {}, Executor&& execute = {}) const;

    /// The same for an entity of this tree, which comes first, and one of another.
    template <class OtherValue, pair_sink<tree_entry<Point, Value>, tree_entry<Point, OtherValue>> Sink,
              executor Executor = serial_executor>
    flow for_each_overlapping_pair(const spatial_tree<Point, OtherValue>& other, Sink&& sink,
                                   const layer_pair& layers = {}, Executor&& execute = {}) const;

    /// Each two entities of one space whose surfaces are within `radius`, once. A bad radius is refused.
    template <pair_sink<tree_entry<Point, Value>, tree_entry<Point, Value>> Sink, executor Executor = serial_executor>
    result<void> for_each_pair(scalar_type radius, Sink&& sink, const layer_pair& layers = {},
                               Executor&& execute = {}) const;
    template <class OtherValue, pair_sink<tree_entry<Point, Value>, tree_entry<Point, OtherValue>> Sink,
              executor Executor = serial_executor>
    result<void> for_each_pair(const spatial_tree<Point, OtherValue>& other, scalar_type radius, Sink&& sink,
                               const layer_pair& layers = {}, Executor&& execute = {}) const;

    /// Calls `visit(entry, neighbors)` for each entity of the first side, with its `k` nearest of the second within
    /// `max_distance`, in the order of `nearest`. It is not its own neighbor. The span may be empty, and lasts for the
    /// call.
    template <visitor<tree_entry<Point, Value>, std::span<const tree_neighbor<Point, Value>>> Visitor,
              executor Executor = serial_executor>
    VICINITY_PER_ISA result<void> for_each_nearest(std::size_t k, scalar_type max_distance, Visitor&& visit,
                                                   const nearest_pass_options& options = {},
                                                   Executor&& execute = {}) const;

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

    /// These are as in `tree_entry`. The value may be changed in place.
    [[nodiscard]] VICINITY_INLINE const Value& value(entity_handle entity) const { return entry_of(entity).value(); }
    [[nodiscard]] VICINITY_INLINE Value& value(entity_handle entity) {
        return state_.values[entities().index_of(entity)];
    }
    [[nodiscard]] VICINITY_INLINE Point position(entity_handle entity) const { return entry_of(entity).position(); }
    [[nodiscard]] VICINITY_INLINE box<Point> bounds(entity_handle entity) const { return entry_of(entity).bounds(); }
    [[nodiscard]] VICINITY_INLINE scalar_type radius(entity_handle entity) const { return entry_of(entity).radius(); }
    [[nodiscard]] VICINITY_INLINE layer_mask layers(entity_handle entity) const { return entry_of(entity).layers(); }
    [[nodiscard]] VICINITY_INLINE space_id space(entity_handle entity) const { return entry_of(entity).space(); }

    /// The entities of all spaces, by their handles' index. Moving or removing the current one is safe.
    [[nodiscard]] VICINITY_INLINE iterator begin() const noexcept { return ++end(); }
    [[nodiscard]] VICINITY_INLINE iterator end() const noexcept { return {state_, detail::none}; }

    [[nodiscard]] VICINITY_INLINE std::size_t size() const noexcept { return entities().size(); }
    [[nodiscard]] VICINITY_INLINE bool empty() const noexcept { return size() == 0; }
    [[nodiscard]] const options_type& options() const noexcept { return state_.options; }

    /// Of all spaces together. Takes time in proportion to the number of leaves.
    [[nodiscard]] tree_stats stats() const noexcept;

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
    [[nodiscard]] VICINITY_INLINE entry entry_of(entity_handle entity) const {
        return {state_, entities().index_of(entity)};
    }

    VICINITY_PER_ISA result<entity_handle> insert_body(const any_body& shape, Value&& value,
                                                       const entity_options& options);

    template <class Edit>
    result<void> edit(entity_handle entity, const Edit& apply);

    template <class Path, class Test>
    VICINITY_PER_ISA cast_result<std::optional<cast_hit<scalar_of<Point>>>> cast_for(detail::cast_goal goal,
                                                                                     const Path& path,
                                                                                     const tree_query_options& options,
                                                                                     Test& test) const;

    template <class Range, class PathOf, class Test, class Report>
    VICINITY_PER_ISA cast_report cast_batch(detail::cast_goal goal, Range& range, PathOf& path_of,
                                            const tree_query_options& options, Test& test, detail::executor_ref execute,
                                            const Report& report) const;

    template <class OtherValue, class Sink>
    VICINITY_PER_ISA flow pair_with(const spatial_tree<Point, OtherValue>& other,
                                    const detail::pair_request<scalar_type>& request, Sink& sink,
                                    detail::executor_ref execute) const;

    detail::whole_value<detail::tree_state<Point, Value>> state_;
};

}  // namespace vicinity
