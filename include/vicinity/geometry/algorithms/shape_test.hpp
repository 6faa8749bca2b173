// The exact test of any shape against a body, by the shape's own members.
#pragma once

#include <vicinity/geometry/body.hpp>
#include <vicinity/geometry/shapes/shape.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// It is misuse to search a kind of body that the shape cannot be tested against. `is_searched(kind)` says whether the
/// search could meet one, and is asked only about such kinds.
template <point Point, class Shape, class IsSearched>
void require_tests_for([[maybe_unused]] const IsSearched& is_searched) {
    if constexpr (!overlapping_shape<Shape, Point>) {
        if (is_searched(body_kind::box)) fail_for_lack_of<refinement::overlap>();
    }
    if constexpr (!measurable_shape<Shape, Point>) {
        if (is_searched(body_kind::sphere)) fail_for_lack_of<refinement::measure>();
    }
}

/// Whether they share a point. `require_tests_for` has passed.
template <point Point, class Shape>
bool shape_touches(const Shape& shape, const body_for<Point>& target) {
    if constexpr (overlapping_shape<Shape, Point>) {
        if (has_corners(target.kind)) return shape.overlaps(to_box<Point>(target.core));
    }
    if constexpr (measurable_shape<Shape, Point>) {
        if (has_radius(target.kind))
            return vicinity::distance_to(shape, to_point<Point>(target.core.lower)) <= target.radius;
    }
    return shape.contains(to_point<Point>(target.core.lower));
}

}  // namespace vicinity::detail::inline VICINITY_ISA
