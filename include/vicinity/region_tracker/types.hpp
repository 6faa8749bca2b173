// What the region tracker takes and gives.
#pragma once

#include <vicinity/core/events.hpp>
#include <vicinity/regions/types.hpp>

namespace vicinity {

/// What an agent is in where regions overlap.
enum class overlap_policy : std::uint8_t {
    stay,   ///< The best container from its last one, and that region's ancestors.
    first,  ///< The best container from the top of its coordinate system: priorities apply at once.
    all,    ///< Every region that contains it, or that its radius reaches.
};

/// Fixed when the tracker is made.
template <scalar Scalar>
struct tracker_options {
    overlap_policy policy = overlap_policy::stay;  ///< What an agent is in where regions overlap.
    Scalar margin = 0;                             ///< An agent leaves a region only when it is farther out than this.
    std::pmr::memory_resource* memory = nullptr;   ///< Null for the default resource.

    /// Bad options are misuse, so ask first if they come from a file.
    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const { return detail::validate_distance(margin); }
};

/// How an agent is added.
struct agent_options {
    std::uint64_t tag = 0;               ///< Yours. Every event carries it.
    region_handle system = root_region;  ///< The coordinate system to start in.
    double radius = 0;      ///< Under the policy `all`, the agent is in every region that this ball touches.
    region_handle start{};  ///< If set, the region to track from, in place of the top of `system`.
};

/// An agent entered or left a region.
template <class Value>
struct region_event {
    transition kind;
    vicinity::cause cause;
    agent_handle agent;
    std::uint64_t tag;
    region_handle region;
    double fraction;  ///< How far along its swept move; 0 for what came before one. With no sweep it is 1.
    Value value;
};

}  // namespace vicinity
