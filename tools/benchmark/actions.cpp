#include "actions.hpp"

#include <sstream>

namespace sluice::benchmark::actions {
namespace {

std::string json_of(const Variables& variables) {
  Json::Object members;
  for (const auto& [name, value] : variables) members.emplace_back(name, value.to_json());
  return Json(std::move(members)).dump();
}

}  // namespace

Action deploy(const std::string& file) {
  const std::string form = fmt::format(
      "--part\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{}\"\r\n\r\n{}\r\n--part--",
      std::filesystem::path(file).filename().string(), (std::ostringstream() << std::ifstream(file).rdbuf()).str());
  return {[=](Engine& engine) { engine.repository().deploy(read_resources(file)); },
          {"POST", "repository/deployments", form, "multipart/form-data; boundary=part"},
          {"deploy", file, "--force"}};
}

Action start(Trial& trial, const std::string& process, const Variables& variables) {
  const std::string json = json_of(variables);
  return {[=](Engine& engine) { engine.runtime().start(process, {.variables = variables}); },
          {"POST", "runtime/process-instances",
           fmt::format(R"({{"processDefinitionKey":"{}","variables":{}}})", process, json)},
          {"start", process, "--vars", "@" + trial.write("variables.json", json)}};
}

Action trigger(Trial& trial, const Id& instance, const std::string& activity, const Variables& variables) {
  const std::string json = json_of(variables);
  const Wait wait{.process_instance_id = instance, .activity_id = activity};
  return {
      [=](Engine& engine) { engine.runtime().trigger(wait, variables); },
      {"POST", "runtime/trigger",
       fmt::format(R"({{"processInstanceId":"{}","activityId":"{}","variables":{}}})", instance, activity, json)},
      {"trigger", "--instance", instance, "--activity", activity, "--vars", "@" + trial.write("variables.json", json)}};
}

Action show(const Id& instance) {
  return {[=](Engine& engine) { engine.insight().timeline(instance).page(0, 50); },
          {"GET", "history/historic-process-instances/" + instance + "/events?size=50"},
          {"instance", "show", instance}};
}

Action cancel(const Id& instance) {
  return {[=](Engine& engine) { engine.repairs().cancel(instance); },
          {"DELETE", "runtime/process-instances/" + instance},
          {"cancel", instance}};
}

Action migrate(const Id& instance, const Id& to_definition) {
  return {[=](Engine& engine) { engine.repairs().migrate(instance, {to_definition}); },
          {"POST", "runtime/process-instances/" + instance + "/migrate",
           fmt::format(R"({{"toProcessDefinitionId":"{}"}})", to_definition)},
          {"migrate", instance, "--to", to_definition.substr(0, to_definition.rfind(':'))}};
}

Action delete_deployment(const Id& deployment) {
  return {[=](Engine& engine) { engine.repository().delete_deployment(deployment, true); },
          {"DELETE", "repository/deployments/" + deployment + "?cascade=true"}};
}

Id latest_instance(Engine& engine, const std::string& process) {
  auto roots = engine.history().instances().process_key(process).where("excludeSubprocesses", true);
  return roots.order_by("startTime", Order::descending).list(1).at(0).id;
}

ProcessDefinition latest_definition(Engine& engine, const std::string& process) {
  return engine.repository().definitions().where("key", process).where("latest", true).single();
}

}  // namespace sluice::benchmark::actions
