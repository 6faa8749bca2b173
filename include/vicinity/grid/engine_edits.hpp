// The bodies of the grid engine's calls that change its points.
#pragma once

#include <vicinity/grid/engine.hpp>
#include <vicinity/grid/workspace.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Whether the tail has room for this many more points, or for the lists of as many more patches.
template <scalar S, std::size_t N>
VICINITY_INLINE bool tail_has_room(const point_store<S, N>& store, std::size_t count) noexcept {
    const std::size_t used = greater<std::size_t>(store.tail.size(), store.tail.patch_count());
    return store.sorted_count + used + count + lane_count <= store.stride();
}

/// Gives a point the next slot of the tail. `patch` is from `tail.prepare`.
template <scalar S, std::size_t N>
void append_to_tail(point_store<S, N>& store, point_index index, const vec<S, N>& where, std::uint32_t patch) {
    const grid_slot slot{store.slot_count()};
    store.tail.add(patch);
    store.write(slot, where);
    store.indices[slot] = index;
    store.slots[index] = slot;
    store.vacate(grid_slot{slot + lane_count});
}

/// Takes a point out of its slot. If that is in the tail it is unlinked too, or searches would follow a growing trail.
template <scalar S, std::size_t N>
void release_slot(point_store<S, N>& store, point_index index) noexcept {
    const grid_slot slot = std::exchange(store.slots[index], grid_slot{none});
    store.vacate(slot);
    if (slot >= store.sorted_count) store.tail.unlink(tail_place{slot - store.sorted_count});
}

template <scalar S, std::size_t N>
batch_report grid_engine<S, N>::rebuild(std::uint32_t count, position_reader<S> read, executor_ref execute) {
    workspace_.forget_pairs();
    workspace().sorter.sort(points_, count, read, execute);
    batch_report report{.accepted = points_.size, .skipped = count - points_.size};
    if (report.skipped == 0) return report;
    std::uint32_t first = 0;
    while (points_.contains(first)) ++first;
    position bad{};
    read(&first, 1, bad.at, 1);
    report.first_skipped = first;
    report.error = validate_position(bad);
    return report;
}

template <scalar S, std::size_t N>
batch_report grid_engine<S, N>::insert_all(std::size_t count, indexed_point_reader<S, N> read) {
    workspace_.forget_pairs();
    grid_workspace<S, N>& own = workspace();
    buffer<indexed_point<S, N>>& arrivals = own.merger.arrivals;
    const bool fits_tail = tail_has_room(points_, count);
    arrivals.clear();
    if (!fits_tail) own.merger.take_tail_of(points_);
    const std::size_t first_new = arrivals.size();
    arrivals.resize(first_new + count);
    read(count, arrivals.data() + first_new);

    // An index is claimed at once, so that a second use of it in this batch is refused.
    constexpr grid_slot claimed{none - 1};
    std::size_t end = first_new;
    undo_guard guard([&] {
        for (std::size_t i = first_new; i < end; ++i) {
            const point_index index{narrow(arrivals[i].index)};
            if (points_.slots[index] != claimed) release_slot(points_, index);
            points_.slots[index] = grid_slot{none};
        }
    });
    batch_report report;
    for (std::size_t i = 0; i < count; ++i) {
        const indexed_point<S, N> each = arrivals[first_new + i];
        if (const errc error = verdict_on_insert(each.index, each.position); error != errc::ok) {
            note_skipped(report, i, error);
            continue;
        }
        points_.slots.extend(each.index + 1, grid_slot{none});
        points_.slots[point_index{narrow(each.index)}] = claimed;
        arrivals[end++] = {points_.space.folded(each.position), each.index};
    }
    arrivals.truncate(end);
    report.accepted = end - first_new;

    const std::uint32_t size = points_.size + narrow(report.accepted);
    if (fits_tail) {
        for (const indexed_point<S, N>& each : arrivals) {
            const std::uint32_t patch = points_.tail.prepare(points_.space.cell_of(each.position));
            append_to_tail(points_, point_index{narrow(each.index)}, each.position, patch);
        }
        points_.size = size;
    } else {
        own.merger.merge(points_, size, own.spare, own.sorter);
    }
    guard.dismiss();
    return report;
}

template <scalar S, std::size_t N>
errc grid_engine<S, N>::verdict_on_insert(std::size_t index, const position& where) const noexcept {
    if (index >= size_limit) return errc::limit_reached;
    return points_.contains(index) ? errc::index_in_use : validate_position(where);
}

template <scalar S, std::size_t N>
errc grid_engine<S, N>::insert(std::size_t index, position where) {
    if (const errc error = verdict_on_insert(index, where); error != errc::ok) return error;
    workspace_.forget_pairs();
    points_.slots.extend(index + 1, grid_slot{none});
    if (!tail_has_room(points_, 1)) sort();
    where = points_.space.folded(where);
    append_to_tail(points_, point_index{narrow(index)}, where, points_.tail.prepare(points_.space.cell_of(where)));
    ++points_.size;
    return errc::ok;
}

template <scalar S, std::size_t N>
errc grid_engine<S, N>::move(std::size_t index, position where) {
    if (!points_.contains(index)) return errc::unknown_index;
    if (!is_in_range(where)) return validate_position(where);
    workspace_.forget_pairs();
    const point_index own{narrow(index)};
    where = points_.space.folded(where);
    const cell_key<N> cell = points_.space.cell_of(where);
    if (!is_same_key(cell, points_.space.cell_of(points_.at(points_.slots[own])))) {
        if (!tail_has_room(points_, 1)) sort();
        const std::uint32_t patch = points_.tail.prepare(cell);
        const grid_slot slot = points_.slots[own];
        if (slot < points_.sorted_count) {
            points_.vacate(slot);
            append_to_tail(points_, own, where, patch);
        } else {
            points_.tail.relink(tail_place{slot - points_.sorted_count}, patch);
        }
    }
    points_.write(points_.slots[own], where);
    return errc::ok;
}

template <scalar S, std::size_t N>
errc grid_engine<S, N>::remove(std::size_t index) {
    if (!points_.contains(index)) return errc::unknown_index;
    workspace_.forget_pairs();
    // Searches still test vacant slots, so those must not come to outnumber the points.
    if (points_.slot_count() > 2 * points_.size + 64) sort();
    release_slot(points_, point_index{narrow(index)});
    --points_.size;
    return errc::ok;
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE void grid_engine<S, N>::sort() {
    grid_workspace<S, N>& own = workspace();
    own.merger.take_tail_of(points_);
    own.merger.merge(points_, points_.size, own.spare, own.sorter);
}

template <scalar S, std::size_t N>
void grid_engine<S, N>::reserve(std::size_t count) {
    const std::size_t longest_stride = points_.stride_for(count, count);
    points_.coordinates.reserve(N * longest_stride);
    points_.indices.reserve(longest_stride);
    points_.slots.reserve(count);
    workspace().sorter.reserve(count);
}

template <scalar S, std::size_t N>
void grid_engine<S, N>::shrink_to_fit() {
    if (points_.size == 0) points_.clear();
    if (!points_.is_sorted()) sort();
    release_workspace();
    while (!points_.slots.empty() && points_.slots.back() == none) points_.slots.pop_back();
    points_.tail.release();
    if (points_.size == 0) points_.table = cell_table<N>(points_.resource());
    shrink_buffers(points_);
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE grid_workspace<S, N>& grid_engine<S, N>::workspace() {
    using held = grid_workspace<S, N>;
    if (workspace_.held == nullptr) {
        void* const bytes = points_.resource()->allocate(sizeof(held), alignof(held));
        workspace_.held = ::new (bytes) held(points_.space, points_.resource());
    }
    return *workspace_.held;
}

template <scalar S, std::size_t N>
std::size_t grid_engine<S, N>::workspace_bytes() const noexcept {
    return workspace_.held == nullptr ? 0 : sizeof(*workspace_.held) + allocated_bytes(*workspace_.held);
}

template <scalar S, std::size_t N>
VICINITY_NOINLINE void grid_engine<S, N>::release_workspace() noexcept {
    using held = grid_workspace<S, N>;
    if (workspace_.held == nullptr) return;
    workspace_.forget_pairs();
    workspace_.held->~held();
    points_.resource()->deallocate(std::exchange(workspace_.held, nullptr), sizeof(held), alignof(held));
}

}  // namespace vicinity::detail::inline VICINITY_ISA
