// A compiled expression. Runs of operators and steps are lists, so the tree is only as deep as the text is nested.
#pragma once

#include <cstdint>
#include <sluice/value.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::definitions::juel {

enum class Operator : std::uint8_t {
  multiply,
  divide,
  remainder,
  add,
  subtract,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  equal,
  not_equal,
  both,
  either,
};

enum class Builtin : std::uint8_t { none, execution, task, user, tenant, container };

struct Function;

struct Node {
  enum class Kind : std::uint8_t {
    constant,
    name,
    /// The children are the arguments.
    function,
    /// The children, joined as strings.
    text,
    /// Condition, result, condition, result, ..., otherwise.
    choice,
    /// Operands of one precedence, from left to right.
    chain,
    /// A base, then steps of the kinds below, each applied to the result of the last.
    path,
    member,
    index,
    call,
    negate,
    invert,
    empty,
  };

  Kind kind = Kind::constant;
  /// In a chain, the operator before this operand.
  Operator joined_by = Operator::add;
  Builtin builtin = Builtin::none;
  const Function* function = nullptr;
  /// Of a variable, function, member or method.
  std::string name;
  Value constant;
  std::vector<Node> children;
};

/// True for a path that starts `name.method(...)`, where `name` is not built in.
inline bool starts_with_bean_call(const Node& node) {
  return node.kind == Node::Kind::path && node.children[0].kind == Node::Kind::name &&
         node.children[0].builtin == Builtin::none && node.children[1].kind == Node::Kind::call;
}

}  // namespace sluice::definitions::juel

namespace sluice::definitions {

struct Program {
  std::string source;
  juel::Node root;
  bool literal = false;
};

}  // namespace sluice::definitions
