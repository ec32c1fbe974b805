find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(Boost REQUIRED)
find_package(pegtl REQUIRED)
find_library(SLUICE_CCTZ cctz REQUIRED)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET GLOBAL re2)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
sluice_layer(definitions ${sources})
target_link_libraries(sluice_definitions_api INTERFACE nlohmann_json::nlohmann_json)
target_link_libraries(sluice_definitions PRIVATE
  pugixml::pugixml Boost::headers taocpp::pegtl ${SLUICE_CCTZ} PkgConfig::re2 PkgConfig::sodium)
