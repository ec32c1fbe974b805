#include "definitions/time/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <sluice/error.hpp>

#include "definitions/time/cron.hpp"
#include "definitions/time/zone.hpp"
#include "definitions/values/numeral.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions {
namespace {

constexpr std::int64_t endless = std::numeric_limits<std::int64_t>::max();

bool is_period(std::string_view part) {
  text::take(part, '-');
  return text::take(part, 'P');
}

bool is_repetition(std::string_view cycle) { return text::take(cycle, 'R'); }

bool is_in_range(Time time) { return DateTime::of(time).civil.year() <= DateTime::last_year; }

Time checked(Time time, std::string_view text) {
  if (is_in_range(time) && DateTime::of(time).civil.year() >= 0) return time;
  throw InvalidArgument(fmt::format("{} falls outside the years 0000 to {}", text::quote(text), DateTime::last_year));
}

/// `R3/PT10M`, `R3/start/PT10M`, `R3/PT10M/end`, `R3/start/PT10M/end` or `R3/start/end`.
struct Repetition {
  std::int64_t count = endless;
  std::optional<DateTime> start;
  Period period;
  std::optional<Time> end;
};

Repetition parse_repetition(std::string_view cycle, const Zone& zone) {
  const auto refusal = [&](std::string_view cause) {
    return InvalidArgument(fmt::format("{} is not an ISO 8601 repetition: {}", text::quote(cycle), cause));
  };
  const auto parts = text::split(cycle, '/');
  Repetition repetition;
  if (const std::string_view count = parts.front().substr(1); !count.empty() && count != "-1") {
    repetition.count = read_integer(count).value_or(-1);
    if (repetition.count < 0) throw refusal("only a count may follow the R");
  }

  auto part = parts.begin() + 1;
  const auto take_date = [&]() -> std::optional<DateTime> {
    if (part == parts.end() || is_period(*part)) return std::nullopt;
    return DateTime::parse(*part++);
  };
  repetition.start = take_date();
  const bool has_period = part != parts.end() && is_period(*part);
  if (has_period) repetition.period = Period::parse(*part++);
  const std::optional<DateTime> last = take_date();
  if (part == parts.end() && has_period) {
    if (last) repetition.end = zone.moment(*last);
  } else if (part == parts.end() && repetition.start && last) {
    repetition.period.time = zone.moment(*last) - zone.moment(*repetition.start);
  } else {
    throw refusal("expected R3/PT10M, R3/START/PT10M, R3/PT10M/END or R3/START/END");
  }
  return repetition;
}

/// The first point of the repetition's grid that is later than `after`.
std::optional<Time> next_on_grid(const Repetition& repetition, Time armed, Time after, const Zone& zone) {
  const std::int64_t first = repetition.start ? 0 : 1;
  // Each point is counted from the first, so a month that is too short does not shift those after it.
  const auto point = [&](std::int64_t index) {
    return repetition.start ? zone.add(*repetition.start, repetition.period, index)
                            : zone.add(armed, repetition.period, index);
  };
  std::int64_t index = std::max(first, (after - point(0)) / repetition.period.typical_length());
  while (index > first && point(index - 1) > after) --index;
  while (point(index) <= after) ++index;
  const Time due = point(index);
  return due <= repetition.end.value_or(due) && is_in_range(due) ? std::optional(due) : std::nullopt;
}

std::optional<Firing> firing_after(std::string_view cycle, Time armed, std::optional<Firing> last, Time now,
                                   const Zone& zone) {
  const std::int64_t number = last ? last->number + 1 : 1;
  const Time after = last ? std::max(last->due, now) : now;
  std::optional<Time> due;
  if (is_repetition(cycle)) {
    const Repetition repetition = parse_repetition(cycle, zone);
    if (repetition.period.typical_length() <= Duration::zero()) {
      throw InvalidArgument(text::quote(cycle) + " would fire without pause: its period must be longer than zero");
    }
    // A start that is this very moment has not been missed.
    if (number <= repetition.count) due = next_on_grid(repetition, armed, last ? after : after - Duration(1), zone);
  } else if (is_period(cycle)) {
    throw InvalidArgument(text::quote(cycle) + " is a duration, not a cycle: put R/ or a count such as R3/ before it");
  } else {
    due = Cron::parse(cycle).next(after, zone);
  }
  return due ? std::optional(Firing{*due, number}) : std::nullopt;
}

}  // namespace

void check_zone(std::string_view zone) { [[maybe_unused]] const Zone loaded(zone); }

Time due_time(std::string_view text, Time now, std::string_view zone) {
  const Zone rules(zone);
  text = text::trim(text);
  if (is_period(text)) return checked(rules.add(now, Period::parse(text)), text);
  if (const auto date = DateTime::read(text)) return checked(rules.moment(*date), text);
  throw InvalidArgument(text::quote(text) +
                        " is neither an ISO 8601 duration, such as PT10M, nor a date, such as 2025-03-01T09:30:00Z");
}

std::optional<Firing> first_firing(std::string_view cycle, Time armed, std::string_view zone) {
  return firing_after(text::trim(cycle), armed, std::nullopt, armed, Zone(zone));
}

std::optional<Firing> next_firing(std::string_view cycle, Time armed, Firing last, Time now, std::string_view zone) {
  return firing_after(text::trim(cycle), armed, last, now, Zone(zone));
}

RetryCycle retry_cycle(std::string_view text, int failures, Time now) {
  const Zone utc("UTC");
  const auto after = [&](const Period& wait) {
    if (wait.typical_length() < Duration::zero()) throw InvalidArgument(text::quote(text) + " has a negative wait");
    return checked(utc.add(now, wait), text);
  };
  text = text::trim(text);
  if (is_repetition(text)) {
    const Repetition repetition = parse_repetition(text, utc);
    const auto attempts = std::clamp<std::int64_t>(repetition.count, 1, std::numeric_limits<int>::max());
    const Time next = std::max(after(repetition.period), repetition.start ? utc.moment(*repetition.start) : now);
    const bool ended = next > repetition.end.value_or(next);
    return {static_cast<int>(ended ? std::clamp<std::int64_t>(failures, 1, attempts) : attempts), next};
  }
  std::vector<Time> times;
  for (const std::string_view wait : text::split(text, ',')) times.push_back(after(Period::parse(text::trim(wait))));
  const int waits = static_cast<int>(times.size());
  return {waits + 1, times[static_cast<std::size_t>(std::clamp(failures, 1, waits) - 1)]};
}

}  // namespace sluice::definitions
