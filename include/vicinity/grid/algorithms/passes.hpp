// What the whole-set passes share: their radii, a way to stop, and copies of the bodies in tables that suit them.
#pragma once

#include <vicinity/grid/algorithms/edits.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Tells the other tasks that a visitor has asked to stop.
class stop_signal {
public:
    [[nodiscard]] bool is_raised() const noexcept { return raised_.load(std::memory_order_relaxed); }
    void raise() noexcept { raised_.store(true, std::memory_order_relaxed); }

private:
    std::atomic<bool> raised_{false};
};

/// Reads and validates the radius of each of some ids. That of a vacant slot is zero.
template <scalar S>
VICINITY_NOINLINE errc read_radii(const search_radius<S>& given, slice<const std::uint32_t> ids, S* radii) {
    const radius_reader<S>& projected = reader_in(given);
    const std::size_t radius_count = projected.read ? projected.count : given.each.size();
    for (std::size_t first = 0, end = 0; first < ids.size(); first = end + 1) {
        // One stretch of slots, up to a vacant one or one that has no radius.
        for (end = first; end < ids.size() && ids[end] != none && ids[end] < radius_count;) ++end;
        if (projected.read) projected.read(ids.data() + first, end - first, radii + first);
        for (std::size_t slot = first; slot < end; ++slot) {
            const S radius = projected.read ? radii[slot] : given.each[ids[slot]];
            if (const errc error = validate_distance(radius); error != errc::ok) return error;
            radii[slot] = lesser(radius, farthest<S>);
        }
        if (end < ids.size() && ids[end] != none) return errc::size_mismatch;
        if (end < ids.size()) radii[end] = 0;
    }
    return errc::ok;
}

/// Stages a store's bodies for a sort. Each keeps only the layers that tell which of the two sides it is on.
template <scalar S, std::size_t N>
VICINITY_NOINLINE body_arrays<S, N> stage_all(const grid_store<S, N>& store, layer_pair sides,
                                              body_columns<S, N>& staged) {
    body_form form = store.set.bodies.form();
    form.has_layers = form.has_layers && (sides.first != all_layers || sides.second != all_layers);
    staged.resize(store.size, form);
    const body_arrays<S, N> bodies = staged.arrays();
    copy_live_bodies(store.set.bodies.view(), {0, store.set.size()}, bodies);
    const layer_mask only_first = sides.first & ~sides.second;
    const layer_mask only_second = sides.second & ~sides.first;
    for (std::uint32_t i = 0; i < store.size && form.has_layers; ++i) {
        const bool is_first = layer_choice::of_side(sides.first).takes(bodies.layers[i]);
        const bool is_second = layer_choice::of_side(sides.second).takes(bodies.layers[i]);
        bodies.layers[i] = is_first && is_second ? all_layers : is_first ? only_first : is_second ? only_second : 0;
    }
    return bodies;
}

/// A pass joins each table with all that overlap it. So where it takes more than `most` masks of layers, it is quicker
/// to sort the bodies again with no regard to those. Gives the store's own set, or else `copy`.
template <scalar S, std::size_t N>
const row_set<S, N>& set_for_pass(const grid_store<S, N>& store, layer_pair sides, std::size_t most,
                                  grid_workspace<S, N>& room, row_set<S, N>& copy) {
    if (!store.set.bodies.form().has_layers) return store.set;
    std::size_t masks = 0;
    const row_table<S, N>* last = nullptr;
    for (const row_table<S, N>& each : store.set.tables) {
        // The tables of one mask follow each other. One with few bodies costs the others little.
        const bool is_taken = layer_choice::of_side(sides.first).takes(each.layers) ||
                              layer_choice::of_side(sides.second).takes(each.layers);
        if (!is_taken || each.slots.size() < store.size / 32 || (last != nullptr && last->layers == each.layers))
            continue;
        last = &each;
        ++masks;
    }
    if (masks <= most) return store.set;
    row_sorter<S, N>::sort(copy, 0, stage_all(store, sides, room.staged).as_const(), store.size, store.cell_size,
                           room.keys);
    return copy;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
