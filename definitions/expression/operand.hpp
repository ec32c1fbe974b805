// What a part of an expression yields. Whatever goes wrong in working on it is an InvalidArgument with the cause.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <sluice/value.hpp>
#include <string>
#include <variant>
#include <vector>

#include "definitions/expression/expression.hpp"

namespace sluice::definitions::juel {

/// An execution or task.
using Scope = std::shared_ptr<Context>;
/// The result of `getVariables()`.
using VariableMap = std::shared_ptr<const Variables>;

/// A JSON array or object, parsed when it is first looked into.
struct Document {
  Json& root();

  Value value;
  /// The variable that changes are saved to, if `owner` is set.
  Scope owner;
  std::string name;
  Reach reach = Reach::visible;
  /// A list that Java would hold as an array, which `empty` treats differently from JSON.
  bool is_list = false;
  std::optional<Json> parsed;
};

/// A place in a document. It is a path and not a pointer, because an argument may change the document.
struct JsonNode {
  using Key = std::variant<std::string, std::size_t>;

  /// Null if nothing is there.
  Json* find() const;
  /// A JSON null if nothing is there.
  const Json& get() const;
  JsonNode child(Key key) const;
  bool is_container() const;

  std::shared_ptr<Document> document;
  std::vector<Key> path;
};

/// A Value here is never of type json.
using Operand = std::variant<Value, JsonNode, Scope, VariableMap>;

Operand to_operand(Value value);
/// Null for no context.
Operand to_operand(std::unique_ptr<Context> context);
Operand to_list(Json::Array items);

inline bool is_null(const Operand& operand) {
  const auto* value = std::get_if<Value>(&operand);
  return value != nullptr && value->is_null();
}

}  // namespace sluice::definitions::juel
