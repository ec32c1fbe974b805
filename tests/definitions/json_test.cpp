#include <gmock/gmock.h>

#include <limits>
#include <sluice/error.hpp>
#include <sluice/json.hpp>

namespace sluice {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string nested(std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); }

TEST(Json, IsWrittenAsItWasRead) {
  for (const std::string text : {R"({"z":1,"a":[true,false,null,{},[]],"m":{"y":"","x":"é😀"}})", "1.10", "-0", "-0.0",
                                 "1E+3", "1e999", "12345678901234567.89", "18446744073709551615",
                                 "18446744073709551616", "-9223372036854775809", R"("\"\\\b\f\n\r\t\u0000\u001f/")"}) {
    EXPECT_EQ(Json::parse(text).dump(), text);
  }
}

TEST(Json, RefusesBadTextWithItsPosition) {
  for (const std::string text : {"", "{", "[1,]", "{a:1}", "01", "1 2", "NaN", "\"\xFF\"", R"("\ud800")", "1e99999"}) {
    EXPECT_THAT([&] { Json::parse(text); }, ThrowsMessage<InvalidArgument>(HasSubstr("bad JSON at byte"))) << text;
  }
  EXPECT_THAT([] { Json::parse("[1, ?]"); }, ThrowsMessage<InvalidArgument>(HasSubstr("at byte 5: syntax error")));
  EXPECT_THROW(Json::parse(std::string("{}\0junk", 7)), InvalidArgument);
}

TEST(Json, TheLastOfDuplicateMembersWins) {
  EXPECT_EQ(Json::parse(R"({"a":1,"b":2,"a":3,"c":4,"b":5})").dump(), R"({"a":3,"b":5,"c":4})");
}

TEST(Json, ReadsAHugeObjectWithDuplicates) {
  std::string text = "{";
  for (int at = 0; at < 1'000'000; ++at) text += '"' + std::to_string(at / 2) + "\":" + std::to_string(at) + ',';
  text.back() = '}';
  const Json json = Json::parse(text);
  ASSERT_EQ(json.members().size(), 500'000U);
  EXPECT_EQ(json.members()[123'456], Json::Member("123456", 246'913));
}

TEST(Json, LimitsDepthAndValues) {
  EXPECT_EQ(Json::parse(nested(Json::max_depth)).dump(), nested(Json::max_depth));
  for (const std::size_t depth : {Json::max_depth + 1, std::size_t{1'000'000}}) {
    EXPECT_THAT([&] { Json::parse(nested(depth)); }, ThrowsMessage<InvalidArgument>(HasSubstr("200 levels")));
  }
  std::string wide = "[";
  for (std::size_t at = 0; at < Json::max_values; ++at) wide += "0,";
  wide.back() = ']';
  EXPECT_THAT([&] { Json::parse(wide); }, ThrowsMessage<InvalidArgument>(HasSubstr("2000000 values")));
}

TEST(Json, WritesDoublesAndBadBytes) {
  EXPECT_EQ(Json(Json::Array{1.0, 0.1, 1e21, -std::numeric_limits<double>::infinity()}).dump(),
            R"([1.0,0.1,1.0E21,"-Infinity"])");
  EXPECT_EQ(Json("a\xFF\xC3z").dump(), "\"a\uFFFD\uFFFDz\"");
}

TEST(Json, Indents) {
  EXPECT_EQ(Json::parse(R"({"a":[1,2],"b":{}})").dump(true), "{\n  \"a\": [\n    1,\n    2\n  ],\n  \"b\": {}\n}");
}

TEST(Json, FindsAndSetsMembers) {
  Json json = Json::parse(R"({"a":1,"b":true})");
  json.set("a", "x");
  json.set("c", nullptr);
  EXPECT_EQ(json.dump(), R"({"a":"x","b":true,"c":null})");
  EXPECT_TRUE(json["b"].boolean());
  EXPECT_NE(json.find("c"), nullptr);
  EXPECT_EQ(json.find("d"), nullptr);
  EXPECT_TRUE(json["a"]["deeper"].is_null());
  EXPECT_THAT([&] { json.items(); }, ThrowsMessage<InvalidArgument>(HasSubstr("found an object")));
  EXPECT_THROW(json["c"].text(), InvalidArgument);
}

}  // namespace
}  // namespace sluice
