// Which entity is which. Handles repeat: a new level, or another timeline after a rollback, gives the same ones to
// other entities. So each entity also has a record of its birth, by which a tracker knows it again.
#pragma once

#include <vicinity/geometry/body.hpp>
#include <vicinity/tree/types.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

struct birth {
    /// No mark is zero, but for that in a tracker's snapshot of format 1, which has none.
    static constexpr std::uint32_t no_mark = 0;

    // A real timeline is odd. A snapshot holds none, since they differ from one process to the next.
    static constexpr std::uint32_t in_loaded_tracker = 0;
    static constexpr std::uint32_t in_loaded_tree = 2;

    std::uint32_t mark = no_mark;                // A hash of what was inserted, which is the same on every machine.
    std::uint32_t timeline = in_loaded_tracker;  // Of the tree that it was inserted in. No handle repeats within one.

    /// Whether a tracker that has recorded this birth knows an entity with the same handle. Within a process the
    /// timeline tells. Across a snapshot the mark has to.
    [[nodiscard]] VICINITY_INLINE bool is_that_of(const birth& entity) const noexcept {
        return (mark == entity.mark || mark == no_mark) &&
               (timeline == entity.timeline || timeline == in_loaded_tracker || entity.timeline == in_loaded_tree);
    }
};

/// Only numbers and text count. Any other type may hold an address or padding, which would differ between machines.
template <class Value>
VICINITY_INLINE std::uint64_t portable_bits_of([[maybe_unused]] const Value& value) noexcept {
    if constexpr (std::is_enum_v<Value>) {
        return portable_bits_of(static_cast<std::underlying_type_t<Value>>(value));
    } else if constexpr (std::integral<Value>) {
        // Whether `char` has a sign depends on the platform.
        return static_cast<std::conditional_t<sizeof(Value) == 1, std::uint8_t, std::uint64_t>>(value);
    } else if constexpr (scalar<Value>) {
        return std::bit_cast<bits_of<Value>>(value);
    } else if constexpr (requires {
                             requires std::same_as<typename Value::traits_type, std::char_traits<char>>;
                             value.substr(0);
                         }) {
        constexpr std::size_t most_letters = 64;
        std::uint64_t bits = value.size();
        for (std::size_t i = 0; i < lesser(value.size(), most_letters); ++i)
            bits = bits * 257 + portable_bits_of(value[i]);
        return bits;
    } else {
        return 0;
    }
}

/// Every insert pays for this, so it takes one multiplication for each number.
template <scalar S, std::size_t N, class Value>
VICINITY_INLINE std::uint32_t birthmark_of(const body<S, N>& shape, const entity_options& options,
                                           const Value& value) noexcept {
    auto hash = static_cast<std::uint64_t>(shape.kind) << 32U | options.layers;
    const auto mix = [&](std::uint64_t bits)
                         VICINITY_INLINE_LAMBDA { hash = (std::rotl(hash, 29) ^ bits) * 0x9E37'79B9'7F4A'7C15U; };
    mix(options.space);
    VICINITY_UNROLL
    for (std::size_t a = 0; a < N; ++a) {
        mix(portable_bits_of(shape.core.lower[a]));
        if (has_corners(shape.kind)) mix(portable_bits_of(shape.core.upper[a]));
    }
    if (has_radius(shape.kind)) mix(portable_bits_of(shape.radius));
    mix(portable_bits_of(value));
    return static_cast<std::uint32_t>(hash >> 32U) | 1U;
}

template <scalar S, std::size_t N, class Value>
std::uint32_t birthmark_of(const primitive<S, N>& shape, const entity_options& options, const Value& value) noexcept {
    auto mark = static_cast<std::uint32_t>(shape.kind);
    for (const vec<S, N>& part : shape.parts)
        mark = birthmark_of(body<S, N>{hull(part), shape.radius, body_kind::sphere},
                            {options.layers ^ mark, options.space}, value);
    return mark;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
