// The rows of accounts and their tokens. It is given hashes, and never sees a secret.
#pragma once

#include <optional>
#include <sluice/account.hpp>
#include <string>
#include <vector>

#include "persistence/database/database.hpp"

namespace sluice::persistence {

/// Each change returns false, and does nothing, if its row is missing or, for `insert`, is there already.
class AccountStore {
 public:
  explicit AccountStore(Database& database) : database_(database) {}

  struct Entry {
    std::string name;
    Roles roles;
    /// Empty for none.
    std::string password_hash;
    Time created;
  };
  bool insert(const Entry& entry);
  bool set_roles(const std::string& name, Roles roles);
  /// Ends its sessions.
  bool set_password_hash(const std::string& name, const std::string& hash);
  /// With its tokens.
  bool remove(const std::string& name);
  std::optional<Entry> find(const std::string& name);
  std::vector<Entry> all();

  /// `key` is its id as a number. False if there is no such account.
  bool insert_token(std::int64_t key, const AccessToken& token, const std::string& digest);
  bool remove_token(std::int64_t key);
  std::optional<AccessToken> find_token(const std::string& digest);
  std::vector<AccessToken> all_tokens();

 private:
  bool change(std::string_view sql, Connection::Params params);

  Database& database_;
};

}  // namespace sluice::persistence
