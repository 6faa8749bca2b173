#include <vicinity/snapshot.hpp>
#include <vicinity/vicinity.hpp>

#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace {

using boxes_in_tree = vc::quadtree<vec2, int>;
using boxes_in_world = vc::interest_manager<vec2, int>;

float width_of(const boxes_in_tree& in, vc::entity_handle entity) {
    return in.bounds(entity).upper.x - in.bounds(entity).lower.x;
}
float width_of(const boxes_in_world& in, vc::entity_handle entity) {
    return width_of(in.tree(), entity);
}

/// There are three calls that move a box to a point.
template <class Structure>
void move_by_call(int call, Structure& in, vc::entity_handle entity, vec2 to) {
    if (call == 0) in.move(entity, to).value();
    if (call == 1) in.move_all(std::array{entity}, std::array{to});
    if (call == 2) in.transfer(entity, 1 - in.space(entity), to).value();
}

/// And three that give it a new body.
template <class Structure>
void reshape_by_call(int call, Structure& in, vc::entity_handle entity, const vc::box<vec2>& to) {
    if (call == 0) in.move(entity, to).value();
    if (call == 1) in.move_all(std::array{entity}, std::array{to});
    if (call == 2) in.transfer(entity, 1, to).value();
}

constexpr float speck = 0.05F;

}  // namespace

TEMPLATE_TEST_CASE("A box that sways across a power of two keeps its size", "", boxes_in_tree, boxes_in_world) {
    const int call = GENERATE(0, 1, 2);
    TestType index;
    const vc::entity_handle box = *index.insert(vc::box{vec2{-0.3F}, vec2{0.3F}}, 0);
    float worst = 0;
    for (int frame = 0; frame < 6'000; ++frame) {
        move_by_call(call, index, box, {8'192 + 3 * std::sin(static_cast<float>(frame)), 0});
        worst = std::max(worst, std::abs(width_of(index, box) - 0.6F));
    }
    CHECK(worst <= 0x1p-10F);  // The step between floats above 8,192.
}

TEMPLATE_TEST_CASE("A small box comes back whole from far away, and from a save there", "", boxes_in_tree,
                   boxes_in_world) {
    const int call = GENERATE(0, 1, 2);
    TestType index;
    const vc::entity_handle box = *index.insert(vc::box{vec2{0}, vec2{speck}}, 0);
    move_by_call(call, index, box, vec2{1e6F});
    REQUIRE(width_of(index, box) == 0);

    std::vector<std::byte> bytes;
    vc::save(index, bytes);
    TestType loaded;
    vc::load(loaded, bytes).value();
    TestType copy = index;
    for (TestType* const each : {&index, &loaded, &copy}) {
        move_by_call(call, *each, box, vec2{0});
        CHECK(width_of(*each, box) == speck);
    }
}

TEMPLATE_TEST_CASE("A new body replaces the size that a box kept, and a refused one does not", "", boxes_in_tree,
                   boxes_in_world) {
    const int call = GENERATE(0, 1, 2);
    TestType index;
    const vc::entity_handle box = *index.insert(vc::box{vec2{0}, vec2{speck}}, 0);
    index.move(box, vec2{1e6F});
    CHECK_FALSE(index.move(box, vc::box{vec2{1}, vec2{0}}));
    index.move(box, vec2{0});
    CHECK(width_of(index, box) == speck);

    reshape_by_call(call, index, box, {vec2{0}, vec2{0.015625F}});
    index.move(box, vec2{1});
    CHECK(width_of(index, box) == 0.015625F);
}

TEST_CASE("A box does not inherit the size of the last with its index") {
    boxes_in_tree tree;
    const vc::entity_handle old = *tree.insert(vc::box{vec2{0}, vec2{speck}}, 0);
    tree.move(old, vec2{3});
    GENERATE(false, true) ? tree.clear() : tree.remove(old).value();
    const vc::entity_handle heir = *tree.insert(vc::box{vec2{0}, vec2{2}}, 0);
    REQUIRE(heir.index() == old.index());
    tree.move(heir, vec2{5});
    CHECK(width_of(tree, heir) == 2);
}
