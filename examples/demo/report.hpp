// What the demo prints.
#pragma once

#include "crowd.hpp"

#include <cstdio>

namespace demo {

inline void print_heading(const scene& stage) {
    std::printf("Playing %s at radius %g. Counts are running totals.\n\n", stage.title.c_str(), stage.radius);
    std::printf("%8s %8s %16s %19s %13s\n", "frame", "people", "neighbor pairs", "perception events", "zone events");
}

inline void print_progress(const frame& now, const tally& totals) {
    std::printf("%8lld %8zu %16zu %19zu %13zu\n", static_cast<long long>(now.number), now.people.size(), totals.pairs,
                totals.perception.enters + totals.perception.leaves, totals.zones.enters + totals.zones.leaves);
}

inline void print_summary(std::size_t frame_count, const tally& totals) {
    const auto each_frame = [&](double seconds) { return seconds * 1e6 / static_cast<double>(frame_count); };
    std::printf("\nAfter everyone has left:\n");
    std::printf("frames:            %zu\n", frame_count);
    std::printf("neighbor pairs:    %zu\n", totals.pairs);
    std::printf("perception events: %zu enters, %zu leaves\n", totals.perception.enters, totals.perception.leaves);
    std::printf("zone events:       %zu enters, %zu leaves\n", totals.zones.enters, totals.zones.leaves);
    for (const auto& [name, count] : totals.by_zone) {
        std::printf("  %-16s %zu enters, %zu leaves\n", name.c_str(), count.enters, count.leaves);
    }
    std::printf("time per frame:    %.1f us (grid %.1f, interest %.1f, zones %.1f)\n",
                each_frame(totals.grid_seconds + totals.interest_seconds + totals.zone_seconds),
                each_frame(totals.grid_seconds), each_frame(totals.interest_seconds), each_frame(totals.zone_seconds));
    std::printf("SIMD back end:     %s\n", vc::simd_backend);
}

}  // namespace demo
