# A library of its own, so that a program which uses only SQLite links no libpq.
sluice_find_for_postgresql()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(sluice_postgresql STATIC ${sources})
add_library(sluice::postgresql ALIAS sluice_postgresql)
sluice_defaults(sluice_postgresql)
target_link_libraries(sluice_postgresql PRIVATE sluice_persistence_internal PostgreSQL::PostgreSQL fmt::fmt)
# The engine refers to it only weakly, which by itself would not bring it in.
target_link_options(sluice_postgresql INTERFACE "LINKER:--undefined=sluice_postgresql_backend")
