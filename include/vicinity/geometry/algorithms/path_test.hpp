// Tests a cast's path against eight bodies, or the children of a node, in their own precision. It never misses what
// `sweep` would hit, and never gives a greater distance, so only the few that pass need that exact decision.
#pragma once

#include <vicinity/core/function_ref.hpp>
#include <vicinity/geometry/algorithms/path_capsule.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <class Lanes>
struct path_candidates {
    lane_mask mask;
    Lanes distances;
};

template <scalar S, std::size_t N>
class path_test {
public:
    /// The path is valid. Nothing that it can hit is farther than `horizon()`, which is seldom asked.
    VICINITY_INLINE path_test(const plain_path<S, N>& path, function_ref<S()> horizon) noexcept : from_(path.from) {
        const vec<double, N> origin = converted<double>(path.from);
        vec<double, N> step = path.is_ray ? converted<double>(path.toward) : converted<double>(path.toward) - origin;
        double scale = 1;
        if constexpr (std::same_as<S, double>) {
            scale = greater(largest_magnitude(step), DBL_MIN);  // Or the squares might leave the range of a double.
            step = step / scale;
        }
        const double speed = detail::length(step);
        length_ = grown(path.is_ray ? *distance_limit(path.size) : static_cast<S>(product(speed, scale)));
        radius_ = path.radius() == 0 ? 0 : grown(path.radius());
        direction_ = speed > 0 ? converted<S>(step * (1 / speed)) : vec<S, N>{};

        for (std::size_t a = 0; a < N; ++a) prepare_slab(a, horizon);
    }

    /// The slab test: on each axis the path is between two planes for a stretch, and a hit is where all those overlap.
    template <std::uint32_t Width>
    [[nodiscard]] VICINITY_INLINE path_candidates<lanes<S, Width>> boxes(const point_packet<S, N, Width>& lower,
                                                                         const point_packet<S, N, Width>& upper,
                                                                         S limit) const noexcept {
        using wide = lanes<S, Width>;
        wide enter = wide::all(S{0});
        wide leave = wide::all(lesser(limit, length_));
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) {
            const slab& own = slabs_[a];
            const wide first = wide::load((own.is_downward ? upper : lower).coordinates + a * Width);
            const wide last = wide::load((own.is_downward ? lower : upper).coordinates + a * Width);
            enter = greater(enter, product(first - wide::all(own.front), wide::all(own.enter_scale)));
            leave = lesser(leave, product(last - wide::all(own.back), wide::all(own.leave_scale)));
        }
        return {at_most(enter, leave), enter};
    }

    /// A sphere is met if its center is close enough to the nearest point of the path.
    [[nodiscard]] VICINITY_INLINE path_candidates<lanes<S>> spheres(const vec<lanes<S>, N>& centers,
                                                                    const lanes<S>& radii, S limit) const noexcept {
        using wide = lanes<S>;
        const vec<wide, N> offset = centers - broadcast(from_);
        const wide along = lesser(greater(dot(offset, broadcast(direction_)), wide::all(S{0})), wide::all(length_));
        const vec<wide, N> across = per_axis<N>(
            [&](std::size_t a) VICINITY_INLINE_LAMBDA { return offset[a] - product(along, wide::all(direction_[a])); });
        const wide both = radii + wide::all(radius_ + padded(S{0}));
        const wide reach = both + product(along + both, wide::all(doubt));
        const wide enter = along - reach;
        return {at_most(length_squared(across), square(reach)) & at_most(enter, wide::all(limit)), enter};
    }

private:
    /// More than the relative error of these tests and of the exact one together.
    static constexpr S doubt = 64 * epsilon<S>;

    /// One axis. The path's thickness is added to its origin, in front and behind, instead of to each box.
    struct slab {
        S front;
        S back;
        S enter_scale;  // The distance along the path for each unit along the axis, a little less and a little more.
        S leave_scale;
        bool is_downward;
    };

    [[nodiscard]] VICINITY_INLINE static S grown(S size) noexcept { return product(size, 1 + doubt) + padded(S{0}); }

    /// A path that is parallel to the axis's planes would need an infinite scale. It gets a large one instead, and is
    /// made thick enough that it cannot leave a slab before the horizon.
    VICINITY_INLINE void prepare_slab(std::size_t a, function_ref<S()> horizon) noexcept {
        constexpr S steepest = farthest<S>;
        const bool is_parallel = std::abs(direction_[a]) <= 1 / steepest;
        S thickness = radius_;
        if (is_parallel) thickness += 4 * (lesser(length_, horizon()) / steepest) + padded(S{0});
        if (thickness != 0) thickness += product(std::abs(from_[a]) + thickness, 4 * epsilon<S>);
        const S scale = is_parallel ? steepest : 1 / direction_[a];
        const bool is_downward = scale < 0;
        const S lead = is_downward ? -thickness : thickness;
        slabs_[a] = {from_[a] + lead, from_[a] - lead, product(scale, 1 - doubt), product(scale, 1 + doubt),
                     is_downward};
    }

    vec<S, N> from_;
    vec<S, N> direction_;
    S length_;  // A little more than the path's.
    S radius_;

    slab slabs_[N];
};

}  // namespace vicinity::detail::inline VICINITY_ISA
