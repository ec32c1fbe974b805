if(SLUICE_BUILD_TOOLS)
  sluice_suite(ftp sluice::network_triggers)
endif()
