// What a game programmer writes by hand: a scalar counting sort into cells of size 1 over the points' bounds.
#pragma once

#include <numeric>

#include "worlds.hpp"

namespace bench {

template <class S, int N>
class dense_grid {
public:
    void rebuild(const std::vector<vec<S, N>>& points) {
        vec<S, N> upper = lower_ = points[0];
        for (const vec<S, N>& p : points) {
            lower_ = glm::min(lower_, p);
            upper = glm::max(upper, p);
        }
        // A border of empty cells saves the tests for the edges.
        const vec<int, N> size = vec<int, N>(upper - lower_) + 3;
        row_ = static_cast<std::size_t>(size.x);
        layer_ = row_ * static_cast<std::size_t>(size.y);
        starts_.assign(layer_ * static_cast<std::size_t>(N == 3 ? size[N - 1] : 1) + 2, 0);
        for (const vec<S, N>& p : points) ++starts_[cell_of(p) + 2];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        sorted_.resize(points.size());
        for (std::uint32_t i = 0; i < points.size(); ++i) sorted_[starts_[cell_of(points[i]) + 1]++] = {points[i], i};
    }

    /// Calls `each(i, for_each_neighbor)` in cell order.
    template <class Each>
    void for_each_point(Each each) const {
        for (const item& own : sorted_) {
            each(own.index, [&](auto visit) {
                const std::size_t corner = cell_of(own.position) - 1 - row_ - (N == 3 ? layer_ : 0);
                for (std::size_t run = 0; run < (N == 3 ? 9 : 3); ++run) {
                    const std::size_t first = corner + run % 3 * row_ + run / 3 * layer_;
                    for (std::uint32_t slot = starts_[first]; slot < starts_[first + 3]; ++slot) {
                        const vec<S, N> offset = sorted_[slot].position - own.position;
                        if (glm::dot(offset, offset) <= 1 && sorted_[slot].index != own.index) {
                            visit(sorted_[slot].index);
                        }
                    }
                }
            });
        }
    }

    /// Each pair once: the rest of a point's own row, and the rows that come after it.
    template <class Visit>
    void for_each_pair(Visit visit) const {
        for (std::uint32_t own = 0; own < sorted_.size(); ++own) {
            const auto meet = [&, from = sorted_[own]](std::uint32_t slot, std::uint32_t end) {
                for (; slot < end; ++slot) {
                    const vec<S, N> offset = sorted_[slot].position - from.position;
                    if (glm::dot(offset, offset) <= 1) visit(from.index, sorted_[slot].index);
                }
            };
            const auto meet_row = [&](std::size_t middle) { meet(starts_[middle - 1], starts_[middle + 2]); };
            const std::size_t cell = cell_of(sorted_[own].position);
            meet(own + 1, starts_[cell + 2]);
            meet_row(cell + row_);
            for (std::size_t row = 0; N == 3 && row < 3; ++row) meet_row(cell + layer_ - row_ + row * row_);
        }
    }

private:
    struct item {
        vec<S, N> position;
        std::uint32_t index;
    };

    [[nodiscard]] std::size_t cell_of(const vec<S, N>& p) const {
        const vec<std::size_t, N> cell(vec<int, N>(p - lower_) + 1);
        return cell.x + cell.y * row_ + (N == 3 ? cell[N - 1] * layer_ : 0);
    }

    vec<S, N> lower_{};
    std::size_t row_ = 0;
    std::size_t layer_ = 0;
    std::vector<std::uint32_t> starts_;
    std::vector<item> sorted_;
};

}  // namespace bench
