// Spheres, spaces, bodies of very different sizes, and the whole-set passes over crowds.
#include <vicinity/quadtree.hpp>

#include "models/tree_answers.hpp"
#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace {

using body_tree = vc::quadtree<vec2, int>;

std::size_t count_in_space(const body_tree& tree, vc::space_id space) {
    std::size_t count = 0;
    tree.query(vc::universe{}, [&](auto /*entry*/) { ++count; }, {.space = space});
    return count;
}

/// More entities than the random model can afford: enough for shortcuts, size classes, shared searches and several
/// tasks.
template <class S, std::size_t N>
class large_crowd {
    using point = std::array<S, N>;
    using entity = models::plain_entity<S, N>;

public:
    explicit large_crowd(std::uint64_t seed) : pick_(seed) {
        for (int i = 0; i < 1'200; ++i) {
            const auto form = static_cast<models::body_form>(i % 4 == 3 ? 2 : i % 4);
            const point at = somewhere();
            entity added{{at, at},
                         form == models::body_form::sphere ? length(i % 97 == 0 ? 60 : 1) : 0,
                         form,
                         1U << pick_.below(3)};
            if (form == models::body_form::box) added.core.upper = step_from(at, 0, 2);
            if (form == models::body_form::box && i % 33 == 0) added.core.upper[pick_.below(N)] += 500;
            const auto insert = [&](const auto& body) { return *tree_.insert(body, "", {added.layers}); };
            entities_[form == models::body_form::point
                          ? insert(at)
                          : (form == models::body_form::box ? insert(added.core)
                                                            : insert(vc::sphere<point>{at, added.radius}))] = added;
        }
    }

    void check() {
        models::inspect_invariants(tree_);
        const models::tree_answers<S, N> answers{tree_, entities_};
        std::vector<vc::swept_sphere<point>> paths;
        for (int i = 0; i < 120; ++i) {
            const point from = somewhere();
            paths.push_back({from, step_from(from, i % 20 == 0 ? -50 : -1, 1), i % 2 == 0 ? 0 : length(0.3)});
        }
        answers.cast(paths, {.layers = 3});
        answers.query(vc::sphere<point>{somewhere(), 40}, {.layers = 5});
        answers.pair_up(tree_, std::nullopt, {.first = 3, .second = 6});
        answers.nearest_of_each(1, 9, {.first = 1, .second = 2, .to_center = true});
        answers.nearest_of_each(3, vc::unlimited<S>, {.first = 4, .second = 6});
    }

private:
    S length(double most) { return static_cast<S>(pick_.between(0, most)); }

    point step_from(point p, double least, double most) {
        for (S& each : p) each += static_cast<S>(pick_.between(least, most));
        return p;
    }

    /// Half are in a town.
    point somewhere() { return step_from({}, 0, pick_.one_in(2) ? 20 : 150); }

    models::choices pick_;
    vc::spatial_tree<point, std::string> tree_;
    std::map<vc::entity_handle, entity> entities_;
};

}  // namespace

TEST_CASE("A crowd of points, boxes, spheres and roads agrees with brute force", "[large]") {
    CHECK_NOTHROW(large_crowd<float, 2>(1).check());
    CHECK_NOTHROW(large_crowd<double, 3>(2).check());
}

TEST_CASE("A sphere is met as itself, and keeps its radius") {
    body_tree tree;
    const vc::entity_handle ogre = *tree.insert(vc::sphere{vec2{0, 0}, 5}, 1);
    std::vector<vc::entity_handle> found;
    tree.query(vc::box{vec2{4, 4}, vec2{9, 9}}, found);
    CHECK(found.empty());
    tree.query(vc::box{vec2{3, 4}, vec2{9, 9}}, found);
    CHECK(found.size() == 1);
    CHECK(tree.cast_first(vc::ray{vec2{-20, 3}, vec2{1, 0}}).value_or(vc::cast_hit<float>{}).distance == 16);
    CHECK_FALSE(tree.cast_any(vc::segment{vec2{3, 5}, vec2{5, 3}}));

    std::vector<std::pair<vc::entity_handle, float>> nearest;
    tree.nearest({6, 8}, 1, nearest);
    CHECK(nearest.at(0).second == 5);
    tree.nearest({6, 8}, 1, nearest, {.to_center = true});
    CHECK(nearest.at(0).second == 10);

    tree.move(ogre, vc::sphere{vec2{0, 0}, 0.1F});
    tree.move(ogre, vec2{400'000.3F, 7});
    CHECK(tree.radius(ogre) == 0.1F);
    CHECK(tree.move(ogre, vc::sphere{vec2{0, 0}, -1}).error() == vc::errc::negative_distance);
    CHECK(tree.insert(vc::sphere{vec2{0, 0}, infinite}, 2).error() == vc::errc::not_finite);
    CHECK(tree.position(ogre) == vec2{400'000.3F, 7});
}

TEST_CASE("A path meets a sphere where stepping along it first does") {
    models::choices pick(5);
    const auto anywhere = [&] { return dvec2{pick.between(-9, 9), pick.between(-9, 9)}; };
    int hits = 0;
    for (int trial = 0; trial < 400; ++trial) {
        const vc::sphere<vec2> ball{anywhere(), static_cast<float>(pick.between(0.5, 4))};
        const vc::swept_sphere<vec2> path{anywhere(), anywhere(), trial % 2 == 0 ? 0.0F : 0.5F};
        body_tree tree;
        tree.insert(ball, 0);
        const dvec2 step = dvec2(path.to) - dvec2(path.from);
        const double length = std::hypot(step.x, step.y);
        const auto gap_at = [&](double distance) {
            const dvec2 offset = dvec2(path.from) + step * (distance / length) - dvec2(ball.center);
            return std::hypot(offset.x, offset.y) - static_cast<double>(ball.radius + path.radius);
        };
        const auto hit = tree.cast_first(path);
        const double clear_until = hit ? static_cast<double>(hit->distance) : length;
        double least_gap = 1;
        for (int i = 0; i < 200 && clear_until > 0; ++i) least_gap = std::min(least_gap, gap_at(clear_until * i / 200));
        CHECK(least_gap > -1e-5);
        if (hit) CHECK((clear_until == 0 ? gap_at(0) : std::abs(gap_at(clear_until))) < 1e-5);
        hits += hit ? 1 : 0;
    }
    CHECK(hits > 60);
}

TEST_CASE("A batch's exact test knows the path, so a bullet can pass through its shooter") {
    body_tree tree;
    std::vector<vc::segment<vec2>> shots;
    for (int i = 0; i < 5'000; ++i) {
        const vec2 at(i % 100 * 3, i / 100 * 3);
        tree.insert(vc::sphere{at, 1}, i);
        shots.push_back({at, at + vec2{2.5F, 0}});
    }
    const auto is_another = [](std::size_t shot, auto entry, float /*distance*/) {
        return entry.value() != static_cast<int>(shot);
    };
    std::size_t right = 0;
    const auto count_right = [&](std::size_t shot, const vc::cast_hit<float>& hit) {
        right += tree.value(hit.entity) == static_cast<int>(shot) + 1 && hit.distance == 2 ? 1U : 0U;
    };
    tree.for_each_first_hit(shots, std::identity{}, count_right, {}, is_another);
    CHECK(right == 4'950);

    std::vector<std::size_t> blocked;
    tree.for_each_blocked(shots, std::identity{}, blocked, {}, is_another, support::thread_executor{});
    CHECK(blocked.size() == 4'950);
    CHECK(std::is_sorted(blocked.begin(), blocked.end()));
    tree.for_each_blocked(shots, std::identity{}, blocked);
    CHECK(blocked.size() == 5'000);
}

TEST_CASE("One layer_pair serves the pair passes and the nearest pass") {
    constexpr vc::layer_pair hunt{.first = 1, .second = 2};
    body_tree tree;
    tree.insert({0, 0}, 1, {.layers = hunt.first});
    tree.insert({1, 0}, 2, {.layers = hunt.first});
    tree.insert({4, 0}, 3, {.layers = hunt.second});
    std::string story;
    tree.for_each_pair(3, [&](auto a, auto b) { story += std::to_string(10 * a.value() + b.value()); }, hunt);
    tree.for_each_nearest(
        2, 3.5F,
        [&](auto a, auto prey) { story += " " + std::to_string(a.value()) + ":" + std::to_string(prey.size()); }, hunt);
    CHECK(story == "23 1:0 2:1");
}

TEST_CASE("Of equally near targets, the nearest pass takes the one with the lowest index") {
    constexpr int side = 24;
    constexpr vc::layer_pair hunt{.first = 1, .second = 2};
    body_tree tree;
    for (int i = 0; i < side * side; ++i) {
        const int place = i * 205 % (side * side);  // Each comes once, in a scattered order.
        const int row = place / side;
        const vec2 corner{place % side, row};
        tree.insert(corner, i, {.layers = hunt.second});
        tree.insert(corner + 0.5F, i, {.layers = hunt.first});
    }
    int askers = 0;
    const auto check = [&](auto hunter, auto nearest) {
        std::vector<vc::entity_handle> around;
        tree.query(vc::sphere{hunter.position(), 0.75F}, around, {.layers = hunt.second});
        REQUIRE(nearest.size() == 1);
        CHECK(nearest[0].handle() == *std::ranges::min_element(around, {}, &vc::entity_handle::index));
        ++askers;
    };
    tree.for_each_nearest(1, 5, check, hunt);
    CHECK(askers == side * side);
}

TEST_CASE("Entities in different spaces never meet, and a transfer keeps the handle") {
    body_tree tree;
    const vc::entity_handle hero = *tree.insert(vc::sphere{vec2{0, 0}, 1}, 1);
    tree.insert(vec2{0, 0}, 2, {.space = 17});
    std::vector<std::pair<vc::entity_handle, vc::entity_handle>> pairs;
    tree.for_each_overlapping_pair(pairs);
    CHECK(pairs.empty());
    CHECK(tree.stats().spaces == 2);

    tree.transfer(hero, 17, vec2{1, 0});
    tree.for_each_overlapping_pair(pairs);
    CHECK(pairs.size() == 1);
    CHECK(tree.space(hero) == 17);
    CHECK(tree.radius(hero) == 1);
    CHECK(tree.stats().spaces == 1);
    CHECK(count_in_space(tree, 0) == 0);
    CHECK(count_in_space(tree, 17) == 2);
}

TEST_CASE("Thousands of small spaces come and go, and their memory is used again") {
    body_tree tree;
    std::vector<vc::entity_handle> party(6'000);
    for (vc::entity_handle& each : party) each = *tree.insert(vc::sphere{vec2{0, 0}, 1}, 0);
    std::size_t early = 0;
    for (vc::space_id round = 1; round <= 6; ++round) {
        for (std::size_t i = 0; i < party.size(); ++i) tree.transfer(party[i], round * 10'000 + i / 3, vec2(i % 3, 0));
        if (round == 2) early = tree.memory_bytes();
    }
    CHECK(tree.memory_bytes() == early);
    std::size_t pairs = 0;
    tree.for_each_overlapping_pair([&](auto a, auto b) { pairs += a.space() == b.space() ? 1U : 1'000'000U; });
    CHECK(pairs == 6'000);
    CHECK(tree.stats().spaces == 2'000);
}

TEST_CASE("2,000 bodies on one spot give each pair once, with no memory for the pairs") {
    body_tree tree;
    for (int i = 0; i < 2'000; ++i) tree.insert(vc::sphere{vec2{7, 7}, 1}, i);
    const std::size_t before = tree.memory_bytes();
    std::int64_t pairs = 0;
    std::int64_t sum = 0;
    tree.for_each_overlapping_pair([&](auto a, auto b) {
        ++pairs;
        sum += a.value() + b.value();
    });
    CHECK(pairs == 1'999'000);
    CHECK(sum == 1'999 * pairs);
    CHECK(tree.memory_bytes() - before < std::size_t{2'000} * 64);  // The join's copy of the bodies.
}

TEST_CASE("A tree's memory follows its population, wherever a crowd has been", "[large]") {
    const bool teleports = GENERATE(true, false);
    body_tree tree({.bounds = square(0, 4'000), .max_depth = teleports ? 20 : 7});
    for (int i = 0; i < 2'500; ++i) tree.insert(vec2(i % 50 * 80, i / 50 * 80), i);
    std::vector<vc::entity_handle> crowd(200);
    for (vc::entity_handle& each : crowd) each = *tree.insert({0, 0}, 0);
    std::size_t early = 0;
    for (int frame = 0; frame < 1'000; ++frame) {
        const vec2 place =
            teleports ? vec2(frame * 617 % 3'900, frame * 1'291 % 3'900) : vec2(frame * 19 % 3'900, frame * 3);
        tree.move_all(crowd, crowd,
                      [&](vc::entity_handle each) { return place + vec2(each.index() % 14, each.index() / 14 % 14); });
        if (frame == 50) early = tree.memory_bytes();
    }
    CHECK(tree.memory_bytes() < early + early / 3);
}
