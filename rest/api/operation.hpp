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
  /// What the header Idempotency-Key does. Empty if it takes none.
  std::string_view key_effect;
};

inline Operation with_key(Operation operation) {
  operation.key_effect = "A repeat gets the first answer, and another request under the same key a 422";
  return operation;
}

inline Operation with_batch_key(Operation operation) {
  operation.key_effect = "A call that has been made under this key gets its first answer";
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
