# The Python package: its extension, and all that it needs to compile a model. It is the install component "python".
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS native/core.cpp)
target_compile_options(nanobind-static PRIVATE -w -O2)
target_link_libraries(_core PRIVATE amp::compiled)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
amp_optimise(_core PRIVATE "${AMP_ARCH}")

add_library(amp_entry STATIC native/entry.cpp)
target_link_libraries(amp_entry PUBLIC amp::compiled)
set_target_properties(amp_entry PROPERTIES POSITION_INDEPENDENT_CODE ON)
amp_optimise(amp_entry PRIVATE "${AMP_ARCH}")

# A model that does nothing. The commands by which it is built are kept, and the package builds every model by them.
file(CONFIGURE OUTPUT empty_model.cpp CONTENT "int main() {}\n")
add_library(amp_empty_model MODULE ${CMAKE_CURRENT_BINARY_DIR}/empty_model.cpp)
target_link_libraries(amp_empty_model PRIVATE amp_entry)
target_link_options(amp_empty_model PRIVATE LINKER:--undefined=amp_start_model,--wrap=exit,--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/model.map)
amp_optimise(amp_empty_model PRIVATE "${AMP_ARCH}")
target_compile_options(amp_empty_model PRIVATE -pipe -fno-semantic-interposition)
include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=gold AMP_HAS_GOLD)  # for a quicker link of each model
target_link_options(amp_empty_model PRIVATE $<$<BOOL:${AMP_HAS_GOLD}>:-fuse-ld=gold>)
set(record ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/record_command.py ${PROJECT_SOURCE_DIR}/include
           ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(amp_empty_model PROPERTIES CXX_COMPILER_LAUNCHER "${record}" CXX_LINKER_LAUNCHER "${record}"
                                                 BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)

add_custom_target(amp_python ALL)
add_dependencies(amp_python _core amp_empty_model)

set(only_for_python COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY amp DESTINATION . ${only_for_python} PATTERN __pycache__ EXCLUDE)
install(TARGETS _core DESTINATION amp ${only_for_python})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION amp/toolkit ${only_for_python})
install(FILES $<TARGET_FILE:amp_compiled> $<TARGET_FILE:amp_entry> native/model.map
              ${CMAKE_CURRENT_BINARY_DIR}/compile.json ${CMAKE_CURRENT_BINARY_DIR}/link.json
        DESTINATION amp/toolkit ${only_for_python})
set_target_properties(_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

if(TARGET amp-opencl)
  add_dependencies(amp_python amp-opencl)
  install(TARGETS amp-opencl DESTINATION amp/toolkit ${only_for_python})
  if(SKBUILD)
    set(site lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages)
    set_property(TARGET amp_program APPEND PROPERTY INSTALL_RPATH $ORIGIN/../${site}/amp/toolkit)
  endif()
endif()

# The package finds the helpers in itself, and the program `amp` finds them on the path.
foreach(program amp-root amp-parquet amp_program)
  if(NOT TARGET ${program})
    continue()
  endif()
  set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(amp_python ${program})
  if(NOT program STREQUAL amp_program)
    install(TARGETS ${program} DESTINATION amp/toolkit ${only_for_python})
  endif()
  if(SKBUILD)
    install(TARGETS ${program} DESTINATION ${SKBUILD_SCRIPTS_DIR} ${only_for_python})
  endif()
endforeach()
