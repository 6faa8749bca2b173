# What the demo's tests share.
cmake_minimum_required(VERSION 3.25)
file(REMOVE_RECURSE "${SCRATCH}")
file(MAKE_DIRECTORY "${SCRATCH}")

# Runs the demo with the remaining arguments. It must end with `status`, and print what matches `pattern`: on standard
# output for success, and on standard error for failure.
function(expect_run what status pattern)
    execute_process(COMMAND ${EMULATOR} "${DEMO}" ${ARGN} WORKING_DIRECTORY "${SCRATCH}"
        RESULT_VARIABLE ended OUTPUT_VARIABLE output ERROR_VARIABLE errors)
    if(status EQUAL 0)
        set(printed "${output}")
    else()
        set(printed "${errors}")
    endif()
    if(NOT ended STREQUAL status OR NOT printed MATCHES "${pattern}")
        message(SEND_ERROR "${what}: expected status ${status} and\n${pattern}\nbut got ${ended} and\n${output}${errors}")
    endif()
endfunction()

# Sets `totals` to the pattern of a summary in which every enter has its leave.
function(describe_totals frames pairs enters)
    set(totals "frames: +${frames}\nneighbor pairs: +${pairs}\nperception events: ${enters} enters, ${enters} leaves\n"
        PARENT_SCOPE)
endfunction()
