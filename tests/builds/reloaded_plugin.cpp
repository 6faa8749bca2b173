// Compiled twice: as a plugin, and as a host that owns all six structures, and that loads the plugin, lets it change
// them, and unloads it, again and again. Nothing that the plugin leaves in them may lead back into it.
#include <vicinity/snapshot.hpp>
#include <vicinity/vicinity.hpp>

#include <string>
#include <vector>

namespace vc = vicinity;

using point = std::array<float, 2>;
using tree_entry = vc::tree_entry<point, int>;

/// A shape of the game's own, which an engine reaches through a table of functions.
struct disc : vc::sphere<point> {};

struct game {
    vc::neighbor_grid<point> grid;
    vc::quadtree<point, int> tree;
    vc::contact_tracker<point, int> contacts{{.radius = 1}};
    vc::interest_manager<point, int> world;
    vc::region_tree<point, int, vc::any_shape<point, disc>> map;
    vc::region_tracker<point, int> tracker;
    vc::agent_handle hero = *tracker.add({0, 0});

    // The host's own functions
    bool (*may_touch)(tree_entry, const tree_entry&) = nullptr;
    bool (*may_see)(const vc::perceiver_info<int>&, tree_entry) = nullptr;
};

extern "C" __attribute__((visibility("default"))) void build_level(game& host, int level);

#ifdef VICINITY_IS_PLUGIN

/// Each level takes the same calls, so the stamps would be the same too if a reload could repeat them.
void build_level(game& host, int level) {
    host.tree = {};
    host.tree.insert({0, 0}, 1);
    host.tree.insert(vc::sphere<point>{{level == 2 ? 100.0F : 1.0F, 0}, 0.5F}, 2);
    host.contacts.set_rule(host.may_touch);

    host.map = {};
    const vc::region_handle land =
        *host.map.add(host.map.root(), vc::polygon<point>{{-9, -9}, {30, -9}, {-9, 30}}, level);
    host.map.translate(*host.map.add(land, disc{{{4, 0}, 1}}, 10 + level), {1, 0});
    host.tracker.move(host.hero, {0, 0});
    host.tracker.sweep(host.hero, {9, 0});

    host.grid.rebuild(std::vector<point>{{0, 0}, {1, 0}, {50, 0}});
    host.grid.move(2, {0, 1});
    host.grid.cache_pairs(1.0F);

    host.world.clear();
    host.world.set_rule(host.may_see);
    host.world.add_perceiver(*host.world.insert({0, 0}, 1), {.radius = 5});
    for (const int value : {2, 3}) host.world.insert({1, 0}, value);

    if (level != 4) return;
    const auto all = std::tie(host.grid, host.tree, host.contacts, host.world, host.tracker);
    std::vector<std::byte> bytes;
    vc::save(all, bytes);
    vc::load(all, bytes).value();
}

#else

#include <dlfcn.h>

namespace {

bool run_plugin(const char* path, game& host, int level) {
    void* const plugin = dlopen(path, RTLD_NOW);
    if (plugin == nullptr) return false;
    reinterpret_cast<decltype(&build_level)>(dlsym(plugin, "build_level"))(host, level);
    return dlclose(plugin) == 0 && dlopen(path, RTLD_NOW | RTLD_NOLOAD) == nullptr;
}

std::string sign_of(vc::transition kind) {
    return kind == vc::transition::enter ? "+" : "-";
}

std::string play_frame(game& host) {
    std::string log = "contacts ";
    for (const auto& each : host.contacts.update(host.tree)) log += sign_of(each.kind);
    log += " regions ";
    for (const auto& each : host.tracker.update(host.map)) log += sign_of(each.kind) + std::to_string(each.value);
    log += " seen ";
    for (const auto& each : host.world.update())
        log += each.kind == vc::transition::enter ? std::to_string(each.value) : "";
    int pairs = 0;
    host.grid.for_each_pair(1.0F, [&](std::uint32_t /*i*/, std::uint32_t /*j*/) { ++pairs; });
    return log + " pairs " + std::to_string(pairs);
}

}  // namespace

int main(int argument_count, char** arguments) {
    if (argument_count != 2) return EXIT_FAILURE;
    game host;
    host.may_touch = [](tree_entry first, const tree_entry& second) { return first.value() != second.value(); };
    host.may_see = [](const vc::perceiver_info<int>& /*eye*/, tree_entry seen) { return seen.value() == 3; };
    int level = 0;
    for (const char* const wanted :
         {"contacts + regions +1+11-11 seen 3 pairs 2", "contacts - regions -1+2+12-12 seen 3 pairs 2",
          "contacts + regions -2+3+13-13 seen 3 pairs 2", "contacts  regions -3+4+14-14 seen 3 pairs 2"}) {
        if (!run_plugin(arguments[1], host, ++level)) {
            std::puts("The plugin could not be loaded, or stayed loaded.");
            return EXIT_FAILURE;
        }
        game copy = host;
        for (game* const each : {&copy, &host}) {
            const std::string found = play_frame(*each);
            if (found == wanted) continue;
            std::printf("Level %d gave \"%s\", and not \"%s\".\n", level, found.c_str(), wanted);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}

#endif
