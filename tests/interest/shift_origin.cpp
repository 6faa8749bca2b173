// A new origin changes only the numbers.
#include <vicinity/snapshot.hpp>

#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace {

/// A village with a player, a camera over a strip, and a tower that is seen from afar.
struct shifting_village {
    shifting_village() {
        for (int i = 0; i < 400; ++i) villagers.push_back(*world.insert(vec2(i % 20, i / 20) * 8.0F, i));
        world.insert({900, 0}, -1, {.reach = 1'000});
        eye = *world.add_perceiver(villagers[0], {.radius = 30, .margin = 9, .chunk_events = true, .wakes = true});
        camera = *world.add_perceiver(vc::box{vec2{40, 0}, vec2{40.05F, 80}});
        world.pin(eye, villagers.back());
        world.update();
        world.move(villagers[1], {35, 0});  // Into the margin.
        world.update();
    }

    std::size_t count_events() {
        return world.update().size() + world.chunk_events().size() + world.wake_events().size();
    }

    vc::interest_manager<vec2, int> world{{.bounds = square(-4'096, 4'096), .max_objects = 8}};
    std::vector<vc::entity_handle> villagers;
    vc::perceiver_handle eye;
    vc::perceiver_handle camera;
};

}  // namespace

TEST_CASE_METHOD(shifting_village, "Views, pins and chunks carry over a shift with no event") {
    REQUIRE(world.shift_origin({1'000, -24}));
    CHECK(count_events() == 0);
    CHECK(world.sees(eye, villagers[1]));
    CHECK(world.position(villagers[1]).x == -965);
    CHECK(world.anchor(camera).lower.y == 24);
    world.move(villagers[1], {-960.5F, 24});
    REQUIRE(count_events() >= 1);
    CHECK(world.events(eye).size() == 1);
    CHECK_FALSE(world.sees(eye, villagers[1]));
}

TEST_CASE_METHOD(shifting_village, "A chunk that leaves after a shift has its old id, and its new bounds") {
    std::vector<vc::chunk<vec2>> chunks;
    world.for_each_chunk(eye, chunks);
    world.remove(eye);
    world.shift_origin({1'000, 0});
    world.update();
    for (const vc::chunk<vec2>& before : chunks) {
        const auto leave =
            std::ranges::find(world.chunk_events(), before.id, [](const auto& each) { return each.chunk.id; });
        REQUIRE(leave != world.chunk_events().end());
        CHECK(leave->chunk.bounds.lower.x == before.bounds.lower.x - 1'000);
    }
    CHECK(!chunks.empty());
}

TEST_CASE_METHOD(shifting_village, "A fixed perceiver keeps its size through a trip far away, and a save there") {
    world.shift_origin({-4e6F, 0});
    std::vector<std::byte> bytes;
    vc::save(world, bytes);
    REQUIRE(vc::load(world, bytes));
    world.shift_origin({4e6F, 0});
    const vc::box<vec2> strip = world.anchor(camera);
    CHECK(std::abs(strip.upper.x - strip.lower.x - 0.05F) < 1e-5F);
}

TEST_CASE_METHOD(shifting_village, "A shift that would take a perceiver out of range changes nothing") {
    world.move(camera, vc::sphere{vec2{0.9F * vc::coordinate_limit<float>, 0}, 1.0F});
    const std::uint64_t digest = vc::digest(world);
    CHECK(world.shift_origin({-0.5F * vc::coordinate_limit<float>, 0}) == vc::errc::out_of_range);
    CHECK(world.shift_origin({not_a_number, 0}) == vc::errc::not_finite);
    CHECK(vc::digest(world) == digest);
}

TEST_CASE_METHOD(shifting_village, "After a thousand shifts a manager is as small as after ten") {
    std::size_t early = 0;
    for (int i = 0; i < 1'000; ++i) {
        const vec2 origin = vec2(i % 7 - 3, i % 3 - 1) * 96.0F;
        REQUIRE(world.shift_origin(origin));
        REQUIRE(count_events() == 0);
        if (i == 10) early = world.memory_bytes();
    }
    CHECK(world.memory_bytes() < early + early / 10);
}
