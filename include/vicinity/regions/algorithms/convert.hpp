// Takes a point from one coordinate system to another.
//
// A pose maps a system's coordinates to those of the system above it. So the way leads up from the one system to the
// lowest that is above both, and then down to the other, through each pose backward. Poses higher than that play no
// part: two rooms of one ship agree as well far from the world's origin as near it. All is in `double`, and the caller
// rounds once.
#pragma once

#include <vicinity/regions/engine.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

template <scalar S, std::size_t N>
result<vec<double, N>> regions_engine<S, N>::convert(const position& given, vector_kind meaning, region_index from,
                                                     region_index to, memory* workspace) const {
    const auto frame_for = [&](region_index system) {
        frame<N> own = poses[system].as_frame();
        if (meaning == vector_kind::direction) own.origin = {};
        return own;
    };
    vec<double, N> p = converted<double>(given);
    local_buffer<region_index, 32> way_down(workspace);
    from = tree.nodes[from].system;
    to = tree.nodes[to].system;
    while (from != to) {
        const bool goes_up = tree.nodes[from].depth >= tree.nodes[to].depth;
        region_index& deeper = goes_up ? from : to;
        if (!poses.has(deeper)) return errc::no_pose;
        if (goes_up) {
            p = frame_for(deeper).to_world(p);
        } else {
            way_down.push_back(deeper);
        }
        deeper = tree.nodes[tree.nodes[deeper].parent].system;
    }
    for (; !way_down.empty(); way_down.pop_back()) p = frame_for(way_down.back()).to_local(p);
    return p;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
