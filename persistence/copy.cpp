// Moves a database from SQLite to PostgreSQL.
#include <fmt/format.h>

#include <deque>
#include <sluice/databases.hpp>
#include <sluice/error.hpp>
#include <vector>

#include "persistence/database/database.hpp"
#include "persistence/database/one_row.hpp"

namespace sluice {
namespace {

using namespace persistence;

struct Table {
  std::string name;
  std::vector<std::string> columns;
  /// The first letters of INTEGER, TEXT and BLOB.
  std::string types;
  std::int64_t rows = 0;

  /// Tells NULL from empty text, which a Row does not.
  std::string select() const {
    std::vector<std::string> parts;
    parts.reserve(columns.size());
    for (const std::string& column : columns) parts.push_back(fmt::format("{0} IS NULL, {0}", column));
    return fmt::format("SELECT {} FROM {}", fmt::join(parts, ", "), name);
  }
  std::string insert() const {
    std::string places = "?1";
    for (std::size_t i = 2; i <= columns.size(); ++i) places += fmt::format(", ?{}", i);
    return fmt::format("{}INSERT INTO {} ({}) VALUES ({})", one_row, name, fmt::join(columns, ", "), places);
  }
};

/// One row's values, and a hash of them.
struct Values {
  Values(const Table& table, Row& row) {
    for (const char type : table.types) {
      const bool is_null = row.flag();
      Param value;
      if (type == 'I') {
        const std::int64_t number = row.integer();
        mix(static_cast<std::uint64_t>(number));
        value = number;
      } else {
        const std::string& text = texts.emplace_back(row.text());
        mix(std::hash<std::string>()(text));
        value = type == 'T' ? Param(text) : Param(Blob{text});
      }
      mix(is_null ? 1 : 2);
      params.push_back(is_null ? Param() : value);
    }
  }
  void mix(std::uint64_t bits) {
    hash = (hash ^ bits) * 0x9E3779B97F4A7C15U;
    hash ^= hash >> 29U;
  }

  std::deque<std::string> texts;
  std::vector<Param> params;
  std::uint64_t hash = 1;
};

std::vector<Table> tables_of(Connection& sqlite) {
  std::vector<Table> tables;
  sqlite.query(
      "SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c"
      " WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY t.name, c.cid",
      {}, [&](Row& row) {
        std::string name = row.text();
        if (tables.empty() || tables.back().name != name) tables.push_back({std::move(name)});
        tables.back().columns.push_back(row.text());
        tables.back().types += row.text().at(0);
      });
  for (Table& table : tables) table.rows = sqlite.integer("SELECT count(*) FROM " + table.name).value();
  return tables;
}

void require_stopped(Database& database, const std::string& name) {
  if (is_alone(database.backend())) return;
  throw Conflict(fmt::format("{} is in use by another program; stop it first", without_password(name)));
}

class Copier {
 public:
  Copier(Connection& source, Connection& target, const std::function<void(const CopyProgress&)>& report)
      : source_(source), target_(target), report_(report) {}

  std::int64_t run(const std::string& target_name) {
    const std::vector<Table> tables = tables_of(source_);
    for (const Table& table : tables) {
      progress_.total_rows += table.rows;
      // Merely opening a database fills these.
      const bool is_incidental = table.name == "sequence" || table.name == "setting" || table.name.starts_with("node");
      if (is_incidental) target_.execute("DELETE FROM " + table.name);
      if (target_.integer("SELECT 1 FROM " + table.name + " LIMIT 1")) {
        throw Conflict(fmt::format("{} is not empty: it has rows in '{}'", without_password(target_name), table.name));
      }
    }
    std::vector<std::uint64_t> sums;
    sums.reserve(tables.size());
    for (const Table& table : tables) sums.push_back(write(table));
    progress_ = {.is_verifying = true, .total_rows = progress_.total_rows};
    for (std::size_t i = 0; i < tables.size(); ++i) {
      if (read_back(tables[i]) != sums[i]) {
        throw StorageError(
            fmt::format("the copy of '{}' differs from the original, so nothing was kept", tables[i].name));
      }
      target_.execute("ANALYZE " + tables[i].name);
    }
    return progress_.rows;
  }

 private:
  void count(const Table& table) {
    if (++progress_.rows % 4096 != 0 && progress_.rows != progress_.total_rows) return;
    progress_.table = table.name;
    if (report_) report_(progress_);
  }

  // These return the sum of the rows' hashes, which does not depend on their order.

  std::uint64_t write(const Table& table) {
    const std::string insert = table.insert();
    std::uint64_t sum = 0;
    source_.query(table.select(), {}, [&](Row& row) {
      const Values values(table, row);
      target_.send(insert, values.params, nullptr);
      sum += values.hash;
      count(table);
    });
    return sum;
  }

  std::uint64_t read_back(const Table& table) {
    // These rows can be of many megabytes each.
    const int page = table.name == "variable" || table.name == "resource" ? 16 : 2000;
    const std::string cursor = "all_" + table.name;
    std::uint64_t sum = 0;
    target_.execute(fmt::format("DECLARE {} NO SCROLL CURSOR FOR {}", cursor, table.select()));
    const auto add = [&](Row& row) {
      sum += Values(table, row).hash;
      count(table);
    };
    while (target_.run(fmt::format("FETCH {} FROM {}", page, cursor), {}, add) > 0) continue;
    target_.execute("CLOSE " + cursor);
    return sum;
  }

  Connection& source_;
  Connection& target_;
  const std::function<void(const CopyProgress&)>& report_;
  CopyProgress progress_;
};

}  // namespace

std::int64_t copy_database(const std::string& from, const std::string& to,
                           const std::function<void(const CopyProgress&)>& report) {
  if (is_postgresql_url(from) || !is_postgresql_url(to)) {
    throw InvalidArgument("a copy goes from a SQLite file to a postgresql:// URL");
  }
  Database source({.location = from, .create = false});
  Database target({.location = to, .lease = std::chrono::minutes(10)});
  std::int64_t rows = 0;
  // As a write, it keeps everyone else from changing the source meanwhile.
  source.write([&](Connection& sqlite) {
    require_stopped(source, from);
    target.write([&](Connection& postgresql) {
      postgresql.write_alone();
      require_stopped(target, to);
      rows = Copier(sqlite, postgresql, report).run(to);
      require_stopped(source, from);
      require_stopped(target, to);
    });
  });
  return rows;
}

}  // namespace sluice
