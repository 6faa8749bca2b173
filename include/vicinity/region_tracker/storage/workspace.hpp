// What one task of a tracker's update works out, and the scratch that it does it in.
#pragma once

#include <vicinity/containers/whole_value.hpp>
#include <vicinity/geometry/algorithms/border_crossing.hpp>
#include <vicinity/region_tracker/storage/records.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A region on an agent's path. The node is `no_path` unless the agent was already in it at the last update.
struct path_entry {
    region_index region;
    path_index node;
};

/// The scratch of a `crossing_list`.
struct crossing_storage {
    struct entry {
        border_crossing at;
        std::uint32_t owner;
        bool is_leave;
        double fraction;  // As agreed with the others. Negative until then.

        [[nodiscard]] double own_fraction() const noexcept { return at.is_exact() ? fraction : at.fraction; }
    };

    struct doubtful_entry {
        double doubt;
        std::size_t place;  // In `order`.
    };

    scratch<entry> crossings;
    scratch<std::size_t> order;  // Places in `crossings`.
    scratch<doubtful_entry> by_doubt;
};

/// Each list holds the findings for the task's agents one after the other, and an `outcome` says where they end.
struct tracker_workspace {
    /// An event, without its agent.
    struct change {
        region_handle region;
        path_index value_holder;  // If the region is gone, the node that has its value. Otherwise `no_path`.
        transition kind;
        cause why;
        double fraction;
    };

    /// One agent's result. Its new path is `path`, followed by its `entries`.
    struct outcome {
        agent_handle agent;
        std::uint64_t tag;
        region_handle region;
        path_index old_path;
        path_index path;  // The update extends it to the whole new path.
        std::size_t entries_end;
        std::size_t changes_end;
    };

    /// For `changes_end`: the events go without saying. Because it moved, the agent leaves its old path down to `path`,
    /// and enters its entries.
    static constexpr std::size_t implied_changes = ~std::size_t{0};

    /// The coordinate system that an agent ends in. Only an `agent_update` can change that.
    struct final_system {
        agent_index agent;
        region_handle system;
    };

    /// A region on a swept move begins or ends to contain the agent, or to be within the margin of it.
    struct crossing {
        double fraction;
        bool is_end;
        bool is_margin;
        std::uint32_t candidate;
    };

    /// A region near a swept move, with how many of its stretches have begun and not ended.
    struct candidate {
        region_index region;
        int inside;
        int in_margin;
    };

    explicit tracker_workspace(memory* resource) noexcept
        : outcomes(resource),
          final_systems(resource),
          changes(resource),
          entries(resource),
          next(resource),
          next_by_slot(resource),
          kept_nodes(resource),
          ordering{scratch<crossing_storage::entry>(resource), scratch<std::size_t>(resource),
                   scratch<crossing_storage::doubtful_entry>(resource)},
          crossings(resource),
          candidates(resource),
          inside(resource) {}

    [[nodiscard]] std::size_t bytes() const noexcept {
        return outcomes.bytes() + final_systems.bytes() + changes.bytes() + entries.bytes() + next.bytes() +
               next_by_slot.bytes() + kept_nodes.bytes() + ordering.crossings.bytes() + ordering.order.bytes() +
               ordering.by_doubt.bytes() + crossings.bytes() + candidates.bytes() + inside.bytes();
    }

    void clear() noexcept {
        outcomes.clear();
        final_systems.clear();
        changes.clear();
        entries.clear();
    }

    alignas(128) scratch<outcome> outcomes;  // So that two tasks share no cache line.
    scratch<final_system> final_systems;
    scratch<change> changes;
    scratch<path_entry> entries;

    // For one step of one agent
    scratch<region_index> next;          // The regions that it will be in, after those that it keeps.
    scratch<region_index> next_by_slot;  // The same, sorted for look-up.
    scratch<path_index> kept_nodes;      // For each of those, its node if the agent is in it already.

    // For one swept move
    crossing_storage ordering;
    scratch<crossing> crossings;
    scratch<candidate> candidates;
    scratch<std::uint64_t> inside;  // A bit for each candidate.
};

}  // namespace vicinity::detail::inline VICINITY_ISA
