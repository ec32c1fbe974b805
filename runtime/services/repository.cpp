#include <algorithm>
#include <set>
#include <sluice/history.hpp>
#include <sluice/repository.hpp>
#include <sluice/runtime.hpp>

#include "definitions/load.hpp"
#include "runtime/services/common.hpp"

namespace sluice {
namespace {

using engine::Key;
using persistence::Queries;

constexpr runtime::Noun a_deployment{"deployment"};

struct Loaded {
  std::vector<persistence::Catalog::File> files;
  std::vector<Problem> problems;
};

Loaded load(const std::vector<Resource>& resources) {
  Loaded loaded;
  std::set<std::string> names;
  std::map<std::string, std::string> file_of_process;
  bool has_model = false;
  for (const Resource& resource : resources) {
    const std::string& name = runtime::checked("a resource's name", resource.name);
    if (!names.insert(name).second) loaded.problems.push_back({.file = name, .message = "two files have this name"});
    auto& file = loaded.files.emplace_back(persistence::Catalog::File{name, resource.content});
    // A file that comes alone can only be meant as a model, whatever it is called.
    if (!resource.is_model() && resources.size() > 1) continue;
    has_model = true;
    definitions::Model model = definitions::load(name, resource.content);
    std::ranges::move(model.problems, std::back_inserter(loaded.problems));
    for (const auto& process : model.processes) {
      if (const auto [first, is_new] = file_of_process.emplace(process->key, name); !is_new && first->second != name) {
        loaded.problems.push_back({Problem::Severity::error, name, process->root().line, process->key,
                                   fmt::format("{} has a process with the same id", first->second)});
      }
    }
    file.processes = std::move(model.processes);
  }
  if (!has_model) {
    loaded.problems.push_back({.file = resources.empty() ? "deployment" : resources.front().name,
                               .message = "there is no model to deploy: no file's name ends in .bpmn or .bpmn20.xml"});
  }
  return loaded;
}

Key existing(Repository& repository, const Id& id) {
  const auto key = engine::parse_key(id);
  if (!key || !repository.deployments().id(id).find()) a_deployment.not_found(id);
  return *key;
}

/// The roots of the next few instances that a query finds.
std::vector<Key> some_roots(const Query<ProcessInstance>& query) {
  std::vector<Key> roots;
  for (const ProcessInstance& instance : query.list(500)) {
    roots.push_back(runtime::a_running_instance.parse(instance.id).root);
  }
  return roots;
}

}  // namespace

std::vector<Problem> validate(const std::vector<Resource>& resources) { return load(resources).problems; }

DeployResult Repository::deploy(const std::vector<Resource>& resources, const DeployOptions& options) {
  Loaded loaded = load(resources);
  if (definitions::has_errors(loaded.problems)) throw InvalidModel(std::move(loaded.problems));
  const std::string& first = resources.front().name;
  const std::string name = options.name.empty() ? first.substr(0, first.find('.')) : options.name;
  const auto [key, unchanged] = core_.catalog.deploy(runtime::checked("a deployment's name", name), core_.now(),
                                                     loaded.files, options.skip_unchanged);
  const Id id = std::to_string(key);
  return {deployments().id(id).single(), definitions().where("deploymentId", id).order_by("id").list(),
          std::move(loaded.problems), unchanged};
}

DeployResult Repository::deploy_file(const std::filesystem::path& file) {
  const std::string name = file.filename();
  return deploy(read_resources(file), {.name = name.substr(0, name.find('.')), .skip_unchanged = true});
}

void Repository::delete_deployment(const Id& id, bool cascade) {
  const Key key = existing(*this, id);
  const auto running = Runtime(core_).instances().where("deploymentId", id);
  while (!core_.catalog.retire(key)) {
    if (!cascade) {
      throw Conflict(fmt::format("deployment {} has {} running instances; delete them first, or delete it with cascade",
                                 id, running.count()));
    }
    for (std::vector<Key> roots; !(roots = some_roots(running)).empty();) {
      runtime::cancel_instances(core_, roots, "deleted deployment");
    }
  }
  // A called instance's history is part of its caller's.
  const auto finished = History(core_).instances().where("deploymentId", id).where("excludeSubprocesses", true);
  for (std::vector<Key> roots; cascade && !(roots = some_roots(finished)).empty();) {
    runtime::erase_instances(core_, roots);
  }
  core_.catalog.purge(key);
}

Query<Deployment> Repository::deployments() { return make_query(core_, &Queries::deployments); }

Query<ProcessDefinition> Repository::definitions() { return make_query(core_, &Queries::definitions); }

std::vector<std::string> Repository::resource_names(const Id& deployment_id) {
  return core_.catalog.resource_names(existing(*this, deployment_id));
}

std::string Repository::resource(const Id& deployment_id, const std::string& name) {
  if (auto content = core_.catalog.resource(existing(*this, deployment_id), name)) return std::move(*content);
  throw NotFound(fmt::format("deployment {} has no resource '{}'", deployment_id, printable(name, 300)));
}

}  // namespace sluice
