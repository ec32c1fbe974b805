// Checks tables of expressions against a context that is held in memory.
#pragma once

#include <gmock/gmock.h>

#include <sluice/error.hpp>
#include <string>
#include <utility>
#include <vector>

#include "memory_context.hpp"

namespace sluice::definitions {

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
