#pragma once

#include <vicinity/geometry/shapes/prism.hpp>
#include <vicinity/geometry/shapes/universe.hpp>

namespace vicinity {

namespace detail::inline VICINITY_ISA {

template <class P, class... Extra>
struct built_in_shapes {
    using type = flat_shapes<P, universe, Extra...>;
};

template <point_3d P, class... Extra>
struct built_in_shapes<P, Extra...> {
    using type = shape_variant<P, box<P>, sphere<P>, oriented_box<P>, ellipsoid<P>, capsule<P>, convex<P>, prism<P>,
                               triangle<P>, cone<P>, universe, Extra...>;
};

}  // namespace detail::inline VICINITY_ISA

/// Any built-in shape for this point type, or one of yours that you list.
template <point Point, shape<Point>... Extra>
using any_shape = typename detail::built_in_shapes<Point, Extra...>::type;

}  // namespace vicinity
