// Many small arrays in one buffer, so that a snapshot of them all is one memcpy.
#pragma once

#include <vicinity/containers/slots.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Where a list lies in its pool. The capacity is zero or a power of two.
struct list_ref {
    std::uint32_t first = 0;
    std::uint32_t capacity = 0;
    std::uint32_t size = 0;
};

template <class T, std::size_t Limit = none>
class list_pool {
public:
    explicit list_pool(memory* resource) noexcept : elements_(resource) { clear(); }
    static void parts(auto list) { list(&list_pool::elements_); }

    [[nodiscard]] VICINITY_INLINE T& operator[](std::size_t i) noexcept { return elements_[i]; }
    [[nodiscard]] VICINITY_INLINE const T& operator[](std::size_t i) const noexcept { return elements_[i]; }
    [[nodiscard]] slice<T> operator[](const list_ref& list) noexcept {
        return {elements_.data() + list.first, list.size};
    }
    [[nodiscard]] slice<const T> operator[](const list_ref& list) const noexcept {
        return {elements_.data() + list.first, list.size};
    }

    [[nodiscard]] memory* resource() const noexcept { return elements_.resource(); }

    /// Every element, in use or free.
    [[nodiscard]] VICINITY_INLINE const T* data() const noexcept { return elements_.data(); }
    [[nodiscard]] VICINITY_INLINE T* data() noexcept { return elements_.data(); }
    [[nodiscard]] VICINITY_INLINE std::size_t extent() const noexcept { return elements_.size(); }
    [[nodiscard]] std::size_t capacity() const noexcept { return elements_.capacity(); }

    /// After this, taking `count` elements in all cannot fail.
    void reserve_more(std::size_t count) {
        insist(elements_.size() + count < Limit, "A structure has run out of 32-bit indices.");
        elements_.reserve_more(count);
    }

    /// Whether `take` would reuse what was given back.
    [[nodiscard]] bool has_free(std::uint32_t capacity) const noexcept { return free_[class_of(capacity)] != none; }

    /// The start of `capacity` uninitialized elements.
    std::uint32_t take(std::uint32_t capacity) {
        std::uint32_t& head = free_[class_of(capacity)];
        if (head != none) return std::exchange(head, read_free_link(&elements_[head]));
        reserve_more(capacity);
        elements_.resize(elements_.size() + capacity);
        return narrow(elements_.size() - capacity);
    }

    void give_back(std::uint32_t first, std::uint32_t capacity) noexcept {
        VICINITY_ASSERT(std::size_t{first} + capacity <= elements_.size());
        if (capacity != 0) write_free_link(&elements_[first], std::exchange(free_[class_of(capacity)], first));
    }

    static std::uint32_t capacity_for(std::size_t count) noexcept { return std::bit_ceil(greater(narrow(count), 4U)); }

    VICINITY_INLINE void reserve(list_ref& list, std::size_t count) {
        if (count > list.capacity) relocate(list, capacity_for(count));
    }

    void push_back(list_ref& list, const T& element) {
        reserve(list, list.size + std::size_t{1});
        elements_[list.first + list.size++] = element;
    }

    void assign(list_ref& list, slice<const T> elements) {
        reserve(list, elements.size());
        copy_elements(elements.data(), elements.size(), elements_.data() + list.first);
        list.size = narrow(elements.size());
    }

    void release(list_ref& list) noexcept {
        give_back(list.first, list.capacity);
        list = {};
    }

    void clear() noexcept {
        elements_.clear();
        for (std::uint32_t& head : free_) head = none;
    }

private:
    static std::size_t class_of(std::uint32_t capacity) noexcept {
        VICINITY_ASSERT(std::has_single_bit(capacity));
        return static_cast<std::size_t>(std::countr_zero(capacity));
    }

    VICINITY_NOINLINE void relocate(list_ref& list, std::uint32_t capacity) {
        const std::uint32_t first = take(capacity);
        copy_elements(elements_.data() + list.first, list.size, elements_.data() + first);
        give_back(list.first, list.capacity);
        list.first = first;
        list.capacity = capacity;
    }

    buffer<T> elements_;
    std::array<std::uint32_t, 32> free_{};  // By the logarithm of the capacity.
};

}  // namespace vicinity::detail::inline VICINITY_ISA
