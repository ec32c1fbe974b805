if(NOT SLUICE_BUILD_TOOLS)
  return()
endif()

# Node is looked up when the tests run, so that they fail without it.
foreach(file package.json package-lock.json .npmrc)
  configure_file(${file} ${file} COPYONLY)
endforeach()
add_test(NAME clients.install COMMAND env npm ci --ignore-scripts --no-audit --no-fund --prefer-offline)
set_tests_properties(clients.install PROPERTIES FIXTURES_SETUP clients TIMEOUT 300)

foreach(name openapi worker)
  add_test(NAME clients.${name} COMMAND env "NODE_PATH=${CMAKE_CURRENT_BINARY_DIR}/node_modules"
    "SLUICE=$<TARGET_FILE:sluice_command>" node "${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.js")
  set_tests_properties(clients.${name} PROPERTIES FIXTURES_REQUIRED clients TIMEOUT 180)
endforeach()
