// A shape is turned as was meant, though the numbers that say so are rounded, scaled or have drifted.
#include <vicinity/vicinity.hpp>

#include <glm/ext/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>

#include <numbers>

#include "models/choices.hpp"
#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace rotations {

using glm::ivec2;
using glm::ivec3;
using std::numbers::pi;

TEST_CASE("A box that is turned by a quarter contains the points of its sides") {
    CHECK(
        vc::oriented_box{vec2{2080, 319}, vec2{96, 32}, vc::rotation<vec2>::from_angle(pi / 2)}.contains({2112, 256}));
    CHECK(vc::oriented_box{ivec2{2080, 319}, ivec2{96, 32}, vc::rotation<ivec2>::from_angle(pi / 2)}.contains(
        {2112, 256}));
}

TEMPLATE_TEST_CASE("Any number of quarter turns is exact, from a float or a double", "", vec2, dvec2, ivec2) {
    ivec2 first{1, 0};
    for (int quarters = -12; quarters <= 12; ++quarters, first = {-first.y, first.x}) {
        for (const double angle : {quarters * pi / 2, double{glm::radians(90.0F * static_cast<float>(quarters))}}) {
            INFO(quarters << " quarters, as " << angle);
            const auto turn = vc::rotation<TestType>::from_angle(angle);
            CHECK(turn.axes[0][0] == static_cast<vc::scalar_of<TestType>>(first.x));
            CHECK(turn.axes[0][1] == static_cast<vc::scalar_of<TestType>>(first.y));
        }
    }
}

TEST_CASE("Other angles have the sine and cosine that they should") {
    models::choices pick(1);
    for (int round = 0; round < 5000; ++round) {
        const double angle =
            pick.between(-1, 1) * pick.any_of({1e-20, 0.001, 7.0, 1e6}) + pick.any_of({0.0, pi / 2 + 1e-9});
        INFO(angle);
        const dvec2 first = vc::rotation<dvec2>::from_angle(angle).axes[0];
        REQUIRE(glm::distance(first, dvec2{std::cos(angle), std::sin(angle)}) <= 4e-16 + 1e-16 * std::abs(angle));
    }
    CHECK(vc::rotation<dvec2>::from_angle(not_a_number).validate().error() == vc::errc::not_finite);
    CHECK(vc::rotation<dvec2>::from_angle(infinite).validate().error() == vc::errc::not_finite);
}

TEMPLATE_TEST_CASE("Quarter turns in 3D hold just the whole points that they should", "", vec3, dvec3) {
    models::choices pick(2);
    for (int round = 0; round < 60; ++round) {
        glm::quat quaternion{1, 0, 0, 0};
        glm::mat4 matrix{1};
        std::array<ivec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
        for (std::uint32_t left = 1 + pick.below(3); left != 0; --left) {
            const std::size_t about = pick.below(3);
            const vec3 axis = glm::mat3{1}[static_cast<int>(about)];
            quaternion *= glm::angleAxis(glm::radians(90.0F), axis);
            matrix = glm::rotate(matrix, glm::radians(90.0F), axis);
            axes[(about + 1) % 3] = std::exchange(axes[(about + 2) % 3], -axes[(about + 1) % 3]);
        }
        std::vector turns{vc::rotation<TestType>::from_quaternion(quaternion)};
        if constexpr (std::same_as<TestType, vec3>)
            turns.push_back({{vec3(matrix[0]), vec3(matrix[1]), vec3(matrix[2])}});

        const ivec3 center{pick.below(4000), pick.below(4000), pick.below(4000)};
        const ivec3 half{96, 32, 5};
        for (const vc::rotation<TestType>& turn : turns) {
            const vc::oriented_box<TestType> box{center, half, turn};
            const vc::ellipsoid<TestType> egg{center, half, turn};
            for (int i = 0; i < 125; ++i) {
                const ivec3 step{i % 5 - 2, i / 5 % 5 - 2, i / 25 - 2};  // The middle, a side, or one beyond it.
                const ivec3 local = glm::sign(step) * half + step / 2;
                const TestType p(center + axes[0] * local.x + axes[1] * local.y + axes[2] * local.z);
                INFO("round " << round << ", point " << i);
                REQUIRE(box.contains(p) == (step / 2 == ivec3{0}));
                REQUIRE(egg.contains(p) == (std::abs(step.x) + std::abs(step.y) + std::abs(step.z) <= 1));
            }
        }
    }
}

TEST_CASE("Axes that are scaled, or that have drifted, are the rotation that was meant") {
    vc::octree<vec3, int> tree;
    vc::neighbor_grid<vec3> grid;
    std::vector<ivec3> points;
    for (int i = 0; i < 15 * 15 * 15; ++i) {
        points.emplace_back(i % 15 - 7, i / 15 % 15 - 7, i / 225 - 7);
        tree.insert(points.back(), i);
    }
    grid.rebuild(points);

    // Each row is 7 long, so a point's own coordinates are whole sevenths, and none lies near a side of this box.
    const std::array<ivec3, 3> meant{{{2, 3, 6}, {3, -6, 2}, {6, 2, -3}}};
    const ivec3 most{33, 19, 12};
    const vec3 half_size = (vec3(most) + 0.5F) / 7.0F;
    std::vector<std::uint32_t> expected;
    for (std::uint32_t i = 0; i < points.size(); ++i) {
        const auto along = [&](std::size_t a) {
            return std::abs(points[i].x * meant[a].x + points[i].y * meant[a].y + points[i].z * meant[a].z);
        };
        if (along(0) <= most.x && along(1) <= most.y && along(2) <= most.z) expected.push_back(i);
    }
    REQUIRE(expected.size() > 100);

    models::choices pick(3);
    for (int round = 0; round < 40; ++round) {
        INFO("round " << round);
        vc::oriented_box<vec3> box{{}, half_size};
        for (std::size_t a = 0; a < 3; ++a) {
            const dvec3 drift{pick.between(-1, 1), pick.between(-1, 1), pick.between(-1, 1)};
            const double scale = pick.any_of({1.0, 1.00005, 1.01, 0.001, 700.0});
            box.turn.axes[a] = (dvec3(meant[a]) / 7.0 + drift * pick.any_of({0.0, 1e-3})) * scale;
        }
        std::vector<std::uint32_t> found;
        tree.query(box, [&](auto entry) { found.push_back(static_cast<std::uint32_t>(entry.value())); });
        REQUIRE(models::sorted(found) == expected);
        grid.query(box, found);
        REQUIRE(models::sorted(found) == expected);

        vc::region_tree<vec3, int> map;
        const vc::region_handle egg = *map.add(map.root(), vc::ellipsoid{box.center, half_size, box.turn}, 0);
        REQUIRE(support::is_near(*map.distance_to(egg, meant[0]), 7 - half_size.x, 1e-3));
    }
}

TEST_CASE("Axes that are no rotation are refused") {
    CHECK(vc::rotation<vec2>{{vec2{1, 0}, vec2{0, 0}}}.validate().error() == vc::errc::invalid_shape);
    CHECK(vc::rotation<vec2>{{vec2{9, 0}, vec2{1, 9}}}.validate().error() == vc::errc::invalid_shape);
    CHECK(vc::rotation<vec3>::from_quaternion(glm::quat{0, 0, 0, 0}).validate().error() == vc::errc::not_finite);
}

}  // namespace rotations
