#include "definitions/time/schedule.hpp"

#include <gmock/gmock.h>

#include <climits>
#include <map>
#include <sluice/error.hpp>

namespace sluice::definitions {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Times = std::vector<Time>;

Time at(std::string_view text) { return parse_time(text); }

/// Up to four firings, each of which happens on time.
Times firings(std::string_view cycle, Time armed, std::string_view zone = "UTC") {
  Times times;
  for (auto firing = first_firing(cycle, armed, zone); firing && times.size() < 4;
       firing = next_firing(cycle, armed, *firing, firing->due, zone)) {
    times.push_back(firing->due);
  }
  return times;
}

TEST(Schedule, DatesAndDurations) {
  const std::map<std::string, std::string> cases{{"2026-07-01", "2026-06-30T22:00"},
                                                 {" 2026-03-01T09:30:00.5 ", "2026-03-01T08:30:00.5"},
                                                 {"2026-03-01T09:30-05:00", "2026-03-01T14:30"},
                                                 {"2040-07-01T12:00", "2040-07-01T10:00"},
                                                 {"2020", "2019-12-31T23:00"},
                                                 {"2026-03-29T02:30", "2026-03-29T01:30"},
                                                 {"2026-10-25T02:30", "2026-10-25T00:30"},
                                                 {"PT0.5S", "2026-01-31T12:00:00.75"},
                                                 {"P1W", "2026-02-07T12:00:00.25"},
                                                 {"P1M", "2026-02-28T12:00:00.25"},
                                                 {"P60D", "2026-04-01T11:00:00.25"},
                                                 {"PT1440H", "2026-04-01T12:00:00.25"},
                                                 {"P1Y1M1DT1H", "2027-03-01T13:00:00.25"},
                                                 {"-PT1M", "2026-01-31T11:59:00.25"}};
  for (const auto& [text, due] : cases) {
    EXPECT_EQ(format_time(due_time(text, at("2026-01-31T12:00:00.25"), "Europe/Berlin")), format_time(at(due))) << text;
  }
  for (const char* text : {"soon", "P", "5", "P9999Y", "-P9999Y", "R3/PT1M"}) {
    EXPECT_THAT([&] { due_time(text, at("2026"), "UTC"); }, ThrowsMessage<InvalidArgument>(HasSubstr(text)));
  }
}

TEST(Schedule, TextThatIsNoDueTimeIsShownBothForms) {
  for (const char* text : {"10 minutes", "tomorrow", "2026-13-01", ""}) {
    EXPECT_THAT([&] { due_time(text, at("2026"), "UTC"); },
                ThrowsMessage<InvalidArgument>(testing::AllOf(HasSubstr("PT10M"), HasSubstr("2025-03-01"))));
  }
}

TEST(Schedule, ZoneNamesAreChecked) {
  for (const char* zone : {"", "UTC", "America/Argentina/Buenos_Aires", "Etc/GMT+5"}) EXPECT_NO_THROW(check_zone(zone));
  for (const char* zone :
       {"Mars/Olympus", "Europe", "/usr/share/zoneinfo/UTC", "Europe/../UTC", "file:UTC", "libc:localtime"}) {
    EXPECT_THAT([&] { check_zone(zone); }, ThrowsMessage<InvalidArgument>(HasSubstr("IANA"))) << zone;
  }
}

TEST(Schedule, Repetitions) {
  const Time now = at("2026-01-01T00:00");
  const std::map<std::string, Times> cases{
      {"R3/PT10M", {now + 10min, now + 20min, now + 30min}},
      {"R/PT0.5S", {now + 500ms, now + 1s, now + 1500ms, now + 2s}},
      {"R0/PT1M", {}},
      {"R2/2026-01-01T05:00Z/PT10M", {now + 5h, now + 5h + 10min}},
      {"R2/2026-01-01T00:00/PT10M", {now, now + 10min}},
      {"R2/1970-01-01T00:03/PT10M", {now + 3min, now + 13min}},
      {"R5/PT10M/2026-01-01T00:20", {now + 10min, now + 20min}},
      {"R/PT10M/2025", {}},
      {"R/2026-01-01T01:00/PT1H/2026-01-01T02:30", {now + 1h, now + 2h}},
      {"R3/2026-01-01T01:00/2026-01-01T03:00", {now + 1h, now + 3h, now + 5h}},
      {"R/P5000Y", {at("7026")}},
      {"R/2026-01-31/P1M", {at("2026-01-31"), at("2026-02-28"), at("2026-03-31"), at("2026-04-30")}}};
  for (const auto& [cycle, expected] : cases) EXPECT_EQ(firings(cycle, now), expected) << cycle;
}

TEST(Schedule, ADailyRepetitionKeepsItsTimeOfDay) {
  EXPECT_EQ(firings("R3/2026-03-28T02:30/P1D", at("2026"), "Europe/Berlin"),
            (Times{at("2026-03-28T01:30"), at("2026-03-29T01:30"), at("2026-03-30T00:30")}));
  EXPECT_EQ(firings("R2/2026-03-29T02:30/P1D", at("2026"), "Europe/Berlin"),
            (Times{at("2026-03-29T01:30"), at("2026-03-30T00:30")}));
}

TEST(Schedule, MissedFiringsArePassedOverAndNotCounted) {
  const Time armed = at("2026-01-01T00:00:07");
  const Firing next = next_firing("R2/PT5M", armed, {armed + 5min, 1}, armed + 36min, "UTC").value_or(Firing());
  EXPECT_EQ(next.due, armed + 40min);
  EXPECT_EQ(next.number, 2);
  EXPECT_FALSE(next_firing("R2/PT5M", armed, next, next.due, "UTC"));
  EXPECT_EQ(next_firing("R/PT0.001S", armed, {armed, 1}, at("9000"), "UTC").value_or(Firing()).due, at("9000") + 1ms);
}

TEST(Schedule, AFiringThatRanEarlyIsNotRepeated) {
  const Time armed = at("2026");
  for (const char* cycle : {"R/PT5M", "0 0/5 * * * ?"}) {
    EXPECT_EQ(next_firing(cycle, armed, {armed + 5min, 1}, armed, "UTC").value_or(Firing()).due, armed + 10min);
  }
}

TEST(Schedule, RefusesBadRepetitions) {
  for (const char* cycle : {"R/PT0S", "R3/P0D", "R3/-PT1M", "R/2026/2026", "R/2027/2026", "R", "R3", "Rx/PT1M",
                            "R-2/PT1M", "R3/2026", "R3/PT1M/PT1M", "PT5M"}) {
    EXPECT_THAT([&] { first_firing(cycle, at("2026"), "UTC"); }, ThrowsMessage<InvalidArgument>(HasSubstr(cycle)));
  }
}

TEST(Schedule, RetryCycles) {
  const Time now = at("2026");
  const auto read = [&](std::string_view text, int failures) {
    const RetryCycle cycle = retry_cycle(text, failures, now);
    return std::pair(cycle.attempts, cycle.next);
  };
  EXPECT_EQ(read("R5/PT1M", 3), std::pair(5, now + 1min));
  EXPECT_EQ(read("R3/PT0S", 1), std::pair(3, now));
  EXPECT_EQ(read("R0/PT1M", 1), std::pair(1, now + 1min));
  EXPECT_EQ(read("R/PT1M", 1), std::pair(INT_MAX, now + 1min));
  EXPECT_EQ(read("R9/PT1M/2025", 2), std::pair(2, now + 1min));
  EXPECT_EQ(read("PT1M", 1), std::pair(2, now + 1min));
  EXPECT_EQ(read("PT1M, PT10M,PT1H", 2), std::pair(4, now + 10min));
  EXPECT_EQ(read("PT1M,PT10M,PT1H", 9), std::pair(4, now + 1h));
  for (const char* text : {"", "5", "R3", "PT1M,", "PT1M,x", "-PT1M"})
    EXPECT_THROW(read(text, 1), InvalidArgument) << text;
}

}  // namespace
}  // namespace sluice::definitions
