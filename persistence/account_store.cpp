#include "persistence/account_store.hpp"

#include <sluice/session.hpp>

namespace sluice::persistence {
namespace {

enum RoleBit : std::uint8_t { read_bit = 1, call_bit = 2, admin_bit = 4 };

int bits_of(Roles roles) {
  return (roles.read ? read_bit : 0) | (roles.call ? call_bit : 0) | (roles.admin ? admin_bit : 0);
}

Roles roles_of(int bits) { return {(bits & read_bit) != 0, (bits & call_bit) != 0, (bits & admin_bit) != 0}; }

template <class Record>
std::optional<Record> first_of(std::vector<Record> records) {
  return records.empty() ? std::nullopt : std::optional(std::move(records.front()));
}

}  // namespace

bool AccountStore::change(std::string_view sql, Connection::Params params) {
  bool changed = false;
  database_.write([&](Connection& connection) { changed = connection.execute(sql, params) > 0; });
  return changed;
}

std::vector<AccountStore::Entry> AccountStore::entries(const char* rest_of_sql, Connection::Params params) {
  const std::string sql = std::string("SELECT name, roles, password, created FROM account ") + rest_of_sql;
  std::vector<Entry> found;
  database_.read([&](Connection& connection) {
    connection.query(sql, params,
                     [&](Row& row) { found.push_back({row.text(), roles_of(row.small()), row.text(), row.time()}); });
  });
  return found;
}

std::vector<AccessToken> AccountStore::tokens(const char* rest_of_sql, Connection::Params params) {
  const std::string sql = std::string("SELECT id, account, label, created, expires FROM access_token ") + rest_of_sql;
  std::vector<AccessToken> found;
  database_.read([&](Connection& connection) {
    connection.query(sql, params, [&](Row& row) {
      found.push_back({std::to_string(row.integer()), row.text(), row.text(), row.time(), row.maybe_time()});
    });
  });
  return found;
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
  return first_of(entries("WHERE name = ?1", {name}));
}

std::vector<AccountStore::Entry> AccountStore::all() { return entries("ORDER BY name", {}); }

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
  return first_of(tokens("WHERE digest = ?1", {Blob{digest}}));
}

std::vector<AccessToken> AccountStore::all_tokens() { return tokens("ORDER BY id", {}); }

}  // namespace sluice::persistence
