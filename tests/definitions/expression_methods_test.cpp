#include "expression_fixture.hpp"

namespace sluice::definitions {
namespace {

using Methods = ExpressionFixture;

TEST_F(Methods, OfStrings) {
  variables = {{"s", "Größe 12"}};
  expect_all(true, {"s.equals('Größe 12')", "s.equalsIgnoreCase('GRÖSSE 12')", "s.contains('öß')", "s.startsWith('Gr')",
                    "s.endsWith('12')", "' '.isBlank()", "''.empty", R"(s.matches('.{5} \\d+'))"});
  expect_all(false, {"'1'.equals(1)", "''.equalsIgnoreCase(null)", "s.isEmpty()", "s.matches('12')"});
  expect_results({{"s.length()", 8},
                  {"s.concat('!')", "Größe 12!"},
                  {"s.substring(6)", "12"},
                  {"s.substring(2, 4)", "öß"},
                  {"s.charAt(2)", "ö"},
                  {"s.indexOf('e')", 4},
                  {"s.indexOf('G', 1)", -1},
                  {"'äbäb'.lastIndexOf('äb')", 2},
                  {"' a '.trim()", "a"},
                  {"s.toUpperCase()", "GRÖSSE 12"},
                  {"'ÄΩ😀'.toLowerCase()", "äω😀"},
                  {"'a.b.'.replace('.', '$1')", "a$1b$1"},
                  {"'äb'.replace('', '-')", "-ä-b-"},
                  {"'ab'.repeat(2)", "abab"},
                  {R"('a1b22'.replaceAll('(\\d+)', '<$1\\$>'))", "a<1$>b<22$>"},
                  {R"('é世a'.replaceAll('\\B', '-'))", "-é-世a"},
                  {"'é世'.replaceAll('', '-')", "-é-世-"},
                  {"'aaa'.replaceFirst('a', 'b')", "baa"},
                  {"'a'.compareTo('b')", -1},
                  {"'a, b,,'.split(', ?')", json(R"(["a","b"])")},
                  {"'a,b,'.split(',', -1).size()", 3},
                  {"'a,b,c'.split(',', 2)[1]", "b,c"},
                  {"'äb'.split('')", json(R"(["ä","b"])")},
                  {"''.split(',')", json(R"([""])")}});
  expect_failures({{"s.substring(9)", "which has 8 characters"},
                   {"s.charAt(-1)", "outside"},
                   {"s.matches('(')", "not a regular expression"},
                   {"s.replaceAll('e', '$1')", "no group 1"},
                   {"s.nope()", "has no method 'nope'"},
                   {"s.nope", "has no property 'nope'"},
                   {"s.concat()", "takes 1 argument, not 0"},
                   {"s.repeat(1000).repeat(999999999999)", "64 MiB"}});
}

TEST_F(Methods, OfNumbers) {
  variables = {{"n", 7}, {"price", Value::decimal("-2.345")}, {"huge", big("100000000000000000000")}};
  expect_results({{"price.intValue()", -2},
                  {"(1.9).longValue()", int64(1)},
                  {"n.doubleValue()", 7.0},
                  {"n.compareTo(7.5)", -1},
                  {"n.equals(7)", true},
                  {"n.toString()", "7"},
                  {"price.abs().add(1)", Value::decimal("3.345")},
                  {"price.signum()", -1},
                  {"price.max(n)", 7},
                  {"price.scale()", 3},
                  {"price.divide(2)", Value::decimal("-1.1725")},
                  {"price.divide(3, 2, 'HALF_UP')", Value::decimal("-0.78")},
                  {"huge.divide(3)", big("33333333333333333333")},
                  {"huge.stripTrailingZeros()", Value::decimal("1E+20")},
                  {"huge.stripTrailingZeros().toPlainString()", "100000000000000000000"},
                  {"price.setScale(4)", Value::decimal("-2.3450")}});
  const std::map<std::string, std::string> rounded{
      {"'UP'", "-2.35"},      {"'DOWN'", "-2.34"},      {"'CEILING'", "-2.34"},   {"'FLOOR'", "-2.35"},
      {"'HALF_UP'", "-2.35"}, {"'HALF_DOWN'", "-2.34"}, {"'HALF_EVEN'", "-2.34"}, {"4", "-2.35"}};
  for (const auto& [mode, result] : rounded)
    expect_results({{"price.setScale(2, " + mode + ")", Value::decimal(result)}});
  expect_failures({{"huge.intValue()", "not a valid integer"},
                   {"(1e30).longValue()", "not a valid long"},
                   {"price.setScale(1)", "needs rounding"},
                   {"price.divide(3)", "needs rounding"},
                   {"price.setScale(999999999)", "scale"},
                   {"price.setScale(1, 'NEAR')", "rounding mode"}});
}

TEST_F(Methods, OfDates) {
  variables = {{"date", parse_time("1970-01-01T00:00:01.500Z")},
               {"instant", Value::parse(Type::instant, "2025-03-01T00:00:00.000000001Z")},
               {"day", Value::parse(Type::local_date, "2024-01-31")}};
  expect_all(true, {"date.before(instant)", "instant.isAfter(date)", "day.isBefore(day.plusDays(1))",
                    "date.toInstant().equals(date)"});
  expect_results(
      {{"date.time", int64(1500)},
       {"date.getEpochSecond()", int64(1)},
       {"date.minusMillis(1501)", parse_time("1969-12-31T23:59:59.999Z")},
       {"instant.plusDays(1).minusSeconds(1)", Value::parse(Type::instant, "2025-03-01T23:59:59.000000001Z")},
       {"day.plusMonths(1)", Value::parse(Type::local_date, "2024-02-29")},
       {"day.plusMonths(1).plusYears(1).dayOfMonth", 28},
       {"day.dayOfWeek", "WEDNESDAY"},
       {"day.minusWeeks(5).year", 2023},
       {"day.atStartOfDay().plusHours(9)", Value::parse(Type::local_date_time, "2024-01-31T09:00")},
       {"date:format(date)", "1970-01-01T00:00:01.500Z"},
       {"date:format(day)", "2024-01-31T00:00:00Z"},
       {"date:format(null)", nullptr}});
  expect_failures({{"day.plusHours(1)", "no time of day"},
                   {"date.year", "no time zone"},
                   {"day.plusYears(9000)", "outside the range"},
                   {"day.plusDays(9223372036854775807)", "10,000 years"},
                   {"date.before(day)", "cannot be compared"},
                   {"date:format(1)", "expected a date"}});
}

TEST_F(Methods, ReadJson) {
  variables = {{"o", json(R"({"n":1,"s":"12","no":null,"price":1.10,"a/b":true,"list":[{"id":"x"},"two",3]})")},
               {"key", "n"}};
  expect_results({{"o.n", 1},
                  {"o['s']", "12"},
                  {"o[key]", 1},
                  {"o.absent.deeper", nullptr},
                  {"o.list[0].id", "x"},
                  {"o.list[-1]", 3},
                  {"o.list[3]", nullptr},
                  {"o.list[-4]", nullptr},
                  {"o[null]", nullptr},
                  {"o.list[0]", json(R"({"id":"x"})")},
                  {"o.list.size()", 3},
                  {"o.get('s').asInt()", 12},
                  {"o.get('n').asText()", "1"},
                  {"o.get('n').asLong()", int64(1)},
                  {"o.get('price').asDouble()", 1.1},
                  {"o.get('price').decimalValue()", Value::decimal("1.10")},
                  {"o.get('absent')", nullptr},
                  {"o.path('absent').path(0).asText()", ""},
                  {"o.path('absent').asText('d')", "d"},
                  {"o.path('absent').asInt(5)", 5},
                  {"o.path('no').asText()", "null"},
                  {"o.at('/list/0/id').asText()", "x"},
                  {"o.list.get(1).toUpperCase()", "TWO"},
                  {"o.list.indexOf(3.0)", 2},
                  {"o.list[0].keySet()", json(R"(["id"])")},
                  {"o.list[0].toString()", R"({"id":"x"})"}});
  expect_all(true, {"o.has('no')", "o.hasNonNull('n')", "o.get('no').isNull()", "o.path('x').isMissingNode()",
                    "o.at('/a~1b').asBoolean()", "o.list.isArray()", "o.list.contains('two')",
                    "o.list.containsAll(o.list)", "o.get('n').isInt()", "o.get('n') + 1 == 2"});
  expect_all(false, {"o.hasNonNull('no')", "o.path('x').isNull()", "o.list.isEmpty()", "o.list.contains('3')",
                     "o.list.has(3)", "o.list.get(1).isEmpty()"});
}

TEST_F(Methods, ChangesToJsonAreSaved) {
  const std::map<std::string, std::string> cases{
      {"o.put('n', 2).put('s', 'x')", R"({"n":2,"l":[1,"b"],"s":"x"})"},
      {"o.l.add(true).insert(0, null)", R"({"n":1.10,"l":[null,1,"b",true]})"},
      {"o.get('l').set(1, o.get('n'))", R"({"n":1.10,"l":[1,1.10]})"},
      {"o.remove('n')", R"({"l":[1,"b"]})"},
      {"o.l.remove(0)", R"({"n":1.10,"l":["b"]})"},
      {"o.l.remove('b')", R"({"n":1.10,"l":[1]})"},
      {"o.l.addAll(o.l)", R"({"n":1.10,"l":[1,"b",1,"b"]})"},
      {"o.removeAll().putObject('a').withArray('b').addObject().putNull('c')", R"({"a":{"b":[{"c":null}]}})"},
      {"o.putAll(o.deepCopy().put('n', 0).put('m', 1))", R"({"n":0,"l":[1,"b"],"m":1})"},
      {"o.l.add(o.put('m', 0).size())", R"({"n":1.10,"l":[1,"b",3],"m":0})"},
      {"execution.getVariable('o').l.clear()", R"({"n":1.10,"l":[]})"},
      {"vars:get(o).remove('l')", R"({"n":1.10})"},
      {"o.deepCopy().removeAll()", R"({"n":1.10,"l":[1,"b"]})"}};
  for (const auto& [body, expected] : cases) {
    variables["o"] = json(R"({"n":1.10,"l":[1,"b"]})");
    evaluate("${" + body + "}");
    EXPECT_EQ(variables["o"].text(), expected) << body;
  }
  variables["o"] = json(R"({"l":[1,"b"]})");
  expect_failures({{"o.add(1)", "expected an array"},
                   {"o.l.set(2, 0)", "outside an array of 2"},
                   {"o.path('x').put('a', 1)", "missing"},
                   {"o.l.add(o.remove('l'))", "missing"}});

  data.variables[Reach::local]["o"] = json("[]");
  evaluate("${execution.getVariableLocal('o').add(1)}");
  EXPECT_EQ(data.variables[Reach::local]["o"], json("[1]"));
}

TEST_F(Methods, OfTheExecution) {
  const std::map<Reach, std::string> forms{{Reach::visible, "Variable"},
                                           {Reach::local, "VariableLocal"},
                                           {Reach::transient, "TransientVariable"},
                                           {Reach::transient_local, "TransientVariableLocal"}};
  for (const auto& [reach, form] : forms) {
    expect_results({{"execution.set" + form + "('x', 'v')", nullptr}, {"execution.get" + form + "('x')", "v"}});
    EXPECT_EQ(data.variables[reach]["x"], Value("v"));
    expect_results({{"execution.remove" + form + "('x')", nullptr}, {"execution.get" + form + "('x')", nullptr}});
  }
  ScopeData root{.properties = {{"id", "p1"}}};
  data.parent = &root;
  variables = {{"none", nullptr}, {"day", parse_time("2025")}};
  expect_results({{"execution.id", "e1"},
                  {"execution.getId()", "e1"},
                  {"execution.parent.id", "p1"},
                  {"execution.parent.parent", nullptr},
                  {"execution.processInstance", "p1"},
                  {"execution.hasVariable('none')", true},
                  {"execution.hasVariableLocal('none')", false},
                  {"execution.variables.day", parse_time("2025")},
                  {"execution.getVariables().size()", 2},
                  {"empty execution.variablesLocal", true},
                  {"execution.variableNames", json(R"(["day","none"])")},
                  {"variableContainer.hasVariable('day')", true},
                  {"authenticatedUserId", "ada"},
                  {"currentTenantId", ""},
                  {"execution.parent.setVariables(execution.variables)", nullptr}});
  EXPECT_EQ(root.variables[Reach::visible], variables);
  expect_failures({{"execution.colour", "no property 'colour'"}, {"execution.setId('x')", "no method 'setId'"}});
}

TEST_F(Methods, OfATask) {
  variables = {{"task", "a variable"}};
  expect_results({{"task", "a variable"}});
  ScopeData task{.properties = {{"id", "t1"}}};
  data.task = &task;
  expect_results({{"task.setAssignee('bob')", nullptr},
                  {"task.assignee", "bob"},
                  {"task:get('t1').assignee", "bob"},
                  {"task:get('t2')", nullptr}});
}

TEST_F(Methods, VariableFunctions) {
  variables = {{"n", 10},
               {"s", "hello"},
               {"blank", ""},
               {"none", nullptr},
               {"list", json("[1,2,\"x\"]")},
               {"nothing", json("[]")},
               {"raw", Value::bytes("\xFF")},
               {"early", parse_time("2025")},
               {"late", parse_time("2026")}};
  expect_results({{"vars:get(n)", 10},
                  {"var:get('n')", 10},
                  {"variables:get(x)", nullptr},
                  {"vars:get('bl'.concat('ank'))", ""},
                  {"vars:getOrDefault(x, 5)", int64(5)},
                  {"vars:getOrDefault(n, 5)", 10},
                  {"vars:base64(s)", "aGVsbG8="},
                  {"vars:base64(raw)", "/w=="}});
  expect_all(true, {"vars:exists(n)", "vars:exist(blank)", "vars:isEmpty(x)", "vars:empty(blank)",
                    "vars:empty(nothing)", "vars:notEmpty(list)", "vars:isNotEmpty(n)", "vars:equals(n, 10.0)",
                    "vars:eq(s, 'hello')", "vars:ne(n, '10')", "vars:lt(n, 10.5)", "vars:lessThanOrEquals(n, 10)",
                    "vars:gt(n, 9)", "vars:gte(n, 10)", "vars:lowerThan(early, late)", "vars:contains(list, 1, 'x')",
                    "vars:contains(s, 'he', 'lo')", "vars:containsAny(list, 5, 2)"});
  expect_all(false,
             {"vars:exists(none)", "vars:equals(x, 1)", "vars:equals(n, '10')", "vars:notEquals(x, 1)", "vars:lt(x, 1)",
              "vars:gt(n, null)", "vars:contains(list, 1, 5)", "vars:contains(x, 1)", "vars:containsAny(s, 'z')"});
  expect_failures({{"vars:gt(s, 1)", "cannot be compared"}, {"vars:base64(n)", "a string or bytes"}});
}

}  // namespace
}  // namespace sluice::definitions
