cmake_minimum_required(VERSION 3.21)
project(embedding_tests LANGUAGES CXX)
find_package(dimmix REQUIRED)

# As a shared library, since many embedders are plug-ins.
add_library(traces SHARED traces.cpp)
target_compile_options(traces PRIVATE -Wall -Wextra -Werror)
target_link_libraries(traces PRIVATE dimmix::dimmix)
add_executable(print_traces main.cpp)
target_link_libraries(print_traces PRIVATE traces)
