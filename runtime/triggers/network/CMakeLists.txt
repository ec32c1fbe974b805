# A library of its own, so that a program which only embeds the engine links no mail, FTP or AMQP library.
find_package(CURL 7.87 REQUIRED)
pkg_check_modules(gmime REQUIRED IMPORTED_TARGET gmime-3.0)
pkg_check_modules(rabbitmq REQUIRED IMPORTED_TARGET librabbitmq)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(sluice_network_triggers STATIC ${sources})
add_library(sluice::network_triggers ALIAS sluice_network_triggers)
sluice_defaults(sluice_network_triggers)
target_include_directories(sluice_network_triggers PUBLIC include PRIVATE "${PROJECT_SOURCE_DIR}/runtime/http")
target_link_libraries(sluice_network_triggers PUBLIC sluice::http
  PRIVATE sluice_runtime_internal sluice_definitions_internal CURL::libcurl PkgConfig::gmime PkgConfig::rabbitmq
  PkgConfig::re2 PkgConfig::sodium fmt::fmt)
