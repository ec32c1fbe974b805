sluice_suite(runtime sluice::sluice PkgConfig::libzip)
sluice_suite_on_postgresql(runtime "*")
