// A region tracker's content is its options, its paths, and its agents with their pending changes and sweeps. Safe
// boxes and stamps are not saved: the first update after a load tests every agent, and trusts no path.
//
// When it is saved together with its tree, the *tie* between the two is saved too: which of the regions that it
// remembers are still the tree's. So it needs to guess nothing after the load, whatever had happened to the tree.
#pragma once

#include <vicinity/region_tracker.hpp>
#include <vicinity/snapshot/paths.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
void write_late_shift(byte_writer& out, const vec<S, N>& shift) {
    out.flag(shift != vec<S, N>{});
    if (shift != vec<S, N>{}) out.position(shift);
}

template <scalar S, std::size_t N>
vec<S, N> read_late_shift(byte_reader& in) noexcept {
    return in.version() >= 2 && in.flag() ? in.position<S, N>() : vec<S, N>{};
}

/// An agent as it is now, or as it was when it began a sweep.
template <scalar S, std::size_t N>
struct agent_moment {
    /// Whether an agent has moved is known only from its safe box. A loaded one counts as moved.
    static constexpr change_bits stored_changes = was_added | was_edited | was_transferred | has_start_region;
    static_assert(has_start_region == 128, "It is part of the format.");

    change_bits changes;
    region_handle system;
    S radius;
    vec<S, N> position;
    vec<S, N> late_shift;

    void write(byte_writer& out) const {
        out.u8(changes & stored_changes);
        out.u64(system.to_bits());
        out.real(radius);
        out.position(position);
        write_late_shift(out, late_shift);
    }

    static agent_moment read(byte_reader& in) noexcept {
        return {in.bits(stored_changes), region_handle::from_bits(in.u64()), in.distance<S>(), in.position<S, N>(),
                read_late_shift<S, N>(in)};
    }

    void apply_to(tracker_engine<S, N>& tracker, agent_index agent) const {
        tracker.systems.provide_for(agent, system, tracker.agents.room());
        tracker.systems.set(agent, system);
        tracker.radii.provide_for(agent, radius, tracker.agents.room());
        tracker.radii.set(agent, radius);
        tracker.places.set_position(agent, position);
        tracker.agents[agent].changes = changes | was_moved | (is_placed_anew(changes) ? was_given_before_load : 0);
        if (late_shift == vec<S, N>{}) return tracker.late_shifts.set(agent, {});
        tracker.late_shifts.provide_for(agent, late_shift, tracker.agents.room());
        tracker.set_late_shift(agent, late_shift);
    }
};

template <class Point, class Value>
struct snapshot_codec<region_tracker<Point, Value>> {
    using S = scalar_of<Point>;
    static constexpr std::size_t N = dimensions_of<Point>;
    using engine = tracker_engine<S, N>;
    using state = tracker_state<S, N, Value>;
    using moment = agent_moment<S, N>;
    static constexpr snapshot_class kind = snapshot_class::tracker;

    static void write(byte_writer& out, const state& store) {
        const engine& tracker = store.engine;
        out.u8(static_cast<std::uint8_t>(store.options.policy));
        out.real(store.options.margin);
        out.integer(tracker.seen.sequence);
        out.integer(tracker.seen.additions);
        out.u32(narrow(tracker.named_systems.size()));
        for (const named_system& each : tracker.named_systems) {
            out.u64(each.handle.to_bits());
            out.u64(each.names);
        }
        write_handles(out, tracker.agents, [&](std::uint32_t slot) { return awaits_leaves(tracker, slot); });
        path_numbers numbers(tracker, store.options.memory);
        write_paths(out, tracker.paths, numbers, store.values);
        for (std::uint32_t slot = 0; slot < tracker.agents.slot_count(); ++slot) {
            if (!tracker.agents.is_alive(slot) && !awaits_leaves(tracker, slot)) continue;
            const agent_index agent{slot};
            const agent_record& record = tracker.agents[agent];
            out.integer(record.tag);
            out.u64(record.region.to_bits());
            out.u32(numbers.of(record.path));
            for (std::uint32_t next = tracker.leg_lists[agent].first; next != none; next = tracker.legs[next].next) {
                const sweep_leg<S, N>& leg = tracker.legs[next];
                moment{leg.changes, leg.system, leg.radius, leg.from, leg.from_shift}.write(out);
                out.flag(true);
                out.position(leg.to);
                write_late_shift(out, leg.to_shift);
            }
            moment{record.changes, tracker.systems[agent], tracker.radii[agent], tracker.places.position_of(agent),
                   tracker.late_shift_of(agent)}
                .write(out);
            out.flag(false);
        }
    }

    static void write_hints(byte_writer& out, const state& store) {
        path_numbers numbers(store.engine, store.options.memory);
        write_path_lists(out, store.engine.paths, numbers);
    }

    static tracker_options<S> read_options(byte_reader& in) { return {in.choice(overlap_policy::all), in.real<S>()}; }

    static void read(byte_reader& in, byte_reader* hints, state& store) {
        engine& tracker = store.engine;
        tracker.seen.sequence = in.integer<std::uint64_t>();
        if (in.version() >= 2) {
            tracker.seen.additions = in.integer<std::uint64_t>();
            read_named_systems(in, tracker.named_systems);
        }
        tracker.is_interrupted = tracker.is_loaded = true;
        const stored_handles handles(in, engine::size_limit);
        if (handles.size() != 0) {
            run<&engine::reserve>(tracker, handles.size());
            tracker.places.provide_for(agent_index{handles.size() - 1});
            tracker.paths.provide_for_agent(agent_index{handles.size() - 1});
        }
        handles.lay_out(tracker.agents);
        read_paths(in, tracker.paths, store.values);

        std::uint32_t agents_on_paths = 0;
        for (std::uint32_t slot = 0; slot < handles.size(); ++slot) {
            if (!handles.has_item(slot)) continue;
            if (!read_agent(in, tracker, agent_index{slot})) return;
            if (handles.is_removed(slot)) run<&engine::remove>(tracker, agent_index{slot});
            agents_on_paths += tracker.agents[slot].path != empty_path ? 1U : 0U;
        }
        for (std::uint32_t path = 0; path < tracker.paths.size(); ++path)
            in.require(tracker.paths[path_index{path}].users != 0);
        if (hints != nullptr) {
            read_path_lists(*hints, tracker.paths, agents_on_paths, [&](std::uint32_t slot) {
                return handles.has_item(slot) ? tracker.agents[slot].path : empty_path;
            });
        }
        handles.free_the_rest(tracker.agents);
    }

    /// `parts` are all that are saved together. The tree among them is the one that the tracker follows, or else the
    /// first.
    static void write_tie(byte_writer& out, const state& store, const auto&... parts) {
        const engine& tracker = store.engine;
        const std::array trees{hierarchy_of(parts)...};
        const std::uint64_t lineage = tracker.is_loaded ? tracker.companion : tracker.seen.lineage;
        auto tree =
            std::find_if(trees.begin(), trees.end(), [&](auto* each) { return each && each->lineage == lineage; });
        if (tree == trees.end() && !tracker.is_loaded)
            tree = std::find_if(trees.begin(), trees.end(), [](auto* each) { return each != nullptr; });
        out.integer(tree == trees.end() ? 0 : tree - trees.begin() + 1);
        if (tree == trees.end()) return;

        out.flag(tracker.seen.lineage == (*tree)->lineage);
        path_numbers numbers(tracker, store.options.memory);
        for (const path_index path : numbers.paths()) {
            const region_handle region = tracker.paths[path].region;
            const region_identity& known = tracker.paths.identity_of(path);
            const region_links* const now = (*tree)->nodes.contains(region) ? &(*tree)->links[region.index()] : nullptr;
            const bool is_same = now != nullptr && now->birth == known.birth;
            out.u8((is_same ? same_region : 0) | (is_same && now->value_stamp == known.value_stamp ? same_value : 0));
        }
    }

    struct stored_tie {
        std::size_t tree_number = 0;  // Counted from 1 among the parts.
        bool follows_tree = false;
        std::span<const std::byte> regions;  // A byte for each path but the empty one.
    };

    static stored_tie read_tie(byte_reader& in, const state& store) noexcept {
        const std::size_t number = in.version() >= 2 ? in.limit() : 0;
        if (number == 0) return {};
        return {number, in.flag(), in.bytes(greater<std::size_t>(store.engine.paths.size(), 1) - 1)};
    }

    /// Once all the parts are loaded, the tracker gets the tree's new stamps in place of those that it had.
    static void tie(const stored_tie& stored, state& store, const auto&... parts) noexcept {
        const std::array trees{hierarchy_of(parts)...};
        const hierarchy<S, N>* const tree =
            stored.tree_number - 1 < trees.size() ? trees[stored.tree_number - 1] : nullptr;
        if (tree == nullptr) return;
        engine& tracker = store.engine;
        tracker.companion = tree->lineage;
        if (!stored.follows_tree) return;
        tracker.seen.lineage = tree->lineage;
        tracker.paths.edit_identities([&](path_index path, region_identity& known) {
            const auto bits = static_cast<std::uint8_t>(stored.regions[path - 1]);
            const region_handle region = tracker.paths[path].region;
            if ((bits & same_region) == 0 || !tree->nodes.contains(region)) return;
            known.birth = tree->links[region.index()].birth;
            if ((bits & same_value) != 0) known.value_stamp = tree->links[region.index()].value_stamp;
        });
    }

private:
    static constexpr std::uint8_t same_region = 1;
    static constexpr std::uint8_t same_value = 2;

    /// Null for a part that the tracker could not follow.
    static const hierarchy<S, N>* hierarchy_of(const auto& /*part*/) noexcept { return nullptr; }

    template <class Shape>
    static const hierarchy<S, N>* hierarchy_of(const region_tree<Point, Value, Shape>& map) noexcept {
        return &snapshot_access::state_of(map).engine.tree;
    }

    static void read_named_systems(byte_reader& in, buffer<named_system>& systems) {
        for (std::uint32_t left = in.count(16); left != 0; --left) {
            const named_system next{region_handle::from_bits(in.u64()), name_path{in.u64()}};
            if (!in.require(systems.empty() || systems.back().handle.index() < next.handle.index())) return;
            systems.push_back(next);
        }
    }

    /// Its sweeps are made again, by the call that made them.
    static bool read_agent(byte_reader& in, engine& tracker, agent_index agent) {
        const agent_options options{.tag = in.integer<std::uint64_t>()};
        const auto region = region_handle::from_bits(in.u64());
        const path_index path{in.u32()};
        if (!in.require(path < tracker.paths.size())) return false;
        tracker.agents.recycle(agent);
        run<&engine::add>(tracker, vec<S, N>{}, options);
        tracker.agents[agent].region = region;
        tracker.agents[agent].path = path;
        tracker.paths.hold(path);
        tracker.paths.move_agent(agent, empty_path, path, [](path_index /*unused*/) {});

        for (bool is_first = true;; is_first = false) {
            const moment next = moment::read(in);
            if (!in.require(is_first || is_placed_anew(next.changes) || next.system == tracker.systems[agent]))
                return false;
            next.apply_to(tracker, agent);
            if (!in.flag()) return in.is_sound();
            if (!in.require(run<&engine::sweep>(tracker, agent, in.position<S, N>()) == errc::ok)) return false;
            tracker.legs.back().to_shift = read_late_shift<S, N>(in);
            tracker.has_late_shifts = true;
        }
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
