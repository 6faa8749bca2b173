#pragma once

#include <vicinity/regions/region_store.hpp>

namespace vicinity {

namespace detail::inline VICINITY_ISA {
struct region_access;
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
    result<region_handle> add(region_handle parent, const Kind& shape, Value value, const region_options& options = {});

    /// Adds a child for each element, in order. `handles` gets one for each: null for a bad one, which is skipped and
    /// reported. If anything throws, none is added.
    template <indexable_range Range, projection<Range, Shape> ShapeOf,
              std::invocable<detail::element_of<Range>> ValueOf, sink<region_handle> Handles = detail::ignore_handles>
    VICINITY_PER_ISA batch_report add_all(region_handle parent, Range&& range, ShapeOf shape_of, ValueOf value_of,
                                          Handles&& handles = {}, const region_options& options = {});

    /// Removes all below it too. Never allocates.
    result<void> remove(region_handle region);

    /// The region comes last among its new siblings of equal priority. Refuses a `cycle` and a `different_system`.
    result<void> reparent(region_handle region, region_handle parent);

    /// Its children stay where they are.
    template <std::convertible_to<Shape> Kind>
    result<void> reshape(region_handle region, const Kind& shape);

    /// Moves the region and all below it, but for coordinate systems below it. A move that would overflow the
    /// integers of a built-in shape is refused as `out_of_range`.
    template <point_like<Point> Position = Point>
    result<void> translate(region_handle region, const Position& offset);

    /// Among siblings the higher comes first.
    result<void> set_priority(region_handle region, int priority);

    /// A disabled region, and all below it, contains nothing.
    result<void> set_enabled(region_handle region, bool enabled);

    /// Regions may share a name, and an empty one is none. It invalidates the views that `name` gave, as `add` does.
    result<void> set_name(region_handle region, std::string_view name);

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
    void clear() noexcept;

    /// Room for about `count` regions in all. Their names and lists of children still allocate.
    result<void> reserve(std::size_t count);

    /// Handles stay valid, so the record behind each slot that was ever used stays too.
    void shrink_to_fit();

    // Searches by position. They skip disabled regions, and never go into another coordinate system. One with a bad
    // point, a bad shape or a stale handle finds nothing.

    /// Tracks a moving point: up from `from` until a region contains it, then down through the first child that does,
    /// again and again. Null if `from`'s coordinate system does not contain it.
    template <point_like<Point> Position = Point>
    [[nodiscard]] region_handle best_container(const Position& point, region_handle from = root()) const;

    /// Every region of `from`'s coordinate system that contains the point, even where its parent does not: from the
    /// outside in, beginning with the system itself.
    template <point_like<Point> Position = Point, sink<region_handle> Sink>
    flow for_each_container(const Position& point, Sink&& sink, region_handle from = root(),
                            const region_query_options& query = {}) const;

    /// The same for the regions that share a point with a box. A shape of your own needs `overlaps` for this.
    template <sink<region_handle> Sink>
    flow for_each_overlapping(const box<Point>& area, Sink&& sink, region_handle from = root(),
                              const region_query_options& query = {}) const;

    /// The same for those whose `distance_to` the center is at most the radius.
    template <sink<region_handle> Sink>
    flow for_each_overlapping(const sphere<Point>& area, Sink&& sink, region_handle from = root(),
                              const region_query_options& query = {}) const;

    /// Gives `(region, distance)`, nearest first. The distance to a region that contains the point is zero.
    template <point_like<Point> Position = Point, sink<region_handle, scalar_of<Point>> Sink>
    flow for_each_child_within(region_handle parent, const Position& point, scalar_type distance, Sink&& sink,
                               const region_query_options& query = {}) const;

    /// The same at any depth. It costs the lesser of the subtree's size and the number of regions within the distance.
    template <point_like<Point> Position = Point, sink<region_handle, scalar_of<Point>> Sink>
    flow for_each_descendant_within(region_handle ancestor, const Position& point, scalar_type distance, Sink&& sink,
                                    const region_query_options& query = {}) const;

    /// Of equally near ones, the first in order. Null if there is none.
    template <point_like<Point> Position = Point>
    [[nodiscard]] region_handle nearest_child(region_handle parent, const Position& point) const;

    /// Lists what a map's author may want to know. These are findings, and never errors.
    template <sink<audit_finding<Point>> Sink>
    VICINITY_PER_ISA flow audit(Sink&& sink) const;

    // Searches by name. They find disabled regions too, and take time in proportion to the number with that name.

    /// The region at a path of names such as "city/bank", or null. Of siblings with one name, the first in order.
    [[nodiscard]] region_handle find(std::string_view path, region_handle from = root()) const;

    /// The region with this name, wherever it is, or null. Of several, the first that `for_each_named` gives.
    [[nodiscard]] region_handle find_named(std::string_view name) const;

    /// Every region with this name, in any coordinate system, from the outside in.
    template <sink<region_handle> Sink>
    flow for_each_named(std::string_view name, Sink&& sink, const region_query_options& query = {}) const;

    // Measuring one region. A shape with no `nearest_boundary_point` is refused as `unsupported_shape`.

    /// The point itself if it is inside.
    template <point_like<Point> Position = Point>
    [[nodiscard]] result<Point> nearest_point(region_handle region, const Position& point) const;

    /// Zero inside.
    template <point_like<Point> Position = Point>
    [[nodiscard]] result<scalar_type> distance_to(region_handle region, const Position& point) const;

    /// From inside or outside. `unlimited` for a universe.
    template <point_like<Point> Position = Point>
    [[nodiscard]] result<scalar_type> distance_to_boundary(region_handle region, const Position& point) const;

    // Relatives. Disabled regions and coordinate systems are listed too. A stale handle has none.

    /// In order: by priority, then by age.
    template <sink<region_handle> Sink>
    flow for_each_child(region_handle parent, Sink&& sink, const region_query_options& query = {}) const;

    /// From its parent up to the root.
    template <sink<region_handle> Sink>
    flow for_each_ancestor(region_handle region, Sink&& sink) const;

    /// Parents before their children.
    template <sink<region_handle> Sink>
    flow for_each_descendant(region_handle ancestor, Sink&& sink) const;

    // Access, in constant time. A stale handle is misuse here. A reference lasts until the next edit.

    /// The same handle in every tree.
    [[nodiscard]] static constexpr region_handle root() noexcept { return root_region; }

    /// Whether the handle is neither null nor stale.
    [[nodiscard]] bool contains(region_handle region) const noexcept;

    /// These give what `add` or a later edit set.
    [[nodiscard]] const Value& value(region_handle region) const;
    [[nodiscard]] std::string_view name(region_handle region) const;
    [[nodiscard]] int priority(region_handle region) const;
    [[nodiscard]] bool is_enabled(region_handle region) const;

    /// A box that covers its shape.
    [[nodiscard]] box<Point> bounds(region_handle region) const;

    /// Whether it and all its ancestors are enabled.
    [[nodiscard]] bool is_active(region_handle region) const;

    /// The root has none.
    [[nodiscard]] const Shape& shape(region_handle region) const;

    /// Null for the root.
    [[nodiscard]] region_handle parent(region_handle region) const;

    /// Disabled ones are counted.
    [[nodiscard]] std::size_t child_count(region_handle region) const;

    /// Zero for the root.
    [[nodiscard]] std::size_t depth(region_handle region) const;

    /// The one that its shape is in: itself if it is one, and otherwise its nearest ancestor that is.
    [[nodiscard]] region_handle coordinate_system(region_handle region) const;

    /// The root is not counted.
    [[nodiscard]] std::size_t size() const noexcept;
    [[nodiscard]] bool empty() const noexcept;
    [[nodiscard]] const options_type& options() const noexcept;

    /// Without what the shapes and values allocate for themselves.
    [[nodiscard]] std::size_t memory_bytes() const noexcept;

private:
    friend struct detail::snapshot_access;
    friend struct detail::region_access;
    using store = detail::region_store<Point, Value, Shape>;
    using engine = typename store::engine_type;

    /// The slot behind a handle that an accessor was given.
    [[nodiscard]] detail::region_index slot_of(region_handle region) const;

    /// Refuses the root and stale handles, and otherwise takes note that the tree changes.
    errc begin_edit(region_handle region) noexcept;

    /// Runs one of the engine's searches, unless its arguments are bad, and passes its hits on to the sink.
    template <auto Search, class Hit = region_handle, class Sink, class... Arguments>
    VICINITY_PER_ISA flow search(bool is_valid, Sink& sink, const region_query_options& query,
                                 const Arguments&... arguments) const;

    template <class Sink>
    flow search_within(region_handle top, detail::generations which, const Point& point, scalar_type distance,
                       Sink& sink, const region_query_options& query) const;

    template <auto Measure, class Answer>
    [[nodiscard]] result<Answer> measure(region_handle region, const Point& point) const;

    detail::whole_value<store> state_;
};

namespace detail::inline VICINITY_ISA {

/// The tracker's way in: all that its engine may read, and the values for its events.
struct region_access {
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
