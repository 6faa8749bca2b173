// Tasks and const queries run on many threads, and the user's memory resource need not be thread-safe. They seldom have
// to grow their scratch, so when they do, those that use the same resource take turns.
#pragma once

#include <vicinity/core/standard.hpp>

namespace vicinity::detail {  // Outside VICINITY_ISA: all files share it.

/// One thread's turn at a resource. It lives on that thread's stack.
struct resource_turn {
    const void* resource;
    resource_turn* next;
};

/// A resource has no room for a lock of ours, so there is a list of those that are in use right now.
struct resource_turns {
    std::atomic<std::uint32_t> is_being_edited{0};  // Held for a few instructions, and never while a resource runs.
    std::atomic<std::uint32_t> ended{0};            // Those who wait for a turn sleep until this changes.
    resource_turn* first = nullptr;
};

VICINITY_PROGRAM_WIDE inline resource_turns current_turns;

}  // namespace vicinity::detail

namespace vicinity::detail::inline VICINITY_ISA {

class allocation_lock {
public:
    /// For a memory resource, or anything else that hands out memory. With none it does nothing.
    VICINITY_NOINLINE explicit allocation_lock(const void* resource) noexcept
        : turn_{resource != std::pmr::new_delete_resource() ? resource : nullptr, nullptr} {
        while (turn_.resource != nullptr) {
            const std::uint32_t ended = current_turns.ended.load();
            if (try_to_take_turn()) return;
            sleep_while(current_turns.ended, ended);
        }
    }

    allocation_lock(const allocation_lock&) = delete;
    allocation_lock& operator=(const allocation_lock&) = delete;

    VICINITY_NOINLINE ~allocation_lock() {
        if (turn_.resource == nullptr) return;
        lock_list();
        *link_to_own_resource() = turn_.next;
        unlock_list();
        current_turns.ended.fetch_add(1);
        wake_sleepers(current_turns.ended);
    }

private:
    bool try_to_take_turn() noexcept {
        lock_list();
        resource_turn** const link = link_to_own_resource();
        const bool is_free = *link == nullptr;
        if (is_free) *link = &turn_;
        unlock_list();
        return is_free;
    }

    /// The link to the turn that has our resource, or else the null link at the end of the list.
    [[nodiscard]] resource_turn** link_to_own_resource() const noexcept {
        resource_turn** link = &current_turns.first;
        while (*link != nullptr && (*link)->resource != turn_.resource) link = &(*link)->next;
        return link;
    }

    static void lock_list() noexcept {
        while (current_turns.is_being_edited.exchange(1) != 0) sleep_while(current_turns.is_being_edited, 1);
    }

    static void unlock_list() noexcept {
        current_turns.is_being_edited.store(0);
        wake_sleepers(current_turns.is_being_edited);
    }

#if defined(VICINITY_WAITS_BY_YIELDING)
    static void sleep_while(const std::atomic<std::uint32_t>& word, std::uint32_t value) noexcept {
        while (word.load() == value) std::this_thread::yield();
    }
    static void wake_sleepers(std::atomic<std::uint32_t>& /*word*/) noexcept {}
#elif defined(__cpp_lib_atomic_wait)
    static void sleep_while(const std::atomic<std::uint32_t>& word, std::uint32_t value) noexcept { word.wait(value); }
    static void wake_sleepers(std::atomic<std::uint32_t>& word) noexcept { word.notify_all(); }
#else  // A standard library that was built without threads cannot sleep.
    static void sleep_while(const std::atomic<std::uint32_t>& /*word*/, std::uint32_t /*value*/) noexcept {}
    static void wake_sleepers(std::atomic<std::uint32_t>& /*word*/) noexcept {}
#endif

    resource_turn turn_;  // Its resource is null if that is thread-safe by itself.
};

}  // namespace vicinity::detail::inline VICINITY_ISA
