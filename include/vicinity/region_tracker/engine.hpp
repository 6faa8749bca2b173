// A tracker without its values: the agents, their paths, and what has happened to them since the last update.
#pragma once

#include <vicinity/core/executor.hpp>
#include <vicinity/region_tracker/storage/agent_places.hpp>
#include <vicinity/region_tracker/storage/path_table.hpp>
#include <vicinity/region_tracker/storage/value_match.hpp>
#include <vicinity/region_tracker/storage/workspace.hpp>
#include <vicinity/regions/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// An event without its value, which is the region's in the tree, unless `value_holder` names a node.
struct bare_event {
    transition kind;
    cause why;
    path_index value_holder;
    agent_handle agent;
    std::uint64_t tag;
    region_handle region;
    double fraction;
};

/// All that an update asks of the shell, which has the values.
struct value_keeper {
    function_ref<void(slice<const bare_event>, bool are_of_removed_agents)> report;
    function_ref<void(path_index, region_index)> copy;
    path_table::forget_value forget;
    function_ref<value_match(path_index, region_index)> compare;
};

/// The tree as a tracker last saw it. The stamps are zero after a load.
struct seen_tree {
    history_mark version{};
    std::uint64_t lineage = 0;
    std::uint64_t names_stamp = 0;
    std::uint64_t sequence = 0;   // By the tree's clock. What happened to a region later is news.
    std::uint64_t additions = 0;  // Zero if it is not known.
};

/// The shell checks that agents are alive. A call that is refused or throws changes nothing.
template <scalar S, std::size_t N>
class tracker_engine {
public:
    using position = vec<S, N>;

    /// Some agents' new positions, one point after the other.
    struct move_batch {
        static constexpr std::size_t capacity = std::size_t{8} * lane_count;

        S to[N * capacity];
    };

    static constexpr engine_kind kind = engine_kind::tracker;

    /// No array takes more than 128 bytes for an agent.
    static constexpr std::size_t size_limit = count_limit_for(128);

    explicit tracker_engine(const tracker_options<S>& options) noexcept
        : policy(options.policy),
          margin(lesser(options.margin, farthest<S>)),
          agents(options.memory),
          places(options.memory),
          systems(root_region, options.memory),
          radii(0, options.memory),
          late_shifts({}, options.memory),
          leg_lists({}, options.memory),
          legs(options.memory),
          paths(options.memory),
          named_systems(options.memory),
          due(options.memory),
          matches(options.memory),
          edited(options.memory),
          workspaces(options.memory) {}

    static void parts(auto list) {
        using self = tracker_engine;
        list(&self::agents, &self::places, &self::systems, &self::radii, &self::late_shifts, &self::leg_lists,
             &self::legs, &self::paths, &self::named_systems, &self::due, &self::matches, &self::edited,
             &self::workspaces);
    }

    VICINITY_INLINE errc move(agent_handle agent, const position& to) noexcept {
        if (!places.contains(agent)) return errc::stale_handle;
        if (!is_in_range(to)) return validate_position(to);
        places.move(index_of(agent), to);
        return errc::ok;
    }

    result<agent_handle> add(const position& where, const agent_options& options);

    /// `first` is the batch's place in the caller's input, for the report.
    void move_all(slice<const agent_handle> handles, move_batch& batch, std::size_t first, batch_report& report);
    errc sweep(agent_index agent, const position& to);

    /// `how` is `has_start_region`, or zero.
    errc transfer(agent_index agent, region_handle region, const position& to, change_bits how);
    errc set_radius(agent_index agent, S radius);

    /// `range` is where positions may be.
    errc shift_origin(const position& origin, const aabb<S, N>& range);
    void remove(agent_index agent);
    void clear();
    errc reserve(std::size_t count);
    void update(region_source<S, N> tree, executor_ref execute, const value_keeper& values);

    static auto calls() {
        using self = tracker_engine;
        return call_list<&self::add, &self::move_all, &self::sweep, &self::transfer, &self::set_radius,
                         &self::shift_origin, &self::remove, &self::clear, &self::reserve, &self::update>{};
    }

    [[nodiscard]] change_bits changes_of(agent_index agent) const noexcept {
        return agents[agent].changes | (places.has_escaped(agent) ? was_moved : change_bits{0});
    }

    /// What the next update subtracts from its position, if it is then in the root's coordinates. A move gives a
    /// position from the new origin, and so voids it.
    [[nodiscard]] position late_shift_of(agent_index agent) const noexcept {
        return places.has_escaped(agent) ? position{} : late_shifts[agent];
    }

    /// There must be room in the column.
    void set_late_shift(agent_index agent, const position& shift) noexcept {
        late_shifts.set(agent, shift);
        places.watch_for_any_move(agent);
        has_late_shifts = true;
    }

    /// Whether it has just been loaded, and not together with a tree of this lineage.
    [[nodiscard]] bool is_loaded_without(std::uint64_t lineage) const noexcept {
        return is_loaded && companion != lineage;
    }

    /// The radius that counts: under the other policies an agent is its center.
    [[nodiscard]] S body_radius_of(agent_index agent) const noexcept {
        return policy == overlap_policy::all ? lesser(radii[agent], farthest<S>) : 0;
    }

    overlap_policy policy;
    S margin;

    slot_table<agent_handle, agent_record> agents;
    agent_places<S, N> places;
    // Null once it is lost. From an add or a transfer until the next update, it is whatever region the caller gave.
    optional_column<region_handle> systems;
    optional_column<S> radii;
    optional_column<position> late_shifts;  // See shift_origin.hpp.
    optional_column<leg_list> leg_lists;
    buffer<sweep_leg<S, N>> legs;
    path_table paths;

    /// By slot. A transfer may name a system that no agent has been in, and be saved before the next update.
    buffer<named_system> named_systems;

    seen_tree seen;
    std::uint64_t companion = 0;  // If `is_loaded`, the lineage of the tree that was loaded with it, if any.
    std::uint64_t update_count = 0;
    bool has_removals = false;  // Since the last update.
    bool has_late_shifts = false;
    bool is_interrupted = false;  // The last update threw, and may have been for another tree.
    bool is_loaded = false;       // It was loaded, and has not been updated since.

    // An update that takes in a crowd needs many times the scratch and the events of any later one. So the update at
    // which the agents first reach this many slots gives its scratch back, and the one after it the room for its
    // events.
    std::uint32_t next_crowd_size = 256;
    bool has_oversized_events = false;

    scratch<agent_index> due;
    scratch<region_match> matches;       // By slot. Empty in an update that can go by births.
    scratch<edited_areas<S, N>> edited;  // One, once there has been an edit.
    scratch<tracker_workspace> workspaces;

private:
    void note(agent_index agent, change_bits what) noexcept {
        places.list(agent);
        agents[agent].changes |= what;
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
