// What one call answers, another must accept: a touch, a distance given back as a limit, a nearest point.
#include <vicinity/vicinity.hpp>

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

#include "models/choices.hpp"
#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace round_trips {

using float2 = std::array<float, 2>;
using float3 = std::array<float, 3>;
using double2 = std::array<double, 2>;
using double3 = std::array<double, 3>;

template <class Point>
Point scattered(models::choices& pick, double reach) {
    Point p{};
    for (auto& each : p) each = static_cast<vc::scalar_of<Point>>(pick.between(-reach, reach) / 3 * 2.9);
    return p;
}

template <class Found, class Item>
bool has(const Found& found, const Item& item) {
    return std::find(found.begin(), found.end(), item) != found.end();
}

/// Whether nothing on a small circle around the point is inside, as beside a ring of a polygon that encloses no area.
template <class Point>
bool is_thin_at(const vc::any_shape<Point>& shape, const Point& point) {
    using S = vc::scalar_of<Point>;
    constexpr std::size_t dimensions = vc::dimensions_of<Point>;
    for (std::size_t i = 0; i < 600; ++i) {
        Point beside = point;
        beside[i % dimensions] += static_cast<S>(std::cos(i) / 200);
        beside[(i + 1) % dimensions] += static_cast<S>(std::sin(i) / 200);
        if (shape.contains(beside)) return false;
    }
    return true;
}

TEST_CASE("A frustum keeps the precision of its matrix") {
    const dvec3 eye{35'400, 0, 0};
    for (int degrees = 0; degrees < 360; ++degrees) {
        const dvec3 ahead{std::cos(glm::radians(1.0 * degrees)), 0, std::sin(glm::radians(1.0 * degrees))};
        const auto view = vc::convex<vec3>::frustum(glm::perspective(1.0, 1.5, 0.01, 1000.0) *
                                                    glm::lookAt(eye, eye + ahead, dvec3{0, 1, 0}));
        REQUIRE(view.contains(vec3(eye + ahead * 900.0)));
        REQUIRE(view.contains(vec3(eye + ahead * 999.9)));
        REQUIRE(!view.contains(vec3(eye + ahead * 1000.1)));
    }
}

TEST_CASE("A convex shape keeps the precision of its planes") {
    const vc::convex<vec2> side(std::array{vc::plane<dvec2>{{1, 1 + 1e-9}, 0}});
    CHECK(side.contains({1e6F, -1e6F}));
    CHECK(!side.contains({-1e6F, 1e6F}));
    CHECK(vc::convex<vec2>(std::array{vc::plane<dvec2>{{1, 0}, 1e30}}).validate().error() == vc::errc::out_of_range);
}

TEST_CASE("A swept sphere that starts by touching a corner hits it at zero") {
    vc::quadtree<vec2, int> tree;
    tree.insert(square(-9, 0), 0);
    const auto hit = tree.cast_first(vc::swept_sphere{vec2{3, 4}, vec2{-3, 9}, 5.0F});
    REQUIRE(hit);
    CHECK(hit->distance == 0);
}

TEMPLATE_TEST_CASE("A cast agrees with a query at both of its ends", "", float2, float3, double2, double3) {
    using S = vc::scalar_of<TestType>;
    models::choices pick(1);
    for (int round = 0; round < 2000; ++round) {
        const auto corner = scattered<TestType>(pick, 9);
        const auto bounds = vc::box<TestType>::from_corners(corner, round % 2 ? corner : scattered<TestType>(pick, 9));
        vc::spatial_tree<TestType, int> tree;
        round % 2 ? tree.insert(corner, 0) : tree.insert(bounds, 0);
        const auto end = round % 5 == 0 ? corner : scattered<TestType>(pick, 20);
        const auto other = scattered<TestType>(pick, 20);
        const S gap = vc::distance_to(bounds, end);
        for (const S radius : {gap, std::nextafter(gap, S{0})}) {
            CAPTURE(round, end, other, radius);
            std::vector<vc::entity_handle> found;
            tree.query(vc::sphere{end, radius}, found);
            if (radius == gap) REQUIRE(found.size() == 1);
            const auto leaving = tree.cast_first(vc::swept_sphere{end, other, radius});
            REQUIRE((leaving && leaving->distance == 0) == !found.empty());
            REQUIRE(tree.cast_any(vc::swept_sphere{end, end, radius}) == !found.empty());
            if (!found.empty()) REQUIRE(tree.cast_any(vc::swept_sphere{other, end, radius}));
        }
    }
}

TEMPLATE_TEST_CASE("A path that grazes a corner hits it, at its exact distance", "", float2, float3, double2, double3) {
    using S = vc::scalar_of<TestType>;
    models::choices pick(2);
    for (int round = 0; round < 2000; ++round) {
        // The direction (b, -a) has length c, and is square to (a, b), which points away from the corner.
        const auto sides = pick.any_of<std::array<S, 3>>({{3, 4, 5}, {12, 5, 13}, {20, 21, 29}, {0, 1, 1}});
        const S a = sides[0];
        const S b = sides[1];
        const S c = sides[2];
        const auto whole = [&](std::size_t limit) { return static_cast<S>(pick.below(limit)); };
        const TestType corner{whole(999), whole(999)};
        const S out = round % 3 == 0 ? 0 : whole(50);
        const S before = 1 + whole(500);
        const auto at = [&](S along, S aside) {
            return TestType{corner[0] + a * aside + b * along, corner[1] + b * aside - a * along};
        };
        vc::spatial_tree<TestType, int> tree;
        a == 0 || round % 2 ? tree.insert(corner, 0) : tree.insert(vc::box{TestType{-9, -9}, corner}, 0);
        const S after = whole(3) * whole(200);
        const auto hit = tree.cast_first(vc::swept_sphere{at(-before, out), at(after, out), c * out});
        REQUIRE(hit);
        REQUIRE(hit->distance == c * before);
        REQUIRE(!tree.cast_any(vc::swept_sphere{at(-before, out + S{0.25}), at(after, out + S{0.25}), c * out}));

        const S scale = 1 + whole(9);
        const TestType direction{b * scale, -a * scale};
        REQUIRE(tree.cast_any(vc::ray<TestType>{at(-before, 0), direction, c * before}));
        REQUIRE(!tree.cast_any(vc::ray<TestType>{at(-before, 0), direction, std::nextafter(c * before, S{0})}));
    }
}

TEST_CASE("A ray that is limited to the distance of a wall hits it") {
    for (int x = 1; x <= 100; ++x) {
        vc::quadtree<vec2, int> tree;
        tree.insert(vc::box{vec2{x, -500}, vec2{x + 1, 500}}, 0);
        vc::ray<vec2> shot{{0, 0}, {1, 1}};
        shot.max_distance = tree.cast_first(shot).value().distance;
        REQUIRE(tree.cast_any(shot));
    }
}

TEMPLATE_TEST_CASE("A reported distance, as a limit, finds the same entity", "", float2, float3, double2, double3) {
    using S = vc::scalar_of<TestType>;
    using hits = std::vector<std::pair<vc::entity_handle, S>>;
    models::choices pick(3);
    std::vector<TestType> points(200);
    vc::spatial_tree<TestType, int> tree;
    for (TestType& each : points) {
        each = scattered<TestType>(pick, 9);
        tree.insert(each, 0);
        if (pick.one_in(8)) tree.insert(vc::box<TestType>::from_corners(each, scattered<TestType>(pick, 9)), 0);
    }
    vc::neighbor_grid<TestType> grid;
    grid.rebuild(points);
    for (int round = 0; round < 60; ++round) {
        const auto from = scattered<TestType>(pick, 12);
        hits again;
        tree.nearest(from, 9, [&](auto entry, S distance) {
            tree.nearest(from, 9, again, {.max_distance = distance});
            REQUIRE(has(again, std::pair(entry.handle(), distance)));
            REQUIRE(vc::sphere{from, distance}.overlaps(entry.bounds()));
        });

        vc::neighbor_grid<TestType> seeker;
        seeker.insert(0, from);
        grid.nearest(from, 9, [&](std::uint32_t index, S distance) {
            std::vector<std::uint32_t> found;
            grid.nearest(from, 9, found, {.max_distance = distance});
            REQUIRE(has(found, index));
            found.clear();
            seeker.for_each_nearest(grid, 9, distance,
                                    [&](std::uint32_t /*i*/, auto near) { found.assign(near.begin(), near.end()); });
            REQUIRE(has(found, index));
        });

        const vc::ray<TestType> shot{from, scattered<TestType>(pick, 1)};
        tree.cast(shot, [&](auto entry, S distance) {
            const vc::ray<TestType> limited{from, shot.direction, distance};
            tree.cast(limited, again);
            REQUIRE(has(again, std::pair(entry.handle(), distance)));
            REQUIRE(
                tree.cast_any(limited, {}, [&](auto /*entry*/, S /*to_bounds*/) { return std::optional(distance); }));
        });

        const vc::swept_sphere ball{from, scattered<TestType>(pick, 9), S{1}};
        tree.cast(ball, [&](auto entry, S distance) {
            bool is_reached = false;
            tree.cast(ball, [&](auto each, S /*own*/) {
                is_reached |= each.handle() == entry.handle();
                return distance;
            });
            REQUIRE(is_reached);
        });
    }
}

TEST_CASE("A triangle contains its nearest point") {
    const vc::polygon<vec2> triangle{{0, 0}, {3, 0}, {0, 1}};
    CHECK(triangle.contains(vc::nearest_point(triangle, vec2{1, 2})));
    CHECK(vc::distance_to(square(-1, 0), vec2{1e-30F, 0}) > 0);
}

TEMPLATE_TEST_CASE("Every shape contains its nearest point", "", float2, float3, double2, double3) {
    using S = vc::scalar_of<TestType>;
    for (std::uint64_t seed = 0; seed < 400; ++seed) {
        models::choices pick(seed << 32U);
        models::terrain<S, vc::dimensions_of<TestType>> land(pick);
        if (std::abs(land.patch().lower[0]) > 100 && std::same_as<S, float>) continue;  // All is thinner than rounding.
        const vc::any_shape<TestType> shape = land.shape();
        vc::region_tree<TestType, int> map;
        const vc::region_handle region = *map.add(map.root(), shape, 0);
        for (int i = 0; i < 20; ++i) {
            INFO("seed " << seed << ", point " << i);
            const TestType from = land.step_from(land.inside(), 30);
            const TestType nearest = vc::nearest_point(shape, from);
            const S distance = vc::distance_to(shape, from);
            if (!shape.contains(nearest)) REQUIRE(is_thin_at(shape, nearest));
            REQUIRE((distance == 0) == shape.contains(from));
            const S rounding = 1024 * vc::detail::epsilon<S> * (std::abs(from[0]) + 100);
            REQUIRE(std::abs(vc::distance_to(vc::box{nearest, nearest}, from) - distance) <= rounding);
            REQUIRE(*map.nearest_point(region, from) == nearest);
            REQUIRE(*map.distance_to(region, from) == distance);
            std::vector<vc::region_handle> found;
            map.for_each_child_within(map.root(), from, distance, found);
            REQUIRE(has(found, region));
            map.for_each_descendant_within(map.root(), from, distance, found);
            REQUIRE(has(found, region));
        }
    }
}

TEST_CASE("A sharp corner contains its nearest point") {
    models::choices pick(4);
    for (int round = 0; round < 500; ++round) {
        const double heading = pick.between(0, 7);
        const auto toward = [&](double turn) { return vec2(std::cos(heading + turn), std::sin(heading + turn)); };
        const vec2 left = toward(1.6);
        const vec2 right = toward(-1.6);
        const vec2 tip{pick.between(-99, 99), pick.between(-99, 99)};
        const vc::convex<vec2> wedge{{left, glm::dot(left, tip)}, {right, glm::dot(right, tip)}};
        const vec2 nearest = vc::nearest_point(wedge, tip - toward(0) * 5.0F);
        REQUIRE(wedge.contains(nearest));
        REQUIRE(glm::distance(nearest, tip) < 0.01F);
    }
}

TEST_CASE("A box comes from any two corners, and a 3D position goes on its ground plane") {
    const auto dragged = vc::box<vec2>::from_corners({9, 1}, {2, 5});
    CHECK(dragged.lower == vec2{2, 1});
    CHECK(dragged.upper == vec2{9, 5});
    CHECK(vc::box<vec2>::from_corners({not_a_number, 1}, {2, 5}).validate().error() == vc::errc::not_finite);
    CHECK(vc::box<vec2>::from_corners({2, 5}, {not_a_number, 1}).validate().error() == vc::errc::not_finite);
    CHECK(vc::on_ground<vec2>(vec3{1, 2, 3}, vc::axis::y) == vec2{1, 3});
    CHECK(vc::on_ground<vec2>(dvec3{1, 2, 3}, vc::axis::z) == vec2{1, 2});
    CHECK(vc::on_ground<dvec2>(vec3{1, 2, 3}, vc::axis::x) == dvec2{2, 3});
}

}  // namespace round_trips
