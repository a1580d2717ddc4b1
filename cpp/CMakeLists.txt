file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/per_cpu/")

add_library(dimmix STATIC ${sources})
add_library(dimmix::dimmix ALIAS dimmix)
target_include_directories(dimmix PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                  PRIVATE src)
target_compile_features(dimmix PUBLIC cxx_std_20)
target_compile_options(dimmix PRIVATE ${DIMMIX_WARNINGS} -fno-math-errno)
# No public header includes Eigen, so embedders need none.
target_link_libraries(dimmix PUBLIC Threads::Threads PRIVATE $<BUILD_INTERFACE:dimmix_eigen>)

# The kernels are the only code built for more than the baseline instruction set.
function(dimmix_add_kernels name)
  add_library(dimmix_${name} OBJECT src/kernels/per_cpu/table.cpp)
  target_include_directories(dimmix_${name} PRIVATE include)
  target_compile_definitions(dimmix_${name} PRIVATE DIMMIX_KERNELS=${name})
  target_compile_options(dimmix_${name} PRIVATE ${DIMMIX_WARNINGS} -O3 -ffp-contract=fast ${ARGN})
  target_sources(dimmix PRIVATE $<TARGET_OBJECTS:dimmix_${name}>)
endfunction()

dimmix_add_kernels(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$"
   AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  dimmix_add_kernels(avx2 -mavx2 -mfma)
  dimmix_add_kernels(avx512 -mavx512f -mavx512dq -mavx512vl -mfma)
  target_compile_definitions(dimmix PRIVATE DIMMIX_X86_KERNELS)
endif()
