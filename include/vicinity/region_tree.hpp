// The region containment tree, with every built-in shape.
#pragma once

#include <vicinity/core/prologue.hpp>

#include <vicinity/regions/region_tree.hpp>

#if !VICINITY_COMPILED
#include <vicinity/regions/algorithms/all.hpp>
#endif

#include <vicinity/core/epilogue.hpp>
