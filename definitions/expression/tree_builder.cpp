#include "definitions/expression/tree_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <sluice/error.hpp>

#include "definitions/expression/expression.hpp"
#include "definitions/expression/functions.hpp"
#include "definitions/values/numeral.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions::juel {
namespace {

using Kind = Node::Kind;

struct Spelling {
  Operator op;
  std::string_view sign;
  std::string_view word;
  /// 0 binds tightest.
  int level;
};

constexpr std::array<Spelling, 13> spellings{{
    {Operator::multiply, "*", "", 0},
    {Operator::divide, "/", "div", 0},
    {Operator::remainder, "%", "mod", 0},
    {Operator::add, "+", "", 1},
    {Operator::subtract, "-", "", 1},
    {Operator::less, "<", "lt", 2},
    {Operator::less_or_equal, "<=", "le", 2},
    {Operator::greater, ">", "gt", 2},
    {Operator::greater_or_equal, ">=", "ge", 2},
    {Operator::equal, "==", "eq", 3},
    {Operator::not_equal, "!=", "ne", 3},
    {Operator::both, "&&", "and", 4},
    {Operator::either, "||", "or", 5},
}};

constexpr std::array<std::pair<std::string_view, Builtin>, 5> builtins{{
    {"execution", Builtin::execution},
    {"task", Builtin::task},
    {"authenticatedUserId", Builtin::user},
    {"currentTenantId", Builtin::tenant},
    {"variableContainer", Builtin::container},
}};

const Spelling* find_operator(std::string_view token) {
  const auto* found =
      std::ranges::find_if(spellings, [&](const Spelling& one) { return one.sign == token || one.word == token; });
  return found == spellings.end() ? nullptr : found;
}

int level_of(Operator op) { return std::ranges::find(spellings, op, &Spelling::op)->level; }

bool is_prefix(const Node& node) {
  return node.kind == Kind::negate || node.kind == Kind::invert || node.kind == Kind::empty;
}

/// A lone child stands for itself.
Node join(Kind kind, std::vector<Node> children) {
  if (children.size() == 1) return std::move(children.front());
  return {.kind = kind, .joined_by = children.front().joined_by, .children = std::move(children)};
}

/// Makes one chain of each run of operands that operators of this level join.
std::vector<Node> join_level(std::vector<Node> operands, int level) {
  std::vector<Node> joined;
  for (auto first = operands.begin(); first != operands.end();) {
    const auto last =
        std::find_if(first + 1, operands.end(), [&](const Node& node) { return level_of(node.joined_by) != level; });
    joined.push_back(join(Kind::chain, {std::make_move_iterator(first), std::make_move_iterator(last)}));
    first = last;
  }
  return joined;
}

}  // namespace

Program TreeBuilder::finish() {
  if (nodes_.empty()) plain_text("");
  return {std::string(source_), join(Kind::text, std::move(nodes_)), literal_};
}

void TreeBuilder::fail(std::string_view token, std::string_view cause) const {
  throw InvalidArgument(fmt::format("bad expression {} at position {}: {}", text::quote(source_, 200),
                                    text::length({source_.begin(), token.begin()}) + 1, cause));
}

void TreeBuilder::fail_expecting(std::string_view token, std::string_view expected) const {
  const std::string_view rest(token.begin(), source_.end());
  fail(token, fmt::format("expected {}, but found {}", expected, rest.empty() ? "the end" : text::quote(rest, 20)));
}

void TreeBuilder::plain_text(std::string_view token) {
  std::string content;
  for (; !token.empty(); token.remove_prefix(1)) {
    if (!token.starts_with("\\${") && !token.starts_with("\\#{")) content += token.front();
  }
  nodes_.push_back({.constant = std::move(content)});
}

void TreeBuilder::number(std::string_view token) {
  const auto numeral = Numeral::read(token);
  if (const auto integer = read_integer(token)) {
    nodes_.push_back({.constant = *integer});
  } else if (numeral && numeral->is_integer() && numeral->within_limits()) {
    nodes_.push_back({.constant = Value::parse(Type::big_integer, token)});
  } else if (const auto real = read_double(token)) {
    nodes_.push_back({.constant = *real});
  } else {
    fail(token, "the number is out of range");
  }
}

void TreeBuilder::string(std::string_view token) {
  std::string content;
  for (std::size_t at = 1; at + 1 < token.size(); ++at) {
    if (token[at] == '\\' && std::string_view("\\'\"").find(token[++at]) == std::string_view::npos) {
      fail(token.substr(at - 1), "only a quote or a backslash may follow a backslash; write two for a literal one");
    }
    content += token[at];
  }
  nodes_.push_back({.constant = std::move(content)});
}

void TreeBuilder::word(std::string_view token) {
  if (find_operator(token) != nullptr) fail_expecting(token, "a value");
  if (token == "null") {
    nodes_.emplace_back();
  } else if (token == "true" || token == "false") {
    nodes_.push_back({.constant = token == "true"});
  } else {
    const auto* found = std::ranges::find_if(builtins, [&](const auto& entry) { return entry.first == token; });
    const Builtin builtin = found == builtins.end() ? Builtin::none : found->second;
    nodes_.push_back({.kind = Kind::name, .builtin = builtin, .name = std::string(token)});
  }
}

void TreeBuilder::dotted_name(std::string_view token) {
  const auto parts = text::split(token, '.');
  word(parts.front());
  std::for_each(parts.begin() + 1, parts.end(), [&](std::string_view part) { member(part); });
}

void TreeBuilder::function(std::string_view token) {
  const auto parts = text::split(token, ':');
  const Function* found = parts.size() == 2 ? find_function(text::trim(parts[0]), text::trim(parts[1])) : nullptr;
  if (found == nullptr) fail(token, "there is no function " + text::quote(token));
  nodes_.push_back({.kind = Kind::function, .function = found, .name = std::string(token)});
}

void TreeBuilder::member(std::string_view token) {
  nodes_.push_back({.kind = Kind::member, .name = std::string(token)});
}

void TreeBuilder::prefix(std::string_view token) {
  if (token == "-") {
    nodes_.push_back({.kind = Kind::negate});
  } else {
    nodes_.push_back({.kind = token == "empty" ? Kind::empty : Kind::invert});
  }
}

void TreeBuilder::infix(std::string_view token) {
  if (token == "=") fail(token, "there is no assignment; compare with ==, or call execution.setVariable");
  const Spelling* found = find_operator(token);
  if (found == nullptr) fail_expecting(token, "an operator");
  operators_.push_back(found->op);
}

void TreeBuilder::begin(std::string_view /*token*/) { groups_.push_back(nodes_.size()); }

void TreeBuilder::begin_expression(std::string_view token) {
  if (++depth_ > Expression::max_depth) {
    fail(token, fmt::format("it is nested more than {} levels deep", Expression::max_depth));
  }
  literal_ = false;
  begin(token);
}

void TreeBuilder::end_expression(std::string_view /*token*/) {
  --depth_;
  nodes_.push_back(join(Kind::choice, take_group()));
}

void TreeBuilder::end_chain(std::string_view /*token*/) {
  std::vector<Node> operands = take_group();
  for (std::size_t at = operands.size() - 1; at > 0; --at) {
    operands[at].joined_by = operators_.back();
    operators_.pop_back();
  }
  for (int level = 0; operands.size() > 1; ++level) operands = join_level(std::move(operands), level);
  nodes_.push_back(std::move(operands.front()));
}

void TreeBuilder::end_operand(std::string_view /*token*/) {
  // Prefixes apply last, from the inside out.
  std::vector<Node> parts = take_group();
  const auto base = std::ranges::find_if_not(parts, is_prefix);
  std::reverse(parts.begin(), base);
  std::rotate(parts.begin(), base, parts.end());
  nodes_.push_back(join(Kind::path, std::move(parts)));
}

void TreeBuilder::end_index(std::string_view /*token*/) {
  std::vector<Node> key = take_group();
  if (key.front().constant.type() == Type::string) {
    member(key.front().constant.text());
  } else {
    nodes_.push_back({.kind = Kind::index, .children = std::move(key)});
  }
}

void TreeBuilder::end_arguments(std::string_view token) {
  std::vector<Node> arguments = take_group();
  Node& target = nodes_.back();
  if (target.kind == Kind::member) {
    target.kind = Kind::call;
  } else if (!target.function->arity.allows(arguments.size())) {
    fail(token, target.function->arity.complaint(target.name, arguments.size()));
  }
  target.children = std::move(arguments);
}

std::vector<Node> TreeBuilder::take_group() {
  const auto first = nodes_.begin() + static_cast<std::ptrdiff_t>(groups_.back());
  std::vector<Node> group(std::make_move_iterator(first), std::make_move_iterator(nodes_.end()));
  nodes_.erase(first, nodes_.end());
  groups_.pop_back();
  return group;
}

}  // namespace sluice::definitions::juel
