// Good code that resembles the mistakes in mistakes.cpp. It must compile, and put each thing where it was meant.
#include <vicinity/quadtree.hpp>

#include <glm/glm.hpp>

namespace vc = vicinity;
using glm::vec2;

namespace {

struct sprite {
    float x, y, width, height;
};

struct creature {
    float x, y, health, w;
};

struct grounded {
    float x, y, z;
    operator vec2() const { return {x, z}; }
};

struct layered : vec2 {
    float z;
};

}  // namespace

template <>
struct vicinity::point_traits<sprite> {
    using scalar_type = float;
    static constexpr std::size_t dimensions = 2;
    static float get(const sprite& point, std::size_t axis) { return axis == 0 ? point.x : point.y; }
    static sprite make(float x, float y) { return {x, y, 0, 0}; }
};

int main() {
    const glm::vec3 high{1, 2, 3};
    const float coordinates[] = {1, 2};
    vc::quadtree<vec2, int> tree;
    tree.insert({1, 2}, 0);
    tree.insert(vec2(high), 0);
    tree.insert(vc::on_ground<vec2>(high, vc::axis::z), 0);
    tree.insert(glm::dvec2{1, 2}, 0);
    tree.insert(layered{{1, 2}, 3}, 0);
    tree.insert(grounded{1, 3, 2}, 0);
    tree.insert(coordinates, 0);
    for (const auto entry : tree) {
        if (entry.position() != vec2{1, 2}) return 1;
    }
    if (tree.size() != 7 || tree.position(*tree.insert({}, 0)) != vec2{0, 0}) return 2;

    vc::quadtree<creature, int> creatures;
    if (creatures.position(*creatures.insert({.x = 1, .y = 2, .health = 3, .w = 4}, 0)).y != 2) return 3;
    if (!vc::sphere{sprite{1, 2, 3, 4}, 0}.contains({1, 2, 5, 6})) return 4;
    return vc::sphere{high, 0}.contains(glm::vec4{high, 1}) ? 0 : 5;
}
