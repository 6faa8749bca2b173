# The flags come from the build directory: bench/run makes one with -march=native, one with none, and one unoptimized.
FetchContent_MakeAvailable(benchmark glm)
find_package(Threads REQUIRED)
find_package(nanoflann QUIET)
find_package(Boost QUIET)

vicinity_program(vicinity_bench main.cpp grid.cpp tree.cpp interest.cpp regions.cpp)
target_include_directories(vicinity_bench PRIVATE . ../tests)
target_link_libraries(vicinity_bench PRIVATE benchmark::benchmark glm::glm Threads::Threads
    $<TARGET_NAME_IF_EXISTS:nanoflann::nanoflann> $<TARGET_NAME_IF_EXISTS:Boost::headers>)

set(rivals "")
foreach(rival IN ITEMS nanoflann Boost)
    string(TOUPPER ${rival} upper_case)
    target_compile_definitions(vicinity_bench PRIVATE VICINITY_HAS_${upper_case}=$<BOOL:${${rival}_FOUND}>)
    if(${rival}_FOUND)
        list(APPEND rivals "${rival} ${${rival}_VERSION}")
    else()
        message(STATUS "${rival} was not found, so the benchmarks run without it")
    endif()
endforeach()
list(JOIN rivals " and " rivals)
target_compile_definitions(vicinity_bench PRIVATE VICINITY_DATA_DIR="${VICINITY_DATA_DIR}" VICINITY_RIVALS="${rivals}"
    VICINITY_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
