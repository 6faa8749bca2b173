// A quadtree's or an octree's content is its handles and its entities, by index. forest_layout.hpp has its hints.
#pragma once

#include <vicinity/snapshot/forest_layout.hpp>
#include <vicinity/snapshot/handle_table.hpp>
#include <vicinity/snapshot/shapes.hpp>
#include <vicinity/tree/spatial_tree.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <class Point, class Value>
struct snapshot_codec<spatial_tree<Point, Value>> {
    using S = scalar_of<Point>;
    static constexpr std::size_t N = dimensions_of<Point>;
    using engine = tree_engine<S, N>;
    using state = tree_state<Point, Value>;
    static constexpr snapshot_class kind = snapshot_class::tree;

    /// An interest manager's tree has entities that are removed, and whose values wait for their leaves.
    template <class IsRemoved = decltype(none_is_removed)>
    static void write(byte_writer& out, const state& tree, const IsRemoved& is_removed = {}) {
        write_value(out, tree.options.bounds);
        out.limit(tree.options.max_objects);
        out.integer(tree.options.max_depth);
        const tree_origin<S, N>& origin = tree.engine.origin();
        const bool is_shifted = origin.is_shifted() || origin.of_cells != vec<double, N>{};
        out.flag(is_shifted);
        if (is_shifted) {
            out.position(origin.total);
            out.position(origin.of_cells);
        }
        const entity_table& entities = tree.engine.entities();
        write_handles(out, entities, is_removed);
        for (std::uint32_t index = 0; index < entities.slot_count(); ++index) {
            if (entities.is_alive(index)) write_entity(out, tree.engine, index);
            if (entities.is_alive(index) || is_removed(index)) write_value(out, tree.values[index]);
        }
    }

    static void write_hints(byte_writer& out, const state& tree) {
        for (const body_kind each : body_kinds) forest_layout<S, N>::write(out, tree.engine.forest_of(each));
    }

    static tree_options<Point> read_options(byte_reader& in) {
        return {read_value<box<Point>>(in), in.limit(), in.integer<int>()};
    }

    static void read(byte_reader& in, byte_reader* hints, state& tree) {
        read_origin(in, tree.engine);
        const stored_handles handles(in, most_entities);
        if (in.require(handles.removed_count() == 0)) read_entities(in, hints, tree, handles);
    }

    /// It follows the options.
    static void read_origin(byte_reader& in, engine& tree) {
        if (in.version() < 2 || !in.flag()) return;
        tree_origin<S, N> origin = tree.origin();
        for (vec<double, N>* const shift : {&origin.total, &origin.of_cells}) {
            for (double& each : shift->at) each = in.real<double>();
        }
        if (in.require(origin.is_sound())) snapshot_access::restore_origin(tree, origin);
    }

    static constexpr std::size_t most_entities =
        lesser(value_store<Value>::size_limit, count_limit_for(sizeof(unplaced_entity<S, N>)));

    static void read_entities(byte_reader& in, byte_reader* hints, state& tree, const stored_handles& handles) {
        entity_table& entities = snapshot_access::entities_of(tree.engine);
        handles.lay_out(entities);
        tree.values.reserve(handles.size());
        buffer<birth>& births = snapshot_access::births_of(tree.engine);
        births.resize(handles.size());
        snapshot_access::log_of(tree.engine).provide_for(handles.size());
        buffer<unplaced_entity<S, N>> unplaced(in.resource());
        unplaced.resize(hints != nullptr ? handles.size() : 1);

        counts_by_kind counts{};
        for (std::uint32_t index = 0; index < handles.size(); ++index) {
            if (handles.is_removed(index)) {
                tree.values.emplace(index, read_value<Value>(in));
                entities.revive(index);
                entities.retire(index);
                if (!in.is_sound()) return;
            }
            if (!handles.is_alive(index)) continue;
            unplaced_entity<S, N>& own = unplaced[hints != nullptr ? index : 0];
            read_entity(in, own, index, tree.engine);
            std::uint32_t mark = in.version() >= 2 ? in.u32() : birth::no_mark;
            tree.values.emplace(index, read_value<Value>(in));
            if (!in.is_sound()) return;
            if (mark == birth::no_mark) mark = birthmark_of(own.shape, {own.layers, own.space}, tree.values[index]);
            births[index] = {mark, birth::in_loaded_tree};
            ++counts[static_cast<std::size_t>(own.shape.kind)];
            if (hints != nullptr) {
                entities.revive(index);
            } else {
                entities.recycle(index);
                insert_within(in.snapshot_size() / bytes_for_a_node + free_nodes, tree.engine, own);
            }
        }
        if (hints != nullptr) place_entities(*hints, tree.engine, unplaced.data(), counts);
        handles.free_the_rest(entities);
    }

private:
    using counts_by_kind = std::array<std::size_t, std::size(body_kinds)>;

    // An entity's first byte is its kind of body or `is_shape`, and the other flags.
    static constexpr unsigned is_shape = 3;
    static constexpr unsigned has_layers = 4;
    static constexpr unsigned has_space = 8;
    static constexpr unsigned has_size = 16;  // For a shape: an offset.

    // With no hints to go by, the entities are inserted one by one. Two on one spot may then take a thousand nodes, so
    // the size of the snapshot limits them. Hints that were skipped count, and have at least five bytes for each node.
    static constexpr std::size_t bytes_for_a_node = 4;
    static constexpr std::size_t free_nodes = 64;

    static void insert_within(std::size_t most_nodes, engine& tree, const unplaced_entity<S, N>& entity) {
        std::size_t left = most_nodes;
        for (const body_kind each : body_kinds) left -= lesser(left, tree.forest_of(each).node_extent());
        for (const body_kind each : body_kinds) snapshot_access::forest_of(tree, each).limit_new_nodes(left);
        run<&engine::insert>(tree, entity.shape, entity_options{entity.layers, entity.space});
        for (const body_kind each : body_kinds) snapshot_access::forest_of(tree, each).lift_node_limit();
    }

    VICINITY_INLINE static void write_entity(byte_writer& out, const engine& tree, std::uint32_t index) {
        const body<S, N> shape = tree.body_of(index);
        const layer_mask layers = tree.layers_of(index);
        const space_id space = tree.space_of(index);
        const bool has_shape = tree.has_shape(index);
        const bool is_rounded =
            has_shape ? tree.shape_of(index).has_moved()
                      : has_corners(shape.kind) && tree.half_size_of(index) != box_sizes<S, N>::half_of(shape.core);
        out.u8(static_cast<std::uint8_t>((has_shape ? is_shape : static_cast<unsigned>(shape.kind)) |
                                         (layers != all_layers ? has_layers : 0) | (space != 0 ? has_space : 0) |
                                         (is_rounded ? has_size : 0)));
        if (has_shape) {
            write_shape(out, tree.shape_of(index));
        } else {
            out.position(shape.core.lower);
            if (has_corners(shape.kind)) out.position(shape.core.upper);
            if (has_radius(shape.kind)) out.real(shape.radius);
        }
        if (layers != all_layers) out.u32(layers);
        if (space != 0) out.integer(space);
        if (is_rounded && !has_shape) out.position(tree.half_size_of(index));
        out.birthmark(tree.birth_of(index).mark);
    }

    VICINITY_INLINE static void read_entity(byte_reader& in, unplaced_entity<S, N>& entity, std::uint32_t index,
                                            engine& tree) {
        const unsigned form = in.bits(3 | has_layers | has_space | (in.version() >= 2 ? has_size : 0));
        body<S, N>& shape = entity.shape;
        const bool has_shape = (form & 3U) == is_shape && in.version() >= 2;
        if (has_shape) {
            shape = body_of(read_shape(in, (form & has_size) != 0, index, tree));
        } else {
            shape.kind = static_cast<body_kind>(form & 3U);
            const vec<S, N> first = in.position<S, N>();
            shape.core = {first, has_corners(shape.kind) ? in.position<S, N>() : first};
            shape.radius = has_radius(shape.kind) ? in.distance<S>() : 0;
        }
        entity.layers = (form & has_layers) != 0 ? in.u32() : all_layers;
        entity.space = (form & has_space) != 0 ? in.integer<space_id>() : 0;
        if (!is_point(shape.kind)) in.require(shape.kind <= body_kind::sphere && shape.validate() == errc::ok);
        if ((form & has_size) != 0 && !has_shape) {
            const vec<S, N> half = in.position<S, N>();
            if (in.require(has_corners(shape.kind) && all_at_most(vec<S, N>{}, half) != 0))
                snapshot_access::sizes_of(tree).set(index, half);
        }
    }

    static constexpr auto first_shape = static_cast<unsigned>(primitive_kind::capsule);

    static void write_shape(byte_writer& out, const placed_shape<S, N>& shape) {
        out.u8(static_cast<std::uint8_t>(static_cast<unsigned>(shape.given.kind) - first_shape));
        for (const vec<S, N>& part : slice(shape.given.parts, shape.given.part_count())) out.position(part);
        if (shape.given.kind == primitive_kind::capsule) out.real(shape.given.radius);
        if (shape.has_moved()) out.position(shape.offset);
    }

    /// Returns its bounds.
    static aabb<S, N> read_shape(byte_reader& in, bool has_moved, std::uint32_t index, engine& tree) {
        placed_shape<S, N> shape{};
        const unsigned which = in.u8();
        if (!in.require(first_shape + which <= static_cast<unsigned>(primitive_kind::triangle))) return {};
        shape.given.kind = static_cast<primitive_kind>(first_shape + which);
        for (vec<S, N>& part : slice(shape.given.parts, shape.given.part_count())) part = in.position<S, N>();
        if (shape.given.kind == primitive_kind::capsule) shape.given.radius = in.distance<S>();
        for (std::size_t a = 0; has_moved && a < N; ++a) shape.offset[a] = in.real<double>();
        const bool is_near =
            is_finite(shape.offset) && largest_magnitude(shape.offset) <= static_cast<double>(3 * coordinate_limit<S>);
        if (!in.require(is_near && shape.now().validate() == errc::ok)) return {};
        shape_store<S, N>& shapes = snapshot_access::forest_of(tree, body_kind::box).shapes();
        shapes.provide_for(index);
        shapes.set(index, shape);
        return shape.now().bounds();
    }

    static void place_entities(byte_reader& hints, engine& tree, const unplaced_entity<S, N>* unplaced,
                               const counts_by_kind& counts) {
        entity_table& entities = snapshot_access::entities_of(tree);
        std::size_t placed = 0;
        for (const body_kind each : body_kinds) {
            forest<S, N>& trees = snapshot_access::forest_of(tree, each);
            // No spare room: it would be most of what a small snapshot allocates.
            if (const std::size_t count = counts[static_cast<std::size_t>(each)]; count != 0)
                trees.reserve_more(count, 0);
            forest_layout<S, N>(hints, trees, snapshot_access::spaces_of(tree), entities, unplaced).read();
            placed += trees.size();
        }
        hints.require(placed == entities.size());
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
