# find_package(sluice) gives sluice::sluice. Each of the COMPONENTS postgresql, http, network_triggers and rest gives
# the target of its name, and only then are its libraries looked for.
include("${CMAKE_CURRENT_LIST_DIR}/libraries.cmake")

set(sluice_parts core ${sluice_FIND_COMPONENTS})
if("network_triggers" IN_LIST sluice_parts)
  list(INSERT sluice_parts 1 http)
endif()

foreach(sluice_part IN LISTS sluice_parts)
  if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/part-${sluice_part}.cmake")
    cmake_language(CALL sluice_find_for_${sluice_part})
    include("${CMAKE_CURRENT_LIST_DIR}/part-${sluice_part}.cmake")
    set(sluice_${sluice_part}_FOUND TRUE)
  elseif(sluice_FIND_REQUIRED_${sluice_part})
    set(sluice_FOUND FALSE)
    set(sluice_NOT_FOUND_MESSAGE "This Sluice has no component named ${sluice_part}")
  endif()
endforeach()
