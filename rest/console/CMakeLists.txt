find_program(SLUICE_NODE node)
find_program(SLUICE_NPM npm)
if(NOT SLUICE_NODE OR NOT SLUICE_NPM)
  message(FATAL_ERROR "The console is built with Node.js 26 or later and npm. Install them, or set SLUICE_WITH_CONSOLE=OFF")
endif()

# Makes `folder` an npm project with the locked packages. Its link to the sources lets their imports find them.
function(console_project folder)
  set(manifests package.json package-lock.json .npmrc)
  list(TRANSFORM manifests PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
  file(MAKE_DIRECTORY "${folder}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${folder}/source" SYMBOLIC)
  add_custom_command(OUTPUT "${folder}/installed"
    COMMAND "${CMAKE_COMMAND}" -E copy ${manifests} .
    COMMAND "${SLUICE_NPM}" ci --ignore-scripts --no-audit --no-fund --prefer-offline --loglevel=error ${ARGN}
    COMMAND "${CMAKE_COMMAND}" -E touch installed
    DEPENDS ${manifests} WORKING_DIRECTORY "${folder}" COMMENT "Installing the console's npm packages" VERBATIM)
endfunction()

set(bundle "${CMAKE_CURRENT_BINARY_DIR}/bundle")
console_project("${bundle}" --omit=dev)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS src/*)
add_custom_command(OUTPUT "${bundle}/assets.cpp"
  COMMAND "${SLUICE_NODE}" --preserve-symlinks-main source/build.js assets.cpp
  DEPENDS "${bundle}/installed" build.js tsconfig.json ${page_sources}
  WORKING_DIRECTORY "${bundle}" COMMENT "Bundling the console" VERBATIM)

add_library(sluice_console STATIC "${bundle}/assets.cpp")
sluice_defaults(sluice_console)
target_include_directories(sluice_console PRIVATE .)
target_compile_options(sluice_console PRIVATE -Wno-overlength-strings)

# For tools/lint: the compiler and the linter, which a build does not need.
console_project("${CMAKE_CURRENT_BINARY_DIR}/lint" --include=dev)
add_custom_target(sluice_console_linters DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/lint/installed")
