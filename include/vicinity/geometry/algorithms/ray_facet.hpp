// A ray against a triangle in 3D, or against a wall in 2D: most of a level, and most of its casts.
//
// Seen along the ray, each edge passes on one side of it, and the ray hits if all pass on the same side. Those signs
// are also the weights of the corners at the hit, as in the test of Woop, Benthin and Wald. Only clear cases are
// decided here. If a sign is within its rounding of zero, the general sweep decides, and that leans toward a hit. So
// two facets that share an edge or a corner leave no crack.
#pragma once

#include <vicinity/geometry/algorithms/line.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The time at which `path` crosses the facet with these `N` corners, or a negative one if it does not by `end`. Empty
/// if that is too close to call.
template <scalar S, std::size_t N>
VICINITY_INLINE std::optional<double> facet_crossing(const line<N>& path, double end, const vec<S, N>* corners) {
    using wide = vec<double, N>;
    const wide start = converted<double>(corners[0]);
    const wide offset = start - path.origin;
    const wide first = converted<double>(corners[1]) - start;
    const wide last = converted<double>(corners[N - 1]) - start;
    const double size = greater(largest_magnitude(first), largest_magnitude(last));
    const double reach = (largest_magnitude(start) + largest_magnitude(path.origin)) + size;
    if (std::same_as<S, double> && !(size > 1e-90 && reach < 1e90)) return std::nullopt;  // Products leave the range.

    // The weights of the second and the last corner, their sum with the first's, and the time times that sum.
    double second_weight = 0;
    double last_weight = 0;
    double total = 0;
    double time = 0;
    double time_doubt = product(product(reach, size), 8 * rounding_allowance);
    double doubt = product(product(reach, largest_magnitude(path.step)), 8 * rounding_allowance);
    if constexpr (N == 2) {
        second_weight = cross(offset, path.step);
        total = cross(path.step, first);
        time = cross(offset, first);
    } else {
        const wide moment = cross(path.step, offset);
        const wide normal = cross(first, last);
        second_weight = -dot(last, moment);
        last_weight = dot(first, moment);
        total = dot(path.step, normal);
        time = dot(offset, normal);
        doubt = product(doubt, size);
        time_doubt = product(time_doubt, size);
    }
    const double first_weight = (total - second_weight) - last_weight;
    const double least = lesser(first_weight, N == 2 ? second_weight : lesser(second_weight, last_weight));
    const double most = greater(first_weight, N == 2 ? second_weight : greater(second_weight, last_weight));
    if (least < -doubt && most > doubt) return -1.0;
    if ((least <= doubt && most >= -doubt) || std::abs(time) <= time_doubt) return std::nullopt;

    time /= total;
    const double end_doubt = (time_doubt + product(std::abs(time), doubt)) / std::abs(total);
    if (std::abs(time - end) <= end_doubt) return std::nullopt;
    return time > end ? -1 : time;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
