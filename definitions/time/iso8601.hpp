// ISO 8601 dates and durations, before any time zone is applied.
#pragma once

#include <cctz/civil_time.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <sluice/time.hpp>
#include <string>
#include <string_view>

namespace sluice::definitions {

struct DateTime {
  static constexpr int last_year = 9999;

  /// Cut short anywhere after the year. Throws InvalidArgument.
  static DateTime parse(std::string_view text);
  /// The same, but empty for text that is no date.
  static std::optional<DateTime> read(std::string_view text);
  /// In UTC.
  static DateTime of(Time time);

  /// The same moment in UTC, which is assumed if there is no offset. Checks the year.
  DateTime in_utc() const;
  /// Likewise, rounded down to a millisecond.
  Time to_time() const;
  /// Throws InvalidArgument outside the years 0000 to 9999.
  void check_year() const;

  /// 2025-03-01
  std::string format_date() const;
  /// 2025-03-01T09:30, with the seconds and 3, 6 or 9 digits of their fraction where they are not zero.
  std::string format_local() const;
  /// 2025-03-01T09:30:00Z, with the same fraction.
  std::string format_instant() const;

  cctz::civil_second civil;
  std::chrono::nanoseconds fraction{};
  std::optional<std::chrono::seconds> offset;
  bool has_time = true;
};

/// A duration. The length of its months and days depends on where in the calendar it starts.
struct Period {
  /// `PnYnMnWnDTnHnMnS`, or the same with a minus in front, of at most 10,000 years. Any part but the years and months
  /// may have a fraction, which is rounded up to a millisecond. Throws InvalidArgument.
  static Period parse(std::string_view text);

  /// With days of 24 hours and months of average length.
  Duration typical_length() const;

  std::int64_t months = 0;
  std::int64_t days = 0;
  Duration time{};
};

/// The same day of the month, or the last day of a month that is too short.
cctz::civil_second add_months(cctz::civil_second start, std::int64_t months);
int days_in_month(cctz::civil_month month);

}  // namespace sluice::definitions
