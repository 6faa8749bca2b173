// The kernel's two steps in a row, for probes that each want all that is in reach of them.
#pragma once

#include <vicinity/join/kernel.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
struct probe_rule {
    reach_rule reach;
    S distance;
    vec<S, N> shift{};        // Each probe is moved by this first. The distance must allow for the rounding.
    bool only_later = false;  // The probes are the table's own slots, and each is paired with those after it.
};

/// Pairs some bodies with those of a table. They need not be sorted. The sink gets their numbers first.
template <scalar S, std::size_t N>
VICINITY_NOINLINE bool probe_table(const row_set<S, N>& set, const row_table<S, N>& table, const body_view<S, N> probes,
                                   slot_range numbers, const probe_rule<S, N> rule, slot_pair_sink sink) {
    using wide = lanes<S>;

    // A window is a probe's core, grown by its radius and by what the table's largest body could add to the reach.
    const S of_table = padded(lesser(table.largest_radius + rule.distance, farthest<S>));
    const bool takes_larger = rule.reach == reach_rule::larger_radius;
    const vec<S, N> added = filled<N>(takes_larger ? 0 : of_table);
    const wide least_radius = wide::all(takes_larger ? of_table : 0);
    const vec<wide, N> below = broadcast(added + table.padded_longest() - rule.shift);
    const vec<wide, N> above = broadcast(added + rule.shift);

    near_test<S, N> test(probes, set.view_for(table), rule.reach, rule.distance, rule.shift, sink);
    run_lister<S, N> lister(set, table);
    for (std::uint32_t first = numbers.begin; first < numbers.end; first += lister.most_probes) {
        const std::uint32_t count = lesser(lister.most_probes, numbers.end - first);
        for (std::uint32_t place = 0; place < count; place += lane_count) {
            const aabb<wide, N> cores = probes.cores_in(first + place);
            const vec<wide, N> radii = filled<N>(
                greater(product(probes.radii_in(first + place), wide::all(1 + 16 * epsilon<S>)), least_radius));
            const aabb<wide, N> windows{cores.lower - (radii + below), cores.upper + (radii + above)};
            lister.aim(place, windows, first_lanes(count - place), rule.only_later ? &cores.lower : nullptr);
        }
        if (!lister.list(first, [&](probe_packets& packets, std::size_t size) { return test.test(packets, size); }))
            return false;
    }
    return test.finish();
}

}  // namespace vicinity::detail::inline VICINITY_ISA
