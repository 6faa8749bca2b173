// A new origin changes only the numbers.
#include <vicinity/snapshot.hpp>

#include "region_tracker/traveler.hpp"
#include "support/catch.hpp"
#include "support/resource.hpp"

namespace shift_tests {

struct far_traveler : traveler {
    vc::region_handle camp = zone("camp", vc::box{vec2{990, -9}, vec2{1010, 9}});
    vc::region_handle gate = zone("gate", vc::box{vec2{1020, -9}, vec2{1021, 9}});
    vc::region_handle trap = zone("trap", vc::box{vec2{500, -9}, vec2{510, 9}});
    vc::region_handle crypt = *map.add(map.root(), vc::universe{}, "crypt", {.coordinate_system = true});
    vc::region_handle tomb = zone("tomb", square(-5, 5), crypt);

    far_traveler() { REQUIRE(jump(1000, 0) == "+camp"); }

    void shift(float x) {
        map.shift_origin(vec2{x, 0}).value();
        tracker.shift_origin(vec2{x, 0}).value();
    }

    void reload() {
        std::vector<std::byte> bytes;
        vc::save(std::tie(map, tracker), bytes);
        vc::load(std::tie(map, tracker), bytes).value();
    }
};

TEST_CASE_METHOD(far_traveler, "After a shift, a sweep sets off nothing on the way between the two origins") {
    shift(1000);
    CHECK(tracker.position(agent) == vec2{0, 0});
    CHECK(sweep(1, 0).empty());
}

TEST_CASE_METHOD(far_traveler, "A pending sweep carries over a shift, with its cause") {
    tracker.sweep(agent, {1100, 0});
    shift(1000);
    CHECK(tick() == "-camp10+gate20-gate21");
    for (const auto& event : tracker.events()) CHECK(event.cause == vc::cause::moved);
}

TEST_CASE_METHOD(far_traveler, "So does that of an agent that has been removed") {
    tracker.sweep(agent, {1100, 0});
    tracker.remove(agent);
    shift(1000);
    CHECK(tick() == "-camp10+gate20-gate21");
}

TEST_CASE_METHOD(far_traveler, "A shift leaves those in another coordinate system where they are") {
    tracker.transfer(agent, tomb, {1, 0});
    shift(1000);
    if (GENERATE(false, true)) reload();
    CHECK(tick() == "-camp+crypt+tomb");
    shift(1000);
    CHECK(tick().empty());
    CHECK(tracker.position(agent) == vec2{1, 0});
}

TEST_CASE_METHOD(far_traveler, "An agent that was given a region in the root's coordinates is shifted at the update") {
    tracker.start_from(agent, trap, {505, 0});
    shift(400);
    tracker.sweep(agent, {205, 0});
    shift(100);
    if (GENERATE(false, true)) reload();
    CHECK(tick() == "-camp0+trap0-trap5");
    CHECK(tracker.position(agent) == vec2{105, 0});
}

TEST_CASE_METHOD(far_traveler, "A move after such a shift is from the new origin, even to the same numbers") {
    tracker.start_from(agent, trap, {505, 0});
    shift(500);
    tracker.move(agent, {505, 0});
    if (GENERATE(false, true)) reload();
    CHECK(tick().empty());
    CHECK(tracker.position(agent) == vec2{505, 0});
}

TEST_CASE_METHOD(far_traveler, "A shift out of range is refused, and changes nothing") {
    zone("edge", square(8e17F, 9e17F));
    tracker.sweep(agent, {9e17F, 0});
    tracker.move(agent, {0, 0});
    const std::uint64_t before = vc::digest(std::tie(map, tracker));
    CHECK(map.shift_origin({-5e17F, 0}).error() == vc::errc::out_of_range);
    CHECK(tracker.shift_origin({-5e17F, 0}).error() == vc::errc::out_of_range);
    CHECK(map.shift_origin({not_a_number, 0}).error() == vc::errc::not_finite);
    CHECK(tracker.shift_origin({not_a_number, 0}).error() == vc::errc::not_finite);
    CHECK(vc::digest(std::tie(map, tracker)) == before);
}

TEST_CASE("A shift that an agent's integers cannot hold is refused") {
    vc::region_tracker<std::array<std::int16_t, 2>, int> tracker;
    tracker.add({30'000, 0});
    CHECK(tracker.shift_origin({-3'000, 0}).error() == vc::errc::out_of_range);
}

TEST_CASE("After a thousand shifts every size is as it was given, and nothing has grown or been allocated") {
    support::counting_resource memory;
    vc::region_tree<vec2, int> map({.memory = &memory});
    vc::region_tracker<vec2, int> tracker({.memory = &memory});
    std::vector<vc::region_handle> lots;
    for (int i = 0; i < 40; ++i) {
        const vec2 corner{static_cast<float>(i) * 9, 0};
        lots.push_back(
            *map.add(map.root(), vc::polygon<vec2>{corner, corner + vec2{6.3F, 0}, corner + vec2{0, 6.3F}}, i));
        tracker.add(corner + 2.0F);
    }
    const vc::region_tree<vec2, int> given = map;
    tracker.update(map);
    std::size_t events = 0;
    const auto shift = [&](vec2 origin) {
        map.shift_origin(origin).value();
        tracker.shift_origin(origin).value();
        events += tracker.update(map).size();
    };
    shift({0, 0});
    const std::size_t allocations = memory.allocations;
    for (const float way : {1.0F, -1.0F}) {
        for (int i = 0; i < 500; ++i) shift(way * vec2{17.3F, -0.7F});
    }
    CHECK(events == 0);
    CHECK(memory.allocations == allocations);
    for (const vc::region_handle lot : lots)
        CHECK(vc::digest(std::tie(map.shape(lot))) == vc::digest(std::tie(given.shape(lot))));
}

}  // namespace shift_tests
