// What lets a request that comes again be told from a new one.
#pragma once

#include <optional>
#include <string>

#include "engine/state/key.hpp"
#include "persistence/database/database.hpp"

namespace sluice::persistence {

class Receipts {
 public:
  explicit Receipts(Database& database) : database_(database) {}

  struct Request {
    std::string key;
    /// Of its arguments.
    std::string digest;
    std::string answer;
  };
  std::optional<Request> request(const std::string& key, Time now);
  /// Also forgets a few that have expired, so the table needs no other care.
  static void keep_request(Connection& connection, const Request& request, Time now, Time expires);

  /// The digest of the callback that was accepted under this nonce.
  std::optional<std::string> callback(engine::Key root, std::int64_t nonce);
  static void keep_callback(Connection& connection, engine::Key root, std::int64_t nonce, const std::string& digest);

 private:
  Database& database_;
};

}  // namespace sluice::persistence
