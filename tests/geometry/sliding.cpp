// What a character controller needs of casts: swept shapes, their impacts, and `skips_resting`.
#include <vicinity/geometry.hpp>
#include <vicinity/neighbor_grid.hpp>
#include <vicinity/octree.hpp>
#include <vicinity/quadtree.hpp>

#include <glm/geometric.hpp>

#include "models/choices.hpp"
#include "support/catch.hpp"
#include "support/character.hpp"
#include "support/vectors.hpp"

namespace sliding {

using level_type = vc::octree<vec3, int>;
using support::move_and_slide;

constexpr auto capsule_at = [](vec3 feet) {
    return vc::capsule{feet + vec3{0, 0.5F, 0}, feet + vec3{0, 1.5F, 0}, 0.5F};
};
constexpr auto box_at = [](vec3 feet) { return vc::box{feet - vec3{0.5F, 0, 0.5F}, feet + vec3{0.5F, 2, 0.5F}}; };

/// Tiles of 1 m from `corner` on, each a box or two triangles. Triangles rise by `slope` along x.
level_type tiled_floor(vec3 corner, bool of_boxes, float slope = 0) {
    level_type level;
    const auto at = [&](int x, int z) { return corner + vec3(x, static_cast<float>(x) * slope, z); };
    for (int i = 0; i < 144; ++i) {
        const int x = i % 12;
        const int z = i / 12;
        if (of_boxes) {
            level.insert(vc::box{at(x, z) - vec3{0, 1, 0}, at(x + 1, z + 1)}, 0);
        } else {
            level.insert(vc::triangle{at(x, z), at(x + 1, z), at(x + 1, z + 1)}, 0);
            level.insert(vc::triangle{at(x, z), at(x, z + 1), at(x + 1, z + 1)}, 0);
        }
    }
    return level;
}

TEST_CASE("A body on a floor of many pieces slides over their seams, up to a wall") {
    const bool of_boxes = GENERATE(false, true);
    level_type level = tiled_floor(vec3{0}, of_boxes);
    level.insert(vc::box{vec3{9, 0, 0}, vec3{10, 3, 12}}, 1);
    const auto check = [&](const auto& body) {
        const vc::swept path{body, vec3{10, 0, 0}};
        CHECK(level.cast_first(path)->distance == 0);
        const auto hit = level.cast_first(path, {.skips_resting = true});
        REQUIRE(hit);
        CHECK(level.value(hit->entity) == 1);
        CHECK(hit->distance == 6);
        CHECK(level.impact(path, *hit).normal == vec3{-1, 0, 0});
        CHECK(!level.cast_any(vc::swept{body, vec3{1, 2, 0}}, {.skips_resting = true}));

        const vc::swept fall{body, vec3{0.01F, -1, 0}};
        const auto floor = level.cast_first(fall, {.skips_resting = true});
        REQUIRE(floor);
        CHECK(floor->distance == 0);
        CHECK(level.impact(fall, *floor).normal == vec3{0, 1, 0});
    };
    check(capsule_at({2.5F, 0, 3}));
    check(box_at({2.5F, 0, 3}));
    check(vc::sphere{vec3{2.5F, 0.5F, 3}, 0.5F});
}

TEST_CASE("A character that is pressed onto a slope neither sticks nor sinks, however its position is rounded") {
    const vec3 corner = GENERATE(vec3{0}, vec3{1000, 300, -2000});
    const level_type level = tiled_floor(corner, false, 0.25F);
    const auto walk = [&](const auto& body_at, float height_over_plane) {
        vec3 feet = corner + vec3{2, 2, 2};
        for (int frame = 0; frame < 400; ++frame) feet = move_and_slide(level, body_at, feet, {0.04F, -0.1F, 0.02F});
        const vec3 local = feet - corner;
        CAPTURE(corner, local);
        CHECK(std::abs(local.z - 10) < 0.05F);
        CHECK(std::abs(local.y - local.x / 4 - height_over_plane) < 0.01F);
    };
    walk(capsule_at, 0.5F * (std::sqrt(17.0F) / 4 - 1));
    walk(box_at, 0.125F);
}

TEST_CASE("Steps that each go less than rounding into a wall do not add up to a way through it") {
    level_type level;
    level.insert(vc::triangle{vec3{4000, -50, -50}, vec3{4000, -50, 500}, vec3{4000, 500, -50}}, 0);
    const auto push = [&](const auto& body_at) {
        vec3 feet{3999.5F, 0, 0};
        for (int frame = 0; frame < 3000; ++frame) feet = move_and_slide(level, body_at, feet, {0.0005F, 0, 0.01F});
        CHECK(feet.x < 3999.51F);
        CHECK(feet.z > 29);
    };
    push(capsule_at);
    push(box_at);
}

TEST_CASE("A body that starts deep in another is stopped only if it goes deeper") {
    level_type level;
    level.insert(vc::box{vec3{-9, -5, -9}, vec3{9, 0, 9}}, 0);
    const auto check = [&](const auto& body) {
        CHECK(!level.cast_any(vc::swept{body, vec3{1, 0, 0}}, {.skips_resting = true}));
        CHECK(!level.cast_any(vc::swept{body, vec3{0, 1, 0}}, {.skips_resting = true}));
        CHECK(level.cast_any(vc::swept{body, vec3{1, -0.01F, 0}}, {.skips_resting = true}));
    };
    check(capsule_at({0, -0.2F, 0}));
    check(capsule_at({0, -0.8F, 0}));
    check(box_at({0, -0.2F, 0}));
}

TEST_CASE("A ray that bounces skips the surface that it starts on") {
    level_type level;
    level.insert(vc::triangle{vec3{-9, -1, -9}, vec3{9, 0.7F, -9}, vec3{0, 0.2F, 9}}, 0);
    level.insert(vc::sphere{vec3{0, -4, 0}, 1.3F}, 1);
    level.insert(vc::box{vec3{-99, 6, -99}, vec3{99, 7, 99}}, 2);
    models::choices pick(2);
    for (int i = 0; i < 200; ++i) {
        const vc::ray shot{vec3(pick.between(-1, 1), 5, pick.between(-1, 1)), vec3(pick.between(-0.3, 0.3), -1, 0.1)};
        const vc::cast_impact<vec3> impact = level.impact(shot, *level.cast_first(shot));
        const auto next = level.cast_first(vc::ray{impact.point, glm::reflect(shot.direction, impact.normal)},
                                           {.skips_resting = true});
        REQUIRE(next);
        REQUIRE(level.value(next->entity) == 2);
    }
    CHECK(level.cast_first(vc::ray{vec3{0, 6, 0}, vec3{0, 1, 0}}, {.skips_resting = true})->distance == 0);
}

TEST_CASE("Each kind of entity gives the point and the normal at which a ray meets it") {
    vc::quadtree<dvec2, int> tree;
    tree.insert(dvec2{10, 0}, 0);
    tree.insert(vc::box{dvec2{10, 9}, dvec2{12, 12}}, 1);
    tree.insert(vc::sphere{dvec2{14, 17}, 5.0}, 2);
    tree.insert(vc::capsule{dvec2{7, 26}, dvec2{13, 34}, 0.0}, 3);
    tree.insert(vc::triangle{dvec2{13, 36}, dvec2{7, 44}, dvec2{20, 44}}, 4);
    tree.insert(vc::oriented_box<dvec2>{dvec2{11.25, 50}, dvec2{1, 3}, {{dvec2{4, 3}, dvec2{-3, 4}}}}, 5);
    const dvec2 normals[] = {{-1, 0}, {-1, 0}, {-0.8, 0.6}, {-0.8, 0.6}, {-0.8, -0.6}, {-0.8, -0.6}};
    for (int i = 0; i < 6; ++i) {
        const vc::ray shot{dvec2(0, 10 * i), dvec2{3, 0}};
        const auto hit = tree.cast_first(shot);
        REQUIRE(hit);
        const vc::cast_impact<dvec2> impact = tree.impact(shot, *hit);
        CAPTURE(i, impact.point, impact.normal);
        CHECK(tree.value(hit->entity) == i);
        CHECK(glm::distance(impact.point, dvec2(10, 10 * i)) < 1e-11);
        CHECK(glm::distance(impact.normal, normals[i]) < 1e-11);
    }
}

TEST_CASE("A grid sweeps shapes as a tree does, one at a time and in batches") {
    models::choices pick(3);
    const auto anywhere = [&](double size) { return vec2(pick.between(-size, size), pick.between(-size, size)); };
    std::vector<vc::sphere<vec2>> crowd;
    vc::quadtree<vec2, std::uint32_t> tree;
    while (crowd.size() < 200) {
        crowd.push_back({anywhere(40), 0.5F});
        tree.insert(crowd.back(), static_cast<std::uint32_t>(crowd.size() - 1));
    }
    vc::neighbor_grid<vec2> grid({.cell_size = 2});
    grid.rebuild(crowd);
    std::vector<vc::swept<vc::triangle<vec2>>> paths;
    while (paths.size() < 150) {
        const vec2 at = anywhere(40);
        paths.push_back({{at, at + anywhere(2), at + anywhere(2)}, anywhere(paths.size() % 2 == 0 ? 2 : 20)});
    }
    paths[70].offset.x = not_a_number;

    std::vector<float> in_grid(paths.size(), -1);
    std::vector<float> in_tree(paths.size(), -1);
    const auto report =
        grid.for_each_first_hit(paths, std::identity{}, [&](std::size_t i, auto hit) { in_grid[i] = hit.distance; });
    tree.for_each_first_hit(paths, std::identity{}, [&](std::size_t i, auto hit) { in_tree[i] = hit.distance; });
    CHECK(report.skipped == 1);
    CHECK(report.accepted == 149);
    CHECK(in_grid == in_tree);
    CHECK(std::ranges::count(in_grid, -1.0F) < 100);
    for (std::size_t i = 0; i < paths.size(); ++i) {
        const auto hit = grid.cast_first(paths[i]);
        CAPTURE(i);
        REQUIRE((hit ? hit->distance : -1) == in_tree[i]);
        if (!hit || hit->distance == 0) continue;
        const vc::cast_impact<vec2> impact = grid.impact(paths[i], *hit);
        CHECK(glm::distance(impact.point, crowd[hit->index].center + impact.normal * 0.5F) < 1e-4F);
        CHECK(impact.normal == tree.impact(paths[i], *tree.cast_first(paths[i])).normal);
    }
}

TEST_CASE("In unsigned integers a swept shape can go toward zero") {
    using point = glm::uvec2;
    vc::quadtree<point, int> tree;
    tree.insert(vc::capsule<point>{{10, 0}, {10, 50}, 0}, 0);
    const vc::swept path{vc::box<point>{{30, 20}, {34, 24}}, point{5, 20} - point{30, 20}};
    const auto hit = tree.cast_first(path);
    REQUIRE(hit);
    CHECK(hit->distance == 20);
    CHECK(tree.impact(path, *hit).normal == std::array{1.0, 0.0});
}

}  // namespace sliding
