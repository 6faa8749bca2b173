// Never run: it is compiled with -mavx2, so that expect_no_shared_avx.sh can read the functions that it instantiates.
#include <vicinity/debug_draw.hpp>

#include "guarantees/scenario.hpp"

namespace vc = vicinity;

namespace {

template <class T>
void copy_and_move(T& value) {
    T copy = value;
    T moved = std::move(copy);
    copy = moved;
    value = std::move(moved);
}

template <class Point, class... Shapes>
void use_shapes(vc::debug_canvas<Point>& canvas, Shapes... shapes) {
    (copy_and_move(shapes), ...);
    (vc::draw(canvas, shapes, vc::debug_color::from_rgb(0x123456)), ...);
}

template <class Point>
std::string use_structures() {
    vc::svg_writer<Point> canvas;
    vc::neighbor_grid<Point> grid;
    vc::spatial_tree<Point, std::uint32_t> tree;
    vc::interest_manager<Point, std::uint32_t> world;
    vc::contact_tracker<Point, std::uint32_t> contacts;
    vc::region_tree<Point, std::uint32_t> map;
    vc::region_tracker<Point, std::uint32_t> tracker;
    [](auto&... each) { (copy_and_move(each), ...); }(canvas, grid, tree, world, contacts, map, tracker);
    [&](auto&... each) { (vc::draw(canvas, each), ...); }(grid, tree, world, map, tracker);
    vc::draw(canvas, contacts, tree);
    use_shapes(canvas, vc::box<Point>{}, vc::sphere<Point>{}, vc::oriented_box<Point>{}, vc::ellipsoid<Point>{},
               vc::capsule<Point>{}, vc::triangle<Point>{}, vc::cone<Point>{}, vc::convex<Point>{},
               vc::polygon<Point>{}, vc::any_shape<Point>{vc::box<Point>{}});
    return canvas.document() + vc::describe(tree.insert(Point{}, 0).error());
}

}  // namespace

std::size_t use_everything() {
    scenario::game<float, 2> game;
    game.frame(vc::serial_executor{});
    return game.hash + use_structures<std::array<float, 2>>().size();
}

/// The check must find this one, or it could not find any.
namespace vicinity {
VICINITY_NOINLINE inline float planted_fault(float a) {
    return a + a;
}
}  // namespace vicinity

int main() {
    return static_cast<int>(vc::planted_fault(static_cast<float>(use_everything() % 2)));
}
