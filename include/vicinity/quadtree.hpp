// The adaptive quadtree, with boxes, spheres and casts. The other shapes are in geometry.hpp.
#pragma once

#include <vicinity/core/prologue.hpp>

#include <vicinity/tree/spatial_tree.hpp>

namespace vicinity {

/// The tree in 2D.
template <point_2d Point, std::move_constructible Value>
using quadtree = spatial_tree<Point, Value>;

}  // namespace vicinity

#include <vicinity/core/epilogue.hpp>
