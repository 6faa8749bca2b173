// The picture of neighbor-grid.md. Its answers come from the library, so they cannot fall out of step with it.
#include "picture.hpp"

namespace pictures {
namespace {

void crowd() {
    constexpr double radius = 14;
    std::vector<vec2> points;
    for (int i = 1; i <= 70; ++i) points.push_back({1.5 + i * 37 % 97 * 0.98, 1.5 + i * i * 11 % 67});
    vc::neighbor_grid<vec2> grid({.cell_size = radius});
    grid.rebuild(points);
    vec2 own{};
    grid.nearest({48, 36}, 1, [&](std::uint32_t i, double /*distance*/) { own = points[i]; });

    picture page(3, {{0, 0}, {98, 70}});
    const auto add_panel = [&](const char* title, const char* caption) {
        panel canvas = page.add_panel(title, caption);
        vc::draw(canvas, grid);
        return canvas;
    };
    panel cells = add_panel("unfiltered_candidates", "All in a cell and the adjacent ones");
    const auto [x, y] = *grid.cell_of(own);
    for (int i = 0; i < 9; ++i) vc::draw(cells, grid.bounds({x + i % 3 - 1, y + i / 3 - 1}), ink);
    grid.unfiltered_candidates(own, [&](std::uint32_t i) { cells.dot(points[i], accent); });

    panel ball = add_panel("query", "Exactly those within the radius");
    vc::draw(ball, vc::sphere{own, radius}, ink);
    grid.query(vc::sphere{own, radius}, [&](std::uint32_t i) { ball.dot(points[i], accent); });

    panel pairs = add_panel("for_each_pair", "Each two that are near, once");
    grid.for_each_pair(radius / 2, [&](std::uint32_t i, std::uint32_t j) { pairs.line(points[i], points[j], accent); });
    page.save("adjacent-cells");
}

}  // namespace
}  // namespace pictures

int main() {
    pictures::crowd();
}
