// The real types of Eigen, SDL and SFML. Each part is left out where its headers are not installed.
#include <vicinity/vicinity.hpp>

#include "support/catch.hpp"

#if __has_include(<eigen3/Eigen/Geometry>)
#include <eigen3/Eigen/Geometry>

static_assert(vc::point_2d<Eigen::Vector2f> && vc::point_3d<Eigen::Vector3d> && vc::integer_point<Eigen::Vector2i>);
static_assert(!vc::point<Eigen::VectorXf> && !vc::point<Eigen::Vector4f> && !vc::point<Eigen::Quaternionf>);

TEST_CASE("Eigen's vectors are points") {
    using Eigen::Vector2f;
    const std::vector<Vector2f> points{{0, 0}, {3, 4}};
    vc::neighbor_grid<Vector2f> grid;
    grid.rebuild(points, [](const Vector2f& each) { return each * 2; });  // An expression, and not yet a vector.
    Vector2f offset{0, 0};
    grid.for_each_neighborhood_with_offsets(10, [&](std::uint32_t i, auto neighbors) {
        if (i == 0) offset = neighbors[0].offset;
    });
    CHECK(offset == Vector2f{6, 8});

    vc::interest_manager<Vector2f, int> world;
    world.add_perceiver(vc::sphere{points[0], 5}, {.chunk_events = true});
    const vc::entity_handle seen = *world.insert(points[0] + points[1], 1);
    CHECK(world.update().size() == 1);
    CHECK(world.position(seen) == points[1]);
    CHECK(world.chunk_events()[0].chunk.bounds.contains(points[0]));

    vc::region_tree<Vector2f, int> map;
    const vc::region_handle field = *map.add(map.root(), vc::polygon<Vector2f>{{0, 0}, {9, 0}, {0, 9}}, 1);
    CHECK(*map.nearest_point(field, {-2, 3}) == Vector2f{0, 3});

    const auto turn = vc::rotation<Eigen::Vector3f>::from_quaternion(Eigen::Quaternionf(1, 0, 0, 1));
    CHECK(turn.axes[0] == Eigen::Vector3f::UnitY());
    CHECK(vc::box<Eigen::Vector2i>::from_center({1, 2}, {3, 3}).lower == Eigen::Vector2i{-2, -1});
}

TEST_CASE("Eigen's matrices make frustums, whichever way they are stored") {
    Eigen::Matrix4f projection;  // A right angle of view, from 1 to 3 ahead.
    projection << 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -2, -3, 0, 0, -1, 0;
    const Eigen::Matrix4f view = Eigen::Affine3f(Eigen::Translation3f(-10, -20, -30)).matrix();
    const Eigen::Matrix<float, 4, 4, Eigen::RowMajor> by_rows = projection * view;
    using convex = vc::convex<Eigen::Vector3f>;
    for (const convex& frustum : {convex::frustum(projection * view), convex::frustum(by_rows)}) {
        CHECK(frustum.contains({13, 17, 27}));
        CHECK(frustum.contains(Eigen::Vector3f{10, 20, 30} - Eigen::Vector3f::UnitZ()));
        CHECK(!frustum.contains({13, 17, 28}));
        CHECK(!frustum.contains({10, 20, 26}));
    }
}
#endif

#if __has_include(<SDL2/SDL_rect.h>)
#include <SDL2/SDL_rect.h>

TEST_CASE("SDL's points are points, and its rectangles make boxes") {
    const auto button = vc::box<SDL_Point>::from_rectangle(SDL_Rect{10, 20, 30, 40});
    CHECK(button.contains({10, 20}));
    CHECK(button.contains({40, 60}));
    CHECK(!button.contains({41, 60}));
    const auto sprite = vc::box<SDL_FPoint>::from_rectangle(SDL_FRect{0.5F, 1, 2, 3});
    CHECK(sprite.upper.x == 2.5F);
    CHECK(sprite.upper.y == 4);
}
#endif

#if __has_include(<SFML/Graphics/Rect.hpp>)
#include <SFML/Graphics/Rect.hpp>
#include <SFML/System/Vector3.hpp>

static_assert(vc::point_3d<sf::Vector3f> && vc::integer_point<sf::Vector2u>);

TEST_CASE("SFML's vectors are points, and its rectangles make boxes") {
    const auto sprite = vc::box<sf::Vector2f>::from_rectangle(sf::FloatRect({5, 2}, {-4, 6}));
    CHECK(sprite.lower == sf::Vector2f{1, 2});
    CHECK(sprite.upper == sf::Vector2f{5, 8});
    CHECK(vc::box<sf::Vector2i>::from_rectangle(sf::IntRect({1, 2}, {3, 4})).upper == sf::Vector2i{4, 6});
}
#endif
