#include <vicinity/geometry.hpp>
#include <vicinity/octree.hpp>
#include <vicinity/quadtree.hpp>

#include <numbers>

#include "support/catch.hpp"

namespace {
namespace tree_shapes {

namespace vc = vicinity;
using point = std::array<float, 3>;
using flat = std::array<float, 2>;
using handles = std::vector<vc::entity_handle>;

const vc::oriented_box<flat> plank{{0, 0}, {5, 0.1F}, vc::rotation<flat>::from_angle(std::numbers::pi / 4)};

TEST_CASE("A ball in the corner of a plank's bounds does not touch the plank, in any search") {
    vc::quadtree<flat, int> tree;
    const vc::entity_handle board = *tree.insert(plank, 0);
    const vc::sphere ball{flat{3, -3}, 0.5F};
    REQUIRE(tree.bounds(board).contains(ball.center));

    handles found;
    tree.query(ball, found);
    CHECK(found.empty());
    tree.query(ball.bounds(), found);
    CHECK(found.empty());
    tree.query(vc::capsule{flat{3, -3}, flat{2, -2}, 0.5F}, found);
    CHECK(found.empty());
    CHECK_FALSE(tree.cast_any(vc::segment{flat{3, -3}, flat{1, -1}}));

    std::vector<std::pair<vc::entity_handle, float>> nearest;
    tree.nearest(ball.center, 1, nearest);
    CHECK(nearest.at(0).second == Approx(std::sqrt(18.0F) - 0.1F));

    tree.insert(ball, 1);
    std::vector<std::pair<vc::entity_handle, vc::entity_handle>> pairs;
    tree.for_each_pair(3.6F, pairs).value();
    CHECK(pairs.empty());
    tree.for_each_pair(3.7F, pairs).value();
    CHECK(pairs.size() == 1);
}

TEST_CASE("An entry gives its shape back, where it has been moved to") {
    vc::octree<point, int> tree;
    const vc::entity_handle hero = *tree.insert(vc::capsule{point{0, 0.5F, 0}, point{0, 1.5F, 0}, 0.5F}, 0);
    tree.move(hero, {4, 1, 4}).value();
    const auto own = tree.at(hero);
    REQUIRE(own.as_capsule());
    CHECK(own.as_capsule()->from == point{4, 0.5F, 4});
    CHECK(own.position() == point{4, 1, 4});
    CHECK(own.radius() == 0.5F);
    CHECK(own.bounds().upper[1] == Approx(2));
    CHECK_FALSE(own.is_box());
    CHECK_FALSE(own.as_triangle());

    tree.move(hero, vc::box{point{0, 0, 0}, point{1, 1, 1}}).value();
    CHECK(tree.at(hero).is_box());
    CHECK_FALSE(tree.at(hero).as_capsule());
}

TEST_CASE("A small triangle that is parked far away, and brought back, is as it was") {
    vc::quadtree<flat, int> tree;
    const vc::triangle chip{flat{0, 0}, flat{0.05F, 0}, flat{0, 0.03F}};
    const vc::entity_handle handle = *tree.insert(chip, 0);
    const flat home = tree.position(handle);
    tree.move(handle, {1e7F, 0}).value();
    tree.move(handle, home).value();
    tree.shift_origin({3e6F, 0}).value();
    tree.shift_origin({-3e6F, 0}).value();
    CHECK(tree.at(handle).as_triangle()->b == chip.b);
    CHECK(tree.at(handle).as_triangle()->c == chip.c);
}

TEST_CASE("A wall of whole numbers with an odd length keeps it when it moves") {
    using whole = std::array<unsigned, 2>;
    vc::quadtree<whole, int> tree;
    const vc::entity_handle wall = *tree.insert(vc::capsule{whole{0, 0}, whole{3, 0}, 0}, 0);
    CHECK(tree.shift_origin({0, 0}));
    tree.move(wall, {10, 7}).value();
    CHECK(tree.position(wall) == whole{10, 7});
    CHECK(tree.at(wall).as_capsule()->from == whole{9, 7});
    CHECK(tree.at(wall).as_capsule()->to == whole{12, 7});
    CHECK(tree.bounds(wall).upper == whole{12, 7});
}

TEST_CASE("A capsule slides along a floor up to a wall, and learns the wall's normal") {
    vc::octree<point, int> level;
    const vc::entity_handle floor =
        *level.insert(vc::triangle{point{-100, 0, -100}, point{0, 0, 100}, point{100, 0, -100}}, 0);
    const vc::entity_handle wall = *level.insert(vc::box{point{8, 0, -9}, point{9, 3, 9}}, 1);
    const vc::swept step{vc::capsule{point{3, 0.5F, 3}, point{3, 1.5F, 3}, 0.5F}, point{10, 0, 0}};
    CHECK(level.cast_first(step)->entity == floor);

    const auto stop = level.cast_first(step, {.skips_resting = true});
    REQUIRE(stop);
    CHECK(stop->entity == wall);
    CHECK(stop->distance == Approx(4.5));
    CHECK(level.impact(step, *stop).point[0] == Approx(8));
    CHECK(level.impact(step, *stop).normal[0] == Approx(-1));
}

TEST_CASE("A long triangle far from the origin does not touch an ellipsoid whose bounds it misses") {
    using wide = std::array<double, 3>;
    constexpr double away = 3e9;
    const vc::ellipsoid<wide> egg{{away, away, away}, {1, 2, 3}};
    const auto touches_at = [&](double x) {
        const vc::triangle<wide> wall{{x, away - 9e3, away - 9e3}, {x, away + 9e3, away - 9e3}, {x, away, away + 9e3}};
        return vc::detail::touches_proxy<wide>(egg, vc::detail::primitive_of(wall).proxy());
    };
    CHECK(touches_at(away + 1));
    CHECK_FALSE(touches_at(away + 1.125));
}

TEST_CASE("The memory of a shape is used again when its entity is gone") {
    vc::quadtree<flat, int> tree;
    tree.remove(*tree.insert(plank, 0));
    const std::size_t early = tree.memory_bytes();
    for (int i = 0; i < 1'000; ++i) tree.remove(*tree.insert(plank, 0));
    CHECK(tree.memory_bytes() == early);
}

}  // namespace tree_shapes
}  // namespace
