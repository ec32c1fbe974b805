#pragma once

#include <filesystem>
#include <sluice/query.hpp>
#include <sluice/records.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sluice {

namespace runtime {
class Core;
}

/// A file in a deployment. One whose name ends in .bpmn or .bpmn20.xml is a model.
struct Resource {
  std::string name;
  std::string content;

  bool is_model() const { return name.ends_with(".bpmn") || name.ends_with(".bpmn20.xml"); }
  /// True if it defines a start trigger: its name ends in .trigger or .trigger.xml, or it is an .xml file whose root
  /// element is <trigger>.
  bool is_trigger() const;
};

/// The files in a .bar or .zip archive, or any other file as it is. Throws InvalidArgument for a damaged archive or
/// one that expands past the limit.
std::vector<Resource> unpack(Resource file);

/// Reads and unpacks a model or an archive. A model's resource is named as its file, without the folder.
std::vector<Resource> read_resources(const std::filesystem::path& file);

/// Every error and warning, in order of file and line. Resources with no error among them would deploy.
/// Work that Sluice cannot do itself, such as a Groovy script, is an error unless its element's id is among `handlers`.
std::vector<Problem> validate(const std::vector<Resource>& resources, const std::vector<std::string>& handlers = {});

struct DeployOptions {
  /// By default the first resource's name, up to its first dot.
  std::string name;
  /// Makes no new deployment if the latest versions of its processes came from exactly these resources.
  bool skip_unchanged = false;
  /// As for `validate`, beside the handlers of this engine and of every running executor.
  std::vector<std::string> handlers;
};

struct DeployResult {
  Deployment deployment;
  std::vector<ProcessDefinition> definitions;
  std::vector<Problem> warnings;
  /// True if `skip_unchanged` found that it is deployed already.
  bool unchanged = false;
};

struct SuspendOptions {
  /// Its running instances are suspended or activated too.
  bool with_instances = false;
  /// If it is in the future, the executor makes the change then.
  std::optional<Time> at;
};

class Repository {
 public:
  explicit Repository(runtime::Core& core) : core_(core) {}

  /// As the function of that name, and it also checks trigger files, against the kinds that this engine has.
  std::vector<Problem> validate(const std::vector<Resource>& resources, const std::vector<std::string>& handlers = {});

  /// Adds a version of each process. Running instances stay on theirs. Throws InvalidModel.
  DeployResult deploy(const std::vector<Resource>& resources, const DeployOptions& options = {});
  /// Deploys a model or an archive unless it is unchanged, so a program can call it on every start.
  DeployResult deploy_file(const std::filesystem::path& file);

  /// Without `cascade`, a Conflict while instances run, and history stays. With it, instances and history go too.
  void delete_deployment(const Id& id, bool cascade = false);

  /// Nothing starts from a suspended definition, and its start timers stand still. A Conflict if it is in that state
  /// already, unless the change has a date. If it fails half way, an executor finishes it.
  void suspend(const Id& definition_id, const SuspendOptions& options = {});
  void activate(const Id& definition_id, const SuspendOptions& options = {});

  void set_category(const Id& definition_id, const std::string& category);

  Query<Deployment> deployments();
  Query<ProcessDefinition> definitions();
  std::vector<std::string> resource_names(const Id& deployment_id);
  std::string resource(const Id& deployment_id, const std::string& name);

 private:
  runtime::Core& core_;
};

}  // namespace sluice
