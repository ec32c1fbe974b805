#include <gtest/gtest.h>

#include <map>
#include <sluice/error.hpp>
#include <sluice/time.hpp>

namespace sluice {
namespace {

using namespace std::chrono_literals;

TEST(Time, IsReadCutShortAnywhere) {
  const std::map<std::string, std::string> cases{{"2026", "2026-01-01T00:00:00.000Z"},
                                                 {"2026-03", "2026-03-01T00:00:00.000Z"},
                                                 {"2024-02-29", "2024-02-29T00:00:00.000Z"},
                                                 {"2026-03-01T09", "2026-03-01T09:00:00.000Z"},
                                                 {"2026-03-01T09:30Z", "2026-03-01T09:30:00.000Z"},
                                                 {"2026-03-01T09:30:00.5+01:00", "2026-03-01T08:30:00.500Z"},
                                                 {"2026-03-01T09:30:00-0530", "2026-03-01T15:00:00.000Z"},
                                                 {"2026-03-01T00:00:00,123999+02", "2026-02-28T22:00:00.123Z"},
                                                 {"1969-12-31T23:59:59.001Z", "1969-12-31T23:59:59.001Z"},
                                                 {"9999-12-31T23:59:59.999Z", "9999-12-31T23:59:59.999Z"}};
  for (const auto& [text, utc] : cases) EXPECT_EQ(format_time(parse_time(text)), utc);
  EXPECT_EQ(parse_time("1970-01-01T00:00:01Z"), Time(1s));
}

TEST(Time, RefusesWhatIsNoDate) {
  for (const char* text :
       {"", "26", "20260", "2026-13", "2026-02-29", "2026-3-1", "2026-03-01T", "2026-03-01T24:00", "2026-03-01T09:60",
        "2026-03-01T09:30:00.", "2026-03-01T09:30+25:00", "2026-03-01T09:30Zx"}) {
    EXPECT_THROW(parse_time(text), InvalidArgument) << text;
  }
}

TEST(Time, ReadsFixedDurations) {
  const std::map<std::string, Duration> cases{
      {"PT0S", 0s}, {"PT1.5S", 1500ms}, {"PT0.0001S", 1ms}, {"PT1.5H", 90min},
      {"P2D", 48h}, {"P0.5D", 12h},     {"P1W", 168h},      {"P0Y0M1DT2H3M4S", 26h + 3min + 4s}};
  for (const auto& [text, length] : cases) EXPECT_EQ(parse_duration(text), length) << text;
  for (const char* text : {"", "P", "PT", "P1DT", "5", "PT5", "P1M", "P1Y", "P1H", "PT1S1M", "-PT1S", "PT-1S", "PT.5S",
                           "P9999999D", "PT9223372036854775807S", "PT99999999999999999999S"}) {
    EXPECT_THROW(parse_duration(text), InvalidArgument) << text;
  }
}

}  // namespace
}  // namespace sluice
