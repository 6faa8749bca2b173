// `move_all` for positions, in three phases.
//
//   1. Tasks move the points that stay in their leaves, which is most. Each writes only to those points' own slots.
//   2. The points that change leaf follow on this thread, since they may divide or merge leaves.
//   3. So do all other bodies, one by one, and the refusals of bad moves.
//
// The phases are the same with any executor or none, so the tree comes out the same.
#pragma once

#include <vicinity/core/undo_guard.hpp>
#include <vicinity/interest/algorithms/edits.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// To find an entity that is given twice, each task has a bit for every entity. So the tasks are few.
inline task_split split_bulk_move(std::size_t count) noexcept {
    task_split split(count, 8192);
    split.tasks = lesser<std::size_t>(std::bit_floor(split.tasks), 16);
    return split;
}

/// After this, a bulk move of `count` entities allocates no scratch, with any executor or none.
template <scalar S, std::size_t N>
void reserve_bulk_move(scratch<move_workspace<S, N>>& tasks, std::size_t count) {
    const std::size_t task_count = split_bulk_move(count).tasks;
    provide_workspaces(tasks, task_count);
    for (std::size_t task = 0; task < task_count; ++task) {
        // A task has the most to do in the coarsest split that uses it.
        const std::size_t fewest_tasks = std::bit_ceil(task + 1);
        tasks[task].clear();
        tasks[task].reserve_more((count + fewest_tasks - 1) / fewest_tasks);
        if (task_count > 1) tasks[task].given.reserve(count);
    }
}

template <scalar S, std::size_t N>
class bulk_move {
    using position = vec<S, N>;
    using tree = tree_engine<S, N>;

public:
    bulk_move(interest_store<S, N>& store, tree& in, slice<const entity_handle> handles) noexcept
        : store_(store), tree_(in), handles_(handles) {}

    /// Returns the tasks' workspaces, whose `others` have the moves that it leaves to the caller: those of boxes and
    /// spheres, and the bad ones.
    slice<const move_workspace<S, N>> move_points(destination_reader<S, N> read, executor_ref execute) {
        task_split split = split_bulk_move(handles_.size());
        if (execute.is_serial()) split.tasks = 1;
        provide_workspaces(store_.plan.moves, split.tasks);
        if (split.tasks > 1 && do_tasks_overlap(split, execute)) split.tasks = 1;
        const slice<move_workspace<S, N>> tasks(store_.plan.moves.data(), split.tasks);
        for (move_workspace<S, N>& each : tasks) each.clear();

        undo_guard on_failure([&] {
            for (const move_workspace<S, N>& task : tasks) {
                for (const std::uint32_t entity : task.to_relocate)
                    store_.entities.centers[entity] = tree_.center_of(entity);
            }
        });
        {
            const undo_guard at_the_end([&] { note_movers(tasks); });
            execute.run(split.tasks, [&](std::size_t task) {
                for (std::uint32_t first = split.start(task), end = split.start(task + 1); first < end;
                     first += batch_size)
                    move_batch(first, lesser(end - first, batch_size), read, tasks[task]);
            });
        }
        for (const move_workspace<S, N>& task : tasks) relocate(task.to_relocate);
        on_failure.dismiss();
        return tasks;
    }

private:
    static constexpr std::uint32_t batch_size = 256;

    /// Whether two tasks would write to one entity.
    [[nodiscard]] bool do_tasks_overlap(const task_split& split, executor_ref execute) {
        const slice<move_workspace<S, N>> tasks(store_.plan.moves.data(), split.tasks);
        const std::uint32_t slot_count = tree_.entities().slot_count();
        execute.run(split.tasks, [&](std::size_t task) {
            bit_set<scratch<std::uint64_t>>& given = tasks[task].given;
            given.provide_for(slot_count);
            given.clear();
            for (const entity_handle each :
                 slice(handles_.data() + split.start(task), handles_.data() + split.start(task + 1))) {
                if (each.index() < slot_count) given.insert(each.index());
            }
        });
        const slice<std::uint64_t> earlier = tasks[0].given.words();
        std::uint64_t repeated = 0;
        for (const move_workspace<S, N>& task : tasks.subspan(1)) {
            const std::uint64_t* const own = task.given.words().data();
            for (std::size_t i = 0, count = lesser(earlier.size(), task.given.words().size()); i < count; ++i) {
                repeated |= earlier[i] & own[i];
                earlier[i] |= own[i];
            }
        }
        return repeated != 0;
    }

    /// The points that really move are picked out, in a loop that calls nothing, and then go to the tree.
    VICINITY_NOINLINE void move_batch(std::uint32_t first, std::uint32_t count, destination_reader<S, N> read,
                                      move_workspace<S, N>& out) {
        position to[batch_size];
        read(first, {to, count});
        out.reserve_more(count);

        position* const centers = store_.entities.centers.data();
        const entity_handle* const given = handles_.data() + first;
        const bool are_valid = are_in_range(slice<const position>(to, count));
        entity_handle movers[batch_size];
        position places[batch_size];
        std::uint32_t others[batch_size];
        std::size_t mover_count = 0;
        std::size_t other_count = 0;
        for (std::uint32_t i = 0; i < count; ++i) {
            const entity_handle handle = movers[mover_count] = given[i];
            if ((are_valid || is_in_range(to[i])) && tree_.entities().contains(handle) &&
                is_point(tree_.kind_of(handle.index()))) [[likely]] {
                // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): it has no branch, and -0 may count as a move.
                const bool stays = std::memcmp(centers + handle.index(), &to[i], sizeof(position)) == 0;
                places[mover_count] = centers[handle.index()] = to[i];
                mover_count += stays ? 0 : 1;
            } else {
                others[other_count++] = i;
            }
        }
        for (const std::uint32_t i : slice(others, other_count)) out.others.append(to[i], first + i);
        store_.entities.changes.mark_each(slice<const entity_handle>(movers, mover_count), was_moved, out.newly_changed,
                                          out.changed_again);

        // The next batch's handles arrive while the tree works on this one.
        const slice<const entity_handle> coming = handles_.subspan(first + count);
        prefetch_bytes(coming.data(), lesser<std::size_t>(coming.size(), batch_size) * sizeof(entity_handle));
        for (std::size_t i = 0; i < mover_count; ++i) {
            i += run<&tree::move_within_leaves>(tree_, slice<const entity_handle>(movers + i, mover_count - i),
                                                slice<const position>(places + i, mover_count - i));
            if (i != mover_count) out.to_relocate.push_back(movers[i].index());
        }
    }

    /// Each point goes to its center, which for one that is given twice is the later place.
    void relocate(slice<const std::uint32_t> points) {
        leaf_observer<S, N> leaves(store_, tree_);
        for (const std::uint32_t point : points) {
            const position& to = store_.entities.centers[point];
            leaves.around_move(point, to, [&] { run<&tree::move_center>(tree_, point, to); });
        }
    }

    void note_movers(slice<const move_workspace<S, N>> tasks) noexcept {
        std::size_t count = 0;
        for (const move_workspace<S, N>& task : tasks) {
            store_.entities.changes.list(task.newly_changed);
            count += task.newly_changed.size() + task.changed_again.size();
        }
        tree_.note_moves(count, [&](const auto& note) {
            for (const move_workspace<S, N>& task : tasks) {
                for (const std::uint32_t entity : task.newly_changed) note(entity);
                for (const std::uint32_t entity : task.changed_again) note(entity);
            }
        });
    }

    interest_store<S, N>& store_;
    tree& tree_;
    slice<const entity_handle> handles_;
};

template <scalar S, std::size_t N>
batch_report interest_engine<S, N>::move_all(tree& in, slice<const entity_handle> handles,
                                             destination_reader<S, N> read, executor_ref execute) {
    batch_report report;
    for (const move_workspace<S, N>& task : bulk_move<S, N>(store_, in, handles).move_points(read, execute)) {
        for (const postponed_move<S, N>& each : task.others) {
            const entity_handle handle = handles[each.place];
            const errc error = in.entities().contains(handle) ? move(in, handle.index(), each.to) : errc::stale_handle;
            if (error != errc::ok) note_skipped(report, each.place, error);
        }
    }
    report.accepted = handles.size() - report.skipped;
    return report;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
