#pragma once

#include <string>
#include <string_view>

namespace sluice::definitions::xml {

/// A file that is not well-formed XML, or is past a limit.
struct SyntaxError {
  int line;
  std::string message;
};

/// A file's text in UTF-8, read in the encoding that its byte-order mark or declaration names, or else in `assumed`.
/// Throws SyntaxError.
std::string to_utf8(std::string_view bytes, const std::string& assumed = "UTF-8");

}  // namespace sluice::definitions::xml
