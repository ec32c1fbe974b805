// The little that the SQL above needs from a database. Failures are StorageErrors.
#pragma once

#include <concepts>
#include <cstdint>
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

/// Used by one thread at a time. Placeholders are ?1, ?2 and so on. Statements are prepared once and kept.
class Connection {
 public:
  using Params = std::initializer_list<Param>;
  using Visitor = std::function<void(Row&)>;

  virtual ~Connection() = default;

  /// Returns how many rows it changed. `visit` may run other statements, but not this one.
  virtual std::int64_t run(std::string_view sql, std::span<const Param> params, const Visitor& visit) = 0;
  /// Several statements, without placeholders.
  virtual void script(const char* sql) = 0;
  /// Undoes the open transaction, if there is one.
  virtual void rollback() noexcept = 0;
  /// The database's clock, by which leases run.
  virtual Time now() = 0;

  std::int64_t execute(std::string_view sql, Params params = {}) { return run(sql, params, nullptr); }
  void query(std::string_view sql, Params params, const Visitor& visit) { run(sql, params, visit); }
  /// The first column of the last row.
  std::optional<std::int64_t> integer(std::string_view sql, Params params = {}) {
    std::optional<std::int64_t> result;
    query(sql, params, [&](Row& row) { result = row.maybe_integer(); });
    return result;
  }
};

}  // namespace sluice::persistence
