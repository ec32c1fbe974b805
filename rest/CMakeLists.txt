sluice_find_for_rest()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
sluice_layer(rest ${sources})
add_library(sluice::rest ALIAS sluice_rest)
target_link_libraries(sluice_rest PUBLIC sluice::sluice
  PRIVATE OpenSSL::SSL prometheus-cpp::core httplib::httplib PkgConfig::sodium Threads::Threads)

# It overrides what only some versions of cpp-httplib declare.
set_source_files_properties(http/protocol.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:Clang>:-Wno-inconsistent-missing-override>)

if(SLUICE_WITH_CONSOLE)
  add_subdirectory(console)
  target_link_libraries(sluice_rest PRIVATE sluice_console)
  set_source_files_properties(console/pages.cpp PROPERTIES COMPILE_DEFINITIONS SLUICE_WITH_CONSOLE)
endif()
