#pragma once

#include <fmt/core.h>

#include <cstdlib>
#include <string>
#include <vector>

namespace sluice::test {

/// The environment of a program whose wall clock is set by these variables of libfaketime.
inline std::vector<std::string> with_faketime(std::vector<std::string> variables) {
  variables.insert(variables.end(), {"LD_PRELOAD=" SLUICE_FAKETIME_LIBRARY, "FAKETIME_DONT_FAKE_MONOTONIC=1"});
  // Otherwise a sanitizer's allocator reads the clock, and faketime allocates when it is first asked.
  for (const char* name : {"ASAN_OPTIONS", "TSAN_OPTIONS"}) {
    const char* given = std::getenv(name);
    variables.push_back(fmt::format("{}={}:allocator_release_to_os_interval_ms=-1", name, given ? given : ""));
  }
  return variables;
}

}  // namespace sluice::test
