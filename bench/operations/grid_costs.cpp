// The neighbor grid on input that does not suit it. Each rival is the grid itself, on the nearest input that does.
#include <vicinity/neighbor_grid.hpp>

#include "contest.hpp"
#include "worlds.hpp"

namespace bench {
namespace {

namespace vc = vicinity;
using grid = vc::neighbor_grid<glm::vec3>;
using cloud = std::vector<glm::vec3>;

std::uint64_t sum_of_pairs(grid& index, const cloud& points, const vc::search_radius<float>& radius) {
    std::uint64_t sum = 0;
    index.rebuild(points);
    index.for_each_pair(radius, [&](std::uint32_t i, std::uint32_t j) { sum += tally(i ^ j); });
    return sum;
}

std::uint64_t pairs_frame(grid& index, const cloud& points) {
    return sum_of_pairs(index, points, 1.0F);
}

std::uint64_t neighbors_frame(grid& index, const cloud& points) {
    std::uint64_t sum = 0;
    index.rebuild(points);
    index.for_each_neighborhood(1.0F, [&](std::uint32_t /*i*/, std::span<const std::uint32_t> neighbors) {
        for (const std::uint32_t j : neighbors) sum += tally(j);
    });
    return sum;
}

std::uint64_t nearest_frame(grid& index, const cloud& points) {
    std::uint64_t sum = 0;
    for (const glm::vec3& from : std::span(points).first(1'000)) {
        index.nearest(from + 0.1F, 8, [&](std::uint32_t j, float /*distance*/) { sum += tally(j); });
    }
    return sum;
}

/// The points are about 0.52 apart, so a cell of 1 fits them and a radius of 1.
contest poor_cell(std::size_t count, float cell_size, std::uint64_t (*frame)(grid&, const cloud&)) {
    const auto points = shared(uniform_points<float, 3>(count));
    const auto with_cell = [&](const char* name, float size) {
        const auto index = shared(grid({.cell_size = size}));
        index->rebuild(*points);
        return side{name, [=](int) { return frame(*index, *points); }};
    };
    return {count, 1, {with_cell("vicinity", cell_size), with_cell("a cell that fits", 1)}};
}

/// One point in 100 has a radius that triples the pairs. In step with those, the ratio would be a third.
contest few_giants(std::size_t count) {
    const auto points = shared(uniform_points<float, 3>(count));
    const auto with_giants = [&](const char* name, float giant_radius) {
        std::vector<float> radii(count, 1);
        for (std::size_t i = 0; i < count; i += 100) radii[i] = giant_radius;
        return side{
            .name = name,
            .run = [points, radii, index = shared(grid{})](int) { return sum_of_pairs(*index, *points, radii); },
            .is_compared = false};
    };
    return {count, 1, {with_giants("vicinity", 5), with_giants("no giants", 1)}};
}

/// A large crowd in which a different hundredth takes a step of half a cell on each frame.
struct restless_crowd {
    explicit restless_crowd(std::size_t count) : points(uniform_points<float, 3>(count)) { index.rebuild(points); }

    void step(bool rebuilds) {
        for (std::size_t left = points.size() / 100; left != 0; --left) {
            const std::size_t i = roll.below(points.size());
            points[i] += snapped<float, 3>(roll.in_cube<3>(0.6), 1024);
            if (!rebuilds) index.move(i, points[i]);
        }
        if (rebuilds) index.rebuild(points);
    }

    std::uint64_t ask_widely() {
        std::uint64_t sum = 0;
        for (int left = 100; left != 0; --left) {
            index.query(vc::sphere{points[roll.below(points.size())], 5.0F}, [&](std::uint32_t j) { sum += tally(j); });
        }
        return sum;
    }

    cloud points;
    grid index;
    dice roll{7};
};

/// With `times_steps` false, only the queries are timed.
contest single_moves(std::size_t count, bool times_steps) {
    const auto playing = [&](const char* name, bool rebuilds) {
        const auto people = shared(restless_crowd(count));
        const auto step_if = [=](bool wanted) { wanted ? people->step(rebuilds) : void(); };
        const auto run = [=](int) {
            step_if(times_steps);
            return people->ask_widely();
        };
        return side{name, run, [=](int) { step_if(!times_steps); }};
    };
    return {count, times_steps ? 1U : 100U, {playing("vicinity", false), playing("rebuilt each frame", true)}};
}

}  // namespace

void enter_workloads() {
    // Each also has a size of 1,000, which is small enough to check in an unoptimized build.
    const auto enter_at = [](const char* workload, std::size_t size, contest (*set_up)(std::size_t)) {
        for (const std::size_t each : {std::size_t{1'000}, size}) enter(workload, "float", each, set_up);
    };
    enter_at("tiny-cell-neighbors", 30'000, [](std::size_t n) { return poor_cell(n, 0.03F, neighbors_frame); });
    enter_at("tiny-cell-pairs", 30'000, [](std::size_t n) { return poor_cell(n, 0.03F, pairs_frame); });
    enter_at("huge-cell-pairs", 30'000, [](std::size_t n) { return poor_cell(n, 100, pairs_frame); });
    enter_at("sparse-nearest", headline_size, [](std::size_t n) { return poor_cell(n, 0.065F, nearest_frame); });
    enter_at("few-giants", headline_size, few_giants);
    enter_at("queries-after-moves", 1'000'000, [](std::size_t n) { return single_moves(n, false); });
    enter_at("single-moves", 1'000'000, [](std::size_t n) { return single_moves(n, true); });
}

}  // namespace bench
