// Quartz cron: second, minute, hour, day of month, month, day of week and an optional year.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <sluice/time.hpp>
#include <string_view>
#include <vector>

#include "definitions/time/zone.hpp"

namespace sluice::definitions {

struct Cron {
  static constexpr int first_year = 1970;
  static constexpr int last_year = 2199;

  /// Throws InvalidArgument, naming the field.
  static Cron parse(std::string_view text);
  /// Also takes the five fields of Unix cron, and its names such as @daily. That fires on the days of both day fields
  /// if neither begins with `*`, which takes two of these.
  static std::vector<Cron> parse_either(std::string_view text);

  /// The first firing that is later than `after`. When the clocks change, a schedule that names its hours fires once
  /// for each time of day, and one that runs in every hour follows the time that really passes.
  std::optional<Time> next(Time after, const Zone& zone) const;

  /// Bit 0 stands for the field's lowest value.
  using Set = std::bitset<last_year - first_year + 1>;
  Set seconds, minutes, hours, days, months, weekdays, years;

  /// `L` or `L-3` as the day of the month: the number of days before the last.
  std::optional<int> before_last_day;
  /// `W`: the one day that is named moves to the nearest weekday in its month.
  bool nearest_weekday = false;
  /// `6#3`: which of the month's Fridays, or -1 for `6L`, or 0 for all.
  int occurrence = 0;
};

}  // namespace sluice::definitions
