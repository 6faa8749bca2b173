// GCC 12 can stop with an internal error where a class member's initializer is the first to use an aggregate's
// defaults. So each case here has a point type of its own, which nothing has used before.
#include <vicinity/debug_draw.hpp>
#include <vicinity/vicinity.hpp>

#include "support/catch.hpp"

namespace {

template <int Case>
struct unused_point {
    float x, y;
};

/// Takes braces through a constructor, as the library's classes take their options.
template <class Aggregate>
struct holder_of {
    explicit holder_of(const Aggregate& given) : held(given) {}
    Aggregate held;
};

struct game_with_members {
    vc::quadtree<unused_point<0>, int> tree{{.max_objects = 9}};
    vc::interest_manager<unused_point<1>, int> world{{.max_depth = 7}};
    vc::neighbor_grid<unused_point<2>> grid{{.cell_size = 3}};
    vc::contact_tracker<unused_point<3>, int> contacts{{.radius = 2}};
    vc::region_tree<unused_point<4>, int> map{{.memory = nullptr}};
    vc::region_tracker<unused_point<5>, int> tracker{{.margin = 1}};
    vc::svg_writer<unused_point<6>> picture{{.size = 64}};

    holder_of<vc::box<unused_point<7>>> box{{.upper = {1, 1}}};
    holder_of<vc::sphere<unused_point<8>>> sphere{{.radius = 1}};
    holder_of<vc::capsule<unused_point<9>>> capsule{{.radius = 1}};
    holder_of<vc::oriented_box<unused_point<10>>> plank{{.half_size = {1, 1}}};
    holder_of<vc::ellipsoid<unused_point<11>>> ellipsoid{{.center = {1, 1}}};
    holder_of<vc::ray<unused_point<12>>> ray{{.max_distance = 1}};
    holder_of<vc::swept_sphere<unused_point<13>>> ball{{.radius = 1}};
    holder_of<vc::triangle<unused_point<14>>> sail{{.b = {1, 1}}};
    holder_of<vc::cone<unused_point<15>>> sight{{.range = 1}};
    holder_of<vc::swept<vc::sphere<unused_point<16>>>> step{{.shape = {.radius = 1}}};
    holder_of<vc::perceiver_options<float>> eye{{.radius = 1}};
    holder_of<vc::region_options> region{{.priority = 1}};
    holder_of<vc::draw_options> colors{{.names = false}};
};

}  // namespace

TEST_CASE("Options and shapes keep their defaults in the initializer of a class member") {
    const game_with_members game;
    CHECK(game.tree.options().max_objects == 9);
    CHECK(game.tree.options().bounds.upper.x == 500'000);
    CHECK(game.world.options().bounds.lower.y == -500'000);
    CHECK(game.box.held.lower.x == 0);
    CHECK(game.ellipsoid.held.radii.y == 1);
    CHECK(game.plank.held.validate().error() == vc::errc::ok);
}
