#pragma once

#include <vicinity/core/failure.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Some elements that follow each other in memory. Users are given `std::span`, but inside the library that would be
/// dear: GCC takes ten times as long to compile one for each type of element, and in an unoptimized build each step
/// through one is a call.
template <class T>
class slice {
public:
    using value_type = std::remove_const_t<T>;

    slice() noexcept = default;
    VICINITY_INLINE slice(T* first, std::size_t count) noexcept : first_(first), size_(count) {}
    VICINITY_INLINE slice(T* first, T* last) noexcept : first_(first), size_(static_cast<std::size_t>(last - first)) {}

    /// All of a buffer or a `std::span`, or of a slice whose elements are not const.
    template <class Array>
        requires requires(Array& array, T* first) { first = array.data(); }
    VICINITY_INLINE slice(
        Array&& array) noexcept  // NOLINT(bugprone-forwarding-reference-overload): the same as a copy.
        : first_(array.data()), size_(array.size()) {}

    [[nodiscard]] VICINITY_INLINE T* data() const noexcept { return first_; }
    [[nodiscard]] VICINITY_INLINE T* begin() const noexcept { return first_; }
    [[nodiscard]] VICINITY_INLINE T* end() const noexcept { return first_ + size_; }
    [[nodiscard]] VICINITY_INLINE std::size_t size() const noexcept { return size_; }
    [[nodiscard]] std::size_t size_bytes() const noexcept { return size_ * sizeof(T); }
    [[nodiscard]] VICINITY_INLINE bool empty() const noexcept { return size_ == 0; }

    [[nodiscard]] VICINITY_INLINE T& operator[](std::size_t i) const noexcept {
        VICINITY_ASSERT(i < size_);
        return first_[i];
    }
    [[nodiscard]] VICINITY_INLINE T& back() const noexcept { return (*this)[size_ - 1]; }

    [[nodiscard]] slice first(std::size_t count) const noexcept { return subspan(0, count); }
    [[nodiscard]] VICINITY_INLINE slice subspan(std::size_t start) const noexcept {
        return subspan(start, size_ - start);
    }
    [[nodiscard]] VICINITY_INLINE slice subspan(std::size_t start, std::size_t count) const noexcept {
        VICINITY_ASSERT(start <= size_ && count <= size_ - start);
        return {first_ + start, count};
    }

private:
    T* first_ = nullptr;
    std::size_t size_ = 0;
};

/// What `std::copy_n` does for plain data, which takes it eight functions for each type. The two may overlap.
template <class T>
VICINITY_INLINE void copy_elements(const T* from, std::size_t count, T* to) noexcept {
    if (count != 0) std::memmove(static_cast<void*>(to), from, count * sizeof(T));
}

}  // namespace vicinity::detail::inline VICINITY_ISA
