# A project of its own that embeds Sluice: from SLUICE_GIT_URL if that is set, and otherwise as it is installed.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

if(SLUICE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(sluice GIT_REPOSITORY "${SLUICE_GIT_URL}" GIT_TAG "${SLUICE_GIT_TAG}")
  FetchContent_MakeAvailable(sluice)
else()
  find_package(sluice 0.1 REQUIRED COMPONENTS ${PARTS})
endif()

add_executable(app "${PROGRAM}")
list(TRANSFORM PARTS PREPEND sluice::)
target_link_libraries(app PRIVATE sluice::sluice ${PARTS})
