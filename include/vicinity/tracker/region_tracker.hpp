#pragma once

#include <vicinity/region_tree.hpp>
#include <vicinity/tracker/tracker_store.hpp>

namespace vicinity {

namespace detail::inline VICINITY_ISA {
struct tracker_access;
}  // namespace detail::inline VICINITY_ISA

/// Follows agents through a region tree, and reports the regions that they enter and leave. It does not own the tree,
/// so several trackers can share one. Paths change only in `update`, and look-ups answer as of the last one.
template <point Point, std::copy_constructible Value>
class region_tracker {
public:
    using point_type = Point;
    using scalar_type = scalar_of<Point>;
    using value_type = Value;
    using options_type = tracker_options<scalar_type>;
    using event = region_event<Value>;

    /// Bad options are misuse.
    VICINITY_PER_ISA region_tracker() : region_tracker(options_type{}) {}
    VICINITY_PER_ISA explicit region_tracker(const options_type& options) : state_(detail::accepted(options)) {}

    /// A copy keeps the handles, and goes on to give the same answers. What is moved from is left empty.
    // NOLINTNEXTLINE(performance-noexcept-move-constructor): between two resources a move allocates.
    VICINITY_INLINE_SPECIAL_MEMBERS(region_tracker);

    // Agents. Each call takes amortized constant time for each agent. A stale agent, a bad position, a null region, and
    // a radius that is negative or not finite are refused.

    /// It has no region until the next update.
    template <point_like<Point> Position = Point>
    result<agent_handle> add(const Position& position, const agent_options& options = {});

    /// Adds an agent for each element, with the `agent_options` that `options_of` gives. `handles` gets one for each:
    /// null for a bad one, which is skipped and reported. If anything throws, none is added.
    template <indexable_range Range, projection<Range, Point> PositionOf = detail::identity,
              projection<Range, agent_options> OptionsOf = detail::default_agent_options,
              sink<agent_handle> Handles = detail::ignore_handles>
    VICINITY_PER_ISA batch_report add_all(Range&& range, PositionOf position_of = {}, OptionsOf options_of = {},
                                          Handles&& handles = {});

    /// A jump: only where the agent is at the update counts. Well inside its region, it costs one test of a box.
    template <point_like<Point> Position = Point>
    result<void> move(agent_handle agent, const Position& position);

    /// `agents[i]` jumps to the position of `range[i]`. Bad ones are skipped and reported. It is quickest
    /// if the handles come in the order of their indices.
    template <indexable_range Range, projection<Range, Point> Projection = detail::identity>
    VICINITY_PER_ISA batch_report move_all(std::span<const agent_handle> agents, Range&& range,
                                           Projection position_of = {});

    /// The same for handles in a container with a pointer and a count, such as Unreal's `TArray`.
    template <detail::foreign_array_of<agent_handle> Handles, indexable_range Range,
              class Projection = detail::identity>
    VICINITY_INLINE batch_report move_all(const Handles& agents, Range&& range, Projection position_of = {}) {
        return move_all(detail::span_of<agent_handle>(agents), range, std::move(position_of));
    }

    /// A move in a straight line. The next update reports every region on the way, in order,
    /// and of several sweeps, each.
    template <point_like<Point> Position = Point>
    result<void> sweep(agent_handle agent, const Position& position);

    /// Puts the agent in a coordinate system, at a position in its coordinates. Any of its regions may stand for it. If
    /// it is gone at an update, the agent has no region until it is transferred again.
    template <point_like<Point> Position = Point>
    result<void> transfer(agent_handle agent, region_handle system, const Position& position);

    /// A transfer after which the policy `stay` tracks the agent from `start`, and not from the top of its system.
    template <point_like<Point> Position = Point>
    result<void> start_from(agent_handle agent, region_handle start, const Position& position);

    /// Under the policy `all`, the agent is in every region that this ball touches. The others go by its center.
    result<void> set_radius(agent_handle agent, scalar_type radius);

    /// The next update reports a leave for all that it was in.
    result<void> remove(agent_handle agent);

    /// Removes every agent, and keeps the memory. The next update reports their leaves.
    void clear() noexcept;

    /// Room for `count` agents in all. A removed one takes room until the next update.
    result<void> reserve(std::size_t count);

    /// Handles and events stay valid. So the record of each slot that was ever used stays, and the room for the events
    /// goes at the next update.
    void shrink_to_fit();

    // Events. They stay valid until the next update, whatever else is called.

    /// The changes since the last update: by agent, its leaves from the inside out, then its enters from the outside
    /// in. Removed agents come first. The root has none. If it throws, the next one reports everything. The executor's
    /// threads call the members of your own shapes; values are copied on this thread.
    template <shape<Point> Shape, executor Executor = serial_executor>
    std::span<const event> update(const region_tree<Point, Value, Shape>& tree, Executor&& execute = {});

    /// Those of the last update.
    [[nodiscard]] std::span<const event> events() const noexcept;

    /// One agent's, even if it has been removed. It takes a binary search.
    [[nodiscard]] std::span<const event> events(agent_handle agent) const noexcept;

    // Look-ups. They leave out agents removed since the last update, and find nothing for a stale handle.

    /// The agent's best container: the root if it is in no other, and null if it is not even in its coordinate system.
    /// Under the policy `all`, the first of its deepest regions.
    [[nodiscard]] region_handle region(agent_handle agent) const noexcept;

    /// Whether it has entered the region and not left it. It takes a step for each region that the agent is in.
    [[nodiscard]] bool is_in(agent_handle agent, region_handle region) const noexcept;

    /// The regions that it is in, from the outside in, without the root.
    template <sink<region_handle> Sink>
    VICINITY_PER_ISA flow for_each_region(agent_handle agent, Sink&& sink,
                                          const region_query_options& query = {}) const;

    /// The agents for which `is_in` is true. It takes time in proportion to their number.
    template <sink<agent_handle> Sink>
    VICINITY_PER_ISA flow for_each_occupant(region_handle region, Sink&& sink) const;

    /// In the order of their indices.
    template <sink<agent_handle> Sink>
    flow for_each_agent(Sink&& sink) const;

    // Access, in constant time. A stale handle is misuse here.

    /// Whether the handle is neither null nor stale.
    [[nodiscard]] bool contains(agent_handle agent) const noexcept;

    /// These give what `add` or a later call set.
    [[nodiscard]] Point position(agent_handle agent) const;
    [[nodiscard]] scalar_type radius(agent_handle agent) const;
    [[nodiscard]] std::uint64_t tag(agent_handle agent) const;

    /// Null if it has been lost. From an add or a transfer until the next update, it is the region that was given.
    [[nodiscard]] region_handle coordinate_system(agent_handle agent) const;

    [[nodiscard]] std::size_t size() const noexcept;
    [[nodiscard]] bool empty() const noexcept;
    [[nodiscard]] const options_type& options() const noexcept;

    /// Without what the values allocate for themselves.
    [[nodiscard]] std::size_t memory_bytes() const noexcept;

private:
    friend struct detail::snapshot_access;
    friend struct detail::tracker_access;  // For the tests' check of the invariants.
    using store = detail::tracker_store<scalar_type, dimensions_of<Point>, Value>;
    using engine = typename store::engine_type;

    /// The slot behind a handle that an accessor was given.
    [[nodiscard]] detail::agent_index slot_of(agent_handle agent) const;

    /// The empty path for a stale handle, or for an agent that is in no region.
    [[nodiscard]] detail::path_index path_of(agent_handle agent) const noexcept;

    /// Runs one of the engine's calls on an agent, unless it is stale.
    template <auto Call, class... Arguments>
    result<void> edit(agent_handle agent, const Arguments&... arguments);

    detail::whole_value<store> state_;
};

}  // namespace vicinity
