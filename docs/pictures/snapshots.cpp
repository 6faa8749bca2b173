// The picture of snapshots.md: a saved tracker meets the next version of the game's map.
#include <vicinity/snapshot.hpp>

#include "picture.hpp"

namespace pictures {
namespace {

using map_type = vc::region_tree<vec2, std::string>;

map_type build_map(bool has_market) {
    map_type map;
    if (has_market) map.add(map.root(), vc::box<vec2>{{4, 12}, {36, 58}}, "market", {.name = "market"});
    map.add(map.root(), vc::sphere<vec2>{{68, 35}, has_market ? 28.0 : 22.0}, "camp", {.name = "camp"});
    return map;
}

void saved_game() {
    picture page(2, {{0, 0}, {100, 70}}, 300);
    const auto show = [&](const char* title, const std::string& caption, const map_type& map, const auto& tracker) {
        panel canvas = page.add_panel(title, caption);
        canvas.draw_frame();
        vc::draw(canvas, map);
        vc::draw(canvas, tracker);
    };
    const map_type old_map = build_map(false);
    vc::region_tracker<vec2, std::string> tracker;
    const vc::agent_handle hero = *tracker.add({68, 24});
    tracker.update(old_map);
    show("Saved", "The hero is in the " + old_map.value(tracker.region(hero)), old_map, tracker);

    std::vector<std::byte> bytes;
    vc::save(tracker, bytes);
    vc::region_tracker<vec2, std::string> loaded;
    vc::load(loaded, bytes).value();
    const map_type new_map = build_map(true);
    const std::string events = std::to_string(loaded.update(new_map).size());
    show("Loaded by the game's next version",
         "Still in the " + new_map.value(loaded.region(hero)) + ", with " + events + " events", new_map, loaded);
    page.save("saved-game");
}

}  // namespace
}  // namespace pictures

int main() {
    pictures::saved_game();
}
