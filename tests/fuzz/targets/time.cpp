// Three lines: a date, duration or schedule; a zone; and the present time.
#include <algorithm>

#include "definitions/time/cron.hpp"
#include "definitions/time/schedule.hpp"
#include "targets/checks.hpp"
#include "targets/targets.hpp"

namespace sluice::fuzz {
namespace {

using namespace definitions;

constexpr int firings = 4;
constexpr Duration tick(1);

void check_storable(Time time) {
  require(accepts<InvalidArgument>([&] { require(parse_time(format_time(time)) == time, "a time comes back"); }),
          "a time is in the years 0000 to 9999", format_time(time));
}

void check_date(std::string_view text) {
  const auto date = DateTime::read(text);
  if (!date) return;
  const DateTime again = DateTime::parse(date->format_local());
  require(again.civil == date->civil && again.fraction == date->fraction, "a local time comes back");
  accepts<InvalidArgument>([&] { check_storable(date->to_time()); });
}

void check_cycle(std::string_view cycle, Time armed, std::string_view zone) {
  std::optional<Firing> last;
  if (!accepts<InvalidArgument>([&] { last = first_firing(cycle, armed, zone); })) return;
  require(!last || (last->due >= armed && last->number == 1), "the first firing is not in the past");
  for (int count = 0; last && count < firings; ++count) {
    check_storable(last->due);
    const auto next = next_firing(cycle, armed, *last, last->due, zone);
    if (next) {
      require(next->due > last->due && next->number == last->number + 1, "firings rise", format_time(next->due));
      for (const Time late : {last->due + (next->due - last->due) / 2, next->due - tick}) {
        const auto same = next_firing(cycle, armed, *last, late, zone);
        require(same && same->due == next->due, "a late look finds the same firing", format_time(late));
      }
    }
    last = next;
  }
}

void check_cron(const Cron& cron, Time now, const Zone& zone) {
  const auto next = cron.next(now, zone);
  if (!next) return;
  require(*next > now && cron.next(*next - tick, zone) == next, "a firing is found from any earlier time");
}

void check_retries(std::string_view text, Time now) {
  for (const int failures : {1, 3}) {
    const RetryCycle cycle = retry_cycle(text, failures, now);
    require(cycle.attempts >= 1 && cycle.next >= now, "a retry is not in the past");
    check_storable(cycle.next);
  }
}

}  // namespace

void fuzz_time(std::string_view input) {
  const std::string_view text = take_line(input);
  std::string_view zone = take_line(input);
  if (!std::ranges::contains(zones, zone)) zone = zones.at(zone.size() % zones.size());
  Time now = parse_time("2025-03-30T00:59:59Z");
  accepts<InvalidArgument>([&] { now = parse_time(take_line(input)); });

  check_date(text);
  accepts<InvalidArgument>([&] { require(parse_duration(text) >= Duration::zero(), "a duration is not negative"); });
  accepts<InvalidArgument>([&] { check_storable(due_time(text, now, zone)); });
  accepts<InvalidArgument>([&] { check_retries(text, now); });
  check_cycle(text, now, zone);
  std::vector<Cron> crons;
  accepts<InvalidArgument>([&] { crons = Cron::parse_either(text); });
  for (const Cron& cron : crons) check_cron(cron, now, Zone(zone));
}

}  // namespace sluice::fuzz
