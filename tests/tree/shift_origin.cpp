#include <vicinity/quadtree.hpp>

#include <random>
#include <set>

#include "models/tree_invariants.hpp"
#include "support/catch.hpp"
#include "support/resource.hpp"

namespace {
namespace tree_shifts {

namespace vc = vicinity;
using point = std::array<float, 2>;
using tree = vc::quadtree<point, int>;

/// Points and boxes in a square of 400 about the origin.
tree crowd(const vc::tree_options<point>& options = {}) {
    std::mt19937 random(5);
    const auto coordinate = [&] { return static_cast<float>(random() % 40'000) / 100 - 200; };
    tree made(options);
    for (int i = 0; i < 2'000; ++i) {
        const point p{coordinate(), coordinate()};
        i % 2 == 0 ? made.insert(p, i) : made.insert(vc::box{p, point{p[0] + 0.6F, p[1] + 0.6F}}, i);
    }
    return made;
}

std::set<std::uint64_t> ids_of_leaves(const tree& all) {
    std::set<std::uint64_t> ids;
    all.for_each_leaf(vc::box{point{-9e5F, -9e5F}, point{9e5F, 9e5F}}, [&](const tree::leaf& leaf) {
        if (!leaf.empty()) ids.insert(leaf.id);
    });
    return ids;
}

/// How many levels a search skips on its way to the points around a position.
std::uint32_t levels_skipped_at(const tree& all, const point& p) {
    const auto& engine = vc::detail::tree_link::engine_of(all);
    const auto& grid = engine.forest_of(vc::detail::body_kind::point)[engine.spaces()[0].trees[0]].grid;
    return grid.covers(hull(vc::detail::to_vec(p))) ? grid.level() : 0;
}

TEST_CASE("A shift of the origin keeps the leaves and their ids, inside the bounds and beyond them") {
    for (const vc::box<point>& bounds :
         {vc::tree_options<point>{}.bounds, vc::box{point{0.1F, -3.3F}, point{70.7F, 90}}}) {
        tree all = crowd({.bounds = bounds});
        const std::set<std::uint64_t> before = ids_of_leaves(all);
        const point first = (*all.begin()).position();
        REQUIRE(all.shift_origin({1'024, -64}));
        CHECK((*all.begin()).position() == point{first[0] - 1'024, first[1] + 64});
        CHECK(ids_of_leaves(all) == before);
        CHECK(before.size() > 50);
    }
}

TEST_CASE("Leaves have distinct ids after a shift by more cells than a double can count") {
    tree all({.bounds = {{0, 0}, {16, 16}}});
    REQUIRE(all.shift_origin({9e17F, 9e17F}));
    for (int i = 0; i < 400; ++i) all.insert(point{static_cast<float>(i % 20 * 8), static_cast<float>(i - i % 20)}, i);
    std::set<std::uint64_t> ids;
    std::size_t count = 0;
    all.for_each_leaf(vc::universe{}, [&](const tree::leaf& leaf) {
        ids.insert(leaf.id);
        ++count;
    });
    CHECK(count > 4);
    CHECK(ids.size() == count);
}

TEST_CASE("After a thousand shifts along with a traveling crowd, a tree is as shallow and as small as it was") {
    tree all = crowd();
    all.remove_if([](tree::entry each) { return each.value() >= 600; });
    const std::vector<vc::entity_handle> handles(all.begin(), all.end());
    const point step{9'000.3F, -777.7F};
    vc::tree_stats early;
    for (int i = 0; i < 1'000; ++i) {
        all.move_all(handles, handles, [&](vc::entity_handle each) {
            return point{all.position(each)[0] + step[0], all.position(each)[1] + step[1]};
        });
        REQUIRE(all.shift_origin(step));
        if (i == 10) early = all.stats();
    }
    models::inspect_invariants(all);
    CHECK(all.stats().overflow == 0);
    CHECK(all.stats().leaves < 2 * early.leaves);
    CHECK(all.stats().memory_bytes < early.memory_bytes * 3 / 2);
    CHECK(levels_skipped_at(all, {9, 9}) >= 12);
    const vc::box<point> box = all.bounds(handles[1]);
    CHECK(std::abs(box.upper[0] - box.lower[0] - 0.6F) < 1e-4F);
}

TEST_CASE("A small box that is shifted far away and back has its size again") {
    tree all;
    const vc::entity_handle crumb = *all.insert(vc::box{point{0, 0}, point{0.05F, 0.05F}}, 0);
    all.shift_origin({1e7F, 0}).value();
    all.shift_origin({-1e7F, 0}).value();
    CHECK(all.bounds(crumb).upper[0] - all.bounds(crumb).lower[0] == 0.05F);
}

TEST_CASE("A shift that would leave the range is refused, and changes nothing") {
    tree all;
    const vc::entity_handle far = *all.insert({9e17F, 0}, 0);
    CHECK(all.shift_origin({-9e17F, 0}).error() == vc::errc::out_of_range);
    CHECK(all.shift_origin({NAN, 0}).error() == vc::errc::not_finite);
    CHECK(all.position(far) == point{9e17F, 0});

    vc::quadtree<std::array<int, 2>, int> whole;
    whole.insert({2'000'000'000, 0}, 0);
    CHECK(whole.shift_origin({-2'000'000'000, 0}).error() == vc::errc::out_of_range);
}

TEST_CASE("A shift that runs out of memory either changes nothing or is complete") {
    support::counting_resource memory;
    tree all = crowd({.memory = &memory});
    const point first = (*all.begin()).position();
    memory.fail_in_turn([&] { all.shift_origin({5e6F, 0}).value(); },
                        [&] {
                            CHECK((*all.begin()).position() == first);
                            models::inspect_invariants(all);
                        });
    CHECK(memory.failures > 2);
    CHECK(all.stats().overflow > 0);
    CHECK((*all.begin()).position() == point{first[0] - 5e6F, first[1]});
    models::inspect_invariants(all);
}

TEST_CASE("An entity at 1e15 costs the others none of their shortcuts, while it is there or afterward") {
    tree all = crowd();
    const std::uint32_t before = levels_skipped_at(all, {9, 9});
    REQUIRE(before >= 12);
    const vc::entity_handle stray = *all.insert({1e15F, 1e15F}, 0);
    CHECK(levels_skipped_at(all, {9, 9}) >= before);
    CHECK(all.cast_first(vc::swept_sphere{point{1e15F, 0}, point{1e15F, 2e15F}, 1e9F})->entity == stray);
    all.remove(stray);
    CHECK(levels_skipped_at(all, {9, 9}) >= before);
}

}  // namespace tree_shifts
}  // namespace
