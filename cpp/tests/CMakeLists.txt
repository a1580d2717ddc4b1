file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

add_executable(dimmix_tests ${sources})
target_include_directories(dimmix_tests PRIVATE .)
target_compile_options(dimmix_tests PRIVATE ${DIMMIX_WARNINGS} -O1)
target_link_libraries(dimmix_tests PRIVATE dimmix::dimmix GTest::gtest_main)

# In shards, so that ctest can run them side by side.
set(n_shards 8)
foreach(shard RANGE 1 ${n_shards})
  math(EXPR index "${shard} - 1")
  add_test(NAME shard_${shard} COMMAND dimmix_tests --gtest_brief=1)
  set_tests_properties(shard_${shard} PROPERTIES
                       ENVIRONMENT "GTEST_TOTAL_SHARDS=${n_shards};GTEST_SHARD_INDEX=${index}")
endforeach()

if(TARGET dimmix_avx2 AND NOT APPLE)
  set(objects $<TARGET_OBJECTS:dimmix> $<TARGET_OBJECTS:dimmix_portable>)
  if(TARGET _core)
    list(APPEND objects $<TARGET_OBJECTS:_core>)
  endif()
  add_test(NAME instruction_sets
           COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DOBJDUMP=${CMAKE_OBJDUMP}
                   -DAVX2=$<TARGET_OBJECTS:dimmix_avx2> -DAVX512=$<TARGET_OBJECTS:dimmix_avx512>
                   "-DOBJECTS=${objects}" -P ${CMAKE_CURRENT_SOURCE_DIR}/instruction_sets.cmake)
endif()
