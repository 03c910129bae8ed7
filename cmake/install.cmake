# The package holds sources only, so it is the same on every machine.
include(CMakePackageConfigHelpers)
set(amp_package_folder ${CMAKE_INSTALL_DATADIR}/cmake/amp)

install(DIRECTORY include/amp TYPE INCLUDE)
install(TARGETS amp amp_language EXPORT amp_targets)
install(EXPORT amp_targets NAMESPACE amp:: FILE targets.cmake DESTINATION ${amp_package_folder})
install(DIRECTORY src DESTINATION ${amp_package_folder})

write_basic_package_version_file(${PROJECT_BINARY_DIR}/amp-config-version.cmake COMPATIBILITY SameMajorVersion
                                 ARCH_INDEPENDENT)
install(FILES cmake/amp-config.cmake cmake/dependencies.cmake cmake/models.cmake cmake/mpi.cmake cmake/helpers.cmake
              ${PROJECT_BINARY_DIR}/amp-config-version.cmake DESTINATION ${amp_package_folder})
