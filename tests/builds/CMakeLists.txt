# These depend on a compiler's flags, so they are for GCC and Clang.
vicinity_program(vicinity_hostile_macros hostile_macros.cpp)
target_compile_options(vicinity_hostile_macros PRIVATE -O2 -fno-exceptions -fno-rtti -ffast-math)
add_test(NAME builds/hostile_macros COMMAND vicinity_hostile_macros)

foreach(name IN ITEMS unchecked assertions)
    vicinity_program(vicinity_${name} ${name}.cpp)
    add_test(NAME builds/${name} COMMAND vicinity_${name})
endforeach()

vicinity_program(vicinity_contended_resource contended_resource.cpp)
target_link_libraries(vicinity_contended_resource PRIVATE Threads::Threads)
add_test(NAME builds/contended_resource COMMAND vicinity_contended_resource)

if(NOT WIN32)
    add_library(vicinity_plugin SHARED shared_library.cpp)
    target_link_libraries(vicinity_plugin PRIVATE vicinity::vicinity)
    target_compile_options(vicinity_plugin PRIVATE ${vicinity_warnings} -DVICINITY_IS_PLUGIN)
    vicinity_program(vicinity_host shared_library.cpp)
    target_link_libraries(vicinity_host PRIVATE vicinity_plugin)
    set_target_properties(vicinity_plugin vicinity_host PROPERTIES CXX_VISIBILITY_PRESET hidden)
    add_test(NAME builds/shared_library COMMAND vicinity_host)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_library(vicinity_reloaded_plugin MODULE reloaded_plugin.cpp)
    target_link_libraries(vicinity_reloaded_plugin PRIVATE vicinity::vicinity)
    # A library that has one of GCC's "unique" symbols is never unloaded.
    target_compile_options(vicinity_reloaded_plugin PRIVATE ${vicinity_warnings} -DVICINITY_IS_PLUGIN -O0
        $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
    set_target_properties(vicinity_reloaded_plugin PROPERTIES CXX_VISIBILITY_PRESET hidden)
    vicinity_program(vicinity_reloading_host reloaded_plugin.cpp)
    target_link_libraries(vicinity_reloading_host PRIVATE ${CMAKE_DL_LIBS})
    target_compile_options(vicinity_reloading_host PRIVATE -O0)
    add_test(NAME builds/reloaded_plugin COMMAND vicinity_reloading_host $<TARGET_FILE:vicinity_reloaded_plugin>)

    foreach(level IN ITEMS O0 O2)
        vicinity_program(vicinity_small_stack_${level} small_stack.cpp)
        target_compile_options(vicinity_small_stack_${level} PRIVATE -${level})
        add_test(NAME builds/small_stack_${level} COMMAND vicinity_small_stack_${level})
    endforeach()
endif()

include(CheckCXXSourceRuns)
check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"avx2\"); }" vicinity_host_has_avx2)
add_library(vicinity_second_file OBJECT two_back_ends.cpp)
target_link_libraries(vicinity_second_file PRIVATE ${VICINITY_PROGRAMS_LINK})
target_compile_options(vicinity_second_file PRIVATE ${vicinity_warnings} -DSECOND_FILE
    $<IF:$<BOOL:${vicinity_host_has_avx2}>,-mavx2,-DVICINITY_SIMD=scalar>)
vicinity_program(vicinity_two_back_ends two_back_ends.cpp $<TARGET_OBJECTS:vicinity_second_file>)
add_test(NAME builds/two_back_ends COMMAND vicinity_two_back_ends)

if(vicinity_host_has_avx2 AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND VICINITY_PROGRAMS_LINK STREQUAL "vicinity::vicinity")
    vicinity_program(vicinity_shared_symbols shared_symbols.cpp)
    target_include_directories(vicinity_shared_symbols PRIVATE ..)
    target_compile_options(vicinity_shared_symbols PRIVATE -mavx2 -O0)
    add_test(NAME builds/shared_symbols COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/expect_no_shared_avx.sh" "${CMAKE_OBJDUMP}"
        $<TARGET_FILE:vicinity_shared_symbols>)
endif()

vicinity_program(vicinity_conversions conversions.cpp)
target_link_libraries(vicinity_conversions PRIVATE glm::glm)
add_test(NAME builds/conversions COMMAND vicinity_conversions)
add_test(NAME builds/mistakes COMMAND "${CMAKE_COMMAND}" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
    "-DCOMPILER_ID=${CMAKE_CXX_COMPILER_ID}" "-DINCLUDE=${PROJECT_SOURCE_DIR}/include"
    "-DGLM=$<TARGET_PROPERTY:glm::glm,INTERFACE_INCLUDE_DIRECTORIES>"
    "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp" -P "${CMAKE_CURRENT_SOURCE_DIR}/expect_errors.cmake")

add_test(NAME builds/not_a_point COMMAND "${CMAKE_COMMAND}" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
    "-DINCLUDE=${PROJECT_SOURCE_DIR}/include" "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/not_a_point.cpp"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/expect_short_error.cmake")
