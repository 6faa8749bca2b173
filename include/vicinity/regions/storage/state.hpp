// The part of a region tree that knows the user's types: the shapes and the values, beside the engine.
#pragma once

#include <vicinity/containers/whole_value.hpp>
#include <vicinity/core/undo_guard.hpp>
#include <vicinity/regions/engine.hpp>
#include <vicinity/regions/storage/placed_shapes.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <class Kind, class Shape>
inline constexpr bool is_alternative_of = false;

template <class Kind, class Point, class... Shapes>
inline constexpr bool is_alternative_of<Kind, shape_variant<Point, Shapes...>> = one_of<Kind, Shapes...>;

/// Refuses a bad shape.
template <point Point, class Shape>
errc summarize(const Shape& shape, shape_summary<scalar_of<Point>, dimensions_of<Point>>& summary) {
    if constexpr (is_shape_variant<Shape>) {
        return shape.visit([&](const auto& held) { return summarize<Point>(held, summary); });
    } else {
        if (const errc error = validate_shape<Point>(shape); error != errc::ok) return error;
        summary = {bounds_of<Point>(shape), std::same_as<Shape, box<Point>>, std::same_as<Shape, universe>};
        return errc::ok;
    }
}

/// Whether a side of some bounds has reached the end of the range of coordinates, where it would count as endless.
template <scalar S, std::size_t N>
bool has_left_range(const aabb<S, N>& before, const aabb<S, N>& after) noexcept {
    const auto has_left = [](S was, S is) {
        return std::abs(was) < coordinate_limit<S> && std::abs(is) >= coordinate_limit<S>;
    };
    for (std::size_t a = 0; a < N; ++a) {
        if (has_left(before.lower[a], after.lower[a]) || has_left(before.upper[a], after.upper[a])) return true;
    }
    return false;
}

template <point Point, class Value, class Shape>
struct region_state {
    using S = scalar_of<Point>;
    static constexpr std::size_t N = dimensions_of<Point>;
    using engine_type = regions_engine<S, N>;
    using shape_store = placed_shapes<Point, Shape>;

    /// The most slots, the root's included. No array of the engine's takes more than 512 bytes for a region.
    static constexpr std::size_t size_limit =
        lesser(lesser(shape_store::size_limit, value_store<Value>::size_limit), count_limit_for(512));

    /// The root gets a default value if there is one.
    explicit region_state(const region_tree_options& chosen)
        : options(chosen), engine(chosen.memory), shapes(chosen.memory), values(chosen.memory) {
        if constexpr (std::default_initializable<Value>) values.emplace(root_index);
    }
    static void parts(auto list) { list(&region_state::engine, &region_state::shapes, &region_state::values); }

    [[nodiscard]] VICINITY_INLINE shape_source<S, N> source() const noexcept { return {&shapes, &view_of}; }

    template <class Kind>
    result<region_handle> add(region_index parent, const Kind& given, Value&& value, const region_options& chosen) {
        auto shape = copy_of(given);
        shape_summary<S, N> summary{};
        if (const errc error = summarize<Point>(shape, summary); error != errc::ok) return error;
        if (!name_table::is_valid(chosen.name)) return errc::invalid_name;
        if (engine.tree.nodes.is_full() || engine.tree.nodes.size() >= size_limit) return errc::limit_reached;
        const fingerprint of_shape = fingerprint_of<Point>(shape, summary.bounds);
        const region_index region = run<&engine_type::prepare_to_add>(engine, parent, chosen);
        shapes.set(region, std::move(shape));
        undo_guard guard([&] { shapes.erase(region); });
        values.emplace(region, std::move(value));
        guard.dismiss();
        return run<&engine_type::add>(engine, parent, summary, of_shape, chosen);
    }

    template <class Kind>
    errc reshape(region_index region, const Kind& given) {
        auto shape = copy_of(given);
        shape_summary<S, N> summary{};
        if (const errc error = summarize<Point>(shape, summary); error != errc::ok) return error;
        run<&engine_type::reshape>(engine, region, summary);
        shapes.set(region, std::move(shape));
        return errc::ok;
    }

    void remove(region_index top) noexcept {
        run<&engine_type::remove>(engine, top, [&](region_index region) {
            shapes.erase(region);
            values.erase(region);
        });
    }

    void clear() noexcept {
        while (const std::uint32_t count = engine.tree.nodes[root_index].children.size) {
            remove(engine.tree.child_of(root_index, count - 1));
        }
    }

    /// With the root for `top`, it moves all that is in the root's coordinates.
    errc translate(region_index top, const vec<S, N>& offset) {
        if (const errc error = validate_position(offset); error != errc::ok) return error;
        if constexpr (movable_shape<Shape, Point>) {
            const region_index first = top != root_index ? top : engine.tree.next_in_coordinates(top, top);
            errc error = prepare_to_move(top, first, offset);
            for_each_pose_under(top, [&](region_index system) {
                if (!holds(coordinate_range<Point>(), engine.poses[system].position.plus(offset).rounded))
                    error = errc::out_of_range;
            });
            if (error == errc::ok && first != no_region) {
                error = run<&engine_type::translate>(
                    engine, top, [&] { return move_shapes(top, first, offset); },
                    [&](region_index region) { return bounds_of<Point>(shapes[region]); });
            }
            if (error != errc::ok) return error;
            for_each_pose_under(top, [&](region_index system) {
                engine.poses.set(system, {engine.poses[system].position.plus(offset), engine.poses[system].turn});
            });
            return errc::ok;
        } else {
            return errc::unsupported_shape;
        }
    }

    void set_value(region_index region, Value&& value) {
        if (!values.has(region)) return values.emplace(region, std::move(value));
        values[region] = std::move(value);
        run<&engine_type::note_new_value>(engine, region);
    }

    errc reserve(std::size_t count) {
        if (count >= size_limit) return errc::limit_reached;
        run<&engine_type::reserve>(engine, count + 1);
        shapes.reserve(count + 1);
        values.reserve(count + 1);
        return errc::ok;
    }

    region_tree_options options;
    engine_type engine;
    shape_store shapes;
    value_store<Value> values;

private:
    static shape_view<S, N> view_of(const void* all, region_index region) {
        return shape_viewer::of<Point>((*static_cast<const shape_store*>(all))[region]);
    }

    /// Visits the coordinate systems whose poses are in the coordinates of `top`, and that are below it.
    template <class Visit>
    void for_each_pose_under(region_index top, const Visit& visit) const {
        if (engine.poses.empty()) return;
        const hierarchy<S, N>& tree = engine.tree;
        for (region_index each = tree.next_in_subtree(top, top); each != no_region;
             each = tree.next_in_subtree(top, each, !tree.is_system(each))) {
            if (engine.poses.has(each)) visit(each);
        }
    }

    // In these two, `first` is the first region of the subtree that has a shape.

    errc prepare_to_move(region_index top, region_index first, const vec<S, N>& offset) {
        const auto next = [&](region_index each) { return engine.tree.next_in_coordinates(top, each); };
        std::size_t first_moves = 0;
        for (region_index each = first; each != no_region; each = next(each)) {
            if (!supports<refinement::move, Point>(shapes[each])) return errc::unsupported_shape;
            if constexpr (integer_point<Point>) {
                if (!fits_when_shifted<Point>(shapes[each], offset)) return errc::out_of_range;
            }
            first_moves += shapes.has_moved(each) ? 0U : 1U;
        }
        shapes.reserve_moves(first_moves);
        for (region_index each = first; first_moves != 0 && each != no_region; each = next(each))
            shapes.prepare_to_move(each);
        return errc::ok;
    }

    /// Moves all of a subtree's shapes or none. Only a shape that has moved can tell whether it is still valid.
    errc move_shapes(region_index top, region_index first, const vec<S, N>& offset) {
        const auto next = [&](region_index each) { return engine.tree.next_in_coordinates(top, each); };
        // A subtree has mostly moved as one, so the last sum serves again.
        displacement<S, N> start;
        displacement<S, N> goal = start.plus(offset);
        const auto goal_of = [&](region_index each) -> const displacement<S, N>& {
            if (const displacement<S, N> own = shapes.displacement_of(each); own != start) {
                start = own;
                goal = own.plus(offset);
            }
            return goal;
        };
        region_index end = first;  // Of those that have moved.
        undo_guard commit([&] {
            for (region_index each = first; each != end; each = next(each)) shapes.commit(each, goal_of(each));
        });
        shape_summary<S, N> moved{};
        while (end != no_region && shapes.try_at(end, goal_of(end)) &&
               summarize<Point>(shapes[end], moved) == errc::ok &&
               !has_left_range(engine.tree.nodes[end].bounds, moved.bounds)) {
            end = next(end);
        }
        if (end == no_region) return errc::ok;
        commit.dismiss();
        end = next(end);
        for (region_index each = first; each != end; each = next(each))
            shapes.try_at(each, shapes.displacement_of(each));
        return errc::out_of_range;
    }

    /// In the tree's memory. One of a variant's kinds stays that kind, so that only its own code is compiled.
    template <class Kind>
    [[nodiscard]] std::conditional_t<is_alternative_of<Kind, Shape>, Kind, Shape> copy_of(const Kind& shape) const {
        return clone(shape, options.memory);
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
