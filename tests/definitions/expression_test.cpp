#include "expression_fixture.hpp"
#include "repeated.hpp"

namespace sluice::definitions {
namespace {

using test::repeated;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Expressions = ExpressionFixture;

TEST_F(Expressions, TextAroundExpressionsMakesAString) {
  variables = {{"n", 3}, {"none", nullptr}};
  EXPECT_EQ(evaluate(" ${n}\n"), Value(3));
  EXPECT_EQ(evaluate("#{ n }"), Value(3));
  EXPECT_EQ(evaluate("${n}${none}"), Value("3"));
  EXPECT_EQ(evaluate("a ${n / 2} #{'}'} $5 {b}"), Value("a 1.5 } $5 {b}"));
  EXPECT_EQ(evaluate(R"(\${n} \#{n} a\b)"), Value(R"(${n} #{n} a\b)"));
  EXPECT_EQ(evaluate(""), Value(""));
  EXPECT_EQ(Expression::literal(" ${n} ").evaluate(context), Value(" ${n} "));
  EXPECT_EQ(Expression().evaluate(context), Value());
}

TEST_F(Expressions, Literals) {
  expect_results({{"true", true},
                  {"null", nullptr},
                  {"42", int64(42)},
                  {"010", int64(10)},
                  {"1.5", 1.5},
                  {".5", 0.5},
                  {"1e3", 1000.0},
                  {"9223372036854775808", big("9223372036854775808")},
                  {R"('it\'s')", "it's"},
                  {R"("a\"\\")", "a\"\\"}});
}

TEST_F(Expressions, Precedence) {
  variables = {{"notes", 1}, {"order", 2}, {"größe", 3}};
  expect_results({{"1 + 2 * 3", int64(7)},
                  {"(1 + 2) * 3", int64(9)},
                  {"10 - 3 - 2", int64(5)},
                  {"2 * 3 - 4 * 5 + 1", int64(-13)},
                  {"7 mod 4 div 2", 1.5},
                  {"- -2", int64(2)},
                  {"-'abc'.length()", -3},
                  {"notes+order+größe", int64(6)},
                  {"false ? 1 : true ? 2 : 3", int64(2)},
                  {"true ? false ? 1 : 2 : 3", int64(2)},
                  {"false ? notes : vars:get(order)", 2}});
  expect_all(true, {"true || false && false", "1 < 2 == 2 < 3", "1 lt 2 and 2 ge 2 or false", "not empty 'a'",
                    "!false == true", "1 + 1 eq 2", "1 ne 2 && 1 le 1 && 2 gt 1", "not(false)"});
}

TEST_F(Expressions, Arithmetic) {
  variables = {{"n", 2},
               {"price", Value::decimal("1.10")},
               {"huge", big("100000000000000000000")},
               {"tiny", Value::decimal("1E-10")},
               {"lowest", std::numeric_limits<std::int64_t>::min()}};
  expect_results({{"n + 1", int64(3)},
                  {"-n", -2},
                  {"null + '' + '4'", int64(4)},
                  {"'1.5' * 2", 3.0},
                  {"7 / 2", 3.5},
                  {"1 / 0", std::numeric_limits<double>::infinity()},
                  {"-7 % 3", int64(-1)},
                  {"7.5 % 2", 1.5},
                  {"price + 0.1", Value::decimal("1.20")},
                  {"price * price", Value::decimal("1.2100")},
                  {"price - '2.000'", Value::decimal("-0.900")},
                  {"price / 4", Value::decimal("0.28")},
                  {"-price / 4", Value::decimal("-0.28")},
                  {"price % 2", 1.1},
                  {"tiny * 15", Value::decimal("1.5E-9")},
                  {"huge + 1", big("100000000000000000001")},
                  {"huge % 7", big("2")},
                  {"huge / 3", Value::decimal("33333333333333333333")},
                  {"huge * 1.0", 1e20}});
  expect_results({{"9223372036854775807 + 1", big("9223372036854775808")},
                  {"lowest - 1", big("-9223372036854775809")},
                  {"4294967296 * 4294967296", big("18446744073709551616")},
                  {"-lowest", big("9223372036854775808")},
                  {"lowest % -1", int64(0)}});
  expect_failures({{"'a' + 'b'", "expected a number, but found the string"},
                   {"true + 1", "the boolean 'true'"},
                   {"1 % 0", "division by zero"},
                   {"price / 0", "division by zero"},
                   {"huge % 0", "division by zero"},
                   {"price + 1 / 0", "'Infinity'"},
                   {"huge" + repeated(" * huge", 100), "at most 1000 digits"},
                   {"price + '1e999999999'", "exponent"}});
}

TEST_F(Expressions, Comparison) {
  variables = {{"price", Value::decimal("1.10")},
               {"day", parse_time("2025-03-01")},
               {"moment", Value::parse(Type::instant, "2025-03-01T00:00:00.000000001Z")},
               {"local", Value::parse(Type::local_date, "2025-03-01")},
               {"a", json(R"({"x":1,"y":[2]})")},
               {"b", json(R"({"y":[2.0],"x":1})")}};
  expect_all(true, {"null == null", "1 == '1'", "1 == 1.0", "price == 1.1", "price < '1.100000000000000000001'",
                    "true == 'TRUE'", "'a' < 'b'", "'10' < '9'", "'10' > 9", "null <= null", "day < moment",
                    "local == '2025-03-01'", "a == b", "a != b.y", "9007199254740993 > 9007199254740992",
                    "99999999999999999999 > 1"});
  expect_all(false, {"null == 0", "null == ''", "null < 1", "null >= 1", "null < null", "'1' == '1.0'", "day == moment",
                     "0 / 0 == 0 / 0"});
  expect_failures(
      {{"1 == 'a'", "expected a number"}, {"1 == true", "expected a number"}, {"day < local", "cannot be compared"}});
}

TEST_F(Expressions, LogicAndEmpty) {
  variables = {{"list", json("[]")}, {"object", json("{}")}};
  expect_all(true, {"!null", "!''", "!'yes'", "'True' && true", "true || missing", "empty null", "empty ''",
                    "empty ','.split(',')"});
  expect_all(false,
             {"false && missing", "true ? false : missing", "empty 0", "empty ' '", "empty list", "empty object"});
  expect_failures(
      {{"!1", "expected a boolean"}, {"1 ? 2 : 3", "expected a boolean"}, {"true && 1", "expected a boolean"}});
}

TEST_F(Expressions, AMissingVariableFailsByName) {
  EXPECT_THAT([&] { evaluate("${total == null}"); },
              ThrowsMessage<StepFailed>(AllOf(HasSubstr("${total == null}"), HasSubstr("no variable 'total'"),
                                              HasSubstr("vars:get(total)"))));
  expect_failures(
      {{"empty x", "no variable 'x'"}, {"a.b.c", "no variable 'a' or 'a.b.c'"}, {"task.id", "no variable 'task'"}});
}

TEST_F(Expressions, NullBase) {
  variables = {{"a", nullptr}};
  expect_results({{"a.b.c", nullptr}, {"a.b(missing)", nullptr}, {"a[0]", nullptr}, {"empty a.b", true}});
}

TEST_F(Expressions, NamesWithDots) {
  variables = {{"mail.from", "ada@example.com"},
               {"mail.header", "x"},
               {"mail.header.Content-Type", "text"},
               {"mail.body", json(R"({"n":1})")}};
  expect_results({{"mail.from.endsWith('.com')", true},
                  {"mail.header['Content-Type']", "text"},
                  {"mail.body.n", 1},
                  {"vars:get(mail.header)", "x"},
                  {"vars:exists(mail.to)", false}});
  variables["mail"] = json(R"({"from":"own"})");
  expect_results({{"mail.from", "own"}});
}

TEST_F(Expressions, HeadersHaveHyphensAndAnyCase) {
  variables = {{"mail.header.Message-Id", "<1@a>"},
               {"mail.header.x-order-id", "a"},
               {"mail.header.X-Try-2", "b"},
               {"mail.header.Count", "7"},
               {"queue.body", "text"},
               {"order", json(R"({"header":{"sum":10}})")},
               {"tax", 3}};
  expect_results({{"mail.header.Message-ID", "<1@a>"},
                  {"mail.header.X-Order-Id == 'a'", true},
                  {"mail.header['X-ORDER-ID']", "a"},
                  {"mail.header.X-Order-Id.toUpperCase()", "A"},
                  {"mail.header.X-Try-2", "b"},
                  {"vars:get(mail.header.X-Order-Id)", "a"},
                  {"vars:exists('mail.header.COUNT')", true},
                  {"mail.header.X-Absent == 'a'", false},
                  {"queue.header.x-absent", nullptr},
                  {"mail.header.count-1", int64(6)},
                  {"mail.header.Count - tax", int64(4)},
                  {"order.header.sum-tax", int64(7)}});
  expect_failures({{"male.header.Count", "there is no variable 'male' or 'male.header.Count'"},
                   {"mail.heder.Count", "there is no variable"}});
}

TEST_F(Expressions, AConditionMustYieldABoolean) {
  EXPECT_TRUE(Expression::compile("${1 < 2}").test(context));
  EXPECT_FALSE(Expression::compile("${1 > 2}").test(context));
  for (const char* text : {"${'true'}", "${null}", "${1}", "true"}) {
    EXPECT_THAT([&] { Expression::compile(text).test(context); },
                ThrowsMessage<StepFailed>(HasSubstr("must yield a boolean")));
  }
}

TEST_F(Expressions, Beans) {
  variables = {{"name", "Ada"}};
  expect_results(
      {{"mailer.send(execution, name, 1 + 1)", "mailer.send e1 Ada 2"}, {"a.b().length()", 3}, {"name.length()", 3}});

  const Expression call = Expression::compile("${mailer.send(execution, name)}");
  const auto target = call.bean_call().value_or(Expression::BeanCall());
  EXPECT_EQ(target.bean + "/" + target.method, "mailer/send");
  EXPECT_THAT(call.arguments(context), ElementsAre("e1", "Ada"));
  for (const char* text : {"${!a.b()}", "${a.b().c()}", "x${a.b()}", "${execution.setVariable('x', a.b())}"}) {
    EXPECT_FALSE(Expression::compile(text).bean_call()) << text;
    EXPECT_TRUE(Expression::compile(text).may_call_bean()) << text;
  }
  for (const char* text : {"${a.b}", "${a.b.c()}", "${execution.getId()}", "a.b()"}) {
    EXPECT_FALSE(Expression::compile(text).may_call_bean()) << text;
  }
}

TEST_F(Expressions, WhatTheContextThrowsPassesThrough) {
  EXPECT_THROW(evaluate("${absent.run()}"), MissingHandler);
  EXPECT_THROW(evaluate("${execution.setVariable('', 1)}"), InvalidArgument);
}

TEST_F(Expressions, DescribeThemselves) {
  EXPECT_EQ(Expression::compile(" ${ request } ").identifier(), "request");
  EXPECT_EQ(Expression::compile(" ${ request } ").source(), "${ request }");
  EXPECT_EQ(Expression::compile("${a.b}").identifier(), std::nullopt);
  EXPECT_TRUE(Expression::compile("PT5M").is_literal());
  EXPECT_FALSE(Expression::compile("${'PT5M'}").is_literal());
}

TEST_F(Expressions, BadSyntaxIsRefusedWithItsPosition) {
  const std::map<std::string, std::string> cases{{"${}", "position 3: expected a value"},
                                                 {"${a +}", "position 6: expected a value"},
                                                 {"${a", "found the end"},
                                                 {"${a b}", "position 5: expected an operator"},
                                                 {"${a = 1}", "compare with =="},
                                                 {"${(a}", "')'"},
                                                 {"${a[1}", "']'"},
                                                 {"${a ? b}", "':'"},
                                                 {"${a.}", "a name"},
                                                 {"${'a}", "closing quote"},
                                                 {R"(${'\d'})", "backslash"},
                                                 {"${and}", "a value"},
                                                 {"${[1]}", "a value"},
                                                 {"${a.b(1,)}", "a value"},
                                                 {"${1e999}", "out of range"},
                                                 {"${now()}", "no function 'now'"},
                                                 {"${vars:nope(x)}", "no function 'vars:nope'"},
                                                 {"${vars:get()}", "takes 1 argument, not 0"},
                                                 {"${\xFF}", "UTF-8"}};
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT([&] { Expression::compile(text); }, ThrowsMessage<InvalidArgument>(HasSubstr(cause))) << text;
  }
}

TEST_F(Expressions, LongRunsDoNotDeepenTheStack) {
  constexpr std::size_t count = 100'000;
  expect_results({{"0" + repeated("+1*1", count), int64(count)},
                  {repeated("!", count) + "true", true},
                  {repeated("false||", count) + "true", true},
                  {repeated("false?0:", count) + "1", int64(1)},
                  {"'a'" + repeated(".trim()", count), "a"}});
}

TEST_F(Expressions, NestingIsLimited) {
  const auto nest = [](std::size_t depth) {
    return repeated("false || true && true == 1 < 2 + 1 * -'1'.concat(", depth) + "1" +
           repeated(").length() ? 1 : 0", depth);
  };
  expect_results({{nest(Expression::max_depth - 1), int64(0)}});
  for (const std::string& body :
       {nest(Expression::max_depth), repeated("(", 1'000'000), repeated("a[", 1000), repeated("a?", 1000)}) {
    EXPECT_THAT([&] { Expression::compile("${" + body + "}"); },
                ThrowsMessage<InvalidArgument>(HasSubstr("200 levels")));
  }
}

}  // namespace
}  // namespace sluice::definitions
