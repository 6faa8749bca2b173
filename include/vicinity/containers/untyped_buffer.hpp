// The part of a buffer that needs only the size of its elements. A program has some sixty types of buffer, and compiles
// this once for them all.
#pragma once

#include <vicinity/containers/allocation_lock.hpp>
#include <vicinity/core/indices.hpp>
#include <vicinity/core/slice.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

using memory = std::pmr::memory_resource;

/// Whether other threads may be using the resource when a buffer grows.
enum class buffer_growth : std::uint8_t { on_one_thread, on_any_thread };

struct buffer_traits {
    std::uint32_t element_bytes;
    std::uint16_t alignment;
    buffer_growth growth;
};

/// The sizes count elements, which it moves and copies as bytes.
class untyped_buffer {
public:
    [[nodiscard]] VICINITY_INLINE std::size_t size() const noexcept { return size_; }
    [[nodiscard]] VICINITY_INLINE bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
    [[nodiscard]] std::size_t bytes() const noexcept { return capacity_ * traits_.element_bytes; }
    [[nodiscard]] memory* resource() const noexcept { return resource_; }

    /// Grows by at least half, so a size that creeps up allocates rarely.
    VICINITY_INLINE void reserve(std::size_t count) {
        if (count > capacity_) grow_by_half(count);
    }

    /// For a buffer that is filled bit by bit. It doubles, so each element is copied once on average.
    VICINITY_INLINE void reserve_more(std::size_t count) {
        if (size_ + count > capacity_) grow_twofold(size_ + count);
    }

    /// For an owner that has its own rule of growth.
    void reserve_exactly(std::size_t count) {
        if (count > capacity_) relocate(count, count);
    }

    void shrink_to_fit() {
        if (size_ != capacity_) relocate(size_, size_);
    }

    /// After this, assigning `other` cannot fail.
    void prepare_for(const untyped_buffer& other) { reserve(other.size_); }

    /// New elements are not initialized.
    VICINITY_INLINE void resize(std::size_t count) {
        reserve(count);
        size_ = count;
    }

    /// One more element, for which there must be room. It is not initialized.
    VICINITY_INLINE void lengthen() noexcept {
        VICINITY_ASSERT(size_ < capacity_);
        ++size_;
    }

    VICINITY_INLINE void truncate(std::size_t count) noexcept {
        VICINITY_ASSERT(count <= size_);
        size_ = count;
    }
    VICINITY_INLINE void pop_back() noexcept { truncate(size_ - 1); }
    VICINITY_INLINE void clear() noexcept { size_ = 0; }

protected:
    VICINITY_NOINLINE untyped_buffer(memory* resource, const buffer_traits& traits) noexcept
        : resource_(resource), traits_(traits) {}
    untyped_buffer(const untyped_buffer& other) : untyped_buffer(other.resource_, other.traits_) { *this = other; }
    untyped_buffer(untyped_buffer&& other) noexcept : untyped_buffer(other.resource_, other.traits_) { trade(other); }
    VICINITY_NOINLINE ~untyped_buffer() { release(); }

    VICINITY_NOINLINE untyped_buffer& operator=(const untyped_buffer& other) {
        if (this == &other) return *this;
        resize(other.size_);
        if (size_ != 0) std::memcpy(block_, other.block_, size_ * traits_.element_bytes);
        return *this;
    }

    // NOLINTNEXTLINE(performance-noexcept-move-constructor): between two resources a move is a copy.
    untyped_buffer& operator=(untyped_buffer&& other) {
        if (resource_ != other.resource_) return *this = other;
        trade(other);
        return *this;
    }

    /// Swaps with a buffer of the same type.
    VICINITY_NOINLINE void trade(untyped_buffer& other) noexcept {
        std::swap(block_, other.block_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
        std::swap(resource_, other.resource_);
    }

    /// Moves the elements to a block with room for `needed`, and for `wanted` if that fits.
    VICINITY_NOINLINE void relocate(std::size_t needed, std::size_t wanted) {
        const std::size_t most = array_bytes_limit / traits_.element_bytes;
        insist(needed <= most, "An array would be larger than the address space.");
        const std::size_t capacity = clamped(wanted, needed, most);
        void* block = nullptr;
        if (capacity != 0) {
            const allocation_lock lock(resource_to_lock());
            block = resource_->allocate(capacity * traits_.element_bytes, traits_.alignment);
        }
        if (capacity != 0 && size_ != 0) std::memcpy(block, block_, size_ * traits_.element_bytes);
        release();
        block_ = block;
        capacity_ = capacity;
    }

    /// Appends copies of one element, up to a larger `count`. Each step copies all that it has added so far.
    VICINITY_NOINLINE void extend_with(std::size_t count, const void* filler) {
        VICINITY_ASSERT(count > size_);
        const std::size_t first = size_ * traits_.element_bytes;
        resize(count);
        std::byte* const added = static_cast<std::byte*>(block_) + first;
        const std::size_t total = count * traits_.element_bytes - first;
        std::memcpy(added, filler, traits_.element_bytes);
        for (std::size_t done = traits_.element_bytes; done < total; done *= 2)
            std::memcpy(added + done, added, lesser(done, total - done));
    }

    void* block_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
    memory* resource_;
    buffer_traits traits_;

private:
    VICINITY_NOINLINE void grow_by_half(std::size_t needed) { relocate(needed, capacity_ + capacity_ / 2); }
    VICINITY_NOINLINE void grow_twofold(std::size_t needed) { relocate(needed, 2 * capacity_); }

    [[nodiscard]] memory* resource_to_lock() const noexcept {
        return traits_.growth == buffer_growth::on_any_thread ? resource_ : nullptr;
    }

    void release() const noexcept {
        if (block_ == nullptr) return;
        const allocation_lock lock(resource_to_lock());
        resource_->deallocate(block_, bytes(), traits_.alignment);
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
