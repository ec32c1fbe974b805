#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <sluice/accounts.hpp>
#include <sluice/options.hpp>
#include <stop_token>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "rest/api/credentials.hpp"
#include "rest/api/turns.hpp"
#include "rest/http/message.hpp"

namespace sluice::rest {

/// Finds the account behind a request, and slows those who guess.
///
/// Delaying only the refusal would slow nobody, since a guesser need not wait for it. So a password is checked only in
/// its turn among those from the same client for the same account, and a failure holds up that line. A valid token,
/// and a password that has worked from the same client before, never wait.
class Authenticator {
 public:
  /// Throws InvalidArgument for an empty password. `stop` cuts every wait short.
  Authenticator(Accounts& accounts, const std::optional<std::string>& admin_password, Log log, std::stop_token stop);

  /// `client` names where the request comes from. Throws a Refusal: 401, or 429 if too many are in line.
  Account account_of(http::Request& request, const std::string& client);

  std::int64_t failures() const { return failures_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Attempt {
    http::Request& request;
    const std::string& client;
    Credentials credentials;
    std::string fingerprint = credentials.fingerprint();
  };
  /// Credentials that were right when the database was last asked.
  struct Proof {
    Account account;
    Clock::time_point checked;
    std::unordered_set<std::string> clients;
  };
  enum class From : std::uint8_t { same_client, any_client };

  std::optional<Account> recall(const Attempt& attempt, From from);
  std::optional<Account> remember(const Attempt& attempt, std::optional<Account> account);
  std::optional<Account> check_in_turn(const Attempt& attempt);
  std::optional<Account> check_password(const Attempt& attempt, const Account& claimed);
  void check_still_wanted(const Attempt& attempt, const Turns::Turn& turn) const;

  Accounts& accounts_;
  /// Empty if `admin` has its stored password.
  std::string admin_fingerprint_;
  Log log_;
  std::stop_token stop_;
  std::atomic<std::int64_t> failures_ = 0;

  std::mutex mutex_;
  std::unordered_map<std::string, Proof> proofs_;

  /// Copies of one attempt, as from a pool of connections, so that together they take one place in the next line.
  Turns copies_{1024};
  Turns guesses_{64};
  Turns hashing_{64};
};

}  // namespace sluice::rest
