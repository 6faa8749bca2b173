// The cells of the points that are being sorted.
#pragma once

#include <vicinity/grid/space.hpp>

namespace vicinity::detail {

/// Works on a batch of points at a time. In nearly every batch all are valid and all cell numbers fit in 32 bits, and
/// then the arithmetic has no branch and compiles to vector code.
template <scalar S, std::size_t N, class PositionAt>
class locator {
public:
    locator(const grid_space<S, N>& space, const PositionAt& position_at) noexcept
        : space_(space),
          position_at_(position_at),
          plain_limit_(magnitude_bits(
              static_cast<S>(lesser(space.cell_size() * 0x1p30, static_cast<double>(coordinate_limit<S>))))) {}

    /// Calls `found(i, cell)`, unless the point is bad.
    template <class Found>
    VICINITY_NOINLINE void locate(std::uint32_t i, const Found& found) const {
        const vec<S, N> p = position_at_(i);
        if (is_in_range(p)) found(i, space_.cell_of(space_.folded(p)));
    }

    /// The same for each point from `begin` to `end`.
    template <class Found>
    void locate(std::uint32_t begin, std::uint32_t end, const Found& found) const {
        S coordinates[N * batch_size] = {};
        std::int32_t cells[N * batch_size];
        for (std::uint32_t first = begin; first < end; first += batch_size) {
            const std::uint32_t count = lesser(batch_size, end - first);
            for (std::uint32_t i = 0; i < count; ++i) write_point(coordinates + i, batch_size, position_at_(first + i));
            if (space_.wraps()) fold(coordinates, count);
            if (!are_plain(coordinates)) {
                for (std::uint32_t i = 0; i < count; ++i) locate(first + i, found);
                continue;
            }
            for (std::size_t i = 0; i < N * batch_size; i += lane_count) {
                write_floored_quotients(cells + i, coordinates + i, space_.cell_size());
            }
            for (std::uint32_t i = 0; i < count; ++i) {
                found(first + i, per_axis<N>([&](std::size_t a) { return std::int64_t{cells[a * batch_size + i]}; }));
            }
        }
    }

private:
    static constexpr std::uint32_t batch_size = 32;

    void fold(S* coordinates, std::uint32_t count) const noexcept {
        for (std::uint32_t i = 0; i < count; ++i) {
            const vec<S, N> p = read_point<N>(coordinates + i, batch_size);
            if (is_in_range(p)) write_point(coordinates + i, batch_size, space_.folded(p));
        }
    }

    [[nodiscard]] VICINITY_INLINE bool are_plain(const S* coordinates) const noexcept {
        // Halved, the magnitudes leave the top bit free to show a borrow.
        bits_of<S> borrows = 0;
        for (std::size_t i = 0; i < N * batch_size; ++i) {
            bits_of<S> bits = 0;
            std::memcpy(&bits, coordinates + i, sizeof bits);
            borrows |= (plain_limit_ >> 1U) - (bits << 1U >> 1U);
        }
        return opaque(borrows) >> (8 * sizeof(S) - 1) == 0;
    }

    grid_space<S, N> space_;
    const PositionAt& position_at_;
    bits_of<S> plain_limit_;
};

}  // namespace vicinity::detail
