// contact_tracker: enter and leave events between the entities of a tree.
#pragma once

#include <vicinity/core/prologue.hpp>

#include <vicinity/contacts/contact_tracker.hpp>

#if !VICINITY_COMPILED
#include <vicinity/contacts/algorithms/all.hpp>
#endif

#include <vicinity/core/epilogue.hpp>
