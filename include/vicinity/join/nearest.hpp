// The k nearest bodies of a row set, for each of some probes.
//
// It is a join by distance, in rounds. The first round asks within a radius that is likely to hold k. Each later one
// asks farther, for the probes that still have too few or whose kth is beyond what has been searched. Each table is
// searched by itself, with radii that suit its own spacing, and the nearest table first, so that what a probe has found
// there limits its search of the others.
#pragma once

#include <vicinity/join/kernel.hpp>
#include <vicinity/join/packet_ranker.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class nearest_join {
public:
    static constexpr std::uint32_t most_probes = 128;

    nearest_join(const row_set<S, N>& set, const nearest_rule<S, N>& rule) noexcept
        : set_(set),
          rule_(rule),
          k_(narrow(lesser<std::size_t>(rule.k, set.size()))),
          room_(k_ <= 1 ? 1 : 2 * std::size_t{k_} + 16) {}

    /// How many probes a search should be given at most, so that their lists stay in the cache.
    [[nodiscard]] std::uint32_t probes_at_a_time() const noexcept {
        return narrow(clamped<std::size_t>(4096 / room_, 1, most_probes));
    }

    /// How many elements a search needs for the list of each probe.
    [[nodiscard]] std::size_t room_for_each() const noexcept { return room_; }

    /// The probes are valid and folded, and valid bodies follow them up to a whole packet. They should lie together.
    VICINITY_NOINLINE void search(const body_view<S, N>& probes, std::uint32_t count, bool skips_own_id,
                                  ranked_body<S>* lists) {
        VICINITY_ASSERT(count != 0 && count <= most_probes);
        probes_ = probes;
        count_ = count;
        lists_ = lists;
        aabb<lanes<S>, N> cores = probes.cores_in(0);
        lanes<S> radii = lanes<S>::all(S{0});
        for (std::uint32_t first = 0; first < count; first += lane_count) {
            cores = hull(cores, probes.cores_in(first));
            radii = greater(radii, probes.radii_in(first));
            lanes<S>::all(radius_squared(rule_.max_distance)).store(cutoffs_ + first);
            write_positions(nearest_ids_ + first, 0, none);
            write_positions(skipped_ids_ + first, 0, none);
            write_positions(sizes_ + first, 0, 0);
            write_positions(ranked_sizes_ + first, 0, 0);
        }
        for (std::uint32_t unused = count; unused % lane_count != 0; ++unused) cutoffs_[unused] = 0;
        if (skips_own_id) copy_elements(probes.ids, count, skipped_ids_);
        if (k_ == 0) return;
        largest_radius_ = greatest_lane(radii);
        const aabb<S, N> bounds = body<S, N>::rounded_outward(inflated(hull_of_lanes(cores), largest_radius_));
        rule_.world.for_each_image([&](const turns<N>& image) {
            image_ = image;
            shift_ = rule_.world.shift_to(turns<N>{} - image);
            slack_ = image == turns<N>{} ? 0 : rule_.world.rounding();
            search_image(inflated(shifted(bounds, shift_), slack_));
            return true;
        });
        for (std::uint32_t probe = 0; probe < count && k_ != 1; ++probe) {
            if (sizes_[probe] != ranked_sizes_[probe]) keep_best(probe);
        }
    }

    /// Nearest first, and equally near ones by id.
    [[nodiscard]] VICINITY_INLINE slice<const ranked_body<S>> found_for(std::uint32_t probe) const noexcept {
        if (k_ != 1) return {lists_ + probe * room_, sizes_[probe]};
        lists_[probe] = {cutoffs_[probe], nearest_ids_[probe]};
        return {lists_ + probe, static_cast<std::size_t>(nearest_ids_[probe] != none)};
    }

    /// Writes their ids, and perhaps one more, and returns the end.
    VICINITY_INLINE std::uint32_t* write_ids_found_for(std::uint32_t probe, std::uint32_t* out) const noexcept {
        if (k_ == 1) {
            *out = nearest_ids_[probe];
            return out + static_cast<std::ptrdiff_t>(*out != none);
        }
        for (const ranked_body<S>& each : found_for(probe)) *out++ = each.id;
        return out;
    }

private:
    using wide = lanes<S>;
    using table_type = row_table<S, N>;

    static constexpr S doubt = ranked_body<S>::doubt;
    static constexpr int most_glances = 3;

    /// The rank of a body that is not wanted.
    static constexpr S refused = unlimited<S>;

    VICINITY_NOINLINE void for_each_table_within(const aabb<S, N>& bounds, S distance,
                                                 function_ref<void(const table_type&)> visit) const {
        set_.for_each_table(bounds, distance, rule_.among, [&](const table_type& table) {
            visit(table);
            return true;
        });
    }

    void search_image(const aabb<S, N>& bounds) {
        const auto for_each_table_among_probes = [&](const auto& visit) {
            for_each_table_within(bounds, 0, [&](const table_type& table) {
                if (distance_squared(bounds, table.bounds()) == 0) visit(table);
            });
        };
        const table_type* any = nullptr;
        std::uint32_t table_count = 0;
        for_each_table_among_probes([&](const table_type& table) {
            any = &table;
            ++table_count;
        });
        if (table_count == 1) search_table(*any, 0);

        // A few glances at each of several tables finish most probes. Without them, a probe would search a table that
        // is far from it before the one that it lies in.
        S glanced = 0;  // In first radii.
        bool goes_on = table_count > 1;
        for (int glance = 0; goes_on && glance <= most_glances; ++glance) {
            const S before = std::exchange(glanced, greater(S{1}, product(glanced, S{2.5})));
            goes_on = false;
            for_each_table_among_probes([&](const table_type& table) {
                if (glance == most_glances) return search_table(table, before);
                goes_on |= glance_at(table, before, glanced);
            });
        }
        if (table_count == set_.tables.size()) return;
        for (ranked_body<S> last{0, none};;) {
            const S cutoff = greatest_cutoff();
            ranked_body<S> next{refused, none};
            for_each_table_within(bounds, square_root(cutoff), [&](const table_type& table) {
                const ranked_body<S> each{distance_squared(bounds, table.bounds()),
                                          static_cast<std::uint32_t>(&table - set_.tables.data())};
                if (last < each && each < next) next = each;
            });
            if (next.id == none || next.distance_squared > product(cutoff, 1 + doubt)) return;
            search_table(set_.tables[next.id], 0);
            last = next;
        }
    }

    [[nodiscard]] S greatest_cutoff() const noexcept {
        wide greatest = wide::load(cutoffs_);
        for (std::uint32_t first = lane_count; first < count_; first += lane_count)
            greatest = greater(greatest, wide::load(cutoffs_ + first));
        return greatest_lane(greatest);
    }

    /// Among evenly spread bodies, nine searches in ten find k within it.
    [[nodiscard]] S first_radius(const table_type& table) const noexcept {
        return radius_that_holds(k_ + product(1.1, square_root(static_cast<double>(k_))), table);
    }

    /// Searches from `before` times the first radius to `until` times it. Returns whether any may have to go farther.
    bool glance_at(const table_type& table, S before, S until) {
        run_lister<S, N> lister(set_, table);
        return search_round(lister, table, lesser(product(start_table(table, before), until), farthest<S>), 0);
    }

    void search_table(const table_type& table, S glanced) {
        run_lister<S, N> lister(set_, table);
        S step = lesser(product(start_table(table, glanced), greater(glanced, S{1})), farthest<S>);
        // Most who are left need only a little more. After that, a step within a cell would rank the same bodies again.
        S least_step = 0;
        for (S growth = S{1.5}; search_round(lister, table, step < diagonal_of(table) ? step : farthest<S>, 1);
             growth += S{0.5}) {
            step = clamped(product(step, growth), least_step, farthest<S>);
            least_step = table.grid.side_on(0);
        }
    }

    /// The table's bodies have been offered already up to `glanced` times its first radius, which this returns.
    S start_table(const table_type& table, S glanced) noexcept {
        const S radius = first_radius(table);
        const S searched = glanced == 0 ? -1 : square(lesser(product(radius, glanced), farthest<S>));
        for (std::uint32_t first = 0; first < count_; first += lane_count) wide::all(searched).store(searched_ + first);
        return radius;
    }

    /// Each probe searches up to `step` beyond `share_of_gap` times its distance from the table, or else up to its
    /// cutoff. Returns whether any may have to search farther.
    VICINITY_NOINLINE bool aim_round(run_lister<S, N>& lister, const table_type& table, S step, S share_of_gap) {
        const body_view<S, N> probes = probes_;
        const wide zero = wide::all(S{0});
        const wide common = wide::all((rule_.to_center ? 0 : table.largest_radius) + slack_);
        const vec<wide, N> longest = broadcast(table.padded_longest());
        const vec<wide, N> shift = broadcast(shift_);
        const aabb<wide, N> all = broadcast(table.cores);
        const wide widest_gap =
            wide::all(square(padded(rule_.max_distance + slack_ + largest_radius_ + table.largest_radius)));
        lane_mask goes_on = 0;
        wide widest_reach = zero;
        for (std::uint32_t first = 0; first < count_; first += lane_count) {
            const wide cutoff = wide::load(cutoffs_ + first);
            const wide before = wide::load(searched_ + first);
            const lane_mask waiting = ~at_most(cutoff, before) & first_lanes(count_ - first);
            if (waiting == 0) continue;
            const aabb<wide, N> cores = shifted(probes.cores_in(first), shift);
            const vec<wide, N> gaps = per_axis<N>([&](std::size_t a) VICINITY_INLINE_IF_OPTIMIZED {
                return square(greater(greater(all.lower[a] - cores.upper[a], cores.lower[a] - all.upper[a]), zero));
            });
            const wide gap = N == 2 ? gaps[0] + gaps[1] : gaps[0] + gaps[1] + gaps[N - 1];
            if (at_most(gap, widest_gap) == 0) {
                cutoff.store(searched_ + first);
                continue;
            }
            const bool are_inside = at_most(gap, zero) == first_lanes(lane_count);
            const wide radius =
                (are_inside ? zero : product(square_root(gap), wide::all(share_of_gap))) + wide::all(step);
            const wide now = lesser(square(radius), cutoff);
            before.store(searched_before_ + first);
            greater(before, now).store(searched_ + first);
            goes_on |= waiting & ~at_most(cutoff, now);

            const wide sizes = rule_.to_center ? common : common + probes.radii_in(first);
            const wide reach = product(lesser(square_root(now) + sizes, wide::all(farthest<S>)), wide::all(1 + doubt)) +
                               wide::all(padded(S{0}));
            widest_reach = greater(widest_reach, reach);
            vec<wide, N> sides = filled<N>(reach);
            lane_mask asking = waiting & ~at_most(now, before);
            if (!are_inside) {
                // From outside the table, only a cap of the ball can hold anything.
                const wide room = product(square(reach), wide::all(1 + doubt)) - gap;
                asking &= at_most(zero, room);
                if (asking == 0) continue;
                sides = per_axis<N>([&](std::size_t a) VICINITY_INLINE_IF_OPTIMIZED {
                    return square_root(greater(room + gaps[a], zero));
                });
            }
            lister.aim(first, table_type::window(cores, sides, longest), asking);
        }
        is_image_in_doubt_ = rule_.world.wraps() && !is_plainly_nearest_image(table, greatest_lane(widest_reach));
        return goes_on != 0;
    }

    /// Whether each body within this reach is found where it is stored, and is no nearer across a seam.
    [[nodiscard]] bool is_plainly_nearest_image(const table_type& table, S reach) const noexcept {
        return image_ == turns<N>{} && !probes_.has_boxes() && table.longest == vec<S, N>{} &&
               all_at_most(filled<N>(4 * reach), rule_.world.period()) != 0;
    }

    VICINITY_NOINLINE bool search_round(run_lister<S, N>& lister, const table_type& table, S step, S share_of_gap) {
        const bool goes_on = aim_round(lister, table, step, share_of_gap);
        const packet_ranker<S, N> ranker(probes_, set_, table, rule_, is_image_in_doubt_ ? &image_ : nullptr);
        lister.list(0, [&](probe_packets& packets, std::size_t count) {
            ranker.rank(packets, count,
                        [&](const ranked_packets<S>& some, const std::uint32_t* probes) { offer(some, probes); });
            return true;
        });
        for (std::uint32_t probe = 0; probe < count_ && k_ != 1; ++probe) {
            if (sizes_[probe] >= k_ && sizes_[probe] != ranked_sizes_[probe]) keep_best(probe);
        }
        return goes_on;
    }

    /// The rounds share the ranks out between them, so no body is listed twice. With k at one, that would do no harm.
    VICINITY_INLINE void offer(const ranked_packets<S>& packets, const std::uint32_t* probes) noexcept {
        std::uint32_t places[(ranked_packets<S>::capacity + 1) * lane_count];
        std::uint32_t* end = places;
        for (std::uint32_t i = 0, count = narrow(packets.size()); i < count; ++i) {
            const std::uint32_t probe = probes[i];
            const lane_mask hits = at_most(packets.at(i), wide::all(lesser(searched_[probe], cutoffs_[probe])));
            end = append_positions(end,
                                   k_ == 1 ? hits : hits & ~at_most(packets.at(i), wide::all(searched_before_[probe])),
                                   i * lane_count);
        }
        k_ == 1 ? keep_nearest(packets, probes, {places, end}) : add_to_lists(packets, probes, {places, end});
    }

    VICINITY_INLINE void keep_nearest(const ranked_packets<S>& packets, const std::uint32_t* probes,
                                      slice<const std::uint32_t> places) noexcept {
        for (const std::uint32_t place : places) {
            const std::uint32_t probe = probes[place / lane_count];
            const ranked_body<S> each = packets.body_at(place);
            constexpr S floors[]{0, refused};
            const S rank = greater(each.distance_squared, floors[each.id == skipped_ids_[probe] ? 1 : 0]);
            // Ranks order as their bits do, so a lower id can count as one less.
            const bool is_nearer = std::bit_cast<bits_of<S>>(rank) < std::bit_cast<bits_of<S>>(cutoffs_[probe]) +
                                                                         (each.id < nearest_ids_[probe] ? 1U : 0U);
            nearest_ids_[probe] = choose_without_branch(is_nearer, each.id, nearest_ids_[probe]);
            cutoffs_[probe] = lesser(cutoffs_[probe], rank);
        }
    }

    VICINITY_INLINE void add_to_lists(const ranked_packets<S>& packets, const std::uint32_t* probes,
                                      slice<const std::uint32_t> places) noexcept {
        ranked_body<S>* const lists = lists_;
        const std::size_t room = room_;
        for (const std::uint32_t place : places) {
            const std::uint32_t probe = probes[place / lane_count];
            const ranked_body<S> each = packets.body_at(place);
            const std::uint32_t size = sizes_[probe];
            sizes_[probe] = size + (each.id != skipped_ids_[probe] ? 1U : 0U);
            lists[probe * room + size] = each;
            if (size + 1 == room) [[unlikely]]
                keep_best(probe);
        }
    }

    /// Puts a probe's list in order, and cuts it to k.
    VICINITY_NOINLINE void keep_best(std::uint32_t probe) noexcept {
        ranked_body<S>* const list = lists_ + probe * room_;
        const std::uint32_t size = sizes_[probe];
        const std::uint32_t kept = sizes_[probe] = ranked_sizes_[probe] = lesser(size, k_);
        if (size == 0) return;
        put_nearest_first(list, size, kept);
        if (kept == k_) cutoffs_[probe] = list[kept - 1].distance_squared;
    }

    const row_set<S, N>& set_;
    const nearest_rule<S, N>& rule_;
    std::uint32_t k_;
    std::size_t room_;

    body_view<S, N> probes_{};
    std::uint32_t count_ = 0;
    S largest_radius_ = 0;
    ranked_body<S>* lists_ = nullptr;
    turns<N> image_{};   // Of the set, which is being searched.
    vec<S, N> shift_{};  // What that adds to the probes,
    S slack_ = 0;        // and how far it may put them off.

    bool is_image_in_doubt_ = false;  // In this round.

    // For each probe. Distances are squared.
    S cutoffs_[most_probes];                  // No body that is farther can be among its k.
    S searched_[most_probes];                 // How far the table will have been searched after this round,
    S searched_before_[most_probes];          // and had been before it.
    std::uint32_t skipped_ids_[most_probes];  // Its own, or `none`.
    std::uint32_t sizes_[most_probes];
    std::uint32_t ranked_sizes_[most_probes];  // When its list was last put in order.
    std::uint32_t nearest_ids_[most_probes];   // With k at one, this and the cutoff are its list.
};

}  // namespace vicinity::detail::inline VICINITY_ISA
