// A SQLite file in WAL mode, which the processes of one machine share through its side file.
#include "persistence/database/backend.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <filesystem>
#include <sluice/error.hpp>
#include <system_error>
#include <tuple>

#include "persistence/database/group_commit.hpp"
#include "persistence/database/poll.hpp"
#include "persistence/schema.hpp"
#include "persistence/sqlite/format.hpp"
#include "persistence/sqlite/gathering.hpp"
#include "persistence/sqlite/side_file.hpp"

namespace sluice::persistence {
namespace {

constexpr const char* common_settings = "PRAGMA case_sensitive_like = ON; PRAGMA trusted_schema = OFF;";

/// Above every lock, each user of the file holds a byte, and one that is closing it holds the byte before those.
constexpr std::int64_t first_user_lock = std::int64_t{7} << 60U;
constexpr std::int64_t closing_lock = first_user_lock - 1;

// The side file's counters. The first hands out identities.
constexpr std::size_t turn_counter = 1;
constexpr std::size_t catalog_counter = 2;
constexpr std::size_t step_counter = 3;
constexpr std::size_t first_instance_counter = 16;

/// The file's real path, so that everyone who opens it finds the same side files.
std::string locate(const std::string& path, bool create) {
  if (path == ":memory:") return {};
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

/// An empty file that everyone may read was made by `touch` or the like. Any narrower mode was chosen, and is kept.
void make_private(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || status.st_size != 0 || (status.st_mode & S_IRWXO) == 0) return;
  // Only its owner can, and a file that is another's is that user's choice.
  std::ignore = ::chmod(path.c_str(), 0600);
}

class SqliteBackend final : public Backend, private Transactions {
 public:
  explicit SqliteBackend(const DatabaseOptions& options)
      : path_(locate(options.location, options.create)),
        timeout_(options.lock_timeout),
        writer_(open_writer(options.create)) {
    is_open_ = true;
    file_.try_lock(first_user_lock + static_cast<std::int64_t>(identity_));
  }

  // SQLite goes by POSIX locks to tell that it is the last user, and may delete the log. A program loses those locks
  // whenever it closes any descriptor of the file, as after copying it, but it cannot lose those of the side file.
  ~SqliteBackend() override {
    idle_readers_.clear();
    try {
      poll_until(std::chrono::steady_clock::now() + std::chrono::seconds(5),
                 [&] { return file_.try_lock(closing_lock); });
      if (is_accepted_) writer_->leave_log_on_close(has_other_users());
    } catch (const StorageError&) {
      writer_->leave_log_on_close(true);
    }
    writer_.reset();
  }
  SqliteBackend(const SqliteBackend&) = delete;
  SqliteBackend& operator=(const SqliteBackend&) = delete;

  void set_up() override {
    // Another program may have upgraded it while this one waited for the catalog's lock.
    const std::int64_t version = stored_format();
    schema::check_version(path_, version);
    schema::check_upgrade(*this, path_, version);
    const auto missing = schema::migrations_after(version);
    writer_->script(common_settings);
    if (version != 0 && !missing.empty()) require_sound(*writer_, path_);
    writer_->script(
        "PRAGMA synchronous = FULL; PRAGMA journal_mode = WAL; PRAGMA cache_size = -8192;"
        "PRAGMA secure_delete = FAST; PRAGMA journal_size_limit = 33554432;");
    if (!missing.empty()) migrate(missing);
    is_accepted_ = true;
  }

  void write(const Work& work, const Meanwhile& meanwhile) override { commits_.write(work, meanwhile); }

  void read(const Work& work) override {
    if (is_in_memory()) {
      const std::lock_guard lock(commits_.in_use);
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

  void snapshot(const Work& work) override {
    if (is_in_memory()) return read(work);
    read([&](Connection& reader) { in_transaction(reader, "BEGIN", work); });
  }

  Time now() override { return writer_->now(); }
  bool is_remote() const override { return false; }
  std::int64_t stored_format() override {
    const std::lock_guard lock(commits_.in_use);
    return writer_->integer("PRAGMA user_version").value_or(0);
  }
  bool has_other_users() override {
    const std::int64_t own = first_user_lock + static_cast<std::int64_t>(identity_);
    return file_.find_locked(first_user_lock, own - first_user_lock) >= 0 ||
           file_.find_locked(own + 1, INT64_MAX - own - 1) >= 0;
  }

  // Stamps are counters in mapped memory, so they cost no query. Instances share them, which at worst costs a read.
  std::optional<std::uint64_t> try_lock(std::int64_t number) override {
    return file_.try_lock(number) ? std::optional(stamp_of(number).load()) : std::nullopt;
  }
  void unlock(std::int64_t number) noexcept override { file_.unlock(number); }
  std::int64_t find_locked(std::int64_t first, std::int64_t count) override { return file_.find_locked(first, count); }
  std::uint64_t restamp(std::int64_t number, std::uint64_t /*stamp*/) override { return ++stamp_of(number); }
  std::uint64_t catalog_stamp() override { return stamp_of(catalog_lock).load(); }

  void count_step() override { ++file_.counter(step_counter); }
  std::uint64_t steps() const override { return file_.counter(step_counter).load(); }

 private:
  bool is_in_memory() const { return path_.empty(); }

  void migrate(std::span<const char* const> migrations) {
    commits_.write([&](Connection& connection) {
      for (const char* migration : migrations) connection.script(migration);
      connection.script(
          fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {};", application_id, schema::version())
              .c_str());
    });
  }

  std::atomic_ref<std::uint64_t> stamp_of(std::int64_t number) const {
    constexpr std::size_t shared = SideFile::counters - first_instance_counter;
    return file_.counter(number == catalog_lock ? catalog_counter
                                                : first_instance_counter + (static_cast<std::size_t>(number) % shared));
  }

  // SQLite gives its write lock to whoever asks at the right moment, which a busy process always does. So a process
  // that is kept waiting says so, and the others let it in before their next transaction.
  Connection& begin() override {
    const auto turn = file_.counter(turn_counter);
    std::uint64_t asker = turn.load();
    if (asker != 0 && asker != identity_) {
      const auto it_may_have_died = std::chrono::steady_clock::now() + std::chrono::milliseconds(5);
      if (!poll_until(it_may_have_died, [&] { return turn.load() != asker; })) turn.compare_exchange_strong(asker, 0);
    }
    writer_->execute("BEGIN IMMEDIATE");
    asker = identity_;
    turn.compare_exchange_strong(asker, 0);
    return *writer_;
  }
  void commit() override {
    gather_log_writes([this] { writer_->execute("COMMIT"); });
  }
  void rollback() noexcept override { writer_->rollback(); }

  std::unique_ptr<SqliteConnection> open_writer(bool create) {
    if (create) make_private(path_);
    auto writer = open_sqlite(is_in_memory() ? ":memory:" : path_, timeout_, [this] {
      if (is_open_) file_.counter(turn_counter).store(identity_);
    });
    schema::check_version(path_, read_format(*writer, path_, create || is_in_memory()));
    return writer;
  }

  std::unique_ptr<Connection> take_reader() {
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

  /// Empty for a database in memory, which has only the one connection.
  std::string path_;
  Duration timeout_;
  bool is_open_ = false;
  bool is_accepted_ = false;
  std::unique_ptr<SqliteConnection> writer_;
  SideFile file_{path_};
  std::uint64_t identity_ = file_.counter(0).fetch_add(1) + 1;
  GroupCommit commits_{*this};
  std::mutex readers_mutex_;
  std::vector<std::unique_ptr<Connection>> idle_readers_;
};

}  // namespace

std::unique_ptr<Backend> sqlite_backend(const DatabaseOptions& options) {
  return std::make_unique<SqliteBackend>(options);
}

}  // namespace sluice::persistence
