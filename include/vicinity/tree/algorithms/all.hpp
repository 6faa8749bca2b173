// The bodies of all the tree engine's calls. A game that links vicinity::compiled does not include them.
#pragma once

#include <vicinity/tree/algorithms/batch_casts.hpp>
#include <vicinity/tree/algorithms/edits.hpp>
#include <vicinity/tree/algorithms/inspection.hpp>
#include <vicinity/tree/algorithms/nearest_pass.hpp>
#include <vicinity/tree/algorithms/pairs.hpp>
#include <vicinity/tree/algorithms/shape_queries.hpp>
#include <vicinity/tree/algorithms/shapes.hpp>
#include <vicinity/tree/algorithms/shift_origin.hpp>
