// Reads the fields that docs/snapshot-format.md defines, from bytes that may have been made to do harm.
#pragma once

#include <vicinity/snapshot/byte_writer.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The version of the content that this release writes. It reads every version up to this one.
inline constexpr std::uint32_t format_version = 2;

/// Some `u32` fields, read where they lie.
struct stored_words {
    const std::byte* bytes = nullptr;
    std::uint32_t size = 0;

    [[nodiscard]] VICINITY_INLINE std::uint32_t operator[](std::uint32_t i) const noexcept {
        VICINITY_ASSERT(i < size);
        return load_little_endian<std::uint32_t>(bytes + 4 * std::size_t{i});
    }
};

/// What `byte_writer::index_set` wrote.
struct stored_index_set {
    const std::byte* bytes = nullptr;
    std::uint32_t extent = 0;

    [[nodiscard]] VICINITY_INLINE bool contains(std::uint32_t index) const noexcept {
        return index < extent && (static_cast<unsigned>(bytes[index / 8]) >> index % 8 & 1U) != 0;
    }
};

/// Once anything is wrong it stays refused, and every field reads as zero. So a loader may read a whole record, and ask
/// once, with `require`, before it acts on it.
class byte_reader {
public:
    /// `other_bytes` is the size of the rest of the snapshot.
    byte_reader(std::span<const std::byte> bytes, memory* resource, std::uint32_t version = format_version,
                std::size_t other_bytes = 0) noexcept
        : next_(bytes.data()),
          end_(bytes.data() + bytes.size()),
          resource_(resource),
          snapshot_size_(bytes.size() + other_bytes),
          version_(version) {}

    /// The version of the format that the bytes are in.
    [[nodiscard]] VICINITY_INLINE std::uint32_t version() const noexcept { return version_; }
    /// The destination's, for all that a load allocates.
    [[nodiscard]] memory* resource() const noexcept { return resource_; }
    /// What a load allocates must be in proportion to this.
    [[nodiscard]] std::size_t snapshot_size() const noexcept { return snapshot_size_; }
    [[nodiscard]] VICINITY_INLINE std::size_t left() const noexcept { return static_cast<std::size_t>(end_ - next_); }
    [[nodiscard]] VICINITY_INLINE bool is_sound() const noexcept { return is_sound_; }

    /// Returns whether this and all before it held.
    VICINITY_INLINE bool require(bool holds) noexcept {
        if (!holds) [[unlikely]] {
            is_sound_ = false;
            next_ = end_;
        }
        return is_sound_;
    }

    VICINITY_INLINE std::uint8_t u8() noexcept { return fixed<std::uint8_t>(); }
    VICINITY_INLINE std::uint32_t u32() noexcept { return fixed<std::uint32_t>(); }
    VICINITY_INLINE std::uint64_t u64() noexcept { return fixed<std::uint64_t>(); }
    VICINITY_INLINE bool flag() noexcept { return bits(1) != 0; }

    /// A byte that may have only these bits.
    VICINITY_INLINE std::uint8_t bits(unsigned allowed) noexcept {
        const std::uint8_t value = u8();
        return require((value & ~allowed) == 0) ? value : 0;
    }

    /// An enumerator from the first to `last`, in a byte.
    template <class Enum>
    Enum choice(Enum last) noexcept {
        const auto value = static_cast<Enum>(u8());
        return require(value <= last) ? value : Enum{};
    }

    template <std::integral T>
    VICINITY_INLINE T integer() noexcept {
        std::uint64_t folded = u8();
        if (folded >= 0x80) folded = rest_of_integer(folded);
        const std::uint64_t wide = folded >> 1U ^ (0 - (folded & 1U));
        const auto value = static_cast<T>(wide);
        return require(static_cast<std::uint64_t>(value) == wide) ? value : T{};
    }

    std::size_t limit() noexcept {
        return static_cast<std::size_t>(lesser<std::uint64_t>(integer<std::uint64_t>(), SIZE_MAX));
    }

    /// The number of some items that follow. It is refused unless they could all be there, so it is safe to make room.
    VICINITY_INLINE std::uint32_t count(std::size_t least_bytes_each, std::size_t most = none) noexcept {
        const std::uint32_t value = u32();
        return require(value <= most && std::uint64_t{value} * least_bytes_each <= left()) ? value : 0;
    }

    /// Any bits.
    template <scalar S>
    VICINITY_INLINE S real() noexcept {
        return std::bit_cast<S>(fixed<bits_of<S>>());
    }

    /// Finite, and not negative.
    template <scalar S>
    VICINITY_INLINE S distance() noexcept {
        const S value = real<S>();
        return require(validate_distance(value) == errc::ok) ? value : 0;
    }

    /// Within the range of coordinates.
    template <scalar S, std::size_t N>
    VICINITY_INLINE vec<S, N> position() noexcept {
        vec<S, N> value;
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) value[a] = real<S>();
        return require(is_in_range(value)) ? value : vec<S, N>{};
    }

    /// Two positions, in order.
    template <scalar S, std::size_t N>
    VICINITY_INLINE aabb<S, N> corners() noexcept {
        const aabb<S, N> value{position<S, N>(), position<S, N>()};
        return require(all_at_most(value.lower, value.upper) != 0) ? value : aabb<S, N>{};
    }

    /// A position that the user's type holds exactly. This is for what is kept in that type: options and shapes.
    template <point Point>
    Point user_point() {
        const vec_of<Point> stored = position<scalar_of<Point>, dimensions_of<Point>>();
        const Point own = to_point<Point>(stored);
        require(to_vec(own) == stored);
        return own;
    }

    /// Empty if there are not that many.
    std::span<const std::byte> bytes(std::uint64_t count) noexcept {
        const std::size_t size = require(count <= left()) ? static_cast<std::size_t>(count) : 0;
        return {std::exchange(next_, next_ + size), size};
    }

    stored_words words(std::uint32_t count) noexcept {
        const std::span<const std::byte> all = bytes(4 * std::uint64_t{count});
        return {all.data(), narrow(all.size() / 4)};
    }

    stored_index_set index_set(std::size_t most) noexcept {
        const std::uint32_t extent = count(0, most);
        const std::byte* const first = bytes((std::uint64_t{extent} + 7) / 8).data();
        return {first, is_sound_ ? extent : 0};
    }

private:
    template <std::unsigned_integral T>
    VICINITY_INLINE T fixed() noexcept {
        if (left() >= sizeof(T)) [[likely]]
            return load_little_endian<T>(std::exchange(next_, next_ + sizeof(T)));
        require(false);
        return 0;
    }

    std::uint64_t rest_of_integer(std::uint64_t first) noexcept {
        std::uint64_t folded = first & 0x7FU;
        for (unsigned shift = 7;; shift += 7) {
            const std::uint64_t next = u8();
            if (!require(shift < 63 || next <= 1)) return 0;
            folded |= (next & 0x7FU) << shift;
            if (next < 0x80) return folded;
        }
    }

    const std::byte* next_;
    const std::byte* end_;
    memory* resource_;
    std::size_t snapshot_size_;
    std::uint32_t version_;
    bool is_sound_ = true;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
