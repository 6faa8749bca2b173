// All of a grid's scratch. The shell does not include this, and so need not compile the join.
#pragma once

#include <vicinity/core/undo_guard.hpp>
#include <vicinity/grid/engine.hpp>
#include <vicinity/grid/storage/candidate_block.hpp>
#include <vicinity/join/cast_batch.hpp>
#include <vicinity/join/nearest.hpp>
#include <vicinity/join/schedule.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// What one task of a pass works in.
template <scalar S, std::size_t N>
struct alignas(2 * cache_line) grid_task_space {
    explicit grid_task_space(memory* resource) noexcept
        : block(resource), hits(resource), offsets(resource), nearest(resource), casts(resource) {}

    static void parts(auto list) {
        list(&grid_task_space::block, &grid_task_space::hits, &grid_task_space::offsets, &grid_task_space::nearest,
             &grid_task_space::casts);
    }

    [[nodiscard]] std::size_t bytes() const noexcept { return allocated_bytes(*this); }

    candidate_block<S, N> block;
    scratch<std::uint32_t> hits;
    scratch<point_offset<S, N>> offsets;
    scratch<ranked_body<S>> nearest;
    cast_batch<S, N> casts;
};

template <scalar S, std::size_t N>
struct grid_workspace {
    explicit grid_workspace(memory* resource) noexcept
        : staged(resource),
          keys(resource),
          radii(resource),
          own_copy(resource),
          other_copy(resource),
          schedule(resource),
          tasks(resource) {}

    static void parts(auto list) {
        list(&grid_workspace::staged, &grid_workspace::keys, &grid_workspace::radii, &grid_workspace::own_copy,
             &grid_workspace::other_copy, &grid_workspace::schedule, &grid_workspace::tasks);
    }

    /// Makes sure that each task has a space. Without an executor they run in turn, and share the first.
    void provide_for(std::size_t task_count, executor_ref execute) {
        provide_workspaces(tasks, execute.is_serial() ? 1 : greater<std::size_t>(task_count, 1));
    }

    [[nodiscard]] static std::size_t space_of(std::size_t task, executor_ref execute) noexcept {
        return execute.is_serial() ? 0 : task;
    }

    body_columns<S, N> staged;   ///< Bodies that are about to be sorted,
    column<std::uint32_t> keys;  ///< and the slots that they get.
    scratch<S> radii;            ///< A pass's radius for each slot.
    row_set<S, N> own_copy;      ///< The bodies of a pass's two grids, if it needs them in other tables.
    row_set<S, N> other_copy;
    pair_schedule<S, N> schedule;
    scratch<grid_task_space<S, N>> tasks;
};

/// The grid's workspace for the length of a call. Const calls may run on many threads at once: one of them gets the
/// grid's, which it keeps for the next frame, and the others make their own.
template <scalar S, std::size_t N>
class grid_loan {
    using workspace = grid_workspace<S, N>;

public:
    VICINITY_NOINLINE grid_loan(const workspace_holder<workspace>& holder, memory* own, memory* fallback) {
        if (holder.is_lent.exchange(true, std::memory_order_acquire)) {
            borrowed_ = &temporary_.emplace(fallback);
            return;
        }
        undo_guard guard([&] { holder.is_lent.store(false, std::memory_order_release); });
        if (holder.held == nullptr) {
            const allocation_lock lock(own);
            holder.held = ::new (own->allocate(sizeof(workspace), alignof(workspace))) workspace(own);
        }
        guard.dismiss();
        borrowed_ = holder.held;
        holder_ = &holder;
    }

    grid_loan(const grid_loan&) = delete;
    grid_loan& operator=(const grid_loan&) = delete;

    VICINITY_NOINLINE ~grid_loan() {
        if (holder_ == nullptr) return;
        holder_->bytes.store(sizeof(workspace) + allocated_bytes(*borrowed_), std::memory_order_relaxed);
        holder_->is_lent.store(false, std::memory_order_release);
    }

    workspace& operator*() const noexcept { return *borrowed_; }
    workspace* operator->() const noexcept { return borrowed_; }

private:
    std::optional<workspace> temporary_;
    workspace* borrowed_ = nullptr;
    const workspace_holder<workspace>* holder_ = nullptr;
};

template <scalar S, std::size_t N>
VICINITY_NOINLINE void grid_engine<S, N>::release_workspace() noexcept {
    using held = grid_workspace<S, N>;
    if (workspace_.held == nullptr) return;
    workspace_.held->~held();
    store_.resource()->deallocate(std::exchange(workspace_.held, nullptr), sizeof(held), alignof(held));
    workspace_.bytes = 0;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
