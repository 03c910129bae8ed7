# What amp stands on. The build and the installed package both read this, each with its own amp_find_dependency.
amp_find_dependency(Boost 1.74 CONFIG)
amp_find_dependency(Eigen3 CONFIG)
enable_language(C)  # SuiteSparse, which Ceres may look for, asks for OpenMP in C
amp_find_dependency(Ceres 2.0 CONFIG)
amp_find_dependency(fmt CONFIG)
amp_find_dependency(xsimd CONFIG)
amp_find_dependency(nlohmann_json 3 CONFIG)
amp_find_dependency(CLI11 2 CONFIG)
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
