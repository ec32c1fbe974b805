sluice_suite(triggers sluice::sluice sluice_persistence_internal)
sluice_suite_on_postgresql(triggers "Submitting.*:Nodes.*:Control.*:Deployed.*")
