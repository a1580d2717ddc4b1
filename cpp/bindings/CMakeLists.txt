execute_process(COMMAND "${Python_EXECUTABLE}" -m pybind11 --cmakedir
                OUTPUT_VARIABLE pybind11_DIR OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
find_package(pybind11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# The bindings only pass arguments on, so they are built for compile time rather than for speed.
pybind11_add_module(_core NO_EXTRAS ${sources})
target_compile_options(_core PRIVATE ${DIMMIX_WARNINGS} -O1)
target_link_libraries(_core PRIVATE dimmix::dimmix)
install(TARGETS _core LIBRARY DESTINATION .)
