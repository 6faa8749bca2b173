// Which region is which: across a save, a new version of the game, and a new level.
#include <vicinity/snapshot.hpp>

#include <memory>

#include "region_tracker/traveler.hpp"
#include "support/catch.hpp"

namespace identity_tests {

using bytes = std::vector<std::byte>;

template <class... Parts>
bytes saved(const Parts&... parts) {
    bytes all;
    vc::save(std::tie(parts...), all);
    return all;
}

/// Saves them together, and loads them again.
template <class... Parts>
void reload(Parts&... parts) {
    vc::load(std::tie(parts...), saved(parts...)).value();
}

struct hero : traveler {
    vc::region_handle dungeon(const char* value, const char* name = "", vc::region_handle parent = vc::root_region) {
        return *map.add(parent, vc::universe{}, value, {.coordinate_system = true, .name = name});
    }
    vc::region_handle named(const char* name, const vc::box<vec2>& shape, vc::region_handle parent = vc::root_region) {
        return *map.add(parent, shape, name, {.name = name});
    }
    std::string enter(vc::region_handle system) {
        tracker.transfer(agent, system, {1, 1});
        return tick();
    }

    /// The tracker alone is saved, and the game starts again with no map.
    void restart() {
        reload(tracker);
        map = named_map();
    }
};

TEST_CASE_METHOD(hero, "A save outlives a new region before the named one that the agent is in") {
    const auto build = [&] { named("hall", square(0, 5), dungeon("lair", "lair", zone("land", square(0, 9)))); };
    build();
    CHECK(enter(map.find_named("lair")) == "+land+lair+hall");
    restart();
    const vc::region_handle land = zone("land", square(0, 9));
    named("hall", square(0, 5), dungeon("crypt", "crypt", land));
    const vc::region_handle lair = dungeon("lair", "lair", land);
    const vc::region_handle hall = named("hall", square(0, 6), lair);
    CHECK(tick() == "");
    CHECK(tracker.region(agent) == hall);
    CHECK(tracker.coordinate_system(agent) == lair);
    CHECK_FALSE(tracker.is_in(agent, map.find_named("crypt")));
    CHECK(jump(7, 7) == "-hall");
    CHECK(tracker.events()[0].region == hall);
}

TEST_CASE_METHOD(hero, "With no names, an old save leaves the region that it entered, and lands in no other") {
    CHECK(enter(dungeon("lair")) == "+lair");
    restart();
    dungeon("crypt");
    dungeon("lair");
    CHECK(tick() == "-lair");
    CHECK_FALSE(tracker.region(agent));
    tracker.remove(agent);
    CHECK(tick() == "");
}

TEST_CASE_METHOD(hero, "A region that looks the same is another if the one around it is") {
    zone("hall", square(0, 5), zone("inn", square(0, 9)));
    CHECK(jump(1, 1) == "+inn+hall");
    restart();
    zone("hall", square(0, 5), zone("bank", square(0, 9)));
    CHECK(tick() == "-hall-inn+bank+hall");
}

TEST_CASE_METHOD(hero, "A region with the same handle and value, but another shape, is another") {
    zone("field", vc::polygon<vec2>{{0, 0}, {9, 0}, {0, 9}});
    CHECK(jump(4, 1) == "+field");
    restart();
    zone("field", vc::polygon<vec2>{{0, 0}, {9, 0}, {9, 9}});
    CHECK(tick() == "-field+field");
}

TEST_CASE_METHOD(hero, "A map that is built again by the same calls needs no names, whatever was edited in play") {
    const auto build = [&] { return dungeon("aboard", "", zone("hull", square(0, 5))); };
    const vc::region_handle aboard = build();
    enter(aboard);
    map.translate(map.parent(aboard), {100, 0});
    map.set_value(aboard, "on fire");
    tick();
    restart();
    build();
    CHECK(tick() == "");
    CHECK(tracker.region(agent) == aboard);
}

TEST_CASE_METHOD(hero, "A name that two regions shared at the save identifies neither") {
    dungeon("theirs", "dungeon");
    enter(dungeon("ours", "dungeon"));
    restart();
    dungeon("theirs", "dungeon");
    CHECK(tick() == "-ours");
}

TEST_CASE_METHOD(hero, "A save has the names that regions were given while the agent stood still") {
    const vc::region_handle old_land = zone("land", square(0, 9));
    enter(dungeon("lair", "lair", old_land));
    map.set_name(old_land, "north");
    CHECK(tick() == "");
    restart();
    dungeon("decoy", "lair");
    const vc::region_handle lair = dungeon("lair", "lair", named("north", square(0, 9)));
    CHECK(tick() == "");
    CHECK(tracker.region(agent) == lair);
}

TEST_CASE_METHOD(hero, "A transfer that was saved before its update follows the name of its coordinate system") {
    const vc::region_handle lair = dungeon("lair", "lair");
    tick();
    tracker.transfer(agent, lair, {1, 1});
    restart();
    const vc::region_handle crypt = dungeon("crypt", "crypt");
    dungeon("lair", "lair");
    SECTION("as it was saved") {
        CHECK(tick() == "+lair");
    }
    SECTION("but one after the load means the new map") {
        CHECK(enter(crypt) == "+crypt");
    }
}

TEST_CASE_METHOD(hero, "An agent that is in no region is saved with the name of its coordinate system") {
    enter(dungeon("lair", "lair"));
    map.set_enabled(map.find("lair"), false);
    CHECK(tick() == "-lair");
    restart();
    dungeon("crypt", "crypt");
    dungeon("lair", "lair");
    CHECK(tick() == "+lair");
}

TEST_CASE_METHOD(hero, "When a map alone is loaded, agents leave and enter their coordinate system") {
    zone("hall", square(0, 5), dungeon("dungeon", GENERATE("", "dungeon")));
    CHECK(enter({1, 1}) == "+dungeon+hall");
    reload(map);
    CHECK(tick() == "-hall-dungeon+dungeon+hall");
    CHECK(jump(7, 7) == "-hall");
}

TEST_CASE_METHOD(hero, "A coordinate system that is removed is lost, even if another takes its name") {
    enter(dungeon("ours", "dungeon"));
    map.remove(map.find("dungeon"));
    dungeon("theirs", "dungeon");
    if (GENERATE(false, true)) reload(map, tracker);
    CHECK(tick() == "-ours");
}

TEST_CASE_METHOD(hero, "A new level that is saved before the update gives the events that the original does") {
    zone("forest", square(0, 9));
    jump(1, 1);
    named_map next_level;
    next_level.add(next_level.root(), square(0, 9), "castle");
    map = next_level;
    SECTION("with no save") {}
    SECTION("saved together") {
        reload(map, tracker);
    }
    SECTION("saved together, the tracker first, and twice") {
        reload(tracker, map);
        reload(tracker, map);
    }
    SECTION("saved apart") {
        reload(map);
        reload(tracker);
    }
    CHECK(tick() == "-forest+castle");
    CHECK(jump(99, 99) == "-castle");
}

TEST_CASE_METHOD(hero, "A tracker that is saved with its tree is not misled by a name, nor by a new one") {
    const vc::region_handle camp = named("camp", square(0, 9));
    jump(1, 1);
    std::string wanted = "-camp+camp";
    SECTION("the level starts over") {
        map = named_map();
        named("camp", square(0, 9));
    }
    SECTION("the region is made anew") {
        map.remove(camp);
        named("camp", square(0, 9));
    }
    SECTION("it is renamed") {
        map.set_name(camp, "town");
        wanted = "";
    }
    reload(map, tracker);
    CHECK(tick() == wanted);
}

TEST_CASE_METHOD(hero, "A tracker that is saved beside a tree that it does not follow still knows its own") {
    named("camp", square(0, 9));
    jump(1, 1);
    named_map other;
    reload(other, tracker);
    CHECK(tick() == "");
}

TEST_CASE_METHOD(hero, "Those indoors come back with the land around their house") {
    use({GENERATE(vc::overlap_policy::stay, vc::overlap_policy::first, vc::overlap_policy::all)});
    const vc::region_handle land = zone("land", square(0, 100));
    const vc::region_handle house = dungeon("house", "", land);
    zone("kitchen", square(0, 5), house);
    CHECK(enter(house) == "+land+house+kitchen");

    const vc::region_handle disabled = GENERATE(true, false) ? land : house;
    map.set_enabled(disabled, false);
    CHECK(tick() == "-kitchen-house-land");
    CHECK(sweep(2, 2) == "");
    std::vector<vc::agent_handle> occupants;
    tracker.for_each_occupant(house, occupants);
    CHECK(occupants.empty());
    CHECK_FALSE(tracker.is_in(agent, house));
    CHECK_FALSE(tracker.region(agent));
    CHECK(tracker.coordinate_system(agent) == house);

    map.set_enabled(disabled, true);
    CHECK(tick() == "+land+house+kitchen");
}

/// It has no `==`.
struct label {
    std::string text;
};

}  // namespace identity_tests

template <>
struct vc::snapshot_traits<identity_tests::label> {
    static void write(vc::snapshot_writer& out, const identity_tests::label& each) { out.write(each.text); }
    static identity_tests::label read(vc::snapshot_reader& in) { return {in.read<std::string>()}; }
};

namespace identity_tests {

static_assert(vc::detail::has_equality<std::vector<std::pair<int, std::optional<std::string>>>>());
static_assert(vc::detail::has_equality<vec2>());
static_assert(!vc::detail::has_equality<std::vector<std::pair<int, std::optional<label>>>>());
static_assert(!vc::detail::has_equality<std::variant<int, std::vector<label>>>());
static_assert(!vc::detail::has_equality<std::shared_ptr<int>>());

TEST_CASE("Where values cannot be compared, a handle that may have shifted gives a leave and an enter") {
    const auto build = [](std::initializer_list<const char*> dungeons) {
        vc::region_tree<vec2, label> map;
        for (const char* each : dungeons) map.add(map.root(), vc::universe{}, {each}, {.coordinate_system = true});
        return map;
    };
    vc::region_tracker<vec2, label> tracker;
    tracker.add({0, 0}, {.system = {1, 1}});
    tracker.update(build({"lair"}));
    const bytes old_save = saved(tracker);
    const auto events_in = [&](const auto& map) {
        vc::load(tracker, old_save).value();
        std::string log;
        for (const auto& each : tracker.update(map))
            log += (each.kind == vc::transition::enter ? "+" : "-") + each.value.text;
        return log;
    };
    CHECK(events_in(build({"lair"})) == "");
    CHECK(events_in(build({"lair", "crypt"})) == "-lair+lair");
    CHECK(events_in(build({"crypt", "lair"})) == "-lair+crypt");
}

}  // namespace identity_tests
