#pragma once

#include <vicinity/core/failure.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A plain value, or none. Users are given `std::optional`, but that instantiates a dozen classes for each type.
template <class T>
class maybe {
public:
    constexpr maybe() noexcept = default;
    VICINITY_INLINE constexpr maybe(std::nullopt_t /*nothing*/) noexcept {}
    VICINITY_INLINE constexpr maybe(const T& value) noexcept : value_(value), has_value_(true) {}

    VICINITY_INLINE constexpr explicit operator bool() const noexcept { return has_value_; }
    [[nodiscard]] VICINITY_INLINE constexpr T value_or(const T& fallback) const noexcept {
        return has_value_ ? value_ : fallback;
    }

    [[nodiscard]] VICINITY_INLINE const T& operator*() const noexcept {
        VICINITY_ASSERT(has_value_);
        return value_;
    }
    [[nodiscard]] VICINITY_INLINE const T* operator->() const noexcept { return &**this; }

private:
    T value_{};
    bool has_value_ = false;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
