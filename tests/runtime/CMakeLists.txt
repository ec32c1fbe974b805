sluice_suite(runtime sluice::sluice PkgConfig::libzip)
