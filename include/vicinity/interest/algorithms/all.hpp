// The bodies of all the interest engine's calls. This is what vicinity::compiled builds.
#pragma once

#include <vicinity/interest/algorithms/edits.hpp>
#include <vicinity/interest/algorithms/memory.hpp>
#include <vicinity/interest/algorithms/move_all.hpp>
#include <vicinity/interest/algorithms/sending.hpp>
#include <vicinity/interest/algorithms/shift_origin.hpp>
#include <vicinity/interest/algorithms/update.hpp>
