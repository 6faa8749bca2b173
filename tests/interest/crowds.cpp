// Large crowds: memory that stays flat while they roam, and updates that are split into several tasks.
#include <vicinity/contact_tracker.hpp>
#include <vicinity/geometry.hpp>
#include <vicinity/interest_manager.hpp>

#include "support/catch.hpp"
#include "support/executors.hpp"
#include "support/vectors.hpp"

TEST_CASE("A group that teleports or walks over a still world leaves the manager's memory flat") {
    const bool walks = GENERATE(false, true);
    vc::interest_manager<vec2, int> world({.bounds = {vec2{0}, vec2{4'000}}, .max_depth = 14});
    for (int i = 0; i < 2'500; ++i) world.insert(vec2(i % 50 * 80, i / 50 * 80), i);
    std::vector<vc::entity_handle> group;
    for (int i = 0; i < 100; ++i) {
        group.push_back(*world.insert({0, 0}, i));
        if (i % 20 == 0) world.add_perceiver(group.back());
    }
    std::size_t early = 0;
    for (int frame = 0; frame < 600; ++frame) {
        const vec2 place = walks ? vec2(2 * frame, frame) : vec2(frame * 617 % 3'900, frame * 1'291 % 3'900);
        for (const vc::entity_handle each : group) {
            world.move(each, place + vec2(each.index() % 10, each.index() / 10 % 10));
        }
        world.update();
        if (frame == 60) early = world.memory_bytes();
    }
    CHECK(world.memory_bytes() < early + early / 3);
}

TEST_CASE("Perceivers at a portal do not remember everyone who has come through") {
    vc::interest_manager<vec2, int> world;
    for (int i = 0; i < 100; ++i) world.add_perceiver(vc::sphere{vec2(i < 40 ? 0 : -9'000, i), 100.0F});
    std::vector<vc::entity_handle> travelers;
    for (int i = 0; i < 1'000; ++i) travelers.push_back(*world.insert(vec2(9'000, i), i));
    std::size_t early = 0;
    for (std::size_t i = 1; i < travelers.size(); ++i) {
        world.move(travelers[i - 1], vec2(9'000, i));
        world.move(travelers[i], {0, 0});
        world.update();
        if (i == 100) early = world.memory_bytes();
    }
    CHECK(world.memory_bytes() < early + early / 10);
}

TEST_CASE("In a packed crowd, a full view follows changes of priority and finds what is seen by its reach") {
    vc::interest_manager<vec2, int> world;
    const vc::perceiver_handle eye = *world.add_perceiver(vc::sphere{vec2{0}, 100.0F}, {.cap = 1});
    for (int i = 0; i < 1'200; ++i) world.insert(vec2(50, i / 100.0), 0);
    const vc::entity_handle boss = *world.insert({1, 0}, 1, {.priority = 1});
    const vc::entity_handle rival = *world.insert({90, 0}, 2);
    const vc::entity_handle tower = *world.insert({310, 0}, 3, {.reach = 400});
    const auto seen_now = [&] {
        int seen = -1;
        for (int i = 0; i < 2; ++i) {
            world.refresh(eye);
            world.update();
        }
        world.for_each_visible(eye, [&](auto entry) { seen = entry.value(); });
        return seen;
    };
    CHECK(seen_now() == 1);

    world.set_priority(boss, -1);
    CHECK(seen_now() == 0);
    world.set_priority(tower, 1);
    CHECK(seen_now() == 3);
    world.set_priority(rival, 1);
    CHECK(seen_now() == 2);
    world.set_priority(tower, 2);
    CHECK(seen_now() == 3);
    const vc::entity_handle kite = *world.insert({311, 0}, 4, {.reach = 400, .priority = 2});
    CHECK(seen_now() == 3);
    world.move(kite, {309, 0});
    CHECK(seen_now() == 4);
}

TEST_CASE("A perceiver that walks toward a planet sees it just when a query finds it") {
    const float radius = GENERATE(2e3F, 1e6F, 1e8F, 1e9F);
    vc::interest_manager<vec2, int> world;
    const vc::entity_handle planet = *world.insert(vc::sphere{vec2{-radius, 0}, radius}, 0);
    const vc::entity_handle walker = *world.insert({120, 0}, 1, {.layers = 0});
    const vc::perceiver_handle eye = *world.add_perceiver(walker, {.radius = 10});
    for (int step = 960; step >= 0; --step) {
        const vec2 place(step / 8.0, 0);
        world.move(walker, place);
        world.update();
        std::vector<vc::entity_handle> found;
        world.tree().query(vc::sphere{place, 10.0F}, found);
        INFO("radius " << radius << ", x = " << place.x);
        REQUIRE(world.sees(eye, planet) == !found.empty());
    }
    CHECK(world.sees(eye, planet));
}

TEST_CASE("A bulk move that names an entity twice leaves it at the later place") {
    vc::interest_manager<vec2, int> world;
    const vc::entity_handle rat = *world.insert({0, 0}, 1);
    const vc::perceiver_handle eye = *world.add_perceiver(vc::sphere{vec2{0}, 10.0F});
    world.update();
    const std::array handles{rat, vc::entity_handle{}, rat, rat};
    const vc::batch_report report = world.move_all(handles, std::array{vec2{50}, vec2{0}, vec2{0}, vec2{NAN}});
    CHECK(report.accepted == 2);
    CHECK(report.first_skipped == 1);
    CHECK(report.error == vc::errc::stale_handle);
    CHECK(world.update().empty());
    CHECK(world.sees(eye, rat));
    CHECK(world.position(rat) == vec2{0});
}

TEST_CASE("A projection that would also pass for an executor is taken as a projection") {
    vc::interest_manager<vec2, int> world;
    const std::array handles{*world.insert({0, 0}, 1)};
    world.move_all(handles, std::array{3}, [](auto x, auto... /*ignored*/) { return vec2(x, 1); });
    CHECK(world.position(handles[0]) == vec2(3, 1));
}

TEST_CASE("An update that is split into many tasks gives the events of one that is not") {
    vc::interest_manager<vec2, int> alone;
    std::vector<vec2> places;
    std::vector<vc::entity_handle> all;
    for (int i = 0; i < 17'000; ++i) places.emplace_back(i % 130 * 8, i / 130 * 8);
    alone.insert_all(places, std::identity{}, [](vec2 /*place*/) { return 0; }, all);
    for (std::size_t i = 0; i < all.size(); i += 61) alone.add_perceiver(all[i], {.radius = 20, .wakes = i % 2 == 0});
    auto together = alone;

    const auto is_same = [](const auto& a, const auto& b) { return a.kind == b.kind && a.entity == b.entity; };
    for (std::size_t tick = 0; tick < 6; ++tick) {
        // Only those of the last task go fast, and one in each task jumps.
        for (std::size_t i = 0; i < places.size(); ++i) places[i].x += i > 9'000 && i % 3 == 0 ? 0.5F : -0.0625F;
        std::swap(places[61 * tick + 1], places[places.size() - 1 - tick]);
        alone.move_all(all, places);
        together.move_all(all, places, support::thread_executor{});
        const auto events = together.update(support::thread_executor{});
        CHECK(!events.empty());
        CHECK(std::ranges::equal(events, alone.update(), is_same));
        CHECK(std::ranges::equal(together.wake_events(), alone.wake_events(), is_same));
    }
}

namespace {

/// Enough entities for a bulk move and an update to be split into tasks. The first is a sphere.
struct populous_world {
    populous_world() {
        for (int i = 0; i < 17'000; ++i) places.emplace_back(i % 130 * 8, i / 130 * 8);
        world.insert_all(places, std::identity{}, [](vec2 /*place*/) { return 0; }, all);
        world.move(all[0], vc::sphere{places[0], 1.0F});
        for (std::size_t i = 0; i < all.size(); i += 61) world.add_perceiver(all[i], {.radius = 12});
        world.update();
    }

    /// In the order in which a query meets them, which shows the tree's layout.
    static std::vector<std::pair<vc::entity_handle, vec2>> contents_of(const vc::interest_manager<vec2, int>& world) {
        std::vector<std::pair<vc::entity_handle, vec2>> found;
        world.tree().query(vc::universe{}, [&](auto entry) { found.emplace_back(entry.handle(), entry.position()); });
        return found;
    }

    vc::interest_manager<vec2, int> world;
    std::vector<vec2> places;
    std::vector<vc::entity_handle> all;
};

bool have_same_events(const vc::interest_manager<vec2, int>& one, const vc::interest_manager<vec2, int>& other) {
    const auto is_same = [](const auto& a, const auto& b) {
        return a.kind == b.kind && a.perceiver == b.perceiver && a.entity == b.entity;
    };
    return !one.events().empty() && std::ranges::equal(one.events(), other.events(), is_same);
}

}  // namespace

TEST_CASE_METHOD(populous_world,
                 "A bulk move in tasks does what single moves do, and lays the tree out as one task does") {
    const bool repeats_one = GENERATE(false, true);
    for (std::size_t i = 0; i < places.size(); i += 7) places[i] += vec2(i % 5, i % 23);
    places[9'000].x = NAN;
    all[16'000] = {};
    if (repeats_one) {
        all.push_back(all[14]);
        places.push_back(world.position(all[14]) + 0.25F);
    }
    auto in_one_task = world;
    auto singly = world;
    vc::contact_tracker<vec2, int> follower({.radius = 2});
    follower.update(world.tree());

    const vc::batch_report report = world.move_all(all, places, support::backward_executor{});
    CHECK(report.skipped == 2);
    CHECK(report.first_skipped == 9'000);
    CHECK(report.error == vc::errc::not_finite);
    in_one_task.move_all(all, places);
    CHECK(contents_of(world) == contents_of(in_one_task));

    for (std::size_t i = 0; i < all.size(); ++i) singly.move(all[i], places[i]);
    const auto is_in_place = [&](auto entry) { return world.position(entry.handle()) == entry.position(); };
    CHECK(std::ranges::all_of(singly.tree(), is_in_place));
    world.update();
    singly.update();
    CHECK(have_same_events(world, singly));
    std::size_t touching = 0;
    singly.tree().for_each_pair(2, [&](auto /*a*/, auto /*b*/) { ++touching; });
    CHECK(touching != 0);
    CHECK(follower.update(world.tree()).size() == touching);
}

TEST_CASE_METHOD(populous_world, "An executor that throws at any of its calls loses no move and no event") {
    for (vec2& place : places) place.x += static_cast<int>(place.y) % 16 == 0 ? 5.0F : 0.0F;
    auto expected = world;
    expected.move_all(all, places);
    expected.update();

    const int failing_call = GENERATE(1, 2, 3, 4);
    int calls = 0;
    const auto unreliable = [&](std::size_t task_count, vc::task_ref task) {
        const bool fails = ++calls == failing_call;
        for (std::size_t i = fails ? 1 : 0; i < task_count; ++i) task(i);
        if (fails) throw std::bad_alloc();
    };
    const auto tick = [&] {
        world.move_all(all, places, unreliable);
        world.update(unreliable);
    };
    try {
        tick();
    } catch (const std::bad_alloc&) {
        tick();
    }
    CHECK(calls >= failing_call);
    CHECK(have_same_events(world, expected));
    const auto is_known_to_entity = [&](const auto& event) {
        bool is_seen = false;
        world.for_each_perceiver_of(event.entity,
                                    [&](vc::perceiver_handle each) { is_seen |= each == event.perceiver; });
        return is_seen == (event.kind == vc::transition::enter) && is_seen == world.sees(event.perceiver, event.entity);
    };
    CHECK(std::ranges::all_of(world.events(), is_known_to_entity));
}
