find_package(SQLite3 REQUIRED)

sluice_suite(persistence sluice_persistence_internal sluice::sluice SQLite3::SQLite3)
sluice_suite_on_postgresql(persistence "Databases.*:OneRow.*:*ReleasedFormats.*:Upgrades.*:Filters.*:Postgresql*")

add_executable(write_format EXCLUDE_FROM_ALL formats/write.cpp)
sluice_defaults(write_format)
target_link_libraries(write_format PRIVATE sluice::sluice sluice::postgresql)
