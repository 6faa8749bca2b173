FetchContent_MakeAvailable(Catch2 glm)
find_package(Threads REQUIRED)

if(Catch2_VERSION AND Catch2_VERSION VERSION_LESS 3)
    set(catch_version 2)
else()
    set(catch_version 3)
endif()

set(folders core containers geometry grid tree interest contacts regions region_tracker snapshot debug)
set(sources guarantees/library_types.cpp guarantees/memory.cpp guarantees/point_types.cpp)
foreach(folder IN LISTS folders)
    file(GLOB found CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(APPEND sources ${found})
endforeach()

# It configures GLM in its own way.
set_source_files_properties(guarantees/point_types.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

vicinity_program(vicinity_tests ${sources})
# A unity build instantiates each template once for many files, which halves the time. Their own names must not clash.
if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(vicinity_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
endif()
target_include_directories(vicinity_tests PRIVATE .)
target_link_libraries(vicinity_tests PRIVATE Catch2::Catch2WithMain glm::glm Threads::Threads)
target_compile_definitions(vicinity_tests PRIVATE VICINITY_CHECKS=1 VICINITY_ASSERTIONS=1
    VICINITY_CATCH_VERSION=${catch_version}
    VICINITY_CMAKE_VERSION="${PROJECT_VERSION}" VICINITY_DATA_DIR="${VICINITY_DATA_DIR}")
add_test(NAME behavior COMMAND vicinity_tests "~[model]~[data]~[large]")
add_test(NAME models COMMAND vicinity_tests "[model]")
add_test(NAME large COMMAND vicinity_tests "[large]")
if(EXISTS "${VICINITY_DATA_DIR}/places.tsv")
    add_test(NAME real_data COMMAND vicinity_tests "[data]")
else()
    add_test(NAME real_data COMMAND "${CMAKE_COMMAND}" -E echo "VICINITY_DATA_DIR has no data")
    set_tests_properties(real_data PROPERTIES SKIP_REGULAR_EXPRESSION "has no data")
endif()

vicinity_program(vicinity_determinism guarantees/determinism.cpp)
target_include_directories(vicinity_determinism PRIVATE .)
target_link_libraries(vicinity_determinism PRIVATE Threads::Threads)
add_test(NAME determinism COMMAND vicinity_determinism)

set(ways fetch_content add_subdirectory moved_install)
set(links_engines ON OFF ON)
foreach(way with_engines IN ZIP_LISTS ways links_engines)
    add_test(NAME packaging/${way} COMMAND "${CMAKE_COMMAND}" -DWAY=${way} -DWITH_ENGINES=${with_engines}
        "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/packaging/${way}"
        -P "${CMAKE_CURRENT_SOURCE_DIR}/packaging/consume.cmake")
endforeach()

add_subdirectory(demo)
if(NOT MSVC)
    add_subdirectory(builds)
endif()
