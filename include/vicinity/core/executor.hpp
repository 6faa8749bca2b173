// How a job system plugs in. The library starts no thread of its own.
#pragma once

#include <vicinity/core/function_ref.hpp>
#include <vicinity/core/indices.hpp>

namespace vicinity {

/// The work that an executor is handed. It is two pointers, cheap to copy, and never throws.
class task_ref {
public:
    /// It refers to `work`, which must outlive it.
    template <std::invocable<std::size_t> Work>
        requires(!std::same_as<Work, task_ref>)
    explicit task_ref(const Work& work) noexcept
        : work_(&work), run_([](const void* erased, std::size_t i) { (*static_cast<const Work*>(erased))(i); }) {}

    /// Runs one task.
    void operator()(std::size_t index) const { run_(work_, index); }

private:
    const void* work_;
    void (*run_)(const void*, std::size_t);
};

/// A callable `(task_count, task)` that runs `task(0)` to `task(task_count - 1)`, each once, in any order and on any
/// threads, and returns when all have run.
template <class Executor>
concept executor = std::invocable<Executor&, std::size_t, task_ref>;

/// The default executor: this thread, in order.
struct serial_executor {
    /// Runs all tasks.
    void operator()(std::size_t task_count, task_ref task) const {
        for (std::size_t i = 0; i < task_count; ++i) task(i);
    }
};

namespace detail::inline VICINITY_ISA {

template <class Executor>
inline constexpr bool is_serial = std::same_as<std::remove_cvref_t<Executor>, serial_executor>;

/// Any executor, as an engine takes it.
class executor_ref {
public:
    /// This thread, in order.
    executor_ref() noexcept = default;

    template <executor Executor>
        requires(!std::same_as<std::remove_const_t<Executor>, executor_ref>)
    executor_ref([[maybe_unused]] Executor& execute) noexcept {
        if constexpr (!detail::is_serial<Executor>) {
            executor_ = const_cast<void*>(static_cast<const void*>(std::addressof(execute)));
            run_ = &run_on<Executor>;
        }
    }

    [[nodiscard]] bool is_serial() const noexcept { return run_ == nullptr; }

    /// Returns when `work(task)` has run for each task.
    VICINITY_NOINLINE void run(std::size_t task_count, function_ref<void(std::size_t)> work) const {
        if (!is_serial() && task_count > 1) return run_(executor_, task_count, work);
        for (std::size_t task = 0; task < task_count; ++task) work(task);
    }

    /// For a step that must not fail, whose caller then does whatever tasks are left. An executor that throws, perhaps
    /// for want of memory, only leaves more of them.
    void offer(std::size_t task_count, function_ref<void(std::size_t)> work) const noexcept {
        if (is_serial() || task_count < 2) return;
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
        try {
            run_(executor_, task_count, work);
        } catch (...) {  // NOLINT(bugprone-empty-catch)
        }
#else
        run_(executor_, task_count, work);
#endif
    }

private:
    /// What a task throws is carried back to this thread, since few job systems do that.
    template <class Executor>
    static void run_on(void* erased, std::size_t task_count, function_ref<void(std::size_t)> work) {
        Executor& execute = *static_cast<Executor*>(erased);
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
        std::atomic<bool> failed{false};
        std::exception_ptr failure;
        const auto guarded = [&](std::size_t task) noexcept {
            try {
                work(task);
            } catch (...) {
                if (!failed.exchange(true)) failure = std::current_exception();
            }
        };
        execute(task_count, task_ref(guarded));
        if (failure) std::rethrow_exception(failure);
#else
        execute(task_count, task_ref(work));
#endif
    }

    void* executor_ = nullptr;
    void (*run_)(void*, std::size_t, function_ref<void(std::size_t)>) = nullptr;
};

inline constexpr std::size_t most_tasks = 64;

/// An even split of some items into tasks, which depends on their number alone.
struct task_split {
    task_split(std::size_t item_count, std::size_t fewest_each) noexcept
        : items(item_count), tasks(clamped(item_count / fewest_each, std::size_t{1}, most_tasks)) {}

    [[nodiscard]] std::uint32_t start(std::size_t task) const noexcept {
        return static_cast<std::uint32_t>(std::uint64_t{items} * task / tasks);
    }

    std::size_t items;
    std::size_t tasks;
};

/// The split for work whose result is the same however it is split: without an executor, one task does it all.
inline task_split split_for(executor_ref execute, std::size_t item_count, std::size_t fewest_each) noexcept {
    return {item_count, execute.is_serial() ? item_count + 1 : fewest_each};
}

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
