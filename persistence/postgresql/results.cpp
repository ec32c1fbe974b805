#include "persistence/postgresql/results.hpp"

#include <fmt/core.h>

#include <list>
#include <sluice/error.hpp>

namespace sluice::persistence::postgresql {
namespace {

/// U+FDD0
constexpr std::string_view escape = "\xEF\xB7\x90";

std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; (at = text.find(escape)) != std::string_view::npos;) {
    plain.append(text.substr(0, at));
    text.remove_prefix(at + escape.size());
    plain.append(text.starts_with('0') ? std::string_view("\0", 1) : escape);
    text.remove_prefix(std::min<std::size_t>(1, text.size()));
  }
  return plain.append(text);
}

/// Its values are in binary form.
class ResultRow final : public Row {
 public:
  ResultRow(const PGresult& result, int row) : result_(&result), row_(row) {}

  std::optional<std::int64_t> maybe_integer() override {
    const int column = next_++;
    if (PQgetisnull(result_, row_, column) != 0) return std::nullopt;
    const Oid type = PQftype(result_, column);
    if (type != int8_type && type != int4_type && type != int2_type && type != bool_type) {
      throw StorageError(fmt::format("the column '{}' is not an integer", PQfname(result_, column)));
    }
    const std::string_view bytes = value(column);
    std::uint64_t bits = static_cast<signed char>(bytes.front()) < 0 ? ~std::uint64_t{0} : 0;
    for (const char byte : bytes) bits = (bits << 8U) | static_cast<unsigned char>(byte);
    return static_cast<std::int64_t>(bits);
  }

  std::string_view bytes() override {
    const int column = next_++;
    const std::string_view bytes = value(column);
    if (PQftype(result_, column) != text_type || !bytes.contains(escape)) return bytes;
    return texts_.emplace_back(unescaped(bytes));
  }

 private:
  std::string_view value(int column) const {
    return {PQgetvalue(result_, row_, column), static_cast<std::size_t>(PQgetlength(result_, row_, column))};
  }

  const PGresult* result_;
  int row_;
  int next_ = 0;
  std::list<std::string> texts_;
};

}  // namespace

bool needs_escape(std::string_view text) { return text.contains('\0') || text.contains(escape); }

std::string escaped(std::string_view text) {
  std::string stored;
  for (const char c : text) {
    if (c == '\0') {
      stored.append(escape) += '0';
    } else {
      stored += c;
      if (stored.ends_with(escape)) stored += '1';
    }
  }
  return stored;
}

void visit_rows(const PGresult& result, const Connection::Visitor& visit) {
  for (int index = 0, count = PQntuples(&result); index < count; ++index) {
    ResultRow row(result, index);
    visit(row);
  }
}

std::exception_ptr error_of(const PGresult& result, const std::string& database) {
  const auto field = [&](int name) {
    const char* text = PQresultErrorField(&result, name);
    return std::string_view(text != nullptr ? text : "");
  };
  const std::string_view code = field(PG_DIAG_SQLSTATE);
  const std::string message = fmt::format("database {}: {}", database, field(PG_DIAG_MESSAGE_PRIMARY));
  if (code == "40P01") return std::make_exception_ptr(StartOver());
  if (code == "22021") return std::make_exception_ptr(InvalidArgument("text must be UTF-8"));
  // It has the same code for limits that are no fault of the caller's, as when transaction ids are about to wrap
  // around.
  const bool is_of_an_index =
      !field(PG_DIAG_CONSTRAINT_NAME).empty() || field(PG_DIAG_SOURCE_FUNCTION).starts_with("index_form_tuple");
  if (code == "54000" && is_of_an_index) {
    return std::make_exception_ptr(InvalidArgument("a name or key is too long to be indexed"));
  }
  // No lock in time, too little of some resource, an operator's intervention, and a server that has become a standby.
  if (code == "55P03" || code.starts_with("53") || code.starts_with("57") || code == "25006") {
    return std::make_exception_ptr(Busy(message + "; try again"));
  }
  return std::make_exception_ptr(StorageError(message));
}

}  // namespace sluice::persistence::postgresql
