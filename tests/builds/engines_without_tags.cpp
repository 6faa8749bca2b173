// Never run. It is the AVX2 copy of the compiled engines as clang-cl sees it, with no ABI tags, for
// expect_no_shared_engines.sh to read.
#include <immintrin.h>

#include <algorithm>
#include <atomic>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <memory_resource>
#include <optional>
#include <span>
#include <variant>

#ifdef VICINITY_IS_AVX2_COPY
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier, bugprone-suspicious-include)
#undef __GNUC__
#define _MSC_VER 1940

#include "../../src/engines/contacts.cpp"
#include "../../src/engines/grid.cpp"
#include "../../src/engines/interest.cpp"
#include "../../src/engines/regions.cpp"
#include "../../src/engines/tracker.cpp"
#include "../../src/engines/tree.cpp"
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier, bugprone-suspicious-include)

/// The check must find this one, or it could not find any.
namespace vicinity {
__attribute__((used)) inline void planted_fault() {}
}  // namespace vicinity
#endif
