// Which regions contain an agent at one position. `along_segment` answers the same four questions at each point of a
// swept move, so the policies are written once for both.
#pragma once

#include <vicinity/regions/algorithms/reader.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
struct at_position {
    const region_reader<S, N>& map;
    vec<S, N> p;
    S radius;
    S margin;

    /// Whether the agent may enter the region.
    [[nodiscard]] bool contains(region_index region) const { return map.is_touched(region, p, radius); }

    /// Whether it stays in a region that it is already in.
    [[nodiscard]] bool keeps(region_index region) const { return map.is_touched(region, p, radius + margin); }

    [[nodiscard]] VICINITY_NOINLINE region_index first_child(region_index parent) const {
        return map.first_child_at(parent, p);
    }

    /// Calls `visit(region)` for each below a coordinate system of which `contains` is true.
    template <class Visit>
    void for_each_member(region_index system, const Visit& visit) const {
        map.for_each_member_touching(system, p, radius, visit);
    }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
