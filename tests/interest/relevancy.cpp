#include <vicinity/interest_manager.hpp>

#include <map>

#include "support/catch.hpp"
#include "support/executors.hpp"
#include "support/vectors.hpp"

namespace {

struct relevancy {
    /// Such as "-wolf:moved +elk:added".
    static std::string story(const auto& events) {
        std::string log;
        for (const auto& event : events) {
            log += std::string(log.empty() ? "" : " ") + (event.kind == vc::transition::enter ? "+" : "-") +
                   event.value + ":" + vc::describe(event.cause);
        }
        return log;
    }

    std::string update() { return story(world.update()); }

    std::vector<vc::entity_handle> due(const vc::due_options& options) {
        std::vector<vc::entity_handle> found;
        world.for_each_due(eye, found, options);
        return found;
    }

    void add_ring(int count, float distance) {
        for (int i = 0; i < count; ++i) world.insert({distance, 0}, "rat");
    }

    static constexpr vc::space_id dungeon = 17;
    vc::interest_manager<vec2, std::string> world;
    vc::entity_handle hero = *world.insert({0, 0}, "hero");
    vc::perceiver_handle eye = *world.add_perceiver(hero, {.radius = 100, .wakes = true});
};

}  // namespace

TEST_CASE_METHOD(relevancy, "A perceiver sees bodies by their nearest point, in its own space, and pins across") {
    world.insert(vc::sphere{vec2{120, 0}, 30.0F}, "whale");
    const vc::entity_handle wall = *world.insert(vc::box{vec2{100, -5}, vec2{900, 5}}, "wall");
    const vc::entity_handle boss = *world.insert({100, 0}, "boss", {.space = dungeon});
    CHECK(update() == "+whale:added +wall:added");
    CHECK(world.explain(eye, boss) == vc::visibility::out_of_range);
    world.pin(eye, wall);
    world.transfer(hero, dungeon, {0, 0});
    CHECK(update() == "-whale:transferred +boss:transferred");
    CHECK(story(world.wake_events()) == "-whale:transferred +boss:transferred");
    world.unpin(eye, wall);
    CHECK(update() == "-wall:pinned");
}

TEST_CASE_METHOD(relevancy, "A transfer that is made again after a rollback gives its leaves again") {
    world.insert({1, 0}, "rat");
    world.update();
    const auto snapshot = world;
    for (int attempt = 0; attempt < 2; ++attempt) {
        world = snapshot;
        world.transfer(hero, dungeon, {0, 0});
        CHECK(update() == "-rat:transferred");
    }
}

TEST_CASE_METHOD(relevancy, "Following another entity yields only the net change") {
    const vc::entity_handle horse = *world.insert({1, 0}, "horse");
    world.insert({5, 0}, "rat");
    update();
    world.follow(eye, horse);
    CHECK(update() == "-horse:edited +hero:edited");
    world.remove(hero);
    CHECK(update() == "-hero:removed");
    CHECK(world.followed(eye) == horse);
}

TEST_CASE_METHOD(relevancy, "An entity wakes with its first waking watcher, and sleeps without its last") {
    const vc::entity_handle rat = *world.insert({5, 0}, "rat");
    const vc::perceiver_handle camera = *world.add_perceiver(vc::sphere{vec2{5, 0}, 1.0F});
    update();
    CHECK(story(world.wake_events()) == "+rat:added");
    world.set_options(camera, {.wakes = true});
    world.remove(eye);
    update();
    CHECK(world.wake_events().empty());
    CHECK(world.is_awake(rat));
    world.clear();
    CHECK(update() == "-rat:removed");
    CHECK(story(world.wake_events()) == "-rat:removed");
}

TEST_CASE_METHOD(relevancy, "Reasons for a pin are held and released apart") {
    constexpr vc::pin_mask party = 1, target = 2;
    const vc::entity_handle ally = *world.insert({5'000, 0}, "ally");
    world.pin(eye, ally, party | target);
    world.pin(eye, ally);
    CHECK(update() == "+ally:pinned");
    world.unpin(eye, ally);
    world.unpin(eye, ally, target);
    CHECK(update().empty());
    CHECK(world.pin_reasons(eye, ally) == party);
    world.unpin(eye, ally, party);
    CHECK(update() == "-ally:pinned");
}

TEST_CASE_METHOD(relevancy, "A budget by priority lets the boss in before 300 rats") {
    const bool by_priority = GENERATE(false, true);
    world.set_options(eye, {.budget = 1, .budget_by_priority = by_priority});
    add_ring(300, 5);
    world.insert({90, 0}, "boss", {.priority = 1});
    CHECK(update() == (by_priority ? "+boss:added" : "+rat:added"));
}

TEST_CASE_METHOD(relevancy, "Sends are spread evenly, even after a crowd was near and all sent at once") {
    add_ring(200, 0);
    update();
    CHECK(due({.longest_period = 10}).size() == 200);
    world.move(hero, {100, 0});
    update();
    for (int tick = 0; tick < 25; ++tick) CHECK(due({.longest_period = 10}).size() == 20);
}

TEST_CASE_METHOD(relevancy, "Sends are spread evenly when near and far entities were added by turns") {
    for (int i = 0; i < 200; ++i) world.insert(vec2(i % 10 == 0 ? 100 : 0, 0), "rat");
    update();
    for (int tick = 0; tick < 25; ++tick) CHECK(due({.longest_period = 10}).size() == 180 + 2);
}

TEST_CASE_METHOD(relevancy, "Under a limit on sends, priority weighs the wait and nothing starves") {
    add_ring(8, 0);
    const vc::entity_handle boss = *world.insert({0, 0}, "boss", {.priority = 3});
    update();
    std::map<vc::entity_handle, int> sends;
    for (int tick = 0; tick < 120; ++tick) ++sends[due({.limit = 1}).at(0)];
    REQUIRE(sends.size() == 9);
    CHECK(sends[boss] >= 30);
    sends.erase(boss);
    for (const auto& [entity, count] : sends) {
        CHECK(count >= 9);
        CHECK(count <= 12);
    }
}

TEST_CASE_METHOD(relevancy, "Perceivers are served from several threads, and a copy goes on sending alike") {
    std::vector<vc::perceiver_handle> eyes{eye};
    for (int i = 0; i < 40; ++i) eyes.push_back(*world.add_perceiver(*world.insert(vec2(2 * i, 0), "player")));
    update();
    due({.longest_period = 7});
    auto copy = world;
    constexpr vc::due_options options{.longest_period = 7, .limit = 9};
    std::vector<std::vector<vc::entity_handle>> sent(eyes.size());
    const auto serve = [&](std::size_t i) { world.for_each_due(eyes[i], sent[i], options); };
    support::thread_executor{}(eyes.size(), vc::task_ref(serve));
    for (std::size_t i = 0; i < eyes.size(); ++i) {
        std::vector<vc::entity_handle> expected;
        copy.for_each_due(eyes[i], expected, options);
        CHECK(!expected.empty());
        CHECK(sent[i] == expected);
    }
}

// The rule's questions count the work.

TEST_CASE_METHOD(relevancy, "In a crowd, a cap or a budget asks the rule about few more than it admits") {
    for (int i = 0; i < 1'000; ++i) world.insert(vec2(i * 37 % 61, i * 17 % 67), "player");
    int questions = 0;
    world.set_rule([&](const auto&, const auto&) { return ++questions != 0; });
    const bool has_cap = GENERATE(false, true);
    has_cap ? world.set_options(eye, {.cap = 50}) : world.set_options(eye, {.budget = 20});
    update();
    questions = 0;
    world.move(hero, {0.25F, 0});
    update();
    CHECK(questions < (has_cap ? 60 : 500));
}

TEST_CASE_METHOD(relevancy, "A backlog under a budget of zero, and landmarks on unseen layers, cause no survey") {
    add_ring(5, 5);
    update();
    world.set_options(eye, {.layers = 1, .budget = 0});
    const vc::entity_handle waiting = *world.insert({5, 0}, "waiting");
    const vc::entity_handle landmark = *world.insert({300, 0}, "landmark", {.layers = 2, .reach = 400});
    // The manager traces single changes only where there are enough perceivers for that to pay.
    for (int i = 0; i < 100; ++i) world.add_perceiver(vc::sphere{vec2(9'000, i), 100.0F});
    int questions = 0;
    world.set_rule([&](const auto&, const auto&) { return ++questions != 0; });
    update();
    CHECK(world.explain(eye, waiting) == vc::visibility::over_budget);
    questions = 0;
    update();
    world.move(landmark, {200, 0});
    update();
    CHECK(questions == 0);
}
