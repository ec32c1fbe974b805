#include "persistence/start_requests.hpp"

#include <fmt/format.h>

#include <array>

#include "persistence/one_statement.hpp"
#include "persistence/queries/collection.hpp"
#include "persistence/queries/lists.hpp"
#include "persistence/queries/page.hpp"

namespace sluice {

std::string_view to_string(StartRequest::Status status) {
  constexpr std::array words{"setAside", "running",   "completed", "cancelled", "delivered",
                             "buffered", "discarded", "readAgain", "expired"};
  return words.at(static_cast<std::size_t>(status));
}

namespace persistence {

// clang-format off
const Collection start_request_collection = {
    .noun = "start requests",
    .table = "start_request",
    .condition = "TRUE",
    .identity = {"t.id"},
    .filters = {
        {"id", Filter::key, "t.id = {0}"},
        {"trigger", Filter::plain, "t.source = (SELECT id FROM start_trigger WHERE name = {0})"},
        {"setAside", Filter::flag, "t.outcome = 0"},
        {"label", Filter::text, "t.label"},
        {"errorContains", Filter::plain, "replace(lower(t.error), lower({0}), '') <> lower(t.error)"},
        {"before", Filter::time, "t.time < {0}"},
        {"after", Filter::time, "t.time > {0}"},
    },
    .sorts = {{"time", "t.time"}},
    .columns = "t.id, s.name, t.label, t.time, t.outcome, t.root, t.instance, t.error,"
               " (SELECT is_expired FROM message WHERE t.outcome = 3 AND id = t.instance),"
               " i.id IS NOT NULL AND i.end_time IS NULL, CASE WHEN i.end_activity IS NULL THEN i.delete_reason END",
    .joins = " JOIN start_trigger s ON s.id = t.source LEFT JOIN instance i ON i.id = t.instance",
};
// clang-format on

namespace {

using engine::Key;
using Outcome = RequestRow::Outcome;
using Status = StartRequest::Status;

constexpr std::string_view mark_columns = "identity, version, note, request, is_unread, time IS NULL";

MarkRow read_mark(Row& row) { return {row.text(), row.text(), row.text(), row.integer(), row.flag(), row.flag()}; }

StartRequest read_request(Row& row) {
  constexpr std::array statuses{Status::set_aside, Status::running,   Status::delivered,
                                Status::buffered,  Status::discarded, Status::read_again};
  StartRequest request{std::to_string(row.integer()), row.text(), row.text(), row.time(),
                       statuses.at(static_cast<std::size_t>(row.integer()))};
  const engine::Ref subject{row.integer(), row.integer()};
  if (subject.key != 0)
    (request.status == Status::buffered ? request.message_id : request.process_instance_id) = subject.id();
  request.error = row.text();
  if (row.flag()) request.status = Status::expired;
  if (const bool runs = row.flag(); request.status == Status::running && !runs) {
    request.error = row.text();
    request.status = request.error.empty() ? Status::completed : Status::cancelled;
  }
  return request;
}

Param record_of(const RequestRow& row) { return row.outcome == Outcome::set_aside ? Blob{row.record} : Param(); }

}  // namespace

void StartRequests::add(Connection& connection, const RequestRow& row, Gate gate, const Connection::Refusal& closed) {
  connection.post(
      "INSERT INTO start_request SELECT ?1, id, ?3, ?4, ?5, ?6, ?7, ?8, ?9 FROM start_trigger"
      " WHERE id = ?2 AND is_removed = 0 AND (mode = 0 OR ?10 = 0) AND ?11 IN (0, owner)",
      {row.key, row.trigger, row.time, row.label, row.outcome, row.subject.root, row.subject.key, row.error,
       record_of(row), gate.must_be_on, gate.owner},
      closed);
}

void StartRequests::replace(Connection& connection, const RequestRow& row) {
  connection.post(
      "UPDATE start_request SET time = CASE WHEN ?3 = 0 THEN time ELSE ?2 END, outcome = ?3, root = ?4, instance = ?5, "
      "error = ?6, record = ?7"
      " WHERE id = ?1 AND outcome = 0",
      {row.key, row.time, row.outcome, row.subject.root, row.subject.key, row.error, record_of(row)}, [key = row.key] {
        return std::make_exception_ptr(Conflict(fmt::format("start request {} is not set aside", key)));
      });
}

void StartRequests::set_mark(Connection& connection, Key trigger, const std::string& key, const MarkRow& mark,
                             Key earlier, Time now, const Connection::Refusal& overtaken) {
  connection.post(
      "INSERT INTO start_mark AS m VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (source, key)"
      " DO UPDATE SET version = ?4, note = ?5, request = ?6, is_unread = ?7, time = ?8 WHERE m.request = ?9",
      {trigger, key, Blob{mark.id}, Blob{mark.version}, Blob{mark.note}, mark.request, mark.is_unread,
       mark.is_kept ? Param() : now, earlier},
      overtaken);
}

void StartRequests::set_note(Connection& connection, Key trigger, const std::string& key, const std::string& note) {
  connection.post("UPDATE start_mark SET note = ?3 WHERE source = ?1 AND key = ?2", {trigger, key, Blob{note}});
}

void StartRequests::forget(Connection& connection, Key trigger, const std::string& key, Key request) {
  connection.post("DELETE FROM start_mark WHERE source = ?1 AND key = ?2 AND ?3 IN (0, request)",
                  {trigger, key, request});
}

std::map<std::string, MarkRow> StartRequests::marks(Key trigger, const std::vector<std::string>& keys) {
  std::map<std::string, MarkRow> found;
  if (keys.empty()) return found;
  database_.read([&](Connection& connection) {
    connection.query(fmt::format("SELECT key, {} FROM start_mark WHERE source = ?1 AND key IN {}", mark_columns,
                                 lists::texts_in("?2")),
                     {trigger, fmt::format(R"(["{}"])", fmt::join(keys, R"(",")"))}, [&](Row& row) {
                       std::string key = row.text();
                       found.emplace(std::move(key), read_mark(row));
                     });
  });
  return found;
}

void StartRequests::each_kept_mark(Key trigger, const std::function<void(MarkRow)>& visit) {
  database_.scan([&](Connection& connection) {
    connection.query(fmt::format("SELECT {} FROM start_mark WHERE source = ?1 AND time IS NULL", mark_columns),
                     {trigger}, [&](Row& row) { visit(read_mark(row)); });
  });
}

Page<StartRequest> StartRequests::list(const Criteria& criteria) {
  return read_page(database_, Selection(start_request_collection, criteria), read_request);
}

std::optional<RequestRow> StartRequests::row(Key request) {
  return read_row(database_,
                  "SELECT source, time, label, outcome, root, instance, error, record FROM start_request WHERE id = ?1",
                  {request}, [&](Row& row) {
                    return RequestRow{request,
                                      row.integer(),
                                      row.time(),
                                      row.text(),
                                      static_cast<Outcome>(row.integer()),
                                      {row.integer(), row.integer()},
                                      row.text(),
                                      row.text()};
                  });
}

bool StartRequests::prune(Time now) {
  constexpr std::string_view old_requests = "SELECT id FROM start_request WHERE time < ?1 AND outcome <> 0 LIMIT 500";
  constexpr std::string_view old_marks = "SELECT source, key FROM start_mark WHERE time < ?1 LIMIT 500";
  const Time limit = now - retention;
  bool has_some = false;
  database_.read([&](Connection& connection) {
    has_some = connection.integer(old_requests, {limit}) || connection.integer(old_marks, {limit});
  });
  if (!has_some) return false;
  database_.write([&](Connection& connection) {
    const std::string_view skip = connection.skip_locked();
    connection.post(fmt::format("DELETE FROM start_request WHERE id IN ({}{})", old_requests, skip), {limit});
    connection.post(fmt::format("DELETE FROM start_mark WHERE (source, key) IN ({}{})", old_marks, skip), {limit});
  });
  return true;
}

}  // namespace persistence
}  // namespace sluice
