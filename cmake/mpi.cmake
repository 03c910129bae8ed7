# The optional MPI component: linking amp::mpi is all that a program needs to run under mpirun.

option(AMP_WITH_MPI "Define amp::mpi, if MPI is found" ON)

function(amp_define_mpi source_folder)
  if(AMP_WITH_MPI)
    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI QUIET COMPONENTS CXX)
  endif()
  if(NOT AMP_WITH_MPI OR NOT MPI_CXX_FOUND)
    message(STATUS "amp: without MPI")
    return()
  endif()
  message(STATUS "amp: with MPI ${MPI_CXX_VERSION}")
  # An object, since nothing calls into it, and the linker would leave a static library out.
  add_library(amp_mpi OBJECT EXCLUDE_FROM_ALL ${source_folder}/mpi.cpp)
  add_library(amp::mpi ALIAS amp_mpi)
  target_link_libraries(amp_mpi PRIVATE amp::language MPI::MPI_CXX)
  target_compile_options(amp_mpi PRIVATE -O1)
endfunction()
