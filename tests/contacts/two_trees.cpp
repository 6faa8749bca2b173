// Contacts between the actors of one tree and the level in another.
#include <vicinity/debug_draw.hpp>
#include <vicinity/quadtree.hpp>
#include <vicinity/snapshot.hpp>

#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace {

/// The hero and the ogre stand together on the floor. The hero and the floor have the same handle.
struct actors_in_level {
    using tree_type = vc::quadtree<vec2, std::string>;
    using handles = std::vector<vc::entity_handle>;

    actors_in_level() { REQUIRE(update() == "+hero/floor:added +ogre/floor:added"); }

    static std::string story_of(std::span<const vc::contact_event<std::string>> events) {
        std::string story;
        for (const auto& event : events) {
            story += std::string(story.empty() ? "" : " ") + (event.kind == vc::transition::enter ? "+" : "-");
            story += event.first_value + "/" + event.second_value + ":" + vc::describe(event.cause);
        }
        return story;
    }

    std::string update() { return story_of(contacts.update(actors, level)); }

    tree_type actors;
    tree_type level;
    vc::entity_handle hero = *actors.insert(vc::sphere{vec2{0, 1}, 1.0F}, "hero");
    vc::entity_handle ogre = *actors.insert(vc::sphere{vec2{1, 1}, 1.0F}, "ogre");
    vc::entity_handle floor = *level.insert(vc::box{vec2{-9, -1}, vec2{9, 0}}, "floor");
    vc::entity_handle wall = *level.insert(vc::box{vec2{9, 0}, vec2{10, 9}}, "wall");
    vc::contact_tracker<vec2, std::string> contacts;
};

}  // namespace

TEST_CASE_METHOD(actors_in_level, "Between two trees, a look-up tells equal handles apart by their place") {
    REQUIRE(hero == floor);
    REQUIRE(ogre == wall);
    CHECK(contacts.touches(ogre, floor));
    CHECK_FALSE(contacts.touches(hero, wall));
    handles found;
    contacts.for_each_contact_of(hero, found);
    CHECK(found == handles{floor});
    contacts.for_each_contact_of_second(floor, found);
    CHECK(found == handles{hero, ogre});
    contacts.for_each_contact_of_second(wall, found);
    CHECK(found.empty());
}

TEST_CASE_METHOD(actors_in_level, "Either tree may move, and the actors may be rolled back alone") {
    const tree_type before = actors;
    actors.move(hero, {8, 5});
    CHECK(update() == "-hero/floor:moved +hero/wall:moved");
    actors = before;
    CHECK(update() == "-hero/wall:moved +hero/floor:moved");
    level.move(wall, {2.5F, 4});
    CHECK(update() == "+ogre/wall:moved");
    level = {};
    CHECK(update() == "-hero/floor:removed -ogre/floor:removed -ogre/wall:removed");
}

TEST_CASE_METHOD(actors_in_level, "A contact goes by the shapes, even when one turns within its bounds") {
    const vc::entity_handle plank = *level.insert(vc::capsule{vec2{20, 0}, vec2{30, 10}, 0.0F}, "plank");
    actors.move(hero, vc::capsule{vec2{21, 7}, vec2{21, 9}, 0.5F});
    CHECK(update() == "-hero/floor:moved");
    level.move(plank, vc::capsule{vec2{30, 0}, vec2{20, 10}, 0.0F});
    CHECK(update() == "+hero/plank:moved");
    level.move(plank, vc::triangle{vec2{20, 0}, vec2{30, 0}, vec2{30, 10}});
    CHECK(update() == "-hero/plank:moved");
    REQUIRE(contacts.set_radius(3.7F));  // The gap is 6 / sqrt(2) - 0.5, or 3.743.
    CHECK(update().empty());
    REQUIRE(contacts.set_radius(3.8F));
    CHECK(update() == "+hero/plank:edited");
}

TEST_CASE_METHOD(actors_in_level, "A plank that has long stood still, and then turns, meets one who has too") {
    const vc::entity_handle plank = *level.insert(vc::capsule{vec2{20, 0}, vec2{30, 10}, 0.0F}, "plank");
    actors.move(hero, {21, 9});
    contacts.refresh_all();
    CHECK(update() == "-hero/floor:moved");
    actors.move(ogre, {29, 3});
    CHECK(update() == "-ogre/floor:moved");
    level.move(plank, vc::capsule{vec2{30, 0}, vec2{20, 10}, 0.0F});
    CHECK(update() == "+hero/plank:moved");
}

TEST_CASE_METHOD(actors_in_level, "A refresh reaches the entity of the tree that it names") {
    std::string asked;
    contacts.set_rule([&asked](const auto& actor, const auto& /*piece*/) { return !(asked += actor.value()).empty(); });
    update();
    asked.clear();
    contacts.refresh(level, wall);
    update();
    CHECK(asked.empty());
    contacts.refresh(actors, ogre);
    update();
    CHECK(asked == "ogre");
}

TEST_CASE_METHOD(actors_in_level, "A tracker that goes from two trees to one and back stays balanced") {
    CHECK(story_of(contacts.update(actors, actors)) == "-hero/floor:removed -ogre/floor:removed +hero/ogre:filtered");
    CHECK(update() == "-hero/ogre:filtered +hero/floor:added +ogre/floor:added");
}

TEST_CASE_METHOD(actors_in_level, "The contacts between two trees are saved, and drawn") {
    std::vector<std::byte> bytes;
    vc::save(contacts, bytes);
    contacts = {};
    REQUIRE(vc::load(contacts, bytes).error() == vc::errc::ok);
    CHECK(contacts.touches(ogre, floor));
    CHECK(update().empty());

    struct line_ends : vc::debug_canvas<vec2> {
        [[nodiscard]] vc::box<vec2> window() const override { return square(-20, 20); }
        void dot(const vec2& /*position*/, vc::debug_color /*color*/) override {}
        void line(const vec2& /*from*/, const vec2& to, vc::debug_color /*color*/) override { heights.push_back(to.y); }
        std::vector<float> heights;
    } canvas;
    vc::draw(canvas, contacts, actors, level);
    CHECK(canvas.heights == std::vector{-0.5F, -0.5F});
}
