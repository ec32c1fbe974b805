#include "persistence/variable_index.hpp"

#include <algorithm>
#include <sluice/error.hpp>

#include "engine/correlation.hpp"
#include "persistence/one_statement.hpp"

namespace sluice::persistence {

using engine::Ref;

void VariableIndex::note(Connection& connection, Ref instance, const std::string& name, std::int64_t hint) {
  connection.post(
      "INSERT INTO variable_hint SELECT ?1, ?2, ?3 FROM correlation_name WHERE name = ?4"
      " AND EXISTS (SELECT 1 FROM execution WHERE root = ?1 AND id = ?2) ON CONFLICT DO NOTHING",
      {instance.root, instance.key, hint, name});
}

void VariableIndex::forget(Connection& connection, Ref instance) {
  connection.post("DELETE FROM variable_hint WHERE root = ?1 AND instance = ?2", {instance.root, instance.key});
}

std::vector<std::string> VariableIndex::names() {
  return read_rows(database_, "SELECT name FROM correlation_name", {}, &Row::text);
}

void VariableIndex::fill(const std::string& name) {
  // From this commit on every step notes the name, so what is read afterwards need not be one snapshot.
  database_.write([&](Connection& connection) {
    connection.write_alone();
    connection.post("INSERT INTO correlation_name VALUES (?1, 0) ON CONFLICT DO NOTHING", {name});
  });
  for (std::optional<engine::Key> after = 0; after;) {
    std::vector<std::pair<Ref, std::int64_t>> hints;
    after = reader_.some_trees(*after, [&](engine::Key root, const engine::Token& token) {
      if (!token.definition->process->takes_messages) return;
      const auto small = token.variables.find(name);
      const auto value = small != token.variables.end() ? small->second
                         : token.has_variable_rows      ? reader_.variable_row({root, token.scope}, name)
                                                        : std::nullopt;
      if (value) hints.emplace_back(Ref{root, token.instance}, engine::correlation::hint(name, *value));
    });
    database_.write([&](Connection& connection) {
      for (const auto& [instance, hint] : hints) note(connection, instance, name, hint);
      if (!after) connection.post("UPDATE correlation_name SET is_indexed = 1 WHERE name = ?1", {name});
    });
  }
}

void VariableIndex::require(const std::string& name) {
  {
    const std::lock_guard lock(mutex_);
    if (indexed_.contains(name)) return;
  }
  const auto only_one_fills_it = database_.locks().acquire_named("correlation name", name);
  if (read_integer(database_, "SELECT is_indexed FROM correlation_name WHERE name = ?1", {name}) != 1) {
    constexpr std::size_t most_names = 1000;
    if (const auto known = names(); known.size() >= most_names && !std::ranges::contains(known, name)) {
      throw InvalidArgument("messages can be correlated by at most 1,000 different variables");
    }
    fill(name);
  }
  const std::lock_guard lock(mutex_);
  indexed_.insert(name);
}

std::int64_t VariableIndex::rarest(const std::string& message, const Variables& correlation) {
  std::pair<std::int64_t, std::int64_t> best{INT64_MAX, 0};
  for (const auto& [name, value] : correlation) {
    require(name);
    const std::int64_t hint = engine::correlation::hint(name, value);
    if (correlation.size() == 1) return hint;
    const auto count =
        read_integer(database_,
                     "SELECT count(*) FROM (SELECT 1 FROM variable_hint WHERE hint = ?1 UNION ALL SELECT 1 FROM message"
                     " WHERE business_key = '' AND name = ?2 AND hint = ?1 AND is_expired = 0 LIMIT 100) sharers",
                     {hint, message});
    best = std::min(best, {count.value(), hint});
  }
  return best.second;
}

}  // namespace sluice::persistence
