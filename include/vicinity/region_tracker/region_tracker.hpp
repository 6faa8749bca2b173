// The region tracker's public class. It checks and converts its arguments, and calls the engine.
#pragma once

#include <vicinity/region_tracker/storage/state.hpp>
#include <vicinity/regions/region_tree.hpp>

namespace vicinity {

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
    VICINITY_PER_ISA result<agent_handle> add(const Position& position, const agent_options& options = {}) {
        state_.changes.note();
        return detail::run<&engine::add>(state_.engine, detail::to_vec<Point>(position), options);
    }

    /// Adds an agent for each element, with the `agent_options` that `options_of` gives. `handles` gets one for each:
    /// null for a bad one, which is skipped and reported. If anything throws, none is added.
    template <indexable_range Range, projection<Range, Point> PositionOf = detail::identity,
              projection<Range, agent_options> OptionsOf = detail::default_agent_options,
              sink<agent_handle> Handles = detail::ignore_handles>
    VICINITY_PER_ISA batch_report add_all(Range&& range, PositionOf position_of = {}, OptionsOf options_of = {},
                                          Handles&& handles = {}) {
        const std::size_t count = detail::size_of(range);
        if (count > engine::size_limit - size()) return {.skipped = count, .error = errc::limit_reached};
        if (count > size() / 4) reserve(size() + count);  // For fewer, the usual growth allocates less often.
        const auto add_one = [&](std::size_t i) {
            const auto position = detail::point_from<Point>(detail::project(position_of, detail::element_at(range, i)));
            return add(position, detail::project(options_of, detail::element_at(range, i)));
        };
        return detail::add_each<agent_handle>(*this, state_.changes, count, add_one, handles);
    }

    /// A jump: only where the agent is at the update counts. Well inside its region, it costs one test of a box.
    template <point_like<Point> Position = Point>
    VICINITY_INLINE result<void> move(agent_handle agent, const Position& position) {
        state_.changes.note();
        return state_.engine.move(agent, detail::to_vec<Point>(position));
    }

    /// `agents[i]` jumps to the position of `range[i]`. Bad ones are skipped and reported. It is quickest if the
    /// handles come in the order of their indices, and only then does an executor share the work. Its tasks call
    /// `position_of`.
    template <indexable_range Range, projection<Range, Point> Projection = detail::identity,
              executor Executor = serial_executor>
    VICINITY_PER_ISA batch_report move_all(std::span<const agent_handle> agents, Range&& range,
                                           Projection position_of = {}, [[maybe_unused]] Executor&& execute = {}) {
        if (agents.size() != detail::size_of(range)) return {.skipped = agents.size(), .error = errc::size_mismatch};
        state_.changes.note();
        const auto position_at = [&, first = detail::first_of(range)](std::size_t i) VICINITY_INLINE_LAMBDA {
            return detail::coordinates_of<Point>(detail::project(position_of, first[static_cast<std::ptrdiff_t>(i)]));
        };
        if constexpr (detail::is_serial<Executor>) {
            return state_.move_part(agents, 0, agents.size(), position_at);
        } else {
            return state_.move_in_tasks(agents, position_at, execute);
        }
    }

    /// The same for a range of positions.
    template <indexable_range Range, class Executor>
        requires(!projection<Executor, Range, Point> && executor<Executor>)
    VICINITY_PER_ISA batch_report move_all(std::span<const agent_handle> agents, Range&& range, Executor&& execute) {
        return move_all(agents, range, detail::identity{}, execute);
    }

    /// The same for handles in a container with a pointer and a count, such as Unreal's `TArray`.
    template <detail::foreign_array_of<agent_handle> Handles, indexable_range Range, class... Rest>
    VICINITY_PER_ISA batch_report move_all(const Handles& agents, Range&& range, Rest&&... rest) {
        return move_all(detail::span_of<agent_handle>(agents), range, std::forward<Rest>(rest)...);
    }

    /// A move in a straight line. The next update reports every region on the way, in order,
    /// and of several sweeps, each.
    template <point_like<Point> Position = Point>
    VICINITY_PER_ISA result<void> sweep(agent_handle agent, const Position& position) {
        return edit<&engine::sweep>(agent, detail::to_vec<Point>(position));
    }

    /// Puts the agent in a coordinate system, at a position in its coordinates. Any of its regions may stand for it. If
    /// it is gone at an update, the agent has no region until it is transferred again.
    template <point_like<Point> Position = Point>
    VICINITY_PER_ISA result<void> transfer(agent_handle agent, region_handle system, const Position& position) {
        return edit<&engine::transfer>(agent, system, detail::to_vec<Point>(position), detail::change_bits{0});
    }

    /// A transfer after which the policy `stay` tracks the agent from `start`, and not from the top of its system.
    template <point_like<Point> Position = Point>
    VICINITY_PER_ISA result<void> start_from(agent_handle agent, region_handle start, const Position& position) {
        return edit<&engine::transfer>(agent, start, detail::to_vec<Point>(position), detail::has_start_region);
    }

    /// Under the policy `all`, the agent is in every region that this ball touches. The others go by its center.
    VICINITY_PER_ISA result<void> set_radius(agent_handle agent, scalar_type radius) {
        return edit<&engine::set_radius>(agent, detail::opaque(radius));
    }

    /// Subtracts `origin` from the positions and the pending sweeps in the root's coordinates, in linear time. Shift
    /// the tree too: then the next update has no event for it, but for what rounding takes over a border. If any agent
    /// would leave the range, it is refused as `out_of_range`.
    ///
    /// An agent that has been given a region other than the root since the last update is shifted by the next one,
    /// which learns its coordinate system. Until then its `position` is as it was given.
    template <point_like<Point> Position = Point>
    VICINITY_PER_ISA result<void> shift_origin(const Position& origin) {
        state_.changes.note();
        return detail::run<&engine::shift_origin>(state_.engine, detail::to_vec<Point>(origin),
                                                  detail::coordinate_range<Point>());
    }

    /// The next update reports a leave for all that it was in.
    VICINITY_PER_ISA result<void> remove(agent_handle agent) {
        if (!contains(agent)) return errc::stale_handle;
        state_.changes.note();
        detail::run<&engine::remove>(state_.engine, detail::index_of(agent));
        return {};
    }

    /// Removes every agent, and keeps the memory. The next update reports their leaves.
    VICINITY_PER_ISA void clear() noexcept {
        state_.changes.note();
        detail::run<&engine::clear>(state_.engine);
    }

    /// Room for `count` agents in all. A removed one takes room until the next update.
    VICINITY_PER_ISA result<void> reserve(std::size_t count) {
        state_.changes.note();
        return detail::run<&engine::reserve>(state_.engine, count);
    }

    /// Handles and events stay valid. So the record of each slot that was ever used stays, and the room for the events
    /// goes at the next update.
    VICINITY_PER_ISA void shrink_to_fit() {
        state_.changes.note();
        state_.shrink_to_fit();
    }

    // Events. They stay valid until the next update, whatever else is called.

    /// The changes since the last update: by agent, its leaves from the inside out, then its enters from the outside
    /// in. Removed agents come first. The root has none. If it throws, the next one reports everything. The executor's
    /// threads call the members of your own shapes; values are copied on this thread.
    template <shape<Point> Shape, executor Executor = serial_executor>
    VICINITY_PER_ISA std::span<const event> update(const region_tree<Point, Value, Shape>& tree,
                                                   Executor&& execute = {}) {
        state_.changes.note();
        state_.update(detail::region_link::source_of(tree), detail::region_link::values_of(tree), execute);
        return events();
    }

    /// Those of the last update.
    [[nodiscard]] VICINITY_PER_ISA std::span<const event> events() const noexcept { return state_.events.all(); }

    /// One agent's, even if it has been removed. It takes a binary search.
    [[nodiscard]] VICINITY_PER_ISA std::span<const event> events(agent_handle agent) const noexcept {
        return state_.events.of(&event::agent, agent);
    }

    // Look-ups. They leave out agents removed since the last update, and find nothing for a stale handle.

    /// The agent's best container: the root if it is in no other, and null if it is not even in its coordinate system.
    /// Under the policy `all`, the first of its deepest regions.
    [[nodiscard]] VICINITY_PER_ISA region_handle region(agent_handle agent) const noexcept {
        return contains(agent) ? state_.engine.agents[agent.index()].region : region_handle{};
    }

    /// Whether it has entered the region and not left it. It takes a step for each region that the agent is in.
    [[nodiscard]] VICINITY_PER_ISA bool is_in(agent_handle agent, region_handle region) const noexcept {
        if (region == root_region) return bool(this->region(agent));
        const detail::path_table& paths = state_.engine.paths;
        detail::path_index node = path_of(agent);
        while (node != detail::empty_path && paths[node].region != region) node = paths[node].outer;
        return node != detail::empty_path;
    }

    /// The regions that it is in, from the outside in, without the root.
    template <sink<region_handle> Sink>
    VICINITY_PER_ISA flow for_each_region(agent_handle agent, Sink&& sink,
                                          const region_query_options& query = {}) const {
        const detail::outlet out(sink, state_.changes);
        const detail::path_table& paths = state_.engine.paths;
        detail::local_buffer<region_handle, 64> inside_out(query.workspace != nullptr ? query.workspace
                                                                                      : options().memory);
        for (detail::path_index node = path_of(agent); node != detail::empty_path; node = paths[node].outer) {
            inside_out.push_back(paths[node].region);
        }
        for (; !inside_out.empty(); inside_out.pop_back()) {
            if (!out(inside_out.back())) return flow::stop;
        }
        return flow::proceed;
    }

    /// The agents for which `is_in` is true. It takes time in proportion to their number.
    template <sink<agent_handle> Sink>
    VICINITY_PER_ISA flow for_each_occupant(region_handle region, Sink&& sink) const {
        const detail::outlet out(sink, state_.changes);
        const auto& agents = state_.engine.agents;
        const auto report = [&](std::uint32_t agent) {
            return !agents.is_alive(agent) || !agents[agent].region || out(agents.handle_of(agent));
        };
        if (region == root_region) return detail::flow_of(state_.engine.places.for_each_agent(report));
        // A node may be of an earlier or a later region in the same slot.
        const auto is_right = [&](detail::path_index node) {
            const region_handle own = state_.engine.paths[node].region;
            return own.index() != region.index() || own == region;
        };
        return detail::flow_of(state_.engine.paths.for_each_agent_through(detail::index_of(region), is_right, report));
    }

    /// In the order of their indices.
    template <sink<agent_handle> Sink>
    VICINITY_PER_ISA flow for_each_agent(Sink&& sink) const {
        const detail::outlet out(sink, state_.changes);
        return detail::flow_of(state_.engine.places.for_each_agent(
            [&](detail::agent_index agent) { return out(state_.engine.agents.handle_of(agent)); }));
    }

    // Access, in constant time. A stale handle is misuse here.

    /// Whether the handle is neither null nor stale.
    [[nodiscard]] VICINITY_INLINE bool contains(agent_handle agent) const noexcept {
        return state_.engine.places.contains(agent);
    }

    /// These give what `add` or a later call set.
    [[nodiscard]] VICINITY_INLINE Point position(agent_handle agent) const {
        return detail::to_point<Point>(state_.engine.places.position_of(slot_of(agent)));
    }
    [[nodiscard]] VICINITY_PER_ISA scalar_type radius(agent_handle agent) const {
        return state_.engine.radii[slot_of(agent)];
    }
    [[nodiscard]] VICINITY_PER_ISA std::uint64_t tag(agent_handle agent) const {
        return state_.engine.agents[slot_of(agent)].tag;
    }

    /// Null if it has been lost. From an add or a transfer until the next update, it is the region that was given.
    [[nodiscard]] VICINITY_PER_ISA region_handle coordinate_system(agent_handle agent) const {
        return state_.engine.systems[slot_of(agent)];
    }

    [[nodiscard]] VICINITY_PER_ISA std::size_t size() const noexcept { return state_.engine.agents.size(); }
    [[nodiscard]] VICINITY_PER_ISA bool empty() const noexcept { return size() == 0; }
    [[nodiscard]] VICINITY_PER_ISA const options_type& options() const noexcept { return state_.options; }

    /// Without what the values allocate for themselves.
    [[nodiscard]] VICINITY_PER_ISA std::size_t memory_bytes() const noexcept { return detail::allocated_bytes(state_); }

private:
    friend struct detail::snapshot_access;
    using state = detail::tracker_state<scalar_type, dimensions_of<Point>, Value>;
    using engine = typename state::engine_type;

    /// The slot behind a handle that an accessor was given.
    [[nodiscard]] VICINITY_INLINE detail::agent_index slot_of(agent_handle agent) const {
        return detail::agent_index{state_.engine.agents.index_of(agent)};
    }

    /// The empty path for a stale handle, or for an agent that is in no region.
    [[nodiscard]] VICINITY_PER_ISA detail::path_index path_of(agent_handle agent) const noexcept {
        return region(agent) ? state_.engine.agents[agent.index()].path : detail::empty_path;
    }

    /// Runs one of the engine's calls on an agent, unless it is stale.
    template <auto Call, class... Arguments>
    VICINITY_PER_ISA result<void> edit(agent_handle agent, const Arguments&... arguments) {
        if (!contains(agent)) return errc::stale_handle;
        state_.changes.note();
        return detail::run<Call>(state_.engine, detail::index_of(agent), arguments...);
    }

    detail::whole_value<state> state_;
};

}  // namespace vicinity
