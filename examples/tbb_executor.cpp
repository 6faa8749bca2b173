// A job system plugs in as one callable, and the result is the same to the bit as on one thread.
#include <vicinity/neighbor_grid.hpp>

#include <tbb/parallel_for.h>
#include <glm/vec3.hpp>

#include <cstdio>
#include <random>
#include <vector>

namespace vc = vicinity;

namespace {

struct tbb_executor {
    void operator()(std::size_t task_count, vc::task_ref task) const {
        tbb::parallel_for(std::size_t{0}, task_count, task);
    }
};

/// How hard each particle is pushed by those within one unit.
std::vector<glm::vec3> repulsion(const std::vector<glm::vec3>& particles, vc::executor auto execute) {
    vc::neighbor_grid<glm::vec3> grid{{.cell_size = 1}};
    grid.rebuild(particles, execute);
    std::vector<glm::vec3> forces(particles.size(), glm::vec3{0});
    // Visits that run at the same time never share a point, so these sums need no lock.
    const auto push_apart = [&](std::uint32_t i, std::uint32_t j, glm::vec3 offset, float distance_squared) {
        forces[i] -= offset * (1 - distance_squared);
        forces[j] += offset * (1 - distance_squared);
    };
    grid.for_each_pair(1.0F, push_apart, execute);
    return forces;
}

}  // namespace

int main() {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> spread(0, 30);
    std::vector<glm::vec3> particles(100'000);
    for (glm::vec3& each : particles) each = {spread(random), spread(random), spread(random)};

    const bool is_same = repulsion(particles, tbb_executor{}) == repulsion(particles, vc::serial_executor{});
    std::printf("The forces on %zu particles are %s on oneTBB and on one thread.\n", particles.size(),
                is_same ? "the same" : "different");
    return is_same ? 0 : 1;
}
