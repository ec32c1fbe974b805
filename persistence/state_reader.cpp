#include "persistence/state_reader.hpp"

#include "persistence/codec/state.hpp"
#include "persistence/queries/lists.hpp"

namespace sluice::persistence {

using engine::Key;
using engine::Ref;

void StateReader::read(const Work& work) { snapshot_ != nullptr ? work(*snapshot_) : database_.read(work); }

void StateReader::query(std::string_view sql, Connection::Params params, const Connection::Visitor& visit) {
  read([&](Connection& connection) { connection.query(sql, params, visit); });
}

std::vector<Key> StateReader::keys(std::string_view sql, Connection::Params params) {
  std::vector<Key> found;
  query(sql, params, [&](Row& row) { found.push_back(row.integer()); });
  return found;
}

std::unique_ptr<engine::Token> StateReader::decode(Key root, std::string_view bytes) {
  return codec::decode_token(root, bytes, [&](Key key) -> const engine::Definition& { return catalog_.get(key); });
}

std::unique_ptr<engine::Token> StateReader::token(Ref ref) {
  std::unique_ptr<engine::Token> found;
  query("SELECT state FROM execution WHERE root = ?1 AND id = ?2", {ref.root, ref.key},
        [&](Row& row) { found = decode(ref.root, row.bytes()); });
  return found;
}

void StateReader::each_token(Key root, const std::function<void(engine::Token&)>& visit) {
  query("SELECT state FROM execution WHERE root = ?1", {root}, [&](Row& row) { visit(*decode(root, row.bytes())); });
}

std::multimap<Key, std::unique_ptr<engine::Token>> StateReader::read_ahead(const std::vector<Key>& roots) {
  constexpr std::size_t usual_tokens = 8;
  static const std::string sql =
      "SELECT root, state FROM execution WHERE root IN " + lists::integers_in("?1") + " LIMIT ?2";
  std::multimap<Key, std::unique_ptr<engine::Token>> found;
  query(sql, {lists::of(roots), usual_tokens * roots.size()}, [&](Row& row) {
    const Key root = row.integer();
    found.emplace(root, decode(root, row.bytes()));
  });
  return found;
}

std::optional<Key> StateReader::some_trees(Key after, const std::function<void(Key, const engine::Token&)>& visit) {
  const Key last =
      keys("SELECT max(root) FROM (SELECT root FROM execution WHERE root > ?1 ORDER BY root LIMIT 2000) page", {after})
          .at(0);
  query("SELECT root, state FROM execution WHERE root > ?1 AND root <= ?2", {after, last}, [&](Row& row) {
    const Key root = row.integer();
    visit(root, *decode(root, row.bytes()));
  });
  return last != 0 ? std::optional(last) : std::nullopt;
}

Connection::Visitor StateReader::decode_into(Tokens& tokens, Key root) {
  return [this, &tokens, root](Row& row) { tokens.push_back(decode(root, row.bytes())); };
}

StateReader::Tokens StateReader::children(Ref parent) {
  Tokens found;
  query("SELECT state FROM execution WHERE root = ?1 AND parent = ?2", {parent.root, parent.key},
        decode_into(found, parent.root));
  return found;
}

StateReader::Tokens StateReader::children_at(Ref parent, const std::string& activity) {
  Tokens found;
  read([&](Connection& connection) {
    connection.query(fmt::format("SELECT state FROM execution{} WHERE root = ?1 AND parent = ?2 AND activity = ?3",
                                 connection.by_index("execution_by_activity")),
                     {parent.root, parent.key, activity}, decode_into(found, parent.root));
  });
  return found;
}

StateReader::Tokens StateReader::some_active_children(Ref parent) {
  Tokens found;
  query("SELECT state FROM execution WHERE root = ?1 AND parent = ?2 AND awaits <> 'standby' ORDER BY id LIMIT 4",
        {parent.root, parent.key}, decode_into(found, parent.root));
  return found;
}

std::vector<Key> StateReader::tokens_at(Ref instance, const std::string& activity) {
  if (activity.empty()) {
    return keys("SELECT id FROM execution WHERE root = ?1 AND instance = ?2", {instance.root, instance.key});
  }
  return keys("SELECT id FROM execution WHERE root = ?1 AND instance = ?2 AND activity = ?3",
              {instance.root, instance.key, activity});
}

std::vector<Key> StateReader::subscribers(Key root, engine::Subscription::Type type, const std::string& name) {
  return keys("SELECT execution FROM subscription WHERE name = ?1 AND type = ?2 AND root = ?3",
              {name, std::string(to_string(type)), root});
}

std::vector<Key> StateReader::listening_roots(const std::string& signal, Key after, Time since, std::size_t most) {
  return keys(
      "SELECT DISTINCT root FROM subscription WHERE name = ?1 AND type = 'signal' AND root > ?2 AND created <= ?3"
      " ORDER BY root LIMIT ?4",
      {signal, after, since, most});
}

Key StateReader::last_listening_root(const std::string& signal) {
  return keys("SELECT max(root) FROM subscription WHERE name = ?1 AND type = 'signal'", {signal}).at(0);
}

std::vector<Key> StateReader::starters(Key definition, const std::string& start_event) {
  return keys("SELECT root FROM execution WHERE activity = ?1 AND definition = ?2 AND instance = 0 AND id = root",
              {start_event, definition});
}

Key StateReader::token_of_job(Ref job) {
  const auto found = keys("SELECT execution FROM job WHERE root = ?1 AND id = ?2", {job.root, job.key});
  return found.empty() ? 0 : found.front();
}

Key StateReader::token_of_task(Ref task) {
  const auto found = keys("SELECT execution FROM task WHERE root = ?1 AND id = ?2", {task.root, task.key});
  return found.empty() ? 0 : found.front();
}

std::optional<Value> StateReader::variable_row(Ref scope, const std::string& name) {
  std::optional<Value> found;
  query("SELECT value FROM variable WHERE root = ?1 AND scope = ?2 AND name = ?3", {scope.root, scope.key, name},
        [&](Row& row) { found = codec::decode_value(row.bytes()); });
  return found;
}

Variables StateReader::variable_rows(Ref scope) {
  Variables found;
  query("SELECT name, value FROM variable WHERE root = ?1 AND scope = ?2", {scope.root, scope.key}, [&](Row& row) {
    std::string name = row.text();
    found.emplace(std::move(name), codec::decode_value(row.bytes()));
  });
  return found;
}

}  // namespace sluice::persistence
