// Structures of integer points, held to a brute force that uses no floating point.
#include <vicinity/snapshot.hpp>
#include <vicinity/vicinity.hpp>

#include <set>

#include "models/choices.hpp"
#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace integer_structures {

using glm::ivec2;
using whole = std::int64_t;
using pair_set = std::set<std::pair<int, int>>;

constexpr whole lowest = std::numeric_limits<int>::min();
constexpr whole highest = std::numeric_limits<int>::max();
constexpr whole exact_range = whole{1} << 26;

/// A point, a box or a sphere. A box that was moved may reach beyond the integers.
struct body {
    std::array<whole, 2> lower;
    std::array<whole, 2> upper;
    whole radius = 0;
};

body body_at(ivec2 p, whole radius = 0) {
    return {{p.x, p.y}, {p.x, p.y}, radius};
}

/// Gaps are cut to more than any radius here, so that their squares fit.
whole core_gap_squared(const body& a, const body& b) {
    whole sum = 0;
    for (std::size_t axis = 0; axis < 2; ++axis) {
        const whole gap = std::max(a.lower[axis] - b.upper[axis], b.lower[axis] - a.upper[axis]);
        const whole cut = std::clamp(gap, whole{0}, 4 * exact_range);
        sum += cut * cut;
    }
    return sum;
}

bool within(const body& a, const body& b, whole distance = 0) {
    const whole reach = a.radius + b.radius + distance;
    return core_gap_squared(a, b) <= reach * reach;
}

ivec2 cut_to_int(whole x, whole y) {
    return {static_cast<int>(std::clamp(x, lowest, highest)), static_cast<int>(std::clamp(y, lowest, highest))};
}

/// Multiples of a unit, give or take one, around zero and the corners of the range. So exact touches are common, and
/// so are the narrowest misses.
struct scatter {
    whole length() { return unit * pick.below(3); }

    ivec2 point() {
        const auto near = [&](whole base) {
            return base + unit * (whole{pick.below(9)} - 4) + pick.any_of({0, 0, 0, -1, 1});
        };
        const whole base = pick.any_of({lowest, whole{0}, highest});
        const whole x = near(base);
        return cut_to_int(x, near(-base));
    }

    vc::box<ivec2> box() {
        const ivec2 lower = point();
        const whole right = lower.x + length() + pick.below(2);
        return {lower, cut_to_int(right, lower.y + length() + pick.below(2))};
    }

    whole unit;
    models::choices pick{7};
};

body body_of(const vc::box<ivec2>& box) {
    return {{box.lower.x, box.lower.y}, {box.upper.x, box.upper.y}};
}

/// Three radii of two units each make up the whole exact range, but for a remainder.
constexpr whole largest_unit = exact_range / 6;

TEST_CASE("Trees, contacts and views of integers equal integer arithmetic") {
    scatter make{GENERATE(whole{2}, largest_unit)};
    const whole range = 2 * make.unit;
    vc::interest_manager<ivec2, int> world;
    vc::quadtree<ivec2, int> tree({.max_objects = 4});
    vc::contact_tracker<ivec2, int> contacts({.radius = static_cast<double>(range)});
    std::vector<vc::entity_handle> handles;
    std::vector<body> bodies;
    const auto insert = [&](const auto& place, const body& plain) {
        handles.push_back(*tree.insert(place, static_cast<int>(bodies.size())));
        REQUIRE(*world.insert(place, static_cast<int>(bodies.size())) == handles.back());
        bodies.push_back(plain);
    };
    for (int i = 0; i < 30; ++i) {
        const ivec2 p = make.point();
        const ivec2 center = make.point();
        const whole radius = make.length();
        const vc::box<ivec2> box = make.box();
        insert(p, body_at(p));
        insert(vc::sphere{center, static_cast<double>(radius)}, body_at(center, radius));
        insert(box, body_of(box));
    }
    const vc::perceiver_handle eye = *world.add_perceiver(handles[0], {.radius = static_cast<double>(range)});

    for (int round = 0; round < 9; ++round) {
        std::vector<ivec2> targets;
        for (std::size_t i = 0; i < bodies.size(); ++i) {
            const ivec2 to = targets.emplace_back(make.point());
            const std::array<whole, 2> size{bodies[i].upper[0] - bodies[i].lower[0],
                                            bodies[i].upper[1] - bodies[i].lower[1]};
            bodies[i].lower = {to.x - size[0] / 2, to.y - size[1] / 2};
            bodies[i].upper = {bodies[i].lower[0] + size[0], bodies[i].lower[1] + size[1]};
            if (round % 3 == 0) {
                REQUIRE(tree.move(handles[i], to));
                REQUIRE(world.move(handles[i], to));
            }
            if (round % 3 == 1) {
                REQUIRE(tree.transfer(handles[i], 0, to));
                REQUIRE(world.transfer(handles[i], 0, to));
            }
        }
        if (round % 3 == 2)
            REQUIRE(tree.move_all(handles, targets).skipped + world.move_all(handles, targets).skipped == 0);
        contacts.update(tree);
        world.update();

        pair_set expected_pairs;
        for (std::size_t i = 0; i < bodies.size(); ++i) {
            const auto& [lower, upper, radius] = bodies[i];
            for (const auto* each : {&std::as_const(tree), &world.tree()}) {
                REQUIRE(each->position(handles[i]) == targets[i]);
                REQUIRE(each->bounds(handles[i]).lower == cut_to_int(lower[0] - radius, lower[1] - radius));
                REQUIRE(each->bounds(handles[i]).upper == cut_to_int(upper[0] + radius, upper[1] + radius));
            }
            REQUIRE(world.sees(eye, handles[i]) == (i != 0 && within(bodies[0], bodies[i], range)));
            for (std::size_t j = 0; j < i; ++j) {
                if (within(bodies[i], bodies[j], range)) expected_pairs.emplace(j, i);
            }
        }
        pair_set pairs;
        pair_set touching;
        tree.for_each_pair(static_cast<double>(range),
                           [&](auto a, auto b) { pairs.insert(std::minmax(a.value(), b.value())); });
        contacts.for_each_contact([&](auto a, auto b) { touching.insert(std::minmax(tree.value(a), tree.value(b))); });
        REQUIRE(pairs == expected_pairs);
        REQUIRE(touching == expected_pairs);

        const auto check_query = [&](const auto& shape, const body& plain) {
            std::set<std::size_t> found;
            std::set<std::size_t> expected;
            tree.query(shape, [&](auto entry) { found.insert(static_cast<std::size_t>(entry.value())); });
            for (std::size_t i = 0; i < bodies.size(); ++i) {
                if (within(plain, bodies[i])) expected.insert(i);
            }
            REQUIRE(found == expected);
        };
        for (std::size_t i = 0; i < bodies.size(); i += 4) {
            const ivec2 center = make.point();
            const ivec2 corner = tree.bounds(handles[i]).upper;
            const vc::box<ivec2> box = make.box();
            check_query(vc::sphere{center, static_cast<double>(range)}, body_at(center, range));
            check_query(vc::box{corner, corner}, body_at(corner));
            check_query(box, body_of(box));
        }
    }
}

TEST_CASE("A grid of integers equals integer arithmetic") {
    scatter make{GENERATE(whole{2}, exact_range / 4)};
    const whole range = 4 * make.unit;
    std::vector<ivec2> points(150);
    for (ivec2& each : points) each = make.point();
    vc::neighbor_grid<ivec2> grid({.cell_size = static_cast<double>(range) * 0.7});
    REQUIRE(grid.rebuild(points).skipped == 0);

    pair_set pairs;
    pair_set expected;
    grid.for_each_pair(static_cast<double>(range), [&](std::uint32_t i, std::uint32_t j, ivec2 offset, double squared) {
        REQUIRE(points[i] + offset == points[j]);
        REQUIRE(static_cast<whole>(squared) == core_gap_squared(body_at(points[i]), body_at(points[j])));
        pairs.insert(std::minmax(i, j));
    });
    for (std::size_t i = 0; i < points.size(); ++i) {
        std::vector<std::pair<whole, std::uint32_t>> ranking;
        for (std::uint32_t j = 0; j < points.size(); ++j) {
            if (!within(body_at(points[i]), body_at(points[j]), range)) continue;
            ranking.emplace_back(core_gap_squared(body_at(points[i]), body_at(points[j])), j);
            if (i < j) expected.emplace(i, j);
        }
        std::sort(ranking.begin(), ranking.end());
        std::vector<std::uint32_t> nearest;
        grid.nearest(points[i], points.size(), nearest, {.max_distance = static_cast<double>(range)});
        REQUIRE(std::equal(nearest.begin(), nearest.end(), ranking.begin(), ranking.end(),
                           [](std::uint32_t index, const auto& ranked) { return index == ranked.second; }));
    }
    CHECK(pairs == expected);
    grid.for_each_cell([&](const vc::grid_cell<ivec2>& cell) {
        for (const std::uint32_t index : cell.points) REQUIRE(cell.bounds.contains(grid.position(index)));
    });
    CHECK(grid.offset(cut_to_int(lowest, highest), cut_to_int(highest, lowest)) == cut_to_int(highest, lowest));
}

TEST_CASE("Regions of integers, and agents in them, equal integer arithmetic") {
    scatter make{GENERATE(whole{2}, exact_range / 4)};
    vc::region_tree<ivec2, int> map;
    std::vector<std::pair<vc::region_handle, body>> regions;
    for (int i = 0; i < 20; ++i) {
        const vc::box<ivec2> box = make.box();
        const ivec2 center = make.point();
        const whole radius = 2 * make.length();
        regions.emplace_back(*map.add(map.root(), box, 0), body_of(box));
        regions.emplace_back(*map.add(map.root(), vc::sphere{center, static_cast<double>(radius)}, 0),
                             body_at(center, radius));
        const std::vector<ivec2> ring{box.lower, {box.upper.x, box.lower.y}, box.upper, {box.lower.x, box.upper.y}};
        if (const auto added = map.add(map.root(), vc::polygon<ivec2>(ring), 0))
            regions.emplace_back(*added, body_of(box));
    }
    vc::region_tracker<ivec2, int> tracker({.policy = vc::overlap_policy::all});
    const vc::agent_handle agent = *tracker.add({0, 0});
    for (int step = 0; step < 200; ++step) {
        const ivec2 p = make.point();
        REQUIRE(tracker.move(agent, p));
        tracker.update(map);
        REQUIRE(tracker.position(agent) == p);
        for (const auto& [region, plain] : regions) REQUIRE(tracker.is_in(agent, region) == within(plain, body_at(p)));
    }
}

TEST_CASE("A region's integers never overflow") {
    vc::region_tree<ivec2, int> map;
    const vc::region_handle all = *map.add(map.root(), vc::universe{}, 0);
    const vc::region_handle ball = *map.add(all, vc::sphere{cut_to_int(highest - 3, 0), 5}, 0);
    CHECK(map.translate(all, {4, 0}).error() == vc::errc::out_of_range);
    CHECK(map.bounds(ball).lower == cut_to_int(highest - 8, -5));
    CHECK(map.translate(all, {3, 0}));
    CHECK(map.best_container(cut_to_int(highest - 3, 4)) == ball);
    CHECK(map.bounds(ball).upper == cut_to_int(highest, 5));
    CHECK(map.bounds(map.root()).lower == cut_to_int(lowest, lowest));

    const ivec2 outside = cut_to_int(highest - 10, 10);
    CHECK(support::is_near(*map.distance_to(ball, outside), std::sqrt(200.0) - 5, 1e-5));
    CHECK(vc::distance_to(vc::box{cut_to_int(highest - 4, 3), cut_to_int(highest - 3, 4)},
                          *map.nearest_point(ball, outside)) == 0);
    CHECK(map.shape(ball).contains(*map.nearest_point(ball, outside)));
}

/// A user's shape has only integers to say where its boundary is.
struct disc : vc::sphere<ivec2> {};

TEST_CASE("A safe box allows for a user's shape that rounds its boundary") {
    const double body_radius = GENERATE(0.0, 2.5);
    vc::region_tree<ivec2, int, disc> map;
    const vc::region_handle region = *map.add(map.root(), disc{{{0, 0}, 6.6}}, 0);
    vc::region_tracker<ivec2, int> tracker({.policy = vc::overlap_policy::all});
    const vc::agent_handle agent = *tracker.add({0, 0}, {.radius = body_radius});
    models::choices pick(3);
    ivec2 p{0, 0};
    for (int step = 0; step < 3'000; ++step) {
        for (int axis = 0; axis < 2; ++axis)
            p[axis] = std::clamp(p[axis] + static_cast<int>(pick.below(5)) - 2, -10, 10);
        tracker.move(agent, p);
        tracker.update(map);
        REQUIRE(tracker.is_in(agent, region) == (*map.distance_to(region, p) <= body_radius));
    }
}

TEST_CASE("Every shape of integers finds what the same shape of doubles does") {
    const int corner = GENERATE(0, std::numeric_limits<int>::max() - 20);
    const auto shapes_for = [&]<class Point>(Point origin) {
        const auto turn = vc::rotation<Point>::from_angle(0.6);
        const Point far = origin + Point{20, 7};
        return std::vector<vc::any_shape<Point>>{vc::capsule{origin, far, 2.5},
                                                 vc::oriented_box{far, Point{9, 3}, turn},
                                                 vc::ellipsoid{far, Point{9, 4}, turn},
                                                 vc::polygon<Point>{origin, far, origin + Point{-3, 11}},
                                                 vc::convex<Point>{{{-2, 3}, 1.5 - 2.0 * corner}},
                                                 vc::sphere{far, 3.3},
                                                 vc::universe{}};
    };
    const auto answers_for = [&]<class Point>(Point origin) {
        vc::quadtree<Point, int> tree({.bounds = {origin - Point(20), origin + Point(20)}, .max_objects = 2});
        vc::neighbor_grid<Point> grid({.wrap = vc::box{origin - Point(20), origin + Point(20)}});
        models::choices pick(5);
        for (int i = 0; i < 400; ++i) {
            const Point p = origin - Point(20) + Point{i % 20 * 2 + 1, i / 20 * 2};
            tree.insert(vc::sphere{p, pick.between(0, 3)}, i);
            grid.insert(static_cast<std::size_t>(i), p);
        }
        std::vector<double> answers;
        for (const auto& shape : shapes_for(origin)) {
            tree.query(shape, [&](auto entry) { answers.push_back(entry.value()); });
            tree.for_each_leaf(shape, [&](auto leaf) { answers.push_back(static_cast<double>(leaf.id)); });
            grid.query(shape, [&](std::uint32_t index) { answers.push_back(index); });
            answers.push_back(vc::distance_to_boundary(shape, origin + Point{2, -9}));
        }
        tree.cast(vc::segment{origin - Point{19, 7}, origin + Point{18, 11}}, [&](auto entry, double distance) {
            answers.insert(answers.end(), {static_cast<double>(entry.value()), distance});
        });

        // The regions are asked after they have passed through bytes.
        vc::region_tree<Point, int> map;
        for (const auto& shape : shapes_for(origin)) REQUIRE(map.add(map.root(), shape, static_cast<int>(map.size())));
        std::vector<std::byte> saved;
        vc::save(map, saved);
        map.clear();
        REQUIRE(vc::load(map, saved));
        vc::region_tracker<Point, int> tracker({.policy = vc::overlap_policy::all});
        tracker.sweep(*tracker.add(origin - Point{9, 2}), origin + Point{20, 9});
        for (const auto& event : tracker.update(map))
            answers.insert(answers.end(), {static_cast<double>(event.value), event.fraction});
        REQUIRE(tracker.events().size() > 6);
        return answers;
    };
    CHECK(answers_for(ivec2{corner, 0}) == answers_for(dvec2{corner, 0}));
}

}  // namespace integer_structures
