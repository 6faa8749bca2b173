// Costs that can be counted: in bytes, or in the questions that shapes are asked.
#include <vicinity/region_tracker.hpp>

#include "support/catch.hpp"
#include "support/resource.hpp"
#include "support/vectors.hpp"

namespace {

struct questioned_polygon : vc::polygon<vec2> {
    int* questions;

    [[nodiscard]] bool contains(const vec2& p) const { return ++*questions != 0 && vc::polygon<vec2>::contains(p); }
    [[nodiscard]] vec2 nearest_boundary_point(const vec2& p) const {
        ++*questions;
        return vc::polygon<vec2>::nearest_boundary_point(p);
    }
};

/// Four large diamonds within each other, and a small one in their middle.
auto trigger_deep_inside(int& questions) {
    vc::region_tree<vec2, int, questioned_polygon> map;
    vc::region_handle parent = map.root();
    for (const float size : {900.0F, 800.0F, 700.0F, 600.0F, 1.0F}) {
        parent = *map.add(parent, questioned_polygon{{{size, 0}, {0, size}, {-size, 0}, {0, -size}}, &questions}, 0);
    }
    return map;
}

template <class Point>
Point ground_place(int x, int y) {
    Point made(0);
    made.x = static_cast<vc::scalar_of<Point>>(x);
    made.y = static_cast<vc::scalar_of<Point>>(y);
    return made;
}

/// 10 by 10 districts of 10 by 10 lots, each 10 wide.
template <class Map>
vc::region_handle add_city(Map& map) {
    using point = typename Map::point_type;
    const vc::region_handle city = *map.add(map.root(), vc::box{point(0), point(1'000)}, 0);
    for (int district = 0; district < 100; ++district) {
        const point corner = ground_place<point>(district % 10 * 100, district / 10 * 100);
        const vc::region_handle parent = *map.add(city, vc::box{corner, corner + point(100)}, 0);
        for (int lot = 0; lot < 100; ++lot) {
            const point lower = corner + ground_place<point>(lot % 10 * 10, lot / 10 * 10);
            map.add(parent, vc::box{lower, lower + point(10)}, 0);
        }
    }
    return city;
}

}  // namespace

TEST_CASE("A small margin adds few questions to a sweep, however deep inside it is") {
    const auto questions_with = [](float margin) {
        int questions = 0;
        const auto map = trigger_deep_inside(questions);
        vc::region_tracker<vec2, int> tracker({.margin = margin});
        const vc::agent_handle agent = *tracker.add({-10, 0.1F});
        tracker.update(map);
        questions = 0;
        tracker.sweep(agent, {10, 0.1F});
        REQUIRE(tracker.update(map).size() == 2);
        return questions;
    };
    CHECK(questions_with(0.01F) <= 3 * questions_with(0));
}

TEST_CASE("A body that rests, or that moves well clear of any border, is not tested again") {
    int questions = 0;
    const auto map = trigger_deep_inside(questions);
    vc::region_tracker<vec2, int> tracker({vc::overlap_policy::all});
    const vc::agent_handle on_the_trigger = *tracker.add({3, 0}, {.radius = 5});
    const vc::agent_handle far_from_it = *tracker.add({100, 100}, {.radius = 5});
    CHECK(tracker.update(map).size() == 9);
    questions = 0;
    tracker.move(on_the_trigger, {3.5F, 0.5F});
    tracker.sweep(far_from_it, {150, 50});
    CHECK(tracker.update(map).empty());
    CHECK(questions == 0);
}

TEMPLATE_TEST_CASE("A tracker holds at most 150 bytes an agent once its first update is past", "[large]", vec2, dvec2,
                   dvec3) {
    vc::region_tree<TestType, int, vc::box<TestType>> map;
    add_city(map);
    support::counting_resource memory;
    vc::region_tracker<TestType, int> tracker({.memory = &memory});
    std::vector<vc::agent_handle> agents;
    for (int i = 0; i < 100'000; ++i)
        agents.push_back(*tracker.add(ground_place<TestType>(i % 317, i / 317) * TestType(3.1416F) + TestType(2)));
    CHECK(tracker.update(map).size() == 3 * agents.size());
    const auto step = [&](float length) {
        tracker.move_all(agents, agents,
                         [&](vc::agent_handle each) { return tracker.position(each) + TestType(length); });
        return tracker.update(map).size();
    };
    CHECK(step(0.125F) > 1'000);
    CHECK(step(-0.125F) > 1'000);
    CHECK(tracker.memory_bytes() == memory.bytes);
    CHECK(memory.bytes <= 150 * agents.size());

    const std::size_t allocations = memory.allocations;
    CHECK(step(0.125F) > 1'000);
    CHECK(step(-0.125F) > 1'000);
    CHECK(memory.allocations == allocations);
}

TEST_CASE("Translating a large subtree leaves a tree's memory within a quarter", "[large]") {
    vc::region_tree<vec2, int, vc::box<vec2>> map;
    const vc::region_handle city = add_city(map);
    map.add(map.root(), square(-50, -40), 0);
    map.shrink_to_fit();
    const std::size_t before = map.memory_bytes();
    for (int i = 0; i < 4; ++i) map.translate(city, {500, 5});
    CHECK(map.memory_bytes() <= before + before / 4);
    CHECK(map.bounds(map.best_container({2'005, 25})).lower == vec2{2'000, 20});
}

TEST_CASE("After reserve, adding agents allocates nothing") {
    support::counting_resource memory;
    vc::region_tracker<vec2, int> tracker({.memory = &memory});
    tracker.add({0, 0});
    CHECK(tracker.reserve(vc::count_limit + 1) == vc::errc::limit_reached);
    CHECK(tracker.reserve(500));
    const std::size_t allocations = memory.allocations;
    while (tracker.size() < 500) tracker.add({0, 0});
    CHECK(memory.allocations == allocations);
}

TEST_CASE("The update after a shift of the origin takes no room for those whom it leaves as they were") {
    vc::region_tree<vec2, int, vc::box<vec2>> map;
    map.add(map.root(), square(0, 1'000), 0);
    vc::region_tracker<vec2, int> tracker;
    for (int i = 0; i < 2'000; ++i) tracker.add(ground_place<vec2>(1 + i % 50, 1 + i / 50));
    tracker.update(map);
    tracker.update(map);
    const std::size_t before = tracker.memory_bytes();
    map.shift_origin({300, 0}).value();
    tracker.shift_origin({300, 0}).value();
    CHECK(tracker.update(map).empty());
    CHECK(tracker.memory_bytes() <= before + before / 8);
}

TEST_CASE("A herd of regions that passes through many parents takes the memory of one") {
    vc::region_tree<vec2, int, vc::box<vec2>> map;
    std::vector<vc::region_handle> pastures;
    std::vector<vc::region_handle> herd;
    for (int i = 0; i < 20; ++i) pastures.push_back(*map.add(map.root(), square(0, 99), 0));
    for (int i = 0; i < 500; ++i) {
        const vec2 corner = ground_place<vec2>(i % 25, i / 25);
        herd.push_back(*map.add(map.root(), vc::box{corner, corner + 1.0F}, 0));
    }
    std::vector<std::size_t> bytes;
    for (const vc::region_handle pasture : pastures) {
        for (const vc::region_handle each : herd) map.reparent(each, pasture).value();
        herd.pop_back();  // One stays behind.
        bytes.push_back(map.memory_bytes());
    }
    CHECK(bytes.back() <= bytes[2] + bytes[2] / 10);
}
