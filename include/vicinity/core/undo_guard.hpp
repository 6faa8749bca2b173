#pragma once

#include <vicinity/core/standard.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Runs a function at the end of a scope unless dismissed: the undo step for code that may throw.
template <class Undo>
class undo_guard {
public:
    explicit undo_guard(Undo undo) noexcept : undo_(undo) {}
    undo_guard(const undo_guard&) = delete;
    undo_guard& operator=(const undo_guard&) = delete;
    ~undo_guard() {
        if (armed_) undo_();
    }

    void dismiss() noexcept { armed_ = false; }

private:
    Undo undo_;
    bool armed_ = true;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
