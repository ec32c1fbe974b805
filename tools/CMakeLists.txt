find_package(CLI11 REQUIRED)

add_subdirectory(serve)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(sluice_command ${sources})
sluice_defaults(sluice_command)
target_link_libraries(sluice_command PRIVATE sluice::sluice sluice_serve CLI11::CLI11 fmt::fmt)
set_target_properties(sluice_command PROPERTIES OUTPUT_NAME sluice RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_subdirectory(benchmark)

if(SLUICE_WITH_POSTGRESQL)
  target_link_libraries(sluice_command PRIVATE sluice::postgresql)
  target_link_libraries(sluice_benchmark PRIVATE sluice::postgresql)
endif()
