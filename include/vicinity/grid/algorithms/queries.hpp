// Searches from one shape or position.
#pragma once

#include <vicinity/grid/engine.hpp>
#include <vicinity/join/run_finder.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Hands on the slots around a box that pass `test(bodies, first slot)`, which gives a mask for eight.
template <scalar S, std::size_t N, class Test>
VICINITY_INLINE bool scan_around(const row_set<S, N>& set, const wrapping<S, N>& world, const aabb<S, N>& box,
                                 S distance, layer_choice choice, const Test& test, grid_slot_sink sink) {
    if (!choice.takes(all_layers)) return true;
    const auto scan = [&](slice<const slot_range> runs) {
        constexpr std::size_t capacity = 256;
        std::uint32_t hits[capacity + lane_count];
        std::uint32_t* end = hits;
        const auto hand_on = [&] { return sink(hits, static_cast<std::size_t>(std::exchange(end, hits) - hits)); };
        const Test own_test = test;  // A local copy stays in registers, whatever the stores below may overwrite.
        const body_view<S, N> bodies = set.bodies.view();
        for (const slot_range run : runs) {
            for (std::uint32_t slot = run.begin; slot < run.end; slot += lane_count) {
                end = append_positions(
                    end, own_test(bodies, slot) & first_lanes(run.end - slot) & lanes_taken(bodies, slot, choice),
                    slot);
                if (end >= hits + capacity && !hand_on()) return false;
            }
        }
        return end == hits || hand_on();
    };
    return run_finder<S, N>(set, scan).find(world, box, distance, choice);
}

/// The same for a test of one body at a time.
template <scalar S, std::size_t N>
VICINITY_NOINLINE bool scan_singly(const row_set<S, N>& set, const wrapping<S, N>& world, const aabb<S, N>& box,
                                   S distance, layer_choice choice,
                                   std::type_identity_t<function_ref<bool(const body<S, N>&)>> accepts,
                                   grid_slot_sink sink) {
    const auto scan = [&](slice<const slot_range> runs) {
        constexpr std::size_t capacity = 256;
        std::uint32_t hits[capacity];
        std::size_t count = 0;
        const body_view<S, N> bodies = set.bodies.view();
        for (const slot_range run : runs) {
            for (std::uint32_t slot = run.begin; slot < run.end; ++slot) {
                if (bodies.ids[slot] == none || !choice.takes(bodies.layers_at(slot))) continue;
                hits[count] = slot;
                count += accepts(bodies.at(slot)) ? 1U : 0U;
                if (count == capacity && !sink(hits, std::exchange(count, 0))) return false;
            }
        }
        return count == 0 || sink(hits, count);
    };
    return run_finder<S, N>(set, scan).find(world, box, distance, choice);
}

/// The bodies whose surfaces are within a distance of a folded body's.
template <scalar S, std::size_t N>
VICINITY_NOINLINE bool find_within(const row_set<S, N>& set, const wrapping<S, N>& world, const body<S, N>& from,
                                   S distance, layer_choice choice, grid_slot_sink sink) {
    using wide = lanes<S>;
    const S reach = lesser(from.radius + distance, farthest<S>);
    const bool meets_seam = run_finder<S, N>::meets_seam(set, world, from.core, reach);
    if (!set.has_sizes() && !has_corners(from.kind)) {
        const auto test = [&world, meets_seam, center = broadcast(from.core.lower), limit = wide::all(square(reach))](
                              const body_view<S, N>& bodies, std::size_t slot) VICINITY_INLINE_LAMBDA {
            const vec<wide, N> points = bodies.lower_in(slot);
            return at_most(meets_seam ? world.distances_squared(center, points) : distance_squared(center, points),
                           limit);
        };
        return scan_around(set, world, from.core, reach, choice, test, sink);
    }
    if (meets_seam) {
        const auto is_within = [&](const body<S, N>& each) {
            return length_squared(world.between(from.core, each.core).gaps) <=
                   reach_squared(from.radius, each.radius, distance, farthest<S>);
        };
        return scan_singly(set, world, from.core, padded(reach), choice, is_within, sink);
    }
    const auto test = [core = broadcast(from.core), radius = wide::all(from.radius), gap = wide::all(distance)](
                          const body_view<S, N>& bodies, std::size_t slot) VICINITY_INLINE_LAMBDA {
        return at_most(distance_squared(core, bodies.cores_in(slot)),
                       reach_squared(radius, bodies.radii_in(slot), gap, wide::all(farthest<S>)));
    };
    return scan_around(set, world, from.core, padded(reach), choice, test, sink);
}

template <scalar S, std::size_t N>
bool grid_engine<S, N>::query_sphere(const vec<S, N>& center, S radius, layer_mask layers, grid_slot_sink sink) const {
    if (!is_in_range(center) || validate_distance(radius) != errc::ok) return true;
    return find_within(store_.set, store_.world, body_of(store_.world.folded(center)), lesser(radius, farthest<S>),
                       layer_choice::of_search(layers), sink);
}

/// The part of a query's box in which a body can be. A body may reach beyond the range of coordinates by its radius.
template <scalar S, std::size_t N>
std::optional<aabb<S, N>> reachable_part_of(const aabb<S, N>& box) noexcept {
    if (!is_finite(box.lower) || !is_finite(box.upper)) return std::nullopt;
    const aabb<S, N> part = intersection(box, everywhere<S, N>);
    return all_at_most(part.lower, part.upper) != 0 ? std::optional(part) : std::nullopt;
}

template <scalar S, std::size_t N>
bool grid_engine<S, N>::query_box(const aabb<S, N>& box, layer_mask layers, grid_slot_sink sink) const {
    const std::optional<aabb<S, N>> area = reachable_part_of(box);
    if (!area) return true;
    const layer_choice choice = layer_choice::of_search(layers);
    if (run_finder<S, N>::meets_seam(store_.set, store_.world, *area, 0)) {
        const auto touches_image = [&](const body<S, N>& each) {
            const aabb<S, N> core = shifted(each.core, store_.world.shift_toward(*area, each.center()));
            return each.radius > 0 ? distance_squared(*area, core) <= square(each.radius) : touches(*area, core) != 0;
        };
        return scan_singly(store_.set, store_.world, *area, S{0}, choice, touches_image, sink);
    }
    const auto test = [wide = broadcast(*area)](const body_view<S, N>& bodies, std::size_t slot)
                          VICINITY_INLINE_LAMBDA {
                              if (bodies.radii != nullptr)
                                  return overlapping(wide, bodies.cores_in(slot), bodies.radii_in(slot));
                              return touches(wide, bodies.cores_in(slot));
                          };
    return scan_around(store_.set, store_.world, *area, S{0}, choice, test, sink);
}

template <scalar S, std::size_t N>
bool grid_engine<S, N>::query_candidates(const aabb<S, N>& bounds, layer_mask layers, grid_slot_sink sink) const {
    using wide = lanes<S>;
    const std::optional<aabb<S, N>> area = reachable_part_of(bounds);
    if (!area) return true;
    const layer_choice choice = layer_choice::of_search(layers);
    if (run_finder<S, N>::meets_seam(store_.set, store_.world, *area, 0))
        return scan_singly(store_.set, store_.world, *area, S{0}, choice, accept_all{}, sink);
    const auto test = [box = broadcast(*area)](const body_view<S, N>& bodies, std::size_t slot) VICINITY_INLINE_LAMBDA {
        if (bodies.radii == nullptr) return touches(box, bodies.cores_in(slot));
        return overlapping(box, bodies.cores_in(slot), product(bodies.radii_in(slot), wide::all(1 + 4 * epsilon<S>)));
    };
    return scan_around(store_.set, store_.world, *area, S{0}, choice, test, sink);
}

template <scalar S, std::size_t N>
bool grid_engine<S, N>::holds_any(body_kind wanted, layer_mask layers) const {
    for (const row_table<S, N>& table : store_.set.tables) {
        const body_view<S, N> bodies = store_.set.view_for(table);
        if ((table.layers & layers) == 0 || (has_corners(wanted) ? !bodies.has_boxes() : bodies.radii == nullptr))
            continue;
        for (std::uint32_t slot = table.slots.begin; slot < table.slots.end; ++slot) {
            if (bodies.at(slot).kind == wanted && (bodies.layers_at(slot) & layers) != 0) return true;
        }
    }
    return false;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
