// The offsets and distances of a batch of pairs, for a visitor that takes them. Worked out here, four at a time, they
// are ready before the visitor starts, which then does not wait for a root in the middle of its arithmetic.
#pragma once

#include <vicinity/grid/engine.hpp>
#include <vicinity/simd/gather.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class pair_measures {
public:
    static constexpr std::size_t capacity = 256;

    /// Measures up to `capacity` pairs, each by `offset_of(i)`.
    template <class OffsetOf>
    VICINITY_INLINE void measure_singly(std::size_t count, const OffsetOf& offset_of) noexcept {
        for (std::size_t i = 0; i < count; ++i) {
            const vec<S, N> offset = offset_of(i);
            write_point(offsets_ + i * padded_width, 1, offset);
            squared_[i] = length_squared(offset);
        }
        lanes<S, 4>::all(0).store(squared_ + count);
    }

    /// The same between points of one array. The lists must have valid places up to the next multiple of four.
    VICINITY_INLINE void measure_between(const padded_point<S>* points, const std::uint32_t* firsts,
                                         const std::uint32_t* seconds, std::size_t count) noexcept {
        using four = lanes<S, 4>;
        const auto squares_of = [&](std::size_t i) VICINITY_INLINE_LAMBDA {
            const four offset = four::load(points[seconds[i]].at) - four::load(points[firsts[i]].at);
            offset.store(offsets_ + i * padded_width);
            return product(offset, offset);
        };
        for (std::size_t i = 0; i < count; i += 4) {
            four x = squares_of(i);
            four y = squares_of(i + 1);
            four z = squares_of(i + 2);
            transpose_three<S>(x, y, z, squares_of(i + 3));
            (N == 3 ? x + y + z : x + y).store(squared_ + i);
        }
    }

    /// The pairs, with what has been measured of them.
    VICINITY_INLINE grid_pair_batch<S> as_batch(pair_detail detail, const indexed_pairs& pairs) noexcept {
        for (std::size_t i = 0; detail == pair_detail::distances && i < pairs.count; i += 4) {
            square_root(lanes<S, 4>::load(squared_ + i)).store(distances_ + i);
        }
        return {pairs, offsets_, squared_, distances_};
    }

private:
    alignas(cache_line) S offsets_[capacity * padded_width];
    S distances_[capacity];
    S squared_[capacity + 4];
};

}  // namespace vicinity::detail::inline VICINITY_ISA
