// Numbers that tell the histories of two structures apart. They decide no order, and are never saved.
#pragma once

#include <vicinity/core/hash.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A number for the present moment. It waits for the clock's next tick, so no later call can see the same moment.
VICINITY_COLD inline std::uint64_t unrepeated_moment() noexcept {
#ifdef __wasm__
    return 0;  // No module is ever unloaded, and a browser's clock may tick slowly.
#else
    const std::clock_t ticks = std::clock();
    while (ticks != static_cast<std::clock_t>(-1) && std::clock() == ticks) {
    }
    // Where `clock_t` has 32 bits the ticks come round again, but never within the same second.
    return scrambled(static_cast<std::uint64_t>(std::time(nullptr))) + static_cast<std::uint64_t>(ticks);
#endif
}

/// A number that has not been given before in this process.
///
/// Each shared library and each instruction set has a counter of its own, and a plugin that is reloaded has a new one
/// at the old address. So a counter starts at a hash of where it is and of when it was first used.
VICINITY_NOINLINE inline std::uint64_t unique_stamp() noexcept {
    static std::atomic<std::uint64_t> next{
        scrambled(scrambled(unrepeated_moment()) + reinterpret_cast<std::uintptr_t>(&next))};
    return next.fetch_add(1, std::memory_order_relaxed);
}

}  // namespace vicinity::detail::inline VICINITY_ISA
