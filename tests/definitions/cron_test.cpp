#include <gmock/gmock.h>

#include <map>
#include <sluice/error.hpp>

#include "definitions/time/schedule.hpp"

namespace sluice::definitions {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// The firings after `from` begin with `expected`, all in UTC. An empty string stands for the end.
void expect_firings(std::string_view cron, std::string_view zone, std::string_view from,
                    const std::vector<std::string>& expected) {
  const Time armed = parse_time(from);
  auto firing = first_firing(cron, armed, zone);
  for (const std::string& due : expected) {
    EXPECT_EQ(firing ? format_time(firing->due) : "", due.empty() ? "" : format_time(parse_time(due))) << cron;
    if (firing) firing = next_firing(cron, armed, *firing, firing->due, zone);
  }
}

TEST(Cron, Fields) {
  // 2026 starts on a Thursday.
  const std::map<std::string, std::vector<std::string>> cases{
      {"* * * * * ?", {"2026-01-01T00:00:01", "2026-01-01T00:00:02"}},
      {"10/25 0 0 * * ?", {"2026-01-01T00:00:10", "2026-01-01T00:00:35", "2026-01-02T00:00:10"}},
      {"0  */30\t* * * ?", {"2026-01-01T00:30", "2026-01-01T01:00"}},
      {"0 5,10-20/10 9 * * ?", {"2026-01-01T09:05", "2026-01-01T09:10", "2026-01-01T09:20", "2026-01-02T09:05"}},
      {"0 0 23-1 * * ?", {"2026-01-01T01:00", "2026-01-01T23:00", "2026-01-02T00:00"}},
      {"0 0 0 ? * mon-fri", {"2026-01-02", "2026-01-05"}},
      {"0 0 0 ? * SAT-MON", {"2026-01-03", "2026-01-04", "2026-01-05", "2026-01-10"}},
      {"0 0 0 ? * 1", {"2026-01-04", "2026-01-11"}},
      {"0 0 0 ? * WED", {"2026-01-07"}},
      {"0 0 0 ? * L", {"2026-01-03", "2026-01-10"}},
      {"0 0 0 31 * ?", {"2026-01-31", "2026-03-31"}},
      {"0 0 0 29 FEB ?", {"2028-02-29", "2032-02-29"}},
      {"0 0 0 1 JUL,DEC ? 2027", {"2027-07-01", "2027-12-01", ""}},
      {"0 0 0 L * ?", {"2026-01-31", "2026-02-28"}},
      {"0 0 0 L-2 * ?", {"2026-01-29", "2026-02-26"}},
      {"0 0 0 LW 1,3,5 ?", {"2026-01-30", "2026-03-31", "2026-05-29"}},
      {"0 0 0 15W 1,2,8 ?", {"2026-01-15", "2026-02-16", "2026-08-14"}},
      {"0 0 0 1W 8 ?", {"2026-08-03"}},
      {"0 0 0 ? * 6L", {"2026-01-30", "2026-02-27"}},
      {"0 0 0 ? * FRI#3", {"2026-01-16", "2026-02-20"}},
      {"0 0 0 ? * 2#5", {"2026-03-30", "2026-06-29"}},
      {"* * * 30 2 ?", {""}},
      {"* * * 31W 4 ?", {""}},
      {"* * * * * ? 2020-2025", {""}}};
  for (const auto& [cron, expected] : cases) expect_firings(cron, "UTC", "2026", expected);
}

TEST(Cron, ATimeOfDayFiresOnceWhenTheClocksChange) {
  expect_firings("0 30 2 * * ?", "Europe/Berlin", "2026-03-28",
                 {"2026-03-28T01:30", "2026-03-29T01:30", "2026-03-30T00:30"});
  expect_firings("0 30 2 * * ?", "Europe/Berlin", "2026-10-24",
                 {"2026-10-24T00:30", "2026-10-25T00:30", "2026-10-26T01:30"});
  expect_firings("0 30 2 * * ?", "Europe/Berlin", "2026-03-29T01:10", {"2026-03-29T01:30"});
  expect_firings("0 30 2 * * ?", "Europe/Berlin", "2026-10-25T01:10", {"2026-10-26T01:30"});
  expect_firings("0 30 2,3 * * ?", "Europe/Berlin", "2026-03-29", {"2026-03-29T01:30", "2026-03-30T00:30"});
}

TEST(Cron, AnHourlyScheduleFollowsRealTime) {
  expect_firings("0 0/30 * * * ?", "Europe/Berlin", "2026-03-29T00:00",
                 {"2026-03-29T00:30", "2026-03-29T01:00", "2026-03-29T01:30", "2026-03-29T02:00"});
  expect_firings("0 0/30 * * * ?", "Europe/Berlin", "2026-10-25T00:00",
                 {"2026-10-25T00:30", "2026-10-25T01:00", "2026-10-25T01:30", "2026-10-25T02:00"});
}

TEST(Cron, RefusalsNameTheField) {
  const std::map<std::string, std::string> cases{{"", "expected second"},
                                                 {"*/5 * * * *", "expected second"},
                                                 {"0 0 0 * * *", "'?'"},
                                                 {"0 0 0 ? * ?", "'?'"},
                                                 {"60 * * * * ?", "the second"},
                                                 {"0 1,,2 * * * ?", "the minute"},
                                                 {"0 0 24 * * ?", "the hour"},
                                                 {"0 0 0 0 * ?", "day of the month"},
                                                 {"0 0 0 1,L * ?", "day of the month"},
                                                 {"0 0 0 1-5W * ?", "day of the month"},
                                                 {"0 0 0 L-31 * ?", "after L-"},
                                                 {"0 0 0 1 JANUARY ?", "the month"},
                                                 {"0 0 0 ? * 0", "day of the week"},
                                                 {"0 0 0 ? * 2#6", "after #"},
                                                 {"*/0 * * * * ?", "the step"},
                                                 {"0 0 0 * * ? 3000", "the year"},
                                                 {"0 0 0 * * ? 2030-2026", "backwards"}};
  for (const auto& [cron, cause] : cases) {
    EXPECT_THAT([&] { first_firing(cron, Time(), "UTC"); }, ThrowsMessage<InvalidArgument>(HasSubstr(cause))) << cron;
  }
}

}  // namespace
}  // namespace sluice::definitions
