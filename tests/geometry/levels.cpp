// Casts through whole levels: closed ones that no ray may leave, and real ones.
#include <vicinity/octree.hpp>
#include <vicinity/quadtree.hpp>

#include "models/choices.hpp"
#include "models/plain_solids.hpp"
#include "support/catch.hpp"
#include "support/character.hpp"
#include "support/data.hpp"
#include "support/vectors.hpp"

namespace levels {

namespace plain = models::plain;

TEMPLATE_TEST_CASE("No ray leaves a ring of walls, even through a corner", "", vec2, dvec2) {
    using point = TestType;
    models::choices pick(1);
    const dvec2 center = GENERATE(dvec2{0}, dvec2{7000.3, -900.1});
    std::vector<point> ring;
    for (int i = 0; i < 300; ++i)
        ring.emplace_back(center + dvec2{std::cos(i * 0.02094), std::sin(i * 0.02094)} * pick.between(9, 9.1));
    vc::quadtree<point, int> walls;
    for (std::size_t i = 0; i < ring.size(); ++i)
        walls.insert(vc::capsule<point>{ring[i], ring[(i + 1) % ring.size()], 0}, 0);
    for (std::size_t i = 0; i < 3000; ++i) {
        const point eye(center + dvec2{pick.between(-3, 3), pick.between(-3, 3)});
        const point& corner = ring[i % ring.size()];
        CAPTURE(eye, corner);
        REQUIRE(walls.cast_any(vc::ray{eye, corner - eye}, {.skips_resting = i % 7 == 0}));
        REQUIRE(walls.cast_any(vc::segment{eye, corner}));
    }
}

TEMPLATE_TEST_CASE("No ray leaves a closed mesh, even through an edge or a corner", "", vec3, dvec3) {
    using point = TestType;
    models::choices pick(2);
    const dvec3 center = GENERATE(dvec3{0}, dvec3{7000.3, -900.1, 33.3});
    const auto corner_at = [&](int ring, int step) {
        const double width = ring % 12 == 0 ? 0 : std::sin(ring * 0.2618);
        const double turn = step % 20 * 0.31416;
        return point(center + dvec3{width * std::cos(turn), std::cos(ring * 0.2618), width * std::sin(turn)} * 9.3);
    };
    std::vector<vc::triangle<point>> triangles;  // Those at the poles have no area.
    for (int i = 0; i < 240; ++i) {
        const int ring = i / 20;
        triangles.push_back({corner_at(ring, i), corner_at(ring + 1, i), corner_at(ring + 1, i + 1)});
        triangles.push_back({corner_at(ring, i), corner_at(ring, i + 1), corner_at(ring + 1, i + 1)});
    }
    vc::octree<point, int> mesh;
    for (const vc::triangle<point>& each : triangles) mesh.insert(each, 0);
    for (std::size_t i = 0; i < 5000; ++i) {
        const point eye(center + dvec3{pick.between(-3, 3), pick.between(-3, 3), pick.between(-3, 3)});
        const vc::triangle<point>& aim = triangles[i % triangles.size()];
        const point goal(
            glm::mix(dvec3(aim.a), dvec3(i % 3 == 0 ? aim.b : aim.c), pick.one_in(2) ? 0 : pick.between(0, 1)));
        CAPTURE(eye, goal);
        const auto hit = mesh.cast_first(vc::ray{eye, goal - eye}, {.skips_resting = i % 7 == 0});
        REQUIRE(hit);
        REQUIRE(std::abs(hit->distance - glm::distance(eye, goal)) < 0.01F);
    }
}

/// For whole numbers, whose products are exact.
bool segments_meet(dvec2 a, dvec2 b, dvec2 c, dvec2 d) {
    const auto side = [](dvec2 from, dvec2 to, dvec2 p) {
        return glm::sign((to.x - from.x) * (p.y - from.y) - (to.y - from.y) * (p.x - from.x));
    };
    return std::min(a.x, b.x) <= std::max(c.x, d.x) && std::min(c.x, d.x) <= std::max(a.x, b.x) &&
           std::min(a.y, b.y) <= std::max(c.y, d.y) && std::min(c.y, d.y) <= std::max(a.y, b.y) &&
           side(a, b, c) * side(a, b, d) <= 0 && side(c, d, a) * side(c, d, b) <= 0;
}

TEMPLATE_TEST_CASE("A sight line through a real level meets the walls that exact arithmetic says", "[data]", vec2,
                   glm::ivec2) {
    using point = TestType;
    const auto as_point = [](const support::map_point& p) { return point(p[0], p[1]); };
    const auto all = support::read_flat_levels();
    REQUIRE(all.size() == 3);
    for (const auto& [name, level] : all) {
        vc::quadtree<point, int> walls;
        for (const auto& [from, to] : level.walls) walls.insert(vc::capsule<point>{as_point(from), as_point(to), 0}, 0);
        int clear = 0;
        for (std::size_t i = 1; i < level.things.size(); i += 2) {
            const vc::segment line{as_point(level.things[i - 1]), as_point(level.things[i])};
            std::vector<std::size_t> expected;
            for (std::size_t k = 0; k < level.walls.size(); ++k) {
                const auto& [from, to] = level.walls[k];
                if (segments_meet(line.from, line.to, {from[0], from[1]}, {to[0], to[1]})) expected.push_back(k);
            }
            std::vector<std::size_t> found;
            walls.cast(line, [&](auto entry, auto) { found.push_back(entry.handle().index()); });
            CAPTURE(line.from, line.to);
            REQUIRE(models::sorted(found) == expected);
            REQUIRE(static_cast<bool>(walls.cast_any(line)) == !expected.empty());
            clear += int{expected.empty()};
        }
        CHECK(clear > 50);
    }
}

struct real_mesh {
    explicit real_mesh(const std::string& name) {
        const auto all = support::read_meshes<vec3>();
        for (const auto& [a, b, c] : all.at(name)) {
            tree.insert(vc::triangle{a, b, c}, 0);
            triangles.push_back({a, b, c});
        }
    }

    vec3 above_any_triangle(models::choices& pick, float height) const {
        const auto& [a, b, c] = triangles[pick.below(triangles.size())];
        return (a + b + c) / 3.0F + vec3{0, height, 0};
    }

    /// By brute force, over the triangles whose bounds the move's touch.
    template <class Shape>
    [[nodiscard]] plain::real least_gap(const Shape& shape, vec3 offset) const {
        const vc::box<vec3> own = shape.bounds();
        const vc::box reach{glm::min(own.lower, own.lower + offset) - 0.1F,
                            glm::max(own.upper, own.upper + offset) + 0.1F};
        plain::real least = 0.1L;
        for (const vc::triangle<vec3>& each : triangles) {
            if (reach.overlaps(each.bounds()))
                least = std::min(
                    least, plain::least_gap(plain::solid_of(shape), plain::place_of(offset), plain::solid_of(each)));
        }
        return least;
    }

    std::vector<vc::triangle<vec3>> triangles;
    vc::octree<vec3, int> tree;
};

constexpr auto body_at = [](vec3 feet) { return vc::capsule{feet + vec3{0, 0.4F, 0}, feet + vec3{0, 1.4F, 0}, 0.4F}; };

TEST_CASE("Rays and capsules in a real mesh stop where brute force says", "[data]") {
    const real_mesh mesh(GENERATE("dungeon", "nav_test"));
    models::choices pick(3);
    int hits = 0;
    const auto check = [&](const auto& shape, const auto& hit, vec3 offset) {
        const float clear = hit ? hit->distance - 1e-3F : glm::length(offset);
        if (clear > 0) REQUIRE(mesh.least_gap(shape, glm::normalize(offset) * clear) > 0);
        if (hit) REQUIRE(mesh.least_gap(shape, glm::normalize(offset) * hit->distance) < 1e-4L);
        hits += hit && hit->distance > 0 ? 1 : 0;
    };
    for (int i = 0; i < 60; ++i) {
        const vec3 from = mesh.above_any_triangle(pick, 0.7F);
        const vec3 offset(pick.between(-3, 3), pick.between(-3, 1), pick.between(-3, 3));
        CAPTURE(from, offset);
        check(vc::sphere{from, 0.0F}, mesh.tree.cast_first(vc::ray{from, offset, glm::length(offset)}), offset);
        check(body_at(from), mesh.tree.cast_first(vc::swept{body_at(from), offset}), offset);
    }
    CHECK(hits > 25);
}

TEST_CASE("Characters roam a real mesh, and never get into it", "[data]") {
    const real_mesh mesh(GENERATE("dungeon", "nav_test"));
    models::choices pick(4);
    double walked = 0;
    for (int characters = 0; characters < 12;) {
        vec3 feet = mesh.above_any_triangle(pick, 0.3F);
        if (mesh.least_gap(body_at(feet), vec3{0}) <= 0) continue;
        ++characters;
        for (int leg = 0; leg < 5; ++leg) {
            const vec3 start = feet;
            const double heading = pick.between(0, 6.28);
            const vec3 move(0.1 * std::cos(heading), -0.05, 0.1 * std::sin(heading));
            for (int frame = 0; frame < 40; ++frame) feet = support::move_and_slide(mesh.tree, body_at, feet, move);
            CAPTURE(start, feet);
            REQUIRE(mesh.least_gap(body_at(feet), vec3{0}) > -1e-3L);
            walked += static_cast<double>(glm::distance(start, feet));
        }
    }
    CHECK(walked > 120);  // Of 240 m with nothing in the way.
}

}  // namespace levels
