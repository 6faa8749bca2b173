// The adaptive octree, with boxes, spheres and casts. The other shapes are in geometry.hpp.
#pragma once

#include <vicinity/core/prologue.hpp>

#include <vicinity/tree/spatial_tree.hpp>

namespace vicinity {

/// The tree in 3D.
template <point_3d Point, std::move_constructible Value>
using octree = spatial_tree<Point, Value>;

}  // namespace vicinity

#include <vicinity/core/epilogue.hpp>
