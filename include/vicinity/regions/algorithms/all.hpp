// The bodies of the region engine's calls. A game that links vicinity::compiled does not include them.
#pragma once

#include <vicinity/regions/algorithms/convert.hpp>
#include <vicinity/regions/algorithms/edits.hpp>
#include <vicinity/regions/algorithms/searches.hpp>
