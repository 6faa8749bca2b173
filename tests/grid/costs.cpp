// Costs that can be counted: bytes, and how many rows and slots a search examines.
#include <vicinity/join/run_finder.hpp>

#include <ranges>

#include "models/grid_invariants.hpp"
#include "support/catch.hpp"
#include "support/resource.hpp"
#include "support/vectors.hpp"

namespace grid_costs {
namespace {

namespace detail = vc::detail;
using grid = vc::neighbor_grid<vec2>;
using grid_3d = vc::neighbor_grid<vec3>;

template <class Shape>
std::size_t hits_in(const grid& index, const Shape& shape) {
    std::vector<std::uint32_t> hits;
    index.query(shape, hits);
    return hits.size();
}

/// A cube of points, `spacing` apart on average.
std::vector<vec3> scattered(std::size_t count, double spacing) {
    models::choices pick(11);
    const double side = spacing * std::cbrt(static_cast<double>(count));
    std::vector<vec3> points(count);
    for (vec3& p : points) p = vec3(pick.between(0, side), pick.between(0, side), pick.between(0, side));
    return points;
}

/// The mean number of rows and slots that a search of this radius examines, around a sample of the points.
std::size_t steps_around(const grid_3d& index, std::span<const vec3> points, float radius,
                         vc::layer_mask layers = vc::all_layers) {
    const auto& store = models::store_of(index);
    const auto choice = detail::layer_choice::of_search(layers);
    std::size_t steps = 0;
    const auto count_slots = [&](detail::slice<const detail::slot_range> runs) {
        for (const detail::slot_range run : runs) steps += run.size();
        return true;
    };
    constexpr std::size_t samples = 199;
    for (std::size_t i = 0; i < samples; ++i) {
        const auto center = hull(detail::to_vec(points[i * points.size() / samples]));
        detail::run_finder<float, 3>(store.set, count_slots).find(store.world, center, radius, choice);
        store.set.for_each_table(center, radius, choice, [&](const auto& table) {
            const auto window = table.window(center, radius);
            const auto rows = table.grid.cell_of(window.upper) - table.grid.cell_of(window.lower);
            steps += std::size_t{rows[1] + 1} * (rows[2] + 1);
            return true;
        });
    }
    return steps / samples;
}

/// With a radius of one spacing, a point has four neighbors, and its window eight.
constexpr std::size_t few_steps = 50;

}  // namespace

TEST_CASE("The grid's memory follows the points, whatever their pattern") {
    constexpr std::uint32_t count = 10'000;
    std::vector<vec2> pile(count, vec2{7});
    pile.back() = vec2{1e18F};
    grid index;
    index.rebuild(pile);
    CHECK(hits_in(index, vc::sphere{vec2{7}, 0.0F}) == count - 1);
    CHECK(index.memory_bytes() < 24 * count);
    for (std::uint32_t i = 0; i < count; ++i) REQUIRE(index.remove(i));

    for (int round = 0; round < 8'000; ++round) {
        index.remove(static_cast<std::size_t>(round % 8));
        index.insert(static_cast<std::size_t>(round % 8), vec2(round, -round));
    }
    CHECK(hits_in(index, vc::universe{}) == 8);
    CHECK(index.memory_bytes() < 40 * count);
}

TEST_CASE("A grid takes at most 48 bytes a point, also after single moves, and gives back what it can") {
    const std::vector<vec3> points = scattered(100'000, 0.52);
    support::counting_resource memory;
    grid_3d index({.memory = &memory});
    index.rebuild(points);
    index.for_each_pair(1.0F, [](std::uint32_t, std::uint32_t) { return vc::flow::stop; });
    CHECK(index.memory_bytes() < 27 * points.size());
    for (std::uint32_t i = 0; i < 5'000; ++i) index.move(i, points[i + 1]);
    CHECK(index.memory_bytes() < 48 * points.size());
    index.shrink_to_fit();
    CHECK(index.memory_bytes() < 26 * points.size());
    index.clear();
    index.shrink_to_fit();
    CHECK(memory.bytes == 0);
}

TEST_CASE("A grid that has reserved room for its points allocates no more") {
    const std::vector<vec3> points = scattered(10'000, 0.52);
    grid_3d index;
    REQUIRE(index.reserve(points.size()));
    const std::size_t reserved = index.memory_bytes();
    index.rebuild(points);
    CHECK(index.memory_bytes() == reserved);
}

TEST_CASE("A point that goes to and fro leaves no trail for queries to follow") {
    grid index;
    index.rebuild(std::views::iota(0, 8'000), [](int i) { return vec2(i, 50); });
    for (int i = 0; i < 900; ++i) index.move(0, vec2(i % 2 * 8 - 1, 0));
    CHECK(models::store_of(index).set.size() <= 8'002);
    models::inspect_grid_invariants(index);
}

TEST_CASE("A search examines a few dozen slots, whatever the cell size, the scale, and a stray") {
    const std::size_t count = GENERATE(3'000U, 30'000U);
    const double spacing = GENERATE(1e-4, 1.0, 5'000.0);
    const float cell_size = GENERATE(1e-6F, 1.0F, 1e6F);
    CAPTURE(count, spacing, cell_size);
    std::vector<vec3> points = scattered(count, spacing);
    points.back() = vec3{1e15F};
    grid_3d index({.cell_size = cell_size});
    index.rebuild(points);
    CHECK(steps_around(index, points, static_cast<float>(spacing)) < few_steps);
}

TEST_CASE("Clusters that are far apart each get cells that suit them") {
    const std::size_t cluster_count = GENERATE(2U, 10U, 60U);
    CAPTURE(cluster_count);
    const std::vector<vec3> cluster = scattered(30'000 / cluster_count, 1);
    std::vector<vec3> points;
    for (const vec3& place : scattered(cluster_count, 5'000)) {
        for (const vec3& p : cluster) points.push_back(place + p);
    }
    grid_3d index;
    index.rebuild(points);
    CHECK(steps_around(index, points, 1) < few_steps);
}

TEST_CASE("Two crowds in opposite corners of their box cost a search little more than one does") {
    const std::vector<vec3> crowd = scattered(15'000, 1);
    std::vector<vec3> points = crowd;
    for (const vec3& p : crowd) points.push_back(p + vec3{30});
    grid_3d index;
    index.rebuild(crowd);
    const std::size_t for_one = steps_around(index, crowd, 1);
    index.rebuild(points);
    CHECK(2 * steps_around(index, points, 1) < 3 * for_one);
}

TEST_CASE("Clumps that each fit a few packets share one table, however many fall together by chance") {
    const std::size_t size = GENERATE(10U, 25U, 50U);
    CAPTURE(size);
    const std::vector<vec3> clump = scattered(size, 1);
    std::vector<vec3> points;
    for (const vec3& place : scattered(20'000 / size, 2'000)) {
        for (const vec3& p : clump) points.push_back(place + p);
    }
    grid_3d index;
    index.rebuild(points);
    const auto& tables = models::store_of(index).set.tables;
    REQUIRE(tables.size() == 1);
    CHECK(tables[0].spacing > 0.5F);
    CHECK(tables[0].spacing < 2);
}

TEST_CASE("The hierarchy of tables finds what a loop does, with one packet or with several roots") {
    const std::size_t count = GENERATE(1U, 8U, 9U, 65U, 513U, 1'100U);
    CAPTURE(count);
    std::vector<detail::aabb<float, 3>> boxes;
    for (const vec3& p : scattered(count, 1)) boxes.push_back(inflated(hull(detail::to_vec(p)), 0.5F));
    detail::box_hierarchy<float, 3> index(std::pmr::new_delete_resource());
    const auto bounds_of = [&](std::size_t number) { return boxes[number]; };
    index.update(0, count / 2, bounds_of);
    index.update(count / 2, count, bounds_of);
    for (std::size_t i = 0; i < count; i += 7) {
        std::vector<std::size_t> found;
        std::vector<std::size_t> wanted;
        index.for_each_touching(boxes[i], [&](std::size_t number) {
            found.push_back(number);
            return true;
        });
        for (std::size_t j = 0; j < count; ++j) {
            if (detail::touches(boxes[i], boxes[j]) != 0) wanted.push_back(j);
        }
        REQUIRE(found == wanted);
        REQUIRE(holds(index.bounds(), boxes[i]));
    }
}

TEST_CASE("Lattices, lines and planes do not pile up in a few cells") {
    using pattern = glm::ivec3;
    const pattern sides =
        GENERATE(pattern{8000, 1, 1}, pattern{1, 8000, 1}, pattern{1, 90, 90}, pattern{90, 1, 90}, pattern{20, 20, 20});
    CAPTURE(sides.x, sides.y, sides.z);
    std::vector<vec3> points;
    for (int i = 0; i < sides.x * sides.y * sides.z; ++i)
        points.emplace_back(i % sides.x, i / sides.x % sides.y, i / sides.x / sides.y);
    grid_3d index;
    index.rebuild(points);
    CHECK(steps_around(index, points, 1) < few_steps);
}

TEST_CASE("A few giants do not widen the search for the bodies beside them") {
    const std::vector<vec3> points = scattered(8'000, 1);
    grid_3d index;
    index.rebuild(std::views::iota(0U, 8'000U), [&](std::uint32_t i) {
        return vc::sphere{points[i], i == 0 ? 1e18F : i % 500 == 0 ? 9 : 0.1F};
    });
    CHECK(steps_around(index, points, 0.9F) < few_steps + 16);
}

TEST_CASE("A grid of points forgets a giant that was once in it") {
    const std::vector<vec3> points = scattered(8'000, 1);
    grid_3d index;
    index.rebuild(points);
    index.insert(8'000, vc::sphere{vec3{1e15F}, 1e17F});
    index.remove(8'000);
    for (std::uint32_t i = 0; i < 70; ++i) index.move(i, points[i + 1]);
    CHECK_FALSE(models::store_of(index).set.has_sizes());
    CHECK(steps_around(index, points, 1) < 2 * few_steps);
}

TEST_CASE("A search for a rare layer passes over the crowd") {
    const std::vector<vec3> points = scattered(8'000, 1);
    grid_3d index;
    index.rebuild(
        std::views::iota(0U, 8'000U), [&](std::uint32_t i) { return points[i]; },
        [](std::uint32_t i) { return i % 1'000 == 7 ? 2U : 1U; });
    CHECK(steps_around(index, points, 10, 2) < 16);
    CHECK(steps_around(index, points, 1, 1) < few_steps);
}

TEST_CASE("After any number of single moves, a search examines a few levels") {
    std::vector<vec3> points = scattered(8'000, 1);
    grid_3d index;
    index.rebuild(points);
    for (std::uint32_t round = 1; round <= 12; ++round) {
        for (std::uint32_t i = 0; i < 2'500; ++i)
            index.move((i + round * 2'500) % 8'000, points[(i * 3 + round) % 8'000]);
        CHECK(steps_around(index, points, 1) < 3 * few_steps);
    }
}

}  // namespace grid_costs
