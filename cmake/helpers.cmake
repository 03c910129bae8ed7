# The optional components: the programs amp-root and amp-parquet and the library amp-opencl, and the targets amp::root,
# amp::parquet and amp::opencl, which tell amp where those are.
#
# ROOT and Arrow are not found by their CMake packages, which would bring their own dependencies and flags into the whole
# build. Only the two programs see their headers and libraries.

option(AMP_WITH_ROOT "Read and write ROOT files, if ROOT is found" ON)
option(AMP_WITH_PARQUET "Read and write Parquet files, if Apache Arrow is found" ON)
option(AMP_WITH_OPENCL "Make the sums over events on a GPU when asked to, if OpenCL is found" ON)
set(AMP_ARROW_PREFIX "" CACHE PATH "Where Apache Arrow is installed, if CMake does not find it")

# amp_root_executable(<name> <source>): a program on ROOT.
function(amp_root_executable name source)
  foreach(part incdir libdir bindir)
    execute_process(COMMAND ${AMP_ROOT_CONFIG} --${part} OUTPUT_VARIABLE ${part} OUTPUT_STRIP_TRAILING_WHITESPACE
                    COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_compile_options(${name} PRIVATE -O2 -Wno-cpp) # ROOT warns if it was built for another standard
  target_compile_definitions(${name} PRIVATE AMP_ROOT_BIN_DIR="${bindir}")
  target_include_directories(${name} SYSTEM PRIVATE ${incdir})

  target_link_directories(${name} PRIVATE ${libdir})
  set_target_properties(${name} PROPERTIES INSTALL_RPATH ${libdir})
  target_link_libraries(${name} PRIVATE -lCore -lRIO -lHist -lTree -lTreePlayer -lPhysics -lGenVector)
  target_link_options(${name} PRIVATE LINKER:--allow-shlib-undefined)
  if(EXISTS ${libdir}/libROOTNTuple.so)
    target_link_libraries(${name} PRIVATE -lROOTNTuple)
  endif()
endfunction()

# The target amp::<component>, for amp-<component>, whose kind is PROGRAM or LIBRARY.
function(amp_define_component component include_folder kind)
  string(TOUPPER ${component} upper)
  target_include_directories(amp-${component} PRIVATE ${include_folder})
  add_library(amp_${component} INTERFACE)
  add_library(amp::${component} ALIAS amp_${component})
  if(NOT SKBUILD)  # pip builds in a temporary folder, whose name anyone may take afterwards
    target_compile_definitions(amp_${component} INTERFACE AMP_${upper}_${kind}="$<TARGET_FILE:amp-${component}>")
  endif()
  add_dependencies(amp_${component} amp-${component})
endfunction()

function(amp_define_root source_folder include_folder)
  find_program(AMP_ROOT_CONFIG root-config HINTS ${ROOT_DIR}/../bin ${ROOT_ROOT}/bin $ENV{ROOTSYS}/bin
                                                 $ENV{CONDA_PREFIX}/bin DOC "The root-config of a ROOT installation")
  if(NOT AMP_WITH_ROOT OR NOT AMP_ROOT_CONFIG)
    message(STATUS "amp: without ROOT")
    return()
  endif()
  message(STATUS "amp: with the ROOT of ${AMP_ROOT_CONFIG}")
  amp_root_executable(amp-root ${source_folder}/helpers/root.cpp)
  amp_define_component(root "${include_folder}" PROGRAM)
endfunction()

function(amp_define_parquet source_folder include_folder)
  set(hints HINTS ${AMP_ARROW_PREFIX} $ENV{CONDA_PREFIX})
  find_path(AMP_PARQUET_INCLUDE_DIR parquet/api/reader.h ${hints} PATH_SUFFIXES include)
  find_library(AMP_PARQUET_LIBRARY parquet ${hints} PATH_SUFFIXES lib)
  find_library(AMP_ARROW_LIBRARY arrow ${hints} PATH_SUFFIXES lib)
  if(NOT (AMP_WITH_PARQUET AND AMP_PARQUET_INCLUDE_DIR AND AMP_PARQUET_LIBRARY AND AMP_ARROW_LIBRARY))
    message(STATUS "amp: without Parquet")
    return()
  endif()
  message(STATUS "amp: with ${AMP_PARQUET_LIBRARY}")
  add_executable(amp-parquet EXCLUDE_FROM_ALL ${source_folder}/helpers/parquet.cpp)
  target_compile_features(amp-parquet PRIVATE cxx_std_20)
  target_compile_options(amp-parquet PRIVATE -O2)
  target_include_directories(amp-parquet SYSTEM PRIVATE ${AMP_PARQUET_INCLUDE_DIR})
  target_link_libraries(amp-parquet PRIVATE ${AMP_PARQUET_LIBRARY} ${AMP_ARROW_LIBRARY})
  target_link_options(amp-parquet PRIVATE LINKER:--allow-shlib-undefined)
  cmake_path(GET AMP_PARQUET_LIBRARY PARENT_PATH libdir)
  set_target_properties(amp-parquet PROPERTIES INSTALL_RPATH ${libdir})
  amp_define_component(parquet "${include_folder}" PROGRAM)
endfunction()

# The library libamp-opencl, which a program loads when it is asked for a device, and amp::opencl, which tells it where.
function(amp_define_opencl source_folder include_folder)
  set(hints HINTS $ENV{CONDA_PREFIX})
  find_path(AMP_OPENCL_INCLUDE_DIR CL/opencl.hpp ${hints} PATH_SUFFIXES include)
  find_library(AMP_OPENCL_LOADER OpenCL ${hints} PATH_SUFFIXES lib)
  if(NOT (AMP_WITH_OPENCL AND AMP_OPENCL_INCLUDE_DIR AND AMP_OPENCL_LOADER))
    message(STATUS "amp: without OpenCL")
    return()
  endif()
  message(STATUS "amp: with ${AMP_OPENCL_LOADER}")
  add_library(amp-opencl MODULE EXCLUDE_FROM_ALL ${source_folder}/helpers/opencl.cpp)
  target_compile_features(amp-opencl PRIVATE cxx_std_20)
  target_compile_options(amp-opencl PRIVATE -O1 -fvisibility=hidden)
  target_include_directories(amp-opencl SYSTEM PRIVATE ${AMP_OPENCL_INCLUDE_DIR})
  target_link_libraries(amp-opencl PRIVATE ${AMP_OPENCL_LOADER})
  set_target_properties(amp-opencl PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  amp_define_component(opencl "${include_folder}" LIBRARY)
endfunction()
