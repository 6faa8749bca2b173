// The uniform neighbor grid, with boxes and spheres. The other shapes are in geometry.hpp.
#pragma once

#include <vicinity/core/prologue.hpp>

#include <vicinity/grid/neighbor_grid.hpp>

#if !VICINITY_COMPILED
#include <vicinity/grid/algorithms/all.hpp>
#endif

#include <vicinity/core/epilogue.hpp>
