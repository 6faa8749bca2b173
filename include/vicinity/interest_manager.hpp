// Who may see what, over a quadtree or an octree.
#pragma once

#include <vicinity/interest/interest_manager.hpp>
