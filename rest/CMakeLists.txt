# The flags must come from pkg-config: they change the layout of the library's classes.
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
find_package(OpenSSL 3 REQUIRED)
find_package(prometheus-cpp REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
sluice_layer(rest ${sources})
add_library(sluice::rest ALIAS sluice_rest)
target_link_libraries(sluice_rest PUBLIC sluice::sluice
  PRIVATE OpenSSL::SSL prometheus-cpp::core PkgConfig::httplib PkgConfig::sodium Threads::Threads)

if(SLUICE_WITH_CONSOLE)
  add_subdirectory(console)
  target_link_libraries(sluice_rest PRIVATE sluice_console)
  set_source_files_properties(console/pages.cpp PROPERTIES COMPILE_DEFINITIONS SLUICE_WITH_CONSOLE)
endif()
