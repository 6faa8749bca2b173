// The whole library but for debug drawing and snapshots, which are in debug_draw.hpp and snapshot.hpp.
#pragma once

#include <vicinity/contact_tracker.hpp>
#include <vicinity/geometry.hpp>
#include <vicinity/interest_manager.hpp>
#include <vicinity/neighbor_grid.hpp>
#include <vicinity/octree.hpp>
#include <vicinity/quadtree.hpp>
#include <vicinity/region_tracker.hpp>
#include <vicinity/region_tree.hpp>
