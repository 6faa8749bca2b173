// The interest manager's public class. It converts the user's points, keeps the values, and calls the engine.
#pragma once

#include <vicinity/interest/storage/state.hpp>

namespace vicinity {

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

    /// A point, or a `primitive_shape`, which is seen by its nearest point.
    template <point_like<Point> Position = Point>
    VICINITY_PER_ISA result<entity_handle> insert(const Position& position, Value value,
                                                  const entity_options_type& options = {}) {
        return insert_one(detail::point_from<Point>(position), std::move(value), options);
    }
    template <primitive_shape<Point> Body>
    VICINITY_PER_ISA result<entity_handle> insert(const Body& body, Value value,
                                                  const entity_options_type& options = {}) {
        return insert_one(body, std::move(value), options);
    }

    /// Adds an entity for each element, faster than one by one. `handles` gets one for each element: null for a bad
    /// one, which is skipped and reported.
    template <indexable_range Range, class PlaceOf, std::invocable<detail::element_of<Range>> ValueOf,
              sink<entity_handle> Handles = detail::ignore_handles>
        requires entity_projection<PlaceOf, Range, Point>
    VICINITY_PER_ISA batch_report insert_all(Range&& range, PlaceOf place_of, ValueOf value_of, Handles&& handles = {},
                                             const entity_options_type& options = {}) {
        const std::size_t count = detail::size_of(range);
        if (count > most_entities) return {.skipped = count, .error = errc::limit_reached};
        detail::reserve_in(handles, count);
        const errc error = count != 0 ? detail::validate_distance(options.reach) : errc::ok;
        batch_report report{.skipped = count, .error = error};
        if (error == errc::ok) {
            state_.changes.note();
            detail::run<&engine::prepare_insertion>(state_.engine, tree_engine(), count,
                                                    projection<PlaceOf, Range, Point>, options.space, nullptr);
            report = state_.tree.insert_all(range, std::move(place_of), std::move(value_of), detail::ignore_handles{},
                                            {options.layers, options.space});
            detail::run<&engine::adopt>(state_.engine, tree_engine(), tree_engine().batch_entities(), options);
        }
        const detail::outlet out(handles, state_.changes);
        for (std::size_t i = 0; i < count; ++i) {
            const std::uint32_t index = error == errc::ok ? tree_engine().batch_entities()[i] : detail::none;
            if (!out(index == detail::none ? entity_handle{} : tree_engine().entities().handle_of(index))) break;
        }
        return report;
    }

    /// The entity keeps its size and its shape. A move to where it already is costs the next update nothing.
    template <point_like<Point> Position = Point>
    VICINITY_INLINE result<void> move(entity_handle entity, const Position& position) {
        if (!contains(entity)) return errc::stale_handle;
        state_.changes.note();
        return state_.engine.move(tree_to_edit(), entity.index(), center_for(entity, position));
    }

    /// Gives the entity exactly this body, whatever it was before.
    template <primitive_shape<Point> Body>
    VICINITY_PER_ISA result<void> move(entity_handle entity, const Body& body) {
        return transfer(entity, contains(entity) ? space(entity) : 0, body);
    }

    /// Moves `entities[i]` to the place of `range[i]`. Bad ones are skipped and reported. `position_of` may be called
    /// for later elements before earlier ones are moved. If it throws, any of the moves may have been made.
    /// With an executor, one that gives points is called from the tasks, and must not query this manager.
    /// More than `count_limit` handles are refused as a whole.
    template <indexable_range Range, class Projection = detail::identity, executor Executor = serial_executor>
        requires entity_projection<Projection, Range, Point>
    VICINITY_PER_ISA batch_report move_all(std::span<const entity_handle> entities, Range&& range,
                                           Projection position_of = {}, Executor&& execute = {}) {
        if (entities.size() != detail::size_of(range))
            return {.skipped = entities.size(), .error = errc::size_mismatch};
        if (entities.size() > count_limit) return {.skipped = entities.size(), .error = errc::limit_reached};
        state_.changes.note();
        if constexpr (projection<Projection, Range, Point>) {
            const auto body_at = detail::destinations_of<Point, Range>(tree_engine(), entities, range, position_of);
            const auto read = [&](std::size_t first, detail::slice<detail::vec_of<Point>> positions) {
                for (auto& position : positions) position = body_at(first++).core.lower;
            };
            return detail::run<&engine::move_all>(state_.engine, tree_to_edit(), entities, read,
                                                  detail::executor_ref(execute));
        } else {
            static_cast<void>(execute);  // Only points are moved in tasks.
            batch_report report;
            for (std::size_t i = 0; i < entities.size(); ++i) {
                const auto to = detail::projected_entity<Point, Range>(position_of, detail::element_at(range, i));
                const result<void> outcome = place(entities[i], contains(entities[i]) ? space(entities[i]) : 0, to);
                if (!outcome) detail::note_skipped(report, i, outcome.error());
            }
            report.accepted = entities.size() - report.skipped;
            return report;
        }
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

    /// A move into another space. The handle stays valid, and the perceivers that follow it go along.
    template <point_like<Point> Position = Point>
    VICINITY_PER_ISA result<void> transfer(entity_handle entity, space_id space, const Position& position) {
        return place(entity, space, detail::body_of(center_for(entity, position)));
    }
    template <primitive_shape<Point> Body>
    VICINITY_PER_ISA result<void> transfer(entity_handle entity, space_id space, const Body& body) {
        if constexpr (box_or_sphere<Body, Point>) {
            return place(entity, space, detail::body_of(body));
        } else {
            return place(entity, space, detail::primitive_of(body));
        }
    }

    /// Removes the perceivers that follow it too. Its value lives until the next update.
    VICINITY_PER_ISA result<void> remove(entity_handle entity) { return edit_in_tree<&engine::remove>(entity); }

    /// Each of these changes one option. `options(entity)` gives them all.
    VICINITY_PER_ISA result<void> set_layers(entity_handle entity, layer_mask layers) {
        return edit_in_tree<&engine::set_layers>(entity, layers);
    }
    VICINITY_PER_ISA result<void> set_reach(entity_handle entity, scalar_type reach) {
        if (const errc error = detail::validate_distance(reach); error != errc::ok) return error;
        return edit<&engine::set_reach>(entity, reach);
    }
    VICINITY_PER_ISA result<void> set_priority(entity_handle entity, int priority) {
        return edit<&engine::set_priority>(entity, priority);
    }

    // Perceivers. Bad options or a stale handle are refused. Each call takes constant time.

    /// One that follows an entity, and measures from its center, or a triangle's centroid. An entity may have several.
    VICINITY_PER_ISA result<perceiver_handle> add_perceiver(entity_handle entity,
                                                            const perceiver_options_type& options = {}) {
        if (!contains(entity)) return errc::stale_handle;
        state_.changes.note();
        return detail::run<&engine::add_perceiver>(state_.engine, entity.index(), detail::aabb_of<Point>{}, options);
    }

    /// A fixed one, in `options.space`. The range takes the place of `options.radius`, which for a box becomes zero.
    template <perceiver_range<Point> Range>
    VICINITY_PER_ISA result<perceiver_handle> add_perceiver(const Range& range, perceiver_options_type options = {}) {
        const detail::body_for<Point> fixed = detail::body_of(range);
        options.radius = fixed.radius;
        state_.changes.note();
        return detail::run<&engine::add_perceiver>(state_.engine, detail::none, fixed.core, options);
    }

    /// These give a fixed perceiver a new range, in its own space or in another. Any other is refused as `not_fixed`.
    template <perceiver_range<Point> Range>
    VICINITY_PER_ISA result<void> move(perceiver_handle perceiver, const Range& range) {
        return transfer(perceiver, contains(perceiver) ? space(perceiver) : 0, range);
    }
    template <perceiver_range<Point> Range>
    VICINITY_PER_ISA result<void> transfer(perceiver_handle perceiver, space_id space, const Range& range) {
        const detail::body_for<Point> fixed = detail::body_of(range);
        return edit<&engine::place_perceiver>(perceiver, space, fixed.core, fixed.radius);
    }

    /// Makes any perceiver follow this entity. It keeps its options and pins, and the update reports the net change.
    VICINITY_PER_ISA result<void> follow(perceiver_handle perceiver, entity_handle entity) {
        return edit_pair<&engine::follow>(perceiver, entity);
    }

    /// The next update reports a leave for all that it saw.
    VICINITY_PER_ISA result<void> remove(perceiver_handle perceiver) {
        return edit<&engine::remove_perceiver>(perceiver);
    }

    /// Changes the options that are named in braces, and leaves the others. A whole `perceiver_options` names them all.
    /// The tag never changes, so that a leave goes where its enter did. Nor does the space, or a fixed one's radius.
    VICINITY_PER_ISA result<void> set_options(perceiver_handle perceiver, perceiver_patch<scalar_type> options) {
        if (contains(perceiver) && !followed(perceiver)) options.radius = unchanged;
        return patch(perceiver, options);
    }

    /// Each of these changes one option. `options(perceiver)` gives them all.
    VICINITY_PER_ISA result<void> set_radius(perceiver_handle perceiver, scalar_type radius) {
        return patch(perceiver, {.radius = radius});
    }
    VICINITY_PER_ISA result<void> set_margin(perceiver_handle perceiver, scalar_type margin) {
        return patch(perceiver, {.margin = margin});
    }
    VICINITY_PER_ISA result<void> set_layers(perceiver_handle perceiver, layer_mask layers) {
        return patch(perceiver, {.layers = layers});
    }

    /// Keeps an entity in view whatever the distance, space, cap and budget. Layers and the rule still apply.
    VICINITY_PER_ISA result<void> pin(perceiver_handle perceiver, entity_handle entity) {
        return edit_pair<&engine::pin>(perceiver, entity, detail::plain_pin);
    }

    /// Releases the plain pin.
    VICINITY_PER_ISA result<void> unpin(perceiver_handle perceiver, entity_handle entity) {
        return edit_pair<&engine::unpin>(perceiver, entity, detail::plain_pin);
    }

    /// The same for reasons of your own. An entity is pinned while any reason is held, or the plain pin is.
    VICINITY_PER_ISA result<void> pin(perceiver_handle perceiver, entity_handle entity, pin_mask reasons) {
        return edit_pair<&engine::pin>(perceiver, entity, reasons);
    }

    /// Releases these reasons.
    VICINITY_PER_ISA result<void> unpin(perceiver_handle perceiver, entity_handle entity, pin_mask reasons) {
        return edit_pair<&engine::unpin>(perceiver, entity, reasons);
    }

    // The rule

    /// `rule(perceiver, entry)` says whether an entity that is otherwise visible may be seen. With an executor it is
    /// called from several threads. It is copied with the manager, and so must be trivially copyable, and no larger
    /// than eight pointers. It is asked before an entity enters, in each update in which either party has moved, and
    /// perhaps at other times, but seldom about one that a full view would turn away.
    template <class Rule>
        requires std::predicate<const Rule&, const perceiver_info<Value>&, const tree_entry<Point, Value>&>
    VICINITY_PER_ISA void set_rule(Rule rule) {
        refresh_all();
        state_.rule = decltype(state_.rule)(rule);
    }
    VICINITY_PER_ISA void clear_rule() {
        refresh_all();
        state_.rule = {};
    }
    [[nodiscard]] VICINITY_INLINE bool has_rule() const noexcept { return static_cast<bool>(state_.rule); }

    /// These say that the rule's answers have changed: for an entity as seen and as seeing, for a perceiver, or for
    /// all.
    VICINITY_PER_ISA result<void> refresh(entity_handle entity) { return edit<&engine::refresh_entity>(entity); }
    VICINITY_PER_ISA result<void> refresh(perceiver_handle perceiver) {
        return edit<&engine::refresh_perceiver>(perceiver);
    }
    VICINITY_PER_ISA void refresh_all() {
        state_.changes.note();
        detail::run<&engine::refresh_all>(state_.engine);
    }

    // The whole

    /// Subtracts `origin` from all entities, fixed perceivers and chunks, in every space. Handles, views, pins, timers
    /// and the ids of chunks stay. It takes linear time, and the next update looks at every perceiver, but reports only
    /// what rounding has changed. If anything would leave the range of coordinates, it is refused as `out_of_range`.
    template <point_like<Point> Position = Point>
    VICINITY_PER_ISA result<void> shift_origin(const Position& origin) {
        state_.changes.note();
        return detail::run<&engine::shift_origin>(state_.engine, tree_to_edit(), detail::to_vec<Point>(origin),
                                                  detail::coordinate_range<Point>());
    }

    /// Removes every entity and perceiver, and the next update reports their leaves. Keeps the rule and the memory.
    VICINITY_PER_ISA void clear() noexcept {
        state_.changes.note();
        detail::run<&engine::clear>(state_.engine, tree_to_edit());
    }

    /// Room for so many in all, and for a `move_all` of them. Views still grow as they fill. Counts that cannot fit are
    /// refused as `limit_reached`.
    VICINITY_PER_ISA result<void> reserve(std::size_t entities, std::size_t perceivers = 0) {
        if (entities > most_entities || perceivers > most_perceivers) return errc::limit_reached;
        if (const result<void> outcome = state_.tree.reserve(entities); !outcome) return outcome;
        state_.changes.note();
        detail::run<&engine::reserve>(state_.engine, entities, perceivers);
        return {};
    }

    /// Handles stay valid, and no later order changes. The last update's events stay too, and their memory goes at the
    /// next.
    VICINITY_PER_ISA void shrink_to_fit() {
        state_.changes.note();
        state_.shrink_to_fit();
    }

    // Events. They stay valid until the next update, whatever else is called.

    /// The net changes since the last update: by perceiver, its leaves, then its enters, nearest first and then by
    /// index. Removed perceivers come first. Its cost follows what changed. If it throws, the next one reports
    /// everything. The rule is called from the tasks and from this thread, and values are copied on this thread. Once
    /// they are, it cannot fail: if the executor throws then, this thread does the rest.
    template <executor Executor = serial_executor>
    VICINITY_PER_ISA std::span<const interest_event<Value>> update(Executor&& execute = {}) {
        state_.changes.note();
        state_.update(detail::change_watch(state_.changes), execute);
        return events();
    }

    /// Those of the last update.
    [[nodiscard]] VICINITY_INLINE std::span<const event> events() const noexcept { return state_.events.all(); }

    /// For the perceivers that ask for them, in the same order.
    [[nodiscard]] VICINITY_INLINE std::span<const chunk_event<Point>> chunk_events() const noexcept {
        return state_.chunk_events.all();
    }

    /// These give one perceiver's, even if it has been removed.
    [[nodiscard]] VICINITY_PER_ISA std::span<const interest_event<Value>> events(
        perceiver_handle perceiver) const noexcept {
        return state_.events.of(&event::perceiver, perceiver);
    }
    [[nodiscard]] VICINITY_PER_ISA std::span<const chunk_event<Point>> chunk_events(
        perceiver_handle perceiver) const noexcept {
        return state_.chunk_events.of(&chunk_event<Point>::perceiver, perceiver);
    }

    /// The entities that lost their last perceiver with `wakes`, and then those that gained their first, by index.
    [[nodiscard]] VICINITY_PER_ISA std::span<const wake_event<Value>> wake_events() const noexcept {
        return {state_.wake_events.data(), state_.wake_events.size()};
    }

    // Sending

    /// One tick of a perceiver's clock: gives the entities in view that are due to be sent, far ones less often. Under
    /// a limit the longest overdue come first, and else they come by index. What the sink does not get stays due.
    /// Different perceivers may be served at once from different threads. A stale handle gives nothing.
    template <sink<tree_entry<Point, Value>> Sink>
    VICINITY_PER_ISA flow for_each_due(perceiver_handle perceiver, Sink&& sink, const due_options& options = {}) {
        const detail::outlet out(sink, state_.changes);
        if (!contains(perceiver)) return flow::proceed;
        const auto send = [&](std::uint32_t index) { return out(entry_of(index)); };
        return detail::flow_of(
            detail::run<&engine::for_each_due>(state_.engine, tree_engine(), index_of(perceiver), options, send));
    }

    // Look-ups. They leave out what has been removed since the last update, and find nothing for a stale handle.

    /// Takes time in proportion to the logarithm of the view's size.
    [[nodiscard]] VICINITY_INLINE bool sees(perceiver_handle perceiver, entity_handle entity) const noexcept {
        return contains(perceiver) && contains(entity) && store().views.has(record(perceiver).view, entity.index());
    }

    /// Whether any perceiver with `wakes` sees it.
    [[nodiscard]] VICINITY_INLINE bool is_awake(entity_handle entity) const noexcept {
        return contains(entity) && entity.index() < store().wakers.size() && store().wakers[entity.index()] != 0;
    }

    /// Whether it is pinned now, plainly or for any reason.
    [[nodiscard]] VICINITY_PER_ISA bool is_pinned(perceiver_handle perceiver, entity_handle entity) const noexcept {
        return reasons_of(perceiver, entity) != 0;
    }

    /// Which of your reasons are held.
    [[nodiscard]] VICINITY_PER_ISA pin_mask pin_reasons(perceiver_handle perceiver,
                                                        entity_handle entity) const noexcept {
        return static_cast<pin_mask>(reasons_of(perceiver, entity));
    }

    /// How many entities it saw at the last update, with those removed since.
    [[nodiscard]] VICINITY_INLINE std::size_t visible_count(perceiver_handle perceiver) const noexcept {
        return contains(perceiver) ? record(perceiver).view.size : 0;
    }

    /// What a perceiver sees, by the handles' index.
    template <sink<tree_entry<Point, Value>> Sink>
    VICINITY_PER_ISA flow for_each_visible(perceiver_handle perceiver, Sink&& sink) const {
        const detail::outlet out(sink, state_.changes);
        if (!contains(perceiver)) return flow::proceed;
        for (const std::uint32_t index : store().views[record(perceiver).view]) {
            if (tree_engine().entities().is_alive(index) && !out(entry_of(index))) return flow::stop;
        }
        return flow::proceed;
    }

    /// Who sees an entity: those to tell when it changes.
    template <sink<perceiver_info<Value>> Sink>
    VICINITY_PER_ISA flow for_each_perceiver_of(entity_handle entity, Sink&& sink) const {
        const detail::outlet out(sink, state_.changes);
        const auto tell = [&](std::uint32_t index) {
            return !store().perceivers.records.is_alive(index) || out(state_.info_of(index));
        };
        return detail::flow_of(!contains(entity) || store().views.for_each_perceiver_of(entity.index(), tell));
    }

    /// The chunks within a perceiver's load radius now, in either mode.
    template <sink<chunk<Point>> Sink>
    VICINITY_PER_ISA flow for_each_chunk(perceiver_handle perceiver, Sink&& sink) const {
        const detail::outlet out(sink, state_.changes);
        if (!contains(perceiver)) return flow::proceed;
        const auto give = [&](const auto& loaded) { return out(detail::to_chunk<Point>(loaded)); };
        return detail::flow_of(
            detail::run<&engine::for_each_chunk>(state_.engine, tree_engine(), index_of(perceiver), give));
    }

    /// Every perceiver, by the handles' index.
    template <sink<perceiver_info<Value>> Sink>
    VICINITY_PER_ISA flow for_each_perceiver(Sink&& sink) const {
        const detail::outlet out(sink, state_.changes);
        for (std::uint32_t index = 0; index < store().perceivers.records.slot_count(); ++index) {
            if (store().perceivers.records.is_alive(index) && !out(state_.info_of(index))) return flow::stop;
        }
        return flow::proceed;
    }

    /// Why the perceiver sees the entity, or why not. It may ask the rule.
    [[nodiscard]] VICINITY_PER_ISA result<visibility> explain(perceiver_handle perceiver, entity_handle entity) const {
        if (!contains(perceiver) || !contains(entity)) return errc::stale_handle;
        return state_.with_rule(detail::change_watch(state_.changes), [&](detail::rule_ref rule) {
            return detail::run<&engine::explain>(state_.engine, tree_engine(), rule, index_of(perceiver),
                                                 entity.index());
        });
    }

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
    [[nodiscard]] VICINITY_PER_ISA space_id space(entity_handle entity) const { return options(entity).space; }
    [[nodiscard]] VICINITY_PER_ISA space_id space(perceiver_handle perceiver) const {
        return store().space_of(record(perceiver));
    }

    /// The options of each as they are now.
    [[nodiscard]] VICINITY_PER_ISA interest_entity_options<scalar_of<Point>> options(entity_handle entity) const {
        const auto& traits = store().entities.traits[tree_engine().entities().index_of(entity)];
        return {traits.layers, traits.reach, store().entities.priorities[entity.index()], traits.space};
    }
    [[nodiscard]] VICINITY_PER_ISA perceiver_options<scalar_of<Point>> options(perceiver_handle perceiver) const {
        perceiver_options_type current = record(perceiver).options;
        current.space = space(perceiver);
        return current;
    }

    /// The entity that it follows, or null if it is fixed.
    [[nodiscard]] VICINITY_PER_ISA entity_handle followed(perceiver_handle perceiver) const {
        return state_.info_of(store().perceivers.records.index_of(perceiver)).entity;
    }

    /// What the perceiver's radius is measured from: its box, or a box of no size at its position.
    [[nodiscard]] VICINITY_PER_ISA box<Point> anchor(perceiver_handle perceiver) const {
        return detail::to_box<Point>(store().core_of(record(perceiver)));
    }

    /// The number of entities.
    [[nodiscard]] VICINITY_INLINE std::size_t size() const noexcept { return tree().size(); }
    [[nodiscard]] VICINITY_INLINE bool empty() const noexcept { return tree().empty(); }

    /// The number of perceivers.
    [[nodiscard]] VICINITY_INLINE std::size_t perceiver_count() const noexcept {
        return store().perceivers.records.size();
    }
    [[nodiscard]] VICINITY_INLINE const options_type& options() const noexcept { return state_.options; }

    /// The bytes that it holds from its resource, scratch included. Takes time in proportion to the perceivers.
    [[nodiscard]] VICINITY_PER_ISA std::size_t memory_bytes() const noexcept {
        return tree().memory_bytes() + detail::allocated_bytes(state_);
    }

private:
    friend struct detail::snapshot_access;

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
    [[nodiscard]] VICINITY_INLINE entry entry_of(std::uint32_t entity) const noexcept {
        return detail::tree_link::entry_of(state_.tree, entity);
    }
    VICINITY_INLINE static std::uint32_t index_of(entity_handle entity) noexcept { return entity.index(); }
    VICINITY_INLINE static detail::perceiver_index index_of(perceiver_handle perceiver) noexcept {
        return detail::perceiver_index{perceiver.index()};
    }
    template <class Position>
    [[nodiscard]] VICINITY_INLINE detail::vec_of<Point> center_for(entity_handle entity,
                                                                   const Position& position) const {
        return detail::center_for<Point>(tree_engine(), entity, detail::to_vec<Point>(position));
    }
    [[nodiscard]] VICINITY_PER_ISA detail::pin_reasons reasons_of(perceiver_handle perceiver,
                                                                  entity_handle entity) const noexcept {
        return contains(perceiver) && contains(entity) ? store().pins.reasons(index_of(perceiver), entity.index()) : 0;
    }

    // Each of these refuses a stale handle, or else makes one of the engine's calls with its index.

    template <auto Call, class Handle, class... Arguments>
    VICINITY_PER_ISA result<void> edit(Handle handle, const Arguments&... arguments) {
        if (!contains(handle)) return errc::stale_handle;
        state_.changes.note();
        return detail::outcome_of([&] { return detail::run<Call>(state_.engine, index_of(handle), arguments...); });
    }
    template <auto Call, class... Arguments>
    VICINITY_PER_ISA result<void> edit_in_tree(entity_handle entity, const Arguments&... arguments) {
        if (!contains(entity)) return errc::stale_handle;
        state_.changes.note();
        return detail::outcome_of(
            [&] { return detail::run<Call>(state_.engine, tree_to_edit(), entity.index(), arguments...); });
    }
    template <auto Call, class... Arguments>
    VICINITY_PER_ISA result<void> edit_pair(perceiver_handle perceiver, entity_handle entity,
                                            const Arguments&... arguments) {
        if (!contains(entity)) return errc::stale_handle;
        return edit<Call>(perceiver, entity.index(), arguments...);
    }
    VICINITY_PER_ISA result<void> place(entity_handle entity, space_id space, const detail::body_for<Point>& to) {
        return edit_in_tree<&engine::place>(entity, space, to);
    }
    VICINITY_PER_ISA result<void> place(entity_handle entity, space_id space, const detail::primitive_for<Point>& to) {
        return edit_in_tree<&engine::place_shape>(entity, space, to);
    }

    VICINITY_PER_ISA result<void> patch(perceiver_handle perceiver, const perceiver_patch<scalar_type>& options) {
        return edit<&engine::set_options>(perceiver, options);
    }

    template <class Place>
    VICINITY_PER_ISA result<entity_handle> insert_one(const Place& where, Value&& value,
                                                      const entity_options_type& options) {
        if (const errc error = detail::validate_distance(options.reach); error != errc::ok) return error;
        state_.changes.note();
        constexpr bool is_point = std::same_as<Place, Point>;
        detail::vec_of<Point> position{};
        if constexpr (is_point) position = detail::to_vec(where);
        detail::run<&engine::prepare_insertion>(state_.engine, tree_engine(), std::size_t{1}, is_point, options.space,
                                                &position);
        const result<entity_handle> added =
            state_.tree.insert(where, std::move(value), {options.layers, options.space});
        const std::uint32_t index = added ? added->index() : detail::none;
        detail::run<&engine::adopt>(state_.engine, tree_engine(), detail::slice<const std::uint32_t>(&index, 1),
                                    options);
        return added;
    }

    detail::whole_value<detail::interest_state<Point, Value>> state_;
};

}  // namespace vicinity
