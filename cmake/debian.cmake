# `cpack` in the build folder makes the packages sluice and libsluice-dev.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Sluice maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "BPMN workflow engine for work that waits on other systems")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME sluice)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The server with its web console, and the admin command.")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
# What it reads at run time: time zones for timers, and roots of trust for calls over TLS.
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS "ca-certificates, tzdata")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_CONTROL_EXTRA "${PROJECT_SOURCE_DIR}/packaging/postinst" "${PROJECT_SOURCE_DIR}/packaging/prerm")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libsluice-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The headers, static libraries and CMake package that embed it in a C++23 program.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "libcctz-dev, libfmt-dev, libpugixml-dev, libre2-dev, libsodium-dev, \
libsqlite3-dev, libsqlitecpp-dev, libzip-dev, nlohmann-json3-dev, pkgconf, tzdata")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SUGGESTS "libcpp-httplib-dev, libcurl4-openssl-dev, libgmime-3.0-dev, libpq-dev, \
librabbitmq-dev, libssl-dev, prometheus-cpp-dev")

# The notices that must go with code that is compiled into the program.
foreach(package libboost-graph-dev libcli11-dev libsqlitecpp-dev nlohmann-json3-dev tao-pegtl-dev)
  file(REAL_PATH "/usr/share/doc/${package}/copyright" notice)
  install(FILES "${notice}" DESTINATION "${CMAKE_INSTALL_DOCDIR}/licences" RENAME ${package} OPTIONAL COMPONENT program)
endforeach()

include(CPack)
