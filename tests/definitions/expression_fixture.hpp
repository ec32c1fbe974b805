// Contexts held in memory, and checks of tables of expressions against them.
#pragma once

#include <gmock/gmock.h>

#include <map>
#include <sluice/error.hpp>
#include <string>
#include <utility>
#include <vector>

#include "definitions/expression/expression.hpp"

namespace sluice::definitions {

struct ScopeData {
  std::map<Reach, Variables> variables;
  Variables properties;
  ScopeData* parent = nullptr;
  ScopeData* task = nullptr;
};

/// Keeps a separate set of variables for each reach, so a test sees which one was asked for.
class MemoryContext : public Context {
 public:
  explicit MemoryContext(ScopeData& data) : data_(data) {}

  std::optional<Value> find(std::string_view name, Reach reach) override { return entry(data_.variables[reach], name); }
  Variables all(Reach reach) override { return data_.variables[reach]; }
  void set(const std::string& name, Value value, Reach reach) override {
    if (name.empty()) throw InvalidArgument("a variable needs a name");
    data_.variables[reach][name] = std::move(value);
  }
  void remove(std::string_view name, Reach reach) override { data_.variables[reach].erase(std::string(name)); }
  std::optional<Value> property(std::string_view name) override { return entry(data_.properties, name); }
  bool set_property(std::string_view name, const Value& value) override {
    if (name == "assignee") data_.properties["assignee"] = value;
    return name == "assignee";
  }
  std::unique_ptr<Context> parent() override { return open(data_.parent); }
  std::unique_ptr<Context> task() override { return open(data_.task); }
  std::unique_ptr<Context> find_task(std::string_view id) override { return open(id == "t1" ? data_.task : nullptr); }
  Value user() override { return "ada"; }
  Value call(const std::string& bean, const std::string& method, std::vector<Value> arguments) override {
    if (bean == "absent") throw MissingHandler("no handler", bean);
    std::string echo = bean + "." + method;
    for (const Value& argument : arguments) echo += " " + argument.to_string();
    return echo;
  }

 private:
  static std::optional<Value> entry(const Variables& from, std::string_view name) {
    const auto found = from.find(name);
    return found == from.end() ? std::nullopt : std::optional(found->second);
  }
  static std::unique_ptr<Context> open(ScopeData* data) {
    return data != nullptr ? std::make_unique<MemoryContext>(*data) : nullptr;
  }

  ScopeData& data_;
};

class ExpressionFixture : public testing::Test {
 protected:
  static Value json(std::string_view text) { return Json::parse(text); }
  static Value big(std::string_view digits) { return Value::parse(Type::big_integer, digits); }
  static Value int64(std::int64_t number) { return number; }

  Value evaluate(const std::string& text) { return Expression::compile(text).evaluate(context); }

  /// Each expression, given without its `${}`, yields a value of exactly this type and content.
  void expect_results(const std::vector<std::pair<std::string, Value>>& cases) {
    for (const auto& [body, expected] : cases) {
      SCOPED_TRACE(body.substr(0, 200));
      Value result;
      EXPECT_NO_THROW(result = evaluate("${" + body + "}"));
      EXPECT_EQ(result, expected);
      EXPECT_EQ(type_name(result.type()), type_name(expected.type()));
    }
  }

  void expect_all(bool expected, const std::vector<std::string>& bodies) {
    for (const std::string& body : bodies) expect_results({{body, expected}});
  }

  /// Each fails with a message that has this part.
  void expect_failures(const std::vector<std::pair<std::string, std::string>>& cases) {
    for (const auto& [body, cause] : cases) {
      const std::string text = "${" + body + "}";
      EXPECT_THAT([&] { evaluate(text); }, testing::ThrowsMessage<StepFailed>(testing::HasSubstr(cause))) << body;
    }
  }

  ScopeData data{.properties = {{"id", "e1"}}};
  Variables& variables = data.variables[Reach::visible];
  MemoryContext context{data};
};

}  // namespace sluice::definitions
