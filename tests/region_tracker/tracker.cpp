#include "region_tracker/traveler.hpp"
#include "support/catch.hpp"

TEST_CASE_METHOD(traveler, "Events follow the whole path: leaves from the inside out, enters from the outside in") {
    zone("H", square(20, 25), zone("V", square(10, 40), zone("K", square(0, 100))));
    CHECK(jump(5, 5) == "+K");
    CHECK(jump(22, 22) == "+V+H");
    CHECK(jump(15, 15) == "-H");
    CHECK(jump(200, 0) == "-V-K");
    CHECK(jump(22, 22) == "+K+V+H");
    tracker.remove(agent);
    CHECK(tick() == "-H-V-K");
    CHECK(tick().empty());
}

TEST_CASE_METHOD(traveler, "A tag that passes to a new agent gets the old one's leaves first") {
    zone("V", square(10, 40), zone("K", square(0, 100)));
    const vc::agent_handle old_agent = *tracker.add({20, 20}, {.tag = 7});
    tracker.remove(agent);
    tick();
    const vc::agent_handle new_agent = *tracker.add({30, 30}, {.tag = 7});
    tracker.remove(old_agent);
    REQUIRE(new_agent < old_agent);
    CHECK(tick() == "-V-K+K+V");
    CHECK(tracker.events(old_agent).size() == 2);
    CHECK(tracker.events(old_agent).data() == tracker.events().data());
    CHECK(tracker.events(new_agent).size() == 2);
    CHECK(tracker.events(new_agent)[0].kind == vc::transition::enter);
    CHECK(tracker.events(agent).empty());
}

TEST_CASE_METHOD(traveler, "A value that passes to a new region leaves before it enters") {
    for (const auto policy : {vc::overlap_policy::stay, vc::overlap_policy::first, vc::overlap_policy::all}) {
        use({policy});
        map = named_map();
        const vc::region_handle old_zone = zone("A", square(0, 10));
        jump(5, 5);
        const vc::region_handle new_zone = zone("A", square(0, 10));
        map.remove(old_zone);
        CHECK(tick() == "-A+A");
        map.remove(new_zone);
        zone("A", square(0, 10));
        CHECK(sweep(15, 5) == "-A0+A0-A50");
    }
}

TEST_CASE_METHOD(traveler, "Removing a zone yields one leave, with its value and its cause") {
    const vc::region_handle inner = zone("inner", square(10, 20), zone("outer", square(0, 100)));
    jump(15, 15);
    map.remove(inner);
    CHECK(tick() == "-inner");
    CHECK(tracker.events()[0].cause == vc::cause::removed);
    CHECK(tracker.events()[0].region == inner);
    zone("new", square(0, 50), tracker.region(agent));
    CHECK(tick() == "+new");
    CHECK(tracker.events()[0].cause == vc::cause::added);
}

TEST_CASE_METHOD(traveler, "Jumps are a net change, and crossing a wide parent's gaps is none for the parent") {
    const vc::region_handle a = zone("A", square(0, 10));
    jump(5, 5);
    for (const float at : {50.0F, 5.0F}) tracker.move(agent, vec2{at});
    CHECK(jump(60, 60) == "-A");
    map.reshape(a, square(-100, 100));
    for (int x = -90; x < 90; x += 3) zone("tuft", vc::box{vec2(x, 2), vec2(x + 1, 3)}, a);
    std::string log;
    for (int x = -90; x <= 90; ++x) log += jump(static_cast<float>(x), 1);
    CHECK(log == "+A");
}

TEST_CASE("A leave comes before the next enter, whichever zone was added first") {
    for (const bool is_a_first : {true, false}) {
        traveler both;
        if (is_a_first) both.zone("A", square(0, 10));
        both.zone("B", vc::box{vec2{11, 0}, vec2{20, 10}});
        if (!is_a_first) both.zone("A", square(0, 10));
        both.jump(5, 5);
        CHECK(both.jump(15, 5) == "-A+B");
        CHECK(both.jump(5, 5) == "-B+A");
    }
}

TEST_CASE_METHOD(traveler, "Handlers may remove a zone or teleport the agent") {
    const vc::region_handle b = zone("B", square(2, 8), zone("A", square(0, 10)));
    tracker.move(agent, {5, 5});
    const std::span<const tracker_type::event> events = tracker.update(map);
    map.remove(b);
    CHECK(events[1].value == "B");
    CHECK(tick() == "-B");
    CHECK(jump(99, 99) == "-A");
}

TEST_CASE_METHOD(traveler, "A swept move cannot skip a thin trigger, and a jump can") {
    zone("wall", vc::box{vec2{1, 0}, vec2{2, 20}});
    jump(7, 4);
    CHECK(jump(-4, 4).empty());
    jump(7, 4);
    CHECK(sweep(-4, 4) == "+wall45-wall55");
    zone("wire", vc::box{vec2{-2, 0}, vec2{-2, 20}});
    tracker.sweep(agent, {6, 4});
    CHECK(sweep(1.5F, 4) == "+wire20-wire20+wall50-wall60+wall89");
}

TEST_CASE_METHOD(traveler, "A sweep crosses each arm of a polygon, and lingers by the margin") {
    use({.margin = 1});
    zone("U", vc::polygon<vec2>{{10, 0}, {60, 0}, {60, 30}, {50, 30}, {50, 5}, {20, 5}, {20, 30}, {10, 30}});
    jump(0, 20);
    CHECK(sweep(100, 20) == "+U10-U21+U50-U61");
    tracker.sweep(agent, {100, 10});
    zone("late", vc::box{vec2{99, 14}, vec2{101, 16}});
    CHECK(tick() == "+late40-late70");
}

TEST_CASE_METHOD(traveler, "The three policies differ where siblings overlap") {
    zone("A", square(0, 10));
    zone("B", square(5, 15));
    const auto walk = [&](vc::overlap_policy policy) {
        use({policy});
        jump(12, 12);
        return jump(7, 7);
    };
    CHECK(walk(vc::overlap_policy::stay).empty());
    CHECK(walk(vc::overlap_policy::first) == "-B+A");
    CHECK(walk(vc::overlap_policy::all) == "+A");
}

TEST_CASE_METHOD(traveler, "A margin stops flicker on a border") {
    use({.margin = 5});
    zone("Z", vc::sphere{vec2{0}, 50.0F});
    std::string log;
    for (const float x : {49.9F, 50.1F, 49.9F, 54.9F, 55.1F, 52.0F}) log += jump(x, 0) + "|";
    CHECK(log == "+Z||||-Z||");
}

TEST_CASE_METHOD(traveler, "An agent whose coordinate system is removed has no region until it is transferred") {
    const vc::region_handle crypt =
        *map.add(zone("city", square(0, 100)), square(500, 600), "crypt", {.coordinate_system = true});
    jump(5, 5);
    tracker.transfer(agent, crypt, {550, 550});
    CHECK(tick() == "+crypt");
    CHECK(tracker.events()[0].cause == vc::cause::transferred);
    map.remove(crypt);
    CHECK(tick() == "-crypt-city");
    CHECK(jump(551, 550) == "");
    CHECK_FALSE(tracker.region(agent));
    CHECK_FALSE(tracker.coordinate_system(agent));
    tracker.transfer(agent, map.root(), {5, 5});
    CHECK(tick() == "+city");
}

TEST_CASE_METHOD(traveler, "A tracker notices a different tree, even one with the same handles") {
    zone("old", square(0, 10));
    jump(5, 5);
    const named_map same = map;
    CHECK(tracker.update(same).empty());
    map = named_map();
    zone("new", square(0, 10));
    CHECK(tick() == "-old+new");
}

TEST_CASE_METHOD(traveler, "The tracker refuses bad input by name") {
    CHECK(tracker.add({infinite, 0}).error() == vc::errc::not_finite);
    CHECK(tracker.add({0, 0}, {.system = vc::region_handle{}}).error() == vc::errc::stale_handle);
    CHECK(tracker.sweep(agent, {2e18F, 0}).error() == vc::errc::out_of_range);
    CHECK(tracker.move(agent, {not_a_number, 0}).error() == vc::errc::not_finite);
    CHECK(tracker.move({}, {0, 0}).error() == vc::errc::stale_handle);
    CHECK(tracker.size() == 1);
    CHECK(tracker.position(agent).x == -900);
    CHECK(support::is_misuse("negative", [] { return tracker_type({.margin = -1}); }));
}

// Quadratic work would time out.
TEST_CASE("A sweep into 100,000 nested regions, or out of as many siblings, takes near-linear time", "[large]") {
    for (const vc::overlap_policy policy : {vc::overlap_policy::first, vc::overlap_policy::all}) {
        vc::region_tree<vec2, int, vc::box<vec2>> map;
        vc::region_handle last = map.root();
        for (int i = 0; i < 100'000; ++i) {
            last = *map.add(policy == vc::overlap_policy::all ? map.root() : last, square(0, 1), i);
        }
        vc::region_tracker<vec2, int> tracker({policy});
        tracker.sweep(*tracker.add({-1, 0}), {2, 1});
        CHECK(tracker.update(map).size() == 200'000);
    }
}

TEST_CASE("An edit to every region of a chain 100,000 deep takes near-linear time to follow", "[large]") {
    vc::region_tree<vec2, int, vc::box<vec2>> map;
    std::vector<vc::region_handle> chain{map.root()};
    for (int i = 0; i < 100'000; ++i) chain.push_back(*map.add(chain.back(), square(0, 1), i));
    vc::region_tracker<vec2, int> tracker;
    tracker.add({0, 0});
    CHECK(tracker.update(map).size() == 100'000);
    for (std::size_t i = 1; i < chain.size(); ++i) map.set_value(chain[i], -1);
    CHECK(tracker.update(map).empty());
    map.remove(chain[1]);
    const auto leaves = tracker.update(map);
    CHECK(std::count_if(leaves.begin(), leaves.end(), [](const auto& each) { return each.value == -1; }) == 100'000);
}

TEST_CASE("A door that moves in each of 30,000 copies of a dungeon concerns only the agents there", "[large]") {
    vc::region_tree<vec2, int, vc::box<vec2>> map;
    vc::region_tracker<vec2, int> tracker;
    std::vector<vc::region_handle> doors;
    std::vector<vc::agent_handle> visitors;
    for (int i = 0; i < 30'000; ++i) {
        const vc::region_handle dungeon = *map.add(map.root(), square(0, 100), i, {.coordinate_system = true});
        doors.push_back(*map.add(dungeon, square(10, 12), i));
        tracker.add(vec2{i % 3 == 0 ? 13.0F : 50.0F}, {.system = dungeon});
        visitors.push_back(*tracker.add({0, 0}));
    }
    for (const vc::agent_handle each : visitors) tracker.remove(each);
    tracker.update(map);
    for (const vc::region_handle door : doors) map.translate(door, vec2{2});
    CHECK(tracker.update(map).size() == 10'000);
}

TEST_CASE("Agents well inside a region, or away from one that moves, are not tested again") {
    struct counted : vc::sphere<vec2> {
        int* questions;
        [[nodiscard]] bool contains(const vec2& p) const { return ++*questions != 0 && vc::sphere<vec2>::contains(p); }
    };
    int questions = 0;
    vc::region_tree<vec2, int, counted> map;
    const vc::region_handle sea = *map.add(map.root(), counted{{vec2{0}, 9'000}, &questions}, 1);
    const vc::region_handle ship = *map.add(sea, counted{{vec2{-50, 0}, 3}, &questions}, 2);
    vc::region_tracker<vec2, int> tracker;
    std::vector<vc::agent_handle> agents;
    for (int i = 0; i < 1'000; ++i) agents.push_back(*tracker.add(vec2(i % 40 * 20, i / 40 * 20)));
    tracker.update(map);
    questions = 0;
    tracker.move_all(agents, agents, [&](vc::agent_handle each) { return tracker.position(each) + 1.0F; });
    CHECK(tracker.update(map).empty());
    CHECK(questions == 0);
    std::size_t events = 0;
    for (int frame = 0; frame < 100; ++frame) {
        map.translate(ship, {1, 0});
        events += tracker.update(map).size();
    }
    CHECK(events == 6);
    CHECK(questions < 100);
}
