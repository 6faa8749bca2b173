#pragma once

#include <vicinity/core/executor.hpp>

#include <atomic>
#include <optional>
#include <thread>

namespace bench {

/// An executor on this thread and one more. Like a game's job system, the worker spins for a while before it sleeps.
class thread_pair {
public:
    thread_pair() = default;
    thread_pair(const thread_pair&) = delete;
    thread_pair& operator=(const thread_pair&) = delete;
    ~thread_pair() {
        task_.reset();
        wake();
        worker_.join();
    }

    void operator()(std::size_t task_count, vicinity::task_ref task) {
        task_ = task;
        count_ = task_count;
        next_ = 0;
        wake();
        work();
        while (is_working_) {
        }
    }

private:
    void wake() {
        is_working_ = true;
        is_working_.notify_one();
    }

    void work() {
        for (std::size_t i = next_++; i < count_; i = next_++) (*task_)(i);
    }

    void serve() {
        for (;;) {
            for (int spins = 0; spins < 4'000'000 && !is_working_; ++spins) {
            }
            is_working_.wait(false);
            if (!task_) return;
            work();
            is_working_ = false;
        }
    }

    std::optional<vicinity::task_ref> task_;
    std::size_t count_ = 0;
    std::atomic<std::size_t> next_{0};
    std::atomic<bool> is_working_{false};
    std::thread worker_{[this] { serve(); }};
};

}  // namespace bench
