# SLUICE_SANITIZE=address builds everything with ASan, UBSan and libFuzzer's counters, and =thread with TSan.
# Both need clang, and a build type with no flags of its own.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "SLUICE_SANITIZE needs clang, and the compiler is ${CMAKE_CXX_COMPILER_ID}")
endif()

if(SLUICE_SANITIZE STREQUAL "address")
  set(sanitizers address,undefined)
  add_compile_options(-O1 -fsanitize=fuzzer-no-link)
elseif(SLUICE_SANITIZE STREQUAL "thread")
  set(sanitizers thread)
else()
  message(FATAL_ERROR "SLUICE_SANITIZE is address or thread, not ${SLUICE_SANITIZE}")
endif()
add_compile_options(-fsanitize=${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=${sanitizers})

set(SLUICE_INSTALL OFF)
