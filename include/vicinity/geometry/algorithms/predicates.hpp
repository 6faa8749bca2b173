// The predicates on boxes and spheres that every structure shares. Each takes scalars or lanes, and answers with one
// bit a lane.
#pragma once

#include <vicinity/geometry/vec.hpp>
#include <vicinity/simd/lanes.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <class T, std::size_t N>
struct aabb {
    vec<T, N> lower;
    vec<T, N> upper;

    friend constexpr bool operator==(const aabb&, const aabb&) = default;
};

template <point Point>
using aabb_of = aabb<scalar_of<Point>, dimensions_of<Point>>;

template <class T, std::size_t N>
VICINITY_INLINE lane_mask all_at_most(const vec<T, N>& a, const vec<T, N>& b) {
    if constexpr (N == 2) {
        return at_most(a.at[0], b.at[0]) & at_most(a.at[1], b.at[1]);
    } else {
        return at_most(a.at[0], b.at[0]) & at_most(a.at[1], b.at[1]) & at_most(a.at[2], b.at[2]);
    }
}

/// Lanes compare only the widest gap between the two, since making a mask costs more than the arithmetic. A difference
/// has the right sign unless it is flushed to zero, so the answer is the same.
template <class T, std::size_t N>
VICINITY_INLINE lane_mask touches(const aabb<T, N>& a, const vec<T, N>& lower, const vec<T, N>& upper) {
    if constexpr (std::is_arithmetic_v<T>) {
        return all_at_most(a.lower, upper) & all_at_most(lower, a.upper);
    } else {
        T gap = greater(greater(a.lower.at[0] - upper.at[0], lower.at[0] - a.upper.at[0]),
                        greater(a.lower.at[1] - upper.at[1], lower.at[1] - a.upper.at[1]));
        if constexpr (N == 3) gap = greater(gap, greater(a.lower.at[2] - upper.at[2], lower.at[2] - a.upper.at[2]));
        return at_most(gap, T{});
    }
}

template <class T, std::size_t N>
VICINITY_INLINE lane_mask touches(const aabb<T, N>& box, const vec<T, N>& point) {
    return touches(box, point, point);
}

template <class T, std::size_t N>
VICINITY_INLINE lane_mask touches(const aabb<T, N>& a, const aabb<T, N>& b) {
    return touches(a, b.lower, b.upper);
}

/// `touches` for one point where the answer is nearly always the same, so that branches are cheaper than masks.
template <scalar S, std::size_t N>
VICINITY_INLINE bool holds(const aabb<S, N>& box, const vec<S, N>& p) {
    return box.lower[0] <= p[0] && p[0] <= box.upper[0] && box.lower[1] <= p[1] && p[1] <= box.upper[1] &&
           (N == 2 || (box.lower[N - 1] <= p[N - 1] && p[N - 1] <= box.upper[N - 1]));
}

template <scalar S, std::size_t N>
VICINITY_INLINE bool holds(const aabb<S, N>& outer, const aabb<S, N>& inner) {
    return (all_at_most(outer.lower, inner.lower) & all_at_most(inner.upper, outer.upper)) != 0;
}

/// Holds it without touching it from within.
template <scalar S, std::size_t N>
VICINITY_INLINE bool surrounds(const aabb<S, N>& outer, const aabb<S, N>& inner) {
    lane_mask reaches = 0;
    VICINITY_UNROLL
    for (std::size_t a = 0; a < N; ++a) {
        reaches |= at_most(inner.lower[a], outer.lower[a]) | at_most(outer.upper[a], inner.upper[a]);
    }
    return reaches == 0;
}

template <class T, std::size_t N>
VICINITY_INLINE vec<T, N> nearest_in(const aabb<T, N>& box, const vec<T, N>& point) {
    return per_axis<N>([&](std::size_t a) { return lesser(greater(point[a], box.lower[a]), box.upper[a]); });
}

// Rounding is monotonic, so the distance to a box is never more than the distance to anything inside it. Pruning by
// these needs no padding.
template <class T, std::size_t N>
VICINITY_INLINE T distance_squared(const vec<T, N>& a, const vec<T, N>& b) {
    return length_squared(b - a);
}

template <class T, std::size_t N>
VICINITY_INLINE T distance_squared(const vec<T, N>& point, const aabb<T, N>& box) {
    return distance_squared(point, nearest_in(box, point));
}

template <class T, std::size_t N>
VICINITY_INLINE T distance_squared(const aabb<T, N>& box, const vec<T, N>& point) {
    return distance_squared(point, box);
}

template <class T, std::size_t N>
VICINITY_INLINE T distance_squared(const aabb<T, N>& a, const aabb<T, N>& b) {
    return distance_squared(nearest_in(a, b.lower), b);
}

/// What a squared distance is compared with. The clamp changes no answer, and keeps vacant slots out.
template <scalar S>
VICINITY_INLINE S radius_squared(S radius) {
    return square(lesser(radius, farthest<S>));
}

/// How far along one axis a point can be and still pass the rounded test for `radius`. The last term is for
/// differences whose squares underflow.
template <scalar S>
VICINITY_INLINE S padded(S radius) {
    constexpr auto underflow = static_cast<S>(std::same_as<S, float> ? 3e-19 : 3e-154);
    return product(lesser(radius, farthest<S>), 1 + 8 * epsilon<S>) + underflow;
}

template <scalar S, std::size_t N>
VICINITY_INLINE aabb<S, N> hull(const vec<S, N>& point) {
    return {point, point};
}

template <scalar S, std::size_t N>
VICINITY_INLINE aabb<S, N> hull(const aabb<S, N>& box) {
    return box;
}

template <class T, std::size_t N>
VICINITY_INLINE aabb<T, N> hull(const aabb<T, N>& a, const aabb<T, N>& b) {
    return {per_axis<N>([&](std::size_t axis) { return lesser(a.lower[axis], b.lower[axis]); }),
            per_axis<N>([&](std::size_t axis) { return greater(a.upper[axis], b.upper[axis]); })};
}

template <class T, std::size_t N>
VICINITY_INLINE aabb<T, N> intersection(const aabb<T, N>& a, const aabb<T, N>& b) {
    return {per_axis<N>([&](std::size_t axis) { return greater(a.lower[axis], b.lower[axis]); }),
            per_axis<N>([&](std::size_t axis) { return lesser(a.upper[axis], b.upper[axis]); })};
}

template <scalar S, std::size_t N>
VICINITY_INLINE aabb<S, N> inflated(const aabb<S, N>& box, S amount) {
    return {box.lower - filled<N>(amount), box.upper + filled<N>(amount)};
}

template <scalar S, std::size_t N>
VICINITY_INLINE vec<S, N> center_of(const aabb<S, N>& box) {
    return per_axis<N>([&](std::size_t a) { return midway(box.lower[a], box.upper[a]); });
}

template <scalar S, std::size_t N>
VICINITY_INLINE vec<S, N> center_of(const vec<S, N>& point) {
    return point;
}

/// Bit `a` of `which` chooses the upper side of axis `a`.
template <scalar S, std::size_t N>
vec<S, N> corner_of(const aabb<S, N>& box, std::uint32_t which) {
    return per_axis<N>([&](std::size_t a) { return (which >> a & 1U) != 0 ? box.upper[a] : box.lower[a]; });
}

/// A sum of products is monotonic in each coordinate even as it is rounded. So if `test` bounds such sums, or sums of
/// squares, what it says of all corners holds for the whole box.
template <scalar S, std::size_t N, class Test>
bool at_every_corner(const aabb<S, N>& box, const Test& test) {
    for (std::uint32_t corner = 0; corner < 1U << N; ++corner) {
        if (!test(corner_of(box, corner))) return false;
    }
    return true;
}

template <scalar S, std::size_t N>
S largest_magnitude(const aabb<S, N>& box) {
    return greater(largest_magnitude(box.lower), largest_magnitude(box.upper));
}

/// The same for the sides that are not endless.
template <scalar S, std::size_t N>
S finite_magnitude(const aabb<S, N>& box) {
    S largest = 0;
    for (std::size_t a = 0; a < N; ++a) {
        for (const S side : {std::abs(box.lower[a]), std::abs(box.upper[a])}) {
            largest = side < coordinate_limit<S> ? greater(largest, side) : largest;
        }
    }
    return largest;
}

template <scalar S, std::size_t N>
aabb<double, N> widened(const aabb<S, N>& box) {
    return {converted<double>(box.lower), converted<double>(box.upper)};
}

/// Every valid point.
template <scalar S, std::size_t N>
inline constexpr aabb<S, N> everywhere{filled<N>(-coordinate_limit<S>), filled<N>(coordinate_limit<S>)};

/// Touches no valid point, and leaves a hull as it is.
template <scalar S, std::size_t N>
inline constexpr aabb<S, N> nowhere{filled<N>(2 * farthest<S>), filled<N>(-2 * farthest<S>)};

template <scalar S, std::size_t N>
inline constexpr vec<S, N> vacant_point{{vacant<S>}};

/// One point in storage that has an array per axis, `stride` apart.
template <std::size_t N, scalar S>
VICINITY_INLINE vec<S, N> read_point(const S* first, std::size_t stride) {
    if constexpr (N == 2) {
        return {{first[0], first[stride]}};
    } else {
        return {{first[0], first[stride], first[2 * stride]}};
    }
}

template <scalar S, std::size_t N>
VICINITY_INLINE void write_point(S* first, std::size_t stride, const vec<S, N>& point) {
    first[0] = point.at[0];
    first[stride] = point.at[1];
    if constexpr (N == 3) first[2 * stride] = point.at[2];
}

template <std::uint32_t Width = lane_count, scalar S, std::size_t N>
VICINITY_INLINE vec<lanes<S, Width>, N> broadcast(const vec<S, N>& v) {
    if constexpr (N == 2) {
        return {{lanes<S, Width>::all(v.at[0]), lanes<S, Width>::all(v.at[1])}};
    } else {
        return {{lanes<S, Width>::all(v.at[0]), lanes<S, Width>::all(v.at[1]), lanes<S, Width>::all(v.at[2])}};
    }
}

template <std::uint32_t Width = lane_count, scalar S, std::size_t N>
VICINITY_INLINE aabb<lanes<S, Width>, N> broadcast(const aabb<S, N>& box) {
    return {broadcast<Width>(box.lower), broadcast<Width>(box.upper)};
}

/// `read_point` for eight in a row.
template <std::size_t N, std::uint32_t Width = lane_count, scalar S>
VICINITY_INLINE vec<lanes<S, Width>, N> load_points(const S* first, std::size_t stride) {
    if constexpr (N == 2) {
        return {{lanes<S, Width>::load(first), lanes<S, Width>::load(first + stride)}};
    } else {
        return {{lanes<S, Width>::load(first), lanes<S, Width>::load(first + stride),
                 lanes<S, Width>::load(first + 2 * stride)}};
    }
}

}  // namespace vicinity::detail::inline VICINITY_ISA
