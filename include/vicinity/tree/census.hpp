// What a review learns from a tree's leaves: how deep the entities lie, and how large their cells and bodies are.
#pragma once

#include <vicinity/tree/shortcuts.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
class leaf_census {
    using grid = shortcut_grid<S, N>;

public:
    /// `body_side` is the size of one of the leaf's bodies, which stands for all of them.
    void add(const node_site<S, N>& leaf, const node_site<S, N>& top, std::uint32_t count, S body_side) noexcept {
        const S cell_side = largest_magnitude(leaf.cell.upper - leaf.cell.lower);
        entities_on_[lesser(static_cast<std::uint32_t>(leaf.depth - top.depth), grid::deepest_level)] += count;
        entity_count_ += count;
        cells_ += count * logarithm(cell_side);
        bodies_or_cells_ += count * logarithm(greater(cell_side, body_side));
    }

    [[nodiscard]] std::uint64_t entity_count() const noexcept { return entity_count_; }

    /// These are geometric means, so a few very large cells or bodies hardly move them. There must be an entity.
    [[nodiscard]] S typical_cell() const noexcept { return mean_of(cells_); }
    [[nodiscard]] S typical_body_or_cell() const noexcept { return mean_of(bodies_or_cells_); }

    /// A shortcut saves each entity on a map the steps down to its leaf, or to its plot if that comes first.
    [[nodiscard]] std::uint32_t best_level_of_plots(const aabb<S, N>& root) const noexcept {
        std::uint32_t best = 0;
        std::uint64_t best_saving = 1;
        std::uint64_t reaching_plots = 0;  // The entities that lie on the level or below it.
        for (std::uint32_t level = grid::deepest_level; level >= shortcut_map<N>::levels; --level) {
            reaching_plots += entities_on_[level];
            std::uint64_t saving = reaching_plots * level;
            for (std::uint32_t above = level + 1 - shortcut_map<N>::levels; above < level; ++above)
                saving += entities_on_[above] * above;
            if (saving < best_saving || !grid::can_serve(root, level)) continue;
            best = level;
            best_saving = saving;
        }
        return best;
    }

private:
    /// The bits of a float grow with its logarithm, so its top 16 bits serve as a logarithm.
    static constexpr unsigned dropped_bits = 8 * sizeof(S) - 16;

    static std::uint64_t logarithm(S size) noexcept { return std::bit_cast<bits_of<S>>(size) >> dropped_bits; }

    [[nodiscard]] S mean_of(std::uint64_t logarithms) const noexcept {
        VICINITY_ASSERT(entity_count_ != 0);
        return std::bit_cast<S>(static_cast<bits_of<S>>(logarithms / entity_count_ << dropped_bits));
    }

    std::uint64_t entities_on_[grid::deepest_level + 1]{};  // By level.
    std::uint64_t entity_count_ = 0;
    std::uint64_t cells_ = 0;  // These two are sums of logarithms.
    std::uint64_t bodies_or_cells_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
