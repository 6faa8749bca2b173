// Agents in a region tree, and their enter and leave events.
#pragma once

#include <vicinity/core/prologue.hpp>

#include <vicinity/region_tracker/region_tracker.hpp>
#include <vicinity/region_tree.hpp>

#if !VICINITY_COMPILED
#include <vicinity/region_tracker/algorithms/all.hpp>
#endif

#include <vicinity/core/epilogue.hpp>
