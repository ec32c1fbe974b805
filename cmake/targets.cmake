# Language level and warnings for one of our own targets. Neither warning flag reaches a consumer.
function(sluice_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Designated initializers that leave members at their defaults are the API's style.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wno-missing-field-initializers)
  # g++ 12 reports overlaps inside std::string that cannot happen (GCC bug 105329).
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  # clang 19 reports that the std::stable_sort of libstdc++ 12 calls a deprecated function.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${SLUICE_WERROR})
  if(SLUICE_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <condition_variable> <deque> <filesystem> <functional> <map>
      <memory> <mutex> <optional> <ranges> <set> <string> <thread> <unordered_map> <unordered_set> <variant> <vector>)
  endif()
endfunction()

# Declares the library of the current top-level folder, with two interface targets:
#   sluice_FOLDER_api       its public headers, included as <sluice/name.hpp>
#   sluice_FOLDER_internal  the library and its other headers, included as "FOLDER/name.hpp"
# The repository's root is on nobody's include path, so using a folder that is not linked fails to compile.
function(sluice_layer folder)
  set(view "${PROJECT_BINARY_DIR}/layers/${folder}")
  file(MAKE_DIRECTORY "${view}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${view}/${folder}" SYMBOLIC)

  add_library(sluice_${folder}_api INTERFACE)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/include")
    target_include_directories(sluice_${folder}_api INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
  endif()

  add_library(sluice_${folder} STATIC ${ARGN})
  sluice_defaults(sluice_${folder})
  target_include_directories(sluice_${folder} PRIVATE "${view}")
  target_link_libraries(sluice_${folder} PUBLIC sluice_${folder}_api PRIVATE fmt::fmt)

  add_library(sluice_${folder}_internal INTERFACE)
  target_include_directories(sluice_${folder}_internal INTERFACE "$<BUILD_INTERFACE:${view}>")
  target_link_libraries(sluice_${folder}_internal INTERFACE sluice_${folder})
endfunction()
