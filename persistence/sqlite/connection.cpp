#include "persistence/sqlite/connection.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include <filesystem>
#include <sluice/error.hpp>
#include <thread>
#include <unordered_map>

#include "persistence/database/limits.hpp"
#include "persistence/sqlite/checkpoints.hpp"
#include "persistence/sqlite/errors.hpp"
#include "persistence/sqlite/gathering.hpp"

namespace sluice::persistence {
namespace {

template <class Work>
auto translated(const std::string& path, Work work) {
  errno = 0;
  try {
    return work();
  } catch (const SQLite::Exception& error) {
    throw_sqlite_error(path, error.getErrorCode(), error.what(), errno);
  }
}

class SqliteRow final : public Row {
 public:
  explicit SqliteRow(SQLite::Statement& statement) : statement_(statement) {}

  std::optional<std::int64_t> maybe_integer() override {
    const SQLite::Column column = statement_.getColumn(next_++);
    return column.isNull() ? std::nullopt : std::optional(column.getInt64());
  }

  std::string_view bytes() override {
    const SQLite::Column column = statement_.getColumn(next_++);
    const auto* data = static_cast<const char*>(column.getBlob());
    return {data, static_cast<std::size_t>(column.getBytes())};
  }

 private:
  SQLite::Statement& statement_;
  int next_ = 0;
};

struct Binder {
  SQLite::Statement& statement;
  int index;

  void operator()(std::monostate /*null*/) const { statement.bind(index); }
  void operator()(std::int64_t number) const { statement.bind(index, number); }
  void operator()(const std::string* text) const {
    check_size(*text);
    statement.bindNoCopy(index, *text);
  }
  void operator()(Blob blob) const {
    // A null pointer would bind NULL.
    statement.bindNoCopy(index, blob.bytes.empty() ? "" : blob.bytes.data(), check_size(blob.bytes));
  }
};

class Sqlite final : public SqliteConnection {
 public:
  Sqlite(const std::string& path, Duration timeout, std::function<void()> on_busy)
      : database_(path, SQLite::OPEN_READWRITE | SQLite::OPEN_NOMUTEX, 0, gathering_vfs()),
        timeout_(timeout),
        on_busy_(std::move(on_busy)) {
    sqlite3_busy_handler(
        database_.getHandle(), [](void* self, int tries) { return static_cast<Sqlite*>(self)->wait(tries) ? 1 : 0; },
        this);
    std::error_code ignored;
    leave_log_on_close(std::filesystem::exists(path + "-wal", ignored));
  }

  std::string header() override {
    constexpr int size = 100;
    std::string bytes(size, '\0');
    // Through SQLite's own descriptor, since closing another would drop all of this process's locks on the file.
    sqlite3_file* file = nullptr;
    sqlite3_file_control(database_.getHandle(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
    errno = 0;
    const int result = file->pMethods->xRead(file, bytes.data(), size, 0);
    if (result == SQLITE_OK || result == SQLITE_IOERR_SHORT_READ) return bytes;
    throw_sqlite_error(database_.getFilename(), SQLITE_IOERR, sqlite3_errstr(result), errno);
  }

  void leave_log_on_close(bool leaves) override {
    sqlite3_db_config(database_.getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, leaves ? 1 : 0, nullptr);
  }

  std::int64_t run(std::string_view sql, std::span<const Param> params, const Visitor& visit) override {
    return guarded([&] {
      const InUse use(*this, prepared(sql));
      int index = 0;
      for (const Param& param : params) std::visit(Binder{use.statement, ++index}, param.value);
      std::int64_t rows = 0;
      for (; use.statement.executeStep(); ++rows) {
        SqliteRow row(use.statement);
        if (visit) visit(row);
      }
      return use.statement.getColumnCount() > 0 ? rows : database_.getChanges();
    });
  }

  void script(const char* sql) override {
    guarded([&] { return database_.exec(sql); });
  }

  void rollback() noexcept override {
    database_.tryExec("ROLLBACK");
    was_undone_ = false;
  }

  // Every process that has a SQLite file open is on the same machine.
  Time now() override { return std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now()); }

 private:
  struct InUse {
    InUse(Sqlite& owner, SQLite::Statement& statement) : owner(owner), statement(statement) { ++owner.in_use_; }
    InUse(const InUse&) = delete;
    InUse& operator=(const InUse&) = delete;
    ~InUse() {
      statement.tryReset();
      --owner.in_use_;
    }
    Sqlite& owner;
    SQLite::Statement& statement;
  };

  /// After some errors SQLite undoes the whole transaction by itself, and would commit each later statement singly.
  template <class Statements>
  std::int64_t guarded(Statements statements) {
    const std::string& path = database_.getFilename();
    if (was_undone_) throw StorageError(fmt::format("database {}: an earlier error has undone the transaction", path));
    const bool was_in_transaction = is_in_transaction();
    try {
      return translated(path, statements);
    } catch (...) {
      was_undone_ |= was_in_transaction && !is_in_transaction();
      throw;
    }
  }

  bool is_in_transaction() const { return sqlite3_get_autocommit(database_.getHandle()) == 0; }

  SQLite::Statement& prepared(std::string_view sql) {
    if (const auto found = statements_.find(sql); found != statements_.end()) return *found->second;
    // Callers can combine filters into any number of different statements.
    constexpr std::size_t most = 200;
    if (statements_.size() >= most && in_use_ == 0) statements_.clear();
    auto statement = std::make_unique<SQLite::Statement>(database_, std::string(sql));
    const std::string_view key = statement->getQuery();
    return *statements_.emplace(key, std::move(statement)).first->second;
  }

  bool wait(int tries) {
    if (checkpoints_.is_running()) return false;
    const auto time = std::chrono::steady_clock::now();
    if (tries == 0) give_up_ = time + timeout_;
    if (time >= give_up_) return false;
    if (on_busy_) on_busy_();
    std::this_thread::sleep_for(std::chrono::microseconds(tries < 1000 ? 100 : 2000));
    return true;
  }

  SQLite::Database database_;
  Checkpoints checkpoints_{database_.getHandle()};
  Duration timeout_;
  std::function<void()> on_busy_;
  std::chrono::steady_clock::time_point give_up_;
  std::unordered_map<std::string_view, std::unique_ptr<SQLite::Statement>> statements_;
  int in_use_ = 0;
  bool was_undone_ = false;
};

}  // namespace

std::unique_ptr<SqliteConnection> open_sqlite(const std::string& path, Duration timeout,
                                              std::function<void()> on_busy) {
  // To count its memory, SQLite takes one mutex for every allocation of every thread. It refuses this call, and goes on
  // counting, if the program has used it already.
  [[maybe_unused]] static const int once = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  return translated(path, [&] { return std::make_unique<Sqlite>(path, timeout, std::move(on_busy)); });
}

}  // namespace sluice::persistence
