// With whole numbers, what touches exactly is a hit, and what misses by the least that it can is none. The model works
// in integers alone, and its shapes have sides along Pythagorean directions, so that exact touches are common.
#include <vicinity/vicinity.hpp>

#include <numbers>

#include "models/choices.hpp"
#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace touches {

using glm::ivec2;
using glm::ivec3;
using whole = glm::vec<3, std::int64_t>;

std::int64_t dot(const whole& a, const whole& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

whole cross(const whole& a, const whole& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// A squared distance, as a fraction.
struct gap {
    std::int64_t numerator = 0;
    std::int64_t denominator = 1;

    [[nodiscard]] bool is_within(std::int64_t radius) const { return numerator <= radius * radius * denominator; }
    [[nodiscard]] bool is_exactly(std::int64_t radius) const { return numerator == radius * radius * denominator; }
    bool operator<(const gap& other) const { return numerator * other.denominator < other.numerator * denominator; }
};

gap to_segment(const whole& p, const whole& a, const whole& b) {
    if (dot(p - a, b - a) <= 0) return {dot(p - a, p - a)};
    if (dot(p - b, b - a) >= 0) return {dot(p - b, p - b)};
    const whole area = cross(p - a, b - a);
    return {dot(area, area), dot(b - a, b - a)};
}

/// For two segments in the plane.
gap between_segments(const whole& p, const whole& q, const whole& a, const whole& b) {
    if (cross(q - p, a - p).z * cross(q - p, b - p).z < 0 && cross(b - a, p - a).z * cross(b - a, q - a).z < 0)
        return {};
    return std::min({to_segment(p, a, b), to_segment(q, a, b), to_segment(a, p, q), to_segment(b, p, q)});
}

/// All that is within `radius` of a point, a segment, or a convex ring that runs counterclockwise.
struct plain_shape {
    std::vector<whole> corners;
    std::int64_t radius = 0;

    [[nodiscard]] gap core_to(const whole& from, const whole& to) const {
        gap least{1'000'000};
        bool holds_start = corners.size() > 2;
        for (std::size_t i = 0; i < corners.size(); ++i) {
            const whole& next = corners[(i + 1) % corners.size()];
            least = std::min(least, between_segments(from, to, corners[i], next));
            holds_start = holds_start && cross(next - corners[i], from - corners[i]).z >= 0;
        }
        return holds_start ? gap{} : least;
    }
};

class dice {
public:
    explicit dice(std::uint64_t seed) : pick(seed << 32U) {
        if (pick.one_in(2)) origin = {up_to(4000) - 2000, up_to(4000) - 2000, 0};
    }

    std::int64_t up_to(std::size_t most) { return pick.below(most + 1); }
    whole near() { return origin + whole{up_to(40) - 20, up_to(40) - 20, 0}; }

    /// Its length is whole.
    whole step() {
        whole v = pick.any_of<whole>({{3, 4, 0}, {4, 3, 0}, {5, 12, 0}, {15, 8, 0}, {1, 0, 0}});
        for (std::int64_t turns = up_to(3); turns != 0; --turns) v = {-v.y, v.x, 0};
        return v * (1 + up_to(2));
    }

    models::choices pick;
    whole origin{0};
};

template <class Point>
std::pair<vc::any_shape<Point>, plain_shape> any_shape(dice& roll) {
    using S = vc::scalar_of<Point>;
    const whole a = roll.near();
    const std::int64_t radius = roll.up_to(13);
    const whole u = roll.step();
    whole v = roll.step();
    while (cross(u, v).z <= 0) v = roll.step();
    const std::vector<whole> ring{a, a + u, a + u + v, a + v};
    switch (roll.up_to(5)) {
        case 0: return {vc::sphere{Point(a), static_cast<S>(radius)}, {{a}, radius}};
        case 1: return {vc::ellipsoid{Point(a), Point(whole{radius + 1})}, {{a}, radius + 1}};
        case 2: return {vc::capsule{Point(a), Point(a + u), static_cast<S>(radius)}, {{a, a + u}, radius}};
        case 3: return {vc::polygon<Point>(std::vector<Point>(ring.begin(), ring.end())), {ring}};
        case 4: {
            std::vector<vc::plane<Point>> planes;
            for (std::size_t i = 0; i < 4; ++i) {
                const whole outward = cross(ring[(i + 1) % 4] - ring[i], {0, 0, 1});
                planes.push_back({Point(outward), static_cast<S>(dot(outward, ring[i]))});
            }
            return {vc::convex<Point>(planes), {ring}};
        }
        default: {
            const whole x{radius, 0, 0};
            const whole y{0, 1 + roll.up_to(9), 0};
            const auto turn = vc::rotation<Point>::from_angle(std::numbers::pi / 2);
            return {vc::oriented_box{Point(a), Point(whole{y.y, x.x + 1, 0}), turn},
                    {{a - x - y - whole{1, 0, 0}, a + x - y + whole{1, 0, 0}, a + x + y + whole{1, 0, 0},
                      a - x + y - whole{1, 0, 0}}}};
        }
    }
}

TEST_CASE("An agent that touches a triangle's slanted side exactly enters it") {
    vc::region_tree<ivec2, int> map;
    map.add(map.root(), vc::polygon<ivec2>{{-8, -456}, {24, -480}, {-8, -480}}, 1);
    vc::region_tracker<ivec2, int> tracker({.policy = vc::overlap_policy::all});
    tracker.add({8, -448}, {.radius = 16});
    CHECK(tracker.update(map).size() == 1);
}

TEMPLATE_TEST_CASE("A ball touches a shape just where integers say, in every call", "", vec2, dvec2, ivec2) {
    using S = vc::scalar_of<TestType>;
    int exact_touches = 0;
    for (std::uint64_t seed = 0; seed < 120; ++seed) {
        dice roll(seed);
        const auto [shape, plain] = any_shape<TestType>(roll);
        vc::region_tree<TestType, int> map;
        const vc::region_handle region = *map.add(map.root(), shape, 0);
        vc::region_tracker<TestType, int> tracker({.policy = vc::overlap_policy::all});
        for (int i = 0; i < 150; ++i) {
            const whole p = roll.near();
            const gap core = plain.core_to(p, p);
            std::int64_t least = 0;  // The least radius that touches.
            while (!core.is_within(plain.radius + least)) ++least;
            const bool is_exact = least != 0 && core.is_exactly(plain.radius + least);
            exact_touches += int{is_exact};

            INFO("seed " << seed << ", at " << p.x << ", " << p.y << ", radius " << least);
            REQUIRE(shape.contains(TestType(p)) == (least == 0));
            if (is_exact) REQUIRE(vc::distance_to(shape, TestType(p)) == static_cast<S>(least));
            for (std::int64_t radius = std::max<std::int64_t>(least - 1, 0); radius <= least; ++radius) {
                const vc::sphere ball{TestType(p), static_cast<S>(radius)};
                const std::size_t hits = radius == least ? 1 : 0;
                std::vector<vc::region_handle> regions;
                map.for_each_overlapping(ball, regions);
                REQUIRE(regions.size() == 1 + hits);

                const vc::agent_handle agent = *tracker.add(ball.center, {.radius = ball.radius});
                tracker.update(map);
                REQUIRE(tracker.is_in(agent, region) == (hits == 1));

                vc::quadtree<TestType, int> tree;
                tree.insert(ball, 0);
                std::vector<vc::entity_handle> found;
                tree.query(shape, found);
                REQUIRE(found.size() == hits);
            }
        }
    }
    CHECK(exact_touches > 1000);
}

TEMPLATE_TEST_CASE("A sweep touches a shape just where integers say", "", vec2, dvec2, ivec2) {
    int exact_touches = 0;
    for (std::uint64_t seed = 0; seed < 120; ++seed) {
        dice roll(seed);
        const auto [shape, plain] = any_shape<TestType>(roll);
        vc::region_tree<TestType, int> map;
        map.add(map.root(), shape, 0);
        for (int i = 0; i < 3000; ++i) {
            const whole step = roll.step();
            const whole through = roll.near();
            const whole from = through - step * roll.up_to(2);
            const whole to = through + step * roll.up_to(2);
            const std::int64_t radius = roll.pick.one_in(2) ? 0 : roll.up_to(9);
            const gap core = plain.core_to(from, to);
            const std::int64_t reach = plain.radius + radius;
            const bool is_exact = reach != 0 && core.is_exactly(reach);
            if (!is_exact && i % 40 != 0) continue;
            exact_touches += int{is_exact};

            INFO("seed " << seed << ", from " << from.x << ", " << from.y << " to " << to.x << ", " << to.y
                         << ", radius " << radius);
            vc::region_tracker<TestType, int> tracker({.policy = vc::overlap_policy::all});
            const auto agent = *tracker.add(TestType(from), {.radius = static_cast<vc::scalar_of<TestType>>(radius)});
            std::size_t events = tracker.update(map).size();
            tracker.sweep(agent, TestType(to));
            events += tracker.update(map).size();
            const bool ends_touching = plain.core_to(to, to).is_within(reach);
            REQUIRE(events == (ends_touching ? 1U : (core.is_within(reach) ? 2U : 0U)));

            int stretches = 0;
            shape.clip(TestType(from), TestType(to), [&](double /*enter*/, double /*leave*/) { ++stretches; });
            REQUIRE(stretches == int{core.is_within(plain.radius)});
        }
    }
    CHECK(exact_touches > 1000);
}

TEMPLATE_TEST_CASE("All that runs along a circle's tangent touches it", "", vec2, dvec2, ivec2) {
    const vc::sphere circle{TestType{0, 0}, 5};
    vc::quadtree<TestType, int> tree;
    tree.insert(circle, 0);
    for (int before = 1; before <= 20; ++before) {
        for (int after = 1; after <= 20; ++after) {
            INFO(before << " steps before, and " << after << " after");
            const TestType from{3 - 4 * before, 4 + 3 * before};  // On 3x + 4y = 25.
            const TestType to{3 + 4 * after, 4 - 3 * after};
            std::vector<vc::entity_handle> found;
            tree.query(vc::capsule{from, to, 0}, found);
            REQUIRE(found.size() == 1);
            REQUIRE(vc::capsule{from, to, 5}.contains({0, 0}));
            REQUIRE(tree.cast_any(vc::segment{from, to}));
            double touch = -1;
            circle.clip(from, to, [&](double enter, double /*leave*/) { touch = enter; });
            REQUIRE(support::is_near(touch, 1.0 * before / (before + after)));
        }
    }
}

TEMPLATE_TEST_CASE("In 3D too, a whole distance is exact", "", vec3, dvec3, ivec3) {
    using S = vc::scalar_of<TestType>;
    int exact_touches = 0;
    const auto check = [&](const auto& shape, const whole& p, gap core, std::int64_t radius) {
        std::int64_t least = 0;
        while (!core.is_within(radius + least)) ++least;
        INFO("at " << p.x << ", " << p.y << ", " << p.z << ", radius " << least);
        const S distance = vc::distance_to(shape, TestType(p));
        REQUIRE(std::ceil(distance) == static_cast<S>(least));
        if (least == 0 || !core.is_exactly(radius + least)) return;
        REQUIRE(distance == static_cast<S>(least));
        ++exact_touches;
    };
    // The rows of a turned box's frame. Each is 7 long.
    const std::array<whole, 3> rows{{{2, 3, 6}, {3, -6, 2}, {6, 2, -3}}};
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
        INFO("seed " << seed);
        dice roll(seed);
        const whole a = roll.near();
        const whole b = a + rows[seed % 3] * (1 + roll.up_to(3));
        const std::int64_t radius = roll.up_to(7);
        const vc::capsule limb{TestType(a), TestType(b), static_cast<S>(radius)};

        std::vector<vc::plane<TestType>> planes;
        for (const whole& row : rows) {
            planes.push_back({TestType(row), static_cast<S>(dot(row, a) + 7 * radius)});
            planes.push_back({TestType(-row), static_cast<S>(7 * radius + 7 - dot(row, a))});
        }
        const vc::convex<TestType> crate(planes);

        using flat = vc::ground_point<S>;
        const auto footprint = any_shape<glm::vec<2, S>>(roll);
        const auto tower = footprint.first.visit([]<class Shape>(const Shape& held) {
            const vc::prism_options<S> options{.up = vc::axis::z, .bottom = -2, .top = 3};
            if constexpr (std::same_as<Shape, vc::universe>)
                return vc::prism<TestType>(vc::box<flat>{}, options);
            else
                return vc::prism<TestType>(held, options);
        });

        for (int i = 0; i < 1000; ++i) {
            const whole below = roll.near();
            const whole p = below + whole{0, 0, roll.up_to(30) - 15};
            check(limb, p, to_segment(p, a, b), radius);

            gap to_crate{0, 49};
            for (const whole& row : rows) {
                const std::int64_t along = dot(row, p - a);
                const std::int64_t beyond = along - std::clamp(along, -7 * radius - 7, 7 * radius);
                to_crate.numerator += beyond * beyond;
            }
            check(crate, p, to_crate, 0);

            if (footprint.second.radius != 0) continue;
            gap to_tower = footprint.second.core_to(below, below);
            const std::int64_t above = p.z - std::clamp<std::int64_t>(p.z, -2, 3);
            to_tower.numerator += above * above * to_tower.denominator;
            check(tower, p, to_tower, 0);
        }
    }
    CHECK(exact_touches > 1000);
}

TEST_CASE("An ellipsoid contains the whole points of its boundary") {
    for (const ivec3 radii : {ivec3{13, 13, 13}, ivec3{41, 82, 41}, ivec3{9, 27, 45}}) {
        const vc::ellipsoid egg{ivec3{0}, radii};
        const whole r(radii);
        for (std::int64_t i = 0; i < (r.x + 1) * (r.y + 1) * (r.z + 1); ++i) {
            const whole p{i % (r.x + 1), i / (r.x + 1) % (r.y + 1), i / (r.x + 1) / (r.y + 1)};
            const whole terms{p.x * r.y * r.z, r.x * p.y * r.z, r.x * r.y * p.z};
            const bool is_inside = dot(terms, terms) <= r.x * r.y * r.z * r.x * r.y * r.z;
            if (egg.contains(p) != is_inside) FAIL("wrong at " << p.x << ", " << p.y << ", " << p.z);
        }
    }
}

TEST_CASE("A polygon's straight wall is as far away as a box's, to the last digit") {
    models::choices pick(5);
    for (int round = 0; round < 2000; ++round) {
        const dvec2 low{pick.between(-9, 0) / 7, pick.between(-9, 0) / 7};
        const dvec2 high{pick.between(1, 9) / 7, pick.between(1, 9) / 7};
        const vc::polygon<dvec2> room{low, {high.x, low.y}, high, {low.x, high.y}};
        const dvec2 p{pick.between(-9, 9) / 3, pick.between(-9, 9) / 3};
        REQUIRE(vc::distance_to_boundary(room, p) == vc::distance_to_boundary(vc::box{low, high}, p));
    }
}

}  // namespace touches
