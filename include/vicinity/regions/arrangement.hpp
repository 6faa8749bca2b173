// Visits a point in each of the faces into which some segments divide the plane: their *arrangement*.
//
// Every face is bounded by pieces of segments that no other segment crosses. So it is enough to cut each segment
// wherever another meets it, and to step a little to either side of the middle of each piece.
#pragma once

#include <vicinity/containers/compact_sort.hpp>
#include <vicinity/containers/scratch.hpp>
#include <vicinity/core/function_ref.hpp>
#include <vicinity/geometry/vec.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

struct flat_segment {
    vec<double, 2> from;
    vec<double, 2> to;
};

/// It may miss a face that is thinner than `step`. Returns false if `visit` did. Takes quadratic time.
inline bool for_each_face(slice<const flat_segment> segments, double step, memory* resource,
                          function_ref<bool(const vec<double, 2>&)> visit) {
    local_buffer<double, 64> cuts(resource);
    for (const flat_segment& own : segments) {
        const double size = length(own.to - own.from);
        if (size == 0) continue;
        const vec<double, 2> along = (own.to - own.from) * (1 / size);
        const vec<double, 2> across{{-along[1], along[0]}};
        cuts.clear();
        cuts.push_back(0);
        cuts.push_back(size);
        const auto cut_at = [&](const vec<double, 2>& p) {
            if (const double distance = dot(p - own.from, along); 0 < distance && distance < size)
                cuts.push_back(distance);
        };
        for (const flat_segment& other : segments) {
            const double before = dot(other.from - own.from, across);
            const double after = dot(other.to - own.from, across);
            if (std::abs(before) <= step) cut_at(other.from);
            if (std::abs(after) <= step) cut_at(other.to);
            if ((before < 0) != (after < 0)) cut_at(other.from + (other.to - other.from) * (before / (before - after)));
        }
        compact_sort(cuts.begin(), cuts.end(), [](double a, double b) { return a < b; });
        for (std::size_t i = 1; i < cuts.size(); ++i) {
            if (cuts[i - 1] == cuts[i]) continue;
            const vec<double, 2> middle = own.from + along * ((cuts[i - 1] + cuts[i]) / 2);
            if (!visit(middle + across * step) || !visit(middle - across * step)) return false;
        }
    }
    return true;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
