# These depend on a compiler's flags, so they are for GCC and Clang.
vicinity_program(vicinity_hostile_macros hostile_macros.cpp)
target_compile_options(vicinity_hostile_macros PRIVATE -O2 -fno-exceptions -fno-rtti -ffast-math)
add_test(NAME builds/hostile_macros COMMAND vicinity_hostile_macros)

vicinity_program(vicinity_unchecked unchecked.cpp)
add_test(NAME builds/unchecked COMMAND vicinity_unchecked)

include(CheckCXXSourceRuns)
check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"avx2\"); }" vicinity_host_has_avx2)
add_library(vicinity_second_file OBJECT two_back_ends.cpp)
target_link_libraries(vicinity_second_file PRIVATE vicinity::vicinity)
target_compile_options(vicinity_second_file PRIVATE ${vicinity_warnings} -DSECOND_FILE
    $<IF:$<BOOL:${vicinity_host_has_avx2}>,-mavx2,-DVICINITY_SIMD=scalar>)
vicinity_program(vicinity_two_back_ends two_back_ends.cpp $<TARGET_OBJECTS:vicinity_second_file>)
add_test(NAME builds/two_back_ends COMMAND vicinity_two_back_ends)

add_test(NAME builds/not_a_point COMMAND "${CMAKE_COMMAND}" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
    "-DINCLUDE=${PROJECT_SOURCE_DIR}/include" "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/not_a_point.cpp"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/expect_short_error.cmake")
