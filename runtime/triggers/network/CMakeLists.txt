# A library of its own, so that a program which only embeds the engine links no mail, FTP or AMQP library.
sluice_find_for_network_triggers()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(sluice_network_triggers STATIC ${sources})
add_library(sluice::network_triggers ALIAS sluice_network_triggers)
sluice_defaults(sluice_network_triggers)
target_include_directories(sluice_network_triggers PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  PRIVATE "${PROJECT_SOURCE_DIR}/runtime/http")
target_link_libraries(sluice_network_triggers PUBLIC sluice::http
  PRIVATE sluice_runtime_internal sluice_definitions_internal CURL::libcurl PkgConfig::gmime PkgConfig::rabbitmq
  PkgConfig::re2 PkgConfig::sodium fmt::fmt)
