if(NOT SLUICE_BUILD_TOOLS)
  return()
endif()
pkg_check_modules(rabbitmq REQUIRED IMPORTED_TARGET librabbitmq)

sluice_suite(queue sluice::network_triggers PkgConfig::rabbitmq)
add_dependencies(queue_test sluice_command)
target_compile_definitions(queue_test PRIVATE SLUICE_COMMAND="$<TARGET_FILE:sluice_command>")

# The broker that these tests share. Run without ctest, the program starts one itself.
set(broker "${PROJECT_BINARY_DIR}/tests/rabbitmq")
add_test(NAME rabbitmq.start COMMAND "${PROJECT_SOURCE_DIR}/tools/support/rabbitmq" start "${broker}")
add_test(NAME rabbitmq.stop COMMAND "${PROJECT_SOURCE_DIR}/tools/support/rabbitmq" stop "${broker}")
set_tests_properties(rabbitmq.start PROPERTIES FIXTURES_SETUP rabbitmq)
set_tests_properties(rabbitmq.stop PROPERTIES FIXTURES_CLEANUP rabbitmq)

# The tests' names are known only when ctest runs.
file(CONFIGURE OUTPUT use_broker.cmake @ONLY CONTENT [[
if(queue_test_TESTS)
  set_tests_properties(${queue_test_TESTS} PROPERTIES FIXTURES_REQUIRED rabbitmq ENVIRONMENT "SLUICE_TEST_RABBITMQ=@broker@")
endif()
]])
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_BINARY_DIR}/use_broker.cmake")
