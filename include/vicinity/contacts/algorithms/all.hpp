// The bodies of the contact engine's calls. A game that links vicinity::compiled does not include them.
#pragma once

#include <vicinity/contacts/algorithms/look_ups.hpp>
#include <vicinity/contacts/algorithms/update.hpp>
