// A translation changes where a region is, and never what it is.
#include <vicinity/snapshot.hpp>

#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace translate_tests {

template <class Map>
std::vector<std::byte> saved(const Map& map) {
    std::vector<std::byte> bytes;
    vc::save(map, bytes);
    return bytes;
}

template <class S>
S last_digit_of(S number) {
    return std::nextafter(std::abs(number), vc::unlimited<S>) - std::abs(number);
}

TEMPLATE_TEST_CASE("A ship that sails for an hour keeps its length, with its cabin where it was", "", vec2, dvec2) {
    using scalar = vc::scalar_of<TestType>;
    vc::region_tree<TestType, int> map;
    const vc::region_handle ship = *map.add(map.root(), vc::box{TestType(0, 0), TestType(20, 6)}, 0);
    const vc::region_handle cabin = *map.add(ship, vc::polygon<TestType>{{3, 1}, {7, 1}, {7, 5}, {3, 5}}, 0);
    const TestType step(0.0503, 0);
    map.translate(ship, step * scalar{1'024});
    const vc::region_handle mast = *map.add(ship, vc::sphere{map.bounds(ship).lower + TestType(10, 3), 1}, 0);
    constexpr int frames = 60 * 60 * 60;
    for (int frame = 1'024; frame < frames; ++frame) map.translate(ship, step).value();

    const scalar stern = map.bounds(ship).lower.x;
    const scalar rounding = last_digit_of(stern);
    CHECK(std::abs(stern - step.x * frames) <= rounding);
    CHECK(std::abs(map.bounds(ship).upper.x - stern - 20) <= rounding);
    CHECK(std::abs(map.bounds(cabin).lower.x - stern - 3) <= rounding);
    CHECK(std::abs(map.bounds(cabin).upper.x - stern - 7) <= rounding);
    CHECK(std::abs(map.shape(mast).template get_if<vc::sphere<TestType>>()->center.x - stern - 10) <= rounding);
}

TEST_CASE("Every kind of shape comes back whole from far away, through a save too") {
    const vc::polygon<vec2> sliver{{0, 0}, {0.05F, 0}, {0, 0.05F}};
    const vc::any_shape<vec3> shape = GENERATE_REF(
        as<vc::any_shape<vec3>>{}, vc::box{vec3{0}, vec3{0.05F}}, vc::sphere{vec3{0.01F}, 0.05F},
        vc::capsule<vec3>{vec3{0}, vec3{0.05F}, 0.01F}, vc::oriented_box<vec3>{vec3{0.01F}, vec3{0.05F}},
        vc::ellipsoid<vec3>{vec3{0.01F}, vec3{0.05F}}, vc::convex<vec3>{{{0.3F, 0, 0}, 0.01F}, {{-0.7F, 0, 0}, 0.01F}},
        vc::prism<vec3>(sliver, {.bottom = 0, .top = 0.05F}));
    vc::region_tree<vec3, int> map;
    const vc::region_handle region = *map.add(map.root(), shape, 0);
    REQUIRE(map.translate(region, vec3{1e6F}));
    REQUIRE(vc::load(map, saved(map)));
    REQUIRE(map.translate(region, vec3{-1e6F}));
    CHECK(vc::digest(std::tie(map.shape(region))) == vc::digest(std::tie(shape)));
}

TEST_CASE("A region that was given far out takes fine steps once it is near the origin") {
    vc::region_tree<vec2, int> map;
    const vc::region_handle door = *map.add(map.root(), square(1e6F, 1e6F + 1), 0);
    map.translate(door, vec2{-1e6F});
    map.translate(door, {0.01F, 0});
    CHECK(map.bounds(door).lower.x == 0.01F);
}

TEST_CASE("A reshaped region moves on from its new shape") {
    vc::region_tree<vec2, int> map;
    const vc::region_handle raft = *map.add(map.root(), square(0, 1), 0);
    map.translate(raft, vec2{10});
    map.reshape(raft, square(0, 2));
    map.translate(raft, vec2{1});
    CHECK(map.bounds(raft).lower.x == 1);
    CHECK(map.bounds(raft).upper.x == 3);
}

TEST_CASE("A translation that would take any part of a shape out of range is refused, and the save still loads") {
    constexpr float end = vc::coordinate_limit<float>;
    const vc::any_shape<vec2> shape = GENERATE_COPY(
        as<vc::any_shape<vec2>>{}, square(0, end), vc::sphere{vec2{0}, end}, vc::capsule<vec2>{vec2{0}, vec2{end}, end},
        vc::polygon<vec2>{{0, 0}, {end, 0}, {0, 1}}, vc::convex<vec2>{{{1e9F, 1e9F}, 0}}, vc::sphere{vec2{0}, 1.0F});
    vc::region_tree<vec2, int> map;
    const vc::region_handle top = *map.add(map.root(), vc::universe{}, 0);
    const vc::region_handle sibling = *map.add(top, square(-1e17F, 0), 0);
    REQUIRE(map.add(top, shape, 0));
    map.translate(sibling, vec2{-1e17F}).value();

    vc::errc error = vc::errc::ok;
    for (int i = 0; i < 3 && error == vc::errc::ok; ++i) {
        const std::vector<std::byte> before = saved(map);
        const float corner = map.shape(sibling).bounds().upper.x;
        error = map.translate(top, {0.55F * end, 0}).error();
        if (error != vc::errc::ok) {
            CHECK(saved(map) == before);
            CHECK(map.shape(sibling).bounds().upper.x == corner);
        }
        CHECK(vc::load(map, saved(map)).error() == vc::errc::ok);
    }
    CHECK(error == vc::errc::out_of_range);
}

TEST_CASE("No translation rounds a convex shape to nothing") {
    vc::region_tree<dvec2, int> map;
    const vc::region_handle wall =
        *map.add(map.root(), vc::convex<dvec2>{{{0.1, 0.7}, 1e-3}, {{-0.3, -2.1}, 0}, {{1, 0}, 1}, {{-1, 0}, 1}}, 0);
    for (double far_away = 1; far_away < 1e100; far_away *= 7) {
        map.translate(wall, {far_away, -far_away / 7});
        INFO(far_away);
        REQUIRE(vc::load(map, saved(map)).error() == vc::errc::ok);
    }
}

}  // namespace translate_tests
