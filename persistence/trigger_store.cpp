#include "persistence/trigger_store.hpp"

#include <fmt/core.h>

#include <array>

#include "persistence/one_statement.hpp"

namespace sluice {

std::string_view to_string(StartTrigger::State state) {
  constexpr std::array words{"offline",  "running", "failing", "waiting",  "full",
                             "finished", "error",   "paused",  "stopping", "stopped"};
  return words.at(static_cast<std::size_t>(state));
}

namespace persistence {
namespace {

using engine::Key;
using State = StartTrigger::State;

TriggerRow read_trigger(Row& row) {
  return {row.integer(),
          {row.text(), row.text(), row.text(), row.text(), row.text(), row.text(), row.text()},
          row.time(),
          row.flag(),
          static_cast<TriggerRow::Mode>(row.integer()),
          row.integer(),
          row.time(),
          row.integer(),
          row.integer(),
          row.text(),
          {static_cast<State>(row.integer()), row.maybe_time(), row.text(), row.maybe_time()}};
}

State state_of(const TriggerRow& row, std::int64_t running) {
  if (row.description.kind.empty()) return State::error;
  if (row.mode == TriggerRow::Mode::paused) return State::paused;
  if (row.mode == TriggerRow::Mode::stopped) return running > 0 ? State::stopping : State::stopped;
  return row.node.empty() ? State::offline : row.status.state;
}

}  // namespace

std::vector<TriggerRow> TriggerStore::select(std::string_view tail, const std::string& name) {
  std::vector<TriggerRow> rows;
  database_.read([&](Connection& connection) {
    connection.query(
        fmt::format("SELECT t.id, t.name, kind, version, target, origin, address, file_error, address_since,"
                    " is_removed, mode, turn, since, polls_asked, owner, n.name, activity, next_time, error, error_time"
                    " FROM start_trigger t LEFT JOIN node n ON n.id = t.owner AND n.expires > ?1 WHERE {}",
                    tail),
        {connection.now(), name}, [&](Row& row) { rows.push_back(read_trigger(row)); });
  });
  return rows;
}

std::vector<TriggerRow> TriggerStore::all() { return select("t.name > ?2 AND is_removed = 0 ORDER BY t.name", ""); }

std::optional<TriggerRow> TriggerStore::find(const std::string& name) {
  auto rows = select("t.name = ?2", name);
  return rows.empty() ? std::nullopt : std::optional(std::move(rows.front()));
}

StartTrigger TriggerStore::show(const TriggerRow& row) {
  const auto& [name, kind, version, target, origin, address, file_error] = row.description;
  StartTrigger shown{name, kind, version, target, origin, address};
  shown.node = row.node;
  shown.last_error = kind.empty() ? file_error : row.status.error;
  shown.last_error_time = row.status.error_time;
  shown.file_error = file_error;
  shown.running_instances = count_running(row.key);
  shown.state = state_of(row, shown.running_instances);
  if (shown.state == row.status.state) shown.next_time = row.status.next;
  database_.read([&](Connection& connection) {
    connection.query(
        "SELECT (SELECT max(time) FROM start_request WHERE source = ?1),"
        " (SELECT count(*) FROM start_request WHERE source = ?1 AND outcome = 0)",
        {row.key}, [&](Row& found) {
          shown.last_event_time = found.maybe_time();
          shown.set_aside = found.integer();
        });
  });
  return shown;
}

void TriggerStore::declare(Key key, const TriggerRow::Description& description, Key owner, Time now) {
  database_.write([&](Connection& connection) {
    const auto& [name, kind, version, target, origin, address, file_error] = description;
    // What the earlier owner has begun to write commits first, as a whole.
    connection.write_alone();
    connection.post(
        "INSERT INTO start_trigger AS t"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?10, 0, 0, 0, ?10, 0, ?9, 1, NULL, '', NULL, ?8, NULL)"
        " ON CONFLICT (name) DO UPDATE SET kind = ?3, version = ?4, target = ?5, origin = ?6, address = ?7,"
        " file_error = ?8, owner = ?9, is_removed = 0, since = CASE WHEN t.is_removed = 1 THEN ?10 ELSE t.since END,"
        " address_since = CASE WHEN t.is_removed = 0 AND t.address = ?7 THEN t.address_since ELSE ?10 END"
        " WHERE t.owner = ?9 OR NOT EXISTS (SELECT 1 FROM node WHERE node.id = t.owner AND expires > ?11)",
        {key, name, kind, version, target, origin, address, file_error, owner, now, connection.now()});
  });
}

void TriggerStore::remove(Key trigger) {
  write_one(database_,
            "UPDATE start_trigger SET is_removed = 1, owner = 0, error = '', error_time = NULL WHERE id = ?1",
            {trigger});
}

void TriggerStore::release(const std::string& name, Key owner) {
  write_one(database_, "UPDATE start_trigger SET owner = 0 WHERE name = ?1 AND owner = ?2", {name, owner});
}

void TriggerStore::release_all(Key owner) {
  write_one(database_, "UPDATE start_trigger SET owner = 0 WHERE owner = ?1", {owner});
}

void TriggerStore::report(Key trigger, Key owner, const TriggerRow::Status& status) {
  write_one(database_,
            "UPDATE start_trigger SET activity = ?3, next_time = ?4, error = ?5, error_time = ?6"
            " WHERE id = ?1 AND owner = ?2",
            {trigger, owner, status.state, status.next, status.error, status.error_time});
}

void TriggerStore::set_mode(Key trigger, TriggerRow::Mode mode, Time now) {
  database_.write([&](Connection& connection) {
    connection.write_alone();
    connection.post(
        "UPDATE start_trigger SET mode = ?2, turn = turn + 1, since = CASE WHEN mode = 2 THEN ?3 ELSE since END"
        " WHERE id = ?1",
        {trigger, mode, now});
  });
}

void TriggerStore::ask_for_poll(Key trigger) {
  write_one(database_, "UPDATE start_trigger SET polls_asked = polls_asked + 1 WHERE id = ?1", {trigger});
}

bool TriggerStore::is_with(Connection& connection, Key trigger, Key owner) {
  return owner == 0 || connection.integer("SELECT owner FROM start_trigger WHERE id = ?1", {trigger}) == owner;
}

void TriggerStore::restart(Connection& connection, Key trigger) {
  connection.post("UPDATE start_trigger SET turn = turn + 1 WHERE id = ?1", {trigger});
}

std::optional<std::string> TriggerStore::checkpoint(Key trigger) {
  return read_row(database_, "SELECT checkpoint FROM start_trigger WHERE id = ?1 AND checkpoint IS NOT NULL", {trigger},
                  &Row::text);
}

void TriggerStore::save_checkpoint(Connection& connection, Key trigger, Key owner, const std::string& bytes,
                                   const Connection::Refusal& refusal) {
  connection.post("UPDATE start_trigger SET checkpoint = ?3 WHERE id = ?1 AND ?2 IN (0, owner)",
                  {trigger, owner, Blob{bytes}}, refusal);
}

std::int64_t TriggerStore::count_running(Key trigger) {
  constexpr std::string_view sql = "SELECT count(*) FROM instance WHERE start_trigger = ?1 AND end_time IS NULL";
  return read_integer(database_, sql, {trigger}).value();
}

std::vector<Key> TriggerStore::some_running(Key trigger) {
  return read_rows(database_, "SELECT id FROM instance WHERE start_trigger = ?1 AND end_time IS NULL LIMIT 500",
                   {trigger}, &Row::integer);
}

std::vector<TriggerStore::Deployed> TriggerStore::deployed() {
  std::vector<Deployed> latest;
  database_.read([&](Connection& connection) {
    connection.query("SELECT name, deployment, resource FROM deployed_trigger ORDER BY name, place DESC", {},
                     [&](Row& row) {
                       Deployed each{row.text(), row.integer(), row.text()};
                       if (latest.empty() || latest.back().name != each.name) latest.push_back(std::move(each));
                     });
  });
  return latest;
}

}  // namespace persistence
}  // namespace sluice
