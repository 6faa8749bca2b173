#include <vicinity/snapshot.hpp>
#include <vicinity/vicinity.hpp>

#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace {

/// The library can make nothing of such a value, so it does not help to tell two entities apart.
struct nameplate {
    std::string name;
};

std::string name_in(const std::string& value) {
    return value;
}
std::string name_in(const nameplate& value) {
    return value.name;
}

/// A level in which two entities touch, and a tracker that has seen that.
template <class Value>
struct duel {
    using tree_type = vc::quadtree<vec2, Value>;

    duel() { REQUIRE(update() == "+knight/ogre"); }

    static tree_type level(const char* first, const char* second, vec2 where = {0, 0}) {
        tree_type made;
        made.insert(where, Value{first});
        made.insert(where, Value{second});
        return made;
    }

    std::string update() {
        std::string story;
        for (const auto& event : contacts.update(tree)) {
            const bool is_enter = event.kind == vc::transition::enter;
            CHECK(event.cause == (is_enter ? vc::cause::added : vc::cause::removed));
            story += std::string(story.empty() ? "" : " ") + (is_enter ? "+" : "-");
            story += name_in(event.first_value) + "/" + name_in(event.second_value);
        }
        return story;
    }

    tree_type tree = level("knight", "ogre");
    vc::contact_tracker<vec2, Value> contacts;
};

template <class Structure>
void save_and_load(Structure& structure) {
    std::vector<std::byte> bytes;
    vc::save(structure, bytes);
    structure = {};
    REQUIRE(vc::load(structure, bytes).error() == vc::errc::ok);
}

}  // namespace

template <>
struct vc::snapshot_traits<nameplate> {
    static void write(vc::snapshot_writer& out, const nameplate& each) { out.write(each.name); }
    static nameplate read(vc::snapshot_reader& in) { return {in.read<std::string>()}; }
};

TEST_CASE_METHOD(duel<nameplate>, "The entities of a new level are new, though they have the old handles and places") {
    if (GENERATE(false, true)) {
        save_and_load(tree);
        save_and_load(contacts);
        CHECK(update().empty());
    }
    tree = {};
    tree.insert({0, 0}, {"witch"});
    tree.insert({0, 0}, {"toad"});
    CHECK(update() == "-knight/ogre +witch/toad");
    CHECK(update().empty());
}

TEST_CASE_METHOD(duel<nameplate>, "After a rollback, only those that were inserted in the other timeline are new") {
    const tree_type before = tree;
    const vc::entity_handle arrow = *tree.insert({0, 0}, {"arrow"});
    CHECK(update() == "+knight/arrow +ogre/arrow");
    tree = before;
    CHECK(*tree.insert({0, 0}, {"spell"}) == arrow);
    CHECK(update() == "-knight/arrow -ogre/arrow +knight/spell +ogre/spell");
}

TEST_CASE_METHOD(duel<std::string>, "A level that was changed just before a save is still another after the load") {
    tree = level("witch", "toad");
    const unsigned saved = GENERATE(1U, 2U, 3U);
    if ((saved & 1U) != 0) save_and_load(tree);
    if ((saved & 2U) != 0) save_and_load(contacts);
    CHECK(update() == "-knight/ogre +witch/toad");
}

TEST_CASE_METHOD(duel<nameplate>, "Across a save, an entity is known by how it was inserted") {
    save_and_load(contacts);
    SECTION("in a level that is built again by the same calls") {
        tree = level("knight", "ogre");
        CHECK(update().empty());
    }
    SECTION("whatever has become of it since") {
        for (const auto each : tree) tree.move(each, {7, 7});
        tree.value(*tree.begin()).name = "king";
        save_and_load(tree);
        CHECK(update().empty());
    }
    SECTION("so one that began elsewhere is another") {
        tree = level("witch", "toad", {1, 0});
        CHECK(update() == "-knight/ogre +witch/toad");
    }
}

TEST_CASE_METHOD(duel<nameplate>, "A tree may be loaded, and then rolled back to a copy, with no event") {
    const tree_type copy = tree;
    save_and_load(tree);
    CHECK(update().empty());
    tree = copy;
    CHECK(update().empty());
}

TEST_CASE("Two games that make the same calls save the same bytes, and equal states have equal digests") {
    const duel<std::string> one;
    duel<std::string> other;
    std::vector<std::byte> bytes[2];
    vc::save(std::tie(one.tree, one.contacts), bytes[0]);
    vc::save(std::tie(other.tree, other.contacts), bytes[1]);
    CHECK(bytes[0] == bytes[1]);

    other.tree = duel<std::string>::level("knight", "ogre", {5, 5});
    for (const auto each : other.tree) other.tree.move(each, {0, 0});
    other.update();
    CHECK(vc::digest(std::tie(one.tree, one.contacts)) == vc::digest(std::tie(other.tree, other.contacts)));
}
