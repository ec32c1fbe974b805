# Finds the libraries that each part of Sluice links. The build and the installed package both use these macros.
find_package(PkgConfig REQUIRED)

macro(sluice_find_for_core)
  find_package(Threads REQUIRED)
  find_package(fmt REQUIRED)
  find_package(nlohmann_json REQUIRED)
  find_package(pugixml REQUIRED)
  find_package(SQLiteCpp REQUIRED)
  # Debian's package still uses the deprecated name of SQLite's target.
  get_target_property(sluice_links SQLiteCpp INTERFACE_LINK_LIBRARIES)
  string(REPLACE SQLite::SQLite3 SQLite3::SQLite3 sluice_links "${sluice_links}")
  set_target_properties(SQLiteCpp PROPERTIES INTERFACE_LINK_LIBRARIES "${sluice_links}")
  pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
  pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
  pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
  # Debian's cctz has neither a CMake package nor a pkg-config file.
  if(NOT TARGET cctz::cctz)
    find_library(SLUICE_CCTZ cctz REQUIRED)
    add_library(cctz::cctz UNKNOWN IMPORTED)
    set_target_properties(cctz::cctz PROPERTIES IMPORTED_LOCATION "${SLUICE_CCTZ}")
  endif()
endmacro()

macro(sluice_find_for_postgresql)
  find_package(PostgreSQL 14 REQUIRED)
endmacro()

macro(sluice_find_for_http)
  find_package(CURL 7.87 REQUIRED)
endmacro()

macro(sluice_find_for_network_triggers)
  sluice_find_for_http()
  pkg_check_modules(gmime REQUIRED IMPORTED_TARGET gmime-3.0)
  pkg_check_modules(rabbitmq REQUIRED IMPORTED_TARGET librabbitmq)
endmacro()

macro(sluice_find_for_rest)
  find_package(OpenSSL 3 REQUIRED)
  find_package(prometheus-cpp REQUIRED)
  # The flags must come from the library's package, since they change the layout of its classes. Debian describes it
  # to pkg-config, and its own build to CMake.
  if(NOT TARGET httplib::httplib)
    find_package(httplib QUIET)
  endif()
  if(NOT TARGET httplib::httplib)
    pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
    add_library(httplib::httplib INTERFACE IMPORTED)
    target_link_libraries(httplib::httplib INTERFACE PkgConfig::httplib)
  endif()
endmacro()
