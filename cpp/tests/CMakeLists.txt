file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

add_executable(dimmix_tests ${sources})
target_include_directories(dimmix_tests PRIVATE .)
target_compile_options(dimmix_tests PRIVATE ${DIMMIX_WARNINGS} -O1)
target_link_libraries(dimmix_tests PRIVATE dimmix::dimmix GTest::gtest_main)
add_test(NAME dimmix_tests COMMAND dimmix_tests --gtest_brief=1)
