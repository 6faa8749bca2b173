// Who may see what, over a quadtree or an octree.
#pragma once

#include <vicinity/core/prologue.hpp>

#include <vicinity/interest/interest_manager.hpp>

#if !VICINITY_COMPILED
#include <vicinity/interest/algorithms/all.hpp>
#endif

#include <vicinity/core/epilogue.hpp>
