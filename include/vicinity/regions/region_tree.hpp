// The region tree's public class. It checks and converts its arguments, and calls the engine.
#pragma once

#include <vicinity/containers/add_each.hpp>
#include <vicinity/regions/storage/state.hpp>

namespace vicinity {

namespace detail::inline VICINITY_ISA {
struct region_link;
}  // namespace detail::inline VICINITY_ISA

/// Regions that contain each other, under a root that is all of space. `Shape` is any built-in shape by default;
/// `any_shape<Point, yours>` adds your own, and a single kind, such as `box<Point>`, saves memory.
template <point Point, std::move_constructible Value, shape<Point> Shape = any_shape<Point>>
    requires std::copy_constructible<Shape> && std::is_nothrow_move_constructible_v<Shape>
class region_tree {
public:
    using point_type = Point;
    using scalar_type = scalar_of<Point>;
    using value_type = Value;
    using shape_type = Shape;
    using options_type = region_tree_options;

    /// The root's value is `Value{}`.
    VICINITY_PER_ISA region_tree()
        requires std::default_initializable<Value>
        : region_tree(options_type{}) {}
    VICINITY_PER_ISA explicit region_tree(const options_type& options)
        requires std::default_initializable<Value>
        : state_(detail::accepted(options)) {}

    /// With a value of your own for the root.
    VICINITY_PER_ISA region_tree(const options_type& options, Value root_value) : state_(detail::accepted(options)) {
        state_.values.emplace(detail::root_index, std::move(root_value));
    }

    /// A copy keeps the handles, and goes on to give the same answers. What is moved from is left empty.
    // NOLINTNEXTLINE(performance-noexcept-move-constructor): between two resources a move allocates.
    VICINITY_INLINE_SPECIAL_MEMBERS(region_tree);

    // Editing. Each takes amortized time that follows the logarithm of the tree's size, for each region that it
    // touches. A stale handle is refused, and so is the root, as `is_root`, by all but `add` and `set_value`.

    /// The shape is copied into the tree's memory. It may overlap its siblings and overhang its parent.
    template <std::convertible_to<Shape> Kind>
    VICINITY_PER_ISA result<region_handle> add(region_handle parent, const Kind& shape, Value value,
                                               const region_options& options = {}) {
        if (!contains(parent)) return errc::stale_handle;
        state_.changes.note();
        return state_.add(detail::index_of(parent), shape, std::move(value), options);
    }

    /// Adds a child for each element, in order. `handles` gets one for each: null for a bad one, which is skipped and
    /// reported. If anything throws, none is added.
    template <indexable_range Range, projection<Range, Shape> ShapeOf,
              std::invocable<detail::element_of<Range>> ValueOf, sink<region_handle> Handles = detail::ignore_handles>
    VICINITY_PER_ISA batch_report add_all(region_handle parent, Range&& range, ShapeOf shape_of, ValueOf value_of,
                                          Handles&& handles = {}, const region_options& options = {}) {
        const std::size_t count = detail::size_of(range);
        if (count >= state::size_limit || !reserve(size() + count))
            return {.skipped = count, .error = errc::limit_reached};
        const auto add_one = [&](std::size_t i) {
            return add(parent, detail::project(shape_of, detail::element_at(range, i)),
                       Value(detail::project(value_of, detail::element_at(range, i))), options);
        };
        return detail::add_each<region_handle>(*this, state_.changes, count, add_one, handles);
    }

    /// Removes all below it too. Never allocates.
    VICINITY_PER_ISA result<void> remove(region_handle region) {
        const errc error = begin_edit(region);
        if (error == errc::ok) state_.remove(detail::index_of(region));
        return error;
    }

    /// The region comes last among its new siblings of equal priority. Refuses a `cycle` and a `different_system`.
    VICINITY_PER_ISA result<void> reparent(region_handle region, region_handle parent) {
        if (!contains(parent)) return errc::stale_handle;
        if (const errc error = begin_edit(region); error != errc::ok) return error;
        return detail::run<&engine::reparent>(state_.engine, detail::index_of(region), detail::index_of(parent));
    }

    /// Its children stay where they are.
    template <std::convertible_to<Shape> Kind>
    VICINITY_PER_ISA result<void> reshape(region_handle region, const Kind& shape) {
        const errc error = begin_edit(region);
        return error != errc::ok ? error : state_.reshape(detail::index_of(region), shape);
    }

    /// Moves the region and all below it. Of a coordinate system below it, that moves only the pose. No size drifts,
    /// however many moves there are. One that would take anything out of range is refused as `out_of_range`.
    template <point_like<Point> Position = Point>
    VICINITY_PER_ISA result<void> translate(region_handle region, const Position& offset) {
        const errc error = begin_edit(region);
        return error != errc::ok ? error : state_.translate(detail::index_of(region), detail::to_vec<Point>(offset));
    }

    /// Subtracts `origin` from all that is in the root's coordinates, poses included, in linear time. It is refused as
    /// `translate` is. Shift each tracker too, before its next update.
    template <point_like<Point> Position = Point>
    VICINITY_PER_ISA result<void> shift_origin(const Position& origin) {
        state_.changes.note();
        return state_.translate(detail::root_index, detail::vec_of<Point>{} - detail::to_vec<Point>(origin));
    }

    /// Among siblings the higher comes first.
    VICINITY_PER_ISA result<void> set_priority(region_handle region, int priority) {
        const errc error = begin_edit(region);
        if (error == errc::ok) detail::run<&engine::set_priority>(state_.engine, detail::index_of(region), priority);
        return error;
    }

    /// A disabled region, and all below it, contains nothing.
    VICINITY_PER_ISA result<void> set_enabled(region_handle region, bool enabled) {
        const errc error = begin_edit(region);
        if (error == errc::ok) detail::run<&engine::set_enabled>(state_.engine, detail::index_of(region), enabled);
        return error;
    }

    /// Regions may share a name, and an empty one is none. It invalidates the views that `name` gave, as `add` does.
    VICINITY_PER_ISA result<void> set_name(region_handle region, std::string_view name) {
        const errc error = detail::name_table::is_valid(name) ? begin_edit(region) : errc::invalid_name;
        if (error == errc::ok) detail::run<&engine::set_name>(state_.engine, detail::index_of(region), name);
        return error;
    }

    /// Values change only through this, so that trackers can keep the copies that their last leave events need.
    VICINITY_PER_ISA result<void> set_value(region_handle region, Value value)
        requires std::movable<Value>
    {
        if (!contains(region)) return errc::stale_handle;
        state_.changes.note();
        state_.set_value(detail::index_of(region), std::move(value));
        return {};
    }

    /// Removes all but the root, and keeps the memory. Trackers report the leaves at their next update.
    VICINITY_PER_ISA void clear() noexcept {
        state_.changes.note();
        state_.clear();
    }

    /// Room for about `count` regions in all. Their names and lists of children still allocate.
    VICINITY_PER_ISA result<void> reserve(std::size_t count) {
        state_.changes.note();
        return state_.reserve(count);
    }

    /// Handles stay valid, so the record behind each slot that was ever used stays too.
    VICINITY_PER_ISA void shrink_to_fit() {
        state_.changes.note();
        detail::shrink_buffers(state_);
    }

    // Poses. They serve `convert` and drawing alone: no search goes through one, and trackers take no notice of them.

    /// Says where a coordinate system lies in the one above it, in constant time. Another region is refused as
    /// `not_a_system`.
    VICINITY_PER_ISA result<void> set_pose(region_handle system, const vicinity::pose<Point>& placed) {
        const auto position = detail::to_vec(placed.position);
        const errc error = detail::first_error(
            {begin_pose_edit(system), detail::validate_position(position), placed.turn.validate().error()});
        if (error != errc::ok) return error;
        state_.engine.poses.set(detail::index_of(system),
                                {{position}, detail::rotation_as<detail::plain_point_of<Point>>(placed.turn)});
        return {};
    }

    /// A coordinate system begins with none, as suits a dungeon that is nowhere in the world.
    VICINITY_PER_ISA result<void> clear_pose(region_handle system) {
        const errc error = begin_pose_edit(system);
        if (error == errc::ok) state_.engine.poses.erase(detail::index_of(system));
        return error;
    }

    /// As it was set, and since moved. A stale handle is misuse.
    [[nodiscard]] VICINITY_PER_ISA std::optional<vicinity::pose<Point>> pose(region_handle system) const {
        if (!state_.engine.poses.has(slot_of(system))) return std::nullopt;
        const auto& stored = state_.engine.poses[detail::index_of(system)];
        return vicinity::pose<Point>{detail::to_point<Point>(stored.position.rounded),
                                     detail::rotation_as<Point>(stored.turn)};
    }

    /// A point in the coordinates of `from`, in those of `to`. Any region stands for its coordinate system. It takes a
    /// step for each system between them, and is refused as `no_pose` if one of those has none.
    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA result<Point> convert(const Position& point, region_handle from,
                                                         region_handle to) const {
        return convert_as(detail::vector_kind::point, detail::to_vec<Point>(point), from, to);
    }

    /// The same for a direction or a velocity, which is only turned.
    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA result<Point> convert_direction(const Position& direction, region_handle from,
                                                                   region_handle to) const {
        return convert_as(detail::vector_kind::direction, detail::to_vec<Point>(direction), from, to);
    }

    // Searches by position. They skip disabled regions, and never go into another coordinate system. One with a bad
    // point, a bad shape or a stale handle finds nothing.

    /// Tracks a moving point: up from `from` until a region contains it, then down through the first child that does,
    /// again and again. Null if `from`'s coordinate system does not contain it.
    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_INLINE region_handle best_container(const Position& point,
                                                               region_handle from = root()) const {
        const auto p = detail::to_vec<Point>(point);
        if (!contains(from) || !detail::is_in_range(p)) return {};
        return detail::run<&engine::best_container>(state_.engine, state_.source(), p, detail::index_of(from));
    }

    /// Every region of `from`'s coordinate system that contains the point, even where its parent does not: from the
    /// outside in, beginning with the system itself.
    template <point_like<Point> Position = Point, sink<region_handle> Sink>
    VICINITY_PER_ISA flow for_each_container(const Position& point, Sink&& sink, region_handle from = root(),
                                             const region_query_options& query = {}) const {
        const auto p = detail::to_vec<Point>(point);
        return search<&engine::find_in_ball>(contains(from) && detail::is_in_range(p), sink, query, p, scalar_type{0},
                                             detail::index_of(from));
    }

    /// The same for the regions that share a point with a box. A shape of your own needs `overlaps` for this.
    template <sink<region_handle> Sink>
    VICINITY_PER_ISA flow for_each_overlapping(const box<Point>& area, Sink&& sink, region_handle from = root(),
                                               const region_query_options& query = {}) const {
        return search<&engine::find_in_box>(contains(from) && area.validate(), sink, query, detail::to_aabb(area),
                                            detail::index_of(from));
    }

    /// The same for those whose `distance_to` the center is at most the radius.
    template <sink<region_handle> Sink>
    VICINITY_PER_ISA flow for_each_overlapping(const sphere<Point>& area, Sink&& sink, region_handle from = root(),
                                               const region_query_options& query = {}) const {
        return search<&engine::find_in_ball>(contains(from) && area.validate(), sink, query,
                                             detail::to_vec(area.center), area.radius, detail::index_of(from));
    }

    /// Gives `(region, distance)`, nearest first. The distance to a region that contains the point is zero.
    template <point_like<Point> Position = Point, sink<region_handle, scalar_of<Point>> Sink>
    VICINITY_PER_ISA flow for_each_child_within(region_handle parent, const Position& point, scalar_type distance,
                                                Sink&& sink, const region_query_options& query = {}) const {
        return search_within(parent, detail::generations::children, detail::point_from<Point>(point), distance, sink,
                             query);
    }

    /// The same at any depth. It costs the lesser of the subtree's size and the number of regions within the distance.
    template <point_like<Point> Position = Point, sink<region_handle, scalar_of<Point>> Sink>
    VICINITY_PER_ISA flow for_each_descendant_within(region_handle ancestor, const Position& point,
                                                     scalar_type distance, Sink&& sink,
                                                     const region_query_options& query = {}) const {
        return search_within(ancestor, detail::generations::descendants, detail::point_from<Point>(point), distance,
                             sink, query);
    }

    /// Of equally near ones, the first in order. Null if there is none.
    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA region_handle nearest_child(region_handle parent, const Position& point) const {
        const auto p = detail::to_vec<Point>(point);
        if (!contains(parent) || !detail::is_in_range(p)) return {};
        return detail::run<&engine::nearest_child>(state_.engine, state_.source(), detail::index_of(parent), p);
    }

    /// Lists what a map's author may want to know. These are findings, and never errors.
    template <sink<audit_finding<Point>> Sink>
    VICINITY_PER_ISA flow audit(Sink&& sink) const {
        const detail::outlet out(sink, state_.changes);
        const auto report = [&](const audit_finding<detail::plain_point_of<Point>>& found) {
            const auto witness = detail::to_point<Point>(detail::to_vec(found.witness));
            return out(audit_finding<Point>{found.kind, found.region, found.other, witness});
        };
        return detail::flow_of(detail::run<&engine::audit>(state_.engine, state_.source(), report, options().memory));
    }

    // Searches by name. They find disabled regions too, and take time in proportion to the number with that name.

    /// The region at a path of names such as "city/bank", or null. Of siblings with one name, the first in order.
    [[nodiscard]] VICINITY_PER_ISA region_handle find(std::string_view path, region_handle from = root()) const {
        if (!contains(from)) return {};
        return detail::run<&engine::find_by_path>(state_.engine, detail::index_of(from), path);
    }

    /// The region with this name, wherever it is, or null. Of several, the first that `for_each_named` gives.
    [[nodiscard]] VICINITY_PER_ISA region_handle find_named(std::string_view name) const {
        return detail::run<&engine::first_named>(state_.engine, name);
    }

    /// Every region with this name, in any coordinate system, from the outside in.
    template <sink<region_handle> Sink>
    VICINITY_PER_ISA flow for_each_named(std::string_view name, Sink&& sink,
                                         const region_query_options& query = {}) const {
        return search<&engine::list_named>(true, sink, query, name);
    }

    // Measuring one region. A shape with no `nearest_boundary_point` is refused as `unsupported_shape`.

    /// The point itself if it is inside.
    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA result<Point> nearest_point(region_handle region, const Position& point) const {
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

    /// Zero inside.
    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA result<scalar_type> distance_to(region_handle region, const Position& point) const {
        return measure<&engine::distance_to, scalar_type>(region, detail::point_from<Point>(point));
    }

    /// From inside or outside. `unlimited` for a universe.
    template <point_like<Point> Position = Point>
    [[nodiscard]] VICINITY_PER_ISA result<scalar_type> distance_to_boundary(region_handle region,
                                                                            const Position& point) const {
        return measure<&engine::distance_to_boundary, scalar_type>(region, detail::point_from<Point>(point));
    }

    // Relatives. Disabled regions and coordinate systems are listed too. A stale handle has none.

    /// In order: by priority, then by age.
    template <sink<region_handle> Sink>
    VICINITY_PER_ISA flow for_each_child(region_handle parent, Sink&& sink,
                                         const region_query_options& query = {}) const {
        return search<&engine::list_children>(contains(parent), sink, query, detail::index_of(parent));
    }

    /// From its parent up to the root.
    template <sink<region_handle> Sink>
    VICINITY_PER_ISA flow for_each_ancestor(region_handle region, Sink&& sink) const {
        const detail::outlet out(sink, state_.changes);
        for (region = contains(region) ? parent(region) : region_handle{}; region; region = parent(region)) {
            if (!out(region)) return flow::stop;
        }
        return flow::proceed;
    }

    /// Parents before their children.
    template <sink<region_handle> Sink>
    VICINITY_PER_ISA flow for_each_descendant(region_handle ancestor, Sink&& sink) const {
        const detail::outlet out(sink, state_.changes);
        if (!contains(ancestor)) return flow::proceed;
        const auto& tree = state_.engine.tree;
        const detail::region_index top = detail::index_of(ancestor);
        for (detail::region_index region = top; (region = tree.next_in_subtree(top, region)) != detail::no_region;) {
            if (!out(tree.handle_of(region))) return flow::stop;
        }
        return flow::proceed;
    }

    // Access, in constant time. A stale handle is misuse here. A reference lasts until the next edit.

    /// The same handle in every tree.
    [[nodiscard]] static constexpr region_handle root() noexcept { return root_region; }

    /// Whether the handle is neither null nor stale.
    [[nodiscard]] VICINITY_INLINE bool contains(region_handle region) const noexcept {
        return state_.engine.tree.nodes.contains(region);
    }

    /// These give what `add` or a later edit set.
    [[nodiscard]] VICINITY_PER_ISA const Value& value(region_handle region) const {
        detail::insist(state_.values.has(slot_of(region)), "The root of a tree that was moved from has no value.");
        return state_.values[region.index()];
    }
    [[nodiscard]] VICINITY_PER_ISA std::string_view name(region_handle region) const {
        return state_.engine.names.name_of(slot_of(region));
    }
    [[nodiscard]] VICINITY_PER_ISA int priority(region_handle region) const {
        return state_.engine.tree.links[slot_of(region)].rank.priority;
    }
    [[nodiscard]] VICINITY_PER_ISA bool is_enabled(region_handle region) const {
        return state_.engine.tree.nodes[slot_of(region)].is_enabled;
    }

    /// A box that covers its shape.
    [[nodiscard]] VICINITY_PER_ISA box<Point> bounds(region_handle region) const {
        if constexpr (integer_point<Point>) {
            if (region != root())
                return shape(region).bounds();  // The engine's are padded, which would cost a whole step.
        }
        return detail::to_box<Point>(state_.engine.tree.nodes[slot_of(region)].bounds);
    }

    /// Whether it and all its ancestors are enabled.
    [[nodiscard]] VICINITY_PER_ISA bool is_active(region_handle region) const {
        return state_.engine.tree.nodes[slot_of(region)].is_active;
    }

    /// The root has none.
    [[nodiscard]] VICINITY_PER_ISA const Shape& shape(region_handle region) const {
        detail::insist(region != root(), "The root is all of space, and has no stored shape.");
        return state_.shapes[slot_of(region)];
    }

    /// Null for the root.
    [[nodiscard]] VICINITY_PER_ISA region_handle parent(region_handle region) const {
        return state_.engine.tree.handle_of(state_.engine.tree.nodes[slot_of(region)].parent);
    }

    /// Disabled ones are counted.
    [[nodiscard]] VICINITY_PER_ISA std::size_t child_count(region_handle region) const {
        return state_.engine.tree.nodes[slot_of(region)].children.size;
    }

    /// Zero for the root.
    [[nodiscard]] VICINITY_PER_ISA std::size_t depth(region_handle region) const {
        return state_.engine.tree.nodes[slot_of(region)].depth;
    }

    /// The one that its shape is in: itself if it is one, and otherwise its nearest ancestor that is.
    [[nodiscard]] VICINITY_PER_ISA region_handle coordinate_system(region_handle region) const {
        return state_.engine.tree.handle_of(state_.engine.tree.nodes[slot_of(region)].system);
    }

    /// The root is not counted.
    [[nodiscard]] VICINITY_PER_ISA std::size_t size() const noexcept { return state_.engine.tree.nodes.size() - 1; }
    [[nodiscard]] VICINITY_PER_ISA bool empty() const noexcept { return size() == 0; }
    [[nodiscard]] VICINITY_PER_ISA const options_type& options() const noexcept { return state_.options; }

    /// Without what the shapes and values allocate for themselves.
    [[nodiscard]] VICINITY_PER_ISA std::size_t memory_bytes() const noexcept { return detail::allocated_bytes(state_); }

private:
    friend struct detail::snapshot_access;
    friend struct detail::region_link;
    using state = detail::region_state<Point, Value, Shape>;
    using engine = typename state::engine_type;

    /// The slot behind a handle that an accessor was given.
    [[nodiscard]] VICINITY_INLINE detail::region_index slot_of(region_handle region) const {
        return detail::region_index{state_.engine.tree.nodes.index_of(region)};
    }

    /// Refuses the root and stale handles, and otherwise takes note that the tree changes.
    VICINITY_PER_ISA errc begin_edit(region_handle region) noexcept {
        if (!contains(region)) return errc::stale_handle;
        if (region == root()) return errc::is_root;
        state_.changes.note();
        return errc::ok;
    }

    VICINITY_PER_ISA errc begin_pose_edit(region_handle system) noexcept {
        const errc error = begin_edit(system);
        return error == errc::ok && !state_.engine.tree.is_system(detail::index_of(system)) ? errc::not_a_system
                                                                                            : error;
    }

    [[nodiscard]] VICINITY_PER_ISA result<Point> convert_as(detail::vector_kind meaning,
                                                            const detail::vec_of<Point>& given, region_handle from,
                                                            region_handle to) const {
        if (!contains(from) || !contains(to)) return errc::stale_handle;
        if (!detail::is_in_range(given)) return detail::validate_position(given);
        const auto found = detail::run<&engine::convert>(state_.engine, given, meaning, detail::index_of(from),
                                                         detail::index_of(to), options().memory);
        if (!found) return found.error();
        if (!detail::holds(detail::widened(detail::coordinate_range<Point>()), *found)) return errc::out_of_range;
        return detail::to_point<Point>(*found);
    }

    /// Runs one of the engine's searches, unless its arguments are bad, and passes its hits on to the sink.
    template <auto Search, class Hit = region_handle, class Sink, class... Arguments>
    VICINITY_PER_ISA flow search(bool is_valid, Sink& sink, const region_query_options& query,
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
        const detail::search_output<Hit> output{report,
                                                query.workspace != nullptr ? query.workspace : options().memory};
        return detail::flow_of(!is_valid || detail::run<Search>(state_.engine, state_.source(), arguments..., output));
    }

    template <class Sink>
    VICINITY_PER_ISA flow search_within(region_handle top, detail::generations which, const Point& point,
                                        scalar_type distance, Sink& sink, const region_query_options& query) const {
        const auto p = detail::to_vec(point);
        const std::optional<scalar_type> limit = detail::distance_limit(distance);
        return search<&engine::find_within, detail::region_at_distance<scalar_type>>(
            contains(top) && limit && detail::is_in_range(p), sink, query, detail::index_of(top), which, p,
            limit.value_or(0));
    }

    template <auto Measure, class Answer>
    [[nodiscard]] VICINITY_PER_ISA result<Answer> measure(region_handle region, const Point& point) const {
        if (!contains(region)) return errc::stale_handle;
        const auto p = detail::to_vec(point);
        if (!detail::is_in_range(p)) return detail::validate_position(p);
        return detail::run<Measure>(state_.engine, state_.source(), detail::index_of(region), p);
    }

    detail::whole_value<state> state_;
};

namespace detail::inline VICINITY_ISA {

/// The tracker's way in: all that its engine may read, and the values for its events.
struct region_link {
    template <point Point, class Value, class Shape>
    static region_source<scalar_of<Point>, dimensions_of<Point>> source_of(
        const region_tree<Point, Value, Shape>& tree) noexcept {
        return {tree.state_.engine, tree.state_.source()};
    }

    template <point Point, class Value, class Shape>
    static const value_store<Value>& values_of(const region_tree<Point, Value, Shape>& tree) noexcept {
        return tree.state_.values;
    }
};

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
