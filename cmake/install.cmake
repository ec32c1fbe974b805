# What `cmake --install` copies: the component `program` to run Sluice, and `library` to embed it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/sluice")

# Installs the targets sluice_NAME as one part of the CMake package, if they are built, with the public headers of the
# given folders.
function(install_part part)
  cmake_parse_arguments(PARSE_ARGV 1 the "" "" "TARGETS;HEADERS")
  foreach(name IN LISTS the_TARGETS)
    if(TARGET sluice_${name})
      set(is_built TRUE)
      set_target_properties(sluice_${name} PROPERTIES EXPORT_NAME ${name})
      install(TARGETS sluice_${name} EXPORT part-${part} COMPONENT library INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
    endif()
  endforeach()
  if(is_built)
    install(EXPORT part-${part} NAMESPACE sluice:: DESTINATION "${package_folder}" COMPONENT library)
    foreach(folder IN LISTS the_HEADERS)
      install(DIRECTORY "${folder}/include/sluice" TYPE INCLUDE COMPONENT library)
    endforeach()
  endif()
endfunction()

set(layers definitions engine persistence runtime)
foreach(layer IN LISTS layers)
  list(APPEND core ${layer} ${layer}_api ${layer}_internal)
endforeach()
install_part(core TARGETS ${core} HEADERS ${layers})
set_target_properties(sluice_runtime PROPERTIES EXPORT_NAME sluice)
install_part(postgresql TARGETS postgresql)
install_part(http TARGETS http HEADERS runtime/http)
install_part(network_triggers TARGETS network_triggers HEADERS runtime/triggers/network)
install_part(rest TARGETS rest rest_api console HEADERS rest)

write_basic_package_version_file(sluiceConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/sluiceConfig.cmake cmake/libraries.cmake "${PROJECT_BINARY_DIR}/sluiceConfigVersion.cmake"
  DESTINATION "${package_folder}" COMPONENT library)
install(FILES LICENSE NOTICE.md DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/libsluice-dev" COMPONENT library)

if(NOT SLUICE_BUILD_TOOLS)
  return()
endif()

# Installs what the program prints when `command`, a line of shell, follows its name.
function(install_printed file command)
  set(output "${PROJECT_BINARY_DIR}/printed/${file}")
  cmake_path(GET output PARENT_PATH output_folder)
  cmake_path(GET file PARENT_PATH destination)
  file(MAKE_DIRECTORY "${output_folder}")
  add_custom_command(OUTPUT "${output}" DEPENDS sluice_command VERBATIM
    COMMAND bash -o pipefail -c "\"$0\" ${command} > \"$1\"" $<TARGET_FILE:sluice_command> "${output}")
  target_sources(sluice_printed PRIVATE "${output}")
  install(FILES "${output}" DESTINATION "${CMAKE_INSTALL_DATADIR}/${destination}" COMPONENT program)
endfunction()

add_custom_target(sluice_printed ALL)
install_printed(man/man1/sluice.1.gz "__manual | gzip -9n")
install_printed(bash-completion/completions/sluice "completion bash")
install_printed(zsh/vendor-completions/_sluice "completion zsh")
install_printed(fish/vendor_completions.d/sluice.fish "completion fish")

# The compiler's C++ library is newer than that of the systems that the program runs on, so it goes along.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libstdc++.so.6
  OUTPUT_VARIABLE cxx_library OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REAL_PATH "${cxx_library}" cxx_library)
install(FILES "${cxx_library}" DESTINATION lib/sluice RENAME libstdc++.so.6 COMPONENT program)
set_target_properties(sluice_command PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/sluice")
install(TARGETS sluice_command COMPONENT program)
# systemd looks in lib/ whatever the architecture.
install(FILES packaging/sluice.service DESTINATION lib/systemd/system COMPONENT program)
install(FILES packaging/sysusers.conf DESTINATION lib/sysusers.d RENAME sluice.conf COMPONENT program)
install(FILES README.md CHANGELOG.md LICENSE NOTICE.md TYPE DOC COMPONENT program)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS COMPONENT program
  PATTERN CMakeLists.txt EXCLUDE PATTERN .gitignore EXCLUDE PATTERN __pycache__ EXCLUDE
  REGEX "\\.db(-.*)?$|/intake/(inbox/.+|archive)$" EXCLUDE)

include(cmake/debian.cmake)
