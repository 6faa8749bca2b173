execute_process(COMMAND "${COMPILER}" -std=c++20 -fsyntax-only -DEXPECT_FAILURE "-I${INCLUDE}" "${SOURCE}"
    RESULT_VARIABLE status ERROR_VARIABLE errors)
string(REGEX MATCHALL "\n" lines "${errors}")
list(LENGTH lines line_count)
if(status EQUAL 0 OR line_count GREATER 30 OR NOT errors MATCHES "x_y_members_or_specializes_point_traits")
    message(FATAL_ERROR "Expected a short error that names point_traits, and got ${line_count} lines:\n${errors}")
endif()
