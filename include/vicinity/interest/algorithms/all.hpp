// The bodies of the interest engine's calls.
#pragma once

#include <vicinity/interest/algorithms/move_all.hpp>
#include <vicinity/interest/algorithms/sending.hpp>
#include <vicinity/interest/algorithms/update.hpp>
