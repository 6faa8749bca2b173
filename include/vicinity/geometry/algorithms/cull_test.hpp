// Tests eight bodies, or the children of a node, against a convex shape, to within rounding. The shape's own members
// then decide only the few that are too close to call.
#pragma once

#include <vicinity/geometry/algorithms/half_spaces.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// Each answer holds whatever the rounding, here or in the shape's own test.
struct cull_verdict {
    lane_mask may_touch;
    lane_mask touches;
    lane_mask is_enclosed;
};

/// A bit for each of a cull test's planes. What lies wholly behind a plane need not be tested against it again.
using plane_set = std::uint32_t;

template <scalar S, std::size_t N>
class cull_test {
public:
    static constexpr std::size_t most_planes = 12;

    /// `magnitude` is the size of the numbers that the shape's own test works with, to which its rounding is in
    /// proportion. Then give it planes, or make it round.
    explicit cull_test(double magnitude) noexcept : magnitude_(in_range(magnitude)) {}

    /// The shape is what lies behind all of them. Their normals are about one long.
    void add_plane(const half_space<N>& side) noexcept {
        VICINITY_ASSERT(plane_count_ < most_planes);
        const vec<S, N> normal = converted<S>(side.normal);
        planes_[plane_count_++] = {normal, absolute(normal), in_range(side.offset)};
    }

    /// A point is inside if its offset from `origin`, once it is multiplied by `squash`, is within `radius` of the
    /// segment from zero to `spine`. That makes a capsule or an ellipsoid. `squash` lengthens no vector.
    void make_round(const vec<double, N>& origin, const vec<vec<double, N>, N>& squash, const vec<double, N>& spine,
                    double radius) noexcept {
        const double spine_length = length(spine);
        origin_ = converted<S>(origin);
        squash_ = per_axis<N>([&](std::size_t a) { return converted<S>(squash[a]); });
        along_ = spine_length > 0 ? converted<S>(spine / spine_length) : vec<S, N>{};
        spine_length_ = static_cast<S>(spine_length);
        radius_ = static_cast<S>(radius);
    }

    [[nodiscard]] VICINITY_INLINE plane_set all_planes() const noexcept { return (1U << plane_count_) - 1; }

    /// For what is within `radii` of some boxes. Empty boxes give nonsense, so the caller tests the bounds too.
    /// It tests only `planes`. If `crossing` is given, it gets the lanes that are not wholly behind each of them.
    template <class Lanes>
    [[nodiscard]] VICINITY_INLINE cull_verdict operator()(const aabb<Lanes, N>& cores, const Lanes& radii,
                                                          plane_set planes,
                                                          lane_mask* crossing = nullptr) const noexcept {
        const Lanes zero = Lanes::all(S{0});
        vec<Lanes, N> center;
        vec<Lanes, N> half;
        Lanes size = Lanes::all(magnitude_) + radii;
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) {
            center[a] = product(cores.lower[a] + cores.upper[a], Lanes::all(S{0.5}));
            half[a] = product(cores.upper[a] - cores.lower[a], Lanes::all(S{0.5}));
            size = size + greater(zero - cores.lower[a], cores.upper[a]);
        }
        const Lanes doubt = product(size, Lanes::all(relative_doubt)) + Lanes::all(padded(S{0}));
        const Lanes thickness = product(radii, Lanes::all(stretch));
        return plane_count_ != 0 ? against_planes(center, half, thickness, doubt, planes, crossing)
                                 : against_round(center, half, thickness, doubt);
    }

private:
    static_assert(most_planes < 32);

    /// The shapes' own tests lean toward yes by up to 1e-9.
    static constexpr S relative_doubt = greater(32 * epsilon<S>, static_cast<S>(1e-8));

    /// A rotation's axes are only nearly of unit length.
    static constexpr auto stretch = static_cast<S>(1.001);

    struct plane {
        vec<S, N> normal;
        vec<S, N> absolute_normal;
        S offset;
    };

    static S in_range(double value) noexcept {
        return static_cast<S>(clamped(value, -static_cast<double>(farthest<S>), static_cast<double>(farthest<S>)));
    }

    /// A box touches the shape if its center is inside, or if it reaches behind one plane and is wholly behind the
    /// others. Only one that straddles several planes is left in doubt.
    template <class Lanes>
    [[nodiscard]] VICINITY_INLINE_IF_OPTIMIZED cull_verdict against_planes(const vec<Lanes, N>& center,
                                                                           const vec<Lanes, N>& half,
                                                                           const Lanes& thickness, const Lanes& doubt,
                                                                           plane_set planes,
                                                                           lane_mask* crossing) const noexcept {
        constexpr std::uint32_t width = Lanes::width;
        const Lanes inside = Lanes::all(S{0}) - doubt;
        Lanes deepest = Lanes::all(-vacant<S>);  // Each of these is how far beyond a plane, at most.
        Lanes middle = deepest;
        Lanes shallowest = deepest;
        Lanes second_shallowest = deepest;
        for (; planes != 0; planes &= planes - 1) {
            const std::uint32_t i = lowest_bit(planes);
            const Lanes beyond = dot(broadcast<width>(planes_[i].normal), center) - Lanes::all(planes_[i].offset);
            const Lanes extent = dot(broadcast<width>(planes_[i].absolute_normal), half);
            deepest = greater(deepest, beyond - extent);
            middle = greater(middle, beyond);
            second_shallowest = greater(second_shallowest, lesser(shallowest, beyond + extent));
            shallowest = greater(shallowest, beyond + extent);
            if (crossing != nullptr) crossing[i] = ~at_most(beyond + extent + thickness, inside);
        }
        return {at_most(deepest, thickness + doubt),
                at_most(lesser(middle, greater(deepest, second_shallowest)), inside),
                at_most(shallowest + thickness, inside)};
    }

    /// A box is taken for the sphere around it.
    template <class Lanes>
    [[nodiscard]] VICINITY_INLINE_IF_OPTIMIZED cull_verdict against_round(const vec<Lanes, N>& center,
                                                                          const vec<Lanes, N>& half,
                                                                          const Lanes& thickness,
                                                                          const Lanes& doubt) const noexcept {
        constexpr std::uint32_t width = Lanes::width;
        const vec<Lanes, N> offset = center - broadcast<width>(origin_);
        const vec<Lanes, N> local = per_axis<N>(
            [&](std::size_t a) VICINITY_INLINE_LAMBDA { return dot(broadcast<width>(squash_[a]), offset); });
        const Lanes along =
            lesser(greater(dot(local, broadcast<width>(along_)), Lanes::all(S{0})), Lanes::all(spine_length_));
        const vec<Lanes, N> across = per_axis<N>(
            [&](std::size_t a) VICINITY_INLINE_LAMBDA { return local[a] - product(along, Lanes::all(along_[a])); });
        const Lanes beyond = square_root(length_squared(across)) - Lanes::all(radius_);
        const Lanes extent = product(square_root(length_squared(half)), Lanes::all(stretch)) + thickness;
        const Lanes inside = Lanes::all(S{0}) - doubt;
        return {at_most(beyond, extent + doubt), at_most(beyond, inside), at_most(beyond + extent, inside)};
    }

    plane planes_[most_planes]{};
    std::size_t plane_count_ = 0;
    vec<S, N> origin_{};
    vec<vec<S, N>, N> squash_{};
    vec<S, N> along_{};
    S spine_length_ = 0;
    S radius_ = 0;
    S magnitude_;
};

template <point Point>
using cull_test_for = cull_test<scalar_of<Point>, dimensions_of<Point>>;

}  // namespace vicinity::detail::inline VICINITY_ISA
