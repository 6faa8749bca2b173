// A region tree's content is its handles, its clock, and its regions, parents first. It has no hints: the R-trees are
// built anew, and no answer's order depends on them.
#pragma once

#include <vicinity/region_tree.hpp>
#include <vicinity/snapshot/handle_table.hpp>
#include <vicinity/snapshot/shapes.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <class Point, class Value, class Shape>
struct snapshot_codec<region_tree<Point, Value, Shape>> {
    using S = scalar_of<Point>;
    static constexpr std::size_t N = dimensions_of<Point>;
    using engine = regions_engine<S, N>;
    using state = region_state<Point, Value, Shape>;
    static constexpr snapshot_class kind = snapshot_class::regions;

    static void write(byte_writer& out, const state& map) {
        const hierarchy<S, N>& tree = map.engine.tree;
        write_handles(out, tree.nodes, none_is_removed);
        out.integer(tree.sequence);
        insist(map.values.has(root_index), "The root of a tree that was moved from has no value.");
        write_value(out, map.values[root_index]);
        for (region_index region = root_index; (region = tree.next_in_subtree(root_index, region)) != no_region;) {
            const region_links& links = tree.links[region];
            const std::string_view name = map.engine.names.name_of(region);
            out.u32(region);
            out.u32(tree.nodes[region].parent);
            out.flag(tree.is_system(region));
            out.integer(links.rank.priority);
            out.integer(name.size());
            out.bytes(name.data(), name.size());
            out.flag(tree.nodes[region].is_enabled);
            for (const std::uint64_t time :
                 {links.added_at, links.rank.sequence, links.edited_at, links.value_set_at}) {
                out.integer(time);
            }
            tagged_shape<Shape>::write(out, map.shapes.given(region));
            write_value(out, map.values[region]);
            out.u64(links.fingerprint);
            write_displacement(out, map.shapes.displacement_of(region));
            if (tree.is_system(region)) write_pose(out, map.engine.poses, region);
        }
    }

    static void write_hints(byte_writer& /*out*/, const state& /*map*/) {}

    static region_tree_options read_options(byte_reader& /*in*/) { return {}; }

    static void read(byte_reader& in, byte_reader* /*hints*/, state& map) {
        hierarchy<S, N>& tree = map.engine.tree;
        const stored_handles handles(in, state::size_limit);
        const auto now = in.integer<std::uint64_t>();
        if (!in.require(handles.begins_with(root_region) && handles.removed_count() == 0 && now <= latest)) return;
        map.values.emplace(root_index, read_value<Value>(in));
        map.reserve(handles.size() - 1);
        handles.lay_out(tree.nodes);

        hash_table<taken_time> ages(in.resource());
        ages.restart(handles.alive_count());
        while (tree.nodes.size() != handles.alive_count() && in.is_sound()) read_region(in, map, handles, now, ages);
        tree.sequence = now;
        handles.free_the_rest(tree.nodes);
        tree.additions = 0;
        for (std::uint32_t slot = 0; slot < handles.size(); ++slot)
            tree.additions += tree.nodes.handle_of(slot).generation() / 2 + 1;
    }

private:
    /// The clock must have room to go on.
    static constexpr std::uint64_t latest = std::uint64_t{1} << 62U;

    /// The time at which some region got its parent. Those decide ties, so no two may be the same.
    struct taken_time {
        std::uint64_t time = 0;

        [[nodiscard]] bool is_vacant() const noexcept { return time == 0; }
    };

    static bool take(hash_table<taken_time>& ages, std::uint64_t time) noexcept {
        const auto is_same = [&](const taken_time& each) { return each.time == time; };
        if (time == 0 || !ages.find(scrambled(time), is_same).is_vacant()) return false;
        ages.insert(scrambled(time), {time});
        return true;
    }

    static std::string_view read_name(byte_reader& in) noexcept {
        const std::span<const std::byte> letters = in.bytes(in.integer<std::uint64_t>());
        return {reinterpret_cast<const char*>(letters.data()), letters.size()};
    }

    static void write_offset(byte_writer& out, const displacement<S, N>& offset) {
        out.position(offset.rounded);
        out.position(offset.remainder);
    }

    static displacement<S, N> read_offset(byte_reader& in) {
        displacement<S, N> offset;
        for (vec<S, N>* const part : {&offset.rounded, &offset.remainder}) {
            for (S& each : part->at) {
                each = in.real<S>();
                if (!in.require(is_finite(each) && std::abs(each) <= state::shape_store::most_displacement)) each = 0;
            }
        }
        return offset;
    }

    static void write_pose(byte_writer& out, const pose_table<S, N>& poses, region_index system) {
        out.flag(poses.has(system));
        if (!poses.has(system)) return;
        write_offset(out, poses[system].position);
        for (const std::array<S, N>& axis : poses[system].turn.axes) out.position(to_vec(axis));
    }

    static void read_pose(byte_reader& in, pose_table<S, N>& poses, region_index system) {
        if (!in.flag()) return;
        stored_pose<S, N> stored{read_offset(in), {}};
        for (std::array<S, N>& axis : stored.turn.axes) axis = to_point<std::array<S, N>>(in.position<S, N>());
        if (in.require(is_in_range(stored.position.rounded) && stored.turn.validate())) poses.set(system, stored);
    }

    static void write_displacement(byte_writer& out, const displacement<S, N>& moved) {
        out.flag(moved != displacement<S, N>{});
        if (moved != displacement<S, N>{}) write_offset(out, moved);
    }

    /// Moves a region from where it was given to where it was saved.
    static void read_displacement(byte_reader& in, state& map, region_index region) {
        if (!in.flag()) return;
        const displacement<S, N> moved = read_offset(in);
        if constexpr (movable_shape<Shape, Point>) {
            if (!in.require(supports<refinement::move, Point>(map.shapes[region]))) return;
            map.shapes.prepare_to_move(region);
            in.require(map.shapes.try_at(region, moved) && validate_shape<Point>(map.shapes[region]) == errc::ok);
            map.shapes.commit(region, moved);
        } else {
            in.require(false);
        }
    }

    static void read_region(byte_reader& in, state& map, const stored_handles& handles, std::uint64_t now,
                            hash_table<taken_time>& ages) {
        hierarchy<S, N>& tree = map.engine.tree;
        const region_index region{in.u32()};
        const region_index parent{in.u32()};
        const region_options options{in.flag(), in.integer<int>(), read_name(in), in.flag()};
        std::array<std::uint64_t, 4> times{};
        for (std::uint64_t& each : times) in.require((each = in.integer<std::uint64_t>()) <= now);
        const auto [added_at, attached_at, edited_at, value_set_at] = times;
        Shape shape = tagged_shape<Shape>::read(in);
        shape_summary<S, N> summary{};
        if (!in.is_sound() ||
            !in.require(handles.is_alive(region) && !tree.nodes.is_alive(region) && parent < handles.size() &&
                        tree.nodes.is_alive(parent) && name_table::is_valid(options.name) && take(ages, attached_at) &&
                        summarize<Point>(shape, summary) == errc::ok)) {
            return;
        }

        tree.nodes.recycle(region);
        run<&engine::prepare_to_add>(map.engine, parent, options);
        map.shapes.set(region, std::move(shape));
        map.values.emplace(region, read_value<Value>(in));
        std::optional<std::uint64_t> stored_fingerprint;
        if (in.version() >= 2) {
            stored_fingerprint = in.u64();
            read_displacement(in, map, region);
            if (options.coordinate_system) read_pose(in, map.engine.poses, region);
            if (!in.require(*stored_fingerprint != 0)) return;
            summary.bounds = bounds_of<Point>(map.shapes[region]);
        }
        tree.sequence = attached_at - 1;
        const fingerprint of_shape =
            stored_fingerprint ? fingerprint() : fingerprint_of<Point>(map.shapes[region], summary.bounds);
        run<&engine::add>(map.engine, parent, summary, of_shape, options);
        tree.links[region].fingerprint = stored_fingerprint.value_or(tree.links[region].fingerprint);
        tree.links[region].added_at = added_at;
        tree.links[region].edited_at = edited_at;
        tree.links[region].value_set_at = value_set_at;
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
