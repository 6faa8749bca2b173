// The picture of tutorial.md: its level.
#include <vicinity/quadtree.hpp>

#include "picture.hpp"

namespace pictures {
namespace {

void level() {
    vc::region_tree<vec2, int> map;
    const vc::region_handle town = *map.add(map.root(), vc::box<vec2>{{0, -12}, {30, 12}}, 0, {.name = "town"});
    map.add(town, vc::sphere<vec2>{{15, 0}, 5}, 0, {.name = "inn"});

    vc::quadtree<vec2, int> walls;
    walls.insert(vc::box<vec2>{{0, -12}, {1, -1}}, 0);
    walls.insert(vc::box<vec2>{{0, 1}, {1, 12}}, 0);

    std::vector<vec2> goblins;
    for (int row = 0; row < 10; ++row) {
        for (int file = 0; file < 10; ++file) goblins.push_back({-29.0 + file + row % 2 * 0.5, row - 4.5});
    }
    vc::neighbor_grid<vec2> crowd({.cell_size = 1});
    crowd.rebuild(goblins);

    picture page(1, {{-30, -12}, {30, 12}}, 720);
    panel canvas =
        page.add_panel("The level", "A grid for the goblins, a quadtree for walls and coins, and regions for the town");
    vc::draw(canvas, map);
    vc::draw(canvas, walls, {.cells = {}, .points = ink});
    vc::draw(canvas, crowd, {.cells = {}});
    canvas.label({-24, 7}, "goblins", soft_ink);
    for (const double x : {-10, -5, 6}) vc::draw(canvas, vc::sphere<vec2>{{x, 0}, 0.4}, vc::draw_options{}.chunks);
    canvas.label({-7.5, 2}, "coins", soft_ink);
    vc::draw(canvas, vc::sphere<vec2>{{-17, 0}, 0.4}, accent);
    canvas.arrow({-16, 0}, {-13, 0}, accent);
    canvas.label({-16, 2}, "hero", accent);
    page.save("tutorial");
}

}  // namespace
}  // namespace pictures

int main() {
    pictures::level();
}
