// What the calls that take bodies accept.
#pragma once

#include <vicinity/core/flow.hpp>
#include <vicinity/core/ranges.hpp>
#include <vicinity/geometry/shape.hpp>
#include <vicinity/geometry/sphere.hpp>
#include <vicinity/search/cast_results.hpp>

namespace vicinity {

/// An entity with a size.
template <class Body, class Point>
concept box_or_sphere = std::same_as<Body, box<Point>> || std::same_as<Body, sphere<Point>>;

/// Gives a point, a box or a sphere for each element of a range.
template <class PlaceOf, class Range, class Point>
concept place_projection = projection<PlaceOf, Range, Point> || projection<PlaceOf, Range, box<Point>> ||
                           projection<PlaceOf, Range, sphere<Point>>;

}  // namespace vicinity
