// cube, square, flocks, boids and the lidar scan. A frame is a rebuild and then every point's neighbors.
#include <vicinity/neighbor_grid.hpp>

#include "contest.hpp"
#include "rivals/dense_grid.hpp"
#include "support/data.hpp"
#include "thread_pair.hpp"
#if VICINITY_HAS_NANOFLANN
#include "rivals/kd_tree.hpp"
#endif

namespace bench {
namespace {

namespace vc = vicinity;

/// Counts and sums each point's neighbors. Every side hands it a way to loop over them.
struct sum_of_indices {
    explicit sum_of_indices(std::size_t count) : sums(count) {}

    template <class ForEachNeighbor>
    void operator()(std::uint32_t i, ForEachNeighbor for_each_neighbor) {
        std::uint32_t sum = 0;
        for_each_neighbor([&](std::uint32_t j) { sum += j + 1; });
        sums[i] = sum;
    }

    [[nodiscard]] std::uint64_t digest() const {
        return std::accumulate(sums.begin(), sums.end(), std::uint64_t{0},
                               [](std::uint64_t so_far, std::uint32_t sum) { return so_far * 31 + sum; });
    }

    std::vector<std::uint32_t> sums;
};

/// Separation, alignment and cohesion. The new state goes to other arrays, so that every frame has the same hits.
template <class S>
struct steering : sum_of_indices {
    using vec3 = vec<S, 3>;

    explicit steering(const std::vector<vec3>& from)
        : sum_of_indices(from.size()),
          positions(from),
          velocities(from.size()),
          next_positions(from),
          next_velocities(from) {
        dice roll;
        for (vec3& velocity : velocities) velocity = roll.gaussian<3>(1);
    }

    template <class ForEachNeighbor>
    void operator()(std::uint32_t i, ForEachNeighbor for_each_neighbor) {
        vec3 separation{0};
        vec3 alignment{0};
        vec3 cohesion{0};
        std::uint32_t count = 0;
        for_each_neighbor([&, own = positions[i]](std::uint32_t j) {
            const vec3 offset = positions[j] - own;
            separation -= offset * (1 / (glm::dot(offset, offset) + S{0.01F}));
            alignment += velocities[j];
            cohesion += offset;
            ++count;
        });
        next_velocities[i] =
            velocities[i] + (separation + (alignment + cohesion) / static_cast<S>(std::max(count, 1U))) / S{60};
        next_positions[i] = positions[i] + next_velocities[i] / S{60};
        sums[i] = count;
    }

    std::vector<vec3> positions;
    std::vector<vec3> velocities;
    std::vector<vec3> next_positions;
    std::vector<vec3> next_velocities;
};

template <class S, int N, class Work>
struct frame_contest {
    std::shared_ptr<std::vector<vec<S, N>>> points;
    S radius;
    Work work;
    contest match{points->size(), 1, {}};

    template <class Frame>
    side& add(const char* name, Frame frame) {
        const auto own = shared(work);
        const auto run = [own, frame, input = points](int) {
            frame(*input, *own);
            return 0;
        };
        return match.sides.emplace_back(side{name, run, {}, [own] { return own->digest(); }});
    }

    template <class Executor>
    void add_vicinity(const char* name, std::shared_ptr<Executor> executor) {
        const auto grid = shared(vc::neighbor_grid<vec<S, N>>({.cell_size = radius}));
        add(name, [grid, executor, reach = radius](const auto& input, Work& each) {
            grid->rebuild(input, *executor);
            const auto visit = [&](std::uint32_t i, std::span<const std::uint32_t> neighbors) {
                each(i, [&](auto use) {
                    for (const std::uint32_t j : neighbors) use(j);
                });
            };
            grid->for_each_neighborhood(reach, visit, *executor);
        }).bytes = [grid] { return grid->memory_bytes(); };
    }

    frame_contest(std::vector<vec<S, N>> input, S reach, Work each)
        : points(shared(std::move(input))), radius(reach), work(std::move(each)) {
        add_vicinity("vicinity", shared(vc::serial_executor{}));
#if VICINITY_HAS_NANOFLANN
        add("nanoflann", [tree = std::make_shared<kd_tree<S, N>>(*points), limit = kd_tree<S, N>::limit_for(radius)](
                             const auto& all, Work& own) {
            tree->rebuild();
            for (std::uint32_t i = 0; i < all.size(); ++i) {
                own(i, [&](auto use) {
                    tree->for_each_within(all[i], limit, [&](std::uint32_t j) {
                        if (j != i) use(j);
                    });
                });
            }
        });
#endif
    }

    void add_dense_grid() {
        add("dense grid", [grid = shared(dense_grid<S, N>{})](const auto& input, Work& each) {
            grid->rebuild(input);
            grid->for_each_point(std::ref(each));
        });
    }
};

template <class S, int N>
contest uniform(std::size_t count) {
    frame_contest<S, N, sum_of_indices> frames(uniform_points<S, N>(count), 1, sum_of_indices(count));
    frames.add_dense_grid();
    if (N == 3) frames.add_vicinity("vicinity on two threads", std::make_shared<thread_pair>());
    return frames.match;
}

template <class S>
contest flock(std::size_t count) {
    return frame_contest<S, 3, sum_of_indices>(flocks<S>(count), 1, sum_of_indices(count)).match;
}

template <class S>
contest boids(std::size_t count) {
    const auto points = uniform_points<S, 3>(count);
    frame_contest<S, 3, steering<S>> frames(points, 1, steering<S>(points));
    frames.add_dense_grid();
    return frames.match;
}

/// Few points at the cube's density. The all-pairs loop reads one array per axis, so that the compiler vectorizes it.
contest few(std::size_t count) {
    frame_contest<float, 3, sum_of_indices> frames(uniform_points<float, 3>(count), 1, sum_of_indices(count));
    frames.add("all pairs", [axes = shared(std::vector<float>(3 * count))](const auto& points, sum_of_indices& work) {
        const auto size = static_cast<std::uint32_t>(points.size());
        float* const x = axes->data();
        float* const y = x + size;
        float* const z = y + size;
        for (std::uint32_t i = 0; i < size; ++i)
            std::tie(x[i], y[i], z[i]) = std::tie(points[i].x, points[i].y, points[i].z);
        for (std::uint32_t i = 0; i < size; ++i) {
            std::uint32_t sum = 0;
            for (std::uint32_t j = 0; j < size; ++j) {
                const glm::vec3 offset = glm::vec3(x[j], y[j], z[j]) - points[i];
                sum += glm::dot(offset, offset) <= 1 ? j + 1 : 0;
            }
            work.sums[i] = sum - (i + 1);
        }
    });
    return frames.match;
}

contest lidar(std::size_t count) {
    std::vector<glm::dvec3> points;
    for (const auto& [x, y, z] : support::read_lidar()) points.emplace_back(x, y, z);
    points.resize(count);
    return frame_contest<double, 3, sum_of_indices>(points, 5.005, sum_of_indices(count)).match;
}

}  // namespace

void enter_grid_workloads() {
    enter_at_all_sizes("cube", uniform<float, 3>, uniform<double, 3>);
    enter_at_all_sizes("square", uniform<float, 2>, uniform<double, 2>);
    enter_at_all_sizes("flocks", flock<float>, flock<double>);
    enter_at_all_sizes("boids", boids<float>, boids<double>);
    for (std::size_t count = 16; count <= 1024; count *= 2) enter("few", "float", count, few);
    if (support::has_data()) {
        for (const std::size_t count : {1'000U, 110'000U}) enter("lidar-grid", "double", count, lidar);
    }
}

}  // namespace bench
