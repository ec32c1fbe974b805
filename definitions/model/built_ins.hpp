// The settings of HTTP and mail tasks. They are read at deployment if the model spells them out, and again for each
// call. Each function throws InvalidArgument with what the text must be.
#pragma once

#include <sluice/time.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sluice::definitions::built_ins {

inline constexpr std::string_view http_handler = "sluice:http";
inline constexpr std::string_view mail_handler = "sluice:mail";
inline constexpr Duration longest_request = std::chrono::hours(1);

/// Empty is false.
bool read_flag(std::string_view text);
/// In upper case.
std::string read_method(std::string_view text);
/// Milliseconds. Empty is zero, which leaves the default.
Duration read_timeout(std::string_view text);

/// Such as "404, 5XX".
class StatusCodes {
 public:
  explicit StatusCodes(std::string_view list);

  bool has(long status) const { return has_any(status, status); }
  bool has_any(long first, long last) const;

 private:
  std::vector<std::pair<long, long>> ranges_;
};

}  // namespace sluice::definitions::built_ins
