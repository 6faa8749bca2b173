// Every pair of bodies within a distance, in one row set or between two.
//
// The work is a list of *jobs*, one for each two tables that are near each other and on the right layers. The smaller
// table's bodies are the probes, since a probe costs more than being found does. A wrapping world adds a job for each
// image of a table that is near, and a pair counts only in the job that has its nearest images.
#pragma once

#include <vicinity/join/probe.hpp>
#include <vicinity/join/wrapping.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// What makes two bodies a pair.
template <scalar S, std::size_t N>
struct pair_rule {
    reach_rule reach = reach_rule::overlapping;
    S distance = 0;  // Zero, unless the rule is about that.
    layer_pair layers{};
    wrapping<S, N> world{};
    bool leans = false;  // Toward a hit, by more than the rounding of a radius. It is for a caller with an exact test.
};

/// Some or all of one table's bodies, against an image of another table. It may be cut into parts by its `probes`.
template <scalar S, std::size_t N>
struct pair_job {
    const row_table<S, N>* probe_table;
    const row_table<S, N>* table;
    slot_range probes;
    turns<N> image;
    bool probes_come_first;
};

template <scalar S, std::size_t N>
class pair_join {
public:
    using job = pair_job<S, N>;

    /// If the two sets are one, each pair comes once, and no body pairs with itself.
    pair_join(const row_set<S, N>& firsts, const row_set<S, N>& seconds, const pair_rule<S, N>& rule) noexcept
        : firsts_(firsts),
          seconds_(seconds),
          rule_(rule),
          first_side_(layer_choice::of_side(rule.layers.first)),
          second_side_(layer_choice::of_side(rule.layers.second)) {
        rule_.distance = lesser(rule.distance, farthest<S>);
    }

    [[nodiscard]] const row_set<S, N>& firsts() const noexcept { return firsts_; }
    [[nodiscard]] const row_set<S, N>& seconds() const noexcept { return seconds_; }
    [[nodiscard]] bool is_one_set() const noexcept { return &firsts_ == &seconds_; }

    /// Gives the sink each pair's slot in the first set, and its slot in the second.
    bool run(slot_pair_sink sink) const {
        return for_each_job([&](const job& each) { return run(each, sink); });
    }

    VICINITY_NOINLINE bool for_each_job(function_ref<bool(const job&)> visit) const {
        for (const row_table<S, N>& own : firsts_.tables) {
            if (!first_side_.takes(own.layers) && !(is_one_set() && second_side_.takes(own.layers))) continue;
            // In one set, an image and its opposite give the same pairs, each the other way round.
            std::uint32_t images = 0;
            const auto with_image = [&](const turns<N>& image) {
                const bool is_direct = images++ == 0;
                if (is_one_set() && !is_direct && images % 2 == 1) return true;
                const aabb<S, N> bounds = shifted(own.bounds(), rule_.world.shift_to(turns<N>{} - image));
                return seconds_.for_each_table(bounds, distance_to(image), {}, [&](const row_table<S, N>& other) {
                    if (is_one_set() && is_direct && &other < &own) return true;
                    const bool is_forward = can_pair(own.layers, other.layers);
                    if (!is_forward && !(is_one_set() && can_pair(other.layers, own.layers))) return true;
                    if (own.slots.size() <= other.slots.size())
                        return visit({&own, &other, own.slots, image, is_forward});
                    return visit({&other, &own, other.slots, turns<N>{} - image, !is_forward});
                });
            };
            if (!rule_.world.for_each_image(with_image)) return false;
        }
        return true;
    }

    /// Around all the slots that a job can pair its probes with. It takes a look at each probe.
    [[nodiscard]] VICINITY_NOINLINE slot_range partners_of(const job& work) const noexcept {
        const body_view<S, N> probes = set_of_probes(work).bodies.view();
        aabb<S, N> cores = nowhere<S, N>;
        std::uint32_t slot = work.probes.begin;
        if (work.probes.size() >= lane_count) {
            aabb<lanes<S>, N> all = probes.cores_in(work.probes.end - lane_count);
            for (; slot + lane_count <= work.probes.end; slot += lane_count) all = hull(all, probes.cores_in(slot));
            cores = hull_of_lanes(all);
        } else {
            for (; slot < work.probes.end; ++slot) cores = hull(cores, probes.core_at(slot));
        }
        const aabb<S, N> window = work.table->window(shifted(cores, shift_of(work)),
                                                     padded(work.probe_table->largest_radius + distance_of(work)));
        if (touches(window, work.table->cores) == 0) return {};
        const slot_range spanned = set_of_table(work).slots_spanned_by(*work.table, window);
        return {is_within_table(work) ? work.probes.begin : spanned.begin,
                greater(spanned.end, is_within_table(work) ? work.probes.end : 0)};
    }

    VICINITY_NOINLINE bool run(const job& work, slot_pair_sink sink) const {
        const body_view<S, N> probes = set_of_probes(work).view_for(*work.probe_table);
        const bool sifts = needs_sifting(work);
        const auto hand_on = [&](slot_pairs found) {
            if (sifts) found.count = sift(work, found);
            if (!work.probes_come_first) std::swap(found.firsts, found.seconds);
            return sink(found);
        };
        const reach_rule reach = work.image == turns<N>{} ? rule_.reach : reach_rule::within_distance;
        return probe_table<S, N>(set_of_table(work), *work.table, probes, work.probes,
                                 {reach, distance_of(work), shift_of(work), is_within_table(work)}, hand_on);
    }

private:
    [[nodiscard]] const row_set<S, N>& set_of_probes(const job& work) const noexcept {
        return work.probes_come_first ? firsts_ : seconds_;
    }

    [[nodiscard]] const row_set<S, N>& set_of_table(const job& work) const noexcept {
        return work.probes_come_first ? seconds_ : firsts_;
    }

    [[nodiscard]] static bool is_within_table(const job& work) noexcept {
        return work.probe_table == work.table && work.image == turns<N>{};
    }

    /// Moving the probes one way does for moving the table the other.
    [[nodiscard]] vec<S, N> shift_of(const job& work) const noexcept {
        return rule_.world.shift_to(turns<N>{} - work.image);
    }

    /// Across a seam the lanes lean toward a hit, and `sift` decides.
    [[nodiscard]] S distance_to(const turns<N>& image) const noexcept {
        return image == turns<N>{} ? rule_.distance : padded(rule_.distance + rule_.world.rounding());
    }

    [[nodiscard]] S distance_of(const job& work) const noexcept {
        const S radii = rule_.leans ? work.probe_table->largest_radius + work.table->largest_radius : 0;
        return distance_to(work.image) + product(radii, 64 * epsilon<S>);
    }

    [[nodiscard]] bool can_pair(layer_mask first, layer_mask second) const noexcept {
        return first_side_.takes(first) && second_side_.takes(second);
    }

    [[nodiscard]] bool needs_sifting(const job& work) const noexcept {
        const bool has_sides = !first_side_.takes_all || !second_side_.takes_all;
        if (work.image != turns<N>{} || (has_sides && (work.probe_table->is_mixed || work.table->is_mixed)))
            return true;
        // Two that are in reach directly are nearer still across a seam only if they span half of the world.
        const S reach = padded(work.probe_table->largest_radius + work.table->largest_radius + rule_.distance);
        const vec<S, N> span =
            filled<N>(reach + rule_.world.rounding()) + work.probe_table->longest + work.table->longest;
        return rule_.world.wraps() && all_at_most(span + span, rule_.world.period()) == 0;
    }

    [[nodiscard]] bool is_in_reach_of_image(const body<S, N>& a, const body<S, N>& b,
                                            const turns<N>& image) const noexcept {
        const separation<S, N> apart = rule_.world.between(a.core, b.core);
        if (apart.image != image) return false;
        if (rule_.reach == reach_rule::overlapping && a.radius + b.radius == 0) return apart.gaps == vec<S, N>{};
        return length_squared(apart.gaps) <= (rule_.reach == reach_rule::larger_radius
                                                  ? square(greater(a.radius, b.radius))
                                                  : reach_squared(a.radius, b.radius, rule_.distance, farthest<S>));
    }

    /// Keeps the pairs that pass the exact test of this image, and of their layers. Returns how many.
    [[nodiscard]] VICINITY_NOINLINE std::size_t sift(const job& work, const slot_pairs& found) const noexcept {
        const body_view<S, N> probes = set_of_probes(work).bodies.view();
        const body_view<S, N> bodies = set_of_table(work).bodies.view();
        std::size_t kept = 0;
        for (std::size_t i = 0; i < found.count; ++i) {
            const std::uint32_t probe = found.firsts[i];
            const std::uint32_t slot = found.seconds[i];
            if (rule_.world.wraps() && !is_in_reach_of_image(probes.at(probe), bodies.at(slot), work.image)) continue;
            layer_pair own{probes.layers_at(probe), bodies.layers_at(slot)};
            if (!work.probes_come_first) std::swap(own.first, own.second);
            const bool is_as_listed = can_pair(own.first, own.second);
            if (!is_as_listed && !(is_one_set() && can_pair(own.second, own.first))) continue;
            found.firsts[kept] = is_as_listed ? probe : slot;
            found.seconds[kept++] = is_as_listed ? slot : probe;
        }
        return kept;
    }

    const row_set<S, N>& firsts_;
    const row_set<S, N>& seconds_;
    pair_rule<S, N> rule_;
    layer_choice first_side_;
    layer_choice second_side_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
