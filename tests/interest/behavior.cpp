#include <vicinity/debug_draw.hpp>
#include <vicinity/interest_manager.hpp>

#include <set>

#include "support/catch.hpp"
#include "support/executors.hpp"
#include "support/vectors.hpp"

namespace {

using manager = vc::interest_manager<vec2, std::string>;

/// One update's events, such as "-wolf:moved +elk:added".
std::string tick(manager& world) {
    std::string log;
    for (const manager::event& event : world.update()) {
        log += std::string(log.empty() ? "" : " ") + (event.kind == vc::transition::enter ? "+" : "-") + event.value +
               ":" + vc::describe(event.cause);
    }
    return log;
}

struct scene {
    manager world;
    vc::entity_handle player = *world.insert({0, 0}, "player");

    vc::perceiver_handle watch(const manager::perceiver_options_type& options) {
        return *world.add_perceiver(player, options);
    }
};

}  // namespace

TEST_CASE_METHOD(scene, "Removing either party, or the perceiver's entity, yields one leave") {
    const vc::perceiver_handle eye = watch({});
    const vc::entity_handle wolf = *world.insert({5, 0}, "wolf");
    world.insert({9, 0}, "elk");
    CHECK(tick(world) == "+wolf:added +elk:added");
    world.remove(wolf);
    world.remove(*world.insert({1, 1}, "mayfly"));
    CHECK(tick(world) == "-wolf:removed");
    world.remove(eye);
    watch({});
    CHECK(tick(world) == "-elk:removed +elk:added");
    CHECK(world.events(eye).size() == 1);
    world.remove(player);
    CHECK(tick(world) == "-elk:removed");
    CHECK(tick(world).empty());
    CHECK(world.perceiver_count() == 0);
}

TEST_CASE_METHOD(scene, "A tag that passes to a new perceiver gets the old one's leaves first") {
    const manager::perceiver_options_type options{.tag = 7, .chunk_events = true};
    const vc::perceiver_handle earlier = watch({});
    const vc::perceiver_handle old_eye = watch(options);
    for (const char* name : {"ant", "bee", "cat"}) world.insert({5, 0}, name);
    world.remove(earlier);
    tick(world);
    const manager before = world;

    world.remove(player);
    const vc::perceiver_handle new_eye = *world.add_perceiver(*world.insert({1, 0}, "player"), options);
    REQUIRE(new_eye < old_eye);
    CHECK(tick(world) == "-ant:removed -bee:removed -cat:removed +ant:added +bee:added +cat:added");
    REQUIRE(world.chunk_events().size() == 2);
    CHECK(world.chunk_events()[0].kind == vc::transition::leave);

    world = before;  // A rollback leaves the events, and the look-ups in them, as they are.
    CHECK(world.events(old_eye).size() == 3);
    CHECK(world.events(old_eye).data() == world.events().data());
    CHECK(world.events(new_eye).size() == 3);
    CHECK(world.events(new_eye)[0].kind == vc::transition::enter);
    CHECK(world.chunk_events(old_eye).size() == 1);
    CHECK(world.chunk_events(new_eye).size() == 1);
    CHECK(world.events(earlier).empty());
    CHECK(manager(world).events(old_eye).empty());
}

TEST_CASE_METHOD(scene, "A value that passes to a new entity leaves before it enters") {
    const vc::entity_handle earlier = *world.insert({5, 0}, "earlier");
    const vc::entity_handle wolf = *world.insert({5, 0}, "wolf");
    world.remove(earlier);
    watch({.cap = 1, .budget = 1});
    tick(world);
    world.insert({4, 0}, "wolf");
    world.remove(wolf);
    CHECK(tick(world) == "-wolf:removed +wolf:added");
}

TEST_CASE_METHOD(scene, "Changes of radius and mask reach a world that stands still") {
    const vc::perceiver_handle eye = watch({.radius = 5});
    const vc::entity_handle wolf = *world.insert({8, 0}, "wolf", {.layers = 1});
    CHECK(tick(world).empty());
    world.set_radius(eye, 10);
    CHECK(world.explain(eye, wolf) == vc::visibility::pending);
    CHECK(world.explain(eye, {}) != vc::visibility::in_range);
    CHECK(tick(world) == "+wolf:edited");
    world.set_layers(eye, 2);
    CHECK(tick(world) == "-wolf:filtered");
}

TEST_CASE_METHOD(scene, "The margin stops flicker, and events are the net change") {
    watch({.radius = 50, .margin = 5});
    const vc::entity_handle wolf = *world.insert({99, 0}, "wolf");
    tick(world);
    std::string log;
    for (const float x : {49.9F, 50.1F, 49.9F, 54.9F, 55.1F, 52.0F}) {
        world.move(wolf, {x, 0});
        log += tick(world) + "|";
    }
    CHECK(log == "+wolf:moved||||-wolf:moved||");
    for (const float x : {5.0F, 500.0F, 6.0F}) world.move(wolf, {x, 0});
    const std::span<const manager::event> events = world.update();
    REQUIRE(events.size() == 1);
    world.move(events[0].entity, {900, 0});
    for (int i = 0; i < 200; ++i) world.insert(vec2(1'000 + i, 0), "crowd");
    CHECK(events[0].value == "wolf");
    CHECK(tick(world) == "-wolf:moved");
}

TEST_CASE("Walking across every cell edge inside a fixed box is one enter") {
    manager world({.bounds = {vec2{-128}, vec2{128}}, .max_objects = 1});
    world.add_perceiver(vc::box{vec2{-100}, vec2{100}}, {.layers = 1});
    for (int x = -90; x < 90; x += 7) world.insert(vec2(x, 2), "grass", {.layers = 2});
    const vc::entity_handle walker = *world.insert({-90, 1}, "walker");
    std::string log;
    for (int x = -90; x <= 90; ++x) {
        world.move(walker, vec2(x, 1));
        log += tick(world);
    }
    CHECK(log == "+walker:added");
}

TEST_CASE("Chunks mode sees the lone entity in a large corner leaf, and exact mode does not") {
    manager world({.bounds = {vec2{0}, vec2{1'000}}});
    for (int i = 0; i < 400; ++i) world.insert(vec2(12 + i % 20 * 24, 12 + i / 20 * 24), "crowd");
    const vc::entity_handle hermit = *world.insert({990, 990}, "hermit");
    const vc::sphere range{vec2{480}, 30.0F};
    const vc::perceiver_handle exact = *world.add_perceiver(range, {.chunk_events = true});
    const vc::perceiver_handle by_chunk = *world.add_perceiver(range, {.mode = vc::interest_mode::chunks});
    world.update();
    CHECK(world.sees(by_chunk, hermit));
    CHECK(!world.sees(exact, hermit));
    CHECK(world.chunk_events(exact).size() == 4);
    CHECK(world.chunk_events(by_chunk).empty());

    for (int i = 0; i < 30; ++i) world.insert(vec2(800 + 5 * i, 700), "settler");
    world.update();
    CHECK(!world.sees(by_chunk, hermit));
    REQUIRE(world.chunk_events().size() == 2);
    CHECK(world.chunk_events()[0].kind == vc::transition::leave);
    CHECK(world.chunk_events()[0].chunk.depth == 1);
    CHECK(world.chunk_events()[1].chunk.depth == 2);
}

TEST_CASE_METHOD(scene, "Reach, pins, the rule, the cap and the budget each give their cause") {
    const vc::perceiver_handle eye = watch({.radius = 10, .margin = 1, .cap = 2, .budget = 1});
    const vc::entity_handle dragon = *world.insert({900, 0}, "dragon", {.reach = 1'000, .priority = 1});
    const vc::entity_handle rat = *world.insert({5, 0}, "rat");
    const vc::entity_handle bat = *world.insert({6, 0}, "bat");
    const vc::entity_handle ally = *world.insert({5'000, 0}, "ally");
    world.pin(eye, ally);
    CHECK(tick(world) == "+rat:added +ally:pinned");
    CHECK(*world.explain(eye, dragon) == vc::visibility::over_budget);
    CHECK(*world.explain(eye, bat) == vc::visibility::capped);
    CHECK(tick(world) == "+dragon:capped");
    world.move(bat, {4.5F, 0});
    CHECK(tick(world).empty());
    world.move(bat, {3.5F, 0});
    world.unpin(eye, ally);
    CHECK(tick(world) == "-rat:capped -ally:pinned +bat:moved");
    world.set_rule([](const auto& /*perceiver*/, const manager::entry& seen) { return seen.value() != "bat"; });
    CHECK(tick(world) == "-bat:filtered +rat:filtered");
    CHECK(world.sees(eye, rat));
}

TEST_CASE_METHOD(scene, "The interest manager refuses bad input by name") {
    const vc::perceiver_handle eye = watch({});
    CHECK(world.add_perceiver(player, {.radius = -1}).error() == vc::errc::negative_distance);
    CHECK(world.add_perceiver(vc::sphere{vec2{0}, infinite}).error() == vc::errc::not_finite);
    CHECK(world.add_perceiver(vc::box{vec2{1}, vec2{0}}).error() == vc::errc::invalid_shape);
    CHECK(world.add_perceiver(vc::entity_handle{}).error() == vc::errc::stale_handle);
    CHECK(world.set_margin(eye, not_a_number).error() == vc::errc::not_finite);
    CHECK(world.move(eye, vc::sphere{vec2{0}, 1.0F}).error() == vc::errc::not_fixed);
    CHECK(world.pin(eye, player).error() == vc::errc::own_entity);
    CHECK(world.perceiver_count() == 1);
    CHECK(world.options(eye).margin == 0);
    world.insert({1, 1}, "wolf");
    world.update();
    CHECK(support::is_misuse("inside its own visitor",
                             [&] { world.for_each_visible(eye, [&](auto entry) { world.remove(entry.handle()); }); }));
}

TEST_CASE_METHOD(scene, "shrink_to_fit, reserve and drawing leave the order of an entity's perceivers as it is") {
    std::vector<vc::perceiver_handle> eyes;
    for (int i = 0; i < 5; ++i) eyes.push_back(watch({.radius = 0}));
    const vc::entity_handle wolf = *world.insert({5, 0}, "wolf");
    for (const std::size_t i : {2U, 0U, 4U, 1U, 3U}) {
        world.set_radius(eyes[i], 10);
        world.update();
    }
    const auto seers = [&] {
        std::vector<std::uint32_t> indices;
        world.for_each_perceiver_of(wolf, [&](vc::perceiver_handle eye) { indices.push_back(eye.index()); });
        return indices;
    };
    const std::vector<std::uint32_t> before = seers();
    REQUIRE(before.size() == eyes.size());
    vc::svg_writer<vec2> canvas;
    vc::draw(canvas, world);
    world.reserve(1'000, 1'000);
    world.shrink_to_fit();
    CHECK(seers() == before);
}

TEST_CASE("An update looks only at the perceivers that a change concerns") {
    manager world;
    std::vector<vc::entity_handle> players;
    std::vector<vec2> places;
    for (int i = 0; i < 2'000; ++i) {
        players.push_back(*world.insert(places.emplace_back(40 * i, 0), "player"));
        world.add_perceiver(players.back());
    }
    int questions = 0;
    world.set_rule([&](const auto&, const auto&) { return ++questions != 0; });
    world.update();
    questions = 0;
    world.move_all(players, places);
    CHECK(world.update().empty());
    CHECK(questions == 0);
    world.move(players[1'000], {20'001, 0});
    CHECK(world.update().size() == 18);
    CHECK(questions < 150);
}

TEST_CASE("A leaf that divides or merges concerns only the chunk watchers around it, even beside a wall") {
    vc::interest_manager<vec2, int> world({.bounds = square(0, 1'024), .max_objects = 4});
    std::vector<vc::entity_handle> all;
    for (int i = 0; i < 1'024; ++i) all.push_back(*world.insert(vec2(i % 32 * 32 + 9, i / 32 * 32 + 9), i));
    for (std::size_t i = 0; i < all.size(); i += 4) world.add_perceiver(all[i], {.radius = 40, .chunk_events = true});
    if (GENERATE(false, true)) world.insert(square(2, 3), -1);
    std::set<vc::perceiver_handle> asked;
    world.set_rule([&asked](const auto& eye, const auto& /*seen*/) {
        asked.insert(eye.perceiver);
        return true;
    });
    world.update();
    const auto count_surveys = [&] {
        asked.clear();
        world.update();
        CHECK(!world.chunk_events().empty());
        return asked.size();
    };
    world.move(all[1], {530, 530});  // A fifth in that leaf.
    CHECK(count_surveys() < 16);
    for (const std::size_t i : {1U, 16U * 32 + 17, 17U * 32 + 17}) world.move(all[i], {41, 9});
    CHECK(count_surveys() < 16);
}

TEST_CASE("2,000 perceivers on one spot all see each other, in memory that follows the pairs", "[large]") {
    constexpr std::size_t count = 2'000;
    vc::interest_manager<vec2, int> world;
    vc::entity_handle last;
    for (std::size_t i = 0; i < count; ++i) world.add_perceiver(last = *world.insert({3, 3}, 0));
    CHECK(world.update(support::thread_executor{}).size() == count * (count - 1));
    CHECK(world.memory_bytes() < 120 * count * count);
    world.move(last, {4, 4});
    CHECK(world.update().empty());
}
