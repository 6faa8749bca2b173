// The picture of interest-manager.md: what a perceiver sees in each mode, and its chunks.
#include "picture.hpp"

namespace pictures {
namespace {

void chunks() {
    const vc::box<vec2> land{{0, 0}, {128, 128}};
    vc::interest_manager<vec2, int> world({.bounds = land, .max_objects = 6});
    // A town in the southwest, and farms all over.
    for (int i = 0; i < 110; ++i) {
        const vec2 spread{(i * 37 % 101) / 101.0, (i * i * 29 % 103) / 103.0};
        world.insert(
            i % 5 < 2 ? vec2{4 + 120 * spread[0], 4 + 120 * spread[1]} : vec2{18 + 44 * spread[0], 18 + 44 * spread[1]},
            i);
    }
    const vc::perceiver_handle eye = *world.add_perceiver(*world.insert({58, 56}, 0), {.radius = 20});

    picture page(2, land, 300);
    for (const vc::interest_mode mode : {vc::interest_mode::exact, vc::interest_mode::chunks}) {
        world.set_options(eye, {.mode = mode});
        world.update();
        const bool is_exact = mode == vc::interest_mode::exact;
        panel canvas = page.add_panel(is_exact ? "exact" : "chunks",
                                      "It sees " + std::to_string(world.visible_count(eye)) +
                                          (is_exact ? ": those in range" : ": all in the chunks it touches"));
        vc::draw(canvas, world);
    }
    page.save("perceiver-chunks");
}

}  // namespace
}  // namespace pictures

int main() {
    pictures::chunks();
}
