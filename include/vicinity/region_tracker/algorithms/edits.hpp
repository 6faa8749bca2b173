// Adding, moving and removing agents. These only note what has happened: no path changes until the update.
#pragma once

#include <vicinity/region_tracker/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
VICINITY_NOINLINE errc tracker_engine<S, N>::reserve(std::size_t count) {
    if (count > size_limit) return errc::limit_reached;
    places.reserve(count);
    paths.reserve_agents(count);
    agents.reserve_exactly(count);
    return errc::ok;
}

template <scalar S, std::size_t N>
result<agent_handle> tracker_engine<S, N>::add(const position& where, const agent_options& options) {
    const region_handle system = options.start ? options.start : options.system;
    if (!is_in_range(where)) return validate_position(where);
    if (!system) return errc::stale_handle;
    if (const errc error = validate_distance(options.radius); error != errc::ok) return error;
    if (options.radius > static_cast<double>(unlimited<S>)) return errc::out_of_range;
    if (agents.is_full() || (agents.slot_count() >= size_limit && !agents.has_free_slot())) return errc::limit_reached;

    // The arrays grow together, and by little, since they are most of a tracker's memory. The largest agents, those
    // in 3D and `double`, leave the least room to spare.
    constexpr std::size_t spare_share = sizeof(position) > 16 ? 8 : 4;
    if (const std::size_t room = agents.room(); agents.slot_count() == room && !agents.has_free_slot()) {
        reserve(lesser(room + room / spare_share + lane_count, size_limit));
    }
    const agent_index agent{agents.prepare()};
    const auto radius = static_cast<S>(options.radius);
    places.provide_for(agent);
    paths.provide_for_agent(agent);
    systems.provide_for(agent, system, agents.room());
    radii.provide_for(agent, radius, agents.room());

    const agent_handle added = agents.add({options.tag});
    paths.hold(empty_path);
    systems.set(agent, system);
    radii.set(agent, radius);
    places.set_generation(agent, added.generation());
    places.set_position(agent, where);
    places.set_safe_box(agent, nowhere<S, N>);
    note(agent, options.start ? was_added | has_start_region : was_added);
    return added;
}

/// Agents that come in the order of their slots are moved a block at a time.
template <scalar S, std::size_t N>
VICINITY_INLINE void tracker_engine<S, N>::move_all(slice<const agent_handle> handles, move_batch& batch,
                                                    std::size_t first, batch_report& report) {
    VICINITY_ASSERT(handles.size() <= move_batch::capacity);
    const std::size_t valid = are_in_range(batch.to) ? handles.size() : 0;
    for (std::size_t i = 0; i < handles.size();) {
        if (i + lane_count <= valid && places.is_block(&handles[i])) {
            places.move_block(index_of(handles[i]), batch.to + i * N);
            i += lane_count;
            continue;
        }
        const errc error = move(handles[i], read_point<N>(batch.to + i * N, 1));
        if (error != errc::ok) [[unlikely]] {
            note_skipped(report, first + i, error);
        }
        ++i;
    }
}

template <scalar S, std::size_t N>
errc tracker_engine<S, N>::sweep(agent_index agent, const position& to) {
    if (!is_in_range(to)) return validate_position(to);
    if (legs.size() >= size_limit) return errc::limit_reached;
    const std::uint32_t leg = narrow(legs.size());
    const leg_list earlier = leg_lists[agent];
    leg_lists.provide_for(agent, {leg, leg}, agents.room());
    legs.push_back({places.position_of(agent),
                    to,
                    body_radius_of(agent),
                    systems[agent],
                    changes_of(agent),
                    agent,
                    none,
                    late_shift_of(agent),
                    {}});

    if (earlier.last != none) legs[earlier.last].next = leg;
    leg_lists.set(agent, {earlier.first != none ? earlier.first : leg, leg});
    agents[agent].changes = 0;
    places.move(agent, to);
    // A box is convex, so with both ends in the safe box the leg matters only if an edit comes near it.
    if (places.has_escaped(agent)) places.list(agent);
    return errc::ok;
}

template <scalar S, std::size_t N>
errc tracker_engine<S, N>::transfer(agent_index agent, region_handle region, const position& to, change_bits how) {
    if (!region) return errc::stale_handle;
    if (!is_in_range(to)) return validate_position(to);
    systems.provide_for(agent, region, agents.room());
    systems.set(agent, region);
    late_shifts.set(agent, {});
    places.set_position(agent, to);
    agents[agent].changes &= static_cast<change_bits>(~(has_start_region | was_given_before_load));
    note(agent, was_transferred | how);
    return errc::ok;
}

template <scalar S, std::size_t N>
errc tracker_engine<S, N>::set_radius(agent_index agent, S radius) {
    if (const errc error = validate_distance(radius); error != errc::ok) return error;
    if (radius == radii[agent]) return errc::ok;
    radii.provide_for(agent, radius, agents.room());
    radii.set(agent, radius);
    if (policy == overlap_policy::all) note(agent, was_edited);
    return errc::ok;
}

template <scalar S, std::size_t N>
void tracker_engine<S, N>::remove(agent_index agent) {
    note(agent, was_removed);
    places.set_generation(agent, 0);
    agents.retire(agent);
    has_removals = true;
}

template <scalar S, std::size_t N>
void tracker_engine<S, N>::clear() {
    places.for_each_agent([&](agent_index agent) {
        remove(agent);
        return true;
    });
}

}  // namespace vicinity::detail::inline VICINITY_ISA
