#include "game.hpp"
#include "hand_made.hpp"
#include "with_grid.hpp"
#include "with_tree.hpp"

bench::contest bench::battle_scene(std::size_t units, structure kind) {
    using namespace battle;
    if (kind == structure::tree) return contest_between<game<with_tree>, game<hand_made>>(make_world(units), units);
    return contest_between<game<with_grid>, game<hand_made>>(make_world(units), units);
}
