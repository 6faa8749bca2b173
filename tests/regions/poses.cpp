// Where a coordinate system lies in the one above it.
#include <vicinity/snapshot.hpp>

#include <numbers>

#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace pose_tests {

/// A boat lies on the deck of a ship, and a dungeon is nowhere.
struct fleet {
    vc::region_tree<vec2, int> map;
    vc::region_handle hull = *map.add(map.root(), square(90, 110), 0);
    vc::region_handle ship = *map.add(hull, vc::universe{}, 0, {.coordinate_system = true});
    vc::region_handle deck = *map.add(ship, square(-10, 10), 0);
    vc::region_handle boat = *map.add(deck, vc::universe{}, 0, {.coordinate_system = true});
    vc::region_handle dungeon = *map.add(map.root(), vc::universe{}, 0, {.coordinate_system = true});

    fleet() {
        map.set_pose(ship, {{100, 100}, vc::rotation<vec2>::from_angle(std::numbers::pi / 2)}).value();
        map.set_pose(boat, {.position = {5, 0}}).value();
    }
};

TEST_CASE_METHOD(fleet, "A point is converted up and down through each pose, and a direction is only turned") {
    CHECK(*map.convert({1, 0}, boat, map.root()) == vec2{100, 106});
    CHECK(*map.convert({100, 106}, hull, boat) == vec2{1, 0});
    CHECK(*map.convert({1, 0}, boat, deck) == vec2{6, 0});
    CHECK(*map.convert_direction({1, 0}, boat, map.root()) == vec2{0, 1});
    CHECK(*map.convert({1, 2}, dungeon, dungeon) == vec2{1, 2});
}

TEST_CASE_METHOD(fleet, "Two systems of one ship agree exactly, however far out it is") {
    map.set_pose(ship, {{1e15F, 1e15F}, vc::rotation<vec2>::from_angle(1)}).value();
    CHECK(*map.convert({0.125F, 0}, boat, ship) == vec2{5.125F, 0});
}

TEST_CASE_METHOD(fleet, "No search goes through a pose") {
    CHECK(map.best_container({100, 100}) == hull);
}

TEST_CASE_METHOD(fleet, "A translation moves the poses in its coordinates, and no others") {
    map.translate(hull, {7, 0}).value();
    CHECK(map.pose(ship).value().position == vec2{107, 100});
    CHECK(map.pose(boat).value().position == vec2{5, 0});
    map.translate(ship, {1, 0}).value();
    CHECK(map.pose(ship).value().position == vec2{107, 100});
    CHECK(map.pose(boat).value().position == vec2{6, 0});
}

TEST_CASE_METHOD(fleet, "Bad poses and conversions are refused by name, and change nothing") {
    const std::uint64_t before = vc::digest(map);
    CHECK(map.set_pose(hull, {}).error() == vc::errc::not_a_system);
    CHECK(map.clear_pose(hull).error() == vc::errc::not_a_system);
    CHECK(map.set_pose(map.root(), {}).error() == vc::errc::is_root);
    CHECK(map.set_pose({}, {}).error() == vc::errc::stale_handle);
    CHECK(map.set_pose(ship, {.position = {not_a_number, 0}}).error() == vc::errc::not_finite);
    CHECK(map.set_pose(ship, {.turn = {{vec2{1, 0}, vec2{1, 0}}}}).error() == vc::errc::invalid_shape);
    CHECK(map.convert({0, 0}, boat, dungeon).error() == vc::errc::no_pose);
    CHECK(map.convert({0, 0}, boat, {}).error() == vc::errc::stale_handle);
    CHECK(map.convert({infinite, 0}, boat, ship).error() == vc::errc::not_finite);
    CHECK(vc::digest(map) == before);

    map.set_pose(boat, {.position = {9e17F, 0}}).value();
    CHECK(map.convert({9e17F, 0}, boat, ship).error() == vc::errc::out_of_range);
    CHECK(map.translate(deck, {9e17F, 0}).error() == vc::errc::out_of_range);
}

TEST_CASE_METHOD(fleet, "A pose is saved and digested, and does not pass to the next region in its slot") {
    std::vector<std::byte> bytes;
    vc::save(map, bytes);
    const std::uint64_t with_pose = vc::digest(map);
    map.clear_pose(boat).value();
    CHECK(vc::digest(map) != with_pose);
    vc::load(map, bytes).value();
    CHECK(*map.convert({1, 0}, boat, map.root()) == vec2{100, 106});

    map.remove(boat).value();
    const vc::region_handle raft = *map.add(deck, vc::universe{}, 0, {.coordinate_system = true});
    REQUIRE(raft.index() == boat.index());
    CHECK_FALSE(map.pose(raft).has_value());
}

TEST_CASE("A conversion of integers rounds once, and is refused beyond their range") {
    using point = std::array<std::int16_t, 2>;
    vc::region_tree<point, int> map;
    const vc::region_handle ship = *map.add(map.root(), vc::universe{}, 0, {.coordinate_system = true});
    map.set_pose(ship, {{30'000, 0}, vc::rotation<point>::from_angle(std::numbers::pi / 4)}).value();
    CHECK(*map.convert({10, 0}, ship, map.root()) == point{30'007, 7});
    CHECK(map.convert({10'000, 0}, ship, map.root()).error() == vc::errc::out_of_range);
    CHECK(map.shift_origin({-3'000, 0}).error() == vc::errc::out_of_range);
}

}  // namespace pose_tests
