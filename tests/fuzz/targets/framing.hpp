// A second, strict reading of HTTP/1.1 (RFC 9112), which stands for a proxy in front of the server.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::fuzz {

struct Head {
  std::string_view first_line;
  /// With their names in lower case.
  std::vector<std::pair<std::string, std::string_view>> fields;

  std::vector<std::string_view> all(std::string_view name) const;
};

/// Removes a head. Nothing if it is cut short, or readers could differ on what its lines are.
std::optional<Head> take_head(std::string_view& rest);

/// Removes the body that `head` announces. Nothing if it is cut short, or readers could differ on where it ends.
std::optional<std::string> take_body(const Head& head, std::string_view& rest);

}  // namespace sluice::fuzz
