// The little that the SQL above needs from a database. Failures are StorageErrors.
#pragma once

#include <concepts>
#include <cstdint>
#include <exception>
#include <functional>
#include <initializer_list>
#include <optional>
#include <sluice/time.hpp>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

namespace sluice::persistence {

struct Blob {
  std::string_view bytes;
};

/// The value of a placeholder. It refers to its text and does not own it.
struct Param {
  Param() = default;
  template <class Number>
    requires std::integral<Number> || std::is_enum_v<Number>
  Param(Number number) : value(static_cast<std::int64_t>(number)) {}
  Param(Time time) : value(time.time_since_epoch().count()) {}
  Param(const std::optional<Time>& time) : Param(time ? Param(*time) : Param()) {}
  Param(const std::string& text) : value(&text) {}
  Param(Blob blob) : value(blob) {}

  std::variant<std::monostate, std::int64_t, const std::string*, Blob> value;
};

inline Param null_if_empty(const std::string& text) { return text.empty() ? Param() : Param(text); }
inline Param null_if_zero(std::int64_t key) { return key == 0 ? Param() : Param(key); }

/// A row whose columns are read from left to right. NULL reads as zero or empty.
class Row {
 public:
  virtual ~Row() = default;

  virtual std::optional<std::int64_t> maybe_integer() = 0;
  /// Text or a blob, valid until the next row.
  virtual std::string_view bytes() = 0;

  std::int64_t integer() { return maybe_integer().value_or(0); }
  int small() { return static_cast<int>(integer()); }
  bool flag() { return integer() != 0; }
  std::string text() { return std::string(bytes()); }
  Time time() { return Time(Duration(integer())); }
  std::optional<Time> maybe_time() {
    const auto millis = maybe_integer();
    return millis ? std::optional(Time(Duration(*millis))) : std::nullopt;
  }
};

class Books;

/// A transaction must begin again, through no fault of the work that was running.
struct StartOver {};

/// Used by one thread at a time. Placeholders are ?1, ?2 and so on. Statements are prepared once and kept.
class Connection {
 public:
  using Params = std::initializer_list<Param>;
  using Visitor = std::function<void(Row&)>;

  virtual ~Connection() = default;

  /// Returns how many rows it changed or gave. `visit` may run other statements, but not this one.
  virtual std::int64_t run(std::string_view sql, std::span<const Param> params, const Visitor& visit) = 0;
  /// Makes the error for a statement that has changed no row.
  using Refusal = std::function<std::exception_ptr()>;
  /// As `run`, within a write, for a statement whose outcome is not needed at once. It saves a remote database a round
  /// trip, and its failure may come at any time before the commit.
  virtual void send(std::string_view sql, std::span<const Param> params, const Refusal& refusal) {
    if (run(sql, params, nullptr) == 0 && refusal) std::rethrow_exception(refusal());
  }
  /// Waits until the writes of other processes have committed, and keeps out new ones until this one has.
  virtual void write_alone() {}
  /// What ends a SELECT so that it locks its rows and passes over those that another process has locked.
  virtual std::string_view skip_locked() const { return {}; }

  /// What follows a table's name so that it is read by this index, where the planner has no statistics to go by.
  virtual std::string by_index(std::string_view name) const { return " INDEXED BY " + std::string(name); }
  /// A small number that no other connection which writes at the same time has.
  virtual std::int64_t shard() { return 0; }

  /// Several statements, without placeholders.
  virtual void script(const char* sql) = 0;
  /// Undoes the open transaction, if there is one.
  virtual void rollback() noexcept = 0;
  /// The database's clock, by which leases run.
  virtual Time now() = 0;

  std::int64_t execute(std::string_view sql, Params params = {}) { return run(sql, params, nullptr); }
  void post(std::string_view sql, Params params = {}, const Refusal& refusal = nullptr) { send(sql, params, refusal); }
  void query(std::string_view sql, Params params, const Visitor& visit) { run(sql, params, visit); }
  /// The first column of the last row.
  std::optional<std::int64_t> integer(std::string_view sql, Params params = {}) {
    std::optional<std::int64_t> result;
    query(sql, params, [&](Row& row) { result = row.maybe_integer(); });
    return result;
  }

  /// Set within a write. What is entered there is written at the end of the transaction.
  Books* books = nullptr;
};

using Work = std::function<void(Connection&)>;
/// What a caller does while its Work is being committed. It may read and write, and must not throw.
using Meanwhile = std::function<void()>;

inline void in_transaction(Connection& connection, std::string_view begin, const Work& work) {
  connection.post(begin);
  try {
    work(connection);
    connection.execute("COMMIT");
  } catch (...) {
    connection.rollback();
    throw;
  }
}

}  // namespace sluice::persistence
