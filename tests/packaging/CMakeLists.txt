if(NOT SLUICE_INSTALL OR NOT SLUICE_BUILD_TOOLS OR NOT SLUICE_WITH_CONSOLE)
  return()
endif()
find_package(Python3 REQUIRED)

foreach(test Installed FoundPackage FetchedContent DebianPackages)
  add_test(NAME packaging.${test} COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/packaging_test.py" ${test})
  set_tests_properties(packaging.${test} PROPERTIES TIMEOUT 1800 ENVIRONMENT "SLUICE_BINARY_DIR=${PROJECT_BINARY_DIR}")
endforeach()
# It compiles the library, so it starts first. The others each write the build folder's list of installed files.
set_tests_properties(packaging.FetchedContent PROPERTIES COST 1000)
set_tests_properties(packaging.Installed packaging.FoundPackage packaging.DebianPackages PROPERTIES RESOURCE_LOCK install)
