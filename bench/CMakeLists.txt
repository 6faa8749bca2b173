# The flags come from the build directory: bench/run makes one for each configuration that it measures.
FetchContent_MakeAvailable(benchmark glm)
find_package(Threads REQUIRED)

# The rivals that are other people's libraries. Each is optional, and VICINITY_HAS_<NAME> says whether it is here.
find_package(nanoflann QUIET)
find_package(Boost QUIET)
find_package(embree 3 QUIET)
find_package(Bullet QUIET)
find_package(box2d 2.4 QUIET)
add_library(vicinity_bench_rivals INTERFACE)
target_link_libraries(vicinity_bench_rivals INTERFACE
    $<TARGET_NAME_IF_EXISTS:nanoflann::nanoflann> $<TARGET_NAME_IF_EXISTS:Boost::headers>)
set(rivals "")
foreach(rival IN ITEMS nanoflann Boost embree Bullet box2d)
    string(TOUPPER ${rival} upper_case)
    target_compile_definitions(vicinity_bench_rivals INTERFACE VICINITY_HAS_${upper_case}=$<BOOL:${${rival}_FOUND}>)
    if(${rival}_FOUND)
        string(STRIP "${rival} ${${rival}_VERSION}" name_and_version)
        list(APPEND rivals "${name_and_version}")
    else()
        message(STATUS "${rival} was not found, so the benchmarks run without it")
    endif()
endforeach()
list(JOIN rivals ", " rivals)

# The main() of each benchmark program. It calls bench::enter_workloads(), which the program defines.
add_library(vicinity_bench_harness OBJECT main.cpp)
target_include_directories(vicinity_bench_harness PUBLIC . ../tests)
target_link_libraries(vicinity_bench_harness PUBLIC ${VICINITY_PROGRAMS_LINK} benchmark::benchmark glm::glm)
target_compile_options(vicinity_bench_harness PRIVATE ${vicinity_warnings})
target_compile_definitions(vicinity_bench_harness PRIVATE VICINITY_RIVALS="${rivals}"
    VICINITY_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

add_subdirectory(scenes)
add_subdirectory(operations)
add_subdirectory(build_cost)
