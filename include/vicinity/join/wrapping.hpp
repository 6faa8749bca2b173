// A world whose opposite sides are joined. Each body is stored *folded*, with its center inside the world, and has an
// *image* at every whole number of periods from there. Two bodies are as far apart as their nearest images.
#pragma once

#include <vicinity/geometry/body.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Names an image: how many periods it lies from the body, on each axis.
template <std::size_t N>
using turns = vec<std::int32_t, N>;

/// How one box lies from the nearest image of another.
template <scalar S, std::size_t N>
struct separation {
    vec<S, N> gaps;
    turns<N> image;
};

template <scalar S, std::size_t N>
class wrapping {
public:
    /// A world that does not wrap.
    wrapping() noexcept = default;

    wrapping(const aabb<S, N>& world, const std::array<bool, 3>& axes) noexcept {
        for (std::size_t a = 0; a < N; ++a) {
            if (!axes[a]) continue;
            wraps_ = true;
            world_.lower[a] = world.lower[a];
            world_.upper[a] = world.upper[a];
            period_[a] = world.upper[a] - world.lower[a];
            rounding_ += product(std::abs(world.lower[a]) + std::abs(world.upper[a]), 16 * epsilon<S>);
        }
    }

    friend bool operator==(const wrapping& a, const wrapping& b) noexcept { return a.world_ == b.world_; }

    [[nodiscard]] VICINITY_INLINE bool wraps() const noexcept { return wraps_; }
    [[nodiscard]] VICINITY_INLINE bool wraps_on(std::size_t axis) const noexcept { return period_[axis] != no_period; }
    [[nodiscard]] const vec<S, N>& period() const noexcept { return period_; }

    /// The middle of the world, on the axes that wrap.
    [[nodiscard]] vec<S, N> center() const noexcept { return center_of(world_); }

    /// More than the error of any distance across a seam, which is rounded at the scale of the whole world.
    [[nodiscard]] S rounding() const noexcept { return rounding_; }

    /// Whether a box lies clear of every seam.
    [[nodiscard]] bool surrounds(const aabb<S, N>& box) const noexcept {
        for (std::size_t a = 0; a < N; ++a) {
            if (wraps_on(a) &&
                (box.lower[a] <= world_.lower[a] + rounding_ || box.upper[a] >= world_.upper[a] - rounding_))
                return false;
        }
        return true;
    }

    [[nodiscard]] VICINITY_INLINE vec<S, N> folded(const vec<S, N>& p) const noexcept { return wraps_ ? fold(p) : p; }

    /// Whether a body needs no folding. A box's center is rounded, so it may lie a little outside.
    [[nodiscard]] VICINITY_INLINE bool has_folded(const body<S, N>& shape) const noexcept {
        if (!wraps_) return true;
        if (shape.core.lower == shape.core.upper) return fold(shape.core.lower) == shape.core.lower;
        return holds(inflated(world_, rounding_ / 4 + product(largest_magnitude(shape.core.upper - shape.core.lower),
                                                              4 * epsilon<S>)),
                     shape.center());
    }

    /// To do it twice changes nothing.
    [[nodiscard]] VICINITY_INLINE body<S, N> folded(const body<S, N>& shape) const noexcept {
        return has_folded(shape) ? shape : fold(shape);
    }

    /// From one folded point to the nearest image of another.
    [[nodiscard]] VICINITY_INLINE vec<S, N> offset(const vec<S, N>& from, const vec<S, N>& to) const noexcept {
        vec<S, N> step = to - from;
        if (!wraps_) return step;
        for (std::size_t a = 0; a < N; ++a) {
            const S around = period_[a] - std::abs(step[a]);
            if (around < std::abs(step[a])) step[a] = step[a] > 0 ? -around : around;
        }
        return step;
    }

    /// The squared length of `offset`, for eight pairs of points.
    [[nodiscard]] VICINITY_INLINE lanes<S> distances_squared(const vec<lanes<S>, N>& from,
                                                             const vec<lanes<S>, N>& to) const noexcept {
        return length_squared(per_axis<N>([&](std::size_t a) VICINITY_INLINE_LAMBDA {
            const lanes<S> direct = greater(to[a] - from[a], from[a] - to[a]);
            return lesser(direct, lanes<S>::all(period_[a]) - direct);
        }));
    }

    /// For folded boxes. For points it agrees with `offset`, and without a seam with `distance_squared`.
    [[nodiscard]] separation<S, N> between(const aabb<S, N>& from, const aabb<S, N>& to) const noexcept {
        vec<S, N> gaps;
        turns<N> image{};
        for (std::size_t a = 0; a < N; ++a) {
            const S above = to.lower[a] - from.upper[a];
            const S below = from.lower[a] - to.upper[a];
            gaps[a] = greater(greater(above, below), S{0});
            const S around = greater(period_[a] + lesser(above, below), S{0});
            if (around >= gaps[a]) continue;
            gaps[a] = around;
            image[a] = above > 0 ? -1 : 1;
        }
        return {gaps, image};
    }

    /// The same for eight boxes. It gives the squared lengths of the gaps, or `unlimited` where another image is
    /// nearer.
    [[nodiscard]] VICINITY_INLINE lanes<S> distances_squared(const aabb<lanes<S>, N>& from, const aabb<lanes<S>, N>& to,
                                                             const turns<N>& image) const noexcept {
        const lanes<S> zero = lanes<S>::all(S{0});
        lane_mask is_nearest = at_most(to.lower[0], lanes<S>::all(farthest<S>));  // A vacant slot has no image.
        const lanes<S> squared = length_squared(per_axis<N>([&](std::size_t a) VICINITY_INLINE_IF_OPTIMIZED {
            const lanes<S> above = to.lower[a] - from.upper[a];
            const lanes<S> below = from.lower[a] - to.upper[a];
            const lanes<S> direct = greater(greater(above, below), zero);
            const lanes<S> around = greater(lanes<S>::all(period_[a]) + lesser(above, below), zero);
            is_nearest &= image[a] == 0 ? at_most(direct, around) : ~at_most(image[a] < 0 ? above : below, around);
            return lesser(direct, around);
        }));
        return greater(squared, unlimited_outside<S>(is_nearest));
    }

    /// From a body to one of its images, whose turns are whole numbers of any type.
    template <class T>
    [[nodiscard]] vec<S, N> shift_to(const vec<T, N>& image) const noexcept {
        return per_axis<N>([&](std::size_t a) { return product(static_cast<S>(image[a]), period_[a]); });
    }

    /// The image of a folded point that is nearest to the middle of some bounds. Where those are endless, it stays.
    [[nodiscard]] vec<S, N> image_toward(const aabb<S, N>& bounds, const vec<S, N>& p) const noexcept {
        return per_axis<N>([&](std::size_t a) {
            const bool is_endless = bounds.lower[a] == -coordinate_limit<S> || bounds.upper[a] == coordinate_limit<S>;
            if (!wraps_on(a) || is_endless) return S{0};
            return std::floor((midway(bounds.lower[a], bounds.upper[a]) - p[a]) / period_[a] + S{0.5});
        });
    }

    [[nodiscard]] vec<S, N> shift_toward(const aabb<S, N>& bounds, const vec<S, N>& p) const noexcept {
        return shift_to(image_toward(intersection(bounds, everywhere<S, N>), p));
    }

    /// Calls `visit(image)` for the body itself and then for each image next to it, until it returns false. The two of
    /// each opposite pair follow each other.
    template <class Visit>
    bool for_each_image(const Visit& visit) const {
        if (!visit(turns<N>{})) return false;
        const turns<N> last = per_axis<N>([&](std::size_t a) { return wraps_on(a) ? 1 : 0; });
        // It counts up from zero, in digits that run from `-last` to `last`, and so meets one of each pair.
        for (turns<N> image{}; image != last;) {
            for (std::size_t a = 0; ++image[a] > last[a]; ++a) image[a] = -last[a];
            if (!visit(image) || !visit(turns<N>{} - image)) return false;
        }
        return true;
    }

private:
    /// The period of an axis that does not wrap. It is so long that the way around is never the shorter one.
    static constexpr S no_period = 4 * vacant<S>;

    [[nodiscard]] VICINITY_NOINLINE vec<S, N> fold(vec<S, N> p) const noexcept {
        for (std::size_t a = 0; a < N; ++a) {
            if (world_.lower[a] <= p[a] && p[a] < world_.upper[a]) continue;
            const auto lower = static_cast<double>(world_.lower[a]);
            const auto period = static_cast<double>(period_[a]);
            const double rest = std::fmod(static_cast<double>(p[a]) - lower, period);
            p[a] = static_cast<S>(lower + (rest < 0 ? rest + period : rest));
            if (p[a] >= world_.upper[a]) p[a] = world_.lower[a];
        }
        return p;
    }

    /// A box that would then leave the range of coordinates is cut, on both sides. It still spans the world.
    [[nodiscard]] VICINITY_NOINLINE body<S, N> fold(body<S, N> shape) const noexcept {
        const vec<S, N> center = shape.center();
        const vec<S, N> inside = fold(center);
        for (std::size_t a = 0; a < N; ++a) {
            if (inside[a] == center[a]) continue;
            const S half =
                lesser((shape.core.upper[a] - shape.core.lower[a]) / 2, coordinate_limit<S> - std::abs(inside[a]));
            shape.core.lower[a] = greater(inside[a] - half, -coordinate_limit<S>);
            shape.core.upper[a] = lesser(inside[a] + half, coordinate_limit<S>);
        }
        // A box that was tiny beside its coordinates may now be a point, which must lie inside.
        if (shape.core.lower == shape.core.upper) shape.core = hull(inside);
        return shape;
    }

    aabb<S, N> world_{filled<N>(-farthest<S>), filled<N>(farthest<S>)};
    vec<S, N> period_ = filled<N>(no_period);
    S rounding_ = 0;
    bool wraps_ = false;
};

template <class T, std::size_t N>
VICINITY_INLINE aabb<T, N> shifted(const aabb<T, N>& box, const vec<T, N>& by) noexcept {
    return {box.lower + by, box.upper + by};
}

}  // namespace vicinity::detail::inline VICINITY_ISA
