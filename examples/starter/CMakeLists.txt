# Copy this folder to start a game that uses Vicinity.
cmake_minimum_required(VERSION 3.25)
project(my_game LANGUAGES CXX)

set(VICINITY_REPOSITORY "https://example.com/replace-me/vicinity.git" CACHE STRING "Vicinity's git URL or path")
set(VICINITY_TAG "main" CACHE STRING "The tag, branch or commit to use")

include(FetchContent)
FetchContent_Declare(vicinity GIT_REPOSITORY "${VICINITY_REPOSITORY}" GIT_TAG "${VICINITY_TAG}")
FetchContent_Declare(glm SYSTEM GIT_REPOSITORY https://github.com/g-truc/glm.git GIT_TAG 1.0.1 FIND_PACKAGE_ARGS)
FetchContent_MakeAvailable(vicinity glm)

add_executable(my_game main.cpp)
target_link_libraries(my_game PRIVATE vicinity::vicinity glm::glm)
