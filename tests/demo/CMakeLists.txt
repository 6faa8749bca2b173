# The examples may be switched off, so the tests have their own build of the demo.
set(demo_source "${PROJECT_SOURCE_DIR}/examples/demo")
vicinity_program(vicinity_tested_demo "${demo_source}/main.cpp" "${demo_source}/recording.cpp")

function(add_demo_test name)
    add_test(NAME demo.${name} COMMAND "${CMAKE_COMMAND}"
        "-DDEMO=$<TARGET_FILE:vicinity_tested_demo>"
        "-DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}"
        "-DDATA=${VICINITY_DATA_DIR}"
        "-DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${name}"
        -P "${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake")
    set_tests_properties(demo.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped: ")
endfunction()

foreach(name real_crowds input_forms bad_input command_line)
    add_demo_test(${name})
endforeach()
