// The distances from a perceiver to the centers of a list of entities. This is a survey's hottest loop.
#pragma once

#include <vicinity/interest/algorithms/visibility.hpp>
#include <vicinity/simd/gather.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

enum class side_of_limit : std::uint8_t { within, beyond };

/// The squared distances of a view or a list of candidates.
template <scalar S, std::size_t N>
class center_distances {
public:
    center_distances(slice<const std::uint32_t> entries, scratch<S>& storage)
        : entries_(entries.data()), size_(narrow(entries.size())) {
        storage.resize(entries.size() + lane_count);
        squared_ = storage.data();
    }

    [[nodiscard]] VICINITY_INLINE S operator[](std::uint32_t place) const noexcept { return squared_[place]; }

    /// Measures all, and picks those on one side of the limit and those that have one of the `flags` of an entry.
    /// It writes their places to `places`, which needs eight elements of slack, and returns how many they are.
    VICINITY_INLINE std::uint32_t measure(const viewpoint<S, N>& from, side_of_limit side, S limit, std::uint32_t flags,
                                          std::uint32_t* places) noexcept {
        if (size_ == 0) return 0;
        const vec<S, N>* const centers = from.store.entities.centers.data();
        const lane_mask flipped = side == side_of_limit::beyond ? first_lanes(lane_count) : 0;
        // The distance from a box takes twice as long.
        if (from.eye.entity == none) return measure_from(from.core, centers, flipped, limit, flags, places);
        return measure_from(from.core.lower, centers, flipped, limit, flags, places);
    }

private:
    template <class Origin>
    VICINITY_NOINLINE std::uint32_t measure_from(const Origin& from, const vec<S, N>* centers, lane_mask flipped,
                                                 S limit, std::uint32_t flags, std::uint32_t* const places) noexcept {
        const auto origin = broadcast<4>(from);
        const auto measure_four = [&](const std::uint32_t* four) VICINITY_INLINE_LAMBDA {
            const S* const a = centers[entity_in(four[0])].at;
            const S* const b = centers[entity_in(four[1])].at;
            const S* const c = centers[entity_in(four[2])].at;
            const S* const d = centers[entity_in(four[3])].at;
            vec<lanes<S, 4>, N> points;
            gather_twos(a, b, c, d, points.at[0], points.at[1]);
            if constexpr (N == 3) points.at[2] = four_lanes(a[2], b[2], c[2], d[2]);
            return distance_squared(origin, points);
        };
        const std::uint32_t* const entries = entries_;
        const std::uint32_t size = size_;
        S* const squared = squared_;

        // The last packet is filled up with copies of the last entry.
        const std::uint32_t last = (size - 1) / lane_count * lane_count;
        std::uint32_t last_packet[lane_count];
        VICINITY_UNROLL
        for (std::uint32_t i = 0; i < lane_count; ++i) last_packet[i] = entries[opaque(lesser(last + i, size - 1))];

        const lanes<S, 4> limits = lanes<S, 4>::all(limit);
        std::uint32_t* end = places;
        for (std::uint32_t first = 0; first < size; first += lane_count) {
            const std::uint32_t* const packet = first != last ? entries + first : last_packet;
            const lanes<S, 4> low = measure_four(packet);
            const lanes<S, 4> high = measure_four(packet + 4);
            low.store(squared + first);
            high.store(squared + first + 4);
            const lane_mask picked =
                ((at_most(low, limits) | at_most(high, limits) << 4U) ^ flipped) | sharing_a_bit(packet, flags);
            end = append_positions(end, picked & first_lanes(size - first), first);
        }
        return narrow(static_cast<std::size_t>(end - places));
    }

    const std::uint32_t* entries_;
    std::uint32_t size_;
    S* squared_ = nullptr;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
