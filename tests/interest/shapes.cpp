// Capsules, oriented boxes and triangles are seen by their own nearest point, and not by their bounds or their center.
#include <vicinity/debug_draw.hpp>
#include <vicinity/snapshot.hpp>

#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace {

/// A perceiver with a radius of 5, at the origin.
struct shapes_in_view {
    std::string update() {
        std::string story;
        for (const auto& event : world.update())
            story += (event.kind == vc::transition::enter ? "+" : "-") + event.value;
        return story;
    }

    vc::interest_manager<vec3, std::string> world;
    vc::perceiver_handle eye = *world.add_perceiver(vc::sphere{vec3{0}, 5.0F});
};

}  // namespace

TEST_CASE_METHOD(shapes_in_view, "A plank comes into view when it turns, though its bounds stay as they are") {
    const vc::entity_handle plank = *world.insert(vc::capsule{vec3{20, 0, 0}, vec3{0, 20, 0}, 1.0F}, "plank");
    CHECK(update().empty());
    CHECK(*world.explain(eye, plank) == vc::visibility::out_of_range);
    world.move(plank, vc::capsule{vec3{0, 0, 0}, vec3{20, 20, 0}, 1.0F});
    CHECK(update() == "+plank");
    world.move(plank, {10, 10, 6});  // Its end is now exactly at the radius.
    CHECK(update().empty());
    world.move(plank, {10, 10, 6.01F});
    CHECK(update() == "-plank");
}

TEST_CASE_METHOD(shapes_in_view, "A triangle leaves the view though the center of its bounds is in it") {
    const vc::entity_handle sail = *world.insert(vc::triangle{vec3{1, 0, 0}, vec3{0, 1, 0}, vec3{0, 0, 1}}, "sail");
    CHECK(update() == "+sail");
    world.move(sail, vc::triangle{vec3{30, -30, -30}, vec3{-30, 30, -30}, vec3{-30, -30, 30}});
    REQUIRE(world.position(sail) == vec3{0});
    CHECK(update() == "-sail");
    world.move(sail, {-10, -10, -10});  // Where its centroid was.
    CHECK(world.position(sail).x == -10);
}

TEST_CASE_METHOD(shapes_in_view, "A cap ranks shapes by their surface") {
    world.set_options(eye, {.cap = 1});
    world.insert({3, 0, 0}, "rat");
    world.insert(vc::capsule{vec3{6, 0, 0}, vec3{0, 6, 0}, 0.0F}, "fence");
    CHECK(update() == "+rat");
    world.insert(vc::oriented_box{vec3{0, 0, 52}, vec3{1, 1, 50}}, "tower");
    CHECK(update() == "-rat+tower");
}

TEST_CASE_METHOD(shapes_in_view, "The bulk calls take shapes, and skip a bad one") {
    std::vector bodies{vc::capsule{vec3{1}, vec3{2}, 1.0F}, vc::capsule{vec3{1}, vec3{2}, -1.0F},
                       vc::capsule{vec3{50}, vec3{51}, 1.0F}};
    std::vector<vc::entity_handle> handles;
    const auto name_of = [](const vc::capsule<vec3>& body) { return std::string(body.from.x == 1 ? "near" : "far"); };
    CHECK(world.insert_all(bodies, std::identity{}, name_of, handles).error == vc::errc::invalid_shape);
    CHECK(update() == "+near");
    std::swap(bodies[0], bodies[2]);
    const vc::batch_report report = world.move_all(handles, bodies);
    CHECK(report.accepted == 2);
    CHECK(report.error == vc::errc::stale_handle);
    CHECK(update() == "-near+far");
    CHECK(world.transfer(handles[2], 1, bodies[1]) == vc::errc::invalid_shape);
    REQUIRE(world.transfer(handles[2], 1, bodies[2]));
    CHECK(update() == "-far");
}

TEST_CASE_METHOD(shapes_in_view, "A manager's shapes are saved, and drawn") {
    const vc::entity_handle fence = *world.insert(vc::capsule{vec3{6, 0, 0}, vec3{0, 6, 0}, 0.0F}, "fence");
    update();
    const auto picture = [&] {
        vc::svg_writer<vec3> svg({.window = {vec3{-9}, vec3{9}}});
        vc::draw(svg, world);
        return std::string(svg.document());
    };
    const std::string drawn = picture();
    std::vector<std::byte> bytes;
    vc::save(world, bytes);
    world.move(fence, world.tree().bounds(fence));
    CHECK(picture() != drawn);
    REQUIRE(vc::load(world, bytes));
    CHECK(update().empty());
    CHECK(world.sees(eye, fence));
    CHECK(picture() == drawn);
}
