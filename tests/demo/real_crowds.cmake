# Two recorded crowds give the counts that brute force does.
include("${CMAKE_CURRENT_LIST_DIR}/expect.cmake")

set(bottleneck "${DATA}/bottleneck_040_c_56.txt")
set(corridor "${DATA}/corridor_uni_500_01.txt")
if(NOT EXISTS "${bottleneck}" OR NOT EXISTS "${corridor}")
    message("Skipped: VICINITY_DATA_DIR lacks the recordings.")
    return()
endif()

describe_totals(1657 359018 3730)
expect_run("the bottleneck" 0 "${totals}" "${bottleneck}" --radius 1)
describe_totals(1889 7684 276)
expect_run("the corridor" 0 "${totals}" "${corridor}" --radius 1)
