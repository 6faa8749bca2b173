// A shift of the origin. It moves the agents in the root's coordinates, with the ends of their pending sweeps, and
// leaves the rest where they are. The next update tests all that it moved, since rounding may have taken one over a
// border.
//
// An add or a transfer names a region, and only the tree knows whether that is in the root's coordinates. Until the
// update, the tracker cannot tell whether to shift such an agent. So each of its positions gets a *late shift*, which
// the update applies or drops.
#pragma once

#include <vicinity/region_tracker/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

enum class shift_time : std::uint8_t { not_at_all, now, at_update };

/// Calls `visit(time, leg)` for each of an agent's pending sweeps, and returns the time for its present position.
template <scalar S, std::size_t N, class Visit>
shift_time for_each_leg_to_shift(tracker_engine<S, N>& tracker, agent_index agent, const Visit& visit) {
    bool is_undecided = false;
    const auto time_for = [&](region_handle system, change_bits changes) {
        is_undecided = is_undecided || is_placed_anew(changes);
        if (system == root_region) return shift_time::now;
        return is_undecided ? shift_time::at_update : shift_time::not_at_all;
    };
    for (std::uint32_t next = tracker.leg_lists[agent].first; next != none; next = tracker.legs[next].next)
        visit(time_for(tracker.legs[next].system, tracker.legs[next].changes), tracker.legs[next]);
    return time_for(tracker.systems[agent], tracker.agents[agent].changes);
}

template <scalar S, std::size_t N>
errc tracker_engine<S, N>::shift_origin(const position& origin, const aabb<S, N>& range) {
    if (!is_in_range(origin)) return validate_position(origin);
    // Those that have been removed are among the due, and their sweeps are still to be reported.
    due.clear();
    places.collect_due(due);
    const auto for_each_agent = [&](const auto& visit) {
        for (const agent_index agent : due) {
            if (!agents.is_alive(agent)) visit(agent);
        }
        places.for_each_agent([&](agent_index agent) {
            visit(agent);
            return true;
        });
    };

    bool fits = true;
    const auto try_to_shift = [&](shift_time time, const position& p, const position& late_shift) {
        const position total = late_shift + origin;
        fits = fits && (time == shift_time::not_at_all || (is_in_range(total) && holds(range, p - total)));
    };
    for_each_agent([&](agent_index agent) {
        const shift_time time = for_each_leg_to_shift(*this, agent, [&](shift_time own, const sweep_leg<S, N>& leg) {
            try_to_shift(own, leg.from, leg.from_shift);
            try_to_shift(own, leg.to, leg.to_shift);
        });
        try_to_shift(time, places.position_of(agent), late_shift_of(agent));
        if (time == shift_time::at_update) late_shifts.provide_for(agent, origin, agents.room());
    });
    if (!fits) return errc::out_of_range;

    for_each_agent([&](agent_index agent) {
        const shift_time time = for_each_leg_to_shift(*this, agent, [&](shift_time own, sweep_leg<S, N>& leg) {
            if (own == shift_time::now) {
                leg.from = leg.from - origin;
                leg.to = leg.to - origin;
                leg.changes |= was_moved;
                places.list(agent);
            } else if (own == shift_time::at_update) {
                leg.from_shift = leg.from_shift + origin;
                leg.to_shift = leg.to_shift + origin;
                has_late_shifts = true;
            }
        });
        if (time == shift_time::now) {
            places.set_position(agent, places.position_of(agent) - origin);
            places.note_escaped(agent);
            places.list(agent);
        } else if (time == shift_time::at_update) {
            set_late_shift(agent, late_shift_of(agent) + origin);
        }
    });
    return errc::ok;
}

/// `is_in_root(region, changes)` says whether a region that an agent was given is in the root's coordinates.
template <scalar S, std::size_t N, class IsInRoot>
void settle_late_shifts(tracker_engine<S, N>& tracker, agent_index agent, const IsInRoot& is_in_root) {
    bool applies = false;
    const auto settled = [&](const vec<S, N>& p, const vec<S, N>& shift) {
        // The shift was checked when it was made, but one that was loaded may be anything.
        return applies && is_in_range(p - shift) ? p - shift : p;
    };
    for (std::uint32_t next = tracker.leg_lists[agent].first; next != none; next = tracker.legs[next].next) {
        sweep_leg<S, N>& leg = tracker.legs[next];
        if (is_placed_anew(leg.changes)) applies = is_in_root(leg.system, leg.changes);
        leg.from = settled(leg.from, std::exchange(leg.from_shift, {}));
        leg.to = settled(leg.to, std::exchange(leg.to_shift, {}));
    }
    const change_bits changes = tracker.agents[agent].changes;
    if (is_placed_anew(changes)) applies = is_in_root(tracker.systems[agent], changes);
    tracker.places.set_position(agent, settled(tracker.places.position_of(agent), tracker.late_shift_of(agent)));
    tracker.late_shifts.set(agent, {});
}

}  // namespace vicinity::detail::inline VICINITY_ISA
