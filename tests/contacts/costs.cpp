// A tracker's cost follows its job, and forgets what is over. Each pair that it finds or watches takes memory, so bytes
// measure its work too.
#include <vicinity/contact_tracker.hpp>
#include <vicinity/quadtree.hpp>
#include <vicinity/snapshot/access.hpp>

#include "support/catch.hpp"
#include "support/resource.hpp"
#include "support/vectors.hpp"

namespace {

/// A field of small bodies, of which one in twenty walks. Giants may drift far away.
struct dwarfs_and_giants {
    static constexpr int dwarf_count = 10'000;

    dwarfs_and_giants(bool do_dwarfs_walk, int giant_count) {
        for (int i = 0; i < dwarf_count; ++i) {
            const vc::entity_handle dwarf = *tree.insert(vc::sphere{vec2(i % 100, i / 100) * 2.0F, 0.5F}, i);
            if (do_dwarfs_walk && i % 20 == 0) movers.emplace_back(dwarf, vec2{0.03F, 0.02F});
        }
        for (int i = 0; i < giant_count; ++i) {
            const vc::sphere giant{vec2(i % 25, i / 25) * 700.0F + 9'000.0F, 200.0F};
            movers.emplace_back(*tree.insert(giant, -1), vec2{2, 1});
        }
    }

    /// Returns how many searches were made.
    std::size_t play(int frames) {
        std::size_t searches = 0;
        for (int frame = 0; frame < frames; ++frame) {
            for (const auto& [entity, step] : movers) tree.move(entity, tree.position(entity) + step);
            contacts.update(tree);
            searches += store().first.searchers.size();
        }
        return searches;
    }

    [[nodiscard]] const vc::detail::contact_store<float, 2>& store() const {
        return vc::detail::snapshot_access::state_of(contacts).engine.store();
    }

    support::counting_resource memory;
    vc::quadtree<vec2, int> tree;
    vc::contact_tracker<vec2, int> contacts{{.memory = &memory}};
    std::vector<std::pair<vc::entity_handle, vec2>> movers;
};

/// 300 bodies in a row, each of which touches the next.
struct row_of_bodies {
    row_of_bodies() {
        for (int i = 0; i < 300; ++i) tree.insert(vc::sphere{vec2(i, 0), 0.6F}, i);
    }

    void pile_up_and_part() {
        for (const auto each : tree) tree.move(each, vec2{0});
        contacts.update(tree);
        for (const auto each : tree) tree.move(each, vec2(each.value(), 0));
        contacts.update(tree);
    }

    void wait(int updates) {
        for (int i = 0; i < updates; ++i) REQUIRE(contacts.update(tree).empty());
    }

    support::counting_resource memory;
    vc::quadtree<vec2, int> tree;
    vc::contact_tracker<vec2, int> contacts{{.memory = &memory}};
};

}  // namespace

TEST_CASE("Giants that drift far away cost the dwarfs nothing, and each has the slack that suits it") {
    dwarfs_and_giants dwarfs(true, 0);
    dwarfs_and_giants giants(false, 600);
    dwarfs_and_giants both(true, 600);
    const std::size_t searches = both.play(30);
    CHECK(searches == dwarfs.play(30) + giants.play(30));
    CHECK(searches < 30 * both.movers.size() / 4);
    CHECK(both.store().pairs.size() == dwarfs.store().pairs.size());
    CHECK(both.memory.most_bytes < 2 * dwarfs.memory.most_bytes);
}

TEST_CASE("Once a giant is gone, its slack is forgotten") {
    dwarfs_and_giants world(true, 1);
    world.play(5);
    world.tree.remove(world.movers.back().first);
    world.movers.pop_back();
    world.play(250);
    CHECK(world.store().first.anchors.wide().size() == 0);
    CHECK(world.store().first.anchors.usual_slack() < 0.5F);
}

TEST_CASE_METHOD(row_of_bodies, "The memory of a pile-up is given back") {
    pile_up_and_part();
    wait(130);
    CHECK(memory.bytes < memory.most_bytes / 50);
    CHECK(contacts.size() == 299);
    tree.remove(*tree.begin());
    REQUIRE(contacts.update(tree).size() == 1);
    CHECK(contacts.events()[0].second_value == 1);
}

TEST_CASE_METHOD(row_of_bodies, "Memory that was reserved, or that is often needed, is not given back") {
    const bool is_reserved = GENERATE(false, true);
    if (is_reserved) REQUIRE(contacts.reserve(300, 300 * 299 / 2));
    pile_up_and_part();
    const std::size_t allocations = memory.allocations;
    for (int i = 0; i < 3; ++i) {
        wait(is_reserved ? 130 : 50);
        pile_up_and_part();
    }
    CHECK(memory.allocations == allocations);
}
