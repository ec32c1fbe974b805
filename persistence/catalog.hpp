#pragma once

#include <memory>
#include <mutex>
#include <sluice/records.hpp>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/state/token.hpp"
#include "persistence/keys.hpp"

namespace sluice::persistence {

/// Deployments and their definitions, which are compiled when first needed and then kept.
class Catalog {
 public:
  Catalog(Database& database, Keys& keys) : database_(database), keys_(keys) {}

  struct File {
    const std::string& name;
    const std::string& content;
    std::vector<std::shared_ptr<const definitions::Process>> processes;
    /// The name of the start trigger that it defines, if any.
    std::string trigger;
  };
  struct Deployed {
    engine::Key deployment;
    bool unchanged;
  };
  /// The latest version of a process gives way to another. Either may be null.
  struct Succession {
    const engine::Definition* before;
    const engine::Definition* after;
  };
  /// Must commit `rows` together with whatever follows from the successions.
  using Commit = std::function<void(const std::vector<Succession>&, const Work& rows)>;

  Deployed deploy(const std::string& name, Time now, const std::vector<File>& files, bool skip_unchanged,
                  const Commit& commit);

  /// Hides a deployment, so that nothing more starts from it. False, with no change, while an instance of it runs.
  bool retire(engine::Key deployment, const Commit& commit);
  /// Removes a retired deployment, unless history still needs it.
  void purge(engine::Key deployment);
  /// Changes what queries show. The compiled process keeps that of its file.
  void set_category(engine::Key definition, const std::string& category);

  /// It lives as long as the catalog. Throws NotFound.
  const engine::Definition& get(engine::Key definition);
  /// Sees what any process has deployed. Throws NotFound.
  const engine::Definition& latest(const std::string& process_key);

  /// Null if there is no such version, or none in the deployment of `beside`.
  const engine::Definition* find(const std::string& process_key, std::int64_t version);
  const engine::Definition* find(const std::string& process_key, const engine::Definition& beside);
  /// Throws NotFound.
  const engine::Definition& by_id(const Id& id);

  std::vector<std::string> resource_names(engine::Key deployment);
  std::optional<std::string> resource(engine::Key deployment, const std::string& name);

 private:
  struct Latest {
    std::uint64_t stamp;
    const engine::Definition* definition;
  };

  const engine::Definition& keep(engine::Key key, std::int64_t version,
                                 std::shared_ptr<const definitions::Process> process);
  const engine::Definition* select(std::string_view sql, Connection::Params params);
  std::optional<engine::Key> find_unchanged(const std::vector<File>& files);

  Database& database_;
  Keys& keys_;
  std::mutex mutex_;
  std::unordered_map<engine::Key, engine::Definition> definitions_;
  std::unordered_map<std::string, Latest> latest_;
};

}  // namespace sluice::persistence
