// What a tracker keeps, and what one task of an update works out.
#pragma once

#include <vicinity/core/executor.hpp>
#include <vicinity/core/relation.hpp>
#include <vicinity/regions/region_store.hpp>

namespace vicinity::detail {

/// All that a move touches.
template <scalar S, std::size_t N>
struct agent_place {
    vec<S, N> position;
    aabb<S, N> safe;  // `nowhere` while it is outside its coordinate system: then any move or edit may matter.
};

/// A coordinate system as an agent remembers it. The handle is null once it is lost.
struct system_ref {
    region_handle handle;
    std::uint64_t birth = 0;
};

struct agent_record {
    std::uint64_t tag = 0;
    system_ref system{};
    region_handle region{};
    list_ref path{};  // The regions that it is in, from the outside in, without the root.
    std::uint32_t first_leg = none;
    std::uint32_t last_leg = none;
    change_bits changes = 0;
};

/// Which of 64 agents the next update must test. Bits keep them in order.
struct listed_agents {
    std::uint64_t strayed =
        0;                  // Left its safe box. This is kept out of its record, which a move would have to wait for.
    std::uint64_t any = 0;  // For any other reason.
};

/// A swept move that awaits the update, with what had happened to the agent before it.
template <scalar S, std::size_t N>
struct sweep_leg {
    vec<S, N> from;
    vec<S, N> to;
    system_ref system;
    change_bits changes;
    std::uint32_t agent;
    std::uint32_t next;
};

/// What the tracker remembers of an occupied region, for when the tree no longer can say. It has two slots for the
/// value, so that a new copy can be made before the old is given up.
struct region_memo {
    region_handle handle;
    std::uint64_t birth = 0;
    std::uint64_t value_stamp = 0;
    std::uint64_t listed_in = 0;   // The update that last listed its occupants.
    std::uint64_t staged_in = 0;   // The update that last made a new copy.
    std::uint64_t vacated_in = 0;  // The update that last saw it empty.
    std::uint32_t next_vacated = none;
    std::uint32_t side = 0;
};

struct tracker_workspace {
    struct change {
        tie region;
        transition kind;
        cause why;
        bool is_gone;
        double fraction;
    };

    /// A region on a swept move begins or ends to contain the agent, or to be within the margin of it.
    struct crossing {
        double fraction;
        bool is_end;
        bool is_margin;
        std::uint32_t candidate;
    };
    struct candidate {
        std::uint32_t region;
        int inside;
        int in_margin;
    };

    struct verdict {
        std::uint32_t agent;
        system_ref system;
        std::uint32_t region;
        std::size_t changes_end;
        std::size_t ties_end;
    };

    explicit tracker_workspace(memory* resource) noexcept
        : verdicts(resource),
          changes(resource),
          ties(resource),
          next(resource),
          sorted(resource),
          crossings(resource),
          candidates(resource),
          inside(resource) {}

    [[nodiscard]] std::size_t bytes() const noexcept {
        return verdicts.bytes() + changes.bytes() + ties.bytes() + next.bytes() + sorted.bytes() + crossings.bytes() +
               candidates.bytes() + inside.bytes();
    }

    alignas(128) scratch<verdict> verdicts;
    scratch<change> changes;
    scratch<tie> ties;  // Each agent's new path. The last is the one being worked on.

    scratch<tie> next;
    scratch<tie> sorted;
    scratch<crossing> crossings;
    scratch<candidate> candidates;
    scratch<std::uint64_t> inside;  // A bit a candidate.
};

template <point Point, class Value>
struct tracker_state {
    using S = scalar_of<Point>;
    static constexpr std::size_t N = dimensions_of<Point>;
    using position = vec<S, N>;

    /// An index of the areas that were edited since the last update.
    struct edited_areas {
        explicit edited_areas(memory* resource) noexcept : forest(resource), systems(resource) {}
        [[nodiscard]] std::size_t bytes() const noexcept { return allocated_bytes(forest) + systems.bytes(); }

        void clear() noexcept {
            forest.clear();
            systems.clear();
            root = none;
            bounds = nowhere<S, N>;
        }

        void add(const aabb<S, N>& area, std::uint32_t system) {
            systems.push_back(system);
            forest.reserve_more(1, systems.size());
            forest.insert(root, area, narrow(systems.size() - 1), {});
            bounds = hull(bounds, area);
        }

        /// Calls `visit(item, area)`, which may shrink the window.
        template <class Visit>
        VICINITY_INLINE bool search(const aabb<S, N>& window, const Visit& visit) const {
            const auto still_touches = [&](const aabb<S, N>& area, const region_rank& /*rank*/) {
                return touches(area, window) != 0;
            };
            return touches(bounds, window) == 0 || forest.search(root, window, still_touches, visit, any_order{});
        }

        box_forest<S, N> forest;
        buffer<std::uint32_t> systems;  // By item.
        std::uint32_t root = none;
        aabb<S, N> bounds = nowhere<S, N>;
    };

    explicit tracker_state(const tracker_options<S>& chosen) noexcept
        : options(chosen),
          places(chosen.memory),
          agents(chosen.memory),
          listed(chosen.memory),
          legs(chosen.memory),
          occupancy(chosen.memory),
          memos(chosen.memory),
          values(chosen.memory),
          due(chosen.memory),
          staged(chosen.memory),
          edited(chosen.memory),
          events(chosen.memory),
          workspaces(chosen.memory) {}

    static void parts(auto list) {
        using self = tracker_state;
        list(&self::places, &self::agents, &self::listed, &self::legs, &self::occupancy, &self::memos, &self::values,
             &self::due, &self::staged, &self::edited, &self::events, &self::workspaces);
    }

    /// The next update will test it.
    VICINITY_INLINE void note(std::uint32_t agent, change_bits what) noexcept {
        listed[agent / 64].any |= bit_of(agent);
        if (what != 0) agents[agent].changes |= what;
        has_listed = true;
    }

    [[nodiscard]] VICINITY_INLINE change_bits changes_of(std::uint32_t agent) const noexcept {
        return agents[agent].changes | ((listed[agent / 64].strayed & bit_of(agent)) != 0 ? was_moved : change_bits{0});
    }

    VICINITY_INLINE static std::uint64_t bit_of(std::uint32_t agent) noexcept { return std::uint64_t{1} << agent % 64; }

    result<agent_handle> add(const position& where, const agent_options& chosen) {
        if (!is_in_range(where)) return validate_position(where);
        if (!chosen.system) return errc::stale_handle;
        if (places.is_full()) return errc::limit_reached;
        const std::uint32_t agent = places.prepare();
        agents.extend(agent + std::size_t{1}, {});
        listed.extend(agent / 64 + std::size_t{1}, {});
        agents[agent] = {chosen.tag, {chosen.system}};
        note(agent, was_added);
        return places.add({where, nowhere<S, N>});
    }

    VICINITY_INLINE errc move(std::uint32_t agent, const position& to) noexcept {
        if (!is_in_range(to)) return validate_position(to);
        agent_place<S, N>& place = places[agent];
        place.position = to;
        if (holds(place.safe, to)) return errc::ok;
        listed[agent / 64].strayed |= bit_of(agent);
        has_listed = true;
        return errc::ok;
    }

    errc sweep(std::uint32_t agent, const position& to) {
        if (!is_in_range(to)) return validate_position(to);
        agent_place<S, N>& place = places[agent];
        agent_record& record = agents[agent];
        if (legs.size() >= count_limit) return errc::limit_reached;
        legs.push_back({place.position, to, record.system, changes_of(agent), agent, none});
        const std::uint32_t leg = narrow(legs.size() - 1);
        (record.first_leg == none ? record.first_leg : legs[record.last_leg].next) = leg;
        record.last_leg = leg;
        record.changes = 0;
        // A box is convex, so with both ends in the safe box the leg matters only if an edit comes near it.
        return move(agent, to);
    }

    errc transfer(std::uint32_t agent, region_handle system, const position& to) noexcept {
        if (!system) return errc::stale_handle;
        if (!is_in_range(to)) return validate_position(to);
        places[agent].position = to;
        agents[agent].system = {system};
        note(agent, was_transferred);
        return errc::ok;
    }

    void forget_legs() noexcept {
        for (const sweep_leg<S, N>& leg : legs) agents[leg.agent].first_leg = none;
        legs.clear();
    }

    void remove(std::uint32_t agent) noexcept {
        note(agent, was_removed);
        places.retire(agent);
    }

    [[nodiscard]] std::size_t value_slot(std::uint32_t region) const noexcept {
        return 2 * std::size_t{region} + memos[region].side;
    }

    tracker_options<S> options;
    slot_table<agent_handle, agent_place<S, N>> places;
    buffer<agent_record> agents;
    buffer<listed_agents> listed;
    bool has_listed = false;
    buffer<sweep_leg<S, N>> legs;

    relation occupancy;
    buffer<region_memo> memos;
    value_store<Value> values;
    tree_version seen{};
    std::uint64_t seen_sequence = 0;  // Regions that were attached later are new.
    std::uint64_t update_count = 0;
    bool is_interrupted = false;  // The last update threw, and may have been for another tree.

    scratch<std::uint32_t> due;
    scratch<std::uint32_t> staged;
    scratch<edited_areas> edited;
    scratch<region_event<Value>> events;
    scratch<tracker_workspace> workspaces;
};

}  // namespace vicinity::detail
