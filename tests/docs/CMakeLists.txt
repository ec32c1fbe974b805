# The block marked `cpp` in each of these pages is a whole program. It is built, and run beside a link to the examples.
foreach(page README.md docs/embedding.md docs/triggers/custom.md)
  cmake_path(GET page STEM name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${page}")
  file(READ "${PROJECT_SOURCE_DIR}/${page}" text)
  if(NOT text MATCHES "```cpp\n([^`]*)```")
    message(FATAL_ERROR "${page} has no program")
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  file(CONFIGURE OUTPUT "${folder}/main.cpp" CONTENT "@CMAKE_MATCH_1@" @ONLY)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/examples" "${folder}/examples" SYMBOLIC)

  add_executable(docs_${name} "${folder}/main.cpp")
  sluice_defaults(docs_${name})
  target_compile_options(docs_${name} PRIVATE -UNDEBUG)
  target_link_libraries(docs_${name} PRIVATE sluice::sluice)
  set_target_properties(docs_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME docs.${name} COMMAND docs_${name} WORKING_DIRECTORY "${folder}")
  set_tests_properties(docs.${name} PROPERTIES TIMEOUT 60)
endforeach()

# Many of the tests that these pages name need the command.
if(SLUICE_BUILD_TOOLS)
  file(GLOB pages CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
    "${PROJECT_SOURCE_DIR}/docs/guarantees.md" "${PROJECT_SOURCE_DIR}/docs/testing.md")
  add_test(NAME docs.test_names COMMAND /usr/bin/python3 "${CMAKE_CURRENT_SOURCE_DIR}/test_names.py"
    "${CMAKE_CTEST_COMMAND}" "${PROJECT_BINARY_DIR}/tests" "${PROJECT_SOURCE_DIR}" ${pages})
  set_tests_properties(docs.test_names PROPERTIES TIMEOUT 120)
endif()
