// The picture of contacts.md: a contact begins at the radius, and ends beyond the margin.
#include <vicinity/quadtree.hpp>

#include "picture.hpp"

namespace pictures {
namespace {

void margin() {
    vc::quadtree<vec2, int> tree;
    tree.insert({0, 0}, 0);
    const vc::entity_handle hero = *tree.insert({24, 0}, 1);
    vc::contact_tracker<vec2, int> aggro({.radius = 15, .margin = 5});

    picture page(4, {{-22, -22}, {28, 22}}, 170);
    const auto walk_to = [&](const vec2& place, const char* title) {
        const vec2 from = tree.position(hero);
        tree.move(hero, place);
        const auto events = aggro.update(tree);
        const char* caption = aggro.empty() ? "No contact" : "Still in contact";
        if (!events.empty()) caption = events[0].kind == vc::transition::enter ? "An enter" : "A leave";

        panel canvas = page.add_panel(title, caption);
        vc::draw(canvas, vc::sphere<vec2>{{0, 0}, aggro.radius()}, accent);
        vc::draw(canvas, vc::sphere<vec2>{{0, 0}, aggro.radius() + aggro.margin()},
                 vc::debug_color::from_rgb(0xD6336C, 70));
        canvas.arrow(from, place, soft_ink);
        vc::draw(canvas, aggro, tree);
        vc::draw(canvas, tree, {.cells = {}, .points = ink});
    };
    walk_to({16, 7}, "Into the margin");
    walk_to({5, 9}, "Within the radius");
    walk_to({15, -9}, "Back in the margin");
    walk_to({24, -13}, "Beyond it");
    page.save("contact-margin");
}

}  // namespace
}  // namespace pictures

int main() {
    pictures::margin();
}
