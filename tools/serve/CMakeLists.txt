find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(sluice_serve STATIC ${sources})
sluice_defaults(sluice_serve)
target_include_directories(sluice_serve PUBLIC .)
target_link_libraries(sluice_serve
  PUBLIC sluice::sluice sluice::rest
  PRIVATE sluice::http sluice::network_triggers spdlog::spdlog tomlplusplus::tomlplusplus fmt::fmt)
