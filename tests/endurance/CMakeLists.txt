if(NOT SLUICE_BUILD_TOOLS)
  return()
endif()
include(../support/server_suite.cmake)
sluice_server_suite(endurance "Kills.*:Soak.*")

sluice_long_test(kills endurance "Kills.*" ENVIRONMENT SLUICE_KILLS=1000 TIMEOUT 3600)
sluice_long_test(postgresql.kills endurance "Kills.*" POSTGRESQL ENVIRONMENT SLUICE_KILLS=1000 TIMEOUT 3600)
sluice_long_test(soak endurance "Soak.*" ENVIRONMENT SLUICE_SOAK_SECONDS=1200 TIMEOUT 1800)
