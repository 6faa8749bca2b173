#include <vicinity/neighbor_grid.hpp>

#include <functional>

#include "models/choices.hpp"
#include "support/catch.hpp"
#include "support/executors.hpp"
#include "support/vectors.hpp"

namespace grid_pair_cache {
namespace {

using grid = vc::neighbor_grid<vec2>;

std::vector<vec2> scattered(std::size_t count, double side) {
    models::choices pick(5);
    std::vector<vec2> points(count);
    for (vec2& p : points) p = vec2(pick.between(0, side), pick.between(0, side));
    return points;
}

/// For each point, a digest that depends on the order of its visits.
template <class Executor = vc::serial_executor>
std::vector<float> sums_of(grid& index, float radius, Executor execute = {}) {
    std::vector<float> sums(3'001);
    const auto mix = [&](std::uint32_t i, std::uint32_t j, vec2 offset, float distance_squared, float distance) {
        sums[i] = sums[i] / 2 + offset.x + distance_squared;
        sums[j] = sums[j] / 2 - offset.y + distance;
    };
    index.for_each_pair(radius, mix, execute);
    return sums;
}

}  // namespace

TEST_CASE("Cached pairs come in the order of a search, on any threads and across a seam") {
    const bool wraps = GENERATE(false, true);
    grid index({.wrap = wraps ? std::optional(vc::box{vec2{0}, vec2{40}}) : std::nullopt});
    index.rebuild(scattered(3'000, 40));
    const std::vector<float> searched = sums_of(index, 1);
    const std::vector<float> narrower = sums_of(index, 0.5F);
    REQUIRE(index.cache_pairs(1, support::thread_executor{}));
    CHECK(sums_of(index, 1) == searched);
    CHECK(sums_of(index, 0.5F) == narrower);
    CHECK(index.cache_pairs(-1).error() == vc::errc::negative_distance);
    CHECK(sums_of(index, 1, support::thread_executor{}) == searched);

    int visits = 0;
    index.for_each_pair(
        1, [&](std::uint32_t, std::uint32_t) { return ++visits == 300 ? vc::flow::stop : vc::flow::proceed; });
    CHECK(visits == 300);
}

TEST_CASE("Every change to the points drops the cached pairs") {
    const std::vector<vec2> points = scattered(40, 3);
    const std::vector<vec2> others = scattered(30, 2);
    grid other;
    other.rebuild(others);
    const std::function<void(grid&)> changes[] = {
        [&](grid& index) { index.rebuild(others); },
        [&](grid& index) { index.insert(3'000, points[0]); },
        [&](grid& index) { index.insert_all(std::array{vec2{1}}, std::identity{}, [](vec2) { return 50U; }); },
        [&](grid& index) { index.move(0, points[0] + 0.01F); },
        [&](grid& index) { index.remove(0); },
        [&](grid& index) { index.clear(); },
        [&](grid& index) { index = other; },
        [&](grid& index) { index = grid(other); },
        [&](grid& index) { const grid taken(std::move(index)); },
    };
    for (const auto& change : changes) {
        grid index;
        index.rebuild(points);
        index.cache_pairs(1);
        const std::vector<float> before = sums_of(index, 1);
        change(index);
        grid copy = index;
        const std::vector<float> after = sums_of(index, 1);
        CHECK(after != before);
        CHECK(after == sums_of(copy, 1));
    }
}

TEST_CASE("Cached pairs are counted as memory, and given back") {
    grid index;
    index.rebuild(scattered(500, 1));
    index.shrink_to_fit();
    const std::size_t lean = index.memory_bytes();
    index.cache_pairs(2);
    CHECK(index.memory_bytes() > lean + 500 * 499 / 2 * 8);
    const std::vector<float> cached = sums_of(index, 2);
    index.shrink_to_fit();
    CHECK(index.memory_bytes() == lean);
    CHECK(sums_of(index, 2) == cached);
}

}  // namespace grid_pair_cache
