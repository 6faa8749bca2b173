// The size that each box was given. Corners are rounded to the precision of the coordinates where the box is, so a size
// that was worked out from them at each move would drift, and a small box that went far away would come back as a
// point.
#pragma once

#include <vicinity/containers/buffer.hpp>
#include <vicinity/geometry/shapes/box.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// By entity, or by a grid's index. A box's own corners tell its size until it is moved to a point, so until one is,
/// this takes no memory.
template <scalar S, std::size_t N>
class box_sizes {
public:
    explicit box_sizes(memory* resource) noexcept : halves_(resource) {}
    static void parts(auto list) { list(&box_sizes::halves_); }

    [[nodiscard]] VICINITY_INLINE static vec<S, N> half_of(const aabb<S, N>& corners) noexcept {
        return (corners.upper - corners.lower) * S{0.5};
    }

    /// Half the size of a box that now has these corners.
    [[nodiscard]] VICINITY_INLINE vec<S, N> half_of(std::uint32_t entity, const aabb<S, N>& corners) const noexcept {
        return is_kept(entity) ? halves_[entity] : half_of(corners);
    }

    /// The same, for a box whose corners are about to be rounded.
    VICINITY_INLINE vec<S, N> keep(std::uint32_t entity, const aabb<S, N>& corners) {
        if (!is_kept(entity)) [[unlikely]]
            set(entity, half_of(corners));
        return halves_[entity];
    }

    VICINITY_NOINLINE void set(std::uint32_t entity, const vec<S, N>& half) {
        halves_.extend(entity + std::size_t{1}, filled<N>(not_kept));
        halves_[entity] = half;
    }

    /// For an entity that is gone, or has been given another body.
    VICINITY_INLINE void forget(std::uint32_t entity) noexcept {
        if (entity < halves_.size()) halves_[entity][0] = not_kept;
    }

    [[nodiscard]] bool empty() const noexcept { return halves_.empty(); }
    void reserve(std::size_t entity_count) { halves_.reserve(entity_count); }
    void clear() noexcept { halves_.clear(); }

private:
    static constexpr S not_kept = -1;

    [[nodiscard]] VICINITY_INLINE bool is_kept(std::uint32_t entity) const noexcept {
        return entity < halves_.size() && halves_[entity][0] >= 0;
    }

    buffer<vec<S, N>> halves_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
