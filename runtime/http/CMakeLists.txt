# A library of its own, so that a program which only embeds the engine links no libcurl.
sluice_find_for_http()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(sluice_http STATIC ${sources})
add_library(sluice::http ALIAS sluice_http)
sluice_defaults(sluice_http)
target_include_directories(sluice_http PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" PRIVATE .)
target_link_libraries(sluice_http PUBLIC sluice::sluice
  PRIVATE sluice_runtime_internal sluice_definitions_internal CURL::libcurl fmt::fmt)
