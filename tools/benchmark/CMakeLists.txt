find_package(SQLite3 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(sluice_benchmark ${sources})
sluice_defaults(sluice_benchmark)
add_dependencies(sluice_benchmark sluice_command)
target_compile_definitions(sluice_benchmark PRIVATE
  SLUICE_COMMAND="$<TARGET_FILE:sluice_command>" SLUICE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(sluice_benchmark PRIVATE sluice::sluice SQLite3::SQLite3 fmt::fmt)
set_target_properties(sluice_benchmark PROPERTIES
  OUTPUT_NAME sluice-benchmark RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
