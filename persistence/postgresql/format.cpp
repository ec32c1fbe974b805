#include "persistence/postgresql/format.hpp"

#include <fmt/core.h>

#include <array>
#include <sluice/error.hpp>

#include "persistence/schema.hpp"

namespace sluice::persistence::postgresql {
namespace {

std::string in_dialect(std::string sql) {
  constexpr auto words = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"-- SQLite only:\n", "-- "},
      {"/* PostgreSQL only:", ""},
      {"\n*/", ""},
      {" STRICT, WITHOUT ROWID", ""},
      {" STRICT", ""},
      {" INTEGER", " bigint"},
      {" TEXT", R"( text COLLATE "C")"},
      {" BLOB", " bytea"},
  });
  for (const auto& [theirs, ours] : words) {
    for (std::size_t at = 0; (at = sql.find(theirs, at)) != std::string::npos;) sql.replace(at, theirs.size(), ours);
  }
  return sql;
}

/// The rows of these live briefly. They are vacuumed at full speed, and after a fixed number of dead rows, however many
/// live ones wait. Truncating one would lock it.
void tune_vacuum(Connection& connection) {
  for (const char* table :
       {"execution", "job", "subscription", "task", "candidate", "message", "request", "node", "tally", "flow"}) {
    connection.script(fmt::format("ALTER TABLE {} SET (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold"
                                  " = 5000, autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false)",
                                  table)
                          .c_str());
  }
}

void create(Connection& connection, const std::string& database) {
  if (!connection.integer("SELECT 1 WHERE current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII')")) {
    throw StorageError(fmt::format("{} must have the encoding UTF8", database));
  }
  if (connection.integer("SELECT 1 FROM pg_class WHERE relnamespace = to_regnamespace('sluice') LIMIT 1")) {
    throw StorageError(fmt::format("the schema 'sluice' of {} has tables that are not Sluice's", database));
  }
  // An administrator may have made it, for a role that cannot.
  if (connection.integer("SELECT 1 WHERE to_regnamespace('sluice') IS NULL")) {
    if (!connection.integer("SELECT 1 WHERE has_database_privilege(current_database(), 'CREATE')")) {
      throw StorageError(fmt::format(
          "to set up {}, its role needs CREATE on the database, or a schema 'sluice' of its own", database));
    }
    connection.script("CREATE SCHEMA sluice");
  }
  connection.script(
      "CREATE TABLE format (version bigint NOT NULL, catalog_stamp bigint NOT NULL); INSERT INTO format VALUES (0, 0)");
  connection.script(
      "CREATE FUNCTION json_each(list text) RETURNS TABLE (value text) LANGUAGE plpgsql IMMUTABLE ROWS 3"
      " AS 'BEGIN RETURN QUERY SELECT json_array_elements_text(list::json); END';"
      "CREATE FUNCTION integer_at(list text, place int) RETURNS bigint LANGUAGE sql IMMUTABLE"
      " AS 'SELECT (list::json ->> place)::bigint';"
      "CREATE OPERATOR ->> (FUNCTION = integer_at, LEFTARG = text, RIGHTARG = int)");
}

}  // namespace

void migrate(Backend& backend, Connection& connection, const std::string& database, bool may_create) {
  if (connection.integer("SELECT 1 WHERE NOT has_schema_privilege(to_regnamespace('sluice'), 'USAGE')")) {
    throw StorageError(fmt::format("the role of {} lacks USAGE on the schema 'sluice'", database));
  }
  if (!connection.integer(
          "SELECT 1 FROM pg_class WHERE relname = 'format' AND relnamespace = to_regnamespace('sluice')")) {
    if (!may_create) throw NotFound(fmt::format("there is no Sluice database at {}", database));
    create(connection, database);
  }
  const std::int64_t version = connection.integer("SELECT version FROM format").value_or(0);
  schema::check_version(database, version);
  if (version == schema::version()) return;
  schema::check_upgrade(backend, database, version);
  connection.write_alone();
  for (const char* migration : schema::migrations_after(version)) connection.script(in_dialect(migration).c_str());
  tune_vacuum(connection);
  connection.execute("UPDATE format SET version = ?1", {schema::version()});
}

}  // namespace sluice::persistence::postgresql
