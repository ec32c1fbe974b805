#pragma once

#include <sluice/engine.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "rest/api/body.hpp"
#include "rest/http/message.hpp"
#include "rest/http/url.hpp"

namespace sluice::rest {

using http::Response;

/// An authenticated request that has found its route.
struct Call {
  Engine& engine;
  http::Request& request;
  /// Empty on a route that is open to anyone.
  std::string user;
  /// False if the reply may hold only what the caller's own call made.
  bool may_read = false;
  /// The absolute URL that the route's pattern is relative to, ending in a slash.
  std::string base_url;
  /// What stood at the pattern's placeholders.
  std::vector<std::string> arguments;
  http::Parameters query;

  const std::string& id() const { return arguments.at(0); }
  const std::string& name() const { return arguments.at(1); }

  /// From the query string. Empty if it is absent.
  std::string parameter(std::string_view name) const;
  bool flag(std::string_view name) const;

  /// Reads the body, whatever its media type. An empty one is an empty object.
  Json read_json() const;
  Body read_body() const { return Body(read_json()); }

  Trace trace() const;
  /// Empty if the request has none.
  std::string idempotency_key() const;
  /// Adds to a call's options what the request says of its caller.
  template <class CallOptions>
  CallOptions from_caller(CallOptions options) const {
    options.user = user;
    options.idempotency_key = idempotency_key();
    options.trace = trace();
    return options;
  }

  /// `collection` is a path such as "runtime/tasks".
  std::string url(std::string_view collection, std::string_view id) const;
};

Response json_reply(const Json& body, int status = 200);
/// Content that a user stored, which a browser must not run.
Response file_reply(std::string content, std::string_view media_type);
inline Response empty_reply(int status = 204) { return {.status = status}; }

/// The record with this id. `what` names its kind in the NotFound.
template <class Record>
Record find(Query<Record> query, const Id& id, std::string_view what) {
  if (auto record = query.id(id).find()) return std::move(*record);
  throw NotFound("there is no " + std::string(what) + " with the id '" + id + "'");
}

}  // namespace sluice::rest
