#include "rest/api/authentication.hpp"

#include <fmt/core.h>

#include <sluice/detail/sleep.hpp>

namespace sluice::rest {
namespace {

using namespace std::chrono_literals;

/// How long a proof stands before the database is asked again, which is how long a change takes to arrive.
constexpr auto proof_lifetime = 500ms;
constexpr std::size_t most_proofs = 10'000;
constexpr std::size_t most_clients_of_a_proof = 1000;
/// How long a failure holds up its line.
constexpr auto guess_interval = 100ms;
/// The least time that a refusal takes, which also hides whether a hash was computed for it.
constexpr auto refusal_time = 500ms;

void pause_for(const std::stop_token& stop, std::chrono::nanoseconds time) {
  detail::sleep_unless_stopped(stop, std::chrono::ceil<Duration>(time));
}

}  // namespace

Authenticator::Authenticator(Accounts& accounts, const std::optional<std::string>& admin_password, Log log,
                             std::stop_token stop)
    : accounts_(accounts), log_(std::move(log)), stop_(std::move(stop)) {
  if (!admin_password) return;
  if (admin_password->empty()) throw InvalidArgument("the admin password must not be empty");
  admin_fingerprint_ = Credentials{.user = std::string(admin_account), .secret = *admin_password}.fingerprint();
}

Account Authenticator::account_of(http::Request& request, const std::string& client) {
  const Attempt attempt{request, client, Credentials::of(request)};
  const bool is_token = attempt.credentials.is_token;
  auto account = recall(attempt, is_token ? From::any_client : From::same_client);
  if (!account && is_token) account = remember(attempt, accounts_.check_token(attempt.credentials.secret));
  if (account) return std::move(*account);

  const auto start = Clock::now();
  account = check_in_turn(attempt);
  if (account) return std::move(*account);
  pause_for(stop_, start + refusal_time - Clock::now());
  throw http::Refusal(
      401, is_token ? "the token is wrong, has expired or was revoked" : "the user name or the password is wrong");
}

std::optional<Account> Authenticator::recall(const Attempt& attempt, From from) {
  std::string stamp;
  {
    const std::lock_guard lock(mutex_);
    const auto found = proofs_.find(attempt.fingerprint);
    if (found == proofs_.end()) return std::nullopt;
    const Proof& proof = found->second;
    const bool is_known_client = attempt.credentials.is_token || proof.clients.contains(attempt.client);
    if (!is_known_client && from == From::same_client) return std::nullopt;
    if (is_known_client && Clock::now() < proof.checked + proof_lifetime) return proof.account;
    stamp = proof.account.password_stamp;
  }
  const Credentials& given = attempt.credentials;
  if (given.is_token) return remember(attempt, accounts_.check_token(given.secret));
  auto account = accounts_.find(given.user);
  if (account && account->password_stamp != stamp) account.reset();
  return remember(attempt, std::move(account));
}

/// Without an account, it forgets the credentials.
std::optional<Account> Authenticator::remember(const Attempt& attempt, std::optional<Account> account) {
  const std::lock_guard lock(mutex_);
  if (!account) {
    proofs_.erase(attempt.fingerprint);
    return account;
  }
  if (proofs_.size() >= most_proofs && !proofs_.contains(attempt.fingerprint)) proofs_.erase(proofs_.begin());
  Proof& proof = proofs_[attempt.fingerprint];
  proof.account = *account;
  proof.checked = Clock::now();
  if (proof.clients.size() >= most_clients_of_a_proof) proof.clients.erase(proof.clients.begin());
  if (!attempt.credentials.is_token) proof.clients.insert(attempt.client);
  return account;
}

std::optional<Account> Authenticator::check_in_turn(const Attempt& attempt) {
  const Turns::Turn among_copies(copies_, attempt.fingerprint + attempt.client);
  if (auto account = recall(attempt, From::same_client)) return account;
  check_still_wanted(attempt, among_copies);

  // Wrong tokens and names of no account share a line, so that making them up opens no new ones.
  const auto claimed = accounts_.find(attempt.credentials.user);
  const Turns::Turn among_guesses(guesses_, (claimed ? claimed->name : "") + ' ' + attempt.client);
  check_still_wanted(attempt, among_guesses);
  if (auto account = claimed ? check_password(attempt, *claimed) : std::nullopt) return account;

  ++failures_;
  // A name that is no account's may be a password in the wrong field.
  const std::string whose = claimed ? fmt::format(" as '{}'", claimed->name) : "";
  if (log_) log_({LogLevel::warning, fmt::format("a login{} from {} failed", whose, attempt.client)});
  pause_for(stop_, guess_interval);
  return std::nullopt;
}

std::optional<Account> Authenticator::check_password(const Attempt& attempt, const Account& claimed) {
  if (claimed.name == admin_account && !admin_fingerprint_.empty()) {
    return attempt.fingerprint == admin_fingerprint_ ? remember(attempt, claimed) : std::nullopt;
  }
  if (claimed.password_stamp.empty()) return std::nullopt;
  if (auto account = recall(attempt, From::any_client)) return account;

  const Turns::Turn turn(hashing_, "");
  check_still_wanted(attempt, turn);
  const auto start = Clock::now();
  auto account = remember(attempt, accounts_.check_password(claimed.name, attempt.credentials.secret));
  // Guesses get half of one core at most.
  if (!account) pause_for(stop_, Clock::now() - start);
  return account;
}

void Authenticator::check_still_wanted(const Attempt& attempt, const Turns::Turn& turn) const {
  if (!turn.has_waited()) return;
  if (stop_.stop_requested()) throw http::stopping();
  if (!attempt.request.is_connected()) throw http::Refusal(408, "the connection closed before the login was checked");
}

}  // namespace sluice::rest
