# A library of its own, so that a program which only embeds the engine links no libcurl.
find_package(CURL 7.87 REQUIRED)

add_library(sluice_http STATIC client.cpp url_handler.cpp)
add_library(sluice::http ALIAS sluice_http)
sluice_defaults(sluice_http)
target_include_directories(sluice_http PUBLIC include)
target_link_libraries(sluice_http PUBLIC sluice::sluice PRIVATE CURL::libcurl fmt::fmt)
