#!/bin/sh
# expect_no_shared_engines.sh CLANG OBJECT, from the project's root
# The linker keeps one copy of each inline function. So each that the AVX2 engines emit must be named for them, or the
# plain engines might be given it.
set -e
"$1" -std=c++20 -O2 -DNDEBUG -mavx2 -fms-extensions -w -Iinclude -DVICINITY_IS_AVX2_COPY -DVICINITY_ISA=compiled_avx2 \
    -DVICINITY_COMPILED_FLOAT3 -DVICINITY_SCALAR=float -DVICINITY_DIMENSIONS=3 -c tests/builds/engines_without_tags.cpp -o "$2"
found=$(nm --demangle "$2" | sed -n 's/^[0-9a-f]* W //p' | grep vicinity | grep -v 'compiled_avx2\|avx2_calls')
echo "$found"
[ "$found" = "vicinity::planted_fault()" ]
