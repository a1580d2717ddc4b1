# One layout serves `cmake --install` and the wheel, whose prefix is the Python package's folder.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/dimmix")

install(TARGETS dimmix EXPORT dimmix INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY cpp/include/dimmix TYPE INCLUDE FILES_MATCHING PATTERN "*.hpp")
install(EXPORT dimmix NAMESPACE dimmix:: FILE dimmix-targets.cmake DESTINATION "${package_dir}")

write_basic_package_version_file(dimmix-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/dimmix-config.cmake "${PROJECT_BINARY_DIR}/dimmix-config-version.cmake"
        DESTINATION "${package_dir}")

# A wheel has these in its metadata.
if(NOT SKBUILD)
  install(FILES LICENSE TYPE DOC)
  install(FILES third_party/README.md TYPE DOC RENAME third-party.md)
endif()
