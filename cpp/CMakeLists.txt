file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)

add_library(dimmix STATIC ${sources})
add_library(dimmix::dimmix ALIAS dimmix)
target_include_directories(dimmix PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                  PRIVATE src)
target_compile_features(dimmix PUBLIC cxx_std_20)
target_compile_options(dimmix PRIVATE ${DIMMIX_WARNINGS} -fno-math-errno)
# No public header includes Eigen, so embedders need none.
target_link_libraries(dimmix PUBLIC Threads::Threads PRIVATE $<BUILD_INTERFACE:dimmix_eigen>)
