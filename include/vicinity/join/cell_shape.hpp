// Chooses the cells for some bodies, from their number and the box that they fill.
//
// If n bodies fill a volume V they are a *spacing* of (V / n)^(1/N) apart, and a cell should have that volume. A search
// pays for each row that it touches, and tests eight bodies for the price of one, so rows are made higher than the
// spacing and cells that much narrower. An axis that is too short for two cells drops out, and the others share its
// part: a crowd on the ground of a 3D world gets the cells of a flat one.
#pragma once

#include <vicinity/join/row_table.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The bits of a number are its logarithm to within 0.09, and the same on every platform, as `std::log2` is not.
inline double rough_log2(double value) noexcept {
    return product(static_cast<double>(std::bit_cast<std::int64_t>(value)), 0x1p-52) - 1023;
}

/// Its inverse.
inline double rough_exp2(double power) noexcept {
    return std::bit_cast<double>(static_cast<std::int64_t>(product(clamped(power + 1023, 0.0, 2000.0), 0x1p52)));
}

template <scalar S, std::size_t N>
class cell_shape {
public:
    /// A row is to be about `1 << tallness` spacings high.
    cell_shape(const aabb<S, N>& region, std::uint32_t count, double tallness) noexcept
        : region_(region), widths_(converted<double>(region.upper - region.lower)), count_(count), tallness_(tallness) {
        crowd_by(1);
    }

    /// The bodies are so many times as dense as if they filled the region. Rows get lower, and cells longer.
    void crowd_by(double factor) noexcept {
        log_of_count_ = rough_log2(product(factor, static_cast<double>(count_)));
        row_height_ = rough_exp2(log_of_side(tallness_) + tallness_);
    }

    [[nodiscard]] S spacing() const noexcept { return static_cast<S>(rough_exp2(log_of_side(0))); }

    /// No more cells than bodies. Searches of `usual_reach` are served best by rows of just that height, since each
    /// then touches three on an axis. A reach that would span many rows is more likely a poor guess, and is ignored.
    [[nodiscard]] cell_grid<S, N> grid(S usual_reach) const noexcept {
        const double wished = product(static_cast<double>(usual_reach), 1.001);
        const double height =
            wished < product(row_height_, N == 2 ? 4.0 : 2.5) ? greater(wished, row_height_) : row_height_;
        cell_grid<S, N> cells{region_.lower};
        std::uint32_t left = count_;
        for (std::size_t a = N; a-- != 0;) {
            const std::uint32_t most = lesser(left, cells.most_a_side);
            const double side = greater(a == 0 ? widths_[0] / most : height, 1 / static_cast<double>(farthest<S>));
            // A last row that would be a sliver is left to the one before it.
            cells.sides[a] = static_cast<std::uint32_t>(clamped<double>(widths_[a] / side + 0.75, 1, most));
            cells.scale[a] = static_cast<S>(1 / side);
            left /= cells.sides[a];
        }
        return cells;
    }

private:
    /// Of a cell, in units that make it a cube.
    [[nodiscard]] double log_of_side(double tallness) const noexcept {
        // The logarithm of each width, with the longest first.
        vec<double, N> lengths = per_axis<N>(
            [&](std::size_t a) { return rough_log2(widths_[a]) + (a == 0 ? product(tallness, N - 1.0) : -tallness); });
        for (std::size_t a = 1; a < N; ++a) {
            for (std::size_t b = a; b != 0 && lengths[b - 1] < lengths[b]; --b) std::swap(lengths[b - 1], lengths[b]);
        }
        double volume = lengths[0] - log_of_count_;
        double side = volume;
        for (std::size_t a = 1; a < N && lengths[a] > side; ++a) {
            volume += lengths[a];
            side = volume / static_cast<double>(a + 1);
        }
        return side;
    }

    aabb<S, N> region_;
    vec<double, N> widths_;
    std::uint32_t count_;
    double tallness_;
    double log_of_count_ = 0;
    double row_height_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
