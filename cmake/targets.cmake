# Language level, warnings and units of compilation for one of our own targets. Neither warning flag reaches a consumer.
function(sluice_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_23)
  # Designated initializers that leave members at their defaults are the API's style.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wno-missing-field-initializers)
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${SLUICE_WERROR})

  # The standard headers cost more than most of our files. Going by folder, a new file changes no other unit.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SLUICE_UNITY} UNITY_BUILD_MODE GROUP UNITY_BUILD_RELOCATABLE ON)
  # g++ takes a source file that a unit includes for a header.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE folder)
    cmake_path(GET folder PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
  endforeach()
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
