#include <vicinity/geometry.hpp>

#include <glm/geometric.hpp>

#include <numbers>

#include "models/choices.hpp"
#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace cones {

constexpr double pi = std::numbers::pi;

template <class Point>
std::vector<std::pair<double, double>> stretches_of(const vc::cone<Point>& cone, Point from, Point to) {
    std::vector<std::pair<double, double>> found;
    cone.clip(from, to, [&](double enter, double leave) { found.emplace_back(enter, leave); });
    return found;
}

TEMPLATE_TEST_CASE("A cone of any width contains what is within its range and its angle", "", dvec2, dvec3) {
    models::choices pick(5);
    const auto anywhere = [&] {
        TestType p{};
        for (int a = 0; a < TestType::length(); ++a) p[a] = pick.between(-4, 4);
        return p;
    };
    int inside = 0;
    for (int i = 0; i < 3000; ++i) {
        const vc::cone<TestType> cone{anywhere(), anywhere(), pick.between(0, pi), pick.between(0, 9)};
        const TestType offset = anywhere();
        const double angle = std::acos(glm::dot(glm::normalize(offset), glm::normalize(cone.direction)));
        CAPTURE(cone.direction, cone.half_angle, cone.range, offset);
        REQUIRE(cone.contains(cone.apex + offset) == (angle <= cone.half_angle && glm::length(offset) <= cone.range));
        inside += int{cone.contains(cone.apex + offset)};
    }
    CHECK(inside > 500);
}

TEST_CASE("A cone contains its apex, and the whole points of its sides and its arc") {
    const vc::cone quarter{glm::ivec2{0, 0}, glm::ivec2{7, 0}, pi / 4, 25};
    for (const glm::ivec2 p : {glm::ivec2{0, 0}, {9, 9}, {17, -17}, {24, 7}, {25, 0}}) CHECK(quarter.contains(p));
    for (const glm::ivec2 p : {glm::ivec2{-1, 0}, {9, 10}, {18, -18}, {26, 0}}) CHECK(!quarter.contains(p));

    const vc::cone beam{vec2{0}, vec2{1, 0}, 0, 9};
    CHECK(beam.contains({4, 0}));
    CHECK(!beam.contains({-4, 0}));
    const vc::cone all_round{vec2{0}, vec2{1, 0}, std::numbers::pi_v<float>, 9};
    CHECK(all_round.contains({-9, 0}));
    CHECK(vc::distance_to_boundary(all_round, vec2{-4, 0}) == 5);
}

TEST_CASE("A move behind a wide cone leaves it and comes back") {
    const vc::cone wide{dvec3{0}, dvec3{0, 0, 1}, 0.75 * pi, 100};
    const auto found = stretches_of(wide, {-10, 0, -2}, {10, 0, -2});
    REQUIRE(found.size() == 2);
    CHECK(found[0].first == 0);
    CHECK(std::abs(found[0].second - 0.4) < 1e-14);
    CHECK(std::abs(found[1].first - 0.6) < 1e-14);
    CHECK(found[1].second == 1);
    CHECK(!wide.overlaps({{-1, -1, -4}, {1, 1, -2}}));
    CHECK(wide.overlaps({{-1, -1, -4}, {1.8, 1, -2}}));
}

TEST_CASE("A cone overlaps a box that it passes through between the corners") {
    const vc::cone narrow{dvec3{0}, dvec3{1, 0, 0}, 0.1, 20};
    const double radius = 10 * std::tan(0.1);
    CHECK(narrow.overlaps({{9, radius - 1e-6, -5}, {10, 9, 7}}));
    CHECK(!narrow.overlaps({{9, radius + 1e-6, -5}, {10, 9, 7}}));
}

TEST_CASE("A bad cone is named") {
    CHECK(vc::cone{vec2{0}, vec2{0}, 1, 1}.validate().error() == vc::errc::invalid_shape);
    CHECK(vc::cone{vec2{0}, vec2{1}, 45, 1}.validate().error() == vc::errc::invalid_shape);
    CHECK(vc::cone{vec2{0}, vec2{1}, -1, 1}.validate().error() == vc::errc::invalid_shape);
    CHECK(vc::cone{vec2{0}, vec2{1}, 1, -1}.validate().error() == vc::errc::invalid_shape);
    CHECK(vc::cone{vec2{0}, vec2{1}, not_a_number, 1}.validate().error() == vc::errc::not_finite);
}

}  // namespace cones
