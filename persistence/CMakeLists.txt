file(GLOB sources CONFIGURE_DEPENDS *.cpp check/*.cpp codec/*.cpp database/*.cpp queries/*.cpp sqlite/*.cpp)
sluice_layer(persistence ${sources})
target_link_libraries(sluice_persistence_api INTERFACE sluice_engine_api)
target_link_libraries(sluice_persistence PRIVATE sluice_engine_internal SQLiteCpp Threads::Threads)
target_link_libraries(sluice_persistence_internal INTERFACE sluice_engine_internal)

if(SLUICE_WITH_POSTGRESQL)
  add_subdirectory(postgresql)
endif()
