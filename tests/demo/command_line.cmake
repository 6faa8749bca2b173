# The options do what the help says.
include("${CMAKE_CURRENT_LIST_DIR}/expect.cmake")

file(WRITE "${SCRATCH}/walk.txt" "1 0 0 0\n2 0 3 4\n")
describe_totals(1 1 2)
expect_run("a radius that just reaches" 0 "${totals}zone events: +2 enters, 2 leaves" walk.txt --radius 5)
describe_totals(1 0 0)
expect_run("one that does not" 0 "${totals}.*time per frame: +[0-9].*SIMD back end: +[a-z]" --radius=4.9 walk.txt)

expect_run("a picture" 0 "Drew frame 0 in walk.svg" walk.txt --svg walk.svg)
file(READ "${SCRATCH}/walk.svg" picture)
if(NOT picture MATCHES "^<svg .*>north center</text>.*</svg>\n$")
    message(SEND_ERROR "The picture lacks its zones:\n${picture}")
endif()
expect_run("a picture that cannot be saved" 1 "cannot write absent/walk.svg" walk.txt --svg absent/walk.svg)

expect_run("help" 0 "^Usage: .*--radius.*--svg" --help)
expect_run("an unknown option" 2 "unknown option --fast.*Usage: " --fast)
expect_run("a missing value" 2 "--radius needs a value" --radius)
expect_run("two recordings" 2 "only one recording" walk.txt walk.txt)
foreach(radius 0 -1 nan inf wide)
    expect_run("the radius ${radius}" 2 "--radius needs a positive number" --radius ${radius})
endforeach()
