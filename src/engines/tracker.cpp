#include <vicinity/region_tracker/algorithms/all.hpp>

#include "../call_table.hpp"

VICINITY_COMPILE_ENGINE(tracker)
