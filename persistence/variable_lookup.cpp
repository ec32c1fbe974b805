#include "persistence/variable_lookup.hpp"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <set>
#include <sluice/error.hpp>

#include "definitions/expression/operators.hpp"
#include "persistence/database/books.hpp"
#include "persistence/one_statement.hpp"
#include "persistence/queries/scopes.hpp"

namespace sluice::persistence {
namespace {

using engine::Key;
using engine::Ref;

constexpr int batch = 500;

/// The same for all values that a filter takes as equal.
std::string rough_form(const Value& value) {
  const Type type = value.type();
  if (definitions::juel::is_number(type)) {
    const std::string digits = value.to_string();
    double number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return fmt::format("n{}", number == 0 ? 0 : std::bit_cast<std::int64_t>(number));
  }
  // Dates differ in how they write a fraction of a second, and JSON in the order of its members.
  if (type == Type::date || type == Type::instant) return 't' + value.to_string().substr(0, 19);
  if (type == Type::json) return "j";
  return fmt::format("{}{}{}", type_name(type), value.bits(), std::string_view(value.text()).substr(0, 4096));
}

/// It is stored.
std::int64_t hash_of(std::string_view name, const Value& value) {
  return static_cast<std::int64_t>(engine::stable_hash(rough_form(value), engine::stable_hash(name)) >> 1U);
}

void note_progress(Connection& connection, const VariableLookup::Index& index, std::optional<Key> last,
                   VariableLookup::State done) {
  connection.post("UPDATE indexed_variable SET state = ?4, reached = ?5 WHERE id = ?1 AND state = ?2 AND reached = ?3",
                  {index.id, index.state, index.reached, last ? index.state : done, last.value_or(0)});
}

}  // namespace

std::vector<VariableLookup::Index> VariableLookup::select(std::string_view condition) {
  return read_rows(
      database_, fmt::format("SELECT id, name, state, reached FROM indexed_variable WHERE {} ORDER BY name", condition),
      {}, [](Row& row) { return Index{row.integer(), row.text(), static_cast<State>(row.integer()), row.integer()}; });
}

std::vector<VariableLookup::Index> VariableLookup::list() { return select("state IN (0, 1)"); }

std::optional<VariableLookup::Index> VariableLookup::unfinished() {
  const auto found = select("state IN (0, 2)");
  return found.empty() ? std::nullopt : std::optional(found.front());
}

void VariableLookup::add(const std::string& name) {
  database_.write([&](Connection& connection) {
    connection.write_alone();
    if (connection.integer("SELECT 1 FROM indexed_variable WHERE name = ?1 AND state < 2", {name})) return;
    if (connection.integer("SELECT 1 FROM indexed_variable WHERE state < 2 LIMIT 1 OFFSET ?1", {most_indexes - 1})) {
      throw InvalidArgument(fmt::format("at most {} variables can be indexed", most_indexes));
    }
    connection.post("INSERT INTO indexed_variable SELECT count(*) + 1, ?1, 0, 0 FROM indexed_variable", {name});
  });
}

bool VariableLookup::drop(const std::string& name) {
  bool was_there = false;
  database_.write([&](Connection& connection) {
    connection.write_alone();
    was_there = connection.execute("UPDATE indexed_variable SET state = 2, reached = 0 WHERE name = ?1 AND state < 2",
                                   {name}) > 0;
  });
  return was_there;
}

void VariableLookup::advance(const Index& index) {
  index.state == VariableLookup::State::filling ? fill(index) : clear(index);
}

void VariableLookup::fill(const Index& index) {
  std::vector<Ref> instances;
  std::vector<std::pair<Ref, std::int64_t>> entries;
  database_.snapshot([&](Connection& connection) {
    connection.query("SELECT root, id FROM instance WHERE id > ?1 ORDER BY id LIMIT ?2", {index.reached, batch},
                     [&](Row& row) { instances.push_back({row.integer(), row.integer()}); });
    const StoredScopes scopes(connection, catalog_, instances);
    for (const Ref& instance : instances) {
      scopes.any(instance.key, index.name, [&](const Value& value) {
        entries.emplace_back(instance, hash_of(index.name, value));
        return true;
      });
    }
  });
  database_.write([&](Connection& connection) {
    // An entry that a step has made meanwhile is the newer.
    for (const auto& [instance, hash] : entries) {
      connection.post(
          "INSERT INTO indexed_value SELECT root, id, ?2, ?3 FROM instance WHERE id = ?1"
          " AND EXISTS (SELECT 1 FROM indexed_variable WHERE id = ?2 AND state = 0) ON CONFLICT DO NOTHING",
          {instance.key, index.id, hash});
    }
    note_progress(connection, index,
                  std::ssize(instances) == batch ? std::optional(instances.back().key) : std::nullopt,
                  VariableLookup::State::ready);
  });
}

void VariableLookup::clear(const Index& index) {
  database_.write([&](Connection& connection) {
    const auto last = connection.integer(
        "SELECT root FROM indexed_value WHERE root > ?1 ORDER BY root LIMIT 1 OFFSET ?2", {index.reached, batch});
    connection.post("DELETE FROM indexed_value WHERE root > ?1 AND root <= ?2 AND variable = ?3",
                    {index.reached, last.value_or(INT64_MAX), index.id});
    note_progress(connection, index, last, VariableLookup::State::gone);
  });
}

void VariableLookup::note(Connection& connection, Key root, const engine::Changes& changes) {
  for (const auto& [id, name] : connection.books->indexed_variables(connection)) {
    for (const engine::Token* token : changes.tokens) {
      if (!token->is_instance()) continue;
      const Value* value = nullptr;
      if (const auto small = token->variables.find(name); small != token->variables.end()) {
        value = &small->second;
      } else if (const auto row = changes.variable_rows.find({token->scope, name});
                 row != changes.variable_rows.end() && row->second.changed && row->second.value) {
        value = &*row->second.value;
      }
      if (value == nullptr) continue;
      connection.post(
          "INSERT INTO indexed_value VALUES (?1, ?2, ?3, ?4)"
          " ON CONFLICT (root, instance, variable) DO UPDATE SET hash = ?4 WHERE indexed_value.hash <> ?4",
          {root, token->key, id, hash_of(name, *value)});
    }
  }
}

std::string VariableLookup::candidates(Connection& connection, const VariableCondition& condition) {
  std::set<std::int64_t> hashes;
  for (const Value& value : condition.sought()) hashes.insert(hash_of(condition.name(), value));
  if (hashes.empty() ||
      !connection.integer("SELECT 1 FROM indexed_variable WHERE name = ?1 AND state = 1", {condition.name()})) {
    return {};
  }
  return fmt::format("FROM indexed_value WHERE hash IN ({})", fmt::join(hashes, ", "));
}

}  // namespace sluice::persistence
