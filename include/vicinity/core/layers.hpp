// Layers say what kind of thing a body is, so that one grid or tree can hold them all.
#pragma once

#include <vicinity/core/standard.hpp>

namespace vicinity {

/// A body is on some of 32 layers. A query finds those that share a bit with its mask.
using layer_mask = std::uint32_t;

/// The mask with every layer.
inline constexpr layer_mask all_layers = 0xFFFF'FFFFU;

/// The two sides of a whole-set pass. Each pair has a body of `first`, which comes first, and one of `second`. A side
/// that is left as it is takes every body, even one that is on no layer.
struct layer_pair {
    layer_mask first = all_layers;   ///< The layers of each pair's first body.
    layer_mask second = all_layers;  ///< Those of its second.
};

/// Who asks and who is found, in `for_each_nearest`.
struct nearest_pass_options {
    layer_mask first = all_layers;   ///< Each body on these layers is given its nearest...
    layer_mask second = all_layers;  ///< ...of those on these.
    bool to_center = false;          ///< Measures from center to center, and not from surface to surface.
};

}  // namespace vicinity
