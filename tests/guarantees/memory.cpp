#include <vicinity/core/undo_guard.hpp>
#include <vicinity/vicinity.hpp>

#include "models/choices.hpp"
#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace {

/// All the classes on one resource, with a crowd that walks in a circle of `period` frames.
struct game {
    static constexpr int period = 8;

    explicit game(std::pmr::memory_resource* memory)
        : grid({.cell_size = 4, .memory = memory}),
          tree({.memory = memory}),
          world({.memory = memory}),
          contacts({.radius = 3, .margin = 1, .memory = memory}),
          map({.memory = memory}),
          tracker({.memory = memory}) {
        for (int i = 0; i < 40; ++i) map.add(map.root(), vc::sphere{vec2(3 * i, 2 * i), 4.0F}, i, {.name = "grove"});
        ship = *map.add(map.root(), vc::polygon<vec2>({{0, 0}, {30, 0}, {0, 30}}, std::pmr::new_delete_resource()), 0);
        for (std::size_t i = 0; i < 300; ++i) spawn(places.emplace_back(i % 20 * 5, i / 20 * 5), i);
    }

    void spawn(const vec2& at, std::size_t i) {
        bodies[i] = *tree.insert(at, 0);
        entities[i] = *world.insert(at, 0);
        agents[i] = *tracker.add(at);
        if (i % 10 == 0) world.add_perceiver(entities[i], {.radius = 12, .cap = 9, .chunk_events = true});
    }

    void respawn(std::size_t i, const vec2& at) {
        grid.remove(i);
        grid.insert(i, at);
        tree.remove(bodies[i]);
        world.remove(entities[i]);
        tracker.remove(agents[i]);
        spawn(at, i);
    }

    std::size_t frame(int number) {
        const float direction = number % period < period / 2 ? 1 : -1;
        for (std::size_t i = 0; i < places.size(); ++i) places[i] += vec2(i % 3, i % 5) * direction;
        std::size_t hits = 0;
        const auto count = [&](auto...) { ++hits; };
        grid.rebuild(places);
        grid.move(7, {50, 50});
        grid.for_each_neighborhood_with_offsets(4.0F, count);
        grid.for_each_pair(4.0F, count, support::backward_executor{});
        grid.nearest({9, 9}, 8, count);
        tree.move_all(bodies, places);
        tree.query(vc::convex<vec2>{{{1, 1}, 60}}, count);
        tree.nearest({9, 9}, 8, count);
        tree.cast(vc::swept_sphere{vec2{0}, vec2{90}, 2.0F}, count);
        tree.for_each_pair(2, count, support::backward_executor{});
        world.move_all(entities, places);
        map.translate(ship, {direction, 0});
        for (std::size_t i = 0; i < places.size(); ++i) tracker.sweep(agents[i], places[i]);
        hits += contacts.update(tree).size();
        contacts.for_each_contact(count);
        tree.move(bodies[9], places[9] + 0.25F);
        return hits + contacts.update(tree, support::backward_executor{}).size() + world.update().size() +
               tracker.update(map).size();
    }

    vc::neighbor_grid<vec2> grid;
    vc::quadtree<vec2, int> tree;
    vc::interest_manager<vec2, int> world;
    vc::contact_tracker<vec2, int> contacts;
    vc::region_tree<vec2, int> map;
    vc::region_tracker<vec2, int> tracker;
    vc::region_handle ship;
    std::vector<vec2> places;
    std::array<vc::entity_handle, 300> bodies;
    std::array<vc::entity_handle, 300> entities;
    std::array<vc::agent_handle, 300> agents;
};

/// Copying it throws once the fuse has burned down, and it cannot be moved.
struct fragile {
    explicit fragile(int* shared_fuse) : fuse(shared_fuse) {}
    fragile(const fragile& other) : fuse(other.fuse) {
        if ((*fuse)-- == 0) throw std::range_error("copy");
    }
    fragile& operator=(const fragile&) = delete;
    ~fragile() = default;

    int* fuse;
};

}  // namespace

TEST_CASE("A search for a few nearest takes no memory, however full the leaves") {
    support::counting_resource memory;
    vc::quadtree<vec2, int> tree({.max_objects = 1'000, .memory = &memory});
    for (int i = 0; i < 900; ++i) tree.insert(vec2(900 - i, i % 7), i);
    const std::size_t allocations = memory.allocations;
    for (const std::size_t k : {1U, 2U, 8U, 24U}) {
        std::size_t found = 0;
        const auto count = [&](auto...) { ++found; };
        tree.nearest({0, 0}, k, count);
        tree.nearest({0, 0}, k, count, {}, [](auto entry) { return entry.value() != 5; });
        CHECK(found == 2 * k);
    }
    CHECK(memory.allocations == allocations);
}

TEST_CASE("All memory comes from the user's resource, and warmed-up frames and rollbacks take none") {
    support::counting_resource memory;
    std::pmr::memory_resource* const previous = std::pmr::set_default_resource(std::pmr::null_memory_resource());
    const vc::detail::undo_guard restore([&] { std::pmr::set_default_resource(previous); });
    {
        game play(&memory);
        for (int frame = 0; frame < 4 * game::period; ++frame) play.frame(frame);
        const auto saved = std::tuple(play.grid, play.tree, play.world, play.contacts, play.tracker);
        const std::size_t allocations = memory.allocations;
        for (int frame = 0; frame < 2 * game::period; ++frame) REQUIRE(play.frame(frame) > 300);
        std::tie(play.grid, play.tree, play.world, play.contacts, play.tracker) = saved;
        CHECK(memory.allocations == allocations);
        CHECK(std::get<1>(saved).options().memory == &memory);
        CHECK(std::get<1>(saved).memory_bytes() > 0);
    }
    CHECK(memory.bytes == 0);
}

TEST_CASE("A wide zone that is streamed in and out stops allocating") {
    support::counting_resource memory;
    vc::region_tree<vec2, int> map({.memory = &memory});
    const auto stream = [&] {
        const vc::region_handle zone = *map.add(map.root(), vc::universe{}, 0);
        for (int i = 0; i < 100; ++i) map.add(zone, vc::sphere{vec2(3 * i, 0), 1}, i);
        map.remove(zone);
        return memory.allocations;
    };
    stream();
    const std::size_t warmed_up = stream();
    for (int i = 0; i < 5; ++i) CHECK(stream() == warmed_up);
}

TEST_CASE("memory_bytes is what the resource has handed out") {
    support::counting_resource memory;
    game play(&memory);
    play.map.reshape(play.ship, vc::universe{});
    play.frame(0);
    CHECK(play.grid.memory_bytes() + play.tree.memory_bytes() + play.world.memory_bytes() + play.map.memory_bytes() +
              play.contacts.memory_bytes() + play.tracker.memory_bytes() ==
          memory.bytes);
}

TEST_CASE("A query that outgrows the stack takes the caller's workspace") {
    support::counting_resource own;
    support::counting_resource workspace;
    game play(&own);
    const std::size_t allocations = own.allocations;
    std::vector<vc::entity_handle> found;
    play.tree.nearest({0, 0}, 300, found, {.workspace = &workspace});
    CHECK(found.size() == 300);
    CHECK(workspace.allocations > 0);
    CHECK(own.allocations == allocations);
}

TEST_CASE("A million steps of churn leave memory flat", "[large]") {
    support::counting_resource memory;
    game play(&memory);
    models::choices pick(1);
    std::size_t settled = 0;
    // A round removes and adds in each of the five classes, which is ten steps.
    for (int round = 1; round <= 100'000; ++round) {
        const vec2 at(dvec2{pick.between(0, 400), pick.between(0, 400)});
        play.respawn(pick.below(300), at);
        play.map.remove(
            std::exchange(play.ship, *play.map.add(play.map.root(), vc::sphere{at, 9.0F}, 0, {.name = "raft"})));
        if (round % 200 == 0) {
            play.world.update();
            play.contacts.update(play.tree);
            play.tracker.update(play.map);
        }
        if (round == 20'000) settled = memory.bytes;
    }
    CHECK(memory.bytes <= settled + settled / 8);
}

TEST_CASE("A value that throws when copied loses nothing") {
    int fuse = -1;
    const fragile value(&fuse);
    vc::interest_manager<vec2, fragile> world;
    vc::region_tree<vec2, fragile> map({}, value);
    vc::region_tracker<vec2, fragile> tracker;
    const auto until_it_works = [&](auto action) {
        for (int copies = 0;; ++copies) {
            try {
                fuse = copies;
                return action();
            } catch (const std::range_error&) {
                continue;
            }
        }
    };
    world.add_perceiver(vc::sphere{vec2{0}, 99.0F});
    tracker.add({0, 0});
    vc::region_handle inner = map.root();
    for (int i = 0; i < 12; ++i) {
        until_it_works([&] { return world.insert(vec2(i, 0), value); });
        inner = *until_it_works([&] { return map.add(inner, vc::universe{}, value); });
    }
    auto copy = until_it_works([&] { return world; });
    until_it_works([&] { world = copy; });
    CHECK(world.size() == 12);
    CHECK(map.size() == 12);
    CHECK(until_it_works([&] { return world.update(); }).size() == 12);
    CHECK(until_it_works([&] { return tracker.update(map); }).size() == 12);
    vc::contact_tracker<vec2, fragile> contacts({.radius = 1});
    CHECK(until_it_works([&] { return contacts.update(world.tree()); }).size() == 11);
    until_it_works([&] { contacts.shrink_to_fit(); });
    contacts.clear();
    CHECK(until_it_works([&] { return contacts.update(world.tree()); }).size() == 22);
}
