// The recipe for a ship in docs/regions.md, over a whole voyage.
#include <vicinity/octree.hpp>
#include <vicinity/region_tracker.hpp>

#include <glm/gtc/quaternion.hpp>

#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace ship_tests {

struct voyage {
    vc::region_tree<vec3, std::string> chart;
    vc::region_handle harbor = *chart.add(chart.root(), vc::box{vec3{0, -9, -90}, vec3{90, 9, 90}}, "harbor");
    vc::region_handle town = *chart.add(chart.root(), vc::box{vec3{-90, 0, -90}, vec3{0, 9, 90}}, "town");
    vc::region_handle pier = *chart.add(town, vc::box{vec3{0, 0, -1}, vec3{18, 3, 1}}, "pier");
    vc::region_handle hull = *chart.add(harbor, vc::universe{}, "hull");
    vc::region_handle aboard = *chart.add(hull, vc::universe{}, "aboard", {.coordinate_system = true});
    vc::region_handle deck = *chart.add(aboard, vc::box{vec3{-11, -4, -4}, vec3{11, 4, 4}}, "deck");
    vc::region_tracker<vec3, std::string> people{{.policy = vc::overlap_policy::all}};
    vc::agent_handle sailor = *people.add({10, 1, 0});

    /// Moored along the end of the pier, with its bow toward -z.
    voyage() { sail({20, 0, 0}, 90); }

    void sail(vec3 position, float heading) {
        const auto turn = vc::rotation<vec3>::from_quaternion(glm::angleAxis(glm::radians(heading), vec3{0, 1, 0}));
        chart.reshape(hull, vc::oriented_box{position, vec3{10, 3, 3}, turn}).value();
        chart.set_pose(aboard, {position, turn}).value();
        vc::region_handle water = chart.best_container(position, chart.parent(hull));
        while (chart.value(water) == "hull") water = chart.parent(water);
        chart.reparent(hull, water).value();
    }

    std::string tick() {
        std::string log;
        for (const auto& event : people.update(chart)) {
            const bool is_enter = event.kind == vc::transition::enter;
            log += (is_enter ? "+" : "-") + event.value;
            if (!people.contains(event.agent)) continue;
            const vc::region_handle from = people.coordinate_system(event.agent);
            const bool boards = event.region == hull && is_enter && from != aboard;
            const bool lands = event.region == deck && !is_enter && from == aboard;
            if (!boards && !lands) continue;
            const vc::region_handle to = boards ? aboard : chart.root();
            people.transfer(event.agent, to, *chart.convert(people.position(event.agent), from, to));
        }
        return log;
    }

    void board() {
        REQUIRE(tick() == "+harbor+pier");
        people.move(sailor, {17.5F, 1, 0});
        REQUIRE(tick() == "+hull");
        REQUIRE(tick() == "-pier+aboard+deck");
    }
};

TEST_CASE_METHOD(voyage, "A ship is boarded from a pier, turns, and sets its passenger down where it then is") {
    board();
    CHECK(people.position(sailor) == vec3{0, 1, -2.5F});
    sail({500, 0, 0}, 180);
    CHECK(tick() == "-harbor");
    CHECK(people.position(sailor) == vec3{0, 1, -2.5F});
    people.move(sailor, {12, 1, 0});
    CHECK(tick() == "-deck");
    CHECK(tick() == "-aboard-hull");
    CHECK(people.position(sailor) == vec3{488, 1, 0});
}

TEST_CASE_METHOD(voyage, "A passenger who shoots to port hits the shore") {
    vc::octree<vec3, int> shore;
    shore.insert(vc::box{vec3{-12, 0, -1}, vec3{-10, 8, 1}}, 0);
    board();
    const vc::ray shot{*chart.convert(people.position(sailor), aboard, chart.root()),
                       *chart.convert_direction({0, 0, -1}, aboard, chart.root())};
    const auto hit = shore.cast_first(shot);
    REQUIRE(hit);
    CHECK(hit->distance == 27.5F);
}

TEST_CASE_METHOD(voyage, "A shift of the origin takes the ship along, and its passenger notices nothing") {
    board();
    chart.shift_origin(vec3{64, 0, 0}).value();
    people.shift_origin(vec3{64, 0, 0}).value();
    CHECK(tick().empty());
    CHECK(*chart.convert(people.position(sailor), aboard, chart.root()) == vec3{17.5F - 64, 1, 0});
}

}  // namespace ship_tests
