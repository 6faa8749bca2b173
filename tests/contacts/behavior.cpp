#include <vicinity/contact_tracker.hpp>
#include <vicinity/interest_manager.hpp>
#include <vicinity/quadtree.hpp>

#include <memory>

#include "support/catch.hpp"
#include "support/executors.hpp"
#include "support/resource.hpp"
#include "support/vectors.hpp"

namespace {

using arena = vc::quadtree<vec2, std::string>;
using arena_contacts = vc::contact_tracker<vec2, std::string>;
constexpr vc::layer_mask hunters = 1, prey = 2, scenery = 4;

/// Such as "-wolf/hero:moved +wolf/deer:added".
std::string contact_story(std::span<const arena_contacts::event> events) {
    std::string text;
    for (const auto& event : events) {
        text += (text.empty() ? "" : " ") + std::string(event.kind == vc::transition::enter ? "+" : "-");
        text += event.first_value + "/" + event.second_value + ":" + vc::describe(event.cause);
    }
    return text;
}

/// A wolf that has just noticed a hero.
struct hunt {
    hunt() { REQUIRE(update() == "+wolf/hero:added"); }
    std::string update() { return contact_story(aggro.update(tree)); }

    arena tree;
    vc::entity_handle hero = *tree.insert({14, 0}, "hero", {.layers = prey});
    vc::entity_handle wolf = *tree.insert({0, 0}, "wolf", {.layers = hunters});
    arena_contacts aggro{{.layers = {.first = hunters, .second = prey}, .radius = 15, .margin = 5}};
};

}  // namespace

TEST_CASE_METHOD(hunt, "A contact begins at the radius, and ends beyond the margin") {
    CHECK(aggro.touches(wolf, hero));
    CHECK(aggro.touches(hero, wolf));
    CHECK(aggro.size() == 1);
    tree.move(hero, {20, 0});
    CHECK(update().empty());
    tree.move(hero, {20.01F, 0});
    CHECK(update() == "-wolf/hero:moved");
    tree.move(hero, {15.01F, 0});
    CHECK(update().empty());
    CHECK(!aggro.touches(wolf, hero));
    tree.move(hero, {15, 0});
    CHECK(update() == "+wolf/hero:moved");
}

TEST_CASE_METHOD(hunt, "Each way for a contact to end has its cause") {
    SECTION("a removal") {
        tree.remove(hero);
        CHECK(aggro.touches(wolf, hero));
        CHECK(update() == "-wolf/hero:removed");
    }
    SECTION("a transfer, unless both go") {
        tree.transfer(hero, 7, vec2{1, 0});
        tree.transfer(wolf, 7, vec2{2, 0});
        CHECK(update().empty());
        tree.transfer(hero, 8, vec2{1, 0});
        CHECK(update() == "-wolf/hero:transferred");
    }
    SECTION("other layers") {
        tree.set_layers(hero, hunters);
        tree.set_layers(wolf, prey);
        CHECK(update() == "-wolf/hero:filtered +hero/wolf:filtered");
    }
    SECTION("another size") {
        tree.move(hero, vc::sphere{vec2{50, 0}, 30.0F});
        CHECK(update().empty());
        tree.move(hero, vc::sphere{vec2{50, 0}, 29.0F});
        CHECK(update() == "-wolf/hero:moved");
    }
    SECTION("another range") {
        aggro.set_radius(8);
        CHECK(update() == "-wolf/hero:edited");
    }
    SECTION("a cleared tree") {
        tree.clear();
        CHECK(update() == "-wolf/hero:removed");
    }
    SECTION("a cleared tracker") {
        aggro.clear();
        CHECK(aggro.empty());
        CHECK(!aggro.touches(wolf, hero));
        CHECK(aggro.events().size() == 1);
        CHECK(update() == "-wolf/hero:removed +wolf/hero:added");
    }
}

TEST_CASE_METHOD(hunt, "A leave has the values of its enter, and comes before the enter of their next owner") {
    tree.value(hero) = "ghost";
    tree.remove(hero);
    const vc::entity_handle reborn = *tree.insert({1, 0}, "hero", {.layers = prey});
    CHECK(update() == "-wolf/hero:removed +wolf/hero:added");
    CHECK(aggro.events()[0].second == hero);
    CHECK(aggro.events()[1].second == reborn);
    CHECK(!aggro.touches(wolf, hero));
}

TEST_CASE("A tracker keeps no value beyond the events of its contact's end") {
    const auto token = std::make_shared<int>();
    vc::quadtree<vec2, std::shared_ptr<int>> tree;
    vc::contact_tracker<vec2, std::shared_ptr<int>> contacts;
    for (int i = 0; i < 3; ++i) tree.insert({0, 0}, token);
    CHECK(contacts.update(tree).size() == 3);
    tree.clear();
    CHECK(contacts.update(tree).size() == 3);
    CHECK(contacts.update(tree).empty());
    CHECK(token.use_count() == 1);
}

TEST_CASE_METHOD(hunt, "A rollback of the tree alone is one more change, and with the tracker it is none") {
    const arena saved_tree = tree;
    const arena_contacts saved_aggro = aggro;
    tree.remove(hero);
    tree.insert({0, 1}, "deer", {.layers = prey});
    CHECK(update() == "-wolf/hero:removed +wolf/deer:added");
    tree = saved_tree;
    SECTION("alone") {
        CHECK(update() == "-wolf/deer:removed +wolf/hero:added");
    }
    SECTION("together") {
        aggro = saved_aggro;
        CHECK(update().empty());
        CHECK(aggro.touches(wolf, hero));
    }
}

TEST_CASE_METHOD(hunt, "A contact carries over a shift of the origin, even within the margin") {
    tree.move(hero, {18, 0});
    update();
    REQUIRE(tree.shift_origin({1'000, 0}));
    REQUIRE(aggro.shift_origin({1'000, 0}));
    CHECK(update().empty());
    tree.move(hero, {-979, 0});
    CHECK(update() == "-wolf/hero:moved");
    CHECK(aggro.shift_origin({not_a_number, 0}) == vc::errc::not_finite);
}

TEST_CASE_METHOD(hunt, "The rule is asked when one of the two has changed, and at no other time") {
    int questions = 0;
    aggro.set_rule([&questions](const auto& /*hunter*/, const auto& hunted) {
        ++questions;
        return hunted.value() != "hidden";
    });
    CHECK(aggro.has_rule());
    CHECK(update().empty());
    CHECK(questions == 1);

    tree.value(hero) = "hidden";
    const std::vector<vc::entity_handle> others(500, *tree.insert({900, 0}, "bird", {.layers = prey}));
    tree.move_all(others, std::vector<vec2>(others.size(), vec2{901, 0}));  // More than the tree's log holds.
    CHECK(update().empty());
    CHECK(questions == 1);

    CHECK(aggro.refresh(tree, hero));
    CHECK(update() == "-wolf/hero:filtered");
    tree.value(hero) = "hero";
    tree.move(wolf, {1, 0});
    CHECK(update() == "+wolf/hero:filtered");
    CHECK(questions == 3);
    aggro.clear_rule();
    CHECK(update().empty());
    CHECK(!aggro.has_rule());
}

TEST_CASE_METHOD(hunt, "A contact tracker refuses bad input by name, and changes nothing") {
    CHECK(aggro.set_radius(-1) == vc::errc::negative_distance);
    CHECK(aggro.set_radius(infinite) == vc::errc::not_finite);
    CHECK(aggro.set_margin(not_a_number) == vc::errc::not_finite);
    CHECK(aggro.refresh(tree, {}) == vc::errc::stale_handle);
    CHECK(aggro.reserve(vc::count_limit + 1, 0) == vc::errc::limit_reached);
    CHECK(aggro.radius() == 15);
    CHECK(aggro.margin() == 5);
    CHECK(aggro.layers().second == prey);
    CHECK(update().empty());
    CHECK(!aggro.touches({}, wolf));
    CHECK(!aggro.touches(wolf, wolf));
    CHECK(!aggro.touches(wolf, {1'000'000, 1}));
}

TEST_CASE_METHOD(hunt, "Bad options, and a change inside a visitor or a rule, are a contact tracker's misuse") {
    CHECK(support::is_misuse("negative", [] { arena_contacts({.margin = -1}); }));
    CHECK(support::is_misuse("visitor", [&] { aggro.for_each_contact([&](auto, auto) { aggro.update(tree); }); }));
    aggro.set_rule(
        [this](const auto& /*hunter*/, const auto& /*hunted*/) { return tree.move(wolf, {0, 1}).has_value(); });
    CHECK(support::is_misuse("visitor", [&] { update(); }));
}

TEST_CASE("Several trackers follow an interest manager's tree, each at its own pace") {
    vc::interest_manager<vec2, std::string> world;
    const vc::entity_handle hero = *world.insert({0, 0}, "hero", {.layers = hunters});
    const vc::entity_handle coin = *world.insert({0, 0}, "coin", {.layers = prey});
    world.insert({3, 0}, "door", {.layers = scenery});
    arena_contacts pickups({.layers = {hunters, prey}});
    arena_contacts prompts({.layers = {hunters, scenery}, .radius = 2});
    CHECK(contact_story(pickups.update(world.tree())) == "+hero/coin:added");
    CHECK(prompts.update(world.tree()).empty());
    world.remove(coin);
    world.move(hero, {1, 0});
    CHECK(contact_story(prompts.update(world.tree())) == "+hero/door:moved");
    world.update();
    CHECK(contact_story(pickups.update(world.tree())) == "-hero/coin:removed");
}

TEST_CASE("In a crowd, contacts are the tree's pairs, and threads change no event") {
    const std::size_t hunter_count = GENERATE(as<std::size_t>{}, 200, 2'000);
    const std::size_t mover_count = GENERATE(as<std::size_t>{}, 300, 4'000);
    vc::quadtree<vec2, int> tree;
    std::vector<vc::entity_handle> handles;
    for (std::size_t i = 0; i < 4'000; ++i) {
        const vc::sphere body{vec2(i * i % 307, i * 7 % 293), static_cast<float>(1 + i % 3)};
        handles.push_back(*tree.insert(body, 0, {.layers = i < hunter_count ? hunters : prey}));
    }
    vc::contact_tracker<vec2, int> alone({.layers = {hunters, prey}, .radius = 1});
    vc::contact_tracker<vec2, int> threaded = alone;
    for (int frame = 0; frame < 12; ++frame) {
        for (std::size_t i = 0; i < mover_count; ++i) {
            tree.move(handles[i], tree.position(handles[i]) + vec2(i % 3, i % 5) * 0.125F - 0.2F);
        }
        const auto is_same = [](const auto& a, const auto& b) {
            return a.kind == b.kind && a.cause == b.cause && a.first == b.first && a.second == b.second;
        };
        REQUIRE(std::ranges::equal(alone.update(tree), threaded.update(tree, support::thread_executor{3}), is_same));
        REQUIRE(!alone.events().empty());

        std::vector<std::pair<vc::entity_handle, vc::entity_handle>> contacts;
        std::vector<std::pair<vc::entity_handle, vc::entity_handle>> pairs;
        threaded.for_each_contact(contacts);
        tree.for_each_pair(1, pairs, {hunters, prey});
        std::ranges::sort(pairs);
        REQUIRE(contacts == pairs);
    }
}

TEST_CASE("A reserved tracker allocates nothing") {
    support::counting_resource memory;
    vc::quadtree<vec2, int> tree;
    vc::contact_tracker<vec2, int> contacts({.radius = 1, .memory = &memory});
    REQUIRE(contacts.reserve(500, 500));
    const std::size_t allocations = memory.allocations;
    for (int i = 0; i < 500; ++i) {
        tree.insert(vec2(i, 0), i);
        if (i % 50 == 49) contacts.update(tree);
    }
    CHECK(contacts.size() == 499);
    CHECK(memory.allocations == allocations);
}

TEST_CASE("2,000 bodies on one spot take memory in proportion to their pairs, and give it back", "[large]") {
    constexpr std::size_t count = 2'000;
    constexpr std::size_t pair_count = count * (count - 1) / 2;
    vc::quadtree<vec2, int> tree;
    vc::contact_tracker<vec2, int> contacts;
    std::vector<vc::entity_handle> pile;
    for (std::size_t i = 0; i < count; ++i) pile.push_back(*tree.insert(vc::sphere{vec2{5}, 1.0F}, 0));
    CHECK(contacts.update(tree).size() == pair_count);
    CHECK(contacts.memory_bytes() < 200 * pair_count);

    std::vector<vc::entity_handle> others;
    contacts.for_each_contact_of(pile.back(), others);
    CHECK(std::ranges::equal(others, std::span(pile).first(count - 1)));
    tree.move(pile[7], vec2{50});
    CHECK(contacts.update(tree).size() == count - 1);

    tree.clear();
    CHECK(contacts.update(tree).size() == pair_count - (count - 1));
    contacts.update(tree);
    contacts.shrink_to_fit();
    CHECK(contacts.memory_bytes() < 64 * count);
}
