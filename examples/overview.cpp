// Draws the README's picture, with a panel for each structure: vicinity_overview docs/images/overview.svg
#include <vicinity/debug_draw.hpp>

#include <cstdio>
#include <fstream>
#include <random>
#include <string>
#include <vector>

namespace vc = vicinity;

namespace {

using vec2 = std::array<double, 2>;

constexpr double panel_size = 320;
constexpr double gap = 24;
constexpr double caption_height = 52;
constexpr vc::box<vec2> panel_bounds{{0, 0}, {panel_size, panel_size}};

constexpr auto ink = vc::debug_color::from_rgb(0x1B2433);
constexpr auto soft_ink = vc::debug_color::from_rgb(0x5A6678);
constexpr vc::draw_options colors;

/// A canvas that is a square of the page, with coordinates of its own.
class panel final : public vc::debug_canvas<vec2> {
public:
    panel(vc::debug_canvas<vec2>& page, int column)
        : page_(page), corner_{gap + column * (panel_size + gap), caption_height} {}

    [[nodiscard]] vc::box<vec2> window() const override { return panel_bounds; }

    void line(const vec2& from, const vec2& to, vc::debug_color color) override {
        page_.line(placed(from), placed(to), color);
    }
    void dot(const vec2& position, vc::debug_color color) override { page_.dot(placed(position), color); }
    void label(const vec2& position, std::string_view text, vc::debug_color color) override {
        page_.label(placed(position), text, color);
    }
    void fill(std::span<const vec2> corners, vc::debug_color color) override {
        std::vector<vec2> moved(corners.begin(), corners.end());
        for (vec2& corner : moved) corner = placed(corner);
        page_.fill(moved, color);
    }

    void explain(std::string_view question, std::string_view structure, std::string_view answer) {
        label({panel_size / 2, panel_size + 46}, structure, ink);
        label({panel_size / 2, panel_size + 22}, question, soft_ink);
        label({panel_size / 2, -24}, answer, colors.visible);
    }

private:
    [[nodiscard]] vec2 placed(const vec2& position) const {
        return {corner_[0] + position[0], corner_[1] + position[1]};
    }

    vc::debug_canvas<vec2>& page_;
    vec2 corner_;
};

/// Adds points that thin out from a center. The standard's distributions differ between libraries.
void scatter(std::vector<vec2>& points, std::size_t count, const vec2& center, double spread) {
    std::mt19937 random(static_cast<unsigned>(count));
    const auto offset = [&] {
        const auto first = static_cast<double>(random());
        return spread * (first - static_cast<double>(random())) / 4294967296.0;
    };
    for (const std::size_t wanted = points.size() + count; points.size() < wanted;) {
        const vec2 point{center[0] + offset(), center[1] + offset()};
        if (vc::box<vec2>{{3, 3}, {panel_size - 3, panel_size - 3}}.contains(point)) points.push_back(point);
    }
}

void show_grid(panel canvas) {
    constexpr double radius = 40;
    const vec2 chosen{176, 183};
    std::vector<vec2> points{chosen};
    scatter(points, 260, {160, 160}, 230);
    vc::neighbor_grid<vec2> grid{{.cell_size = radius}};
    grid.rebuild(points);

    draw(canvas, grid);
    const auto middle = *grid.cell_of(chosen);
    grid.for_each_cell([&](const vc::grid_cell<vec2>& cell) {
        if (std::abs(cell.coordinates[0] - middle[0]) <= 1 && std::abs(cell.coordinates[1] - middle[1]) <= 1) {
            draw(canvas, cell.bounds, colors.chunks);
        }
    });
    draw(canvas, vc::sphere{chosen, radius}, colors.perceivers);
    std::vector<std::uint32_t> found;
    grid.query(vc::sphere{chosen, radius}, found);
    for (const std::uint32_t index : found) canvas.line(chosen, points[index], colors.visible);
    for (const std::uint32_t index : found) canvas.dot(points[index], colors.visible);
    canvas.dot(chosen, ink);
    canvas.explain("Who is next to each of these?", "NEIGHBOR GRID",
                   std::to_string(found.size() - 1) + " neighbors, found in 9 cells");
}

void show_interest(panel canvas) {
    std::vector<vec2> points;
    scatter(points, 130, {85, 235}, 70);
    scatter(points, 90, {235, 85}, 65);
    scatter(points, 50, {160, 160}, 400);
    vc::interest_manager<vec2, int> world{{.bounds = panel_bounds, .max_objects = 7}};
    for (const vec2& point : points) world.insert(point, 0);
    const vec2 eye{188, 132};
    world.add_perceiver(*world.insert(eye, 0), {.radius = 62});
    const std::size_t seen = world.update().size();

    draw(canvas, world);
    canvas.dot(eye, ink);
    canvas.explain("What is around here, and who sees it?", "QUADTREE AND INTEREST",
                   std::to_string(seen) + " of " + std::to_string(points.size()) + " entities come into view");
}

void show_regions(panel canvas) {
    vc::region_tree<vec2, std::string> map;
    const auto add = [&](vc::region_handle parent, const auto& shape, const std::string& name) {
        return *map.add(parent, shape, name, {.name = name});
    };
    const vc::region_handle city = add(map.root(), panel_bounds, "city");
    const vc::region_handle market = add(city, vc::sphere<vec2>{{218, 184}, 84}, "market");
    add(market, vc::oriented_box<vec2>{{234, 178}, {42, 32}, vc::rotation<vec2>::from_angle(0.3)}, "bank");
    const std::vector<vec2> lawn{{14, 132}, {92, 118}, {118, 180}, {104, 266}, {22, 272}};
    const vc::region_handle park = add(city, vc::polygon<vec2>{lawn}, "park");
    add(park, vc::ellipsoid<vec2>{{64, 190}, {34, 26}}, "pond");
    const vc::region_handle harbor = add(city, vc::box<vec2>{{14, 14}, {306, 92}}, "harbor");
    add(harbor, vc::capsule<vec2>{{120, 40}, {270, 40}, 16}, "quay");
    canvas.fill(lawn, vc::debug_color::from_rgb(0x12A37F, 31));  // A polygon is drawn as its edges alone.
    draw(canvas, map);

    const std::vector<vec2> route{{40, 40}, {70, 100}, {128, 112}, {172, 146}, {228, 158}};
    vc::region_tracker<vec2, std::string> tracker;
    const vc::agent_handle walker = *tracker.add(route.back());
    tracker.update(map);
    for (std::size_t i = 1; i < route.size(); ++i) canvas.line(route[i - 1], route[i], colors.visible);
    draw(canvas, vc::sphere{route.back(), 5}, colors.visible);
    draw(canvas, tracker, {.agents = ink});

    std::string path;
    tracker.for_each_region(walker, [&](vc::region_handle region) {
        path.append(path.empty() ? "the walker is in " : " / ").append(map.name(region));
    });
    canvas.explain("Which zone am I in?", "REGION TREE", path);
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 2) {
        std::fputs("Usage: vicinity_overview FILE.svg\n", stderr);
        return 2;
    }
    constexpr vec2 page_size{3 * panel_size + 4 * gap, panel_size + caption_height + 72};
    vc::svg_writer<vec2> page{
        {.window = {{0, 0}, page_size}, .size = static_cast<unsigned>(page_size[0]), .font_size = 16}};
    show_grid({page, 0});
    show_interest({page, 1});
    show_regions({page, 2});

    std::ofstream file(argv[1], std::ios::binary);
    file << page.document();
    file.close();
    std::printf("%s %s\n", file ? "Drew" : "Could not write", argv[1]);
    return file ? 0 : 1;
}
