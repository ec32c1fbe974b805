find_package(Boost REQUIRED)
find_package(pegtl REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
sluice_layer(definitions ${sources})
# It brings all of PEGTL's names into scope.
set_source_files_properties(expression/grammar.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(sluice_definitions_api INTERFACE nlohmann_json::nlohmann_json)
target_link_libraries(sluice_definitions PRIVATE
  pugixml::pugixml $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:taocpp::pegtl> cctz::cctz PkgConfig::re2 PkgConfig::sodium)
