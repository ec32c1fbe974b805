find_package(Boost REQUIRED)
find_package(pegtl REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
sluice_layer(definitions ${sources})
target_link_libraries(sluice_definitions_api INTERFACE nlohmann_json::nlohmann_json)
target_link_libraries(sluice_definitions PRIVATE
  pugixml::pugixml $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:taocpp::pegtl> cctz::cctz PkgConfig::re2 PkgConfig::sodium)
