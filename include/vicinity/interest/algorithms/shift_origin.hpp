// Subtracts a point from everything in an interest manager.
//
// Views, pins and timers hold no position, and a chunk keeps its id, so they carry over as they are. The caches do hold
// positions, which rounding would make untrue. They are dropped, and the next update surveys every perceiver.
#pragma once

#include <vicinity/interest/algorithms/edits.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
aabb<S, N> shifted_core(const perceiver_record<S, N>& eye, const vec<S, N>& origin) noexcept {
    return with_size<S, N>({eye.fixed_core.lower - origin, eye.fixed_core.upper - origin}, eye.fixed_half_size);
}

/// The perceiver may have been removed, since its chunks are still to be reported. A cell ends where coordinates do.
template <scalar S, std::size_t N>
void shift_chunks(interest_store<S, N>& store, perceiver_index index, const vec<S, N>& origin) noexcept {
    for (loaded_chunk<S, N>& each : store.chunks[store.perceivers[index].chunks]) {
        for (vec<S, N>* const corner : {&each.cell.lower, &each.cell.upper}) {
            *corner = per_axis<N>([&](std::size_t a) {
                return clamped((*corner)[a] - origin[a], -coordinate_limit<S>, coordinate_limit<S>);
            });
        }
    }
}

template <scalar S, std::size_t N>
errc interest_engine<S, N>::shift_origin(tree& in, const position& origin, const aabb<S, N>& range) {
    perceiver_store<S, N>& all = store_.perceivers;
    errc error = run<&tree::can_shift>(in, origin, range);
    all.for_each([&](perceiver_index index) {
        const aabb<S, N>& core = all[index].fixed_core;
        if (error != errc::ok || all[index].entity != none) return;
        if (!holds(range, aabb<S, N>{core.lower - origin, core.upper - origin})) error = errc::out_of_range;
    });
    if (error != errc::ok) return error;
    run<&tree::shift_origin>(in, origin);

    for (std::uint32_t entity = 0; entity < in.entities().slot_count(); ++entity) {
        if (in.entities().is_alive(entity)) note_body(in, entity);
    }
    for (std::uint32_t index = 0; index < all.records.slot_count(); ++index) {
        shift_chunks(store_, perceiver_index{index}, origin);
    }
    all.for_each([&](perceiver_index index) {
        all.changes.note(index, is_listed);
        if (all[index].entity != none) return;
        all.count(all[index], -1);
        all[index].fixed_core = shifted_core(all[index], origin);
        all.count(all[index], 1);
    });
    store_.entities.reaches.clear();
    store_.entities.reshaped.clear();
    store_.cache.valid.is_set = false;
    store_.are_views_in_doubt = true;
    return errc::ok;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
