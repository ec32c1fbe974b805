#include "rest/api/openapi.hpp"

#include <fmt/format.h>

#include <array>
#include <map>
#include <stdexcept>

#include "rest/api/listing.hpp"
#include "rest/api/schemas.hpp"

namespace sluice::rest {
namespace {

using Object = Json::Object;

Json content(std::string_view type, Json schema) {
  const char* media_type = "application/json";
  if (type == "Upload") media_type = "multipart/form-data";
  if (type == "binary") media_type = "*/*";
  if (type == "string") media_type = "text/plain";
  return Object{{media_type, Object{{"schema", std::move(schema)}}}};
}

Json response(std::string_view description, std::string_view type) {
  Json reply = Object{{"description", description}};
  if (!type.empty()) reply.set("content", content(type, schema_of(type)));
  return reply;
}

Json responses(const Operation& operation) {
  const std::map<std::string_view, std::string_view> meanings{
      {"200", "Done"}, {"201", "Created"}, {"202", "Accepted, and not finished yet"}, {"204", "Done, with no body"}};
  Object all;
  for (const std::string_view reply : http::split(operation.replies, ' ')) {
    const std::string_view status = reply.substr(0, 3);
    all.emplace_back(status, response(meanings.at(status), reply.size() > 3 ? reply.substr(4) : ""));
  }
  all.emplace_back("default", response("Refused or failed; `exception` gives the cause", "Error"));
  return all;
}

/// What a route takes in its query string, or as a list in its body.
std::vector<Member> inputs(const Operation& operation) {
  std::vector<Member> members = read_members(operation.parameters);
  if (!operation.is_paged) return members;
  members.insert(members.end(),
                 {{"start", "integer"}, {"size", "integer"}, {"order", "asc|desc"}, {"skipCount", "boolean"}});
  if (!operation.listed) {
    members.insert(members.end(), {{"sort", "string"}, {"filters", "object"}});
    return members;
  }
  const Vocabulary vocabulary = vocabulary_of(*operation.listed);
  members.push_back({"sort", fmt::format("{}|", fmt::join(vocabulary.sorts, "|"))});
  // In the order of Vocabulary::Takes.
  constexpr std::array types{"string", "string[]", "integer", "time", "boolean"};
  for (const auto& [name, takes] : vocabulary.filters) {
    members.push_back({name, types.at(static_cast<std::size_t>(takes))});
  }
  return members;
}

Json parameter(std::string_view place, const Member& member) {
  Json described = Object{{"name", member.name}, {"in", place}, {"schema", schema_of(member.type)}};
  if (member.is_required) described.set("required", true);
  // A list is one parameter with commas.
  if (member.type.ends_with("[]")) described.set("explode", false);
  return described;
}

bool has_query_body(const Route& route) { return route.operation.is_paged && route.method == "POST"; }

std::string documented_path(const Route& route) {
  std::string path = '/' + route.pattern;
  if (path.ends_with("...}")) path.erase(path.size() - 4, 3);
  return path;
}

Json::Array parameters(const Route& route) {
  Json::Array all;
  const std::string path = documented_path(route);
  for (const std::string_view segment : http::split(path, '/')) {
    if (!segment.starts_with('{')) continue;
    all.push_back(parameter("path", {std::string(segment.substr(1, segment.size() - 2)), "string", true}));
  }
  if (!route.operation.key_effect.empty()) {
    all.emplace_back(parameter("header", {"Idempotency-Key", "string"})).set("description", route.operation.key_effect);
  }
  if (has_query_body(route)) return all;
  for (const Member& member : inputs(route.operation)) {
    if (member.type != "VariableFilter[]") all.push_back(parameter("query", member));
  }
  return all;
}

/// The first segment, by which generators group their methods.
std::string_view tag_of(const Route& route) {
  const std::string_view pattern = route.pattern;
  return pattern.substr(0, pattern.find_first_of("/."));
}

Json describe(const Route& route) {
  const Operation& operation = route.operation;
  if (operation.id.empty() || operation.summary.empty()) {
    throw std::logic_error(fmt::format("{} {} is not described", route.method, route.pattern));
  }
  Json described = Object{{"operationId", operation.id},
                          {"summary", operation.summary},
                          {"tags", Json::Array{Json(tag_of(route))}},
                          {"parameters", parameters(route)},
                          {"responses", responses(operation)},
                          {"security", Json::Array()}};
  if (route.access != Access::anyone) {
    const auto roles = roles_for(route.access);
    described.set("description", fmt::format("Needs the role `{}`.", roles.at(0)) +
                                     (route.access == Access::read_or_call ? " The role `call` will do too." : ""));
    described.set("x-roles", Json::Array(roles.begin(), roles.end()));
    described.set("security", Json::parse(R"([{"basic": []}, {"bearer": []}])"));
  }
  if (has_query_body(route)) {
    described.set("requestBody", Object{{"content", content("object", object_schema(inputs(operation)))}});
  } else if (!operation.body.empty()) {
    described.set("requestBody",
                  Object{{"required", true}, {"content", content(operation.body, schema_of(operation.body))}});
  }
  if (operation.replies.empty()) described.set("deprecated", true);
  return described;
}

/// Adds the schemas that `part` refers to, and those that they refer to.
void gather_schemas(const Json& part, std::map<std::string, Json>& schemas) {
  if (const Json* reference = part.find("$ref")) {
    const std::string name = reference->text().substr(reference->text().rfind('/') + 1);
    if (!schemas.contains(name)) gather_schemas(schemas[name] = named_schema(name), schemas);
  } else if (part.kind() == Json::Kind::object) {
    for (const auto& member : part.members()) gather_schemas(member.second, schemas);
  } else if (part.kind() == Json::Kind::array) {
    for (const Json& item : part.items()) gather_schemas(item, schemas);
  }
}

}  // namespace

Json openapi_document(const std::string& title, const Routes& routes, std::string_view server_url) {
  std::map<std::string, Object> items;
  for (const Route& route : routes) {
    std::string method(route.method);
    for (char& letter : method) letter = static_cast<char>(letter - 'A' + 'a');
    items[documented_path(route)].emplace_back(method, describe(route));
  }
  Json described = Object();
  for (auto& [path, item] : items) described.set(path, std::move(item));
  std::map<std::string, Json> schemas;
  gather_schemas(described, schemas);
  const Json logins =
      Json::parse(R"({"basic": {"type": "http", "scheme": "basic"}, "bearer": {"type": "http", "scheme": "bearer"}})");
  return Shape()
      .add("openapi", "3.0.3")
      .add("info", Object{{"title", title}, {"version", version()}})
      .add("servers", Json::Array{Json(Object{{"url", server_url}})})
      .add("paths", std::move(described))
      .add("components", Object{{"schemas", Object(schemas.begin(), schemas.end())}, {"securitySchemes", logins}})
      .done();
}

Routes with_openapi(std::string title, Routes routes) {
  routes.push_back(
      {"GET", "openapi.json", {}, Access::read_or_call, {"getOpenApi", "Get this document", "200:object"}});
  // It is seldom asked for, so it is not kept.
  routes.back().answer = [title = std::move(title), routes](const Call& call) {
    return json_reply(openapi_document(title, routes, call.base_url.substr(0, call.base_url.size() - 1)));
  };
  return routes;
}

}  // namespace sluice::rest
