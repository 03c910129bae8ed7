add_custom_target(benchmarks)
add_dependencies(benchmarks kernels tutorial amptools_tutorial ds_to_kpipi ds_to_kkpi ds_to_pipipi d0_to_kspipi
                 d0_to_kpipipi d0_to_four_pions ds_to_kkpipipi ds_to_omegapieta dp_to_kpienu d0_to_k1enu lc_to_pkpi
                 d0_mixing)

if(TARGET amp::mpi)
  add_dependencies(benchmarks ds_to_kpipi_mpi)
endif()

amp_add_model(kernels kernels.cpp)
amp_add_model(experiments experiments.cpp)
amp_add_model(limits limits.cpp)
amp_add_model(b_to_kpipi b_to_kpipi.cpp)
add_dependencies(benchmarks b_to_kpipi)

add_executable(one_event one_event.cpp)
target_include_directories(one_event PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(one_event PRIVATE amp::language)
amp_optimise(one_event PRIVATE "${AMP_ARCH}")
add_dependencies(benchmarks one_event)

amp_add_model(yield_models yield_models.cpp)

amp_add_model(peak_fit peak_fit.cpp)
add_dependencies(benchmarks peak_fit simulate_peaks single_tag omega_pi_eta_yield KS_KS_pi_pi0_yield cleo_global_fit)
if(TARGET amp::root)
  amp_root_executable(roofit peers/roofit.cc)
  target_link_libraries(roofit PRIVATE -lRooFit -lRooFitCore -lHist)
  target_compile_definitions(roofit PRIVATE Vc_NO_VERSION_CHECK) # ROOT's headers may include Vc, which is not used
  add_dependencies(benchmarks roofit)
endif()

# A benchmark on the model of an example: its run_benchmark takes the place of amp::run.
function(add_benchmark name source example)
  if(NOT TARGET ${example}_model)
    add_library(${example}_model OBJECT ${PROJECT_SOURCE_DIR}/examples/${example}.cpp)
    target_compile_options(${example}_model PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/on_example.hpp)
    target_link_libraries(${example}_model PRIVATE amp::compiled)
    amp_optimise(${example}_model PRIVATE "${AMP_ARCH}")
  endif()
  amp_add_model(${name} ${source} $<TARGET_OBJECTS:${example}_model>)
  add_dependencies(benchmarks ${name})
endfunction()

add_benchmark(hand_kernel hand_kernel.cpp ds_to_kpipi)
add_benchmark(workload_ds_to_kpipi workload.cpp ds_to_kpipi)
add_benchmark(workload_d0_to_kpipipi workload.cpp d0_to_kpipipi)
add_benchmark(experiments_lc_to_pkpi polarised_experiments.cpp lc_to_pkpi)
foreach(example d0_mixing b0_to_kspipi b_to_pipipi)
  add_benchmark(experiments_${example} column_experiments.cpp ${example})
endforeach()
add_benchmark(experiments_b_to_dk b_to_dk_experiments.cpp b_to_dk)
add_benchmark(searches_ds_to_kpipi searches.cpp ds_to_kpipi)
add_benchmark(searches_d0_to_kpipipi searches.cpp d0_to_kpipipi)

amp_add_model(device_d0_to_kspipi device.cpp)
add_dependencies(benchmarks device_d0_to_kspipi)
