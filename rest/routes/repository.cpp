// Deployments, their resources, and process definitions.
#include <algorithm>
#include <array>
#include <sluice/detail/archives.hpp>

#include "rest/api/listing.hpp"
#include "rest/routes/repairs.hpp"
#include "rest/routes/routes.hpp"

namespace sluice::rest {
namespace {

constexpr auto media_types = std::to_array<std::pair<std::string_view, std::string_view>>({
    {".xml", "text/xml"},
    {".bpmn", "text/xml"},
    {".trigger", "text/xml"},
    {".png", "image/png"},
    {".txt", "text/plain"},
});

bool has_suffix(std::string_view name, std::string_view suffix) {
  return name.size() >= suffix.size() && http::equal_ignoring_case(name.substr(name.size() - suffix.size()), suffix);
}

std::string_view media_type_of(std::string_view name) {
  for (const auto& [suffix, type] : media_types) {
    if (has_suffix(name, suffix)) return type;
  }
  return "application/octet-stream";
}

bool is_model(const std::string& name) { return Resource{.name = name}.is_model(); }

bool is_deployable(const Resource& file) {
  return is_utf8(file.name) && (file.is_model() || detail::is_archive(file.name) || file.is_trigger());
}

/// Named as the part's file, or else as the part.
Resource file_in(http::FormPart part) {
  Resource file{part.file_name, std::move(part.content)};
  if (!is_deployable(file)) file.name = part.name;
  if (is_deployable(file)) return file;
  throw InvalidArgument("the file '" + part.file_name +
                        "' must end in .bpmn, .bpmn20.xml, .bar or .zip, or be a trigger file");
}

Resource uploaded_file(const Call& call) {
  std::vector<Resource> files;
  for (auto& part : call.request.read_form()) {
    if (part.file_name.empty()) {
      if (part.name == "tenantId") check_no_tenant(part.content);
    } else {
      files.push_back(file_in(std::move(part)));
    }
  }
  if (files.empty()) throw InvalidArgument("the form has no file; send one as `curl -F file=@order.bpmn` does");
  if (files.size() > 1) throw InvalidArgument("send one file; to deploy several together, put them in a .zip");
  return std::move(files.front());
}

Response deploy(const Call& call) {
  check_no_tenant(call.parameter("tenantId"));
  Resource file = uploaded_file(call);
  std::string name = call.parameter("deploymentName");
  if (name.empty()) name = file.name.substr(0, file.name.find('.'));
  const DeployResult result = call.engine.repository().deploy(unpack(std::move(file)), {.name = name});

  Json::Array warnings;
  for (const Problem& warning : result.warnings) warnings.push_back(show(warning));
  Json reply = show(call, result.deployment);
  reply.set("warnings", std::move(warnings));
  return json_reply(reply, 201);
}

Response list_deployments(const Call& call) { return list(call, call.engine.repository().deployments()); }

Deployment deployment_of(const Call& call) {
  return find(call.engine.repository().deployments(), call.id(), "deployment");
}

Response get_deployment(const Call& call) { return json_reply(show(call, deployment_of(call))); }

Response delete_deployment(const Call& call) {
  call.engine.repository().delete_deployment(call.id(), call.flag("cascade"));
  repairs_for(call).record("delete deployment", "deployment " + call.id(),
                           call.flag("cascade") ? "with its instances and their history" : "");
  return empty_reply();
}

Json show_resource(const Call& call, const std::string& name) {
  return Shape()
      .add("id", name)
      .add("url", resource_url(call, call.id(), "resources", name))
      .add("contentUrl", resource_url(call, call.id(), "resourcedata", name))
      .add("mediaType", media_type_of(name))
      .add("type", is_model(name) ? "processDefinition" : "resource")
      .done();
}

Response list_resources(const Call& call) {
  Json::Array resources;
  for (const auto& name : call.engine.repository().resource_names(deployment_of(call).id)) {
    resources.push_back(show_resource(call, name));
  }
  return json_reply(std::move(resources));
}

Response get_resource(const Call& call) {
  const auto names = call.engine.repository().resource_names(deployment_of(call).id);
  if (!std::ranges::contains(names, call.name())) {
    throw NotFound("deployment '" + call.id() + "' has no resource '" + call.name() + "'");
  }
  return json_reply(show_resource(call, call.name()));
}

Response get_resource_data(const Call& call) {
  Resource file{call.name(), call.engine.repository().resource(call.id(), call.name())};
  // It may hold a password.
  if (file.is_trigger()) require_access(Access::admin, call.engine.accounts().find(call.user).value_or(Account()));
  return file_reply(std::move(file.content), media_type_of(file.name));
}

Response list_definitions(const Call& call) { return list(call, call.engine.repository().definitions()); }

ProcessDefinition definition_of(const Call& call) {
  return find(call.engine.repository().definitions(), call.id(), "process definition");
}

Response get_definition(const Call& call) { return json_reply(show(call, definition_of(call))); }

Response change_definition(const Call& call) {
  const Body body = call.read_body();
  body.check_spelling({"action", "includeProcessInstances", "date", "category"});
  Repository& repository = call.engine.repository();
  // As in Flowable, a category makes the action count for nothing.
  if (!body["category"].is_null()) {
    repository.set_category(call.id(), body.text("category"));
    return get_definition(call);
  }
  const bool suspends = body.action({"suspend", "activate"}) == "suspend";
  SuspendOptions options{.with_instances = body.flag("includeProcessInstances")};
  if (!body["date"].is_null()) options.at = time_of("date", body["date"]);
  (repairs_for(call).*(suspends ? &Repairs::suspend_definition : &Repairs::resume_definition))(call.id(), options);
  // Flowable shows the state that was asked for, even if its date is yet to come.
  ProcessDefinition definition = definition_of(call);
  definition.suspended = suspends;
  return json_reply(show(call, definition));
}

Response get_model(const Call& call) {
  const ProcessDefinition definition = definition_of(call);
  return file_reply(call.engine.repository().resource(definition.deployment_id, definition.resource_name), "text/xml");
}

}  // namespace

Routes repository_routes() {
  return {
      {"POST",
       "repository/deployments",
       deploy,
       Access::admin,
       {"deploy", "Deploy a model, a trigger file or an archive", "201:NewDeployment", "Upload", "deploymentName"}},
      {"GET", "repository/deployments", list_deployments, Access::read,
       paged("listDeployments", "List deployments", "Deployment", Listed::deployments)},
      {"GET",
       "repository/deployments/{id}",
       get_deployment,
       Access::read,
       {"getDeployment", "Get a deployment", "200:Deployment"}},
      {"DELETE",
       "repository/deployments/{id}",
       delete_deployment,
       Access::admin,
       {"deleteDeployment", "Delete a deployment", "204", "", "cascade:boolean"}},
      {"GET",
       "repository/deployments/{id}/resources",
       list_resources,
       Access::read,
       {"listResources", "List a deployment's files", "200:Resource[]"}},
      {"GET",
       "repository/deployments/{id}/resources/{name...}",
       get_resource,
       Access::read,
       {"getResource", "Describe a file of a deployment", "200:Resource"}},
      {"GET",
       "repository/deployments/{id}/resourcedata/{name...}",
       get_resource_data,
       Access::read,
       {"getResourceData", "Get a file of a deployment; a trigger file only as admin", "200:binary"}},
      {"GET", "repository/process-definitions", list_definitions, Access::read,
       paged("listDefinitions", "List process definitions", "ProcessDefinition", Listed::definitions)},
      {"GET",
       "repository/process-definitions/{id}",
       get_definition,
       Access::read,
       {"getDefinition", "Get a process definition", "200:ProcessDefinition"}},
      {"GET",
       "repository/process-definitions/{id}/resourcedata",
       get_model,
       Access::read,
       {"getModel", "Get a definition's model as it was uploaded", "200:binary"}},
      refused("GET", "repository/process-definitions/{id}/start-form", Access::read, "getStartForm", "forms"),
      {"PUT",
       "repository/process-definitions/{id}",
       change_definition,
       Access::admin,
       {"changeDefinition", "Suspend or activate a definition, or set its category", "200:ProcessDefinition",
        "DefinitionChange"}},
  };
}

}  // namespace sluice::rest
