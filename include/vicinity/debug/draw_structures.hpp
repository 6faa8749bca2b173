// `draw(canvas, structure, options)` for each structure. They use only the public API.
#pragma once

#include <vicinity/contact_tracker.hpp>
#include <vicinity/debug/draw_shapes.hpp>
#include <vicinity/debug/posed_canvas.hpp>
#include <vicinity/interest_manager.hpp>
#include <vicinity/neighbor_grid.hpp>
#include <vicinity/region_tracker.hpp>

namespace vicinity {

/// A part whose color is `{}` is left out. The defaults show on light and on dark.
struct draw_options {
    debug_color cells = debug_color::from_rgb(0x8593A8, 110);   ///< A grid's occupied cells, and a tree's leaves.
    debug_color points = debug_color::from_rgb(0x6B7A90);       ///< A grid's bodies, and a tree's entities.
    debug_color perceivers = debug_color::from_rgb(0xE8590C);   ///< Their ranges. A margin is fainter.
    debug_color chunks = debug_color::from_rgb(0xF5A524, 200);  ///< Those that a perceiver touches.
    debug_color visible = debug_color::from_rgb(0xE8590C);      ///< The entities that it sees.
    debug_color agents = debug_color::from_rgb(0xD6336C);       ///< A tracker's agents.

    /// By depth below the coordinate system, and round again.
    std::array<debug_color, 4> regions{debug_color::from_rgb(0x2F80ED), debug_color::from_rgb(0x12A37F),
                                       debug_color::from_rgb(0x9B5DE5), debug_color::from_rgb(0xC98A00)};
    bool names = true;  ///< Whether regions are labeled.

    /// The coordinate system whose regions and agents are drawn, if not the root.
    std::optional<region_handle> system = std::nullopt;

    space_id space = 0;                                      ///< The space that is drawn.
    debug_color contacts = debug_color::from_rgb(0x2F9E44);  ///< The lines between entities in contact.

    bool posed = true;  ///< Whether the coordinate systems below `system` are drawn too, where their poses put them.
};

namespace detail::inline VICINITY_ISA {

template <point Point>
void draw_dot(debug_canvas<Point>& canvas, const Point& position, debug_color color) {
    if (color.alpha != 0 && canvas.window().contains(position)) canvas.dot(position, color);
}

/// A sphere of no size shows as a point does.
template <point Point, class Value>
void draw_entity(debug_canvas<Point>& canvas, const tree_entry<Point, Value>& entry, debug_color color) {
    if (entry.is_sphere() && entry.radius() == 0) return draw_dot(canvas, entry.position(), color);
    entry.visit_shape([&]<class Shape>(const Shape& shape) {
        if constexpr (std::same_as<Shape, Point>) {
            draw_dot(canvas, shape, color);
        } else {
            vicinity::draw(canvas, shape, color);
        }
    });
}

/// All that is within `radius` of a box, as its sections through the middle.
template <point Point>
void draw_range(debug_canvas<Point>& canvas, const box<Point>& anchor, scalar_of<Point> radius, debug_color color) {
    constexpr std::size_t N = dimensions_of<Point>;
    const aabb<double, N> core = widened(to_aabb(anchor));
    if (core.lower == core.upper) return vicinity::draw(canvas, sphere<Point>{anchor.lower, radius}, color);
    if (radius == 0) return vicinity::draw(canvas, anchor, color);
    if (color.alpha == 0) return;
    constexpr std::size_t each_corner = circle_steps / 4 + 1;
    const auto rim_at = [&](std::size_t first, std::size_t second, std::size_t i) {
        const std::size_t corner = i / each_corner % 4;
        const double angle = 6.283185307179586 / circle_steps * static_cast<double>(i % (4 * each_corner) - corner);
        vec<double, N> at = center_of(core);
        at[first] = (corner % 3 == 0 ? core.upper : core.lower)[first] + static_cast<double>(radius) * std::cos(angle);
        at[second] = (corner < 2 ? core.upper : core.lower)[second] + static_cast<double>(radius) * std::sin(angle);
        return to_point<Point>(at);
    };
    for (std::size_t second = 1; second < N; ++second) {
        for (std::size_t first = 0; first < second; ++first) {
            for (std::size_t i = 0; i < 4 * each_corner; ++i) {
                canvas.line(rim_at(first, second, i), rim_at(first, second, i + 1), color);
            }
        }
    }
}

/// A parent's name goes near its top, to leave the middle to its children.
template <point Point>
Point name_position(const box<Point>& bounds, const box<Point>& window, bool has_children) {
    const auto seen = widened(intersection(to_aabb(bounds), to_aabb(window)));
    return to_point<Point>(per_axis<dimensions_of<Point>>([&](std::size_t a) {
        return seen.lower[a] + (seen.upper[a] - seen.lower[a]) * (has_children && a != 0 ? 0.88 : 0.5);
    }));
}

}  // namespace detail::inline VICINITY_ISA

/// Occupied cells and bodies. The grid keeps its list of cells for the next time, so it is not const.
template <point Point>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, neighbor_grid<Point>& grid, const draw_options& options = {}) {
    grid.for_each_cell([&](const grid_cell<Point>& cell) { vicinity::draw(canvas, cell.bounds, options.cells); });
    grid.for_each_cell([&](const grid_cell<Point>& cell) {
        for (const std::uint32_t index : cell.points) {
            const box<Point> bounds = grid.bounds(index);
            if (grid.radius(index) > 0) {
                vicinity::draw(canvas, sphere<Point>{grid.position(index), grid.radius(index)}, options.points);
            } else if (detail::to_vec(bounds.lower) != detail::to_vec(bounds.upper)) {
                vicinity::draw(canvas, bounds, options.points);
            } else {
                detail::draw_dot(canvas, grid.position(index), options.points);
            }
        }
    });
}

/// Leaves and entities.
template <point Point, std::move_constructible Value>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const spatial_tree<Point, Value>& tree,
                           const draw_options& options = {}) {
    tree.for_each_leaf(
        canvas.window(),
        [&](const tree_leaf<Point, Value>& leaf) {
            if (!leaf.is_overflow()) vicinity::draw(canvas, leaf.bounds, options.cells);
        },
        options.space);
    tree.query(canvas.window(),
               [&](const tree_entry<Point, Value>& entry) { detail::draw_entity(canvas, entry, options.points); },
               {.space = options.space});
}

/// A line between the centers of each contact's entities, if both are still in their trees and in the space.
template <point Point, std::copy_constructible Value, std::same_as<spatial_tree<Point, Value>> Tree>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const contact_tracker<Point, Value>& contacts,
                           const Tree& first_tree, const Tree& second_tree, const draw_options& options = {}) {
    if (options.contacts.alpha == 0) return;
    const auto is_shown = [&](const Tree& tree, entity_handle entity) {
        return tree.contains(entity) && tree.space(entity) == options.space;
    };
    contacts.for_each_contact([&](entity_handle first, entity_handle second) {
        if (!is_shown(first_tree, first) || !is_shown(second_tree, second)) return;
        const Point from = first_tree.position(first);
        const Point to = second_tree.position(second);
        if (canvas.window().overlaps(box<Point>::from_corners(from, to))) canvas.line(from, to, options.contacts);
    });
}

/// The same for a tracker that follows one tree.
template <point Point, std::copy_constructible Value>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const contact_tracker<Point, Value>& contacts,
                           const spatial_tree<Point, Value>& tree, const draw_options& options = {}) {
    vicinity::draw(canvas, contacts, tree, tree, options);
}

/// One perceiver: the chunks that it touches, its range and margin, and what it sees. A stale one draws nothing.
template <point Point, std::copy_constructible Value>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const interest_manager<Point, Value>& world,
                           perceiver_handle perceiver, const draw_options& options = {}) {
    if (!world.contains(perceiver)) return;
    world.for_each_chunk(perceiver,
                         [&](const chunk<Point>& touched) { vicinity::draw(canvas, touched.bounds, options.chunks); });
    const auto range = world.options(perceiver);
    detail::draw_range(canvas, world.anchor(perceiver), range.radius, options.perceivers);
    if (range.margin > 0) {
        debug_color faint = options.perceivers;
        faint.alpha /= 3;
        detail::draw_range(canvas, world.anchor(perceiver), range.radius + range.margin, faint);
    }
    world.for_each_visible(perceiver, [&](const tree_entry<Point, Value>& entry) {
        // A pinned entity may be in another space, where its position means something else.
        if (entry.space() == world.space(perceiver)) detail::draw_dot(canvas, entry.position(), options.visible);
    });
}

/// Its tree and its perceivers, in one space.
template <point Point, std::copy_constructible Value>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const interest_manager<Point, Value>& world,
                           const draw_options& options = {}) {
    vicinity::draw(canvas, world.tree(), options);
    world.for_each_perceiver([&](const perceiver_info<Value>& each) {
        if (world.space(each.perceiver) == options.space) vicinity::draw(canvas, world, each.perceiver, options);
    });
}

/// The enabled regions of one coordinate system and of those that are posed in it, parents first, and then their names.
template <point Point, std::move_constructible Value, shape<Point> Shape>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const region_tree<Point, Value, Shape>& tree,
                           const draw_options& options = {}) {
    if (!tree.contains(options.system.value_or(tree.root()))) return;
    const region_handle system = tree.coordinate_system(options.system.value_or(tree.root()));
    const std::size_t first_depth = detail::greater(tree.depth(system), std::size_t{1});
    const auto for_each_shown = [&](const auto& show) {
        const auto consider = [&](region_handle region) {
            if (region == tree.root() || !tree.is_active(region)) return;
            const debug_color color = options.regions[(tree.depth(region) - first_depth) % options.regions.size()];
            const auto show_on = [&](debug_canvas<Point>& own) {
                if (color.alpha != 0 && own.window().overlaps(tree.bounds(region))) show(own, region, color);
            };
            if (tree.coordinate_system(region) == system) return show_on(canvas);
            // A ship's whole interior is often a universe, whose outline would be that of the window.
            if (!options.posed ||
                detail::holds(detail::to_aabb(tree.bounds(region)), detail::coordinate_range<Point>()))
                return;
            if (detail::posed_canvas own(canvas, tree, region, system); own.is_placed()) show_on(own);
        };
        consider(system);
        tree.for_each_descendant(system, consider);
    };
    for_each_shown([&](debug_canvas<Point>& own, region_handle region, debug_color color) {
        draw(own, tree.shape(region), color);
    });
    if (!options.names) return;
    for_each_shown([&](debug_canvas<Point>& own, region_handle region, debug_color color) {
        if (tree.name(region).empty()) return;
        own.label(detail::name_position(tree.bounds(region), own.window(), tree.child_count(region) != 0),
                  tree.name(region), color);
    });
}

/// The agents of one coordinate system.
template <point Point, std::copy_constructible Value>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const region_tracker<Point, Value>& tracker,
                           const draw_options& options = {}) {
    const region_handle system = options.system.value_or(root_region);
    tracker.for_each_agent([&](agent_handle agent) {
        if (tracker.coordinate_system(agent) == system) {
            detail::draw_dot(canvas, tracker.position(agent), options.agents);
        }
    });
}

/// The same with those of other coordinate systems, such as a ship's passengers, where the tree's poses put them.
template <point Point, std::copy_constructible Value, shape<Point> Shape>
VICINITY_PER_ISA void draw(debug_canvas<Point>& canvas, const region_tracker<Point, Value>& tracker,
                           const region_tree<Point, Value, Shape>& tree, const draw_options& options = {}) {
    if (!options.posed) return vicinity::draw(canvas, tracker, options);
    tracker.for_each_agent([&](agent_handle agent) {
        const result<Point> place = tree.convert(tracker.position(agent), tracker.coordinate_system(agent),
                                                 options.system.value_or(root_region));
        if (place) detail::draw_dot(canvas, *place, options.agents);
    });
}

}  // namespace vicinity
