// A rebuild reads the caller's bodies into the grid's own columns, leaves out the bad ones, and sorts the rest there.
#pragma once

#include <vicinity/core/undo_guard.hpp>
#include <vicinity/grid/engine.hpp>
#include <vicinity/join/row_sorter.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// So many bodies are checked at once. Only a chunk that fails is checked one by one.
inline constexpr std::uint32_t bodies_a_check = 64;

template <scalar S, std::size_t N>
bool is_chunk_valid(const body_arrays<S, N>& chunk) noexcept {
    const auto are_valid = [](S* values) { return are_in_range(*reinterpret_cast<S(*)[bodies_a_check]>(values)); };
    for (std::size_t a = 0; a < N; ++a) {
        if (!are_valid(chunk.lower[a]) || (chunk.has_boxes() && !are_valid(chunk.upper[a]))) return false;
    }
    if (!chunk.form().has_sizes()) return true;
    if (chunk.radii != nullptr && !are_valid(chunk.radii)) return false;
    lane_mask are_sound = first_lanes(lane_count);
    for (std::uint32_t i = 0; i < bodies_a_check; i += lane_count) {
        const aabb<lanes<S>, N> cores = chunk.cores_in(i);
        are_sound &= all_at_most(cores.lower, cores.upper) & at_most(lanes<S>::all(S{0}), chunk.radii_in(i));
    }
    return are_sound == first_lanes(lane_count);
}

/// Lists the numbers of the good bodies in their ids, and gives each bad one `none` for its slot.
template <scalar S, std::size_t N>
batch_report list_good_bodies(const body_arrays<S, N>& bodies, std::uint32_t count, std::uint32_t* slots) noexcept {
    batch_report report;
    for (std::uint32_t first = 0; first < count; first += bodies_a_check) {
        // The last chunk is checked together with the end of the one before it.
        const std::uint32_t end = lesser(first + bodies_a_check, count);
        if (end >= bodies_a_check && is_chunk_valid(bodies.from(end - bodies_a_check))) {
            write_numbers(bodies.ids + report.accepted, first, end - first);
            report.accepted += end - first;
            continue;
        }
        for (std::uint32_t i = first; i < end; ++i) {
            if (const errc error = validate_body(bodies.unchecked_at(i)); error != errc::ok) {
                slots[i] = none;
                note_skipped(report, i, error);
            } else {
                bodies.ids[report.accepted++] = i;
            }
        }
    }
    return report;
}

template <scalar S, std::size_t N>
batch_report grid_engine<S, N>::rebuild(const grid_input<S, N>& input, executor_ref execute) {
    row_sorter<S, N>::reserve_in_place(store_.set, input.count, input.form);
    reserve_tightly(store_.slots, input.count);

    // Only the reader and the executor can throw from here on. The caller still has the bodies, so start empty.
    undo_guard guard([&] { store_.clear(); });
    clear();
    store_.slots.resize(input.count);
    store_.set.bodies.resize(input.count, input.form);
    const body_arrays<S, N> bodies = store_.set.bodies.arrays();
    const task_split split = split_for(execute, input.count, 4096);
    execute.run(split.tasks, [&](std::size_t task) {
        input.read({split.start(task), split.start(task + 1)}, bodies.from(split.start(task)));
    });

    const batch_report report = list_good_bodies(bodies, input.count, store_.slots.data());
    for (std::size_t i = 0; i < report.accepted && store_.world.wraps(); ++i) {
        const std::uint32_t index = bodies.ids[i];
        const body<S, N> given = bodies.unchecked_at(index);
        if (!store_.world.has_folded(given)) bodies.set(index, store_.world.folded(given), bodies.layers_at(index));
    }
    row_sorter<S, N>::sort_in_place(store_.set, narrow(report.accepted), store_.cell_size, store_.slots.data());
    store_.size = store_.level_starts[1] = store_.set.size();
    store_.level_count = 1;
    if (store_.size != 0) guard.dismiss();
    return report;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
