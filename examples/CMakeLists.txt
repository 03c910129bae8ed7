file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(bound_calls|evtgen_host|micro_benchmarks).cpp$")
foreach(source ${sources})
  cmake_path(GET source STEM example)
  amp_add_model(${example} ${source})
endforeach()
target_compile_definitions(double_tag PRIVATE AMP_EXAMPLE_TABLES="${CMAKE_CURRENT_SOURCE_DIR}/yields/tables")
# With AVX-512, g++ 12 takes a loop of Eigen's that never runs for a read past the end of a short Jet.
target_compile_options(own_ceres_problem PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds>)
if(TARGET amp::mpi)
  amp_add_model(ds_to_kpipi_mpi ds_to_kpipi.cpp MPI)
endif()

add_executable(bound_calls hosts/bound_calls.cpp)
target_link_libraries(bound_calls PRIVATE amp::language)

find_package(Catch2 QUIET)
if(Catch2_FOUND)
  amp_add_benchmark(micro_benchmarks hosts/micro_benchmarks.cpp)
endif()

# EvtGen's own CMake package asks for Pythia, Photos and HepMC, which this host does not use.
set(AMP_EVTGEN_PREFIX "" CACHE PATH "Where EvtGen 2 is installed, to build examples/hosts/evtgen_host.cpp")
if(AMP_EVTGEN_PREFIX)
  find_library(AMP_EVTGEN_LIBRARY EvtGen PATHS ${AMP_EVTGEN_PREFIX} PATH_SUFFIXES lib lib64 REQUIRED NO_DEFAULT_PATH)
  add_executable(evtgen_host hosts/evtgen_host.cpp)
  target_include_directories(evtgen_host SYSTEM PRIVATE ${AMP_EVTGEN_PREFIX}/include)
  target_link_libraries(evtgen_host PRIVATE amp::language ${AMP_EVTGEN_LIBRARY})
  target_compile_definitions(evtgen_host PRIVATE EVTGEN_PARTICLES="${AMP_EVTGEN_PREFIX}/share/EvtGen/evt.pdl"
                                                 EVTGEN_DECAYS="${CMAKE_CURRENT_SOURCE_DIR}/hosts/d0_to_kpipi0.dec")
  amp_optimise(evtgen_host PRIVATE "${AMP_ARCH}")
endif()
