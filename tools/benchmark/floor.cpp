// The storage floor: bare SQLite doing only the writes of `triggerable`, in three synced commits.
#include <sqlite3.h>

#include <memory>
#include <stdexcept>

#include "measure.hpp"

namespace sluice::benchmark {
namespace {

constexpr const char* schema = R"(
  PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -65536;
  CREATE TABLE instance (id INTEGER PRIMARY KEY, business_key, revision, state);
  CREATE INDEX instance_by_key ON instance (business_key);
  CREATE TABLE wait (id INTEGER PRIMARY KEY, instance, definition, activity);
  CREATE INDEX wait_by_activity ON wait (definition, activity);
  CREATE TABLE job (id INTEGER PRIMARY KEY, instance, state, due);
  CREATE INDEX job_by_due ON job (state, due);
  CREATE TABLE history (instance, step, events, PRIMARY KEY (instance, step)) WITHOUT ROWID;
)";

void check(sqlite3* db, bool ok) {
  if (!ok) throw std::runtime_error(sqlite3_errmsg(db));
}

/// On SQLite's own interface, so that no wrapper lowers the floor.
class Statement {
 public:
  Statement(sqlite3* db, const char* sql) : db_(db) {
    check(db_, sqlite3_prepare_v2(db_, sql, -1, &statement_, nullptr) == SQLITE_OK);
  }
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  ~Statement() { sqlite3_finalize(statement_); }

  template <class... Values>
  void operator()(const Values&... values) {
    [[maybe_unused]] int index = 0;
    (bind(++index, values), ...);
    const int result = sqlite3_step(statement_);
    check(db_, result == SQLITE_DONE || result == SQLITE_ROW);
    sqlite3_reset(statement_);
  }

 private:
  void bind(int index, std::int64_t value) { sqlite3_bind_int64(statement_, index, value); }
  void bind(int index, const std::string& text) {
    sqlite3_bind_text(statement_, index, text.data(), static_cast<int>(text.size()), SQLITE_STATIC);
  }

  sqlite3* db_;
  sqlite3_stmt* statement_ = nullptr;
};

}  // namespace

Figures storage_floor(const Run& run) {
  sqlite3* db = nullptr;
  // As the engine does.
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  const int opened = sqlite3_open(run.database.c_str(), &db);
  const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> owner(db, sqlite3_close);
  check(db, opened == SQLITE_OK && sqlite3_exec(db, schema, nullptr, nullptr, nullptr) == SQLITE_OK);

  Statement begin(db, "BEGIN IMMEDIATE");
  Statement commit(db, "COMMIT");
  Statement insert(db, "INSERT INTO instance VALUES (?, ?, 0, ?)");
  Statement load(db, "SELECT state FROM instance WHERE id = ?");
  Statement update(db, "UPDATE instance SET state = ?2, revision = revision + 1 WHERE id = ?1");
  Statement add_wait(db, "INSERT INTO wait VALUES (?1, ?1, 1, 'call')");
  Statement drop_wait(db, "DELETE FROM wait WHERE id = ?");
  Statement add_job(db, "INSERT INTO job VALUES (?1, ?1, 0, ?1)");
  Statement drop_job(db, "DELETE FROM job WHERE id = ?");
  Statement record(db, "INSERT INTO history VALUES (?, ?, ?)");

  const std::string state(300, 's');
  const std::string events(160, 'e');
  std::int64_t done = 0;
  const auto transaction = [&](auto step) {
    begin();
    for (std::int64_t id = done; id < done + run.clients; ++id) step(id);
    commit();
  };
  const Stopwatch stopwatch;
  for (; stopwatch.seconds() < run.seconds; done += run.clients) {
    transaction([&](auto id) {
      insert(id, "order-" + std::to_string(id), state), add_wait(id), add_job(id), record(id, 0, events);
    });
    transaction([&](auto id) { load(id), update(id, state), drop_job(id), record(id, 1, events); });
    transaction([&](auto id) { load(id), update(id, state), drop_wait(id), record(id, 2, events); });
  }
  return {{figure::rate, static_cast<double>(done) / stopwatch.seconds()}};
}

}  // namespace sluice::benchmark
