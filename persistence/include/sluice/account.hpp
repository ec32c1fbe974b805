#pragma once

#include <optional>
#include <sluice/records.hpp>
#include <string>
#include <string_view>

namespace sluice {

/// The first account. It always exists and has every role. Its password is given to the server and is not stored.
inline constexpr std::string_view admin_account = "admin";

struct Roles {
  bool read = false;
  /// Start, trigger, message and work. It does not include `read`.
  bool call = false;
  /// Includes the others.
  bool admin = false;

  bool operator==(const Roles&) const = default;
};

struct Account {
  std::string name;
  Roles roles;
  /// Differs each time a password is set, and tells nothing about it. Empty if none is stored.
  std::string password_stamp;
  /// The first account has none.
  std::optional<Time> created;
};

/// What is known of a token. Its secret is not kept.
struct AccessToken {
  Id id;
  std::string account;
  std::string label;
  Time created;
  std::optional<Time> expires;
};

}  // namespace sluice
