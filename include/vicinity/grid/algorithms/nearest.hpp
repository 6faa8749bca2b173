// The nearest bodies to one position.
//
// The join serves any input well, but each of its rounds has a cost that is meant to be shared by many probes. A
// position usually lies among some bodies, and then a query that is a little wider than the k nearest are likely to be
// finds them several times as quickly. So a few of those are tried first.
#pragma once

#include <vicinity/grid/algorithms/queries.hpp>
#include <vicinity/join/nearest.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A radius that is likely to hold the k nearest, and not many more.
template <scalar S, std::size_t N>
S likely_radius(const row_set<S, N>& set, const nearest_rule<S, N>& rule, const vec<S, N>& from) {
    const auto k = static_cast<double>(rule.k);
    const double enough = k + 1 + product(2.0, square_root(k));
    S radius = rule.max_distance;
    const auto suit = [&](const row_table<S, N>& table) {
        S gap = 0;
        for (std::size_t a = 0; a < N; ++a)
            gap = greater(gap, greater(table.cores.lower[a] - from[a], from[a] - table.cores.upper[a]));
        radius = lesser(radius, greater(radius_that_holds(enough, table), gap));
        return true;
    };
    // It must suit each table that it reaches into. Those that hold the position tell which the others can be.
    if (set.tables.size() == 1) {
        suit(set.tables[0]);
    } else {
        set.for_each_table(hull(from), 0, rule.among, suit);
        set.for_each_table(hull(from), radius, rule.among, suit);
    }
    return radius;
}

/// Lists up to k within a radius, nearest first, and returns how many. Nothing if there are more than `most_to_rank`
/// to choose from, which is the size of `list`, or if a seam is in the way.
template <scalar S, std::size_t N>
std::optional<std::uint32_t> nearest_within(const row_set<S, N>& set, const nearest_rule<S, N>& rule,
                                            const vec<S, N>& from, S radius, ranked_body<S>* list) {
    S largest_radius = 0;
    if (set.has_sizes()) {
        set.for_each_table(hull(from), radius, rule.among, [&](const row_table<S, N>& table) {
            largest_radius = greater(largest_radius, table.largest_radius);
            return true;
        });
    }
    const S reach = padded(radius + product(radius + largest_radius, ranked_body<S>::doubt));
    if (run_finder<S, N>::meets_seam(set, rule.world, hull(from), reach)) return std::nullopt;

    std::uint32_t size = 0;
    const auto rank = [&, limit = radius_squared(radius)](const std::uint32_t* slots, std::size_t count) {
        if (size + count > most_to_rank) return false;
        const body_view<S, N> bodies = set.bodies.view();
        for (const std::uint32_t slot : slice(slots, count)) {
            const aabb<S, N> core = rule.to_center ? hull(bodies.at(slot).center()) : bodies.core_at(slot);
            const S own =
                between_surfaces(distance_squared(hull(from), core), rule.to_center ? 0 : bodies.radius_at(slot));
            list[size] = {own, bodies.ids[slot]};
            size += at_most(own, limit);
        }
        return true;
    };
    if (!find_within(set, rule.world, body_of(from), reach, rule.among, rank)) return std::nullopt;
    if (size != 0) put_nearest_first(list, size, size);
    std::uint32_t kept = 0;
    for (std::uint32_t i = 0; i < size && kept < rule.k; ++i) {
        if (!rule.accepts || rule.accepts(list[i].id)) list[kept++] = list[i];
    }
    return kept;
}

/// The same for all of the k nearest. Nothing if a few queries cannot make sure of them.
template <scalar S, std::size_t N>
std::optional<std::uint32_t> nearest_by_queries(const row_set<S, N>& set, const nearest_rule<S, N>& rule,
                                                const vec<S, N>& from, ranked_body<S>* list) {
    if (rule.k > most_to_rank / 2) return std::nullopt;
    S radius = likely_radius(set, rule, from);
    for (int tries_left = 3; tries_left != 0; --tries_left) {
        const std::optional<std::uint32_t> count = nearest_within(set, rule, from, radius, list);
        if (!count || *count == rule.k || radius == rule.max_distance) return count;
        radius = lesser(2 * radius, rule.max_distance);
    }
    return std::nullopt;
}

template <scalar S, std::size_t N>
bool grid_engine<S, N>::nearest(const vec<S, N>& position, std::size_t k, const grid_search_options<S>& options,
                                function_ref<bool(std::uint32_t)> accepts, grid_distance_sink<S> sink) const {
    const std::optional<S> limit = distance_limit(options.max_distance);
    if (!limit || !is_in_range(position)) return true;
    const nearest_rule<S, N> rule{
        k, *limit, layer_choice::of_search(options.layers), options.to_center, false, accepts, store_.world};
    const vec<S, N> from = store_.world.folded(position);
    const auto report = [&](slice<const ranked_body<S>> found) {
        for (const ranked_body<S>& each : found) {
            if (!sink(each.id, reported_distance(each.distance_squared))) return false;
        }
        return true;
    };
    local_buffer<ranked_body<S>, 256> list(or_own(options.workspace));
    list.resize(most_to_rank);
    if (const std::optional<std::uint32_t> count = nearest_by_queries(store_.set, rule, from, list.begin()))
        return report({list.begin(), *count});

    nearest_join<S, N> join(store_.set, rule);
    local_bodies<S, N, lane_count> room;
    const body_arrays<S, N> probe = room.arrays({});
    for (std::size_t a = 0; a < N; ++a) lanes<S>::all(from[a]).store(probe.lower[a]);
    list.resize(join.room_for_each());
    join.search(probe.as_const(), 1, list.begin());
    return report(join.found_for(0));
}

}  // namespace vicinity::detail::inline VICINITY_ISA
