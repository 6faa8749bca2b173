// Moving, inserting and building in the towns, and moving a level's origin.
#include "bodies.hpp"
#include "rivals/r_tree.hpp"
#include "town_grids.hpp"
#include "trees.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace bench {
namespace {

/// After a change, queries at some of the entities' exact positions show whether the sides still agree.
template <class Index, class S>
std::uint64_t spot_check(Index& index, const points<S, 2>& positions, std::size_t changed) {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < changed; i += changed / 64 + 1) {
        if constexpr (std::same_as<Index, tree<S>>) {
            sum += hits_of(index, square_at(positions[i], S{0}));
        } else if constexpr (requires { typename Index::bounds_type; }) {
            for_each_touching(index, to_boost(positions[i]), [&](std::uint32_t id) { sum += tally(id); });
        } else {
            sum += hits_within(index, positions[i], S{0});
        }
    }
    return sum;
}

/// `update(index, people)` tells the index of the walkers' new positions.
template <class S, class Index, class Update>
side moving(const char* name, const crowd<S>& start, std::shared_ptr<Index> index, Update update) {
    const auto people = shared(start);
    const auto run = [=](int) {
        update(*index, *people);
        return 0;
    };
    return {name, run, [=](int frame) { people->advance(frame); },
            [=] { return spot_check(*index, people->positions, people->steps.size()); }};
}

template <class S, std::size_t OneIn>
contest move(std::size_t count) {
    crowd<S> start = towns<S>(count);
    start.steps.resize(count / OneIn);
    const auto index = shared(tree<S>{});
    std::vector<vc::entity_handle> walkers = insert_each(*index, start.positions);
    walkers.resize(start.steps.size());

    contest match{count, 1, {}};
    match.sides.push_back(moving("vicinity", start, index, [walkers](tree<S>& own, const crowd<S>& people) {
        own.move_all(walkers, std::span(people.positions).first(walkers.size()));
    }));
    match.sides[0].bytes = [index] { return index->memory_bytes(); };
    match.sides.push_back(
        moving("hash grid", start, shared(town_hash_grid(start.positions)), [](auto& grid, const crowd<S>& people) {
            std::uint32_t id = 0;
            for (const vec<S, 2>& to : std::span(people.positions).first(people.steps.size())) grid.move(id++, to);
        }));
#if VICINITY_HAS_AVX2
    // It can only rebuild, which nobody would do for a few movers.
    if constexpr (std::same_as<S, float> && OneIn == 1) {
        match.sides.push_back(moving("AVX2 grid", start, shared(town_flat_grid(start.positions)),
                                     [](auto& grid, const crowd<S>& people) { grid.rebuild(people.positions); }));
    }
#endif
    return match;
}

/// Each frame starts from a new index, so its allocations are timed. Freeing the old one is not.
template <class Index, class S, class Build>
side building(const char* name, std::shared_ptr<points<S, 2>> positions, Build build) {
    const auto index = shared(Index{});
    const auto run = [=](int) {
        build(*index);
        return 0;
    };
    side builder{name, run, [=](int) { *index = Index{}; },
                 [=] { return spot_check(*index, *positions, positions->size()); }};
    if constexpr (std::same_as<Index, tree<S>>) builder.bytes = [index] { return index->memory_bytes(); };
    return builder;
}

template <class S, bool InBulk>
contest build(std::size_t count) {
    const auto positions = shared(towns<S>(count).positions);
    contest match{count, InBulk ? 1 : count, {}};
    match.sides.push_back(building<tree<S>, S>(
        "vicinity", positions, [positions, handles = shared(std::vector<vc::entity_handle>{})](tree<S>& index) {
            const auto number_of = [&](const vec<S, 2>& p) {
                return static_cast<std::uint32_t>(&p - positions->data());
            };
            if (InBulk) index.insert_all(*positions, std::identity{}, number_of);
            if (!InBulk) *handles = insert_each(index, *positions, std::move(*handles));
        }));
#if VICINITY_HAS_BOOST
    using rival = r_tree<bg_point<S>>;
    match.sides.push_back(building<rival, S>("Boost", positions, [values = boost_values(*positions)](rival& index) {
        if (InBulk) index = rival(values);
        if (!InBulk) index.insert(values.begin(), values.end());
    }));
#endif
    return match;
}

/// The origin goes to and fro. A game without `shift_origin` would build the level anew.
contest new_origin(std::size_t count) {
    using level = vc::octree<glm::vec3, std::uint32_t>;
    const auto boxes = shared(scattered_boxes<3>(count, level_side(count)));
    const auto origin_at = [](int frame) { return glm::vec3(frame % 2 == 0 ? 1'000 : 0); };
    const auto build = [boxes](level& index, glm::vec3 origin) {
        index.clear();
        index.insert_all(
            *boxes, [=](const aabb<3>& each) { return aabb<3>{each.lower - origin, each.upper - origin}; },
            [&](const aabb<3>& each) { return static_cast<std::uint32_t>(&each - boxes->data()); });
    };
    const auto playing = [&](const char* name, auto change) {
        const auto index = shared(level{});
        build(*index, glm::vec3{0});
        const auto run = [=](int frame) {
            change(*index, frame);
            return 0;
        };
        return side{name, run, {}, [=] { return hits_of(*index, aabb<3>{glm::vec3{-1'000}, glm::vec3{50}}); }};
    };
    return {count,
            1,
            {playing("vicinity",
                     [=](level& index, int frame) { index.shift_origin(origin_at(frame) - origin_at(frame + 1)); }),
             playing("a bulk build", [=](level& index, int frame) { build(index, origin_at(frame)); })}};
}

#ifdef __GLIBC__
/// In `towns-insert` a frame mostly reuses the pages of the last. Here each side gets new ones from the system.
contest insert_on_fresh_pages(std::size_t count) {
    contest match = build<float, false>(count);
    for (side& each : match.sides) {
        each.before = [free_index = each.before](int frame) {
            free_index(frame);
            malloc_trim(0);
        };
    }
    return match;
}
#endif

}  // namespace

void enter_workloads() {
    enter_at_all_sizes("towns-move", move<float, 1>, move<double, 1>);
    enter_at_all_sizes("towns-move-few", move<float, 100>);
    enter_at_all_sizes("towns-insert", build<float, false>, build<double, false>);
#ifdef __GLIBC__
    enter("towns-insert-cold", "float", headline_size, insert_on_fresh_pages);
#endif
    enter_at_all_sizes("towns-bulk", build<float, true>, build<double, true>);
    for (const std::size_t size : {1'000U, 50'000U}) enter("new-origin", "float", size, new_origin);
}

}  // namespace bench
