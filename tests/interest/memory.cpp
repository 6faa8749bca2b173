// Memory follows the views that exist, and giving it back changes nothing that can be seen.
#include <vicinity/interest_manager.hpp>

#include "support/catch.hpp"
#include "support/executors.hpp"
#include "support/resource.hpp"
#include "support/vectors.hpp"

namespace {

using counted_manager = vc::interest_manager<vec2, int>;

/// Spreads any number of entities over a square 60 wide, all of which is within a radius of 100.
vec2 place_in_square(std::size_t i) {
    return vec2(i * 7'919 % 6'007, i * 104'729 % 5'987) / 100.0F;
}

/// A town, and players who live far from it and from each other.
struct visited_town {
    static constexpr std::size_t townsfolk = 1'500;
    static constexpr std::size_t player_count = 200;
    static constexpr std::size_t party_size = 2;

    explicit visited_town(const vc::perceiver_options<float>& options) {
        for (std::size_t i = 0; i < townsfolk; ++i) world.insert(place_in_square(i), 0);
        for (std::size_t i = 0; i < player_count; ++i) {
            players.push_back(*world.insert(home_of(i), 1));
            eyes.push_back(*world.add_perceiver(players.back(), options));
        }
    }

    static vec2 home_of(std::size_t player) { return vec2(1'000 * (player + 1), 0); }

    /// Each party comes for two updates, and goes home. Only those in town are served.
    void visit(std::size_t first_player, std::size_t last_player, bool serves) {
        for (std::size_t first = first_player; first < last_player; first += party_size) {
            for (std::size_t i = first; i < first + party_size; ++i) world.move(players[i], {30, 30});
            world.update();
            world.update();
            for (std::size_t i = first; i < first + party_size; ++i) {
                if (serves) world.for_each_due(eyes[i], [](auto /*entry*/) {}, {.limit = 8});
                world.move(players[i], home_of(i));
            }
        }
        world.update();
    }

    support::counting_resource memory;
    counted_manager world{{.max_objects = 16, .memory = &memory}};
    std::vector<vc::entity_handle> players;
    std::vector<vc::perceiver_handle> eyes;
};

/// Every entity is a player, and all are in range of each other.
struct packed_square {
    packed_square(std::size_t count, const vc::perceiver_options<float>& options, int priority = 0) {
        for (std::size_t i = 0; i < count; ++i) {
            players.push_back(*world.insert(place_in_square(i), static_cast<int>(i), {.priority = priority}));
            world.add_perceiver(players.back(), options);
        }
    }

    counted_manager world;
    std::vector<vc::entity_handle> players;
};

}  // namespace

TEST_CASE("Players who pass through a town share the memory for it, and then allocate nothing") {
    const auto [name, options, serves] = GENERATE(
        table<const char*, vc::perceiver_options<float>, bool>({{"plain", {}, false},
                                                                {"served", {}, true},
                                                                {"capped", {.cap = 50}, false},
                                                                {"with a budget", {.budget = 1'000}, false},
                                                                {"with chunks", {.chunk_events = true}, false}}));
    INFO(name);
    visited_town town(options);
    town.visit(0, 10, serves);
    const std::size_t early = town.memory.bytes;
    town.visit(10, town.player_count, serves);
    CHECK(town.memory.bytes < early + early / 4);

    town.visit(0, 10, serves);  // Those who come again are the first to hand small blocks on.
    const std::size_t allocations = town.memory.allocations;
    town.visit(10, 90, serves);
    CHECK(town.memory.allocations == allocations);
}

TEST_CASE("A snapshot that is assigned over and over does not keep every visitor's timers") {
    visited_town town({});
    counted_manager snapshot;
    std::size_t early = 0;
    for (std::size_t i = 0; i < 40; ++i) {
        town.world.move(town.players[i], {30, 30});
        town.world.update();
        town.world.for_each_due(town.eyes[i], [](auto /*entry*/) {});
        snapshot = town.world;
        town.world.move(town.players[i], town.home_of(i));
        if (i == 5) early = snapshot.memory_bytes();
    }
    CHECK(snapshot.memory_bytes() < early + early / 4);
}

TEST_CASE("A crowd whose views are small takes memory in proportion to its size", "[large]") {
    const auto [name, cap, priority, has_rule] = GENERATE(table<const char*, std::size_t, int, bool>(
        {{"a cap", 10, 0, false}, {"a cap and a priority", 10, 1, false}, {"a rule", vc::no_limit, 0, true}}));
    INFO(name);
    packed_square square(1'200, {.cap = cap}, priority);
    if (has_rule) square.world.set_rule([](const auto& eye, auto seen) { return *eye.value / 8 == seen.value() / 8; });
    square.world.update();
    square.world.move(square.players[0], {1, 1});
    square.world.update();
    // A list of all those in range would alone take 4,800 bytes for each.
    CHECK(square.world.memory_bytes() / square.players.size() < 2'500);
}

TEST_CASE("The memory of a crowd that has dispersed is given back") {
    packed_square square(400, {});
    square.world.update();
    const std::size_t crowded = square.world.memory_bytes();
    for (const vc::entity_handle each : square.players) square.world.move(each, vec2(90 * each.index(), 0));
    for (int i = 0; i < 130; ++i) square.world.update();
    CHECK(square.world.memory_bytes() < crowded / 20);
    square.world.remove(square.players[1]);
    CHECK(square.world.update().size() == 4);
}

TEST_CASE("shrink_to_fit keeps the last events, and their memory goes at the next update") {
    packed_square square(300, {});
    square.world.update();
    square.world.clear();
    const std::span<const counted_manager::event> leaves = square.world.update();
    square.world.shrink_to_fit();
    CHECK(square.world.events().data() == leaves.data());
    CHECK(square.world.events().size() == 300 * 299);
    square.world.update();
    CHECK(square.world.memory_bytes() < leaves.size_bytes() / 10);
}

TEST_CASE("A huge sphere, in another space or gone, makes nobody's candidates more") {
    const auto bytes_with = [](float radius, bool is_removed) {
        counted_manager world;
        for (int i = 0; i < 900; ++i) world.add_perceiver(*world.insert(vec2(i % 30 * 80, i / 30 * 80), 0));
        world.insert(vc::sphere{vec2{0}, 1.0F}, 0);
        const vc::entity_handle planet = *world.insert(vc::sphere{vec2{0}, radius}, 0, {.space = 1});
        if (is_removed) world.remove(planet);
        world.update();
        return world.memory_bytes();
    };
    const std::size_t usual = bytes_with(1, false);
    CHECK(bytes_with(1e9F, false) < usual + usual / 20);
    CHECK(bytes_with(1e9F, true) < usual + usual / 20);
}

TEST_CASE("After reserve, a bulk move allocates nothing, with an executor or without") {
    constexpr std::size_t count = 17'000;
    support::counting_resource memory;
    counted_manager world({.memory = &memory});
    REQUIRE(world.reserve(count));
    std::vector<vec2> places;
    std::vector<vc::entity_handle> all;
    for (std::size_t i = 0; i < count; ++i) all.push_back(*world.insert(places.emplace_back(i % 130, i / 130), 0));
    for (vec2& place : places) place += 0.01F;

    const std::size_t allocations = memory.allocations;
    world.move_all(all, places);
    world.move_all(all, places, support::backward_executor{});
    CHECK(memory.allocations == allocations);
}
