sluice_suite(persistence sluice_persistence_internal sluice::sluice)
sluice_suite_on_postgresql(persistence "Databases.*:*ReleasedFormats.*:Filters.*:Postgresql*")
