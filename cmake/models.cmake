# amp_add_model and amp::compiled, for amp's own build and for its users'.

set(AMP_ARCH native CACHE STRING "The -march of model programs: native, x86-64-v3, ...; empty for the compiler's default")

# Optimises `target` for `arch`, in every build type but Debug.
function(amp_optimise target scope arch)
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2 -fno-math-errno -ffp-contract=fast>)
  # GCC would call a function for the products of std::complex, only to tell their infinities from NaN.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fcx-fortran-rules>)
  target_compile_definitions(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:EIGEN_NO_DEBUG>)
  if(arch)
    target_compile_options(${target} ${scope} -march=${arch})
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13 AND NOT target STREQUAL amp_compiled)
    # A precompiled header loses the pragma that silences GCC 12's warnings of its own AVX-512 header.
    target_compile_options(${target} PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)
  endif()
  # Ceres has its own copies of Eigen's templates, for another alignment. They must not be replaced by ours.
  set_target_properties(${target} PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
endfunction()

macro(amp_list_components)
  set(amp_components $<TARGET_NAME_IF_EXISTS:amp_root> $<TARGET_NAME_IF_EXISTS:amp_parquet> $<TARGET_NAME_IF_EXISTS:amp_opencl>)
endmacro()

# The parts of amp that no model changes, built once, and only if something links them. They are built on the user's
# side even from an installed amp, since the vector width must be that of the model: linking them sets -march.
function(amp_define_compiled source_folder)
  amp_list_components()
  set(parts models likelihoods studies commands)  # few, since each compiles anew the templates that they share
  list(TRANSFORM parts REPLACE ".+" "${source_folder}/\\0.cpp")
  add_library(amp_compiled STATIC EXCLUDE_FROM_ALL ${parts})
  add_library(amp::compiled ALIAS amp_compiled)
  target_link_libraries(amp_compiled PUBLIC amp::amp)
  target_compile_definitions(amp_compiled PUBLIC AMP_COMPILED)
  target_link_libraries(amp_compiled PRIVATE ${amp_components})
  set_target_properties(amp_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(amp_compiled PRIVATE -fno-semantic-interposition)
  amp_optimise(amp_compiled PUBLIC "${AMP_ARCH}")

  # One precompiled header for all the programs on it.
  file(CONFIGURE OUTPUT amp_headers.cpp CONTENT "")
  add_library(amp_headers OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/amp_headers.cpp)
  target_link_libraries(amp_headers PRIVATE amp_compiled)
  target_precompile_headers(amp_headers PRIVATE <amp/columns.hpp> <amp/yields.hpp>)
  amp_optimise(amp_headers PRIVATE "${AMP_ARCH}")
endfunction()

# amp_add_model(<name> <source>... [MPI] [HEADER_ONLY] [ARCH <march>])
#
# An optimised program, linked with amp::compiled. HEADER_ONLY links amp::amp alone; so does an ARCH of its own.
function(amp_add_model name)
  cmake_parse_arguments(PARSE_ARGV 1 model "MPI;HEADER_ONLY" "ARCH" "")
  amp_list_components()
  add_executable(${name} ${model_UNPARSED_ARGUMENTS})
  if(model_HEADER_ONLY OR model_ARCH)
    target_link_libraries(${name} PRIVATE amp::amp ${amp_components})
    target_precompile_headers(${name} PRIVATE <amp/amp.hpp>)
  else()
    target_link_libraries(${name} PRIVATE amp::compiled)
    target_precompile_headers(${name} REUSE_FROM amp_headers)
    # With other flags than that header's, the compiler reads the source instead. That is no fault.
    target_compile_options(${name} PRIVATE -Wno-error=invalid-pch)
  endif()
  if(model_MPI AND NOT TARGET amp::mpi)
    message(FATAL_ERROR "${name} needs MPI, which was not found. Debian's is libopenmpi-dev, and conda-forge's openmpi.")
  elseif(model_MPI)
    target_link_libraries(${name} PRIVATE amp::mpi)
  endif()
  if(NOT model_ARCH)
    set(model_ARCH "${AMP_ARCH}")
  endif()
  amp_optimise(${name} PRIVATE "${model_ARCH}")
endfunction()

# amp_add_benchmark(<name> <source>...)
#
# The same for a Catch2 program of benchmarks, which needs no main function.
function(amp_add_benchmark name)
  amp_add_model(${name} ${ARGN})
  amp_link_catch2(${name})
endfunction()

# Links Catch2 2 or 3, with its main function and its benchmarks.
function(amp_link_catch2 target)
  find_package(Catch2 REQUIRED)
  if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
    target_link_libraries(${target} PRIVATE Catch2::Catch2WithMain)
    return()
  endif()
  if(NOT TARGET amp_catch2_main)
    file(CONFIGURE OUTPUT amp_catch2_main.cpp CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
    add_library(amp_catch2_main STATIC ${CMAKE_CURRENT_BINARY_DIR}/amp_catch2_main.cpp)
    target_link_libraries(amp_catch2_main PUBLIC Catch2::Catch2)
    target_compile_definitions(amp_catch2_main PUBLIC CATCH_CONFIG_ENABLE_BENCHMARKING)
  endif()
  target_link_libraries(${target} PRIVATE amp_catch2_main)
endfunction()
