if(VICINITY_BUILD_TESTBED)
    add_subdirectory(testbed)
endif()
if(NOT VICINITY_BUILD_EXAMPLES)
    return()
endif()

vicinity_program(vicinity_demo demo/main.cpp demo/recording.cpp)
add_custom_target(vicinity_run_demo COMMAND vicinity_demo USES_TERMINAL)

add_custom_target(vicinity_run_examples)

# Builds `source` as vicinity_<name>, and has vicinity_run_examples run it with the remaining arguments.
function(vicinity_example name source)
    vicinity_program(vicinity_${name} ${source})
    add_custom_target(vicinity_run_${name} COMMAND vicinity_${name} ${ARGN} USES_TERMINAL)
    add_dependencies(vicinity_run_examples vicinity_run_${name})
endfunction()

vicinity_example(overview overview.cpp "${CMAKE_CURRENT_BINARY_DIR}/overview.svg")
vicinity_example(shock_wave shock_wave.cpp)
vicinity_example(late_join late_join.cpp host "${CMAKE_CURRENT_BINARY_DIR}/match.snapshot")
add_custom_command(TARGET vicinity_run_late_join POST_BUILD
    COMMAND vicinity_late_join join "${CMAKE_CURRENT_BINARY_DIR}/match.snapshot")

# Only what is installed is used, so that the demo never waits for a download.
find_package(EnTT QUIET)
if(TARGET EnTT::EnTT)
    vicinity_example(entt entt.cpp)
    target_link_libraries(vicinity_entt PRIVATE EnTT::EnTT)
else()
    message(STATUS "EnTT was not found, so the example entt is skipped")
endif()

if(NOT TARGET glm::glm)
    find_package(glm QUIET)
endif()
if(NOT TARGET glm::glm)
    message(STATUS "GLM was not found, so the examples that need it are skipped")
    return()
endif()
foreach(name boids server_tick aggro character interiors)
    vicinity_example(${name} ${name}.cpp)
    target_link_libraries(vicinity_${name} PRIVATE glm::glm)
endforeach()

find_package(TBB QUIET)
if(TARGET TBB::tbb)
    vicinity_example(tbb_executor tbb_executor.cpp)
    target_link_libraries(vicinity_tbb_executor PRIVATE glm::glm TBB::tbb)
else()
    message(STATUS "oneTBB was not found, so the example tbb_executor is skipped")
endif()
