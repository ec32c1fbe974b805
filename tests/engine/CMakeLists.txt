sluice_suite(engine sluice::sluice)
