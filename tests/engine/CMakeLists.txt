sluice_suite(engine sluice::sluice)
sluice_suite_on_postgresql(engine "*")
