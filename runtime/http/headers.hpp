// The header lines of HTTP requests and of mail.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/secrets/filler.hpp"

namespace sluice::runtime::http {

struct Header {
  std::string name;
  std::string value;
  /// It is for the first origin alone.
  bool is_secure = false;
};
using Headers = std::vector<Header>;

/// Null if there is none of this name in any case.
const Header* find_header(const Headers& headers, std::string_view name);

// These throw InvalidArgument, which quotes no value.

/// `what` names the text in the message.
void require_one_line(std::string_view text, std::string_view what);
void check(const Header& header);
/// One "Name: value" for each line that the model wrote. A header with a secret in it is secure.
Headers read_headers(const Parts& parts, Filler& filler);

}  // namespace sluice::runtime::http
