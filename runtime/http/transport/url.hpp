#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace sluice::runtime::http {

/// A URL as libcurl reads it.
struct Url {
  /// Throws InvalidArgument, which does not quote the text, unless it is valid and has one of these schemes.
  static Url parse(const std::string& text, std::initializer_list<std::string_view> schemes);

  /// Without the user and password.
  std::string text;
  std::string scheme;
  std::string host;
  /// "SCHEME://HOST:PORT"
  std::string origin;
  /// These two are decoded.
  std::string user;
  std::string password;
  std::string query;
};

/// For messages: without credentials, query and fragment. It need not be valid, so it may have masks in it.
std::string public_part(std::string url);

}  // namespace sluice::runtime::http
