find_package(CLI11 REQUIRED)

add_subdirectory(serve)

# All but main.cpp is a library, so that tests can read what the commands declare.
file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(sluice_cli STATIC ${sources})
sluice_defaults(sluice_cli)
target_include_directories(sluice_cli PUBLIC cli)
target_link_libraries(sluice_cli PUBLIC sluice::sluice PRIVATE sluice_serve CLI11::CLI11 fmt::fmt)

add_executable(sluice_command cli/main.cpp)
sluice_defaults(sluice_command)
target_link_libraries(sluice_command PRIVATE sluice_cli)
set_target_properties(sluice_command PROPERTIES OUTPUT_NAME sluice RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_subdirectory(benchmark)

if(SLUICE_WITH_POSTGRESQL)
  target_link_libraries(sluice_command PRIVATE sluice::postgresql)
  target_link_libraries(sluice_benchmark PRIVATE sluice::postgresql)
endif()
