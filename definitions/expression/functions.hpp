// The functions that are called as `prefix:name(...)`.
#pragma once

#include <string_view>

#include "definitions/expression/methods.hpp"

namespace sluice::definitions::juel {

struct Function {
  /// Separated by spaces.
  std::string_view names;
  /// Counts the first argument, which `run` gets as the call's receiver.
  Arity arity;
  Operand (*run)(Call&);
  /// The first argument names a variable, and the receiver is its value or null.
  bool takes_name = true;
};

/// Null if there is none.
const Function* find_function(std::string_view prefix, std::string_view name);

}  // namespace sluice::definitions::juel
