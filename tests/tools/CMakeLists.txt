if(NOT SLUICE_BUILD_TOOLS)
  return()
endif()
find_package(CURL REQUIRED)

sluice_suite(tools sluice::sluice CURL::libcurl)
add_dependencies(tools_test sluice_command sluice_benchmark example_mortgage example_order example_payment)
target_compile_definitions(tools_test PRIVATE SLUICE_BINARY_DIR="${PROJECT_BINARY_DIR}")
