#include "persistence/account_store.hpp"

#include <sluice/session.hpp>

#include "persistence/one_statement.hpp"

namespace sluice::persistence {
namespace {

using namespace std::string_literals;

enum RoleBit : std::uint8_t { read_bit = 1, call_bit = 2, admin_bit = 4 };

int bits_of(Roles roles) {
  return (roles.read ? read_bit : 0) | (roles.call ? call_bit : 0) | (roles.admin ? admin_bit : 0);
}

Roles roles_of(int bits) { return {(bits & read_bit) != 0, (bits & call_bit) != 0, (bits & admin_bit) != 0}; }

constexpr const char* select_accounts = "SELECT name, roles, password, created FROM account ";

AccountStore::Entry read_account(Row& row) { return {row.text(), roles_of(row.small()), row.text(), row.time()}; }

constexpr const char* select_tokens = "SELECT id, account, label, created, expires FROM access_token ";

AccessToken read_access_token(Row& row) {
  return {std::to_string(row.integer()), row.text(), row.text(), row.time(), row.maybe_time()};
}

}  // namespace

bool AccountStore::change(std::string_view sql, Connection::Params params) {
  bool changed = false;
  database_.write([&](Connection& connection) { changed = connection.execute(sql, params) > 0; });
  return changed;
}

bool AccountStore::insert(const Entry& entry) {
  return change("INSERT INTO account VALUES (?1, ?2, ?3, ?4) ON CONFLICT (name) DO NOTHING",
                {entry.name, bits_of(entry.roles), null_if_empty(entry.password_hash), entry.created});
}

bool AccountStore::set_roles(const std::string& name, Roles roles) {
  return change("UPDATE account SET roles = ?2 WHERE name = ?1", {name, bits_of(roles)});
}

bool AccountStore::set_password_hash(const std::string& name, const std::string& hash) {
  bool changed = false;
  database_.write([&](Connection& connection) {
    changed = connection.execute("UPDATE account SET password = ?2 WHERE name = ?1", {name, null_if_empty(hash)}) > 0;
    if (!changed) return;
    connection.execute("DELETE FROM access_token WHERE account = ?1 AND label = ?2",
                       {name, std::string(session_label)});
  });
  return changed;
}

bool AccountStore::remove(const std::string& name) {
  bool removed = false;
  database_.write([&](Connection& connection) {
    removed = connection.execute("DELETE FROM account WHERE name = ?1", {name}) > 0;
    if (removed) connection.execute("DELETE FROM access_token WHERE account = ?1", {name});
  });
  return removed;
}

std::optional<AccountStore::Entry> AccountStore::find(const std::string& name) {
  return read_row(database_, select_accounts + "WHERE name = ?1"s, {name}, read_account);
}

std::vector<AccountStore::Entry> AccountStore::all() {
  return read_rows(database_, select_accounts + "ORDER BY name"s, {}, read_account);
}

bool AccountStore::insert_token(std::int64_t key, const AccessToken& token, const std::string& digest) {
  bool has_account = false;
  database_.write([&](Connection& connection) {
    // An update, so that the row stays locked against a deletion that would miss this token.
    has_account = token.account == admin_account ||
                  connection.execute("UPDATE account SET roles = roles WHERE name = ?1", {token.account}) > 0;
    if (!has_account) return;
    connection.execute("INSERT INTO access_token VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
                       {key, token.account, token.label, Blob{digest}, token.created, token.expires});
  });
  return has_account;
}

bool AccountStore::remove_token(std::int64_t key) { return change("DELETE FROM access_token WHERE id = ?1", {key}); }

std::optional<AccessToken> AccountStore::find_token(const std::string& digest) {
  return read_row(database_, select_tokens + "WHERE digest = ?1"s, {Blob{digest}}, read_access_token);
}

std::vector<AccessToken> AccountStore::all_tokens() {
  return read_rows(database_, select_tokens + "ORDER BY id"s, {}, read_access_token);
}

}  // namespace sluice::persistence
