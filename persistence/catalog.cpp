#include "persistence/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <sluice/error.hpp>

#include "definitions/load.hpp"
#include "persistence/one_statement.hpp"

namespace sluice::persistence {
namespace {

using engine::Key;

struct Version {
  Key definition = 0;
  std::int64_t number = 0;
  Key deployment = 0;
};

Version latest_version(Connection& connection, const std::string& process_key) {
  Version version;
  connection.query(
      "SELECT id, version, deployment FROM definition WHERE key = ?1 AND deleted = 0 ORDER BY version DESC LIMIT 1",
      {process_key}, [&](Row& row) { version = {row.integer(), row.integer(), row.integer()}; });
  return version;
}

/// By process key.
std::map<std::string, Version> versions_in_file_of(Database& database, Key definition) {
  std::map<std::string, Version> versions;
  database.read([&](Connection& connection) {
    connection.query(
        "SELECT s.key, s.id, s.version FROM definition d"
        " JOIN definition s ON s.deployment = d.deployment AND s.resource = d.resource WHERE d.id = ?1",
        {definition}, [&](Row& row) {
          Version& version = versions[row.text()];
          version = {row.integer(), row.integer()};
        });
  });
  return versions;
}

/// For order.bpmn, that is order.KEY.png or order.png, or the same in another format.
std::string diagram_of(const std::string& process_key, std::string_view model, const std::set<std::string>& files) {
  const std::string_view stem = model.substr(0, model.rfind(".bpmn"));
  for (const std::string_view format : {"png", "jpg", "gif", "svg"}) {
    for (const auto& name : {fmt::format("{}.{}.{}", stem, process_key, format), fmt::format("{}.{}", stem, format)}) {
      if (files.contains(name)) return name;
    }
  }
  return {};
}

void write_candidate_starters(Connection& connection, Key definition, const definitions::Process& process) {
  for (const bool is_group : {false, true}) {
    for (const std::string& name : is_group ? process.candidate_starter_groups : process.candidate_starter_users) {
      connection.execute("INSERT INTO candidate_starter VALUES (?1, ?2, ?3)", {definition, is_group, name});
    }
  }
}

}  // namespace

std::optional<Key> Catalog::find_unchanged(const std::vector<File>& files) {
  std::set<Key> deployments;
  database_.read([&](Connection& connection) {
    for (const File& file : files) {
      for (const auto& process : file.processes)
        deployments.insert(latest_version(connection, process->key).deployment);
      if (file.trigger.empty()) continue;
      deployments.insert(
          connection
              .integer("SELECT deployment FROM deployed_trigger WHERE name = ?1 ORDER BY place DESC LIMIT 1",
                       {file.trigger})
              .value_or(0));
    }
  });
  if (deployments.size() != 1) return std::nullopt;
  const Key deployment = *deployments.begin();
  const auto is_stored = [&](const File& file) { return resource(deployment, file.name) == file.content; };
  const bool is_same = resource_names(deployment).size() == files.size() && std::ranges::all_of(files, is_stored);
  return is_same ? std::optional(deployment) : std::nullopt;
}

Catalog::Deployed Catalog::deploy(const std::string& name, Time now, const std::vector<File>& files,
                                  bool skip_unchanged, const Commit& commit) {
  auto lock = database_.locks().acquire(Locks::catalog);
  if (const auto same = skip_unchanged ? find_unchanged(files) : std::nullopt) return {*same, true};

  struct New {
    Key key;
    std::int64_t version;
    const File& file;
    const definitions::Process& process;
  };
  const Key deployment = keys_.next();
  std::vector<New> added;
  std::vector<Succession> successions;
  std::set<std::string> file_names;
  for (const File& file : files) {
    file_names.insert(file.name);
    for (const auto& process : file.processes) {
      Version last;
      database_.read([&](Connection& connection) { last = latest_version(connection, process->key); });
      const New& next = added.emplace_back(New{keys_.next(), last.number + 1, file, *process});
      successions.push_back(
          {last.definition != 0 ? &get(last.definition) : nullptr, &keep(next.key, next.version, process)});
    }
  }
  lock.restamp();
  commit(successions, [&](Connection& connection) {
    connection.execute("INSERT INTO deployment VALUES (?1, ?2, ?3, 0)", {deployment, name, now});
    for (const File& file : files) {
      connection.execute("INSERT INTO resource VALUES (?1, ?2, ?3)", {deployment, file.name, Blob{file.content}});
      if (file.trigger.empty()) continue;
      connection.execute(
          "INSERT INTO deployed_trigger SELECT ?1, ?2, ?3, coalesce(max(place), 0) + 1 FROM deployed_trigger WHERE "
          "name = ?1",
          {file.trigger, deployment, file.name});
    }
    for (const auto& [key, version, file, process] : added) {
      const std::string diagram = diagram_of(process.key, file.name, file_names);
      connection.execute("INSERT INTO definition VALUES (?1, ?2, ?3, 0, ?4, ?5, ?6, ?7, ?8, ?9, ?10, 0, ?11)",
                         {key, process.key, version, deployment, file.name, process.name, process.category,
                          process.has_diagram, process.has_start_form, process.description, null_if_empty(diagram)});
      write_candidate_starters(connection, key, process);
    }
  });
  return {deployment, false};
}

bool Catalog::retire(Key deployment, const Commit& commit) {
  struct InUse {};
  auto lock = database_.locks().acquire(Locks::catalog);
  const auto replaced =
      read_rows(database_,
                "SELECT id, (SELECT id FROM definition WHERE key = d.key AND deleted = 0 AND id <> d.id"
                "  ORDER BY version DESC LIMIT 1) FROM definition d WHERE deployment = ?1 AND deleted = 0"
                " AND NOT EXISTS (SELECT 1 FROM definition WHERE key = d.key AND deleted = 0 AND version > d.version)",
                {deployment}, [](Row& row) { return std::pair{row.integer(), row.integer()}; });
  std::vector<Succession> successions;
  successions.reserve(replaced.size());
  for (const auto& [latest, earlier] : replaced)
    successions.push_back({&get(latest), earlier != 0 ? &get(earlier) : nullptr});
  lock.restamp();
  try {
    commit(successions, [&](Connection& connection) {
      connection.write_alone();
      if (connection.integer("SELECT 1 FROM instance WHERE definition > 0 AND end_time IS NULL"
                             " AND definition IN (SELECT id FROM definition WHERE deployment = ?1) LIMIT 1",
                             {deployment})) {
        throw InUse();
      }
      connection.execute("UPDATE deployment SET deleted = 1 WHERE id = ?1", {deployment});
      connection.execute("DELETE FROM deployed_trigger WHERE deployment = ?1", {deployment});
      connection.execute(
          "DELETE FROM planned_suspension WHERE definition IN (SELECT id FROM definition WHERE deployment = ?1)",
          {deployment});
      connection.execute("UPDATE definition SET deleted = 1 WHERE deployment = ?1", {deployment});
    });
  } catch (const InUse&) {
    return false;
  }
  return true;
}

void Catalog::purge(Key deployment) {
  // None of its instances runs, but a signal on its way may still go by the name of one of its elements.
  const auto need =
      read_integer(database_,
                   "SELECT 1 FROM definition d WHERE deployment = ?1 AND (EXISTS (SELECT 1 FROM instance"
                   "  WHERE definition = d.id AND definition > 0 AND end_time IS NOT NULL) OR EXISTS (SELECT 1"
                   "  FROM execution WHERE definition = d.id AND definition > 0 AND activity IS NOT NULL)) LIMIT 1",
                   {deployment});
  if (need) return;
  database_.write([&](Connection& connection) {
    connection.execute(
        "DELETE FROM candidate_starter WHERE definition IN (SELECT id FROM definition WHERE deployment = ?1)",
        {deployment});
    connection.execute("DELETE FROM definition WHERE deployment = ?1", {deployment});
    connection.execute("DELETE FROM resource WHERE deployment = ?1", {deployment});
    connection.execute("DELETE FROM deployment WHERE id = ?1", {deployment});
  });
}

void Catalog::set_category(Key definition, const std::string& category) {
  write_one(database_, "UPDATE definition SET category = ?2 WHERE id = ?1", {definition, category});
}

const engine::Definition& Catalog::keep(Key key, std::int64_t version,
                                        std::shared_ptr<const definitions::Process> process) {
  engine::Definition definition{key, engine::definition_id(process->key, version, key), std::move(process)};
  const std::lock_guard lock(mutex_);
  return definitions_.try_emplace(key, std::move(definition)).first->second;
}

const engine::Definition& Catalog::get(Key definition) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = definitions_.find(definition); found != definitions_.end()) return found->second;
  }
  std::string process_key;
  std::int64_t version = 0;
  definitions::Model model;
  database_.read([&](Connection& connection) {
    connection.query(
        "SELECT d.key, d.version, r.name, r.content FROM definition d"
        " JOIN resource r ON r.deployment = d.deployment AND r.name = d.resource WHERE d.id = ?1",
        {definition}, [&](Row& row) {
          process_key = row.text();
          version = row.integer();
          const std::string file = row.text();
          model = definitions::load_deployed(file, row.bytes());
        });
  });
  if (definitions::has_errors(model.problems)) {
    throw StorageError(fmt::format("a stored model cannot be loaded: {}", InvalidModel(model.problems).what()));
  }
  std::map<std::string, Version> versions{{process_key, {definition, version}}};
  // The other processes of its file are kept too, or each would compile them all again.
  if (model.processes.size() > 1) versions = versions_in_file_of(database_, definition);
  const engine::Definition* wanted = nullptr;
  for (auto& process : model.processes) {
    const auto stored = versions.find(process->key);
    if (stored == versions.end()) continue;
    const engine::Definition& kept = keep(stored->second.definition, stored->second.number, std::move(process));
    if (kept.key == definition) wanted = &kept;
  }
  if (wanted != nullptr) return *wanted;
  throw NotFound(fmt::format("there is no process definition number {}", definition));
}

const engine::Definition& Catalog::latest(const std::string& process_key) {
  Locks& locks = database_.locks();
  const std::uint64_t stamp = locks.catalog_stamp();
  {
    const std::lock_guard lock(mutex_);
    const auto found = latest_.find(process_key);
    if (found != latest_.end() && found->second.stamp == stamp) return *found->second.definition;
  }
  // What is read while a deployment is under way is right for now, but must not be kept.
  const auto is_settled = locks.try_acquire(Locks::catalog);
  Key key = 0;
  database_.read([&](Connection& connection) { key = latest_version(connection, process_key).definition; });
  if (key == 0) {
    throw NotFound(fmt::format("no process with the key '{}' is deployed", printable(process_key, 300)));
  }
  const engine::Definition& definition = get(key);
  const std::lock_guard lock(mutex_);
  if (is_settled) latest_.insert_or_assign(process_key, Latest{stamp, &definition});
  return definition;
}

const engine::Definition* Catalog::select(std::string_view sql, Connection::Params params) {
  const auto key = read_integer(database_, sql, params);
  return key ? &get(*key) : nullptr;
}

const engine::Definition* Catalog::find(const std::string& process_key, std::int64_t version) {
  return select("SELECT id FROM definition WHERE key = ?1 AND version = ?2 AND deleted = 0", {process_key, version});
}

const engine::Definition* Catalog::find(const std::string& process_key, const engine::Definition& beside) {
  return select(
      "SELECT id FROM definition WHERE key = ?1 AND deployment = (SELECT deployment FROM definition WHERE id = ?2)",
      {process_key, beside.key});
}

const engine::Definition& Catalog::by_id(const Id& id) {
  const auto* found =
      select("SELECT id FROM definition WHERE id = ?1 AND deleted = 0", {engine::parse_definition_id(id).value_or(0)});
  if (found != nullptr && found->id == id) return *found;
  throw NotFound(fmt::format("there is no process definition with the id '{}'", printable(id, 300)));
}

std::vector<std::string> Catalog::resource_names(Key deployment) {
  return read_rows(database_, "SELECT name FROM resource WHERE deployment = ?1 ORDER BY name", {deployment},
                   &Row::text);
}

std::optional<std::string> Catalog::resource(Key deployment, const std::string& name) {
  return read_row(database_, "SELECT content FROM resource WHERE deployment = ?1 AND name = ?2", {deployment, name},
                  &Row::text);
}

}  // namespace sluice::persistence
