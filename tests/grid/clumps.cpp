// The model's grids are too small for most ways of sorting an uneven crowd. These are not, and each is held to brute
// force.
#include <vicinity/neighbor_grid.hpp>

#include "models/choices.hpp"
#include "support/catch.hpp"

namespace {
namespace grid_clumps {

namespace vc = vicinity;
using point = std::array<float, 2>;
using grid = vc::neighbor_grid<point>;
using indices = std::vector<std::uint32_t>;

/// All coordinates are whole numbers below this, so that each rank is exact and many are equal.
constexpr int world_side = 2'048;

struct layout {
    const char* name;
    int clumps;
    int size;
    int width;
};

constexpr layout layouts[] = {{"each in one cell", 120, 25, 6},
                              {"each with a table", 90, 70, 9},
                              {"a few that fill a fifth of the world", 2, 1'000, 600},
                              {"piles", 3, 300, 1}};

point whole_point(models::choices& pick, int limit) {
    const auto one = [&] { return static_cast<float>(static_cast<int>(pick.between(0, limit)) % limit); };
    return {one(), one()};
}

/// The first lies across both seams.
std::vector<point> points_of(const layout& plan, models::choices& pick) {
    std::vector<point> points;
    for (int clump = 0; clump < plan.clumps; ++clump) {
        const point corner = clump == 0 ? point{world_side - 3, world_side - 3} : whole_point(pick, world_side);
        for (int i = 0; i < plan.size; ++i) {
            const point step = whole_point(pick, plan.width);
            points.push_back(
                {std::fmod(corner[0] + step[0], float{world_side}), std::fmod(corner[1] + step[1], float{world_side})});
        }
    }
    return points;
}

/// The k nearest within a distance that pass a filter: nearest first, and equally near ones by index.
indices by_brute_force(const std::vector<point>& points, point from, std::size_t k, float distance, bool wraps,
                       const auto& accepts) {
    std::vector<std::pair<float, std::uint32_t>> ranked;
    for (std::uint32_t i = 0; i < points.size(); ++i) {
        float squared = 0;
        for (const std::size_t a : {0U, 1U}) {
            const float direct = std::abs(points[i][a] - from[a]);
            const float gap = wraps ? std::min(direct, world_side - direct) : direct;
            squared += gap * gap;
        }
        if (squared <= distance * distance && accepts(i)) ranked.emplace_back(squared, i);
    }
    const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(k, ranked.size()));
    std::partial_sort(ranked.begin(), end, ranked.end());
    indices found;
    std::transform(ranked.begin(), end, std::back_inserter(found), [](auto each) { return each.second; });
    return found;
}

TEST_CASE("Among clumps, the grid finds the nearest and the neighbors that brute force does", "[large]") {
    const layout plan = GENERATE(layouts[0], layouts[1], layouts[2], layouts[3]);
    const bool wraps = GENERATE(false, true);
    CAPTURE(plan.name, wraps);
    models::choices pick(3);
    const std::vector<point> points = points_of(plan, pick);
    grid::options_type options;
    if (wraps) options.wrap = vc::box{point{0, 0}, point{world_side, world_side}};
    grid index(options);
    index.rebuild(points);

    constexpr float any_distance = 2 * world_side;
    for (const std::size_t k : {1U, 8U, 80U}) {
        for (std::uint32_t i = 0; i < 40; ++i) {
            const point from = i % 2 == 0 ? points[i * points.size() / 40] : whole_point(pick, world_side);
            const float distance = i % 5 == 0 ? 150 : any_distance;
            const auto one_in_seven = [](std::uint32_t each) { return each % 7 == 0; };
            CAPTURE(k, from, distance);
            indices found;
            index.nearest(from, k, found, {.max_distance = distance});
            REQUIRE(found == by_brute_force(points, from, k, distance, wraps, [](std::uint32_t) { return true; }));
            index.nearest(from, k, found, {.max_distance = distance}, one_in_seven);
            REQUIRE(found == by_brute_force(points, from, k, distance, wraps, one_in_seven));
        }
    }

    std::size_t lists = 0;
    const auto others_near = [&](std::uint32_t own, std::size_t k, float distance) {
        return by_brute_force(points, points[own], k, distance, wraps,
                              [own](std::uint32_t each) { return each != own; });
    };
    for (const std::size_t k : {1U, 8U, 30U}) {
        index.for_each_nearest(k, any_distance, [&](std::uint32_t own, std::span<const std::uint32_t> found) {
            if (++lists % 101 == 0) REQUIRE(indices(found.begin(), found.end()) == others_near(own, k, any_distance));
        });
    }
    index.for_each_neighborhood(5.0F, [&](std::uint32_t own, std::span<const std::uint32_t> found) {
        if (++lists % 101 != 0) return;
        REQUIRE(models::sorted(indices(found.begin(), found.end())) ==
                models::sorted(others_near(own, points.size(), 5)));
    });
    CHECK(lists == 4 * points.size());
}

TEST_CASE("A filter is asked about no body twice, and about few if it takes the nearest") {
    models::choices pick(4);
    const std::vector<point> points = points_of({"", 1, 2'000, world_side}, pick);
    grid index;
    index.rebuild(points);
    indices found;
    for (const bool takes : {true, false}) {
        indices asked;
        index.nearest(point{900, 900}, 1, found, {}, [&](std::uint32_t each) {
            asked.push_back(each);
            return takes;
        });
        CHECK(found.size() == (takes ? 1 : 0));
        CHECK(asked.size() == (takes ? 1 : points.size()));
        std::sort(asked.begin(), asked.end());
        CHECK(std::adjacent_find(asked.begin(), asked.end()) == asked.end());
    }
}

}  // namespace grid_clumps
}  // namespace
