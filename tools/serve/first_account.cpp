#include "first_account.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <sluice/databases.hpp>
#include <sluice/server.hpp>

namespace sluice::tools {
namespace {

constexpr const char* password_variable = "SLUICE_ADMIN_PASSWORD";

/// "postgresql://ada:secret@db.example:5432/orders" gives "postgresql-db.example-5432-orders-password".
std::string password_file_of(const std::string& url) {
  std::string place = without_password(url);
  place.erase(0, place.find("://") + 3);
  place.erase(0, place.find('@') + 1);
  std::ranges::replace_if(place, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '_'; }, '-');
  return fmt::format("postgresql-{:.200}-password", place);
}

FirstAccount shared_first_account(const std::string& url, Accounts& accounts) {
  const std::string admin(admin_account);
  const std::string file = password_file_of(url);
  const bool had_file = std::filesystem::exists(file);
  const bool is_stored = accounts.find(admin).value().created.has_value();
  if (had_file || !is_stored) {
    // The file comes first, so that a crash cannot leave a password that nobody knows.
    const std::string password = rest::stored_password(file);
    if (!is_stored) accounts.offer_first_password(password);
    if (accounts.check_password(admin, password)) return {.whereabouts = "in " + file};
    if (!had_file) std::filesystem::remove(file);
  }
  return {.whereabouts = "that all nodes share; `sluice account set-password admin` replaces it"};
}

}  // namespace

std::optional<FirstAccount> given_first_account(const std::string& database) {
  const char* password = std::getenv(password_variable);  // NOLINT(concurrency-mt-unsafe): no thread has started
  if (password == nullptr) {
    if (database != ":memory:") return std::nullopt;
    throw InvalidArgument(fmt::format("a database in memory has no password file; set {}", password_variable));
  }
  if (*password == '\0') {
    throw InvalidArgument(
        fmt::format("{} is empty; give it a password, or unset it to have one generated", password_variable));
  }
  return FirstAccount{password, fmt::format("in {}", password_variable)};
}

FirstAccount settle_first_account(const std::optional<FirstAccount>& given, const std::string& database,
                                  Accounts& accounts) {
  if (given) {
    // Otherwise a node that lacks the variable would make up a second password.
    const bool is_first = is_postgresql_url(database) && !accounts.find(std::string(admin_account)).value().created;
    const std::string password = given->password.value_or("");
    if (is_first) accounts.offer_first_password(Accounts::is_fit(password) ? password : Accounts::random_password());
    return *given;
  }
  if (is_postgresql_url(database)) return shared_first_account(database, accounts);
  const std::string file = database + "-password";
  return {rest::stored_password(file), "in " + file};
}

}  // namespace sluice::tools
