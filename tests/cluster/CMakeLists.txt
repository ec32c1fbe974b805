if(NOT SLUICE_BUILD_TOOLS)
  return()
endif()
find_package(CURL REQUIRED)
find_library(FAKETIME_LIBRARY libfaketimeMT.so.1 PATH_SUFFIXES faketime REQUIRED)

sluice_suite(cluster sluice_rest_internal CURL::libcurl)
sluice_suite_on_postgresql(cluster "*")
add_dependencies(cluster_test sluice_command)
target_compile_definitions(cluster_test PRIVATE
  SLUICE_BINARY_DIR="${PROJECT_BINARY_DIR}" SLUICE_FAKETIME_LIBRARY="${FAKETIME_LIBRARY}")
