// Writes the fields that docs/snapshot-format.md defines. `byte_reader` has the same calls.
#pragma once

#include <vicinity/containers/buffer.hpp>
#include <vicinity/core/function_ref.hpp>
#include <vicinity/core/handle.hpp>
#include <vicinity/geometry/shapes/box.hpp>
#include <vicinity/snapshot/checksum.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Collects bytes on the stack, and hands them on a page at a time. So a digest needs no memory for them.
class byte_writer {
public:
    using page_sink = function_ref<void(std::span<const std::byte>)>;

    enum class purpose : std::uint8_t { save, digest };

    byte_writer(page_sink sink, purpose made_for) noexcept : sink_(sink), purpose_(made_for) {}

    VICINITY_INLINE void u8(std::uint8_t value) { fixed(value); }
    VICINITY_INLINE void u32(std::uint32_t value) { fixed(value); }
    VICINITY_INLINE void u64(std::uint64_t value) { fixed(value); }
    VICINITY_INLINE void flag(bool value) { u8(value ? 1 : 0); }

    /// A `u32` that tells how an entity began. Equal states have equal digests however they came about, so a digest
    /// leaves it out.
    VICINITY_INLINE void birthmark(std::uint32_t mark) {
        if (purpose_ == purpose::save) u32(mark);
    }

    /// As few bytes as the value needs, whatever its type. So `long` and `size_t` are the same on every platform.
    template <std::integral T>
    VICINITY_INLINE void integer(T value) {
        const auto bits = static_cast<std::uint64_t>(value);    // NOLINT(bugprone-signed-char-misuse): it is a number.
        std::uint64_t rest = bits << 1U ^ (0 - (bits >> 63U));  // The sign goes last, so small negatives are short.
        for (; rest >= 0x80; rest >>= 7U) u8(static_cast<std::uint8_t>(rest | 0x80U));
        u8(static_cast<std::uint8_t>(rest));
    }

    /// A count that may be the largest `size_t`, which stands for no limit.
    void limit(std::size_t value) { integer(value == SIZE_MAX ? UINT64_MAX : std::uint64_t{value}); }

    template <scalar S>
    VICINITY_INLINE void real(S value) {
        fixed(std::bit_cast<bits_of<S>>(value));
    }

    template <scalar S, std::size_t N>
    VICINITY_INLINE void position(const vec<S, N>& value) {
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) real(value[a]);
    }

    template <scalar S, std::size_t N>
    VICINITY_INLINE void corners(const aabb<S, N>& value) {
        position(value.lower);
        position(value.upper);
    }

    void bytes(const void* first, std::size_t count) {
        for (const auto* next = static_cast<const std::byte*>(first); count != 0;) {
            const std::size_t some = lesser(count, page_size - size_);
            std::memcpy(page_ + size_, next, some);
            next += some;
            count -= some;
            advance(some);
        }
    }

    /// The indices below `extent` for which `has(index)` is true, a bit each. A table by index that is loaded from this
    /// cannot be far larger than the bytes, as it could if they were listed by number.
    template <class Has>
    void index_set(std::uint32_t extent, const Has& has) {
        while (extent != 0 && !has(extent - 1)) --extent;
        u32(extent);
        for (std::uint32_t first = 0; first < extent; first += 8) {
            std::uint32_t bits = 0;
            for (std::uint32_t i = 0; i < lesser(extent - first, 8U); ++i) bits |= (has(first + i) ? 1U : 0U) << i;
            u8(static_cast<std::uint8_t>(bits));
        }
    }

    /// Hands on what is left. Every page before that was full.
    void finish() { sink_({page_, std::exchange(size_, 0)}); }

private:
    static constexpr std::size_t page_size = 128 * running_hash::block_size;

    template <std::unsigned_integral T>
    VICINITY_INLINE void fixed(T value) {
        const std::size_t size = size_;  // The store may overwrite anything, as far as the compiler knows.
        store_little_endian(page_ + size, value);
        size_ = size;
        advance(sizeof value);
    }

    VICINITY_INLINE void advance(std::size_t count) {
        size_ += count;
        if (size_ >= page_size) [[unlikely]]
            turn_page();
    }

    VICINITY_NOINLINE void turn_page() {
        sink_({page_, page_size});
        size_ -= page_size;
        std::memcpy(page_, page_ + page_size, size_);
    }

    page_sink sink_;
    purpose purpose_;
    std::size_t size_ = 0;
    std::byte page_[page_size + sizeof(std::uint64_t)];  // A field may run over the end.
};

}  // namespace vicinity::detail::inline VICINITY_ISA
