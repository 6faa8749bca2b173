// The array that all storage is made of. Unlike std::pmr::vector it keeps its resource when copied, leaves new
// elements uninitialized, and is as fast as a pointer in an unoptimized build.
#pragma once

#include <vicinity/core/indices.hpp>
#include <vicinity/core/slice.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

using memory = std::pmr::memory_resource;

/// A friend of each class whose private state is saved. Only <vicinity/snapshot.hpp> defines it.
struct snapshot_access;

inline constexpr std::size_t cache_line = 64;

VICINITY_INLINE void prefetch_bytes(const void* first, std::size_t count) noexcept {
    for (std::size_t i = 0; i < count; i += cache_line) VICINITY_PREFETCH(static_cast<const char*>(first) + i);
    if (count != 0) VICINITY_PREFETCH(static_cast<const char*>(first) + (count - 1));
}

inline memory* or_default(memory* resource) noexcept {
    return resource != nullptr ? resource : std::pmr::get_default_resource();
}

/// `std::is_trivially_copyable_v`, by the name that all compilers have for it, since the trait is slow to instantiate.
template <class T>
inline constexpr bool is_plain_data = __is_trivially_copyable(T);

/// What a buffer holds around each call to its resource when only one thread can be there.
struct no_lock {
    explicit no_lock(memory* /*resource*/) noexcept {}
};

/// What buffers of all types share, so that each type adds little code. The sizes count elements.
class untyped_buffer {
public:
    [[nodiscard]] VICINITY_INLINE std::size_t size() const noexcept { return size_; }
    [[nodiscard]] VICINITY_INLINE bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
    [[nodiscard]] memory* resource() const noexcept { return resource_; }

protected:
    explicit untyped_buffer(memory* resource) noexcept : resource_(resource) {}

    /// Leaves it with no memory, and returns what it had.
    untyped_buffer take() noexcept {
        const untyped_buffer taken = *this;
        *this = untyped_buffer(resource_);
        return taken;
    }

    /// Moves the elements, as bytes, to a block with room for `needed`, and for `wanted` if that fits.
    template <class Lock>
    VICINITY_NOINLINE void relocate(std::size_t needed, std::size_t wanted, std::size_t bytes_each,
                                    std::size_t alignment) {
        insist(needed <= array_bytes_limit / bytes_each, "An array would be larger than the address space.");
        const std::size_t capacity = clamped(wanted, needed, array_bytes_limit / bytes_each);
        void* block = nullptr;
        if (capacity != 0) {
            const Lock lock(resource_);
            block = resource_->allocate(capacity * bytes_each, alignment);
        }
        if (capacity != 0 && size_ != 0) std::memcpy(block, block_, size_ * bytes_each);
        release<Lock>(bytes_each, alignment);
        block_ = block;
        capacity_ = capacity;
    }

    /// Appends copies of one element, until there are `count` in all. Each step copies all that it has so far.
    template <class Lock>
    VICINITY_NOINLINE void extend_with(std::size_t count, const void* filler, std::size_t bytes_each,
                                       std::size_t alignment) {
        if (count > capacity_) relocate<Lock>(count, capacity_ + capacity_ / 2, bytes_each, alignment);
        std::byte* const first = static_cast<std::byte*>(block_) + size_ * bytes_each;
        const std::size_t total = (count - size_) * bytes_each;
        std::memcpy(first, filler, bytes_each);
        for (std::size_t done = bytes_each; done < total; done *= 2)
            std::memcpy(first + done, first, lesser(done, total - done));
        size_ = count;
    }

    template <class Lock>
    VICINITY_NOINLINE void release(std::size_t bytes_each, std::size_t alignment) const noexcept {
        if (block_ == nullptr) return;
        const Lock lock(resource_);
        resource_->deallocate(block_, capacity_ * bytes_each, alignment);
    }

    void* block_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
    memory* resource_;
};

/// `Index` is the kind of index that it takes, where a structure has several.
template <class T, class Index = std::size_t, class Lock = no_lock>
class buffer : public untyped_buffer {
    static constexpr bool is_plain = is_plain_data<T>;
    static constexpr std::size_t alignment =
        greater(alignof(T), cache_line % sizeof(T) == 0 || sizeof(T) % 32 == 0 ? cache_line : 1);

public:
    using value_type = T;

    /// Beyond this, the size in bytes would wrap around.
    static constexpr std::size_t size_limit = array_bytes_limit / sizeof(T);

    explicit buffer(memory* resource) noexcept : untyped_buffer(resource) {}
    buffer(const buffer& other)
        requires is_plain
        : buffer(other, other.resource_) {}
    buffer(const buffer& other, memory* resource)
        requires is_plain
        : buffer(resource) {
        *this = other;
    }
    buffer(buffer&& other) noexcept : untyped_buffer(other.take()) {}
    ~buffer() {
        if constexpr (!is_plain) clear();
        release<Lock>(sizeof(T), alignment);
    }

    buffer& operator=(const buffer& other)
        requires is_plain
    {
        if (this == &other) return *this;
        prepare_for(other);
        size_ = other.size_;
        if (size_ != 0) std::memcpy(block_, other.block_, size_ * sizeof(T));
        return *this;
    }

    // NOLINTNEXTLINE(performance-noexcept-move-constructor): between two resources a move is a copy.
    buffer& operator=(buffer&& other)
        requires is_plain
    {
        if (resource_ != other.resource_) return *this = other;
        swap(other);
        return *this;
    }

    /// After this, assigning `other` cannot fail.
    void prepare_for(const buffer& other) { reserve(other.size_); }

    [[nodiscard]] VICINITY_INLINE T& operator[](Index i) noexcept {
        VICINITY_ASSERT(i < size_);
        return static_cast<T*>(block_)[i];
    }
    [[nodiscard]] VICINITY_INLINE const T& operator[](Index i) const noexcept {
        VICINITY_ASSERT(i < size_);
        return static_cast<T*>(block_)[i];
    }
    [[nodiscard]] VICINITY_INLINE T* data() noexcept { return static_cast<T*>(block_); }
    [[nodiscard]] VICINITY_INLINE const T* data() const noexcept { return static_cast<T*>(block_); }
    [[nodiscard]] T* begin() noexcept { return static_cast<T*>(block_); }
    [[nodiscard]] const T* begin() const noexcept { return static_cast<T*>(block_); }
    [[nodiscard]] T* end() noexcept { return static_cast<T*>(block_) + size_; }
    [[nodiscard]] const T* end() const noexcept { return static_cast<T*>(block_) + size_; }
    [[nodiscard]] T& back() noexcept {
        VICINITY_ASSERT(size_ != 0);
        return static_cast<T*>(block_)[size_ - 1];
    }
    [[nodiscard]] std::size_t bytes() const noexcept { return capacity_ * sizeof(T); }

    /// Grows by at least half, so a size that creeps up allocates rarely.
    VICINITY_INLINE void reserve(std::size_t count) {
        if (count > capacity_) reallocate(count, capacity_ + capacity_ / 2);
    }
    /// For a buffer that is filled bit by bit. It doubles, so each element is copied once on average.
    VICINITY_INLINE void reserve_more(std::size_t count) {
        if (size_ + count > capacity_) reallocate(size_ + count, 2 * capacity_);
    }

    /// For an owner that has its own rule of growth.
    void reserve_exactly(std::size_t count) {
        if (count > capacity_) reallocate(count, count);
    }

    /// For elements that cannot be moved.
    void clear_and_reserve(std::size_t count) {
        clear();
        relocate<Lock>(count, capacity_ + capacity_ / 2, sizeof(T), alignment);
    }

    void shrink_to_fit() {
        if (size_ != capacity_) reallocate(size_, size_);
    }

    /// New elements are not initialized.
    VICINITY_INLINE void resize(std::size_t count)
        requires is_plain
    {
        reserve(count);
        size_ = count;
    }

    /// Never shrinks. The filler is not one of its own elements.
    VICINITY_INLINE void extend(std::size_t count, const T& filler)
        requires is_plain
    {
        if (count > size_) extend_with<Lock>(count, &filler, sizeof(T), alignment);
    }

    void assign(std::size_t count, T filler)
        requires is_plain
    {
        resize(count);
        for (T& each : *this) ::new (static_cast<void*>(&each)) T(filler);
    }

    template <class... Arguments>
    VICINITY_INLINE T& emplace_back(Arguments&&... arguments) {
        reserve_more(1);
        T* const element =
            ::new (static_cast<void*>(static_cast<T*>(block_) + size_)) T(static_cast<Arguments&&>(arguments)...);
        ++size_;
        return *element;
    }

    /// There must be room.
    void emplace_in_room(memory* resource) noexcept {
        VICINITY_ASSERT(size_ < capacity_);
        ::new (static_cast<void*>(data() + size_++)) T(resource);
    }

    VICINITY_INLINE void push_back(T value) {
        reserve_more(1);
        ::new (static_cast<void*>(static_cast<T*>(block_) + size_)) T(static_cast<T&&>(value));
        ++size_;
    }

    /// Makes an aggregate in its place. Making it first and then copying it would stall the processor, which cannot
    /// forward several narrow stores to one wide load.
    template <class... Members>
    VICINITY_INLINE void append(const Members&... members) {
        reserve_more(1);
        ::new (static_cast<void*>(static_cast<T*>(block_) + size_)) T{members...};
        ++size_;
    }

    /// Appends `make(source)` for each of some sources, in its place, and asks for room only once.
    template <class Source, class Make>
    VICINITY_INLINE void append_each(const Source* first, const Source* last, const Make& make) {
        const auto count = static_cast<std::size_t>(last - first);
        reserve_more(count);
        for (T* place = data() + size_; first != last; ++first, ++place) {
            ::new (static_cast<void*>(place)) T(make(*first));
            if constexpr (!is_plain) ++size_;  // So that it is destroyed if a later one throws.
        }
        if constexpr (is_plain) size_ += count;
    }

    void truncate(std::size_t count) noexcept {
        VICINITY_ASSERT(count <= size_);
        if constexpr (!is_plain) {
            for (std::size_t i = count; i < size_; ++i) data()[i].~T();
        }
        size_ = count;
    }
    void pop_back() noexcept { truncate(size_ - 1); }
    void clear() noexcept {
        if constexpr (!is_plain) truncate(0);
        size_ = 0;
    }

    void swap(buffer& other) noexcept { std::swap<untyped_buffer>(*this, other); }

private:
    VICINITY_INLINE void reallocate(std::size_t needed, std::size_t wanted) {
        if constexpr (is_plain) {
            relocate<Lock>(needed, wanted, sizeof(T), alignment);
        } else {
            move_elements(needed, wanted);
        }
    }

    VICINITY_NOINLINE void move_elements(std::size_t needed, std::size_t wanted) {
        buffer grown(resource_);
        grown.template relocate<Lock>(needed, wanted, sizeof(T), alignment);
        for (; grown.size_ != size_; ++grown.size_) {
            ::new (static_cast<void*>(grown.end())) T(std::move_if_noexcept(data()[grown.size_]));
        }
        swap(grown);
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
