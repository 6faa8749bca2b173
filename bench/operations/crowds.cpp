// A crowd that all moves, at the densities that games have. A frame is a rebuild, and then all pairs or each point's
// nearest. The tree moves its points instead.
#include <vicinity/neighbor_grid.hpp>
#include <vicinity/quadtree.hpp>

#include "contest.hpp"
#include "rivals/dense_grid.hpp"
#include "rivals/kd_tree.hpp"

namespace bench {
namespace {

namespace vc = vicinity;

/// Evenly spread, with so many neighbors within 1. Frames take turns between two sets, so that every point moves.
template <int N>
struct crowd {
    using points = std::vector<vec<float, N>>;

    crowd(std::size_t count, double neighbors) {
        const double ball = N == 2 ? std::numbers::pi : 4 * std::numbers::pi / 3;
        const double side_length = std::pow(static_cast<double>(count) * ball / neighbors, 1.0 / N);
        dice roll;
        for (std::size_t i = 0; i < count; ++i) {
            places[0].push_back(snapped<float, N>(roll.in_cube<N>(side_length), 1024));
            places[1].push_back(places[0].back() + snapped<float, N>(roll.in_cube<N>(0.2), 1024));
        }
    }

    /// Folds each `size` points into a square of the same density, and puts those far apart.
    void scatter_in_clumps(std::size_t size, double neighbors) {
        const auto side_length =
            static_cast<float>(std::sqrt(static_cast<double>(size) * std::numbers::pi / neighbors));
        dice roll;
        vec<float, N> corner{};
        for (std::size_t i = 0; i < places[0].size(); ++i) {
            if (i % size == 0) corner = snapped<float, N>(roll.in_cube<N>(8'000), 1024);
            const vec<float, N> folded = snapped<float, N>(glm::mod(places[0][i], side_length), 1024);
            places[1][i] += corner + folded - places[0][i];
            places[0][i] = corner + folded;
        }
    }

    [[nodiscard]] const points& at(int frame) const { return places[static_cast<std::size_t>(frame % 2)]; }

    std::array<points, 2> places;
};

template <int N>
struct moving_tree {
    explicit moving_tree(const std::vector<vec<float, N>>& points) {
        for (std::uint32_t i = 0; i < points.size(); ++i) handles.push_back(*tree.insert(points[i], i));
    }

    vc::spatial_tree<vec<float, N>, std::uint32_t> tree;
    std::vector<vc::entity_handle> handles;
};

template <int N>
contest pairs(std::size_t count, double neighbors) {
    const auto people = shared(crowd<N>(count, neighbors));
    const auto in_grid = [people, grid = shared(vc::neighbor_grid<vec<float, N>>{})](int frame) {
        std::uint64_t sum = 0;
        grid->rebuild(people->at(frame));
        grid->for_each_pair(1, [&](std::uint32_t i, std::uint32_t j) { sum += tally(i ^ j); });
        return sum;
    };
    const auto in_tree = [people, own = shared(moving_tree<N>(people->at(0)))](int frame) {
        std::uint64_t sum = 0;
        own->tree.move_all(own->handles, people->at(frame));
        own->tree.for_each_pair(1, [&](auto a, auto b) { sum += tally(a.value() ^ b.value()); });
        return sum;
    };
    const auto by_hand = [people, grid = shared(dense_grid<float, N>{})](int frame) {
        std::uint64_t sum = 0;
        grid->rebuild(people->at(frame));
        grid->for_each_pair([&](std::uint32_t i, std::uint32_t j) { sum += tally(i ^ j); });
        return sum;
    };
    return {count, 1, {{"vicinity", in_grid}, {"Vicinity's tree", in_tree}, {"scalar grid", by_hand}}};
}

/// Ties may be broken either way, so the sides compare the distance to each point's kth.
template <std::size_t K, bool IsInClumps = false>
contest nearest(std::size_t count) {
    const auto people = shared(crowd<2>(count, 4));
    if (IsInClumps) people->scatter_in_clumps(25, 4);
    const auto bits_of = [](float distance) { return std::uint64_t{std::bit_cast<std::uint32_t>(distance)}; };
    const auto in_grid = [=, grid = shared(vc::neighbor_grid<glm::vec2>{})](int frame) {
        const std::vector<glm::vec2>& all = people->at(frame);
        std::uint64_t sum = 0;
        grid->rebuild(all);
        grid->for_each_nearest(K, vc::unlimited<float>, [&](std::uint32_t i, std::span<const std::uint32_t> found) {
            sum += bits_of(glm::distance(all[i], all[found.back()]));
        });
        return sum;
    };
    const auto in_tree = [=, own = shared(moving_tree<2>(people->at(0)))](int frame) {
        const std::vector<glm::vec2>& all = people->at(frame);
        std::uint64_t sum = 0;
        own->tree.move_all(own->handles, all);
        own->tree.for_each_nearest(K, vc::unlimited<float>, [&](auto from, auto found) {
            sum += bits_of(glm::distance(all[from.value()], all[found[K - 1].value()]));
        });
        return sum;
    };
    contest match{count, 1, {{"vicinity", in_grid}, {"Vicinity's tree", in_tree}}};
#if VICINITY_HAS_NANOFLANN
    match.sides.push_back({"nanoflann", [=, tree = std::make_shared<kd_tree<float, 2>>(people->at(0), 10)](int frame) {
                               std::uint64_t sum = 0;
                               tree->rebuild(people->at(frame));
                               tree->for_each_point([&](std::uint32_t /*i*/, glm::vec2 from) {
                                   sum += bits_of(tree->template distance_to_kth_nearest<K + 1>(from));
                               });
                               return sum;
                           }});
#endif
    return match;
}

}  // namespace

void enter_workloads() {
    for (const std::size_t size : {1'000U, 5'000U, 100'000U}) {
        for (const int neighbors : {1, 4, 10, 30}) {
            const std::string name = "crowd-pairs-" + std::to_string(neighbors);
            enter(name + "-2d", "float", size, [=](std::size_t count) { return pairs<2>(count, neighbors); });
            enter(name + "-3d", "float", size, [=](std::size_t count) { return pairs<3>(count, neighbors); });
        }
        enter("crowd-nearest-1", "float", size, nearest<1>);
        enter("crowd-nearest-8", "float", size, nearest<8>);
        enter("clumps-nearest-8", "float", size, nearest<8, true>);
    }
}

}  // namespace bench
