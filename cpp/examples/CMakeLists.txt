cmake_minimum_required(VERSION 3.21)
project(dimmix_examples LANGUAGES CXX)

set(DIMMIX_SOURCE "" CACHE PATH "A checkout of dimmix to build, in place of an installed copy")
if(DIMMIX_SOURCE)
  add_subdirectory("${DIMMIX_SOURCE}" dimmix)
else()
  find_package(dimmix 0.1 REQUIRED)
endif()

enable_testing()

# Each example is also a test, which passes if it prints what is expected.
function(add_example name expected)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE dimmix::dimmix)
  add_test(NAME ${name} COMMAND ${name} ${ARGN} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

add_example(quick_start "2 clusters, with probability 0\\.[6-9]")
add_example(mixtures "MFM: 3 clusters.*dynamic MFM: 3 clusters.*DPM: [345] clusters.*Refused: .*gamma")
add_example(hierarchical "HMFM: 3 topics.*HDP: [345] topics.*Rows in groups: 2 clusters")
add_example(features "MFFM: 2 features.*IBP: 2 features")
add_example(stepping "goes on with the same draws.*Cancelled")
add_example(regression "y = 1\\.0 \\+ 2\\.0 x.*y = 3\\.0 \\+ -1\\.0 x" two_lines.txt)
