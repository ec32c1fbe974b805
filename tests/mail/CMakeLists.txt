if(NOT SLUICE_BUILD_TOOLS)
  return()
endif()

sluice_suite(mail sluice::network_triggers)
add_dependencies(mail_test sluice_command)
target_compile_definitions(mail_test PRIVATE SLUICE_COMMAND="$<TARGET_FILE:sluice_command>")
sluice_suite_on_postgresql(mail "*FiveMails*")
