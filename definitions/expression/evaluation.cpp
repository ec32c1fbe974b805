#include "definitions/expression/evaluation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sluice/error.hpp>

#include "definitions/expression/functions.hpp"
#include "definitions/expression/methods.hpp"
#include "definitions/expression/operators.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions::juel {
namespace {

using Kind = Node::Kind;

/// The most parts that a variable's name may have for it to be found when it is written with dots.
constexpr std::size_t max_name_parts = 16;
/// As in `mail.header.Subject`.
constexpr std::size_t header_name_parts = 3;

/// How many of a path's first children spell a name with dots.
std::size_t name_parts(const Node& path) {
  std::size_t count = 1;
  while (count < std::min(path.children.size(), max_name_parts) && path.children[count].kind == Kind::member) ++count;
  return count;
}

std::string dotted_name(const Node& path, std::size_t parts) {
  std::string name = path.children.front().name;
  for (std::size_t at = 1; at < parts; ++at) name.append(".").append(path.children[at].name);
  return name;
}

[[noreturn]] void fail_unknown(const std::string& name, const std::string& dotted) {
  throw InvalidArgument(
      fmt::format("there is no variable {}{}; set it first, or write vars:get({}) if it may be absent",
                  text::quote(name), name == dotted ? "" : " or " + text::quote(dotted), printable(name, 100)));
}

bool reads_json(const Node& step) {
  return step.kind == Kind::member ||
         (step.kind == Kind::call && (step.name.starts_with("as") || step.name == "textValue"));
}

bool is_empty(const Operand& operand) {
  if (const auto* node = std::get_if<JsonNode>(&operand)) {
    if (node->path.empty()) return node->document->is_list && node->get().items().empty();
    return node->get().is_null() || node->get() == Json("");
  }
  if (const auto* map = std::get_if<VariableMap>(&operand)) return (*map)->empty();
  const auto* value = std::get_if<Value>(&operand);
  return value != nullptr && (is_nothing(*value) || (value->type() == Type::bytes && value->text().empty()));
}

}  // namespace

Value Evaluation::value_of(const Node& node) {
  if (node.kind == Kind::constant) return node.constant;
  return node.kind == Kind::chain ? evaluate_chain(node) : to_value(evaluate(node));
}

std::vector<Value> Evaluation::values_of(const std::vector<Node>& nodes) {
  std::vector<Value> values;
  values.reserve(nodes.size());
  for (const Node& node : nodes) values.push_back(value_of(node));
  return values;
}

Value Evaluation::to_value(Operand operand) {
  if (auto* value = std::get_if<Value>(&operand)) return std::move(*value);
  if (const auto* node = std::get_if<JsonNode>(&operand)) {
    return node->path.empty() ? node->document->value : Value(node->get());
  }
  if (const auto* map = std::get_if<VariableMap>(&operand)) return to_json(**map);
  return ask(std::get<Scope>(operand), &Context::property, "id").value_or(Value());
}

std::optional<Operand> Evaluation::variable(const Scope& scope, std::string_view name, Reach reach) {
  std::optional<Value> value = ask(scope, &Context::find, name, reach);
  if (!value) return std::nullopt;
  if (value->type() != Type::json) return Operand(std::move(*value));

  // Two mentions of a variable share one document, so each sees the other's changes and it is parsed once.
  const auto known = std::ranges::find_if(documents_, [&](const auto& document) {
    return document->owner == scope && document->name == name && document->reach == reach && document->value == *value;
  });
  if (known != documents_.end()) return JsonNode{*known};
  documents_.push_back(std::make_shared<Document>(Document{std::move(*value), scope, std::string(name), reach}));
  return JsonNode{documents_.back()};
}

void Evaluation::save(Document& document) {
  document.value = document.root();
  if (document.owner) ask(document.owner, &Context::set, document.name, document.value, document.reach);
}

Operand Evaluation::evaluate(const Node& node) {
  switch (node.kind) {
    case Kind::name:
      if (auto found = look_up(node)) return std::move(*found);
      fail_unknown(node.name, node.name);
    case Kind::function:
      return evaluate_function(node);
    case Kind::text:
      return evaluate_text(node);
    case Kind::choice:
      return evaluate_choice(node);
    case Kind::chain:
      return evaluate_chain(node);
    case Kind::path:
      return evaluate_path(node);
    default:
      return node.constant;
  }
}

std::vector<Operand> Evaluation::evaluate_all(const std::vector<Node>& nodes, std::size_t first) {
  std::vector<Operand> operands;
  operands.reserve(nodes.size() - first);
  for (std::size_t at = first; at < nodes.size(); ++at) operands.push_back(evaluate(nodes[at]));
  return operands;
}

Operand Evaluation::evaluate_function(const Node& node) {
  const Node& first = node.children.front();
  Operand subject = node.function->takes_name ? variable_or_null(variable_name(first)) : evaluate(first);
  Call call{*this, std::move(subject), evaluate_all(node.children, 1)};
  return node.function->run(call);
}

Operand Evaluation::variable_or_null(const std::string& name) {
  if (auto found = variable(scope_, name, Reach::visible)) return std::move(*found);
  return header(name).value_or(Operand());
}

std::optional<Operand> Evaluation::header(std::string_view name) {
  const std::size_t dot = name.find('.');
  if (dot == std::string_view::npos || !name.substr(dot).starts_with(".header.")) return std::nullopt;
  std::optional<Operand> absent;
  for (const auto& [known, value] : ask(scope_, &Context::all, Reach::visible)) {
    if (!known.starts_with(name.substr(0, dot + 1))) continue;
    if (text::same_letters(known, name)) return variable(scope_, known, Reach::visible);
    absent = Operand();
  }
  return absent;
}

std::string Evaluation::variable_name(const Node& argument) {
  if (argument.kind == Kind::name) return argument.name;
  if (argument.kind == Kind::path && argument.children.front().kind == Kind::name &&
      name_parts(argument) == argument.children.size() && !look_up(argument.children.front())) {
    return dotted_name(argument, argument.children.size());
  }
  return value_of(argument).to_string();
}

Operand Evaluation::evaluate_choice(const Node& node) {
  std::size_t at = 0;
  for (; at + 1 < node.children.size(); at += 2) {
    if (to_boolean(value_of(node.children[at]))) return evaluate(node.children[at + 1]);
  }
  return evaluate(node.children[at]);
}

Value Evaluation::evaluate_text(const Node& node) {
  std::string joined;
  for (const Node& part : node.children) text::append(joined, value_of(part).to_string());
  return joined;
}

Value Evaluation::evaluate_chain(const Node& node) {
  Value result = value_of(node.children.front());
  for (auto next = node.children.begin() + 1; next != node.children.end(); ++next) {
    const Operator op = next->joined_by;
    if (op == Operator::both || op == Operator::either) {
      const bool decisive = op == Operator::either;
      if (to_boolean(result) == decisive) return decisive;
      result = to_boolean(value_of(*next));
    } else if (next->kind == Kind::constant) {
      result = operate(op, result, next->constant);
    } else {
      result = operate(op, result, value_of(*next));
    }
  }
  return result;
}

std::optional<Operand> Evaluation::look_up(const Node& name) {
  if (name.builtin == Builtin::execution) return scope_;
  if (name.builtin == Builtin::user) return to_operand(ask(scope_, &Context::user));
  if (name.builtin == Builtin::tenant) return Value("");
  if (name.builtin == Builtin::task) {
    if (auto task = ask(scope_, &Context::task)) return to_operand(std::move(task));
  }
  auto found = variable(scope_, name.name, Reach::visible);
  if (!found && name.builtin == Builtin::container) found = scope_;
  return found;
}

Operand Evaluation::evaluate_path(const Node& node) {
  const Node& base = node.children.front();
  std::optional<Operand> start = base.kind == Kind::name ? look_up(base) : evaluate(base);
  const Value* scalar = start && base.kind == Kind::name ? std::get_if<Value>(&*start) : nullptr;
  if (scalar != nullptr && reads_json(node.children[1]) && ask(scope_, &Context::is_json_item, base.name)) {
    start = JsonNode{std::make_shared<Document>(Document{Value::from_parts(Type::json, 0, scalar->to_json().dump())})};
  }
  auto [result, at] = start ? std::pair(std::move(*start), std::size_t{1}) : start_elsewhere(node);
  for (; at < node.children.size(); ++at) result = apply(node.children[at], std::move(result));
  return std::move(result);
}

std::pair<Operand, std::size_t> Evaluation::start_elsewhere(const Node& path) {
  const std::string& name = path.children.front().name;
  if (starts_with_bean_call(path)) {
    const Node& call = path.children[1];
    return {to_operand(ask(scope_, &Context::call, name, call.name, values_of(call.children))), 2};
  }
  for (std::size_t parts = name_parts(path); parts > 1; --parts) {
    if (auto found = variable(scope_, dotted_name(path, parts), Reach::visible)) return {std::move(*found), parts};
  }
  if (name_parts(path) >= header_name_parts) {
    if (auto found = header(dotted_name(path, header_name_parts))) return {std::move(*found), header_name_parts};
  }
  fail_unknown(name, dotted_name(path, name_parts(path)));
}

Operand Evaluation::apply(const Node& step, Operand base) {
  if (step.kind == Kind::negate) return negate(to_value(std::move(base)));
  if (step.kind == Kind::invert) return Value(!to_boolean(to_value(std::move(base))));
  if (step.kind == Kind::empty) return Value(is_empty(base));
  if (is_null(base)) return base;
  if (step.kind == Kind::call) {
    Call call{*this, std::move(base), evaluate_all(step.children)};
    return call_method(call, step.name);
  }
  const Value key = step.kind == Kind::member ? Value(step.name) : value_of(step.children.front());
  return key.is_null() ? Operand() : read_member(*this, std::move(base), key);
}

}  // namespace sluice::definitions::juel
