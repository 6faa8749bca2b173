// What the calls that take bodies accept.
#pragma once

#include <vicinity/core/flow.hpp>
#include <vicinity/core/ranges.hpp>
#include <vicinity/geometry/body.hpp>
#include <vicinity/geometry/shapes/shape.hpp>
#include <vicinity/join/cast_results.hpp>

namespace vicinity {

/// A body with a size.
template <class Body, class Point>
concept box_or_sphere = std::same_as<Body, box<Point>> || std::same_as<Body, sphere<Point>>;

/// Gives a point, a box or a sphere for each element of a range.
template <class PlaceOf, class Range, class Point>
concept place_projection = projection<PlaceOf, Range, Point> || projection<PlaceOf, Range, box<Point>> ||
                           projection<PlaceOf, Range, sphere<Point>>;

namespace detail::inline VICINITY_ISA {

/// Which of a point, a box and a sphere a projection gives.
template <class Point, class Range, class PlaceOf>
using place_type =
    std::conditional_t<projection<PlaceOf, Range, Point>, Point,
                       std::conditional_t<projection<PlaceOf, Range, box<Point>>, box<Point>, sphere<Point>>>;

template <point Point, class Range, class PlaceOf>
VICINITY_INLINE body_for<Point> projected_body(PlaceOf& place_of, element_of<Range> element) {
    using place = place_type<Point, Range, PlaceOf>;
    if constexpr (std::same_as<place, Point>) {
        return body_of(to_vec<Point>(project(place_of, std::forward<decltype(element)>(element))));
    } else {
        return body_of(static_cast<const place&>(project(place_of, std::forward<decltype(element)>(element))));
    }
}

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
