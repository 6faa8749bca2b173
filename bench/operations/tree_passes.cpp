// The tree's whole-set passes, against a loop of its single searches in leaf order.
#include "trees.hpp"

namespace bench {
namespace {

std::shared_ptr<tree<float>> evenly_spread(std::size_t count, double side_length) {
    const auto index = shared(tree<float>{});
    dice roll;
    for (std::uint32_t i = 0; i < count; ++i) index->insert(glm::vec2(roll.in_cube<2>(side_length)), i);
    return index;
}

contest eight_nearest(std::size_t count) {
    constexpr std::size_t k = 8;
    const auto index = evenly_spread(count, std::sqrt(static_cast<double>(count)));
    const auto in_a_pass = [=](int) {
        std::uint64_t sum = 0;
        index->for_each_nearest(k, vc::unlimited<float>, [&](auto /*own*/, auto nearest) {
            for (const auto& each : nearest) sum += tally(each.value());
        });
        return sum;
    };
    const auto one_by_one = [=](int) {
        std::uint64_t sum = 0;
        index->for_each_leaf(square_at<float>({0, 0}, 1e5), [&](const auto& leaf) {
            for (const auto own : leaf) {
                index->nearest(own.position(), k + 1,
                               [&](auto each, float /*distance*/) { sum += tally(each.value()); });
                sum -= tally(own.value());
            }
        });
        return sum;
    };
    return {count, 1, {{"vicinity", in_a_pass}, {"a loop of nearest", one_by_one}}};
}

/// In a world 1 unit wide, the default options leave all points in four leaves. Each point has about four neighbors.
contest narrow_world(std::size_t count) {
    const auto pairs_in = [count](const char* name, float side_length) {
        const float radius = side_length * std::sqrt(1.27F / static_cast<float>(count));
        return side{name, [=, index = evenly_spread(count, side_length)](int) {
                        std::uint64_t sum = 0;
                        index->for_each_pair(radius,
                                             [&](auto a, auto b) { sum += tally(a.value()) * tally(b.value()); });
                        return sum;
                    }};
    };
    return {count, 1, {pairs_in("vicinity", 1), pairs_in("the same, 1,024 times as wide", 1'024)}};
}

/// One entity in four is a shot, and a shot hits about one target.
contest shots_in_camps(std::size_t count) {
    constexpr vicinity::layer_mask shots = 1;
    constexpr vicinity::layer_mask targets = 2;
    const auto index = shared(tree<float>{});
    const auto places = shared(std::vector<glm::vec2>{});
    dice roll;
    glm::dvec2 camp{};
    for (std::uint32_t i = 0; i < count; ++i) {
        if (i % 100 == 0) camp = roll.in_cube<2>(20'000);
        const glm::vec2 place(camp + roll.in_cube<2>(8));
        if (i % 4 == 0) {
            index->insert(places->emplace_back(place), i, {.layers = shots});
        } else {
            index->insert(vicinity::sphere{place, 0.5F}, i, {.layers = targets});
        }
    }
    const auto in_a_pass = [=](int) {
        std::uint64_t sum = 0;
        index->for_each_overlapping_pair([&](auto /*shot*/, auto target) { sum += tally(target.value()); },
                                         {.first = shots, .second = targets});
        return sum;
    };
    const auto one_by_one = [=](int) {
        std::uint64_t sum = 0;
        for (const glm::vec2 place : *places)
            index->query(vicinity::sphere{place, 0.0F}, [&](auto target) { sum += tally(target.value()); },
                         {.layers = targets});
        return sum;
    };
    return {count, 1, {{"vicinity", in_a_pass}, {"a loop of queries", one_by_one}}};
}

}  // namespace

void enter_workloads() {
    enter_at_all_sizes("eight-nearest", eight_nearest);
    enter_at_all_sizes("narrow-world", narrow_world);
    enter_at_all_sizes("shots-in-camps", shots_in_camps);
}

}  // namespace bench
