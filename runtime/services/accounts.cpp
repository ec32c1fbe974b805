#include <fmt/format.h>
#include <sodium.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <sluice/accounts.hpp>
#include <sluice/detail/characters.hpp>

#include "persistence/account_store.hpp"
#include "runtime/requests/crypto.hpp"
#include "runtime/services/common.hpp"

namespace sluice {
namespace {

using persistence::AccountStore;
namespace crypto = runtime::crypto;

constexpr std::size_t longest_name = 100;
constexpr std::size_t shortest_password = 8;
constexpr std::size_t longest_password = 1024;
/// Lets a scanner for leaked secrets recognise a token.
constexpr std::string_view token_prefix = "sluice_";

bool is_name(std::string_view name) {
  const auto is_allowed = [](char c) { return detail::is_alphanumeric(c) || std::string_view("._@-").contains(c); };
  return !name.empty() && name.size() <= longest_name && std::ranges::all_of(name, is_allowed);
}

Roles checked(Roles roles) {
  if (roles == Roles()) throw InvalidArgument("an account needs at least one of the roles read, call and admin");
  return roles;
}

std::string hash_of(const std::optional<std::string>& password) {
  if (!password) return {};
  if (!Accounts::is_fit(*password)) {
    throw InvalidArgument(fmt::format("a password must have {} to {} bytes", shortest_password, longest_password));
  }
  crypto::initialise();
  std::array<char, crypto_pwhash_argon2id_STRBYTES> hash{};
  if (crypto_pwhash_argon2id_str(hash.data(), password->data(), password->size(),
                                 crypto_pwhash_argon2id_OPSLIMIT_INTERACTIVE,
                                 crypto_pwhash_argon2id_MEMLIMIT_INTERACTIVE) != 0) {
    throw Error("there is not enough memory to hash a password");
  }
  return hash.data();
}

Account account_of(const AccountStore::Entry& entry) {
  const std::string stamp = entry.password_hash.empty() ? "" : crypto::hex(crypto::digest(entry.password_hash));
  return {entry.name, entry.roles, stamp, entry.created};
}

Account first_account() { return {.name = std::string(admin_account), .roles = {.admin = true}}; }

/// `found` is what a change to the account's row returned.
void require(bool found, const std::string& name) {
  if (found) return;
  if (name == admin_account) {
    throw Conflict(
        fmt::format("the account '{}' is built in: it keeps every role, and the server is given its password", name));
  }
  throw NotFound(fmt::format("there is no account '{}'", printable(name, longest_name)));
}

}  // namespace

Account Accounts::create(const std::string& name, Roles roles, const std::optional<std::string>& password) {
  if (!is_name(name)) {
    throw InvalidArgument(
        fmt::format("an account's name must be 1 to {} ASCII letters, digits and . _ @ -", longest_name));
  }
  const AccountStore::Entry entry{name, checked(roles), hash_of(password), core_.now()};
  if (name == admin_account || !AccountStore(core_.database).insert(entry)) {
    throw Conflict(fmt::format("there is an account '{}' already", name));
  }
  return account_of(entry);
}

void Accounts::set_roles(const std::string& name, Roles roles) {
  require(name != admin_account && AccountStore(core_.database).set_roles(name, checked(roles)), name);
}

void Accounts::set_password(const std::string& name, const std::optional<std::string>& password) {
  require(AccountStore(core_.database).set_password_hash(name, hash_of(password)), name);
}

void Accounts::offer_first_password(const std::string& password) {
  const Account first = first_account();
  AccountStore(core_.database).insert({first.name, first.roles, hash_of(password), core_.now()});
}

void Accounts::remove(const std::string& name) {
  require(name != admin_account && AccountStore(core_.database).remove(name), name);
}

std::optional<Account> Accounts::find(const std::string& name) {
  const auto entry = is_name(name) ? AccountStore(core_.database).find(name) : std::nullopt;
  if (entry) return account_of(*entry);
  return name == admin_account ? std::optional(first_account()) : std::nullopt;
}

std::vector<Account> Accounts::list() {
  std::vector accounts{first_account()};
  for (const AccountStore::Entry& entry : AccountStore(core_.database).all()) {
    (entry.name == admin_account ? accounts.front() : accounts.emplace_back()) = account_of(entry);
  }
  return accounts;
}

IssuedToken Accounts::issue_token(const std::string& account, const std::string& label,
                                  std::optional<Duration> lifetime) {
  if (lifetime && (*lifetime <= Duration::zero() || *lifetime > std::chrono::years(100))) {
    throw InvalidArgument("a token's lifetime must be above zero and at most 100 years");
  }
  const std::int64_t key = core_.keys.next();
  IssuedToken issued{{std::to_string(key), account, runtime::checked("a token's label", label), core_.now()},
                     std::string(token_prefix) + crypto::hex(crypto::random_bytes(32))};
  if (lifetime) issued.token.expires = issued.token.created + *lifetime;
  require(AccountStore(core_.database).insert_token(key, issued.token, crypto::digest(issued.secret)), account);
  return issued;
}

void Accounts::revoke_token(const Id& token_id) {
  std::int64_t key = 0;
  std::from_chars(token_id.data(), token_id.data() + token_id.size(), key);
  // Not quoted, since it may be the secret.
  if (std::to_string(key) != token_id) throw NotFound("a token is named by its id, which is a number");
  if (!AccountStore(core_.database).remove_token(key)) throw NotFound("there is no token with the id " + token_id);
}

std::vector<AccessToken> Accounts::tokens() { return AccountStore(core_.database).all_tokens(); }

std::optional<Account> Accounts::check_password(const std::string& name, const std::string& password) {
  const auto entry = is_name(name) ? AccountStore(core_.database).find(name) : std::nullopt;
  if (!entry || entry->password_hash.empty()) return std::nullopt;
  crypto::initialise();
  if (crypto_pwhash_argon2id_str_verify(entry->password_hash.c_str(), password.data(), password.size()) != 0) {
    return std::nullopt;
  }
  return account_of(*entry);
}

std::optional<Account> Accounts::check_token(const std::string& secret) {
  const auto token = AccountStore(core_.database).find_token(crypto::digest(secret));
  if (!token || (token->expires && *token->expires <= core_.now())) return std::nullopt;
  return find(token->account);
}

bool Accounts::is_fit(const std::string& password) {
  return password.size() >= shortest_password && password.size() <= longest_password;
}

std::string Accounts::random_password() { return crypto::hex(crypto::random_bytes(16)); }

}  // namespace sluice
