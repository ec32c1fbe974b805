find_package(GTest REQUIRED)
find_package(PostgreSQL REQUIRED)
if(NOT SLUICE_WITH_POSTGRESQL)
  message(FATAL_ERROR "The tests run on both databases, so they need SLUICE_WITH_POSTGRESQL")
endif()

# The cluster that the tests named postgresql.* share. It is thrown away, so it need not sync.
set(cluster "${PROJECT_BINARY_DIR}/tests/postgresql")
set(control "${PROJECT_SOURCE_DIR}/tools/support/postgresql")
add_test(NAME postgresql.start COMMAND "${control}" start --tied "${cluster}" fsync=off max_connections=300)
add_test(NAME postgresql.stop COMMAND "${control}" stop "${cluster}")
set_tests_properties(postgresql.start PROPERTIES FIXTURES_SETUP postgresql)
set_tests_properties(postgresql.stop PROPERTIES FIXTURES_CLEANUP postgresql)

# clang-tidy looks for it above each unit, and those are in the build folder.
configure_file(.clang-tidy .clang-tidy COPYONLY)

set(timeout 180)
if(SLUICE_SANITIZE)
  set(timeout 900)
endif()

# One test program for the current folder: every .cpp file in it, linked with the given libraries.
function(sluice_suite name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  sluice_defaults(${name}_test)
  # The tests' own code is not what is timed, and builds three times as fast without optimisation.
  target_compile_options(${name}_test PRIVATE -O0)
  target_include_directories(${name}_test PRIVATE "${PROJECT_SOURCE_DIR}/tests/support")
  target_compile_definitions(${name}_test PRIVATE SLUICE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_test PRIVATE ${ARGN} sluice::postgresql PostgreSQL::PostgreSQL fmt::fmt GTest::gmock GTest::gtest_main)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  gtest_discover_tests(${name}_test TEST_PREFIX "${name}." TEST_FILTER "-Postgresql*" DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT ${timeout})
endfunction()

# Runs the tests that match `filter` on PostgreSQL. Those named Postgresql* run only there.
function(sluice_suite_on_postgresql name filter)
  gtest_discover_tests(${name}_test TEST_PREFIX "postgresql.${name}." TEST_FILTER "${filter}" DISCOVERY_MODE PRE_TEST
    PROPERTIES TIMEOUT ${timeout} FIXTURES_REQUIRED postgresql ENVIRONMENT "SLUICE_TEST_POSTGRESQL=${cluster}")
endfunction()

# The long form of the tests that match `filter`, which read their size from ENVIRONMENT. `tools/test --full` runs it.
function(sluice_long_test name suite filter)
  cmake_parse_arguments(PARSE_ARGV 3 long POSTGRESQL TIMEOUT ENVIRONMENT)
  add_test(NAME long.${name} CONFIGURATIONS long COMMAND ${suite}_test "--gtest_filter=${filter}")
  if(long_POSTGRESQL)
    list(APPEND long_ENVIRONMENT "SLUICE_TEST_POSTGRESQL=${cluster}")
    set_tests_properties(long.${name} PROPERTIES FIXTURES_REQUIRED postgresql)
  endif()
  set_tests_properties(long.${name} PROPERTIES
    ENVIRONMENT "${long_ENVIRONMENT}" TIMEOUT ${long_TIMEOUT} FAIL_REGULAR_EXPRESSION "Running 0 tests")
endfunction()

include(GoogleTest)
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
