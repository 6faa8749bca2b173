// The audit reports only what it has shown.
#include <vicinity/region_tree.hpp>

#include <set>

#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/vectors.hpp"

namespace audit_tests {

template <class Map>
std::set<int> found_as(vc::finding_kind kind, const Map& map) {
    std::set<int> values;
    map.audit([&](const auto& found) {
        if (found.kind == kind) values.insert(map.value(found.region));
    });
    return values;
}

template <class Map>
std::set<int> losers_in(const Map& map) {
    return found_as(vc::finding_kind::never_wins, map);
}

using flat_map = vc::region_tree<vec2, int>;
using outline = vc::polygon<vec2>;

TEST_CASE("The audit lists overlaps, overhangs and children that never win, and passes shared borders") {
    flat_map map;
    const auto findings = [&] {
        std::string log;
        map.audit([&](const vc::audit_finding<vec2>& found) {
            log += std::to_string(map.value(found.region)) +
                   std::array{" overlaps ", " overhangs ", " never wins in "}[static_cast<std::size_t>(found.kind)] +
                   std::to_string(map.value(found.other)) + ". ";
        });
        return log;
    };
    const vc::region_handle land = *map.add(map.root(), square(0, 100), 1);
    map.add(land, vc::box{vec2{0, 0}, vec2{10, 20}}, 2);
    map.add(land, vc::box{vec2{10, 0}, vec2{20, 20}}, 3);
    map.add(land, outline{{30, 0}, {50, 0}, {30, 20}}, 4);
    map.add(land, outline{{50, 0}, {50, 20}, {30, 20}}, 5);
    map.add(land, vc::sphere{vec2{60}, 10.0F}, 6);
    map.add(land, vc::sphere{vec2{75}, 10.0F}, 7);
    CHECK(findings() == "");
    map.add(land, square(5, 15), 8);
    map.add(land, vc::sphere{vec2{96, 10}, 5.0F}, 9);
    map.add(land, vc::sphere{vec2{60}, 2.0F}, 10);
    map.add(land, square(200, 210), 11);
    CHECK(findings() ==
          "8 overlaps 2. 8 overlaps 3. 8 never wins in 1. 9 overhangs 1. 10 overlaps 6. 10 never wins in 1. 11 "
          "overhangs 1. 11 never wins in 1. ");
}

TEST_CASE("A child under two polygons that share a border never wins, unless there is the least gap") {
    const float gap = GENERATE(0.0F, 0.01F);
    const outline lower{{0, 0}, {90, 0}, {0, 70}};
    const outline upper{{90, 0}, {90, 70}, {0, 70}, {54 + gap, 28}};
    const outline child{{10, 10}, {80, 20}, {30, 60}};
    const std::set<int> wanted = gap == 0 ? std::set{3} : std::set<int>{};

    flat_map flat;
    int number = 0;
    for (const outline& each : {lower, upper, child}) flat.add(flat.root(), each, ++number);
    CHECK(losers_in(flat) == wanted);

    vc::region_tree<vec3, int> house;
    house.add(house.root(), vc::prism<vec3>(lower, {.up = vc::axis::z}), 1);
    house.add(house.root(), vc::prism<vec3>(upper, {.up = vc::axis::z, .bottom = 0, .top = 4}), 2);
    house.add(house.root(), vc::prism<vec3>(child, {.up = vc::axis::z, .bottom = 0, .top = 4}), 3);
    house.add(house.root(), vc::prism<vec3>(child, {.up = vc::axis::z, .bottom = 0, .top = 4.01F}), 4);
    CHECK(losers_in(house) == wanted);
}

TEST_CASE("A second copy of a shape never wins") {
    flat_map map;
    for (const int number : {1, 2}) map.add(map.root(), vc::sphere{vec2{0}, 9.0F}, number);
    for (const int number : {3, 4}) map.add(map.root(), vc::capsule<vec2>{vec2{20}, vec2{40}, 3}, number);
    CHECK(losers_in(map) == std::set{2, 4});
}

TEST_CASE("A half-space that wins only far from everything else is not said to lose") {
    flat_map map;
    map.add(map.root(), vc::convex<vec2>{{{-1, -1}, -900}}, 1);
    map.add(map.root(), vc::convex<vec2>{{{-1, -1.01F}, -1'000}}, 2);
    CHECK(losers_in(map) == std::set<int>{});
}

/// It has only what every shape must have.
struct bare_box {
    vc::box<vec2> extent;

    [[nodiscard]] bool contains(const vec2& p) const { return extent.contains(p); }
    [[nodiscard]] vc::box<vec2> bounds() const { return extent; }
};

TEST_CASE("Shapes that cannot measure do not overlap at a shared border") {
    vc::region_tree<vec2, int, bare_box> map;
    map.add(map.root(), bare_box{{{0, 0}, {9, 9}}}, 1);
    map.add(map.root(), bare_box{{{9, 0}, {20, 9}}}, 2);
    map.add(map.root(), bare_box{{{19, 0}, {30, 9}}}, 3);
    CHECK(found_as(vc::finding_kind::overlap, map) == std::set{3});
}

using level = vc::region_tree<support::map_point, int>;

/// The sectors of a game's level, by number.
std::map<int, vc::polygon<support::map_point>> read_sectors(const std::string& name) {
    std::map<int, std::vector<std::vector<support::map_point>>> rings;
    for (support::row& each : support::read_table("freedoom_sectors.tsv")) {
        std::replace(each[5].begin(), each[5].end(), ',', ' ');
        if (each[0] == name) rings[std::stoi(each[1])].push_back(support::ring_in(each[5]));
    }
    std::map<int, vc::polygon<support::map_point>> sectors;
    for (const auto& [number, own] : rings) sectors.emplace(number, own);
    return sectors;
}

int whole_points_won_by(const level& map, vc::region_handle sector) {
    const vc::box<support::map_point> bounds = map.bounds(sector);
    int count = 0;
    for (auto x = std::lround(bounds.lower[0]); x <= std::lround(bounds.upper[0]); ++x) {
        for (auto y = std::lround(bounds.lower[1]); y <= std::lround(bounds.upper[1]); ++y)
            count += map.best_container({static_cast<double>(x), static_cast<double>(y)}) == sector ? 1 : 0;
    }
    return count;
}

TEST_CASE("A real sector that wins between two others is not said to lose", "[data]") {
    const auto sectors = read_sectors("map12");
    level map;
    vc::region_handle last;
    for (const int number : {63, 122, 154}) last = *map.add(map.root(), sectors.at(number), number);
    CHECK(whole_points_won_by(map, last) == 17'374);
    CHECK(losers_in(map) == std::set<int>{});
}

TEST_CASE("In real levels no sector that is said to lose wins anywhere, and boxes hidden under them are found",
          "[data]") {
    level map;
    std::map<int, vc::region_handle> handles;
    for (const auto& [number, shape] : read_sectors(GENERATE("map12", "map28", "e4m7")))
        handles[number] = *map.add(map.root(), shape, number);
    REQUIRE(handles.size() > 100);

    // Small squares on the sectors' corners, where borders meet. Some are covered, and some reach into a wall.
    std::set<int> squares;
    for (int number = 0; number < 200; number += 5) {
        const support::map_point corner =
            vc::nearest_point(map.shape(handles.at(number)), support::map_point{1e5, 9e4});
        const vc::box<support::map_point> area{{corner[0] - 3, corner[1] - 3}, {corner[0] + 3, corner[1] + 3}};
        handles[-1 - number] = *map.add(map.root(), area, -1 - number);
        squares.insert(-1 - number);
    }
    const std::set<int> losers = losers_in(map);
    for (const int number : losers) {
        INFO(number);
        CHECK(whole_points_won_by(map, handles.at(number)) == 0);
    }
    std::set<int> hidden;
    for (const int number : squares) {
        if (whole_points_won_by(map, handles.at(number)) == 0) hidden.insert(number);
    }
    CHECK(hidden.size() > 3);
    for (const int number : hidden) {
        INFO(number);
        CHECK(losers.contains(number));
    }
}

}  // namespace audit_tests
