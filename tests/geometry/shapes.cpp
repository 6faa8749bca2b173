#include <vicinity/geometry/algorithms/sweep.hpp>

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>

#include "models/choices.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/vectors.hpp"

using support::is_near;

TEST_CASE("Corners and edges are inside a box, and inside a polygon of either winding, closed or not") {
    std::vector<dvec2> ring{{0.1, 0.1}, {0.7, 0.1}, {0.7, 0.7}, {0.1, 0.7}};
    const vc::polygon<dvec2> forward(ring);
    ring.push_back(ring[0]);
    std::reverse(ring.begin(), ring.end());
    const vc::polygon<dvec2> backward(ring);
    for (const double x : {0.1, 0.4, 0.7}) {
        for (const double y : {0.1, 0.4, 0.7}) {
            CAPTURE(x, y);
            CHECK(vc::box{dvec2{0.1}, dvec2{0.7}}.contains({x, y}));
            CHECK(forward.contains({x, y}));
            CHECK(backward.contains({x, y}));
        }
    }
    CHECK(!forward.contains({std::nextafter(0.7, 1.0), 0.4}));
}

TEST_CASE("The polygon test is exact one unit in the last place from an edge, at any scale") {
    for (const double scale : {1e-200, 1.0, 1e140}) {
        const vc::polygon<dvec2> below_diagonal{dvec2{-12, -12} * scale, dvec2{24, -12} * scale, dvec2{24, 24} * scale};
        double x = 0.5 * scale;
        for (int i = 0; i < 40; ++i, x = std::nextafter(x, 1e300)) {
            double y = 0.5 * scale;
            for (int j = 0; j < 40; ++j, y = std::nextafter(y, 1e300)) {
                REQUIRE(below_diagonal.contains({x, y}) == (j <= i));
            }
        }
    }
}

TEST_CASE("The 82 published polygon cases", "[data]") {
    const std::vector<support::row> cases = support::read_table("point_in_polygon.tsv");
    REQUIRE(cases.size() == 82);
    for (const support::row& each : cases) {
        std::vector<std::vector<support::map_point>> rings;
        std::vector<std::vector<vec2>> narrow_rings;
        for (const std::string& text : support::split(each[5], '|')) {
            narrow_rings.emplace_back();
            for (const auto& [x, y] : rings.emplace_back(support::ring_in(text))) {
                narrow_rings.back().emplace_back(x, y);
            }
        }
        const dvec2 p{std::stod(each[3]), std::stod(each[4])};
        INFO(each[0] << " at " << each[3] << ", " << each[4]);
        CHECK(vc::polygon<support::map_point>(rings).contains({p.x, p.y}) == (each[1] != "outside"));
        CHECK(vc::polygon<vec2>(narrow_rings).contains(vec2(p)) == (each[2] != "outside"));
    }
}

TEST_CASE("A polygon's edge index gives the answers of the plain even-odd rule") {
    models::choices pick(5);
    for (int round = 0; round < 30; ++round) {
        std::vector<std::vector<dvec2>> rings(1 + pick.below(12));
        for (std::vector<dvec2>& ring : rings) {
            dvec2 at{pick.below(30), pick.below(30)};
            for (std::uint32_t left = 3 + pick.below(60); left != 0; --left) {
                ring.push_back(at += dvec2{pick.below(7), pick.below(7)} - 3.0);
            }
        }
        const vc::polygon<dvec2> polygon(rings);
        for (int i = 0; i < 200; ++i) {
            const dvec2 p = dvec2{pick.below(80), pick.below(80)} / 2.0 - 5.0;
            bool is_inside = false;
            bool is_on_edge = false;
            for (const std::vector<dvec2>& ring : rings) {
                for (std::size_t v = 0; v < ring.size(); ++v) {
                    const dvec2 a = ring[v] - p;
                    const dvec2 b = ring[(v + 1) % ring.size()] - p;
                    const double cross = a.x * b.y - a.y * b.x;
                    is_on_edge |= cross == 0 && a.x * b.x + a.y * b.y <= 0;
                    is_inside ^= (a.y > 0) != (b.y > 0) && (cross > 0) == (b.y > 0);
                }
            }
            REQUIRE(polygon.contains(p) == (is_inside || is_on_edge));
        }
    }
}

TEST_CASE("Turned shapes turn counterclockwise, and as their quaternion does") {
    const vc::oriented_box<vec2> plank{{100, 50}, {4, 1}, vc::rotation<vec2>::from_angle(glm::radians(45.0))};
    CHECK(plank.contains({102.5F, 52.5F}));
    CHECK(!plank.contains({102.5F, 47.5F}));
    const vc::ellipsoid<vec3> egg{
        {0, 0, 0}, {4, 1, 1}, vc::rotation<vec3>::from_quaternion(glm::angleAxis(glm::radians(45.0F), vec3{0, 0, 1}))};
    CHECK(egg.contains({2.5F, 2.5F, 0}));
    CHECK(!egg.contains({2.5F, -2.5F, 0}));
}

TEST_CASE("A frustum comes from a view-projection matrix of either depth range") {
    const glm::mat4 view = glm::lookAt(vec3{10, 0, 0}, vec3{10, 0, -1}, vec3{0, 1, 0});
    const float angle = glm::radians(90.0F);
    for (const vc::convex<vec3>& frustum :
         {vc::convex<vec3>::frustum(glm::perspectiveRH_NO(angle, 1.0F, 1.0F, 100.0F) * view),
          vc::convex<vec3>::frustum(glm::perspectiveRH_ZO(angle, 1.0F, 1.0F, 100.0F) * view,
                                    vc::clip_depth::zero_to_one)}) {
        CHECK(frustum.contains({59, 0, -50}));
        CHECK(frustum.contains({10, 0, -1.1F}));
        CHECK(!frustum.contains({61, 0, -50}));
        CHECK(!frustum.contains({10, 0, -0.9F}));
        CHECK(!frustum.contains({10, 0, -101}));
        CHECK(is_near(frustum.bounds().upper.x, 110, 0.01));
    }
    CHECK(vc::convex<vec3>::frustum(glm::infinitePerspective(angle, 1.0F, 1.0F) * view).contains({10, 0, -1e9F}));
}

TEST_CASE("A convex shape misses a box that no single plane rules out") {
    const vc::convex<dvec3> corner{{{1, 1, 0}, 0}, {{-1, 0, 1}, 0}};
    CHECK(!corner.overlaps({{-5, 1, 0}, {5, 2, 1}}));
    CHECK(corner.overlaps({{-5, 1, -1}, {5, 2, 1}}));
}

TEST_CASE("A prism stands on any up axis, with or without a range of height") {
    const vc::box footprint{vec2{0, 10}, vec2{1, 11}};
    CHECK(vc::prism<vec3>(footprint).contains({1, -1e17F, 11}));
    CHECK(vc::prism<vec3>(footprint, {.up = vc::axis::x}).contains({500, 1, 11}));
    const vc::prism<vec3> tower(vc::sphere{vec2{0}, 5.0F}, {.up = vc::axis::z, .bottom = 0, .top = 3});
    CHECK(tower.contains({3, 4, 3}));
    CHECK(!tower.contains({3, 4, 3.1F}));
    CHECK(vc::distance_to_boundary(tower, vec3{0, 0, 2}) == 1);
    CHECK(vc::distance_to(tower, vec3{8, 0, 7}) == 5);
}

TEST_CASE("A point that only rounding holds off a capsule's spine is a radius from the boundary") {
    const vc::capsule road{dvec2{9.5, 16}, dvec2{2.5, 14.5}, 3.0};
    CHECK(is_near(vc::distance_to_boundary(road, road.nearest_boundary_point({2.5000000000000004, 14.5})), 0));
}

TEST_CASE("The nearest point of a convex shape is in its bounds, from however far") {
    const vc::convex<dvec2> triangle{{{1, 3}, 7}, {{-3, 1}, 5}, {{1, -2}, 3}};
    for (const double x : {-7e17, -1e16, 4.0, 3e17}) {
        CHECK(triangle.bounds().contains(*triangle.nearest_boundary_point({x, 9e17})));
    }
}

TEST_CASE("A shape can be moved by one of its own points") {
    vc::box crate{vec2{1, 2}, vec2{4, 4}};
    crate.translate(crate.lower);
    CHECK(crate.upper == vec2{5, 6});
    vc::capsule road{vec2{1, 2}, vec2{4, 4}, 1};
    road.translate(road.from);
    CHECK(road.to == vec2{5, 6});
    vc::triangle sail{vec2{1, 2}, vec2{4, 4}, vec2{0, 0}};
    sail.translate(sail.a);
    CHECK(sail.c == vec2{1, 2});
}

TEST_CASE("Bad shapes are named") {
    CHECK(vc::box{vec2{1}, vec2{0}}.validate().error() == vc::errc::invalid_shape);
    CHECK(vc::box{vec2{0}, vec2{2e18F}}.validate().error() == vc::errc::out_of_range);
    CHECK(vc::sphere{vec2{0}, -1.0F}.validate().error() == vc::errc::invalid_shape);
    CHECK(vc::capsule{vec2{0}, vec2{infinite}, 1.0F}.validate().error() == vc::errc::not_finite);
    CHECK(vc::ellipsoid{vec2{0}, vec2{0, 1}}.validate().error() == vc::errc::invalid_shape);
    CHECK(vc::oriented_box<vec2>{{}, {1, 1}, {{vec2{1, 0}, vec2{1, 1}}}}.validate().error() == vc::errc::invalid_shape);
    CHECK(vc::convex<vec2>{{{1, 0}, 0}, {{-1, 0}, -1}}.validate().error() == vc::errc::invalid_shape);
    CHECK(vc::polygon<vec2>{{0, 0}, {1, 1}, {1, 1}, {0, 0}}.validate().error() == vc::errc::invalid_shape);
    CHECK(vc::polygon<vec2>{{0, 0}, {1, 0}, {0, not_a_number}}.validate().error() == vc::errc::not_finite);
    CHECK(vc::prism<vec3>(vc::box<vec2>{}, {.bottom = 2, .top = 1}).validate().error() == vc::errc::invalid_shape);
}

namespace {

/// `contains` defines a shape. Its other members must agree with it at every point that is sampled.
template <std::size_t N>
void compare_with_sampling(models::choices& pick) {
    using point = std::array<double, N>;
    models::terrain<double, N> land(pick);
    vc::any_shape<point> shape = land.shape();
    const double slack = 1e-7 + std::abs(land.patch().lower[0]) * 1e-13;
    const point from = land.inside();
    const point to = land.inside();
    const auto at = [&](double t) {
        point p = from;
        for (std::size_t a = 0; a < N; ++a) p[a] += (to[a] - from[a]) * t;
        return p;
    };
    std::vector<std::pair<double, double>> stretches;
    shape.clip(from, to, [&](double enter, double leave) { stretches.emplace_back(enter, leave); });
    const double clearance = vc::distance_to_boundary(shape, from);
    const vc::box<point> area = land.box();

    for (int i = 0; i < 60; ++i) {
        const point p = land.inside();
        const double distance = std::sqrt(models::plain_distance_squared(vc::box{p, p}, vc::box{from, from}));
        if (distance < clearance - slack) {
            models::expect(shape.contains(p) == shape.contains(from), "no boundary is nearer than the nearest");
        }
        if (shape.contains(p)) {
            models::expect(
                shape.bounds().contains(p) && shape.overlaps({p, p}) && (!area.contains(p) || shape.overlaps(area)),
                "bounds and overlap cover");
        }
        if (vc::distance_to(shape, p) > slack) models::expect(!shape.overlaps({p, p}), "overlap is tight at a point");
        const double t = pick.between(0, 1);
        const bool is_clipped = std::any_of(stretches.begin(), stretches.end(),
                                            [&](auto each) { return each.first <= t && t <= each.second; });
        models::expect(is_clipped == shape.contains(at(t)) || vc::distance_to_boundary(shape, at(t)) < slack,
                       "clipping");
    }
    if (const auto edge = shape.nearest_boundary_point(from)) {
        models::expect(vc::distance_to_boundary(shape, *edge) < slack, "the nearest point is on the boundary");
    }

    // A box that overlaps has a point in or at the shape, and halving it must lead there.
    vc::box<point> part = area;
    for (std::size_t step = 0; step < 12 * N && shape.overlaps(area); ++step) {
        vc::box<point> low = part;
        low.upper[step % N] = part.lower[step % N] = (part.lower[step % N] + part.upper[step % N]) / 2;
        if (shape.overlaps(low)) part = low;
    }
    models::expect(!shape.overlaps(area) || vc::distance_to(shape, part.lower) < 0.01, "overlap is tight for a box");

    const double before = vc::distance_to(shape, from);
    point offset{};
    for (std::size_t a = 0; a < N; ++a) offset[a] = to[a] - from[a];
    shape.translate(offset);
    models::expect(is_near(vc::distance_to(shape, to), before, 100 * slack), "translation");
}

}  // namespace

TEST_CASE("Every refinement of every shape agrees with contains") {
    for (std::uint64_t seed = 0; seed < 1200; ++seed) {
        INFO("seed " << seed);
        models::choices pick(seed << 32U);
        REQUIRE_NOTHROW(seed % 2 == 0 ? compare_with_sampling<2>(pick) : compare_with_sampling<3>(pick));
    }
}

TEST_CASE("A swept sphere first touches a box where stepping along says") {
    using point = std::array<double, 3>;
    models::choices pick(9);
    const auto anywhere = [&] { return point{pick.between(-6, 6), pick.between(-6, 6), pick.between(-6, 6)}; };
    const vc::box<point> target{{-1, -2, 0}, {1, 2, 0.5}};
    int hits = 0;
    for (int round = 0; round < 300; ++round) {
        const vc::swept_sphere ball{anywhere(), anywhere(), pick.between(0.1, 3)};
        const vc::detail::sweep<double, 3> sweep(vc::detail::plain_path_of(ball));
        const auto gap_at = [&](double t) {
            const auto center = vc::detail::line_through(ball.from, ball.to).at(t);
            return std::sqrt(vc::detail::distance_squared(center, vc::detail::to_aabb(target))) - ball.radius;
        };
        const std::optional<double> distance = sweep.first_touch(vc::detail::to_aabb(target));
        const double end = distance ? *distance / sweep.length() : 1;
        for (int step = 0; step < 100 && end > 0; ++step) REQUIRE(gap_at(end * step / 100) > 0);
        if (distance) REQUIRE(gap_at(end) <= (end == 0 ? 0 : 1e-6));
        if (distance && end > 0) REQUIRE(gap_at(end) >= -1e-6);
        hits += distance ? 1 : 0;
    }
    CHECK(hits > 50);
}
