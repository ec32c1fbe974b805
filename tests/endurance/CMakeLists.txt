if(NOT SLUICE_BUILD_TOOLS)
  return()
endif()
find_package(CURL REQUIRED)
find_library(FAKETIME_LIBRARY libfaketimeMT.so.1 PATH_SUFFIXES faketime REQUIRED)

sluice_suite(endurance sluice_rest_internal CURL::libcurl)
sluice_suite_on_postgresql(endurance "Kills.*:Soak.*")
add_dependencies(endurance_test sluice_command)
target_compile_definitions(endurance_test PRIVATE
  SLUICE_BINARY_DIR="${PROJECT_BINARY_DIR}" SLUICE_FAKETIME_LIBRARY="${FAKETIME_LIBRARY}")

sluice_long_test(kills endurance "Kills.*" ENVIRONMENT SLUICE_KILLS=1000 TIMEOUT 3600)
sluice_long_test(postgresql.kills endurance "Kills.*" POSTGRESQL ENVIRONMENT SLUICE_KILLS=1000 TIMEOUT 3600)
sluice_long_test(soak endurance "Soak.*" ENVIRONMENT SLUICE_SOAK_SECONDS=1200 TIMEOUT 1800)
