// Every body with the list of all its neighbors.
//
// The join finds pairs in no order, and putting them into lists would cost more than finding them. So points go another
// way. Up to eight that lie together form a *group*. The runs around the group's box are copied into a block, and each
// of its points is tested against the whole block, which writes its list in one piece. A body with a size makes a
// query.
#pragma once

#include <vicinity/grid/algorithms/passes.hpp>
#include <vicinity/grid/algorithms/queries.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// One point on its way through a block.
template <scalar S, std::size_t N>
struct block_seeker {
    vec<lanes<S>, N> center;
    lanes<S> limit;
    std::uint32_t* end;  // Of its list.
    lane_mask hits;      // At first, the lanes of the first packet that are not itself.
    lanes<S> distances{};

    /// Where lanes cannot be permuted, it lists places, which are turned into labels afterward.
    VICINITY_INLINE void list_hits([[maybe_unused]] const std::uint32_t* labels, std::size_t place) {
        if constexpr (can_permute) {
            end = append_chosen(end, hits, labels + place);
        } else {
            end = append_positions(end, hits, narrow(place));
        }
    }
};

/// Each candidate is loaded once for all seekers. Hits are listed a step late, so that nothing waits for them.
template <class Metric, class Arrays, class... Seekers>
VICINITY_INLINE void scan_block(const Metric& metric, const Arrays& candidates, std::size_t size, Seekers&... each) {
    const auto first = candidates.lower_in(0);
    ((each.hits &= squares_at_most(metric(each.center, first), each.limit)), ...);
    std::size_t place = lane_count;
    for (; place < size; place += lane_count) {
        const auto points = candidates.lower_in(place);
        ((each.distances = metric(each.center, points)), ...);
        (each.list_hits(candidates.ids, place - lane_count), ...);
        ((each.hits = squares_at_most(each.distances, each.limit)), ...);
    }
    (each.list_hits(candidates.ids, place - lane_count), ...);
}

template <scalar S, std::size_t N>
struct neighborhood_plan {
    const row_set<S, N>& from;
    const row_set<S, N>& to;
    const wrapping<S, N>& world;
    S radius;
    const S* radii;    // By slot, if each body has its own.
    bool lists_slots;  // Otherwise it lists indices.

    [[nodiscard]] VICINITY_INLINE S radius_of(std::uint32_t slot) const noexcept {
        return radii != nullptr ? radii[slot] : radius;
    }
};

/// What one task does.
template <scalar S, std::size_t N>
class neighbor_lister {
public:
    /// Takes the lists of the bodies from a slot on, and may overwrite them.
    using list_sink = function_ref<bool(std::uint32_t first, std::uint32_t* const* begins, std::uint32_t* const* ends,
                                        std::uint32_t count)>;

    neighbor_lister(const neighborhood_plan<S, N>& plan, grid_task_space<S, N>& space, list_sink sink) noexcept
        : plan_(plan), space_(space), sink_(sink), owners_(plan.from.bodies.view()), others_(plan.to.bodies.view()) {}

    bool list(slot_range slots) {
        const bool has_sizes = plan_.from.has_sizes() || plan_.to.has_sizes();
        for (std::uint32_t slot = slots.begin; slot < slots.end;) {
            const row_table<S, N>& table = plan_.from.tables[plan_.from.table_of(slot)];
            const vec<S, N> grain = &plan_.from == &plan_.to ? grain_of(table) : finest_grain_around(table);
            for (const std::uint32_t end = lesser(table.slots.end, slots.end); slot < end;) {
                if (owners_.ids[slot] == none) {
                    ++slot;
                } else if (has_sizes) {
                    if (!list_by_query(slot++)) return false;
                } else {
                    const group next = group_from({slot, end}, grain);
                    if (!list_group(next)) return false;
                    slot = next.slots.end;
                }
            }
        }
        return true;
    }

private:
    struct group {
        slot_range slots;
        aabb<S, N> box;
        S radius;  // The largest.
    };

    /// A search that is so much wider meets few more of a table's bodies. It reads whole cells, however full they are.
    [[nodiscard]] static vec<S, N> grain_of(const row_table<S, N>& table) noexcept {
        return per_axis<N>([&](std::size_t a) { return greater(5 * table.spacing, table.grid.side_on(a)); });
    }

    [[nodiscard]] vec<S, N> finest_grain_around(const row_table<S, N>& table) const noexcept {
        vec<S, N> finest = filled<N>(farthest<S>);
        plan_.to.for_each_table(table.cores, 0, {}, [&](const row_table<S, N>& each) {
            for (std::size_t a = 0; a < N && each.slots.size() > 2 * lane_count; ++a)
                finest[a] = lesser(finest[a], grain_of(each)[a]);
            return true;
        });
        return finest;
    }

    /// A block must not be much wider than any of its points would have searched alone. So a group ends where its row
    /// does, and a giant shares none with points of ordinary size.
    [[nodiscard]] VICINITY_INLINE group group_from(slot_range slots, const vec<S, N>& grain) const noexcept {
        using wide = lanes<S>;
        const vec<S, N> first = owners_.lower_at(slots.begin);
        const S first_radius = plan_.radius_of(slots.begin);
        const vec<wide, N> points = owners_.lower_in(slots.begin);
        const wide radii = plan_.radii != nullptr ? wide::load(plan_.radii + slots.begin) : wide::all(first_radius);
        // No vacant slot is that near.
        const vec<S, N> leeway = per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA {
            return lesser(greater(product(first_radius, S{1.5}), grain[a]), farthest<S>);
        });
        const wide excess = radii - wide::all(first_radius);
        const lane_mask are_alike =
            at_most(greater(excess, wide{} - excess),
                    wide::all(product(first_radius, S{0.5}) + product(grain[0], static_cast<S>(0.2))));
        const aabb<wide, N> around = broadcast(aabb<S, N>{first - leeway, first + leeway});
        const lane_mask may_join = touches(around, points, points) & are_alike & first_lanes(slots.size());
        const std::uint32_t count = lowest_bit(~(may_join | 1U));

        group made{{slots.begin, slots.begin + count}, hull(first), first_radius};
        const wide outside = unlimited_outside<S>(first_lanes(count));
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) {
            made.box.lower[a] = least_lane(points[a] + outside);
            made.box.upper[a] = greatest_lane(points[a] - outside);
        }
        if (plan_.radii != nullptr) made.radius = greatest_lane(radii - outside);
        return made;
    }

    /// In one grid the group itself comes first in its block, so each point knows where it is.
    VICINITY_NOINLINE bool list_group(const group& own) {
        candidate_block<S, N>& block = space_.block;
        const slot_range skipped = &plan_.from == &plan_.to ? own.slots : slot_range{0, 0};
        block.clear();
        block.add(skipped);
        const auto add = [&](slice<const slot_range> runs) {
            for (slot_range run : runs) {
                if (run.begin < skipped.end && skipped.begin < run.end) {
                    block.add({run.begin, greater(run.begin, skipped.begin)});
                    run.begin = lesser(run.end, skipped.end);
                }
                block.add(run);
            }
            return true;
        };
        run_finder<S, N>(plan_.to, add).find(plan_.world, own.box, own.radius, {});
        const bool meets_seam = run_finder<S, N>::meets_seam(plan_.to, plan_.world, own.box, own.radius);
        body_view<S, N> others = others_;
        if (plan_.lists_slots) others.ids = nullptr;
        block.fill(others, meets_seam || own.slots.size() < 3 ? nullptr : &own.box, own.radius);

        if (meets_seam)
            return search_block(own.slots, [world = plan_.world](const auto& from, const auto& to)
                                               VICINITY_INLINE_LAMBDA { return world.distances_squared(from, to); });
        return search_block(own.slots, [](const auto& from, const auto& to)
                                           VICINITY_INLINE_LAMBDA { return distance_squared(from, to); });
    }

    /// Points are searched two at a time, and neither list's length is known beforehand. So the even lists follow each
    /// other in one half of the storage, and the odd ones in the other. All are searched before any is visited, so that
    /// the visitor does not wait for hits that have only just been written.
    template <class Metric>
    VICINITY_NOINLINE bool search_block(slot_range slots, const Metric metric) {
        const std::size_t size = space_.block.size();
        const std::size_t half = lane_count / 2 * size + 2 * lane_count;
        space_.hits.resize(2 * half);
        const body_arrays<S, N> candidates = space_.block.points();
        std::uint32_t* bounds[lane_count + 2] = {space_.hits.data(),
                                                 space_.hits.data() + half};  // List i ends where i + 2 begins.
        const lane_mask own_lane = &plan_.from == &plan_.to ? 1 : 0;
        const auto seeker_for = [&](std::uint32_t list) VICINITY_INLINE_LAMBDA {
            return block_seeker<S, N>{broadcast(owners_.lower_at(slots.begin + list)),
                                      lanes<S>::all(square(plan_.radius_of(slots.begin + list))), bounds[list],
                                      ~(own_lane << list)};
        };
        const std::uint32_t count = slots.size();
        for (std::uint32_t list = 0; list < count; list += 2) {
            block_seeker<S, N> one = seeker_for(list);
            if (list + 1 == count) {
                scan_block(metric, candidates, size, one);
            } else {
                block_seeker<S, N> next = seeker_for(list + 1);
                scan_block(metric, candidates, size, one, next);
                bounds[list + 3] = next.end;
            }
            bounds[list + 2] = one.end;
        }
        for (std::uint32_t parity = 0; parity < 2 && !can_permute; ++parity) {
            for (std::uint32_t& hit : slice(bounds[parity], bounds[count + (count + parity) % 2]))
                hit = candidates.ids[hit];
        }
        return sink_(slots.begin, bounds, bounds + 2, count);
    }

    VICINITY_NOINLINE bool list_by_query(std::uint32_t own) {
        scratch<std::uint32_t>& hits = space_.hits;
        hits.clear();
        const std::uint32_t skipped = &plan_.from == &plan_.to ? own : none;
        find_within(plan_.to, plan_.world, owners_.at(own), plan_.radius_of(own), {},
                    [&](const std::uint32_t* slots, std::size_t count) {
                        for (const std::uint32_t slot : slice(slots, count)) {
                            if (slot != skipped) hits.push_back(plan_.lists_slots ? slot : others_.ids[slot]);
                        }
                        return true;
                    });
        std::uint32_t* const bounds[]{hits.begin(), hits.end()};
        return sink_(own, bounds, bounds + 1, 1);
    }

    const neighborhood_plan<S, N>& plan_;
    grid_task_space<S, N>& space_;
    list_sink sink_;
    body_view<S, N> owners_;
    body_view<S, N> others_;
};

/// Calls `serve(plan, space number, slots)` for each task. The slots are split in the same way with any executor or
/// none, so the groups are the same, and with them the order of each list.
template <scalar S, std::size_t N>
VICINITY_NOINLINE errc serve_neighborhoods(
    const grid_store<S, N>& own, const grid_store<S, N>& other, const search_radius<S>& radius, bool lists_slots,
    grid_workspace<S, N>& room, executor_ref execute,
    std::type_identity_t<function_ref<bool(const neighborhood_plan<S, N>&, std::size_t, slot_range, stop_signal&)>>
        serve) {
    const row_set<S, N>& from = set_for_pass(own, {}, 1, room, room.own_copy);
    const row_set<S, N>& to = &other == &own ? from : set_for_pass(other, {}, 1, room, room.other_copy);
    if (radius.is_per_point) room.radii.assign(from.size() + lane_count, 0);
    const errc error = radius.is_per_point ? read_radii(radius, {from.bodies.ids(), from.size()}, room.radii.data())
                                           : validate_distance(radius.common);
    if (error != errc::ok) return error;
    const neighborhood_plan<S, N> plan{from,
                                       to,
                                       own.world,
                                       lesser(radius.common, farthest<S>),
                                       radius.is_per_point ? room.radii.data() : nullptr,
                                       lists_slots};
    const task_split split = split_for_lists(from.size());
    room.provide_for(split.tasks, execute);
    stop_signal stop;
    execute.run(split.tasks, [&](std::size_t task) {
        if (!stop.is_raised() &&
            !serve(plan, room.space_of(task, execute), {split.start(task), split.start(task + 1)}, stop))
            stop.raise();
    });
    return errc::ok;
}

template <scalar S, std::size_t N>
errc grid_engine<S, N>::neighborhoods(const grid_engine& other, const search_radius<S>& radius, list_batch_sink sink,
                                      executor_ref execute) const {
    const grid_loan<S, N> room(workspace_, store_.resource(), store_.resource());
    const auto serve = [&](const neighborhood_plan<S, N>& plan, std::size_t space, slot_range slots,
                           const stop_signal& stop) {
        const auto visit = [&](std::uint32_t first, std::uint32_t* const* begins, std::uint32_t* const* ends,
                               std::uint32_t count) {
            return !stop.is_raised() && sink({plan.from.bodies.ids() + first, begins, ends, count});
        };
        return neighbor_lister<S, N>(plan, room->tasks[space], visit).list(slots);
    };
    return serve_neighborhoods(store_, other.store_, radius, false, *room, execute, serve);
}

template <scalar S, std::size_t N>
errc grid_engine<S, N>::neighborhoods_with_offsets(const grid_engine& other, const search_radius<S>& radius,
                                                   neighbor_batch_sink<S, N> sink, executor_ref execute) const {
    const grid_loan<S, N> room(workspace_, store_.resource(), store_.resource());
    const auto serve = [&](const neighborhood_plan<S, N>& plan, std::size_t space, slot_range slots,
                           const stop_signal& stop) {
        const body_view<S, N> owners = plan.from.bodies.view();
        const body_view<S, N> others = plan.to.bodies.view();
        scratch<point_offset<S, N>>& offsets = room->tasks[space].offsets;
        const auto visit = [&](std::uint32_t first, std::uint32_t* const* begins, std::uint32_t* const* ends,
                               std::uint32_t count) {
            for (std::uint32_t list = 0; list < count && !stop.is_raised(); ++list) {
                const slice<std::uint32_t> hits(begins[list], ends[list]);
                const vec<S, N> center = owners.center_at(first + list);
                offsets.resize(hits.size());
                for (std::size_t i = 0; i < hits.size(); ++i) {
                    const vec<S, N> offset = plan.world.offset(center, others.center_at(hits[i]));
                    offsets[i] = {offset, length_squared(offset)};
                    hits[i] = others.ids[hits[i]];
                }
                if (!sink({space, owners.ids[first + list], hits.data(), offsets.data(), hits.size()})) return false;
            }
            return !stop.is_raised();
        };
        return neighbor_lister<S, N>(plan, room->tasks[space], visit).list(slots);
    };
    return serve_neighborhoods(store_, other.store_, radius, true, *room, execute, serve);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
