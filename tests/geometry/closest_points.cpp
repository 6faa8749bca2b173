#include <vicinity/geometry.hpp>

#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace closest {

TEST_CASE("The closest points of two shapes are on their surfaces") {
    const auto found =
        vc::closest_points(vc::capsule{vec3{3, 0.5F, 3}, vec3{3, 1.5F, 3}, 0.5F}, vc::sphere{vec3{3, 1, 7}, 1.0F});
    CHECK(found.distance == 2.5F);
    CHECK(found.first == vec3{3, 1, 3.5F});
    CHECK(found.second == vec3{3, 1, 6});
    CHECK(found.error == vc::errc::ok);
}

TEST_CASE("Shapes that overlap are at a distance of zero, with one point that is in both") {
    const vc::oriented_box plank{vec2{0, 0}, vec2{9, 1}, vc::rotation<vec2>::from_angle(0.5)};
    const vc::triangle sail{vec2{-1, -5}, vec2{4, -5}, vec2{1, 9}};
    const auto found = vc::closest_points(plank, sail);
    CHECK(found.distance == 0);
    CHECK(found.first == found.second);
    CHECK(vc::distance_to(plank, found.first) < 1e-5F);
    CHECK(vc::distance_to(sail, found.first) < 1e-5F);
}

TEMPLATE_TEST_CASE("A whole distance from a slanted face or edge is exact", "", vec3, dvec3, glm::ivec3) {
    using point = TestType;
    const vc::triangle slope{point{0, 0, 0}, point{40, -30, 0}, point{0, 0, 50}};  // In the plane 3x + 4y = 0.
    for (int k = 1; k < 20; ++k) {
        CAPTURE(k);
        const point above{8 + 3 * k, -6 + 4 * k, k};
        CHECK(vc::closest_points(above, slope).distance == static_cast<vc::scalar_of<point>>(5 * k));
        CHECK(vc::closest_points(slope, vc::sphere<point>{above, static_cast<vc::scalar_of<point>>(5 * k)}).distance ==
              0);
        CHECK(vc::closest_points(vc::capsule<point>{slope.a, slope.b, 1}, point{above.x, above.y, 0}).distance ==
              static_cast<vc::scalar_of<point>>(5 * k - 1));
    }
}

TEST_CASE("Degenerate shapes have the distances of what they collapse to") {
    const dvec3 p{1, 2, 3};
    CHECK(vc::closest_points(vc::capsule{p, p, 1.0}, dvec3{1, 2, 7}).distance == 3);
    CHECK(vc::closest_points(vc::triangle{p, p, p}, vc::box{dvec3{4, 6, 0}, dvec3{9}}).distance == 5);
    CHECK(vc::closest_points(vc::triangle{dvec3{0}, dvec3{2, 0, 0}, dvec3{8, 0, 0}}, dvec3{5, 3, 4}).distance == 5);
    CHECK(vc::closest_points(vc::triangle{dvec3{0}, dvec3{8, 1e-13, 0}, dvec3{8, 0, 0}}, dvec3{11, 0, 4}).distance ==
          5);

    const vc::triangle tile{dvec3{0}, dvec3{4, 0, 0}, dvec3{0, 0, 4}};
    CHECK(vc::closest_points(tile, tile).distance == 0);
    CHECK(vc::closest_points(tile, vc::triangle{dvec3{7, 0, 0}, dvec3{9, 0, 0}, dvec3{9, 0, 9}}).distance == 3);
    CHECK(vc::closest_points(tile, vc::box{dvec3{-9, 2, -9}, dvec3{9, 2, 9}}).distance == 2);
}

TEST_CASE("A body of 1 cm is measured to a floor of 10 km within a nanometer") {
    const vc::triangle floor{dvec3{-5000, 0, -5000}, dvec3{0, 0, 5000}, dvec3{5000, 0, -5000}};
    for (int i = 0; i < 200; ++i) {
        const dvec3 at{i * 7.3 - 700, 0.005 + i * 1e-5, i * -11.9};
        CAPTURE(at);
        for (const double distance :
             {vc::closest_points(vc::sphere{at, 0.005}, floor).distance,
              vc::closest_points(vc::capsule{at, at + dvec3{0.01, 0, 0.003}, 0.005}, floor).distance,
              vc::closest_points(floor, vc::box{at - 0.005, at + 0.005}).distance}) {
            CHECK(std::abs(distance - i * 1e-5) < 1e-9);
        }
    }
}

TEST_CASE("Shapes are measured at both ends of the range of coordinates") {
    for (const double unit : {0x1p-400, 0x1p490}) {
        const vc::triangle tile{dvec3{0}, dvec3{4, 0, 0} * unit, dvec3{0, 0, 4} * unit};
        CHECK(vc::closest_points(tile, dvec3{1, 3, 1} * unit).distance == 3 * unit);
    }
}

TEST_CASE("A bad primitive is refused by name, alone, swept or measured") {
    const vc::triangle broken{vec2{0}, vec2{1, not_a_number}, vec2{1}};
    const vc::capsule hollow{vec2{0}, vec2{1}, -1.0F};
    CHECK(broken.validate().error() == vc::errc::not_finite);
    CHECK(vc::triangle{vec2{0}, vec2{2e18F}, vec2{1}}.validate().error() == vc::errc::out_of_range);
    CHECK(vc::swept{broken, vec2{1}}.validate().error() == vc::errc::not_finite);
    CHECK(vc::swept{hollow, vec2{1}}.validate().error() == vc::errc::invalid_shape);
    CHECK(vc::swept{square(2, 1), vec2{1}}.validate().error() == vc::errc::invalid_shape);
    CHECK(vc::swept{square(1, 2), vec2{infinite}}.validate().error() == vc::errc::not_finite);
    CHECK(vc::swept{square(1, 2), vec2{0}}.validate().error() == vc::errc::ok);
    CHECK(vc::closest_points(vec2{0}, hollow).error == vc::errc::invalid_shape);
    CHECK(vc::closest_points(broken, vec2{0}).distance == vc::unlimited<float>);
}

}  // namespace closest
