#include <algorithm>
#include <set>
#include <sluice/history.hpp>
#include <sluice/repository.hpp>
#include <sluice/runtime.hpp>

#include "definitions/load.hpp"
#include "runtime/services/afterwards.hpp"
#include "runtime/services/common.hpp"
#include "runtime/triggers/addresses.hpp"
#include "runtime/triggers/supervisor.hpp"

namespace sluice {
namespace {

using engine::Key;
using persistence::Queries;

constexpr runtime::Noun a_deployment{"deployment"};

struct Loaded {
  std::vector<persistence::Catalog::File> files;
  std::vector<Problem> problems;
  runtime::triggers::Addresses addresses;
};

void check_delegated(definitions::Model& model, const std::string& file, const std::vector<std::string>& handlers) {
  for (const auto& process : model.processes) {
    for (const auto& [node, reason] : process->delegated) {
      if (std::ranges::contains(handlers, node->id)) continue;
      model.problems.push_back(
          {Problem::Severity::error, file, node->line, node->id,
           fmt::format("Sluice cannot run {0} itself, and no handler is bound to this element; bind one under its id, "
                       "with [handlers.\"{1}\"] in the server's configuration or handlers().add(\"{1}\", ...)",
                       reason, node->id)});
    }
  }
  std::ranges::stable_sort(model.problems, {}, &Problem::line);
}

void load_trigger(const runtime::triggers::Loader& loader, const Resource& resource, Loaded& loaded) {
  auto [definition, problems] = loader.load(resource);
  std::ranges::move(problems, std::back_inserter(loaded.problems));
  if (!definition) return;
  const auto twin = std::ranges::find(loaded.files, definition->name, &persistence::Catalog::File::trigger);
  if (twin != loaded.files.end()) {
    loaded.problems.push_back({.file = resource.name, .message = twin->name + " has a trigger with the same name"});
  } else if (auto error = loaded.addresses.take(definition->address, definition->name)) {
    loaded.problems.push_back({.file = resource.name, .message = std::move(*error)});
  }
  loaded.files.back().trigger = definition->name;
}

/// Without a loader, trigger files are not checked.
Loaded load(const std::vector<Resource>& resources, const std::vector<std::string>& handlers,
            const runtime::triggers::Loader* loader) {
  Loaded loaded;
  std::set<std::string> names;
  std::map<std::string, std::string> file_of_process;
  bool has_model = false;
  for (const Resource& resource : resources) {
    const std::string& name = resource.name;
    runtime::checked_key("a resource's name", name);
    if (!names.insert(name).second) loaded.problems.push_back({.file = name, .message = "two files have this name"});
    auto& file = loaded.files.emplace_back(persistence::Catalog::File{name, resource.content});
    if (resource.is_trigger()) {
      has_model = true;
      if (loader != nullptr) load_trigger(*loader, resource, loaded);
      continue;
    }
    // A file that comes alone can only be meant as a model, whatever it is called.
    if (!resource.is_model() && resources.size() > 1) continue;
    has_model = true;
    definitions::Model model = definitions::load(name, resource.content);
    check_delegated(model, name, handlers);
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

/// Passes the roots of the instances that a query finds, a few hundred at a time.
void in_batches(const Query<ProcessInstance>& query, const std::function<void(std::vector<Key>)>& use) {
  constexpr std::int64_t batch = 500;
  for (auto found = query.list(batch); !found.empty();
       found = Query(query).where("idAfter", found.back().id).list(batch)) {
    std::vector<Key> roots;
    roots.reserve(found.size());
    for (const ProcessInstance& instance : found) roots.push_back(runtime::a_running_instance.parse(instance.id).root);
    use(std::move(roots));
  }
}

}  // namespace

std::vector<Problem> validate(const std::vector<Resource>& resources, const std::vector<std::string>& handlers) {
  return load(resources, handlers, nullptr).problems;
}

std::vector<Problem> Repository::validate(const std::vector<Resource>& resources,
                                          const std::vector<std::string>& handlers) {
  return load(resources, handlers, &core_.start_triggers->inventory.loader()).problems;
}

DeployResult Repository::deploy(const std::vector<Resource>& resources, const DeployOptions& options) {
  std::vector<std::string> handlers = options.handlers;
  handlers.append_range(core_.handlers.names());
  handlers.append_range(core_.nodes.handlers());
  Loaded loaded = load(resources, handlers, &core_.start_triggers->inventory.loader());
  if (definitions::has_errors(loaded.problems)) throw InvalidModel(std::move(loaded.problems));
  const std::string& first = resources.front().name;
  const std::string name = options.name.empty() ? first.substr(0, first.find('.')) : options.name;
  const auto [key, unchanged] =
      core_.catalog.deploy(runtime::checked("a deployment's name", name), core_.now(), loaded.files,
                           options.skip_unchanged, runtime::swap_starters(core_));
  if (std::ranges::any_of(loaded.files, [](const auto& file) { return !file.trigger.empty(); }))
    core_.start_triggers->catch_up();
  const Id id = std::to_string(key);
  DeployResult result{.warnings = std::move(loaded.problems), .unchanged = unchanged};
  runtime::having_stored(fmt::format("deployment {} has been stored", id), [&] {
    result.deployment = deployments().id(id).single();
    result.definitions = definitions().where("deploymentId", id).order_by("id").list();
  });
  return result;
}

DeployResult Repository::deploy_file(const std::filesystem::path& file) {
  const std::string name = file.filename();
  return deploy(read_resources(file), {.name = name.substr(0, name.find('.')), .skip_unchanged = true});
}

void Repository::delete_deployment(const Id& id, bool cascade) {
  const Key key = existing(*this, id);
  const auto running = Runtime(core_).instances().where("deploymentId", id);
  while (!core_.catalog.retire(key, runtime::swap_starters(core_))) {
    if (!cascade) {
      throw Conflict(fmt::format("deployment {} has {} running instances; delete them first, or delete it with cascade",
                                 id, running.count()));
    }
    in_batches(running, [&](std::vector<Key> roots) {
      runtime::cancel_instances(core_, std::move(roots), "deleted deployment");
    });
  }
  core_.start_triggers->catch_up();
  runtime::having_stored(fmt::format("deployment {} has been deleted", id), [&] {
    // A called instance's history is part of its caller's.
    if (cascade) {
      in_batches(History(core_).instances().where("deploymentId", id).where("excludeSubprocesses", true),
                 [&](const std::vector<Key>& roots) { runtime::erase_instances(core_, roots); });
    }
    core_.catalog.purge(key);
  });
}

void Repository::set_category(const Id& definition_id, const std::string& category) {
  core_.catalog.set_category(core_.catalog.by_id(definition_id).key, runtime::checked("a category", category));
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
