// The bodies of all of the grid engine's calls.
#pragma once

#include <vicinity/grid/algorithms/casts.hpp>
#include <vicinity/grid/algorithms/cells.hpp>
#include <vicinity/grid/algorithms/edits.hpp>
#include <vicinity/grid/algorithms/nearest.hpp>
#include <vicinity/grid/algorithms/nearest_pass.hpp>
#include <vicinity/grid/algorithms/neighborhoods.hpp>
#include <vicinity/grid/algorithms/pairs.hpp>
#include <vicinity/grid/algorithms/queries.hpp>
#include <vicinity/grid/algorithms/rebuild.hpp>
