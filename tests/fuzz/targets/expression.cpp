// An expression, compiled and then evaluated among variables of every type.
#include "memory_context.hpp"
#include "targets/checks.hpp"
#include "targets/targets.hpp"

namespace sluice::fuzz {
namespace {

using namespace definitions;

const Variables& samples() {
  static const Variables variables{
      {"n", nullptr},
      {"b", true},
      {"h", std::int16_t{-32768}},
      {"i", 7},
      {"l", std::numeric_limits<std::int64_t>::min()},
      {"m", std::numeric_limits<std::int64_t>::max()},
      {"f", 2.5},
      {"x", 1.7e308},
      {"g", Value::parse(Type::big_integer, "-123456789012345678901234567890")},
      {"c", Value::decimal("1.10")},
      {"e", Value::decimal("9.5e1000")},
      {"z", Value::decimal("1e-1000")},
      {"s", "Grüße, İ 世界 😀"},
      {"d", parse_time("2024-02-29T12:30:00.250Z")},
      {"t", Value::parse(Type::instant, "9999-12-31T23:59:59.999999999Z")},
      {"y", Value::parse(Type::local_date, "0000-01-31")},
      {"w", Value::parse(Type::local_date_time, "2025-03-30T02:30")},
      {"u", Value::parse(Type::uuid, "123e4567-e89b-12d3-a456-426614174000")},
      {"o", Json::parse(R"({"a": [1, 2.50, "x", null, {"b": true}], "n": 1e400, "s": "7", "o": {}})")},
      {"a", Json::parse(R"([3, "two", [1], {"k": -0}])")},
      {"r", Value::bytes(std::string("\xFF\0ab", 4))},
      {"item", 4},
      {"mail.header.X-Id", "17"}};
  return variables;
}

/// Refuses no change and serves every handler, so that any error is the expression's own.
class Willing final : public MemoryContext {
 public:
  using MemoryContext::MemoryContext;

  bool is_json_item(std::string_view name) override { return name == "item"; }
  Value call(const std::string& /*bean*/, const std::string& /*method*/, std::vector<Value> arguments) override {
    for (const Value& argument : arguments) check_value(argument);
    return arguments.empty() ? Value() : arguments.front();
  }
};

template <class Use>
void evaluate(Use use) {
  ScopeData parent{.properties = {{"id", "1"}}};
  ScopeData task{.properties = {{"id", "t1"}, {"assignee", "ada"}}};
  ScopeData data{{{Reach::visible, samples()}}, {{"id", "1-2"}}, &parent, &task};
  Willing context(data);
  try {
    accepts<StepFailed>([&] { use(context); });
  } catch (const InvalidArgument& error) {
    if (std::string_view(error.what()) != "a variable needs a name") throw;
  }
  for (const ScopeData* scope : {&parent, &task, &data}) {
    for (const auto& [reach, variables] : scope->variables) {
      for (const auto& [name, value] : variables) {
        if (!samples().contains(name) || samples().at(name) != value) check_value(value);
      }
    }
  }
}

}  // namespace

void fuzz_expression(std::string_view input) {
  Expression expression;
  if (!accepts<InvalidArgument>([&] { expression = Expression::compile(input); })) return;
  require(!expression.bean_call() || expression.may_call_bean(), "a call of a handler is foreseen");
  require(!expression.is_literal() || expression.constant_parts(), "plain text is constant");
  evaluate([&](Context& context) { check_value(expression.evaluate(context)); });
  if (expression.secret_use() == Expression::SecretUse::none) return;
  evaluate([&](Context& context) {
    for (const FieldPart& part : expression.parts(context)) check_value(part.value);
  });
}

}  // namespace sluice::fuzz
