#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "configuration.hpp"
#include "grammar.hpp"
#include "model_files.hpp"
#include "report.hpp"
#include "terminal.hpp"

namespace sluice::cli {
namespace {

struct ModelFile {
  std::vector<Resource> resources;
  /// Each names the file as the user did, so that an editor can jump to it.
  std::vector<Problem> problems;
  std::filesystem::path path;

  bool has_errors() const { return std::ranges::contains(problems, Problem::Severity::error, &Problem::severity); }
};

std::vector<std::string> named_handlers(const Arguments& arguments) {
  std::vector<std::string> names = arguments.handlers;
  if (arguments.config.empty()) return names;
  for (const auto& handler : tools::read_configuration(arguments.config).outbound.handlers)
    names.push_back(handler.name);
  return names;
}

/// Only trigger files need an engine, which has their kinds. No secret is read to check one.
std::vector<Problem> problems_of(const std::vector<Resource>& resources, const std::vector<std::string>& handlers) {
  if (std::ranges::none_of(resources, &Resource::is_trigger)) return validate(resources, handlers);
  Engine engine({.database = ":memory:"});
  tools::Outbound().bind(engine.start_triggers());
  return engine.repository().validate(resources, handlers);
}

ModelFile check_file(const std::string& path, const std::vector<std::string>& handlers) {
  ModelFile file{.path = path};
  try {
    file.resources = read_resources(path);
    file.problems = problems_of(file.resources, handlers);
  } catch (const Error& error) {
    file.problems.push_back({.message = error.what()});
  }
  for (Problem& problem : file.problems) {
    const bool in_archive = !problem.file.empty() && problem.file != std::filesystem::path(path).filename();
    problem.file = in_archive ? fmt::format("{}({})", path, problem.file) : path;
  }
  return file;
}

/// A folder that yields no file counts as one file with an error.
std::vector<ModelFile> check_path(const std::string& path, const std::vector<std::string>& handlers,
                                  tools::LooseTriggers triggers) {
  std::vector<ModelFile> files;
  try {
    for (const auto& file : tools::model_files(path, triggers)) files.push_back(check_file(file.string(), handlers));
  } catch (const InvalidArgument& error) {
    files.emplace_back().problems.push_back({.file = path, .message = error.what()});
  }
  return files;
}

/// Each would deploy, but as a folder of triggers, only one of two with the same name or address would run.
void warn_of_twins(std::vector<ModelFile>& files) {
  std::map<std::filesystem::path, std::map<std::string, ModelFile*>> folders;
  for (ModelFile& file : files) {
    if (file.has_errors() || file.resources.size() != 1) continue;
    const Resource& only = file.resources.front();
    if (only.is_trigger() && only.name == file.path.filename())
      folders[file.path.parent_path()].emplace(only.name, &file);
  }
  for (const auto& [folder, by_name] : folders) {
    std::vector<Resource> together;
    for (const auto& [name, file] : by_name) together.push_back(file->resources.front());
    for (Problem& problem : problems_of(together, {})) {
      if (problem.severity != Problem::Severity::error) continue;
      ModelFile& file = *by_name.at(problem.file);
      problem.severity = Problem::Severity::warning;
      problem.file = file.path;
      file.problems.push_back(std::move(problem));
    }
  }
}

/// True if the file would have fewer problems with a handler bound to each element that has one.
bool lacks_handler(const ModelFile& file, std::vector<std::string> handlers) {
  std::ranges::transform(file.problems, std::back_inserter(handlers), &Problem::element_id);
  return !file.resources.empty() && problems_of(file.resources, handlers).size() < file.problems.size();
}

/// Adds every file's problems to the report. If any file has an error, prints the report and throws.
std::vector<ModelFile> check_files(const std::vector<std::string>& paths, const std::vector<std::string>& handlers,
                                   tools::LooseTriggers triggers, Report& report) {
  std::vector<ModelFile> files;
  std::vector<Fields> problems;
  for (const std::string& path : paths)
    std::ranges::move(check_path(path, handlers, triggers), std::back_inserter(files));
  warn_of_twins(files);
  for (const ModelFile& file : files) {
    for (const Problem& problem : file.problems) {
      report.say(problem.to_string());
      problems.push_back(fields(problem));
    }
  }
  const auto refused = std::ranges::count_if(files, &ModelFile::has_errors);
  report.set("valid", refused == 0);
  report.set("problems", to_json(problems));
  if (refused == 0) return files;
  report.print();
  throw InvalidArgument(
      fmt::format("errors in {} of {}{}", refused, counted(files.size(), "file"),
                  std::ranges::any_of(files, [&](const ModelFile& file) { return lacks_handler(file, handlers); })
                      ? "; name the handlers that will be bound with --config or --handler"
                      : ""));
}

void validate_models(const Arguments& arguments) {
  Report report(arguments);
  const auto files = check_files(arguments.targets, named_handlers(arguments), tools::LooseTriggers::included, report);
  report.say(fmt::format("No errors in {}.", counted(files.size(), "file")));
  report.print();
}

void deploy_models(const Arguments& arguments) {
  Report report(arguments);
  const DeployOptions options{.skip_unchanged = !arguments.force, .handlers = named_handlers(arguments)};
  const auto files = check_files(arguments.targets, options.handlers, tools::LooseTriggers::left_out, report);
  Engine engine = open_engine(arguments);
  tools::Outbound().bind(engine.start_triggers());
  std::vector<Fields> definitions;
  std::vector<Fields> triggers;
  for (const ModelFile& file : files) {
    const DeployResult result = engine.repository().deploy(file.resources, options);
    const Field outcome{"result", result.unchanged ? "unchanged" : "deployed", "RESULT"};
    for (const ProcessDefinition& definition : result.definitions) {
      definitions.emplace_back(fields(definition)).push_back(outcome);
    }
    for (const Resource& resource : file.resources) {
      if (!resource.is_trigger()) continue;
      triggers.push_back(
          {{"resourceName", resource.name, "RESOURCE"}, {"deploymentId", result.deployment.id, "DEPLOYMENT"}, outcome});
    }
  }
  report.table("definitions", "Definitions", std::move(definitions));
  if (arguments.json || !triggers.empty()) report.table("triggerFiles", "Trigger files", std::move(triggers));
  report.print();
}

void list_definitions(const Arguments& arguments) {
  Engine engine = open_to_read(arguments);
  auto query = filtered(engine.repository().definitions(), {.conditions = arguments.conditions}).order_by("key");
  if (!arguments.process.empty()) query.where("key", arguments.process);
  if (!arguments.all) query.where("latest", true);
  Report report(arguments);
  report.list("Definitions", query);
  report.print();
}

}  // namespace

void add_model_commands(CLI::App& app, Arguments& arguments) {
  Grammar(app, arguments, "validate", "Check models and trigger files without deploying them", validate_models)
      .targets("PATH", "A model, a trigger file, an archive or a folder of them", true)
      .bound_handlers()
      .example("validate order.bpmn inbox.trigger")
      .example("validate models --config sluice.toml");
  Grammar(app, arguments, "deploy", "Deploy each file, unless it is unchanged", deploy_models)
      .on_database()
      .targets("PATH", "A model, an archive, a folder of them, or a trigger file", true)
      .bound_handlers()
      .flag("--create", &Arguments::create, "Create the database if it does not exist")
      .flag("--force", &Arguments::force, "Make a new version even of an unchanged file")
      .limit()
      .example("deploy order.bpmn --db orders.db --create")
      .example("deploy orders.zip --db orders.db --config sluice.toml");
  Grammar(group(app, "definition", "Deployed processes"), arguments, "list", "List the latest versions",
          list_definitions)
      .on_database()
      .options({option::process})
      .flag("--all", &Arguments::all, "Earlier versions too")
      .conditions()
      .limit()
      .example("definition list --db orders.db --process order --all");
}

}  // namespace sluice::cli
