// What the OpenAPI document says of a route. Types and members are in the notation of schemas.hpp.
#pragma once

#include <optional>
#include <sluice/vocabulary.hpp>
#include <string>
#include <string_view>

namespace sluice::rest {

struct Operation {
  /// The name of the method in a generated client.
  std::string id;
  std::string summary;
  /// Each status of success, with the type of its body if it has one: "200:Execution 204". Empty if it always refuses.
  std::string replies;
  /// The type of the request's body.
  std::string_view body;
  /// The members of the query string. A list's POST form has them in its body, and only there may they be records.
  std::string_view parameters;
  /// Whose filters and sorts it takes.
  std::optional<Listed> listed;
  bool is_paged = false;
  bool takes_idempotency_key = false;
};

inline Operation with_key(Operation operation) {
  operation.takes_idempotency_key = true;
  return operation;
}

/// For a route that several collections share: puts `name` and `noun` at the "{}" in its id and its summary.
inline Operation for_collection(Operation operation, std::string_view name, std::string_view noun) {
  operation.id.replace(operation.id.find("{}"), 2, name);
  operation.summary.replace(operation.summary.find("{}"), 2, noun);
  return operation;
}

/// A page of records of the type `row`. Without `listed`, its filters are left open.
inline Operation paged(std::string id, std::string summary, const std::string& row, std::optional<Listed> listed,
                       std::string_view parameters = {}) {
  return {std::move(id), std::move(summary), "200:" + row + "Page", {}, parameters, listed, true};
}

}  // namespace sluice::rest
