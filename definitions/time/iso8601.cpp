#include "definitions/time/iso8601.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sluice/error.hpp>

#include "definitions/values/numeral.hpp"
#include "definitions/values/text.hpp"

namespace sluice::definitions {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;
using std::chrono::seconds;
using text::take;

constexpr cctz::civil_second epoch(1970, 1, 1, 0, 0, 0);
constexpr std::int64_t billion = 1'000'000'000;

/// Removes exactly `width` digits.
bool take_number(std::string_view& rest, std::size_t width, int& number) {
  const std::string_view digits = rest.substr(0, width);
  if (digits.size() != width || !std::ranges::all_of(digits, text::is_digit)) return false;
  number = static_cast<int>(read_integer(digits).value_or(0));
  rest.remove_prefix(width);
  return true;
}

/// Removes an optional fraction of up to nine digits, and returns it in billionths.
std::optional<std::int64_t> take_fraction(std::string_view& rest) {
  if (!take(rest, '.') && !take(rest, ',')) return 0;
  std::string digits(text::take_digits(rest));
  if (digits.empty() || digits.size() > 9) return std::nullopt;
  digits.resize(9, '0');
  return read_integer(digits);
}

std::optional<seconds> read_offset(std::string_view rest) {
  if (text::same_letters(rest, "Z")) return 0s;
  const bool negative = take(rest, '-');
  int hours = 0;
  int minutes = 0;
  if ((!negative && !take(rest, '+')) || !take_number(rest, 2, hours)) return std::nullopt;
  if ((take(rest, ':') || !rest.empty()) && !take_number(rest, 2, minutes)) return std::nullopt;
  if (!rest.empty() || hours > 23 || minutes > 59) return std::nullopt;
  return (negative ? -1 : 1) * (hours * 1h + minutes * 1min);
}

std::optional<DateTime> read_date_time(std::string_view rest) {
  constexpr std::string_view separators = "--T::";
  std::array fields{0, 1, 1, 0, 0, 0};
  if (!take_number(rest, 4, fields[0])) return std::nullopt;
  std::size_t count = 1;
  for (; count < fields.size() && take(rest, separators[count - 1]); ++count) {
    if (!take_number(rest, 2, fields.at(count))) return std::nullopt;
  }
  const auto fraction = count == fields.size() ? take_fraction(rest) : 0;
  const auto offset = read_offset(rest);
  if (!fraction || (!rest.empty() && !offset)) return std::nullopt;

  // cctz carries a field that is out of range into the next.
  const auto [year, month, day, hour, minute, second] = fields;
  const cctz::civil_second civil(year, month, day, hour, minute, second);
  if (civil.month() != month || civil.day() != day || civil.hour() != hour || civil.minute() != minute ||
      civil.second() != second) {
    return std::nullopt;
  }
  return DateTime{civil, nanoseconds(*fraction), offset, count > 3};
}

std::string format_fraction(nanoseconds fraction) {
  if (fraction == 0ns) return {};
  std::string digits = fmt::format(".{:09}", fraction.count());
  while (digits.ends_with("000")) digits.resize(digits.size() - 3);
  return digits;
}

std::string format_seconds(const cctz::civil_second& civil) {
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", civil.year(), civil.month(), civil.day(), civil.hour(),
                     civil.minute(), civil.second());
}

struct Unit {
  char letter;
  Period length;
};
constexpr std::array date_units{Unit{'Y', {12, 0, {}}}, Unit{'M', {1, 0, {}}}, Unit{'W', {0, 7, {}}},
                                Unit{'D', {0, 1, {}}}};
constexpr std::array time_units{Unit{'H', {0, 0, 1h}}, Unit{'M', {0, 0, 1min}}, Unit{'S', {0, 0, 1s}}};

/// Adds one part, such as `1.5H`, if `rest` starts with a well-formed one in this unit.
void take_part(std::string_view& rest, const Unit& unit, Period& period) {
  std::string_view after = rest;
  const auto count = read_integer(text::take_digits(after));
  const auto fraction = take_fraction(after);
  const Duration length = unit.length.typical_length();
  if (!count || !fraction || !take(after, unit.letter) || (*fraction != 0 && unit.length.months != 0)) return;
  if (*count > std::chrono::years(DateTime::last_year + 1) / length) return;
  period.months += *count * unit.length.months;
  period.days += *count * unit.length.days;
  period.time += *count * unit.length.time + (*fraction * length + Duration(billion - 1)) / billion;
  rest = after;
}

}  // namespace

DateTime DateTime::parse(std::string_view text) {
  if (const auto date = read(text)) return *date;
  throw InvalidArgument(text::quote(text) + " is not an ISO 8601 date, such as 2025-03-01 or 2025-03-01T09:30:00Z");
}

std::optional<DateTime> DateTime::read(std::string_view text) { return read_date_time(text); }

DateTime DateTime::of(Time time) {
  const auto whole = std::chrono::floor<seconds>(time);
  return {epoch + whole.time_since_epoch().count(), (time.time_since_epoch() % 1s + 1s) % 1s, 0s};
}

DateTime DateTime::in_utc() const {
  const DateTime utc{civil - offset.value_or(0s).count(), fraction, 0s};
  utc.check_year();
  return utc;
}

Time DateTime::to_time() const {
  return Time(seconds(in_utc().civil - epoch) + std::chrono::floor<Duration>(fraction));
}

void DateTime::check_year() const {
  if (civil.year() >= 0 && civil.year() <= last_year) return;
  throw InvalidArgument(fmt::format("the year {} is outside the range of dates, 0000 to {}", civil.year(), last_year));
}

std::string DateTime::format_date() const {
  std::string result = format_seconds(civil);
  result.erase(result.find('T'));
  return result;
}

std::string DateTime::format_local() const {
  std::string result = format_seconds(civil) + format_fraction(fraction);
  if (civil.second() == 0 && fraction == 0ns) result.erase(result.rfind(':'));
  return result;
}

std::string DateTime::format_instant() const { return format_seconds(civil) + format_fraction(fraction) + 'Z'; }

Period Period::parse(std::string_view text) {
  std::string_view rest = text;
  const bool negative = take(rest, '-');
  Period period;
  bool complete = take(rest, 'P') && !rest.empty();
  for (const Unit& unit : date_units) take_part(rest, unit, period);
  if (take(rest, 'T')) {
    complete = complete && !rest.empty();
    for (const Unit& unit : time_units) take_part(rest, unit, period);
  }
  if (!complete || !rest.empty() || period.typical_length() > std::chrono::years(DateTime::last_year + 1)) {
    throw InvalidArgument(text::quote(text) +
                          " is not an ISO 8601 duration of at most 10,000 years, such as PT30S, PT1.5H or P2D");
  }
  return negative ? Period{-period.months, -period.days, -period.time} : period;
}

Duration Period::typical_length() const { return std::chrono::months(months) + std::chrono::days(days) + time; }

cctz::civil_second add_months(cctz::civil_second start, std::int64_t months) {
  const cctz::civil_month month = cctz::civil_month(start) + months;
  return cctz::civil_second(month.year(), month.month(), std::min(start.day(), days_in_month(month)), start.hour(),
                            start.minute(), start.second());
}

int days_in_month(cctz::civil_month month) { return (cctz::civil_day(month + 1) - 1).day(); }

}  // namespace sluice::definitions

namespace sluice {

std::string format_time(Time time) {
  const auto utc = definitions::DateTime::of(time);
  return fmt::format("{}.{:03}Z", definitions::format_seconds(utc.civil), utc.fraction / Duration(1));
}

Time parse_time(std::string_view text) { return definitions::DateTime::parse(text).to_time(); }

Duration parse_duration(std::string_view text) {
  const auto period = definitions::Period::parse(text);
  if (period.months != 0) {
    throw InvalidArgument(definitions::text::quote(text) +
                          " has no fixed length: use days instead of months and years");
  }
  if (text.starts_with('-')) throw InvalidArgument(definitions::text::quote(text) + " is a negative duration");
  return period.typical_length();
}

}  // namespace sluice
