// A small structure of each class, with some of everything that a snapshot holds, pending changes included.
//
// The files in stored/ were saved from these. So nothing here may change: add another sample instead.
#pragma once

#include <vicinity/snapshot.hpp>
#include <vicinity/vicinity.hpp>

#include <string>
#include <vector>

namespace samples {

namespace vc = vicinity;

template <class S, std::size_t N, class Value>
struct of {
    using point = std::array<S, N>;
    using grid_type = vc::neighbor_grid<point>;
    using tree_type = vc::spatial_tree<point, Value>;
    using world_type = vc::interest_manager<point, Value>;
    using contacts_type = vc::contact_tracker<point, Value>;
    using map_type = vc::region_tree<point, Value>;
    using tracker_type = vc::region_tracker<point, Value>;

    static Value value(std::uint32_t number) {
        if constexpr (std::same_as<Value, std::string>) {
            return std::to_string(number);
        } else {
            return number;
        }
    }

    static point at(int x, int y, int z = 1) {
        point p{static_cast<S>(x) / 4, static_cast<S>(y) / 4};
        if constexpr (N == 3) p[2] = static_cast<S>(z) / 4;
        return p;
    }

    /// Scattered over a square of about 8.
    static point place(std::uint32_t i) { return at(static_cast<int>(i * 7 % 31), static_cast<int>(i * i % 29)); }

    static grid_type grid() {
        grid_type made(
            {.cell_size = 2, .wrap = vc::box{at(0, 0, 0), at(32, 32, 32)}, .wrap_axes = {true, false, true}});
        std::vector<point> points;
        for (std::uint32_t i = 0; i < 12; ++i) points.push_back(place(i));
        made.rebuild(points);
        made.remove(3);
        made.move(5, at(-3, 90));
        made.insert(20, at(1, 1));
        made.insert(17, at(2, 1));
        made.insert(14, at(9, 9));
        made.remove(14);
        return made;
    }

    static vc::tree_options<point> tree_options() {
        return {.bounds = {at(0, 0, 0), at(32, 32, 32)}, .max_objects = 3, .max_depth = 6};
    }

    static tree_type tree() {
        tree_type made(tree_options());
        for (std::uint32_t i = 0; i < 9; ++i) made.insert(place(i), value(i), {.layers = 1 + i % 3});
        made.insert(vc::box{at(2, 2), at(9, 5, 3)}, value(20));
        made.insert(vc::sphere{at(20, 8), S{1.5}}, value(21));
        const vc::entity_handle alone = *made.insert(vc::sphere{at(1, 1), S{1}}, value(22), {.space = 3});
        made.insert(vc::sphere{at(4, 4), S{2}}, value(23), {.layers = 0, .space = ~vc::space_id{0}});
        made.insert(at(-40, 3), value(24));
        made.insert(point{S{0x1p50}, 0}, value(25));
        made.remove(alone);
        made.remove({2, 1});
        return made;
    }

    static world_type world() {
        world_type made(tree_options());
        std::vector<vc::entity_handle> all;
        for (std::uint32_t i = 0; i < 8; ++i) {
            all.push_back(*made.insert(place(i), value(i), {.reach = i == 6 ? S{9} : 0, .priority = i == 4 ? -2 : 0}));
        }
        made.insert(vc::sphere{at(3, 3), S{1}}, value(8), {.layers = 2, .space = 5});
        const auto late = *made.add_perceiver(all[1], {.radius = 0, .tag = 7, .wakes = true});
        const auto hero = *made.add_perceiver(all[0], {.radius = 6, .margin = 1, .tag = 1, .wakes = true});
        const auto gone = *made.add_perceiver(all[2], {.radius = 3, .tag = 2});
        const auto freed = *made.add_perceiver(all[2]);
        made.add_perceiver(vc::box{at(0, 0), at(8, 8)},
                           {.tag = 3, .cap = 3, .budget = 1, .chunk_events = true, .load_radius = S{1}});
        made.pin(hero, all[7], 6);
        made.pin(hero, all[3]);
        made.remove(freed);
        made.update();
        made.set_radius(late, 20);
        made.update();
        made.for_each_due(hero, [](auto /*entry*/) {}, {.longest_period = 4, .limit = 2});
        made.move(all[5], at(60, 60));
        made.remove(all[2]);
        made.remove(gone);
        made.unpin(hero, all[3]);
        made.insert(at(1, 2), value(9));
        return made;
    }

    /// It follows `tree()`.
    static contacts_type contacts() {
        contacts_type made({.layers = {vc::all_layers, 3}, .radius = 2, .margin = S{0.5}});
        made.set_rule(is_allowed);
        const tree_type followed = tree();
        made.update(followed);
        made.refresh(followed, {4, 1});
        made.set_margin(1);
        return made;
    }

    static constexpr auto is_allowed = [](const auto& a, const auto& b) {
        return (a.handle().index() + b.handle().index()) % 3 != 0;
    };

    static map_type map() {
        using flat = std::array<S, 2>;
        map_type made({}, value(100));
        const auto west = *made.add(made.root(), vc::box{at(0, 0, 0), at(16, 32, 8)}, value(1), {.name = "west"});
        const auto gone = *made.add(west, vc::universe{}, value(2));
        const auto ship = *made.add(made.root(), vc::universe{}, value(3), {.coordinate_system = true});
        const auto pond = *made.add(made.root(), vc::sphere{at(8, 8), S{2}}, value(4), {.priority = -1});
        vc::rotation<point> turn;
        turn.axes[0] = {0, 1};
        turn.axes[1] = {-1, 0};
        made.add(ship, vc::oriented_box<point>{at(4, 4), at(8, 4), turn}, value(5));
        made.add(west, vc::ellipsoid<point>{at(4, 20), at(8, 4), turn}, value(6), {.enabled = false});
        made.add(pond, vc::capsule<point>{at(7, 1), at(9, 9), 1}, value(7));
        made.add(made.root(), vc::convex<point>{{at(-4, 0, 0), -6}, {at(0, 4, 0), 4}}, value(8));
        const vc::polygon<flat> islands(
            std::vector<std::vector<flat>>{{{4, 4}, {8, 4}, {6, 8}}, {{0, 0}, {1, 0}, {0, 1}}}, vc::fill_rule::nonzero);
        if constexpr (N == 2) {
            made.add(made.root(), islands, value(9), {.priority = 2});
        } else {
            made.add(made.root(), vc::prism<point>(islands, {.up = vc::axis::z, .top = 3}), value(9), {.priority = 2});
        }
        made.remove(gone);
        made.reparent(pond, west);
        made.translate(pond, at(1, 0, 0));
        made.set_value(west, value(10));
        return made;
    }

    static tracker_type tracker(const map_type& followed = map()) {
        tracker_type made({N == 2 ? vc::overlap_policy::stay : vc::overlap_policy::all, S{0.25}});
        const vc::region_handle ship{3, 1};
        std::vector<vc::agent_handle> all;
        for (std::uint32_t i = 0; i < 8; ++i) {
            all.push_back(
                *made.add(place(i), {.tag = i, .system = i == 1 ? ship : vc::root_region, .radius = i % 2 * 1.0}));
        }
        made.update(followed);
        made.remove(all[6]);
        made.move(all[2], at(9, 8));
        made.update(followed);
        made.sweep(all[0], at(30, 30));
        made.transfer(all[0], ship, at(4, 4));
        made.sweep(all[0], at(40, 4));
        made.remove(all[2]);
        made.move(all[3], at(9, 7));
        made.set_radius(all[4], 3);
        made.start_from(all[5], {4, 1}, at(8, 8));
        return made;
    }

    // The same with what format 2 added. A third is a number that every move has to round.

    static point third() { return {S{1} / 3, S{1} / 3}; }

    static grid_type grid_2() {
        grid_type made({.cell_size = 2});
        made.insert(0, at(1, 1), {.layers = 1});
        made.insert(1, vc::sphere{at(9, 2), S{1.5}}, {.layers = 6});
        made.insert(2, vc::box{point{}, third()});
        made.insert(5, vc::box{at(2, 2), at(9, 5, 3)}, {.layers = 2});
        made.move(2, at(4'000, 7));
        made.shift_origin(third());
        return made;
    }

    static void add_shapes(auto& structure) {
        vc::rotation<point> turn;
        turn.axes[0] = {3, 4};
        turn.axes[1] = {-4, 3};
        structure.insert(vc::capsule<point>{at(1, 1), at(9, 4), 1}, value(30));
        structure.insert(vc::oriented_box<point>{at(8, 8), at(8, 2), turn}, value(31), {.layers = 2});
        structure.move(*structure.insert(vc::triangle<point>{at(0, 0), at(9, 0), third()}, value(32)), at(12, 12));
        structure.move(*structure.insert(vc::box{point{}, third()}, value(33)), at(4'000, 7));
    }

    static tree_type tree_2() {
        tree_type made = tree();
        add_shapes(made);
        made.shift_origin(third());
        return made;
    }

    static world_type world_2() {
        world_type made = world();
        add_shapes(made);
        made.update();
        made.shift_origin(third());
        return made;
    }

    static contacts_type contacts_2() {
        contacts_type made({.radius = 1});
        made.update(tree(), tree_2());
        return made;
    }

    static map_type map_2() {
        map_type made = map();
        vc::pose<point> berth{at(9, 2)};
        berth.turn.axes[0] = {3, 4};
        berth.turn.axes[1] = {-4, 3};
        made.set_pose({3, 1}, berth).value();
        made.set_name({3, 1}, "ship");
        made.add(made.root(), vc::triangle<point>{at(0, 0), at(9, 0), at(0, 9)}, value(11));
        made.add(made.root(), vc::cone<point>{at(4, 4), at(4, 0, 0), S{0.5}, 3}, value(12));
        made.shift_origin(third()).value();
        return made;
    }

    static tracker_type tracker_2(const map_type& followed) {
        tracker_type made = tracker(followed);
        made.shift_origin(third()).value();
        return made;
    }
};

using flat_samples = of<float, 2, std::uint32_t>;
using deep_samples = of<double, 3, std::uint32_t>;

}  // namespace samples
