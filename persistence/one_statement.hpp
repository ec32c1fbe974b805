// Reads and writes that are one statement each. Work on a connection that is at hand must use that connection.
#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "persistence/database/database.hpp"

namespace sluice::persistence {

/// What `read` makes of each row.
template <std::invocable<Row&> Read>
auto read_rows(Database& database, std::string_view sql, Connection::Params params, Read read) {
  std::vector<std::invoke_result_t<Read, Row&>> records;
  database.read([&](Connection& connection) {
    connection.query(sql, params, [&](Row& row) { records.push_back(std::invoke(read, row)); });
  });
  return records;
}

/// The same for a query that gives at most one.
template <std::invocable<Row&> Read>
auto read_row(Database& database, std::string_view sql, Connection::Params params, Read read) {
  std::optional<std::invoke_result_t<Read, Row&>> record;
  database.read([&](Connection& connection) {
    connection.query(sql, params, [&](Row& row) { record.emplace(std::invoke(read, row)); });
  });
  return record;
}

/// See Connection::integer.
inline std::optional<std::int64_t> read_integer(Database& database, std::string_view sql, Connection::Params params) {
  return read_row(database, sql, params, &Row::maybe_integer).value_or(std::nullopt);
}

/// Returns once it is on disk.
inline void write_one(Database& database, std::string_view sql, Connection::Params params) {
  database.write([&](Connection& connection) { connection.post(sql, params); });
}

}  // namespace sluice::persistence
