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
find_path(AMP_XXHASH_INCLUDE_DIR xxhash.h REQUIRED DOC "Where xxhash.h is: in libxxhash-dev, or conda-forge's xxhash")

# Debian's xsimd 8 links the optional xtl, without looking for it or depending on it.
if(TARGET xsimd AND NOT TARGET xtl)
  set_target_properties(xsimd PROPERTIES INTERFACE_LINK_LIBRARIES "")
endif()
