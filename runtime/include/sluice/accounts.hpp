#pragma once

#include <optional>
#include <sluice/account.hpp>
#include <string>
#include <vector>

namespace sluice {

namespace runtime {
class Core;
}

struct IssuedToken {
  AccessToken token;
  /// What its holder sends. It cannot be had again.
  std::string secret;
};

/// Who may use a server on this database. The engine itself asks for no account.
///
/// A change throws NotFound for an account that does not exist, and Conflict for the first account, which can only be
/// given tokens, and a new password once it has a stored one.
class Accounts {
 public:
  explicit Accounts(runtime::Core& core) : core_(core) {}

  /// A name has 1 to 100 ASCII letters, digits and `._@-`, and a password 8 to 1,024 bytes. An account needs a role.
  /// Without a password it can use only tokens.
  Account create(const std::string& name, Roles roles, const std::optional<std::string>& password = {});
  void set_roles(const std::string& name, Roles roles);
  void set_password(const std::string& name, const std::optional<std::string>& password);
  /// Stores a password for the first account unless it has one, for servers that are given none. Of several offers
  /// at once, one stands.
  void offer_first_password(const std::string& password);
  /// Revokes its tokens too.
  void remove(const std::string& name);

  std::optional<Account> find(const std::string& name);
  /// The first account, then the others by name.
  std::vector<Account> list();

  /// A token has the roles that its account has when it is used.
  IssuedToken issue_token(const std::string& account, const std::string& label = {},
                          std::optional<Duration> lifetime = {});
  void revoke_token(const Id& token_id);
  /// Oldest first, the expired included.
  std::vector<AccessToken> tokens();

  /// The account, if this is its stored password. Argon2id takes tens of milliseconds and 64 MB, so remember a success
  /// for as long as `password_stamp` stays the same.
  std::optional<Account> check_password(const std::string& name, const std::string& password);
  /// The account of a token that has neither expired nor been revoked.
  std::optional<Account> check_token(const std::string& secret);

  /// 128 random bits, in hexadecimal.
  static std::string random_password();
  /// True if its length is one that an account's password may have.
  static bool is_fit(const std::string& password);

 private:
  runtime::Core& core_;
};

}  // namespace sluice
