#include <vicinity/debug_draw.hpp>

#include "support/catch.hpp"

#include <limits>
#include <locale>
#include <string>
#include <vector>

namespace vc = vicinity;

namespace {

using flat = std::array<double, 2>;
using solid = std::array<double, 3>;

constexpr auto red = vc::debug_color::from_rgb(0xFF0000);

template <class Point>
struct recorder final : vc::debug_canvas<Point> {
    [[nodiscard]] vc::box<Point> window() const override {
        vc::box<Point> all;
        all.lower.fill(-100);
        all.upper.fill(100);
        return all;
    }
    void line(const Point& from, const Point& to, vc::debug_color color) override {
        ends.insert(ends.end(), {from, to});
        line_colors.push_back(color);
    }
    void dot(const Point& /*position*/, vc::debug_color color) override { dot_colors.push_back(color); }
    void label(const Point& /*position*/, std::string_view text, vc::debug_color /*color*/) override {
        labels.append(text).append(";");
    }

    [[nodiscard]] auto lines(vc::debug_color color) const { return std::ranges::count(line_colors, color); }
    [[nodiscard]] auto dots(vc::debug_color color) const { return std::ranges::count(dot_colors, color); }

    std::vector<Point> ends;
    std::vector<vc::debug_color> line_colors;
    std::vector<vc::debug_color> dot_colors;
    std::string labels;
};

/// The drawing lies on the boundary, and reaches every side of the bounds.
template <class Point, class Shape>
void check_outline(const Shape& shape) {
    recorder<Point> canvas;
    draw(canvas, shape, red);
    REQUIRE(!canvas.ends.empty());
    double farthest = 0;
    for (const Point& end : canvas.ends) farthest = std::max(farthest, vc::distance_to_boundary(shape, end));
    CHECK(farthest < 1e-6);
    for (std::size_t a = 0; a < vc::dimensions_of<Point>; ++a) {
        const auto [least, most] = std::ranges::minmax(canvas.ends, {}, [&](const Point& end) { return end[a]; });
        CHECK(least[a] - shape.bounds().lower[a] < 0.3);
        CHECK(shape.bounds().upper[a] - most[a] < 0.3);
    }
}

struct plain_shape {
    [[nodiscard]] bool contains(const flat& point) const { return bounds().contains(point); }
    [[nodiscard]] static vc::box<flat> bounds() { return {{0, 0}, {1, 1}}; }
};

struct drawn_shape : plain_shape {};

void draw(vc::debug_canvas<flat>& canvas, const drawn_shape& /*shape*/, vc::debug_color color) {
    canvas.dot({0, 0}, color);
}

bool has(const std::string& text, std::string_view part) {
    return text.find(part) != std::string::npos;
}

std::string as_label(std::string_view name) {
    vc::svg_writer<flat> svg;
    svg.label({0, 0}, name, red);
    const std::string text = svg.document();
    const std::size_t start = text.find('>', text.find("<text")) + 1;
    return text.substr(start, text.rfind("</text>") - start);
}

}  // namespace

TEST_CASE("every built-in shape is drawn along its boundary", "[debug]") {
    const auto turn = vc::rotation<flat>::from_angle(0.6);
    const vc::polygon<flat> notched{{0, 0}, {8, 0}, {4, 2}, {4, 9}};
    check_outline<flat>(vc::box<flat>{{1, 2}, {4, 8}});
    check_outline<flat>(vc::sphere<flat>{{1, 2}, 5});
    check_outline<flat>(vc::oriented_box<flat>{{1, 2}, {5, 2}, turn});
    check_outline<flat>(vc::ellipsoid<flat>{{1, 2}, {5, 2}, turn});
    check_outline<flat>(vc::capsule<flat>{{1, 2}, {7, -3}, 2});
    check_outline<flat>(vc::convex<flat>{{{-1, 0}, 0}, {{0, -1}, 0}, {{1, 1}, 5}});
    check_outline<flat>(notched);
    check_outline<flat>(vc::capsule<flat>{{1, 2}, {7, -3}, 0});
    check_outline<flat>(vc::triangle<flat>{{1, 2}, {7, -3}, {4, 8}});
    check_outline<flat>(vc::cone<flat>{{1, 2}, {7, -3}, 2.2, 6});
    check_outline<solid>(vc::triangle<solid>{{1, 2, 3}, {7, -3, 0}, {4, 8, 5}});
    check_outline<solid>(vc::cone<solid>{{1, 2, 3}, {0, -3, 0}, 0.6, 6});
    check_outline<solid>(vc::box<solid>{{1, 2, 3}, {4, 8, 5}});
    check_outline<solid>(vc::sphere<solid>{{1, 2, 3}, 5});
    check_outline<solid>(vc::oriented_box<solid>{{1, 2, 3}, {4, 8, 5}});
    check_outline<solid>(vc::capsule<solid>{{1, 2, 3}, {1, 9, 3}, 2});
    check_outline<solid>(vc::convex<solid>{{{-1, 0, 0}, 0}, {{0, -1, 0}, 0}, {{0, 0, -1}, 0}, {{1, 1, 1}, 5}});
    check_outline<solid>(vc::prism<solid>{notched, {.up = vc::axis::x, .bottom = 1, .top = 4}});
}

TEST_CASE("unbounded shapes are cut to the window", "[debug]") {
    recorder<solid> canvas;
    draw(canvas, vc::universe{}, red);
    CHECK(canvas.lines(red) == 12);
    draw(canvas, vc::prism<solid>{vc::box<flat>{{0, 0}, {1, 1}}}, red);
    CHECK(canvas.lines(red) >= 24);
    CHECK(std::ranges::all_of(canvas.ends, [&](const solid& end) { return canvas.window().contains(end); }));
}

TEST_CASE("invalid, distant and transparent shapes draw nothing", "[debug]") {
    recorder<flat> canvas;
    draw(canvas, vc::sphere<flat>{{0, 0}, -1}, red);
    draw(canvas, vc::sphere<flat>{{500, 0}, 1}, red);
    draw(canvas, vc::sphere<flat>{{0, 0}, 1}, {});
    CHECK(canvas.ends.empty());
}

TEST_CASE("a user's shape is drawn by its own overload, or as its bounds", "[debug]") {
    using either = vc::shape_variant<flat, plain_shape, drawn_shape>;
    recorder<flat> canvas;
    draw(canvas, either{plain_shape{}}, red);
    draw(canvas, either{drawn_shape{}}, red);
    CHECK(canvas.lines(red) == 4);
    CHECK(canvas.dots(red) == 1);
}

TEST_CASE("a grid shows its occupied cells and its points within the window", "[debug]") {
    const vc::draw_options colors;
    vc::neighbor_grid<flat> grid{{.cell_size = 10}};
    grid.rebuild(std::vector<flat>{{1, 1}, {2, 2}, {35, 1}, {900, 0}});
    recorder<flat> canvas;
    draw(canvas, grid);
    CHECK(canvas.lines(colors.cells) == 2 * 4);
    CHECK(canvas.dots(colors.points) == 3);
}

TEST_CASE("an interest manager shows leaves, ranges, touched chunks and what is seen", "[debug]") {
    const vc::draw_options colors{.visible = red};
    vc::interest_manager<flat, int> world{{.bounds = {{-80, -80}, {80, 80}}, .max_objects = 2}};
    for (const flat& position : {flat{40, 10}, flat{-40, 40}, flat{-40, -40}}) world.insert(position, 0);
    const vc::perceiver_handle eye = *world.add_perceiver(vc::sphere<flat>{{40, 0}, 15});
    world.update();
    recorder<flat> canvas;
    draw(canvas, world, colors);
    CHECK(canvas.lines(colors.cells) == 4 * 4);
    CHECK(canvas.lines(colors.chunks) == 2 * 4);
    CHECK(canvas.lines(colors.perceivers) > 0);
    CHECK(canvas.dots(colors.points) == 3);
    CHECK(canvas.dots(red) == 1);

    world.remove(eye);
    const vc::box<flat> room{{0, 0}, {20, 10}};
    const vc::perceiver_handle camera = *world.add_perceiver(room);
    world.set_radius(camera, 5);
    recorder<flat> alone;
    draw(alone, world, eye);
    CHECK(alone.ends.empty());
    draw(alone, world, camera, {.chunks = {}});
    REQUIRE(!alone.ends.empty());
    CHECK(std::ranges::all_of(alone.ends,
                              [&](const flat& end) { return std::abs(vc::distance_to(room, end) - 5) < 1e-9; }));
}

TEST_CASE("an interest manager is drawn one space at a time", "[debug]") {
    vc::interest_manager<flat, int> world;
    const vc::entity_handle outdoors = *world.insert({1, 1}, 0);
    world.insert({2, 2}, 0, {.space = 3});
    world.pin(*world.add_perceiver(vc::sphere<flat>{{0, 0}, 15}, {.space = 3}), outdoors);
    REQUIRE(world.update().size() == 2);
    for (const vc::space_id space : {0U, 3U}) {
        const vc::draw_options options{.visible = red, .space = space};
        recorder<flat> canvas;
        draw(canvas, world, options);
        CHECK(canvas.lines(options.perceivers) == (space == 3 ? 48 : 0));
        CHECK(canvas.dots(red) == (space == 3 ? 1 : 0));
    }
}

TEST_CASE("regions and agents are drawn one coordinate system at a time", "[debug]") {
    const vc::draw_options colors;
    const vc::box<flat> square{{0, 0}, {9, 9}};
    vc::region_tree<flat, int, vc::box<flat>> map;
    const vc::region_handle city = *map.add(map.root(), square, 0, {.name = "city"});
    map.add(city, square, 0, {.name = "bank"});
    map.add(*map.add(city, square, 0, {.name = "fair", .enabled = false}), square, 0, {.name = "stall"});
    const vc::region_handle crypt = *map.add(city, square, 0, {.coordinate_system = true, .name = "crypt"});
    map.add(crypt, square, 0, {.name = "tomb"});
    vc::region_tracker<flat, int> tracker;
    tracker.add({1, 1});
    tracker.add({2, 2});
    tracker.add({1, 1}, {.system = crypt});
    tracker.update(map);

    recorder<flat> outside;
    draw(outside, map);
    draw(outside, tracker);
    CHECK(outside.labels == "city;bank;");
    CHECK(outside.lines(colors.regions[0]) == 4);
    CHECK(outside.lines(colors.regions[1]) == 4);
    CHECK(outside.dots(colors.agents) == 2);

    recorder<flat> inside;
    draw(inside, map, {.system = crypt});
    draw(inside, tracker, {.system = crypt});
    CHECK(inside.labels == "crypt;tomb;");
    CHECK(inside.dots(colors.agents) == 1);
}

TEST_CASE("SVG projects along the chosen axis, with the second axis up", "[debug]") {
    const auto picture = [](vc::axis along) {
        vc::svg_writer<solid> svg{{.window = {{0, 0, 0}, {10, 10, 10}}, .along = along, .size = 100}};
        svg.dot({1, 2, 3}, red);
        return svg.document();
    };
    CHECK(has(picture(vc::axis::x), "M20,70h"));
    CHECK(has(picture(vc::axis::y), "M10,70h"));
    CHECK(has(picture(vc::axis::z), "M10,80h"));
    CHECK(picture(vc::axis::z).ends_with("\"/>\n</svg>\n"));
}

TEST_CASE("SVG cuts vast shapes to the page, and skips bad coordinates", "[debug]") {
    vc::svg_writer<flat> svg{{.window = {{0, 0}, {100, 50}}, .size = 100}};
    const std::string blank = svg.document();
    CHECK(has(blank, "viewBox=\"0 0 100 50\""));
    svg.line({0, 0}, {std::numeric_limits<double>::quiet_NaN(), 0}, red);
    svg.dot({std::numeric_limits<double>::infinity(), 0}, red);
    svg.label({500, 0}, "outside", red);
    CHECK(svg.document() == blank);
    draw(svg, vc::box<flat>{{-1e150, -1e150}, {1e150, 10}}, red);
    CHECK(has(svg.document(), "d=\"M102,40 -2,40\""));
    CHECK(has(svg.document(), "fill-opacity=\"0.121\" d=\"M102,52 102,40 -2,40 -2,52\""));
    CHECK(vc::svg_options<flat>{.window = {}}.validate().error() == vc::errc::invalid_bounds);
}

TEST_CASE("SVG numbers ignore the locale", "[debug]") {
    struct decimal_comma : std::numpunct<char> {
        [[nodiscard]] char do_decimal_point() const override { return ','; }
        [[nodiscard]] std::string do_grouping() const override { return "\3"; }
    };
    const std::locale before = std::locale::global(std::locale(std::locale::classic(), new decimal_comma));
    vc::svg_writer<flat> svg{{.window = {{0, 0}, {2000, 2000}}, .size = 2000}};
    svg.dot({1234.5, 2000.5}, red);
    const std::string text = svg.document();
    std::locale::global(before);
    CHECK(has(text, "M1234.5,-0.5h"));
}

TEST_CASE("names stay text in SVG", "[debug]") {
    const std::string replaced = "&#xFFFD;";
    CHECK(as_label("</text><b a=\"1\">&'") == "&lt;/text&gt;&lt;b a=&quot;1&quot;&gt;&amp;&#39;");
    CHECK(as_label("\xC3\xA9 \xE6\x9D\xB1 \xF0\x9F\x8F\xB0") == "\xC3\xA9 \xE6\x9D\xB1 \xF0\x9F\x8F\xB0");
    CHECK(as_label({"\0\x1B\x7F", 3}) == replaced + replaced + replaced);
    CHECK(as_label("\xC3<") == replaced + "&lt;");
    for (const std::string_view bad :
         {"\xFF", "\x80", "\xC0\xBC", "\xC2\x85", "\xE6\x9D", "\xED\xA0\x80", "\xEF\xBF\xBF", "\xF4\x90\x80\x80"}) {
        std::string expected;
        for (std::size_t i = 0; i < bad.size(); ++i) expected += replaced;
        CHECK(as_label(bad) == expected);
    }
}

TEST_CASE("Spheres and contacts are drawn, in one space") {
    vc::spatial_tree<flat, int> tree;
    vc::contact_tracker<flat, int> contacts({.radius = 1});
    const vc::entity_handle ball = *tree.insert(vc::sphere{flat{0, 0}, 5.0}, 0, {.space = 3});
    tree.insert({5.5, 0}, 0, {.space = 3});
    for (const double x : {10.0, 10.5, 11.0, 500.0, 500.5}) tree.insert({x, 0}, 0);
    contacts.update(tree);

    const auto lines_in = [&](vc::space_id space) {
        recorder<flat> canvas;
        draw(canvas, contacts, tree, {.space = space, .contacts = red});
        return canvas.lines(red);
    };
    CHECK(lines_in(0) == 3);
    CHECK(lines_in(3) == 1);

    recorder<flat> canvas;
    draw(canvas, tree, {.points = red, .space = 3});
    CHECK(canvas.lines(red) == 48);
    CHECK(canvas.dots(red) == 1);
    tree.remove(ball);
    CHECK(lines_in(3) == 0);
}

TEST_CASE("A coordinate system and its agents are drawn where its pose puts them") {
    vc::region_tree<flat, int> map;
    const vc::region_handle ship = *map.add(map.root(), vc::universe{}, 0, {.coordinate_system = true});
    map.add(ship, vc::box<flat>{{1'000, 0}, {1'004, 2}}, 0, {.name = "deck"});
    vc::region_tracker<flat, int> tracker;
    tracker.add({1'001, 1}, {.system = ship});
    const auto drawn = [&](const vc::draw_options& options) {
        recorder<flat> canvas;
        vc::draw(canvas, map, options);
        vc::draw(canvas, tracker, map, options);
        return canvas;
    };
    CHECK(drawn({}).ends.empty());
    CHECK(drawn({}).dot_colors.empty());

    map.set_pose(ship, {{50, -1'000}, vc::rotation<flat>::from_angle(1.5707963267948966)}).value();
    const recorder<flat> canvas = drawn({});
    REQUIRE(canvas.ends.size() == 8);
    CHECK(std::ranges::min(canvas.ends) == flat{48, 0});
    CHECK(std::ranges::max(canvas.ends) == flat{50, 4});
    CHECK(canvas.labels == "deck;");
    CHECK(canvas.dot_colors.size() == 1);
    CHECK(drawn({.posed = false}).ends.empty());
    CHECK(drawn({.posed = false}).dot_colors.empty());
}
