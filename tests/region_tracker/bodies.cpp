// Agents with a radius, and agents that start from a region.
#include "region_tracker/traveler.hpp"
#include "support/catch.hpp"
#include "support/vectors.hpp"

TEST_CASE_METHOD(traveler, "Under the policy all, a body is in what it touches, and an exact touch counts") {
    use({vc::overlap_policy::all});
    zone("plate", square(0, 10));
    tracker.set_radius(agent, 5);
    CHECK(jump(-4, -4).empty());
    CHECK(jump(-3, -4) == "+plate");
    tracker.set_radius(agent, 4.9F);
    CHECK(tick() == "-plate");
    CHECK(tracker.events()[0].cause == vc::cause::edited);
    CHECK(tracker.radius(agent) == 4.9F);
    zone("late", square(-7, -6));
    CHECK(tick() == "+late");
}

TEST_CASE_METHOD(traveler, "Under the other policies a body goes by its center") {
    zone("plate", square(0, 10));
    for (const auto policy : {vc::overlap_policy::stay, vc::overlap_policy::first}) {
        use({policy});
        tracker.set_radius(agent, 5);
        CHECK(jump(-1, 5).empty());
        CHECK(sweep(19, 5) == "+plate5-plate55");
    }
}

TEST_CASE_METHOD(traveler, "A fast body sets off a trigger that its center misses") {
    use({vc::overlap_policy::all});
    tracker.set_radius(agent, 5);
    const auto pass = [&](const auto& shape) {
        map.clear();
        zone("T", shape);
        jump(-50, 0);
        return sweep(50, 0);
    };
    CHECK(pass(vc::box{vec2{0, 3}, vec2{0, 20}}) == "+T46-T54");
    CHECK(pass(vc::sphere{vec2{0, 12}, 8.0F}) == "+T45-T55");
    CHECK(pass(vc::capsule{vec2{-10, 4}, vec2{10, 4}, 0.0F}) == "+T37-T63");
    CHECK(pass(vc::polygon<vec2>{{-20, 3}, {0, 30}, {20, 3}, {0, 40}}).starts_with("+T26-T34+T66-T74"));
    CHECK(pass(vc::box{vec2{0, 5}, vec2{10, 20}}) == "+T50-T60");
    CHECK(pass(vc::box{vec2{0, 5.01F}, vec2{10, 20}}).empty());
}

TEST_CASE_METHOD(traveler, "Each sweep has the radius of its time, and a margin adds to it") {
    use({vc::overlap_policy::all, 10});
    zone("wire", vc::box{vec2{0, -9}, vec2{0, 9}});
    jump(-50, 0);
    tracker.set_radius(agent, 5);
    tracker.sweep(agent, {50, 0});
    tracker.set_radius(agent, 20);
    CHECK(sweep(-50, 0) == "+wire45-wire65+wire30-wire80");
}

TEST_CASE("A body meets a shape of the user's own, alone and as a footprint") {
    struct disc : vc::sphere<vc::ground_point<float>> {};
    struct ball : vc::sphere<vec3> {};
    vc::region_tree<vec3, int, vc::any_shape<vec3, ball, vc::prism<vec3, disc>>> map;
    map.add(map.root(), ball{{vec3{-20, 0, 12}, 8}}, 1);
    map.add(map.root(), vc::prism<vec3, disc>(disc{{{20, 12}, 8}}), 2);
    vc::region_tracker<vec3, int> tracker({vc::overlap_policy::all});
    tracker.sweep(*tracker.add({-50, 0, 0}, {.radius = 5}), {50, 0, 0});
    std::vector<long> percentages;
    for (const auto& event : tracker.update(map)) percentages.push_back(std::lround(100 * event.fraction));
    CHECK(percentages == std::vector<long>{25, 35, 65, 75});
}

TEST_CASE_METHOD(traveler, "A bad radius is refused by name, and changes nothing") {
    CHECK(tracker.add({0, 0}, {.radius = -1}) == vc::errc::negative_distance);
    CHECK(tracker.add({0, 0}, {.radius = double{not_a_number}}) == vc::errc::not_finite);
    CHECK(tracker.add({0, 0}, {.radius = 1e300}) == vc::errc::out_of_range);
    CHECK(tracker.set_radius(agent, infinite) == vc::errc::not_finite);
    CHECK(tracker.set_radius(agent, -1) == vc::errc::negative_distance);
    CHECK(tracker.set_radius({}, 1) == vc::errc::stale_handle);
    CHECK(tracker.size() == 1);
    CHECK(tracker.radius(agent) == 0);

    use({vc::overlap_policy::all, vc::unlimited<float>});
    zone("far", square(1e17F, 2e17F));
    tracker.set_radius(agent, vc::unlimited<float>);
    CHECK(sweep(0, 0) == "+far0");
}

TEST_CASE_METHOD(traveler, "An agent starts from any region, when it is added or later") {
    zone("north", vc::universe{});
    const vc::region_handle south = zone("south", vc::universe{});
    const vc::region_handle inn = zone("inn", square(0, 10), south);
    CHECK(tick() == "+north");
    tracker.start_from(agent, south, {5, 5});
    CHECK(tick() == "-north+south+inn");
    CHECK(tracker.events()[0].cause == vc::cause::transferred);
    CHECK(jump(50, 50) == "-inn");
    CHECK(tracker.coordinate_system(agent) == map.root());

    tracker.add({50, 50}, {.start = inn});
    CHECK(tick() == "+south");
    tracker.start_from(agent, south, {5, 5});
    tracker.transfer(agent, south, {5, 5});
    CHECK(tick() == "-south+north");

    CHECK(tracker.start_from(agent, {}, {0, 0}) == vc::errc::stale_handle);
    map.remove(inn);
    tracker.start_from(agent, inn, {5, 5});
    CHECK(tick() == "-north");
    CHECK(!tracker.coordinate_system(agent));
}

TEST_CASE_METHOD(traveler, "Events stay balanced when the tracker or the tree is cleared") {
    zone("B", square(2, 8), zone("A", square(0, 10)));
    jump(5, 5);
    map.clear();
    CHECK(tick() == "-B-A");
    CHECK(map.empty());
    zone("C", square(0, 10));
    tick();
    tracker.clear();
    tracker.shrink_to_fit();
    CHECK(tracker.empty());
    CHECK(!tracker.contains(agent));
    CHECK(tracker.events()[0].value == "C");
    CHECK(tick() == "-C");
}
