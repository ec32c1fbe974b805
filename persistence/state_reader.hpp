#pragma once

#include "engine/state/instance.hpp"
#include "persistence/catalog.hpp"

namespace sluice::persistence {

/// Reads committed tokens and variables.
class StateReader final : public engine::Source {
 public:
  /// Without a snapshot, each read sees the latest commit, which is right for whoever holds the instance's lock.
  StateReader(Database& database, Catalog& catalog, Connection* snapshot = nullptr)
      : database_(database), catalog_(catalog), snapshot_(snapshot) {}

  std::unique_ptr<engine::Token> token(engine::Ref ref) override;
  Tokens children(engine::Ref parent) override;
  Tokens children_at(engine::Ref parent, const std::string& activity) override;
  Tokens some_active_children(engine::Ref parent) override;
  std::vector<engine::Key> subscribers(engine::Key root, engine::Subscription::Type type,
                                       const std::string& name) override;
  std::optional<Value> variable_row(engine::Ref scope, const std::string& name) override;
  Variables variable_rows(engine::Ref scope) override;

  /// Every token of a root instance.
  void each_token(engine::Key root, const std::function<void(engine::Token&)>& visit);
  /// In one query, the tokens of these roots. It leaves some out if the trees are wide.
  std::multimap<engine::Key, std::unique_ptr<engine::Token>> read_ahead(const std::vector<engine::Key>& roots);
  /// Every token of the next few roots after `after`. Returns the last of those, or nothing if there is none.
  std::optional<engine::Key> some_trees(engine::Key after,
                                        const std::function<void(engine::Key, const engine::Token&)>& visit);
  /// The tokens of one process instance that stand at an activity, or anywhere if it is empty.
  std::vector<engine::Key> tokens_at(engine::Ref instance, const std::string& activity);
  /// See Host::listening_roots.
  std::vector<engine::Key> listening_roots(const std::string& signal, engine::Key after, Time since, std::size_t most);
  engine::Key last_listening_root(const std::string& signal);
  /// The roots of the trees that a definition's start event is armed in.
  std::vector<engine::Key> starters(engine::Key definition, const std::string& start_event);
  /// The token that has this job or user task; zero if there is none.
  engine::Key token_of_job(engine::Ref job);
  engine::Key token_of_task(engine::Ref task);

 private:
  void read(const Work& work);
  /// Appends each row's token.
  Connection::Visitor decode_into(Tokens& tokens, engine::Key root);
  void query(std::string_view sql, Connection::Params params, const Connection::Visitor& visit);
  std::vector<engine::Key> keys(std::string_view sql, Connection::Params params);
  std::unique_ptr<engine::Token> decode(engine::Key root, std::string_view bytes);

  Database& database_;
  Catalog& catalog_;
  Connection* snapshot_;
};

}  // namespace sluice::persistence
