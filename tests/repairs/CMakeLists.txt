if(NOT SLUICE_BUILD_TOOLS)
  return()
endif()
find_package(CURL REQUIRED)

sluice_suite(repairs sluice_rest_internal CURL::libcurl)
sluice_suite_on_postgresql(repairs "Bulk.*:Deletion.*:Resend.*:Moves.*:Migrations.*:Audit.*:RepairApi.*")
add_dependencies(repairs_test sluice_command)
target_compile_definitions(repairs_test PRIVATE SLUICE_BINARY_DIR="${PROJECT_BINARY_DIR}")
