// The fuzz targets. Each takes any bytes, and throws if a parser lets an undocumented error out or breaks a promise.
// None starts a trigger, opens a connection or touches a path that its input names.
#pragma once

#include <array>
#include <string_view>

namespace sluice::fuzz {

void fuzz_model(std::string_view input);
void fuzz_expression(std::string_view input);
void fuzz_time(std::string_view input);
void fuzz_trigger(std::string_view input);
void fuzz_wire(std::string_view input);
void fuzz_state(std::string_view input);
void fuzz_http(std::string_view input);
void fuzz_remote(std::string_view input);

struct Target {
  /// Also names its folder in inputs/ and its file in dictionaries/.
  std::string_view name;
  void (*run)(std::string_view input);
};

inline constexpr auto targets = std::to_array<Target>({{"model", fuzz_model},
                                                       {"expression", fuzz_expression},
                                                       {"time", fuzz_time},
                                                       {"trigger", fuzz_trigger},
                                                       {"wire", fuzz_wire},
                                                       {"state", fuzz_state},
                                                       {"http", fuzz_http},
                                                       {"remote", fuzz_remote}});

}  // namespace sluice::fuzz
