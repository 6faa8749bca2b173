find_package(PkgConfig REQUIRED)
pkg_check_modules(testbed_packages REQUIRED IMPORTED_TARGET sdl2>=2.0.18 imgui)

vicinity_program(vicinity_testbed main.cpp window.cpp)
target_link_libraries(vicinity_testbed PRIVATE PkgConfig::testbed_packages)
add_custom_target(vicinity_run_testbed COMMAND vicinity_testbed USES_TERMINAL)
