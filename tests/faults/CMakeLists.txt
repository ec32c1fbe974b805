if(NOT SLUICE_BUILD_TOOLS)
  return()
endif()
find_package(CURL REQUIRED)
find_package(SQLite3 REQUIRED)

sluice_suite(faults sluice_persistence_internal sluice::sluice SQLite3::SQLite3 CURL::libcurl)
sluice_suite_on_postgresql(faults "Postgresql*")
add_dependencies(faults_test sluice_command)
target_compile_definitions(faults_test PRIVATE SLUICE_BINARY_DIR="${PROJECT_BINARY_DIR}")

sluice_long_test(faults.power faults "PowerCuts.*" ENVIRONMENT SLUICE_POWER_CUTS=10 TIMEOUT 1800)
sluice_long_test(faults.postgresql faults "Postgresql/Sweep.*" POSTGRESQL ENVIRONMENT SLUICE_EVERY_FAULT=1 TIMEOUT 3600)
sluice_long_test(faults.outage faults "Sqlite/Outage.*/Full" ENVIRONMENT SLUICE_OUTAGE_SECONDS=30 TIMEOUT 180)
