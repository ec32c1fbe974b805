file(GLOB sources CONFIGURE_DEPENDS *.cpp jobs/*.cpp requests/*.cpp secrets/*.cpp services/*.cpp triggers/*.cpp
  triggers/kinds/*.cpp triggers/kinds/file/*.cpp)
sluice_layer(runtime ${sources})
target_link_libraries(sluice_runtime_api INTERFACE sluice_persistence_api)
target_link_libraries(sluice_runtime PRIVATE sluice_persistence_internal PkgConfig::libzip PkgConfig::re2
  PkgConfig::sodium PUBLIC Threads::Threads)
target_compile_definitions(sluice_runtime PRIVATE SLUICE_VERSION="${PROJECT_VERSION}")
add_library(sluice::sluice ALIAS sluice_runtime)

if(SLUICE_BUILD_TOOLS)
  add_subdirectory(http)
  add_subdirectory(triggers/network)
endif()
