// Spheres, boxes, layers and casts in the grid. The model holds them all to brute force.
#include <vicinity/neighbor_grid.hpp>

#include <list>
#include <ranges>

#include "models/choices.hpp"
#include "support/catch.hpp"
#include "support/executors.hpp"
#include "support/vectors.hpp"

namespace grid_bodies {
namespace {

using grid = vc::neighbor_grid<vec2>;
using ball = vc::sphere<vec2>;
using indices = std::vector<std::uint32_t>;
using pairs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

constexpr vc::layer_mask red = 1;
constexpr vc::layer_mask blue = 2;

template <class Shape>
indices found_in(const grid& index, const Shape& shape, vc::layer_mask layers = vc::all_layers) {
    indices found;
    index.query(shape, found, {.layers = layers});
    return models::sorted(found);
}

}  // namespace

TEST_CASE("A rebuild skips and reports bad bodies") {
    grid index;
    const vc::batch_report report =
        index.rebuild(std::vector<ball>{{{0, 0}, 1}, {{0, 0}, -1}, {{0, 0}, not_a_number}, {{3, 0}, 0}});
    CHECK(report.accepted == 2);
    CHECK(report.first_skipped == 1);
    CHECK(report.error == vc::errc::negative_distance);
    CHECK(found_in(index, vc::universe{}) == indices{0, 3});
    CHECK(index.rebuild(std::vector<vc::box<vec2>>{{{1, 1}, {0, 0}}}).error == vc::errc::invalid_shape);
    CHECK(index.empty());
}

TEST_CASE("A rebuild takes a range with no random access, as an ECS's view is") {
    std::list<vec2> points;
    for (int i = 0; i < 700; ++i) points.emplace_back(i, 0);
    grid index;
    CHECK(index
              .rebuild(
                  points, std::identity{}, [](vec2 p) { return p.x < 300 ? red : blue; }, support::thread_executor{})
              .accepted == 700);
    CHECK(found_in(index, ball{{300, 0}, 1}, blue) == indices{300, 301});
}

TEST_CASE("A move to a point keeps a body's size, however far it has been") {
    grid index;
    index.insert(0, ball{{0, 0}, 2}, {.layers = red});
    index.insert(1, vc::box{vec2{-0.025F}, vec2{0.025F}});
    REQUIRE(index.move(0, {20, 0}));
    CHECK(found_in(index, ball{{22, 0}, 0}, red) == indices{0});
    REQUIRE(index.move(1, {1e7F, 1e7F}));
    REQUIRE(index.move(1, {0, 0}));
    CHECK(index.bounds(1).upper == vec2{0.025F});
    const auto never = [](std::uint32_t, std::uint32_t) { FAIL("a refused pass visits nothing"); };
    CHECK(index.for_each_pair(std::vector<float>{1, 1}, never).error() == vc::errc::needs_points);
}

TEST_CASE("A pass between two grids takes a side from each") {
    grid units;
    grid walls;
    units.rebuild(std::vector<ball>{{{0, 0}, 1}, {{4, 0}, 1}, {{4, 1}, 1}}, std::identity{},
                  [](ball each) { return each.center.y == 0 ? red : blue; });
    walls.rebuild(std::vector<vc::box<vec2>>{{{-9, 5}, {9, 6}}, {{5, -9}, {6, 9}}});
    pairs found;
    units.for_each_overlapping_pair(walls, found, {.first = red});
    CHECK(found == pairs{{1, 1}});
}

TEST_CASE("A batch of casts reports its bad paths, and an exact test chooses among the hits") {
    grid index;
    index.rebuild(std::vector<ball>{{{3, 0}, 1}, {{6, 0}, 1}});
    const std::vector<vc::segment<vec2>> shots{{{0, 0}, {9, 0}}, {{not_a_number, 0}, {9, 0}}, {{0, 9}, {9, 9}}};
    std::vector<std::pair<std::size_t, std::uint32_t>> hits;
    const vc::cast_report report = index.for_each_first_hit(
        shots, std::identity{}, [&](std::size_t i, grid::hit_type hit) { hits.emplace_back(i, hit.index); }, {},
        [](std::size_t, std::uint32_t body, float) { return body != 0; });
    CHECK(hits == decltype(hits){{0, 1}});
    CHECK(report.first_skipped == 1);
    CHECK(report.error == vc::errc::not_finite);
    CHECK(index.cast_any(shots[1]).error() == vc::errc::not_finite);
}

TEST_CASE("A cast goes on across a seam") {
    grid index({.wrap = vc::box{vec2{0}, vec2{10}}});
    index.insert(0, ball{{2, 5}, 1});
    const auto hit = index.cast_first(vc::ray{vec2{8, 5}, vec2{1, 0}});
    REQUIRE(hit);
    CHECK(hit->distance == 3);
    CHECK_FALSE(index.cast_any(vc::ray{vec2{8, 0}, vec2{1, 0}}));
    CHECK(support::is_misuse("missed", [&] { return index.cast_first(vc::ray{vec2{8, 0}, vec2{1, 0}})->index; }));
}

TEST_CASE("A box that is swept along a floor stops at the wall, with a point and a normal") {
    const bool wraps = GENERATE(false, true);
    grid index({.wrap = wraps ? std::optional(vc::box{vec2{-20}, vec2{20}}) : std::nullopt});
    index.rebuild(std::vector<vc::box<vec2>>{{{10, -1}, {30, 0}}, {{24, 0}, {25, 9}}});
    const vc::swept step{vc::box{vec2{15, 0}, vec2{16, 2}}, vec2{10, 0}};
    CHECK(index.cast_first(step)->index == 0);
    const auto hit = index.cast_first(step, {.skips_resting = true});
    REQUIRE(hit);
    CHECK(hit->index == 1);
    CHECK(hit->distance == 8);
    CHECK(index.impact(step, *hit).point.x == 24);
    CHECK(index.impact(step, *hit).normal == vec2{-1, 0});

    std::vector<std::pair<std::size_t, std::uint32_t>> hits;
    index.for_each_first_hit(std::vector(40, step), std::identity{},
                             [&](std::size_t i, grid::hit_type each) { hits.emplace_back(i, each.index); },
                             {.skips_resting = true});
    CHECK(hits.size() == 40);
    CHECK(hits.back() == std::pair<std::size_t, std::uint32_t>{39, 1});
}

TEST_CASE("A thousand shifts leave a grid's sizes and its memory as they were, and one too far is refused") {
    grid index;
    index.rebuild(std::views::iota(0, 200), [](int i) { return vc::box{vec2(i, 0), vec2(i, 0) + 0.3F}; });
    REQUIRE(index.shift_origin({0, 0}));
    const std::size_t bytes = index.memory_bytes();
    for (int round = 0; round < 1'000; ++round)
        REQUIRE(index.shift_origin(vec2{round % 2 == 0 ? 81'920.3F : -81'920.3F}));
    CHECK(std::abs(index.bounds(0).upper.x - index.bounds(0).lower.x - 0.3F) < 1e-6F);
    CHECK(index.memory_bytes() == bytes);
    REQUIRE(index.shift_origin({9e17F, 0}));
    CHECK(index.shift_origin({9e17F, 0}).error() == vc::errc::out_of_range);
    CHECK(index.shift_origin({not_a_number, 0}).error() == vc::errc::not_finite);
    CHECK(index.position(0).x == -9e17F);
}

TEST_CASE("More casts than fit one batch come in order, with any executor") {
    models::choices pick(4);
    const auto anywhere = [&] { return vec2(dvec2{pick.between(0, 100), pick.between(0, 100)}); };
    grid index;
    index.rebuild(std::views::iota(0, 600), [](int i) { return ball{vec2(i % 25, i / 25) * 4.0F, 1}; });
    std::vector<vc::segment<vec2>> shots(9'000);
    std::vector<std::size_t> wanted;
    for (std::size_t i = 0; i < shots.size(); ++i) {
        const vec2 from = anywhere();
        shots[i] = {from, i % 100 == 0 ? anywhere() : from + vec2{0.5F, 0.25F}};
        if (index.cast_any(shots[i])) wanted.push_back(i);
    }
    std::vector<std::size_t> found;
    index.for_each_blocked(shots, std::identity{}, found);
    CHECK(found == wanted);
    index.for_each_blocked(shots, std::identity{}, found, {}, support::thread_executor{3});
    CHECK(found == wanted);
}

}  // namespace grid_bodies
