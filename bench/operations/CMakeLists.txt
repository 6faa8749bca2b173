# A program for each file, so that a configuration builds only what it runs.
add_custom_target(vicinity_operations)
foreach(name IN ITEMS crowds grid grid_costs queries changes polygons interest broad_phase aggro casts frusta layers zones
        triggers snapshots tree_passes)
    vicinity_program(vicinity_bench_${name} ${name}.cpp)
    target_link_libraries(vicinity_bench_${name} PRIVATE vicinity_bench_harness vicinity_bench_rivals Threads::Threads)
    target_compile_definitions(vicinity_bench_${name} PRIVATE VICINITY_DATA_DIR="${VICINITY_DATA_DIR}")
    add_dependencies(vicinity_operations vicinity_bench_${name})
endforeach()

if(embree_FOUND)
    target_link_libraries(vicinity_bench_casts PRIVATE embree)
endif()
if(Bullet_FOUND)
    target_include_directories(vicinity_bench_broad_phase SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
    target_link_libraries(vicinity_bench_broad_phase PRIVATE ${BULLET_COLLISION_LIBRARY} ${BULLET_MATH_LIBRARY})
endif()
