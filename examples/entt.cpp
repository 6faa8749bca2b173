// A crowd that lives in an EnTT registry. The grid names each body by its place in the range that `rebuild` walked, so
// the game needs the way back from that place to an entity.
#include <vicinity/neighbor_grid.hpp>

#include <entt/entity/registry.hpp>

#include <cstdio>
#include <vector>

namespace vc = vicinity;

namespace {

using vec2 = std::array<float, 2>;

struct position {
    vec2 at;
};
struct solid {
    float radius;
};
struct touching {
    int count = 0;
};

/// One storage, read where it lies. EnTT walks a storage from its last element to its first, so `storage[i]` is not the
/// entity that `rebuild` saw at `i`. The view's iterator goes the same way as the walk.
entt::entity nearest_to(entt::registry& registry, const vec2& place) {
    vc::neighbor_grid<vec2> grid({.cell_size = 2});
    grid.rebuild(registry.storage<position>(), &position::at);
    entt::entity found = entt::null;
    grid.nearest(place, 1, [&](std::uint32_t i, float /*distance*/) { found = registry.view<position>().begin()[i]; });
    return found;
}

/// A view of several components cannot be indexed, so note its entities as it gives them.
void count_touches(entt::registry& registry) {
    const auto view = registry.view<const position, const solid>();
    const std::vector<entt::entity> entities(view.begin(), view.end());
    vc::neighbor_grid<vec2> grid({.cell_size = 2});
    grid.rebuild(view, [&](entt::entity each) {
        return vc::sphere{view.get<const position>(each).at, view.get<const solid>(each).radius};
    });
    grid.for_each_overlapping_pair([&](std::uint32_t i, std::uint32_t j) {
        ++registry.get<touching>(entities[i]).count;
        ++registry.get<touching>(entities[j]).count;
    });
}

}  // namespace

int main() {
    entt::registry registry;
    const auto spawn = [&](float x, float radius) {
        const entt::entity made = registry.create();
        registry.emplace<position>(made, vec2{x, 0});
        registry.emplace<touching>(made);
        if (radius > 0) registry.emplace<solid>(made, radius);
        return made;
    };
    const entt::entity knight = spawn(0, 1);
    const entt::entity horse = spawn(1.5F, 1);
    const entt::entity ghost = spawn(0.5F, 0);
    const entt::entity hermit = spawn(50, 1);

    count_touches(registry);
    const auto touches = [&](entt::entity each) { return registry.get<touching>(each).count; };
    std::printf("The knight touches %d, and the hermit %d.\n", touches(knight), touches(hermit));
    const bool counts_are_right = touches(knight) == 1 && touches(horse) == 1 && touches(ghost) + touches(hermit) == 0;
    return counts_are_right && nearest_to(registry, {49, 0}) == hermit ? 0 : 1;
}
