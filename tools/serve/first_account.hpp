// Where the password of `admin` comes from.
#pragma once

#include <optional>
#include <sluice/accounts.hpp>
#include <string>

namespace sluice::tools {

struct FirstAccount {
  /// Absent if the database has its hash.
  std::optional<std::string> password;
  /// Completes "Log in as admin with the password".
  std::string whereabouts;
};

/// What the environment says, if anything. Call it before any thread is started.
std::optional<FirstAccount> given_first_account(const std::string& database);

/// The given password, or else the generated one. That of a SQLite file lies beside it. Nodes on PostgreSQL share no
/// folder, so the first of them keeps it in its working directory, and the database keeps the hash for all.
FirstAccount settle_first_account(const std::optional<FirstAccount>& given, const std::string& database,
                                  Accounts& accounts);

}  // namespace sluice::tools
