// A flock in a wrapping 3D world: one rebuild and one neighborhood pass a frame.
#include <vicinity/neighbor_grid.hpp>

#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include <cstdio>
#include <random>
#include <vector>

namespace vc = vicinity;

namespace {

constexpr float sight = 4;
constexpr float world_size = 40;

struct boid {
    glm::vec3 position;
    glm::vec3 heading;
};

glm::vec3 steered(const boid& self, std::span<const vc::neighbor<glm::vec3>> neighbors, std::span<const boid> flock) {
    glm::vec3 pull{0};
    for (const auto& [index, offset, distance_squared] : neighbors) {
        const glm::vec3 cohesion = 0.05F * offset;  // The offset leads across the seam where that is shorter.
        const glm::vec3 separation = -0.5F * offset / (distance_squared + 0.01F);
        pull += flock[index].heading + cohesion + separation;
    }
    return glm::normalize(self.heading + 0.3F * pull / static_cast<float>(neighbors.size() + 1));
}

/// 0 if the boids fly every way, and 1 if all fly alike.
float order_of(std::span<const boid> flock) {
    glm::vec3 sum{0};
    for (const boid& each : flock) sum += each.heading;
    return glm::length(sum) / static_cast<float>(flock.size());
}

}  // namespace

int main() {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> spread(-1, 1);
    const auto any_vector = [&] { return glm::vec3{spread(random), spread(random), spread(random)}; };
    std::vector<boid> flock(2000);
    for (boid& each : flock) each = {any_vector() * world_size / 2.0F, glm::normalize(any_vector())};
    const float order_at_first = order_of(flock);

    const vc::box world{glm::vec3{-world_size / 2}, glm::vec3{world_size / 2}};
    vc::neighbor_grid<glm::vec3> grid{{.cell_size = sight, .wrap = world}};
    std::vector<boid> next = flock;
    for (int frame = 0; frame < 200; ++frame) {
        grid.rebuild(flock, &boid::position);
        grid.for_each_neighborhood_with_offsets(
            sight, [&](std::uint32_t i, std::span<const vc::neighbor<glm::vec3>> neighbors) {
                const glm::vec3 heading = steered(flock[i], neighbors, flock);
                next[i] = {grid.position(i) + 0.5F * heading, heading};  // The grid's position is inside the world.
            });
        flock.swap(next);
    }

    const float order = order_of(flock);
    std::printf("The order of %zu boids went from %.2f to %.2f.\n", flock.size(), order_at_first, order);
    return order > 5 * order_at_first ? 0 : 1;
}
