// The model's trees are too small to be cut into subtrees. These are not, and each pass is held to single searches.
#include <vicinity/quadtree.hpp>

#include <random>

#include "support/catch.hpp"
#include "support/executors.hpp"

namespace {
namespace large_passes {

namespace vc = vicinity;
using point = std::array<float, 2>;
using tree = vc::quadtree<point, int>;
using index_pairs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

struct world {
    const char* name;
    float width;
    int clusters;
    int spaces;
    bool has_bodies;
};

constexpr world worlds[] = {{"even points", 100, 1, 1, false},       {"mixed bodies", 100, 1, 1, true},
                            {"a world 1 unit wide", 1, 1, 1, false}, {"clusters", 20, 25, 1, true},
                            {"small spaces", 4, 1, 599, true},       {"camps", 4, 401, 1, true}};

/// One in fifty is on layer 2, and one is far from all the others.
tree populated(const world& plan, int count) {
    std::mt19937 random(7);
    const auto below = [&](float limit) { return static_cast<float>(random() % 65'536) / 65'536 * limit; };
    tree made;
    for (int i = 0; i < count; ++i) {
        const point p{below(plan.width) + static_cast<float>(i % plan.clusters * 3'000), below(plan.width)};
        const vc::entity_options options{i % 50 == 0 ? 2U : 1U, static_cast<vc::space_id>(i % plan.spaces)};
        if (!plan.has_bodies || i % 7 == 0) {
            made.insert(p, i, options);
        } else if (i % 7 == 1) {
            made.insert(vc::box{p, point{p[0] + below(1), p[1] + below(1)}}, i, options);
        } else {
            made.insert(vc::sphere{p, i % 1'000 == 2 ? 9 : below(0.5F)}, i, options);
        }
    }
    made.insert({-4e5F, 4e5F}, count);
    return made;
}

index_pairs overlaps_by_queries(const tree& all, const vc::layer_pair& sides) {
    index_pairs wanted;
    for (const auto own : all) {
        if ((own.layers() & sides.first) == 0) continue;
        const auto keep = [&](vc::entity_handle other) {
            if (other != own.handle()) wanted.push_back(std::minmax({own.handle().index(), other.index()}));
        };
        const vc::tree_query_options options{.layers = sides.second, .space = own.space()};
        own.is_sphere() ? all.query(vc::sphere{own.position(), own.radius()}, keep, options)
                        : all.query(own.bounds(), keep, options);
    }
    std::sort(wanted.begin(), wanted.end());
    wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
    return wanted;
}

TEST_CASE("A pair pass over a large tree finds what queries do, in one order with any executor") {
    for (const world& plan : {worlds[1], worlds[3], worlds[4], worlds[5]}) {
        const tree all = populated(plan, 7'000);
        for (const vc::layer_pair sides : {vc::layer_pair{}, vc::layer_pair{2, 1}, vc::layer_pair{1, 3}}) {
            CAPTURE(plan.name, sides.first, sides.second);
            index_pairs found[2];
            const auto keep_in = [](index_pairs& list) {
                return [&list](vc::entity_handle a, vc::entity_handle b) {
                    list.push_back(std::minmax({a.index(), b.index()}));
                };
            };
            all.for_each_overlapping_pair(keep_in(found[0]), sides);
            all.for_each_overlapping_pair(keep_in(found[1]), sides, support::backward_executor{});
            CHECK(found[0].size() > 20);
            CHECK(found[0] == found[1]);
            std::sort(found[0].begin(), found[0].end());
            CHECK(found[0] == overlaps_by_queries(all, sides));
        }
    }
}

TEST_CASE("Leaves that are paired in place find what queries do, where a clump hangs from a long chain") {
    const int size = GENERATE(10, 40, 300);
    const bool has_two_kinds = GENERATE(false, true);
    CAPTURE(size, has_two_kinds);
    std::mt19937 random(9);
    const auto below = [&](unsigned limit) { return static_cast<float>(random() % (limit * 16)) / 16; };
    tree all;
    for (int clump = 0; clump < 6'000 / size; ++clump) {
        const point corner{below(20'000), below(20'000)};
        for (int i = 0; i < size; ++i) {
            const point p{corner[0] + below(6), corner[1] + below(6)};
            const vc::entity_options options{i % 8 == 0 ? 2U : i % 37 == 1 ? 3U : 1U};
            has_two_kinds&& i % 8 == 0 ? all.insert(p, i, options) : all.insert(vc::sphere{p, 0.5F}, i, options);
        }
    }
    for (const vc::layer_pair sides : {vc::layer_pair{}, vc::layer_pair{2, 1}}) {
        index_pairs found;
        const auto keep = [&](tree::entry a, tree::entry b) {
            if ((a.layers() & sides.first) != 0 && (b.layers() & sides.second) != 0)
                found.push_back(std::minmax({a.handle().index(), b.handle().index()}));
        };
        all.for_each_overlapping_pair(keep, sides);
        std::sort(found.begin(), found.end());
        CHECK(found.size() > 100);
        CHECK(found == overlaps_by_queries(all, sides));

        std::size_t visits = 0;
        all.for_each_overlapping_pair(
            [&](auto /*a*/, auto /*b*/) { return ++visits == 90 ? vc::flow::stop : vc::flow::proceed; }, sides);
        CHECK(visits == 90);
    }
}

TEST_CASE("A nearest pass over a large tree finds what single searches do") {
    for (const world& plan : worlds) {
        const tree all = populated(plan, 5'000);
        for (const auto& [k, targets] : {std::pair(std::size_t{8}, 1U), std::pair(std::size_t{1}, 2U)}) {
            CAPTURE(plan.name, k);
            const vc::layer_mask layers = targets;
            const std::size_t count = k;
            std::size_t askers = 0;
            const auto check = [&](tree::entry own, tree::neighbor_span neighbors) {
                if (++askers % 16 != 0) return;
                std::vector<vc::entity_handle> wanted;
                all.nearest(own.position(), count, wanted, {.layers = layers, .space = own.space(), .to_center = true},
                            [&](vc::entity_handle other) { return other != own.handle(); });
                REQUIRE(std::vector<vc::entity_handle>(neighbors.begin(), neighbors.end()) == wanted);
            };
            all.for_each_nearest(k, vc::unlimited<float>, check, {.second = layers, .to_center = true});
            CHECK(askers == all.size());
        }
    }
}

TEST_CASE("A batch of short casts, some in a swarm and some scattered, finds what single casts do") {
    const tree all = populated(worlds[1], 7'000);
    std::mt19937 random(3);
    const auto below = [&](float limit) { return static_cast<float>(random() % 4'096) / 4'096 * limit; };
    std::vector<vc::swept_sphere<point>> paths;
    for (int i = 0; i < 1'000; ++i) {
        const float spread = i % 8 == 0 ? 100 : 8;
        const point from{below(spread), below(spread)};
        paths.push_back({from, {from[0] + below(1), from[1] - below(1)}, i % 2 == 0 ? 0 : 0.1F});
    }
    std::vector<std::pair<vc::entity_handle, float>> found(paths.size());
    std::vector<std::pair<vc::entity_handle, float>> wanted(paths.size());
    all.for_each_first_hit(paths, std::identity{},
                           [&](std::size_t i, auto hit) { found[i] = {hit.entity, hit.distance}; });
    for (std::size_t i = 0; i < paths.size(); ++i) {
        if (const auto hit = all.cast_first(paths[i])) wanted[i] = {hit->entity, hit->distance};
    }
    CHECK(std::count(found.begin(), found.end(), decltype(found)::value_type{}) < 800);
    CHECK(found == wanted);
}

TEST_CASE("A bulk move leaves the same tree with an executor as without") {
    for (const world& plan : {worlds[0], worlds[1]}) {
        tree alone = populated(plan, 9'000);
        tree in_tasks = alone;
        const std::vector<vc::entity_handle> handles(alone.begin(), alone.end());
        std::vector<point> places;
        for (const auto each : alone) places.push_back({each.position()[0] + 1, each.position()[1] / 2});
        CHECK(alone.move_all(handles, places).accepted == handles.size());
        CHECK(in_tasks.move_all(handles, places, support::backward_executor{}).accepted == handles.size());
        std::vector<vc::entity_handle> found[2];
        alone.query(vc::box{point{0, 0}, point{90, 40}}, found[0]);
        in_tasks.query(vc::box{point{0, 0}, point{90, 40}}, found[1]);
        CHECK(found[0].size() > 5'000);
        CHECK(found[0] == found[1]);
    }
}

TEST_CASE("The scratch of a pass follows a subtree, and not the tree") {
    const tree all = populated({"even points", 250, 1, 1, false}, 60'000);
    const std::size_t before = all.memory_bytes();
    all.for_each_pair(1, [](auto /*a*/, auto /*b*/) {}).value();
    all.for_each_nearest(1, 5, [](auto /*own*/, auto /*nearest*/) {}).value();
    CHECK(all.memory_bytes() - before < 400'000);
}

}  // namespace large_passes
}  // namespace
