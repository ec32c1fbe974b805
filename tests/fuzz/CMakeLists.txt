if(NOT SLUICE_BUILD_TOOLS)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS targets/*.cpp)
add_library(sluice_fuzz_targets OBJECT ${sources})
sluice_defaults(sluice_fuzz_targets)
if(NOT SLUICE_SANITIZE)
  target_compile_options(sluice_fuzz_targets PRIVATE -O0)
endif()
target_include_directories(sluice_fuzz_targets PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}" PRIVATE ../support ../definitions)
target_link_libraries(sluice_fuzz_targets PUBLIC sluice_rest_internal sluice_runtime_internal
  sluice_persistence_internal sluice::network_triggers fmt::fmt)

find_package(rapidcheck REQUIRED)
sluice_suite(fuzz sluice_fuzz_targets rapidcheck)
sluice_long_test(fuzz.properties fuzz "RoundTrips.*:Schedules.*" ENVIRONMENT "RC_PARAMS=max_success=10000" TIMEOUT 1800)

if(SLUICE_SANITIZE STREQUAL "address")
  add_executable(sluice_fuzzer fuzzer/main.cpp)
  sluice_defaults(sluice_fuzzer)
  target_link_libraries(sluice_fuzzer PRIVATE sluice_fuzz_targets)
  target_link_options(sluice_fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(sluice_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

  file(GLOB dictionaries CONFIGURE_DEPENDS dictionaries/*.dict)
  foreach(dictionary ${dictionaries})
    cmake_path(GET dictionary STEM target)
    add_test(NAME long.fuzz.${target} CONFIGURATIONS long COMMAND "${PROJECT_SOURCE_DIR}/tools/fuzz" ${target} 600)
    set_tests_properties(long.fuzz.${target} PROPERTIES
      ENVIRONMENT "SLUICE_FUZZER=$<TARGET_FILE:sluice_fuzzer>" TIMEOUT 1200)
  endforeach()
endif()
