#include "snapshot/forgery.hpp"
#include "support/catch.hpp"

namespace snapshot_tests {

using point = std::array<float, 2>;
using sample = samples::of<float, 2, std::string>;
using models::bytes;

template <class Structure>
bytes saved(const Structure& structure) {
    bytes all;
    vc::save(structure, all);
    return all;
}

template <class Structure>
Structure reloaded(const Structure& structure) {
    Structure loaded;
    vc::load(loaded, saved(structure)).value();
    return loaded;
}

template <class Events>
std::string story_of(const Events& events) {
    std::string text;
    for (const auto& each : events) {
        text += (each.kind == vc::transition::enter ? "+" : "-") + each.value + " " + vc::describe(each.cause) + ";";
    }
    return text;
}

TEST_CASE("Each kind of bad snapshot is refused by name, and the destination is unchanged") {
    const bytes good = saved(sample::tree());
    sample::tree_type tree;
    const vc::entity_handle kept = *tree.insert({1, 2}, "kept");
    const auto changed = [&](std::size_t at, unsigned bits) {
        bytes bad = good;
        bad[at] ^= static_cast<std::byte>(bits);
        return bad;
    };

    CHECK(vc::load(tree, bytes{}) == vc::errc::not_a_snapshot);
    for (std::size_t size = 1; size < good.size(); ++size) {
        REQUIRE(vc::load(tree, std::span(good).first(size)) == vc::errc::truncated_snapshot);
    }
    for (std::size_t at = 0; at < good.size(); ++at) {
        const vc::errc error = vc::load(tree, changed(at, 1U << at % 8)).error();
        CAPTURE(at);
        REQUIRE(error != vc::errc::ok);
        if (at >= 32) REQUIRE(error == vc::errc::damaged_snapshot);
    }
    bytes longer = good;
    longer.emplace_back();
    CHECK(vc::load(tree, longer) == vc::errc::damaged_snapshot);
    CHECK(vc::load(tree, changed(0, 1)) == vc::errc::not_a_snapshot);
    CHECK(vc::load(tree, changed(4, 2 ^ 3)) == vc::errc::newer_snapshot);
    CHECK(vc::load(tree, saved(sample::grid())) == vc::errc::different_class);
    const auto with_header = [&](std::size_t at, unsigned bits) {
        bytes other = changed(at, bits);
        models::reseal(other);
        return other;
    };
    CHECK(vc::load(tree, with_header(9, 4 ^ 8)) == vc::errc::different_scalar);
    CHECK(vc::load(tree, saved(samples::of<float, 3, std::string>::tree_type())) == vc::errc::different_dimensions);
    CHECK(vc::load(tree, with_header(4, 2 ^ 0)) == vc::errc::invalid_snapshot);
    CHECK(tree.size() == 1);
    CHECK(tree.value(kept) == "kept");
    CHECK(tree.options().max_objects == 30);
}

TEST_CASE("Several structures are loaded all together or not at all") {
    const sample::map_type map = sample::map();
    const sample::tracker_type tracker = sample::tracker();
    bytes both = saved(std::tie(map, tracker));
    sample::map_type new_map;
    sample::tracker_type new_tracker;
    CHECK(vc::load(std::tie(new_tracker, new_map), both) == vc::errc::different_class);
    CHECK(vc::load(std::tie(new_map, new_tracker), saved(map)) == vc::errc::different_count);
    CHECK(vc::load(new_map, both) == vc::errc::different_count);
    both[both.size() - 20] ^= std::byte{1};
    CHECK(vc::load(std::tie(new_map, new_tracker), both) == vc::errc::damaged_snapshot);
    CHECK(new_map.empty());
    CHECK(new_tracker.empty());
    both[both.size() - 20] ^= std::byte{1};
    CHECK(vc::load(std::tie(new_map, new_tracker), both));
    CHECK(vc::digest(std::tie(new_map, new_tracker)) == vc::digest(std::tie(map, tracker)));
    CHECK(vc::digest(std::tie(tracker, map)) != vc::digest(std::tie(map, tracker)));
}

TEST_CASE("The game's own values are saved, loaded and digested with its structures") {
    const sample::tree_type tree = sample::tree();
    const int tick = -3;
    const std::vector<std::string> names{"ash", "birch"};
    const bytes all = saved(std::tie(tick, tree, names));
    sample::tree_type new_tree;
    int new_tick = 0;
    std::vector<std::string> new_names;
    double not_names = 0;
    CHECK(vc::load(std::tie(new_tick, new_tree, not_names), all) == vc::errc::invalid_snapshot);
    CHECK(vc::load(std::tie(new_tree, new_tick, new_names), all) == vc::errc::different_class);
    CHECK(new_tick == 0);
    CHECK(new_tree.empty());
    REQUIRE(vc::load(std::tie(new_tick, new_tree, new_names), all));
    CHECK(new_tick == tick);
    CHECK(new_names == names);
    CHECK(vc::digest(new_tree) == vc::digest(tree));
    ++new_tick;
    CHECK(vc::digest(std::tie(new_tick, new_tree, new_names)) != vc::digest(std::tie(tick, tree, names)));
}

TEST_CASE("Hints cannot make a tree without layers search by them") {
    sample::tree_type tree;
    tree.insert({0, 0}, "on all layers");
    bytes forged = saved(tree);
    const std::size_t common_layers_at = 32 + models::content_size_of(forged) + 2;
    forged[common_layers_at] = std::byte{0};
    models::reseal(forged);
    CHECK(vc::load(tree, forged) == vc::errc::invalid_snapshot);
}

TEST_CASE("A load takes the options, and leaves the destination its resource and its rule") {
    support::counting_resource own;
    sample::world_type world({.memory = &own});
    world.set_rule([](const auto& /*eye*/, const auto& entry) { return entry.value() == "9"; });
    REQUIRE(vc::load(world, saved(sample::world())));
    CHECK(world.tree().options().max_objects == 3);
    CHECK(world.tree().options().memory == &own);
    CHECK(own.bytes != 0);
    world.update();
    std::vector<vc::entity_handle> seen;
    world.for_each_visible({1, 1}, seen);
    CHECK(seen.size() == 1);
    CHECK(world.value(seen[0]) == "9");
}

TEST_CASE("Trackers that are loaded with their trees go on with no event") {
    sample::tree_type tree = sample::tree();
    sample::contacts_type contacts = sample::contacts();
    contacts.update(tree);
    sample::contacts_type new_contacts;
    new_contacts.set_rule(sample::is_allowed);
    REQUIRE(vc::load(new_contacts, saved(contacts)));
    CHECK(!contacts.empty());
    CHECK(new_contacts.update(reloaded(tree)).empty());
    CHECK(vc::digest(new_contacts) == vc::digest(contacts));

    const sample::map_type map = sample::map();
    sample::tracker_type tracker = sample::tracker(map);
    sample::tracker_type pending = reloaded(tracker);
    const std::string story = story_of(tracker.update(map));
    CHECK(story.size() > 50);
    CHECK(story_of(pending.update(reloaded(map))) == story);
    CHECK(reloaded(tracker).update(reloaded(map)).empty());
}

TEST_CASE("A loaded tracker reports the edits that it had not seen, with the value that it had") {
    sample::map_type map;
    const vc::region_handle inn = *map.add(map.root(), vc::box<point>{{0, 0}, {9, 9}}, "inn");
    sample::tracker_type tracker;
    tracker.add({1, 1});
    tracker.update(map);
    map.remove(inn);
    map.add(map.root(), vc::box<point>{{0, 0}, {9, 9}}, "ruin");
    CHECK(story_of(reloaded(tracker).update(reloaded(map))) == "-inn removed;+ruin added;");
}

TEST_CASE("The cause of a crossing does not depend on whether the agent left its safe box") {
    for (const float step : {0.001F, 40.0F}) {
        sample::map_type map;
        map.add(map.root(), vc::box<point>{{20, -1}, {21, 1}}, "post");
        const vc::region_handle storm = *map.add(map.root(), vc::box<point>{{-90, -90}, {-80, -80}}, "storm");
        sample::tracker_type tracker;
        const vc::agent_handle agent = *tracker.add({0, 0});
        tracker.update(map);
        tracker.move(agent, {step, 0});
        map.reshape(storm, vc::box<point>{{-90, -90}, {90, 90}});
        CHECK(story_of(tracker.update(map)) == "+storm edited;");
        tracker.move(agent, {100, 0});
        map.add(map.root(), vc::box<point>{{200, 0}, {201, 1}}, "far away");
        CHECK(story_of(tracker.update(map)) == "-storm moved;");
    }
}

TEST_CASE("A digest follows the content, and not the layout") {
    sample::tree_type tree = sample::tree();
    const std::uint64_t before = vc::digest(tree);
    const vc::entity_handle unit{0, 1};
    const point home = tree.position(unit);
    tree.move(unit, {500, 500});
    CHECK(vc::digest(tree) != before);
    tree.move(unit, home);
    tree.shrink_to_fit();
    CHECK(vc::digest(tree) == before);
    CHECK(saved(tree) != saved(sample::tree()));
    tree.value(unit) += "!";
    CHECK(vc::digest(tree) != before);

    sample::tree_type other = sample::tree();
    other.remove(*other.insert({0, 0}, ""));
    CHECK(vc::digest(other) != before);  // The next handle differs.
}

TEST_CASE("A slot that has been through all its generations stays out of use after a load") {
    sample::tree_type tree;
    tree.insert({0, 0}, "old");
    bytes forged = saved(tree);
    constexpr std::size_t first_generation_at = 32 + 16 + 1 + 1 + 1 + 4;
    vc::detail::store_little_endian(&forged[first_generation_at], 0xFFFF'FFFDU);
    models::reseal(forged);
    REQUIRE(vc::load(tree, forged));
    REQUIRE(tree.remove({0, 0xFFFF'FFFDU}));
    CHECK(reloaded(tree).insert({0, 0}, "new")->index() == 1);
}

TEST_CASE("A large index in a small snapshot cannot ask for much memory") {
    sample::grid_type grid;
    grid.insert(400'000, {1, 1});
    CHECK(models::forgery<float, 2>::try_to_load<sample::grid_type>(saved(grid)));
}

TEST_CASE("A small octree asks for little memory, wherever its hints are cut off") {
    using forgery = models::forgery<double, 3>;
    using octree = forgery::sample::tree_type;
    using place = forgery::point;
    const auto expect_little_memory = [](const octree& tree) {
        const bytes whole = saved(tree);
        CHECK(forgery::try_to_load<octree>(whole));
        for (std::size_t kept = 0; kept < models::hints_size_of(whole); ++kept)
            REQUIRE(!forgery::try_to_load<octree>(models::with_hints_cut_to<octree>(kept, whole)));
    };
    const octree empty({.bounds = {{0, 0, 0}, {1, 1, 1}}, .max_objects = 1, .max_depth = 60});
    const auto ball = [](double at) { return vc::sphere{place{at, at, at}, 0.0}; };

    octree mixed = empty;
    mixed.insert(place{}, "point");
    mixed.insert(vc::box<place>{}, "box");
    mixed.insert(ball(0), "sphere");
    expect_little_memory(mixed);

    octree deep = empty;
    for (int i = 0; i < 2; ++i) deep.insert(ball(0), "twin");
    expect_little_memory(deep);

    octree grown = empty;
    grown.insert(ball(-4e9), "far");
    grown.insert(place{}, "near");
    expect_little_memory(grown);
}

TEST_CASE("With no hints, a tree that would take far more nodes than it has bytes loads whole, in little memory") {
    using forgery = models::forgery<double, 3>;
    using octree = forgery::sample::tree_type;
    using place = forgery::point;
    octree tree({.bounds = {{0, 0, 0}, {1, 1, 1}}, .max_objects = 1, .max_depth = 128});
    for (int i = 0; i < 180; ++i) {
        const int spot = i / 3;
        const place at{spot % 5 == 0 ? -1e9 : 0.1 * spot, 0.3, 0.7};
        const vc::entity_options options{.space = static_cast<vc::space_id>(spot % 4)};
        spot % 3 == 0 ? tree.insert(at, "", options) : tree.insert(vc::sphere{at, 0.5}, "", options);
    }
    const auto answers_of = [](const octree& each) {
        std::vector<std::pair<std::uint32_t, std::uint32_t>> all;
        each.for_each_pair(
            1, [&](auto a, auto b) { all.emplace_back(std::minmax({a.handle().index(), b.handle().index()})); });
        for (const auto entry : each) {
            const auto note = [&](auto hit, auto... /*distance*/) {
                all.emplace_back(entry.handle().index(), hit.handle().index());
            };
            each.query(vc::sphere{entry.position(), 1.5}, note, {.space = entry.space()});
            each.nearest(entry.position(), 7, note, {.space = entry.space()});
        }
        std::sort(all.begin(), all.end());
        return all;
    };

    const bytes skipped = models::with_unknown_hints(saved(tree));
    octree loaded;
    REQUIRE(vc::load(loaded, skipped));
    CHECK(loaded.stats().overflow == 0);

    const bytes bare = models::with_unknown_hints(models::with_hints_cut_to<octree>(0, skipped));
    CHECK(forgery::try_to_load<octree>(bare));
    REQUIRE(vc::load(loaded, bare));
    CHECK(loaded.stats().overflow != 0);
    CHECK(vc::digest(loaded) == vc::digest(tree));
    CHECK(answers_of(loaded) == answers_of(tree));

    for (const auto entry : tree) loaded.move(entry.handle(), entry.position());
    CHECK(loaded.stats().overflow == 0);
}

template <class Structure>
void expect_to_survive_forgery(const Structure& original) {
    const bytes good = saved(original);
    models::choices pick(good.size());
    int loaded = 0;
    constexpr int attempts = 300;
    for (int i = 0; i < attempts; ++i) {
        bytes forged = good;
        for (std::uint32_t left = 1 + pick.below(2); left != 0; --left) {
            std::byte& each = forged[32 + pick.below(good.size() - 40)];
            each = static_cast<std::byte>(pick.any_of({0U, 1U, 255U, pick.below(16), static_cast<unsigned>(each) + 1}));
        }
        models::reseal(forged);
        loaded +=
            models::forgery<float, 2>::try_to_load<Structure>(i % 4 == 0 ? models::with_unknown_hints(forged) : forged)
                ? 1
                : 0;
    }
    CHECK(loaded > attempts / 20);
    CHECK(loaded < attempts);
}

TEST_CASE("Forged bytes with a right checksum are refused, or give a sound structure") {
    expect_to_survive_forgery(sample::grid());
    expect_to_survive_forgery(sample::tree());
    expect_to_survive_forgery(sample::world());
    expect_to_survive_forgery(sample::contacts());
    expect_to_survive_forgery(sample::map());
    expect_to_survive_forgery(sample::tracker());
}

}  // namespace snapshot_tests
