#include "persistence/database/database.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <filesystem>
#include <sluice/error.hpp>
#include <system_error>

#include "persistence/database/sqlite.hpp"
#include "persistence/schema.hpp"

namespace sluice::persistence {
namespace {

/// The file's real path, so that everyone who opens it finds the same side files.
std::string locate(const std::string& path, bool create) {
  if (path == ":memory:") return {};
  if (path.empty() || path.find("://") != std::string::npos) {
    throw InvalidArgument("the database must be the path of a SQLite file, or :memory:");
  }
  // Unlike open and close, mknod cannot drop the locks that SQLite holds on the file elsewhere in this process.
  if (create && ::mknod(path.c_str(), S_IFREG | 0600, 0) != 0 && errno != EEXIST) {
    throw StorageError(fmt::format("cannot create the database {}: {}", path, std::generic_category().message(errno)));
  }
  std::error_code error;
  const auto real = std::filesystem::canonical(path, error);
  if (error || !std::filesystem::is_regular_file(real)) {
    throw NotFound(fmt::format("there is no database at {}: {}", path, error ? error.message() : "it is not a file"));
  }
  return real;
}

constexpr const char* common_settings = "PRAGMA case_sensitive_like = ON; PRAGMA trusted_schema = OFF;";

}  // namespace

Database::Database(const std::string& path, bool create, Duration lock_timeout)
    : path_(locate(path, create)),
      timeout_(lock_timeout),
      writer_(open_writer(create)),
      locks_(path_, lock_timeout),
      commits_(*writer_, writer_in_use_, [this] {
        locks_.yield_turn();
        writer_->execute("BEGIN IMMEDIATE");
        locks_.took_turn();
      }) {
  is_open_ = true;
  const auto only_one_sets_it_up = locks_.acquire(Locks::catalog);
  writer_->script(common_settings);
  writer_->script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -8192;"
      "PRAGMA secure_delete = FAST; PRAGMA journal_size_limit = 33554432;");
  if (!schema::is_current(*writer_)) write(schema::migrate);
}

std::unique_ptr<Connection> Database::open_writer(bool create) {
  auto writer = open_sqlite(is_in_memory() ? ":memory:" : path_, timeout_, [this] {
    if (is_open_) locks_.ask_for_turn();
  });
  schema::check(*writer, path_, create || is_in_memory());
  return writer;
}

std::unique_ptr<Connection> Database::take_reader() {
  {
    const std::lock_guard lock(readers_mutex_);
    if (!idle_readers_.empty()) {
      auto reader = std::move(idle_readers_.back());
      idle_readers_.pop_back();
      return reader;
    }
  }
  auto reader = open_sqlite(path_, timeout_, nullptr);
  reader->script(common_settings);
  // Every commit empties a reader's cache, so a large one gains nothing.
  reader->script("PRAGMA query_only = ON; PRAGMA cache_size = -256;");
  return reader;
}

void Database::read(const Work& work) {
  if (is_in_memory()) {
    const std::lock_guard lock(writer_in_use_);
    return work(*writer_);
  }
  constexpr std::size_t most_idle = 16;
  const auto give_back = [this](Connection* reader) {
    std::unique_ptr<Connection> owned(reader);
    const std::lock_guard lock(readers_mutex_);
    if (idle_readers_.size() < most_idle) idle_readers_.push_back(std::move(owned));
  };
  const std::unique_ptr<Connection, decltype(give_back)> reader(take_reader().release(), give_back);
  work(*reader);
}

void Database::snapshot(const Work& work) {
  if (is_in_memory()) return read(work);
  read([&](Connection& reader) {
    reader.execute("BEGIN");
    try {
      work(reader);
      reader.execute("COMMIT");
    } catch (...) {
      reader.rollback();
      throw;
    }
  });
}

}  // namespace sluice::persistence
