// The interest manager's public class. The bodies of its calls are in shell_edits.hpp and shell_look_ups.hpp.
#pragma once

#include <vicinity/interest/state.hpp>

namespace vicinity {

namespace detail::inline VICINITY_ISA {
struct interest_link;
}  // namespace detail::inline VICINITY_ISA

/// What a fixed perceiver may cover.
template <class Range, class Point>
concept perceiver_range = std::same_as<Range, sphere<Point>> || std::same_as<Range, box<Point>>;

/// Keeps, for each perceiver, the set of entities that it may see, and reports the changes. It owns a quadtree of the
/// entities, or an octree in 3D. Views change only in `update`, and look-ups answer as of the last one.
template <point Point, std::copy_constructible Value>
class interest_manager {
public:
    using point_type = Point;
    using scalar_type = scalar_of<Point>;
    using value_type = Value;
    using options_type = tree_options<Point>;
    using perceiver_options_type = perceiver_options<scalar_type>;
    using entity_options_type = interest_entity_options<scalar_type>;
    using tree_type = spatial_tree<Point, Value>;
    using entry = tree_entry<Point, Value>;
    using event = interest_event<Value>;

    /// Allocates nothing. Bad options are misuse.
    VICINITY_INLINE interest_manager() : interest_manager(options_type{}) {}
    VICINITY_INLINE explicit interest_manager(const options_type& options) : state_(detail::accepted(options)) {}

    /// A copy keeps the handles, and goes on to give the same answers. What is moved from is left empty.
    // NOLINTNEXTLINE(performance-noexcept-move-constructor): between two resources a move allocates.
    VICINITY_INLINE_SPECIAL_MEMBERS(interest_manager);

    // Entities. A bad position or size, or a stale handle, is refused. Each call costs what the tree's does.

    /// A point, or a box or a sphere, which is seen by its nearest point.
    template <point_like<Point> Position = Point>
    result<entity_handle> insert(const Position& position, Value value, const entity_options_type& options = {});
    template <box_or_sphere<Point> Body>
    result<entity_handle> insert(const Body& body, Value value, const entity_options_type& options = {});

    /// Adds an entity for each element, faster than one by one. `handles` gets one for each element: null for a bad
    /// one, which is skipped and reported.
    template <indexable_range Range, class PlaceOf, std::invocable<detail::element_of<Range>> ValueOf,
              sink<entity_handle> Handles = detail::ignore_handles>
        requires place_projection<PlaceOf, Range, Point>
    VICINITY_PER_ISA batch_report insert_all(Range&& range, PlaceOf place_of, ValueOf value_of, Handles&& handles = {},
                                             const entity_options_type& options = {});

    /// A box or a sphere keeps its size. A move to where it already is costs the next update nothing.
    template <point_like<Point> Position = Point>
    result<void> move(entity_handle entity, const Position& position);

    /// Gives the entity exactly this body, whatever it was before.
    template <box_or_sphere<Point> Body>
    result<void> move(entity_handle entity, const Body& body);

    /// Moves `entities[i]` to the place of `range[i]`. Bad ones are skipped and reported. `position_of` may be called
    /// for later elements before earlier ones are moved. If it throws, any of the moves may have been made.
    /// With an executor, one that gives points is called from the tasks, and must not query this manager.
    /// More than `count_limit` handles are refused as a whole.
    template <indexable_range Range, class Projection = detail::identity, executor Executor = serial_executor>
        requires place_projection<Projection, Range, Point>
    batch_report move_all(std::span<const entity_handle> entities, Range&& range, Projection position_of = {},
                          Executor&& execute = {});

    /// The same for a range of places.
    template <indexable_range Range, class Executor>
        requires(!place_projection<Executor, Range, Point> && executor<Executor>)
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

    /// A move into another space. The handle stays valid, and the perceivers that follow it go along.
    template <point_like<Point> Position = Point>
    VICINITY_PER_ISA result<void> transfer(entity_handle entity, space_id space, const Position& position);
    template <box_or_sphere<Point> Body>
    VICINITY_PER_ISA result<void> transfer(entity_handle entity, space_id space, const Body& body);

    /// Removes the perceivers that follow it too. Its value lives until the next update.
    VICINITY_PER_ISA result<void> remove(entity_handle entity);

    /// Each of these changes one option. `options(entity)` gives them all.
    VICINITY_PER_ISA result<void> set_layers(entity_handle entity, layer_mask layers);
    VICINITY_PER_ISA result<void> set_reach(entity_handle entity, scalar_type reach);
    VICINITY_PER_ISA result<void> set_priority(entity_handle entity, int priority);

    // Perceivers. Bad options or a stale handle are refused. Each call takes constant time.

    /// One that follows an entity, and measures from its center. An entity may have several.
    result<perceiver_handle> add_perceiver(entity_handle entity, const perceiver_options_type& options = {});

    /// A fixed one, in `options.space`. The range takes the place of `options.radius`, which for a box becomes zero.
    template <perceiver_range<Point> Range>
    result<perceiver_handle> add_perceiver(const Range& range, perceiver_options_type options = {});

    /// These give a fixed perceiver a new range, in its own space or in another. Any other is refused as `not_fixed`.
    template <perceiver_range<Point> Range>
    result<void> move(perceiver_handle perceiver, const Range& range);
    template <perceiver_range<Point> Range>
    VICINITY_PER_ISA result<void> transfer(perceiver_handle perceiver, space_id space, const Range& range);

    /// Makes any perceiver follow this entity. It keeps its options and pins, and the update reports the net change.
    VICINITY_PER_ISA result<void> follow(perceiver_handle perceiver, entity_handle entity);

    /// The next update reports a leave for all that it saw.
    VICINITY_PER_ISA result<void> remove(perceiver_handle perceiver);

    /// The tag never changes, so that a leave goes where its enter did. Nor does the space, or a fixed one's radius.
    VICINITY_PER_ISA result<void> set_options(perceiver_handle perceiver, perceiver_options_type options);

    /// Each of these changes one option. `options(perceiver)` gives them all.
    result<void> set_radius(perceiver_handle perceiver, scalar_type radius);
    result<void> set_margin(perceiver_handle perceiver, scalar_type margin);
    VICINITY_PER_ISA result<void> set_layers(perceiver_handle perceiver, layer_mask layers);

    /// Keeps an entity in view whatever the distance, space, cap and budget. Layers and the rule still apply.
    result<void> pin(perceiver_handle perceiver, entity_handle entity);

    /// Releases the plain pin.
    result<void> unpin(perceiver_handle perceiver, entity_handle entity);

    /// The same for reasons of your own. An entity is pinned while any reason is held, or the plain pin is.
    result<void> pin(perceiver_handle perceiver, entity_handle entity, pin_mask reasons);

    /// Releases these reasons.
    result<void> unpin(perceiver_handle perceiver, entity_handle entity, pin_mask reasons);

    // The rule

    /// `rule(perceiver, entry)` says whether an entity that is otherwise visible may be seen. With an executor it is
    /// called from several threads. It is copied with the manager, and so must be small and trivially copyable.
    template <class Rule>
        requires std::predicate<const Rule&, const perceiver_info<Value>&, const tree_entry<Point, Value>&>
    void set_rule(Rule rule);
    void clear_rule();
    [[nodiscard]] bool has_rule() const noexcept { return static_cast<bool>(state_.rule); }

    /// These say that the rule's answers have changed: for an entity as seen and as seeing, for a perceiver, or for
    /// all.
    VICINITY_PER_ISA result<void> refresh(entity_handle entity);
    VICINITY_PER_ISA result<void> refresh(perceiver_handle perceiver);
    void refresh_all();

    // The whole

    /// Removes every entity and perceiver, and the next update reports their leaves. Keeps the rule and the memory.
    void clear() noexcept;

    /// Room for so many in all. Views still grow as they fill. Counts that cannot fit are refused as `limit_reached`.
    result<void> reserve(std::size_t entities, std::size_t perceivers = 0);

    /// Handles stay valid, and so do the last update's events, whose memory it keeps.
    void shrink_to_fit();

    // Events. They stay valid until the next update, whatever else is called.

    /// The net changes since the last update: by perceiver, its leaves, then its enters, nearest first. Removed
    /// perceivers come first. Its cost follows what changed. If it throws, the next one reports everything. The
    /// rule is called from the tasks and from this thread, and values are copied on this thread. Once they are, it
    /// cannot fail: if the executor throws then, this thread does the rest.
    template <executor Executor = serial_executor>
    std::span<const interest_event<Value>> update(Executor&& execute = {});

    /// Those of the last update.
    [[nodiscard]] VICINITY_INLINE std::span<const event> events() const noexcept { return state_.events.all(); }

    /// For the perceivers that ask for them, in the same order.
    [[nodiscard]] VICINITY_INLINE std::span<const chunk_event<Point>> chunk_events() const noexcept {
        return state_.chunk_events.all();
    }

    /// These give one perceiver's, even if it has been removed.
    [[nodiscard]] std::span<const interest_event<Value>> events(perceiver_handle perceiver) const noexcept;
    [[nodiscard]] std::span<const chunk_event<Point>> chunk_events(perceiver_handle perceiver) const noexcept;

    /// The entities that lost their last perceiver with `wakes`, and then those that gained their first, by index.
    [[nodiscard]] std::span<const wake_event<Value>> wake_events() const noexcept;

    // Sending

    /// One tick of a perceiver's clock: gives the entities in view that are due to be sent, far ones less often. Under
    /// a limit the longest overdue come first, and else they come by index. What the sink does not get stays due.
    /// Different perceivers may be served at once from different threads. A stale handle gives nothing.
    template <sink<tree_entry<Point, Value>> Sink>
    VICINITY_PER_ISA flow for_each_due(perceiver_handle perceiver, Sink&& sink, const due_options& options = {});

    // Look-ups. They leave out what has been removed since the last update, and find nothing for a stale handle.

    /// Takes time in proportion to the logarithm of the view's size.
    [[nodiscard]] bool sees(perceiver_handle perceiver, entity_handle entity) const noexcept;

    /// Whether any perceiver with `wakes` sees it.
    [[nodiscard]] bool is_awake(entity_handle entity) const noexcept;

    /// Whether it is pinned now, plainly or for any reason.
    [[nodiscard]] bool is_pinned(perceiver_handle perceiver, entity_handle entity) const noexcept;

    /// Which of your reasons are held.
    [[nodiscard]] pin_mask pin_reasons(perceiver_handle perceiver, entity_handle entity) const noexcept;

    /// How many entities it saw at the last update, with those removed since.
    [[nodiscard]] std::size_t visible_count(perceiver_handle perceiver) const noexcept;

    /// What a perceiver sees, by the handles' index.
    template <sink<tree_entry<Point, Value>> Sink>
    flow for_each_visible(perceiver_handle perceiver, Sink&& sink) const;

    /// Who sees an entity: those to tell when it changes.
    template <sink<perceiver_info<Value>> Sink>
    VICINITY_PER_ISA flow for_each_perceiver_of(entity_handle entity, Sink&& sink) const;

    /// The chunks within a perceiver's load radius now, in either mode.
    template <sink<chunk<Point>> Sink>
    VICINITY_PER_ISA flow for_each_chunk(perceiver_handle perceiver, Sink&& sink) const;

    /// Every perceiver, by the handles' index.
    template <sink<perceiver_info<Value>> Sink>
    flow for_each_perceiver(Sink&& sink) const;

    /// Why the perceiver sees the entity, or why not. It may ask the rule.
    [[nodiscard]] VICINITY_PER_ISA result<visibility> explain(perceiver_handle perceiver, entity_handle entity) const;

    // Access, in constant time. A stale handle is misuse in all but `contains`.

    /// For ordinary queries, and for a contact tracker to follow. It is always up to date.
    [[nodiscard]] VICINITY_INLINE const tree_type& tree() const noexcept { return state_.tree; }

    /// Whether the handle is neither null nor stale.
    [[nodiscard]] VICINITY_INLINE bool contains(entity_handle entity) const noexcept { return tree().contains(entity); }
    [[nodiscard]] VICINITY_INLINE bool contains(perceiver_handle perceiver) const noexcept {
        return store().perceivers.records.contains(perceiver);
    }

    /// The value that it was given. You may change it in place.
    [[nodiscard]] VICINITY_INLINE const Value& value(entity_handle entity) const { return tree().value(entity); }
    [[nodiscard]] VICINITY_INLINE Value& value(entity_handle entity) { return state_.tree.value(entity); }
    [[nodiscard]] VICINITY_INLINE Point position(entity_handle entity) const { return tree().position(entity); }

    /// The space that each is in now.
    [[nodiscard]] space_id space(entity_handle entity) const;
    [[nodiscard]] space_id space(perceiver_handle perceiver) const;

    /// The options of each as they are now.
    [[nodiscard]] interest_entity_options<scalar_of<Point>> options(entity_handle entity) const;
    [[nodiscard]] perceiver_options<scalar_of<Point>> options(perceiver_handle perceiver) const;

    /// The entity that it follows, or null if it is fixed.
    [[nodiscard]] entity_handle followed(perceiver_handle perceiver) const;

    /// What the perceiver's radius is measured from: its box, or a box of no size at its position.
    [[nodiscard]] box<Point> anchor(perceiver_handle perceiver) const;

    /// The number of entities.
    [[nodiscard]] VICINITY_INLINE std::size_t size() const noexcept { return tree().size(); }
    [[nodiscard]] VICINITY_INLINE bool empty() const noexcept { return tree().empty(); }

    /// The number of perceivers.
    [[nodiscard]] VICINITY_INLINE std::size_t perceiver_count() const noexcept {
        return store().perceivers.records.size();
    }
    [[nodiscard]] const options_type& options() const noexcept { return state_.options; }

    /// The bytes that it holds from its resource, scratch included. Takes time in proportion to the perceivers.
    [[nodiscard]] std::size_t memory_bytes() const noexcept;

private:
    friend struct detail::snapshot_access;
    friend struct detail::interest_link;
    using engine = detail::interest_engine_for<Point>;
    using perceiver_record = detail::perceiver_record<scalar_type, dimensions_of<Point>>;
    static constexpr std::size_t most_entities = detail::lesser(
        detail::value_store<Value>::size_limit, detail::count_limit_for(sizeof(detail::body_for<Point>)));
    static constexpr std::size_t most_perceivers = detail::count_limit_for(2 * sizeof(perceiver_record));

    [[nodiscard]] VICINITY_INLINE const auto& store() const noexcept { return state_.engine.store(); }
    [[nodiscard]] VICINITY_INLINE const auto& tree_engine() const noexcept {
        return detail::tree_link::engine_of(state_.tree);
    }
    VICINITY_INLINE auto& tree_to_edit() noexcept { return detail::tree_link::engine_to_edit(state_.tree); }
    [[nodiscard]] VICINITY_INLINE const perceiver_record& record(perceiver_handle perceiver) const {
        return store().perceivers.records[store().perceivers.records.index_of(perceiver)];
    }
    VICINITY_INLINE static detail::perceiver_index index_of(perceiver_handle perceiver) noexcept {
        return detail::perceiver_index{perceiver.index()};
    }

    template <class Handle, class Edit>
    result<void> edit(Handle handle, const Edit& apply);
    template <class Place>
    VICINITY_PER_ISA result<entity_handle> insert_place(const Place& place, Value&& value,
                                                        const entity_options_type& options);
    template <class T>
    VICINITY_PER_ISA result<void> set_option(perceiver_handle perceiver, T perceiver_options_type::* member, T value);
    VICINITY_PER_ISA result<void> change_pin(perceiver_handle perceiver, entity_handle entity, std::uint64_t added,
                                             std::uint64_t released);

    detail::whole_value<detail::interest_state<Point, Value>> state_;
};

}  // namespace vicinity
