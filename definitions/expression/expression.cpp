#include "definitions/expression/expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/error.hpp>
#include <span>

#include "definitions/expression/evaluation.hpp"
#include "definitions/expression/functions.hpp"
#include "definitions/expression/operators.hpp"
#include "definitions/expression/tree_builder.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions {
namespace {

using juel::Evaluation;
using juel::Node;

[[noreturn]] void fail(const Program& program, std::string_view cause) {
  throw StepFailed(fmt::format("cannot evaluate {}: {}", text::quote(program.source, 200), cause));
}

template <class Work>
auto run(const Program& program, Context& context, Work work) {
  Evaluation evaluation(context);
  try {
    return work(evaluation);
  } catch (const InvalidArgument& error) {
    if (evaluation.context_threw()) throw;
    fail(program, error.what());
  }
}

bool has_bean_call(const Node& node) {
  return starts_with_bean_call(node) || std::ranges::any_of(node.children, has_bean_call);
}

bool computes_a_name(const Node& node) {
  using Kind = Node::Kind;
  if (node.kind == Kind::function && node.function->takes_name) {
    const Kind given = node.children.front().kind;
    if (given != Kind::name && given != Kind::constant) return true;
  }
  // Such as `execution.getVariable(key)` and `execution.variables[key]`.
  const bool is_step = node.kind == Kind::member || node.kind == Kind::call;
  if (is_step && (node.name.contains("Variable") || node.name.starts_with("variable"))) return true;
  return std::ranges::any_of(node.children, computes_a_name);
}

/// The call step, if the whole program is `name.method(...)`.
const Node* lone_call(const Program* program) {
  const bool found = program != nullptr && starts_with_bean_call(program->root) && program->root.children.size() == 2;
  return found ? &program->root.children.back() : nullptr;
}

std::span<const Node> stretches(const Program* program) {
  if (program == nullptr) return {};
  const Node& root = program->root;
  return root.kind == Node::Kind::text ? std::span<const Node>(root.children) : std::span(&root, 1);
}

bool calls(const Node& node, std::string_view prefix, std::string_view name) {
  return node.function != nullptr && node.function == juel::find_function(prefix, name);
}

bool has_secret(const Node& node) {
  return calls(node, "secret", "get") || std::ranges::any_of(node.children, has_secret);
}

std::optional<FieldPart> as_secret(const Node& node) {
  FieldPart part{.origin = FieldPart::Origin::secret};
  if (calls(node, "url", "encode")) part.encoding = FieldPart::Encoding::url;
  if (calls(node, "json", "encode")) part.encoding = FieldPart::Encoding::json;
  const Node& call = part.encoding == FieldPart::Encoding::none ? node : node.children.front();
  if (!calls(call, "secret", "get")) return std::nullopt;
  const Node& name = call.children.front();
  part.value = name.kind == Node::Kind::name ? Value(name.name) : name.constant;
  return part.value.type() == Type::string ? std::optional(part) : std::nullopt;
}

std::optional<FieldPart> constant_part(const Node& node) {
  return node.kind == Node::Kind::constant ? FieldPart{.value = node.constant} : as_secret(node);
}

}  // namespace

Expression Expression::compile(std::string_view text) {
  if (!is_utf8(text)) throw InvalidArgument(fmt::format("bad expression {}: it is not UTF-8", text::quote(text)));
  Expression expression;
  expression.program_ = std::make_shared<const Program>(juel::parse(text::trim(text)));
  return expression;
}

Expression Expression::literal(std::string text) {
  Expression expression;
  expression.program_ =
      std::make_shared<const Program>(Program{std::string(text::trim(text)), {.constant = std::move(text)}, true});
  return expression;
}

const std::string& Expression::source() const {
  static const std::string none;
  return program_ ? program_->source : none;
}

bool Expression::is_literal() const { return program_ && program_->literal; }

std::optional<std::string> Expression::identifier() const {
  if (!program_ || program_->root.kind != Node::Kind::name) return std::nullopt;
  return program_->root.name;
}

std::optional<Expression::BeanCall> Expression::bean_call() const {
  const Node* call = lone_call(program_.get());
  if (call == nullptr) return std::nullopt;
  return BeanCall{program_->root.children.front().name, call->name};
}

std::vector<Value> Expression::arguments(Context& context) const {
  const Node* call = lone_call(program_.get());
  if (call == nullptr) return {};
  return run(*program_, context, [&](Evaluation& evaluation) { return evaluation.values_of(call->children); });
}

bool Expression::may_call_bean() const { return program_ && has_bean_call(program_->root); }

bool Expression::may_read_any_variable() const {
  return program_ && (may_call_bean() || computes_a_name(program_->root));
}

Expression::SecretUse Expression::secret_use() const {
  if (!program_ || !has_secret(program_->root)) return SecretUse::none;
  const auto is_mixed = [](const Node& node) { return has_secret(node) && !as_secret(node); };
  return std::ranges::any_of(stretches(program_.get()), is_mixed) ? SecretUse::mixed : SecretUse::alone;
}

std::optional<std::vector<FieldPart>> Expression::constant_parts() const {
  std::vector<FieldPart> parts;
  for (const Node& node : stretches(program_.get())) {
    auto part = constant_part(node);
    if (!part) return std::nullopt;
    parts.push_back(std::move(*part));
  }
  return parts;
}

std::vector<FieldPart> Expression::parts(Context& context) const {
  std::vector<FieldPart> parts;
  for (const Node& node : stretches(program_.get())) {
    if (auto part = constant_part(node)) {
      parts.push_back(std::move(*part));
      continue;
    }
    parts.push_back({FieldPart::Origin::expression,
                     run(*program_, context, [&](Evaluation& evaluation) { return evaluation.value_of(node); })});
  }
  return parts;
}

Value Expression::evaluate(Context& context) const {
  if (!program_) return {};
  return run(*program_, context, [&](Evaluation& evaluation) { return evaluation.value_of(program_->root); });
}

bool Expression::test(Context& context) const {
  if (!program_) return false;
  const Value result = evaluate(context);
  if (result.type() == Type::boolean) return result.get<bool>();
  fail(*program_, fmt::format("a condition must yield a boolean, not {}{}", juel::describe(result),
                              is_literal() ? "; put it inside ${...}" : ""));
}

}  // namespace sluice::definitions
