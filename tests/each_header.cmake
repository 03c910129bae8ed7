# Every header compiles without any of amp's that it does not include.
#
# One unit checks a chain of headers, each of which includes the one before it. Each then sees only what it brings in
# itself, and the chain costs no more than its last header.
set(include_folder ${PROJECT_SOURCE_DIR}/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${include_folder} ${include_folder}/*.hpp)
list(REMOVE_ITEM headers amp/catch2.hpp)  # an example has it alone, with Catch2
set(chain_ends ${headers})
foreach(header ${headers})
  file(STRINGS ${include_folder}/${header} included REGEX "^#include <amp/.*hpp>")
  list(TRANSFORM included REPLACE ".*<(.*)>.*" "\\1")
  list(REVERSE included)
  foreach(candidate ${included})
    if(candidate IN_LIST chain_ends)
      list(REMOVE_ITEM chain_ends ${candidate})
      set(before_${header} ${candidate})
      break()
    endif()
  endforeach()
endforeach()

add_library(each_header OBJECT)
target_link_libraries(each_header PRIVATE amp::amp)
target_compile_definitions(each_header PRIVATE AMP_COMPILED)

target_precompile_headers(each_header PRIVATE <Eigen/Core> <boost/hana.hpp> <fmt/format.h> <nlohmann/json.hpp> <ranges>
                                              <xsimd/xsimd.hpp>)
foreach(last ${chain_ends})
  set(text "")
  set(header ${last})
  while(header)
    string(PREPEND text "#include <${header}>\n")
    set(header ${before_${header}})
  endwhile()
  file(CONFIGURE OUTPUT each_header/${last}.cpp CONTENT "${text}")
  target_sources(each_header PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/each_header/${last}.cpp)
endforeach()
