// A shape that says it encloses a box has a query take all that is in there untested, so it must never be wrong.
#include <vicinity/geometry.hpp>
#include <vicinity/quadtree.hpp>

#include "models/choices.hpp"
#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace encloses {

/// Tries random boxes on a lattice of quarters, and returns the share of those whose samples are all inside that the
/// shape said yes to.
template <class Point>
double share_recognized(const vc::any_shape<Point>& shape) {
    models::choices pick(11);
    int inside = 0;
    int recognized = 0;
    for (int trial = 0; trial < 1'500; ++trial) {
        vc::box<Point> box;
        for (int a = 0; a < Point::length(); ++a) {
            box.lower[a] = static_cast<float>(pick.below(64)) / 4 - 9;
            box.upper[a] = box.lower[a] + static_cast<float>(pick.below(4));
        }
        bool is_inside = true;
        for (int sample = 0; is_inside && sample < (vc::point_2d<Point> ? 25 : 125); ++sample) {
            Point p;
            for (int a = 0, rest = sample; a < Point::length(); ++a, rest /= 5) {
                p[a] = box.lower[a] + (box.upper[a] - box.lower[a]) * static_cast<float>(rest % 5) / 4;
            }
            is_inside = shape.contains(p);
        }
        if (shape.encloses(box)) REQUIRE(is_inside);
        inside += int{is_inside};
        recognized += int{shape.encloses(box)};
    }
    REQUIRE(inside > 50);
    return static_cast<double>(recognized) / inside;
}

const std::vector<std::vector<vec2>> courtyard{{{-8, -8}, {8, -7}, {7, 8}, {0, 4}, {-8, 8}},
                                               {{-1, -1}, {0, -1}, {0, 0}}};

TEST_CASE("Every shape encloses only boxes that it contains, and nearly all of those") {
    const auto turn = vc::rotation<vec2>::from_angle(0.6);
    CHECK(share_recognized<vec2>(square(-5, 5)) == 1);
    CHECK(share_recognized<vec2>(vc::sphere{vec2{0, 0}, 5}) == 1);
    CHECK(share_recognized<vec2>(vc::oriented_box{vec2{0, 0}, vec2{7, 4}, turn}) == 1);
    CHECK(share_recognized<vec2>(vc::convex<vec2>{{{1, 1}, 4}, {{-1, 2}, 3}}) == 1);
    CHECK(share_recognized<vec2>(vc::triangle{vec2{-8, -7}, vec2{8, -5}, vec2{0, 8}}) == 1);
    CHECK(share_recognized<vec2>(vc::cone{vec2{-6, 0}, vec2{3, 1}, 0.7F, 14}) > 0.95);
    CHECK(share_recognized<vec2>(vc::cone{vec2{0, 0}, vec2{3, 1}, 2.3F, 8}) > 0.85);
    CHECK(share_recognized<vec2>(vc::ellipsoid{vec2{0, 0}, vec2{8, 4}, turn}) > 0.95);
    CHECK(share_recognized<vec2>(vc::capsule{vec2{-4, -3}, vec2{4, 3}, 4}) > 0.95);
    CHECK(share_recognized<vec2>(vc::polygon<vec2>(courtyard)) > 0.8);
    CHECK(share_recognized<vec3>(vc::prism<vec3>(vc::polygon<vec2>(courtyard), {.bottom = -5, .top = 5})) > 0.8);
    CHECK(share_recognized<vec3>(vc::prism<vec3>(vc::sphere{vec2{0, 0}, 7}, {.up = vc::axis::z, .top = 3})) == 1);
    CHECK(!vc::polygon<vec2>(courtyard).encloses(square(-2, 2)));  // Its corners are inside, but it holds the hole.
}

template <class Base>
struct right_half_of : Base {
    [[nodiscard]] bool contains(vec2 p) const { return p.x >= 0 && Base::contains(p); }
};

TEST_CASE("A shape that derives from a built-in one is not taken for all of it") {
    vc::quadtree<vec2, int> tree({.max_objects = 2});
    for (int i = 0; i < 100; ++i) tree.insert(vec2{i % 10 - 5, i / 10 - 5}, i);
    std::vector<vc::entity_handle> found;
    tree.query(right_half_of<vc::sphere<vec2>>{{{0, 0}, 50}}, found);
    CHECK(found.size() == 50);
    tree.query(right_half_of<vc::universe>{}, found);
    CHECK(found.size() == 50);
    STATIC_REQUIRE(vc::enclosing_shape<vc::universe, vec2>);
    STATIC_REQUIRE(vc::enclosing_shape<vc::prism<vec3>, vec3>);
}

}  // namespace encloses
