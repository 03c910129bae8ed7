# The optional ROOT component: the program amp-root, and the target amp::root, which tells amp where that is.
#
# ROOT is found by its root-config and not by its CMake package, which would bring its own nlohmann-json and flags into
# the whole build. Only amp-root sees its headers and libraries.

option(AMP_WITH_ROOT "Read and write ROOT files, if ROOT is found" ON)

# amp_root_executable(<name> <source>): a program on ROOT.
function(amp_root_executable name source)
  foreach(part incdir libdir bindir)
    execute_process(COMMAND ${AMP_ROOT_CONFIG} --${part} OUTPUT_VARIABLE ${part} OUTPUT_STRIP_TRAILING_WHITESPACE
                    COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_compile_options(${name} PRIVATE -O1 -Wno-cpp) # ROOT warns if it was built for another standard
  target_compile_definitions(${name} PRIVATE AMP_ROOT_BIN_DIR="${bindir}")
  target_include_directories(${name} SYSTEM PRIVATE ${incdir})

  target_link_directories(${name} PRIVATE ${libdir})
  target_link_libraries(${name} PRIVATE -lCore -lRIO -lTree -lTreePlayer -lPhysics -lGenVector)
  target_link_options(${name} PRIVATE LINKER:--allow-shlib-undefined)
endfunction()

function(amp_define_root source_folder include_folder)
  find_program(AMP_ROOT_CONFIG root-config HINTS ${ROOT_DIR}/../bin ${ROOT_ROOT}/bin $ENV{ROOTSYS}/bin
                                                 $ENV{CONDA_PREFIX}/bin DOC "The root-config of a ROOT installation")
  if(NOT AMP_WITH_ROOT OR NOT AMP_ROOT_CONFIG)
    message(STATUS "amp: without ROOT")
    return()
  endif()
  message(STATUS "amp: with the ROOT of ${AMP_ROOT_CONFIG}")
  amp_root_executable(amp-root ${source_folder}/root/main.cpp)
  target_include_directories(amp-root PRIVATE ${include_folder})
  add_library(amp_root INTERFACE)
  add_library(amp::root ALIAS amp_root)
  target_compile_definitions(amp_root INTERFACE AMP_ROOT_PROGRAM="$<TARGET_FILE:amp-root>")
  add_dependencies(amp_root amp-root)
endfunction()
