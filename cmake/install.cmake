# The package holds sources only, so it is the same on every machine. The program amp is built for AMP_ARCH.
include(CMakePackageConfigHelpers)
set(amp_package_folder ${CMAKE_INSTALL_DATADIR}/cmake/amp)

install(DIRECTORY include/amp TYPE INCLUDE)
install(TARGETS amp amp_language EXPORT amp_targets)
install(EXPORT amp_targets NAMESPACE amp:: FILE targets.cmake DESTINATION ${amp_package_folder})
install(DIRECTORY src DESTINATION ${amp_package_folder})
if(AMP_BUILD_PROGRAM)
  # They are optional, since the package can be installed without a build.
  install(TARGETS amp_program OPTIONAL)
  # It finds them on the PATH once the build is gone.
  foreach(helper amp-root amp-parquet)
    if(TARGET ${helper})
      set_target_properties(${helper} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
      install(TARGETS ${helper} OPTIONAL)
    endif()
  endforeach()
  if(TARGET amp-opencl)
    install(TARGETS amp-opencl LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} OPTIONAL)
    set_property(TARGET amp_program APPEND PROPERTY INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
  endif()
endif()

write_basic_package_version_file(${PROJECT_BINARY_DIR}/amp-config-version.cmake COMPATIBILITY SameMajorVersion
                                 ARCH_INDEPENDENT)
install(FILES cmake/amp-config.cmake cmake/dependencies.cmake cmake/models.cmake cmake/mpi.cmake cmake/helpers.cmake
              ${PROJECT_BINARY_DIR}/amp-config-version.cmake DESTINATION ${amp_package_folder})
