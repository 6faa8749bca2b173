#pragma once

#include <vicinity/core/executor.hpp>

#include <atomic>
#include <thread>
#include <vector>

namespace support {

/// Shows up any reliance on the order of tasks, with no threads to make it rare.
struct backward_executor {
    void operator()(std::size_t task_count, vicinity::task_ref task) const {
        while (task_count != 0) task(--task_count);
    }
};

struct thread_executor {
    unsigned threads = 2;

    void operator()(std::size_t task_count, vicinity::task_ref task) const {
        std::atomic<std::size_t> next{0};
        const auto work = [&] {
            for (std::size_t i = next++; i < task_count; i = next++) task(i);
        };
        std::vector<std::thread> helpers;
        for (unsigned i = 1; i < threads; ++i) helpers.emplace_back(work);
        work();
        for (std::thread& helper : helpers) helper.join();
    }
};

}  // namespace support
