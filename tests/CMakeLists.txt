set(AMP_SHARED_DIR ${PROJECT_SOURCE_DIR}/../shared CACHE PATH "The reference samples; their tests are skipped without it")

option(AMP_UNITY_TESTS "Compile the unit tests in a few large units" OFF)
option(AMP_LONG_TESTS "Also build every header alone and all without the library, every example bound, a copy of the starter project, and amp optimised for narrower vectors" OFF)

# The unit tests are in folders by topic. A folder is a tag, and one test for CTest.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
set(AMP_TEST_FOLDERS "" CACHE STRING "The folders of the unit tests to build; empty for all")
if(AMP_TEST_FOLDERS)
  list(JOIN AMP_TEST_FOLDERS "|" wanted)
  list(FILTER sources INCLUDE REGEX "^(${wanted})/")
endif()
add_executable(unit_tests ${sources})
target_include_directories(unit_tests PRIVATE .)
target_compile_definitions(unit_tests PRIVATE AMP_SOURCE_DIR="${PROJECT_SOURCE_DIR}" AMP_SHARED_DIR="${AMP_SHARED_DIR}"
                                              AMP_EXAMPLES_DIR="${PROJECT_BINARY_DIR}/examples")
add_dependencies(unit_tests amp_program)
target_compile_options(unit_tests PRIVATE -O1)
target_precompile_headers(unit_tests PRIVATE <amp/amp.hpp> <amp/yields.hpp> <nlohmann/json.hpp> support/catch.hpp)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_options(unit_tests PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)  # as in amp_optimise
endif()
# Files that are compiled together share the code of their templates, which halves a build from clean.
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ${AMP_UNITY_TESTS} UNITY_BUILD_BATCH_SIZE 54)
target_compile_options(unit_tests PRIVATE $<$<BOOL:${AMP_UNITY_TESTS}>:-Wno-shadow>)  # of other files' names
target_link_libraries(unit_tests PRIVATE amp::compiled)
amp_link_catch2(unit_tests)

list(TRANSFORM sources REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder ${folders})
  add_test(NAME ${folder} COMMAND unit_tests "[${folder}]")
endforeach()
add_test(NAME reference_samples COMMAND sh -c [[test -d "$1/reference" || exit 77; "$2" "[shared]"]] sh ${AMP_SHARED_DIR}
                                        $<TARGET_FILE:unit_tests>)
add_test(NAME browser COMMAND sh -c [[command -v chromium-headless-shell || exit 77; "$1" "[browser]"]] sh $<TARGET_FILE:unit_tests>)
set_tests_properties(reference_samples browser PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME whole_analysis COMMAND ${PROJECT_SOURCE_DIR}/examples/ds_to_kpipi_analysis.sh $<TARGET_FILE:ds_to_kpipi> whole_analysis)

add_test(NAME mpi COMMAND sh -c [[test -x "$2" || exit 77; "$1" "[mpi]"]] sh $<TARGET_FILE:unit_tests>
                          ${PROJECT_BINARY_DIR}/examples/ds_to_kpipi_mpi)
add_test(NAME mpi_reference COMMAND sh -c [[test -x "$2" -a -d "$3/reference" || exit 77; "$1" "[mpi_reference]"]] sh
                                    $<TARGET_FILE:unit_tests> ${PROJECT_BINARY_DIR}/examples/ds_to_kpipi_mpi ${AMP_SHARED_DIR})
add_test(NAME opencl COMMAND sh -c [["$2" devices | grep -q '^opencl:' || exit 77; "$1" "[opencl]"]] sh $<TARGET_FILE:unit_tests>
                             $<TARGET_FILE:ds_to_kpipi>)
set_tests_properties(opencl PROPERTIES SKIP_RETURN_CODE 77 COST 100 ENVIRONMENT POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/pocl-cache)
# An emulator stands in for an older node.
add_test(NAME older_processor COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/vector_widths/older_processor.sh $<TARGET_FILE:ds_to_kpipi> "${AMP_ARCH}")
set_tests_properties(mpi mpi_reference older_processor PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT AMP_MPIEXEC=${MPIEXEC_EXECUTABLE})

add_executable(language_only language_only/main.cpp)
target_include_directories(language_only PRIVATE .)
target_link_libraries(language_only PRIVATE amp::language)
add_test(NAME language_only COMMAND language_only)

add_test(NAME bound_calls COMMAND bound_calls)
add_test(NAME own_ceres_problem COMMAND own_ceres_problem)
add_test(NAME micro_benchmarks COMMAND micro_benchmarks --benchmark-samples 2 --benchmark-no-analysis --benchmark-warmup-time 1)
set_tests_properties(micro_benchmarks PROPERTIES PASS_REGULAR_EXPRESSION "one event.*a span of 10000.*with the Hessian"
                                                 FAIL_REGULAR_EXPRESSION "FAILED")
if(TARGET evtgen_host)
  amp_add_model(fit_evtgen_events evtgen/fit_back.cpp)
  target_include_directories(fit_evtgen_events PRIVATE ${PROJECT_SOURCE_DIR}/examples/hosts)
  add_test(NAME evtgen COMMAND fit_evtgen_events $<TARGET_FILE:evtgen_host>)
endif()

# The model of each example, bound, against its kernels and finite differences.
if(AMP_LONG_TESTS)
  foreach(example amptools_tutorial d0_to_four_pions d0_to_kpipipi d0_to_kspipi ds_to_kkpi ds_to_kkpipipi ds_to_kpipi ds_to_omegapieta
                  ds_to_pipipi lc_to_pkpi jpsi_to_gammapi0pi0 jpsi_to_ppbarpi0 b0_to_jpsikpi jpsi_to_lambdalambdabar
                  tutorial semileptonic/d0_to_k1enu semileptonic/d0_to_kmunu semileptonic/dp_to_kpienu)
    cmake_path(GET example STEM name)
    amp_add_model(bound_${name} ${PROJECT_SOURCE_DIR}/examples/${example}.cpp)
    target_include_directories(bound_${name} PRIVATE .)
    target_compile_options(bound_${name} PRIVATE -include bound_examples/in_place_of_run.hpp)
    add_test(NAME bound_${name} COMMAND bound_${name})
  endforeach()
  include(each_header.cmake)

  # Without amp::compiled too, the headers give no warning, even under the visibility of a shared library.
  file(CONFIGURE OUTPUT header_only.cpp CONTENT "#include <amp/amp.hpp>\n#include <amp/yields.hpp>\n")
  add_library(header_only OBJECT ${CMAKE_CURRENT_BINARY_DIR}/header_only.cpp)
  target_link_libraries(header_only PRIVATE amp::amp)
  set_target_properties(header_only PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
endif()

# Each mistake gives one error, with its own message. Without a mistake the same file builds.
add_library(no_mistake OBJECT compile_errors/mistakes.cpp)
target_link_libraries(no_mistake PRIVATE amp::compiled)
set(include_folders $<TARGET_PROPERTY:no_mistake,INCLUDE_DIRECTORIES>)
list(JOIN CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES "$|^" implicit_folders)
string(REPLACE "+" "\\+" implicit_folders "${implicit_folders}")
set(include_flags "-I$<JOIN:$<FILTER:${include_folders},EXCLUDE,^${implicit_folders}$>,$<SEMICOLON>-I>")
set(mistakes ${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/mistakes.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${mistakes})
set(compiler ${CMAKE_CXX_COMPILER} -std=c++20 -DAMP_COMPILED ${include_flags})
# GCC takes this in place of the header, which is most of each test's time.
set(precompiled ${CMAKE_CURRENT_BINARY_DIR}/precompiled)
file(MAKE_DIRECTORY ${precompiled}/amp)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_test(NAME precompile_for_errors COMMAND ${compiler} -c -x c++-header ${PROJECT_SOURCE_DIR}/include/amp/amp.hpp -w -o
                                              ${precompiled}/amp/amp.hpp.gch COMMAND_EXPAND_LISTS)
  set_tests_properties(precompile_for_errors PROPERTIES FIXTURES_SETUP precompiled)
endif()
file(STRINGS ${mistakes} blocks REGEX "^#(el)?if defined")
foreach(block ${blocks})
  string(REGEX MATCH "defined\\(([A-Z_]+)\\) +// (.*)" _ "${block}")
  set(compile ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -DAMP_COMPILED -D${CMAKE_MATCH_1} -I${precompiled} ${include_flags} ${mistakes})
  list(JOIN compile $<SEMICOLON> compile)
  add_test(NAME compile_error_${CMAKE_MATCH_1} COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${compile}" "-DMESSAGE=${CMAKE_MATCH_2}" -P
                                                       ${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/expect_error.cmake)
  set_tests_properties(compile_error_${CMAKE_MATCH_1} PROPERTIES FIXTURES_REQUIRED precompiled)
endforeach()

set(ways installed fetched)
if(AMP_LONG_TESTS)
  list(APPEND ways fetched_wide starter)
endif()
foreach(way ${ways})
  add_test(NAME consumer_${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consumer/build_and_fit.sh ${way} ${PROJECT_SOURCE_DIR}
                                        ${PROJECT_BINARY_DIR})
  set_tests_properties(consumer_${way} PROPERTIES ENVIRONMENT CXX=${CMAKE_CXX_COMPILER} COST 100)
endforeach()

# Narrower vectors give what the native build does. The consumers show that unoptimised.
amp_add_model(probe vector_widths/probe.cpp)
if(AMP_LONG_TESTS AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(archs x86-64 x86-64-v3)
  set(cpu_flags sse2 avx2)
  foreach(arch flag IN ZIP_LISTS archs cpu_flags)
    amp_add_model(probe_${arch} vector_widths/probe.cpp ARCH ${arch})
    set_target_properties(probe_${arch} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
    add_test(NAME vector_width_${flag} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/vector_widths/compare.sh $<TARGET_FILE:probe>
                                               $<TARGET_FILE:probe_${arch}> ${flag})
    set_tests_properties(vector_width_${flag} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()

# The tests of ROOT files are skipped without ROOT.
if(TARGET amp::root)
  amp_root_executable(write_root_samples root/write_samples.cpp)
  add_dependencies(unit_tests write_root_samples)
endif()
add_test(NAME root_files COMMAND sh -c [[test -x "$AMP_ROOT_SAMPLES" || exit 77; "$1" "[root]"]] sh $<TARGET_FILE:unit_tests>)
add_test(NAME outside_root_files COMMAND sh -c [[test -x "$AMP_ROOT_SAMPLES" -a -d "$2/outside" || exit 77; "$1" "[outside_root]"]] sh
                                         $<TARGET_FILE:unit_tests> ${AMP_SHARED_DIR})
set_tests_properties(root_files outside_root_files PROPERTIES SKIP_RETURN_CODE 77
                     ENVIRONMENT AMP_ROOT_SAMPLES=${CMAKE_CURRENT_BINARY_DIR}/write_root_samples)

# Parquet needs Arrow. The files of other libraries need a Python with those of foreign/requirements.txt.
set(AMP_TEST_PYTHON "" CACHE FILEPATH "A Python with NumPy, pandas, pyarrow and uproot; their tests are skipped without it")
function(amp_add_optional_test tag)
  set(run [[for each; do test -x "$each" || exit 77; done; exec "$0" "[$AMP_TAG]"]])
  list(JOIN run $<SEMICOLON> run)
  add_test(NAME ${tag}_files COMMAND sh -c ${run} $<TARGET_FILE:unit_tests> ${ARGN})
  set_tests_properties(${tag}_files PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "AMP_TAG=${tag};AMP_PYTHON=${AMP_TEST_PYTHON}")
endfunction()
set(python "$<IF:$<BOOL:${AMP_TEST_PYTHON}>,${AMP_TEST_PYTHON},absent>")
amp_add_optional_test(parquet ${PROJECT_BINARY_DIR}/amp-parquet)
amp_add_optional_test(foreign ${python})
amp_add_optional_test(foreign_parquet ${python} ${PROJECT_BINARY_DIR}/amp-parquet)
amp_add_optional_test(foreign_root ${python} ${PROJECT_BINARY_DIR}/amp-root)

# The Python package, as pip would lay it out, with a cache of its own.
if(AMP_BUILD_PYTHON)
  set(site ${PROJECT_BINARY_DIR}/python-site)
  add_test(NAME install_python COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --component python --prefix ${site})
  add_test(NAME python COMMAND ${AMP_TEST_PYTHON} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(install_python PROPERTIES FIXTURES_SETUP python_site)
  set(environment PYTHONPATH=${site} AMP_CACHE=${PROJECT_BINARY_DIR}/python-cache MPLBACKEND=agg POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/pocl-cache
                  AMP_SHARED_DIR=${AMP_SHARED_DIR} AMP_DS_PROGRAM=$<TARGET_FILE:ds_to_kpipi>)
  set_tests_properties(python PROPERTIES FIXTURES_REQUIRED python_site ENVIRONMENT "${environment}" COST 100)
endif()
