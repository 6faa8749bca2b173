// Whose timer is whose.
#include <vicinity/snapshot.hpp>

#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace {

/// Entities 1 and 2 are in view, and both have been passed over five times.
struct waiting_pair {
    waiting_pair() {
        world.insert({2, 0}, 2);
        world.update();
        for (int i = 0; i < 5; ++i) CHECK(sent(0).empty());
    }

    std::vector<int> sent(std::size_t limit) {
        std::vector<int> values;
        world.for_each_due(eye, [&](auto entry) { values.push_back(entry.value()); }, {.limit = limit});
        return values;
    }

    vc::interest_manager<vec2, int> world;
    vc::perceiver_handle eye = *world.add_perceiver(vc::sphere{vec2{0}, 10.0F});
    vc::entity_handle first = *world.insert({1, 0}, 1);
};

/// A `waiting_pair` as release 1.1 saved it, after entity 1 was removed. Its timer is still there.
constexpr unsigned char pair_in_format_1[] = {
#include "snapshot/stored/interest_1_timers.inc"
};

}  // namespace

TEST_CASE_METHOD(waiting_pair, "A new entity does not inherit the timer of the one whose index it has") {
    world.remove(first);
    world.update();
    if (GENERATE(false, true)) {
        const std::uint64_t digest = vc::digest(world);
        REQUIRE(vc::load(world, std::as_bytes(std::span(pair_in_format_1))));
        CHECK(vc::digest(world) == digest);
    }
    REQUIRE(world.insert({3, 0}, 3)->index() == first.index());
    world.update();
    CHECK(sent(1) == std::vector{2});
}

TEST_CASE_METHOD(waiting_pair, "An entity that has left and come back counts as just sent") {
    for (const float x : {50.0F, 1.0F}) {
        world.move(first, {x, 0});
        world.update();
    }
    CHECK(sent(2) == std::vector{2, 1});
}

TEST_CASE_METHOD(waiting_pair, "A new perceiver does not inherit the timers of the one whose index it has") {
    CHECK(sent(1) == std::vector{1});
    world.remove(eye);
    world.update();
    const std::uint32_t index = eye.index();
    eye = *world.add_perceiver(vc::sphere{vec2{0}, 10.0F});
    REQUIRE(eye.index() == index);
    world.update();
    CHECK(sent(2) == std::vector{1, 2});
}
