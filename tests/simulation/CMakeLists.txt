sluice_suite(simulation sluice::sluice sluice_runtime_internal sluice_persistence_internal)
sluice_suite_on_postgresql(simulation "*AGivenNumberOfSteps*")

sluice_long_test(simulation simulation "*AGivenNumberOfSteps*" ENVIRONMENT SLUICE_SIMULATION_STEPS=1000000 TIMEOUT 7200)
sluice_long_test(simulation_with_reloads simulation "*ARunWithReloads*" ENVIRONMENT SLUICE_SIMULATION_PAIRS=3000 TIMEOUT 3600)
sluice_long_test(simulation_on_postgresql simulation "*AGivenNumberOfSteps*" POSTGRESQL
  ENVIRONMENT SLUICE_SIMULATION_STEPS=30000 TIMEOUT 3600)
