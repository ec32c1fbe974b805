#pragma once

#include <cctz/time_zone.h>

#include <sluice/time.hpp>
#include <string_view>

#include "definitions/time/iso8601.hpp"

namespace sluice::definitions {

/// Converts between moments and what the clocks of a time zone show.
class Zone {
 public:
  /// An IANA name, or empty for the machine's zone. Throws InvalidArgument.
  explicit Zone(std::string_view name);

  cctz::civil_second local(Time time) const;
  /// A time that the clocks show twice means the first. One that they skip is later by the length of the gap.
  Time moment(cctz::civil_second civil) const;
  /// The same, unless `time` has an offset of its own.
  Time moment(const DateTime& time) const;
  /// `count` periods after `start`. Months and days are counted on the calendar, so they keep the time of day.
  Time add(Time start, const Period& period, std::int64_t count = 1) const;
  /// The same from a time as it is written, which keeps its time of day even if the clocks skip `start` itself.
  Time add(const DateTime& start, const Period& period, std::int64_t count = 1) const;

  const cctz::time_zone& rules() const { return rules_; }

 private:
  cctz::time_zone rules_;
};

}  // namespace sluice::definitions
