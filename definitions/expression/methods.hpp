// The methods and properties that Java would find by reflection, in one table for each kind of receiver.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "definitions/expression/evaluation.hpp"
#include "definitions/expression/operand.hpp"

namespace sluice::definitions::juel {

/// How many arguments a method or function takes.
struct Arity {
  static constexpr std::size_t any = std::numeric_limits<std::size_t>::max();

  bool allows(std::size_t count) const { return count >= least && count <= most; }
  std::string complaint(std::string_view name, std::size_t count) const;

  std::size_t least = 0;
  std::size_t most = least;
};

struct Call {
  /// The receiver, where it is known to be of that kind.
  const Value& self() const { return std::get<Value>(receiver); }
  const JsonNode& node() const { return std::get<JsonNode>(receiver); }

  bool has(std::size_t at) const { return at < arguments.size(); }
  /// The receiver, whatever its kind.
  Value subject() const { return evaluation.to_value(receiver); }
  // An argument, coerced.
  Value value(std::size_t at) const { return evaluation.to_value(arguments[at]); }
  std::string text(std::size_t at) const { return value(at).to_string(); }
  std::int64_t integer(std::size_t at) const;

  Evaluation& evaluation;
  Operand receiver;
  std::vector<Operand> arguments;
};

struct Method {
  std::string_view name;
  Arity arity;
  Operand (*run)(Call&);
};

using Methods = std::span<const Method>;

Methods string_methods();
Methods number_methods();
Methods date_methods();
Methods json_methods();
Methods scope_methods();
Methods variable_map_methods();

/// Serves `getX()`, `isX()` and `setX(value)` from the properties of an execution or task.
std::optional<Operand> call_accessor(Call& call, std::string_view name);
/// `node[key]`, where a negative index counts from the end. A leaf becomes a plain value.
Operand read_json_member(const JsonNode& node, const Value& key);

Operand call_method(Call& call, std::string_view name);
/// `base.key` or `base[key]`
Operand read_member(Evaluation& evaluation, Operand base, const Value& key);

}  // namespace sluice::definitions::juel
