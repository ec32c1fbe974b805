#include "definitions/time/cron.hpp"

#include <algorithm>

namespace sluice::definitions {
namespace {

using namespace std::chrono_literals;
using cctz::civil_day;
using cctz::civil_month;
using cctz::civil_second;

bool has(const Cron::Set& set, std::int64_t bit) { return bit >= 0 && set[static_cast<std::size_t>(bit)]; }

/// Whether the day-of-month field names this day, before `W` moves it.
bool is_named(const Cron& cron, civil_day day) {
  if (cron.before_last_day) return day.day() == days_in_month(civil_month(day)) - *cron.before_last_day;
  return has(cron.days, day.day() - 1);
}

civil_day nearest_weekday(civil_day day) {
  const cctz::weekday weekday = cctz::get_weekday(day);
  if (weekday == cctz::weekday::saturday) return day.day() == 1 ? day + 2 : day - 1;
  if (weekday == cctz::weekday::sunday) return (day + 1).day() == 1 ? day - 2 : day + 1;
  return day;
}

bool fires_on(const Cron& cron, civil_day day) {
  if (cron.nearest_weekday) {
    for (civil_day named = day - 2; named <= day + 2; ++named) {
      if (is_named(cron, named) && nearest_weekday(named) == day) return true;
    }
    return false;
  }
  // cctz counts from Monday, and cron from Sunday.
  if (!is_named(cron, day) || !has(cron.weekdays, (static_cast<int>(cctz::get_weekday(day)) + 1) % 7)) return false;
  if (cron.occurrence < 0) return (day + 7).month() != day.month();
  return cron.occurrence == 0 || (day.day() + 6) / 7 == cron.occurrence;
}

/// The first match at or after `at`.
std::optional<civil_second> next_match(const Cron& cron, civil_second at) {
  while (at.year() <= Cron::last_year) {
    if (!has(cron.years, at.year() - Cron::first_year)) {
      at = cctz::civil_year(at) + 1;
    } else if (!has(cron.months, at.month() - 1)) {
      at = civil_month(at) + 1;
    } else if (!fires_on(cron, civil_day(at))) {
      at = civil_day(at) + 1;
    } else if (!has(cron.hours, at.hour())) {
      at = cctz::civil_hour(at) + 1;
    } else if (!has(cron.minutes, at.minute())) {
      at = cctz::civil_minute(at) + 1;
    } else if (!has(cron.seconds, at.second())) {
      ++at;
    } else {
      return at;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Time> Cron::next(Time after, const Zone& zone) const {
  using Lookup = cctz::time_zone::civil_lookup;
  const bool every_hour = hours.count() == 24;
  const auto start = std::chrono::floor<std::chrono::seconds>(after) + 1s;

  // Around a change of the clocks, local times are not in the order of their moments. So the search starts at the
  // earliest local time that could be meant, and goes on until it finds a match that the change does not touch.
  const auto offset = [&](auto time) { return zone.rules().lookup(time).offset; };
  const int lead = std::min({offset(start - 24h), offset(start), offset(start + 24h)}) - offset(start);
  std::optional<Time> best;
  for (auto at = next_match(*this, zone.local(start) + lead); at; at = next_match(*this, *at + 1)) {
    const Lookup lookup = zone.rules().lookup(*at);
    const Time moment = lookup.pre < start && every_hour ? lookup.post : lookup.pre;
    if (moment < start || (every_hour && lookup.kind == Lookup::SKIPPED)) continue;
    best = std::min(best.value_or(moment), moment);
    if (lookup.kind == Lookup::UNIQUE) break;
  }
  return best;
}

}  // namespace sluice::definitions
