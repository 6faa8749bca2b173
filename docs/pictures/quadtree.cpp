// The picture of quadtree.md: a leaf divides when it overfills, and siblings merge when they have emptied to half.
#include <vicinity/quadtree.hpp>

#include "picture.hpp"

namespace pictures {
namespace {

void dividing_leaf() {
    const vc::box<vec2> world{{0, 0}, {64, 64}};
    vc::quadtree<vec2, int> tree({.bounds = world, .max_objects = 4});
    picture page(4, world, 170);
    const auto show = [&](const char* title) {
        const std::size_t leaves = tree.stats().leaves;
        panel canvas = page.add_panel(title, leaves == 1 ? "One leaf" : std::to_string(leaves) + " leaves");
        vc::draw(canvas, tree, {.points = accent});
    };
    const auto insert = [&](std::initializer_list<vec2> positions, int wave) {
        for (const vec2& each : positions) tree.insert(each, wave);
    };
    insert({{10, 14}, {22, 50}, {50, 20}, {41, 44}}, 0);
    show("Four entities");
    insert({{55, 57}}, 0);
    show("A fifth divides it");
    insert({{36, 37}, {45, 35}, {35, 46}, {43, 39}, {58, 40}, {37, 55}}, 1);
    show("A crowd gathers");
    tree.remove_if([](auto entry) { return entry.value() == 1; });
    show("And leaves again");
    page.save("dividing-leaf");
}

}  // namespace
}  // namespace pictures

int main() {
    pictures::dividing_leaf();
}
