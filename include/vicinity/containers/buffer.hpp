// The array that all storage is made of. Unlike std::pmr::vector it keeps its resource when copied, leaves new
// elements uninitialized, and is as fast as a pointer in an unoptimized build.
#pragma once

#include <vicinity/containers/untyped_buffer.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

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

/// Takes the place of `untyped_buffer` for elements that are not plain data: it moves and destroys each as an object.
template <class T>
class object_buffer : protected untyped_buffer {
public:
    using untyped_buffer::bytes, untyped_buffer::capacity, untyped_buffer::empty, untyped_buffer::resource,
        untyped_buffer::size;

    object_buffer(const object_buffer&) = delete;
    object_buffer& operator=(const object_buffer&) = delete;

    void reserve(std::size_t count) {
        if (count > capacity_) move_elements(count, capacity_ + capacity_ / 2);
    }
    VICINITY_INLINE void reserve_more(std::size_t count) {
        if (size_ + count > capacity_) move_elements(size_ + count, 2 * capacity_);
    }
    void shrink_to_fit() {
        if (size_ != capacity_) move_elements(size_, size_);
    }

    VICINITY_NOINLINE void truncate(std::size_t count) noexcept {
        VICINITY_ASSERT(count <= size_);
        for (std::size_t i = count; i < size_; ++i) static_cast<T*>(block_)[i].~T();
        size_ = count;
    }
    void pop_back() noexcept { truncate(size_ - 1); }
    void clear() noexcept { truncate(0); }

protected:
    using untyped_buffer::untyped_buffer;
    object_buffer(object_buffer&&) noexcept = default;
    ~object_buffer() { clear(); }

private:
    VICINITY_NOINLINE void move_elements(std::size_t needed, std::size_t wanted) {
        object_buffer grown(resource_, traits_);
        grown.relocate(needed, wanted);
        for (; grown.size_ != size_; ++grown.size_) {
            ::new (static_cast<void*>(static_cast<T*>(grown.block_) + grown.size_))
                T(std::move_if_noexcept(static_cast<T*>(block_)[grown.size_]));
        }
        trade(grown);
    }
};

/// `Index` is the kind of index that it takes, where a structure has several.
template <class T, class Index = std::size_t, buffer_growth Growth = buffer_growth::on_one_thread>
class buffer : public std::conditional_t<is_plain_data<T>, untyped_buffer, object_buffer<T>> {
    static constexpr bool is_plain = is_plain_data<T>;
    using base = std::conditional_t<is_plain, untyped_buffer, object_buffer<T>>;
    using base::block_, base::capacity_, base::size_;

    static constexpr std::uint16_t alignment =
        greater(alignof(T), cache_line % sizeof(T) == 0 || sizeof(T) % 32 == 0 ? cache_line : 1);
    static constexpr buffer_traits traits{sizeof(T), alignment, Growth};

public:
    using value_type = T;

    /// Beyond this, the size in bytes would wrap around.
    static constexpr std::size_t size_limit = array_bytes_limit / sizeof(T);

    explicit buffer(memory* resource) noexcept : base(resource, traits) {}
    buffer(const buffer& other, memory* resource)
        requires is_plain
        : buffer(resource) {
        *this = other;
    }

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

    /// For elements that cannot be moved.
    void clear_and_reserve(std::size_t count) {
        this->clear();
        this->relocate(count, capacity_ + capacity_ / 2);
    }

    /// Never shrinks. The filler is not one of its own elements.
    VICINITY_INLINE void extend(std::size_t count, const T& filler)
        requires is_plain
    {
        if (count > size_) this->extend_with(count, &filler);
    }

    void assign(std::size_t count, T filler)
        requires is_plain
    {
        this->resize(count);
        for (T& each : *this) ::new (static_cast<void*>(&each)) T(filler);
    }

    template <class... Arguments>
    VICINITY_INLINE T& emplace_back(Arguments&&... arguments) {
        this->reserve_more(1);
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
        this->reserve_more(1);
        ::new (static_cast<void*>(static_cast<T*>(block_) + size_)) T(static_cast<T&&>(value));
        ++size_;
    }

    /// Makes an aggregate in its place. Making it first and then copying it would stall the processor, which cannot
    /// forward several narrow stores to one wide load.
    template <class... Members>
    VICINITY_INLINE void append(const Members&... members) {
        this->reserve_more(1);
        ::new (static_cast<void*>(static_cast<T*>(block_) + size_)) T{members...};
        ++size_;
    }

    /// Appends `make(source)` for each of some sources, in its place, and asks for room only once.
    template <class Source, class Make>
    VICINITY_INLINE void append_each(const Source* first, const Source* last, const Make& make) {
        const auto count = static_cast<std::size_t>(last - first);
        this->reserve_more(count);
        for (T* place = data() + size_; first != last; ++first, ++place) {
            ::new (static_cast<void*>(place)) T(make(*first));
            if constexpr (!is_plain) ++size_;  // So that it is destroyed if a later one throws.
        }
        if constexpr (is_plain) size_ += count;
    }

    void swap(buffer& other) noexcept { this->trade(other); }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
