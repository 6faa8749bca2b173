// Points, boxes and spheres in one form: all that is within a radius of a core, which is a box. So one formula gives
// the distance between any two.
#pragma once

#include <vicinity/geometry/packets.hpp>
#include <vicinity/geometry/shapes/sphere.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

enum class body_kind : std::uint8_t { point, box, sphere };

inline constexpr body_kind body_kinds[] = {body_kind::point, body_kind::box, body_kind::sphere};

// All that differs between the kinds is which numbers a body needs beyond its position. Code that stores, saves or
// tests bodies asks these, so that it does no work for a number that they lack.

/// Whether its core is more than a point.
VICINITY_INLINE constexpr bool has_corners(body_kind kind) noexcept {
    return kind == body_kind::box;
}

VICINITY_INLINE constexpr bool has_radius(body_kind kind) noexcept {
    return kind == body_kind::sphere;
}

/// Whether it has neither, so that its position alone decides every test.
VICINITY_INLINE constexpr bool is_point(body_kind kind) noexcept {
    return kind == body_kind::point;
}

template <scalar S, std::size_t N>
struct body {
    aabb<S, N> core;  // Of no size, but for a box.
    S radius;         // Zero, but for a sphere.
    body_kind kind;

    [[nodiscard]] VICINITY_INLINE vec<S, N> center() const noexcept {
        return has_corners(kind) ? center_of(core) : core.lower;
    }

    [[nodiscard]] VICINITY_INLINE S longest_side() const noexcept {
        return largest_magnitude(core.upper - core.lower) + (radius + radius);
    }

    /// A box around all that any rounded test can find it to touch.
    [[nodiscard]] VICINITY_INLINE aabb<S, N> outer_bounds() const noexcept {
        return has_radius(kind) ? rounded_outward(inflated(core, radius)) : core;
    }

    /// Grows a box by more than the rounding of any sum or distance that involves its corners.
    [[nodiscard]] VICINITY_INLINE static aabb<S, N> rounded_outward(const aabb<S, N>& box) noexcept {
        const vec<S, N> below = vec<S, N>{} - box.lower;
        S size = 0;
        VICINITY_UNROLL
        for (std::size_t a = 0; a < N; ++a) size = greater(size, greater(below[a], box.upper[a]));
        return inflated(box, padded(product(size, 16 * epsilon<S>)));
    }

    [[nodiscard]] VICINITY_INLINE errc validate() const noexcept {
        if (has_corners(kind)) {
            if (is_in_range(core.lower) && is_in_range(core.upper)) {
                return all_at_most(core.lower, core.upper) != 0 ? errc::ok : errc::invalid_shape;
            }
            return is_finite(core.lower) ? fault_of(core.upper) : errc::not_finite;
        }
        if (!is_in_range(core.lower)) return fault_of(core.lower);
        if (is_point(kind)) return errc::ok;
        if (!is_in_range(radius)) return validate_coordinate(radius);
        return radius < 0 ? errc::negative_distance : errc::ok;
    }
};

/// A box's corners are shifted as points are, so boxes that share a side still do. Only when their roundings have added
/// up to more than one are they taken anew from its size.
template <scalar S, std::size_t N>
VICINITY_INLINE aabb<S, N> with_size(aabb<S, N> box, const vec<S, N>& half) noexcept {
    const vec<S, N> error = absolute((box.upper - box.lower) * S{0.5} - half);
    VICINITY_UNROLL
    for (std::size_t a = 0; a < N; ++a) {
        if (error[a] <= product(greater(-box.lower[a], box.upper[a]), epsilon<S>)) [[likely]]
            continue;
        const S center = midway(box.lower[a], box.upper[a]);
        box.lower[a] = greater(center - half[a], -coordinate_limit<S>);
        box.upper[a] = lesser(center + half[a], coordinate_limit<S>);
    }
    return box;
}

/// `validate` as a call, for the paths that are not worth a copy of its code.
template <scalar S, std::size_t N>
VICINITY_NOINLINE errc validate_body(const body<S, N>& shape) noexcept {
    return shape.validate();
}

template <point Point>
using body_for = body<scalar_of<Point>, dimensions_of<Point>>;

template <scalar S, std::size_t N>
VICINITY_INLINE body<S, N> body_of(const vec<S, N>& position) noexcept {
    return {{position, position}, 0, body_kind::point};
}

template <scalar S, std::size_t N>
VICINITY_INLINE body<S, N> body_of(const aabb<S, N>& bounds) noexcept {
    return {bounds, 0, body_kind::box};
}

template <point Point>
VICINITY_INLINE body_for<Point> body_of(const box<Point>& bounds) {
    return body_of(to_aabb(bounds));
}

template <point Point>
VICINITY_INLINE body_for<Point> body_of(const sphere<Point>& ball) {
    return {hull(to_vec(ball.center)), opaque(ball.radius), body_kind::sphere};
}

/// What the squared distance between two cores is at most, if their bodies are within `distance`. It takes scalars or
/// lanes. The limit changes no answer, and keeps vacant slots out.
template <class T>
VICINITY_INLINE T reach_squared(const T& radius, const T& other_radius, const T& distance, const T& limit) {
    return square(lesser((radius + other_radius) + distance, limit));
}

/// The one definition of "within a distance". Searches and pair passes give the same answers, eight at a time.
template <scalar S, std::size_t N>
VICINITY_INLINE bool are_within(const body<S, N>& a, const body<S, N>& b, S distance) noexcept {
    return distance_squared(a.core, b.core) <= reach_squared(a.radius, b.radius, distance, farthest<S>);
}

/// The squared distance between two surfaces, from that between their cores. It takes scalars or lanes.
template <class T>
VICINITY_INLINE T gap_squared(const T& cores_squared, const T& sum_of_radii, const T& zero) {
    return square(greater(square_root(cores_squared) - sum_of_radii, zero));
}

/// The squared distance between two bodies, as searches for the nearest rank it.
template <scalar S, std::size_t N>
VICINITY_INLINE S distance_squared(const body<S, N>& a, const body<S, N>& b) noexcept {
    const S cores = distance_squared(a.core, b.core);
    const bool has_sphere = has_radius(a.kind) || has_radius(b.kind);
    return has_sphere ? gap_squared(cores, a.radius + b.radius, S{0}) : cores;
}

/// Packets of bodies of one kind, as a kernel reads them.
template <scalar S, std::size_t N>
struct body_packets {
    const point_packet<S, N>* lower;  // Positions, centers, or lower corners.
    const point_packet<S, N>* upper;  // The same, but for boxes.
    const S* radii;                   // Null, but for spheres.
    body_kind kind;

    /// The same, counted from one of the packets.
    [[nodiscard]] VICINITY_INLINE body_packets from_packet(std::size_t first) const noexcept {
        return {lower + first, upper + first, radii != nullptr ? radii + first * lane_count : nullptr, kind};
    }

    VICINITY_INLINE void prefetch(std::size_t packet) const noexcept {
        prefetch_bytes(lower + packet, sizeof *lower);
        prefetch_bytes(upper + packet, sizeof *upper);
    }

    [[nodiscard]] VICINITY_INLINE aabb<lanes<S>, N> cores_in(std::size_t packet) const {
        return {lower[packet].all(), upper[packet].all()};
    }
    [[nodiscard]] VICINITY_INLINE lanes<S> radii_in(std::size_t packet) const {
        return radii != nullptr ? lanes<S>::load(radii + packet * lane_count) : lanes<S>::all(S{0});
    }

    [[nodiscard]] VICINITY_INLINE aabb<S, N> core_at(std::uint32_t slot) const noexcept {
        return {lower[slot / lane_count].at(slot % lane_count), upper[slot / lane_count].at(slot % lane_count)};
    }
    [[nodiscard]] VICINITY_INLINE S radius_at(std::uint32_t slot) const noexcept {
        return radii != nullptr ? radii[slot] : 0;
    }
    [[nodiscard]] VICINITY_INLINE body<S, N> at(std::uint32_t slot) const noexcept {
        return {core_at(slot), radius_at(slot), kind};
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
