// The pictures of regions.md. Their answers come from the library, so they cannot fall out of step with it.
#include "picture.hpp"

namespace pictures {
namespace {

using map_type = vc::region_tree<vec2, std::string>;
constexpr vc::box<vec2> world{{0, 0}, {100, 70}};

vc::region_handle add(map_type& map, vc::region_handle parent, const vc::any_shape<vec2>& shape, const char* name) {
    return *map.add(parent, shape, name, {.name = name});
}

/// The point goes from the cellar to the park. Each panel has one step of the walk.
void best_container() {
    map_type map;
    const vc::region_handle city = add(map, map.root(), world, "city");
    const vc::region_handle inn = add(map, city, vc::box<vec2>{{6, 6}, {44, 54}}, "inn");
    const vc::region_handle cellar = add(map, inn, vc::box<vec2>{{11, 10}, {39, 38}}, "cellar");
    add(map, city, vc::sphere<vec2>{{73, 28}, 21}, "park");
    const vec2 before{32, 15};
    const vec2 after{73, 15};
    const vc::region_handle found = map.best_container(after, cellar);

    picture page(3, world);
    const auto step = [&](const char* title, const char* caption, vc::region_handle reached) {
        panel canvas = page.add_panel(title, caption + map.value(reached));
        vc::draw(canvas, map);
        vc::draw(canvas, map.shape(reached), accent);
        canvas.dot(before, soft_ink);
        canvas.arrow(before, after, soft_ink);
        canvas.dot(after, ink);
    };
    step("1. Start at the last answer", "The point was in the ", cellar);
    step("2. Up, until a region contains it", "Past the inn, to the ", map.parent(found));
    step("3. Down, into the first child that does", "The answer is the ", found);
    page.save("best-container");
}

/// An agent walks from the marsh into where the fort overlaps it.
void policies() {
    map_type map;
    add(map, map.root(), vc::box<vec2>{{42, 8}, {98, 62}}, "fort");
    add(map, map.root(), vc::sphere<vec2>{{33, 35}, 31}, "marsh");
    const vec2 before{18, 22};
    const vec2 after{51, 22};

    picture page(3, world);
    const auto show = [&](const char* title, vc::overlap_policy policy) {
        vc::region_tracker<vec2, std::string> tracker({.policy = policy});
        const vc::agent_handle agent = *tracker.add(before);
        tracker.update(map);
        tracker.move(agent, after);
        tracker.update(map);
        std::vector<vc::region_handle> regions;
        tracker.for_each_region(agent, regions);
        std::string caption;
        for (const vc::region_handle each : regions)
            caption += (caption.empty() ? "In the " : " and the ") + map.value(each);

        panel canvas = page.add_panel(title, caption);
        vc::draw(canvas, map);
        for (const vc::region_handle each : regions) vc::draw(canvas, map.shape(each), accent);
        canvas.arrow(before, after, soft_ink);
        vc::draw(canvas, tracker, {.agents = ink});
    };
    show("stay, the default", vc::overlap_policy::stay);
    show("first", vc::overlap_policy::first);
    show("all", vc::overlap_policy::all);
    page.save("policies");
}

/// An agent wanders along a border. Each event is a dot.
void margin() {
    map_type map;
    add(map, map.root(), vc::box<vec2>{{0, 0}, {100, 35}}, "lake");

    picture page(2, world);
    for (const double width : {0.0, 8.0}) {
        vc::region_tracker<vec2, std::string> tracker({.margin = width});
        const std::vector<vec2> way{{5, 62}, {18, 28}, {31, 40}, {44, 29}, {57, 41}, {70, 28}, {92, 62}};
        const vc::agent_handle agent = *tracker.add(way[0]);
        std::vector<vec2> events;
        for (std::size_t i = 1; i < way.size(); ++i) {
            tracker.sweep(agent, way[i]);
            for (const auto& event : tracker.update(map)) {
                events.push_back({std::lerp(way[i - 1][0], way[i][0], event.fraction),
                                  std::lerp(way[i - 1][1], way[i][1], event.fraction)});
            }
        }
        panel canvas =
            page.add_panel(width == 0 ? "With no margin" : "With a margin", std::to_string(events.size()) + " events");
        vc::draw(canvas, map);
        if (width != 0) canvas.line({0, 35 + width}, {100, 35 + width}, vc::draw_options{}.cells);
        for (std::size_t i = 1; i < way.size(); ++i) canvas.arrow(way[i - 1], way[i], soft_ink);
        for (const vec2& each : events) canvas.dot(each, accent);
    }
    page.save("region-margin");
}

/// The same deck, in its own coordinates and in the world's.
void poses() {
    map_type map;
    add(map, map.root(), vc::box<vec2>{{-50, -6}, {-8, 4}}, "pier");
    const vc::region_handle aboard = *map.add(map.root(), vc::universe{}, "aboard", {.coordinate_system = true});
    const vc::region_handle deck =
        add(map, aboard, vc::polygon<vec2>{{-28, -12}, {16, -12}, {32, 0}, {16, 12}, {-28, 12}}, "");
    add(map, deck, vc::box<vec2>{{-25, -8}, {-3, 8}}, "cabin");
    map.set_pose(aboard, {{14, 0}, vc::rotation<vec2>::from_angle(1.1)});
    vc::region_tracker<vec2, std::string> tracker;
    tracker.add({18, 0}, {.system = aboard});
    tracker.update(map);

    picture page(2, {{-50, -35}, {50, 35}});
    panel own = page.add_panel("In the ship's coordinates", "Searches and trackers work here.");
    vc::draw(own, map, {.system = aboard});
    vc::draw(own, tracker, {.system = aboard});
    panel outer = page.add_panel("In the world's, through its pose", "convert leads from one to the other.");
    outer.draw_frame();
    vc::draw(outer, map);
    vc::draw(outer, tracker, map);
    page.save("poses");
}

}  // namespace
}  // namespace pictures

int main() {
    pictures::best_container();
    pictures::policies();
    pictures::margin();
    pictures::poses();
}
