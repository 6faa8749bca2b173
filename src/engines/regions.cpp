#include <vicinity/regions/algorithms/all.hpp>

#include "../call_table.hpp"

VICINITY_COMPILE_ENGINE(regions)
