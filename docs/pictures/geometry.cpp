// The pictures of geometry.md: the shapes, and what can be asked of two of them.
#include <vicinity/quadtree.hpp>

#include "picture.hpp"

namespace pictures {
namespace {

constexpr vc::box<vec2> world{{0, 0}, {100, 70}};
constexpr auto blue = vc::debug_color::from_rgb(0x2F6FD6);

void shapes() {
    picture page(2, {{0, 0}, {150, 80}}, 400);
    const auto turn = vc::rotation<vec2>::from_angle(0.5);
    const auto show = [](panel& canvas, const auto& shape, const char* name, const vec2& below) {
        vc::draw(canvas, shape, blue);
        canvas.label(below, name, ink);
    };
    panel primitives = page.add_panel("Primitives", "Entities, sweeps, queries and regions");
    show(primitives, vc::box<vec2>{{10, 52}, {40, 74}}, "box", {25, 45});
    show(primitives, vc::sphere<vec2>{{75, 63}, 12}, "sphere", {75, 45});
    show(primitives, vc::capsule<vec2>{{114, 59}, {136, 67}, 7}, "capsule", {125, 45});
    show(primitives, vc::oriented_box<vec2>{{48, 24}, {16, 5}, turn}, "oriented_box", {48, 5});
    show(primitives, vc::triangle<vec2>{{86, 13}, {120, 15}, {98, 36}}, "triangle", {102, 5});

    panel others = page.add_panel("Other shapes", "Queries and regions");
    show(others, vc::cone<vec2>{{28, 62}, {1, 0}, 0.35, 34}, "cone", {45, 45});
    show(others, vc::ellipsoid<vec2>{{104, 63}, {17, 9}, turn}, "ellipsoid", {104, 45});
    show(others, vc::convex<vec2>{{{0, -1}, -13}, {{0, 1}, 35}, {{-2, 1}, -41}, {{3, 1}, 205}}, "convex", {46, 5});
    show(others, vc::polygon<vec2>{{88, 13}, {120, 13}, {122, 35}, {105, 23}, {92, 36}}, "polygon", {104, 5});
    page.save("shapes");
}

void sweeps() {
    const vc::oriented_box<vec2> plank{{72, 34}, {25, 5}, vc::rotation<vec2>::from_angle(1.1)};
    const vc::capsule<vec2> floor{{2, 6}, {98, 6}, 0};
    const vc::capsule<vec2> body{{14, 14}, {14, 30}, 8};
    vc::quadtree<vec2, int> level;
    level.insert(plank, 0);
    level.insert(floor, 1);

    picture page(2, world, 300);
    const auto add_panel = [&](const char* title, const char* caption) {
        panel canvas = page.add_panel(title, caption);
        vc::draw(canvas, plank, blue);
        vc::draw(canvas, floor, blue);
        vc::draw(canvas, body, soft_ink);
        return canvas;
    };
    panel gap = add_panel("closest_points", "A point on each, and their distance");
    const vc::closest_pair<vec2> nearest = vc::closest_points(body, plank);
    gap.line(nearest.first, nearest.second, accent);
    for (const vec2& each : {nearest.first, nearest.second}) gap.dot(each, accent);

    panel sweep = add_panel("swept, with skips_resting", "Along the floor, to a point and a normal");
    const vc::swept path{body, vec2{80, 0}};
    const auto hit = level.cast_first(path, {.skips_resting = true});
    const auto [point, normal] = level.impact(path, *hit);
    vc::capsule<vec2> arrived = body;
    arrived.translate({hit->distance, 0});
    vc::draw(sweep, arrived, ink);
    sweep.arrow({14, 26}, {14 + hit->distance, 26}, soft_ink);
    sweep.dot(point, accent);
    sweep.arrow(point, {point[0] + 13 * normal[0], point[1] + 13 * normal[1]}, accent);
    page.save("sweeps");
}

}  // namespace
}  // namespace pictures

int main() {
    pictures::shapes();
    pictures::sweeps();
}
