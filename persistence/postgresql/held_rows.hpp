// The server takes longer to start a statement than to write its row, so many of one kind are sent as one.
#pragma once

#include <list>
#include <map>
#include <vector>

#include "persistence/postgresql/results.hpp"

namespace sluice::persistence::postgresql {

/// Calls of one statement that begins with `one_row`.
class Rows {
 public:
  explicit Rows(std::string_view sql) : sql_(sql) {}

  void add(std::span<const Param> params, const Connection::Refusal& refusal);

  const std::string& sql() const { return sql_; }
  std::string_view table() const;
  bool inserts() const;
  std::size_t size() const { return refusals_.size(); }
  std::span<const Param> params(std::size_t row) const;
  const std::vector<Connection::Refusal>& refusals() const { return refusals_; }

  struct Array {
    Oid type;
    std::string bytes;
  };
  /// One statement for them all. Unless it inserts, it gives the number of each row that it has found, from 1.
  struct Merged {
    std::string sql;
    std::vector<Array> arrays;
  };
  Merged merged() const;

 private:
  std::size_t width() const { return params_.size() / size(); }
  /// Nothing if all are NULL, since that tells no type.
  std::optional<Array> array_of(std::size_t column) const;

  std::string sql_;
  std::vector<Param> params_;
  std::list<std::string> texts_;
  std::vector<Connection::Refusal> refusals_;
};

/// The statements that wait to be merged. They have the same effect in this order as in that of their arrival.
class HeldRows {
 public:
  /// False for a statement that must go by itself.
  static bool can_hold(std::string_view sql, std::span<const Param> params);

  /// False if those that are held must be sent first.
  bool try_add(std::string_view sql, std::span<const Param> params, const Connection::Refusal& refusal);
  /// True if it makes no difference whether this other statement is sent before them.
  bool may_be_passed_by(std::string_view sql) const;
  std::vector<Rows> take();

 private:
  std::vector<Rows> kinds_;
  /// For each key, the place of the last kind that has written it.
  std::map<std::pair<std::int64_t, std::int64_t>, std::size_t> places_;
  std::size_t bytes_ = 0;
};

}  // namespace sluice::persistence::postgresql
