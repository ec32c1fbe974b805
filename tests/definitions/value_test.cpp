#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <random>
#include <sluice/error.hpp>
#include <sluice/value.hpp>

namespace sluice {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Texts = std::vector<std::pair<Type, std::string>>;

TEST(Value, TextFormsComeBackExactly) {
  const Texts cases{{Type::null, ""},
                    {Type::boolean, "false"},
                    {Type::int16, "-32768"},
                    {Type::int32, "2147483647"},
                    {Type::int64, "-9223372036854775808"},
                    {Type::float64, "0.1"},
                    {Type::float64, "-0.0"},
                    {Type::float64, "NaN"},
                    {Type::float64, "-Infinity"},
                    {Type::float64, "1.0E7"},
                    {Type::float64, "9.99E-4"},
                    {Type::big_integer, "-123456789012345678901234567890"},
                    {Type::decimal, "1.10"},
                    {Type::decimal, "1E+3"},
                    {Type::string, "é😀"},
                    {Type::date, "2025-03-01T09:30:00Z"},
                    {Type::date, "1969-12-31T23:59:59.999Z"},
                    {Type::instant, "2025-03-01T09:30:00.123456789Z"},
                    {Type::instant, "0001-01-01T00:00:00Z"},
                    {Type::local_date, "2024-02-29"},
                    {Type::local_date_time, "2025-03-01T09:30"},
                    {Type::local_date_time, "2025-03-01T09:30:00.000001"},
                    {Type::uuid, "123e4567-e89b-12d3-a456-426614174000"},
                    {Type::json, R"({"b":1.10,"a":[]})"},
                    {Type::bytes, "AP8="}};
  for (const auto& [type, text] : cases) {
    const Value value = Value::parse(type, text);
    EXPECT_EQ(value.type(), type) << text;
    EXPECT_EQ(value.to_string(), text);
    EXPECT_EQ(Value::from_parts(type, value.bits(), value.text()), value);
    EXPECT_EQ(type_named(type_name(type)), type);
  }
  EXPECT_EQ(type_named("float"), std::nullopt);
}

TEST(Value, OtherSpellingsAreNormalised) {
  EXPECT_EQ(Value::decimal("+007.50").to_json().dump(), "7.50");
  EXPECT_EQ(Value::decimal("-.5").to_json().dump(), "-0.5");
  EXPECT_EQ(Value::parse(Type::instant, "2025-03-01T10:30:00.5+01:00").to_string(), "2025-03-01T09:30:00.500Z");
  EXPECT_EQ(Value::parse(Type::uuid, "123E4567-E89B-12D3-A456-426614174000").to_string(),
            "123e4567-e89b-12d3-a456-426614174000");
}

TEST(Value, RefusesWhatIsMalformedOrDoesNotFit) {
  const Texts cases{{Type::null, "x"},
                    {Type::boolean, "yes"},
                    {Type::int16, "32768"},
                    {Type::int32, "2147483648"},
                    {Type::int32, "3.9"},
                    {Type::int32, "+-3"},
                    {Type::int64, "9223372036854775808"},
                    {Type::int64, ""},
                    {Type::float64, "1e999"},
                    {Type::float64, "inf"},
                    {Type::big_integer, "1.0"},
                    {Type::big_integer, std::string(1001, '9')},
                    {Type::decimal, "1e999999999"},
                    {Type::decimal, "1e-99999999999999999999"},
                    {Type::decimal, "."},
                    {Type::decimal, "1e"},
                    {Type::string, "\xC0\x80"},
                    {Type::string, "\xED\xA0\x80"},
                    {Type::string, "\xF4\x90\x80\x80"},
                    {Type::date, "2025-02-29"},
                    {Type::instant, "9999-12-31T23:00:00-02:00"},
                    {Type::local_date, "2025-03-01T09:30"},
                    {Type::local_date_time, "2025-03-01T09:30Z"},
                    {Type::uuid, "123"},
                    {Type::json, "{"},
                    {Type::bytes, "a!"}};
  for (const auto& [type, text] : cases) EXPECT_THROW(Value::parse(type, text), InvalidArgument) << text;
  EXPECT_THROW(Value{Time::max()}, InvalidArgument);
  EXPECT_THAT([] { Value::bytes(std::string(Value::max_size + 1, 'x')); },
              ThrowsMessage<InvalidArgument>(HasSubstr("64 MiB")));
}

TEST(Value, DoublesSurviveTextAndJson) {
  std::seed_seq seed{1};
  std::mt19937_64 random(seed);
  for (int round = 0; round < 5000; ++round) {
    const Value value = Value::from_parts(Type::float64, static_cast<std::int64_t>(random()), "");
    if (!std::isfinite(value.get<double>())) continue;
    ASSERT_EQ(Value::parse(Type::float64, value.to_string()), value);
    ASSERT_EQ(Value(Json::parse(value.to_json().dump())), value);
  }
}

TEST(Value, AJsonScalarTakesTheNarrowestExactType) {
  const Texts cases{{Type::null, "null"},        {Type::boolean, "true"},
                    {Type::string, "\"1\""},     {Type::int32, "1"},
                    {Type::int64, "2147483648"}, {Type::big_integer, "9223372036854775808"},
                    {Type::float64, "1.0"},      {Type::float64, "1.10"},
                    {Type::float64, "1e3"},      {Type::decimal, "12345678901234567.89"},
                    {Type::decimal, "1e999"},    {Type::decimal, "1e-999"},
                    {Type::json, "[]"}};
  for (const auto& [type, text] : cases) EXPECT_EQ(Value(Json::parse(text)).type(), type) << text;
}

TEST(Value, RefusesJsonThatCouldNotBeReadBack) {
  Json deep = Json::Array();
  nlohmann::json other = nlohmann::json::array();
  for (std::size_t level = 0; level < Json::max_depth; ++level) {
    deep = Json::Array(1, deep);
    other = nlohmann::json::array({other});
  }
  EXPECT_THROW(Value{deep}, InvalidArgument);
  EXPECT_THROW(Value{other}, InvalidArgument);
  EXPECT_THROW(Value{Json(Json::Array(1, "\xFF"))}, InvalidArgument);
}

TEST(Value, IsReadOnlyAsATypeThatHoldsIt) {
  EXPECT_EQ(Value(300).get<short>(), 300);
  EXPECT_EQ(Value::decimal("1.5").get<double>(), 1.5);
  EXPECT_EQ(Value::bytes("\xFF").get<std::string>(), "\xFF");
  EXPECT_EQ(Value(parse_time("2025")).get<std::string>(), "2025-01-01T00:00:00Z");
  EXPECT_EQ(Value::parse(Type::instant, "2025").get<Time>(), parse_time("2025"));
  EXPECT_THROW(Value(300).get<std::int8_t>(), InvalidArgument);
  EXPECT_THROW(Value(-1).get<unsigned>(), InvalidArgument);
  EXPECT_THROW(Value(1.5).get<int>(), InvalidArgument);
  EXPECT_THROW(Value(1).get<std::string>(), InvalidArgument);
  EXPECT_THROW(Value("true").get<bool>(), InvalidArgument);
  EXPECT_THROW(Value(std::numeric_limits<std::uint64_t>::max()).get<std::int64_t>(), InvalidArgument);
}

TEST(Value, ConvertsDocuments) {
  const auto document = nlohmann::json::parse(R"({"a":[1,-2,0.5,"x",null,true],"b":18446744073709551615})");
  EXPECT_EQ(Value(document).get<nlohmann::json>(), document);
  const Json object = Json::parse(R"({"a":1,"b":{"c":1.10},"d":null})");
  EXPECT_EQ(to_json(to_variables(object)), object);
  EXPECT_THROW(to_variables(Json::parse("[]")), InvalidArgument);
}

TEST(Value, PrintableCutsBetweenCharacters) {
  EXPECT_EQ(printable("aé😀", 6), "aé");
  EXPECT_EQ(printable("a\xFFz", 10), "a\uFFFDz");
}

}  // namespace
}  // namespace sluice
