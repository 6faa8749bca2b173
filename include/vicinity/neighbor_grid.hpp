// The uniform neighbor grid, with boxes and spheres. The other shapes are in geometry.hpp.
#pragma once

#include <vicinity/grid/neighbor_grid.hpp>
