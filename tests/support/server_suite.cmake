# A suite that runs `sluice serve` as processes of their own, some of them with a wrong clock.
function(sluice_server_suite name postgresql_filter)
  find_package(CURL REQUIRED)
  find_library(FAKETIME_LIBRARY libfaketimeMT.so.1 PATH_SUFFIXES faketime REQUIRED)
  sluice_suite(${name} sluice_rest_internal CURL::libcurl)
  sluice_suite_on_postgresql(${name} "${postgresql_filter}")
  add_dependencies(${name}_test sluice_command)
  target_compile_definitions(${name}_test PRIVATE
    SLUICE_BINARY_DIR="${PROJECT_BINARY_DIR}" SLUICE_FAKETIME_LIBRARY="${FAKETIME_LIBRARY}")
endfunction()
