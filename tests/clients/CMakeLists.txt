# Runs NAME_test.js of the current folder for each name, with the folder's npm packages installed in its build folder.
# Node is looked up when the tests run, so that they fail without it.
function(sluice_node_suite suite)
  foreach(file package.json package-lock.json .npmrc)
    configure_file(${file} ${file} COPYONLY)
  endforeach()
  add_test(NAME ${suite}.install COMMAND env npm ci --ignore-scripts --no-audit --no-fund --prefer-offline)
  set_tests_properties(${suite}.install PROPERTIES FIXTURES_SETUP ${suite} TIMEOUT 300)

  foreach(name ${ARGN})
    add_test(NAME ${suite}.${name} COMMAND env "NODE_PATH=${CMAKE_CURRENT_BINARY_DIR}/node_modules"
      "SLUICE=$<TARGET_FILE:sluice_command>" node "${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.js")
    set_tests_properties(${suite}.${name} PROPERTIES FIXTURES_REQUIRED ${suite} TIMEOUT 600)
  endforeach()
endfunction()

if(SLUICE_BUILD_TOOLS)
  sluice_node_suite(clients openapi worker)
endif()
