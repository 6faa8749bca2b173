// The bodies of the tracker engine's calls. A game that links vicinity::compiled does not include them.
#pragma once

#include <vicinity/region_tracker/algorithms/edits.hpp>
#include <vicinity/region_tracker/algorithms/shift_origin.hpp>
#include <vicinity/region_tracker/algorithms/update.hpp>
