// The bodies of the interest engine's calls.
#pragma once

#include <vicinity/interest/bulk_move.hpp>
#include <vicinity/interest/sending.hpp>
#include <vicinity/interest/update.hpp>
