// towns: queries, moves and building; and the lidar scan through the octree.
#include <vicinity/octree.hpp>
#include <vicinity/quadtree.hpp>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "contest.hpp"
#include "rivals/hash_grid.hpp"
#include "support/data.hpp"
#if VICINITY_HAS_NANOFLANN
#include "rivals/kd_tree.hpp"
#endif
#if VICINITY_HAS_BOOST
#include "rivals/r_tree.hpp"
#endif

namespace bench {
namespace {

namespace vc = vicinity;

constexpr std::size_t queries_a_frame = 5'000;

template <class S, int N>
using points = std::vector<vec<S, N>>;
template <class S, int N = 2>
using tree = vc::spatial_tree<vec<S, N>, std::uint32_t>;

template <class Tree, class Key>
std::vector<vc::entity_handle> insert_each(Tree& into, const std::vector<Key>& keys,
                                           std::vector<vc::entity_handle> handles = {}) {
    handles.resize(keys.size());
    for (std::uint32_t i = 0; i < keys.size(); ++i) handles[i] = *into.insert(keys[i], i);
    return handles;
}

template <class Tree, class Shape>
std::uint64_t hits_of(const Tree& index, const Shape& shape) {
    std::uint64_t sum = 0;
    index.query(shape, [&](auto entry) { sum += tally(entry.value()); });
    return sum;
}

/// Each frame asks about the next few thousand entities.
template <class Centers, class Query>
side asking(const char* name, std::shared_ptr<Centers> centers, Query query) {
    return {name, [=](int frame) {
                std::uint64_t sum = 0;
                std::size_t i = static_cast<std::size_t>(frame) * queries_a_frame % centers->size();
                for (std::size_t left = queries_a_frame; left != 0; --left, i = i + 1 == centers->size() ? 0 : i + 1) {
                    sum += query((*centers)[i]);
                }
                return sum;
            }};
}

template <class S, int N, class Key, class Query>
contest asking_vicinity(std::shared_ptr<points<S, N>> centers, const std::vector<Key>& keys, Query query) {
    const auto index = shared(tree<S, N>{});
    insert_each(*index, keys);
    side ours = asking("vicinity", centers, [index, query](const vec<S, N>& center) { return query(*index, center); });
    ours.bytes = [index] { return index->memory_bytes(); };
    return {centers->size(), queries_a_frame, {ours}};
}

template <class S, int N>
contest radius_queries(std::shared_ptr<points<S, N>> centers, S radius) {
    contest match = asking_vicinity(centers, *centers, [radius](const auto& index, const auto& center) {
        return hits_of(index, vc::sphere{center, radius});
    });
#if VICINITY_HAS_NANOFLANN
    match.sides.push_back(asking("nanoflann", centers,
                                 [index = std::make_shared<kd_tree<S, N>>(*centers),
                                  limit = kd_tree<S, N>::limit_for(radius)](const auto& center) {
                                     std::uint64_t sum = 0;
                                     index->for_each_within(center, limit, [&](std::uint32_t id) { sum += tally(id); });
                                     return sum;
                                 }));
#endif
    return match;
}

template <class S>
std::uint64_t hits_of(const hash_grid<S>& grid, const vc::sphere<vec<S, 2>>& ball) {
    std::uint64_t sum = 0;
    grid.for_each_within(ball.center, ball.radius, [&](std::uint32_t id) { sum += tally(id); });
    return sum;
}

template <class S>
contest radius(std::size_t count) {
    const auto centers = shared(towns<S>(count).positions);
    contest match = radius_queries<S, 2>(centers, 100);
    match.sides.push_back(asking("hash grid", centers, [grid = shared(hash_grid<S>(*centers))](const auto& center) {
        return hits_of(*grid, vc::sphere{center, 100});
    }));
    return match;
}

contest lidar(std::size_t count) {
    const auto centers = shared(points<double, 3>{});
    for (const auto& [x, y, z] : support::read_lidar()) centers->emplace_back(x, y, z);
    centers->resize(count);
    return radius_queries<double, 3>(centers, 5.005);
}

/// Equally near neighbors may differ, so the digest is of their distances.
template <class S>
contest nearest(std::size_t count) {
    const auto centers = shared(towns<S>(count).positions);
    const auto whole_meters = [](S distance) {
        return static_cast<std::uint64_t>(static_cast<std::int64_t>(std::min(distance, S{100})));
    };
    contest match = asking_vicinity(centers, *centers, [=](const auto& index, const auto& center) {
        S farthest = 0;
        index.nearest(center, 8, [&](auto /*entry*/, S distance) { farthest = distance; });
        return whole_meters(farthest);
    });
#if VICINITY_HAS_NANOFLANN
    match.sides.push_back(
        asking("nanoflann", centers, [=, index = std::make_shared<kd_tree<S, 2>>(*centers)](const auto& center) {
            std::array<std::uint32_t, 8> ids{};
            std::array<S, 8> squares{};
            index->nearest(center, 8, ids.data(), squares.data());
            return whole_meters(std::sqrt(squares.back()));
        }));
#endif
    return match;
}

template <class S>
vc::box<vec<S, 2>> square_at(const vec<S, 2>& center, S half = 100) {
    return {center - half, center + half};
}

#if VICINITY_HAS_BOOST
using bench::to_boost;

template <class S>
bg_box<S> to_boost(const vc::box<vec<S, 2>>& box) {
    return {to_boost(box.lower), to_boost(box.upper)};
}

template <class Key>
auto boost_values(const std::vector<Key>& keys) {
    std::vector<std::pair<decltype(to_boost(keys[0])), std::uint32_t>> values;
    for (std::uint32_t i = 0; i < keys.size(); ++i) values.emplace_back(to_boost(keys[i]), i);
    return values;
}

template <class Key, class S>
std::uint64_t hits_of(const r_tree<Key>& index, const vc::box<vec<S, 2>>& area) {
    std::uint64_t sum = 0;
    for_each_touching(index, to_boost(area), [&](std::uint32_t id) { sum += tally(id); });
    return sum;
}
#endif

template <class S, class Key>
contest box_queries(std::shared_ptr<points<S, 2>> centers, const std::vector<Key>& keys) {
    contest match = asking_vicinity(
        centers, keys, [](const auto& index, const auto& center) { return hits_of(index, square_at(center)); });
#if VICINITY_HAS_BOOST
    const auto packed = std::make_shared<r_tree<decltype(to_boost(keys[0]))>>(boost_values(keys));
    match.sides.push_back(
        asking("Boost", centers, [packed](const auto& center) { return hits_of(*packed, square_at(center)); }));
#endif
    return match;
}

template <class S>
contest box(std::size_t count) {
    const auto centers = shared(towns<S>(count).positions);
    return box_queries<S>(centers, *centers);
}

template <class S>
contest box_of_boxes(std::size_t count) {
    const auto centers = shared(towns<S>(count).positions);
    dice roll;
    std::vector<vc::box<vec<S, 2>>> bodies;
    for (const auto& center : *centers) bodies.push_back(square_at(center, static_cast<S>(roll.between(0.5, 2))));
    return box_queries<S>(centers, bodies);
}

/// After a change, a few queries show whether the sides still agree. A box of this size is within the radius too.
template <class Index, class S>
std::uint64_t spot_check(const Index& index, const points<S, 2>& positions) {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < positions.size(); i += positions.size() / 64) {
        if constexpr (std::same_as<Index, hash_grid<S>>) {
            sum += hits_of(index, vc::sphere{positions[i], 0});
        } else {
            sum += hits_of(index, square_at(positions[i], S{0}));
        }
    }
    return sum;
}

template <class S, class Index, class Move>
side moving(const char* name, const crowd<S>& start, std::shared_ptr<Index> index, Move move) {
    const auto people = shared(start);
    const auto run = [=](int) mutable {
        const vec<S, 2>* const positions = people->positions.data();
        for (std::uint32_t i = 0, count = static_cast<std::uint32_t>(people->positions.size()); i < count; ++i) {
            move(*index, i, positions[i]);
        }
        return 0;
    };
    return {name, run, [=](int frame) { people->advance(frame); },
            [=] { return spot_check(*index, people->positions); }};
}

template <class S>
contest move_all(std::size_t count) {
    const crowd<S> start = towns<S>(count);
    const auto index = shared(tree<S>{});
    contest match{count, 1, {}};
    match.sides.push_back(moving("vicinity", start, index,
                                 [handles = insert_each(*index, start.positions)](
                                     auto& own, std::uint32_t i, const auto& to) { own.move(handles[i], to); }));
    match.sides[0].bytes = [index] { return index->memory_bytes(); };
    match.sides.push_back(moving("hash grid", start, shared(hash_grid<S>(start.positions)),
                                 [](auto& own, std::uint32_t i, const auto& to) { own.move(i, to); }));
#if VICINITY_HAS_BOOST
    if (count > headline_size) return match;
    auto values = boost_values(start.positions);
    match.sides.push_back(moving("Boost", start, std::make_shared<r_tree<bg_point<S>>>(values),
                                 [values](auto& own, std::uint32_t i, const auto& to) mutable {
                                     own.remove(values[i]);
                                     values[i].first = to_boost(to);
                                     own.insert(values[i]);
                                 }));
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
    side builder{name, run, [=](int) { *index = Index{}; }, [=] { return spot_check(*index, *positions); }};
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

void enter_tree_workloads() {
    enter_at_all_sizes("towns-radius", radius<float>, radius<double>);
    enter_at_all_sizes("towns-box", box<float>, box<double>);
    enter_at_all_sizes("towns-nearest", nearest<float>, nearest<double>);
    enter_at_all_sizes("towns-move", move_all<float>, move_all<double>);
    enter_at_all_sizes("towns-insert", build<float, false>, build<double, false>);
#ifdef __GLIBC__
    enter("towns-insert-cold", "float", headline_size, insert_on_fresh_pages);
#endif
    enter_at_all_sizes("towns-bulk", build<float, true>, build<double, true>);
    enter_at_all_sizes("towns-of-boxes", box_of_boxes<float>, box_of_boxes<double>);
    if (support::has_data()) {
        for (const std::size_t count : {1'000U, 110'000U}) enter("lidar-octree", "double", count, lidar);
    }
}

}  // namespace bench
