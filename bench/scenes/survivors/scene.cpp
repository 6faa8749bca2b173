#include "game.hpp"
#include "hand_made.hpp"
#include "with_grid.hpp"
#include "with_tree.hpp"

bench::contest bench::survivors_scene(std::size_t horde, structure kind) {
    using namespace survivors;
    const world start = after_settling<game<hand_made>>(make_world(horde), 600);
    if (kind == structure::tree) return contest_between<game<with_tree>, game<hand_made>>(start, horde);
    return contest_between<game<with_grid>, game<hand_made>>(start, horde);
}
