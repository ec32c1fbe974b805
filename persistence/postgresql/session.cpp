#include "persistence/postgresql/session.hpp"

#include <endian.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <list>
#include <sluice/error.hpp>
#include <utility>

#include "definitions/values/text.hpp"
#include "persistence/database/limits.hpp"
#include "persistence/postgresql/placeholders.hpp"

namespace sluice::persistence::postgresql {
namespace {

/// Every write shares this lock, so one that takes it whole is alone.
constexpr std::int64_t writers_lock = advisory_key(INT64_MAX);

// A plan is kept for the life of its connection, and may be made while a table is still empty, so it must never prefer
// a scan to an index. A bitmap scan would not mark dead rows for the next scan to skip.
constexpr const char* common_settings =
    "SET search_path = sluice; SET default_transaction_isolation = 'read committed'; SET enable_seqscan = off;"
    "SET enable_bitmapscan = off; SET jit = off; SET max_parallel_workers_per_gather = 0;"
    "SET client_min_messages = error; SET standard_conforming_strings = on;";

/// ?1 becomes $1. Text is compared byte by byte, as in SQLite, whatever the database's locale.
std::string translated(std::string_view sql, std::span<const Oid> types) {
  return with_placeholders(sql, [&](std::size_t number) {
    return types[number - 1] == text_type ? fmt::format(R"((${} COLLATE "C"))", number) : fmt::format("${}", number);
  });
}

/// The error for the first row that a merged statement has not found, and should have.
std::exception_ptr refusal_among(const std::vector<Connection::Refusal>& refusals, const PGresult& result) {
  std::vector<bool> is_found(refusals.size());
  visit_rows(result, [&](Row& row) { is_found.at(row.integer() - 1) = true; });
  for (std::size_t row = 0; row < refusals.size(); ++row) {
    if (!is_found[row] && refusals[row]) return refusals[row]();
  }
  return nullptr;
}

std::int64_t count_of(PGresult& result) {
  const std::string_view digits = PQcmdTuples(&result);
  std::int64_t count = 0;
  std::from_chars(digits.begin(), digits.end(), count);
  return count;
}

std::string first_line(std::string_view text) { return std::string(text.substr(0, text.find('\n'))); }

/// libpq writes a line for each address that it has tried, and hints that begin with a tab. The first is often only a
/// refusal at ::1, and the real cause comes later.
std::string every_attempt(std::string_view message) {
  std::vector<std::string_view> lines = definitions::text::split(message, '\n');
  std::erase_if(lines, [](std::string_view line) { return line.empty() || line.starts_with('\t'); });
  return fmt::to_string(fmt::join(lines, "; "));
}

}  // namespace

/// Parameters in binary form.
struct Session::Bound {
  explicit Bound(std::span<const Param> params) {
    numbers.reserve(params.size());
    types.reserve(params.size());
    values.reserve(params.size());
    lengths.reserve(params.size());
    for (const Param& param : params) std::visit(*this, param.value);
    formats.assign(params.size(), 1);
  }
  explicit Bound(const std::vector<Rows::Array>& arrays) : formats(arrays.size(), 1) {
    for (const auto& [type, bytes] : arrays) add(type, bytes.data(), check_size(bytes));
  }

  /// The server infers the type of a NULL.
  void operator()(std::monostate /*null*/) { add(0, nullptr, 0); }
  void operator()(std::int64_t number) {
    add(int8_type, reinterpret_cast<const char*>(&numbers.emplace_back(htobe64(number))), sizeof number);
  }
  void operator()(const std::string* text) {
    if (needs_escape(*text)) text = &texts.emplace_back(escaped(*text));
    add(text_type, text->data(), check_size(*text));
  }
  void operator()(Blob blob) { add(bytea_type, blob.bytes.empty() ? "" : blob.bytes.data(), check_size(blob.bytes)); }

  void add(Oid type, const char* value, int length) {
    types.push_back(type);
    values.push_back(value);
    lengths.push_back(length);
  }

  std::vector<std::uint64_t> numbers;
  std::list<std::string> texts;
  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths, formats;
};

Session::Socket::Socket(Server& server, PGconn& connection)
    : server(server), descriptor(::fcntl(PQsocket(&connection), F_DUPFD_CLOEXEC, 0)) {
  if (descriptor < 0) throw Busy(fmt::format("cannot connect to {}: {}", server.name, std::strerror(errno)));
  server.add_socket(descriptor);
}

Session::Socket::~Socket() {
  server.remove_socket(descriptor);
  ::close(descriptor);
}

Session::Session(Server& server, const std::string& role, const std::string& settings) : server_(server) {
  if (server.is_hung && role != probe) throw Busy(fmt::format("{} does not answer; try again", server.name));
  // The URL overrides what comes before it. A server that vanishes is noticed within about ten seconds.
  const std::array<std::pair<const char*, const char*>, 9> options{{{"connect_timeout", "5"},
                                                                    {"keepalives_idle", "5"},
                                                                    {"keepalives_interval", "1"},
                                                                    {"tcp_user_timeout", "10000"},
                                                                    {"target_session_attrs", "read-write"},
                                                                    {"dbname", server.url.c_str()},
                                                                    {"client_encoding", "UTF8"},
                                                                    {"application_name", role.c_str()},
                                                                    {nullptr, nullptr}}};
  std::array<const char*, options.size()> names{};
  std::array<const char*, options.size()> values{};
  for (std::size_t i = 0; i < options.size(); ++i) std::tie(names.at(i), values.at(i)) = options.at(i);
  connection_.reset(PQconnectdbParams(names.data(), values.data(), 1));
  if (PQstatus(handle()) != CONNECTION_OK) {
    throw Busy(fmt::format("cannot connect to {}: {}", server.name, every_attempt(PQerrorMessage(handle()))));
  }
  socket_.emplace(server, *handle());
  PQsetNoticeProcessor(handle(), [](void*, const char*) {}, nullptr);
  script(fmt::format("{} SET lock_timeout = {}; {}", common_settings,
                     std::clamp<std::int64_t>(server.lock_timeout.count(), 1, INT32_MAX), settings)
             .c_str());
}

void Session::close() noexcept {
  if (is_open()) ++server_.losses;
  connection_.reset();
  socket_.reset();
  sent_.clear();
  held_.take();
}

bool Session::is_still_open() {
  while (is_open()) {
    pollfd socket{PQsocket(handle()), POLLIN, 0};
    if (::poll(&socket, 1, 0) <= 0) return true;
    if (PQconsumeInput(handle()) != 1) close();
  }
  return false;
}

void Session::lose(std::string_view why) {
  const std::string message =
      fmt::format("the connection to {} was lost: {}; try again", server_.name, first_line(why));
  close();
  throw Busy(message);
}

void Session::check(bool is_fine) {
  if (!is_fine) lose(is_open() ? PQerrorMessage(handle()) : "it is closed");
}

const std::string& Session::prepared(std::string_view sql, std::span<const Oid> types, std::exception_ptr* blamed) {
  if (const auto found = statements_.find(sql); found != statements_.end()) return found->second;
  const std::string name = fmt::format("s{}", ++names_);
  check(PQsendPrepare(handle(), name.c_str(), translated(sql, types).c_str(), static_cast<int>(types.size()),
                      types.data()) == 1);
  sent_.push_back({.sql = std::string(sql), .blamed = blamed});
  return statements_.emplace(sql, name).first->second;
}

void Session::open_transaction() {
  if (!std::exchange(must_begin_, false)) return;
  has_begun_ = true;
  post("BEGIN");
  post("SELECT pg_advisory_xact_lock_shared(?1)", {writers_lock});
}

void Session::hold(std::string_view sql, std::span<const Param> params, const Refusal& refusal) {
  check(is_open());
  open_transaction();
  // The failure of a merged statement must be the fault of one caller.
  if (blamed_for_held_ != blamed_) push_held();
  blamed_for_held_ = blamed_;
  while (!held_.try_add(sql, params, refusal)) push_held();
}

void Session::push_held() {
  constexpr std::size_t fewest_to_merge = 8;
  for (const Rows& rows : held_.take()) {
    if (rows.size() >= fewest_to_merge) {
      const Rows::Merged merged = rows.merged();
      push(merged.sql, Bound(merged.arrays), {.refusals = rows.refusals(), .blamed = blamed_for_held_});
      continue;
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
      push(rows.sql(), Bound(rows.params(row)), {.refusal = rows.refusals()[row], .blamed = blamed_for_held_});
    }
  }
}

void Session::push(std::string_view sql, const Bound& bound, Sent sent) {
  // Callers can combine filters into any number of different statements.
  constexpr std::size_t most_statements = 300;
  check(is_open());
  if (statements_.size() >= most_statements && sent_.empty() && PQtransactionStatus(handle()) == PQTRANS_IDLE) {
    statements_.clear();
    const bool was_to_begin = std::exchange(must_begin_, false);
    script("DEALLOCATE ALL");
    must_begin_ = was_to_begin;
  }
  open_transaction();
  check(PQsendQueryPrepared(handle(), prepared(sql, bound.types, sent.blamed).c_str(),
                            static_cast<int>(bound.types.size()), bound.values.data(), bound.lengths.data(),
                            bound.formats.data(), 1) == 1);
  sent_.push_back(std::move(sent));
}

void Session::send(std::string_view sql, std::span<const Param> params, const Refusal& refusal) {
  constexpr std::size_t most_in_flight = 2000;
  if (HeldRows::can_hold(sql, params)) {
    hold(sql, params, refusal);
  } else {
    if (blamed_for_held_ != blamed_ || !held_.may_be_passed_by(sql)) push_held();
    push(sql, Bound(params), {.refusal = refusal, .blamed = blamed_});
  }
  if (sent_.size() >= most_in_flight) settle();
}

void Session::push_query(std::string_view sql, std::span<const Param> params, Visitor visit) {
  push_held();
  push(sql, Bound(params), {.visit = std::move(visit), .blamed = blamed_});
}

std::int64_t Session::run(std::string_view sql, std::span<const Param> params, const Visitor& visit) {
  push_query(sql, params, visit ? Visitor(std::cref(visit)) : nullptr);
  settle();
  return last_count_;
}

void Session::write_alone() { execute("SELECT pg_advisory_xact_lock(?1)", {writers_lock}); }

std::int64_t Session::shard() {
  // The lock lasts as long as the session. Its first key is "Slce".
  if (!shard_)
    shard_ = integer("SELECT n FROM generate_series(0, 9999) n WHERE pg_try_advisory_lock(1399612261, n) LIMIT 1");
  return shard_.value();
}

void Session::send_commit() {
  push_held();
  must_begin_ = false;
  if (std::exchange(has_begun_, false)) post("COMMIT");
}

void Session::sync() {
  check(PQpipelineSync(handle()) == 1);
  ++server_.round_trips;
}

Result Session::receive() {
  Result result(PQgetResult(handle()));
  check(result != nullptr);
  const char* severity = PQresultErrorField(result.get(), PG_DIAG_SEVERITY_NONLOCALIZED);
  // An error with no severity is libpq's own.
  if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR &&
      (severity == nullptr || std::string_view(severity) != "ERROR")) {
    lose(PQresultErrorMessage(result.get()));
  }
  return result;
}

void Session::settle() {
  push_held();
  if (sent_.empty()) return;
  sync();
  std::vector<std::pair<Result, Visitor>> answers;
  std::exception_ptr failure;
  std::exception_ptr* culprit = nullptr;
  std::int64_t count = 0;
  for (Sent& sent : std::exchange(sent_, {})) {
    Result result = receive();
    check(Result(PQgetResult(handle())) == nullptr);
    const ExecStatusType status = PQresultStatus(result.get());
    const bool has_run = status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK;
    if (!has_run && !sent.sql.empty()) statements_.erase(sent.sql);
    if (failure) continue;
    count = has_run ? count_of(*result) : 0;
    if (!has_run) failure = error_of(*result, server_.name);
    if (has_run && count == 0 && sent.refusal) failure = sent.refusal();
    if (has_run && count < std::ssize(sent.refusals)) failure = refusal_among(sent.refusals, *result);
    if (failure) culprit = sent.blamed;
    if (sent.visit) answers.emplace_back(std::move(result), std::move(sent.visit));
  }
  check(PQresultStatus(receive().get()) == PGRES_PIPELINE_SYNC);
  if (failure) {
    try {
      std::rethrow_exception(failure);
    } catch (const Error&) {
      if (culprit == nullptr) throw;
      *culprit = failure;
      throw StartOver();
    }
  }
  // Only now, since a visitor may run other statements.
  for (const auto& [result, visit] : answers) visit_rows(*result, visit);
  last_count_ = count;
}

void Session::script(const char* sql) {
  check(is_open());
  open_transaction();
  settle();
  check(PQexitPipelineMode(handle()) == 1);
  const Result result(PQexec(handle(), sql));
  ++server_.round_trips;
  check(result != nullptr && PQstatus(handle()) == CONNECTION_OK && PQenterPipelineMode(handle()) == 1);
  if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) std::rethrow_exception(error_of(*result, server_.name));
}

void Session::rollback() noexcept {
  must_begin_ = has_begun_ = false;
  held_.take();
  for (Sent& sent : sent_) sent = {.sql = std::move(sent.sql)};
  try {
    try {
      settle();
    } catch (...) {
      check(is_open());
    }
    if (is_open() && PQtransactionStatus(handle()) != PQTRANS_IDLE) script("ROLLBACK");
  } catch (...) {
    close();
  }
}

void Session::check_clock() {
  const auto asked = Server::Clock::now();
  const auto time = integer("SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS bigint)").value();
  server_.set_clock(std::chrono::microseconds(time), asked);
}

}  // namespace sluice::persistence::postgresql
