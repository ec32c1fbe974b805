// A PostgreSQL database, which does all the coordination of the nodes that share it.
#include "persistence/database/backend.hpp"

#include <sluice/detail/sleep.hpp>
#include <sluice/error.hpp>

#include "persistence/postgresql/format.hpp"
#include "persistence/postgresql/listener.hpp"
#include "persistence/postgresql/readers.hpp"
#include "persistence/postgresql/writer.hpp"

namespace sluice::persistence::postgresql {
namespace {

using Clock = Server::Clock;

/// A node trusts the catalog's stamp for this long, and whoever changes the stamp waits as long before it goes on. So a
/// start needs no query to be sure of the latest version.
constexpr Duration catalog_grace(10);

class PostgresqlBackend final : public Backend {
 public:
  explicit PostgresqlBackend(const DatabaseOptions& options)
      : server_(options.location, options.lock_timeout),
        may_create_(options.create),
        lease_(std::clamp<Duration>(options.lease, std::chrono::seconds(2), std::chrono::hours(1))),
        readers_(server_, options.readers),
        scans_(std::max(options.readers / 2, 1)) {}

  void set_up() override {
    writer_.write([&](Connection& connection) { migrate(*this, connection, server_.name, may_create_); });
  }

  void write(const Work& work, const Meanwhile& meanwhile) override { writer_.write(work, meanwhile); }
  // Apart from the steps, so that the rows it locks can close no cycle with theirs.
  void jot(const Work& work) override { read(work); }
  void read(const Work& work) override { readers_.use(std::cref(work)); }
  void snapshot(const Work& work) override {
    readers_.use([&](Session& session) {
      if (PQtransactionStatus(session.handle()) != PQTRANS_IDLE) return work(session);
      in_transaction(session, "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY", work);
    });
  }
  void scan(const Work& work) override {
    const Turnstile::Pass pass(scans_, server_.lock_timeout, "too many long searches are running; try again");
    snapshot(work);
  }
  Time now() override { return server_.now(); }
  bool is_remote() const override { return true; }
  std::int64_t stored_format() override {
    std::optional<std::int64_t> version;
    read([&](Connection& connection) {
      if (!connection.integer("SELECT 1 WHERE to_regclass('format') IS NOT NULL")) return;
      version = connection.integer("SELECT version FROM format");
    });
    return version.value_or(0);
  }
  bool has_other_users() override {
    bool found = false;
    read([&](Connection& connection) {
      found = connection
                  .integer(
                      "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
                      " AND application_name LIKE 'sluice writer %' AND pid <> ?1",
                      {writer_.process_id()})
                  .has_value();
    });
    return found;
  }
  std::int64_t round_trips() const override { return server_.round_trips; }

  std::optional<std::uint64_t> try_lock(std::int64_t number) override {
    std::optional<std::uint64_t> found;
    writer_.try_lock({&number, 1}, [&](std::size_t, std::uint64_t stamp) { found = stamp; });
    return found;
  }
  void try_lock_all(std::span<const std::int64_t> numbers, const Granted& granted) override {
    writer_.try_lock(numbers, granted);
  }
  void unlock(std::int64_t number) noexcept override { writer_.unlock(number); }

  std::int64_t find_locked(std::int64_t first, std::int64_t count) override {
    std::optional<std::int64_t> key;
    read([&](Connection& connection) {
      key = connection.integer(
          "SELECT key FROM (SELECT CAST(classid AS bigint) << 32 | CAST(objid AS bigint) AS key FROM pg_locks"
          " WHERE locktype = 'advisory' AND objsubid = 1"
          " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())) held"
          " WHERE key >= ?1 AND key < ?2 LIMIT 1",
          {advisory_key(first), advisory_key(first + count)});
    });
    return key ? *key - advisory_key(0) : -1;
  }

  std::uint64_t restamp(std::int64_t number, std::uint64_t stamp) override {
    if (number != catalog_lock) return stamp + 1;
    writer_.write(
        [](Connection& connection) { connection.post("UPDATE format SET catalog_stamp = catalog_stamp + 1"); });
    std::this_thread::sleep_for(catalog_grace);
    return stamp;
  }

  std::uint64_t catalog_stamp() override {
    const auto asked = Clock::now();
    const std::lock_guard lock(catalog_mutex_);
    if (catalog_read_ + catalog_grace > asked) return catalog_stamp_;
    const auto began = Clock::now();
    read([&](Connection& connection) {
      catalog_stamp_ = connection.integer("SELECT catalog_stamp FROM format").value();
    });
    catalog_read_ = began;
    return catalog_stamp_;
  }

  // The steps of other nodes cannot be seen from here. Their news can, and in case it is lost, a poll is always worth
  // while after a second.
  void count_step() override {}
  std::uint64_t steps() const override {
    return std::chrono::floor<std::chrono::seconds>(Clock::now().time_since_epoch()).count();
  }
  void announce(const std::string& news) override { writer_.announce(news); }
  void together(const std::function<void()>& work) override { writer_.together(work); }
  void listen(const Listener& tell) override {
    listener_.reset();
    if (tell) listener_ = std::make_unique<postgresql::Listener>(server_, writer_, tell);
  }

 private:
  /// Ends the nodes that are in the way, or finds that the server itself does not answer.
  void look_into_it() {
    const auto began = Clock::now();
    try {
      // A new connection, since one of the pool may be long in coming, or hang.
      Session session(server_, Session::probe, "");
      server_.is_hung = false;
      end_silent_writers(session);
    } catch (const StorageError&) {
      // A refusal is quick, and callers meet it by themselves.
      server_.is_hung = Clock::now() - began > std::chrono::seconds(1);
      if (server_.is_hung) server_.cut_connections();
    }
  }

  void keep_alive(const std::stop_token& stop) {
    while (detail::sleep_unless_stopped(stop, std::min<Duration>(lease_ / 5, std::chrono::seconds(1)))) {
      if (writer_.keep_alive() || server_.is_hung) look_into_it();
    }
  }

  Server server_;
  bool may_create_;
  Duration lease_;
  Readers readers_;
  Turnstile scans_;
  Writer writer_{server_, lease_};
  std::unique_ptr<postgresql::Listener> listener_;
  std::mutex catalog_mutex_;
  Clock::time_point catalog_read_;
  std::uint64_t catalog_stamp_ = 0;
  std::jthread keeper_{[this](const std::stop_token& stop) { keep_alive(stop); }};
};

}  // namespace
}  // namespace sluice::persistence::postgresql

void sluice_postgresql_backend(const sluice::persistence::DatabaseOptions& options,
                               std::unique_ptr<sluice::persistence::Backend>& backend) {
  backend = std::make_unique<sluice::persistence::postgresql::PostgresqlBackend>(options);
}
