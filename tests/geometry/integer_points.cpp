// What is handed back to integers is rounded, at the ends of their range too.
#include <vicinity/debug_draw.hpp>
#include <vicinity/vicinity.hpp>

#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace integer_points {

/// Q16.16.
struct fixed_vector {
    std::int32_t raw[2];
    bool operator==(const fixed_vector&) const = default;
};

/// Its traits are of the first kind, and do not say that it is made of integers.
struct tile {
    int column, row;
    bool operator==(const tile&) const = default;
};

struct packed {
    int x : 16;
    int y : 16;
};

}  // namespace integer_points

template <>
struct vicinity::point_traits<integer_points::fixed_vector> {
    using scalar_type = double;
    using integer_type = std::int32_t;
    static constexpr int fraction_bits = 16;
    static constexpr std::size_t dimensions = 2;
    static std::int32_t get(const integer_points::fixed_vector& p, std::size_t axis) { return p.raw[axis]; }
    static integer_points::fixed_vector make(std::int32_t x, std::int32_t y) { return {{x, y}}; }
};

template <>
struct vicinity::point_traits<integer_points::tile> {
    using scalar_type = double;
    static constexpr std::size_t dimensions = 2;
    static double get(const integer_points::tile& p, std::size_t axis) { return axis == 0 ? p.column : p.row; }
    static integer_points::tile make(double x, double y) { return {static_cast<int>(x), static_cast<int>(y)}; }
};

namespace integer_points {

using glm::ivec2;
using glm::ivec3;

static_assert(std::same_as<vc::scalar_of<ivec3>, double> && vc::point_3d<ivec3> && vc::integer_point<ivec3>);
static_assert(!vc::integer_point<vec2> && !vc::point<glm::bvec2> && !vc::point<packed>);

TEMPLATE_TEST_CASE("Integers are rounded outward, and stop at the ends of their range", "", std::int8_t, std::uint16_t,
                   std::int32_t, std::uint32_t) {
    using point = std::array<TestType, 2>;
    constexpr TestType low = std::numeric_limits<TestType>::min();
    constexpr TestType high = std::numeric_limits<TestType>::max();
    const vc::box<point> everything = vc::universe::bounds();
    CHECK(everything.lower == point{low, low});
    CHECK(everything.upper == point{high, high});
    const vc::box<point> bounds = vc::sphere{point{low, high}, 2.25}.bounds();
    CHECK(bounds.lower == point{low, high - 3});
    CHECK(bounds.upper == point{low + 3, high});
    CHECK(vc::sphere{point{9, 9}, 5}.bounds().upper == point{14, 14});
    CHECK(vc::capsule{point{9, 9}, point{9, 20}, 5}.bounds().lower == point{4, 4});
    CHECK(vc::sphere{point{9, 9}, double{not_a_number}}.bounds().upper == point{0, 0});
    CHECK(vc::on_ground<point>(dvec3{2.5, 0, 1e100}, vc::axis::y) == point{2, high});
    CHECK(vc::on_ground<point>(dvec3{2.51, 0, -infinite}, vc::axis::y) == point{3, low});
    CHECK(vc::tree_options<point>{}.validate());
}

TEST_CASE("An offset in unsigned integers wraps around") {
    const vc::neighbor_grid<glm::uvec2> grid;
    CHECK(glm::uvec2{5, 5} + grid.offset({5, 5}, {2, 9}) == glm::uvec2{2, 9});
}

TEST_CASE("A nearest point of integers is inside, and a distance is not rounded") {
    const vc::prism<ivec3> tower(vc::sphere{ivec2{0, 0}, 7.3}, {.bottom = 0.5, .top = 9.5});
    for (int x = 8; x < 20; ++x) {
        const ivec3 outside{x, 12, 15 - x};
        const double distance = std::hypot(std::hypot(x, 15 - x) - 7.3, 2.5);
        const ivec3 nearest = vc::nearest_point(tower, outside);
        CHECK(support::is_near(vc::distance_to(tower, outside), distance));
        CHECK(tower.contains(nearest));
        CHECK(std::hypot(nearest.x - x, nearest.y - 12, nearest.z - outside.z) < distance + 1.5);
    }
}

TEST_CASE("A fixed-point type counts in its own units") {
    constexpr std::int32_t one = 1 << 16;
    vc::quadtree<fixed_vector, int> tree;
    const vc::entity_handle unit = *tree.insert(fixed_vector{{3 * one, 4 * one}}, 0);
    tree.insert(fixed_vector{{3 * one, 4 * one + 1}}, 1);
    std::vector<vc::entity_handle> found;
    tree.query(vc::sphere{fixed_vector{}, 5}, found);
    CHECK(found == std::vector{unit});

    tree.move(unit, vc::box{fixed_vector{}, fixed_vector{{3, 4}}});
    tree.move(unit, fixed_vector{{-one, -one}});
    CHECK(tree.bounds(unit).lower == fixed_vector{{-one - 1, -one - 2}});
    CHECK(tree.bounds(unit).upper == fixed_vector{{-one + 2, -one + 2}});
    CHECK(tree.options().bounds.lower.raw[0] == std::numeric_limits<std::int32_t>::min());
}

TEST_CASE("A box is found at its corners even if the traits hide their integers") {
    vc::quadtree<tile, int> tree;
    const vc::entity_handle crate = *tree.insert(vc::box{tile{0, 0}, tile{3, 5}}, 0);
    for (const tile to : {tile{10, -10}, tile{-7, 7}, tile{0, 0}}) {
        tree.move(crate, to);
        const auto [lower, upper] = tree.bounds(crate);
        CHECK(tree.position(crate) == to);
        CHECK(upper.column - lower.column == 3);
        CHECK(upper.row - lower.row == 5);
        for (const tile corner : {lower, upper}) {
            CHECK(tree.query(vc::box{corner, corner}, [](auto) { return vc::flow::stop; }) == vc::flow::stop);
        }
    }
}

TEST_CASE("Shapes of integers are drawn to the nearest point") {
    struct recorder final : vc::debug_canvas<ivec2> {
        [[nodiscard]] vc::box<ivec2> window() const override { return vc::universe::bounds(); }
        void line(const ivec2& from, const ivec2& /*to*/, vc::debug_color /*color*/) override { ends.push_back(from); }
        void dot(const ivec2& /*position*/, vc::debug_color /*color*/) override {}

        std::vector<ivec2> ends;
    };
    for (const double radius : {0.4, 20.6}) {
        recorder canvas;
        vc::draw(canvas, vc::any_shape<ivec2>(vc::sphere{ivec2{-50, 0}, radius}), vc::debug_color::from_rgb(0));
        REQUIRE(canvas.ends.size() > 8);
        for (const ivec2 end : canvas.ends) CHECK(std::abs(std::hypot(end.x + 50, end.y) - radius) < 0.71);
    }
}

}  // namespace integer_points
