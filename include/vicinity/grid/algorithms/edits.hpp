// The calls that change some of a grid's bodies. storage/store.hpp explains the levels and the tail.
#pragma once

#include <vicinity/core/undo_guard.hpp>
#include <vicinity/grid/storage/workspace.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Copies the chosen bodies of some slots to the start of `to`. Returns how many.
template <scalar S, std::size_t N>
VICINITY_NOINLINE std::uint32_t copy_live_bodies(const body_view<S, N>& from, slot_range slots,
                                                 const body_arrays<S, N>& to, layer_choice choice = {}) noexcept {
    const auto copy = [&](slot_range stretch, std::uint32_t place) {
        const auto copy_column = [&](auto* column, const auto* values) {
            copy_elements(values + stretch.begin, stretch.size(), column + place);
        };
        for_each_column(to, from, copy_column);
        copy_column(to.ids, from.ids);
        return stretch.size();
    };
    std::uint32_t count = 0;
    for (slot_range stretch{slots.begin, slots.begin}; stretch.begin < slots.end; stretch.begin = ++stretch.end) {
        while (stretch.end < slots.end && from.ids[stretch.end] != none && choice.takes(from.layers_at(stretch.end)))
            ++stretch.end;
        if (stretch.size() != 0) count += copy(stretch, count);
    }
    return count;
}

/// Makes some bodies one level, in place of the tail and of all but the lowest levels.
template <scalar S, std::size_t N>
void replace_levels(grid_store<S, N>& store, std::uint32_t kept_levels, const body_view<S, N>& bodies,
                    std::uint32_t count, column<std::uint32_t>& keys) {
    row_sorter<S, N>::sort(store.set, store.level_starts[kept_levels], bodies, count, store.cell_size, keys);
    for (std::uint32_t i = 0; i < count; ++i) store.slots[bodies.ids[i]] = keys[i];
    store.level_count = kept_levels + (count != 0 ? 1 : 0);
    store.level_starts[store.level_count] = store.set.size();
}

/// Sorts the workspace's first `arrivals` staged bodies into a store, with its tail and the levels that are too small
/// to lie below them. The staged columns have all that the store has. If memory runs out, nothing has changed.
template <scalar S, std::size_t N>
VICINITY_NOINLINE void merge_levels(grid_store<S, N>& store, grid_workspace<S, N>& room, std::uint32_t arrivals,
                                    bool takes_all) {
    // Vacant slots in the lowest level cost memory, and those in the others only a little time.
    const auto is_too_small = [&](std::uint32_t level) {
        const std::uint64_t above = store.set.size() - store.level_starts[level + 1] + arrivals;
        return store.level_starts[level + 1] - store.level_starts[level] < above * (level == 0 ? 8 : 3);
    };
    std::uint32_t kept_levels = takes_all ? 0 : lesser(store.level_count, store.most_levels - 1);
    while (kept_levels != 0 && is_too_small(kept_levels - 1)) --kept_levels;
    const slot_range taken{store.level_starts[kept_levels], store.set.size()};
    const body_form form = room.staged.form();
    const std::uint32_t most = arrivals + lesser(taken.size(), store.size);
    room.staged.resize(most, form);
    store.set.bodies.resize(store.set.size(), form);
    const std::uint32_t count =
        arrivals + copy_live_bodies(store.set.bodies.view(), taken, room.staged.arrays().from(arrivals));
    replace_levels(store, kept_levels, room.staged.view(), count, room.keys);
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE void grid_engine<S, N>::merge(bool takes_all) {
    const grid_loan<S, N> room(workspace_, store_.resource(), store_.resource());
    room->staged.resize(0, store_.set.bodies.form());
    merge_levels(store_, *room, 0, takes_all);
}

template <scalar S, std::size_t N>
batch_report grid_engine<S, N>::insert_all(const grid_input<S, N>& input) {
    const grid_loan<S, N> room(workspace_, store_.resource(), store_.resource());
    room->staged.resize(input.count, input.form);
    const body_arrays<S, N> staged = room->staged.arrays();
    input.read({0, input.count}, staged);

    // An index is claimed at once, so that a second use of it in this batch is refused.
    constexpr std::uint32_t claimed = none - 1;
    std::uint32_t count = 0;
    undo_guard guard([&] {
        for (std::uint32_t i = 0; i < count; ++i) store_.slots[room->staged.ids()[i]] = none;
    });
    batch_report report;
    for (std::uint32_t i = 0; i < input.count; ++i) {
        const std::uint32_t index = staged.ids[i];
        const body<S, N> given = staged.unchecked_at(i);
        const errc error = index == none            ? errc::limit_reached
                           : store_.contains(index) ? errc::index_in_use
                                                    : validate_body(given);
        if (error != errc::ok) {
            note_skipped(report, i, error);
            continue;
        }
        store_.slots.extend(index + std::size_t{1}, none);
        store_.slots[index] = claimed;
        staged.set(count, store_.world.folded(given), staged.layers_at(i));
        staged.ids[count++] = index;
    }
    report.accepted = count;
    if (count == 0) return report;
    room->staged.resize(count, input.form | store_.set.bodies.form());
    merge_levels(store_, *room, count, false);
    guard.dismiss();
    forget_caches();
    store_.size += count;
    return report;
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE void grid_engine<S, N>::place(std::uint32_t index, const body<S, N>& shape, layer_mask layers) {
    row_set<S, N>& set = store_.set;
    const body_form form = set.bodies.form() | body_form::of(shape, layers);
    if (const std::uint32_t slot = store_.slots[index]; slot != none && form == set.bodies.form()) {
        const row_table<S, N>& table = set.tables[set.table_of(slot)];
        const std::uint32_t* const cell =
            set.starts_of(table) + table.grid.number_of(table.grid.cell_of(shape.core.lower));
        if (cell[0] <= slot && slot < cell[1] && table.could_hold(shape, layers)) {
            forget_caches();
            return set.bodies.arrays().set(slot, shape, layers);
        }
    }

    if (store_.tail_size() >= store_.longest_tail) merge(false);
    const std::uint32_t slot = set.size();
    set.reserve(slot + std::size_t{1}, set.tables.size() + 1, form);
    forget_caches();
    if (store_.tail_size() == 0) set.tables.push_back({.slots = {slot, slot}, .layers = layers});
    set.bodies.resize(slot + std::size_t{1}, form);
    row_table<S, N>& tail = set.tables.back();
    if (!tail.could_hold(shape, layers)) {
        tail.widen_for(shape, layers);
        set.index_tables(set.tables.size() - 1);
    }
    tail.slots.end = slot + 1;
    set.starts.resize(slot + std::size_t{2});
    set.starts[tail.slots.begin] = tail.slots.begin;
    set.starts[tail.slots.begin + 1] = set.starts[slot + 1] = slot + 1;

    const body_arrays<S, N> bodies = set.bodies.arrays();
    if (store_.slots[index] != none) bodies.vacate(store_.slots[index]);
    bodies.set(slot, shape, layers);
    bodies.ids[slot] = index;
    store_.slots[index] = slot;
}

template <scalar S, std::size_t N>
errc grid_engine<S, N>::insert(std::size_t index, const body<S, N>& shape, layer_mask layers) {
    if (index >= size_limit) return errc::limit_reached;
    if (store_.contains(index)) return errc::index_in_use;
    if (const errc error = validate_body(shape); error != errc::ok) return error;
    store_.slots.extend(index + 1, none);
    place(narrow(index), store_.world.folded(shape), layers);
    ++store_.size;
    return errc::ok;
}

template <scalar S, std::size_t N>
errc grid_engine<S, N>::move(std::size_t index, const body<S, N>& shape) {
    if (!store_.contains(index)) return errc::unknown_index;
    if (const errc error = validate_body(shape); error != errc::ok) return error;
    const bool keeps_size = is_point(shape.kind);
    const body<S, N> moved =
        keeps_size ? store_.centered_at(narrow(index), shape.core.lower) : store_.world.folded(shape);
    if (has_corners(moved.kind) && moved.validate() != errc::ok) return errc::out_of_range;
    place(narrow(index), moved, store_.set.bodies.view().layers_at(store_.slots[index]));
    if (!keeps_size) store_.sizes.forget(narrow(index));
    return errc::ok;
}

template <scalar S, std::size_t N>
errc grid_engine<S, N>::set_layers(std::size_t index, layer_mask layers) {
    if (!store_.contains(index)) return errc::unknown_index;
    place(narrow(index), store_.body_of(index), layers);
    return errc::ok;
}

template <scalar S, std::size_t N>
errc grid_engine<S, N>::remove(std::size_t index) {
    if (!store_.contains(index)) return errc::unknown_index;
    // Searches still test vacant slots, so those must not come to outnumber the bodies.
    if (store_.set.size() > 2 * store_.size + store_.longest_tail) merge(true);
    forget_caches();
    store_.set.bodies.arrays().vacate(std::exchange(store_.slots[index], none));
    store_.sizes.forget(narrow(index));
    if (--store_.size == 0) store_.clear();
    return errc::ok;
}

/// Rounding may take any body to another cell, so all are sorted anew. That is rare, so its scratch is not kept.
template <scalar S, std::size_t N>
errc grid_engine<S, N>::shift_origin(const vec<S, N>& origin) {
    if (const errc error = validate_position(origin); error != errc::ok || store_.size == 0) return error;
    body_columns<S, N> moved(store_.resource());
    moved.resize(store_.size, store_.set.bodies.form() | body_form{.has_boxes = !store_.sizes.empty()});
    const body_arrays<S, N> bodies = moved.arrays();
    std::uint32_t count = 0;
    for (std::uint32_t index = 0; count < store_.size; ++index) {
        if (!store_.contains(index)) continue;
        const body<S, N> each = store_.centered_at(index, store_.body_of(index).center() - origin);
        if (each.validate() != errc::ok) return errc::out_of_range;
        bodies.set(count, each, store_.set.bodies.view().layers_at(store_.slots[index]));
        bodies.ids[count++] = index;
    }
    column<std::uint32_t> keys(store_.resource());
    replace_levels(store_, 0, moved.view(), count, keys);
    forget_caches();
    return errc::ok;
}

template <scalar S, std::size_t N>
void grid_engine<S, N>::reserve(std::size_t count) {
    row_sorter<S, N>::reserve_in_place(store_.set, narrow(count), store_.set.bodies.form());
    reserve_tightly(store_.slots, count);
}

template <scalar S, std::size_t N>
void grid_engine<S, N>::shrink_to_fit() {
    release_workspace();
    forget_caches();
    while (!store_.slots.empty() && store_.slots.back() == none) store_.slots.pop_back();
    shrink_buffers(*this);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
