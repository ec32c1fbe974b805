#include "persistence/postgresql/held_rows.hpp"

#include <endian.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "persistence/database/one_row.hpp"
#include "persistence/postgresql/placeholders.hpp"

namespace sluice::persistence::postgresql {
namespace {

constexpr std::size_t most_bytes = std::size_t{256} << 10U;
constexpr Oid bytea_array_type = 1001, text_array_type = 1009, int8_array_type = 1016;

std::size_t size_of(std::span<const Param> params) {
  std::size_t bytes = params.size_bytes();
  for (const Param& param : params) {
    if (const auto* text = std::get_if<const std::string*>(&param.value)) bytes += (*text)->size();
    if (const auto* blob = std::get_if<Blob>(&param.value)) bytes += blob->bytes.size();
  }
  return bytes;
}

/// Keys that are not numbers all count as the same.
std::int64_t key_part(std::span<const Param> params, std::size_t place) {
  const auto* number = place < params.size() ? std::get_if<std::int64_t>(&params[place].value) : nullptr;
  return number != nullptr ? *number : 0;
}

void append_word(std::string& bytes, std::size_t word) {
  const std::uint32_t big_endian = htobe32(static_cast<std::uint32_t>(word));
  bytes.append(reinterpret_cast<const char*>(&big_endian), sizeof big_endian);
}

/// The elements of an array, in binary form.
struct Elements {
  void operator()(std::monostate /*null*/) {
    has_null = true;
    append_word(bytes, UINT32_MAX);
  }
  void operator()(std::int64_t number) {
    const std::uint64_t big_endian = htobe64(number);
    add(int8_type, int8_array_type, {reinterpret_cast<const char*>(&big_endian), sizeof big_endian});
  }
  void operator()(const std::string* text) {
    if (needs_escape(*text)) return add(text_type, text_array_type, escaped(*text));
    add(text_type, text_array_type, *text);
  }
  void operator()(Blob blob) { add(bytea_type, bytea_array_type, blob.bytes); }

  void add(Oid its_type, Oid its_array_type, std::string_view value) {
    type = its_type;
    array_type = its_array_type;
    append_word(bytes, value.size());
    bytes += value;
  }

  Oid type = 0;
  Oid array_type = 0;
  bool has_null = false;
  std::string bytes;
};

/// What comes before and after `word`.
std::pair<std::string_view, std::string_view> split_at(std::string_view sql, std::string_view word) {
  const std::size_t at = sql.find(word);
  return {sql.substr(0, at), sql.substr(at + word.size())};
}

}  // namespace

void Rows::add(std::span<const Param> params, const Connection::Refusal& refusal) {
  for (Param param : params) {
    if (auto* text = std::get_if<const std::string*>(&param.value)) *text = &texts_.emplace_back(**text);
    if (auto* blob = std::get_if<Blob>(&param.value)) blob->bytes = texts_.emplace_back(blob->bytes);
    params_.push_back(param);
  }
  refusals_.push_back(refusal);
}

std::string_view Rows::table() const {
  std::string_view rest = split_at(std::string_view(sql_).substr(one_row.size()), " ").second;
  if (rest.starts_with("INTO ") || rest.starts_with("FROM ")) rest = split_at(rest, " ").second;
  return split_at(rest, " ").first;
}

bool Rows::inserts() const { return std::string_view(sql_).substr(one_row.size()).starts_with("INSERT"); }

std::span<const Param> Rows::params(std::size_t row) const {
  return std::span(params_).subspan(row * width(), width());
}

std::optional<Rows::Array> Rows::array_of(std::size_t column) const {
  Elements elements;
  for (std::size_t at = column, step = width(); at < params_.size(); at += step)
    std::visit(elements, params_[at].value);
  if (elements.type == 0) return std::nullopt;
  Array array{elements.array_type};
  append_word(array.bytes, 1);  // dimension
  append_word(array.bytes, elements.has_null ? 1 : 0);
  append_word(array.bytes, elements.type);
  append_word(array.bytes, size());
  append_word(array.bytes, 1);  // the first subscript
  array.bytes += elements.bytes;
  return array;
}

Rows::Merged Rows::merged() const {
  Merged merged;
  std::vector<std::string> values;
  std::vector<std::string> columns;
  for (std::size_t column = 0; column < width(); ++column) {
    auto array = array_of(column);
    values.push_back(array ? fmt::format("given.p{}", column + 1) : "NULL");
    if (!array) continue;
    merged.arrays.push_back(std::move(*array));
    columns.push_back(fmt::format("unnest(?{}) AS p{}", merged.arrays.size(), column + 1));
  }
  const std::string sql = with_placeholders(std::string_view(sql_).substr(one_row.size()),
                                            [&](std::size_t number) { return values.at(number - 1); });
  if (inserts()) {
    const auto [head, list] = split_at(sql, " VALUES (");
    merged.sql = fmt::format("{} SELECT {} FROM (SELECT {}) given", head, list.substr(0, list.size() - 1),
                             fmt::join(columns, ", "));
    return merged;
  }
  // No join but an index lookup can serve ANY. With "=", a plan made for an empty table would read all of it.
  const auto [head, rest] = split_at(sql, " WHERE root = given.p1");
  merged.sql = fmt::format(
      "{} {} (SELECT generate_subscripts(?1, 1) AS place, {}) given WHERE root = ANY (ARRAY[given.p1]){}"
      " RETURNING given.place",
      head, head.starts_with("DELETE") ? "USING" : "FROM", fmt::join(columns, ", "), rest);
  return merged;
}

bool HeldRows::can_hold(std::string_view sql, std::span<const Param> params) {
  return sql.starts_with(one_row) && size_of(params) <= most_bytes;
}

bool HeldRows::try_add(std::string_view sql, std::span<const Param> params, const Connection::Refusal& refusal) {
  if (bytes_ > most_bytes) return false;
  const std::size_t place = std::ranges::find(kinds_, sql, &Rows::sql) - kinds_.begin();
  const auto [last, is_new] = places_.try_emplace({key_part(params, 0), key_part(params, 1)}, place);
  // One statement can change a row only once.
  if (!is_new && (last->second > place || (last->second == place && !kinds_[place].inserts()))) return false;
  last->second = place;
  if (place == kinds_.size()) kinds_.emplace_back(sql);
  kinds_[place].add(params, refusal);
  bytes_ += size_of(params);
  return true;
}

bool HeldRows::may_be_passed_by(std::string_view sql) const {
  return std::ranges::all_of(kinds_, [&](const Rows& rows) { return !sql.contains(rows.table()); });
}

std::vector<Rows> HeldRows::take() {
  places_.clear();
  bytes_ = 0;
  return std::exchange(kinds_, {});
}

}  // namespace sluice::persistence::postgresql
