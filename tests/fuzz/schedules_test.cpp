// Schedules against oracles that only watch a clock, minute by minute, or turn the pages of a calendar.
#include <fmt/format.h>

#include <functional>
#include <set>

#include "definitions/time/schedule.hpp"
#include "definitions/time/zone.hpp"
#include "properties.hpp"
#include "targets/checks.hpp"

namespace sluice::fuzz {
namespace {

using namespace std::chrono;
using namespace definitions;
using cctz::civil_minute;
using Times = std::vector<std::string>;

/// Three days that start shortly before a zone's clocks change, if they ever do.
struct Window {
  std::string_view zone = one_of(zones);
  cctz::time_zone rules = Zone(zone).rules();
  Time change = next_change(sys_days(year(static_cast<int>(pick(2005, 2036))) / 1 / 1) + days(pick(0, 364)));
  Time from = change - minutes(flip() ? pick(-90, 90) : pick(0, 2000));
  Time until = from + days(3);

  civil_minute shown(Time time) const { return civil_minute(rules.lookup(floor<seconds>(time)).cs); }

  Time next_change(sys_seconds after) const {
    cctz::time_zone::civil_transition found;
    return rules.next_transition(after, &found) ? rules.lookup(found.to).trans : after;
  }
};

/// If `is_by_time_of_day`, a time that is shown twice counts once, and one that is skipped is made up for.
Times watch(const Window& window, bool is_by_time_of_day, const std::function<bool(civil_minute)>& matches) {
  const Time start = window.from - days(2);
  std::set<Time> found;
  civil_minute latest = window.shown(start - 1min);
  for (Time time = start; time < window.until; time += 1min) {
    const civil_minute now = window.shown(time);
    if ((!is_by_time_of_day || now > latest) && matches(now)) found.insert(time);
    for (civil_minute skipped = latest + 1; is_by_time_of_day && skipped < now; ++skipped) {
      if (matches(skipped)) found.insert(time + minutes(skipped - (latest + 1)));
    }
    latest = std::max(latest, now);
  }
  Times times;
  for (const Time time : found) {
    if (time >= window.from && time < window.until) times.push_back(format_time(time));
  }
  return times;
}

Times firings(const std::string& cycle, std::string_view zone, Time from, Time until) {
  RC_LOG() << cycle << " in " << zone << " from " << format_time(from);
  const Time armed = from - 1s;
  Times times;
  for (auto firing = first_firing(cycle, armed, zone); firing && firing->due < until;) {
    times.push_back(format_time(firing->due));
    const auto next = next_firing(cycle, armed, *firing, firing->due, zone);
    RC_ASSERT((!next || next->due > firing->due));
    firing = next;
  }
  return times;
}

Times firings(const std::string& cycle, const Window& window) {
  return firings(cycle, window.zone, window.from, window.until);
}

/// A time of day that is likely to be skipped or repeated.
civil_minute near_change(const Window& window) { return window.shown(window.change - 1min) + pick(-130, 130); }

RC_GTEST_PROP(Schedules, CronFollowsTheClocksOfItsZone, ()) {
  const Window window;
  const civil_minute first = near_change(window);
  const civil_minute second = near_change(window);
  const bool is_hourly = pick(0, 2) == 0;
  const std::int64_t weekday = pick(0, 7);
  const std::string cron = fmt::format("0 {},{} {} ? * {}", first.minute(), second.minute(),
                                       is_hourly ? "*" : fmt::format("{},{}", first.hour(), second.hour()),
                                       weekday == 0 ? "*" : fmt::format("{}-{}", weekday, (weekday + 3) % 7 + 1));
  const Times expected = watch(window, !is_hourly, [&](civil_minute now) {
    const int from_sunday = (static_cast<int>(cctz::get_weekday(cctz::civil_day(now))) + 1) % 7 + 1;
    return (now.minute() == first.minute() || now.minute() == second.minute()) &&
           (is_hourly || now.hour() == first.hour() || now.hour() == second.hour()) &&
           (weekday == 0 || (from_sunday - weekday + 7) % 7 <= 4);
  });
  RC_ASSERT(firings(cron, window) == expected);
}

RC_GTEST_PROP(Schedules, ACycleOfDaysKeepsItsTimeOfDay, ()) {
  const Window window;
  const std::int64_t period = pick(1, 2);
  constexpr std::int64_t day = 24 * 60;
  const civil_minute start = near_change(window) - pick(0, 3) * pick(0, 200) * day;
  const std::string cycle = fmt::format("R/{}/P{}D", DateTime{start}.format_local(), period);
  const Times expected =
      watch(window, true, [&](civil_minute now) { return now >= start && (now - start) % (period * day) == 0; });
  RC_ASSERT(firings(cycle, window) == expected);
}

RC_GTEST_PROP(Schedules, ACycleOfMinutesIgnoresTheClocks, ()) {
  const Window window;
  const minutes period(pick(30, 1500));
  const Time start = window.from - minutes(pick(-1000, 1'000'000));
  Times expected;
  for (Time time = window.from; time < window.until; time += 1min) {
    if (time >= start && (time - start) % period == 0ms) expected.push_back(format_time(time));
  }
  RC_ASSERT(firings(fmt::format("R/{}/PT{}M", format_time(start), period.count()), window) == expected);
}

/// The weekday of that month which is nearest to `named`.
sys_days nearest_weekday(sys_days named) {
  for (const int distance : {0, -1, 1, -2, 2}) {
    const sys_days other = named + days(distance);
    if (weekday(other).iso_encoding() <= 5 && year_month_day(other).month() == year_month_day(named).month()) {
      return other;
    }
  }
  return {};
}

RC_GTEST_PROP(Schedules, CronFindsTheDaysThatACalendarShows, ()) {
  const auto number = static_cast<unsigned>(pick(1, 31));
  const auto nth = static_cast<unsigned>(pick(1, 5));
  const weekday named(static_cast<unsigned>(pick(0, 6)));
  const auto if_ok = [](auto date) { return date.ok() ? std::optional(sys_days(date)) : std::nullopt; };
  const auto moved = [](std::optional<sys_days> date) { return date ? nearest_weekday(*date) : date; };
  struct Rule {
    std::string fields;
    std::function<std::optional<sys_days>(year_month)> day_in;
  };
  const Rule rule = one_of(std::array<Rule, 6>{{
      {fmt::format("{} * ?", number), [&](year_month month) { return if_ok(month / day(number)); }},
      {fmt::format("{}W * ?", number), [&](year_month month) { return moved(if_ok(month / day(number))); }},
      {"LW * ?", [&](year_month month) { return moved(sys_days(month / last)); }},
      {fmt::format("L-{} * ?", number - 1),
       [&](year_month month) { return if_ok(month / ((month / last).day() - days(number - 1))); }},
      {fmt::format("? * {}L", named.c_encoding() + 1), [&](year_month month) { return if_ok(month / named[last]); }},
      {fmt::format("? * {}#{}", named.c_encoding() + 1, nth),
       [&](year_month month) { return if_ok(month / named[nth]); }},
  }});
  const year chosen(static_cast<int>(pick(1971, 2199)));
  Times expected;
  for (year_month month = chosen / January; month.year() == chosen; month += months(1)) {
    if (const auto date = rule.day_in(month)) expected.push_back(format_time(*date));
  }
  RC_ASSERT(firings("0 0 0 " + rule.fields, "UTC", sys_days(chosen / 1 / 1), sys_days(chosen / 12 / 31) + days(1)) ==
            expected);
}

}  // namespace
}  // namespace sluice::fuzz
