// What differs between SQLite and PostgreSQL.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "persistence/database/connection.hpp"

namespace sluice::persistence {

struct DatabaseOptions {
  /// The path of a SQLite file, ":memory:" or a PostgreSQL URL.
  std::string location;
  bool create = true;
  Duration lock_timeout = std::chrono::seconds(30);
  /// How long a process that has fallen silent keeps its locks, where they do not end with it.
  Duration lease = std::chrono::seconds(5);
  /// The most connections to a server that read at once.
  int readers = 8;
};

/// A lock's number is a root instance's key, `catalog_lock`, or from `first_other_lock` up.
constexpr std::int64_t catalog_lock = 0;
constexpr std::int64_t first_other_lock = std::int64_t{1} << 61U;

class Backend {
 public:
  virtual ~Backend() = default;

  /// Creates or migrates the schema. The caller has the catalog's lock.
  virtual void set_up() = 0;

  // See Database.

  virtual void write(const Work& work, const Meanwhile& meanwhile) = 0;
  /// For statements that only leave hints: each commits by itself, and may be lost in a crash.
  virtual void jot(const Work& work) { write(work, nullptr); }
  virtual void read(const Work& work) = 0;
  virtual void snapshot(const Work& work) = 0;
  virtual void scan(const Work& work) { snapshot(work); }
  virtual Time now() = 0;
  virtual bool is_remote() const = 0;
  /// Zero if it has not been set up.
  virtual std::int64_t stored_format() = 0;
  /// True if it is open elsewhere too.
  virtual bool has_other_users() = 0;
  virtual std::int64_t round_trips() const { return 0; }

  // Locks among processes. See Locks, which lets only one thread at a time ask for a number.

  /// The lock's stamp, or nothing if another process has it.
  virtual std::optional<std::uint64_t> try_lock(std::int64_t number) = 0;
  /// Tells `granted` the place and the stamp of each that it gets.
  using Granted = std::function<void(std::size_t place, std::uint64_t stamp)>;
  virtual void try_lock_all(std::span<const std::int64_t> numbers, const Granted& granted) {
    for (std::size_t place = 0; place < numbers.size(); ++place) {
      if (const auto stamp = try_lock(numbers[place])) granted(place, *stamp);
    }
  }
  virtual void unlock(std::int64_t number) noexcept = 0;
  /// A lock in this range that any process has; negative if there is none.
  virtual std::int64_t find_locked(std::int64_t first, std::int64_t count) = 0;
  /// Returns the stamp that follows `stamp`.
  virtual std::uint64_t restamp(std::int64_t number, std::uint64_t stamp) = 0;
  virtual std::uint64_t catalog_stamp() = 0;

  // News among processes. It only ever makes things happen sooner, so it may be lost.

  virtual void count_step() = 0;
  /// Unchanged only while a poll would be in vain.
  virtual std::uint64_t steps() const = 0;
  /// Empty news means that some may have been missed.
  using Listener = std::function<void(std::string_view news)>;
  virtual void announce(const std::string& /*news*/) {}
  /// Calls `listener` on a thread of its own, until this is called with null.
  virtual void listen(const Listener& /*listener*/) {}

  /// What `work` unlocks and announces on this thread may wait for its end, and then share a round trip.
  virtual void together(const std::function<void()>& work) { work(); }
};

/// True unless it is open elsewhere too, after a moment for a server to notice connections that have closed.
bool is_alone(Backend& backend);

std::unique_ptr<Backend> sqlite_backend(const DatabaseOptions& options);

}  // namespace sluice::persistence

/// Null unless the program links sluice::postgresql.
extern "C" [[gnu::weak]] void sluice_postgresql_backend(const sluice::persistence::DatabaseOptions& options,
                                                        std::unique_ptr<sluice::persistence::Backend>& backend);
