add_executable(dimmix_kernel_bench EXCLUDE_FROM_ALL kernels.cpp)
target_compile_options(dimmix_kernel_bench PRIVATE ${DIMMIX_WARNINGS} -ffp-contract=fast)
target_link_libraries(dimmix_kernel_bench PRIVATE dimmix::dimmix)
