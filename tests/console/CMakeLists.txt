if(SLUICE_BUILD_TOOLS AND SLUICE_WITH_CONSOLE)
  sluice_node_suite(console format serving access repairs troubles views large demo)
endif()
