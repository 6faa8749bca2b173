// The recipe for a ship in docs/regions.md, over a whole voyage.
#include "region_tracker/traveler.hpp"
#include "support/catch.hpp"

TEST_CASE_METHOD(traveler, "A ship takes its passengers out of one harbor and into another") {
    const vc::region_handle sea = zone("sea", square(-999, 999));
    zone("home", square(-50, 50), sea);
    zone("abroad", vc::box{vec2{450, -50}, vec2{550, 50}}, sea);
    const vc::region_handle hull = zone("hull", square(-5, 5), map.best_container({0, 0}));
    const vc::region_handle aboard = *map.add(hull, vc::universe{}, "aboard", {.coordinate_system = true});
    const vc::region_handle deck = zone("deck", square(-6, 6), aboard);
    vec2 ship{0, 0};

    const auto sail = [&](vec2 offset) {
        ship += offset;
        map.translate(hull, offset);
        vc::region_handle water = map.best_container(ship, map.parent(hull));
        while (map.value(water) == "hull") water = map.parent(water);
        map.reparent(hull, water).value();
    };
    const auto board_and_leave = [&] {
        for (const auto& event : tracker.events()) {
            const bool is_aboard = tracker.is_in(event.agent, aboard);
            if (event.region == hull && event.kind == vc::transition::enter && !is_aboard) {
                tracker.transfer(event.agent, aboard, tracker.position(event.agent) - ship);
            } else if (event.region == deck && event.kind == vc::transition::leave && is_aboard) {
                tracker.start_from(event.agent, map.parent(hull), tracker.position(event.agent) + ship);
            }
        }
        return tick();
    };

    CHECK(jump(20, 0) == "+sea+home");
    CHECK(jump(4, 0) == "+hull");
    CHECK(board_and_leave() == "+aboard+deck");
    sail({200, 0});
    CHECK(tick() == "-home");
    CHECK(board_and_leave().empty());
    CHECK(tracker.position(agent) == vec2{4, 0});
    sail({300, 0});
    CHECK(tick() == "+abroad");
    CHECK(board_and_leave().empty());
    CHECK(jump(7, 0) == "-deck");
    CHECK(board_and_leave() == "-aboard-hull");
    CHECK(tracker.position(agent) == vec2{507, 0});
    CHECK(map.value(tracker.region(agent)) == "abroad");
}
