cmake_minimum_required(VERSION 3.25)
project(sluice VERSION 0.1.0 LANGUAGES CXX)

option(SLUICE_BUILD_TOOLS "Build the REST server, the sluice command and the examples" ${PROJECT_IS_TOP_LEVEL})
option(SLUICE_BUILD_TESTS "Build the tests" OFF)
option(SLUICE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags of a release build" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/targets.cmake)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)

add_subdirectory(definitions)
add_subdirectory(engine)
add_subdirectory(persistence)
add_subdirectory(runtime)

if(SLUICE_BUILD_TOOLS)
  add_subdirectory(rest)
  add_subdirectory(tools)
  add_subdirectory(examples)
endif()

if(SLUICE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
