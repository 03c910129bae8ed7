# What amp stands on. The build and the installed package both read this, each with its own amp_find_dependency
# and amp_refuse.

# amp_require(<package> <least version> <Debian's name> <conda-forge's name>)
#
# The version is compared here, since some packages refuse a request for an earlier major version than their own.
macro(amp_require package least debian conda)
  find_package(${package} CONFIG QUIET)
  if(NOT ${package}_FOUND OR ${package}_VERSION VERSION_LESS ${least})
    set(amp_found "none was found")
    if(${package}_FOUND)
      set(amp_found "that in ${${package}_DIR} is ${${package}_VERSION}")
    endif()
    amp_refuse("amp needs ${package} ${least} or later, and ${amp_found}. Install ${debian} of Debian 12 or later, or \
conda-forge's ${conda}; amp's environment.yml has all that it needs. Set ${package}_DIR to choose among several.")
  endif()
endmacro()

if((CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
   OR (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16))
  amp_refuse("amp needs g++ 12 or clang 16, or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. \
Name another with CXX=g++-12 in a new build folder, or use the compiler of amp's environment.yml.")
endif()
amp_require(Boost 1.74 libboost-dev libboost-devel)
amp_require(Eigen3 3.4 libeigen3-dev eigen)
amp_require(xsimd 8.1 libxsimd-dev xsimd)
enable_language(C)  # SuiteSparse, which Ceres may look for, asks for OpenMP in C
amp_require(Ceres 2.0 libceres-dev ceres-solver)
amp_require(fmt 9 libfmt-dev fmt)
amp_require(nlohmann_json 3.11 nlohmann-json3-dev nlohmann_json)
amp_require(CLI11 2.1 libcli11-dev cli11)
amp_find_dependency(Threads)
amp_find_dependency(ZLIB)
find_path(AMP_XXHASH_INCLUDE_DIR xxhash.h REQUIRED DOC "Where xxhash.h is: in libxxhash-dev, or conda-forge's xxhash")

# Debian has no CMake packages for these.
function(amp_find_library name header)
  if(TARGET amp_dependency::${name})
    return()
  endif()
  find_path(AMP_${name}_INCLUDE_DIR ${header} REQUIRED DOC "In lib${name}-dev, or conda-forge's ${name}")
  find_library(AMP_${name}_LIBRARY ${name} REQUIRED)
  add_library(amp_dependency::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(amp_dependency::${name} PROPERTIES IMPORTED_LOCATION ${AMP_${name}_LIBRARY}
                                                           INTERFACE_INCLUDE_DIRECTORIES ${AMP_${name}_INCLUDE_DIR})
endfunction()
amp_find_library(minizip minizip/unzip.h)
amp_find_library(muparser muParser.h)

# Debian's xsimd 8 links the optional xtl, without looking for it or depending on it.
if(TARGET xsimd AND NOT TARGET xtl)
  set_target_properties(xsimd PROPERTIES INTERFACE_LINK_LIBRARIES "")
endif()
