// Misuse, as opposed to bad data, ends up here.
#pragma once

#include <vicinity/core/standard.hpp>

namespace vicinity {

/// Is told the cause of a misuse. It may log, break into a debugger or throw; if it returns, the program aborts.
using failure_handler = void (*)(const char* message);

namespace detail {

inline std::atomic<failure_handler> installed_failure_handler{nullptr};

[[noreturn]] VICINITY_COLD inline void fail(const char* message) {
    if (const failure_handler handler = installed_failure_handler.load()) handler(message);
    std::fputs("vicinity: ", stderr);
    std::fputs(message, stderr);
    std::fputs("\n", stderr);
    std::abort();
}

/// Fails in every build.
VICINITY_INLINE void require(bool holds, const char* message) {
    if (!holds) fail(message);
}

/// Fails unless the hot-path checks are off.
VICINITY_INLINE void debug_require([[maybe_unused]] bool holds, [[maybe_unused]] const char* message) {
#if VICINITY_CHECKS
    if (!holds) fail(message);
#endif
}

}  // namespace detail

/// Installs a handler for the whole program and returns the last one. Null restores the default: print and abort.
inline failure_handler set_failure_handler(failure_handler handler) noexcept {
    return detail::installed_failure_handler.exchange(handler);
}

}  // namespace vicinity
