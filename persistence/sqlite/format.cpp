#include "persistence/sqlite/format.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <sluice/error.hpp>

#include "persistence/sqlite/errors.hpp"

namespace sluice::persistence {
namespace {

[[noreturn]] void refuse_foreign(const std::string& path) {
  throw StorageError(fmt::format("{} is not a Sluice database", path));
}

std::int64_t number_at(std::string_view header, std::size_t offset, std::size_t size) {
  std::int64_t number = 0;
  for (const char byte : header.substr(offset, size)) number = (number * 256) + static_cast<unsigned char>(byte);
  return number;
}

/// Each page that the header counts is in the file or in its log. The slack is what SQLite's own checkpoint allows.
bool lacks_pages(std::string_view header, const std::string& path) {
  constexpr std::uintmax_t slack = 65'536;
  std::error_code error;
  // The log comes first, since a checkpoint in another process empties it only once the file has grown.
  const std::uintmax_t log = std::filesystem::file_size(path + "-wal", error);
  if (error) return false;
  const auto counted = static_cast<std::uintmax_t>(number_at(header, 28, 4) * number_at(header, 16, 2));
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  return !error && size + log + slack < counted;
}

/// The first statement would repair another program's file from its journal, and take a last page that is cut short for
/// whole. So the header is looked at before that. One that makes no sense is left for SQLite to judge.
void check_header(SqliteConnection& connection, const std::string& path, bool may_be_empty) {
  std::error_code error;
  // The log comes first, since a program that is creating the database just now writes the file before the log.
  const bool has_log = std::filesystem::file_size(path + "-wal", error) > 0 && !error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return;
  // SQLite would delete that log, with the commits in it.
  if (size == 0 && has_log) {
    throw StorageError(fmt::format(
        "the database {0} is empty or was missing, but {0}-wal has commits of it; put the database back, or delete "
        "that log to start a new one",
        path));
  }
  if (size == 0 && may_be_empty) return;
  // SQLite takes a file of one byte for an empty one.
  if (size <= 1) refuse_foreign(path);
  const std::string header = connection.header();
  if (!header.starts_with("SQLite format 3")) return;
  const bool has_had_tables = number_at(header, 40, 4) != 0;
  const std::int64_t id = number_at(header, 68, 4);
  if (id != application_id && (id != 0 || has_had_tables)) refuse_foreign(path);
  // After a crash, the log or the journal makes up for what the file lacks.
  const bool is_at_rest =
      !std::filesystem::exists(path + "-wal", error) && !std::filesystem::exists(path + "-journal", error);
  const auto page = static_cast<std::uintmax_t>(number_at(header, 16, 2));
  if (is_at_rest && page != 0 && size % page != 0) throw_damaged(path, "it is not a whole number of pages");
  if (lacks_pages(header, path)) throw_damaged(path, "it is cut short");
}

}  // namespace

std::int64_t read_format(SqliteConnection& connection, const std::string& path, bool may_be_empty) {
  check_header(connection, path, may_be_empty);
  std::int64_t version = 0;
  // One statement, because another process may be creating the schema just now.
  connection.query(
      "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)"
      " FROM pragma_application_id, pragma_user_version",
      {}, [&](Row& row) {
        const std::int64_t id = row.integer();
        version = row.integer();
        const bool is_empty = row.integer() == 0 && version == 0 && id == 0;
        if (is_empty && may_be_empty) return;
        if (id != application_id) refuse_foreign(path);
        if (version < 1) throw_damaged(path, fmt::format("its header gives the format {}", version));
      });
  return version;
}

void require_sound(Connection& connection, const std::string& path) {
  connection.query("PRAGMA quick_check(1)", {}, [&](Row& row) {
    const std::string_view verdict = row.bytes();
    if (verdict != "ok") throw_damaged(path, verdict.substr(verdict.rfind('\n') + 1));
  });
}

}  // namespace sluice::persistence
